"""What an animator clicks: each operator reads its properties, calls the api and reports."""

import bpy

from ..scene.presets import register_paths, unregister_paths
from . import (
    characters,
    check,
    clean,
    clean_settings,
    climb,
    direct,
    dynamic,
    export,
    footprints,
    gait,
    herd,
    ik_controls,
    planting,
    presets,
    rig_map,
    settings,
    shot,
    tcb,
    tcb_sliders,
    tcb_tweak,
)
from .live import gait as live_gait
from .live import tcb as live_tcb
from .perform import live as perform
from .perform import recordings
from .tasks import editing as task_editing
from .tasks import run as task_run

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        characters.FOOTFALL_OT_add_character,
        characters.FOOTFALL_OT_map_rig,
        gait.FOOTFALL_OT_generate_gait,
        gait.FOOTFALL_OT_regenerate_range,
        direct.FOOTFALL_OT_add_guide,
        direct.FOOTFALL_OT_add_jump,
        direct.FOOTFALL_OT_move_to_guide,
        direct.FOOTFALL_OT_take_from_guide,
        *footprints.OPERATORS,
        *rig_map.CLASSES,
        *ik_controls.CLASSES,
        *planting.CLASSES,
        *herd.CLASSES,
        *dynamic.CLASSES,
        *climb.CLASSES,
        task_run.FOOTFALL_OT_run_tasks,
        *task_editing.CLASSES,
        *perform.CLASSES,
        *recordings.CLASSES,
        *export.CLASSES,
        shot.FOOTFALL_OT_save_shot,
        check.FOOTFALL_OT_check_motion,
        clean.FOOTFALL_OT_clean_curves,
        tcb.FOOTFALL_OT_set_tcb,
        tcb.FOOTFALL_OT_clear_tcb,
        tcb_tweak.FOOTFALL_OT_tweak_tcb,
        presets.FOOTFALL_OT_apply_preset,
        presets.FOOTFALL_OT_save_preset,
        presets.FOOTFALL_OT_remove_preset,
    )
)


def register() -> None:
    settings.register()
    clean_settings.register()
    _register_classes()
    rig_map.register()
    check.register()
    tcb_sliders.register()
    live_tcb.register()
    footprints.register()
    live_gait.register()
    perform.register()
    register_paths()


def unregister() -> None:
    unregister_paths()
    perform.unregister()
    live_gait.unregister()
    footprints.unregister()
    live_tcb.unregister()
    tcb_sliders.unregister()
    check.unregister()
    rig_map.unregister()
    _unregister_classes()
    clean_settings.unregister()
    settings.unregister()
