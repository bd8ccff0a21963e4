"""The slope that a dynamic walk goes down: a plane through where the character stands."""

from __future__ import annotations

import math

import bpy
import numpy as np

from ..motion.direction import Ground
from ..rigs.arrays import Floats
from .armature import MappedArmature
from .props import Shape, find_prop, put_prop

ROLE = "Ramp"
# In hip heights: half its width, the spare length at each end, a stripe, and its thinnest edge.
HALF_WIDTH, SPARE, STRIPE, THINNEST = 1.8, 2.0, 0.5, 0.05
COLOURS = ((0.62, 0.56, 0.45), (0.52, 0.46, 0.36))


def ramp_rays(slope_rad: float) -> Ground | None:
    """In character space, where ahead is -Y."""
    if not slope_rad:
        return None
    normal = np.array([0, -math.sin(slope_rad), math.cos(slope_rad)])

    def distances_m(origins: Floats, directions: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            along_m = -(origins @ normal) / (directions @ normal)
        return np.where(along_m >= 0, along_m, np.inf)

    return distances_m


def put_ramp(
    armature: bpy.types.Object, mapped: MappedArmature, slope_rad: float, ahead_m: Floats
) -> bpy.types.Object | None:
    """Under all of `ahead_m`. The level needs none, but one that is there already is laid flat."""
    if not slope_rad and find_prop(armature, ROLE) is None:
        return None
    hip_m = mapped.rig.hip_height_m
    first, last = ahead_m.min() / hip_m - SPARE, ahead_m.max() / hip_m + SPARE
    edges = STRIPE * np.arange(math.floor(first / STRIPE), math.ceil(last / STRIPE) + 1)
    tops = -edges * math.tan(slope_rad)
    base = tops.min() - THINNEST
    rings = [
        (
            (-HALF_WIDTH, -y, top),
            (HALF_WIDTH, -y, top),
            (HALF_WIDTH, -y, base),
            (-HALF_WIDTH, -y, base),
        )
        for y, top in zip(edges, tops, strict=True)
    ]
    end = 4 * len(rings) - 4
    faces = [
        (ring + side, ring + 4 + side, ring + 4 + (side + 1) % 4, ring + (side + 1) % 4)
        for ring in range(0, end, 4)
        for side in range(4)
    ]
    painted = [index // 4 % 2 for index in range(len(faces))] + [0, 0]
    faces += [(0, 1, 2, 3), (end + 3, end + 2, end + 1, end)]
    shape = Shape(hip_m * np.reshape(rings, (-1, 3)), faces, COLOURS, painted)
    return put_prop(armature, ROLE, shape, np.linalg.inv(mapped.from_world))
