"""The head turns to the hold that a limb is about to take."""

from __future__ import annotations

import math

import numpy as np

from ....rigs.arrays import Floats
from .move import TICK_S
from .poser import Poser

EYES_M = np.array([0, -0.04, 0.15])  # from the root of the neck
HEAD_SHARE, QUICKNESS = 0.7, 8.0  # the eyes do the rest; the second is in radians a second
AT_EASE_RAD = np.array([0, -0.2])


class Gaze:
    def __init__(self, poser: Poser, pose: Floats, speeds: Floats) -> None:
        self.poser, self.dofs = poser, [poser.joints[name] for name in ("head_turn", "head_nod")]
        self.angles, self.speeds = pose[self.dofs], speeds[self.dofs]

    def turned(self, pose: Floats, target_m: Floats | None) -> Floats:
        """The pose, with its head one tick further on."""
        poser, wanted = self.poser, AT_EASE_RAD
        if target_m is not None:
            chest = poser.data.xmat[poser.bodies["chest"]].reshape(3, 3)
            x, y, z = (target_m - poser.data.xpos[poser.bodies["head"]]) @ chest - EYES_M
            ahead_m = max(-y, 0) + 0.15
            wanted = HEAD_SHARE * np.array(
                [math.atan2(x, ahead_m), -math.atan2(z, math.hypot(x, ahead_m))]
            )
        wanted = wanted.clip(poser.least[self.dofs], poser.most[self.dofs])
        self.speeds += TICK_S * QUICKNESS * (QUICKNESS * (wanted - self.angles) - 2 * self.speeds)
        self.angles += TICK_S * self.speeds
        pose = pose.copy()
        pose[self.dofs] = self.angles
        return pose
