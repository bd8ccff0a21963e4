"""Questions about triangles: what lies under a point, and how near a point is to a surface."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..rigs.arrays import Floats
from .world import Thing

MOST_PAIRS = 400_000  # of points and triangles at once, which bounds the memory


def corners_near(things: Iterable[Thing], low_m: Floats, high_m: Floats) -> Floats:
    """The triangles (triangles, 3, 3) whose boxes meet this one."""
    found: list[Floats] = [np.empty((0, 3, 3))]
    for thing in things:
        if (thing.bounds_m[0] <= high_m).all() and (thing.bounds_m[1] >= low_m).all():
            found.append(boxed(thing.corners_m, low_m, high_m))
    return np.concatenate(found)


def boxed(corners_m: Floats, low_m: Floats, high_m: Floats) -> Floats:
    """The same, among these triangles."""
    meets = (corners_m.min(axis=1) <= high_m) & (corners_m.max(axis=1) >= low_m)
    return corners_m[meets.all(axis=1)]


def heights_under(corners_m: Floats, points_m: Floats) -> Floats:
    """The highest surface at or below each point (points, 3), or minus infinity."""
    a, u, v = corners_m[:, 0], *(corners_m[:, 1:] - corners_m[:, :1]).swapaxes(0, 1)
    areas = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]
    a, u, v, areas = (values[np.abs(areas) > 1e-12] for values in (a, u, v, areas))
    found: list[Floats] = []
    for points in _batches(points_m, len(a)):
        x, y = points[:, :1] - a[:, 0], points[:, 1:2] - a[:, 1]
        s, t = (x * v[:, 1] - y * v[:, 0]) / areas, (y * u[:, 0] - x * u[:, 1]) / areas
        z = a[:, 2] + s * u[:, 2] + t * v[:, 2]
        under = (s >= -1e-9) & (t >= -1e-9) & (s + t <= 1 + 1e-9) & (z <= points[:, 2:])
        found.append(np.where(under, z, -np.inf).max(axis=1, initial=-np.inf))
    return np.concatenate(found)


def distances_m(corners_m: Floats, points_m: Floats) -> Floats:
    """From each point (points, 3) to the nearest triangle, on either side of it, or infinity."""
    if not (len(corners_m) and len(points_m)):
        return np.full(len(points_m), np.inf)
    edges = np.roll(corners_m, -1, axis=1) - corners_m
    normals = np.cross(edges[:, 0], edges[:, 1])
    sizes = np.linalg.norm(normals, axis=1)
    normals = normals / sizes.clip(1e-20)[:, None]
    inward, lengths = np.cross(normals[:, None], edges), (edges**2).sum(axis=-1).clip(1e-20)

    def along(points: Floats, ways: Floats) -> Floats:
        """Of each point from each corner (points, triangles, 3)."""
        dots = points @ ways.reshape(-1, 3).T - (corners_m * ways).sum(axis=-1).ravel()
        return dots.reshape(len(points), -1, 3)

    found: list[Floats] = []
    for points in _batches(points_m, len(corners_m)):
        ahead = along(points, edges)
        apart = (points**2).sum(axis=1)[:, None, None] - (corners_m**2).sum(axis=-1)
        apart -= 2 * along(points, corners_m)
        share = (ahead / lengths).clip(0, 1)
        to_edge = (apart - share * (2 * ahead - share * lengths)).min(axis=-1)
        to_plane = points @ normals.T - (corners_m[:, 0] * normals).sum(axis=1)
        over = (along(points, inward) >= 0).all(axis=-1) & (sizes > 1e-20)
        found.append(np.where(over, to_plane**2, to_edge).min(axis=1, initial=np.inf))
    return np.sqrt(np.concatenate(found).clip(0))


def _batches(points_m: Floats, triangles: int) -> list[Floats]:
    return np.array_split(
        points_m, min(1 + len(points_m) * triangles // MOST_PAIRS, len(points_m)) or 1
    )
