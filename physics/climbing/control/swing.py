"""The moving limb through one move: where it aims, what it bears, and what its fingers do."""

from __future__ import annotations

import math

import numpy as np

from ....curves import hermite
from ....curves.filters import smoothstep
from ....rigs.arrays import Floats
from ..grasps.synergies import preshaped
from .fingers import Fingers
from .move import Move
from .poser import PLACE_FIRMNESS, Goal, Poser
from .purchase import Limb, Purchase

OPEN_S, FIRST_LOAD = 0.16, 0.3
LOOSE_FIRMNESS, SHY_M = 20.0, 0.1
# A hanging hand comes up by this place from its shoulder, and nears its hold with more room.
RAISED_VIA_M, HANGING_ROOM = np.array([0, -0.21, -0.25]), 1.8


class Swing:
    def __init__(
        self, poser: Poser, move: Move, limb: Limb, left: Purchase | None, onto: Purchase
    ) -> None:
        """The poser is at the move's first pose. A hanging hand has `left` nothing."""
        self.move, self.limb, self.left, self.onto = move, limb, left, onto
        start_m = poser.at(limb, onto.bearing_m)
        shoulder_m = poser.data.xpos[poser.bodies[f"arm.{limb.side}"]]
        self.path_m = self._path_m(
            start_m, start_m + left.approach_m if left else shoulder_m + RAISED_VIA_M
        )
        shift_s, swing_s, landed_s = move.shift_s, move.swing_s, move.landed_s
        self.is_off, self.has_landed = move.times_s > shift_s, move.times_s >= landed_s
        self.leaving = move.ramp(shift_s, shift_s + 0.4 * swing_s)
        self.coming = move.ramp(shift_s + 0.4 * swing_s, shift_s + 0.85 * swing_s)
        self.opening = move.ramp(shift_s - OPEN_S / 2, shift_s + OPEN_S)
        self.closing = move.ramp(landed_s - 0.07, landed_s + 0.16)
        self.taking = move.ramp(landed_s - 0.02, move.times_s[-1])
        self.loads = (1 - move.ramp(0, shift_s - 0.04)) ** 2 + FIRST_LOAD * self.taking

    def _path_m(self, start_m: Floats, off_m: Floats) -> Floats:
        """(ticks, 3): a Hermite spline that backs off one hold, and comes down onto the next."""
        end_m, move = self.onto.place_m, self.move
        near_m = end_m + self.onto.approach_m * (1 if self.left else HANGING_ROOM)
        # The first corner is rounded off towards the second, and stays as far from the wall.
        off_m = off_m + (near_m - off_m) * min(0.03 / math.dist(near_m, off_m), 0.2)
        # The last of the way is steeper, or a toe would touch and stick before it is home.
        over_m = end_m + self.onto.approach_m / 8 + self.onto.drop_m
        places_m = np.array([start_m, off_m, near_m, over_m, end_m])
        # The limb is slower near the holds.
        spans = np.linalg.norm(np.diff(places_m, axis=0), axis=1) ** 0.8
        knots = np.r_[0, spans.cumsum()] / spans.sum()
        chords = np.diff(places_m, axis=0) / np.diff(knots)[:, None]
        slopes = np.array([chords[0], *(0.45 * (chords[:-1] + chords[1:])), chords[-1]])
        # People reach quickly, and spend the longer half homing in.
        done = smoothstep((move.times_s - move.shift_s) / move.swing_s)
        return hermite.evaluate(knots, places_m, slopes, done + 0.25 * done * (1 - done))

    def bears_on(self, tick: int) -> Purchase | None:
        return self.onto if self.has_landed[tick] else None if self.is_off[tick] else self.left

    def goal(self, tick: int, loose: float = LOOSE_FIRMNESS) -> Goal:
        """It is exact at both ends, and has the firmness `loose` between."""
        onto, place_m = self.onto, self.path_m[tick]
        staying, coming = (1 - self.leaving[tick]) ** 2, self.coming[tick] ** 2
        turned, share = (self.left, staying) if self.left and not coming else (onto, coming)
        firmness = loose * (1 if self.left else self.leaving[tick] / 5)
        firmness += PLACE_FIRMNESS * max(coming, staying * bool(self.left))
        shyness = min(min(math.dist(place_m, end_m) for end_m in self.path_m[[0, -1]]) / SHY_M, 1)
        turning = share * np.array(turned.firmness)
        return Goal(
            onto.bearing_m, place_m, turned.axes, turning, shyness, min(firmness, PLACE_FIRMNESS)
        )

    def finger_targets(self, tick: int, fingers: Fingers) -> Floats:
        """Open from the old grasp to the shape of the new one, and then close."""
        assert self.onto.fingers is not None
        targets = fingers.targets(self.left.fingers if self.left else None)
        targets += self.opening[tick] * (fingers.targets(preshaped(self.onto.fingers)) - targets)
        return targets + self.closing[tick] * (fingers.targets(self.onto.fingers) - targets)
