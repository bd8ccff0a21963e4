"""Triangles as the walker meets them: points on the map, each with the heights that it blocks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Bools, Complexes, Floats, Ints
from ..solids import corners_near, heights_under
from ..world import Thing
from .land import Land
from .outline import BANDS, Outline
from .plane import flat

GRAINS = 128  # along a tile's side: one point is kept in each


class Marks(NamedTuple):
    places: Complexes
    spans: Ints  # of the body's bands, as `Outline` numbers them


NO_MARKS = Marks(np.zeros(0, complex), np.zeros(0, int))


def joined(parts: Sequence[Marks]) -> Marks:
    filled = [part for part in parts if len(part.places)] or [NO_MARKS]
    return Marks(*map(np.concatenate, zip(*filled, strict=True))) if filled[1:] else filled[0]


def mark_tile(
    outline: Outline, corners_m: Floats, corner: complex, side_m: float, land: Land | None
) -> Marks:
    """Edges and level cuts fence in every face, so the faces themselves need no points."""
    low, high = (0.0, 0.0) if land is None else (land.heights_m.min(), land.heights_m.max())
    count = BANDS + 1 + math.ceil((high - low) / outline.band_m - 1e-3)
    levels = low + outline.step_m + outline.band_m * np.arange(count)
    edges = np.stack([corners_m, np.roll(corners_m, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    edges = edges[(edges[..., 2].max(axis=1) >= levels[0])]
    points = _sampled(np.concatenate([edges, _cuts(corners_m, levels)]), corner, side_m)
    places = flat(points)
    heights = points[:, 2] - (0 if land is None else land.heights_at(places))
    bands = (heights - outline.step_m) / outline.band_m
    met = (bands > -1e-3) & (bands < BANDS + 1e-3)
    places, bands = places[met], bands[met]

    at = (places - corner) * (GRAINS / side_m)
    x, y = (axis.astype(int).clip(0, GRAINS - 1) for axis in (at.real, at.imag))
    order = np.argsort(grains := x * GRAINS + y, kind="stable")
    firsts = np.flatnonzero(np.diff(grains[order], prepend=-1))
    if not len(firsts):
        return NO_MARKS
    lowest, highest = (
        (most.reduceat(bands[order], firsts) + slack).astype(int).clip(0, BANDS - 1)
        for most, slack in ((np.minimum, -1e-3), (np.maximum, 1e-3))
    )
    return Marks(places[order[firsts]], lowest * BANDS + highest)


def _cuts(corners_m: Floats, levels_m: Floats) -> Floats:
    """The segments (segments, 2, 3) in which the triangles cross these heights."""
    z = corners_m[..., 2]
    crossing = (z.min(axis=1)[:, None] < levels_m) & (z.max(axis=1)[:, None] > levels_m)
    triangle, level = np.nonzero(crossing)
    order = z[triangle].argsort(axis=1)
    low, middle, high = corners_m[triangle[:, None], order].swapaxes(0, 1)
    height = levels_m[level, None]
    other = np.where(middle[:, 2:] > height, low, high)
    ends = [
        a + (b - a) * (height - a[:, 2:]) / (b - a)[:, 2:]
        for a, b in ((low, high), (middle, other))
    ]
    return np.stack(ends, axis=1)


def _sampled(segments_m: Floats, corner: complex, side_m: float) -> Floats:
    """Points (points, 3) a grain apart, along as much of each segment as is over the tile."""
    starts, steps = segments_m[:, 0], segments_m[:, 1] - segments_m[:, 0]
    offsets = np.array([corner.real, corner.imag]) - starts[:, :2]
    rates = np.where(np.abs(steps[:, :2]) < 1e-12, 1e-12, steps[:, :2])
    near, far = (offsets - 1e-6) / rates, (offsets + side_m + 1e-6) / rates
    enters = np.minimum(near, far).max(axis=1).clip(0)
    shares = np.maximum(near, far).min(axis=1).clip(max=1) - enters
    lengths = shares * np.hypot(steps[:, 0], steps[:, 1])
    counts = np.where(shares >= 0, np.ceil(lengths * (GRAINS / side_m)).clip(1), 0).astype(int)
    which = np.repeat(np.arange(len(counts)), counts)
    nth = np.arange(len(which)) - (counts.cumsum() - counts)[which]
    along = enters[which] + shares[which] * nth / (counts[which] - 1).clip(1)
    return starts[which] + along[:, None] * steps[which]


def covers(outline: Outline, thing: Thing, places_m: Floats) -> Bools:
    """Whether a body on each of these places (places, 3) has a face through it or a solid round
    it. What encloses the origin, where the character begins, is a room and no solid."""
    feet, heads = (places_m + np.array([0, 0, z]) for z in (outline.step_m, outline.height_m))
    corners = corners_near([thing], feet.min(axis=0), heads.max(axis=0))
    covered = heights_under(corners, heads) > feet[:, 2]
    inside = _encloses(thing, feet)
    if inside.any() and not _encloses(thing, np.array([[0, 0, outline.height_m / 2]]))[0]:
        covered |= inside
    return covered


def _encloses(thing: Thing, points_m: Floats) -> Bools:
    """Whether the nearest faces above and below both look away."""
    tall = np.array([0, 0, np.inf])
    corners = corners_near([thing], points_m.min(axis=0) - tall, points_m.max(axis=0) + tall)
    sides = flat(corners[:, 1:] - corners[:, :1])
    upward = (sides[:, 0].conj() * sides[:, 1]).imag > 0
    inside = np.ones(len(points_m), bool)
    for away, flip in ((~upward, np.ones(3)), (upward, np.array([1, 1, -1]))):
        backs, fronts = (heights_under(corners[f] * flip, points_m * flip) for f in (away, ~away))
        inside &= np.isfinite(backs) & (backs >= fronts)
    return inside
