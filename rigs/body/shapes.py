"""Solids as distance fields: negative inside, and close to metres near the surface."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from ..arrays import Floats, distances_along, unit

# x, y and z as arrays that broadcast together, so that a grid is never stored point by point.
Coordinates = Sequence[Floats]
FAR_M = 1.0


@dataclass(frozen=True)
class Frame:
    origin_m: Floats  # (3,)
    axes: Floats  # (3, 3), a local axis in each column

    def to_world(self, points: Floats) -> Floats:
        return points @ self.axes.T + self.origin_m

    def to_local(self, world: Coordinates) -> Coordinates:
        offsets = [w - float(o) for w, o in zip(world, self.origin_m, strict=True)]
        terms = [
            [float(a) * offset for a, offset in zip(axis, offsets, strict=True) if abs(a) > 1e-9]
            for axis in self.axes.T
        ]
        return [sum(rest, first) for first, *rest in terms]

    def child(self, at_m: Sequence[float], turn_deg: Sequence[float]) -> Frame:
        """A frame inside this one, turned about X, then Y, then Z."""
        (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))
        about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
        about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
        about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
        return Frame(self.to_world(np.array(at_m)), self.axes @ about_z @ about_y @ about_x)


WORLD = Frame(np.zeros(3), np.eye(3))


def spline(knots: Floats, rows: Floats, at: Floats) -> Floats:
    """A cubic through `rows` (knots, columns), sampled at `at` (samples,)."""
    slopes = np.gradient(rows, knots, axis=0)
    i = (np.searchsorted(knots, at) - 1).clip(0, len(knots) - 2)
    span = (knots[i + 1] - knots[i])[:, None]
    t = (at - knots[i])[:, None] / span
    eased: Floats = rows[i] + t * t * (3 - 2 * t) * (rows[i + 1] - rows[i])
    bend: Floats = t * (1 - t) * span * ((1 - t) * slopes[i] - t * slopes[i + 1])
    return eased + bend


def resample(path: Floats, count: int) -> Floats:
    """`count` rows, evenly spaced along a curve through rows that start with x, y and z."""
    knots = distances_along(path[:, :3])
    return spline(knots, path, np.linspace(0, knots[-1], count))


def _ellipsoid(scaled: Coordinates, radii: Sequence[float] | Coordinates) -> Floats:
    """Distance from a point, given in radii, to the surface: (k - 1) / |grad k|."""
    u, v, w = (s * s + 1e-9 for s in scaled)
    k: Floats = np.sqrt(u + v + w)
    slope: Floats = np.sqrt(u / radii[0] ** 2 + v / radii[1] ** 2 + w / radii[2] ** 2) / k
    return (k - 1) / slope


@dataclass(frozen=True)
class Blob:
    """An ellipsoid about the frame's origin."""

    radii_m: tuple[float, ...]

    def bounds(self) -> Floats:
        return np.outer((-1.0, 1.0), self.radii_m)

    def distance(self, local: Coordinates) -> Floats:
        return _ellipsoid([c / r for c, r in zip(local, self.radii_m, strict=True)], self.radii_m)


@dataclass(frozen=True)
class Rod:
    """A chain of tapered capsules."""

    path_m: Floats  # (points, 4): x, y, z, radius

    def bounds(self) -> Floats:
        centres, radii = self.path_m[:, :3], self.path_m[:, 3:]
        return np.array([(centres - radii).min(axis=0), (centres + radii).max(axis=0)])

    def distance(self, local: Coordinates) -> Floats:
        nearest = np.full(1, FAR_M, local[0].dtype)
        for a, b in pairwise(self.path_m.tolist()):
            x, y, z = (local[i] - a[i] for i in range(3))
            dx, dy, dz, dr = (b[i] - a[i] for i in range(4))
            t = ((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz)).clip(0, 1)
            gap = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2 + (z - t * dz) ** 2)
            nearest = np.minimum(nearest, gap - a[3] - t * dr)
        return nearest


