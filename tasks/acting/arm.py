"""One arm: its size, where its elbow goes, and the turns that put its hand somewhere."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...curves.filters import smoothstep
from ...motion.style import side
from ...rigs.arrays import Floats, unit
from ...rigs.hands import Hand
from ...rigs.rig import Rig
from ...rigs.rig_map import ARM_ROLES
from ...rigs.rotations import X, Z, about, between, inverse, multiply, rotate
from ..world import Shift
from .figure import Figure, reaching_spins
from .turning import across, angle_about, dot

# The hand's bend from the forearm, and its roll either way from thumb up.
MOST_BEND_RAD, MOST_ROLL_RAD = math.radians(75), math.radians(120)
# Where a left elbow would rather be, as a rule, and with the hand at the shoulder or thumb down.
HANGING, WINGED = np.array([(0.4, 0.35, -1.0), (1.0, 0.2, -0.35)])
STRAIGHT_WRIST = 0.8  # how much it gives that up to keep the wrist straight
SWIVEL_S = 0.25  # an elbow takes about twice this to swing round
FOREARM_ROLL = 0.5  # the share of the hand's roll that the forearm's bone takes


@dataclass(frozen=True, eq=False)
class Arm:
    rig: Rig
    hand: Hand

    @property
    def side(self) -> str:
        return self.hand.side

    @cached_property
    def bones(self) -> tuple[str, ...]:
        return tuple(self.rig.map.arm_roles[self.side][role] for role in ARM_ROLES)

    @cached_property
    def _links_m(self) -> Floats:
        return np.diff([self.rig.skeleton.head(bone) for bone in self.bones], axis=0)

    @cached_property
    def lengths_m(self) -> Floats:
        """Of the upper arm and the forearm."""
        return np.linalg.norm(self._links_m, axis=1)

    @property
    def length_m(self) -> float:
        return float(self.lengths_m.sum())

    @cached_property
    def outline_m(self) -> Floats:
        """From the wrist at rest: points along both edges of the hand."""
        hand = self.hand
        along, aside = np.array([(0, 0), (0.5, -0.4), (0.5, 0.4), (0.9, -0.25), (0.9, 0.25)]).T
        return np.outer(along * hand.length_m, hand.along) + np.outer(
            aside * hand.width_m, hand.thumbward
        )

    def bulge(self, shoulder_m: Floats, hand: Shift) -> Floats:
        """Which way the elbow points, in the body's frame."""
        high = smoothstep(1 + 2.2 * (hand.move_m - shoulder_m)[..., 2:] / self.length_m)
        high = np.maximum(high, smoothstep(-rotate(hand.turn, self.hand.thumbward)[..., 2:]))
        wish = (HANGING + high * (WINGED - HANGING)) * (side(self.side), 1, 1)
        return wish - STRAIGHT_WRIST * rotate(hand.turn, self.hand.along)

    def elbow_m(self, shoulder_m: Floats, hand: Shift) -> Floats:
        way, (upper, lower) = hand.move_m - shoulder_m, self.lengths_m
        distance, line = np.sqrt(dot(way, way)).clip(1e-6, upper + lower), unit(way)
        along = ((upper**2 - lower**2 + distance**2) / (2 * distance)).clip(-upper, upper)
        out = np.sqrt(upper**2 - along**2)[..., None] * unit(
            across(self.bulge(shoulder_m, hand), line)
        )
        return shoulder_m + along[..., None] * line + out

    def wrist_strain(self, shoulder_m: Floats, elbow_m: Floats, hand: Shift) -> Floats:
        """The wrist's bend or its roll, whichever is the greater share of its limit."""
        forearm, along = unit(hand.move_m - elbow_m), rotate(hand.turn, self.hand.along)
        bend_rad = np.arccos(dot(forearm, along).clip(-1, 1))
        thumb = rotate(hand.turn, self.hand.thumbward)
        roll_rad = angle_about(forearm, shoulder_m - elbow_m - 0.05 * np.array([0, 1, 0]), thumb)
        return np.maximum(bend_rad / MOST_BEND_RAD, np.abs(roll_rad) / MOST_ROLL_RAD)

    def spins(self, figure: Figure, hand: Shift, busy: Floats, step_s: float) -> dict[str, Floats]:
        """`busy` goes from 0, where the elbow is left to point as it does, to 1."""
        upper, lower, end = self.bones
        joints_m = [figure.head(bone) for bone in self.bones]
        # The gait hangs each link straight down, and then folds the elbow forward about X.
        hinge = rotate(figure.turn(upper), rotate(between(-Z, self._links_m[0]), -X))
        bulge = self.bulge(joints_m[0], hand)
        spin, lower_spin = reaching_spins(
            joints_m, hinge, hand.move_m, bulge, busy, SWIVEL_S / step_s
        )
        hand_spin = multiply(hand.turn, inverse(figure.turn(end)))
        forearm = unit(rotate(lower_spin, joints_m[2] - joints_m[1]))
        extra = multiply(hand_spin, inverse(lower_spin))
        roll_rad = 2 * np.arctan(dot(extra[:, 1:], forearm) / (extra[:, 0] + 1e-12))
        rolled = multiply(about(forearm, FOREARM_ROLL * np.unwrap(roll_rad)), lower_spin)
        return {upper: spin, lower: rolled, end: hand_spin}
