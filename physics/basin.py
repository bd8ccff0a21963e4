"""The basin of attraction: which starts lead to a walk. All of them are run at once."""

from __future__ import annotations

import numpy as np

from ..progress import Work
from ..rigs.arrays import Floats
from .coupling import LONGEST_STEP_S, State, Swing, System


def last_steps_m(system: System, starts: State, steps: int) -> Work[Floats]:
    """The length of each start's last step (starts,), or NaN where it falls before that."""
    states, lengths_m = np.array(starts), np.full(len(starts[0]), np.nan)
    walking = np.arange(len(lengths_m))
    for number in range(steps):
        swing = Swing(system, number % 2, np)
        near = _up_to_strikes(swing, system.step_s, states)
        landed = np.isfinite(near[0])
        _, met = swing.located(tuple(near[:, landed]), system.step_s)
        states, walking = np.array(swing.struck(met)), walking[landed]
        yield (number + 1) / steps
    lengths_m[walking] = swing.stance.step_m(np, *met[:2])
    return lengths_m


def _up_to_strikes(swing: Swing, step_s: float, states: Floats) -> Floats:
    """Each one's state (8, walkers) within `step_s` before its strike, or NaN where it falls."""
    near, swinging = np.full_like(states, np.nan), np.arange(states.shape[1])
    state, above_m = tuple(states), np.zeros(len(swinging))
    for _ in range(round(LONGEST_STEP_S / step_s)):
        if not len(swinging):
            break
        after = swing.advanced(state, step_s)
        below_m = swing.clearance_m(after)
        striking = swing.strikes(above_m, after, below_m)
        going = ~striking & swing.upright(after)
        if not going.all():
            near[:, swinging[striking]] = np.array(state)[:, striking]
            after, below_m, swinging = (
                tuple(np.array(after)[:, going]),
                below_m[going],
                swinging[going],
            )
        state, above_m = after, below_m
    return near
