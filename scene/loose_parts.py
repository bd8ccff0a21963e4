"""The connected parts of a triangle mesh in metres."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Floats, Ints
from ..tasks.contact import area_vectors

DOUBLES_M = 2e-5
SPECK_M2 = 5e-5  # of surface


class Surface(NamedTuple):
    points_m: Floats  # (points, 3)
    triangles: Ints  # (triangles, 3)

    def only(self, triangles: Ints) -> Surface:
        """These triangles, without the points that they do not use."""
        used, renumbered = np.unique(triangles, return_inverse=True)
        return Surface(self.points_m[used], renumbered.reshape(-1, 3))


def merged(surfaces: list[Surface]) -> Surface:
    firsts = np.cumsum([0, *(len(each.points_m) for each in surfaces[:-1])])
    triangles = [each.triangles + first for each, first in zip(surfaces, firsts, strict=True)]
    return Surface(np.concatenate([each.points_m for each in surfaces]), np.concatenate(triangles))


def loose_parts(surface: Surface) -> Iterator[Surface]:
    """In the order of their vertices, and without specks."""
    triangles = _sewn(surface)
    labels = linked(len(surface.points_m), edges_of(triangles))[triangles[:, 0]]
    areas_m2 = np.linalg.norm(area_vectors(surface.points_m[triangles]), axis=1)
    order = np.argsort(labels, kind="stable")
    for label in np.flatnonzero(np.bincount(labels, areas_m2) >= SPECK_M2):
        start, end = np.searchsorted(labels, (label, label + 1), sorter=order)
        yield surface.only(triangles[order[start:end]])


def edges_of(triangles: Ints) -> Ints:
    """(3 * triangles, 2)"""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def linked(count: int, links: Ints) -> Ints:
    """For each of so many things, the first that a chain of links (links, 2) joins it to."""
    labels = np.arange(count)
    while len(links := links[links[:, 0] != links[:, 1]]):
        labels[np.maximum(*links.T)] = np.minimum(*links.T)
        while (labels[labels] != labels).any():
            labels = labels[labels]
        links = labels[links]
    return labels


def cells_of(points_m: Floats, size_m: float) -> tuple[Ints, Ints]:
    """On a grid of this size: the first point in each cell that has any, and each point's cell."""
    x, y, z = np.round((points_m - points_m.min(axis=0)) / size_m).astype(np.int64).T
    keys = (x * (y.max() + 1) + y) * (z.max() + 1) + z
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _sewn(surface: Surface) -> Ints:
    """glTF splits a mesh along its seams. Closed parts that merely touch stay apart."""
    count = len(surface.points_m)
    a, b = edges_of(surface.triangles).astype(np.int64).T
    edges, uses = np.unique(np.minimum(a, b) * count + np.maximum(a, b), return_counts=True)
    on_seams, numbers = np.unique(np.divmod(edges[uses == 1], count)), np.arange(count)
    if len(on_seams):
        firsts, cells = cells_of(surface.points_m[on_seams], DOUBLES_M)
        numbers[on_seams] = on_seams[firsts[cells]]
    return numbers[surface.triangles]
