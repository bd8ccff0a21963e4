"""Which gait a step is in. Each rule reads a few neighbours, so one odd touch changes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple, TypeVar

import numpy as np

from ..cpg.gaits import LIMP
from ..motion.treading.footwork import PAUSE_S, TOGETHER_S
from .profile import Profile, gait_identity
from .recording import Calibration

REACH = 3  # the steps to either side that can bear on a gait
# The paper names G under 0.5 and over 0.8. The gap is split, and a hop holds on to its end.
HOP_FROM, STILL_HOPPING = 0.65, 0.5
LIMP_RATIO, UNEVEN_RATIO = 0.6, 0.8
SLOWEST_RUN_S = 0.3  # uneven touches that are all shorter than this are a ragged run
# From the ratio of the two feet's times on the glass to the amount of limp.
LIMP_AMOUNTS = (0.3, LIMP_RATIO), (1.0, 0.6)

Item = TypeVar("Item")


class Step(NamedTuple):
    profile: Profile
    leg: str
    length_px: float
    hop: int = 0  # 1 and 2 for the two feet of a hop
    filler: bool = False  # put in where one finger stepped twice


def is_hop(first: Profile, second: Profile, *, hopping: bool) -> bool:
    together = max(second.start_s - first.start_s, abs(second.end_s - first.end_s)) <= TOGETHER_S
    return together and gait_identity(first, second) >= (STILL_HOPPING if hopping else HOP_FROM)


def gait_of(steps: Sequence[Step], index: int, calibration: Calibration) -> tuple[str, float]:
    """The gait, and the amount of limp as the control of that name has it."""
    if hop := steps[index].hop:
        pair = steps[index - hop + 1 : index - hop + 3]
        _, firm = _press([step.profile for step in pair], pair[0].profile, calibration)
        return "long_hop" if firm else "hop", 0.0
    first = last = index
    while first > max(index - REACH, 0) and not steps[first - 1].hop:
        first -= 1
    while last < min(index + REACH, len(steps) - 1) and not steps[last + 1].hop:
        last += 1
    near, own = [step.profile for step in steps[first : last + 1]], index - first
    if limp := _limp(near, own):
        return LIMP, limp if steps[index].leg == "L" else -limp
    light, firm = _press(_three(near, own), near[own], calibration)
    identities = [
        gait_identity(a, b) if b.start_s - a.end_s <= PAUSE_S else 0 for a, b in pairwise(near)
    ]
    # A step that ends in a flight is a run's, however it began.
    if identities and median(_three(identities, own)) < 0:
        return "fast_run" if firm else "run", 0.0
    # Light comes before firm: a fingertip can roll a long way while barely touching.
    return "tiptoe" if light else "happy_walk" if firm else "walk", 0.0


def _three(values: Sequence[Item], middle: int) -> Sequence[Item]:
    first = max(min(middle - 1, len(values) - 3), 0)
    return values[first : first + 3]


def _press(near: Sequence[Profile], own: Profile, calibration: Calibration) -> tuple[bool, bool]:
    """Whether the touch is light, and whether it is firm."""
    if own.press:
        return own.press == "light", own.press == "firm"
    light = 0 < median(profile.radius_px for profile in near) <= calibration.light_px
    return light, median(profile.back_px for profile in near) > calibration.firm_px


def _limp(near: Sequence[Profile], own: int) -> float:
    """Above 0 if this step is on the sore leg, below if on the sound one, and 0 for no limp.

    It takes two strides, where there are as many: one long touch is a hesitation.
    """
    count = min(4, len(near))
    for first in range(max(own - count + 1, 0), min(own, len(near) - count) + 1):
        times_s = [profile.duration_s for profile in near[first : first + count]]
        if count < 2 or max(times_s) < SLOWEST_RUN_S:
            continue
        sore = int(times_s[1] < times_s[0])
        short, long = times_s[sore::2], times_s[1 - sore :: 2]
        ratio = fmean(short) / fmean(long)
        if ratio < LIMP_RATIO and max(short) < UNEVEN_RATIO * min(long):
            amount = float(np.interp(ratio, *LIMP_AMOUNTS))
            return amount if (own - first) % 2 == sore else -amount
    return 0.0
