"""The sidebar tab and the entries in the Add menu."""

import bpy

from . import check, gait

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        gait.FOOTFALL_PT_gait,
        gait.FOOTFALL_PT_style,
        gait.FOOTFALL_PT_keyframes,
        gait.FOOTFALL_PT_advanced,
        gait.FOOTFALL_MT_presets,
        gait.FOOTFALL_MT_remove_preset,
        check.FOOTFALL_PT_check,
    )
)


def register() -> None:
    _register_classes()
    bpy.types.VIEW3D_MT_armature_add.append(gait.draw_characters)


def unregister() -> None:
    bpy.types.VIEW3D_MT_armature_add.remove(gait.draw_characters)
    _unregister_classes()
