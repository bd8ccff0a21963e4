"""Where the climber stands to begin, and the wall as it is from there."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Floats, unit
from .body.physique import Physique
from .model import build
from .planning.route import FIRST_M, Route
from .setting import AHEAD_M, EYES_M
from .sites import Prober, Site, find_sites
from .wall import Wall

LOWEST_M = 0.1
# A character that is this near to the right place starts where it stands.
ASIDE_M, NEARER_M, TURNED_RAD = 0.3, 0.06, math.radians(5)


class Approach(NamedTuple):
    place_m: Floats  # in character space
    heading_rad: float
    wall: Wall  # from there, at the simulation's size
    route: Route


def approach(physique: Physique, wall: Wall) -> Approach:
    here = _from(physique, wall, np.zeros(3), 0.0)
    seen, level = here.wall, unit(here.wall.out * (1, 1, 0))
    # The face comes nearest at the eyes if it overhangs, and at the toes if it leans back.
    nearest_m = here.route.start_m() * (1, 1, 0) + (0, 0, EYES_M * (seen.overhang_rad > 0))
    clear_m = (nearest_m - seen.point_m) @ seen.out / (level @ seen.out)
    place_m = (nearest_m + (AHEAD_M - clear_m) * level) * (1, 1, 0)
    aside_m, nearer_m = abs(place_m @ seen.axes[0]), abs(place_m @ level)
    if aside_m < ASIDE_M and nearer_m < NEARER_M and abs(seen.heading_rad) < TURNED_RAD:
        return here
    return _from(physique, wall, place_m / physique.scale, seen.heading_rad)


def _from(physique: Physique, wall: Wall, place_m: Floats, heading_rad: float) -> Approach:
    seen = wall.seen_from(place_m, heading_rad, physique.scale)
    prober = Prober(build(physique.links[:1], seen), seen)
    sites: list[Site] = []
    for number in np.argsort([-hold.corners_m[:, 2].max() for hold in seen.holds], kind="stable"):
        # The top hold has a place for each hand, however narrow it is.
        found = find_sites(prober, seen, int(number), fewest=1 if sites else 2)
        sites += [site for site in found if site.lip_m[2] > LOWEST_M]
    if not sites:
        raise FootfallError(
            f"No hold has a top that fingers can reach over: '{wall.holds[0].name}' is one. "
            "Move the holds above the floor, and out of the wall by 2 cm or more."
        )
    if not any(FIRST_M[0] < site.lip_m[2] < FIRST_M[1] for site in sites):
        nearest = min(sites, key=lambda site: abs(site.lip_m[2] - np.mean(FIRST_M)))
        low_m, high_m, at_m = np.array([*FIRST_M, nearest.lip_m[2]]) / physique.scale
        raise FootfallError(
            f"No hold can be taken from the floor. The nearest is '{nearest.hold.name}', "
            f"{at_m:.2f} m up. Put two between {low_m:.2f} and {high_m:.2f} m."
        )
    return Approach(place_m, heading_rad, seen, Route(sites, sites[0].number))
