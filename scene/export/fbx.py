"""Write FBX through Blender's exporter, with a take for each clip and no scale on any node."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from ...errors import Notice
from ...rigs.arrays import Floats
from ...rigs.rotations import X, about, from_matrix, inverse, multiply, rotate
from .. import files
from ..actions import RUN_UP, Channel, write_keys
from ..takes import Part, add_strip
from .engines import Engine
from .model import Model, model_of
from .motion import TO_Y_UP, GameSkeleton, Motion, relative, slides
from .subject import Subject

# How far off its parent's axis a joint must be for Blender's importers to leave it unconnected.
ASIDE_M = 2e-4


def write(
    path: Path, subject: Subject, motions: Sequence[Motion], rate: float, engine: Engine
) -> tuple[Notice, ...]:
    files.require_add_on(".fbx")
    skeleton, y_up = _unconnectable(subject.skeleton, motions), engine.fbx_up == "Y"
    # The data takes the file's axes and unit, so that no node is left turned or scaled.
    to_object = Matrix.Scale(1 / engine.fbx_unit_m, 4)
    if y_up:
        to_object @= Quaternion(TO_Y_UP).to_matrix().to_4x4()
    name = engine.fbx_armature or subject.armature.name
    with ExitStack() as actions, model_of(subject, skeleton, name, to_object) as model:

        def keyed(owner: bpy.types.ID, channels: list[Channel]) -> Part:
            action = bpy.data.actions.new("Footfall")
            actions.callback(bpy.data.actions.remove, action)
            slot = action.slots.new(owner.id_type, "Footfall")
            run_up = ((RUN_UP, RUN_UP), (0, 0))
            padded = [c._replace(values=np.pad(c.values, run_up, "edge")) for c in channels]
            write_keys(action, np.arange(len(channels[0].values), dtype=float), padded, loop=False)
            return Part(owner, action, slot.identifier)

        model.scene.unit_settings.scale_length = engine.fbx_unit_m
        files.set_rate(model.scene, rate)
        animation = model.armature.animation_data_create()
        for motion in motions:
            part = keyed(model.armature, _channels(model, skeleton, motion, to_object))
            strip = add_strip(animation.nla_tracks.new(), part, (0, len(motion.turns) - 1), 0)
            strip.name = motion.name
            for original, shapes in motion.shapes.items():
                key = model.meshes[original].data.shape_keys
                channels = [
                    Channel(name, key.key_blocks[name].path_from_id("value"), values[:, None])
                    for name, values in shapes.items()
                ]
                keyed(key, channels).assign(key.animation_data_create())
            for obj, channels in _thing_channels(model, motion, to_object):
                keyed(obj, channels).assign(obj.animation_data_create())
        # A take that is made from a strip moves only its own object. The scene's moves them all.
        if model.things:
            model.scene.name = motions[0].name
            model.scene.frame_start, model.scene.frame_end = 0, len(motions[0].turns) - 1
        # The exporter takes the meshes and the nodes as they are on this frame.
        model.scene.use_preview_range = True
        for track in animation.nla_tracks:
            track.strips[0].extrapolation = "NOTHING"
        model.scene.frame_set(-1)
        files.write_fbx(
            path,
            bake_anim_use_nla_strips=not model.things,
            apply_scale_options="FBX_SCALE_ALL",
            axis_up=engine.fbx_up,
            axis_forward="-Z" if y_up else "Y",
            use_mesh_modifiers=False,
            mesh_smooth_type="FACE",
            path_mode="COPY",
            embed_textures=True,
        )
    return model.warnings


def _unconnectable(skeleton: GameSkeleton, motions: Sequence[Motion]) -> GameSkeleton:
    """Blender's importers connect a joint that lies on its parent's axis, and then ignore its
    travel. So the parent of one that travels is tilted by a hair."""
    parents = list(skeleton.parents)
    along = rotate(inverse(skeleton.axes[parents]), skeleton.offsets_m)
    in_line = (np.hypot(along[:, 0], along[:, 2]) < ASIDE_M / 2) & (along[:, 1] > 20 * ASIDE_M)
    travels = np.any([slides(skeleton, motion) for motion in motions], axis=0)
    tilts = np.zeros(len(parents))
    for bone in np.flatnonzero((in_line & travels)[1:]) + 1:
        tilts[parents[bone]] = max(tilts[parents[bone]], ASIDE_M / along[bone, 1])
    return replace(skeleton, axes=multiply(skeleton.axes, about(X, tilts)))


def _thing_channels(
    model: Model, motion: Motion, to_object: Matrix
) -> Iterator[tuple[bpy.types.Object, list[Channel]]]:
    turned_back = np.array(to_object.to_quaternion().inverted())
    for index, obj in model.things:
        assert motion.things is not None
        obj.rotation_mode = "QUATERNION"
        places = motion.things.head_m[:, index] * to_object.median_scale
        turns = multiply(motion.things.turn[:, index], turned_back)
        yield obj, [Channel("", "location", places), Channel("", "rotation_quaternion", turns)]


def _channels(
    model: Model, skeleton: GameSkeleton, motion: Motion, to_object: Matrix
) -> list[Channel]:
    bones = [model.armature.pose.bones[name] for name in skeleton.names]
    rest: Floats = np.array(to_object.inverted()) @ np.array([b.bone.matrix_local for b in bones])
    axes = from_matrix(rest[:, :3, :3])
    turns, offsets_m = relative(skeleton, motion)
    rotations = multiply(inverse(axes), turns, axes)
    locations = rotate(inverse(axes), offsets_m - skeleton.offsets_m) * to_object.median_scale
    return [
        Channel(bone.name, bone.path_from_id(path), values[:, index])
        for index, bone in enumerate(bones)
        for path, values in (("location", locations), ("rotation_quaternion", rotations))
    ]
