"""Values that change with time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..rigs.arrays import Floats, seal
from . import hermite


@dataclass(frozen=True, eq=False)
class Keyed:
    """Linear between its times, and held before the first and after the last."""

    times_s: Floats  # (keys,)
    values: Floats  # (keys,) or (keys, components)

    def __post_init__(self) -> None:
        count = len(self.times_s)
        seal(self, times_s=(count,), values=(count, *self.values.shape[1:2]))
        if count == 0 or np.any(np.diff(self.times_s) <= 0):
            raise ValueError("Keys need times that increase")

    @classmethod
    def constant(cls, value: float) -> Keyed:
        return cls(np.zeros(1), np.array([float(value)]))

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.values, axis=0).any())

    def at(self, times_s: Floats) -> Floats:
        if self.values.ndim == 1:
            return np.interp(times_s, self.times_s, self.values)
        return np.column_stack([np.interp(times_s, self.times_s, axis) for axis in self.values.T])


@dataclass(frozen=True, eq=False)
class Signal:
    """Close samples of something smooth, read between them with no corners."""

    times: Floats  # (samples,)
    values: Floats  # (samples, ...)

    @cached_property
    def _slopes(self) -> Floats:
        return np.gradient(self.values, self.times, axis=0)

    def at(self, times: Floats) -> Floats:
        return hermite.evaluate(self.times, self.values, self._slopes, times)
