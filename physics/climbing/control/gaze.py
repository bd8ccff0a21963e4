"""The head turns to the hold that a limb is about to take."""

from __future__ import annotations

import math

import numpy as np

from ....rigs.arrays import Floats
from ..model import TICK_S
from .poser import Poser

EYES_M = np.array([0, -0.04, 0.15])  # from the root of the neck
HEAD_SHARE, QUICKNESS = 0.7, 10.0  # the eyes do the rest; the second is in radians a second
AT_EASE_RAD = np.array([0, -0.2])


class Gaze:
    def __init__(self, poser: Poser, pose: Floats, target_m: Floats | None) -> None:
        self.poser, self.target_m = poser, target_m
        self.dofs = [poser.joints[name] for name in ("head_turn", "head_nod")]
        self.angles, self.aim, self.speeds = pose[self.dofs], pose[self.dofs], np.zeros(2)

    def next_angles(self) -> Floats:
        """One tick further on, with the body where the poser has it."""
        poser, wanted = self.poser, AT_EASE_RAD
        if self.target_m is not None:
            chest = poser.data.xmat[poser.bodies["chest"]].reshape(3, 3)
            x, y, z = (self.target_m - poser.data.xpos[poser.bodies["head"]]) @ chest - EYES_M
            ahead_m = max(-y, 0) + 0.15
            turn, nod = math.atan2(x, ahead_m), -math.atan2(z, math.hypot(x, ahead_m))
            wanted = HEAD_SHARE * np.array([turn, nod])
        wanted = wanted.clip(poser.least[self.dofs], poser.most[self.dofs])
        self.aim += TICK_S * QUICKNESS * (wanted - self.aim)
        self.speeds += TICK_S * QUICKNESS * (QUICKNESS * (self.aim - self.angles) - 2 * self.speeds)
        self.angles += TICK_S * self.speeds
        return self.angles
