"""How high the trunk rides: as high as lets every planted foot stay in easy reach."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..curves import hermite
from ..rigs.arrays import Floats
from .leg import Leg
from .score import Score
from .stance import Moments, overreach_m
from .style import is_fore
from .trunk import pose_trunk

# Where each stance is tried. Lowering one end tips the other, so a rough pass comes first.
PASSES = (np.linspace(0, 1, 3), np.linspace(0, 1, 13))
FULL_CROUCH = 0.22  # in hip heights


@dataclass(frozen=True, eq=False)
class Carriage:
    """How far below rest the hips, then the shoulders, ride at some times."""

    times_s: tuple[Floats, Floats]
    drops_m: tuple[Floats, Floats]

    def at(self, times_s: Floats) -> Floats:
        """(samples, 2)"""
        ends = zip(self.times_s, self.drops_m, strict=True)
        return np.column_stack([hermite.monotone(knots, drops, times_s) for knots, drops in ends])


def stance_moments(score: Score, carriage: Carriage, leg: Leg, progress: Floats) -> Moments:
    """Every stance of the leg at each of these fractions, stance by stance."""
    steps = score.footsteps[leg.name]
    step = np.repeat(np.arange(len(steps.touchdown_s)), len(progress))
    progress = np.tile(progress, len(steps.touchdown_s))
    times = steps.touchdown_s[step] * (1 - progress) + steps.liftoff_s[step] * progress
    beat = score.rhythm.at(times)
    trunk = pose_trunk(score, beat, carriage.at(times))
    return Moments(times, step, progress, beat.amplitude(leg.name), leg.mount(trunk.bones))


def settle_carriage(score: Score, legs: list[Leg]) -> Carriage:
    hind = [leg for leg in legs if not is_fore(leg.name)]
    fore = [leg for leg in legs if is_fore(leg.name)]
    span = score.rhythm.times_s[[0, -1]]
    carriage = Carriage((span, span), (np.zeros(2), np.zeros(2)))
    for probes in PASSES:
        hips = _needed_drops(score, carriage, hind, probes, end=0)
        shoulders = _needed_drops(score, carriage, fore, probes, end=1) if fore else hips
        carriage = Carriage((hips[0], shoulders[0]), (hips[1], shoulders[1]))
    crouch = score.controls.crouch * FULL_CROUCH * score.rig.hip_height_m
    return Carriage(carriage.times_s, (carriage.drops_m[0] + crouch, carriage.drops_m[1] + crouch))


def _needed_drops(
    score: Score, carriage: Carriage, legs: list[Leg], probes: Floats, end: int
) -> tuple[Floats, Floats]:
    """One drop a stride, deep enough for every stance within a stride of it."""
    period, start = score.stride.period_s, score.rhythm.times_s[0]
    knots = np.arange(start, score.rhythm.times_s[-1] + period / 2, period)
    drops = np.full(len(knots), -np.inf)
    for leg in legs:
        moments = stance_moments(score, carriage, leg, probes)
        needed = carriage.at(moments.times_s)[:, end] + overreach_m(score, leg, moments)
        before = ((moments.times_s - start) / period).astype(int).clip(0, len(knots) - 2)
        np.maximum.at(drops, before, needed)
        np.maximum.at(drops, before + 1, needed)
    known = np.isfinite(drops)
    return knots[known], drops[known]
