"""Curves as time series, and several laid end to end so that one fit serves them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..curves.hermite import segment
from ..rigs.arrays import Bools, Floats, Ints, seal

# A segment of fewer coarse samples than this could swing freely between them.
FEWEST_COARSE = 4
# A key may be broken only where the original turns by this many tolerances from one key to the
# next. Smooth motion then stays smooth.
KINK = 1.0


@dataclass(frozen=True, eq=False)
class Series:
    """One curve: what it must stay near, and the sites where a key may go."""

    frames: Floats  # (samples,)
    values: Floats  # (samples,)
    tolerance: Floats  # (samples,)
    sites: Ints  # (sites,) the samples that hold the curve's keys, the first and last among them
    slopes: Floats  # (2, sites) into and out of each, per frame
    kept: Bools  # (sites,) whether what follows the site must stay as it is, such as a step
    end_slopes: tuple[float | None, float | None] = (None, None)  # where they are not free

    def __post_init__(self) -> None:
        samples, sites = self.frames.shape, len(self.sites)
        seal(self, frames=samples, values=samples, tolerance=samples, slopes=(2, sites))


class Keys(NamedTuple):
    """Hermite keys on some of the sites, in order."""

    sites: Ints  # (keys,)
    values: Floats  # (keys,)
    slopes: Floats  # (2, keys) in and out
    broken: Bools  # (keys,) whether those two may differ

    def take(self, index: Ints | Bools | slice) -> Keys:
        return Keys(
            self.sites[index], self.values[index], self.slopes[:, index], self.broken[index]
        )

    @classmethod
    def joined(cls, parts: Sequence[Keys]) -> Keys:
        return cls(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))


class Samples(NamedTuple):
    """The samples of some segments, one segment after another."""

    counts: Ints  # (segments,)
    u: Floats  # (samples,) from 0 to 1 along the segment
    values: Floats
    strictness: Floats  # one over the tolerance


class Course:
    """Series laid end to end. Every array is by site, unless it says otherwise.

    A `gap` follows a site where no cubic is fitted: between curves, and where the original stays.
    The two ends of a gap are `anchor`s, which always have a key at the original's value. `dense`
    has a key on every site and is within tolerance, so there is always a way to meet it.
    """

    def __init__(self, series: Sequence[Series]) -> None:
        self.firsts = np.cumsum([0, *(len(one.sites) for one in series)])  # (curves + 1,)
        offsets = np.cumsum([0, *(len(one.frames) for one in series)])
        fine = np.concatenate([s.sites + at for s, at in zip(series, offsets, strict=False)])
        samples = np.concatenate([(s.frames, s.values, 1 / s.tolerance) for s in series], axis=1)
        self.frames, self.values, self.strictness = samples[:, fine]
        is_coarse = samples[0] % 1 == 0
        is_coarse[fine] = True
        # All the samples, then the coarse ones again: whole frames and sites.
        self._samples = np.concatenate([samples, samples[:, is_coarse]], axis=1)
        self._fine, self._coarse = fine, len(is_coarse) + np.cumsum(is_coarse)[fine] - 1

        slopes = np.concatenate([one.slopes for one in series], axis=1)
        original = Keys(np.arange(len(fine)), self.values, slopes, np.ones(len(fine), bool))
        self.gap = np.concatenate([one.kept for one in series])
        self.gap[self.firsts[1:] - 1] = True
        self.gap |= self.errors(original) > 1
        self.anchor = self.gap | np.roll(self.gap, 1)
        self.dense = self._smoothed(original, series)
        turn = np.abs(slopes[1] - slopes[0]) * np.gradient(self.frames) * self.strictness
        self.kink = self.dense.broken | (turn > KINK)

    def _smoothed(self, original: Keys, series: Sequence[Series]) -> Keys:
        """The original with as few broken keys as the tolerance allows."""
        broken = self.anchor.copy()
        slopes = np.where(broken, original.slopes, original.slopes.mean(axis=0))
        for one, (first, after) in zip(series, pairwise(self.firsts), strict=True):
            ends = zip((first, after - 1), (first, after - 2), one.end_slopes, strict=True)
            for site, interval, slope in ends:
                if slope is not None and not self.gap[interval]:
                    slopes[:, site], broken[site] = slope, False
        keys = original._replace(slopes=slopes, broken=broken)
        while len(left := np.flatnonzero(self.errors(keys) > 1)):
            bent = np.abs(slopes - original.slopes)
            worse = left + (bent[0, left + 1] > bent[1, left])
            slopes[:, worse], broken[worse] = original.slopes[:, worse], True
        return keys

    def samples(self, left: Ints, right: Ints, *, every: bool) -> Samples:
        """Between these sites. Unless `every`, long segments give only their coarse samples."""
        first, last = self._fine[left], self._fine[right]
        if not every:
            long = self._coarse[right] - self._coarse[left] >= FEWEST_COARSE
            first = np.where(long, self._coarse[left], first)
            last = np.where(long, self._coarse[right], last)
        counts = last + 1 - first
        frames, values, strictness = self._samples.take(ranges(first, counts), axis=1)
        frames -= self.frames[left].repeat(counts)
        frames /= (self.frames[right] - self.frames[left]).repeat(counts)
        return Samples(counts, frames, values, strictness)

    def errors(self, keys: Keys, segments: Ints | None = None) -> Floats:
        """The worst error after each key, in tolerances; 0 for a gap, or outside `segments`."""
        left = np.flatnonzero(~self.gap[keys.sites]) if segments is None else segments
        at = self.samples(keys.sites[left], keys.sites[left + 1], every=True)
        width = self.frames[keys.sites[left + 1]] - self.frames[keys.sites[left]]
        start = keys.values[left], keys.slopes[1, left] * width
        end = keys.values[left + 1], keys.slopes[0, left + 1] * width
        v0, s0, v1, s1 = np.array([*start, *end]).repeat(at.counts, axis=1)
        curve = segment(v0, s0, v1, s1, at.u)
        misses, worst = np.abs(curve - at.values) * at.strictness, np.zeros(len(keys.sites))
        worst[left] = np.maximum.reduceat(misses, starts(at.counts))
        return worst

    def join(self, parts: Sequence[Keys]) -> Keys:
        """The inverse of `split`."""
        offsets = zip(parts, self.firsts, strict=False)
        return Keys.joined([part._replace(sites=part.sites + at) for part, at in offsets])

    def split(self, keys: Keys) -> list[Keys]:
        """Each curve's keys, with its own site numbers."""
        parts = (keys.take(slice(*cut)) for cut in pairwise(keys.sites.searchsorted(self.firsts)))
        return [p._replace(sites=p.sites - at) for p, at in zip(parts, self.firsts, strict=False)]


def starts(counts: Ints) -> Ints:
    """Where each run begins, when runs of these lengths are joined."""
    return counts.cumsum() - counts


def ranges(firsts: Ints, counts: Ints) -> Ints:
    """`range(first, first + count)` for each pair, joined."""
    return np.arange(counts.sum()) + (firsts - starts(counts)).repeat(counts)
