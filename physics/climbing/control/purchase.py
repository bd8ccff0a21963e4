"""How a hand or a foot bears on the wall or the floor, and what it can push or pull there."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ....rigs.arrays import Floats, unit
from ....rigs.rotations import X, Y, Z
from ..body.anatomy import SIDES
from ..body.flesh import TOE_BACK_M
from ..body.physique import Physique
from ..grasps.grasp import APPROACH_M, MIRROR, WAYS, Grasp, palm_axes
from ..grasps.synergies import grasp_angles
from ..sites import Site

# The plan counts on this much of a grasp's measured strength, and of a sole's friction.
TRUSTED, MOST_TRUSTED_N, TRUSTED_FRICTION = 0.8, 700.0, 0.8
# Friction gives out suddenly, so the plan also pulls more nearly downward than was tried.
TRUSTED_WAYS = unit(WAYS - 0.2 * Z)
PALM_PUSH_N, LEG_PUSH_N, TAUT_N = 50.0, 900.0, 50.0
PULL_PRICE, PUSH_PRICE, SHEAR_PRICE = 0.2, 0.1, 0.8
HALF_GRIP_M = 0.018  # the pull can shift this far towards the first finger or the last
TOES_OUT_RAD, HEEL_UP_RAD = math.radians(40), math.radians(9)
TOE_GAP_M = 0.012
FOOT_APPROACH_M, DROP_M = np.array([0, 0.105, 0.055]), 0.028
# How firmly a posture keeps each turn about the limb's own axes.
HAND_FIRMNESS, FOOT_FIRMNESS, FLAT_FIRMNESS = (7, 5, 7), (3.5, 5, 2), (4.5, 20, 20)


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


class Offer(NamedTuple):
    """Any mixture of these forces on the body will hold."""

    forces_n: Floats  # (forces, 3)
    bearings_m: Floats  # (forces, 3) where each passes, in the limb's own axes
    prices: Floats  # (forces,) of each one's squared share
    least: Floats  # (forces,) the share that is always used


class Purchase(NamedTuple):
    site: Site | None  # None is the floor
    bearing_m: Floats  # (3,) in the limb's own axes: where the force passes
    place_m: Floats  # (3,) where that is
    axes: Floats  # (3, 3) the limb's own, as columns
    firmness: tuple[float, float, float]
    approach_m: Floats  # (3,) from the place to where the limb comes from
    drop_m: Floats  # (3,) from the place to where it comes straight down from
    offer: Offer
    fingers: Floats | None = None  # (2, 4) as `grasp_angles` gives them


Stance = Mapping[Limb, Purchase]  # a hand that hangs is not in it


def gripping(physique: Physique, side: str, site: Site, grasp: Grasp) -> Purchase:
    flip = MIRROR if side == "R" else np.ones(3)
    axes = site.axes.T @ (flip[:, None] * palm_axes(grasp.angles_rad) * flip)
    knuckles_m = site.edge_m + grasp.knuckles_m * flip @ site.axes
    bearing_m = physique.knuckles_m(side) + (site.lip_m - knuckles_m) @ axes
    pulls_n = np.minimum(TRUSTED * grasp.strengths_n, MOST_TRUSTED_N)[:, None] * TRUSTED_WAYS * flip
    forces_n = np.vstack([-pulls_n, PALM_PUSH_N * Y]) @ site.axes
    pose = (
        bearing_m,
        site.lip_m,
        axes,
        HAND_FIRMNESS,
        APPROACH_M @ site.axes,
        APPROACH_M / 5 @ site.axes,
    )
    # A hand that hangs slack works loose, so it always pulls a little.
    least = np.r_[TAUT_N / max(np.linalg.norm(pulls_n[0]), 4 * TAUT_N) / 2, np.zeros(len(WAYS))]
    offer = _at_each(
        bearing_m + np.outer((-1, 1), HALF_GRIP_M * X), forces_n, PULL_PRICE + 0 * least, least
    )
    return Purchase(site, *pose, offer, grasp_angles(grasp.synergies))


def stepping(physique: Physique, side: str, site: Site) -> Purchase:
    """On the inside edge of the toes, with the heel a little raised."""
    level = np.cross(site.axes[0], np.cross(Z, site.axes[0]))
    up = unit(site.axes[2] + level)
    flat = np.column_stack([site.axes[0], np.cross(up, site.axes[0]), up])
    axes = flat @ palm_axes(np.array([0, 0, SIDES[side] * TOES_OUT_RAD]))
    axes = axes @ palm_axes(np.array([0, HEEL_UP_RAD, 0]))
    # On a shallow hold it is the very tip that bears.
    toe_m = physique.toes_m[side] - Y * np.clip(
        TOE_BACK_M + TOE_GAP_M - site.room_m, 0, TOE_BACK_M / 2
    )
    pose = (
        toe_m,
        site.tread_m,
        axes,
        FOOT_FIRMNESS,
        FOOT_APPROACH_M @ site.axes,
        DROP_M * site.normal,
    )
    return Purchase(site, *pose, _friction(toe_m[None], site.normal, site.axes[0]))


def standing(physique: Physique, side: str) -> Purchase:
    """The heel may rise, so it is the tip that keeps its place."""
    foot, under_m = physique.named[f"foot.{side}"], physique.toes_m[side]
    toe_m, heel_m = (under_m + Y * (foot.own(end_m) - under_m) for end_m in foot.capsules[0][:2])
    place_m = (foot.origin_m + toe_m) * (1, 1, 0)
    pose = (toe_m, place_m, np.eye(3), FLAT_FIRMNESS, FOOT_APPROACH_M * (1, 0.3, 1), DROP_M * Z)
    return Purchase(None, *pose, _friction(np.array([toe_m, heel_m]), Z, X))


def _friction(bearings_m: Floats, normal: Floats, along: Floats) -> Offer:
    """Straight down onto a surface is cheap, and the edges of its friction cone are dear."""
    across = np.cross(along, normal)
    # `across` is into the wall, and toes that pull that way are soon off their hold.
    ways = normal + TRUSTED_FRICTION * np.array([0 * along, along, 0.3 * across, -along, -across])
    prices = np.r_[PUSH_PRICE, np.full(4, SHEAR_PRICE)]
    return _at_each(bearings_m, LEG_PUSH_N * ways, prices, np.r_[TAUT_N / LEG_PUSH_N, np.zeros(4)])


def _at_each(bearings_m: Floats, forces_n: Floats, prices: Floats, least: Floats) -> Offer:
    count = len(bearings_m)
    own_m = np.repeat(bearings_m, len(forces_n), axis=0)
    return Offer(
        np.tile(forces_n, (count, 1)), own_m, np.tile(prices, count), np.tile(least, count)
    )
