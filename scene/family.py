"""A character's objects, and lasting copies of them that share their meshes and bones."""

from __future__ import annotations

from collections.abc import Sequence

import bpy
from mathutils import Matrix

from .footprints import is_footprint
from .object_copy import helpers_of, redirect
from .objects import deformed_meshes, world_matrix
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
