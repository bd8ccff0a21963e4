"""The middle line of a herd's way, and how far along it the leader is."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...curves.filters import blur
from ...errors import Notice
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ..direction import Direction, Path, Trail
from ..planning.course import guide_line, moves, plan_course
from ..planning.line import Line, lay_line
from ..planning.plan import sample_times
from ..stride import Scale
from .traits import SLOWEST_REACTION

FURTHEST_CUT = 3.0  # in half widths; beyond it a loop would unravel, and be another way
POINTS_A_REACH, MOST_POINTS = 12, 100_000
LONGEST_STRIDE = 2.0  # the plan's margins must take in those of the slowest animal


class Bends(NamedTuple):
    line: Line
    squeeze: float  # the share of its length that the innermost lane loses
    notices: tuple[Notice, ...]


class Progress(NamedTuple):
    times_s: Floats
    along_m: Floats
    notices: tuple[Notice, ...]


def rounded_way(rig: Rig, direction: Direction, half_width_m: float, most_squeeze: float) -> Bends:
    """The guide's line, with its bends opened until the inside of the herd fits round them."""
    guide = direction.guide
    if isinstance(guide, Trail) and moves(rig, guide):
        line = lay_line(rig, guide.place_m.values[:, :2], cyclic=False)
    elif isinstance(guide, Path):
        line = guide_line(rig, guide)
    else:
        return Bends(guide_line(rig, guide), 0.0, ())

    reach_m, tried = half_width_m, list[tuple[float, float, Floats]]()
    # A ring only shrinks under a long blur, where an open line ends up straight.
    while not tried or reach_m < line.length_m * (0.2 if line.cyclic else 4):
        count = int(np.clip(POINTS_A_REACH * line.length_m / reach_m, 48, MOST_POINTS))
        points = line.at(np.linspace(0, line.length_m, count + 1))[0]
        opened = _blurred(points, reach_m * count / line.length_m, line.cyclic)
        stray_m = float(np.linalg.norm(opened - points, axis=1).max())
        if tried and stray_m > FURTHEST_CUT * half_width_m:
            break
        tried.append((half_width_m * _tightest(opened), stray_m, opened))
        if tried[-1][0] <= most_squeeze:
            break
        reach_m *= 1.25
    squeeze, stray_m, opened = min(tried, key=lambda one: one[0])
    is_seen = stray_m > max(half_width_m / 2, rig.hip_height_m)
    message = (
        f"The herd is too wide for a bend, and cuts it by {stray_m:.1f} m. "
        "Widen the bend, or narrow the herd."
    )
    notices = (Notice("herd_bend", None, message),) if is_seen else ()
    return Bends(
        lay_line(rig, opened[: -1 if line.cyclic else None], line.cyclic), squeeze, notices
    )


def _blurred(points: Floats, reach: float, cyclic: bool) -> Floats:
    if not cyclic:
        return blur(points, reach, trend=True)
    pad = math.ceil(reach) + 1
    return blur(np.pad(points[:-1], ((pad, pad + 1), (0, 0)), "wrap"), reach)[pad:-pad]


def _tightest(points: Floats) -> float:
    """The greatest curvature."""
    steps = np.diff(points[:, 0] + 1j * points[:, 1])
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    return float((turns / np.abs(steps[1:]).clip(1e-9)).max())


def leaders_progress(rig: Rig, direction: Direction, line: Line, head_start_m: float) -> Progress:
    guide, tick_s = direction.guide, Scale.of(rig).tick_s
    slowest = replace(direction.controls, stride_length=LONGEST_STRIDE)
    times_s = sample_times(rig, replace(direction, controls=slowest, keyed={}))
    if direction.end == "standing":  # the slowest to react must stand by the last frame too
        direction = replace(
            direction, duration_s=max(direction.duration_s - SLOWEST_REACTION * tick_s, 0)
        )
    if isinstance(guide, Path):
        ahead = line.points_m[line.along_m >= head_start_m]
        direction = replace(direction, guide=guide._replace(points_m=_level(ahead)))
    course = plan_course(rig, direction, times_s)
    along_m = course.along_m - np.interp(0, times_s, course.along_m)
    if isinstance(guide, Trail) and moves(rig, guide):
        last_m = float(np.interp(guide.place_m.times_s[-1], times_s, along_m))
        along_m = along_m * line.length_m / max(last_m, 1e-9)
    return Progress(times_s, along_m + head_start_m, course.notices)


def _level(points: Floats) -> Floats:
    return np.column_stack([points, np.zeros(len(points))])
