"""The piece of a thing that is to be held, as a few points, with its middle and its long axis."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...errors import FootfallError, did_you_mean
from ...rigs.arrays import Floats, Ints
from ...rigs.rotations import Z
from ..features import SIDES, side_way
from ..world import Thing
from .surface import area_m2, spread_over, thinned

POINTS, FEWEST = 700, 12
ROD, UPRIGHT = 1.2, np.cos(np.radians(8))  # how much longer than wide; how near to plumb
# In hand lengths: how far round an empty the hand holds, and how deep a named side goes.
AROUND, SIDE_DEPTH = 0.3, 0.4


class Region(NamedTuple):
    points_m: Floats  # (points, 3) spread evenly
    spacing_m: float
    centre_m: Floats  # (3,) of the mass of its shell
    axis: Floats | None  # (3,) along it and not downward, if it is long


_known: WeakKeyDictionary[Thing, dict[tuple[str | None, float], Region]] = WeakKeyDictionary()


def region_of(thing: Thing, part: str | None, hand_m: float) -> Region:
    """`hand_m` is the hand's length. A thing never changes, so each answer is kept with it."""
    known, key = _known.setdefault(thing, {}), (part, hand_m if part else 0.0)
    if key not in known:
        mesh = thing.points_m, thing.triangles
        known[key] = _mesh(*mesh) if part is None else _part(thing, part, hand_m)
    return known[key]


def _part(thing: Thing, name: str, hand_m: float) -> Region:
    if name in thing.parts:
        part = thing.parts[name]
        if len(part.triangles):
            return _mesh(part.points_m, part.triangles)
        middle = part.points_m.mean(axis=0)
        radius = AROUND * hand_m + float(np.linalg.norm(part.points_m - middle, axis=1).max())
        near = spread_over(thing.points_m, thing.triangles, middle, radius, radius / 10)
        region = _region(near if len(near) >= FEWEST else part.points_m, radius / 10)
        # The hand goes as near to the marked place as the thing's own middle line allows.
        way = np.zeros(3) if region.axis is None else region.axis
        return region._replace(centre_m=region.centre_m + (middle - region.centre_m) @ way * way)
    if name not in SIDES:
        hint = did_you_mean(name, [*thing.parts, *SIDES])
        raise FootfallError(
            f"'{thing.name}' has no part '{name}'.{hint} Name a vertex group or a child empty."
        )
    whole = region_of(thing, None, hand_m)
    out = whole.points_m @ side_way(thing, name)
    depth = max(min(SIDE_DEPTH * hand_m, float(np.ptp(out)) / 2), whole.spacing_m)
    return _region(whole.points_m[out >= out.max() - depth], whole.spacing_m)


def _mesh(points_m: Floats, triangles: Ints) -> Region:
    low, high = points_m.min(axis=0), points_m.max(axis=0)
    size = max(float(np.linalg.norm(high - low)), 1e-6)
    step = 1 + len(triangles) // 5000
    spacing = max(np.sqrt(step * area_m2(points_m[triangles[::step]]) / POINTS), size / 100)
    spacing = min(spacing, size / 12)  # many layers in one place are no reason to be coarse
    points = spread_over(points_m, triangles, (low + high) / 2, size, spacing)
    while len(points) > 2 * POINTS:
        spacing *= 1.3
        points = thinned(points, spacing)
    return _region(points, spacing)


def _region(points_m: Floats, spacing_m: float) -> Region:
    centre = points_m.mean(axis=0)
    spreads, ways = np.linalg.eigh((points_m - centre).T @ (points_m - centre))
    axis = ways[:, 2] * np.copysign(1, ways[2, 2])
    if spreads[2] <= ROD**2 * spreads[1]:
        return Region(points_m, spacing_m, centre, None)
    return Region(points_m, spacing_m, centre, Z if axis[2] > UPRIGHT else axis)
