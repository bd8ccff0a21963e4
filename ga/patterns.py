"""Temporal patterns (Bhatti's equation 4): the stretches of a motion that repeat one another.

A window of Q samples is a point in R^Q, and its cluster is the windows within delta of it.
Time and memory grow with the square of the samples, so a long clip is searched a block at a time.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Floats, Ints

BLOCK = 1280  # samples
WINDOW_S, SHORTEST_WINDOW = 0.6, 6
DELTA = 0.6  # as a share of the window's own distance from stillness
MOST_REPEATS = 12
COMPONENTS = 8
TAPS = 6  # samples that give a value between samples


class Clusters(NamedTuple):
    """The repeats of some windows, nearest first. A weight of 0 marks an unused place."""

    lags: Floats  # (windows, repeats), in samples and their fractions
    weights: Floats  # (windows, repeats), 1 for a perfect repeat and 0 at delta


def window_length(samples: int, rate_hz: float) -> int:
    """Q: most of a stride, or less where the clip would have no room for a repeat."""
    return max(min(round(WINDOW_S * rate_hz), samples // 3), SHORTEST_WINDOW)


def principal(values: Floats, count: int = COMPONENTS) -> Floats:
    """`values` (samples, curves) along their `count` widest axes, which keeps most of distance."""
    centred = values - values.mean(axis=0)
    if centred.shape[1] <= count:
        return centred
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, : -count - 1 : -1]


def find_clusters(
    body: Floats, starts: Ints, length: int, *, loop: bool = False, most: int = MOST_REPEATS
) -> Clusters:
    """The repeats in `body` (samples, components) of the windows that begin at `starts`.

    Windows are compared about their own means, so travel does not hide a repeat. With `loop`
    they run on from the last sample to the first.
    """
    places = np.arange(len(body) if loop else len(body) - length + 1)
    windows = body[(places[:, None] + np.arange(length)) % len(body)]
    points = (windows - windows.mean(axis=1, keepdims=True)).reshape(len(places), -1)
    sizes = (points**2).sum(axis=1)
    squares: Floats = sizes[starts, None] + sizes - 2 * points[starts] @ points.T
    shifts, squares = _dips(squares, loop=loop)
    squares[np.arange(len(starts)), starts] = np.inf
    nearest = np.argsort(squares, axis=1, kind="stable")[:, :most]
    rows = np.arange(len(starts))[:, None]
    reach = DELTA**2 * sizes[starts, None] + np.finfo(float).tiny
    weights = 1 - np.clip(squares[rows, nearest], 0, reach) / reach
    return Clusters(nearest + shifts[rows, nearest] - starts[:, None], weights)


def _dips(squares: Floats, *, loop: bool) -> tuple[Floats, Floats]:
    """The shift to the bottom of each row's local minima, and the depth there; else infinity."""
    before, after = np.roll(squares, 1, axis=1), np.roll(squares, -1, axis=1)
    is_dip = (squares < before) & (squares <= after)
    if not loop:
        is_dip[:, [0, -1]] = False
    bend = np.where(is_dip, (before - squares) + (after - squares), np.inf)
    shifts = (before - after) / (2 * bend)
    return shifts, np.where(is_dip, squares - shifts * (before - after) / 4, np.inf)


def covering_starts(samples: int, length: int, *, loop: bool) -> Ints:
    """Starts of windows that cover every sample about four times."""
    last = samples - 1 if loop else samples - length
    return np.linspace(0, last, min(4 * last // length + 2, last + 1)).round().astype(int)


def departures(samples: int, starts: Ints, length: int, found: Clusters, *, loop: bool) -> Floats:
    """The matrix (samples, samples) that gives a curve less the mean of its aligned repeats.

    Each window keeps its own level, and fades into the windows that overlap it.
    """
    at = starts[:, None] + np.arange(length)
    shares = found.weights / (1 + found.weights.sum(axis=1, keepdims=True))
    window, repeat = np.nonzero(shares)
    here = at[window] % samples
    taps, mix = _interpolation(at[window] + found.lags[window, repeat, None], samples, loop=loop)
    taps = np.concatenate([here[..., None], taps], axis=2)
    mix = np.concatenate([np.ones_like(mix[..., :1]), -mix], axis=2)
    mix *= shares[window, repeat, None, None]

    fades = np.zeros((samples, len(starts)))
    fades[at % samples, np.arange(len(starts))[:, None]] = np.hanning(length + 2)[1:-1]
    fades /= fades.sum(axis=1, keepdims=True)
    faded = mix * fades[here, window[:, None], None]
    differences = _scatter(here[..., None], taps, faded, (samples, samples))
    levels = _scatter(window[:, None, None], taps, mix / length, (len(starts), samples))
    return differences - fades @ levels


def _interpolation(at: Floats, samples: int, *, loop: bool) -> tuple[Ints, Floats]:
    """The samples (..., TAPS) and Lagrange weights that read a curve at fractional places."""
    first = np.floor(at).astype(int) - (TAPS // 2 - 1)
    if not loop:
        first = first.clip(0, samples - TAPS)
    steps = np.arange(TAPS)
    powers = np.vander((at - first).ravel(), TAPS)
    mix = (powers @ np.linalg.inv(np.vander(steps))).reshape(*at.shape, TAPS)
    return (first[..., None] + steps) % samples, mix


def _scatter(rows: Ints, columns: Ints, amounts: Floats, shape: tuple[int, int]) -> Floats:
    cells = (rows * shape[1] + columns).ravel()
    return np.bincount(cells, amounts.ravel(), shape[0] * shape[1]).reshape(shape).astype(float)
