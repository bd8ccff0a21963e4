"""The planes and cylinders that a thing's parts stand for."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..errors import FootfallError, did_you_mean
from ..rigs.arrays import Floats, unit
from ..rigs.rotations import Z, about, rotate
from .contact import area_vectors
from .world import Part, Shift, Thing

# The parts that every thing has, and the way that each faces on one that faces -Y.
SIDES = {
    "top": (0, 0, 1),
    "bottom": (0, 0, -1),
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "front": (0, -1, 0),
    "back": (0, 1, 0),
}
FLAT_M, FLAT_SHARE, ROUND_SHARE = 5e-4, 0.01, 0.03  # shares of a part's size and of its radius
LEAST_SIDES = 5  # the corners of a box lie on a circle too


class Feature(NamedTuple):
    """A face and its outward normal, or a cylinder and its axis."""

    point_m: Floats  # (3,) on the plane or the axis
    way: Floats  # (3,)
    points_m: Floats  # (points, 3) which give its extent
    corners_m: Floats  # (triangles, 3, 3) of a face, if it has any
    radius_m: float = 0.0  # of a shaft, and negative for a hole; 0 where it is not known

    def shifted(self, shift: Shift) -> Feature:
        point_m, points_m, corners_m = map(shift.of, (self.point_m, self.points_m, self.corners_m))
        return Feature(point_m, rotate(shift.turn, self.way), points_m, corners_m, self.radius_m)


def face_of(thing: Thing, name: str) -> Feature:
    part = _part(thing, name)
    if part is None:
        return _side(thing, side_way(thing, name))
    points, corners = part.points_m, part.points_m[part.triangles]
    if part.axis is not None:
        return Feature(points[0], unit(part.axis), points, corners)
    middle = points.mean(axis=0)
    spreads, ways = np.linalg.eigh((points - middle).T @ (points - middle))
    normal, size = ways[:, 0], np.linalg.norm(np.ptp(points, axis=0))
    is_line = spreads[1] <= 1e-8 * spreads[2]
    if is_line or np.abs((points - middle) @ normal).max() > FLAT_M + FLAT_SHARE * size:
        raise FootfallError(
            f"The part '{name}' of '{thing.name}' is not a flat face. "
            "Put only the vertices of one face in its vertex group."
        )
    outward = area_vectors(corners).sum(axis=0) if len(corners) else middle - thing.centre_m
    return Feature(middle, normal if normal @ outward >= 0 else -normal, points, corners)


def cylinder_of(thing: Thing, name: str) -> Feature:
    part = _part(thing, name)
    if part and part.axis is not None:
        return Feature(part.points_m[0], unit(part.axis), thing.points_m, thing.corners_m[:0])
    if part:
        normals = area_vectors(part.points_m[part.triangles])
        spread = part.points_m - part.points_m.mean(axis=0)
        # Some proportions hide the axis from the normals, and others from the points.
        for moments in (normals.T @ unit(normals), spread.T @ spread):
            for axis in np.linalg.eigh(moments)[1].T:
                if found := _cylinder(part, axis):
                    return found
    raise FootfallError(
        f"The part '{name}' of '{thing.name}' is not a round shaft or hole. "
        "Put only the round wall in a vertex group, or add a child empty with its Z along the axis."
    )


def flats(thing: Thing) -> tuple[Floats, Floats]:
    """The normals (flats, 3) and areas of its largest outer faces, on which it could stand."""
    vectors = area_vectors(thing.corners_m)
    _, groups = np.unique(np.rint(200 * unit(vectors)).astype(int), axis=0, return_inverse=True)
    sums = np.zeros((groups.max(initial=0) + 1, 3))
    np.add.at(sums, groups.ravel(), vectors)
    normals = unit(sums[np.argsort(-np.linalg.norm(sums, axis=1))[:24]])
    areas = np.array(
        [np.abs(area_vectors(_outermost(thing, n).corners_m) @ n).sum() for n in normals]
    )
    return normals[areas > 0], areas[areas > 0]


def _part(thing: Thing, name: str) -> Part | None:
    """None for one of the sides."""
    alike = (part for own, part in thing.parts.items() if own.casefold() == name.casefold())
    part = thing.parts.get(name) or next(alike, None)
    if part is None and name.casefold() not in SIDES:
        raise FootfallError(
            f"'{thing.name}' has no part '{name}'.{did_you_mean(name, [*thing.parts, *SIDES])} "
            "Name a vertex group or a child empty."
        )
    return part


def side_way(thing: Thing, name: str) -> Floats:
    return rotate(about(Z, thing.facing_rad), np.array(SIDES[name.casefold()], float))


def _side(thing: Thing, way: Floats) -> Feature:
    """Of a box that is tilted, or was modelled askew, it is the face that looks most that way."""
    square = _outermost(thing, way)
    if len(square.corners_m):
        return square
    normals, areas = flats(thing)
    shadow = np.abs(area_vectors(thing.corners_m) @ way).sum() / 2
    nearness = np.where(areas > 0.3 * shadow, normals @ way, 0)
    return _outermost(thing, normals[nearness.argmax()]) if (nearness > 0.6).any() else square


def _outermost(thing: Thing, way: Floats) -> Feature:
    along = thing.points_m @ way
    outer = along >= along.max() - FLAT_M / 5
    corners = thing.corners_m[outer[thing.triangles].all(axis=1)]
    return Feature(thing.points_m[along.argmax()], way, thing.points_m[outer], corners)


def _cylinder(part: Part, axis: Floats) -> Feature | None:
    corners = part.points_m[part.triangles]
    normals = area_vectors(corners)
    is_wall = np.abs(normals @ axis) < 0.1 * np.linalg.norm(normals, axis=1) - 1e-14
    points = part.points_m[np.unique(part.triangles[is_wall])] if is_wall.any() else part.points_m
    across, middle = np.linalg.svd(axis[None])[2][1:], points.mean(axis=0)
    flat = (points - middle) @ across.T
    fit = np.linalg.lstsq(np.c_[2 * flat, np.ones(len(flat))], (flat**2).sum(axis=1), rcond=None)[0]
    spokes, centre = flat - fit[:2], middle + fit[:2] @ across
    radii = np.linalg.norm(spokes, axis=1)
    # Seen from the side, the rims of a long rod are nearly on a circle, but face only four ways.
    ways = normals[is_wall] @ across.T if is_wall.any() else spokes
    angles = np.sort(np.arctan2(ways[:, 1], ways[:, 0]))
    steps = np.diff(angles, append=angles[0] + 2 * np.pi)
    is_round = (steps > 0.01).sum() >= LEAST_SIDES or steps.max() < 0.1
    if not is_round or steps.max() > 1.5 * np.pi or np.ptp(radii) > 2 * ROUND_SHARE * radii.mean():
        return None
    outward = ((corners[is_wall].mean(axis=1) - centre) * normals[is_wall]).sum()
    return Feature(centre, axis, points, corners[:0], float(np.sign(outward) * radii.mean()))
