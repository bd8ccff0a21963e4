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

GENEROSITY = 1.5
SEARCHES = 5  # rounds that share the generations; later ones only mend
PATIENT_ROUNDS = 14  # after these, every curve is blamed and more each time, so that it must end
MOST_ROUNDS = 40
AIM = 0.85
BLAMED = 0.35  # a curve is blamed if it moves the bone this share of what the worst one does
SPREAD = 2  # samples on each side
LOOSEST = 20  # in a curve's own tolerances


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
    generations = -(-settings.effort.generations // SEARCHES)
    for done in count():
        effort = settings.effort._replace(generations=generations * (done < SEARCHES))
        start, middle, end = _progress(done), _progress(done + 0.7), _progress(done + 1)
        work = search(series, replace(settings, effort=effort, seed=settings.seed + done), keys)
        keys = yield from stage(work, start, middle)
        strays, misses = yield from stage(body.measure(keys), middle, end)
        excess = strays / body.limits
        if excess.max() <= 1 and done >= SEARCHES - 1:
            return keys
        if done == MOST_ROUNDS:
            break
        series = _tightened(series, body, excess, misses, max(done - PATIENT_ROUNDS, 0))
    return None


def _progress(rounds: float) -> float:
    mending = 1 - 0.7 ** max(rounds - SEARCHES, 0)
    return 0.8 * min(rounds / SEARCHES, 1) + 0.2 * mending


def _shared_out(series: Sequence[Series], body: Body) -> list[Series]:
    swings = body.leverage * np.array([np.ptp(one.values) for one in series])[:, None]
    movers = np.minimum(swings / body.limits.min(axis=0), 1).sum(axis=0).clip(1)
    shares = body.limits * np.minimum(GENEROSITY / np.sqrt(movers), 1)
    shared = []
    for one, leverage in zip(series, body.leverage, strict=True):
        if leverage.any():  # a curve that moves no bone keeps its own tolerance
            allowed = np.interp(one.frames, body.frames, 1 / (leverage / shares).max(axis=1))
            one = replace(one, tolerance=np.minimum(allowed, LOOSEST * one.tolerance))
        shared.append(one)
    return shared


def _tightened(
    series: Sequence[Series], body: Body, excess: Floats, misses: Floats, impatience: int
) -> list[Series]:
    samples, bones = np.nonzero(excess > 1)
    allowed = np.full(misses.shape, np.inf)
    for bone in np.unique(bones):
        at = samples[bones == bone]
        blame = misses[at] * body.leverage[:, bone]
        blamed = (blame > BLAMED * blame.max(axis=1, keepdims=True)) | (impatience > 3)
        cut = misses[at] * AIM * 0.6**impatience / excess[at, bone, None]
        allowed[at] = np.minimum(allowed[at], np.where(blamed & (cut > 0), cut, np.inf))

    tightened = list(series)
    for curve in np.flatnonzero(np.isfinite(allowed).any(axis=0)):
        one, at = series[curve], np.flatnonzero(np.isfinite(allowed[:, curve]))
        tolerance, places = one.tolerance.copy(), one.frames.searchsorted(body.frames[at])
        for offset in range(-SPREAD, SPREAD + 1):
            near = (places + offset).clip(0, len(tolerance) - 1)
            np.minimum.at(tolerance, near, allowed[at, curve])
        tightened[curve] = replace(one, tolerance=tolerance)
    return tightened
