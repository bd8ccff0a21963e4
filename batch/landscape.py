"""The demo's outdoors: turf over hills, trees, and a log."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import bpy
import numpy as np

from ..rigs.arrays import Floats
from ..scene.stage import textured

Heights = Callable[[Floats, Floats], Floats]  # z from x and y
Colour = tuple[float, float, float]

TURF_M, TURF_PX = 4.0, 512  # one repeat of the texture
BARK = (0.16, 0.095, 0.05)  # linear


def add_terrain(heights: Heights, reach: Floats, colours: Sequence[Colour]) -> bpy.types.Object:
    """Fine cells within `reach`, (low, high) by x and y, and ever coarser ones to the horizon."""
    beyond = np.cumsum(0.5 * 1.3 ** np.arange(1, 17))
    xs, ys = (
        np.r_[
            low - beyond[::-1], np.linspace(low, high, round(2 * (high - low)) + 1), high + beyond
        ]
        for low, high in reach
    )
    x, y = (axis.ravel() for axis in np.meshgrid(xs, ys))
    first = np.arange(len(x)).reshape(len(ys), len(xs))[:-1, :-1].ravel()
    faces = first[:, None] + np.array((0, 1, len(xs) + 1, len(xs)))
    terrain = _add_mesh("Terrain", np.column_stack([x, y, heights(x, y)]), faces.tolist())
    tiling = np.column_stack([x, y])[faces.ravel()] / TURF_M
    terrain.data.uv_layers.new().uv.foreach_set("vector", tiling.ravel())
    terrain.data.materials.append(textured("Turf", _turf(colours)))
    terrain.data.shade_smooth()
    return terrain


def _turf(colours: Sequence[Colour]) -> Floats:
    """Patches and speckles, against which a sliding foot would show."""
    noise = np.fft.rfft2(np.random.default_rng(0).normal(size=(2, TURF_PX, TURF_PX)))
    cycles = np.hypot(np.fft.fftfreq(TURF_PX)[:, None], np.fft.rfftfreq(TURF_PX)) * TURF_PX
    bands = np.exp(-((cycles / np.array((9, 60))[:, None, None]) ** 2)) * (cycles > 2)
    patches, speckles = (layer / layer.std() for layer in np.fft.irfft2(noise * bands))
    dark, light, fleck = np.array(colours)
    turf = dark + (light - dark) * (0.5 + 0.2 * patches + 0.09 * speckles).clip(0, 1)[..., None]
    return np.where(speckles[..., None] > 2.4, fleck, turf)


def add_trees(
    heights: Heights, way: Floats, crown: Sequence[tuple[float, float]], colour: Colour, count: int
) -> None:
    """Scatter trees clear of the `way` (points, 2). A `crown` is (radius, height) from below."""
    rng = np.random.default_rng(1)
    places = rng.uniform(way.min(axis=0) - 70, way.max(axis=0) + 70, (count, 2))
    places = places[np.linalg.norm(places[:, None] - way, axis=-1).min(axis=1) > 15]
    roots = np.column_stack([places, heights(*places.T)])[:, None]
    sizes = rng.uniform(0.7, 1.3, (len(places), 1, 1))
    trunk = ((0.22, -0.5), (0.14, crown[0][1] + 0.2))
    for name, outline, tint in (("Trunks", trunk, BARK), ("Crowns", crown, colour)):
        points, faces = _turned(outline, 7)
        every = [[i + n * len(points) for i in face] for n in range(len(roots)) for face in faces]
        part = _add_mesh(name, (roots + sizes * points).reshape(-1, 3), every)
        part.data.materials.append(_plain(name, tint))
        part.hide_select = True


def add_log(place: Sequence[float], across_rad: float, radius_m: float) -> bpy.types.Object:
    ends = ((0, -1.5), (0.9, -1.5), (1, -1.4), (1.05, -0.3), (0.92, 1.4), (0.85, 1.5), (0, 1.5))
    log = _add_mesh("Log", *_turned([(radius_m * r, along) for r, along in ends], 12))
    log.location, log.rotation_euler = place, (0, math.pi / 2, across_rad)
    log.data.materials.append(_plain("Bark", BARK))
    log.data.materials.append(_plain("Wood", (0.55, 0.38, 0.2)))
    for face in log.data.polygons:
        face.material_index = abs(face.center.z) > 1.49
    return log


def _turned(outline: Sequence[tuple[float, float]], sides: int) -> tuple[Floats, list[list[int]]]:
    """Points and faces of an outline of (radius, height), turned about Z."""
    angles = np.arange(sides) * math.tau / sides
    points = [(r * math.cos(a), r * math.sin(a), z) for r, z in outline for a in angles]
    faces = [
        [ring + i, ring + (i + 1) % sides, ring + sides + (i + 1) % sides, ring + sides + i]
        for ring in range(0, len(points) - sides, sides)
        for i in range(sides)
    ]
    return np.array(points), faces


def _add_mesh(name: str, points: Floats, faces: list[list[int]]) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points.tolist(), [], faces)
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _plain(name: str, colour: Colour) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    return material
