"""What the oscillator network is asked to do. Its unit of time is the stride."""

from __future__ import annotations

import math

import numpy as np

from ...cpg.kuramoto import STEADY_STEP, Drive
from ...curves.filters import blur, smoothstep
from ...curves.keyed import Keyed
from ...rigs.arrays import Floats
from ..direction import Direction
from ..noise import smooth_noise
from ..planning.lags import LagChanges
from ..planning.pacing import Pacing
from ..planning.tempo import Tempo

# The network runs this many strides before and after the clip, so its ends are like its middle.
MARGIN_STRIDES = 4
STEPS_PER_STRIDE = 6
# At the strongest coupling allowed, the pull is still too weak to run a phase backward.
LOCKING_RATE, SETTLING_RATE = 1.5, 4.0
# The strides that a change of gait takes, and the slowest that one may make an oscillator run.
CHANGE_STRIDES, SLOWEST = 1.4, 0.3
FLYING_SWING = 0.68  # the share of a stride that a leg is in the air, in a gait with a lead
# Standard deviations at full variation, as shares of the steady value.
DETUNE_NOISE, AMPLITUDE_NOISE = 0.02, 0.09


def plan_drive(direction: Direction, tempo: Tempo, pacing: Pacing, changes: LagChanges) -> Drive:
    count, times_s, strides = len(changes.names), tempo.times_s, tempo.strides
    locking = LOCKING_RATE * direction.control("coupling", times_s)
    steps = max(STEPS_PER_STRIDE, math.ceil(locking.max() / STEADY_STEP))
    shown = np.interp((0, direction.duration_s), times_s, strides).tolist()
    first, last = round(shown[0]) - MARGIN_STRIDES, math.ceil(shown[1]) + MARGIN_STRIDES
    clock = np.arange(first * steps, last * steps + 1) / steps

    # Equation 2 answers late, so it is asked early.
    vigour = np.interp(clock + 1.5 / SETTLING_RATE, strides, pacing.vigour)
    asked = Keyed(clock, blur(vigour, 0.3 * steps))
    # A flying change is over in one stride, and needs finer steps.
    halves = clock[1:] - 0.5 / steps
    flights = np.r_[-np.inf, strides[changes.starts[1:][np.array(changes.flying, bool)]], np.inf]
    after = np.searchsorted(flights, halves)
    near = np.minimum(flights[after] - halves, halves - flights[after - 1]) < 1.7
    clock = np.sort(np.r_[clock, halves[near]])

    lags = np.tile(changes.lags[0], (len(clock), 1))
    seams_s = direction.retake.seams_s if direction.retake else []
    held = np.r_[strides[tempo.frozen | tempo.waiting], np.interp(seams_s, times_s, strides)]
    held = np.r_[-np.inf, np.sort(held), np.inf]
    for change, flying in enumerate(changes.flying):
        middle, (old, new) = strides[changes.starts[change + 1]], changes.lags[change : change + 2]
        # No change reaches into a stand, or past the end of a retake.
        before, after = held[np.searchsorted(held, middle) - np.array([1, 0])]
        start = max(min(middle - CHANGE_STRIDES / 2, after - CHANGE_STRIDES), before)
        length = min(CHANGE_STRIDES, max(after - start, CHANGE_STRIDES / 2))
        if flying and before < middle - 1.5 and after > middle + 1.5:
            start, length = _in_one_flight(changes.names, old, new, middle)
        lags += smoothstep((clock[:, None] - start) / length) * (new - old)
    if pacing.skew.any():
        hurried = np.isin(changes.names, ("R", "arm_L"))
        lags -= np.outer(blur(np.interp(clock, strides, pacing.skew), steps / 2), hurried)
    # Each oscillator runs faster or slower as its lag moves, so coupling has only errors to mend.
    frequency = (1 - np.gradient(lags, clock, axis=0)).clip(SLOWEST)

    variation = direction.control("variation", np.interp(clock, strides, times_s))[:, None]
    drift = variation * smooth_noise(direction.controls.seed, 0, clock - first, 2 * count)
    detune, effort = np.split(drift, 2, axis=1)
    return Drive(
        names=changes.names,
        times=clock,
        frequency=frequency + DETUNE_NOISE * (detune - detune.mean(axis=1, keepdims=True)),
        lags=lags,
        amplitude=asked.at(clock)[:, None] * (1 + AMPLITUDE_NOISE * effort),
        coupling=np.interp(clock, strides, locking) / count,
        settling=SETTLING_RATE,
    )


def _in_one_flight(
    names: tuple[str, ...], old: Floats, new: Floats, middle: float
) -> tuple[Floats, Floats]:
    """The start and length of each oscillator's swing through the flight nearest `middle`."""
    left, right = old[names.index("LH")], old[names.index("RH")]
    first = left if (right - left) % 1 < 0.5 else right
    landings = first + round(middle - first) + (old - first + 0.05) % 1 - 0.05
    return landings - FLYING_SWING, FLYING_SWING + new - old
