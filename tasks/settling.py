"""Use the freedom that a placement's equations leave, so that the result could stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Floats, unit
from ..rigs.rotations import IDENTITY, Z, between, rotate
from .contact import area_vectors, cross, encloses, gap_m, inward, rectangle, thinned
from .features import Feature
from .solids import corners_near, distances_m
from .world import Shift, Thing, World

SKIN_M = 1.5e-3  # surfaces that are no further into each other than this only touch
TOUCH_M = 1e-3
STEEP = 0.7  # a thing slides down a freedom whose slope has this sine
MOST_TRIES, MOST_NEIGHBOURS, STEPS = 90, 6, 7
FLOOR_M = 1e3


class Joint(NamedTuple):
    kind: str
    own: Feature
    other: Feature


class Settled(NamedTuple):
    shift: Shift
    # Worst first: parts that miss each other, things run into, having no support, and overhang.
    faults: tuple[float, ...]


def settle(
    world: World, thing: Thing, joints: Sequence[Joint], shift: Shift, freedoms: Floats
) -> Settled:
    """The nearest of the least faulty places that `freedoms` (freedoms, 3) lead to from `shift`."""
    site = _Site(world, thing, joints, shift)
    tried = []
    for move_m in islice(site.moves(freedoms), MOST_TRIES):
        tried.append(Settled(Shift(shift.turn, shift.move_m + move_m), site.faults(move_m)))
        if not any(tried[-1].faults):
            break
    return min(tried, key=lambda each: each.faults)


class _Site:
    def __init__(self, world: World, thing: Thing, joints: Sequence[Joint], shift: Shift) -> None:
        self.thing = thing.shifted(shift)
        self.joints = [joint._replace(own=joint.own.shifted(shift)) for joint in joints]
        self.inset_m = SKIN_M * inward(self.thing)
        self.others = [
            other
            for other in world.without(thing.name).things.values()
            if len(other.triangles) and not (other.is_actor or other.held_in)
        ]
        self.rooms = {other.name for other in self.others if encloses(other, thing.centre_m)}
        self.is_level = world.ground is None
        if self.is_level:
            sheet = FLOOR_M * np.array([[-1.0, -1, 0], [1, -1, 0], [0, 1, 0]])
            self.others.append(Thing("", sheet, np.array([[0, 1, 2]]), is_ground=True))

    def moves(self, freedoms: Floats) -> Iterator[Floats]:
        """Likely ones, the shortest first."""
        level, up = self._ways(freedoms)
        moves = [
            np.array(offsets) @ np.reshape(level, (-1, 3))
            for offsets in product(*map(self._offsets, level))
        ]
        for move_m in sorted(moves, key=lambda move_m: float(move_m @ move_m)):
            yield from [move_m] if up is None else self._dropped(move_m, up)

    def _ways(self, freedoms: Floats) -> tuple[list[Floats], Floats | None]:
        """The freedoms as ways along the other's edges, and the way up if it would slide down."""
        up = freedoms[:, 2] @ freedoms
        if np.linalg.norm(up) > STEEP:
            others = [unit(np.cross(np.cross(*freedoms), up))] if len(freedoms) == 2 else []
            return others, unit(up)
        face = max((joint.other.corners_m for joint in self.joints), key=len)
        if len(freedoms) < 2 or not len(face):
            return list(freedoms), None
        axes = rectangle(face @ np.vstack([freedoms, np.zeros(3)]).T, 0.0).axes
        return list(axes @ freedoms), None

    def _range(self, way: Floats, kinds: Sequence[str]) -> tuple[float, float] | None:
        """Of the offsets at which the narrower of each pair of parts lies within the wider."""
        ends = [
            sorted((b.min() - a.min(), b.max() - a.max()))
            for joint in self.joints
            if joint.kind in kinds
            for a, b in [(joint.own.points_m @ way, joint.other.points_m @ way)]
        ]
        if not ends:
            return None
        low, high = sorted((max(end[0] for end in ends), min(end[1] for end in ends)))
        return low, high

    def _offsets(self, way: Floats) -> list[float]:
        within = self._range(way, ("against", "fits"))
        low, high = within or self._range(way, ("coplanar",)) or (0.0, 0.0)
        nearest = float(np.clip(0, low, high)) if within else 0.0
        own = self.thing.points_m @ way
        width = np.ptp(own)
        beside = []
        for other in self._neighbours():
            along = other.points_m @ way
            beside += [along.min() - own.max(), along.max() - own.min()]
        if within:
            beside = [each for each in beside if low - width / 2 < each < high + width / 2]
        beside = sorted(beside, key=lambda each: abs(each - nearest))[:4]
        return np.unique(np.r_[nearest, np.linspace(low, high, STEPS), beside].round(9)).tolist()

    def _neighbours(self) -> list[Thing]:
        goal = self.joints[0].other.point_m

        def distance_m(other: Thing) -> float:
            return float(np.linalg.norm(goal.clip(*other.bounds_m) - goal))

        return sorted((t for t in self.others if not t.is_ground), key=distance_m)[:MOST_NEIGHBOURS]

    def _dropped(self, move_m: Floats, up: Floats) -> Iterator[Floats]:
        """Let go from as near as the parts meet, then from over them; and then just held there."""
        within = self._range(up, ("against", "fits"))
        low, high = within or self._range(up, ("coplanar",)) or (0.0, 0.0)
        nearest = float(np.clip(0, low, high)) if within else 0.0
        for start in (nearest, high + np.ptp(self.thing.points_m @ up)):
            fall_m = self._fall_m(move_m + start * up, up, np.inf)
            if np.isfinite(fall_m):
                yield move_m + (start - fall_m) * up
        yield move_m + nearest * up

    def _fall_m(self, move_m: Floats, up: Floats, most_m: float) -> float:
        # Narrowed, it slips past what it only touches at the side.
        points = self.thing.points_m + move_m + self.inset_m - np.outer(self.inset_m @ up, up)
        swept = np.vstack([points + TOUCH_M * up, points - min(most_m, FLOOR_M) * up])
        near = corners_near(self.others, swept.min(axis=0), swept.max(axis=0))
        upright = between(up, Z)
        falling = rotate(upright, points)[self.thing.triangles]
        falling = falling[area_vectors(falling)[:, 2] < 1e-12]
        return gap_m(falling, rotate(upright, near), TOUCH_M)

    def faults(self, move_m: Floats) -> tuple[float, ...]:
        shares = [_overlap(joint, move_m) for joint in self.joints if joint.kind != "coplanar"]
        floats = self._fall_m(move_m, Z, TOUCH_M) > TOUCH_M
        overhang = sum(np.ceil(4 * (1 - share) - 1e-6) for share in shares)
        return shares.count(0), self._clashes(move_m), floats, float(overhang)

    def _clashes(self, move_m: Floats) -> int:
        core = replace(self.thing, points_m=self.thing.points_m + self.inset_m + move_m)
        count = int(self.is_level and core.bounds_m[0, 2] < -SKIN_M and core.bounds_m[1, 2] < 0)
        for other in self.others:
            if (other.bounds_m[0] > core.bounds_m[1]).any():
                continue
            is_inside = other.name not in self.rooms and encloses(other, core.points_m[0])
            near = corners_near([other], *core.bounds_m)
            swallows = bool(len(near)) and encloses(core, near[0].mean(axis=0))
            count += is_inside or swallows or cross(core.corners_m, near)
        return count


def _overlap(joint: Joint, move_m: Floats) -> float:
    """How much of the smaller part lies on the larger, or within its length."""
    own, other = joint.own.shifted(Shift(IDENTITY, move_m)), joint.other
    if joint.kind == "fits":
        a, b = own.points_m @ other.way, other.points_m @ other.way
        shared, least = min(a.max(), b.max()) - max(a.min(), b.min()), min(np.ptp(a), np.ptp(b))
        return float(np.clip((shared + TOUCH_M) / (least + TOUCH_M), 0, 1))
    shares = [
        np.mean(distances_m(under.corners_m, _samples(over)) < TOUCH_M)
        for over, under in ((own, other), (other, own))
        if len(under.corners_m)
    ]
    return float(max(shares, default=1.0))


def _samples(face: Feature) -> Floats:
    if not len(face.corners_m):
        return thinned(face.points_m, 48)
    mixes = np.vstack([0.94 * np.eye(3) + 0.02, np.full(3, 1 / 3), (1 - np.eye(3)) * 0.47 + 0.02])
    return (mixes @ thinned(face.corners_m, 16)).reshape(-1, 3)
