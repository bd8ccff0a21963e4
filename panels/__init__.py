"""The sidebar tab and the entries in Blender's menus."""

import bpy

from . import check, clean, gait

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        gait.FOOTFALL_PT_gait,
        gait.FOOTFALL_PT_style,
        gait.FOOTFALL_PT_keyframes,
        gait.FOOTFALL_PT_advanced,
        gait.FOOTFALL_MT_presets,
        gait.FOOTFALL_MT_remove_preset,
        clean.FOOTFALL_PT_clean,
        clean.FOOTFALL_PT_clean_advanced,
        clean.FOOTFALL_PT_graph_clean,
        clean.FOOTFALL_PT_graph_clean_advanced,
        check.FOOTFALL_PT_check,
    )
)


def register() -> None:
    _register_classes()
    bpy.types.VIEW3D_MT_armature_add.append(gait.draw_characters)
    bpy.types.GRAPH_MT_key.append(clean.draw_key_menu)


def unregister() -> None:
    bpy.types.GRAPH_MT_key.remove(clean.draw_key_menu)
    bpy.types.VIEW3D_MT_armature_add.remove(gait.draw_characters)
    _unregister_classes()
