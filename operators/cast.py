"""The objects that direct a character, and the character that an object directs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

import bpy

from ..scene.footprints import footprint_owner, is_footprint
from ..scene.guide import jump_guide

# Of several characters that share a guide or a ground, the sidebar stays with the one it showed.
_last_shown = ""


def characters(scene: bpy.types.Scene) -> Iterator[bpy.types.Object]:
    return (obj for obj in scene.objects if obj.type == "ARMATURE")


def armature_of(obj: bpy.types.Object | None) -> bpy.types.Object:
    """The armature itself, or the one that a mesh belongs to, or else None."""
    for candidate in (obj, obj.find_armature(), obj.parent) if obj else ():
        if candidate and candidate.type == "ARMATURE":
            return candidate
    return None


def active_character(context: bpy.types.Context) -> bpy.types.Object:
    """The armature that the active object is, belongs to or directs, or else None.

    With nothing active, as when a marker has just been deleted, it is the last one.
    """
    global _last_shown
    obj = context.active_object or context.scene.objects.get(_last_shown)
    found = obj and (footprint_owner(obj) or armature_of(obj) or _directed_by(obj, context.scene))
    if found:
        _last_shown = found.name
    return found


def _directed_by(obj: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object | None:
    obj = jump_guide(obj) or obj
    for armature in chain(filter(None, [scene.objects.get(_last_shown)]), characters(scene)):
        if armature.type == "ARMATURE":
            path, ground, look_at = picked(armature.footfall).values()
            if obj in (path, look_at) or obj in ground_objects(ground, armature):
                return armature
            if _has_task_with(armature.footfall, obj) or _climbs(armature.footfall, obj):
                return armature
    return None


def _has_task_with(settings: Any, obj: bpy.types.Object) -> bool:
    """So that the plan stays in the sidebar while the furniture is moved."""
    return any(obj in (row.target, row.onto) for row in settings.task_rows)


def _climbs(settings: Any, obj: bpy.types.Object) -> bool:
    """So that Climb stays in the sidebar while a hold, or the wall that carries it, is moved."""
    holds = settings.climb_holds
    return bool(holds) and any(obj in (hold, hold.parent) for hold in holds.all_objects)


def picked(settings: Any) -> dict[str, Any]:
    """The panel's objects, by `api.generate_gait`'s keyword."""
    ground = getattr(settings, ground_field(settings))
    chosen = {"path": settings.path, "ground": ground, "look_at": settings.look_at}
    return {key: None if is_deleted(data) else data for key, data in chosen.items()}


def ground_field(settings: Any) -> str:
    return "ground_collection" if settings.ground_type == "COLLECTION" else "ground_object"


def is_deleted(data: bpy.types.ID | None) -> bool:
    """Blender keeps a deleted object in the file for as long as a setting points to it."""
    if not isinstance(data, bpy.types.Object) or data.library:
        return False
    return bpy.context.scene.objects.get(data.name) != data and not data.users_collection


def ground_objects(ground: Any, armature: bpy.types.Object) -> list[bpy.types.Object]:
    objects = ground.all_objects if isinstance(ground, bpy.types.Collection) else [ground]
    return [obj for obj in objects if obj and may_be_ground(obj, armature)]


def may_direct(obj: bpy.types.Object, armature: bpy.types.Object) -> bool:
    """Whether it could be the guide or the look-at target."""
    return armature_of(obj) != armature and not is_footprint(obj) and not jump_guide(obj)


def may_be_ground(obj: bpy.types.Object, armature: bpy.types.Object) -> bool:
    solid = obj.type == "MESH" or obj.instance_collection is not None
    return solid and may_direct(obj, armature)
