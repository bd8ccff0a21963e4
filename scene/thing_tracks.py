"""Follow animated objects and other characters through time, on a stage of their own."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import bpy
import numpy as np

from ..curves.keyed import Keyed
from ..errors import FootfallError
from ..progress import Work
from ..rigs.arrays import Floats
from ..rigs.rig_map import RigMap
from .actions import fcurves
from .backstage import backstage
from .guards import TRANSFORMS
from .nla import playing_strips
from .objects import transformed
from .rig_maps import read_rig_map
from .thing_places import lineage

# A longer animation, or a greater crowd, is sampled every few frames.
MOST_SAMPLES, MOST_IN_ALL, LEAST_SAMPLES = 2000, 100_000, 8
SAMPLES_PER_YIELD = 256
_AIMING = {"TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "COPY_ROTATION", "LIMIT_ROTATION"}


class Body(NamedTuple):
    """Another armature on the first frame, in character space."""

    joints_m: Floats  # (joints, 3)
    head_m: Floats  # (3,)
    facing_rad: float | None  # None unless it has legs


class Followed(NamedTuple):
    matrix: Floats  # (4, 4) to character space, on the first frame
    times_s: Floats  # (samples,)
    motions: Floats  # (samples, 4, 4) since the first frame
    body: Body | None

    def track(self, centre_m: Floats) -> Keyed | None:
        turns = self.motions[:, :2, :2]
        bearings = np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1])
        values = np.c_[self.motions[:, :3] @ np.r_[centre_m, 1], np.unwrap(bearings)]
        changes = np.flatnonzero(np.abs(values - values[-1]).max(axis=1) > 1e-5)
        if not len(changes):
            return None
        return Keyed(self.times_s[: changes[-1] + 2], values[: changes[-1] + 2])


def follow(
    objects: Sequence[bpy.types.Object], from_world: Floats, first_frame: int, fps: float
) -> Work[dict[bpy.types.Object, Followed]]:
    if not objects:
        return {}
    lasts = {obj: max(_last_frame(obj), first_frame) for obj in objects}
    most = np.clip(MOST_IN_ALL // len(objects), LEAST_SAMPLES, MOST_SAMPLES)
    step = max(math.ceil((max(lasts.values()) - first_frame) / most), 1)
    frames = range(first_frame, max(lasts.values()) + step, step)
    maps = {obj: _rig_map(obj) for obj in objects if obj.type == "ARMATURE"}
    bones = {obj: _carriers(obj, rig_map) for obj, rig_map in maps.items()}
    rows: dict[bpy.types.Object, list[Floats]] = {obj: [] for obj in objects}
    bodies = {}
    for start in range(0, len(frames), SAMPLES_PER_YIELD):
        if start:  # with the stage cleared, since the file may now be saved
            yield start / len(frames)
        with backstage() as stage:
            shown = {obj: stage.show(obj) for obj in objects if frames[start] < lasts[obj] + step}
            for frame in frames[start:][:SAMPLES_PER_YIELD]:
                depsgraph = stage.at(frame)
                for obj in (obj for obj in shown if frame < lasts[obj] + step):
                    posed = shown[obj].evaluated_get(depsgraph)
                    own = posed.matrix_world
                    carriers = (own @ posed.pose.bones[name].matrix for name in bones.get(obj, ()))
                    rows[obj].append(np.array([own, *carriers]))
                    if frame == first_frame and obj in maps:
                        bodies[obj] = _body(posed, maps[obj], from_world @ np.array(own))
    found = {}
    for obj in objects:
        matrices = from_world @ np.array(rows[obj])
        if not np.isfinite(matrices).all():
            raise FootfallError(f"The place of '{obj.name}' is not a number. Correct its keys.")
        times_s = np.arange(len(matrices)) * step / fps
        found[obj] = Followed(matrices[0, 0], times_s, _motions(matrices), bodies.get(obj))
    return found


def _motions(matrices: Floats) -> Floats:
    """From those (samples, carriers, 4, 4) of an object and its bones, the innermost last.

    It follows the outermost that really travels, since a pelvis sways and a root may stay behind.
    """
    travels = np.linalg.norm(np.ptp(matrices[:, :, :2, 3], axis=0), axis=1)
    travels[0] *= len(travels) == 1
    chosen = matrices[:, int((travels >= 0.8 * travels.max()).argmax()) or -1]
    # Whatever its scale, which may well be 0 until it appears.
    left, _, right = np.linalg.svd(chosen[:, :3, :3])
    motions = np.tile(np.eye(4), (len(chosen), 1, 1))
    motions[:, :3, :3] = left @ right @ (left[0] @ right[0]).T
    motions[:, :3, 3] = chosen[:, :3, 3] - motions[:, :3, :3] @ chosen[0, :3, 3]
    return motions


def _last_frame(obj: bpy.types.Object) -> int:
    """Of the keys that move it, or the scene's if it may go on after them."""
    ends, is_open = [-math.inf], False
    for each in lineage(obj):
        is_rig, animation = each.type == "ARMATURE", each.animation_data
        is_point = each == obj and obj.type in ("CAMERA", "LIGHT")
        is_open |= any(not (is_point and tie.type in _AIMING) for tie in each.constraints)
        is_open |= each != obj and (each.type == "CURVE" or "VERTEX" in obj.parent_type)
        if animation is None:
            continue
        is_open |= any(curve.data_path in TRANSFORMS for curve in animation.drivers)
        ends += [strip.frame_end for strip in playing_strips(animation)]
        if animation.action and animation.action_slot:
            for curve in fcurves(animation.action, animation.action_slot):
                if is_rig or curve.data_path in TRANSFORMS:
                    is_open |= bool(curve.modifiers) or curve.extrapolation != "CONSTANT"
                    ends.append(curve.range()[1])
    last = max(*ends, bpy.context.scene.frame_end if is_open else -math.inf)
    return math.ceil(np.clip(last, -1e6, 1e6))


def _rig_map(armature: bpy.types.Object) -> RigMap | None:
    with suppress(FootfallError):
        return read_rig_map(armature)
    return None


def _carriers(armature: bpy.types.Object, rig_map: RigMap | None) -> list[str]:
    if rig_map:
        return [rig_map.carrier, rig_map.spine[0]]
    tops = [bone for bone in armature.data.bones if bone.parent is None]
    top = max(tops, key=lambda bone: len(bone.children_recursive), default=None)
    return [bone.name for bone in (top, *top.children[:1])] if top else []


def _body(posed: bpy.types.Object, rig_map: RigMap | None, matrix: Floats) -> Body:
    bones = posed.pose.bones
    heads = [bone.head for bone in bones if bone.bone.use_deform] or [(0, 0, 0)]
    joints_m = transformed(matrix, np.array(heads, float))
    if rig_map is None:
        named = [bone.head for bone in bones if "head" in bone.name.casefold()]
        head_m = transformed(matrix, np.array(named[0])) if named else None
        return Body(joints_m, joints_m[joints_m[:, 2].argmax()] if head_m is None else head_m, None)
    head = bones[(*rig_map.spine, *rig_map.neck)[-1]]
    left, right = (bones[rig_map.leg_roles[leg]["upper"]].head for leg in rig_map.hind_legs)
    x, y, _ = matrix[:3, :3] @ np.array(left - right)
    return Body(joints_m, transformed(matrix, np.array(head.center)), float(np.arctan2(y, x)))
