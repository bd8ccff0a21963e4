"""Find the walls that Footfall added, and stand one in front of a character."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Matrix

from .armature import read_armature
from .units import metres_per_unit
from .wall_building import VERSION, WALL_KEY


def added_walls(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    """The holds of each, unless they have all been deleted."""
    return [
        holds
        for holds in dict.fromkeys(scene.collection.children_recursive)
        if holds.get(WALL_KEY) == VERSION and holds.all_objects
    ]


def stand_before(holds: bpy.types.Collection, armature: bpy.types.Object) -> None:
    """Move a new wall from before the origin to before this character, and to its scale."""
    to_world = Matrix(np.linalg.inv(read_armature(armature).from_world).tolist())
    to_metres = Matrix.Scale(metres_per_unit(bpy.context.scene), 4)
    slab = holds.objects[0].parent
    slab.matrix_world = to_world @ to_metres @ slab.matrix_world
    bpy.context.view_layer.update()
