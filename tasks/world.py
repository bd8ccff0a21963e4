"""The scene as the planner knows it, in character space and seconds from the first frame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..curves.keyed import Keyed
from ..motion.direction import Ground
from ..rigs.arrays import Choice, Floats, Ints
from ..rigs.rotations import IDENTITY, Z, inverse, multiply, rotate
from .headings import ahead, bearing_rad


class Shift(NamedTuple):
    """A rigid motion, or one for each sample: a turn about the origin, and then a move."""

    turn: Floats  # (..., 4)
    move_m: Floats  # (..., 3)

    @classmethod
    def about(cls, centre_m: Floats, turn: Floats) -> Shift:
        """The turn that leaves this point where it is."""
        return cls(turn, centre_m - rotate(turn, centre_m))

    def take(self, samples: Choice) -> Shift:
        return Shift(self.turn[samples], self.move_m[samples])

    def of(self, points_m: Floats) -> Floats:
        return rotate(self.turn, points_m) + self.move_m

    def after(self, first: Shift) -> Shift:
        return Shift(multiply(self.turn, first.turn), self.of(first.move_m))

    def undone(self) -> Shift:
        return Shift(inverse(self.turn), -rotate(inverse(self.turn), self.move_m))


UNMOVED = Shift(IDENTITY, np.zeros(3))


class Part(NamedTuple):
    """A vertex group, or a child empty, which is one point and its Z axis."""

    points_m: Floats  # (points, 3)
    triangles: Ints  # (triangles, 3) those that lie wholly in the group, wound as the mesh's are
    axis: Floats | None = None  # (3,) of an empty

    def shifted(self, shift: Shift) -> Part:
        axis = None if self.axis is None else rotate(shift.turn, self.axis)
        return Part(shift.of(self.points_m), self.triangles, axis)


@dataclass(frozen=True, eq=False)
class Thing:
    """An object with the meshes that belong to it. An empty, lamp or camera is a bare point."""

    name: str
    points_m: Floats  # (points, 3), at least one
    triangles: Ints  # (triangles, 3), anticlockwise from outside
    mass_kg: float | None = None  # None where the scene does not say
    parts: Mapping[str, Part] = field(default_factory=dict)
    facing_rad: float = 0.0  # how far round from -Y its own -Y axis points
    up: Floats = field(default_factory=Z.copy)  # (3,) its own Z axis
    children: tuple[str, ...] = ()  # which go wherever it does
    # (keys, 4) of one that is animated: where `centre_m` is, and its turn about Z since the start
    track: Keyed | None = None
    held_in: str | None = None  # "L" or "R"; it then lies where that hand's rest pose holds it
    immovable: str = ""  # why the character cannot move it, as a sentence with the way out
    is_actor: bool = False  # another character, whose `head` is a part
    is_ground: bool = False

    @cached_property
    def bounds_m(self) -> Floats:
        """The least and greatest corner (2, 3)."""
        return np.array([self.points_m.min(axis=0), self.points_m.max(axis=0)])

    @property
    def centre_m(self) -> Floats:
        return self.bounds_m.mean(axis=0)

    @cached_property
    def corners_m(self) -> Floats:
        """Of each triangle (triangles, 3, 3)."""
        return self.points_m[self.triangles]

    def centre_at(self, times_s: Floats) -> Floats:
        if self.track is None:
            return np.tile(self.centre_m, (len(times_s), 1))
        return self.track.at(times_s)[:, :3]

    def shifted(self, shift: Shift) -> Thing:
        parts = {name: part.shifted(shift) for name, part in self.parts.items()}
        facing_rad = float(bearing_rad(rotate(shift.turn, ahead(self.facing_rad))))
        points_m, up = shift.of(self.points_m), rotate(shift.turn, self.up)
        return replace(self, points_m=points_m, parts=parts, facing_rad=facing_rad, up=up)


@dataclass(frozen=True, eq=False)
class World:
    things: Mapping[str, Thing]  # by name; the character itself is not among them
    ground: Ground | None = None  # None is the plane z = 0

    def with_thing(self, thing: Thing) -> World:
        return replace(self, things={**self.things, thing.name: thing})

    def without(self, *names: str) -> World:
        return replace(self, things={n: t for n, t in self.things.items() if n not in names})


class Stand(NamedTuple):
    """Where the character's origin is, and which way it faces: 0 is -Y, and a quarter turn +X."""

    place_m: Floats  # (3,) on the ground
    heading_rad: float
