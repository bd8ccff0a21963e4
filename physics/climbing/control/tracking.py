"""The controller, through one move. It reads the simulation, and sets only the servos."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ....rigs.arrays import Floats
from ..model import DAMPING_S, ROOT, TICK_S, TICK_STEPS
from .move import Move
from .poser import Goal, Wish
from .purchase import Limb, Purchase
from .rehearsal import firmness
from .sharing import Supports, needed
from .swing import FIRST_LOAD, Swing

if TYPE_CHECKING:
    from .climber import Climber, Moment

# The virtual force that brings the pelvis back to its path, for each metre or radian.
RETURN_N = np.array([1200, 1200, 1200, 60, 100, 100])
RETURN_S = 0.1  # its damping, over its stiffness
FOLLOW, HOME_IN = 0.08, 0.22  # shares for each tick
SEATING, MOST_AIM_OFF_M = 0.45, 0.06
STEP_SHARES = np.arange(1, TICK_STEPS + 1)[:, None] / TICK_STEPS
LOAD_S, LIGHT_N = 0.3, 70.0


def anchored(
    supports: Mapping[Limb, Purchase], anchors_m: Mapping[Limb, Floats]
) -> dict[Limb, Goal]:
    return {limb: Goal.of(own)._replace(place_m=anchors_m[limb]) for limb, own in supports.items()}


class Tracker:
    def __init__(
        self, climber: Climber, before: Moment, move: Move, swing: Swing | None, poses: Floats
    ) -> None:
        self.climber, self.swing, self.poses, self.newest = climber, swing, poses, before.newest
        self.supports, self.anchors_m = dict(before.supports), dict(before.anchors_m)
        whole = np.vstack(
            [before.pose - TICK_S * before.speeds, before.pose, poses, 2 * poses[-1] - poses[-2]]
        )
        self.steps = np.diff(whole[1:-1], axis=0)
        bends = np.diff(whole, 2, axis=0)
        self.accelerations = (bends[1:] + bends[:-1]) / (2 * TICK_S**2)
        self.pose, self.aim_off_m = before.pose, np.zeros(3)
        self.firmness = 2 * firmness(climber.poser)
        self.forces_n: dict[Limb, Floats] = {}
        self.sag_m: Floats | None = None
        self.jolt_m_s = 0.0  # how much faster or slower the moving limb goes than it should
        self.loading = FIRST_LOAD + (1 - FIRST_LOAD) * move.ramp(0, LOAD_S)

    def control(self, tick: int) -> Floats:
        """Set the fingers' servos, and give the others' for each step of the tick."""
        climber, swing = self.climber, self.swing
        poser, data = climber.poser, climber.data
        loads = {self.newest: self.loading[tick]} if self.newest else {}
        reaching = {}
        if swing:
            loads[swing.limb] = loads.get(swing.limb, 1) * swing.loads[tick]
            self.supports.pop(swing.limb, None)
            if purchase := swing.bears_on(tick):
                self.supports[swing.limb] = purchase
            if swing.is_off[tick]:
                reaching = {swing.limb: self._aimed(swing, tick)}
        for limb in self.supports.keys() - reaching.keys():
            # Tracking about where a limb really is keeps the servos from fighting through the wall.
            own = self.supports[limb]
            at_m = climber.at(limb, own.bearing_m)
            anchor_m, astray_m = self.anchors_m[limb], own.place_m - at_m
            # One that bears little is not held by friction, and has to be steered.
            free = math.exp(-np.square(self.forces_n.get(limb, LIGHT_N) / LIGHT_N).sum())
            change_m = free * astray_m + (1 - free) * (at_m + SEATING * astray_m - anchor_m)
            self.anchors_m[limb] = anchor_m + FOLLOW * change_m
        goals = anchored(self.supports, self.anchors_m) | reaching
        wish = Wish((self.poses[tick] + self.pose + self.steps[tick]) / 2, self.firmness)
        pose = poser.solve(self.pose + self.steps[tick], goals, wish, 1, wary=False)
        speeds = (pose - self.pose) / TICK_S
        needs = needed(poser, speeds, self.accelerations[tick])
        behind = self.pose - data.qpos[climber.dofs] + RETURN_S * (speeds - data.qvel[climber.dofs])
        needs[:ROOT] += RETURN_N * behind[:ROOT]
        sharing = Supports(poser, self.supports, loads).share(needs)
        # The servos are stable PD: MuJoCo solves them for the end of each step, with the contacts.
        targets = (self.pose + STEP_SHARES * (pose - self.pose) + DAMPING_S * speeds)[:, ROOT:]
        self.pose, self.forces_n = pose, sharing.forces_n
        for hand, fingers in climber.fingers.items():
            held = self.supports.get(hand)
            if swing and swing.limb == hand:
                closed = swing.finger_targets(tick, fingers)
            else:
                closed = fingers.targets(held.fingers if held else None)
            fingers.drive(data, closed, -sharing.forces_n[hand] if held else None)
        return targets + sharing.torques_nm / climber.stiffness

    def _aimed(self, swing: Swing, tick: int) -> Goal:
        """The body sags and sways, so the tracked pose aims off by as much."""
        goal, limb = swing.goal(tick, loose=0), swing.limb
        sag_m = self.climber.poser.at(limb, goal.bearing_m) - self.climber.at(limb, goal.bearing_m)
        self.jolt_m_s = 0.0 if self.sag_m is None else math.dist(sag_m, self.sag_m) / TICK_S
        self.sag_m = sag_m
        if swing.taking[tick] < 0.5:
            change_m = HOME_IN * swing.leaving[tick] * (sag_m - self.aim_off_m)
            self.aim_off_m = (self.aim_off_m + change_m).clip(-MOST_AIM_OFF_M, MOST_AIM_OFF_M)
        self.anchors_m[limb] = goal.place_m + self.aim_off_m
        return goal._replace(place_m=self.anchors_m[limb])
