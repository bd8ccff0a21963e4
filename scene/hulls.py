"""Convex hulls of points in metres, with few enough corners to collide quickly."""

from __future__ import annotations

from typing import NamedTuple

import bmesh  # type: ignore[import-not-found]
import numpy as np

from ..rigs.arrays import Floats, Ints, unit
from ..tasks.contact import area_vectors

MOST_CORNERS = 64
THINNEST_M, NARROWEST_M = 0.001, 0.003  # MuJoCo refuses a flat or a tiny hull
_ADDED_AT_ONCE, _ON_HULL_M = 8, 1e-5


class Facets(NamedTuple):
    normals: Floats  # (facets, 3) outwards
    offsets_m: Floats  # (facets,) of their planes from the origin
    areas_m2: Floats  # (facets,)

    def heights_m(self, points_m: Floats) -> Floats:
        """Of each point over each facet (points, facets): all negative inside."""
        return points_m @ self.normals.T - self.offsets_m


def hull_triangles(points_m: Floats) -> Ints:
    """Wound outwards. The points must have volume."""
    centred, mesh = points_m - points_m.mean(axis=0), bmesh.new()
    try:
        vertices = list(map(mesh.verts.new, centred.tolist()))
        mesh.verts.index_update()
        bmesh.ops.convex_hull(mesh, input=vertices)
        triangles = np.array([v.index for f in mesh.faces for v in f.verts], int).reshape(-1, 3)
    finally:
        mesh.free()
    is_inward = np.linalg.det(centred[triangles]) < 0
    return np.where(is_inward[:, None], triangles[:, ::-1], triangles)


def facets_of(points_m: Floats) -> Facets:
    corners_m = points_m[hull_triangles(points_m)]
    vectors = area_vectors(corners_m)
    normals, areas_m2 = unit(vectors), np.linalg.norm(vectors, axis=1)
    # A sliver's own plane may pass right through the hull.
    offsets_m = (points_m @ normals.T).max(axis=0)
    kept = areas_m2 > 1e-12
    return Facets(normals[kept], offsets_m[kept], areas_m2[kept])


def principal_axes(points_m: Floats) -> Floats:
    """As rows, from that of the widest spread."""
    centred = points_m - points_m.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1].T[::-1]


def extents_m(points_m: Floats) -> Floats:
    """Length, breadth and thickness."""
    return np.sort(np.ptp(principal_axes(points_m) @ points_m.T, axis=1))[::-1]


def has_volume(points_m: Floats) -> bool:
    return len(points_m) > 3 and bool((extents_m(points_m)[1:] >= (NARROWEST_M, THINNEST_M)).all())


def outermost(points_m: Floats, count: int = MOST_CORNERS) -> Ints:
    """At most so many corners, found at once, whose hull is roughly that of all."""
    if len(points_m) <= count:
        return np.arange(len(points_m))
    along = principal_axes(points_m) @ points_m.T
    rounded = along / np.ptp(along, axis=1)[:, None]  # or a long shape's ends would take them all
    steps = np.arange(count) + 0.5
    z, angles = 1 - 2 * steps / count, np.pi * (1 + 5**0.5) * steps
    ways = np.c_[np.sqrt(1 - z**2) * np.cos(angles), np.sqrt(1 - z**2) * np.sin(angles), z]
    return np.unique((ways @ rounded).argmax(axis=1))


def best_corners(points_m: Floats) -> Floats:
    """Up to `MOST_CORNERS` of the points, adding whichever lie furthest outside the others."""
    if len(points_m) <= MOST_CORNERS:
        return points_m
    along = principal_axes(points_m) @ points_m.T
    chosen = np.union1d(outermost(points_m, 16), [along.argmin(axis=1), along.argmax(axis=1)])
    while room := min(MOST_CORNERS - len(chosen), _ADDED_AT_ONCE):
        heights_m = facets_of(points_m[chosen]).heights_m(points_m)
        furthest = np.unique(heights_m.argmax(axis=0)[heights_m.max(axis=0) > _ON_HULL_M])
        if not len(furthest):
            break
        order = np.argsort(-heights_m[furthest].max(axis=1), kind="stable")
        chosen = np.union1d(chosen, furthest[order[:room]])
    return points_m[chosen]
