"""What the oscillator network is asked to do. Its unit of time is the stride."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..cpg.kuramoto import STEADY_STEP, Drive
from ..curves import hermite
from ..curves.filters import blur, smoothstep
from ..rigs.arrays import Floats, Ints
from .changes import Schedule
from .direction import Direction

# The network runs this many strides before and after the clip, so its ends are like its middle.
MARGIN_STRIDES = 4
STEPS_PER_STRIDE = 6
# At the strongest coupling allowed, the pull is still too weak to run a phase backward.
LOCKING_RATE, SETTLING_RATE = 1.5, 4.0
# The strides that a change of gait takes, and the slowest that one may make an oscillator run.
CHANGE_STRIDES, SLOWEST = 1.4, 0.3
# Standard deviations at full variation, as shares of the steady value.
DETUNE_NOISE, AMPLITUDE_NOISE = 0.02, 0.09


class LagChanges(NamedTuple):
    """Each oscillator's lag in each stretch of one gait, counted on from the stretch before."""

    names: tuple[str, ...]
    starts: Ints  # (stretches,) in the course's samples
    lags: Floats  # (stretches, oscillators)

    def of(self, name: str, sample: int) -> float:
        stretch = np.searchsorted(self.starts, sample, side="right") - 1
        return float(self.lags[stretch, self.names.index(name)])


def limb_pairs(kind: str) -> tuple[tuple[str, str], tuple[str, str]]:
    """The left and right oscillators that move the hips, and those that move the shoulders."""
    return (("LH", "RH"), ("LF", "RF")) if kind == "quadruped" else (("L", "R"), ("arm_L", "arm_R"))


def oscillator_lags(touchdowns: Mapping[str, float]) -> dict[str, float]:
    """Spine and tail follow the middle of the hind legs' beat, and the neck that of the fore."""
    lags = dict(touchdowns)
    hind, fore = limb_pairs("quadruped" if "LH" in lags else "biped")
    if fore[0] not in lags:  # an arm swings with the opposite leg
        lags[fore[0]], lags[fore[1]] = lags[hind[1]], lags[hind[0]]
    for name, pair in (("spine", hind), ("tail", hind), ("neck", fore)):
        lags[name] = lags[pair[0]] + stagger(lags, pair) / 2
    return lags


def stagger(lags: Mapping[str, float], pair: tuple[str, str]) -> float:
    """How long after the left limb the right one lands, from -0.5 to 0.5 strides."""
    return 0.5 - (0.5 - lags[pair[1]] + lags[pair[0]]) % 1


def lag_changes(schedule: Schedule) -> LagChanges:
    """Each lag moves along its shorter arc, once the whole pattern is turned to move legs least."""
    starts, patterns = zip(*schedule.stretches(), strict=True)
    names, legs = tuple(oscillator_lags(schedule.lags[0])), len(schedule.lags[0])
    targets = np.array([[oscillator_lags(lags)[name] for name in names] for lags in schedule.lags])
    rows = [targets[patterns[0]]]
    for pattern in patterns[1:]:
        turned = targets[pattern] + np.linspace(0, 1, 97)[:-1, None]
        moves = (turned - rows[-1] + 0.5) % 1 - 0.5
        rows.append(rows[-1] + moves[(moves[:, :legs] ** 2).sum(axis=1).argmin()])
    return LagChanges(names, np.array(starts), np.array(rows))


def plan_drive(
    direction: Direction, times_s: Floats, strides: Floats, vigour: Floats, changes: LagChanges
) -> Drive:
    """`strides` and `vigour` are the tempo's and the pacing's, at `times_s`."""
    count = len(changes.names)
    # The network has one coupling, so a keyed one counts at its mean.
    locking = LOCKING_RATE * float(direction.control("coupling", times_s).mean())
    steps = max(STEPS_PER_STRIDE, math.ceil(locking / STEADY_STEP))
    first, last = np.interp((0, direction.duration_s), times_s, strides)
    first, last = round(first) - MARGIN_STRIDES, math.ceil(last) + MARGIN_STRIDES
    clock = np.arange(first * steps, last * steps + 1) / steps

    lags = np.tile(changes.lags[0], (len(clock), 1))
    for middle, move in zip(
        strides[changes.starts[1:]], np.diff(changes.lags, axis=0), strict=True
    ):
        lags += np.outer(smoothstep((clock - middle) / CHANGE_STRIDES + 0.5), move)
    # Each oscillator runs faster or slower as its lag moves, so coupling has only errors to mend.
    frequency = (1 - np.gradient(lags, clock, axis=0)).clip(SLOWEST)
    # Equation 2 answers late, so it is asked early.
    asked = np.interp(clock + 1.5 / SETTLING_RATE, strides, vigour)

    variation = direction.control("variation", np.interp(clock, strides, times_s))[:, None]
    drift = variation * smooth_noise(direction.controls.seed, 0, clock - first, 2 * count)
    detune, effort = np.split(drift, 2, axis=1)
    return Drive(
        names=changes.names,
        times=clock,
        frequency=frequency + DETUNE_NOISE * (detune - detune.mean(axis=1, keepdims=True)),
        lags=lags,
        amplitude=blur(asked, 0.3 * steps)[:, None] * (1 + AMPLITUDE_NOISE * effort),
        coupling=locking / count,
        settling=SETTLING_RATE,
    )


def noise(seed: int, stream: int, shape: tuple[int, int]) -> Floats:
    """Bounded unit noise whose first rows do not depend on how many are asked for."""
    generator = np.random.default_rng([int(seed) % 2**64, stream])
    return generator.standard_normal(shape).clip(-2, 2)


def smooth_noise(seed: int, stream: int, at: Floats, channels: int) -> Floats:
    """Noise (samples, channels) that takes a new value at each whole number from 0."""
    knots = np.arange(at.max() + 2)
    values = noise(seed, stream, (len(knots), channels))
    return hermite.evaluate(knots, values, np.zeros_like(values), at)
