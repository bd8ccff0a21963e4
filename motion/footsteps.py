"""Each foot's stances: the oscillators give their times, and the route their places."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..cpg.kuramoto import Rhythm
from ..rigs.arrays import Bools, Floats, Ints, seal
from ..rigs.rig import Rig
from ..rigs.rig_map import LEGS
from ..rigs.rotations import Z, about, rotate
from .controls import Controls
from .drive import noise
from .route import Route
from .stride import Stride
from .style import side

# Standard deviation of a footprint's place at full variation, in hip heights.
PLACE_NOISE = 0.008


class StepClock(NamedTuple):
    """Where some moments fall in one foot's steps. All are (samples,)."""

    step: Ints  # the stance under way, or the one just left
    planted: Bools
    progress: Floats  # through that stance or swing, from 0 to 1


@dataclass(frozen=True, eq=False)
class Steps:
    """One foot's stances, in order."""

    touchdown_s: Floats  # (stances,)
    liftoff_s: Floats  # (stances,)
    place_m: Floats  # (stances, 3) the ground under the foot bone's head, with the sole flat
    turn: Floats  # (stances, 4) the flat sole's heading, and its tilt to the ground's normal

    def __post_init__(self) -> None:
        count = len(self.touchdown_s)
        seal(self, touchdown_s=(count,), liftoff_s=(count,), place_m=(count, 3), turn=(count, 4))
        if np.any(np.diff(self.contacts_s.ravel()) <= 0):
            raise ValueError("A foot must land, lift and land again in that order")

    @property
    def contacts_s(self) -> Floats:
        return np.column_stack([self.touchdown_s, self.liftoff_s])

    def clock(self, times_s: Floats) -> StepClock:
        events = self.contacts_s.ravel()
        last = np.clip(np.searchsorted(events, times_s, side="right") - 1, 0, len(events) - 2)
        progress = (times_s - events[last]) / (events[last + 1] - events[last])
        return StepClock(last // 2, last % 2 == 0, progress.clip(0, 1))


Footsteps = Mapping[str, Steps]


def plan_footsteps(
    rig: Rig, stride: Stride, controls: Controls, route: Route, rhythm: Rhythm
) -> Footsteps:
    footsteps = {}
    for stream, leg in enumerate(LEGS[rig.map.kind], start=1):
        style = stride.style.leg(leg)
        touchdown, liftoff = _stance_times(rhythm, leg, stride)
        position, heading = route.at((touchdown + liftoff) / 2)

        x, y, _ = rig.skeleton.head(rig.map.leg_roles[leg]["foot"])
        narrowing = (1 - style.track) * min(stride.vigour, 1)
        twin = next(other for other in rig.map.legs if other != leg and other[1:] == leg[1:])
        # 0 where the two land together or evenly, and 1 for a leg a quarter stride after its twin.
        leading = math.sin(math.tau * (stride.touchdowns[leg] - stride.touchdowns[twin]))
        lead = (style.ahead + style.lead_ahead * leading) * stride.length_m * stride.duty
        offset = np.array([x * (1 - narrowing) * controls.stance_width, y - lead, 0])
        scatter = controls.variation * stride.vigour * PLACE_NOISE * rig.hip_height_m
        offsets = offset + scatter * noise(controls.seed, stream, (len(heading), 3)) * (1, 1, 0)

        place = position + rotate(about(Z, heading), offsets)
        turn = about(Z, heading + side(leg) * math.radians(style.toe_out))
        footsteps[leg] = Steps(touchdown, liftoff, place, turn)
    return footsteps


def _stance_times(rhythm: Rhythm, leg: str, stride: Stride) -> tuple[Floats, Floats]:
    ends = rhythm.times_s[[0, -1]]
    if stride.speed_m_s == 0:
        return ends[:1], ends[1:]
    first, last = rhythm.at(ends).cycle(leg)
    # The allowance keeps a stance that starts with the run from hanging on rounding error.
    cycles = np.arange(math.ceil(first - 1e-9), last - stride.duty)
    return rhythm.crossings_s(leg, cycles), rhythm.crossings_s(leg, cycles + stride.duty)
