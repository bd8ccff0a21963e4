"""The simulated climber, which can try a move from any saved moment."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from ....rigs.arrays import Floats
from ..body.physique import Physique
from ..model import ROOT, TICK_S, build, hold_numbers
from ..wall import Wall
from .fingers import GRIP_GAIN, Fingers
from .move import Move
from .poser import Poser
from .purchase import HANDS, Limb, Purchase
from .rehearsal import rehearse
from .swing import Swing
from .tracking import Tracker, anchored

STATE = mujoco.mjtState.mjSTATE_INTEGRATION
CREPT_M, SNAGGED_M_S = 0.025, 1.4  # the second is a limb catching on something, or springing free
SLIPPED_M, MISSED_M, FALLING_M, FASTEST_RAD_S = 0.036, 0.02, 0.15, 500.0


class Moment(NamedTuple):
    state: Floats  # MuJoCo's
    pose: Floats  # (freedoms,) that the servos are tracking
    speeds: Floats  # of that
    supports: Mapping[Limb, Purchase]
    anchors_m: Mapping[Limb, Floats]  # where the tracked pose has each
    newest: Limb | None  # which bears little weight yet
    is_loose: bool = False  # a limb has crept so far that it may soon come off


class Mishap(NamedTuple):
    kind: str  # "blocked", "slipped", "missed", "fell" or "diverged"
    limb: Limb | None = None


class Attempt(NamedTuple):
    positions: Floats  # (ticks, freedoms) of the whole model
    after: Moment | Mishap


class Climber:
    def __init__(self, physique: Physique, wall: Wall, grip_gain: float = GRIP_GAIN) -> None:
        model = self.model = build(physique.links, wall)
        self.data, self.poser = mujoco.MjData(model), Poser(physique, wall)
        self.dofs = np.array([*range(ROOT), *(model.joint(name).id for name in self.poser.joints)])
        self.motors = self.dofs[ROOT:] - ROOT
        self.stiffness = model.actuator_gainprm[self.motors, 0]
        self.fingers = {h: Fingers(model, physique.hands[h.side], grip_gain) for h in HANDS}
        self.ends = {limb: model.body(limb.link).id for limb in self.poser.ends}
        numbers = hold_numbers(wall)
        self.holds = np.r_[numbers, np.full(model.ngeom - len(numbers), -1)]

    def begin(self, pose: Floats, supports: Mapping[Limb, Purchase]) -> Moment:
        """The only time that the body is put anywhere."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[self.dofs] = pose
        anchors_m = {limb: purchase.place_m for limb, purchase in supports.items()}
        return Moment(self._state(), pose, 0 * pose, supports, anchors_m, None)

    def resume(self, moment: Moment) -> None:
        mujoco.mj_setState(self.model, self.data, moment.state, STATE)
        mujoco.mj_forward(self.model, self.data)

    def attempt(self, before: Moment, move: Move) -> Attempt:
        """It stops at the first mishap."""
        self.poser.place(before.pose)
        limb, onto, positions, swing = move.limb, move.onto, list[Floats](), None
        if limb and onto:
            swing = Swing(self.poser, move, limb, before.supports.get(limb), onto)
        goals = anchored(before.supports, before.anchors_m)
        poses = rehearse(self.poser, before.pose, before.speeds, goals, move, swing)
        if poses is None:
            return Attempt(np.empty((0, self.model.nq)), Mishap("blocked", limb))
        self.resume(before)
        tracker, mishap = Tracker(self, before, move, swing, poses), None
        for tick in range(len(poses)):
            try:
                for targets in tracker.control(tick):
                    self.data.ctrl[self.motors] = targets
                    mujoco.mj_step(self.model, self.data)
            except mujoco.FatalError:
                return Attempt(np.array(positions), Mishap("diverged"))
            positions.append(self.data.qpos.copy())
            if mishap := self._mishap(tracker, onto):
                break
        if not mishap and limb and onto and not self._has_hold(limb, onto):
            mishap = Mishap("missed", limb)
        astray_m = max(self._astray_m(*pair) for pair in tracker.supports.items())
        held = tracker.supports, tracker.anchors_m, limb, astray_m > CREPT_M
        after = Moment(self._state(), tracker.pose, (poses[-1] - poses[-2]) / TICK_S, *held)
        return Attempt(np.array(positions), mishap or after)

    def _mishap(self, tracker: Tracker, onto: Purchase | None) -> Mishap | None:
        if not np.abs(self.data.qvel).max() < FASTEST_RAD_S:
            return Mishap("diverged")
        if tracker.swing and tracker.jolt_m_s > SNAGGED_M_S:
            return Mishap("blocked", tracker.swing.limb)
        for limb, purchase in tracker.supports.items():
            if self._astray_m(limb, purchase) > SLIPPED_M:
                return Mishap("missed" if purchase is onto else "slipped", limb)
        is_falling = math.dist(self.data.qpos[:3], tracker.pose[:3]) > FALLING_M
        return Mishap("fell") if is_falling else None

    def at(self, limb: Limb, bearing_m: Floats) -> Floats:
        body = self.ends[limb]
        return self.data.xpos[body] + self.data.xmat[body].reshape(3, 3) @ bearing_m

    def _has_hold(self, limb: Limb, purchase: Purchase) -> bool:
        assert purchase.site is not None
        shapes = self.data.contact.geom
        on_hold = shapes[(self.holds[shapes] == purchase.site.number).any(axis=1)].max(axis=1)
        if limb.is_hand:
            touches = self.fingers[limb].is_finger[on_hold].any()
        else:
            touches = (self.model.geom_bodyid[on_hold] == self.ends[limb]).any()
        return touches and self._astray_m(limb, purchase) < MISSED_M

    def _astray_m(self, limb: Limb, purchase: Purchase) -> float:
        """Along a hold's edge there is room to spare, so that way counts for less."""
        off_m = self.at(limb, purchase.bearing_m) - purchase.place_m
        return math.hypot(
            *(off_m if purchase.site is None else purchase.site.axes @ off_m * (0.6, 1, 1.4))
        )

    def _state(self) -> Floats:
        state = np.empty(mujoco.mj_stateSize(self.model, STATE))
        mujoco.mj_getState(self.model, self.data, state, STATE)
        return state
