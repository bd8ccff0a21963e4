"""Cubic Hermite splines, and ways to choose their slopes. Knots run along axis 0."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Floats, Ints


def segment(
    start: Floats, start_slope: Floats, end: Floats, end_slope: Floats, u: Floats
) -> Floats:
    """One cubic at `u` from 0 to 1, with slopes per unit of `u`."""
    rise = end - start
    cubic = start_slope + end_slope - 2 * rise
    return start + u * (start_slope + u * (rise - start_slope - cubic + u * cubic))


def evaluate(knots: Floats, values: Floats, slopes: Floats, at: Floats) -> Floats:
    """The spline through `values` (knots, ...) at `at` (samples,), held level past its ends."""
    left = np.clip(np.searchsorted(knots, at, side="right") - 1, 0, len(knots) - 2)
    column = (-1,) + (1,) * (values.ndim - 1)
    width = (knots[left + 1] - knots[left]).reshape(column)
    u = np.clip((at - knots[left]).reshape(column) / width, 0, 1)
    return segment(
        values[left], slopes[left] * width, values[left + 1], slopes[left + 1] * width, u
    )


def monotone(knots: Floats, values: Floats, at: Floats) -> Floats:
    """A curve through `values` (knots,) that never overshoots them, and is flat where they are."""
    chords = np.diff(values) / np.diff(knots)
    before, after = chords[:-1], chords[1:]
    agree = before * after > 0
    inner = np.where(agree, 2 * before * after / np.where(agree, before + after, 1), 0)
    return evaluate(knots, values, np.r_[chords[0], inner, chords[-1]], at)


def rounded(keys: Floats, at: Floats) -> Floats:
    """The cubic B-splines of evenly spaced `keys` (keys, samples), each at its `at` from 0 to 1.

    It meets the first and last keys and rounds off the others, with continuous acceleration.
    """
    padded = np.concatenate([2 * keys[:1] - keys[1:2], keys, 2 * keys[-1:] - keys[-2:-1]])
    values, slopes = (padded[:-2] + 4 * keys + padded[2:]) / 6, (padded[2:] - padded[:-2]) / 2
    return pick(values, slopes, np.arange(len(at)), at)


def pick(values: Floats, slopes: Floats, splines: Ints, at: Floats) -> Floats:
    """Some of many splines (knots, splines, ...), each at its `at` from 0 to 1.

    The knots are evenly spaced, and the slopes are per knot step.
    """
    along = at * (len(values) - 1)
    knot = np.minimum(along.astype(int), len(values) - 2)
    before, after = (knot, splines), (knot + 1, splines)
    u = (along - knot).reshape((-1,) + (1,) * (values.ndim - 2))
    return segment(values[before], slopes[before], values[after], slopes[after], u)


def clamped_slopes(values: Floats, first_slope: Floats, last_slope: Floats) -> Floats:
    """Slopes per knot step that give evenly spaced `values` continuous acceleration."""
    count = len(values)
    system = 4 * np.eye(count) + np.eye(count, k=1) + np.eye(count, k=-1)
    system[[0, -1]] = np.eye(count)[[0, -1]]
    known = np.concatenate([first_slope[None], 3 * (values[2:] - values[:-2]), last_slope[None]])
    return np.tensordot(np.linalg.inv(system), known, axes=1)


def central_slopes(values: Floats) -> Floats:
    """Fourth-order slopes per knot step, for all but the first two and last two `values`."""
    return (8 * (values[3:-1] - values[1:-3]) - (values[4:] - values[:-4])) / 12
