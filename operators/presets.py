"""Apply, save and remove presets of the panel's settings."""

from __future__ import annotations

import bpy
from bpy.props import StringProperty

from .. import api
from ..scene import guide as guides
from ..scene import presets
from ..scene.dials import DIAL_DEFAULTS
from ..scene.preset_format import KEYS, STYLE
from .base import ArmatureOperator, Outcome, refuse
from .cast import picked
from .direct import own_value
from .live.inputs import animating_curves
from .properties import read_options, write_options
from .settings import guide_values, settings_of

DEFAULTS = dict.fromkeys(KEYS) | {"seed": 0} | {key: DIAL_DEFAULTS[key] for key in STYLE}


class NamesPreset:
    preset: StringProperty(name="Name", description="The preset's name", options={"SKIP_SAVE"})


class FOOTFALL_OT_apply_preset(NamesPreset, ArmatureOperator):
    """Set the gait, speed and style from this preset, ready for Generate Gait"""

    bl_idname = "footfall.apply_preset"
    bl_label = "Apply Gait Preset"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, armature: bpy.types.Object) -> None:
        kind = api.map_rig(armature).kind
        options = dict(DEFAULTS)
        if self.preset:
            options |= presets.load_preset(presets.find_preset(self.preset).path, kind).options
        settings = settings_of(armature)
        write_options(settings, options, kind)
        guide = picked(settings)["path"]
        held = [key for key in KEYS if key in guides.directed(guide)]
        kept = [key for key in held if not guide.is_editable or _is_animated(guide, key)]
        for key in set(held) - set(kept):
            guides.add_key(guide, key, own_value(armature, key))
        if kept:
            labels = ", ".join(guides.DESCRIPTIONS[key].label for key in kept)
            self.report({"INFO"}, f"Left as on '{guide.name}': {labels}")


def _is_animated(guide: bpy.types.Object, key: str) -> bool:
    return any(curve.data_path == guides.data_path(key) for curve in animating_curves(guide))


class FOOTFALL_OT_save_preset(NamesPreset, ArmatureOperator):
    """Save the gait, speed and style as a preset, in place of any of yours with the same name"""

    bl_idname = "footfall.save_preset"
    bl_label = "Save Gait Preset"
    bl_options = {"INTERNAL"}
    bl_property = "preset"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def run(self, armature: bpy.types.Object) -> None:
        settings, kind = settings_of(armature), api.map_rig(armature).kind
        options = read_options(settings, kind) | guide_values(picked(settings)["path"], kind)
        chosen = {key: options[key] for key in KEYS if options[key] not in (None, DEFAULTS[key])}
        self.report({"INFO"}, f"Saved {presets.save_preset(self.preset, chosen)}")


class FOOTFALL_OT_remove_preset(NamesPreset, bpy.types.Operator):
    """Delete this preset of yours"""

    bl_idname = "footfall.remove_preset"
    bl_label = "Remove Gait Preset"
    bl_options = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        return context.window_manager.invoke_confirm(
            self, event, title=f"Delete the preset '{self.preset}'?", confirm_text="Delete"
        )

    def execute(self, context: bpy.types.Context) -> Outcome:
        try:
            presets.remove_preset(self.preset)
        except api.FootfallError as error:
            return refuse(self, error)
        return {"FINISHED"}
