"""Apply, save and remove presets of the panel's settings."""

from __future__ import annotations

import bpy
from bpy.props import StringProperty

from .. import api
from ..scene import presets
from ..scene.dials import DIAL_DEFAULTS
from ..scene.preset_format import KEYS
from .base import ArmatureOperator, Outcome, refuse
from .properties import read_options, write_options
from .settings import settings_of

DEFAULTS = dict.fromkeys(KEYS) | {"seed": 0} | DIAL_DEFAULTS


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
        write_options(settings_of(armature), options, kind)


class FOOTFALL_OT_save_preset(NamesPreset, ArmatureOperator):
    """Save the gait, speed and style as a preset, in place of any of yours with the same name"""

    bl_idname = "footfall.save_preset"
    bl_label = "Save Gait Preset"
    bl_options = {"INTERNAL"}
    bl_property = "preset"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def run(self, armature: bpy.types.Object) -> None:
        options = read_options(settings_of(armature), api.map_rig(armature).kind)
        chosen = {key: options[key] for key in KEYS if options[key] is not None}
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
