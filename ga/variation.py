"""Crossover, mutation and tuning of a placement of keys.

Each tries many separate windows in one fit and adopts those that stay within tolerance at no more
cost, so every placement is a valid result.
"""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Bools, Floats, Ints
from .fit import within_tolerance
from .series import Course, Keys, ranges, starts
from .windows import Windows

# A broken key is harder to edit, so it is taken only where it saves a whole one.
BROKEN_COST = 0.625
MOST_MOVED = 3  # keys in one window
SCATTER = 0.3  # of the distance between keys
BREAKS, STAYS_BROKEN = 0.6, 0.7  # the chances for a moved key


def costs(keys: Keys) -> Floats:
    return 1 + BROKEN_COST * keys.broken


class Variation:
    def __init__(self, course: Course, random: np.random.Generator) -> None:
        self.course, self.random = course, random
        self.evaluations = 0  # windows fitted

    def mutate(self, keys: Keys, trials: int) -> Keys:
        """Where a few keys are, try one fewer, scattered over the same stretch."""
        return self._adopt(keys, self._scattered(keys, trials, fewer=1))

    def tune(self, keys: Keys, trials: int) -> Keys:
        """Nudge a few keys in time. That saves none, but opens the way for a later mutation."""
        return self._adopt(keys, self._scattered(keys, trials, fewer=0))

    def cross(self, keys: Keys, other: Keys) -> Keys:
        """Between keys that both have, take the other's stretch wherever it is cheaper."""
        _, mine, theirs = np.intersect1d(keys.sites, other.sites, True, return_indices=True)
        my_costs, their_costs = costs(keys).cumsum()[mine], costs(other).cumsum()[theirs]
        cheaper = np.flatnonzero(np.diff(their_costs) < np.diff(my_costs))
        # One more of its own keys on each side gives the fit room to join the two.
        low, high, anchor = mine[cheaper], mine[cheaper + 1], self.course.anchor[keys.sites]
        inner = np.diff(theirs)[cheaper] - 1
        firsts = np.column_stack([low - ~anchor[low], len(anchor) + theirs[cheaper] + 1, high])
        counts = np.column_stack([2 - anchor[low], inner, 2 - anchor[high]])
        spliced = Keys.joined([keys, other]).take(ranges(firsts.ravel(), counts.ravel()))
        return self._adopt(keys, Windows(spliced, counts.sum(axis=1)))

    def _scattered(self, keys: Keys, trials: int, *, fewer: int) -> Windows:
        """Windows of some moved keys, between two on each side that keep their times."""
        course, random = self.course, self.random
        anchor = course.anchor[keys.sites]
        anchors, movable = np.flatnonzero(anchor), np.flatnonzero(~anchor)
        first = random.choice(movable, trials if len(movable) else 0)
        next_anchor = anchors.searchsorted(first)
        low, high = anchors[next_anchor - 1], anchors[next_anchor]
        old = np.minimum(random.integers(1, MOST_MOVED + 1, len(first)), high - first)
        before, after = np.minimum(first - low, 2), np.minimum(high - (first + old) + 1, 2)
        sizes = before + old - fewer + after

        # Places are counted in keys, so that moves are small where keys are dense.
        rank, old = ranges(1 - before, sizes), old.repeat(sizes)
        moved = (rank > 0) & (rank <= old - fewer)
        spread = rank * (old + 1) / (old + 1 - fewer) + random.normal(0, SCATTER, len(rank))
        place = np.where(moved, spread.clip(0, old + 1), rank + (rank > 0) * fewer)
        place += (first - 1).repeat(sizes)
        sites = np.interp(place, np.arange(len(anchor)), keys.sites).round().astype(int)

        nearest = keys.take(place.round().astype(int))
        breaks = random.random(len(rank)) < np.where(nearest.broken, STAYS_BROKEN, BREAKS * fewer)
        broken = np.where(moved, breaks & course.kink[sites], nearest.broken)
        slopes = np.where(moved, course.dense.slopes[0, sites], nearest.slopes)
        windows = Windows(Keys(sites, nearest.values, slopes, broken), sizes)
        in_order = np.diff(sites, append=0) > 0
        in_order[windows.lasts] = True
        differs = (sites != nearest.sites) | (broken != nearest.broken) | bool(fewer)
        return windows.only(
            np.logical_and.reduceat(in_order, windows.firsts)
            & np.logical_or.reduceat(differs, windows.firsts)
        )

    def _adopt(self, keys: Keys, windows: Windows) -> Keys:
        windows = windows.only(_savings(keys, windows) >= 0)
        self.evaluations += len(windows.sizes)
        windows = within_tolerance(self.course, windows)
        firsts, lasts = windows.places_in(keys)
        return windows.only(_apart(firsts, lasts, _savings(keys, windows))).put_into(keys)


def _savings(keys: Keys, windows: Windows) -> Floats:
    (firsts, lasts), old, new = windows.places_in(keys), costs(keys), costs(windows.keys)
    old, new = old.cumsum(), new.cumsum()
    return old[lasts] - old[firsts] - (new[windows.lasts] - new[windows.firsts])


def _apart(firsts: Ints, lasts: Ints, savings: Floats) -> Bools:
    """Which windows to keep so that none overlap: each that saves most on all of its segments."""
    spans, rank = lasts - firsts, np.argsort(np.argsort(-savings, kind="stable"))
    segments, claims = ranges(firsts, spans), rank.repeat(spans)
    owner = np.full(lasts.max(initial=0), len(rank))
    np.minimum.at(owner, segments, claims)
    return np.logical_and.reduceat(owner[segments] == claims, starts(spans))
