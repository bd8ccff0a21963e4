"""One move, as paths in time: shift the weight, let go, swing, and take hold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....curves import hermite
from ....curves.filters import smoothstep
from ....rigs.arrays import Floats
from ..model import TICK_S
from .purchase import Limb, Purchase

CLOSE_S, PLANT_S, ONWARD_S = 0.26, 0.16, 0.7


@dataclass(frozen=True, eq=False)
class Move:
    limb: Limb | None  # None only settles the body
    onto: Purchase | None
    release: Floats  # (freedoms,) the pose in which the limb lets go
    arrival: Floats  # and that in which it takes hold
    onward: Floats  # and that with its weight on the new hold, which the next move takes over from
    shift_s: float
    swing_s: float

    @cached_property
    def times_s(self) -> Floats:
        """Of the end of each tick."""
        after_s = CLOSE_S if self.limb and self.limb.is_hand else PLANT_S
        return TICK_S * np.arange(1, 1 + math.ceil((self.landed_s + after_s) / TICK_S))

    @property
    def landed_s(self) -> float:
        return self.shift_s + self.swing_s

    def ramp(self, start_s: float, end_s: float) -> Floats:
        return smoothstep((self.times_s - start_s) / (end_s - start_s))

    def poses(self, start: Floats, speeds: Floats) -> Floats:
        """(ticks, freedoms). The body does not stop at a key pose if it is going on that way."""
        knots = np.array([0, self.shift_s, self.landed_s, self.landed_s + ONWARD_S])
        values = np.array([start, self.release, self.arrival, self.onward])
        chords = np.diff(values, axis=0) / np.diff(knots)[:, None]
        before, after = chords[:-1], chords[1:]
        through = 2 * (before * after).clip(0) / np.where(before * after > 0, before + after, 1)
        return hermite.evaluate(
            knots, values, np.array([speeds, *through, 0 * start]), self.times_s
        )


def pace_s(limb: Limb, reach_m: float, start: Floats, release: Floats, arrival: Floats) -> Floats:
    """The times to shift and to swing. Each grows as the root of its distance, as a fall's does."""
    shift_m, rise_m = math.dist(start[:3], release[:3]), math.dist(release[:3], arrival[:3])
    swing_s = 0.32 + (0.5 if limb.is_hand else 0.6) * math.sqrt(reach_m)
    return np.array([0.17 + 0.7 * math.sqrt(shift_m), max(swing_s, 1.5 * math.sqrt(rise_m))])
