"""Find the mesh that a character stands on, when no ground is given."""

from __future__ import annotations

from collections.abc import Mapping

import bpy
import numpy as np

from ..tasks.contact import area_vectors, upward
from ..tasks.solids import heights_under
from .thing_shapes import Shape

# In hip heights: the least width of a floor, and how far it may be from the soles.
LEAST_WIDTH, MOST_GAP = 2.0, 0.2
LEVEL_M, LEVEL_SHARE = 1e-3, 0.98  # the rest may be bevels and joints
STEEPEST_RAD = np.radians(60)


def find_floor(
    shapes: Mapping[bpy.types.Object, Shape], hip_height_m: float
) -> tuple[bpy.types.Object | None, bool]:
    """The widest such mesh, and whether the plane z = 0 will do for it.

    A room that is one mesh with a level floor is no ground, since its walls are in the way.
    """
    gap_m, found = MOST_GAP * hip_height_m, []
    for obj, shape in shapes.items():
        low, high = shape.points.min(axis=0), shape.points.max(axis=0)
        is_wide = (high - low)[:2].min() >= LEAST_WIDTH * hip_height_m
        is_near = (low <= (0, 0, gap_m)).all() and (high >= (0, 0, -gap_m)).all()
        if is_wide and is_near and (obj.type == "MESH" or obj.instance_collection):
            height_m = heights_under(shape.points[shape.triangles], np.array([[0, 0, gap_m]]))[0]
            if height_m >= -gap_m:
                found.append(((high - low)[:2].prod(), obj))
    if not found:
        return None, True
    floor = max(found, key=lambda each: each[0])[1]
    corners = shapes[floor].points[shapes[floor].triangles]
    tops = upward(corners[corners[..., 2].min(axis=1) < 2 * hip_height_m], STEEPEST_RAD)
    areas, heights = np.abs(area_vectors(tops)[:, 2]), tops[..., 2]
    is_level = areas[np.abs(heights).max(axis=1) < LEVEL_M].sum() >= LEVEL_SHARE * areas.sum()
    has_walls = corners[..., 2].max() > LEVEL_M
    return (None if is_level and has_walls else floor), bool(is_level)