@dataclass(frozen=True)
class Loft:
    """Egg-shaped sections along Y or Z, whose edges draw the outline seen from the side."""

    axis: int
    sections_m: Floats  # (sections, 6), rising: station, low edge, high edge, half width, x, egg
    ends_m: tuple[float, ...]  # how far the dome at each end reaches
    square: float  # 0 is an ellipse; towards 1 the section's corners fill out

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        """Stations (samples,) and rows (5, samples): middle, half depth, half width, x, egg."""
        knots, low, high, *rest = self.sections_m.T
        rows = np.column_stack([(low + high) / 2, (high - low) / 2, *rest])
        stations = np.linspace(knots[0], knots[-1], 400)
        table = spline(knots, rows, stations)
        # Each dome carries on the taper that leads into it, or a crease would ring its base.
        slopes = np.gradient(table, stations, axis=0)
        beyond = np.linspace(0.1, 1, 10)
        steps = (-self.ends_m[0] * beyond[::-1], self.ends_m[1] * beyond)
        domes = [table[i] + np.outer(steps[i], slopes[i]) for i in (0, -1)]
        for i in (0, -1):
            radii = table[i, 1:3]
            domes[i][:, 1:3] = radii * np.exp(np.outer(steps[i], slopes[i, 1:3] / radii))
        stations = np.r_[knots[0] + steps[0], stations, knots[-1] + steps[1]]
        return stations, np.concatenate([domes[0], table, domes[1]]).T

    def bounds(self) -> Floats:
        stations, (middle, depth, width, x, egg) = self._table
        width = width * (1 + np.abs(egg) / 2)
        box = np.empty((2, 3))
        box[:, 0] = (x - width).min(), (x + width).max()
        box[:, self.axis] = stations[0], stations[-1]
        box[:, 3 - self.axis] = (middle - depth).min(), (middle + depth).max()
        return box

    def distance(self, local: Coordinates) -> Floats:
        stations, table = self._table
        t = local[self.axis]
        middle, depth, width, x, egg = (np.interp(t, stations, c).astype(t.dtype) for c in table)
        first, last = self.sections_m[[0, -1], 0].tolist()
        dome = np.maximum((first - t) / self.ends_m[0], (t - last) / self.ends_m[1]).clip(min=0)
        v = (local[3 - self.axis] - middle) / depth
        width = width * (1 + egg * v.clip(-1.2, 1.2))
        u = (local[0] - x) / width
        if self.square:
            shrink = np.sqrt(1 - 2 * self.square * (u * v / (u * u + v * v + 1e-9)) ** 2)
            u, v = u * shrink, v * shrink
        reach = np.where(t < first, *self.ends_m).astype(t.dtype)
        return _ellipsoid((u, v, dome), (width, depth, reach))


@dataclass(frozen=True)
class Shape:
    solid: Blob | Rod | Loft
    frame: Frame
    blend_m: float  # the reach of the fillet between this shape and those before it
    carve: bool
    bones: tuple[str, ...]  # the chain that carries it
    firm: float = 0.0  # 0 to 1: how far the skin over it follows that chain alone, as over a bone

    def bounds(self) -> Floats:
        """Lowest and highest corner (2, 3) in the character's space."""
        corners = self.frame.to_world(np.array(list(product(*self.solid.bounds().T))))
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def distance(self, world: Coordinates) -> Floats:
        return self.solid.distance(self.frame.to_local(world))

    def merge(self, field: Floats, world: Coordinates) -> Floats:
        """The field with this shape added to it or carved from it."""
        own, sign = self.distance(world), -1 if self.carve else 1
        field = sign * field
        fillet = (self.blend_m - np.abs(field - own)).clip(min=0) ** 2 / (4 * self.blend_m)
        merged: Floats = np.minimum(field, own) - fillet
        return sign * merged


def distance(shapes: Sequence[Shape], points: Floats) -> Floats:
    """Distance (points,) to the merged shapes, whose right half mirrors their left."""
    world = (np.abs(points[:, 0]), points[:, 1].copy(), points[:, 2].copy())
    field = np.full(len(points), FAR_M)
    for shape in shapes:
        field = shape.merge(field, world)
    return field


def probe(shapes: Sequence[Shape], points: Floats) -> tuple[Floats, Floats]:
    """Distance (points,), corrected by the field's slope, and outward normals (points, 3)."""
    step_m = 5e-4
    corners = np.array([[1, -1, -1], [-1, -1, 1], [-1, 1, -1], [1, 1, 1]])
    values = distance(shapes, (points[:, None] + step_m * corners).reshape(-1, 3)).reshape(-1, 4)
    slope = values @ corners / (4 * step_m)
    slope[points[:, 0] == 0, 0] = 0
    return values.mean(axis=1) / np.linalg.norm(slope, axis=1).clip(min=0.5), unit(slope)


def project(shapes: Sequence[Shape], points: Floats, facing: Floats) -> Floats:
    """Points moved along `facing` (3,), or against it, on to a surface that looks that way."""
    for _ in range(5):
        gap, normals = probe(shapes, points)
        points = points - np.outer(gap / (normals @ facing).clip(min=0.6), facing)
    return points


def settle(shapes: Sequence[Shape], points: Floats) -> tuple[Floats, Floats]:
    """The nearest points on the surface, and its normals there."""
    for _ in range(3):
        height, normals = probe(shapes, points)
        points = points - height[:, None] * normals
    return points, normals
