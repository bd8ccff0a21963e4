"""The moves that are worth trying from a stance, best first."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ....progress import Work
from ....rigs.arrays import Floats, unit
from ..body.anatomy import SIDES
from ..body.physique import Physique
from ..control.climber import Moment
from ..control.move import Move
from ..control.purchase import (
    FEET,
    HANDS,
    LIMBS,
    MOST_TRUSTED_N,
    Limb,
    Purchase,
    gripping,
    stepping,
)
from ..grasps.grasp import MIRROR, WAYS
from ..grasps.library import Library
from ..sites import Site
from .postures import Posture, Postures, Variation
from .ratio import need, ratio
from .route import FIRST_M, SPAN_M, Route

Stance = Mapping[Limb, Purchase]
SAMPLED_SITES, SAMPLED_POSTURES = 3, 2
RETREAT_M, APART_M, CROSSING_M = 0.3, 0.095, 0.12
STRETCH_M, STRIDE_M, FOOT_RISE_M = 2.25, 1.15, 0.62  # hand to foot, and foot to foot
CROUCH_M = (0.65, 1.05)  # a foot stays this far below the lower hand, and the higher
GAINS_M = {"hand": 0.6, "foot": 0.45}  # a move earns no more for being longer than these
GAIN_WORTH, RATIO_WORTH, SIDE_PRICE, TOP_WORTH = 4.0, 0.35, 4.5, 3.0
SURENESS, ALIGNED_WORTH = 5.0, 1.5
TWIST_RAD, WIDE_M = 0.3, 0.48  # the second is between two hands, or two feet


class Option(NamedTuple):
    worth: float
    limb: Limb
    onto: Purchase
    arrival: Floats


class Chooser:
    def __init__(
        self,
        physique: Physique,
        postures: Postures,
        route: Route,
        library: Library,
        seed: int,
        *,
        by_ratio: bool = True,
    ) -> None:
        """Without `by_ratio`, the limbs take turns, and each goes to its nearest hold."""
        self.physique, self.postures, self.route, self.library = physique, postures, route, library
        self.poser, self.wall, self.by_ratio = postures.poser, postures.wall, by_ratio
        self.random = np.random.default_rng(seed)

    def way(self, stance: Stance) -> Floats:
        hands_m = [stance[hand].place_m for hand in HANDS if hand in stance]
        return self.route.way(self.wall, np.mean(hands_m, axis=0)) if hands_m else self.wall.axes[2]

    def limbs(self, moment: Moment) -> list[Limb]:
        """In order of need. Both hands take hold before a foot leaves the floor."""
        stance, way = moment.supports, self.way(moment.supports)
        if free := [hand for hand in HANDS if hand not in stance]:
            return free
        if not self.by_ratio:
            turns = (HANDS[0], FEET[1], HANDS[1], FEET[0])
            return [turns[(turns.index(moment.newest or FEET[0]) + 1) % len(turns)]]
        self.poser.place(moment.pose)
        needs = {limb: need(self.poser, limb, stance[limb].bearing_m, way) for limb in LIMBS}
        for limb, purchase in stance.items():
            # Of two that need it alike, the one that trails goes first.
            needs[limb] += float((stance[limb.other].place_m - purchase.place_m) @ way)
            needs[limb] += (purchase.site is None) - (limb == moment.newest)
            if limb.is_hand:
                needs[limb] += 2 * (self.on_goal(stance[limb.other]) - self.on_goal(purchase))
        return sorted(LIMBS, key=lambda limb: -needs[limb])

    def on_goal(self, purchase: Purchase) -> bool:
        return purchase.site is not None and purchase.site.number == self.route.goal

    def options(self, moment: Moment, limb: Limb) -> Work[list[Option]]:
        stance, way, found = moment.supports, self.way(moment.supports), list[Option]()
        start = moment.pose if limb in stance else self.postures.seeded(moment.pose, limb)
        sites = sorted(self._sites(stance, limb, way), key=lambda pair: -pair[0])
        for worth, site in sites[: 2 * SAMPLED_SITES]:
            onto = yield from self._purchase(stance, limb, site)
            places = {**stance, limb: onto}
            samples = (self.postures.find(start, places, limb, v) for v in self._variations(limb))
            pose, cost = min(samples, key=lambda posture: posture.cost)
            if math.isfinite(cost) and self.by_ratio:
                self.poser.place(pose)
                worth += RATIO_WORTH * math.log(ratio(self.poser, limb, onto.bearing_m, way)) - cost
                if limb.is_hand:
                    worth -= 150 / max(
                        float(np.linalg.norm(onto.offer.forces_n[:2], axis=1).mean()), 1
                    )
            if math.isfinite(cost):
                found.append(Option(worth, limb, onto, pose))
            if len(found) == SAMPLED_SITES:
                break
        return sorted(found, key=lambda option: -option.worth)

    def move(self, moment: Moment, option: Option) -> Move | None:
        """None if there is no posture in which the limb can let go."""
        _, limb, onto, arrival = option
        release = Posture(moment.pose, math.inf)
        for along, near in ((0.3, 1.5), (0.3, 0.3), (0.0, 0.0)):
            start = moment.pose + along * (arrival - moment.pose)
            if limb not in moment.supports:
                start = self.postures.seeded(start, limb, moment.pose)
            release = self.postures.find(start, moment.supports, limb, Variation(), near)
            if math.isfinite(release.cost):
                break
        else:
            return None
        self.poser.place(moment.pose)
        reach_m = math.dist(self.poser.at(limb, onto.bearing_m), onto.place_m)
        shift_m, rise_m = (
            math.dist(moment.pose[:3], release.pose[:3]),
            math.dist(release.pose[:3], arrival[:3]),
        )
        shift_s = 0.2 + 0.75 * math.sqrt(shift_m)
        swing_s = max(
            0.36 + (0.5 if limb.is_hand else 0.65) * math.sqrt(reach_m), 1.5 * math.sqrt(rise_m)
        )
        swing_s *= 1 if limb in moment.supports else 1.35
        shift_s, swing_s = np.array([shift_s, swing_s]) * self.random.uniform(0.9, 1.15, 2)
        return Move(limb, onto, release.pose, arrival, shift_s, swing_s)

    def _variations(self, limb: Limb) -> Iterator[Variation]:
        """A reaching hand goes further with its own hip turned in to the wall."""
        yield Variation(turn_rad=-SIDES[limb.side] * TWIST_RAD * limb.is_hand)
        for _ in range(SAMPLED_POSTURES - 1):
            yield Variation(*self.random.normal(0, (0.07, 0.3, 0.4)))

    def _sites(self, stance: Stance, limb: Limb, way: Floats) -> Iterator[tuple[float, Site]]:
        """Those that distances allow, each with what it is worth before a posture is tried."""
        route, places_m, left = self.route, self.route.places_m, self.wall.axes[0]
        at = {each: purchase.place_m for each, purchase in stance.items()}
        apart_m = {each: np.linalg.norm(places_m - place_m, axis=1) for each, place_m in at.items()}
        fits = np.all([gaps_m > APART_M for gaps_m in apart_m.values()], axis=0)
        is_goal, heights_m = (route.numbers == route.goal) & limb.is_hand, places_m[:, 2]
        middle_m = np.mean(list(at.values()), axis=0)
        own_side_m = SIDES[limb.side] * (places_m - middle_m) @ left
        if limb.other in at:
            own_side_m = SIDES[limb.side] * (places_m - at[limb.other]) @ left - WIDE_M / 2
            fits &= own_side_m + WIDE_M / 2 > -CROSSING_M
            fits &= apart_m[limb.other] < (SPAN_M if limb.is_hand else STRIDE_M)
        if limb.is_hand:
            fits &= np.isfinite(route.costs) & np.all(
                [apart_m[f] < STRETCH_M for f in FEET], axis=0
            )
        else:
            lower_m, upper_m = sorted(at[hand][2] for hand in HANDS)
            fits &= heights_m < min(lower_m - CROUCH_M[0], upper_m - CROUCH_M[1])
            fits &= heights_m < at[limb.other][2] + FOOT_RISE_M
        if limb in at:
            gains_m = (places_m - at[limb]) @ way
            fits &= (gains_m > -RETREAT_M) | is_goal
        else:
            fits &= heights_m > FIRST_M[0]
            gains_m = GAINS_M["hand"] - np.abs(heights_m - 1.9) / 2
        most_m = GAINS_M[limb.end]
        worths = GAIN_WORTH * (
            most_m - np.abs(gains_m - most_m) * np.where(gains_m > most_m, 0.3, 1)
        )
        if not self.by_ratio and limb in at:
            worths = -GAIN_WORTH * apart_m[limb]
        worths += TOP_WORTH * is_goal - SIDE_PRICE * (np.abs(own_side_m - WIDE_M / 2) - 0.15).clip(
            0
        )
        return ((float(worths[number]), route.sites[number]) for number in np.flatnonzero(fits))

    def _purchase(self, stance: Stance, limb: Limb, site: Site) -> Work[Purchase]:
        if not limb.is_hand:
            return stepping(self.physique, limb.side, site)
        grasps = yield from self.library.grasps(site, limb.side)
        # The pull will be towards the shoulder, once the body has come up under the hold.
        middle_m = np.mean([purchase.place_m for purchase in stance.values()], axis=0)
        aside_m = float((middle_m - site.lip_m) @ self.wall.axes[0]) + SIDES[limb.side] * 0.2
        pull = unit(self.wall.axes[0] * aside_m + self.wall.out * 0.2 - (0, 0, 0.6)) @ site.axes.T
        likeness = WAYS @ (pull * (MIRROR if limb.side == "R" else 1))
        # It will swing about, so a grasp is judged on every pull, and most on the likeliest.
        odds = np.exp(SURENESS * (likeness - likeness.max()))
        strengths = np.array([grasp.strengths_n for grasp in grasps]).clip(1, MOST_TRUSTED_N)
        worths = np.log(strengths @ odds) + ALIGNED_WORTH * likeness
        return gripping(self.physique, limb.side, site, grasps[int(worths.argmax())])
