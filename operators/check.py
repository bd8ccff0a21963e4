"""Check Motion, and the reports that it leaves for the panel."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import IntVectorProperty, StringProperty

from ..api.check import check_motion_steps
from ..batch.named import find_ground
from ..motion.check import MotionReport
from ..scene.fingerprint import motion_fingerprint
from .base import SteppedOperator
from .cast import picked
from .handlers import Handlers


@dataclass
class Checked:
    report: MotionReport
    fingerprint: bytes
    current: bool | None = True  # None after any edit, until someone asks


# By `session_uid`, which survives undo and renaming. Reports are not saved in the file.
_checked: dict[int, Checked] = {}


def last_check(armature: bpy.types.Object) -> Checked | None:
    checked = _checked.get(armature.session_uid)
    if checked and checked.current is None:
        checked.current = checked.fingerprint == motion_fingerprint(armature)
    return checked


class MotionScope:
    """The properties of an operator that reads a character's motion against a ground."""

    properties: Any

    ground: StringProperty(
        name="Ground",
        description="A mesh object or a collection, or empty for level; else the character's",
        options={"SKIP_SAVE"},
    )
    frames: IntVectorProperty(
        name="Frames",
        description="First and last frame; the action's range if not given",
        size=2,
        options={"SKIP_SAVE"},
    )

    def scope(self, armature: bpy.types.Object) -> dict[str, Any]:
        given = self.properties
        if given.is_property_set("ground"):
            ground = find_ground(given.ground) if given.ground else None
        else:
            ground = picked(armature.footfall)["ground"]
        frames = tuple(given.frames) if given.is_property_set("frames") else None
        return {"ground": ground, "frames": frames}


class FOOTFALL_OT_check_motion(MotionScope, SteppedOperator):
    """Measure the character's action: foot slide, sinking, footfalls, stride, loop seam and pops"""

    bl_idname = "footfall.check_motion"
    bl_label = "Check Motion"
    progress_label = "Checking"

    def work(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        report = yield from check_motion_steps(armature, **self.scope(armature))

        _checked[armature.session_uid] = Checked(report, motion_fingerprint(armature))
        for problem in report.problems:
            self.report({"WARNING"}, problem.message)
        if not report.problems:
            self.report({"INFO"}, f"No problems in the motion of '{armature.name}'")


def _doubt(*_arguments: Any) -> None:
    for checked in _checked.values():
        checked.current = None


def _forget(*_arguments: Any) -> None:
    _checked.clear()


_HANDLERS = Handlers(
    depsgraph_update_post=_doubt, undo_post=_doubt, redo_post=_doubt, load_post=_forget
)


def register() -> None:
    _HANDLERS.attach()


def unregister() -> None:
    _HANDLERS.detach()
    _forget()
