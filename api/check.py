"""Check the motion that Blender evaluates on an armature."""

from __future__ import annotations

import math
from collections.abc import Generator

import bpy

from ..errors import FootfallError
from ..motion.check import MotionReport, examine
from ..motion.take import Take
from ..progress import finish
from ..scene.actions import fcurves
from ..scene.armature import read_armature, read_rig_map, require_armature
from ..scene.ground import ground_clearance
from ..scene.nla import playing_strips
from ..scene.sampling import record, scrubbing
from ..scene.units import frames_per_second
from .frames import require_range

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
    pelvis = read_rig_map(require_armature(armature)).spine[0]
    first, last = require_range(_animated_range(armature, pelvis) if frames is None else frames)
    if first == last:
        raise FootfallError(f"Frame {first} alone holds no motion. Check two frames or more.")
    fps = frames_per_second(bpy.context.scene)
    substeps = min(math.ceil(SAMPLES_PER_SECOND / fps), MOST_SUBSTEPS)
    with scrubbing(armature, first):
        mapped = read_armature(armature)
        clearance = ground_clearance(ground, armature, mapped)
        clip, scales = yield from record(armature, mapped, (first, last), substeps)
    take = Take(mapped.rig, clip, scales, first, substeps, _loops(armature, last - first))
    return examine(take, clearance)


def _animated_range(armature: bpy.types.Object, pelvis: str) -> tuple[int, int]:
    """The frames of the active action, and of the NLA strips that show through it."""
    animation, ranges, covered = armature.animation_data, [], False
    if animation and animation.action:
        ranges.append(tuple(animation.action.frame_range))
        path = armature.pose.bones[pelvis].path_from_id()
        whole_body = any(curve.data_path.startswith(path) for curve in fcurves(animation.action))
        covered = whole_body and animation.action_blend_type == "REPLACE"
    if animation and not covered:
        ranges += [(strip.frame_start, strip.frame_end) for strip in playing_strips(animation)]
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
