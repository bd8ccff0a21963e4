"""Things that move: when the body would meet one, and the room that one takes as it passes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...curves.keyed import Keyed
from ...rigs.arrays import Bools, Complexes, Floats
from ...rigs.rotations import Z, about, rotate
from ..world import Shift, Thing
from .outline import Outline
from .plane import compass, extents_m, flat, forward, raised

SIDES = compass(16)
STILL_M = 1e-3


def posed(thing: Thing, time_s: float) -> Thing:
    """As it stands at this time, with no track."""
    if thing.track is None:
        return thing
    pose = thing.track.at(np.array([time_s]))[0]
    turn = about(Z, pose[3:])[0]
    return replace(thing.shifted(Shift(turn, pose[:3] - rotate(turn, thing.centre_m))), track=None)


@dataclass(frozen=True, eq=False)
class Mover:
    """It counts as its convex hull, seen from above."""

    thing: Thing
    track: Keyed

    @cached_property
    def _extents_m(self) -> Floats:
        return extents_m(flat(self.thing.points_m - self.thing.centre_m), SIDES)

    @cached_property
    def _half_height_m(self) -> float:
        return float(np.ptp(self.thing.bounds_m[:, 2])) / 2

    @cached_property
    def resting_s(self) -> float:
        """From when it moves no more."""
        moved = np.abs(self.track.values - self.track.values[-1]).max(axis=1) > STILL_M
        return float(self.track.times_s[np.flatnonzero(moved)[-1] + 1]) if moved.any() else -np.inf

    @cached_property
    def at_rest(self) -> Thing:
        return posed(self.thing, float(self.track.times_s[-1]))

    def meets(
        self, outline: Outline, room_m: float, times_s: Floats, poses: Floats, ground_m: Floats
    ) -> Bools:
        """Whether it comes within `room_m` of a body in these poses (samples, 3)."""
        own, radius = self.track.at(times_s), outline.side_m
        # The body is a row of discs from its back to its front.
        ends = min(radius - outline.back_m, 0), max(outline.front_m - radius, 0)
        row = np.linspace(*ends, 1 + int(np.ceil((ends[1] - ends[0]) / radius)))
        apart = flat(poses) - flat(own)
        met = np.abs(apart) < 1.1 * self._extents_m.max() + outline.turning_m + radius + room_m
        met &= own[:, 2] + self._half_height_m > ground_m + outline.step_m
        met &= own[:, 2] - self._half_height_m < ground_m + outline.height_m
        discs = apart[met, None] + forward(poses[met, 2])[:, None] * row
        discs = discs * np.exp(-1j * own[met, 3:])
        gaps = ((discs[..., None] * SIDES.conj()).real - self._extents_m).max(axis=2)
        met[met] = gaps.min(axis=1) < radius + room_m
        return met

    def swept(self, first_s: float, last_s: float, room_m: float) -> Thing:
        """A prism round all that it passes over between these times."""
        own = self.track.at(np.linspace(first_s, last_s, 9))
        places = flat(own)[:, None] + np.exp(1j * own[:, 3:]) * _corners(self._extents_m)
        rim = _corners(extents_m(places.ravel(), SIDES) + room_m)
        low = float(own[:, 2].min()) - self._half_height_m
        high = float(own[:, 2].max()) + self._half_height_m
        count = len(rim)
        a, b = np.arange(count), (np.arange(count) + 1) % count
        faces = (a, b, b + count), (a, b + count, a + count), (0 * a, b, a)
        triangles = np.vstack([np.column_stack(face) for face in faces])
        triangles = np.vstack([triangles, triangles[-count:, ::-1] + count])
        return Thing(self.thing.name, np.vstack([raised(rim, low), raised(rim, high)]), triangles)


def _corners(extents: Floats) -> Complexes:
    """Where each side of a hull meets the next."""
    turn = SIDES[1]
    return np.asarray(
        SIDES * (extents + 1j * (np.roll(extents, -1) - extents * turn.real) / turn.imag)
    )
