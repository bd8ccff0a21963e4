"""A mesh as a few convex solids, which are all that MuJoCo collides.

A part's hull fills its hollows. Spots are scattered in the air over its surface, where fingers
would go, and it is cut by the planes that free the most. Halving a cup or a ring has to come first,
and frees none; so a cut also scores for parting spots whose walls face each other.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from mathutils.bvhtree import BVHTree

from ..rigs.arrays import Bools, Floats, Ints, unit
from ..tasks.contact import area_vectors
from .hulls import best_corners, facets_of, has_volume, outermost, principal_axes
from .loose_parts import Surface, cells_of, edges_of, loose_parts, merged

CONVEX_M, FINGER_M = 0.002, 0.015  # spots are between these heights
CRACK_M, LEAST_BURIED_M2 = 0.006, 1e-4  # a narrower or smaller hollow is left filled
MOST_TRIANGLES, CELLS = 4000, 40  # a finer part is coarsened to about `CELLS` squared points
MOST_PARTS = 200
SPOTS, TRIED_SPOTS = 3000, 5


class _Spots(NamedTuple):
    """Each stands for an equal area of surface."""

    points_m: Floats  # (spots, 3)
    walls_m: Floats  # (spots, 3) on the surface under them
    normals: Floats  # (spots, 3) there
    area_m2: float

    def only(self, kept: Bools) -> _Spots:
        return _Spots(self.points_m[kept], self.walls_m[kept], self.normals[kept], self.area_m2)

    def over(self, plane: Floats) -> _Spots:
        return self.only(self.points_m @ plane[:3] + plane[3] > 0)

    def inside(self, corners_m: Floats) -> _Spots:
        return self.only(facets_of(corners_m).heights_m(self.points_m).max(axis=1) < 0)

    @property
    def cost_m2(self) -> float:
        """What they cover, and up to as much again if their walls face each other."""
        facing = len(self.normals) - float(np.linalg.norm(self.normals.sum(axis=0)))
        return self.area_m2 * (len(self.normals) + facing)


class _Piece(NamedTuple):
    surface: Surface
    corners_m: Floats
    buried: _Spots


def convex_pieces(surface: Surface, most: int) -> tuple[Floats, ...]:
    """The corners of each piece. There are none if it has no volume."""
    parts = list(islice(loose_parts(surface), MOST_PARTS + 1))
    solids = [part for part in parts if has_volume(part.points_m)]
    if len(parts) > MOST_PARTS or not solids:
        solids = [surface] if has_volume(surface.points_m) else []
    elif len(solids) > most:
        solids = [merged(solids)]
    pieces = [_without_cracks(_piece(part, _spots(part))) for part in map(_coarse, solids)]
    while pieces and len(pieces) < most:
        worst = int(np.argmax([piece.buried.cost_m2 for piece in pieces]))
        if pieces[worst].buried.cost_m2 < LEAST_BURIED_M2:
            break
        pieces[worst : worst + 1] = _halves(pieces[worst])
    return tuple(piece.corners_m for piece in pieces)


def _coarse(part: Surface) -> Surface:
    if len(part.triangles) <= MOST_TRIANGLES:
        return part
    area_m2 = np.linalg.norm(area_vectors(part.points_m[part.triangles]), axis=1).sum()
    cells = cells_of(part.points_m, np.sqrt(area_m2) / CELLS)[1]
    sums_m = np.transpose([np.bincount(cells, axis) for axis in part.points_m.T])
    a, b, c = (triangles := cells[part.triangles]).T
    means = Surface(sums_m / np.bincount(cells)[:, None], triangles)
    coarse = means.only(triangles[(a != b) & (b != c) & (c != a)])
    return coarse if has_volume(coarse.points_m) else part


def _spots(part: Surface) -> _Spots:
    corners_m, random = part.points_m[part.triangles], np.random.default_rng(0)
    vectors = area_vectors(corners_m)
    if np.vdot(vectors, corners_m[:, 0] - part.points_m.mean(axis=0)) < 0:  # inside out
        vectors = -vectors
    areas_m2 = np.linalg.norm(vectors, axis=1).cumsum()
    chosen = np.searchsorted(areas_m2, (np.arange(SPOTS) + 0.5) / SPOTS * areas_m2[-1])
    walls_m = np.einsum("sc,scx->sx", random.dirichlet(np.ones(3), SPOTS), corners_m[chosen])
    normals, heights_m = unit(vectors[chosen]), random.uniform(CONVEX_M, FINGER_M, (SPOTS, 1))
    return _Spots(walls_m + heights_m * normals, walls_m, normals, areas_m2[-1] / SPOTS)


def _piece(surface: Surface, spots: _Spots) -> _Piece:
    corners_m = best_corners(surface.points_m)
    return _Piece(surface, corners_m, spots.inside(corners_m))


def _without_cracks(piece: _Piece) -> _Piece:
    """Less the spots that have no room, or are in the wall opposite."""
    spots = piece.buried
    if not len(spots.points_m):
        return piece
    tree = BVHTree.FromPolygons(*(array.tolist() for array in piece.surface), all_triangles=True)
    rooms_m = np.maximum(np.linalg.norm(spots.points_m - spots.walls_m, axis=1), CRACK_M)
    rays = zip(spots.walls_m + CONVEX_M / 10 * spots.normals, spots.normals, rooms_m, strict=True)
    is_clear = np.array([tree.ray_cast(*ray)[0] is None for ray in rays])
    return piece._replace(buried=spots.only(is_clear))


def _halves(piece: _Piece) -> list[_Piece]:
    """Or the piece itself, marked as done, if every cut would leave a sliver."""
    surface, spots, edges = piece.surface, piece.buried, edges_of(piece.surface.triangles)
    for plane in sorted(_planes(piece), key=lambda plane: _cost_m2(piece, edges, plane)):
        halves = [(_clipped(surface, side), spots.over(side)) for side in (plane, -plane)]
        if all(has_volume(half.points_m) for half, _ in halves):
            return [_piece(*half) for half in halves]
    return [piece._replace(buried=spots._replace(area_m2=0))]


def _planes(piece: _Piece) -> Iterator[Floats]:
    """Along and across the walls of its hollows. A plane (4,) is a normal and minus its offset."""
    spots, axes = piece.buried, principal_axes(piece.corners_m)
    for normal in (*axes, *principal_axes(spots.normals)):
        yield np.r_[normal, -normal @ spots.walls_m.mean(axis=0)]
    for spot in np.unique((np.arange(TRIED_SPOTS) + 0.5) * len(spots.normals) // TRIED_SPOTS):
        wall_m, normal = spots.walls_m[int(spot)], spots.normals[int(spot)]
        # Just clear of the wall, so that all of a flat one falls on one side.
        yield np.r_[normal, -normal @ wall_m - CONVEX_M / 10]
        across = unit(np.cross(normal, axes[np.argsort(np.abs(axes @ normal))[:2]]))
        yield from np.c_[across, -across @ wall_m]


def _cost_m2(piece: _Piece, edges: Ints, plane: Floats) -> float:
    """Roughly that of the spots which are still buried after this cut."""
    points_m = piece.surface.points_m
    heights_m = points_m @ plane[:3] + plane[3]
    is_over = heights_m > 0
    cut = edges[is_over[edges[:, 0]] != is_over[edges[:, 1]]]
    crossings_m, total_m2 = _crossings(points_m, heights_m, cut), 0.0
    for kept, side in ((is_over, plane), (~is_over, -plane)):
        half_m = np.concatenate([points_m[kept], crossings_m])
        if not has_volume(half_m):
            return np.inf
        total_m2 += piece.buried.over(side).inside(half_m[outermost(half_m)]).cost_m2
    return total_m2


def _crossings(points_m: Floats, heights_m: Floats, edges: Ints) -> Floats:
    a, b = edges.T
    shares = heights_m[a] / (heights_m[a] - heights_m[b])
    return points_m[a] + shares[:, None] * (points_m[b] - points_m[a])


def _clipped(surface: Surface, plane: Floats) -> Surface:
    """What is over the plane. The cut is left open, since a hull will close it."""
    points_m, triangles = surface
    heights_m = points_m @ plane[:3] + plane[3]
    counts = (heights_m > 0)[triangles].sum(axis=1)
    is_cut = (counts == 1) | (counts == 2)
    # Spots have the normals, so the winding may go: each triangle's corners run from the highest.
    cut = np.take_along_axis(triangles[is_cut], np.argsort(-heights_m[triangles[is_cut]]), axis=1)
    (high, middle, low), is_tip = cut.T, counts[is_cut] == 1
    edges = np.r_[np.c_[high, low], np.where(is_tip[:, None], cut[:, :2], cut[:, 1:])]
    edges, numbers = np.unique(edges, axis=0, return_inverse=True)
    first, second = len(points_m) + numbers.reshape(2, -1)
    kept = np.r_[
        triangles[counts == 3], np.c_[high, first, second], np.c_[high, middle, second][~is_tip]
    ]
    return Surface(np.r_[points_m, _crossings(points_m, heights_m, edges)], kept).only(kept)
