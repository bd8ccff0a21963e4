"""A walk as arrays, at a character's size.

By dynamic similarity, a walker that is `size` times as large has the same angles, with lengths
`size` times as long, and times and speeds longer and greater by its square root.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..curves.keyed import Keyed
from ..rigs.arrays import Floats, Ints
from .walker import Walker
from .walking import Step


@dataclass(frozen=True, eq=False)
class Trace:
    """x runs down the slope from the first foot's mark, and z out of it."""

    walker: Walker
    size: float
    times_s: Floats  # (samples,) from the first strike. A later strike is there twice
    planted: Ints  # (samples,) 0 for the left leg
    angles_rad: Floats  # (samples, 2) left, then right
    rates_rad_s: Floats  # (samples, 2)
    firing: Floats  # (samples, 2) of each leg's neuron
    hip_m: Floats  # (samples, 2) x and z
    # (steps + 1,) each strike, from the first. After a fall, the last is where that ended.
    strikes_s: Floats
    marks_m: Floats
    fell: bool

    @classmethod
    def of(cls, walker: Walker, steps: Sequence[Step], size: float = 1.0) -> Trace:
        counts, slowing = [len(step.states) for step in steps], math.sqrt(size)
        states = np.concatenate([step.states for step in steps])
        planted = np.repeat([step.leg for step in steps], counts)
        marks_m = np.cumsum([0.0, *(step.length_m for step in steps)])
        on_left, on_right = (np.array(stance.hip_m(np, states[:, 0])) for stance in walker.stances)
        hip_m = np.where(planted, on_right, on_left).T
        hip_m[:, 0] += marks_m[:-1].repeat(counts)

        def by_side(*columns: int) -> Floats:
            return np.where(planted[:, None], states[:, columns[::-1]], states[:, columns])

        return cls(
            walker=walker,
            size=size,
            times_s=slowing * np.concatenate([step.times_s for step in steps]),
            planted=planted,
            angles_rad=by_side(0, 1),
            rates_rad_s=by_side(2, 3) / slowing,
            firing=by_side(4, 6).clip(0),
            hip_m=size * hip_m,
            strikes_s=slowing * np.array([0.0, *(step.times_s[-1] for step in steps)]),
            marks_m=size * marks_m,
            fell=steps[-1].following is None,
        )

    @property
    def landed(self) -> int:
        """How many steps end in a strike."""
        return len(self.strikes_s) - 1 - self.fell

    def over_time(self, values: Floats) -> Keyed:
        """Something by the samples that does not jump at a strike."""
        later = np.r_[True, np.diff(self.times_s) > 0]
        return Keyed(self.times_s[later], values[later])

    def levelled(self, points_m: Floats) -> Floats:
        """From x and z (..., 2) to the distance ahead and the height."""
        cos, sin = math.cos(self.walker.slope_rad), math.sin(self.walker.slope_rad)
        return points_m @ np.array([[cos, -sin], [sin, cos]])
