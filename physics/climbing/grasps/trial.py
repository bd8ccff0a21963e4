"""Try a grasp: a lone hand reaches a hold, closes, and is pulled ever harder until it comes off."""

from __future__ import annotations

import math
from typing import NamedTuple

import mujoco
import numpy as np

from ....rigs.arrays import Floats
from ....rigs.rotations import Y
from ..body.anatomy import MUSCLES
from ..body.links import Group
from ..body.physique import Physique
from ..control.fingers import GRIP_GAIN, Fingers
from ..model import DAMPING_S, ROOT, TICK_S, TICK_STEPS, build
from ..sites import Site
from ..wall import Hold, Wall
from .grasp import APPROACH_M, MIRROR, palm_axes
from .synergies import preshaped

APPROACH_STEPS, CLOSE_TICKS = 20, 8
SOFT_M = 0.008  # an open hand may start this far into the hold
HARDEST_N, USUAL_N = 1200.0, 400.0
# One for each tick. A hand mostly bears little, and must not walk itself off the hold then.
PULLS_N = [50.0] * 8 + (HARDEST_N * np.linspace(0.17, 1, 26) ** 1.6).tolist()
# A pull counts as held unless the hand is sliding. Past the other two, the hand is off.
SLIDING_M_S, OFF_M, TWIST_RAD = 0.2, 0.05, 0.7
# The arm behind the hand.
ARM_KG, ARM_N_PER_M, ARM_DRAG_N_S_PER_M = 1.0, 4000.0, 60.0
WRIST_NM = MUSCLES["wrist_flex"].stiffness_nm


class Outcome(NamedTuple):
    held_n: float
    clash_m: float  # how far the open hand would be inside the hold or the wall
    shift_m: float  # how far the hand moved as it took a usual load


class Trial:
    def __init__(
        self, physique: Physique, site: Site, *, mirrored: bool = False, gain: float = GRIP_GAIN
    ) -> None:
        """A right hand's grasp is a left one's on the `mirrored` hold."""
        flip = MIRROR if mirrored else 1
        hold = Hold(site.hold.name, tuple(piece * flip for piece in site.pieces_m()))
        own = (k for k in physique.links if k.group is Group.FINGERS and k.name.endswith("L"))
        wall = Wall((hold,), -site.depth_m * Y, Y.copy())
        model = self.model = build([physique.named["hand.L"], *own], wall, floor=False)
        model.opt.gravity[:] = 0
        model.dof_armature[:ROOT] = np.repeat([ARM_KG, 0.01], 3)
        model.dof_damping[:ROOT] = np.repeat([ARM_DRAG_N_S_PER_M, DAMPING_S * WRIST_NM], 3)
        self.data, self.fingers = mujoco.MjData(model), Fingers(model, physique.hands["L"], gain)
        self.knuckles_m = physique.knuckles_m("L")
        self.lip_m = (site.lip_m - site.edge_m) @ site.axes.T * flip

    def seated(self, angles: Floats, palm: Floats) -> Floats:
        """The palm's place and turns (6,), stopped short where the open hand would touch."""
        axes, clear = self._opened(angles, palm), 1.0
        for share in np.linspace(1, 0, APPROACH_STEPS + 1):
            if self._clash_m(palm[:3] + share * APPROACH_M - axes @ self.knuckles_m) > 0:
                break
            clear = share
        return np.r_[palm[:3] + clear * APPROACH_M, palm[3:]]

    def _opened(self, angles: Floats, palm: Floats) -> Floats:
        axes, fingers = palm_axes(palm[3:]), self.fingers
        mujoco.mj_resetData(self.model, self.data)
        mujoco.mju_mat2Quat(self.model.body_quat[1], axes.ravel())
        self.data.qpos[fingers.dofs] = fingers.targets(preshaped(angles)).clip(*fingers.limits)
        return axes

    def pull(self, angles: Floats, palm: Floats, way: Floats) -> Outcome:
        """`angles` are the fingers'. `palm` is a `Grasp`'s knuckles and turns, end to end."""
        model, data, fingers = self.model, self.data, self.fingers
        axes = self._opened(angles, palm)
        wrist_m = palm[:3] - axes @ self.knuckles_m
        opened, closed = fingers.targets(preshaped(angles)), fingers.targets(angles)
        if (clash_m := self._clash_m(wrist_m)) > SOFT_M:
            return Outcome(0.0, clash_m, 0.0)
        model.jnt_stiffness[:ROOT] = np.repeat([ARM_N_PER_M, WRIST_NM], 3)
        for tick in range(1, CLOSE_TICKS + 1):
            fingers.drive(data, opened + min(tick / (CLOSE_TICKS - 2), 1) * (closed - opened))
            mujoco.mj_step(model, data, TICK_STEPS)
        held_n, shift_m = self._pulled(closed, way, (self.lip_m - wrist_m) @ axes)
        return Outcome(held_n, clash_m, shift_m)

    def _clash_m(self, wrist_m: Floats) -> float:
        self.model.body_pos[1] = wrist_m
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_collision(self.model, self.data)
        return float(-self.data.contact.dist.min(initial=0))

    def _pulled(self, closed: Floats, way: Floats, bearing_m: Floats) -> tuple[float, float]:
        """The pull passes through `bearing_m`, the place in the hand that was on the lip."""
        model, data, held_n, shift_m = self.model, self.data, 0.0, 0.0
        # The arm gives way to the pull, so the fingers bear it all.
        model.jnt_stiffness[:3] = 0
        place_m = data.xpos[1] + data.xmat[1].reshape(3, 3) @ bearing_m
        for pull_n in PULLS_N:
            force_n, before_m = pull_n * way, place_m
            data.qfrc_applied[:] = 0
            mujoco.mj_applyFT(model, data, force_n, 0 * way, place_m, 1, data.qfrc_applied)
            self.fingers.drive(data, closed, force_n)
            mujoco.mj_step(model, data, TICK_STEPS)
            place_m = data.xpos[1] + data.xmat[1].reshape(3, 3) @ bearing_m
            away_m = math.dist(place_m, self.lip_m)
            if not (away_m < OFF_M and math.hypot(*data.qpos[3:ROOT]) < TWIST_RAD):
                break
            if math.dist(place_m, before_m) < SLIDING_M_S * TICK_S:
                held_n = pull_n
                shift_m = max(shift_m, away_m) if pull_n < USUAL_N else shift_m
        return held_n, shift_m
