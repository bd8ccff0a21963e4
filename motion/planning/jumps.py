"""When each jump comes, and how long a flight clears what is there."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...curves.filters import dilate
from ...errors import Notice
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ..direction import Direction, Jump
from ..stride import GRAVITY, Scale
from .course import Course
from .line import leftward
from .terrain import Terrain

# In hip heights: the body's rise over nothing, the most that it can rise, how far tucked feet
# are drawn up, and the room that they are given.
LEAST_RISE, MOST_RISE, TUCK, SPARE = 0.35, 1.5, 0.2, 0.1
# How far the feet are from the body where it leaves the ground, and how far they reach in the air.
PUSHING, DANGLING = 0.45, 0.4
SCAN_SPACING, FURTHEST_MARKER = 0.03, 2.5
SLOWEST_FROUDE = 0.05
# In ticks: the least time on the ground between two flights.
RECOVERY = 1.6


class Flight(NamedTuple):
    time_s: float  # when the root passes the marker
    air_s: float  # how long each end of the body is off its feet
    speed_m_s: float

    def middle_s(self, rig: Rig) -> float:
        """When the middle of the trunk passes the marker."""
        return self.time_s + float(rig.girdles_y_m.mean()) / self.speed_m_s


def plan_flights(
    terrain: Terrain, direction: Direction, course: Course, heights_m: Floats
) -> tuple[tuple[Flight, ...], tuple[Notice, ...]]:
    """`heights_m` is the ground under each of the course's samples."""
    scale, flights, notices = Scale.of(course.rig), list[Flight](), []

    def report(code: str, time_s: float, fault: str) -> None:
        frame = direction.frame(time_s)
        notices.append(Notice(code, frame, f"The jump at frame {frame} {fault}"))

    passes = [(t, jump) for jump in direction.jumps for t in _passes_s(direction, course, jump)]
    for time_s, jump in sorted(passes, key=lambda found: found[0]):
        speed = float(np.interp(time_s, course.times_s, course.forward_m_s))
        if speed < math.sqrt(SLOWEST_FROUDE) * scale.speed_m_s:
            report("jump_skipped", time_s, "has no run-up, and is left out. Key more speed there.")
            continue
        air_s, clears = _air_s(terrain, course, heights_m, Flight(time_s, 0, speed), jump.height_m)
        landed_s = flights[-1].time_s + flights[-1].air_s / 2 if flights else -math.inf
        if time_s - air_s / 2 < landed_s + RECOVERY * scale.tick_s:
            report("jump_skipped", time_s, "is too near the last, and is left out. Move it on.")
            continue
        if not clears:
            fault = f"is too high or too wide at {speed:.1f} m/s. Key more speed, or lower it."
            report("jump_short", time_s, fault)
        flights.append(Flight(time_s, air_s, speed))
    if unused := [jump for jump in direction.jumps if not any(jump is j for _, j in passes)]:
        message = f"The character never gets to {len(unused)} of its {len(direction.jumps)} jumps."
        notices.append(Notice("jump_skipped", None, message))
    return tuple(flights), tuple(notices)


def _passes_s(direction: Direction, course: Course, jump: Jump) -> list[float]:
    """Each time that the character comes by, as on every lap of a circuit."""
    if jump.place_m is None:
        time_s = jump.time_s or 0.0
        return [time_s] if 0 <= time_s <= direction.duration_s else []
    offsets = jump.place_m[:2] - course.place_m
    closing, apart = (offsets * course.velocity_m_s).sum(axis=1), np.linalg.norm(offsets, axis=1)
    passing = np.flatnonzero((closing[:-1] > 1e-9) & (closing[1:] <= 1e-9))
    passing = passing[apart[passing] < FURTHEST_MARKER * course.rig.hip_height_m]
    passing = passing[
        apart[passing] < apart[passing].min(initial=9e9) + course.rig.hip_height_m / 2
    ]
    share = closing[passing] / (closing[passing] - closing[passing + 1])
    times_s = course.times_s[passing] + share * Scale.of(course.rig).step_s
    return [time_s for time_s in times_s.tolist() if 0 <= time_s <= direction.duration_s]


def _air_s(
    terrain: Terrain, course: Course, heights_m: Floats, flight: Flight, least_m: float
) -> tuple[float, bool]:
    """The shortest flight that clears the ground, and whether any does."""
    hip, speed = course.rig.hip_height_m, flight.speed_m_s
    rises = np.linspace(min(least_m or LEAST_RISE * hip, MOST_RISE * hip), MOST_RISE * hip, 40)
    airs_s = np.sqrt(8 * rises.clip(0.15 * hip) / GRAVITY)
    reach = speed * airs_s[-1] / 2 + 2 * PUSHING * hip
    along = np.arange(-reach, reach, SCAN_SPACING * hip)
    x, y, heading = (
        np.interp(flight.time_s + along / speed, course.times_s, values)
        for values in (*course.place_m.T, course.heading_rad)
    )
    near = np.interp(flight.time_s + along / speed, course.times_s, heights_m)
    across = hip * np.array([-0.13, 0.13])[:, None, None] * leftward(heading)
    ground = terrain.under(np.column_stack([x, y]) + across, near + 1.2 * hip)
    tops = np.maximum(np.nan_to_num(ground, nan=-1e9).max(axis=0), near)
    tops = dilate(tops, DANGLING / SCAN_SPACING)
    footing = np.nan_to_num(ground.mean(axis=0), nan=-1e9)
    # Each foothold is a stretch of even ground, and not the floor of what is being jumped.
    uneven = dilate(footing, 0.4 / SCAN_SPACING) + dilate(-footing, 0.4 / SCAN_SPACING) > 0.35 * hip
    sunken = footing < np.minimum(footing[0], footing[-1]) - 0.6 * hip

    for air_s in airs_s.tolist():
        half = speed * air_s / 2
        holds = np.searchsorted(along, np.array([-1, 1]) * (half + PUSHING * hip))
        if np.any(uneven[holds] | sunken[holds] | (footing[holds] < -1e8)):
            continue
        base = np.interp(along, along[holds], footing[holds])
        arc = (1 - (along / half) ** 2).clip(0)
        feet = base + arc * (GRAVITY * air_s**2 / 8 + (TUCK - SPARE) * hip)
        if np.all((tops < feet + 0.25 * hip * (1 - arc))[holds[0] : holds[1]]):
            return air_s, least_m <= MOST_RISE * hip
    return float(airs_s[-1]), False
