"""Whole-body inverse kinematics: where to stand, and how to bend, to put a hand on a grip.

The trunk and legs take one of a table of postures, each within the joints' limits and balanced over
the feet, and the arm is solved exactly from there. The easiest that touches nothing is chosen.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats, Ints
from ...rigs.rig import Rig
from ...rigs.rotations import Z, about
from ..acting.arm import Arm
from ..acting.figure import Figure
from ..acting.posture import UPRIGHT, Posture, bent, hips_m, knee
from ..grasping.grips import Grip
from ..solids import boxed, corners_near, distances_m
from ..world import Shift, Stand, Thing
from .loads import Joints, Lift
from .stoops import KNEE_RADIUS, bulk, stoops, trunk_m

BENDS_DEG, SQUATS, TWISTS_DEG = (
    (0, 6, 13, 21, 30, 40, 50, 60, 70, 80, 92, 105),
    (0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.88, 1),
    (-28, -10, 0, 10, 28),
)
SEATED_BEND_DEG = 50
STOOP_DEG = 55  # with a load, a person would rather squat than bend further than this
# The arm's length in use, as a share: the least, the easiest, and the most that leaves it slack.
FOLDED, EASY, STRETCHED = 0.42, 0.8, 0.945
ARM_RADIUS, ELBOW_ROOM = 0.04, 0.42  # in hip heights
MOST_TRIED = 10  # postures, at one stand


class Site(NamedTuple):
    """One way to have the hands on a thing."""

    grips: tuple[Grip, ...]  # the leading hand first
    heading_rad: float  # from which it is neared
    thing: Thing  # as it lies then
    shift: Shift  # that brings it there


class Reach(NamedTuple):
    site: Site
    stand: Stand
    posture: Floats  # on top of any seated one
    joints: Joints
    cost: float


def body_of(stand: Stand) -> Shift:
    """From the body's frame to character space."""
    return Shift(about(Z, stand.heading_rad), stand.place_m)


