"""The ground under a character: the level plane of its soles, or meshes."""

from __future__ import annotations

from collections.abc import Callable

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ..errors import FootfallError
from ..rigs.arrays import Floats
from .armature import MappedArmature, deformed_meshes, mesh_vertices, transformed


def ground_clearance(
    ground: object, armature: bpy.types.Object, mapped: MappedArmature
) -> Callable[[Floats], Floats]:
    """A function from points (..., 3) in character space to their heights above the ground."""
    if ground is None:
        return lambda points: points[..., 2]
    if not isinstance(ground, bpy.types.Object | bpy.types.Collection):
        raise FootfallError(f"ground must be a mesh object or a collection, not {ground!r}.")
    try:
        name = ground.name
    except ReferenceError:
        raise FootfallError("That ground has been deleted.") from None
    objects = ground.all_objects if isinstance(ground, bpy.types.Collection) else [ground]
    own = (*deformed_meshes(armature), *armature.children_recursive)
    tree = _tree(name, [o for o in objects if o.type == "MESH" and o not in own], mapped.from_world)
    # Rays start this far above a point: over a sunken foot's surface, yet under a bridge.
    headroom = mapped.rig.hip_height_m / 2

    def height(x: float, y: float, z: float) -> float:
        drop = tree.ray_cast((x, y, z + headroom), (0, 0, -1))[3]
        if drop is None:
            raise FootfallError(
                f"A foot leaves the ground '{name}'. Use one that lies under it all."
            )
        # A toe in the riser of a stair is not a whole step deep.
        return float(drop - headroom if drop >= headroom else -tree.find_nearest((x, y, z))[3])

    def clearance(points: Floats) -> Floats:
        heights = [height(*point) for point in points.reshape(-1, 3).tolist()]
        return np.reshape(heights, points.shape[:-1])

    return clearance


def _tree(name: str, meshes: list[bpy.types.Object], from_world: Floats) -> BVHTree:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    vertices: list[list[float]] = []
    faces: list[list[int]] = []
    for mesh in (obj.evaluated_get(depsgraph) for obj in meshes):
        corners = np.empty(3 * len(mesh.data.loop_triangles), np.int32)
        mesh.data.loop_triangles.foreach_get("vertices", corners)
        faces += (corners.reshape(-1, 3) + len(vertices)).tolist()
        vertices += transformed(from_world, mesh_vertices(mesh)).tolist()
    if not faces:
        raise FootfallError(f"The ground '{name}' has no mesh faces to stand on.")
    return BVHTree.FromPolygons(vertices, faces, all_triangles=True)
