"""Tell when the bones of any body are planted, from how they move and with no rig map."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..rigs.arrays import Bools, Floats

# In body heights: a foot comes this near the floor, and is down this near its own lowest.
FOOT_HEIGHT, TOUCH = 0.04, 0.01
# A bone is at rest below this share of its usual top speed, if that is over this many heights a
# second. That finds a foot on a stair, or a hand on a wall.
RESTING, MOVER = 0.04, 0.3


def on_floor(lowest: Floats, height: float) -> Bools:
    """From the height of each bone's lowest point (samples, bones). It holds on a treadmill."""
    own_floor = np.percentile(lowest, 5, axis=0)
    is_foot = own_floor < own_floor.min() + FOOT_HEIGHT * height
    return is_foot & (lowest < own_floor + TOUCH * height)


def at_rest(speeds: Floats, height: float) -> Bools:
    """From the speed of each bone's stillest point (samples, bones)."""
    brisk = np.percentile(speeds, 90, axis=0)
    return (brisk > MOVER * height) & (speeds < RESTING * brisk)


def by_foot(down: Bools, parents: Sequence[int]) -> Bools:
    """Contacts (samples, feet), with a foot's toes counted as the foot. Parents come first."""
    feet: dict[int, int] = {}
    for bone in np.flatnonzero(down.any(axis=0)).tolist():
        feet[bone] = feet.get(parents[bone], bone)
    columns = [
        down[:, [bone for bone in feet if feet[bone] == foot]].any(axis=1)
        for foot in sorted(set(feet.values()))
    ]
    return np.array(columns, bool).reshape(-1, len(down)).T
