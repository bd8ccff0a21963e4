"""A mesh as a few convex solids, which are all that MuJoCo collides.

A part's hull fills its hollows. Each spot in a hollow looks along its normal through some length of
that filling, and parts are cut by the planes that shorten those lengths most. Hull volume would
not do: halving a cup or a ring, which has to come first, removes none.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Floats, Ints, unit
from ..tasks.contact import area_vectors
from .hulls import best_corners, facets_of, has_volume, outermost, principal_axes
from .loose_parts import Surface, cells_of, edges_of, loose_parts, merged

CONVEX_M = 0.002  # a shallower hollow is left filled
LEAST_FILLING_M3 = 1e-6  # and so is one that no fingertip would fit
MOST_TRIANGLES, CELLS = 4000, 40  # a finer part is coarsened to about so many cells across
MOST_PARTS = 200
SPOTS, TRIED_SPOTS = 1500, 5


class _Spots(NamedTuple):
    """Samples of a surface, each standing for an equal area."""

    points_m: Floats  # (spots, 3)
    normals: Floats  # (spots, 3)
    area_m2: float

    def filled(self, corners_m: Floats) -> tuple[_Spots, Floats]:
        """Those that the hull of these corners buries, and the volume in front of each."""
        facets = facets_of(corners_m)
        depths_m = -facets.heights_m(self.points_m)
        buried = depths_m.min(axis=1) > CONVEX_M
        spots = _Spots(self.points_m[buried], self.normals[buried], self.area_m2)
        slopes = np.maximum(spots.normals @ facets.normals.T, 1e-9)
        return spots, self.area_m2 * (depths_m[buried] / slopes).min(axis=1)


class _Piece(NamedTuple):
    surface: Surface
    corners_m: Floats
    buried: _Spots
    fillings_m3: Floats  # (spots,)


def convex_pieces(surface: Surface, most: int) -> tuple[Floats, ...]:
    """The corners of each piece. There are none if it has no volume."""
    parts = list(islice(loose_parts(surface), MOST_PARTS + 1))
    solids = [part for part in parts if has_volume(part.points_m)]
    if len(parts) > MOST_PARTS or not solids:
        solids = [surface] if has_volume(surface.points_m) else []
    elif len(solids) > most:
        solids = [merged(solids)]
    pieces = [_piece(part, _spots(part)) for part in map(_coarse, solids)]
    while pieces and len(pieces) < most:
        worst = int(np.argmax([piece.fillings_m3.sum() for piece in pieces]))
        if pieces[worst].fillings_m3.sum() < LEAST_FILLING_M3:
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
    points_m = np.einsum("sc,scx->sx", random.dirichlet(np.ones(3), SPOTS), corners_m[chosen])
    return _Spots(points_m, unit(vectors[chosen]), areas_m2[-1] / SPOTS)


def _piece(surface: Surface, spots: _Spots) -> _Piece:
    corners_m = best_corners(surface.points_m)
    return _Piece(surface, corners_m, *spots.filled(corners_m))


def _halves(piece: _Piece) -> list[_Piece]:
    """Or the piece itself, marked as done, if every cut would leave a sliver."""
    surface, edges = piece.surface, edges_of(piece.surface.triangles)
    for plane in sorted(_planes(piece), key=lambda plane: _left_m3(piece, edges, plane)):
        halves = [(_clipped(surface, side), _over(piece.buried, side)) for side in (plane, -plane)]
        if all(has_volume(half.points_m) for half, _ in halves):
            return [_piece(*half) for half in halves]
    return [piece._replace(fillings_m3=np.zeros(0))]


def _planes(piece: _Piece) -> Iterator[Floats]:
    """Along and across the walls of its hollows. A plane (4,) is a normal and minus its offset."""
    spots, shares = piece.buried, piece.fillings_m3.cumsum() / piece.fillings_m3.sum()
    axes, middle_m = principal_axes(piece.corners_m), spots.points_m.mean(axis=0)
    for normal in (*axes, *principal_axes(spots.normals)):
        yield np.r_[normal, -normal @ middle_m]
    for spot in np.unique(np.searchsorted(shares, (np.arange(TRIED_SPOTS) + 0.5) / TRIED_SPOTS)):
        point_m, normal = spots.points_m[spot], spots.normals[spot]
        # Just clear of the wall, so that all of a flat one falls on one side.
        yield np.r_[normal, -normal @ point_m - CONVEX_M / 4]
        across = unit(np.cross(normal, axes[np.argsort(np.abs(axes @ normal))[:2]]))
        yield from np.c_[across, -across @ point_m]


def _left_m3(piece: _Piece, edges: Ints, plane: Floats) -> float:
    """Roughly the filling that is left after this cut."""
    points_m = piece.surface.points_m
    heights_m = points_m @ plane[:3] + plane[3]
    is_over = heights_m > 0
    crossings_m = _crossings(
        points_m, heights_m, edges[is_over[edges[:, 0]] != is_over[edges[:, 1]]]
    )
    total_m3 = 0.0
    for kept, side in ((is_over, plane), (~is_over, -plane)):
        half_m = np.concatenate([points_m[kept], crossings_m])
        if not has_volume(half_m):
            return np.inf
        total_m3 += _over(piece.buried, side).filled(half_m[outermost(half_m)])[1].sum()
    return total_m3


def _over(spots: _Spots, plane: Floats) -> _Spots:
    kept = spots.points_m @ plane[:3] + plane[3] > 0
    return _Spots(spots.points_m[kept], spots.normals[kept], spots.area_m2)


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
