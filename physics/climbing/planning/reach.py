"""The sites that a limb might go to, from distances alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....rigs.arrays import Floats
from ..body.anatomy import SIDES
from ..control.purchase import FEET, HANDS, Limb, Stance
from ..sites import Site
from ..wall import Wall
from .route import FIRST_M, SPAN_M, Route

APART_M = 0.095
NARROWEST_M = {"hand": -0.12, "foot": 0.1}  # hands may cross a little, and legs may not
LEAST_GAIN_M, RETREAT_M = 0.07, 0.3
STRETCH_M, STRIDE_M, FOOT_RISE_M = 2.3, 1.15, 0.62  # hand to foot, and foot to foot
CROUCH_M = (0.65, 1.05)  # a foot stays this far below the lower hand, and the higher
GAINS_M = {"hand": 0.6, "foot": 0.45}  # a move earns no more for being longer than these
WIDE_M, WIDE_SLACK_M = 0.48, 0.15  # between two hands, or two feet
START_M = 1.9  # the best height for a first hold
GAIN_WORTH, SIDE_PRICE, TOP_WORTH = 4.0, 4.5, 3.0


class Prospect(NamedTuple):
    worth: float  # before any posture is tried
    site: Site
    gains: bool


def in_reach(route: Route, wall: Wall, stance: Stance, limb: Limb, way: Floats) -> list[Prospect]:
    """Best first."""
    places_m, heights_m = route.places_m, route.places_m[:, 2]
    at = {each: purchase.place_m for each, purchase in stance.items()}
    apart_m = {each: np.linalg.norm(places_m - place_m, axis=1) for each, place_m in at.items()}
    fits = np.all([gaps_m > APART_M for gaps_m in apart_m.values()], axis=0)
    outward = SIDES[limb.side] * wall.axes[0]
    if limb.other in at:
        wide_m = (places_m - at[limb.other]) @ outward
        fits &= (wide_m > NARROWEST_M[limb.end]) & (
            apart_m[limb.other] < (SPAN_M if limb.is_hand else STRIDE_M)
        )
    else:
        wide_m = (places_m - np.mean(list(at.values()), axis=0)) @ outward + WIDE_M / 2
    if limb.is_hand:
        fits &= np.isfinite(route.costs) & (
            np.max([apart_m[foot] for foot in FEET], axis=0) < STRETCH_M
        )
    else:
        under_m = np.sort([at[hand][2] for hand in HANDS]) - CROUCH_M
        fits &= heights_m < min(*under_m, at[limb.other][2] + FOOT_RISE_M)
    is_goal, best_m = (route.numbers == route.goal) & limb.is_hand, GAINS_M[limb.end]
    if limb in at:
        gains_m = (places_m - at[limb]) @ way
        fits &= gains_m > -RETREAT_M
    else:
        gains_m = best_m - np.abs(heights_m - START_M) / 2
        fits &= heights_m > FIRST_M[0]
    worths = (
        GAIN_WORTH * np.minimum(gains_m, best_m - 0.3 * (gains_m - best_m)) + TOP_WORTH * is_goal
    )
    worths -= SIDE_PRICE * (np.abs(wide_m - WIDE_M) - WIDE_SLACK_M).clip(0)
    gains = (gains_m > LEAST_GAIN_M) | is_goal
    best = [n for n in np.argsort(-worths, kind="stable") if fits[n]]
    return [Prospect(float(worths[n]), route.sites[n], bool(gains[n])) for n in best]
