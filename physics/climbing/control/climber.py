"""The simulated climber, and the controller that carries out a move from any saved moment."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from ....rigs.arrays import Floats
from ..body.physique import Physique
from ..grasps.synergies import preshaped
from ..model import DAMPING_S, ROOT, build, hold_numbers
from ..wall import Wall
from .fingers import GRIP_GAIN, Fingers
from .gaze import Gaze
from .move import OPEN_S, TICK_S, TICK_STEPS, Move
from .poser import PLACE_FIRMNESS, Goal, Poser, Wish
from .purchase import HANDS, Limb, Purchase
from .sharing import needed, share

STATE = mujoco.mjtState.mjSTATE_INTEGRATION
ROOT_FIRMNESS, BACK_FIRMNESS, LIMB_FIRMNESS = (25, 25, 25, 8, 8, 8), 5.0, 1.6
COASTING = 2.0  # how much more the tracked pose keeps to its own course than to the plan's
LOOSE_SWING, FOLD_RAD, RAISED_VIA_M = 18.0, 1.3, np.array([0, -0.3, -0.3])
# The virtual force that brings the pelvis back to its path, for each metre or radian.
RETURN_N = np.array([1200, 1200, 1200, 60, 100, 100])
FOLLOW, HOME_IN, MOST_AIM_OFF_M = 0.08, 0.22, 0.06  # the first two are shares for each tick
SMOOTHED = 0.35
LOAD_S, FIRST_LOAD = 0.3, 0.3
SLIPPED_M, MISSED_M, FALLING_M, FASTEST_RAD_S = 0.04, 0.022, 0.15, 500.0


class Moment(NamedTuple):
    state: Floats  # MuJoCo's
    pose: Floats  # (freedoms,) that the servos are tracking
    speeds: Floats  # of that
    supports: Mapping[Limb, Purchase]
    anchors_m: Mapping[Limb, Floats]  # where the tracked pose has each
    newest: Limb | None  # which bears little weight yet


class Mishap(NamedTuple):
    kind: str  # "slipped", "missed", "fell" or "diverged"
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
        in_back = [name.startswith(("waist", "chest", "head")) for name in self.poser.joints]
        self.firmness = np.r_[ROOT_FIRMNESS, np.where(in_back, BACK_FIRMNESS, LIMB_FIRMNESS)]

    def begin(self, pose: Floats, supports: Mapping[Limb, Purchase]) -> Moment:
        """The only time that the body is put anywhere."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[self.dofs] = pose
        anchors_m = {limb: purchase.place_m for limb, purchase in supports.items()}
        return Moment(self._state(), pose, 0 * pose, supports, anchors_m, None)

    def attempt(self, before: Moment, move: Move, *, to_the_end: bool = False) -> Attempt:
        """It stops at the first mishap, unless it is to go on `to_the_end`."""
        mujoco.mj_setState(self.model, self.data, before.state, STATE)
        mujoco.mj_forward(self.model, self.data)
        run, positions, mishap = _Run(self, before, move), list[Floats](), None
        for tick in range(len(move.times_s)):
            run.control(tick)
            mujoco.mj_step(self.model, self.data, TICK_STEPS)
            positions.append(self.data.qpos.copy())
            mishap = mishap or run.mishap()
            if mishap and (mishap.kind == "diverged" or not to_the_end):
                break
        if not mishap and move.limb and not self._has_hold(move.limb, run.supports[move.limb]):
            mishap = Mishap("missed", move.limb)
        after = Moment(self._state(), run.pose, run.speeds, run.supports, run.anchors_m, move.limb)
        return Attempt(np.array(positions), mishap or after)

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
        return touches and math.dist(self.at(limb, purchase.bearing_m), purchase.place_m) < MISSED_M

    def _state(self) -> Floats:
        state = np.empty(mujoco.mj_stateSize(self.model, STATE))
        mujoco.mj_getState(self.model, self.data, state, STATE)
        return state


