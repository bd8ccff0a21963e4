"""Check Motion, and the reports that it leaves for the panel."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import IntVectorProperty, StringProperty

from ..api.check import check_motion_steps
from ..errors import FootfallError
from ..motion.check import MotionReport
from ..scene.fingerprint import motion_fingerprint
from .base import SteppedOperator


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


class FOOTFALL_OT_check_motion(SteppedOperator):
    """Measure the character's action: foot slide, sinking, footfalls, stride, loop seam and pops"""

    bl_idname = "footfall.check_motion"
    bl_label = "Check Motion"
    progress_label = "Checking"

    ground: StringProperty(
        name="Ground",
        description="The name of a mesh object or a collection; empty for level ground",
        options={"SKIP_SAVE"},
    )
    frames: IntVectorProperty(
        name="Frames",
        description="First and last frame; the action's range if not given",
        size=2,
        options={"SKIP_SAVE"},
    )

    def steps(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        ground = bpy.data.objects.get(self.ground) or bpy.data.collections.get(self.ground)
        if self.ground and ground is None:
            raise FootfallError(f"There is no object or collection called '{self.ground}'.")
        frames = tuple(self.frames) if self.properties.is_property_set("frames") else None

        report = yield from check_motion_steps(armature, ground=ground, frames=frames)

        _checked[armature.session_uid] = Checked(report, motion_fingerprint(armature))
        for problem in report.problems:
            self.report({"WARNING"}, problem.message)
        if not report.problems:
            self.report({"INFO"}, f"No problems in the motion of '{armature.name}'")


@persistent
def _doubt(*_arguments: Any) -> None:
    for checked in _checked.values():
        checked.current = None


@persistent
def _forget(*_arguments: Any) -> None:
    _checked.clear()


_HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, _doubt),
    (bpy.app.handlers.undo_post, _doubt),
    (bpy.app.handlers.redo_post, _doubt),
    (bpy.app.handlers.load_post, _forget),
)


def register() -> None:
    for handlers, handler in _HANDLERS:
        handlers.append(handler)


def unregister() -> None:
    for handlers, handler in _HANDLERS:
        handlers.remove(handler)
    _forget()
