"""Taking noise out of curves: a smoother tuned to each, helped by the repeats of cyclic motion."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np

from ..curves.smoothing import Smoothers, off_chord, smooth
from ..rigs.arrays import Floats, Ints
from . import patterns

FEWEST_SAMPLES = 8  # with fewer, noise cannot be told from motion
OVERLAP, CURVES_AT_ONCE = 160, 32
MAD_TO_DEVIATION = 1.4826
FOURTH_DIFFERENCE_GAIN = 70**0.5
OUTLIER = 3.5  # standard deviations
CAP = 4.0  # noise levels that a sample may move
STEP, STEP_RATIO = 12.0, 4.0  # a step in noise levels, and against the change of slope around it
CUTOFFS, LOWEST_HZ = 24, 0.25
HIGHEST_CUTOFF = 0.9  # cycles per sample: so far past any wave that it changes nothing
MATCHING_HZ, HEAVY_HZ = 6.0, 5.0
DOUBT = 3.0  # the share by which a variance read from n samples may be low, times the root of n
TEMPERATURE = 2.0  # in noise variances: smoothers this near the best in risk share the result


def noise_level(values: Floats) -> Floats:
    """The standard deviation (curves,) of white noise in `values` (samples, curves)."""
    if len(values) < 5:
        return np.zeros(values.shape[1])
    return _spread(np.diff(values, 4, axis=0)) / FOURTH_DIFFERENCE_GAIN


def denoise(
    values: Floats, rate_hz: float, strength: float, *, loop: bool
) -> Generator[float, None, Floats]:
    """`values` (samples, curves) with less noise, yielding progress.

    Strength 1 removes the white noise that is measured, and 2 also what is faster than limbs move.
    With `loop` the last sample is the first of the next repeat, and stays so.
    """
    values = np.array(values, float)
    moving = np.flatnonzero((values != values[:1]).any(axis=0))
    if strength <= 0 or len(values) < FEWEST_SAMPLES or not len(moving):
        return values
    source = off_chord(values[:, moving])[:-1] if loop else values[:, moving]
    change, cover = np.zeros_like(source), np.zeros((len(source), 1))
    blocks = _blocks(len(source), loop=loop)
    for done, rows in enumerate(blocks):
        fade = np.minimum(np.arange(len(rows)), np.arange(len(rows))[::-1])[:, None] + 1.0
        fade = np.sin(np.pi / 2 * np.minimum(fade / OVERLAP, 1)) ** 2
        cover[rows] += fade
        closed = loop and len(blocks) == 1
        for curves, part in _changes(source[rows], rate_hz, strength, loop=closed):
            change[rows, curves] += fade * part
            yield (done + min(curves.stop / len(moving), 1)) / len(blocks)
    values[:, moving] += (change / cover)[np.arange(len(values)) % len(source)]
    return values


def _blocks(samples: int, *, loop: bool) -> list[Ints]:
    """The rows of overlapping blocks. Round a loop, the last runs on into the first."""
    if samples <= patterns.BLOCK:
        return [np.arange(samples)]
    last = samples if loop else samples - patterns.BLOCK
    starts = np.linspace(0, last, -(-last // (patterns.BLOCK - OVERLAP)) + 1).astype(int)
    return [(at + np.arange(patterns.BLOCK)) % samples for at in (starts[:-1] if loop else starts)]


def _changes(
    values: Floats, rate_hz: float, strength: float, *, loop: bool
) -> Iterator[tuple[slice, Floats]]:
    """What to add to one block, some curves at a time."""
    values = _without_steps(values, loop=loop)
    block = _Block(values, rate_hz, loop=loop)
    for first in range(0, values.shape[1], CURVES_AT_ONCE):
        curves = slice(first, first + CURVES_AT_ONCE)
        noisy = values[:, curves]
        noise = block.noise_level(noisy)
        change = -min(strength, 1) * block.noise(noisy, noise).clip(-CAP * noise, CAP * noise)
        if strength > 1:
            heavy = smooth(noisy + change, min(HEAVY_HZ / rate_hz, 0.2), loop=loop) - noisy
            # Capture is often filtered already, so its jitter is far above its white noise.
            cap = CAP * np.maximum(noise, _spread(heavy))
            change += min(strength - 1, 1) * (heavy.clip(-cap, cap) - change)
        yield curves, change


def _without_steps(values: Floats, *, loop: bool) -> Floats:
    """The curves with their sudden steps closed up, so that no smoother rounds or fears them."""
    rises = np.diff(values, axis=0, append=values[:1]) if loop else np.diff(values, axis=0)
    padded = np.pad(rises, ((1, 1), (0, 0)), "wrap" if loop else "edge")
    before, after = padded[:-2], padded[2:]
    jumps = rises - (before + after) / 2
    least = np.maximum(STEP * noise_level(values), STEP_RATIO * np.abs(after - before))
    is_step = (np.abs(jumps) > least) & (np.abs(rises) > np.abs(before + after))
    steps = np.cumsum(np.r_[np.zeros_like(values[:1]), np.where(is_step, jumps, 0)], axis=0)
    return values - (off_chord(steps)[:-1] if loop else steps)


class _Block:
    """The smoothers and the temporal patterns that all the curves of one block share."""

    def __init__(self, values: Floats, rate_hz: float, *, loop: bool) -> None:
        samples = len(values)
        cutoffs = np.geomspace(min(LOWEST_HZ / rate_hz, 0.02), HIGHEST_CUTOFF, CUTOFFS)
        self._smoothers = Smoothers(samples, cutoffs, loop=loop)
        length = patterns.window_length(samples, rate_hz)
        starts = patterns.covering_starts(samples, length, loop=loop)
        found = patterns.find_clusters(_body(values, rate_hz, loop=loop), starts, length, loop=loop)
        self._departures = patterns.departures(samples, starts, length, found, loop=loop)
        self._twins = _whole_sample_twins(samples, starts, length, found)

        # The trace of a smoother after `departures`, which is the freedom spent on departures.
        rows = np.arange(samples)[:, None]
        diagonals = self._departures[rows, (rows + rows.T) % samples].mean(axis=0)
        kernels, freedoms = self._smoothers.kernels, self._smoothers.freedoms
        departing = freedoms * (kernels @ diagonals) / kernels[:, 0]
        self._freedoms = (freedoms - departing)[:, None] + departing  # (template, departure)

    def noise_level(self, values: Floats) -> Floats:
        """As `noise_level`, but not counting the sharp detail that comes back in every stride."""
        sharp = np.diff(values, 4, axis=0) / FOURTH_DIFFERENCE_GAIN
        level = _deviation(sharp)
        here, there = sharp[self._twins]
        if len(here) < FEWEST_SAMPLES:
            return level
        # The margin keeps the luck of a few samples from lowering the level.
        return np.minimum(level, _deviation(here - there) / 2**0.5 * (1 + 2 / len(here) ** 0.5))

    def noise(self, values: Floats, level: Floats) -> Floats:
        """What is left of `values` by smoothing their template and their departures from it.

        Each pair of smoothers counts by Stein's unbiased estimate of its risk. A pair of equal
        ones is the plain smoother, so a curve that does not repeat loses nothing.
        """
        departure = self._departures @ values
        first, second = map(self._smoothers.removed, (values - departure, departure))
        misfit = 2 * first @ second.swapaxes(1, 2)
        misfit += (first**2).sum(axis=2)[:, :, None] + (second**2).sum(axis=2)[:, None]
        variance = np.maximum(level**2, 1e-200)[:, None, None]
        # A noise level read too low leaves jitter, so it is raised by its own uncertainty.
        risk = misfit / variance + 2 * self._freedoms * (1 + DOUBT / len(values) ** 0.5)
        risk[:, *np.triu_indices(CUTOFFS, 1)] = np.inf  # the template is never the noisier
        weights = np.exp((risk.min(axis=(1, 2), keepdims=True) - risk) / TEMPERATURE)
        weights /= weights.sum(axis=(1, 2), keepdims=True)
        return (weights.sum(axis=2)[:, None] @ first + weights.sum(axis=1)[:, None] @ second)[
            :, 0
        ].T


def _body(values: Floats, rate_hz: float, *, loop: bool) -> Floats:
    """The motion to match windows on: free of units and travel, with noisy curves counting less."""
    motion = smooth(values, min(MATCHING_HZ / rate_hz, 0.25), loop=loop)
    motion = motion if loop else off_chord(motion)
    scale = np.hypot(motion.std(axis=0), 5 * noise_level(values))
    return patterns.principal(motion / np.where(scale > 0, scale, 1))


def _whole_sample_twins(samples: int, starts: Ints, length: int, found: patterns.Clusters) -> Ints:
    """Pairs (2, pairs) of fourth differences that repeat each other with no interpolation."""
    misses = np.abs(found.lags - found.lags.round()) ** 2 + 1 - found.weights
    best = np.arange(len(starts)), np.where(found.weights > 0, misses, np.inf).argmin(axis=1)
    here = np.arange(samples - 4)
    window = np.abs(here[:, None] + 2 - starts - length / 2).argmin(axis=1)
    there = here + found.lags[best].round().astype(int)[window]
    return np.array([here, there])[:, (found.weights[best][window] > 0) & np.isin(there, here)]


def _spread(values: Floats) -> Floats:
    """The standard deviation about zero of each column, from its median size."""
    return MAD_TO_DEVIATION * np.median(np.abs(values), axis=0)


def _deviation(values: Floats) -> Floats:
    """As `_spread`, but steadier in a short clip: the root mean square of all but the outliers."""
    usual = np.abs(values) <= OUTLIER * _spread(values)
    return np.sqrt((values**2 * usual).sum(axis=0) / usual.sum(axis=0))
