"""Where in the stride each oscillator beats, from one gait to the next."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats, Ints
from .changes import Schedule

# In strides: how much longer the moment in the air is, when the legs swap leads in it.
FLYING_DELAY = 0.1


class LagChanges(NamedTuple):
    """Each oscillator's lag in each stretch of one gait, counted on from the stretch before."""

    names: tuple[str, ...]
    starts: Ints  # (stretches,) in the course's samples
    lags: Floats  # (stretches, oscillators)
    flying: tuple[bool, ...]  # whether each change is of the lead alone

    def of(self, name: str, sample: int) -> float:
        stretch = np.searchsorted(self.starts, sample, side="right") - 1
        return float(self.lags[stretch, self.names.index(name)])


def limb_pairs(kind: str) -> tuple[tuple[str, str], tuple[str, str]]:
    """The left and right oscillators that move the hips, and those that move the shoulders."""
    return (("LH", "RH"), ("LF", "RF")) if kind == "quadruped" else (("L", "R"), ("arm_L", "arm_R"))


def oscillator_lags(touchdowns: Mapping[str, float]) -> dict[str, float]:
    """Spine and tail follow the middle of the hind legs' beat, and the neck that of the fore."""
    lags = dict(touchdowns)
    hind, fore = limb_pairs("quadruped" if "LH" in lags else "biped")
    if fore[0] not in lags:  # an arm swings with the opposite leg
        lags[fore[0]], lags[fore[1]] = lags[hind[1]], lags[hind[0]]
    for name, pair in (("spine", hind), ("tail", hind), ("neck", fore)):
        lags[name] = lags[pair[0]] + stagger(lags, pair) / 2
    return lags


def stagger(lags: Mapping[str, float], pair: tuple[str, str]) -> float:
    """How long after the left limb the right one lands, from -0.5 to 0.5 strides."""
    return 0.5 - (0.5 - lags[pair[1]] + lags[pair[0]]) % 1


def lag_changes(schedule: Schedule) -> LagChanges:
    """Each lag moves along its shorter arc, once the whole pattern is turned to move legs least."""
    starts, patterns = zip(*schedule.stretches(), strict=True)
    names, legs = tuple(oscillator_lags(schedule.lags[0])), len(schedule.lags[0])
    targets = np.array([[oscillator_lags(lags)[name] for name in names] for lags in schedule.lags])
    rows, gaits = [targets[patterns[0]]], [schedule.patterns[index].gait for index in patterns]
    flying = tuple(before == after for before, after in pairwise(gaits))
    for (before, after), in_the_air in zip(pairwise(patterns), flying, strict=True):
        turns = np.linspace(0, 1, 97)[:-1, None]
        if in_the_air:
            turns = (rows[-1] - targets[before])[None, :1] + FLYING_DELAY
        turned = targets[after] + turns
        moves = (turned - rows[-1] + 0.5) % 1 - 0.5
        rows.append(rows[-1] + moves[(moves[:, :legs] ** 2).sum(axis=1).argmin()])
    return LagChanges(names, np.array(starts), np.array(rows), flying)
