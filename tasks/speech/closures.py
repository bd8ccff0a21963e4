"""Put each closing of the lips on a whole frame. All times here are in frames.

A p lasts under two frames at 24 fps, so frames that fall where they may would often miss it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Bools, Floats

MOST_SHIFT_S = 0.25  # further than this from its sound, a closure would look out of step
HELD = 0.4  # the share of its length for which the lips are fully shut
CLOSING_S, PARTING_S = 0.085, 0.075


class Closures(NamedTuple):
    """For each, when the lips start to close, are shut, start to part, and are free again."""

    closing: Floats
    shut: Floats
    parting: Floats
    free: Floats


def on_frames(
    edges: Floats, is_closed: Bools, is_vowel: Bools, fps: float, last_frame: int
) -> tuple[Floats, Closures]:
    """The sounds' edges (sounds + 1,), moved to suit the closures, and those.

    Neighbouring closed sounds, as in "jump", make one closure.
    """
    first, after = np.flatnonzero(np.diff(np.r_[False, is_closed, False])).reshape(-1, 2).T
    # One that the clip does not reach must not be drawn into it.
    seen = (edges[after] >= 0) & (edges[first] <= last_frame)
    first, after = first[seen], after[seen]
    if not len(first):
        return edges, Closures(*np.empty((4, 0)))
    middles = (edges[first] + edges[after]) / 2
    opens = np.diff(np.cumsum(is_vowel)[first]) > 0
    frames = _spaced(middles, 1.0 + opens, last_frame, MOST_SHIFT_S * fps)
    edges = _warped(edges, middles, frames, max(3 * MOST_SHIFT_S * fps, 1.0))

    spare = (1 - HELD) / 2 * np.minimum(edges[after] - edges[first], 2 * CLOSING_S * fps)
    shut, parting = (
        np.minimum(edges[first] + spare, frames),
        np.maximum(edges[after] - spare, frames),
    )
    # Around a vowel, both closures keep clear of one frame between them.
    opens &= np.diff(frames) > 1
    clear = np.clip(np.rint((parting[:-1] + shut[1:]) / 2), frames[:-1] + 1, frames[1:] - 1)
    earliest = np.r_[-np.inf, np.where(opens, clear, -np.inf)]
    latest = np.r_[np.where(opens, clear, np.inf), np.inf]
    shut, parting = np.maximum(shut, earliest + 1), np.minimum(parting, latest - 1)
    closing = np.maximum(shut - max(CLOSING_S * fps, 1), earliest)
    free = np.minimum(parting + max(PARTING_S * fps, 1), latest)
    return edges, Closures(closing, shut, parting, free)


def _spaced(wanted: Floats, gaps: Floats, last_frame: int, most_shift: float) -> Floats:
    """The whole frames nearest to those wanted, by least squares, that are `gaps` apart.

    Less the gaps they need only be in order, so neighbours that are not are pooled. A run that is
    too fast for the frame rate gives up its gaps instead of its timing.
    """
    offsets = np.r_[0, gaps.cumsum()]
    pools: list[tuple[float, int]] = []
    for value in (wanted - offsets).tolist():
        total, count = value, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            earlier = pools.pop()
            total, count = total + earlier[0], count + earlier[1]
        pools.append((total, count))
    totals, counts = np.array(pools).T
    pool = np.repeat(np.arange(len(pools)), counts.astype(int))
    levels = np.floor(totals / counts + 0.5)[pool]
    frames = offsets + np.minimum(np.maximum(levels, 0), last_frame - offsets[-1])
    is_astray = (np.abs(frames - wanted) > max(most_shift, 1)) | (frames < 0)
    frames = np.where(np.isin(pool, pool[is_astray]), np.rint(wanted), frames)
    return np.maximum.accumulate(np.clip(frames, 0, last_frame))


def _warped(edges: Floats, middles: Floats, frames: Floats, reach: float) -> Floats:
    """Sounds move with the closures near them, and those over `reach` away stay."""
    is_apart = np.diff(middles) > 2 * reach
    still = np.r_[middles[np.r_[True, is_apart]] - reach, middles[np.r_[is_apart, True]] + reach]
    knots, shifts = np.r_[middles, still], np.r_[frames - middles, np.zeros(len(still))]
    order = knots.argsort()
    return np.maximum.accumulate(edges + np.interp(edges, knots[order], shifts[order]))
