"""The count of strides against time, which is the oscillators' clock.

It runs at the pacing's cadence. It is nudged so that the right foot is the first to lift from a
stand and the right one is on the ground for a jump; it lingers through a flight, and stops dead
in a freeze.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...curves.filters import blur, dilate, envelope, integral, runs, smoothstep
from ...curves.keyed import Signal
from ...errors import FootfallError
from ...rigs.arrays import Bools, Floats, nearest_index
from ...rigs.rig_map import LEGS
from ..direction import Direction
from ..noise import smooth_noise
from ..stride import SAMPLES_PER_TICK, Scale
from .course import Course
from .jumps import Flight
from .lags import LagChanges
from .pacing import Pacing
from .retake import earlier_cycle
from .speed import ROUNDING

# The standard deviation of the cadence at full variation, as a share of the steady one.
TEMPO_NOISE = 0.04
# In strides: how long the feet take to square up, and over how many a nudge is spread.
SQUARING, NUDGED_OVER = 1.05, 3.5
# How far through its swing a frozen foot stops, and in how many ticks.
FROZEN_AT, FREEZING = 0.42, 0.9
# The share of its longest stance that a foot may be left behind by, when the body sets off.
LEFT_BEHIND = 0.4
# The share of its speed that the clock keeps in a freeze, so that it can be read backward.
CREEP = 1e-5
MOST_HURRY = 0.5
NO_TURN_RAD = 0.15  # with less than this on setting off, either foot may go first


@dataclass(frozen=True, eq=False)
class Tempo:
    times_s: Floats  # (samples,)
    strides: Floats  # (samples,) rising
    waiting: Bools  # standing square, when no foot may lift
    frozen: Bools
    free: Floats  # from 0 where the timing is spoken for to 1 where it may be shifted

    @cached_property
    def _signal(self) -> Signal:
        return Signal(self.times_s, self.strides)

    def at(self, times_s: Floats) -> Floats:
        return self._signal.at(times_s)

    def when(self, strides: Floats) -> Floats:
        return np.interp(strides, self.strides, self.times_s)

    def freezes(self, start_s: Floats, end_s: Floats) -> Bools:
        """Whether each of these spans holds the whole of a freeze."""
        held = np.zeros(len(start_s), bool)
        for first, last in runs(self.frozen):
            middle_s = self.times_s[(first + last) // 2]
            held |= (start_s < middle_s) & (end_s > middle_s)
        return held

    def delayed(self, at_s: Floats, delays_s: Floats, reach: float) -> Tempo:
        """Later by about these delays at these times, and unchanged `reach` strides from them."""
        total, weights = np.zeros((2, len(self.times_s)))
        for stride, delay_s in zip(self.at(at_s).tolist(), delays_s.tolist(), strict=True):
            near = slice(*np.searchsorted(self.strides, (stride - reach, stride + reach)))
            weight = np.cos(np.pi / 2 * (self.strides[near] - stride) / reach) ** 2
            total[near] += weight * delay_s
            weights[near] += weight
        delay = blur(self.free * total / weights.clip(1), SAMPLES_PER_TICK / 2)
        steps = np.diff(self.times_s - delay).clip(0.3 * (self.times_s[1] - self.times_s[0]))
        earlier_s = self.times_s[0] - delay[0] + np.r_[0, steps.cumsum()]
        creep = CREEP**2 * np.arange(len(delay))
        return replace(self, strides=np.maximum.accumulate(self.at(earlier_s)) + creep)


class _Mark(NamedTuple):
    """At this sample the clock must read `stride`, give or take whole numbers of `every`."""

    sample: int
    stride: float
    every: float = 1.0
    ready: int = 0  # samples before it by which the nudge must be over
    busy: int = 0  # and after it, before the next may begin
    from_stand: int | None = None  # the sample at which the stand began


def plan_tempo(
    direction: Direction,
    course: Course,
    pacing: Pacing,
    lags: LagChanges,
    flights: tuple[Flight, ...],
) -> Tempo:
    times_s, step_s = course.times_s, Scale.of(course.rig).step_s
    zero = nearest_index(times_s, 0)
    standing = course.standing.copy()
    if standing[: zero - int(ROUNDING * SAMPLES_PER_TICK) - 2][-1]:
        standing[: zero + 1] |= np.arange(zero + 1) > zero - SAMPLES_PER_TICK  # on its first frame
    # Past the last frame the steps go on, so that a raised foot has a print to be heading for.
    frozen = _frozen(direction, times_s, standing)
    frozen &= times_s < direction.duration_s + 5 * Scale.of(course.rig).tick_s

    hz = np.maximum(1 / pacing.period_s, _setting_off_hz(course, pacing, standing))
    if (variation := direction.control("variation", times_s)).any():
        elapsed = integral(hz, step_s)
        drift = smooth_noise(direction.controls.seed, 9, elapsed, 1)[:, 0]
        hz = hz * (1 + TEMPO_NOISE * variation * drift)
    if direction.phase:
        hz = hz * _falling_out_of_step(direction.phase, integral(hz, step_s), standing)
    hz = hz * (1 - (1 - CREEP) * blur(frozen * 1.0, FREEZING * SAMPLES_PER_TICK)).clip(CREEP)
    marks = [
        *_stand_marks(direction, course, pacing, lags, standing, frozen),
        *_seams(direction, course, lags),
    ]
    spoken_for = standing.copy()
    for flight in flights:
        mark, lingering = _flight_mark(course, pacing, lags, flight)
        marks.append(mark)
        hz = hz * (1 - lingering)
        spoken_for |= lingering > 0

    strides = integral(hz, step_s)
    strides, waiting, hurry = _on_marks(strides - strides[zero] + direction.phase, sorted(marks))
    if direction.retake and flights and hurry.max() > MOST_HURRY:
        raise FootfallError(
            f"There is no room at frame {direction.frame(times_s[hurry.argmax()])} to get in step "
            "between the jump and the approved motion. Regenerate a longer range."
        )
    for start, end in runs(standing & ~frozen):
        if start == 0 or end == len(standing):
            squared = np.searchsorted(strides, strides[start] + SQUARING) if start else 0
            waiting[squared:end] = True
    free = 1 - blur(dilate(spoken_for * 1.0, 3 * SAMPLES_PER_TICK), 3 * SAMPLES_PER_TICK)
    return Tempo(times_s, strides, waiting, frozen, free)


def _frozen(direction: Direction, times_s: Floats, standing: Bools) -> Bools:
    """From each stop that is made with Freeze on, until it goes off or the body goes on."""
    frozen, asked = np.zeros_like(standing), direction.control("freeze", times_s) >= 0.5
    for start, end in runs(standing):
        # The rounding of the speed keys makes the stop a little late, and the start early.
        early = max(start - int(ROUNDING * SAMPLES_PER_TICK), 0)
        held = [(a, b) for a, b in runs(asked[early:end]) if a < 2 * SAMPLES_PER_TICK]
        if start and held and end - start > SAMPLES_PER_TICK:
            last = early + held[0][1]
            frozen[early : last + (last == end) * SAMPLES_PER_TICK // 2] = True
    return frozen


def _setting_off_hz(course: Course, pacing: Pacing, standing: Bools) -> Floats:
    """Quick enough that the last foot lifts before the body has left it behind."""
    hz, step_s = np.zeros(len(standing)), Scale.of(course.rig).step_s
    last_lifts = 1 - 0.9 / len(course.rig.map.legs)
    # A leg reaches a third as far to the side, but a turn is not set off on in such haste.
    for speed, least_ticks in ((np.abs(course.forward_m_s), 1), (3 * course.sideways_m_s, 2.4)):
        travel = integral(speed, step_s)
        for _, end in runs(standing[:-1]):
            left = np.searchsorted(travel, travel[end] + LEFT_BEHIND * pacing.longest_stance_m[end])
            samples = max(int(left) - end, int(least_ticks * SAMPLES_PER_TICK))
            hz[end:][:samples] = hz[end:][:samples].clip(last_lifts / (samples * step_s))
    return envelope(hz, SAMPLES_PER_TICK / 3) if hz.any() else hz


def _falling_out_of_step(phase: float, strides: Floats, standing: Bools) -> Floats:
    """A factor on the cadence. From a stand, the foot that lifts first gives the phase to within
    a quarter of a stride, and the next few strides make up the rest."""
    since = strides - np.maximum.accumulate(np.where(standing, strides, -np.inf))
    window = np.sin(np.pi * (since / NUDGED_OVER).clip(0, 1)) ** 2
    return 1 + ((phase + 0.25) % 0.5 - 0.25) * 2 / NUDGED_OVER * window


def _stand_marks(
    direction: Direction,
    course: Course,
    pacing: Pacing,
    lags: LagChanges,
    standing: Bools,
    frozen: Bools,
) -> Iterator[_Mark]:
    forefoot = LEGS[course.rig.map.kind][0]
    for start, end in runs(frozen):
        duty, middle = pacing.duty[start], (start + end) // 2
        leads = [lead for time_s, lead in direction.leads if time_s <= course.times_s[middle]]
        right = (leads or [direction.leads[0][1]])[-1] == "right"
        lag = lags.of("R" + forefoot[1:] if right else forefoot, start)
        yield _Mark(middle, lag + duty + FROZEN_AT * (1 - duty), 1, middle - start, end - middle)
    for start, end in runs(standing & ~frozen):
        if end < len(standing) and not frozen[end]:
            # The foot on the side that it turns or steps to goes first.
            soon = min(end + 2 * SAMPLES_PER_TICK, len(standing) - 1)
            left = course.heading_rad[soon] - course.heading_rad[end]
            left += course.surge_g[end:soon, 1].mean()
            if direction.phase and abs(left) < NO_TURN_RAD:
                left = abs(direction.phase - 0.5) - 0.25
            foot = forefoot if left > -1e-3 else "R" + forefoot[1:]
            lifting = lags.of(foot, end) + pacing.duty[end] - 0.03
            yield _Mark(end, lifting, from_stand=start)


def _seams(direction: Direction, course: Course, lags: LagChanges) -> Iterator[_Mark]:
    """In step with the approved motion at each end of a retake."""
    if retake := direction.retake:
        leg = course.rig.map.hind_legs[0]
        for time_s in retake.seams_s:
            sample = nearest_index(course.times_s, time_s)
            cycle = earlier_cycle(retake.earlier.prints[leg], course.times_s[sample])
            if cycle is not None:
                yield _Mark(sample, lags.of(leg, sample) + cycle)


def _flight_mark(
    course: Course, pacing: Pacing, lags: LagChanges, flight: Flight
) -> tuple[_Mark, Floats]:
    """The middle of the flight, and the share of its speed that the clock loses at each sample."""
    rig, step_s = course.rig, Scale.of(course.rig).step_s
    sample = nearest_index(course.times_s, flight.middle_s(rig))
    period, duty = pacing.period_s[sample], pacing.duty[sample]
    lag = {leg: lags.of(leg, sample) for leg in rig.map.legs}
    first_hind = lag[rig.map.hind_legs[0]]
    after = {leg: (at - first_hind + 0.25) % 1 - 0.25 for leg, at in lag.items()}
    if rig.map.kind == "quadruped":
        hinds, fores = (sorted(after[side + end] for side in "LR") for end in "HF")
        leaves, lands = hinds[1] + duty, fores[0]
        airborne_s = flight.air_s - (hinds[0] + 1 - lands) * period
    else:
        leaves, lands, airborne_s = duty, 0.5, flight.air_s

    natural_s = max(lands - leaves, 0.05) * period
    airborne_s = max(airborne_s, natural_s)
    inside_s = airborne_s / 2 - np.abs(course.times_s - course.times_s[sample])
    easing_s = natural_s / 2
    lingering = (airborne_s - natural_s) / (airborne_s - easing_s) * smoothstep(inside_s / easing_s)
    around = math.ceil((airborne_s / 2 + 0.4 * period) / step_s)
    every = 1.0 if rig.map.kind == "quadruped" else 0.5
    return _Mark(sample, first_hind + (leaves + lands) / 2, every, around, around), lingering


def _on_marks(strides: Floats, marks: list[_Mark]) -> tuple[Floats, Bools, Floats]:
    """Hurry or hold back the clock before each mark.

    Also says where it waits at a stand, and by what share it is hurried on the move.
    """
    hurry = np.zeros(len(strides))
    nudges, waiting = np.zeros(len(strides)), np.zeros(len(strides), bool)
    free_from, total = 0, 0.0
    for mark in marks:
        end = mark.sample - mark.ready
        if mark.from_stand is None:
            start = int(np.searchsorted(strides, strides[max(end, 0)] - NUDGED_OVER))
        elif mark.from_stand:
            start = int(np.searchsorted(strides, strides[mark.from_stand] + SQUARING))
        else:
            start = 0
        start = max(start, free_from)
        if end - start < 4:
            if mark.from_stand is not None or mark.sample - free_from < 8:
                continue
            start, end = free_from, mark.sample
        # Short strides cost less than long ones, and there may be no room to hold back.
        room = strides[end] - strides[start]
        most_held = 0.0 if mark.from_stand is not None else min(0.35 * mark.every, 0.2 * room)
        nudge = (mark.stride - strides[mark.sample] - total + most_held) % mark.every - most_held
        share = smoothstep((strides[start : end + 1] - strides[start]) / room)
        nudges[start + 1 : end + 1] += nudge * np.diff(share)
        waiting[start:end] = mark.from_stand is not None
        hurry[end] = abs(nudge) / room * (mark.from_stand is None)
        free_from, total = mark.sample + mark.busy, total + nudge
    return strides + nudges.cumsum(), waiting, hurry
