"""The oscillators' phases, and the body's spring, read from the steps and not run forward."""

from __future__ import annotations

import numpy as np

from ...cpg.kuramoto import Rhythm
from ...curves import hermite
from ...curves.filters import blur, integral
from ...curves.keyed import Signal
from ...rigs.arrays import Floats
from ..planning.tempo import Tempo
from ..stride import GRAVITY, SAMPLES_PER_TICK, Scale
from .footwork import SLOWEST_STRIDE_S, Footwork

RESTING = 1e-3  # the share of their speed that the phases keep in a rest
THINNING = 2  # the rhythm has a knot at one in so many of the course's samples
# In hip heights: the highest flight of a run and of a hop, and the most that the legs give.
HIGHEST_RUN, HIGHEST_HOP, DEEPEST_GIVE = 0.05, 0.34, 0.17
SOFTEST_LANDING = 0.17  # in units of speed at a Froude number of 1
LONGEST_GIVE_S = 0.6


def stepping_clock_s(times_s: Floats, stepping: Floats) -> Floats:
    """A clock that all but stops in a rest."""
    eased = blur(stepping, SAMPLES_PER_TICK).clip(RESTING)
    return integral(eased, float(times_s[1] - times_s[0]))


def stride_s(work: Footwork, times_s: Floats, clock_s: Floats) -> Floats:
    """How long a stride takes about each time, without the rests in it."""
    landed_s = np.interp(work.touchdown_s, times_s, clock_s)
    periods = (landed_s[2:] - landed_s[:-2]).clip(0.25, SLOWEST_STRIDE_S)
    middles_s = (work.touchdown_s[2:] + work.touchdown_s[:-2]) / 2
    return 1 / blur(np.interp(times_s, middles_s, 1 / periods), SAMPLES_PER_TICK)


def tempo_of(times_s: Floats, period_s: Floats) -> Tempo:
    never = np.zeros(len(times_s), bool)
    strides = integral(1 / period_s, float(times_s[1] - times_s[0]))
    return Tempo(times_s, strides, waiting=never, frozen=never, free=0.0 * never)


def rhythm_of(
    work: Footwork, tempo: Tempo, clock_s: Floats, vigour: Floats, hopping: Floats
) -> Rhythm:
    """Each leg's cycle is whole at its touchdowns. `hopping` is that gait's share."""

    def cycle(leg: str) -> Floats:
        landed_s = np.interp(work.touchdown_s[work.of(leg)], tempo.times_s, clock_s)
        beyond_s = max(float(np.diff(landed_s)[-1]), 0.25)
        before_s = max(float(np.diff(landed_s)[0]), 0.25)
        knots_s = np.r_[landed_s[0] - 4 * before_s, landed_s, landed_s[-1] + 4 * beyond_s]
        counts = np.r_[-4, np.arange(len(landed_s)), len(landed_s) + 3]
        return hermite.monotone(knots_s, 1.0 * counts, clock_s)

    left, right = cycle("L"), cycle("R") - (work.treads[0].leg == "R")
    # The trunk beats midway between the feet, which in a hop may be a whole cycle apart.
    apart = left - right
    middle = left - (apart - blur(hopping * np.round(apart), SAMPLES_PER_TICK)) / 2
    cycles = {"L": left, "R": right, "arm_L": right, "arm_R": left}
    cycles |= dict.fromkeys(("spine", "tail", "neck"), middle)
    phases = np.column_stack(list(cycles.values()))
    states = np.stack([phases, vigour[:, None] + 0 * phases], axis=1)[::THINNING]
    strides = tempo.strides[::THINNING]
    return Rhythm(tuple(cycles), strides, states, np.gradient(states, strides, axis=0))


def spring_m(work: Footwork, times_s: Floats, scale: Scale) -> Signal:
    """The body's height: a parabola through each flight, met by a give of the legs on each side."""
    off_s, on_s = np.maximum.accumulate(work.liftoff_s)[:-1], work.touchdown_s[1:]
    flown = np.flatnonzero(on_s > off_s)
    off_s, on_s, height = off_s[flown], on_s[flown], np.zeros(len(times_s))
    if not len(flown):
        return Signal(times_s, height)
    air_s, highest = on_s - off_s, np.where(work.hops[1:][flown], HIGHEST_HOP, HIGHEST_RUN)
    thrown = np.minimum(GRAVITY * air_s / 2, 4 * highest * scale.hip_m / air_s)
    thrown = thrown.clip(SOFTEST_LANDING * scale.speed_m_s * (air_s / 0.04).clip(max=1))
    grounded_s = np.r_[np.inf, off_s[1:] - on_s[:-1], np.inf].clip(1e-3, LONGEST_GIVE_S)
    deepest_s = 4 * DEEPEST_GIVE * scale.hip_m / thrown

    def give(flight: Floats, away_s: Floats, spans_s: Floats) -> Floats:
        span_s = np.minimum(spans_s, deepest_s)[flight]
        return -thrown[flight] * away_s.clip(0) * (1 - away_s / span_s).clip(0) ** 2

    coming = np.searchsorted(on_s, times_s).clip(max=len(on_s) - 1)
    past = (np.searchsorted(on_s, times_s) - 1).clip(0)
    flying_s = times_s - off_s[coming]
    height += (thrown[coming] * flying_s * (1 - flying_s / air_s[coming])).clip(0)
    height += give(coming, -flying_s, grounded_s[:-1])
    height += give(past, times_s - on_s[past], grounded_s[1:])
    return Signal(times_s, height)
