"""The basin of attraction: which starts lead to a walk. All of them are run at once."""

from __future__ import annotations

import numpy as np

from ..progress import Work
from ..rigs.arrays import Bools, Floats
from .coupling import LONGEST_STEP_S, State, Swing, System

# Just after a strike: the planted leg's angle, and its rate.
ANGLES_RAD, RATES_RAD_S = (0.02, 0.62), (-4.6, -0.1)
SIDE, STEPS = 100, 20
FULL_STEP = 0.5  # of the steady one. The passive walker can shuffle on for hundreds of tiny steps


class Swings(Swing):
    """With the states in one array (8, walkers), since each call into numpy costs more than its
    arithmetic does."""

    def all_advanced(self, states: Floats, by_s: float) -> Floats:
        after = states.copy()
        moving = after if self.oscillator else after[:4]
        k1 = self._all_rates(moving)
        k2 = self._all_rates(moving + by_s / 2 * k1)
        k3 = self._all_rates(moving + by_s / 2 * k2)
        k4 = self._all_rates(moving + by_s * k3)
        moving += by_s / 6 * (k1 + k4 + 2 * (k2 + k3))
        return after

    def _all_rates(self, moving: Floats) -> Floats:
        if self.oscillator:
            return np.array(self.rates(tuple(moving)))
        a, b, da, db = moving
        return np.array((da, db, *self.stance.accelerations(np, a, b, da, db, 0.0)))


def grid(side: int = SIDE) -> tuple[Floats, Floats]:
    """Each start's angle and rate (side x side,)."""
    angles, rates = np.meshgrid(np.linspace(*ANGLES_RAD, side), np.linspace(*RATES_RAD_S, side))
    return angles.ravel(), rates.ravel()


def starts_like(system: System, steady: State, side: int = SIDE) -> State:
    """The grid, with both feet on the ground and the legs' rates in the ratio that `steady` has."""
    (a, da), stance = grid(side), system.walker.stances[0]
    b = -np.arccos((stance.shank * np.cos(a) / stance.other_shank).clip(max=1))
    return system.start(a, b, da, da * steady[3] / steady[2])


def basin(system: System, steady: State) -> Work[Bools]:
    """Which of `starts_like` are still taking full steps at the end."""
    lengths_m = yield from last_steps_m(system, starts_like(system, steady), STEPS)
    return lengths_m > FULL_STEP * system.walker.stances[0].step_m(np, steady[1], steady[0])


def last_steps_m(system: System, starts: State, steps: int) -> Work[Floats]:
    """The length of each start's last step (starts,), or NaN where it falls before that."""
    states, lengths_m = np.array(starts), np.full(len(starts[0]), np.nan)
    walking = np.arange(len(lengths_m))
    for number in range(steps):
        swing = Swings(system, number % 2, np)
        near = _up_to_strikes(swing, system.step_s, states)
        landed = np.isfinite(near[0])
        _, met = swing.located(tuple(near[:, landed]), system.step_s)
        states, walking = np.array(swing.struck(met)), walking[landed]
        yield (number + 1) / steps
    lengths_m[walking] = swing.stance.step_m(np, *met[:2])
    return lengths_m


def _up_to_strikes(swing: Swings, step_s: float, states: Floats) -> Floats:
    """Each one's state (8, walkers) within `step_s` before its strike, or NaN where it falls."""
    near, swinging = np.full_like(states, np.nan), np.arange(states.shape[1])
    state, above_m = states, np.zeros(len(swinging))
    for _ in range(round(LONGEST_STEP_S / step_s)):
        if not len(swinging):
            break
        after = swing.all_advanced(state, step_s)
        below_m = swing.clearance_m(rows := tuple(after))
        striking = swing.strikes(above_m, rows, below_m)
        going = ~striking & swing.upright(rows)
        if not going.all():
            near[:, swinging[striking]] = state[:, striking]
            after, below_m, swinging = (after[:, going], below_m[going], swinging[going])
        state, above_m = after, below_m
    return near
