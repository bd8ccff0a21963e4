"""Things to hold, standing on z = 0."""

from __future__ import annotations

import numpy as np

from footfall.tasks.world import Part, Thing


def lathe(name, profile, sides=32, parts=None):
    """From (radius, height) pairs that run from the middle of the base up the outside."""
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in turns])
    triangles = _tube(len(profile), sides)
    found = {}
    for part, (low, high) in (parts or {}).items():
        inside = (points[:, 2] >= low) & (points[:, 2] <= high)
        own = triangles[inside[triangles].all(axis=1)]
        found[part] = Part(points[inside], (inside.cumsum() - 1)[own])
    return Thing(name, points, triangles, parts=found)


def _tube(rings, sides):
    index = np.arange(rings * sides).reshape(rings, sides)
    a, b = index[:-1], np.roll(index, -1, axis=1)[:-1]
    return np.vstack([np.dstack([a, b, b + sides]), np.dstack([a, b + sides, a + sides])]).reshape(
        -1, 3
    )


def box(name, *size):
    square = lathe(name, [(0, 0), (0.5**0.5, 0), (0.5**0.5, 1), (0, 1)], sides=4)
    x, y, z = square.points_m.T
    points = np.column_stack([(x - y) / 2**0.5, (x + y) / 2**0.5, z]) * size
    return Thing(name, points, square.triangles)


def glass(radius=0.035, height=0.13):
    return lathe("Glass", [(0, 0), (radius, 0), (radius, height), (0, height)])


def bottle():
    profile = [(0, 0), (0.038, 0), (0.038, 0.17), (0.015, 0.21), (0.014, 0.31), (0, 0.31)]
    return lathe("Bottle", profile, parts={"neck": (0.205, 1)})


def ball(radius=0.036, rings=17, sides=32):
    turns = np.linspace(0, np.pi, rings)
    return lathe("Ball", radius * np.column_stack([np.sin(turns), 1 - np.cos(turns)]), sides)


def bar(radius=0.016, length=0.4):
    rod = glass(radius, length)
    x, y, z = rod.points_m.T
    return Thing("Bar", np.column_stack([z - length / 2, x, y + radius]), rod.triangles)


def mug():
    """Hollow, with its handle towards +X."""
    cup = lathe("Mug", [(0, 0), (0.04, 0), (0.04, 0.1), (0.035, 0.1), (0.035, 0.006), (0, 0.006)])
    bend, turn = np.meshgrid(np.linspace(-1.6, 1.6, 13), np.arange(8) * np.pi / 4, indexing="ij")
    radius = 0.03 + 0.006 * np.cos(turn)
    loop = np.dstack([0.04 + radius * np.cos(bend), -0.006 * np.sin(turn), radius * np.sin(bend)])
    handle = Part(loop.reshape(-1, 3) + np.array([0, 0, 0.052]), _tube(13, 8)[:, ::-1])
    triangles = np.vstack([cup.triangles, handle.triangles + len(cup.points_m)])
    points = np.vstack([cup.points_m, handle.points_m])
    return Thing("Mug", points, triangles, parts={"handle": handle})
