"""A footfall diagram, and its stride, duty and phases, from when each foot is on the ground."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Ints

# A touch shorter than this share of the stances on both sides of it is a scuff, not a footfall.
SCUFF = 0.3
# Strides within this share of the median one are averaged, so a stand does not count as one.
ALIKE = 0.3


class Footfalls(NamedTuple):
    stances: dict[str, Ints]  # by leg: (stances, 2) first and last sample
    stride: float | None  # in samples
    strides: Ints  # (strides, 2) the first and last sample of those that it is the mean of
    duty: dict[str, float]
    phase: dict[str, float | None]


def read_footfalls(
    down: Mapping[str, Bools], first_leg: str, substeps: int, *, loops: bool
) -> Footfalls:
    stances = {leg: _stances(mask, substeps) for leg, mask in down.items()}
    count = len(down[first_leg])
    landings = {leg: _landings(runs, count, loops) for leg, runs in stances.items()}
    beats = landings[first_leg]
    if loops and len(beats):
        beats = np.r_[beats, beats[0] + count - 1]
    periodic = len(beats) > 1
    strides = _typical(np.column_stack([beats[:-1], beats[1:]]))
    stride = float(np.diff(strides).mean()) if periodic else None
    window = slice(beats[0], beats[-1]) if periodic and not loops else slice(0, count - 1)

    duty: dict[str, float] = {}
    phase: dict[str, float | None] = dict.fromkeys(down)
    for leg, runs in stances.items():
        planted = np.zeros(count, bool)
        for start, end in runs:
            planted[start : end + 1] = True
        duty[leg] = float(planted[window].mean())
        times = landings[leg]
        if periodic and loops:
            times = np.where(times < beats[0], times + count - 1, times)
        times = times[(times >= beats[0]) & (times <= beats[-1])] if periodic else times[:0]
        if len(times):
            circle = np.exp(2j * np.pi * np.interp(times, beats, np.arange(len(beats))))
            phase[leg] = round(float(np.angle(circle.sum())) / (2 * np.pi), 3) % 1
    return Footfalls(stances, stride, strides, duty, phase)


def _typical(strides: Ints) -> Ints:
    lengths = strides[:, 1] - strides[:, 0]
    median = np.sort(lengths)[len(lengths) // 2] if len(lengths) else 0
    return strides[np.abs(lengths - median) <= ALIKE * median]


def _stances(down: Bools, substeps: int) -> Ints:
    edges = np.flatnonzero(np.diff(np.r_[False, down, False]))
    starts, ends = edges[::2], edges[1::2] - 1
    # A foot that wavers between two frames has not left the ground on any that is rendered.
    gap = (starts[1:] - 1) // substeps > ends[:-1] // substeps
    if len(starts):
        starts, ends = starts[np.r_[True, gap]], ends[np.r_[gap, True]]
    return np.column_stack([starts, ends])


def _landings(stances: Ints, count: int, loops: bool) -> Ints:
    """The samples on which the foot lands. A stance under way at the start is not a landing."""
    starts, lengths = stances[:, 0], stances[:, 1] - stances[:, 0] + 1
    cut_short = stances[:, 1] == count - 1
    whole = np.where(cut_short | (starts == 0), np.inf, lengths)
    beside = np.minimum(np.r_[np.inf, whole][:-1], np.r_[whole, np.inf][1:])
    real = cut_short | (lengths >= SCUFF * np.minimum(beside, lengths.max(initial=0)))
    landed = starts[real & (starts > 0)]
    return np.unique(landed % (count - 1)) if loops else landed
