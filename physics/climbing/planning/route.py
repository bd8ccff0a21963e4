"""Which holds lead to the top, from their distances alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....rigs.arrays import Floats, unit
from ..sites import Site
from ..wall import Wall

SPAN_M = 1.15  # the furthest that one hand goes from the other
FIRST_M = (0.95, 2.12)  # the heights that a hand takes from the floor
AHEAD_M = 1.0


class Route:
    """It ends at the top hold, or short of a gap at the highest hold that can be come to."""

    def __init__(self, sites: Sequence[Site], top: int) -> None:
        self.sites, self.places_m = sites, np.array([site.lip_m for site in sites])
        self.numbers = np.array([site.number for site in sites])
        self.spans_m = np.linalg.norm(self.places_m[:, None] - self.places_m, axis=-1)
        heights_m = self.places_m[:, 2]
        self.firsts = np.flatnonzero((heights_m > FIRST_M[0]) & (heights_m < FIRST_M[1]))
        reached = np.isfinite(self._costs(self.firsts)[0])
        self.has_top = bool(reached[self.numbers == top].any())
        highest = int(np.where(reached, heights_m, -np.inf).argmax())
        self.goal = top if self.has_top else int(self.numbers[highest])
        self.beyond = np.flatnonzero(
            ~reached & ((heights_m > heights_m[highest]) | (self.numbers == top))
        )
        self.costs, self.onward = self._costs(np.flatnonzero(self.numbers == self.goal))

    def _costs(self, ends: np.ndarray) -> tuple[Floats, np.ndarray]:
        """Dijkstra's. A long span costs more than its length, so that the way keeps to holds."""
        steps = np.where(self.spans_m < SPAN_M, self.spans_m * (1 + self.spans_m**2), np.inf)
        costs, onward = np.full(len(steps), np.inf), np.arange(len(steps))
        costs[ends], open_ = 0, np.ones(len(steps), bool)
        while np.isfinite((left := np.where(open_, costs, np.inf)).min()):
            nearest = int(left.argmin())
            open_[nearest], better = False, costs[nearest] + steps[nearest] < costs
            costs[better], onward[better] = (costs[nearest] + steps[nearest])[better], nearest
        return costs, onward

    def start_m(self) -> Floats:
        """The middle of the first holds on the way."""
        firsts = self.firsts[np.isfinite(self.costs[self.firsts])]
        best = firsts[(self.costs[firsts] + 1.3 * self.places_m[firsts, 2]).argmin()]
        near = firsts[
            np.abs(self.places_m[firsts, :2] - self.places_m[best, :2]).max(axis=1) < 0.75
        ]
        return self.places_m[near].mean(axis=0)

    def way(self, wall: Wall, hands_m: Floats) -> Floats:
        """The climbing direction, for hands that are about there."""
        distances_m = np.linalg.norm(self.places_m - hands_m, axis=1)
        at = int((self.costs + 2 * distances_m * (1 + distances_m)).argmin())
        ahead = [at]
        while self.onward[at] != at and np.linalg.norm(self.places_m[at] - hands_m) < AHEAD_M:
            ahead.append(at := int(self.onward[at]))
        # Holds zigzag, so the way leans to straight up unless they lead well aside.
        aside_m, _, up_m = wall.axes @ (self.places_m[ahead[-2:]].mean(axis=0) - hands_m)
        aside_m -= np.clip(aside_m, -0.3, 0.3)
        return unit(np.array([1.5 * aside_m, 0, max(up_m, 0.1)]) @ wall.axes)
