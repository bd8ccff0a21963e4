"""The things that a character's tasks move. Each mesh becomes a rigid node beside the skeleton."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import FootfallError
from ...rigs.arrays import Floats
from ...rigs.rotations import continuous, from_matrix
from ...rigs.skeleton import BonePose
from ..backstage import backstage
from ..side_actions import keyed_beside
from ..thing_shapes import SURFACES, pieces_of, shown_objects
from .skins import transform


class Moved(NamedTuple):
    obj: bpy.types.Object
    axes: Floats  # (3, 3) its own in the file's space on the first sample, where its turn starts


def moved_objects(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Those that its tasks key, and their children, if they are shown and may have faces."""
    keyed = [block for block in keyed_beside(armature) if block.id_type == "OBJECT"]
    found = {each for obj in keyed for each in (obj, *obj.children_recursive)} & shown_objects()
    solid = (obj for obj in found if obj.type in SURFACES or obj.is_instancer)
    return sorted(solid, key=lambda obj: obj.name)


def bake_things(
    objects: Sequence[bpy.types.Object], from_world: Floats, frames: Floats
) -> tuple[tuple[Moved, ...], BonePose]:
    """With each one's turn and origin (samples, things, ...)."""
    with backstage() as stage:
        shown = [stage.show(obj) for obj in objects]
        stages = map(stage.at, frames.tolist())
        rows = [np.array([obj.evaluated_get(now).matrix_world for obj in shown]) for now in stages]
    matrices = from_world @ np.array(rows)
    for obj, is_sound in zip(objects, np.isfinite(matrices).all(axis=(0, 2, 3)), strict=True):
        if not is_sound:
            raise FootfallError(f"The place of '{obj.name}' is not a number. Correct its keys.")
    axes = matrices[..., :3, :3]
    left, _, right = np.linalg.svd(axes @ np.linalg.pinv(axes[0]))
    pose = BonePose(continuous(from_matrix(left @ right)), matrices[..., :3, 3])
    return tuple(map(Moved, objects, axes[0])), pose


def thing_meshes(things: Sequence[Moved]) -> Iterator[tuple[int, str, bpy.types.Mesh]]:
    """Each new mesh, about its thing's origin, with that thing's index and a name for its node."""
    if not things:
        return
    objects, seen = [thing.obj for thing in things], set()
    # Blender cannot go on listing instances once its data has changed, so each is looked up anew.
    count = sum(1 for _ in pieces_of(bpy.context.evaluated_depsgraph_get(), objects))
    for number in range(count):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        pieces = pieces_of(depsgraph, objects)
        obj, piece, matrix = next(each for at, each in enumerate(pieces) if at == number)
        if not len(piece.data.polygons) and piece.mode != "EDIT":
            continue
        mesh, index = bpy.data.meshes.new_from_object(piece), objects.index(obj)
        place = Matrix(things[index].axes.tolist()).to_4x4()
        transform(mesh, place if matrix is None else place @ Matrix(matrix.tolist()))
        yield index, f"{obj.name} {number}" if obj in seen else obj.name, mesh
        seen.add(obj)
