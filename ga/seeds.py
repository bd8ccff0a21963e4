"""The first population: placements found by dynamic programming at several tolerances."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..rigs.arrays import Floats, Ints
from .fit import within_tolerance
from .repair import fitted, repaired
from .series import Course, Keys
from .windows import Windows

# The segment lengths that are tried, in sites. The search finds longer ones itself.
LENGTHS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 29, 35, 43, 54, 70, 96, 140])


def seeds(course: Course, allowances: Sequence[float]) -> Iterator[Keys]:
    """A placement within tolerance for each allowance, which is a share of the tolerance."""
    firsts = np.flatnonzero(course.anchor & ~course.gap)
    lasts = np.flatnonzero(course.anchor & ~np.roll(course.gap, 1))
    ends = course.dense.take(np.column_stack([firsts, lasts]).ravel())
    one_cubic = within_tolerance(course, Windows(ends, np.full(len(firsts), 2)))
    for sites in _shortest_paths(course, np.array(allowances)):
        yield one_cubic.put_into(repaired(course, fitted(course, sites)))


def _shortest_paths(course: Course, allowances: Floats) -> Iterator[Ints]:
    """The fewest sites whose segments each have a cubic of their own within the allowance."""
    anchors = np.flatnonzero(course.anchor)
    longest_first = np.argsort(-np.diff(anchors), kind="stable")
    firsts, spans = anchors[longest_first], np.diff(anchors)[longest_first]
    strays = _strays(course)
    cost = np.zeros((len(course.frames), len(allowances)))
    step = np.ones(cost.shape, int)
    for along in range(1, spans[0] + 1):  # every run between two anchors at once
        sites = firsts[: np.searchsorted(-spans, -along, side="right")] + along
        lengths = LENGTHS[: np.searchsorted(LENGTHS, along, side="right")]
        share = strays[sites, : len(lengths), None] / allowances
        before = np.where((lengths < along)[:, None], cost[sites[:, None] - lengths], 0)
        options = before + np.where(share <= 1, 1 + share / 10, np.inf)  # error breaks ties
        cost[sites], step[sites] = options.min(axis=1), lengths[options.argmin(axis=1)]

    for steps in step.T.tolist():
        path = [len(steps) - 1]
        while path[-1]:
            path.append(path[-1] - steps[path[-1]])
        yield np.array(path[::-1])


def _strays(course: Course) -> Floats:
    """The error (sites, lengths) of the cubic that ends at each site, were sites evenly spaced."""
    strays = np.zeros((len(course.frames), len(LENGTHS)), np.float32)
    for column, length in enumerate(LENGTHS[: LENGTHS.searchsorted(len(strays))].tolist()):
        if length > 3:  # any four points lie on a cubic
            values = sliding_window_view(course.values, length + 1)
            basis = _cubics(length)
            misses = np.abs(values - values @ basis @ basis.T)
            misses *= sliding_window_view(course.strictness, length + 1)
            strays[length:, column] = misses.max(axis=1)
    return strays


@cache
def _cubics(length: int) -> Floats:
    """An orthonormal basis (length + 1, 4) of the cubics."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, length + 1), 4))[0]