class Postures:
    """The table for a body that stands, or that sits in the `seated` posture."""

    def __init__(self, rig: Rig, arms: Mapping[str, Arm], seated: Floats | None = None) -> None:
        self.rig, self.arms, self.is_seated = rig, arms, seated is not None
        bends = [bend for bend in BENDS_DEG if seated is None or bend <= SEATED_BEND_DEG]
        grid = np.meshgrid(bends, SQUATS if seated is None else [0.0], TWISTS_DEG)
        bend, squat, twist = (values.ravel() for values in grid)
        self.costs = ((bend - 8) / 58) ** 2 + 0.002 * bend + 1.9 * squat + 0.6 * squat**2
        self.costs += (twist / 55) ** 2 + 0.03 * (65 * squat - bend).clip(0)  # or it would sit back
        self.twisted, self.stoops = twist != 0, ((bend - STOOP_DEG).clip(0) / 40) ** 2
        bend, twist = np.radians(bend), np.radians(twist)
        if seated is None:
            self.values = stoops(rig, bend, squat, twist)
        else:
            self.values = Posture(0, 0, 0.6 * bend, 0.4 * bend, twist).values
        opening = UPRIGHT if seated is None else seated
        self.figure = bent(rig, Figure.at_rest(rig.skeleton, len(bend)), opening + self.values)
        self.hips_m, self.trunk_m = hips_m(rig, self.figure), trunk_m(rig, self.figure)
        self._balls_m, self._radii_m = bulk(rig, self.figure, standing=seated is None)

    def easiest(
        self, site: Site, stands: Sequence[Stand], lift: Lift, things: Iterable[Thing]
    ) -> Reach | None:
        """Among these stands, clear of these things."""
        if not stands:
            return None
        bodies = Shift(
            about(Z, np.array([[stand.heading_rad] for stand in stands])),
            np.array([[stand.place_m] for stand in stands]),
        )
        reach_m = 1.6 * self.rig.hip_height_m
        near_m = corners_near(things, site.thing.centre_m - reach_m, site.thing.centre_m + reach_m)
        to_body, costs = bodies.undone(), self.costs + self._cramp(site, bodies, near_m)[:, None]
        costs += self.stoops * lift.load_kg / (0.15 * lift.body_kg)
        costs[:, self.twisted] += math.inf if len(site.grips) > 1 else 0
        wrists = [to_body.after(Shift(grip.turn, grip.wrist_m)) for grip in site.grips]
        for grip, wrist in zip(site.grips, wrists, strict=True):
            arm = self.arms[grip.side]
            used = np.linalg.norm(wrist.move_m - self.figure.head(arm.bones[0]), axis=-1)
            used /= arm.length_m
            costs += np.where(
                (used < FOLDED) | (used > STRETCHED), math.inf, 4 * (used - EASY) ** 2
            )
        where, how = np.nonzero(np.isfinite(costs))
        if not len(where):
            return None

        costs, limbs = costs[where, how], []
        for grip, wrist in zip(site.grips, wrists, strict=True):
            arm, hand = self.arms[grip.side], Shift(wrist.turn[where, 0], wrist.move_m[where, 0])
            shoulder_m = self.figure.head(arm.bones[0])[how]
            elbow_m = arm.elbow_m(shoulder_m, hand)
            strain = arm.wrist_strain(shoulder_m, elbow_m, hand)
            costs += np.where(strain > 1, math.inf, 0.6 * strain**2)
            limbs.append((shoulder_m, elbow_m, hand.move_m))
            costs += 30 * self._into_leg(grip.side, how, limbs[-1])
        load_m = to_body.of(load_point_m(site))[where, 0]
        joints = Joints(self.hips_m[how], self.trunk_m[how], *limbs[0], load_m)
        efforts = lift.efforts(joints)
        costs += 2 * (efforts**2).sum(axis=1) + 50 * (efforts.max(axis=1) > 1)

        for tried in _in_batches(costs, where):
            body = bodies.take(where[tried])
            clear = self._are_clear(
                near_m, body, how[tried], [[j[tried] for j in arm] for arm in limbs]
            )
            if len(clear):
                best = tried[clear[0]]
                chosen = Joints(*(joint[best] for joint in joints))
                return Reach(site, stands[where[best]], self.values[how[best]], chosen, costs[best])
        return None

    def _cramp(self, site: Site, bodies: Shift, near_m: Floats) -> Floats:
        """The cost, at each stand, of having too little room to bring a hand up from the side."""
        grip, hip_m = site.grips[0], self.rig.hip_height_m
        if self.is_seated:
            return np.zeros(len(bodies.turn))
        beside_m = bodies.of(self.rig.skeleton.head(self.arms[grip.side].bones[0]))[:, 0]
        beside_m[:, 2] = grip.wrist_m[2] - 0.08 * hip_m
        room = distances_m(near_m, beside_m) / hip_m
        return 0.5 * ((ELBOW_ROOM - room).clip(0) / 0.15) ** 2

    def _into_leg(self, leg: str, how: Ints, arm_m: Sequence[Floats]) -> Floats:
        """How deep an arm is in the leg of its side, in hip heights."""
        roles = self.rig.map.leg_roles[leg]
        bones = roles["upper"], knee(self.rig, leg), roles["foot"]
        leg_m = _beads([self.figure.head(bone)[how] for bone in bones])
        apart = np.linalg.norm(_beads(arm_m)[:, :, None] - leg_m[:, None], axis=-1)
        girths = np.linspace(1.4, 0.6, leg_m.shape[1]) * KNEE_RADIUS + ARM_RADIUS
        return (girths - apart / self.rig.hip_height_m).max(axis=(1, 2)).clip(0)

    def _are_clear(
        self, near_m: Floats, body: Shift, how: Ints, limbs: Sequence[Sequence[Floats]]
    ) -> Ints:
        balls_m, radii_m = [self._balls_m[how]], [self._radii_m]
        for joints_m in limbs:
            balls_m.append(_beads(joints_m))
            radii_m.append(np.full(balls_m[-1].shape[1], ARM_RADIUS * self.rig.hip_height_m))
            radii_m[-1][-1] /= 2  # a wrist may lie close over a table
        points_m, radius_m = body.of(np.hstack(balls_m)), np.concatenate(radii_m)
        flat_m = points_m.reshape(-1, 3)
        low_m, high_m = flat_m.min(axis=0) - radius_m.max(), flat_m.max(axis=0) + radius_m.max()
        gaps_m = distances_m(boxed(near_m, low_m, high_m), flat_m).reshape(len(how), -1)
        return np.flatnonzero((gaps_m >= radius_m).all(axis=1))


def load_point_m(site: Site) -> Floats:
    """Where the leading hand bears the weight."""
    lead, centre_m = site.grips[0], site.thing.centre_m
    if len(site.grips) == 1:
        return centre_m
    return centre_m + (lead.wrist_m - site.grips[1].wrist_m) / 2


def _beads(joints_m: Sequence[Floats]) -> Floats:
    """Points (poses, points, 3) along a limb, ending with its last joint."""
    along = np.linspace(0.2, 1, 5)[:, None]
    return np.hstack([a[:, None] + along * (b - a)[:, None] for a, b in pairwise(joints_m)])


def _in_batches(costs: Floats, stands: Ints) -> Iterator[Ints]:
    """The few easiest of all, and then a spread of the rest at each stand."""
    order = np.argsort(costs)[: np.isfinite(costs).sum()]
    if len(order):
        yield order[:3]
        own = (order[stands[order] == stand] for stand in np.unique(stands[order]))
        rest = np.concatenate(
            [some[:: 1 + len(some) // (2 * MOST_TRIED)][:MOST_TRIED] for some in own]
        )
        rest = rest[np.argsort(costs[rest])]
        yield from np.array_split(rest, 1 + len(rest) // 16)
