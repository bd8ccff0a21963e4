"""Bound the error of a whole body, where many curves move each bone.

Each curve gets a share of the bound, by how far it swings what it moves. Errors mostly cancel, so
the shares are generous; where the measured pose then strays, the curves to blame are held tighter
at that moment.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ..progress import Work, stage
from ..rigs.arrays import Floats
from .search import search
from .series import Keys, Series
from .settings import Settings

GENEROSITY = 1.8
LOOSEST = 20  # in a curve's own tolerances
SEARCHES = 5  # rounds that share the generations
THINNING_ROUNDS, LATE_GENERATIONS = 11, 4
# Mending gently wastes fewest keys. After so many rounds each cuts deeper, so that it must end.
PATIENT_ROUNDS, MOST_ROUNDS = 22, 50
# A curve is blamed if it moves the bone this share of what the worst one does. Its error is then
# cut to this share of what would just do, there and one sample either way.
BLAMED, AIM = 0.85, 0.97


class Body(NamedTuple):
    frames: Floats  # (samples,)
    limits: Floats  # (samples, bones) how far each may stray
    leverage: Floats  # (curves, bones) how far a unit of each curve moves it
    # Plays these keys. Gives how far each bone strays, and each curve (samples, curves).
    measure: Callable[[Sequence[Keys]], Work[tuple[Floats, Floats]]]


def search_body(
    series: Sequence[Series], body: Body, settings: Settings
) -> Work[list[Keys] | None]:
    """Keys with which no bone strays past its limit, or None if even the original's own do not."""
    series, keys = _shared_out(series, body), None
    for done in count():
        start, middle, end = _progress(done), _progress(done + 0.7), _progress(done + 1)
        work = search(series, _round(settings, done), keys)
        keys = yield from stage(work, start, middle)
        strays, misses = yield from stage(body.measure(keys), middle, end)
        excess = strays / body.limits
        if excess.max() <= 1 and done >= SEARCHES - 1:
            return keys
        if done == MOST_ROUNDS:
            break
        series = _tightened(series, body, excess, misses, 0.7 ** max(done - PATIENT_ROUNDS, 0))
    return None


def _round(settings: Settings, done: int) -> Settings:
    """Drift moves the error about, so later rounds only drop keys, and the last only mend."""
    generations = -(-settings.effort.generations // SEARCHES)
    if done >= SEARCHES:
        generations = min(generations, LATE_GENERATIONS) * (done < THINNING_ROUNDS)
        settings = replace(settings, crossover=0, mutation=0.1, elite=0.9)
    effort = settings.effort._replace(generations=generations)
    return replace(settings, effort=effort, seed=settings.seed + done)


def _progress(rounds: float) -> float:
    mending = 1 - 0.85 ** max(rounds - SEARCHES, 0)
    return 0.6 * min(rounds / SEARCHES, 1) + 0.4 * mending


def _shared_out(series: Sequence[Series], body: Body) -> list[Series]:
    """Errors add as squares. The curves that need most keys gain most from room, and get most."""
    reach = body.leverage / body.limits.min(axis=0)
    needs = np.array(list(map(_roughness, series))) * reach.max(axis=1) ** 0.25
    claims = needs / (needs.mean() or 1) + 0.05
    swings = reach * np.array([np.ptp(one.values) for one in series])[:, None]
    claimed = np.sqrt(claims**2 @ np.minimum(swings, 1)).clip(1e-9)
    shared = []
    for one, leverage, claim in zip(series, body.leverage, claims, strict=True):
        if leverage.any():  # a curve that moves no bone keeps its own tolerance
            shares = body.limits * np.minimum(GENEROSITY * claim / claimed, 1)
            allowed = np.interp(one.frames, body.frames, 1 / (leverage / shares).max(axis=1))
            one = replace(one, tolerance=np.minimum(allowed, LOOSEST * one.tolerance))
        shared.append(one)
    return shared


def _roughness(series: Series) -> float:
    """A cubic spline needs keys in proportion to the fourth root of the fourth difference."""
    return float(np.sum(np.abs(np.diff(series.values[series.sites], 4)) ** 0.25))


def _tightened(
    series: Sequence[Series], body: Body, excess: Floats, misses: Floats, deeper: float
) -> list[Series]:
    samples, bones = np.nonzero(excess > 1)
    allowed = np.full(misses.shape, np.inf)
    for bone in np.unique(bones):
        at = samples[bones == bone]
        blame = misses[at] * body.leverage[:, bone]
        blamed = (blame > deeper * BLAMED * blame.max(axis=1, keepdims=True)) | (deeper < 0.1)
        cut = misses[at] * deeper * AIM / excess[at, bone, None]
        allowed[at] = np.minimum(allowed[at], np.where(blamed & (cut > 0), cut, np.inf))

    tightened = list(series)
    for curve in np.flatnonzero(np.isfinite(allowed).any(axis=0)).tolist():
        one, at = series[curve], np.flatnonzero(np.isfinite(allowed[:, curve]))
        tolerance, places = one.tolerance.copy(), one.frames.searchsorted(body.frames[at])
        for offset in (-1, 0, 1):
            near = (places + offset).clip(0, len(tolerance) - 1)
            np.minimum.at(tolerance, near, allowed[at, curve])
        tightened[curve] = replace(one, tolerance=tolerance)
    return tightened
