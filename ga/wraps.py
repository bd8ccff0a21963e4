"""Undo the jumps that exporters leave in rotation curves, which change no pose on a key but spin
the bone between two."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Bools, Floats

TURN = 2 * np.pi


def whole_turns(angles: Floats, close: Bools) -> Floats:
    """What to add to each angle (keys,) so that none wraps.

    Only steps between `close` keys (keys - 1,) count: a slow full turn is the animator's own. So is
    a step like its neighbours, such as a propeller's.
    """
    steps = np.diff(angles)
    turns = np.round(steps / TURN)
    around = np.r_[np.nan, steps, np.nan]
    steady = np.fmin(np.abs(steps - around[:-2]), np.abs(steps - around[2:])) < np.pi / 2
    wraps = close & ~steady & (np.abs(steps - turns * TURN) < np.pi / 2)
    return -TURN * np.r_[0, np.cumsum(turns * wraps)]


def signs(quaternions: Floats, close: Bools) -> Floats:
    """What to multiply each quaternion (keys, 4) by, so that `close` keys take the short way."""
    flips = close & ((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0)
    return np.cumprod(np.r_[1.0, np.where(flips, -1.0, 1.0)])
