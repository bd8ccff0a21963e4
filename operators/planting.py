"""Fix Foot Sliding, and the result that it leaves for the panel."""

from __future__ import annotations

import bpy
from bpy.props import BoolProperty, IntProperty

from ..api.planting import PlantResult, fix_foot_sliding_steps
from ..progress import Work
from ..scene.frames import MAX_KEYS_PER_FRAME
from .base import EditingOperator, SteppedOperator
from .check import MotionScope

Summary = tuple[list[tuple[str, str]], list[str]]  # rows of figures, and warnings

# By the action's `session_uid`, which survives undo and renaming. They are not saved in the file.
_summaries: dict[int, Summary] = {}


def last_fix(armature: bpy.types.Object) -> Summary | None:
    """For the action that it plays, if Fix Foot Sliding made that."""
    action = armature.animation_data and armature.animation_data.action
    return _summaries.get(action.session_uid) if action else None


class FOOTFALL_OT_fix_foot_sliding(MotionScope, EditingOperator, SteppedOperator):
    """Give the character a copy of its motion in which each foot stays put while it stands"""

    bl_idname = "footfall.fix_foot_sliding"
    bl_label = "Fix Foot Sliding"
    bl_options = {"REGISTER", "UNDO"}
    progress_label = "Planting"

    in_place: BoolProperty(
        name="Keep In Place",
        description="Add no travel to a motion on the spot: plant its feet on a moving floor",
        options={"SKIP_SAVE"},
    )
    keys_per_frame: IntProperty(
        name="Keys per Frame",
        description="For the channels that change; 0 is enough to hold the feet between frames",
        min=0,
        max=MAX_KEYS_PER_FRAME,
        options={"SKIP_SAVE"},
    )

    def work(self, armature: bpy.types.Object) -> Work[None]:
        result = yield from fix_foot_sliding_steps(
            armature,
            **self.scope(armature),
            in_place=self.in_place,
            keys_per_frame=self.keys_per_frame or None,
        )
        rows, warnings = _summaries[result.action.session_uid] = _summary(result)
        figures = ", ".join(f"{label.lower()} {text}" for label, text in rows)
        self.report({"INFO"}, f"{result.action.name}: {figures}")
        for warning in warnings:
            self.report({"WARNING"}, warning)

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "in_place")
        self.layout.prop(self, "keys_per_frame")


def _summary(result: PlantResult) -> Summary:
    rows = [
        ("Slide Before", f"{1000 * result.slide_before_m:.1f} mm"),
        ("Slide After", f"{1000 * result.slide_after_m:.1f} mm"),
    ]
    if result.speed_m_s:
        rows.append(("Travel Speed", f"{result.speed_m_s:.2f} m/s"))
    return rows, [warning.message for warning in result.warnings]


CLASSES = (FOOTFALL_OT_fix_foot_sliding,)
