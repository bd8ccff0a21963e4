"""Set TCB and Clear TCB."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ..api.tcb import PARAMETERS, finished, require_values
from ..curves.tcb import PRESETS
from ..errors import FootfallError
from ..scene.tcb_edit import Edit
from .base import Outcome, refuse
from .layout import split_column
from .selection import selected_keys

HELP = {
    "tension": "How tightly the curve turns at the key: 1 stops there, and -1 swings wide",
    "continuity": "How sharp the key is: 0 is smooth, -1 a corner, and 1 a corner the other way",
    "bias": "Which side leads: 1 carries the motion past the key, and -1 winds up before it",
}
PRESET_HELP = {
    "smooth": "Pass through the key without a stop",
    "ease": "Come to rest at the key",
    "linear": "Head straight for the neighbours",
    "overshoot": "Carry on past the key before turning",
    "anticipate": "Wind up before the key",
    "bounce": "Strike the key and rebound, like a ball",
}
PRESET_ITEMS = (
    ("values", "Values", "Use the tension, continuity and bias below"),
    *((name, name.title(), PRESET_HELP[name]) for name in PRESETS),
    ("keep_shape", "Keep Shape", "Find the values nearest to the keys' handles, and move nothing"),
)
CONVENTION_ITEMS = (
    (
        "kochanek",
        "Kochanek-Bartels",
        "The published spline, with its correction for uneven spacing",
    ),
    ("fbx", "FBX", "As MotionBuilder and FBX files weigh unevenly spaced keys"),
)


def parameter(name: str, **keywords: Any) -> Any:
    shape = {"soft_min": -1, "soft_max": 1, "step": 5, "subtype": "FACTOR"}
    return FloatProperty(name=name.title(), description=HELP[name], **shape, **keywords)


class KeyOperator(bpy.types.Operator):
    """Works on the selected keys."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.active_object
        if context.area and context.area.type in ("GRAPH_EDITOR", "DOPESHEET_EDITOR"):
            return True
        cls.poll_message_set("Select keys in the Graph Editor or the Dope Sheet")
        return bool(obj and obj.animation_data)

    def execute(self, context: bpy.types.Context) -> Outcome:
        try:
            self.run(
                Edit(selected_keys(context), whole_vector=getattr(self, "whole_vector", False))
            )
        except FootfallError as error:
            return refuse(self, error)
        return {"FINISHED"}

    def run(self, edit: Edit) -> None:
        raise NotImplementedError

    def finish(self, edit: Edit) -> None:
        result = finished(edit)
        for code in dict.fromkeys(warning.code for warning in result.warnings):
            first, *others = (warning for warning in result.warnings if warning.code == code)
            more = f" The same goes for {len(others)} more." if others else ""
            self.report({"WARNING"}, first.message + more)
        if result.custom_keys:
            kept = f"{result.custom_keys:,} of {result.keys:,} keys keep custom handles"
            self.report({"INFO"}, f"{kept}, which their values only come near")


class FOOTFALL_OT_set_tcb(KeyOperator):
    """Shape the selected keys by tension, continuity and bias"""

    bl_idname = "footfall.set_tcb"
    bl_label = "Set TCB"

    preset: EnumProperty(
        name="Preset",
        description="Where the values come from",
        items=PRESET_ITEMS,
        options={"SKIP_SAVE"},
    )
    tension: parameter("tension", options={"SKIP_SAVE"})
    continuity: parameter("continuity", options={"SKIP_SAVE"})
    bias: parameter("bias", options={"SKIP_SAVE"})
    convention: EnumProperty(
        name="Convention",
        description="How keys that are unevenly spaced are weighed",
        items=CONVENTION_ITEMS,
        options={"SKIP_SAVE"},
    )
    whole_vector: BoolProperty(
        name="Whole Vector",
        description="Also set the keys on the same frames of the property's other channels",
        options={"SKIP_SAVE"},
    )

    def run(self, edit: Edit) -> None:
        preset = PRESETS.get(self.preset)
        if preset:  # the fields show it, ready to be adjusted
            self.tension, self.continuity, self.bias = preset[:3]
        values = require_values(self.tension, self.continuity, self.bias)
        if self.preset == "keep_shape":
            edit.keep_shape(self.convention, values[2])
        else:
            edit.set(values, self.convention, follow_chords=bool(preset and preset.follows_chords))
        self.finish(edit)

    def draw(self, context: bpy.types.Context) -> None:
        column = split_column(self.layout)
        column.prop(self, "preset")
        values = split_column(column, align=True)
        values.enabled = self.preset == "values"
        for name in PARAMETERS:
            values.prop(self, name)
        column.prop(self, "convention")
        column.prop(self, "whole_vector")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return next((tip for name, _, tip in PRESET_ITEMS[1:] if name == properties.preset), "")


class FOOTFALL_OT_clear_tcb(KeyOperator):
    """Make the selected TCB keys ordinary Bezier keys"""

    bl_idname = "footfall.clear_tcb"
    bl_label = "Clear TCB"

    automatic: BoolProperty(
        name="Automatic Handles",
        description="Let Blender place the handles, instead of keeping the curve's shape",
        options={"SKIP_SAVE"},
    )

    def run(self, edit: Edit) -> None:
        if not edit.clear(automatic=self.automatic):
            raise FootfallError("None of the selected keys is a TCB key.")
        edit.write()
        for part in edit.parts if self.automatic else ():
            part.curve.update()
