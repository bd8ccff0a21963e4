"""A grasp, in the axes of a site: X along its edge, Y out of the wall, Z up. The hand is a left."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....rigs.arrays import Floats, seal, unit
from ....rigs.rotations import X, Y, Z, about, multiply, rotate

# The ways in which a hand may pull on a hold.
PULLS = {
    "down": (0, 0.15, -1),
    "out": (0, 0.7, -1),
    "far out": (0, 1.9, -1),
    "left": (0.65, 0.3, -1),
    "right": (-0.65, 0.3, -1),
}
WAYS = unit(np.array(list(PULLS.values()), float))
APPROACH_M = np.array([0, 0.06, 0.025])  # where a hand comes from, and leaves to
MIRROR = np.array([-1, 1, 1])


@dataclass(frozen=True, eq=False)
class Grasp:
    synergies: Floats  # (3,)
    knuckles_m: Floats  # (3,) from the site's edge
    angles_rad: Floats  # (3,) the palm's turns about Y, X and Z, from flat with the fingers up
    strengths_n: Floats  # (pulls,) the most that it held, each way

    def __post_init__(self) -> None:
        seal(self, synergies=(3,), knuckles_m=(3,), angles_rad=(3,), strengths_n=(len(PULLS),))


def palm_axes(angles_rad: Floats) -> Floats:
    """The hand's own axes, as columns."""
    turn = multiply(*about(np.array([Y, X, Z]), angles_rad))
    return rotate(turn, np.eye(3)).T
