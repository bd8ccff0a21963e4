"""A hand: its frame, its fingers' joints, and balls that fill its skin.

Directions are in character space at the skeleton's rest. Places are measured from the wrist, with
the fingers relaxed. Every finger has four joints, so `angles` reshapes to (fingers, 4):

- the sway, which for a finger is its spread, and for the thumb how far it has come round from the
  side of the palm (0) to the front of it (a quarter turn);
- the base, which is 0 along the hand and closes as it grows, so an open thumb's is negative;
- two more hinges, which are 0 when straight. Those that a short finger lacks do not move.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints, seal
from .rotations import about, multiply

JOINTS = 4
SWAY, BASE = 0, 1
FINGER_LIMITS_RAD = np.radians([(-15, -20, 0, -5), (15, 90, 105, 75)])
THUMB_LIMITS_RAD = np.radians([(0, -90, -10, -15), (110, -10, 55, 70)])


class Finger(NamedTuple):
    bones: tuple[str, ...]  # one to three, from the knuckle or the thumb's root outward
    is_thumb: bool
    pivots_m: Floats  # (4, 3)
    axes: Floats  # (4, 3)
    own_axes: Floats  # (4, 3) the same, with the bone above at rest
    eased: Floats  # (bones, 4) each bone's relaxed turn against the bone above
    relaxed: Floats  # (4,)
    balls_m: Floats  # (balls, 4) centre and radius, ending with the tip's
    carriers: Ints  # (balls,) the last joint that moves each


class Posed(NamedTuple):
    centres_m: Floats  # (..., balls, 3) of the fingers' balls
    pivots_m: Floats  # (..., fingers, 4, 3)
    axes: Floats  # (..., fingers, 4, 3)


@dataclass(frozen=True, eq=False)
class Hand:
    side: str  # "L" or "R"
    wrist_m: Floats  # (3,) in character space
    along: Floats  # (3,) from the wrist to the knuckles
    palm: Floats  # (3,) out of the palm
    thumbward: Floats  # (3,)
    length_m: float  # from the wrist to the fingertips
    width_m: float
    thickness_m: float
    knuckles_m: float  # how far along they are
    fingers: tuple[Finger, ...]  # the thumb first, then on to the little finger; perhaps none
    palm_balls_m: Floats  # (balls, 4) of all the skin that no finger moves

    def __post_init__(self) -> None:
        seal(self, wrist_m=(3,), along=(3,), palm=(3,), thumbward=(3,))
        seal(self, palm_balls_m=(len(self.palm_balls_m), 4))

    @cached_property
    def relaxed(self) -> Floats:
        """The angles (joints,) of the pose that a gait keys."""
        return self._stacked("relaxed").ravel()

    @cached_property
    def frame(self) -> Floats:
        """`along`, `palm` and `thumbward` as rows. A left hand's is a mirror image."""
        return np.array([self.along, self.palm, self.thumbward])

    @cached_property
    def thumbs(self) -> Bools:
        return np.array([finger.is_thumb for finger in self.fingers], bool)

    @property
    def can_pinch(self) -> bool:
        return bool(self.thumbs.any() and not self.thumbs.all())

    @cached_property
    def limits_rad(self) -> Floats:
        """The least and greatest angles (2, fingers, 4), which always allow the relaxed pose."""
        relaxed = self.relaxed.reshape(-1, JOINTS)
        usual = np.where(self.thumbs[:, None, None], THUMB_LIMITS_RAD, FINGER_LIMITS_RAD)
        real = np.arange(JOINTS) <= np.array([len(f.bones) for f in self.fingers])[:, None]
        wide = np.minimum(usual[:, 0], relaxed), np.maximum(usual[:, 1], relaxed)
        return np.where(real, wide, relaxed)

    @cached_property
    def balls_m(self) -> Floats:
        """Those of all the fingers (balls, 4)."""
        return np.concatenate([np.empty((0, 4)), *(finger.balls_m for finger in self.fingers)])

    @cached_property
    def owners(self) -> Ints:
        """The finger of each ball."""
        counts = np.array([len(finger.carriers) for finger in self.fingers], int)
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def carriers(self) -> Ints:
        return np.concatenate([np.empty(0, int), *(finger.carriers for finger in self.fingers)])

    @cached_property
    def tips(self) -> Ints:
        """The last ball of each finger."""
        return np.bincount(self.owners).cumsum() - 1

    def posed(self, angles: Floats) -> Posed:
        """From (..., fingers, 4), as a product of turns about the relaxed pose's joints."""
        pivots, axes, crosses = self._joints
        change = (angles - self.relaxed.reshape(-1, JOINTS))[..., None, None]
        turns = np.eye(3) + np.sin(change) * crosses + (1 - np.cos(change)) * (crosses @ crosses)
        moves = pivots - turns @ pivots
        for joint in range(1, JOINTS):
            above = turns[..., joint - 1, :, :]
            moves[..., joint, :, :] = moves[..., joint - 1, :, :] + above @ moves[..., joint, :, :]
            turns[..., joint, :, :] = above @ turns[..., joint, :, :]
        turn, move = (part[..., self.owners, self.carriers, :, :] for part in (turns, moves))
        centres = turn @ self.balls_m[:, :3, None] + move
        return Posed(centres[..., 0], (turns @ pivots + moves)[..., 0], (turns @ axes)[..., 0])

    @cached_property
    def _joints(self) -> tuple[Floats, Floats, Floats]:
        """Pivots and axes as columns, and the matrices that take cross products with the axes."""
        pivots, axes = self._stacked("pivots_m", 3), self._stacked("axes", 3)
        return pivots[..., None], axes[..., None], np.cross(np.eye(3), axes[..., None, :])

    def _stacked(self, field: str, *shape: int) -> Floats:
        return np.array([getattr(f, field) for f in self.fingers]).reshape(-1, JOINTS, *shape)


def finger_turns(hand: Hand, angles: Floats) -> dict[str, Floats]:
    """Each bone's turn (samples, 4) against the bone above, from angles (samples, joints)."""
    changes = (angles - hand.relaxed).reshape(len(angles), len(hand.fingers), JOINTS)
    found: dict[str, Floats] = {}
    for finger, change in zip(hand.fingers, changes.swapaxes(0, 1), strict=True):
        sway, *hinges = about(finger.own_axes, change).swapaxes(0, 1)
        hinges[0] = multiply(sway, hinges[0])
        for bone, hinge, eased in zip(finger.bones, hinges, finger.eased, strict=False):
            found[bone] = multiply(hinge, eased)
    return found
