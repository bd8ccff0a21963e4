"""Record the pose that Blender evaluates, whatever drives it."""

from __future__ import annotations

from collections.abc import Generator

import bpy
import numpy as np

from ..errors import FootfallError
from ..rigs.clip import Clip
from ..rigs.rotations import from_matrix, inverse, multiply
from .armature import MappedArmature
from .binding import bind
from .units import frames_per_second

SAMPLES_PER_YIELD = 16


def record(
    armature: bpy.types.Object, mapped: MappedArmature, frames: tuple[int, int], substeps: int
) -> Generator[float, None, Clip]:
    """Yields its progress, and puts the scene back on its frame. The bones carry the travel."""
    scene, bones = bpy.context.scene, armature.pose.bones
    if not armature.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated:
        raise FootfallError(
            f"'{armature.name}' is disabled or not in this view layer, so Blender does not "
            "pose it. Enable it in the Outliner."
        )
    wanted = [bones.find(name) for name in mapped.rig.skeleton.names]
    to_rest = inverse(bind(armature, mapped).rest_turns)
    count = (frames[1] - frames[0]) * substeps + 1
    turns, heads = np.empty((count, len(wanted), 4)), np.empty((count, len(wanted), 3))
    flat = np.empty(16 * len(bones), np.float32)
    before = scene.frame_current, scene.frame_subframe
    try:
        for sample in range(count):
            scene.frame_set(frames[0] + sample // substeps, subframe=sample % substeps / substeps)
            posed = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
            posed.pose.bones.foreach_get("matrix", flat)
            # foreach_get gives each matrix column by column.
            matrices = flat.reshape(-1, 4, 4)[wanted].swapaxes(1, 2)
            matrices = mapped.from_world @ np.array(posed.matrix_world) @ matrices
            if not np.isfinite(matrices).all():
                raise FootfallError(
                    f"The pose of '{armature.name}' is not a number at frame "
                    f"{scene.frame_current}. Delete or correct the keys there."
                )
            turns[sample] = multiply(from_matrix(matrices[:, :3, :3]), to_rest)
            heads[sample] = matrices[:, :3, 3]
            if sample % SAMPLES_PER_YIELD == 0:
                yield sample / count
    finally:
        scene.frame_set(before[0], subframe=before[1])
    times_s = np.arange(count) / (substeps * frames_per_second(scene))
    return Clip(times_s, np.zeros((count, 3)), np.zeros(count), turns, heads, contacts_s={})
