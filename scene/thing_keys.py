"""Rigid motions of things, as their own location and rotation under the parents that they have."""

from __future__ import annotations

from collections.abc import Mapping

import bpy
import numpy as np

from ..errors import Notice
from ..rigs.arrays import Floats, unit
from ..rigs.rotations import (
    between,
    continuous,
    from_matrix,
    inverse,
    multiply,
    rotate,
    to_axis_angle,
    to_euler,
)
from ..tasks.world import Shift
from .actions import RUN_UP, Channel
from .armature import MappedArmature
from .side_actions import side_owner
from .thing_places import Places, delta_turn, lineage, own_turn, rotation_path

GROUP = "Object Transforms"
NOTICED_STRETCH = 0.02


def thing_channels(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    moves: Mapping[str, Shift],
    hands: Mapping[str, Shift],
    key_frames: Floats,
) -> list[tuple[bpy.types.ID, list[Channel]]]:
    """Each shift has a sample for each key and the run-up. Nothing is written.

    A thing's move is the whole of its motion, whatever its parent does. Children that are not
    among `moves` go with their parents.
    """
    samples = len(key_frames) + 2 * RUN_UP
    keys = _Keys(Places(armature, mapped), moves, hands, samples)
    keyed = dict(keys.channels)
    for obj in (each for moved in keys.channels for each in (moved, *moved.children_recursive)):
        is_free = not (obj.library or (obj.animation_data and obj.animation_data.action))
        if obj.rigid_body and (obj in keys.channels or is_free or side_owner(obj) == armature):
            # Or the simulation would take no notice of the keys.
            animated = Channel("Rigid Body", "rigid_body.kinematic", np.ones((samples, 1)))
            keyed[obj] = [*keys.channels.get(obj, ()), animated]
    return list(keyed.items())


def stretch_notices(
    armature: bpy.types.Object, mapped: MappedArmature, moves: Mapping[str, Shift]
) -> tuple[Notice, ...]:
    """Of the things that change shape as they turn, which no location or rotation can prevent."""
    places, notices = Places(armature, mapped), []
    for name, shift in moves.items():
        obj = bpy.context.scene.objects[name]
        if obj.parent:
            space = (places.matrix(obj.parent) @ places.link(obj))[:3, :3]
            sizes = np.linalg.svd(np.linalg.pinv(space) @ _matrices(shift)[:, :3, :3] @ space)[1]
            if sizes.max() > 1 + NOTICED_STRETCH:
                message = (
                    f"'{name}' is stretched as it turns, since its parent '{obj.parent.name}' is "
                    "scaled unevenly. Apply the parent's scale, or clear the parent."
                )
                notices.append(Notice("stretched", None, message))
    return tuple(notices)


class _Keys:
    def __init__(
        self, places: Places, moves: Mapping[str, Shift], hands: Mapping[str, Shift], samples: int
    ) -> None:
        self.places, self.hands = places, hands
        self.channels: dict[bpy.types.Object, list[Channel]] = {}
        self._shifts: dict[bpy.types.Object, Floats] = {}  # (samples, 4, 4) as Blender will play
        objects = [bpy.context.scene.objects[name] for name in moves]
        for obj in sorted(objects, key=lambda obj: len(list(lineage(obj)))):
            self._key(obj, np.broadcast_to(_matrices(moves[obj.name]), (samples, 4, 4)))

    def _carried(self, obj: bpy.types.Object) -> Floats:
        """The motion that it has from its parents."""
        moved = next((each for each in lineage(obj.parent) if each in self._shifts), None)
        if moved:
            return self._shifts[moved]
        side = self.places.hand(obj)
        return _matrices(self.hands[side]) if side and side in self.hands else np.eye(4)[None]

    def _key(self, obj: bpy.types.Object, shift: Floats) -> None:
        places = self.places
        at_start = (places.matrix(obj.parent) if obj.parent else np.eye(4)) @ places.link(obj)
        space, basis = self._carried(obj) @ at_start, places.basis(obj)
        wanted = np.linalg.inv(space) @ shift @ at_start
        # An unevenly scaled parent makes that no pure turn. The nearest one that leaves the same
        # side up keeps every height right, so that the thing still rests on its support.
        left, _, right = np.linalg.svd(wanted[:, :3, :3])
        turn = from_matrix(left @ right)
        up = (shift[:, None, :3, 2] @ space[:, :3, :3])[:, 0]
        turn = multiply(between(unit(rotate(turn, at_start[2, :3])), unit(up)), turn)

        middle = basis[:3, :3] @ np.mean(obj.bound_box, axis=0)
        place = (
            wanted[:, :3, :3] @ (basis[:3, 3] + middle) + wanted[:, :3, 3] - rotate(turn, middle)
        )
        played = _matrices(Shift(turn, place - rotate(turn, basis[:3, 3])))
        self._shifts[obj] = space @ played @ np.linalg.inv(at_start)

        delta, start = np.array(delta_turn(obj)), places.start(obj)[1]
        own = multiply(inverse(delta), continuous(turn), delta, np.array(own_turn(obj, start)))
        self.channels[obj] = [
            Channel(GROUP, "location", place - np.array(obj.delta_location)),
            Channel(GROUP, rotation_path(obj), _in_mode(obj.rotation_mode, unit(own), start)),
        ]


def _in_mode(mode: str, turns: Floats, start: Floats) -> Floats:
    """Of the ways to write these turns (samples, 4), the one that begins nearest to `start`."""
    if mode == "QUATERNION":
        return turns
    if mode == "AXIS_ANGLE":
        ways, wraps = [way * to_axis_angle(turns) for way in (1, -1)], np.eye(4)[0]
    else:
        angles, middle = to_euler(turns, mode), np.eye(3)["XYZ".index(mode[1])]
        ways, wraps = [angles, np.pi + angles * (1 - 2 * middle)], np.ones(3)
    ways = [way + 2 * np.pi * wraps * np.round((start - way[0]) / (2 * np.pi)) for way in ways]
    return min(ways, key=lambda way: float(np.abs(way[0] - start).sum()))


def _matrices(shift: Shift) -> Floats:
    turn, move_m = shift.turn.reshape(-1, 4), shift.move_m.reshape(-1, 3)
    matrices = np.tile(np.eye(4), (max(len(turn), len(move_m)), 1, 1))
    matrices[:, :3, :3] = rotate(turn[:, None], np.eye(3)).swapaxes(1, 2)
    matrices[:, :3, 3] = move_m
    return matrices
