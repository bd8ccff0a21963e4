"""Add IK Controls."""

from __future__ import annotations

from collections.abc import Generator

import bpy

from ..api.ik_controls import add_ik_controls_steps
from .base import SteppedOperator


class FOOTFALL_OT_add_ik_controls(SteppedOperator):
    """Add foot and body controls, and move the rig's actions onto them"""

    bl_idname = "footfall.add_ik_controls"
    bl_label = "Add IK Controls"
    bl_options = {"REGISTER", "UNDO"}
    progress_label = "Moving the actions"

    def work(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        result = yield from add_ik_controls_steps(armature)
        self.report({"INFO"}, f"Move '{result.body}' in Pose Mode, and the feet stay planted")
        for warning in result.warnings:
            self.report({"WARNING"}, warning.message)


CLASSES = (FOOTFALL_OT_add_ik_controls,)
