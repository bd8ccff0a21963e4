"""The ground under a character: the level plane of its soles, or meshes."""

from __future__ import annotations

from collections.abc import Callable
from itertools import repeat
from operator import itemgetter

import bpy
import numpy as np

from ..errors import FootfallError, brief
from ..motion.direction import Ground
from ..rigs.arrays import Floats
from .armature import MappedArmature
from .footprints import is_footprint
from .ground_tree import Tree, ground_tree
from .objects import deformed_meshes, transformed
from .world import require_object

_DISTANCE = itemgetter(3)


def ground_rays(
    ground: object,
    armature: bpy.types.Object,
    mapped: MappedArmature,
    *,
    frame: int | None = None,
    guide: object = None,
) -> Ground | None:
    """Rays in character space, at the ground as it is on a frame, or else on the current one.

    An object that is the `guide` is no part of a collection's ground.
    """
    if ground is None:
        return None
    tree = _tree(ground, armature, frame, guide)[1]
    cast, (to_tree, metres) = tree.bvh.ray_cast, _to_tree(tree, mapped)
    axes, shift = to_tree[:3, :3].T.copy(), to_tree[:3, 3].copy()
    turn = axes * metres

    def distances_m(origins: Floats, directions: Floats) -> Floats:
        ways = (directions @ turn).tolist()
        hits = map(
            cast, (origins @ axes + shift).tolist(), repeat(ways) if directions.ndim == 1 else ways
        )
        # A miss is None, which numpy reads as NaN and `fmin` passes over.
        return np.fmin(np.array(list(map(_DISTANCE, hits)), float) * metres, np.inf)

    return distances_m


def ground_clearance(
    ground: object, armature: bpy.types.Object, mapped: MappedArmature
) -> Callable[[Floats], Floats]:
    """From a sole's points (samples, points, 3) in character space to their heights above it."""
    if ground is None:
        return lambda points: points[..., 2]
    name, tree = _tree(ground, armature, None, None)
    to_tree, metres = _to_tree(tree, mapped)
    # Rays start this far above a point: over a sunken foot's surface, yet under a bridge.
    headroom = mapped.rig.hip_height_m / 2 / metres

    def height(x: float, y: float, z: float) -> float:
        drop = tree.bvh.ray_cast((x, y, z + headroom), (0, 0, -1))[3]
        if drop is None:
            return np.nan
        # A toe in the riser of a stair is not a whole step deep.
        return float(drop - headroom if drop >= headroom else -tree.bvh.find_nearest((x, y, z))[3])

    def clearance(points: Floats) -> Floats:
        found = [height(*p) for p in transformed(to_tree, points.reshape(-1, 3)).tolist()]
        heights = np.reshape(found, points.shape[:-1]) * metres
        if np.isnan(heights[[0, -1]]).all(axis=1).any():
            raise FootfallError(
                f"A foot leaves the ground '{name}'. Use one that lies under it all."
            )
        # On the way it may step or leap over a gap, where it touches nothing.
        return np.nan_to_num(heights, nan=mapped.rig.height_m)

    return clearance


def _tree(
    ground: object, armature: bpy.types.Object, frame: int | None, guide: object
) -> tuple[str, Tree]:
    """The ground's name and tree."""
    own = {*deformed_meshes(armature), *armature.children_recursive}
    if isinstance(ground, bpy.types.Collection):
        try:
            name, objects = ground.name, [obj for obj in ground.all_objects if obj != guide]
        except ReferenceError:
            raise FootfallError("The ground has been deleted. Choose another.") from None
    elif isinstance(ground, bpy.types.Object):
        objects = [require_object(ground, "The ground")]
        name = objects[0].name
        if objects[0] in own or objects[0] == armature:
            raise FootfallError(
                f"'{name}' is part of the character '{armature.name}', and cannot be its ground. "
                "Choose another mesh, or clear its parent."
            )
    else:
        raise FootfallError(f"ground must be a mesh object or a collection, not {brief(ground)}.")
    solid = [
        obj
        for obj in objects
        if (obj.type == "MESH" or obj.instance_collection) and not (obj in own or is_footprint(obj))
    ]
    return name, ground_tree(
        name, solid, bpy.context.scene.frame_current if frame is None else frame
    )


def _to_tree(tree: Tree, mapped: MappedArmature) -> tuple[Floats, float]:
    """The matrix from character space to the tree's, and the metres in a unit of that."""
    matrix = np.linalg.inv(mapped.from_world)
    matrix[:3, 3] -= tree.centre
    return matrix, float(mapped.from_world[2, 2])
