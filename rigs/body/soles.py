"""Flat, rigid soles: the leg solver rolls each foot over them, so they must be exact."""

from __future__ import annotations

import numpy as np

from ..species import Species
from .mesh import Mesh, cut, smoothstep
from .weights import bone_columns

RIGID_BELOW_M = 0.05
FREE_ABOVE_M = 0.085
BALL_M = 0.024  # behind the toes' joint, the sole passes from toes to foot over this length


def flatten_soles(mesh: Mesh) -> Mesh:
    """Press whatever is under the floor on to it, inside a crisp rim."""
    mesh, height_m = cut(mesh, mesh.points_m[:, 2])
    return mesh._replace(points_m=np.column_stack([mesh.points_m[:, :2], height_m.clip(min=0)]))


def bind_feet(species: Species, left: Mesh) -> Mesh:
    """Give the bottom of each leg to its foot and toes alone."""
    columns, bones = bone_columns(species), {bone.name: bone for bone in species.bones}
    legs = [leg for name, leg in species.stored_map["legs"].items() if name.startswith("L")]
    for leg in legs:
        if "toe" in leg:
            # A row of vertices on each side of the ball keeps the bend out of both flats.
            for y in (bones[leg["toe"]].head_m[1], bones[leg["toe"]].head_m[1] + BALL_M):
                near = left.points_m[:, 2] < RIGID_BELOW_M
                left, _ = cut(left, np.where(near, left.points_m[:, 1] - y, np.nan), snap=0.02)

    _, y, z = left.points_m.T
    nearest = np.abs(y[:, None] - [bones[leg["foot"]].head_m[1] for leg in legs]).argmin(axis=1)
    weights = left.weights.copy()
    for index, leg in enumerate(legs):
        rigid = (nearest == index) * smoothstep((FREE_ABOVE_M - z) / (FREE_ABOVE_M - RIGID_BELOW_M))
        foot = columns[leg["foot"]]
        weights *= 1 - rigid[:, None]
        weights[:, foot] += rigid
        if "toe" in leg:
            # The top of the foot bends over a longer stretch than the sole, or it would crease.
            spread = (z - 0.015).clip(0, 0.05) / 2
            ahead = bones[leg["toe"]].head_m[1] + BALL_M + spread - y
            toes = weights[:, foot] * smoothstep(ahead / (BALL_M + 2 * spread))
            weights[:, columns[leg["toe"]]] += toes
            weights[:, foot] -= toes
    return left._replace(weights=weights)
