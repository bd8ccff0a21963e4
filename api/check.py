"""Check the motion that Blender evaluates on an armature."""

from __future__ import annotations

import math
from collections.abc import Generator

import bpy

from ..errors import FootfallError
from ..motion.check import MotionReport, Take, examine
from ..scene.actions import fcurves, strips
from ..scene.armature import read_armature, require_armature
from ..scene.ground import ground_clearance
from ..scene.sampling import record
from ..scene.units import frames_per_second
from .frames import finish, require_range

# Enough to time the footfalls of a gallop.
SAMPLES_PER_SECOND = 59
MOST_SUBSTEPS = 8


def check_motion(
    armature: bpy.types.Object,
    *,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
    frames: tuple[int, int] | None = None,
) -> MotionReport:
    """Measure slide, sinking, footfalls, stride, loop seam and joint pops. See docs/api.md."""
    return finish(check_motion_steps(armature, ground=ground, frames=frames))


def check_motion_steps(
    armature: bpy.types.Object,
    *,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
    frames: tuple[int, int] | None = None,
) -> Generator[float, None, MotionReport]:
    """`check_motion`, yielding its progress."""
    mapped = read_armature(require_armature(armature))
    first, last = require_range(_animated_range(armature) if frames is None else frames)
    if first == last:
        raise FootfallError(f"Frame {first} alone holds no motion. Check two frames or more.")
    clearance = ground_clearance(ground, mapped)
    fps = frames_per_second(bpy.context.scene)
    substeps = min(math.ceil(SAMPLES_PER_SECOND / fps), MOST_SUBSTEPS)
    clip = yield from record(armature, mapped, (first, last), substeps)
    return examine(
        Take(mapped.rig, clip, first, substeps, _loops(armature, last - first)), clearance
    )


def _animated_range(armature: bpy.types.Object) -> tuple[int, int]:
    """The frames of the active action and of the NLA strips that play."""
    animation, ranges = armature.animation_data, []
    if animation and animation.action:
        ranges.append(tuple(animation.action.frame_range))
    covered = ranges and animation.action_blend_type == "REPLACE"
    if animation and animation.use_nla and not covered:
        playing = strips(track for track in animation.nla_tracks if not track.mute)
        ranges += [(strip.frame_start, strip.frame_end) for strip in playing if not strip.mute]
    if not ranges:
        raise FootfallError(f"'{armature.name}' has no action to check. Generate a gait first.")
    return math.ceil(min(r[0] for r in ranges)), math.floor(max(r[1] for r in ranges))


def _loops(armature: bpy.types.Object, frames: int) -> bool:
    """Whether the active action is a cycle that fits a whole number of times in these frames."""
    action = armature.animation_data and armature.animation_data.action
    if not action:
        return False
    cycles = any(m.type == "CYCLES" for curve in fcurves(action) for m in curve.modifiers)
    period = round(action.frame_range[1] - action.frame_range[0])
    return (action.use_cyclic or cycles) and period > 0 and frames % period == 0
