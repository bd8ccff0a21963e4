"""Seeded noise. Each use has a stream of its own, so that one never disturbs another."""

from __future__ import annotations

import numpy as np

from ..curves import hermite
from ..rigs.arrays import Floats


def noise(seed: int, stream: int, shape: tuple[int, int]) -> Floats:
    """Bounded unit noise whose first rows do not depend on how many are asked for."""
    generator = np.random.default_rng([int(seed) % 2**64, stream])
    return generator.standard_normal(shape).clip(-2, 2)


def smooth_noise(seed: int, stream: int, at: Floats, channels: int) -> Floats:
    """Noise (samples, channels) that takes a new value at each whole number from 0."""
    knots = np.arange(at.max() + 2)
    values = noise(seed, stream, (len(knots), channels))
    return hermite.evaluate(knots, values, np.zeros_like(values), at)
