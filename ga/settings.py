"""What a cleaning may ask for, how hard the search tries, and how a generation is made up."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

ANGLES_DEG, WORLD_ERRORS_M, MOST_DENOISE = (0.001, 45.0), (1e-5, 10.0), 2.0
FULL_EFFORT_SITES, LEAST_SHARE = 14_000, 0.35


class Effort(NamedTuple):
    allowances: tuple[float, ...]  # one seed for each, as a share of the tolerance
    generations: int
    patience: int  # generations without a gain before it stops

    def sized(self, sites: int) -> Effort:
        """Fewer generations for a short clip, where most of their cost does not shrink with it."""
        share = min(max(sites / FULL_EFFORT_SITES, LEAST_SHARE), 1)
        return self._replace(generations=math.ceil(share * self.generations))


EFFORTS = {
    "quick": Effort((0.7, 1.0), generations=7, patience=2),
    "thorough": Effort((0.6, 0.7, 0.85, 1.0), generations=40, patience=5),
}


@dataclass(frozen=True)
class Settings:
    """The shares are the paper's. What they leave of a generation is tuned."""

    effort: Effort = EFFORTS["thorough"]
    crossover: float = 0.55
    mutation: float = 0.16
    elite: float = 0.16
    seed: int = 0
