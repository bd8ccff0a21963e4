"""Bring any placement of keys within tolerance."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Bools, Ints
from .fit import eased
from .series import Course, Keys, ranges
from .windows import Windows

# More rounds spread one segment's trouble to its neighbours.
ROUNDS = 3


def fitted(course: Course, sites: Ints) -> Keys:
    """The least-squares curve with keys on these sites."""
    nothing = np.zeros(len(course.frames), bool)
    return _refit(course, course.dense.take(sites), ~course.gap[sites], nothing, rounds=1)


def repaired(course: Course, keys: Keys) -> Keys:
    """Refit around each segment that is out of bounds, and add keys where that is not enough.

    Where there is no room for one, both ends go back to the original and are held there.
    """
    held = np.zeros(len(course.frames), bool)
    # A placement made for a looser tolerance may lack anchors, or have moved them.
    settled = keys.sites[(keys.values == course.values[keys.sites]) & keys.broken]
    keys = _reset(course, keys, np.setdiff1d(np.flatnonzero(course.anchor), settled))
    unsettled = course.errors(keys) > 1
    while unsettled.any():
        near = (unsettled | np.roll(unsettled, 1) | np.roll(unsettled, -1)) & ~course.gap[
            keys.sites
        ]
        keys = _refit(course, keys, near, held, ROUNDS)
        errors = course.errors(keys, np.flatnonzero(near))
        worst = (errors > 1) & (errors >= np.roll(errors, 1)) & (errors >= np.roll(errors, -1))
        left, right = keys.sites[worst], keys.sites[np.roll(worst, 1)]
        full = right - left == 1
        held[left[full]] = held[right[full]] = True
        changed = np.r_[(left + right)[~full] // 2, left[full], right[full]]
        troubled = np.r_[keys.sites[errors > 1], changed]
        keys = _reset(course, keys, changed)
        unsettled = np.isin(keys.sites, troubled)
    return keys


def _reset(course: Course, keys: Keys, sites: Ints) -> Keys:
    """With keys on these sites that follow the original."""
    both = Keys.joined([course.dense.take(sites), keys])
    return both.take(np.unique(both.sites, return_index=True)[1])


def _refit(course: Course, keys: Keys, segments: Bools, held: Bools, rounds: int) -> Keys:
    """Each run of the marked segments is a window."""
    edges = np.flatnonzero(np.diff(segments, prepend=False))
    if not len(edges):
        return keys
    sizes = edges[1::2] + 1 - edges[::2]
    windows = Windows(keys.take(ranges(edges[::2], sizes)), sizes)
    return eased(course, windows, held[windows.keys.sites], rounds).put_into(keys)
