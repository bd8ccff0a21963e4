"""Where in which gait a preview is, as steps come in. It guesses one step ahead, to keep up."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..cpg.gaits import LIMP
from ..motion.treading.footwork import stride_of_s
from .take import Take

STANDING, LIMP_RIGHT = "standing", "limp_right"
FADING_S, CATCHING_UP_S = 0.1, 0.18
PATIENCE = 0.8  # in strides, or hops: with no step for this long, it comes to a stand
HOP_PATIENCE = 1.25


class Cycle(NamedTuple):
    """One stride of a gait."""

    stride_m: float
    touchdowns: Mapping[str, float]  # by leg, as shares of it


class Follower:
    def __init__(self) -> None:
        self.phase, self.distance_m = 0.0, 0.0
        self.weights = {STANDING: 1.0}
        self._cycle, self._stride_s, self._lag, self._left_s = STANDING, 1.0, 0.0, 0.0

    def step(self, take: Take, cycles: Mapping[str, Cycle]) -> None:
        """The take's last touch has just lifted."""
        treads = take.treads(max(len(take.steps) - 3, 0))
        last = treads[-1]
        name = LIMP_RIGHT if last.gait == LIMP and last.limp < 0 else last.gait
        self._cycle = name if name in cycles else "walk"
        down_s = last.liftoff_s - last.touchdown_s
        self._stride_s = stride_of_s(treads) if len(treads) > 1 else max(down_s / 0.6, 0.6)
        due = cycles[self._cycle].touchdowns[last.leg] + min(down_s / self._stride_s, 0.8)
        self._lag = (due - self.phase + 0.4) % 1 - 0.4
        if self.weights.get(STANDING, 0) > 0.9:
            self.phase, self._lag = self.phase + self._lag, 0.0
        self._left_s = self._stride_s * (HOP_PATIENCE if take.steps[-1].hop else PATIENCE)

    def advance(self, elapsed_s: float, cycles: Mapping[str, Cycle]) -> bool:
        """False once it stands still."""
        self._left_s -= elapsed_s
        wanted = self._cycle if self._left_s > 0 else STANDING
        if {wanted, *self.weights} == {STANDING}:
            return False
        kept = math.exp(-elapsed_s / FADING_S)
        weights = {name: w * kept for name, w in self.weights.items() if w * kept > 1e-3}
        weights[wanted] = weights.get(wanted, 0) + 1 - sum(weights.values())
        self.weights = weights
        steady = elapsed_s / self._stride_s * (1 - weights.get(STANDING, 0))
        caught = max(self._lag * (1 - math.exp(-elapsed_s / CATCHING_UP_S)), -0.7 * steady)
        self._lag -= caught
        self.phase += steady + caught
        # Travel goes by the phase, so that a planted foot stays where it is.
        stride_m = sum(weight * cycles[name].stride_m for name, weight in weights.items())
        self.distance_m += (steady + caught) * stride_m
        return True
