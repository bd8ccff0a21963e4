"""The moves that are worth trying from a stance, best first."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ....progress import Work
from ....rigs.arrays import Floats, unit
from ..body.anatomy import SIDES
from ..body.physique import Physique
from ..control.climber import Moment
from ..control.move import Move, pace_s
from ..control.purchase import (
    FEET,
    HANDS,
    LIMBS,
    MOST_TRUSTED_N,
    Limb,
    Purchase,
    Stance,
    gripping,
    stepping,
)
from ..grasps.grasp import MIRROR, WAYS
from ..grasps.library import Library
from ..sites import Site
from .postures import Posture, Postures, Variation
from .ratio import need, ratio
from .reach import in_reach
from .route import Route

SAMPLED_SITES, SAMPLED_POSTURES = 3, 3
RATIO_WORTH, WEAK_N = 0.35, 150.0  # a grasp as weak as the second is worth 1 less
SURENESS, ALIGNED_WORTH = 5.0, 1.5
REACHING, STEPPING, SPREAD = Variation(0, -0.45, -0.3), Variation(0, 0, 1), (0.07, 0.3, 0.5)
EASY = 1.8  # a posture that costs no more is taken at once
RELEASES = ((0.3, 1.5), (0.3, 0.3), (0.0, 0.0))  # how far along, and how firmly kept to that
LEAN_M, ONWARD_NEAR = 0.03, 0.9
UNEVEN, CAREFUL = (0.85, 1.2), 1.35  # multiples of a move's time


class Option(NamedTuple):
    worth: float
    limb: Limb
    onto: Purchase
    arrival: Floats
    is_rash: bool  # it gains nothing, or statics doubts that it can be held
    is_careful: bool = False  # it has failed once, and is to be tried more slowly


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
        """Without `by_ratio`, the limbs take turns, and no posture is preferred for its ratio."""
        self.physique, self.postures, self.route, self.library = physique, postures, route, library
        self.poser, self.wall, self.by_ratio = postures.poser, postures.wall, by_ratio
        self.random, self.is_wandering = np.random.default_rng(seed), False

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
            next_ = turns.index(moment.newest or FEET[0]) + 1
            return [*turns[next_:], *turns[:next_]]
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
        for worth, site, gains in in_reach(self.route, self.wall, stance, limb, way)[
            : 2 * SAMPLED_SITES
        ]:
            onto = yield from self._purchase(stance, limb, site)
            pose, cost, is_strained = self._arrival(start, {**stance, limb: onto}, limb)
            if not math.isfinite(cost):
                continue
            if self.by_ratio:
                self.poser.place(pose)
                worth += RATIO_WORTH * math.log(ratio(self.poser, limb, onto.bearing_m, way))
            if limb.is_hand:
                worth -= WEAK_N / np.linalg.norm(onto.offer.forces_n[:2], axis=1).mean().clip(1)
            found.append(Option(worth - cost, limb, onto, pose, is_strained or not gains))
            if len(found) == SAMPLED_SITES:
                break
        return sorted(found, key=lambda option: -option.worth)

    def move(self, moment: Moment, option: Option) -> Move | None:
        """None if there is no posture in which the limb can let go."""
        limb, onto, arrival = option.limb, option.onto, option.arrival
        releases = []
        # It is best to let go on the way to the next posture, and else wherever is steadiest.
        for along, near in RELEASES[option.is_careful :]:
            start: Floats = moment.pose + along * (arrival - moment.pose)
            if limb not in moment.supports:
                start = self.postures.seeded(start, limb, moment.pose)
            releases.append(
                self.postures.find(
                    start, moment.supports, limb, Variation(crouch=0.5 * bool(near)), near
                )
            )
            if not releases[-1].is_strained:
                break
        release, cost, _ = min(releases, key=lambda posture: (posture.is_strained, posture.cost))
        if not math.isfinite(cost):
            return None
        self.poser.place(moment.pose)
        reach_m = math.dist(self.poser.at(limb, onto.bearing_m), onto.place_m)
        times_s = pace_s(limb, reach_m, moment.pose, release, arrival)
        times_s *= self.random.uniform(*UNEVEN, 2) * (CAREFUL if option.is_careful else 1)
        times_s[1] *= 1 if limb in moment.supports else CAREFUL
        places, onto_it = (
            {**moment.supports, limb: onto},
            Variation(SIDES[limb.side] * LEAN_M, 0, 0.3),
        )
        onward, _, is_strained = self.postures.find(arrival, places, None, onto_it, ONWARD_NEAR)
        onward = arrival if is_strained or option.is_careful else onward
        return Move(limb, onto, release, arrival, onward, *times_s)

    def _arrival(self, start: Floats, places: Stance, limb: Limb) -> Posture:
        """Feet go up under long arms. The legs then push, and a hand reaches with its own hip
        turned in to the wall. Where that is a strain, other postures are sampled."""
        style = (
            REACHING._replace(turn_rad=SIDES[limb.side] * REACHING.turn_rad)
            if limb.is_hand
            else STEPPING
        )
        if self.is_wandering:
            style = Variation(*self.random.normal(style, SPREAD))
        samples = [self.postures.find(start, places, limb, style)]
        while len(samples) < SAMPLED_POSTURES and all(
            p.is_strained or p.cost > EASY for p in samples
        ):
            variation = Variation(*self.random.normal(0, SPREAD) * (len(samples) > 1))
            samples.append(self.postures.find(start, places, limb, variation))
        return min(samples, key=lambda posture: (posture.is_strained, posture.cost))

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
