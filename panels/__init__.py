"""The sidebar tab and the entries in Blender's menus."""

import bpy

from . import (
    check,
    clean,
    climb,
    direct,
    dynamic,
    export,
    gait,
    herd,
    perform,
    polish,
    rig_map,
    tasks,
    tcb,
)

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        gait.FOOTFALL_PT_gait,
        direct.FOOTFALL_PT_direct,
        direct.FOOTFALL_PT_footprints,
        direct.FOOTFALL_PT_range,
        gait.FOOTFALL_PT_style,
        gait.FOOTFALL_PT_keyframes,
        gait.FOOTFALL_PT_advanced,
        gait.FOOTFALL_PT_warnings,
        gait.FOOTFALL_MT_presets,
        gait.FOOTFALL_MT_remove_preset,
        *tasks.CLASSES,
        perform.FOOTFALL_PT_perform,
        *dynamic.CLASSES,
        climb.FOOTFALL_PT_climb,
        herd.FOOTFALL_PT_herd,
        *rig_map.CLASSES,
        *polish.CLASSES,
        clean.FOOTFALL_PT_clean,
        clean.FOOTFALL_PT_clean_advanced,
        tcb.FOOTFALL_PT_tcb,
        tcb.FOOTFALL_MT_tcb,
        clean.FOOTFALL_PT_graph_clean,
        clean.FOOTFALL_PT_graph_clean_advanced,
        check.FOOTFALL_PT_check,
        *export.CLASSES,
    )
)
_MENUS = (
    ("VIEW3D_MT_armature_add", gait.draw_characters),
    ("VIEW3D_MT_mesh_add", climb.draw_add_menu),
    ("GRAPH_MT_key", tcb.draw_key_menu),
    ("GRAPH_MT_key", clean.draw_key_menu),
    ("DOPESHEET_MT_key", tcb.draw_key_menu),
    ("GRAPH_MT_context_menu", tcb.draw_key_menu),
    ("DOPESHEET_MT_context_menu", tcb.draw_key_menu),
)


def register() -> None:
    _register_classes()
    for menu, draw in _MENUS:
        getattr(bpy.types, menu).append(draw)


def unregister() -> None:
    for menu, draw in _MENUS:
        getattr(bpy.types, menu).remove(draw)
    _unregister_classes()
