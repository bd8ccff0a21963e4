"""A guide path made fit to travel: evenly measured, with its corners rounded."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...curves.filters import blur
from ...rigs.arrays import Floats, distances_along
from ...rigs.rig import Rig

# How far inside a corner the line may pass, in body heights.
CORNER_CUT = 0.04
# In hip heights: the spacing of the line's points, and the stretch that a body turns over.
SPACING, TURNING_REACH = 0.04, 0.8
MOST_POINTS = 500_000
CORNER_POINTS = 17
STRAIGHT_RAD = 1e-4


@dataclass(frozen=True, eq=False)
class Line:
    """An open line runs straight on past its ends, and a cyclic one goes round again."""

    along_m: Floats  # (points,) evenly spaced from 0
    points_m: Floats  # (points, 2)
    heading_rad: Floats  # (points,) the way that a body faces there, unwrapped
    cyclic: bool

    @classmethod
    def straight(cls, start_m: Floats, heading_rad: float) -> Line:
        points = np.array([start_m, start_m + ahead(np.array([heading_rad]))[0]])
        return cls(np.array([0.0, 1.0]), points, np.full(2, heading_rad), False)

    @property
    def length_m(self) -> float:
        return float(self.along_m[-1])

    @property
    def curvature(self) -> Floats:
        return np.gradient(self.heading_rad, self.along_m[1])

    def at(self, distance_m: Floats) -> tuple[Floats, Floats]:
        """Place (samples, 2) and heading (samples,)."""
        laps = np.floor(distance_m / self.length_m) * self.cyclic
        distance_m = distance_m - laps * self.length_m
        x, y, heading = (
            np.interp(distance_m, self.along_m, values)
            for values in (*self.points_m.T, self.heading_rad)
        )
        beyond = distance_m - distance_m.clip(0, self.length_m)
        place = np.column_stack([x, y]) + beyond[:, None] * ahead(heading)
        return place, heading + laps * (self.heading_rad[-1] - self.heading_rad[0])


def ahead(heading_rad: Floats) -> Floats:
    """The forward direction (samples, 2). Heading 0 faces -Y, and a positive one turns left."""
    return np.column_stack([np.sin(heading_rad), -np.cos(heading_rad)])


def leftward(heading_rad: Floats) -> Floats:
    return np.column_stack([np.cos(heading_rad), np.sin(heading_rad)])


def lay_line(rig: Rig, points_m: Floats, cyclic: bool) -> Line:
    """`points_m` (points, 2) must not all be one."""
    hip = rig.hip_height_m
    points = _distinct(np.vstack([points_m, points_m[:1]]) if cyclic else points_m, 1e-5 * hip)
    if cyclic:  # with a neighbour on each side, the seam is rounded as any corner is
        padded = np.vstack([points[-2], points, points[1]])
        middle = CORNER_POINTS // 2 + 1
        points = _rounded(_corners(padded, keep=2), CORNER_CUT * rig.height_m)[middle:-middle]
    else:
        points = _rounded(_corners(points, keep=1), CORNER_CUT * rig.height_m)

    measured = distances_along(points)
    count = int(np.clip(measured[-1] / (SPACING * hip), 3, MOST_POINTS))
    along = np.linspace(0, measured[-1], count + 1)
    points = np.column_stack([np.interp(along, measured, axis) for axis in points.T])
    x, y = np.diff(points, axis=0).T
    reach = min(TURNING_REACH * hip / along[1], count)
    bearings, pad = np.arctan2(x, -y), int(reach) + 1
    if cyclic:
        headings = blur(np.unwrap(np.pad(bearings, pad, "wrap")), reach)[pad - 1 : pad + count + 1]
    else:
        headings = blur(np.unwrap(np.pad(bearings, 1, "edge")), reach, trend=True)
    headings = (headings[1:] + headings[:-1]) / 2
    return Line(along, points, headings - 2 * np.pi * round(headings[0] / (2 * np.pi)), cyclic)


def _distinct(points: Floats, least_m: float) -> Floats:
    marks = np.floor(distances_along(points) / least_m)
    return points[np.r_[True, np.diff(marks) > 0]]


def _corners(points: Floats, keep: int) -> Floats:
    """Without the points along straight runs, which would cramp the rounding of a corner."""
    steps = np.diff(points[:, 0] + 1j * points[:, 1])
    turned = np.r_[0, np.abs(np.angle(steps[1:] * steps[:-1].conj())).cumsum()]
    kept = np.r_[True, np.diff(np.floor(turned / STRAIGHT_RAD)) > 0, True]
    kept[:keep] = kept[-keep:] = True
    return points[kept]


def _rounded(points: Floats, cut_m: float) -> Floats:
    """A parabola in place of each corner, as wide as its sides and `cut_m` allow."""
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=1, keepdims=True).clip(1e-12)
    into, out_of = (steps / lengths)[:-1], (steps / lengths)[1:]
    sharpness = np.linalg.norm(out_of - into, axis=1, keepdims=True).clip(1e-9)
    reach = np.minimum(np.minimum(lengths[:-1], lengths[1:]) / 2, 4 * cut_m / sharpness)
    u = np.linspace(0, 1, CORNER_POINTS)[:, None, None]
    arcs = points[1:-1] + reach * (u**2 * out_of - (1 - u) ** 2 * into)
    return np.vstack([points[0], arcs.swapaxes(0, 1).reshape(-1, 2), points[-1]])
