"""What lies on the skin and is too fine for its grid: hair, eyes, nostrils, lips and brows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, unit
from .mesh import Mesh, join, smoothstep
from .recipe import Line, Locks, Patch
from .shapes import Shape, distance, probe, project, resample, settle
from .weights import borrowed

# From root to tip: the share of the lock's length, and of its full width there.
LOCK_STATIONS = np.array([0.0, 0.16, 0.34, 0.52, 0.69, 0.85, 1.0])
LOCK_WIDTHS = np.array([0.5, 0.88, 1.0, 0.9, 0.64, 0.32, 0.0])
LOCK_SECTION = np.array([[1, 0], [0, 1], [-1, 0], [0, -0.6]])
PATCH_SIDES = 20


def grow_locks(locks: Locks, shapes: Sequence[Shape], host: Mesh, seed: int) -> Mesh:
    """Comb each lock from its root over the surface; parted locks get their left side only."""
    random = np.random.default_rng(seed)
    point, normal = settle(shapes, _roots(locks, host))
    comb = np.tile(locks.comb, (locks.count, 1))
    if locks.fan_from_m is not None:
        comb = comb + unit(point - locks.fan_from_m)
    comb = unit(unit(comb) + locks.stray * random.uniform(-1, 1, comb.shape))
    length_m = random.uniform(locks.length_m[0], locks.length_m[1], (locks.count, 1))
    lift_m = locks.lift_m * random.uniform(0.5, 1.3, locks.count)
    curl = locks.curl * random.uniform(-1, 1, (locks.count, 1))

    heading = unit(comb - normal * (comb * normal).sum(axis=1, keepdims=True))
    spine, normals = [point - normal * locks.thickness_m / 2], [normal]
    for station, step in zip(LOCK_STATIONS[1:], np.diff(LOCK_STATIONS), strict=True):
        sway = np.cross(normal, heading) * curl * np.cos(1.6 * np.pi * station)
        ahead = point + unit(heading + sway) * step * length_m
        height, outward = probe(shapes, ahead)
        excess = height - locks.thickness_m / 4 - lift_m * station**1.5
        ahead -= outward * (excess * np.where(excess > 0, locks.cling, 1))[:, None]
        heading, point = unit(unit(ahead - point) + 0.5 * comb), ahead
        # Far from the skin its normal means little, and would twist the lock.
        trust = 1 - smoothstep(excess / locks.width_m)[:, None]
        normal = unit(normal + 2 * trust * outward)
        spine.append(point)
        normals.append(normal)

    size = LOCK_WIDTHS * random.uniform(0.85, 1.15, (locks.count, 1))
    section = LOCK_SECTION * (locks.width_m / 2, locks.thickness_m)
    centres = np.stack(spine, axis=1)
    rings = _sweep(centres, np.stack(normals, axis=1), size, section)
    # A whole ring shares the weights of its centre, so that a lock bends without shearing.
    weights = borrowed(host.points_m, host.weights, centres.reshape(-1, 3))
    weights = weights.reshape(locks.count, len(LOCK_STATIONS), -1)
    colours = random.choice(locks.colours, locks.count)
    return join([_tube(*lock) for lock in zip(rings, colours, weights, strict=True)])


def _roots(locks: Locks, host: Mesh) -> Floats:
    if locks.line_m is not None:
        return resample(locks.line_m, locks.count)
    places = ((0.5 * np.eye(3) + 1 / 6) @ host.points_m[host.faces]).reshape(-1, 3)
    places = places[distance(locks.region, places) < 0]
    if locks.parted:
        places = places[places[:, 0] > 0]
    # Each root goes as far as it can from those before it.
    chosen, gap = [int(places[:, 2].argmax())], np.full(len(places), np.inf)
    while len(chosen) < locks.count:
        gap = np.minimum(gap, ((places - places[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int(gap.round(7).argmax()))
    return places[chosen]


def lay_line(line: Line, shapes: Sequence[Shape], host: Mesh) -> Mesh:
    path = resample(line.path_m, 4 * len(line.path_m))
    centres, normals = settle(shapes, path[:, :3])
    rings = _sweep(centres, normals, path[:, 3], LOCK_SECTION * (1.0, 0.8))
    return _tube(rings, line.colour, borrowed(host.points_m, host.weights, centres))


def raise_patch(patch: Patch, shapes: Sequence[Shape], host: Mesh) -> Mesh:
    angle = np.linspace(0, 2 * np.pi, PATCH_SIDES, endpoint=False)
    rings = np.vstack([patch.rings_m, [0, 0, patch.rings_m[-1, 2], 0]])
    width, height, relief, almond = rings.T[..., None]
    up = np.minimum(height * np.sin(angle) * (1 - almond * np.cos(angle) ** 2), height * patch.lid)
    flat = np.stack([width * np.cos(angle), np.zeros_like(up), up], axis=-1)
    points, facing = patch.frame.to_world(flat.reshape(-1, 3)), -patch.frame.axes[:, 1]
    points = project(shapes, points, facing).reshape(flat.shape) + relief[..., None] * facing
    weights = borrowed(host.points_m, host.weights, points.mean(axis=1))
    return _tube(points, np.array(patch.colours), weights)


def _sweep(centres: Floats, normals: Floats, size: Floats, section: Floats) -> Floats:
    """Rings (..., stations, sides, 3) of a section (sides, 2) carried along the centres."""
    tangent = unit(np.gradient(centres, axis=-2))
    across = unit(np.cross(normals, tangent))
    axes = np.stack([across, np.cross(tangent, across)], axis=-2)
    return centres[..., None, :] + size[..., None, None] * (section @ axes)


def _tube(rings: Floats, colour: int | Ints, weights: Floats) -> Mesh:
    """Skin over rings (stations, sides, 3), drawn to a point at the last; a colour per band."""
    stations, sides, _ = rings.shape
    count = (stations - 1) * sides + 1
    index = np.arange(stations * sides).reshape(stations, sides).clip(max=count - 1)
    beside = np.roll(index, -1, axis=1)
    corners = [index[:-1], beside[:-1], beside[1:], index[:-1], beside[1:], index[1:]]
    faces = np.stack(corners, axis=-1).reshape(-1, 3)
    colours = np.repeat(np.broadcast_to(colour, stations - 1), 2 * sides)
    real = faces[:, 1] != faces[:, 2]
    points = np.vstack([rings[:-1].reshape(-1, 3), rings[-1].mean(axis=0)])
    return Mesh(points, faces[real], colours[real], np.repeat(weights, sides, axis=0)[:count])
