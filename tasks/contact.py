"""How meshes meet: how far one can fall on another, whether they cross, and their outlines."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats, unit
from ..rigs.rotations import Z
from .solids import MOST_PAIRS, heights_under
from .world import Thing

_FLIP = np.array([1.0, 1.0, -1.0])


class Rectangle(NamedTuple):
    """Seen from above."""

    centre_m: Floats  # (2,)
    axes: Floats  # (2, 2) a row for each, the second a quarter turn on from the first
    half_m: Floats  # (2,)

    def local(self, points_m: Floats) -> Floats:
        return (points_m[..., :2] - self.centre_m) @ self.axes.T


def rectangle(corners_m: Floats, facing_rad: float) -> Rectangle:
    """The least one round these triangles. For a round shape, it is turned as its thing is."""
    edges = (corners_m - np.roll(corners_m, 1, axis=1)).reshape(-1, 3)[:, :2]
    longest = edges[np.argsort(-(edges**2).sum(axis=1))[:24]]
    angles = np.r_[
        facing_rad, np.arctan2(longest[:, 1], longest[:, 0]), np.radians(range(0, 90, 3))
    ]
    cos, sin = np.cos(angles), np.sin(angles)
    axes = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
    along = axes @ outline(corners_m.reshape(-1, 3), 180).T
    areas = np.ptp(along, axis=2).prod(axis=1)
    chosen = axes[0 if areas[0] <= 1.02 * areas.min() else areas.argmin()]
    flat = corners_m.reshape(-1, 3)[:, :2] @ chosen.T
    return Rectangle(
        (flat.min(axis=0) + flat.max(axis=0)) / 2 @ chosen, chosen, np.ptp(flat, 0) / 2
    )


def outline(points_m: Floats, ways: int) -> Floats:
    """The furthest points (points, 2) in so many level directions."""
    angles = (np.arange(ways) + 0.5) * 2 * np.pi / ways
    flat = np.ascontiguousarray(points_m[:, :2])
    return flat[
        sorted({int((flat @ way).argmax()) for way in np.c_[np.cos(angles), np.sin(angles)]})
    ]


def area_vectors(corners_m: Floats) -> Floats:
    """Each triangle's normal (triangles, 3), as long as its area."""
    return np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0]) / 2


def upward(corners_m: Floats, steepest_rad: float) -> Floats:
    """The triangles that face up, or else those of a sheet that was modelled upside down."""
    rise = unit(area_vectors(corners_m))[:, 2]
    found = corners_m[rise > np.cos(steepest_rad)]
    return found if len(found) else corners_m[-rise > np.cos(steepest_rad)]


