"""Whole-body inverse kinematics on a fingerless copy of the climber, which is never simulated."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import mujoco
import numpy as np

from ....rigs.arrays import Floats
from ..body.links import Capsule, Group, Link
from ..body.physique import Physique
from ..model import ROOT, build, levers, moved_by
from ..wall import Wall
from .purchase import LIMBS, Limb, Purchase

PLACE_FIRMNESS = 100.0  # so a centimetre counts as 1
INSIDE_RAD = math.radians(1)  # of each limit
LONGEST_STEP, DAMPING = 0.35, 0.3
NOTICED_M, CLEARANCE_M, CLASH_FIRMNESS = 0.025, 0.018, 120.0
TOUCHING_M = -0.08  # the clearance of a limb that is meant to be on its hold
# The collar rises with the arm.
SHRUG_SHARE, SHRUG_FROM_RAD, SHRUG_FIRMNESS = 0.27, math.radians(-15), 2.5


class Goal(NamedTuple):
    bearing_m: Floats
    place_m: Floats
    axes: Floats
    firmness: Floats | tuple[float, float, float]
    shyness: float = 0.0  # 1 keeps the limb clear of everything, and 0 lets it touch
    place_firmness: float = PLACE_FIRMNESS

    @classmethod
    def of(cls, purchase: Purchase) -> Goal:
        return cls(purchase.bearing_m, purchase.place_m, purchase.axes, purchase.firmness)


class Lean(NamedTuple):
    """A wish that a link's origin lie so far along a way."""

    link: str
    way: Floats
    along_m: float
    firmness: float


class Wish(NamedTuple):
    pose: Floats  # (freedoms,)
    firmness: Floats  # (freedoms,)
    leans: Sequence[Lean] = ()


