"""A character's objects, and lasting copies of them that share their meshes and bones."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
from mathutils import Matrix

from .armature import read_armature
from .footprints import is_footprint
from .object_copy import helpers_of, redirect
from .objects import deformed_meshes, world_matrix
from .units import metres_per_unit
from .versions import drop_panel_settings

_NO_PART = ("CAMERA", "LIGHT", "SPEAKER")


def family_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The armature first, then its skins, whatever it carries and whatever steers it."""
    heads = {armature, *deformed_meshes(armature), *helpers_of(armature)}
    found = heads.union(*(head.children_recursive for head in heads)) - {armature}
    parts = (
        obj
        for obj in bpy.context.scene.objects
        if obj in found and obj.type not in _NO_PART and not is_footprint(obj)
    )
    return [armature, *sorted(parts, key=lambda obj: obj.name)]


def move_family(armature: bpy.types.Object, matrix: Matrix) -> None:
    bpy.context.view_layer.update()
    family = family_of(armature)
    for obj in (obj for obj in family if obj.parent not in family):
        obj.matrix_world = matrix @ obj.matrix_world
    bpy.context.view_layer.update()


def to_life_size(armature: bpy.types.Object) -> None:
    """Scale a model to the height that it moves as, if that is not its own."""
    factor = float(read_armature(armature).from_world[2, 2]) / metres_per_unit(bpy.context.scene)
    if not math.isclose(factor, 1):
        move_family(armature, Matrix.Scale(factor, 4))


class Pattern:
    """Reads a family once, since asking where an object is would evaluate every copy so far."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.family = family_of(armature)
        self.world = Matrix(world_matrix(armature).tolist())
        self._loose = {
            part: self.world.inverted()
            @ Matrix(world_matrix(part).tolist())
            @ part.matrix_basis.inverted_safe()
            for part in self.family[1:]
            if part.parent not in self.family
        }

    def copy(self, name: str, collection: bpy.types.Collection) -> Sequence[bpy.types.Object]:
        """The armature, with no action or direction of its own, and its parts under it."""
        copies = {original: original.copy() for original in self.family}
        for copy in copies.values():
            if copy.override_library:  # Blender drops a second override when the file is opened
                copy.make_local(clear_liboverride=True)
        armature, prefix = copies[self.family[0]], self.family[0].name
        for original, copy in copies.items():
            redirect(copy, copies)
            copy.name = f"{name} {original.name.removeprefix(prefix).strip()}".strip()
            if original in self._loose:
                copy.parent, copy.matrix_parent_inverse = armature, self._loose[original]
            collection.objects.link(copy)
        if animation := armature.animation_data:
            animation.action = None
            for track in animation.nla_tracks[:]:
                animation.nla_tracks.remove(track)
        drop_panel_settings(armature)
        for key in [key for key in armature.keys() if key.startswith("footfall_")]:  # noqa: SIM118
            del armature[key]
        return list(copies.values())
