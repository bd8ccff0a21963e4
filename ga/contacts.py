"""Tell when the bones of any body are planted, from how they move and with no rig map."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats, Ints

# A foot is a bone that is the body's lowest, within this share of its height, this often.
LOWEST, OFTEN = 0.03, 0.05
# A bone is at rest below a share of its usual top speed: one for a foot, which rolls, and one for
# any other, such as a hand on a wall.
FOOT_AT_REST, AT_REST = 0.12, 0.03
STILL, BRISK = 0.05, 0.3  # body heights a second
SETTLING_S = 0.012  # a landing and a lift-off are held as tightly as the stance


class Contacts(NamedTuple):
    feet_down: Bools  # (samples, bones)
    resting: Bools  # (samples, bones) whether a foot or not


def find_contacts(points: Floats, firsts: Ints, seconds: Floats, height: float) -> Contacts:
    """From `points` (samples, points, 3), of which each bone's begin at `firsts`.

    Speed decides, not height: a toe skims the floor in mid-swing, and a floor need not be level.
    """
    velocities = np.gradient(points, seconds, axis=0)
    # The floor under a cycle in place moves as the lowest point usually does.
    floor = np.median(velocities[np.arange(len(points)), points[..., 2].argmin(axis=1)], axis=0)
    speeds = np.minimum.reduceat(np.linalg.norm(velocities - floor, axis=-1), firsts, axis=1)
    top_speed = np.percentile(speeds, 90, axis=0)

    lowest = np.minimum.reduceat(points[..., 2], firsts, axis=1)
    is_foot = (lowest < lowest.min(axis=1, keepdims=True) + LOWEST * height).mean(axis=0) > OFTEN
    down = is_foot & (speeds < np.maximum(FOOT_AT_REST * top_speed, STILL * height))
    resting = down | (top_speed > BRISK * height) & (speeds < AT_REST * top_speed)
    so_far = np.vstack([np.zeros(len(firsts), int), resting.cumsum(axis=0)])
    before, after = seconds.searchsorted([seconds - SETTLING_S, seconds + SETTLING_S])
    return Contacts(down, so_far[after] > so_far[before])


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
