"""A surface as evenly spread points, so that a query costs the same on any mesh."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Bools, Floats, Ints, unit
from ..contact import area_vectors

MOST_PAIRS = 60_000  # of balls and points at once: few enough to stay in the processor's cache
MOST_ROWS = 200  # of points across one triangle


class Surface(NamedTuple):
    points_m: Floats  # (points, 3)
    terms: Floats  # (4, points) with (x, y, z, 1) of a place, they rank the points by distance

    @classmethod
    def of(cls, points_m: Floats) -> Surface:
        """The points should be near the origin, because they are compared in single precision."""
        points_m = points_m if len(points_m) else np.full((1, 3), 1e3)
        terms = np.vstack([-2 * points_m.T, (points_m**2).sum(axis=1)])
        return cls(points_m, np.ascontiguousarray(terms, np.float32))

    def offsets_m(self, places_m: Floats) -> Floats:
        """To each place (..., 3) from the nearest point."""
        rows = np.ones((places_m.size // 3, 4), np.float32)
        rows[:, :3] = places_m.reshape(-1, 3)
        step, nearest = 1 + MOST_PAIRS // len(self.points_m), np.empty(len(rows), int)
        for at in range(0, len(rows), step):
            nearest[at : at + step] = (rows[at : at + step] @ self.terms).argmin(axis=1)
        return places_m - self.points_m[nearest].reshape(places_m.shape)

    def squares_m2(self, places_m: Floats) -> Floats:
        """The squared distance (places, points) between each pair."""
        rows = np.column_stack([places_m, np.ones(len(places_m))]).astype(np.float32)
        return rows @ self.terms + (rows[:, :3] ** 2).sum(axis=1, keepdims=True)

    def gaps_m(self, centres_m: Floats, radii_m: Floats) -> Floats:
        return np.linalg.norm(self.offsets_m(centres_m), axis=-1) - radii_m


def area_m2(corners_m: Floats) -> float:
    return float(np.linalg.norm(area_vectors(corners_m), axis=1).sum())


def spread_over(
    points_m: Floats, triangles: Ints, centre_m: Floats, radius_m: float, spacing_m: float
) -> Floats:
    """Points about `spacing_m` apart on the part of a mesh that lies within a ball."""
    points = points_m - centre_m
    sides = np.hstack([points > radius_m, points < -radius_m]) @ (1 << np.arange(6))
    first, second, third = sides[triangles.T]
    triangles = triangles[(first & second & third) == 0]
    # Its corners stand for a triangle that lies within neighbouring cells, as most do in a scan.
    cells = np.floor(points / spacing_m).T
    is_large = np.zeros(len(triangles), bool)
    for first, second, third in (axis[triangles.T] for axis in cells):
        is_large |= (np.abs(first - second) > 1) | (np.abs(second - third) > 1)
        is_large |= np.abs(third - first) > 1
    found = np.vstack([_filled(points[triangles[is_large]], radius_m, spacing_m), points])
    found = found[np.einsum("ij,ij->i", found, found) <= radius_m**2]
    return thinned(found, spacing_m) + centre_m


def thinned(points_m: Floats, spacing_m: float) -> Floats:
    """The last point in each cell of a grid."""
    cells = np.floor(points_m[::-1] / spacing_m + 0.5).astype(np.int64)
    _, kept = np.unique((cells[:, 0] << 40) + (cells[:, 1] << 20) + cells[:, 2], return_index=True)
    return points_m[::-1][kept]


def _filled(corners: Floats, radius: float, spacing: float) -> Floats:
    """Rows of points across each triangle near the origin. Those on edges come last."""
    lengths = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
    order = (lengths.argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(corners, order[..., None], axis=1).swapaxes(0, 1)
    base, u = lengths.max(axis=1, initial=0), unit(b - a)
    apex = ((c - a) * u).sum(axis=1)
    rise = c - a - apex[:, None] * u
    height, v = np.linalg.norm(rise, axis=1), unit(rise)
    row, x, _ = _steps(base, -(a * u).sum(axis=1), radius, spacing)
    rising, falling = x / apex[row].clip(1e-12), (base[row] - x) / (base - apex)[row].clip(1e-12)
    tops = height[row] * np.minimum(rising, falling).clip(0, 1)
    column, y, is_edge = _steps(tops, -(a * v).sum(axis=1)[row], radius, spacing)
    own = row[column]
    points = a[own] + x[column, None] * u[own] + y[:, None] * v[own]
    return np.vstack([points[~is_edge], points[is_edge]])


def _steps(
    lengths: Floats, middles: Floats, radius: float, spacing: float
) -> tuple[Ints, Floats, Bools]:
    """Even steps along the stretch of each length that is within `radius` of its middle.

    Gives which length each step is on, how far along, and whether it is at an end.
    """
    low, high = (np.clip(middles + side * radius, 0, lengths) for side in (-1, 1))
    gaps = np.ceil((high - low) / (0.9 * spacing)).clip(0, MOST_ROWS).astype(int)
    owners = np.repeat(np.arange(len(gaps)), gaps + 1)
    step = np.arange(len(owners)) - (np.cumsum(gaps + 1) - gaps - 1)[owners]
    places = low[owners] + step * ((high - low) / gaps.clip(1))[owners]
    return owners, places, (step == 0) | (step == gaps[owners])
