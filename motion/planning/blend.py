"""A style that changes with time: a weighted mix of the gaits as they look at fixed speeds."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ...cpg.gaits import LIMP
from ...curves import hermite
from ...rigs.arrays import Floats
from ..stride import natural_speed_m_s
from ..style import GaitStyle, Keys
from ..vaulting import fitted_styles
from .changes import Schedule
from .course import Course


class Look(NamedTuple):
    style: GaitStyle
    touchdowns: dict[str, float]


@dataclass(frozen=True, eq=False)
class Blend:
    """Fields go by their dotted path in a `GaitStyle`, such as "trunk.lean"."""

    looks: tuple[Look, ...]
    weights: Floats  # (samples, looks), adding up to 1

    def of(self, read: Callable[[Look], object]) -> Floats:
        return self.weights @ np.array([read(look) for look in self.looks])

    def amount(self, path: str) -> Floats:
        read = attrgetter(path)
        return self.of(lambda look: read(look.style))

    def wave(
        self, path: str, harmonic: int = 1, gain: Callable[[Look], float] = lambda _: 1.0
    ) -> tuple[Floats, Floats]:
        """The amplitude and peak of the sum of the looks' waves."""
        read, turn = attrgetter(path), math.tau * harmonic
        waves = [(gain(look), *read(look.style)) for look in self.looks]
        phasors = [cmath.rect(by * size, turn * peak) for by, size, peak in waves]
        # A complex product would go to a threaded library, which is far slower at this size.
        real, imaginary = (self.weights @ np.array([(z.real, z.imag) for z in phasors])).T
        return np.hypot(real, imaginary), np.arctan2(imaginary, real) / turn

    def keys(self, read: Callable[[GaitStyle], Keys]) -> Iterator[tuple[Floats, Floats]]:
        """For each number of keys, their weight (samples,) and their mix (keys, samples)."""
        rows = [tuple(read(look.style)) for look in self.looks]
        if len(set(rows)) == 1:
            yield np.ones(len(self.weights)), np.outer(rows[0], np.ones(len(self.weights)))
            return
        for count in sorted(set(map(len, rows))):
            alike = [i for i, row in enumerate(rows) if len(row) == count]
            weight = self.weights[:, alike].sum(axis=1)
            if weight.any():
                mixed = self.weights[:, alike] @ np.array([rows[i] for i in alike], float)
                yield weight, mixed.T / np.where(weight == 0, 1, weight)

    def curve(self, read: Callable[[GaitStyle], Keys], progress: Floats) -> Floats:
        """The looks' rounded curves through their keys, at `progress` from 0 to 1."""
        curves = (weight * hermite.rounded(keys, progress) for weight, keys in self.keys(read))
        return sum(curves, np.zeros(len(progress)))


def blend_looks(course: Course, schedule: Schedule, limp: Floats) -> Blend:
    """By the course's samples, as the control `limp` is."""
    looks, weights = [], []
    for (gait, _), lags, share in zip(
        schedule.patterns, schedule.lags, schedule.shares.T, strict=True
    ):
        pace = course.effort_m_s / natural_speed_m_s(course.rig, gait)
        parts: dict[str | None, Floats] = {None: share}
        if gait == LIMP:
            left, right = share * limp.clip(0), share * (-limp).clip(0)
            parts = {None: share - left - right, "L": left, "R": right}
        for sore, part in parts.items():
            styles = fitted_styles(course.rig, gait, sore) if part.any() else {}
            for alone, style in zip(np.eye(len(styles)), styles.values(), strict=True):
                weight = part * np.interp(pace, list(styles), alone)
                if weight.max() > 1e-9:
                    looks.append(Look(style, lags))
                    weights.append(weight)
    return Blend(tuple(looks), np.column_stack(weights))
