"""How a hand or a foot bears on the wall or the floor, and what it can push or pull there."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ....rigs.arrays import Floats
from ....rigs.rotations import X, Y, Z
from ..body.anatomy import SIDES
from ..body.physique import Physique
from ..grasps.grasp import APPROACH_M, MIRROR, WAYS, Grasp, palm_axes
from ..grasps.synergies import grasp_angles
from ..sites import Site

# The plan counts on this much of a grasp's measured strength, and of a sole's friction.
TRUSTED, MOST_TRUSTED_N, TRUSTED_FRICTION = 0.7, 650.0, 0.6
PALM_PUSH_N, LEG_PUSH_N = 50.0, 900.0
TOES_OUT_RAD, HEEL_UP_RAD = math.radians(28), math.radians(9)
FOOT_APPROACH_M = np.array([0, 0.085, 0.05])
# How firmly a posture keeps each turn about the limb's own axes.
HAND_FIRMNESS, FOOT_FIRMNESS, FLAT_FIRMNESS = (7, 5, 7), (3.5, 5, 1.2), (30, 30, 30)


class Limb(NamedTuple):
    side: str
    end: str  # "hand" or "foot"

    @property
    def link(self) -> str:
        return f"{self.end}.{self.side}"

    @property
    def is_hand(self) -> bool:
        return self.end == "hand"

    @property
    def other(self) -> Limb:
        return Limb("R" if self.side == "L" else "L", self.end)

    def __str__(self) -> str:
        return f"{'left' if self.side == 'L' else 'right'} {self.end}"


HANDS, FEET = (tuple(Limb(side, end) for side in SIDES) for end in ("hand", "foot"))
LIMBS = (*HANDS, *FEET)


class Purchase(NamedTuple):
    site: Site | None  # None is the floor
    bearing_m: Floats  # (3,) in the limb's own axes: where the force passes
    place_m: Floats  # (3,) where that is
    axes: Floats  # (3, 3) the limb's own, as columns
    firmness: tuple[float, float, float]
    approach_m: Floats  # (3,) from the place to where the limb comes from
    # Any mixture of these forces on the body (forces, 3) will hold, each at its own bearing.
    forces_n: Floats
    bearings_m: Floats
    fingers: Floats | None = None  # (2, 4) as `grasp_angles` gives them


def gripping(physique: Physique, side: str, site: Site, grasp: Grasp) -> Purchase:
    flip = MIRROR if side == "R" else np.ones(3)
    axes = site.axes.T @ (flip[:, None] * palm_axes(grasp.angles_rad) * flip)
    knuckles_m = site.edge_m + grasp.knuckles_m * flip @ site.axes
    bearing_m = physique.knuckles_m(side) + (site.lip_m - knuckles_m) @ axes
    pulls_n = np.minimum(TRUSTED * grasp.strengths_n, MOST_TRUSTED_N)[:, None] * WAYS * flip
    forces_n = np.vstack([-pulls_n, PALM_PUSH_N * Y]) @ site.axes
    pose = (bearing_m, site.lip_m, axes, HAND_FIRMNESS, APPROACH_M @ site.axes)
    bearings_m = np.tile(bearing_m, (len(forces_n), 1))
    return Purchase(site, *pose, forces_n, bearings_m, grasp_angles(grasp.synergies))


def stepping(physique: Physique, side: str, site: Site) -> Purchase:
    """On the inside edge of the toes, with the heel a little raised."""
    level = np.cross(site.axes[0], np.cross(Z, site.axes[0]))
    up = site.axes[2] + level
    up /= np.linalg.norm(up)
    flat = np.column_stack([site.axes[0], np.cross(up, site.axes[0]), up])
    axes = flat @ palm_axes(np.array([0, 0, SIDES[side] * TOES_OUT_RAD]))
    axes = axes @ palm_axes(np.array([0, HEEL_UP_RAD, 0]))
    toe_m, forces_n = physique.toes_m[side], _cone_n(site.normal, site.axes[0])
    pose = (toe_m, site.tread_m, axes, FOOT_FIRMNESS, FOOT_APPROACH_M @ site.axes)
    return Purchase(site, *pose, forces_n, np.tile(toe_m, (len(forces_n), 1)))


def standing(physique: Physique, side: str) -> Purchase:
    foot, toe_m = physique.named[f"foot.{side}"], physique.toes_m[side]
    heel_m = toe_m + Y * (foot.own(foot.capsules[0].end_m) - toe_m)[1]
    cone_n, place_m = _cone_n(Z, X), (foot.origin_m + toe_m) * (1, 1, 0)
    pose = (toe_m, place_m, np.eye(3), FLAT_FIRMNESS, FOOT_APPROACH_M * (1, 0.3, 1))
    bearings_m = np.repeat([toe_m, heel_m], len(cone_n), axis=0)
    return Purchase(None, *pose, np.vstack([cone_n, cone_n]), bearings_m)


def _cone_n(normal: Floats, along: Floats) -> Floats:
    across = np.cross(normal, along)
    return LEG_PUSH_N * (normal + TRUSTED_FRICTION * np.array([along, across, -along, -across]))