class Poser:
    """`data` holds the pose that was last solved or placed."""

    def __init__(self, physique: Physique, wall: Wall) -> None:
        links = [_mitten(k, physique) for k in physique.links if k.group is not Group.FINGERS]
        model = self.model = build(links, wall, margin_m=NOTICED_M)
        self.data, self.moves = mujoco.MjData(model), moved_by(model)
        self.bodies = {link.name: model.body(link.name).id for link in links}
        self.joints = {model.joint(dof).name: dof for dof in range(ROOT, model.nv)}
        middle, half = model.jnt_range.mean(axis=1), np.diff(model.jnt_range)[:, 0] / 2
        half = np.where(model.jnt_limited, (half - INSIDE_RAD).clip(0), 1e6)
        self.least, self.most = middle - half, middle + half
        self.torques_nm = model.actuator_forcerange[:, 1].copy()
        self.shape_bodies = model.geom_bodyid.copy()
        self.ends = {limb: self.bodies[limb.link] for limb in LIMBS}
        self._turn, self._spin = np.empty(4), np.empty(3)

    def place(self, pose: Floats) -> None:
        self.data.qpos[:] = pose
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)

    def at(self, limb: Limb, bearing_m: Floats) -> Floats:
        body = self.ends[limb]
        return self.data.xpos[body] + bearing_m @ self.data.xmat[body].reshape(3, 3).T

    def solve(
        self,
        pose: Floats,
        goals: Mapping[Limb, Goal],
        wish: Wish,
        steps: int,
        *,
        wary: bool = True,
        inside_rad: float = 0,
    ) -> Floats:
        """Gauss-Newton steps, each a quadratic program with the limits and clashes as bounds.

        Unless it is `wary`, it looks for no clashes. It keeps `inside_rad` further from the limits.
        """
        clearances_m = self._clearances_m(goals)
        inside = np.minimum(inside_rad, (self.most - self.least) / 2)
        edges = self.least + inside, self.most - inside
        for _ in range(steps):
            self.place(pose)
            rows, errors = self._tasks(goals, wish.leans)
            weights = wish.firmness**2
            hessian = rows.T @ rows + np.diag(weights + DAMPING**2)
            gradient = weights * (pose - wish.pose) - errors @ rows
            low, high = ((edge - pose).clip(-LONGEST_STEP, LONGEST_STEP) for edge in edges)
            apart, short_m = self._clashes(clearances_m) if wary else (None, ())
            step, give = np.zeros(len(pose)), np.zeros(len(pose) + len(short_m))
            give[len(pose) :] = CLASH_FIRMNESS**-2
            soft = (apart, short_m, None, 0 * give, give) if len(short_m) else (None,) * 5
            mujoco.mju_QP(step, None, None, None, hessian, gradient, low, high, *soft)
            pose = pose + step
            if np.abs(step).max() < 0.01:
                break
        self.place(pose)
        return pose

    def miss_m(self, goals: Mapping[Limb, Goal]) -> float:
        """The worst of how far a limb is from its goal, and how deep the body is in anything."""
        gaps = (
            math.dist(self.at(limb, goal.bearing_m), goal.place_m) for limb, goal in goals.items()
        )
        return max(*gaps, self.depth_m(goals))

    def depth_m(self, goals: Mapping[Limb, Goal]) -> float:
        return float(self._clashes(self._clearances_m(goals))[1].max(initial=0)) - CLEARANCE_M

    def twist_rad(self, limb: Limb, axes: Floats) -> Floats:
        """The turn that would bring the limb to these axes, about them."""
        own = self.data.xmat[self.ends[limb]].reshape(3, 3)
        mujoco.mju_mat2Quat(self._turn, (own.T @ axes).ravel())
        mujoco.mju_quat2Vel(self._spin, self._turn, 1.0)
        return self._spin.copy()

    def _tasks(self, goals: Mapping[Limb, Goal], leans: Sequence[Lean]) -> tuple[Floats, Floats]:
        data, count = self.data, 6 * len(goals)
        rows = np.zeros((count + len(leans) + 2, self.model.nv))
        errors = np.empty(len(rows))
        for first, (limb, goal) in zip(range(0, count, 6), goals.items(), strict=True):
            place_m, both = self.at(limb, goal.bearing_m), rows[first : first + 6]
            mujoco.mj_jac(self.model, data, both[:3], both[3:], place_m, self.ends[limb])
            both[:3] *= goal.place_firmness
            both[3:] = (goal.axes * goal.firmness).T @ both[3:]
            errors[first : first + 3] = goal.place_firmness * (goal.place_m - place_m)
            errors[first + 3 : first + 6] = self.twist_rad(limb, goal.axes) * goal.firmness
        if leans:
            bodies = [self.bodies[lean.link] for lean in leans]
            ways, along_m, firmness = map(np.array, list(zip(*leans, strict=True))[1:])
            places_m = data.xpos[bodies]
            rows[count:-2] = firmness[:, None] * levers(data, places_m, ways) * self.moves[bodies]
            errors[count:-2] = firmness * (along_m - (places_m * ways).sum(axis=1))
        for row, side in ((-2, "L"), (-1, "R")):
            shrug, raised = self.joints[f"shrug.{side}"], self.joints[f"arm_raise.{side}"]
            wanted = SHRUG_SHARE * max(data.qpos[raised] - SHRUG_FROM_RAD, 0)
            rows[row, shrug] = SHRUG_FIRMNESS
            errors[row] = SHRUG_FIRMNESS * (wanted - data.qpos[shrug])
        return rows, errors

    def _clearances_m(self, goals: Mapping[Limb, Goal]) -> Floats:
        found = np.full(self.model.nbody, CLEARANCE_M)
        for limb, goal in goals.items():
            body = self.ends[limb]
            found[body] = TOUCHING_M + goal.shyness * (CLEARANCE_M - TOUCHING_M)
            found[body - 1] = CLEARANCE_M * (0.3 + 0.7 * goal.shyness)
        return found

    def _clashes(self, clearances_m: Floats) -> tuple[Floats, Floats]:
        """Rows that part each near pair of shapes, and how much further apart they should be."""
        mujoco.mj_collision(self.model, self.data)
        contact = self.data.contact
        shapes = contact.geom
        first, second = self.shape_bodies[shapes].T
        wanted_m = np.minimum(clearances_m[first], clearances_m[second])
        # Whatever a limb may touch, it stays out of the wall, the floor and the rest of the body.
        is_hard = (shapes[:, 0] == 0) | ((first > 0) & (second > 0))
        wanted_m = np.where(is_hard, wanted_m.clip(0.002), wanted_m)
        short_m = np.where(shapes[:, 0] == 1, wanted_m.clip(0), wanted_m) - contact.dist
        near = short_m > -NOTICED_M
        rows = levers(self.data, contact.pos[near], contact.frame[near, :3])
        return rows * (self.moves[second[near]] - self.moves[first[near]]), short_m[near]


def _mitten(link: Link, physique: Physique) -> Link:
    """A hand gets one shape for its open fingers, and their weight."""
    if not link.name.startswith("hand"):
        return link
    hand = physique.hands[link.name[-1]]
    start_m, end_m = (
        link.origin_m + physique.scale * hand.length_m * (along * hand.along + palm * hand.palm)
        for along, palm in ((0.55, 0), (0.8, 0.08))
    )
    own = (k for k in physique.links if k.group is Group.FINGERS and k.name[-1] == hand.side)
    mass_kg = link.mass_kg + sum(finger.mass_kg for finger in own)
    return replace(link, capsules=(*link.capsules, Capsule(start_m, end_m, 0.02)), mass_kg=mass_kg)
