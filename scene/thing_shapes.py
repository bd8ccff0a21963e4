"""The evaluated triangles and vertex groups of objects, each in its own space."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError
from ..rigs.arrays import Floats, Ints
from ..tasks.world import Part
from .backstage import backstage, changes_with_time
from .fingerprint import field_array
from .objects import transformed

MOST_TRIANGLES = 2_000_000  # in all; each takes about 150 bytes while a plan is made
MOST_GROUPED = 100_000  # vertices of one object; Blender gives weights only one at a time
IN_GROUP = 0.5  # of the group's greatest weight
SURFACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_TOO_MANY = "Hide the objects that the character will not come near, or use simpler copies."


class Shape(NamedTuple):
    points: Floats  # (points, 3)
    triangles: Ints  # (triangles, 3)
    parts: dict[str, Part]

    def placed(self, matrix: Floats) -> Shape:
        """Wound again if the matrix mirrors it."""
        wound = slice(None, None, -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
        parts = {
            name: Part(transformed(matrix, part.points_m), part.triangles[:, wound])
            for name, part in self.parts.items()
        }
        return Shape(transformed(matrix, self.points), self.triangles[:, wound], parts)


def joined(shapes: Sequence[Shape]) -> Shape:
    """Of parts with one name, the first is kept."""
    if len(shapes) == 1:
        return shapes[0]
    firsts = np.cumsum([0, *(len(shape.points) for shape in shapes[:-1])])
    return Shape(
        np.concatenate([shape.points for shape in shapes]),
        np.concatenate([s.triangles + first for s, first in zip(shapes, firsts, strict=True)]),
        {name: part for shape in reversed(shapes) for name, part in shape.parts.items()},
    )


def shown_objects() -> set[bpy.types.Object]:
    """Unlike `visible_get`, this takes no account of a viewport's local view."""
    found: set[bpy.types.Object] = set()
    waiting = [bpy.context.view_layer.layer_collection]
    while waiting:
        layer = waiting.pop()
        if not (layer.hide_viewport or layer.collection.hide_viewport):
            found.update(() if layer.exclude else layer.collection.objects)
            waiting += layer.children
    return {obj for obj in found if not (obj.hide_viewport or obj.hide_get())}


def read_shapes(objects: Sequence[bpy.types.Object], frame: int) -> dict[bpy.types.Object, Shape]:
    """Of those of these shown objects that have faces on this frame."""
    objects = [obj for obj in objects if obj.type in SURFACES or obj.is_instancer]
    pliant = {o for o in objects if o.modifiers or o.is_instancer or _has_keys(o)}
    is_now = bpy.context.scene.frame_current_final == frame
    if is_now or not (pliant and changes_with_time(pliant)):
        pliant = set()
    reader = _Reader()
    reader.read(bpy.context.evaluated_depsgraph_get(), [o for o in objects if o not in pliant])
    if pliant:
        with backstage() as stage:
            shown = [stage.show(obj) for obj in objects if obj in pliant]
            reader.read(stage.at(frame), shown)
    return {obj: joined(pieces) for obj, pieces in reader.pieces.items()}


def pieces_of(
    depsgraph: bpy.types.Depsgraph, objects: Sequence[bpy.types.Object]
) -> Iterator[tuple[bpy.types.Object, bpy.types.Object, Floats | None]]:
    """Each object, an evaluated mesh object that it shows, and where that is in its space.

    The mesh object may not be kept past the next step.
    """
    for obj in objects:
        if obj.type == "MESH" and (obj.instance_type == "NONE" or obj.show_instancer_for_render):
            yield obj, obj.evaluated_get(depsgraph), None
    # Curves and text show their faces as an instance.
    undone = {
        obj: np.linalg.pinv(np.nan_to_num(obj.evaluated_get(depsgraph).matrix_world))
        for obj in objects
        if obj.type != "MESH" or obj.is_instancer or any(m.type == "NODES" for m in obj.modifiers)
    }
    for instance in depsgraph.object_instances if undone else ():
        obj = instance.parent.original if instance.is_instance else None
        if obj in undone and instance.object.type == "MESH" and not instance.particle_system:
            yield obj, instance.object, undone[obj] @ np.array(instance.matrix_world)


class _Reader:
    def __init__(self) -> None:
        self.pieces: dict[bpy.types.Object, list[Shape]] = {}
        self.triangles = 0

    def read(self, depsgraph: bpy.types.Depsgraph, objects: Sequence[bpy.types.Object]) -> None:
        known: dict[int, Shape] = {}
        for obj, piece, matrix in pieces_of(depsgraph, objects):
            # In Edit Mode, the evaluated mesh holds no arrays until it is asked for a copy.
            mesh = piece.to_mesh() if piece.data.is_editmode or piece.mode == "EDIT" else piece.data
            if not len(mesh.polygons):
                continue
            self.triangles += len(mesh.loops) - 2 * len(mesh.polygons)
            if self.triangles > MOST_TRIANGLES:
                raise FootfallError(
                    f"With '{obj.name}', the scene is over the limit of {MOST_TRIANGLES:,} "
                    f"triangles for tasks. {_TOO_MANY}"
                )
            if (shape := known.get(mesh.as_pointer())) is None:
                shape = known[mesh.as_pointer()] = _shape(mesh, piece)
            self.pieces.setdefault(obj, []).append(
                shape if matrix is None else shape.placed(matrix)
            )


def _has_keys(obj: bpy.types.Object) -> bool:
    return bool(obj.data and (obj.data.animation_data or getattr(obj.data, "shape_keys", None)))


def _shape(mesh: bpy.types.Mesh, obj: bpy.types.Object) -> Shape:
    points = field_array(mesh.attributes["position"].data, "vector", 3, np.float32).reshape(-1, 3)
    triangles = field_array(mesh.loop_triangles, "vertices", 3, np.int32).reshape(-1, 3)
    names = obj.vertex_groups.keys()
    is_skin = any(modifier.type == "ARMATURE" for modifier in obj.modifiers)
    parts = {}
    if names and not is_skin and len(points) <= MOST_GROUPED:
        rows = [(i, g.group, g.weight) for i, v in enumerate(mesh.vertices) for g in v.groups]
        vertices, groups, weights = np.reshape(rows, (-1, 3)).T
        for group, name in enumerate(names):
            if (most := weights[groups == group].max(initial=0)) > 0:
                chosen = vertices[(groups == group) & (weights >= IN_GROUP * most)].astype(int)
                parts[name] = Part(*_subset(points, triangles, chosen))
    used = np.flatnonzero(np.bincount(triangles.ravel(), minlength=len(points)))
    return Shape(*_subset(points, triangles, used), parts)


def _subset(points: Floats, triangles: Ints, chosen: Ints) -> tuple[Floats, Ints]:
    numbers = np.full(len(points), -1)
    numbers[chosen] = np.arange(len(chosen))
    renumbered = numbers[triangles]
    return points[chosen].astype(float), renumbered[(renumbered >= 0).all(axis=1)]
