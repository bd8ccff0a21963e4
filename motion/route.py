"""Where the body goes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..rigs.arrays import Floats, seal


@dataclass(frozen=True, eq=False)
class Route:
    """Linear between its times. Heading 0 faces -Y, and a positive one turns left."""

    times_s: Floats  # (points,)
    position_m: Floats  # (points, 3)
    heading_rad: Floats  # (points,)

    def __post_init__(self) -> None:
        count = len(self.times_s)
        seal(self, times_s=(count,), position_m=(count, 3), heading_rad=(count,))
        if np.any(np.diff(self.times_s) <= 0):
            raise ValueError("A route's times must increase")

    @classmethod
    def straight(cls, speed_m_s: float, start_s: float, end_s: float) -> Route:
        """Straight ahead, through the origin at time 0."""
        times = np.array([start_s, end_s])
        return cls(times, np.outer(times, (0, -speed_m_s, 0)), np.zeros(2))

    def at(self, times_s: Floats) -> tuple[Floats, Floats]:
        """Position (samples, 3) and heading (samples,)."""
        position = [np.interp(times_s, self.times_s, axis) for axis in self.position_m.T]
        return np.column_stack(position), np.interp(times_s, self.times_s, self.heading_rad)
