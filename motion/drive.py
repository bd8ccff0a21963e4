"""What the oscillator network is asked to do, to hold one stride."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ..cpg.kuramoto import STEADY_STEP, Drive
from ..curves import hermite
from ..rigs.arrays import Floats
from .controls import Controls
from .stride import Stride

# The network runs this many strides before and after the clip, so its ends are like its middle.
MARGIN_STRIDES = 4
STEPS_PER_STRIDE = 6
# Per stride. At the strongest coupling allowed, the pull is still too weak to run a phase backward.
LOCKING_RATE, SETTLING_RATE = 1.5, 4.0
# Standard deviations at full variation, as shares of the steady value.
TEMPO_NOISE, DETUNE_NOISE, AMPLITUDE_NOISE = 0.04, 0.02, 0.09


def limb_pairs(legs: Mapping[str, float]) -> tuple[tuple[str, str], tuple[str, str]]:
    """The left and right oscillators that move the hips, and those that move the shoulders."""
    return (("LH", "RH"), ("LF", "RF")) if "LH" in legs else (("L", "R"), ("arm_L", "arm_R"))


def oscillator_lags(touchdowns: Mapping[str, float]) -> dict[str, float]:
    """Spine and tail follow the middle of the hind legs' beat, and the neck that of the fore."""
    lags = dict(touchdowns)
    hind, fore = limb_pairs(touchdowns)
    if fore[0] not in lags:  # an arm swings with the opposite leg
        lags[fore[0]], lags[fore[1]] = lags[hind[1]], lags[hind[0]]
    for name, pair in (("spine", hind), ("tail", hind), ("neck", fore)):
        lags[name] = lags[pair[0]] + stagger(lags, pair) / 2
    return lags


def stagger(lags: Mapping[str, float], pair: tuple[str, str]) -> float:
    """How long after the left limb the right one lands, from -0.5 to 0.5 strides."""
    return 0.5 - (0.5 - lags[pair[1]] + lags[pair[0]]) % 1


def steady_drive(stride: Stride, controls: Controls, duration_s: float) -> Drive:
    lags = oscillator_lags(stride.touchdowns)
    count, hz = len(lags), 1 / stride.period_s
    locking = LOCKING_RATE * controls.coupling
    steps = max(STEPS_PER_STRIDE, math.ceil(locking / STEADY_STEP))
    # Variation may slow the tempo, but the network only has to cover the clip's time.
    strides = math.ceil(duration_s * hz) + 2 * MARGIN_STRIDES
    elapsed = np.arange(strides * steps + 1) / steps

    drift = controls.variation * _smooth_noise(controls.seed, elapsed, 1 + 2 * count)
    tempo, detune, effort = np.split(drift, [1, 1 + count], axis=1)
    return Drive(
        names=tuple(lags),
        times_s=(elapsed - MARGIN_STRIDES) * stride.period_s,
        frequency_hz=hz * (1 + TEMPO_NOISE * tempo + DETUNE_NOISE * detune),
        lags=np.tile(list(lags.values()), (len(elapsed), 1)),
        amplitude=stride.vigour * (1 + AMPLITUDE_NOISE * effort),
        coupling_per_s=locking * hz / count,
        settling_per_s=SETTLING_RATE * hz,
    )


def noise(seed: int, stream: int, shape: tuple[int, int]) -> Floats:
    """Bounded unit noise whose first rows do not depend on how many are asked for."""
    generator = np.random.default_rng([int(seed) % 2**64, stream])
    return generator.standard_normal(shape).clip(-2, 2)


def _smooth_noise(seed: int, elapsed_strides: Floats, channels: int) -> Floats:
    knots = np.arange(elapsed_strides[-1] + 2)
    values = noise(seed, 0, (len(knots), channels))
    return hermite.evaluate(knots, values, np.zeros_like(values), elapsed_strides)
