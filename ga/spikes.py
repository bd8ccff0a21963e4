"""Mending glitches: a few samples that leave a curve and come straight back."""

from __future__ import annotations

import numpy as np

from ..curves.smoothing import off_chord
from ..rigs.arrays import Bools, Floats, Ints

WIDEST, NEIGHBOURS = 3, 6  # samples in a spike, and around it to judge it by
# A spike is this many times its neighbours' distance from a line. Steps and bounces reach 2.5.
OVER_NEIGHBOURS = 4.0
# It is also this many times the bends that the curve often has, which spares noise and footfalls.
OVER_USUAL, USUAL_SHARE = 1.5, 0.1
CAUTION = 2.5  # how much more it takes at an end, or for a run that swells
SWELL = 1.25  # the middle of a run against its edges
WILD_POSE_SHARE, WILD_POSE_CURVES = 0.25, 3
CURVES_AT_ONCE = 8


def remove_spikes(values: Floats, least: Floats, *, loop: bool) -> tuple[Floats, Bools]:
    """`values` (samples, curves) with their spikes mended, and a mask of what changed.

    No excursion under `least` (curves,) counts. With `loop` the last sample is the first of the
    next repeat, and stays so.
    """
    values = np.array(values, float)
    if len(values) - loop <= NEIGHBOURS:
        return values, np.zeros(values.shape, bool)
    source = off_chord(values)[:-1] if loop else values
    mended = source.copy()
    bar = np.maximum(least, OVER_USUAL * _usual_bend(source))
    for first in range(0, values.shape[1], CURVES_AT_ONCE):
        curves = slice(first, first + CURVES_AT_ONCE)
        for width in range(1, min(WIDEST, len(source) - NEIGHBOURS) + 1):
            _mend_runs(mended[:, curves], width, bar[curves], loop=loop)
    if not loop:
        _mend_first(mended, bar, least)
        _mend_first(mended[::-1], bar, least)
        return mended, mended != values
    change = (mended - source)[np.arange(len(values)) % len(source)]
    return values + change, change != 0


def _usual_bend(values: Floats) -> Floats:
    """The second difference (curves,) that a curve passes too often for glitches to explain."""
    bends = np.abs(np.diff(values, 2, axis=0))
    rank = max(len(bends) - 1 - max(int(USUAL_SHARE * len(bends)), WIDEST + 2), 0)
    return np.partition(bends, rank, axis=0)[rank]


def _mend_runs(values: Floats, width: int, bar: Floats, *, loop: bool) -> None:
    """Mend in place the spikes of exactly `width` samples, but for those at an open end."""
    samples = len(values)
    bends = np.abs(np.roll(values, 1, axis=0) - 2 * values + np.roll(values, -1, axis=0))
    sharp = bends > bar / 2
    starts, curves = np.nonzero(sharp | np.roll(sharp, 1, axis=0))
    before = np.full(len(starts), NEIGHBOURS // 2)
    if not loop:
        inside = (starts > 0) & (starts + width < samples)
        starts, curves = starts[inside], curves[inside]
        before = before[inside].clip(NEIGHBOURS - (samples - starts - width), starts)
    for count in np.unique(before):
        start, curve = starts[before == count], curves[before == count]
        around = np.r_[-count:0, width : width + NEIGHBOURS - count]
        neighbours = values[(start + around[:, None]) % samples, curve]
        expected, unrest = _bridge(neighbours, around, width)
        rows = (start + np.arange(width)[:, None]) % samples
        chord = np.linspace(neighbours[count - 1], neighbours[count], width + 2)[1:-1]
        excursions = np.abs(values[rows, curve] - [expected, chord]).min(axis=0)
        edges = excursions[[0, -1]]
        # A run that swells to its middle may be a quick, smooth flick.
        swells = excursions[1:-1].max(axis=0, initial=0) > SWELL * edges.mean(axis=0)
        unrest *= np.where(swells | (count in (1, NEIGHBOURS - 1)), CAUTION, 1)
        wild = edges.min(axis=0) > np.maximum(bar[curve], OVER_NEIGHBOURS * unrest)
        values[rows[:, wild], curve[wild]] = expected[:, wild]


def _mend_first(values: Floats, bar: Floats, least: Floats) -> None:
    """Mend in place a wild first sample."""
    around = np.arange(1, NEIGHBOURS + 1)
    (expected,), unrest = _bridge(values[around], around, 1)
    excursion = np.abs(values[0] - expected)
    wild = excursion > np.maximum(least, CAUTION * np.maximum(bar, OVER_NEIGHBOURS * unrest))
    # A sample that is wild in much of the body is another pose, so it needs no proof elsewhere.
    moving = (values != values[0]).any(axis=0)
    if wild.sum() >= max(WILD_POSE_SHARE * moving.sum(), WILD_POSE_CURVES):
        wild = moving & (excursion > least)
    values[0, wild] = expected[wild]


def _bridge(neighbours: Floats, around: Ints, width: int) -> tuple[Floats, Floats]:
    """From samples (around, runs): a parabola across each gap, and their distance from a line."""
    level = neighbours[0]
    neighbours = neighbours - level
    nearness = 1 / np.abs(around - (width - 1) / 2)
    fit = np.linalg.pinv(np.vander(around, 3) * nearness[:, None]) * nearness
    line = np.vander(around, 2)
    unrest = (neighbours - line @ np.linalg.pinv(line) @ neighbours).std(axis=0)
    return level + np.vander(np.arange(width), 3) @ fit @ neighbours, unrest
