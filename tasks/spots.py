"""Where on a surface a thing can be set down."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats
from ..rigs.rotations import IDENTITY, Z
from .contact import Rectangle, boxes_meet, gap_m, outline, rectangle, upward
from .solids import boxed, corners_near, heights_under
from .world import Shift, Thing, World

MOST_SPOTS, MOST_TRIES = 12, 200
INSET_M, INSET_SLACK_M = 0.16, 0.04  # of the thing's middle from the nearest edge
STEEPEST_RAD = np.radians(25)
HIGHEST_M = 1.7  # a top above this is used only if there is no shelf under it
# Room beside the thing and over it: enough for a hand, or else just for the thing.
ROOMS_M = ((0.05, 0.12), (0.003, 0.01))
CELL_M, MOST_CELLS, MOST_CELL_PAIRS = 0.025, 2500, 6_000_000
SLAT_GAP_M = 0.015
BROAD_M = 1.5  # how far from `near_m` to look on the ground
SUNK_M = 0.03


class _Cells(NamedTuple):
    places_m: Floats  # (cells, 3) on the surface
    insets_m: Floats  # (cells,)
    size_m: float


def spots_on(world: World, thing: Thing, onto: str, near_m: Floats) -> list[Shift]:
    """Moves that leave it resting wholly on `onto` and clear of all else, the best first."""
    support = world.things[onto]
    tops = upward(support.corners_m, STEEPEST_RAD)
    if support.is_ground:
        reach = np.array([BROAD_M, BROAD_M, np.inf])
        tops = boxed(tops, near_m - reach, near_m + reach)
    if onto == thing.name or not (len(tops) and len(thing.triangles)):
        return []
    others = [
        other
        for other in world.without(thing.name, onto).things.values()
        if len(other.triangles) and not (other.is_actor or other.held_in)
    ]
    within = tops[tops[..., 2].min(axis=1) <= max(support.bounds_m[0, 2], 0) + HIGHEST_M]
    levels = [within, tops] if 0 < len(within) < len(tops) and not support.is_ground else [tops]
    for level, room in product(levels, ROOMS_M):
        if spots := _Search(thing, support, level, others, room).spots(near_m):
            return spots
    return []


class _Search:
    def __init__(
        self,
        thing: Thing,
        support: Thing,
        tops_m: Floats,
        others: list[Thing],
        room_m: tuple[float, float],
    ) -> None:
        self.thing, self.support, self.tops_m, self.others = thing, support, tops_m, others
        self.plan = rectangle(thing.corners_m, thing.facing_rad)
        self.foot_m = np.r_[self.plan.centre_m, thing.bounds_m[0, 2]]
        # A little inside its outline, so that a box fits on its twin.
        self.rim_m = 0.99 * np.vstack([[0, 0], outline(thing.points_m - self.foot_m, 16)])
        self.radius_m = float(np.linalg.norm(self.rim_m, axis=1).max())
        self.box_m = np.r_[self.plan.half_m + room_m[0], np.ptp(thing.bounds_m[:, 2]) + room_m[1]]

    def spots(self, near_m: Floats) -> list[Shift]:
        places, insets, cell_m = self._cells(near_m)
        if not len(places):
            return []
        wanted = min(max(INSET_M, float(self.plan.half_m.min()) + 0.03), float(insets.max()))
        astray = (np.abs(insets - wanted) - max(INSET_SLACK_M - cell_m / 2, cell_m / 2)).clip(0)
        away = np.linalg.norm(places[:, :2] - near_m[:2], axis=1)
        if self.support.is_ground:  # which has no edge to stand at
            astray, apart_m = np.zeros(len(places)), 0.3
        else:
            ring = np.ptp(places[astray == 0, :2], axis=0)
            apart_m = max(2 * float(ring.sum()) / (1.25 * MOST_SPOTS), 0.06)
        free = insets >= self.plan.half_m.min() - cell_m
        for other in self.others:
            free[free] = ~self._blocked(other, places[free])
        found: list[Shift] = []
        order = np.lexsort((away + 10 * astray, astray > 0))
        for _ in range(MOST_TRIES):
            if not free.any() or len(found) == MOST_SPOTS:
                break
            cell = order[free[order].argmax()]
            if astray[cell] > 0 and len(found) >= MOST_SPOTS // 3:
                break
            free[cell] = False
            if (move_m := self._settled(places[cell])) is not None:
                found.append(Shift(IDENTITY, move_m))
                free &= np.linalg.norm(places - places[cell], axis=1) >= apart_m
        return found

    def _cells(self, near_m: Floats) -> _Cells:
        area = rectangle(self.tops_m, self.support.facing_rad)
        if self.support.is_ground:
            area = Rectangle(near_m[:2], np.eye(2), np.full(2, BROAD_M))
        most = np.clip(MOST_CELL_PAIRS // len(self.tops_m), 200, MOST_CELLS)
        cell_m = max(CELL_M, 2 * np.sqrt(area.half_m.prod() / most), area.half_m.max() / 200)
        counts = 2 * (area.half_m / cell_m).astype(int) + 1  # odd, so that the middle is one
        steps = 2 * area.half_m / counts
        lines = (
            step * (np.arange(-1, n + 1) - n // 2) for step, n in zip(steps, counts, strict=True)
        )
        grid = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)
        flat = area.centre_m + grid @ area.axes
        heights = _heights(self.tops_m, flat.reshape(-1, 2)).reshape(flat.shape[:2])
        on = np.pad(np.isfinite(heights[1:-1, 1:-1]), 1)
        edges = [np.empty((0, 2))]
        for axis in (0, 1):
            crossed = on != np.roll(on, -1, axis=axis)
            edges.append(grid[crossed] + np.eye(2)[axis] * steps / 2)
        insets = np.linalg.norm(grid[on][:, None] - np.vstack(edges), axis=-1)
        return _Cells(np.c_[flat[on], heights[on]], insets.min(axis=1, initial=np.inf), steps.max())

    def _blocked(self, other: Thing, places_m: Floats) -> Bools:
        (low, high), reach = other.bounds_m, np.linalg.norm(self.box_m[:2])
        near = (places_m > low - (reach, reach, self.box_m[2])).all(axis=1)
        near &= (places_m < high + np.array([reach, reach, -1e-3])).all(axis=1)
        # Only its underside shows that a place is inside something large that stands here.
        stands = low[2] >= places_m[:, 2] - SUNK_M
        for some, from_m in ((near & stands, -SUNK_M), (near & ~stands, 2e-3)):
            if some.any():
                near[some] = self._meets(other, places_m[some], from_m)
        return near

    def _meets(self, other: Thing, places_m: Floats, from_m: float) -> Bools:
        half = np.r_[self.box_m[:2], max(self.box_m[2] - from_m, 0) / 2]
        centres = places_m + (from_m + half[2]) * Z
        reach = np.r_[np.full(2, np.linalg.norm(half[:2])), half[2]]
        corners = corners_near([other], centres.min(axis=0) - reach, centres.max(axis=0) + reach)
        return boxes_meet(corners, centres, half, self.plan.axes)

    def _settled(self, place_m: Floats) -> Floats | None:
        """The move that rests it here, if the surface is whole and even, and nothing is over it."""
        reach = np.r_[np.full(2, self.radius_m + 2 * SLAT_GAP_M), 0.01 + self.radius_m / 2]
        under = boxed(self.tops_m, place_m - reach, place_m + reach)
        heights = _heights(under, place_m[:2] + self.rim_m) - place_m[2]
        if not np.isfinite(heights).all():
            return None
        terms = np.c_[self.rim_m, np.ones(len(heights))]
        plane = np.linalg.lstsq(terms, heights, rcond=None)[0]
        if np.abs(terms @ plane - heights).max() > 0.003 + 0.06 * self.radius_m:
            return None
        slope = np.linalg.norm(plane[:2])
        clear_m = 0.005 + np.ptp(heights) + slope * np.linalg.norm(self.box_m[:2])
        if self._meets(self.support, place_m[None], clear_m)[0]:
            return None
        corners = self.thing.corners_m
        base = corners[corners[..., 2].min(axis=1) <= self.foot_m[2] + np.ptp(heights) + 1e-3]
        move_m = place_m - self.foot_m
        if np.ptp(under[..., 2]) > 1e-5:
            move_m[2] -= gap_m(base + move_m, under, reach[2])
        return move_m if np.isfinite(move_m[2]) else None


def _heights(tops_m: Floats, places_m: Floats) -> Floats:
    """Of the top at each place (places, 2), bridging the gaps between slats."""
    points = np.c_[places_m, np.full(len(places_m), np.inf)]
    heights = heights_under(tops_m, points)
    missed, step = np.isinf(heights), np.array([SLAT_GAP_M, 0.7 * SLAT_GAP_M, 0])
    if missed.any():
        sides = (heights_under(tops_m, points[missed] + way * step) for way in (-1, 1))
        heights[missed] = np.minimum(*sides)
    return heights
