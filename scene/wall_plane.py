"""Find the plane that holds stand on, in the space of a character at the origin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from mathutils.bvhtree import BVHTree

from ..physics.climbing.wall import OVERHANGS_DEG
from ..rigs.arrays import Floats, unit
from ..rigs.rotations import Y, Z
from .hulls import facets_of, outermost, principal_axes
from .loose_parts import Surface, merged

OFF_M, PROUD_M = 0.15, 0.005  # a hold's back is nearer the wall than this, and its front further
STANDOFF_M, SPREAD_M = 0.5, 0.08  # of the rays that look for the wall round a hold
# Where holds stick out on both sides, the character's counts for so many times as much.
NEAR_SIDE = 3.0
# Of the holds, on a face that is to be the wall. A few low ones do not make a wall of the floor.
LEAST_SHARE, LEAST_ON_LEVEL, LEVEL = 0.3, 0.75, 0.8
FLAT_BACK = 0.06  # of a hold's surface
TRIED_NORMALS, SAME_WAY, LEAN_SLACK_DEG = 6, np.cos(np.radians(1)), 0.5


class Plane(NamedTuple):
    out: Floats  # (3,)
    offset_m: float

    @property
    def overhang_deg(self) -> float:
        return -float(np.degrees(np.arcsin(np.clip(self.out[2], -1, 1))))

    @property
    def is_climbable(self) -> bool:
        least, most = OVERHANGS_DEG
        return least - LEAN_SLACK_DEG <= self.overhang_deg <= most + LEAN_SLACK_DEG

    def spans_m(self, holds: Sequence[Floats]) -> Floats:
        """How far out the back and the front of each hold are (2, holds)."""
        heights = (corners_m @ self.out - self.offset_m for corners_m in holds)
        return np.transpose([(each.min(), each.max()) for each in heights])


def find_plane(holds: Sequence[Floats], surfaces: Sequence[Surface]) -> Plane:
    """From each hold's corners, and the meshes near them."""
    centres_m = np.array([corners_m.mean(axis=0) for corners_m in holds])
    face = _face(holds, centres_m, merged(list(surfaces))) if surfaces else None
    return face or _backs(holds, centres_m)


def _face(holds: Sequence[Floats], centres_m: Floats, surface: Surface) -> Plane | None:
    """The one that most holds stick furthest out of."""
    tree = BVHTree.FromPolygons(*(array.tolist() for array in surface), all_triangles=True)
    probes_m = np.concatenate([centres_m, *(hold[outermost(hold, 6)] for hold in holds)])
    nearest = (tree.find_nearest(probe, OFF_M)[1] for probe in probes_m.tolist())
    normals = np.reshape([normal for normal in nearest if normal and normal.length], (-1, 3))
    best, most = None, 0.0
    for normal in _commonest(normals, np.ones(len(normals))):
        for out in (normal, -normal):
            plane, score = _seat(tree, holds, centres_m, out)
            if score > most:
                best, most = plane, score
    return best