class _Run:
    """The controller, through one move."""

    def __init__(self, climber: Climber, before: Moment, move: Move) -> None:
        self.climber, self.move, self.newest = climber, move, before.newest
        self.pose, self.speeds, self.accelerations = before.pose, before.speeds, 0 * before.pose
        self.supports, self.anchors_m = dict(before.supports), dict(before.anchors_m)
        self.wishes, self.loading = move.poses(before.pose), move.ramp(0, LOAD_S)
        self.gaze = Gaze(climber.poser, before.pose, before.speeds)
        self.aim_off_m, self.wish, self.bending = np.zeros(3), before.pose, before.speeds
        if move.limb is None or move.onto is None:
            return
        self.left = before.supports.get(move.limb)
        climber.poser.place(before.pose)
        start_m = climber.poser.at(move.limb, move.onto.bearing_m)
        # A hanging hand comes up close to the chest, to pass the wall.
        shoulder_m = climber.poser.data.xpos[climber.poser.bodies[f"arm.{move.limb.side}"]]
        leaving_m = self.left.approach_m if self.left else shoulder_m + RAISED_VIA_M - start_m
        self.path_m = move.path_m(start_m, leaving_m)
        shift_s, swing_s, landed_s = move.shift_s, move.swing_s, move.landed_s
        self.unloading = move.ramp(0, shift_s - 0.06)
        self.opening = move.ramp(shift_s - OPEN_S / 2, shift_s + OPEN_S)
        self.closing = move.ramp(landed_s - 0.07, landed_s + 0.16)
        self.leaving = move.ramp(shift_s, shift_s + 0.4 * swing_s)
        self.coming = move.ramp(shift_s + 0.35 * swing_s, shift_s + 0.8 * swing_s)
        if not self.left:  # a hanging arm folds on its way up, to pass the wall
            arc = np.sin(np.pi * move.ramp(0.5 * shift_s, landed_s)) ** 2
            self.wishes[:, climber.poser.joints[f"elbow.{move.limb.side}"]] += FOLD_RAD * arc
        self.taking = move.ramp(landed_s - 0.02, move.times_s[-1])

    def control(self, tick: int) -> None:
        climber, poser, data, move = self.climber, self.climber.poser, self.climber.data, self.move
        loads = (
            {self.newest: FIRST_LOAD + (1 - FIRST_LOAD) * self.loading[tick]} if self.newest else {}
        )
        swinging = self._swing(tick, loads) if move.limb else {}
        for limb, purchase in self.supports.items():
            # Tracking where a limb really is keeps the servos from fighting through the wall.
            if limb != move.limb:
                gap_m = climber.at(limb, purchase.bearing_m) - self.anchors_m[limb]
                self.anchors_m[limb] = self.anchors_m[limb] + FOLLOW * gap_m
        goals = {
            k: Goal.of(p)._replace(place_m=self.anchors_m[k]) for k, p in self.supports.items()
        }
        wish = self.gaze.turned(self.wishes[tick], move.onto.place_m if move.onto else None)
        # What the goals have bent away from the plan comes and goes gradually.
        coasting = self.pose + wish - self.wish + 0.7 * self.bending
        blend = (wish + COASTING * coasting) / (1 + COASTING)
        pose = poser.solve(
            self.pose, goals | swinging, Wish(blend, climber.firmness * math.sqrt(1 + COASTING)), 1
        )
        self.bending, self.wish = pose - self.pose - (wish - self.wish), wish
        speeds = (pose - self.pose) / TICK_S
        self.accelerations += SMOOTHED * ((speeds - self.speeds) / TICK_S - self.accelerations)
        needs = needed(poser, speeds, self.accelerations.clip(-30, 30))
        needs[:ROOT] += RETURN_N * (self.pose[:ROOT] - data.qpos[:ROOT])
        sharing = share(poser, needs, self.supports, loads)
        # The servos are stable PD: MuJoCo solves them for the end of each step, with the contacts.
        targets = ((pose + self.pose) / 2 + DAMPING_S * speeds)[ROOT:]
        data.ctrl[climber.motors] = targets + sharing.torques_nm / climber.stiffness
        self.pose, self.speeds = pose, speeds
        for hand, fingers in climber.fingers.items():
            pull_n = -sharing.forces_n[hand] if hand in self.supports else None
            fingers.drive(data, self._finger_targets(tick, hand), pull_n)

    def _swing(self, tick: int, loads: dict[Limb, float]) -> dict[Limb, Goal]:
        """The moving limb's goal. This also takes it out of the supports, and puts it back."""
        move, limb, onto = self.move, self.move.limb, self.move.onto
        assert limb is not None and onto is not None
        time_s = move.times_s[tick]
        if time_s <= move.shift_s:
            loads[limb] = loads.get(limb, 1) * (1 - self.unloading[tick]) ** 2
        elif time_s < move.landed_s:
            self.supports.pop(limb, None)
        else:
            self.supports[limb], loads[limb] = onto, FIRST_LOAD * self.taking[tick]
        leaving, coming = self.leaving[tick], self.coming[tick]
        if not self.taking[tick]:
            # The body sags and sways, so the tracked pose aims off by as much.
            sag_m = self.climber.poser.at(limb, onto.bearing_m) - self.climber.at(
                limb, onto.bearing_m
            )
            change_m = HOME_IN * leaving * (sag_m - self.aim_off_m)
            self.aim_off_m = (self.aim_off_m + change_m).clip(-MOST_AIM_OFF_M, MOST_AIM_OFF_M)
        place_m = self.path_m[tick] + self.aim_off_m
        if time_s > move.shift_s:
            self.anchors_m[limb] = place_m
        elif self.left:
            return {}
        axes, firmness = onto.axes, np.multiply(onto.firmness, coming)
        if self.left and leaving < 1 and not coming:
            axes, firmness = self.left.axes, np.multiply(self.left.firmness, (1 - leaving) ** 2)
        from_ends_m = min(math.dist(self.path_m[tick], self.path_m[end]) for end in (0, -1))
        shyness, exact = min(from_ends_m / 0.1, 1), max(1 - leaving, coming) ** 2
        keeping = LOOSE_SWING + (PLACE_FIRMNESS - LOOSE_SWING) * exact
        if not self.left:
            keeping = LOOSE_SWING / 2 * leaving + PLACE_FIRMNESS * coming**4
        return {
            limb: Goal(
                onto.bearing_m,
                place_m,
                axes,
                firmness * coming if coming else firmness,
                shyness,
                keeping,
            )
        }

    def _finger_targets(self, tick: int, hand: Limb) -> Floats:
        fingers, moves = self.climber.fingers[hand], hand == self.move.limb
        old = self.left if moves else self.supports.get(hand)
        targets = (
            fingers.targets(old.fingers) if old and old.fingers is not None else fingers.relaxed
        )
        if moves and self.move.onto and (new := self.move.onto.fingers) is not None:
            targets = targets + self.opening[tick] * (fingers.targets(preshaped(new)) - targets)
            targets = targets + self.closing[tick] * (fingers.targets(new) - targets)
        return targets

    def mishap(self) -> Mishap | None:
        data = self.climber.data
        if not np.abs(data.qvel).max() < FASTEST_RAD_S:
            return Mishap("diverged")
        for limb, purchase in self.supports.items():
            away_m = math.dist(self.climber.at(limb, purchase.bearing_m), purchase.place_m)
            if away_m > SLIPPED_M:
                return Mishap("missed" if purchase is self.move.onto else "slipped", limb)
        return Mishap("fell") if math.dist(data.qpos[:3], self.pose[:3]) > FALLING_M else None
