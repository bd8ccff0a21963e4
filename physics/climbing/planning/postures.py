"""Postures that a climber would choose, sampled and checked by statics."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ....rigs.arrays import Floats
from ....rigs.rotations import Z
from ..body.anatomy import SIDES
from ..control.poser import Goal, Lean, Poser, Wish
from ..control.purchase import FEET, HANDS, Limb, Purchase
from ..control.sharing import Supports, needed
from ..model import ROOT
from ..wall import Wall

# Degrees, and how firmly each is wished for: long arms, knees out, and a quiet back.
ON_THE_WALL = {
    "waist_bend": (-2, 3.0),
    "waist_lean": (0, 2.2),
    "waist_turn": (0, 1.8),
    "chest_bend": (0, 3.5),
    "chest_lean": (0, 3.0),
    "head_turn": (0, 2.0),
    "head_nod": (-10, 2.0),
    "shrug": (10, 0.1),
    "arm_raise": (10, 0.15),
    "arm_out": (5, 0.6),
    "arm_inward": (10, 0.7),
    "elbow": (28, 0.85),
    "pronate": (70, 0.2),
    "wrist_flex": (-10, 1.2),
    "wrist_thumbward": (0, 1.8),
    "hip_flex": (35, 0.4),
    "hip_out": (22, 0.4),
    "hip_turnout": (30, 0.7),
    "knee": (35, 0.7),
    "ankle_point": (0, 0.6),
    "ankle_roll": (0, 1.0),
}
CROUCH_DEG = {"knee": 50, "hip_flex": 35, "hip_out": 12, "elbow": -35}
HANGING_ARM = {
    "shrug": 0,
    "arm_raise": -81,
    "arm_out": 5,
    "arm_inward": 35,
    "elbow": 18,
    "pronate": 15,
    "wrist_flex": 0,
    "wrist_thumbward": 0,
}
ROOT_FIRMNESS = (0, 0, 0, 2.5, 3.0, 3.0)
HIPS_OUT_M, HIPS_FIRMNESS, CHEST_OUT_M, OVER_FEET_FIRMNESS = 0.18, 9.0, 0.32, 7.0
STAYING_FIRMNESS, FLOOR_FIRMNESS = 7.0, 8.0
BALANCE, ROCK_M = 0.3, 0.3  # from ankle to toe; and how much higher a foot has e times the say
FOOT_SHARE, HAND_SHARE = 1.0, 0.45  # of the say in where the hips go sideways
SPARE_RAD = math.radians(5)  # at each limit, left for the controller
# The trunk may shift this far sideways and to the wall, where statics finds that easier.
SHIFT_ASIDE_M, SHIFT_IN_M, LEAST_SHIFT_M = 0.2, 0.1, 0.02
SHIFTED, ODDNESS_PRICE = {"pelvis": 14.0, "head": 7.0}, 0.1
SWAY_M, WORST_SWAYED = 0.05, 6.0
# Statics counts on less than the body has, so only the simulation can settle what lies between.
SURE_UNMET, SURE_STRAIN, UNMET, STRAIN = 1.5, 1.0, 5.0, 2.4
MISS_M = 0.015


class Posture(NamedTuple):
    pose: Floats
    cost: float  # infinite if it cannot be reached or held
    is_strained: bool = True


class Variation(NamedTuple):
    aside_m: float = 0.0
    turn_rad: float = 0.0
    crouch: float = 0.0  # 1 sits low on long arms, and -1 stands tall


class Postures:
    def __init__(self, poser: Poser, wall: Wall) -> None:
        self.poser, self.wall, self.left = poser, wall, wall.axes[0]
        kinds = [name.split(".")[0] for name in poser.joints]
        degrees, firmness = np.array([ON_THE_WALL[joint] for joint in kinds]).T
        self.usual = np.r_[np.zeros(ROOT), np.radians(degrees)]
        self.usual[3:5] = wall.heading_rad, -0.8 * wall.overhang_rad
        self.firmness = np.r_[ROOT_FIRMNESS, firmness]
        self.level = np.cross(Z, self.left)
        self.shifts_m = np.array(
            [SHIFT_ASIDE_M * self.left, -SHIFT_ASIDE_M * self.left, -SHIFT_IN_M * self.level]
        )
        self.sways_m = SWAY_M * np.array([self.left, -self.left, self.level])
        self.crouch = np.radians([0] * ROOT + [CROUCH_DEG.get(joint, 0) for joint in kinds])
        self.behind_toes_m = 0.0  # how far the hips are, once it is `standing`
        self.knees = [poser.joints[f"knee.{side}"] for side in SIDES]

    def standing(self, hips_m: Floats, supports: Mapping[Limb, Purchase]) -> Floats:
        pose: Floats = np.zeros(len(self.usual))
        firmness = np.full(len(pose), 3.0)
        pose[:3], pose[self.knees], firmness[2] = hips_m, 0.1, 0
        self._hang_arms(pose, firmness, supports)
        poser, goals, toes_m = self.poser, _goals(supports), supports[FEET[0]].place_m
        pose = poser.solve(pose, goals, Wish(pose, firmness), 10)
        ankle_m = poser.data.xpos[poser.ends[FEET[0]]]
        # It starts at rest, with its weight a little ahead of its ankles.
        over_m = ankle_m + BALANCE * (toes_m - ankle_m)
        along_m = (pose[:3] + over_m - poser.data.subtree_com[1]) @ self.level
        self.behind_toes_m = float(along_m - toes_m @ self.level)
        wish = Wish(pose, firmness, [Lean("pelvis", self.level, along_m, 60)])
        return poser.solve(pose, goals, wish, 10)

    def find(
        self,
        start: Floats,
        places: Mapping[Limb, Purchase],
        free: Limb | None,
        variation: Variation,
        near: float = 0.0,
    ) -> Posture:
        """With every limb in its place, but no weight on `free`. `near` holds it to `start`."""
        supports = {limb: purchase for limb, purchase in places.items() if limb != free}
        wish = self._wish(places, supports, variation)
        # It does not sink to sit low, but it does not rise either.
        if free and variation.crouch > 0:
            stay = Lean("pelvis", Z, start[2], STAYING_FIRMNESS * variation.crouch)
            wish = wish._replace(leans=[*wish.leans, stay])
        if near:
            held = np.square(near * np.r_[6, 6, 6, np.ones(len(start) - 3)])
            weights = wish.firmness**2 + held
            wish = Wish(
                wish.pose + held / weights * (start - wish.pose), np.sqrt(weights), wish.leans
            )
        poser, goals = self.poser, _goals(places)
        pose = poser.solve(start, goals, wish, 14, inside_rad=SPARE_RAD)
        if poser.miss_m(goals) > MISS_M:
            return Posture(pose, math.inf)
        plain = self._judged(pose, goals, supports)
        shift_m = Supports(poser, supports).easier_m(needed(poser), self.shifts_m)
        if np.linalg.norm(shift_m) < LEAST_SHIFT_M:
            return plain
        leans = [
            Lean(link, way, (poser.data.xpos[poser.bodies[link]] + shift_m) @ way, firmness)
            for link, firmness in SHIFTED.items()
            for way in (self.left, self.level)
        ]
        leans += [lean for lean in wish.leans if lean.way is Z]
        pose = poser.solve(pose, goals, wish._replace(leans=leans), 8, inside_rad=SPARE_RAD)
        shifted = self._judged(pose, goals, supports) if poser.miss_m(goals) <= MISS_M else plain
        return min(plain, shifted, key=lambda posture: posture.cost)

    def _judged(
        self, pose: Floats, goals: Mapping[Limb, Goal], supports: Mapping[Limb, Purchase]
    ) -> Posture:
        poser = self.poser
        needs, offered = needed(poser), Supports(poser, supports)
        sharing = offered.share(needs)
        if sharing.unmet > UNMET or sharing.strain > STRAIN:
            return Posture(pose, math.inf)
        # On three holds in a line, the least sway swings the body open like a door.
        swayed = (
            offered.share(needs + sway).effort for sway in offered.shifted(needs, self.sways_m)
        )
        effort = np.mean([sharing.effort, *(min(each, WORST_SWAYED) for each in swayed)])
        twists = [poser.twist_rad(limb, goal.axes) * goal.firmness for limb, goal in goals.items()]
        odd = ((pose - self.usual) * self.firmness)[3:]
        cost = float(effort + ODDNESS_PRICE * (odd @ odd + np.square(twists).sum()))
        return Posture(pose, cost, sharing.unmet > SURE_UNMET or sharing.strain > SURE_STRAIN)

    def _wish(
        self,
        places: Mapping[Limb, Purchase],
        supports: Mapping[Limb, Purchase],
        variation: Variation,
    ) -> Wish:
        pose, firmness, out = self.usual.copy(), self.firmness.copy(), self.wall.out
        pose[3] += variation.turn_rad
        pose += variation.crouch * self.crouch
        self._hang_arms(pose, firmness, places)
        # The hips rock over the higher foot, which is the one that can push.
        feet_m = np.mean([supports[foot].place_m[2] for foot in FEET if foot in supports])
        says = [
            HAND_SHARE
            if limb.is_hand
            else FOOT_SHARE * math.exp((own.place_m[2] - feet_m) / ROCK_M)
            for limb, own in supports.items()
        ]
        middle_m = np.average([p.place_m for p in supports.values()], axis=0, weights=says)
        leans = [
            Lean("pelvis", self.left, middle_m @ self.left + variation.aside_m, OVER_FEET_FIRMNESS)
        ]
        on_floor = [foot for foot in FEET if foot in supports and supports[foot].site is None]
        for foot in on_floor:
            for joint in ("hip_flex", "hip_out", "hip_turnout", "knee"):
                pose[self.poser.joints[f"{joint}.{foot.side}"]] = 0.1 * (joint == "knee")
        if on_floor:
            toes_m = np.mean([supports[foot].place_m for foot in on_floor], axis=0)
            pose[4] = 0
            over_m = float(toes_m @ self.level) + self.behind_toes_m
            leans.append(Lean("pelvis", self.level, over_m, FLOOR_FIRMNESS * len(on_floor) ** 2))
        else:
            face_m = float(self.wall.point_m @ out)
            leans.append(Lean("pelvis", out, face_m + HIPS_OUT_M, HIPS_FIRMNESS))
            leans.append(Lean("head", out, face_m + CHEST_OUT_M, HIPS_FIRMNESS / 3))
        return Wish(pose, firmness, leans)

    def _hang_arms(self, pose: Floats, firmness: Floats, places: Mapping[Limb, Purchase]) -> None:
        for hand in (hand for hand in HANDS if hand not in places):
            dofs = [self.poser.joints[f"{joint}.{hand.side}"] for joint in HANGING_ARM]
            pose[dofs], firmness[dofs] = np.radians(list(HANGING_ARM.values())), 2.0

    def seeded(self, pose: Floats, limb: Limb, like: Floats | None = None) -> Floats:
        """With the limb as in another pose, or as it usually is on the wall, to solve from."""
        poser = self.poser
        own = poser.moves[poser.ends[limb]] > poser.moves[poser.bodies["chest"]]
        return np.where(own, self.usual if like is None else like, pose)


def _goals(places: Mapping[Limb, Purchase]) -> dict[Limb, Goal]:
    return {limb: Goal.of(purchase) for limb, purchase in places.items()}