def _commonest(normals: Floats, weights: Floats) -> Iterator[Floats]:
    """Opposite ones count as the same."""
    for _ in range(TRIED_NORMALS):
        if not len(normals):
            return
        tried = normals[np.argsort(-weights, kind="stable")[:: len(normals) // 200 + 1]]
        alike = np.abs(tried @ normals.T) > SAME_WAY
        best = (alike @ weights).argmax()
        yield unit(tried[best])
        normals, weights = normals[~alike[best]], weights[~alike[best]]


def _seat(
    tree: BVHTree, holds: Sequence[Floats], centres_m: Floats, out: Floats
) -> tuple[Plane | None, float]:
    """The face that is seen behind the holds from this side, and how well they stand on it."""
    backs_m, fronts_m = Plane(out, 0).spans_m(holds)
    across = SPREAD_M * np.linalg.svd(out[None])[2][1:]
    starts_m = centres_m + np.outer(fronts_m + STANDOFF_M - centres_m @ out, out)
    hits_m, seen = [], np.zeros(len(holds), bool)
    for number, start_m in enumerate(starts_m):
        reach_m = STANDOFF_M + fronts_m[number] - backs_m[number] + OFF_M
        for aside_m in (0, *across, *-across):
            if (hit := tree.ray_cast(start_m + aside_m, -out, reach_m)[0]) is not None:
                hits_m.append(hit[:])
                seen[number] = True
    if not hits_m:
        return None, 0
    plane = _fitted(np.array(hits_m), out, SPREAD_M / 4)
    backs_m, fronts_m = plane.spans_m(holds)
    seated = seen & (backs_m < OFF_M) & (fronts_m > PROUD_M)
    if seated.mean() < (LEAST_ON_LEVEL if abs(plane.out[2]) > LEVEL else LEAST_SHARE):
        return None, 0
    # Only what shows of a hold counts, and for less the further it floats.
    gaps_m = np.maximum(backs_m, 0)
    shown = (fronts_m - gaps_m) / (fronts_m - backs_m) * (1 - gaps_m / OFF_M)
    return plane, shown[seated].sum() * (NEAR_SIDE if plane.offset_m < 0 else 1)


def _fitted(points_m: Floats, out: Floats, least_spread_m: float) -> Plane:
    """Through most of the points. It turns from `out` only as far as their spread tells."""
    for _ in range(4):
        misses_m = np.abs(points_m @ out - np.median(points_m @ out))
        near_m = points_m[misses_m <= max(3 * np.median(misses_m), 1e-3)]
        out = _square_to(near_m, out, least_spread_m)
    return Plane(out, float(np.median(points_m @ out)))


def _square_to(points_m: Floats, out: Floats, least_spread_m: float) -> Floats:
    """The direction nearest `out` that is square to the line or plane of the points."""
    axes = principal_axes(points_m)
    spread = axes[:2][(points_m @ axes[:2].T).std(axis=0) > least_spread_m]
    square = out - spread.T @ (spread @ out)
    if np.linalg.norm(square) > 1e-3:
        return unit(square)
    return axes[2] if len(spread) == 2 else unit(np.cross(spread[0], Z))


def _backs(holds: Sequence[Floats], centres_m: Floats) -> Plane:
    """With no wall to go by: upright and facing the character, unless the holds say otherwise."""
    toward = -centres_m[centres_m[:, 2].argmin()] * (1, 1, 0)
    toward = unit(toward) if np.linalg.norm(toward) > OFF_M else Y
    out = _square_to(centres_m, toward, SPREAD_M)
    if flat := _flat_backs(holds, out):
        return flat
    for _ in range(2):
        depths_m = centres_m @ out - Plane(out, 0).spans_m(holds)[0]
        plane = _fitted(centres_m - np.outer(depths_m, out), out, SPREAD_M)
        out = plane.out
    return plane


def _flat_backs(holds: Sequence[Floats], roughly: Floats) -> Plane | None:
    """A plane against which most holds have a flat face, as those made for a wall do."""
    hulls = [facets_of(corners_m) for corners_m in holds]
    normals, offsets_m, areas_m2 = map(np.concatenate, zip(*hulls, strict=True))
    owners = np.repeat(np.arange(len(holds)), [len(hull.normals) for hull in hulls])
    shares = areas_m2 / np.bincount(owners, areas_m2)[owners]
    facing = np.abs(normals @ roughly) > 0.6
    best, most = None, 0.0
    for normal in _commonest(normals[facing], shares[facing]):
        for out in (normal, -normal):
            plane = Plane(out, float(np.median(Plane(out, 0).spans_m(holds)[0])))
            on = (normals @ out < -SAME_WAY) & (np.abs(offsets_m + plane.offset_m) < PROUD_M)
            flats = np.bincount(owners, shares * on)
            score = flats.sum() * (1.5 if plane.offset_m < 0 else 1)
            if plane.is_climbable and (flats > FLAT_BACK).mean() > 0.5 and score > most:
                best, most = plane, score
    return best