def thinned(values: Floats, most: int) -> Floats:
    return values[:: 1 + len(values) // max(most, 1)]


def gap_m(upper_m: Floats, lower_m: Floats, sunk_m: float) -> float:
    """How far some triangles can fall before they touch others, or infinity.

    It is negative where they have sunk in. What is more than `sunk_m` above a point is overhead.
    """
    if not (len(upper_m) and len(lower_m)):
        return np.inf
    gaps = [_edge_gap_m(upper_m, lower_m, sunk_m)]
    for falling, still in ((upper_m, lower_m), (lower_m * _FLIP, upper_m * _FLIP)):
        points = thinned(np.unique(falling.reshape(-1, 3), axis=0), 10 * MOST_PAIRS // len(still))
        gaps.append((points[:, 2] - heights_under(still, points + sunk_m * Z)).min())
    return float(min(gaps))


def _edge_gap_m(upper_m: Floats, lower_m: Floats, sunk_m: float) -> float:
    if 9 * len(upper_m) * len(lower_m) > MOST_PAIRS:  # such fine meshes meet near a corner
        return np.inf
    (a, u), (b, v) = _edges(upper_m), _edges(lower_m)
    a, u = a[:, None], u[:, None]
    x, y = b[:, 0] - a[..., 0], b[:, 1] - a[..., 1]
    across = u[..., 0] * v[:, 1] - u[..., 1] * v[:, 0]
    across[np.abs(across) < 1e-14] = np.nan
    s, t = (x * v[:, 1] - y * v[:, 0]) / across, (x * u[..., 1] - y * u[..., 0]) / across
    gaps = a[..., 2] + s * u[..., 2] - b[:, 2] - t * v[:, 2]
    meet = (np.abs(s - 0.5) <= 0.5) & (np.abs(t - 0.5) <= 0.5) & (gaps >= -sunk_m)
    return float(gaps[meet].min(initial=np.inf))


def cross(first_m: Floats, second_m: Floats) -> bool:
    """Whether an edge of either set of triangles passes through the other."""
    return bool(len(first_m) and len(second_m)) and (
        _pierces(first_m, second_m) or _pierces(second_m, first_m)
    )


def _pierces(edged_m: Floats, faces_m: Floats) -> bool:
    starts, spans = (thinned(each, MOST_PAIRS // len(faces_m)) for each in _edges(edged_m))
    normals = area_vectors(faces_m)
    before = starts @ normals.T - (faces_m[:, 0] * normals).sum(axis=1)
    after = before + spans @ normals.T
    edge, face = np.nonzero(before * after < 0)
    share = before[edge, face] / (before - after)[edge, face]
    reach = faces_m[face] - (starts[edge] + share[:, None] * spans[edge])[:, None]
    sides = (np.cross(reach, np.roll(reach, -1, axis=1)) * normals[face, None]).sum(axis=-1)
    return bool((sides >= 0).all(axis=1).any())


def encloses(thing: Thing, point_m: Floats) -> bool:
    """By the solid angle that its surface covers, which forgives small holes."""
    if (point_m < thing.bounds_m[0]).any() or (point_m > thing.bounds_m[1]).any():
        return False
    a, b, c = unit(thing.corners_m - point_m).swapaxes(0, 1)
    halves = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return bool(halves.sum() > 1.5 * np.pi)


def inward(thing: Thing) -> Floats:
    """For each point (points, 3), the way into the thing."""
    _, welded = np.unique(thing.points_m.round(6), axis=0, return_inverse=True)
    corners, welded = thing.corners_m, welded.ravel()
    ahead, behind = (unit(np.roll(corners, step, axis=1) - corners) for step in (-1, 1))
    angles = np.arccos((ahead * behind).sum(axis=-1).clip(-1, 1))
    sums = np.zeros_like(thing.points_m)
    np.add.at(
        sums, welded[thing.triangles], angles[..., None] * unit(area_vectors(corners))[:, None]
    )
    return -unit(sums)[welded]


def boxes_meet(corners_m: Floats, centres_m: Floats, half_m: Floats, axes: Floats) -> Bools:
    """Which upright boxes (boxes,), with these level `axes` (2, 2), a triangle may enter."""
    box = np.eye(3)
    box[:2, :2] = axes
    met = np.zeros(len(centres_m), bool)
    for start in range(0, len(corners_m), step := max(MOST_PAIRS // (7 * len(centres_m) + 1), 1)):
        corners = corners_m[start : start + step]
        sides = np.cross(corners - np.roll(corners, 1, axis=1), box[2])
        own = np.broadcast_to(box, corners.shape)
        ways = np.concatenate([own, sides, area_vectors(corners)[:, None]], axis=1)
        spans, reach = ways @ corners.swapaxes(1, 2), np.abs(ways @ box.T) @ half_m
        along = ways @ centres_m.T
        low, high = spans.min(axis=2) - reach, spans.max(axis=2) + reach
        met |= ((along >= low[..., None]) & (along <= high[..., None])).all(axis=1).any(axis=0)
    return met


def _edges(corners_m: Floats) -> tuple[Floats, Floats]:
    """Their starts and spans (edges, 3)."""
    return corners_m.reshape(-1, 3), (np.roll(corners_m, -1, axis=1) - corners_m).reshape(-1, 3)
