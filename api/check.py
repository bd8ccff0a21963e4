"""Check the motion that Blender evaluates on an armature."""

from __future__ import annotations

import math
from collections.abc import Generator

import bpy
import numpy as np

from ..errors import FootfallError
from ..motion.check import MotionReport, examine, with_stride
from ..motion.replanting.stances import standing_level_m
from ..motion.take import Clearance, Take
from ..progress import finish
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.footage import film
from ..scene.frames import require_range
from ..scene.ground import ground_clearance
from ..scene.playback import animated_range, repeats
from ..scene.rig_maps import read_rig_map
from ..scene.sampling import scrubbing
from ..scene.units import frames_per_second

# Enough to time the footfalls of a gallop.
SAMPLES_PER_SECOND = 59
MOST_SUBSTEPS = 8
LONGEST_STRIDE_S = 3.0
NEAR_FLOOR = 0.2  # in hip heights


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
    read_rig_map(require_armature(armature))
    first, last = require_range(_whole_frames(armature) if frames is None else frames)
    if first == last:
        raise FootfallError(f"Frame {first} alone holds no motion. Check two frames or more.")
    substeps, loops = substeps_for(bpy.context.scene), _loops(armature, last - first)
    times = first + np.arange((last - first) * substeps + 1) / substeps
    with scrubbing(armature, first):
        mapped = read_armature(armature)
        clearance = ground_clearance(ground, armature, mapped)
        take = (yield from film(armature, mapped, times, substeps, loops=loops)).take
        clearance = clearance if ground else level_floor(mapped, take) or clearance
        report = examine(take, clearance)
        whole = None if frames is not None or ground or loops else animated_range(armature)
        if whole and report.stride_s is None and take.clip.times_s[-1] < LONGEST_STRIDE_S:
            # An imported cycle may begin and end between frames.
            lap = finish(film(armature, mapped, np.linspace(*whole, len(times)), substeps)).take
            report = with_stride(report, lap, clearance)
    return report


def substeps_for(scene: bpy.types.Scene) -> int:
    return min(math.ceil(SAMPLES_PER_SECOND / frames_per_second(scene)), MOST_SUBSTEPS)


def level_floor(mapped: MappedArmature, take: Take) -> Clearance | None:
    """A capture's floor, which is near the world's origin and not under its rest pose."""
    level, hip = standing_level_m(take), mapped.rig.hip_height_m
    origin = mapped.from_world[2, 3]
    is_capture = abs(level - origin) < NEAR_FLOOR * hip < abs(level) - NEAR_FLOOR * hip
    return (lambda points: points[..., 2] - level) if is_capture else None


def _whole_frames(armature: bpy.types.Object) -> tuple[int, int]:
    found = animated_range(armature)
    if found is None:
        raise FootfallError(f"'{armature.name}' has no action to check. Generate a gait first.")
    return math.ceil(found[0]), math.floor(found[1])


def _loops(armature: bpy.types.Object, frames: int) -> bool:
    """Whether the active action is a cycle that fits a whole number of times in these frames."""
    action = armature.animation_data and armature.animation_data.action
    if not action:
        return False
    period = round(action.frame_range[1] - action.frame_range[0])
    return (action.use_cyclic or repeats(action)) and period > 0 and frames % period == 0
