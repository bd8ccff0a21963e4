"""Where on each hold a hand or a foot can go, found by casting rays at it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import mujoco
import numpy as np

from ...rigs.arrays import Floats, unit
from ...rigs.rotations import Y, Z
from .model import Model, hold_numbers
from .wall import Hold, Wall

HAND_WIDTH_M, END_M = 0.105, 0.075
MOST_SITES = 1600  # on the whole wall, since the route compares every pair
SHALLOWEST_M, DEEPEST_M = 0.012, 0.13  # fingers and toes use no more of a shelf than the second
MOST_ROLL_RAD = math.radians(35)
TOE_ROOM_M, TREAD_SLACK_M = 0.033, 0.012
# A profile is how near the hold's skin comes along these rays, which end at its upper front edge.
STATIONS_M, RAY_M = (-0.035, 0.0, 0.035), 0.07
DOWN_AT_M, IN_AT_M = np.linspace(0.004, 0.06, 6), np.linspace(0.004, 0.07, 5)


class Prober:
    def __init__(self, model: Model, wall: Wall) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.firsts = np.searchsorted(hold_numbers(wall), np.arange(len(wall.holds) + 1)).tolist()
        mujoco.mj_kinematics(model, self.data)

    def distance_m(self, hold: int, start_m: Floats, way: Floats) -> float:
        """To the hold, or infinity."""
        shapes, way = range(*self.firsts[hold : hold + 2]), np.ascontiguousarray(way)
        found = (mujoco.mj_rayMesh(self.model, self.data, s, start_m, way) for s in shapes)
        return min((distance for distance in found if distance >= 0), default=math.inf)


@dataclass(frozen=True, eq=False)
class Site:
    number: int  # of its hold
    hold: Hold
    edge_m: Floats  # (3,) level with the hold's top, and with its front
    axes: Floats  # (3, 3) as rows: along the edge, out of the wall, and up
    depth_m: float  # from the edge to the wall
    lip_m: Floats  # (3,) on the top, where fingers bear
    tread_m: Floats  # (3,) on the top, where toes bear
    room_m: float  # from there to the wall
    normal: Floats  # (3,) of the top, there
    prober: Prober

    @cached_property
    def profile_m(self) -> Floats:
        """(stations, rays), from the climber's right to left."""
        rays = [((-back, RAY_M / 2), -Z) for back in DOWN_AT_M.tolist()]
        rays += [((RAY_M / 2, -down), -Y) for down in IN_AT_M.tolist()]
        distances_m = [
            self.prober.distance_m(self.number, self.edge_m + (x, *at) @ self.axes, way @ self.axes)
            for x in STATIONS_M
            for at, way in rays
        ]
        return np.minimum(distances_m, RAY_M).reshape(len(STATIONS_M), -1) - RAY_M / 2

    def pieces_m(self) -> tuple[Floats, ...]:
        """Its hold, in its own axes."""
        return tuple((piece - self.edge_m) @ self.axes.T for piece in self.hold.pieces_m)


def find_sites(prober: Prober, wall: Wall, number: int, *, fewest: int = 1) -> Iterator[Site]:
    """A hand's width apart along the hold's top. One that barely leaves the wall has none."""
    hold = wall.holds[number]
    axes = _rolled(prober, wall, number)
    corners_m = (hold.corners_m - wall.point_m) @ axes.T
    low, high = corners_m.min(axis=0), corners_m.max(axis=0)
    if high[1] < SHALLOWEST_M:
        return
    span_m = max(high[0] - low[0] - 2 * END_M, 0)
    count = int(np.clip(1 + span_m // HAND_WIDTH_M, fewest, MOST_SITES // len(wall.holds)))
    span_m = max(span_m, (count - 1) * HAND_WIDTH_M) * (count > 1)
    for x in (low[0] + high[0] + np.linspace(-span_m, span_m, count)) / 2:
        outs_m = np.linspace(max(high[1] - DEEPEST_M, 0.004), high[1] - 0.002, 24)
        # Beside a narrow hold, the part that is under the hand stands for it.
        under_m = float(np.clip(x, *(low[0] + np.array([0.2, 0.8]) * (high[0] - low[0]))))
        under_m = under_m if count == fewest > 1 else x
        tops_m = _tops_m(prober, wall, number, axes, [under_m], outs_m, high[2])[0]
        if (seen := np.isfinite(tops_m)).sum() < 3:
            continue
        outs_m, tops_m = outs_m[seen], tops_m[seen]
        front_m = outs_m[-1] + 0.002
        outer = outs_m > front_m - 0.06
        top_m = tops_m[outer].max()
        lip = int(np.flatnonzero(outer & (tops_m > top_m - 0.003)).mean())
        tread, normal = _tread(outs_m, tops_m)
        places = [(x, front_m, top_m), *((x, outs_m[at], tops_m[at]) for at in (lip, tread))]
        edge_m, lip_m, tread_m = wall.point_m + np.array(places) @ axes
        yield Site(
            number,
            hold,
            edge_m,
            axes,
            front_m,
            lip_m,
            tread_m,
            outs_m[tread],
            normal @ axes,
            prober,
        )


def _tread(outs_m: Floats, tops_m: Floats) -> tuple[int, Floats]:
    """The highest place that leaves room for the toes, or else the outermost that is near level."""
    level = np.flatnonzero(tops_m >= tops_m.max() - TREAD_SLACK_M)
    roomy = level[outs_m[level] >= max(TOE_ROOM_M, outs_m[level[-1]] - 0.03)]
    at = int(roomy[(tops_m[roomy] - 0.02 * outs_m[roomy]).argmax()] if len(roomy) else level[-1])
    near = np.abs(outs_m - outs_m[at]) < 0.006
    slope = np.polyfit(outs_m[near], tops_m[near], 1)[0] if near.sum() > 1 else 0.0
    return at, unit(np.array([0, -np.clip(slope, -0.7, 0), 1]))


def _rolled(prober: Prober, wall: Wall, number: int) -> Floats:
    """The wall's axes, turned to the slant of the hold's top."""
    corners_m = (wall.holds[number].corners_m - wall.point_m) @ wall.axes.T
    low, high = corners_m.min(axis=0), corners_m.max(axis=0)
    along_m = low[0] + (high[0] - low[0]) * np.linspace(0.32, 0.68, 4)
    outs_m = np.linspace(0.3, 0.95, 8) * high[1]
    tops_m = _tops_m(prober, wall, number, wall.axes, along_m, outs_m, high[2]).max(axis=1)
    seen = np.isfinite(tops_m)
    slope = np.polyfit(along_m[seen], tops_m[seen], 1)[0] if seen.sum() > 1 else 0.0
    roll = float(np.clip(math.atan(slope), -MOST_ROLL_RAD, MOST_ROLL_RAD))
    cosine, sine = math.cos(roll), math.sin(roll)
    return np.array([(cosine, 0, sine), (0, 1, 0), (-sine, 0, cosine)]) @ wall.axes


def _tops_m(
    prober: Prober,
    wall: Wall,
    number: int,
    axes: Floats,
    along_m: Floats | list[float],
    outs_m: Floats,
    top_m: float,
) -> Floats:
    """The hold's heights (along, outs) in these axes, or minus infinity beside it."""
    above_m = top_m + 0.01
    starts_m = (wall.point_m + (x, y, above_m) @ axes for x in along_m for y in outs_m)
    drops_m = [prober.distance_m(number, start_m, -axes[2]) for start_m in starts_m]
    return above_m - np.reshape(drops_m, (len(along_m), -1))
