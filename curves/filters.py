"""Filters of evenly spaced samples, along axis 0. A `reach` counts samples to either side."""

from __future__ import annotations

import math

import numpy as np

from ..rigs.arrays import Bools, Floats


def smoothstep(x: Floats) -> Floats:
    x = x.clip(0, 1)
    return x * x * (3 - 2 * x)


def blur(values: Floats, reach: float, *, trend: bool = False) -> Floats:
    """A Hann average. Past the ends the values hold, or with `trend` go on as they were going."""
    pad = math.ceil(reach) - 1
    if pad < 1 or len(values) < 2:
        return values.astype(float)
    kernel = np.cos(np.pi / 2 * np.arange(-pad, pad + 1) / reach) ** 2
    rows, widths = values.reshape(len(values), -1).T.astype(float), ((0, 0), (pad, pad))
    rows = (
        np.pad(rows, widths, "reflect", reflect_type="odd")
        if trend
        else np.pad(rows, widths, "edge")
    )
    blurred = np.array([np.convolve(row, kernel / kernel.sum(), "valid") for row in rows])
    return blurred.T.reshape(values.shape)


def dilate(values: Floats, reach: float) -> Floats:
    """The greatest value within reach of each sample."""
    greatest, covered = values.copy(), 0
    while covered < math.ceil(reach):
        step = min(covered + 1, math.ceil(reach) - covered)
        before = greatest.copy()
        greatest[step:] = np.maximum(greatest[step:], before[:-step])
        greatest[:-step] = np.maximum(greatest[:-step], before[step:])
        covered += step
    return greatest


def envelope(values: Floats, reach: float) -> Floats:
    """A smooth curve that is nowhere below the values."""
    return blur(dilate(values, reach), reach)


def undercut(values: Floats, steepest: float) -> Floats:
    """The highest curve under `values` (samples,) that changes by at most `steepest` a sample."""
    ramp = steepest * np.arange(len(values))
    rising = np.minimum.accumulate(values - ramp) + ramp
    falling = np.minimum.accumulate((values + ramp)[::-1])[::-1] - ramp
    return np.minimum(values, np.minimum(rising, falling))


def integral(rates: Floats, step: float) -> Floats:
    """By trapezoids, from 0 at the first sample."""
    return np.r_[0, np.cumsum(rates[1:] + rates[:-1]) * (step / 2)]


def filled(values: Floats) -> Floats:
    """With straight lines across the gaps that NaN marks. It needs one number."""
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known])


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The first sample of each stretch of True, and one past its last."""
    edges = np.flatnonzero(np.diff(np.r_[False, mask, False])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def latched(on: Bools, off: Bools) -> Bools:
    """A switch with hysteresis: it starts off, and stays as it was last put."""
    last_put = np.maximum.accumulate(np.where(on | off, np.arange(len(on)), 0))
    return on[last_put]
