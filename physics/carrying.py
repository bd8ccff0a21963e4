"""What a body with knees and a trunk takes from the walker: its steps, and its hips' path."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..curves.filters import smoothstep
from ..curves.keyed import Keyed
from ..motion.direction import Carried
from ..motion.stride import GRAVITY
from ..rigs.arrays import Floats
from .trace import Trace
from .walker import LEG_M
from .walking import Push

# The solver looks this many steps before the first frame and after the last.
MARGIN_STEPS = 6
# Step times that differ by this share of their mean give the whole of the limp's style.
FULL_LIMP, UNSEEN_LIMP = 0.17, 0.02
# In ticks, the square root of leg length over g: when a flinch is at its height, and how long
# before a fall the body begins to topple. Then a usual step.
FLINCH, TOPPLING, USUAL_STEP = 0.7, 1.6, 1.8
# The push, at a Froude number of 1, that gives most of a full flinch; and that flinch's lean.
FULL_PUSH, FLINCH_RAD = 0.17, math.radians(28)
# The share of its planted leg's tilt that a falling trunk has.
TOPPLE = 0.9
# In legs: a body that falls forward has its free foot this far ahead of the hips at the end. One
# that falls back puts it down this far behind the other, which is too little.
CATCH_AHEAD, CATCH_BEHIND = 0.1, 0.3
# A foot cannot roll as far as an arc does, so falling hips sink further than the walker's.
BUCKLING = 0.65
FALLING_REACH = 1.5  # of the arms, against a full flinch


def carried_by(trace: Trace, pushes: Sequence[Push]) -> Carried:
    """`pushes` are at the trace's size."""
    leg_m, level = LEG_M * trace.size, math.cos(trace.walker.slope_rad)
    tick_s = math.sqrt(leg_m / GRAVITY)
    height_m = trace.hip_m[:, 1] / level
    if trace.fell:
        away = (trace.hip_m[:, 0] - trace.marks_m[-2]) / leg_m
        last = trace.times_s > trace.strikes_s[-2]
        height_m[last] -= BUCKLING * leg_m * (away[last] ** 4 - away[last][:1] ** 4).clip(0)
    hips = trace.over_time(np.column_stack([trace.levelled(trace.hip_m)[:, 0], height_m]))
    strikes_s, marks_m = trace.strikes_s, level * trace.marks_m
    usual_s, end_s = USUAL_STEP * tick_s, strikes_s[-1]
    if trace.fell:
        caught_s, caught_m = end_s + 0.3 * usual_s, hips.values[-1, 0] + CATCH_AHEAD * leg_m
        if _tilt_rad(trace)[-1] < 0:
            caught_s = min(strikes_s[-2] + 1.2 * usual_s, caught_s)
            caught_m = marks_m[-2] - CATCH_BEHIND * leg_m
        later_s = end_s + usual_s * (np.arange(1, MARGIN_STEPS) + 0.3)
        strikes_s = np.r_[strikes_s[:-1], caught_s, later_s]
        marks_m = np.r_[marks_m[:-1], np.full(MARGIN_STEPS, caught_m)]
    strikes_s, marks_m, hips = _led_in(trace, strikes_s, marks_m, hips, usual_s)
    releases_s = np.r_[strikes_s[1:], strikes_s[-1] + usual_s]
    if trace.fell:  # the foot that it falls over stays down
        releases_s[-MARGIN_STEPS - 1] = end_s + 0.3 * usual_s
    return Carried(
        strikes_s=strikes_s,
        releases_s=releases_s,
        marks_m=marks_m,
        hips_m=hips,
        upset=trace.over_time(_upset(trace, pushes, tick_s, leg_m / tick_s)),
        limp=_limp(trace),
    )


def _led_in(
    trace: Trace, strikes_s: Floats, marks_m: Floats, hips: Keyed, usual_s: float
) -> tuple[Floats, Floats, Keyed]:
    """With the first stride repeated before time 0, or even steps if it ends in a fall."""
    if trace.landed >= 2:
        opening_s, opening_m = strikes_s[:3], marks_m[:3]
        first = hips.times_s < opening_s[2]
        times_s, path_m = hips.times_s[first], hips.values[first]
    else:
        step_m = -2 * trace.hip_m[0, 0]
        opening_s, opening_m = usual_s * np.arange(3), step_m * np.arange(3)
        times_s, path_m = np.zeros(1), hips.values[:1]
    laps = np.arange(-MARGIN_STEPS // 2, 0)[:, None]
    earlier_m = path_m + laps[:, :, None] * (opening_m[2], 0)
    return (
        np.r_[(opening_s[:2] + laps * opening_s[2]).ravel(), strikes_s],
        np.r_[(opening_m[:2] + laps * opening_m[2]).ravel(), marks_m],
        Keyed(
            np.r_[(times_s + laps * opening_s[2]).ravel(), hips.times_s],
            np.r_[earlier_m.reshape(-1, 2), hips.values],
        ),
    )


def _limp(trace: Trace) -> float:
    """The leg that is stood on for less time is the one that is spared."""
    stances_s = np.diff(trace.strikes_s)[: trace.landed]
    if len(stances_s) < 3:
        return 0.0
    # Against both neighbours, so that steps that are only slowing do not count.
    beside_s = (stances_s[:-2] + stances_s[2:]) / 2
    uneven = 2 * (stances_s[1:-1] - beside_s) / (stances_s[1:-1] + beside_s)
    usual = float(np.median(uneven * (-1) ** np.arange(len(uneven))))
    return float(np.clip(usual / FULL_LIMP, -1, 1)) * (abs(usual) > UNSEEN_LIMP)


def _upset(trace: Trace, pushes: Sequence[Push], tick_s: float, speed_m_s: float) -> Floats:
    """`Carried.upset`, by the trace's samples."""
    times_s, shoved = trace.times_s, np.zeros(len(trace.times_s))
    for push in pushes:
        felt = slice(*np.searchsorted(times_s, push.time_s + np.array([0, 8 * FLINCH * tick_s])))
        since = (times_s[felt] - push.time_s) / (FLINCH * tick_s)
        shoved[felt] += push.speed_m_s / speed_m_s / FULL_PUSH * (since * np.exp(1 - since)) ** 2
    lean, alarm = FLINCH_RAD * np.tanh(shoved), np.abs(np.tanh(shoved))
    reach = alarm
    if trace.fell:
        falling, tilt = (
            smoothstep(1 - (times_s[-1] - times_s) / (TOPPLING * tick_s)),
            _tilt_rad(trace),
        )
        lean += falling * (TOPPLE * tilt - lean)
        # Nobody relaxes between losing their balance and going down.
        lost = times_s >= trace.strikes_s[-2]
        alarm[lost] = np.maximum.accumulate(alarm[lost])
        reach = alarm + falling * (np.sign(tilt[-1]) * FALLING_REACH - alarm)
        alarm = np.maximum(alarm, falling)
    return np.column_stack([lean, alarm, reach])


def _tilt_rad(trace: Trace) -> Floats:
    """Of the leg that is planted last, forward from upright."""
    return trace.walker.slope_rad - trace.angles_rad[:, trace.planted[-1]]
