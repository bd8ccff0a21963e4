"""Three ways in which the fingers move together, in place of 21 separate joints.

They are this project's own, set by eye from the grips that climbers name. The poster's were
recorded from a glove, and are not published.
"""

from __future__ import annotations

import numpy as np

from ....rigs.arrays import Floats
from ....rigs.hands import Hand

# For the thumb and then a finger, in degrees: the sway, the base and two hinges.
HALF_CRIMP = np.radians([(30, -32, 26, 36), (0, 40, 55, 30)])
SYNERGIES = np.radians(
    [
        [(0, 4, 10, 14), (0, 28, 32, 24)],  # from an open hand to a closed one
        [(0, 0, 0, 0), (0, -32, 30, 12)],  # from a flat roof to a hook
        [(32, -12, 12, 14), (0, 0, 0, 0)],  # from the thumb alongside to the thumb opposed
    ]
)
LEAST, MOST = np.array([-1.3, -1.3, -0.8]), np.array([1.5, 1.3, 1.5])
FIST = np.radians([(60, -25, 40, 45), (0, 90, 100, 70)])
OPEN = np.radians([(3, -38, 5, 5), (0, 0, 14, 8)])
PRESHAPE = 0.3  # how far from open to its grasp a hand is shaped as it arrives


def grasp_angles(weights: Floats) -> Floats:
    """(2, 4), for the thumb and a finger."""
    return HALF_CRIMP + np.tensordot(weights, SYNERGIES, 1)


def preshaped(angles: Floats) -> Floats:
    return OPEN + PRESHAPE * (angles - OPEN)


def for_hand(hand: Hand, angles: Floats) -> Floats:
    """(fingers, 4). A finger with a bone too few bends further at the joint that it has."""
    found = np.where(hand.thumbs[:, None], angles[0], angles[1])
    short = np.array([len(finger.bones) == 2 for finger in hand.fingers])
    found[short, 2] += found[short, 3] / 2
    return found
