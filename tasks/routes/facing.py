"""Which way the body faces along a line: the quickest choice that touches nothing.

One search over place and heading gives the turn on setting off, the step back from a counter or
up to a chair, and the sidle through a gap.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...curves.filters import blur
from ...motion.planning.speed import BACKING, PIVOT_RATE, SIDLING
from ...motion.stride import Scale, natural_speed_m_s
from ...rigs.arrays import Complexes, Floats
from ...rigs.rig import Rig
from ..headings import wrapped
from .chart import Chart
from .plane import along_m, flat, heading_of, raised

HEADINGS = 48
PIVOTING = {"biped": 0.95, "quadruped": 0.7}  # of the fastest turn on the spot
AWKWARD = 0.4  # how much worse than its time it is to go backward
# In seconds, for each cell or heading that is passed: with no margin left, and touching.
CRAMPED, TOUCHING = 2.0, 5000.0
# In margins: the gap that is kept wherever the ends allow, and the error of outline and marks.
KEPT, GRAZE = {"biped": 0.3, "quadruped": 0.8}, 0.3


class Way(NamedTuple):
    """Close poses, evenly spaced in travel and turning together."""

    places: Complexes
    headings_rad: Floats  # unwrapped
    gaps_m: Floats  # from the body to the nearest thing, up to twice the margin
    spacing_m: float

    def part(self, first: int, last: int) -> Way:
        kept = slice(first, last + 1)
        return Way(self.places[kept], self.headings_rad[kept], self.gaps_m[kept], self.spacing_m)


def pivot_rad_s(rig: Rig) -> float:
    return PIVOTING[rig.map.kind] * PIVOT_RATE[rig.map.kind] / Scale.of(rig).tick_s


def slowness_s_m(rig: Rig, speed_m_s: float, askew_rad: Floats) -> Floats:
    """The time for a metre, facing this far from the way of travel."""
    walk_m_s = min(natural_speed_m_s(rig, "auto"), speed_m_s)
    ahead = np.cos(askew_rad) / np.where(np.cos(askew_rad) > 0, speed_m_s, BACKING * walk_m_s)
    return np.hypot(ahead, np.sin(askew_rad) / (1.3 * SIDLING * walk_m_s))


def faced(
    chart: Chart, places: Complexes, first_rad: float, last_rad: float, girth_m: float
) -> Way | complex:
    """The poses along this line, or else where it sticks. A last heading of NaN is free."""
    rig, outline = chart.atlas.rig, chart.outline
    along, margin = along_m(places), outline.margin_m
    moves = along[-1] > 1e-6
    bearings = heading_of(np.gradient(places)) if moves else np.full(len(places), first_rad)
    bearings, askew = np.unwrap(bearings), wrapped(math.tau / HEADINGS * np.arange(HEADINGS))
    gaps = chart.gaps_m(places, bearings[:, None] + askew, 3 * margin + girth_m)

    # Whatever an end is already touching, it may touch for a step or two; and a load is held in.
    ends_rad = np.array([[first_rad], [np.nan_to_num(last_rad)]])
    kept_m = KEPT[rig.map.kind] * margin
    ends_m = chart.gaps_m(places[[0, -1]], ends_rad, kept_m)[:, 0] - kept_m
    ends_m[1] *= not math.isnan(last_rad)

    def allowed_m(along: Floats) -> Floats:
        apart = np.array([along, along[-1] - along]) / outline.walking_m
        load = girth_m * (apart.min(axis=0) - 1 - girth_m / outline.walking_m).clip(0, 1)
        return np.asarray(kept_m + load + (ends_m[:, None] * (2 - apart).clip(0, 1)).min(axis=0))

    gaps -= allowed_m(along)[:, None]
    tolls = CRAMPED * (1 - gaps / (2 * margin)).clip(0) ** 2 + TOUCHING * (gaps < -GRAZE * margin)
    turns = _cheapest(rig, tolls, np.diff(along), bearings, first_rad, last_rad)
    headings = bearings + turns * math.tau / HEADINGS
    headings += math.tau * round((first_rad - headings[0]) / math.tau)
    headings[0] = first_rad
    if not math.isnan(last_rad):
        headings[-1] += wrapped(last_rad - headings[-1])

    # A turn counts for as far as the body's ends go.
    steps = np.hypot(np.diff(along), outline.turning_m * np.diff(headings))
    measure = np.r_[0, steps.cumsum()]
    marks = np.linspace(0, measure[-1], max(int(2 * measure[-1] / chart.atlas.cell_m), 12))
    poses = raised(np.interp(marks, measure, places), np.interp(marks, measure, headings))
    stuck = 0j
    for reach in (9, 4, 2):
        smooth = blur(poses, reach, trend=True)
        smooth[[0, -1]] = poses[[0, -1]]
        line = flat(smooth)
        left = chart.gaps_m(line, smooth[:, 2:], 3 * margin + girth_m)[:, 0]
        left -= allowed_m(along_m(line))
        if left.min() >= -GRAZE * margin:
            return Way(line, smooth[:, 2], left.clip(0, 2 * margin), float(marks[1]))
        stuck = complex(line[left.argmin()])
    return stuck


def _cheapest(
    rig: Rig, tolls: Floats, steps_m: Floats, bearings: Floats, first_rad: float, last_rad: float
) -> Floats:
    """By dynamic programming: how many headings round from the line's own to face, unwrapped."""
    unit, each = math.tau / HEADINGS, np.arange(HEADINGS)
    turns = np.arange(-HEADINGS // 2, HEADINGS // 2 + 1)
    sources = each[:, None] - turns  # (headings, turns), before wrapping
    slowness = slowness_s_m(rig, natural_speed_m_s(rig, "auto"), unit * each)
    slowness *= 1 + AWKWARD * (1 - np.cos(unit * each)) / 2
    # A turn pays the toll of every heading that it sweeps, at the tighter of its two places.
    swept = np.tile(np.maximum(tolls[1:], tolls[:-1]), 3).cumsum(axis=1)
    sums = np.tile(slowness, 3).cumsum()
    low, high = (HEADINGS + most(sources, each[:, None]) for most in (np.minimum, np.maximum))
    mean_slowness = (sums[high] - sums[low - 1]) / (high - low + 1)
    turning_s = (np.diff(bearings)[:, None] + unit * turns) / pivot_rad_s(rig)

    costs = np.where(each == round((first_rad - bearings[0]) / unit) % HEADINGS, 0, np.inf)
    chosen, sources, between = [], sources % HEADINGS, (high - 1, np.minimum(low, high - 1))
    for step, step_m in enumerate(steps_m.tolist()):
        totals = costs[sources] + np.sqrt((step_m * mean_slowness) ** 2 + turning_s[step] ** 2)
        if swept[step, -1]:
            totals += swept[step][between[0]] - swept[step][between[1]]
        chosen.append(totals.argmin(axis=1))
        costs = totals[each, chosen[-1]] + tolls[step + 1]
    free = math.isnan(last_rad)
    path = [int(costs.argmin()) if free else round((last_rad - bearings[-1]) / unit)]
    for choices in reversed(chosen):
        path.append(path[-1] - int(turns[choices[path[-1] % HEADINGS]]))
    return np.array(path[::-1], float)
