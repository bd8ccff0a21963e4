"""Meshes that go with a character, which Footfall makes again while they are as it left them.

Each holds `footfall_prop`: version; owner, the armature; role; and a digest of its shape and place.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..rigs.arrays import Floats
from .stage import matt

PROP_KEY, VERSION = "footfall_prop", 1


class Shape(NamedTuple):
    vertices: Floats  # (vertices, 3)
    faces: Sequence[Sequence[int]]
    colours: Sequence[tuple[float, float, float]]  # linear
    painted: Sequence[int] = ()  # each face's colour; the first if none is given


def find_prop(owner: bpy.types.Object, role: str) -> bpy.types.Object | None:
    """None once the animator has reshaped, moved or shared it, since it is then theirs."""
    for obj in sorted(bpy.context.scene.objects, key=lambda obj: obj.name):
        stored = obj.get(PROP_KEY)
        if not (hasattr(stored, "get") and stored.get("version") == VERSION):
            continue
        ours = stored.get("owner") == owner and stored.get("role") == role
        if ours and _is_free(obj) and stored.get("digest") == _digest(obj):
            return obj
    return None


def put_prop(
    owner: bpy.types.Object,
    role: str,
    shape: Shape,
    matrix: Floats,
    parent: bpy.types.Object | None = None,
) -> bpy.types.Object:
    """One that is made again keeps its name, materials and modifiers."""
    if (obj := find_prop(owner, role)) is None:
        name = f"{owner.name} {role}"
        obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        for colour in shape.colours:
            obj.data.materials.append(matt(role, (*colour, 1.0)))
        bpy.context.scene.collection.objects.link(obj)
    obj.data.clear_geometry()
    obj.data.from_pydata(shape.vertices.tolist(), [], shape.faces)
    if len(shape.painted) and len(obj.data.materials) >= len(shape.colours):
        obj.data.polygons.foreach_set("material_index", shape.painted)
    obj.parent, obj.rotation_mode = parent, "XYZ"
    obj.location, turn, obj.scale = Matrix(matrix.tolist()).decompose()
    obj.rotation_euler = turn.to_euler()
    obj[PROP_KEY] = {"version": VERSION, "owner": owner, "role": role, "digest": _digest(obj)}
    return obj


def _is_free(obj: bpy.types.Object) -> bool:
    return obj.is_editable and obj.type == "MESH" and obj.data.users == 1 and obj.mode == "OBJECT"


def _digest(obj: bpy.types.Object) -> str:
    """Stored in .blend files: a change to what goes in needs a new `VERSION`."""
    vertices = np.empty(3 * len(obj.data.vertices), np.float32)
    obj.data.vertices.foreach_get("co", vertices)
    place = np.array([obj.location, obj.rotation_euler, obj.scale], np.float32)
    parts = np.int32(len(obj.data.polygons)), vertices, place
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()
