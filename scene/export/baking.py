"""Sample the pose that Blender evaluates, as rigid bones under an upright root."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import bpy
import numpy as np

from ...errors import FootfallError, Notice
from ...motion import root_motion
from ...motion.root_motion import Shift
from ...progress import Work
from ...rigs.arrays import Floats
from ...rigs.rotations import from_matrix, inverse, multiply
from ...rigs.skeleton import BonePose
from ..actions import RUN_UP, Channel, write_keys
from ..backstage import Backstage, backstage, needs_its_scene
from ..object_copy import copied
from .motion import GameSkeleton
from .subject import Subject

SAMPLES_PER_YIELD = 16
# Rigify's bones stretch by a few percent as a matter of course, and the skin hardly shows it.
NOTICED_SCALE = 0.25


class Baked(NamedTuple):
    pose: BonePose  # (samples, bones, ...) of the skeleton's bones; an added root is the object
    carriers: list[Shift]  # the root's way, if it followed each of the subject's carriers
    shapes: dict[str, dict[str, Floats]]
    warnings: tuple[Notice, ...]
    things: BonePose | None = None


class Player:
    """An armature on a stage of its own."""

    def __init__(self, stage: Backstage, shown: bpy.types.Object) -> None:
        self._stage, self._shown = stage, shown

    def world_matrix(self, frame: int) -> Floats:
        return np.array(self._shown.evaluated_get(self._stage.at(frame)).matrix_world)

    def bake(self, subject: Subject, frames: Floats, *, on_the_spot: bool = False) -> Work[Baked]:
        """`on_the_spot` leaves out the object's own motion, and the shape keys'."""
        names = (*subject.skeleton.names, *subject.carriers)
        bones = self._shown.pose.bones
        # Index -1, for a name that the armature lacks, is the object itself.
        numbers = {bone.name: number for number, bone in enumerate(bones)}
        wanted = [numbers.get(name, -1) for name in names]
        rest = np.array([*(bone.bone.matrix_local for bone in bones), np.eye(4)])[wanted]
        rest = subject.from_armature @ rest
        keys = {} if on_the_spot else self._animated_keys(subject)

        turns, heads = (
            np.empty((len(frames), len(names), 4)),
            np.empty((len(frames), len(names), 3)),
        )
        shapes = {name: np.empty((len(frames), len(k.key_blocks) - 1)) for name, k in keys.items()}
        scales, undo_rest = np.zeros(len(names)), inverse(from_matrix(rest[:, :3, :3]))
        flat = np.tile(np.eye(4, dtype=np.float32), (len(bones) + 1, 1, 1))
        depsgraph = self._stage.at(int(frames[0]))
        for sample, frame in enumerate(frames.tolist()):
            depsgraph.scene.frame_set(int(frame // 1), subframe=frame % 1)
            posed = self._shown.evaluated_get(depsgraph)
            posed.pose.bones.foreach_get("matrix", flat[:-1].ravel())
            to_world = np.array(posed.matrix_world)
            to_file = subject.from_armature if on_the_spot else subject.from_world @ to_world
            # foreach_get gives each matrix column by column.
            matrices = to_file @ flat[wanted].swapaxes(1, 2)
            if not np.isfinite(matrices).all():
                raise FootfallError(
                    f"The pose of '{subject.armature.name}' is not a number at frame {frame:g}. "
                    "Delete or correct the keys there."
                )
            axes = matrices[:, :3, :3]
            turns[sample] = multiply(from_matrix(_squared(axes)), undo_rest)
            heads[sample] = matrices[:, :3, 3]
            sizes = np.linalg.norm(axes, axis=1) / np.linalg.norm(rest[:, :3, :3], axis=1)
            scales = np.maximum(scales, np.abs(sizes - 1).max(axis=1))
            for name, key in keys.items():
                shapes[name][sample] = [
                    k.value for k in key.evaluated_get(depsgraph).key_blocks[1:]
                ]
            if sample % SAMPLES_PER_YIELD == 0:
                yield sample / len(frames)

        count, root_m = len(subject.skeleton.names), subject.skeleton.heads_m[0]
        carriers = [
            root_motion.upright(BonePose(turns[:, i], heads[:, i]), root_m - rest[i, :3, 3])
            for i in range(count, len(names))
        ]
        pose = BonePose(turns[:, :count], heads[:, :count])
        named: dict[str, dict[str, Floats]] = {
            name: dict(zip(keys[name].key_blocks.keys()[1:], values.T, strict=True))
            for name, values in shapes.items()
        }
        return Baked(pose, carriers, named, _scale_notices(subject.skeleton, scales[:count]))

    def _animated_keys(self, subject: Subject) -> dict[str, bpy.types.Key]:
        keys = {}
        for skin in subject.skins:
            key = skin.obj.data.shape_keys
            if key and key.animation_data and len(key.key_blocks) > 1:
                keys[skin.obj.name] = key
                holder = bpy.data.objects.new("Footfall", skin.obj.data)
                self._stage.own(holder)
        return keys


class Understudy(Player):
    """A copy of an armature, which plays whatever channels it is given."""

    def perform(self, subject: Subject, channels: Sequence[Channel]) -> Work[Baked]:
        frames = np.arange(len(channels[0].values), dtype=float)
        padded = [
            channel._replace(values=np.pad(channel.values, ((RUN_UP, RUN_UP), (0, 0)), "edge"))
            for channel in channels
        ]
        action = self._shown.animation_data.action
        write_keys(action, frames, padded, loop=False)
        action.update_tag()
        return (yield from self.bake(subject, frames, on_the_spot=True))


@contextmanager
def playing(armature: bpy.types.Object) -> Iterator[Player]:
    _require_posed(armature)
    in_scene = needs_its_scene(armature) and armature.visible_get()
    with backstage(in_scene=in_scene) as stage:
        yield Player(stage, armature if in_scene else stage.show(armature))


@contextmanager
def understudy(armature: bpy.types.Object) -> Iterator[Understudy]:
    _require_posed(armature)
    with backstage() as stage, copied(armature) as copy:
        copy.hide_viewport = False
        action = stage.own(bpy.data.actions.new("Footfall"))
        animation = copy.animation_data or copy.animation_data_create()
        animation.use_tweak_mode = animation.use_nla = False
        animation.action, animation.action_slot = action, action.slots.new("OBJECT", copy.name)
        animation.action_influence, animation.action_blend_type = 1, "REPLACE"
        yield Understudy(stage, stage.show(copy))


def _require_posed(armature: bpy.types.Object) -> None:
    if armature.data.pose_position == "REST":
        raise FootfallError(f"'{armature.name}' is in Rest Position. Choose Pose Position.")


def _squared(axes: Floats) -> Floats:
    """Without shear, and still pointing along Y. A bone that is scaled to nothing is left as is."""
    y = axes[:, :, 1] / np.linalg.norm(axes[:, :, 1], axis=1, keepdims=True).clip(1e-30)
    x, z = (axes[:, :, i] - y * (axes[:, :, i] * y).sum(axis=1, keepdims=True) for i in (0, 2))
    x, z = (v / np.linalg.norm(v, axis=1, keepdims=True).clip(1e-30) for v in (x, z))
    # Halfway between what X says of the twist and what Z does. A mirrored bone goes by X alone.
    other = np.cross(y, z)
    x = x + other * ((x * other).sum(axis=1, keepdims=True) > 0)
    return np.stack([x, y, np.cross(x, y)], axis=-1)


def _scale_notices(skeleton: GameSkeleton, scales: Floats) -> tuple[Notice, ...]:
    if scales.max() < NOTICED_SCALE:
        return ()
    message = (
        f"'{skeleton.names[scales.argmax()]}' is scaled or stretched by {scales.max():.0%}. The "
        "export keeps every joint's place but scales no bone, so the skin there will differ."
    )
    return (Notice("scale_dropped", None, message),)
