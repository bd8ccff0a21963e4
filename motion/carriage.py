"""How high the trunk rides: as high as lets every planted foot stay in easy reach."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..curves.filters import blur, dilate, filled
from ..curves.keyed import Signal
from ..rigs.arrays import Floats, Ints
from .controls import FULL_CROUCH
from .leg import Leg
from .score import Cue, Score
from .stance import Moments, overreach_m
from .style import is_fore
from .trunk import pose_trunk

# How often each stance is tried. Lowering one end tips the other, so a rough pass comes first.
PASSES = (3, 13)
KNOTS_PER_STRIDE = 12
# In hip heights: how far each g drops the hips in braking, and the shoulders in speeding up.
BRAKING_DROP, DRIVING_DROP = 0.3, 0.16


@dataclass(frozen=True, eq=False)
class Carriage:
    reach_m: Signal  # (knots, 2) by strides: the drop of hips and shoulders that the legs need
    raised_m: Signal | None = None  # by time: how much of the chosen drop the ground forbids

    def at(self, cue: Cue) -> Floats:
        """How far below rest the hips, then the shoulders, ride (samples, 2)."""
        raised = self.raised_m.at(cue.times_s)[:, None] if self.raised_m else 0
        return self.reach_m.at(cue.strides) + chosen_drops_m(cue) - raised


def chosen_drops_m(cue: Cue) -> Floats:
    """The crouch, and the trunk's pitch with changes of speed (samples, 2)."""
    rig, surge = cue.score.rig, cue.spot.surge_g
    drops = np.outer(FULL_CROUCH * cue.control("crouch"), (1, 1))
    if rig.map.kind == "quadruped":
        firm = surge**2 / (np.abs(surge) + 0.05)
        drops += firm[:, None] * np.where(surge[:, None] < 0, (BRAKING_DROP, 0), (0, DRIVING_DROP))
    return rig.hip_height_m * drops


def stance_moments(
    score: Score, drops: Callable[[Cue], Floats], asked: Mapping[Leg, tuple[Ints, Floats]]
) -> dict[Leg, Moments]:
    """Each leg in these stances at these times. The trunk is posed once for them all."""
    whole = Cue(score, np.concatenate([times_s for _, times_s in asked.values()]))
    trunk, moments, start = pose_trunk(whole, drops(whole)), {}, 0
    for leg, (step, times_s) in asked.items():
        own = slice(start, start := start + len(step))
        progress = score.footsteps[leg.name].progress(2 * step, whole.strides[own])
        moments[leg] = Moments(
            Cue(score, times_s), step, progress, leg.mount(trunk.bones).take(own)
        )
    return moments


def settle_carriage(score: Score, legs: list[Leg]) -> Carriage:
    """Each end is deep enough for every stance within half a stride, so a steady gait has one drop."""
    first, last = score.rhythm.times[[0, -1]]
    knots = np.linspace(first, last, round((last - first) * KNOTS_PER_STRIDE) + 1)
    reach = Signal(knots, np.zeros((len(knots), 2)))
    for probes in PASSES:
        asked = {leg: _probes(score, leg, probes) for leg in legs}
        needed = np.full((len(knots), 2), -np.inf)
        for leg, moments in stance_moments(score, _by_strides(reach), asked).items():
            strides, end = moments.cue.strides, int(is_fore(leg.name))
            drops = reach.at(strides)[:, end] + overreach_m(leg, moments)
            nearest = np.rint((strides - first) * KNOTS_PER_STRIDE).astype(int)
            np.maximum.at(needed[:, end], nearest.clip(0, len(knots) - 1), drops)
        if score.rig.map.kind == "biped":
            needed[:, 1] = needed[:, 0]
        needed = np.column_stack(
            [filled(end) for end in dilate(needed, KNOTS_PER_STRIDE / 2 + 1).T]
        )
        reach = Signal(knots, blur(needed, KNOTS_PER_STRIDE / 2))
    return Carriage(reach)


def _by_strides(reach_m: Signal) -> Callable[[Cue], Floats]:
    return lambda cue: reach_m.at(cue.strides)


def _probes(score: Score, leg: Leg, count: int) -> tuple[Ints, Floats]:
    """Times spread through every stance, with more of them in a long one."""
    steps = score.footsteps[leg.name]
    down, up = steps.events[::2], steps.events[1::2]
    counts = (count - 1) * np.ceil(up - down).astype(int).clip(1) + 1
    step = np.repeat(np.arange(len(counts)), counts)
    share = (np.arange(len(step)) - (counts.cumsum() - counts)[step]) / (counts[step] - 1)
    times_s = score.tempo.when(down[step] + share * (up - down)[step])
    return step, times_s.clip(steps.touchdown_s[step], steps.liftoff_s[step])
