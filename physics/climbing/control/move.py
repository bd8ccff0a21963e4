"""One move, as paths in time: shift the weight, let go, swing, and take hold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....curves import hermite
from ....curves.filters import smoothstep
from ....rigs.arrays import Floats
from ..model import STEP_S
from .purchase import Limb, Purchase

TICK_STEPS = 5
TICK_S = TICK_STEPS * STEP_S
OPEN_S, CLOSE_S, PLANT_S = 0.16, 0.26, 0.14


@dataclass(frozen=True, eq=False)
class Move:
    limb: Limb | None  # None only settles the body
    onto: Purchase | None
    release: Floats  # (freedoms,) the pose in which the limb lets go
    arrival: Floats  # and that in which it takes hold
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

    def poses(self, start: Floats) -> Floats:
        """(ticks, freedoms). The body does not stop as the limb lets go, if it is going on."""
        knots = np.array([0, self.shift_s, self.landed_s + 0.06])
        before, after = (
            np.diff([start, self.release, self.arrival], axis=0) / np.diff(knots)[:, None]
        )
        through = 2 * (before * after).clip(0) / np.where(before * after > 0, before + after, 1)
        values = np.array([start, self.release, self.arrival])
        return hermite.evaluate(
            knots, values, np.array([0 * start, through, 0 * start]), self.times_s
        )

    def path_m(self, start_m: Floats, leaving_m: Floats) -> Floats:
        """(ticks, 3): a Hermite spline that backs off one hold, and comes down onto the next."""
        assert self.onto is not None
        end_m, coming_m = self.onto.place_m, self.onto.approach_m
        way_m = end_m + coming_m - start_m - leaving_m
        # The corners are rounded off towards each other, but stay as far from the wall.
        off_m = start_m + leaving_m + way_m * min(0.04 / np.linalg.norm(way_m), 0.2)
        places_m = np.array([start_m, off_m, end_m + coming_m, end_m])
        spans_m = np.linalg.norm(np.diff(places_m, axis=0), axis=1)
        knots = np.r_[0, spans_m.cumsum()] / spans_m.sum()
        chords = np.diff(places_m, axis=0) / np.diff(knots)[:, None]
        slopes = np.array([chords[0], *(0.45 * (chords[:-1] + chords[1:])), chords[-1]])
        # People reach quickly, and spend the longer half homing in.
        done = smoothstep(((self.times_s - self.shift_s) / self.swing_s).clip(0, 1) ** 0.85)
        return hermite.evaluate(knots, places_m, slopes, done + 0.35 * done * (1 - done))
