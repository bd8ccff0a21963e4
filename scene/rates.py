"""Work out a file's frame rate from its rounded frame time, or from the times of its keys."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..rigs.arrays import Bools, Floats

USUAL_RATES = (24, 25, 30, 48, 50, 60, 90, 100, 120, 240, *(n / 1.001 for n in (24, 30, 60, 120)))
SLOWEST_BAKE = 8  # keys a second; sparser ones were placed by hand, and say little about the rate
FASTEST = 2000
SLACK_FRAMES = 0.035  # enough for times rounded to a millisecond, at 60 frames a second


def rate_of_step(step_s: float, slack_s: float) -> float:
    """The rate that was meant by a frame time known to within `slack_s`."""
    whole = max(round(1 / step_s), 1)
    if abs(whole * step_s - 1) < 1e-6:
        return whole
    slack_s = min(slack_s, step_s / 40)
    return next((r for r in (*USUAL_RATES, whole) if abs(1 / r - step_s) <= slack_s), 1 / step_s)


def on_whole_frames(frames: Floats) -> Bools:
    return np.abs(frames - frames.round()) < SLACK_FRAMES


def rate_of_keys(times_s: Sequence[Floats], stated: float | None) -> float:
    """The likeliest rate that puts every curve's keys on whole frames, or else most of them."""
    measured = _baked_rate(max(times_s, key=len))
    every = np.unique(np.concatenate(times_s))
    rates = [rate for rate in (stated, measured) if rate]
    shares = [on_whole_frames(every * rate).mean() for rate in rates]
    # A few strays are no reason to leave the rate of all the rest.
    for rate, share in zip(rates, shares, strict=True):
        if share > 0.9:
            return rate
    fitting = (rate for rate in USUAL_RATES if on_whole_frames(every * rate).all())
    return next(fitting, rates[int(np.argmax(shares))] if rates else USUAL_RATES[0])


def _baked_rate(times_s: Floats) -> float | None:
    gaps = np.diff(times_s)
    gaps = gaps[gaps > 1 / FASTEST]
    if not len(gaps) or gaps.min() > 1 / SLOWEST_BAKE + 1e-4:
        return None
    shortest = np.sort(gaps)[len(gaps) // 4]
    regular = gaps[np.abs(gaps / shortest - 1) < 0.15]
    step_s = float(regular.mean())
    if step_s > 1 / SLOWEST_BAKE + 1e-4:
        return None
    # Times are float32 at best, and their error is shared out over the gaps.
    error_s = np.ptp(regular) + 1e-6
    return rate_of_step(step_s, error_s / len(regular) + 1e-7)
