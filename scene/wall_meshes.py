"""The evaluated meshes of holds, and of whatever they may be fixed to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError
from ..rigs.arrays import Floats, Ints
from .backstage import backstage, changes_with_time
from .fingerprint import field_array
from .loose_parts import Surface
from .objects import transformed
from .thing_shapes import pieces_of

MOST_TRIANGLES = 4_000_000  # of one object's instances, and of all the different meshes


class Found(NamedTuple):
    """One mesh that an object shows."""

    points: Floats  # (points, 3) in its own space
    triangles: Ints  # (triangles, 3)
    matrix: Floats  # (4, 4) to character space

    @property
    def placed(self) -> Surface:
        return Surface(transformed(self.matrix, self.points), self.triangles)


class Meshes:
    def __init__(
        self,
        depsgraph: bpy.types.Depsgraph,
        stand_ins: dict[bpy.types.Object, bpy.types.Object],
        from_world: Floats,
    ) -> None:
        self._depsgraph, self._stand_ins, self._from_world = depsgraph, stand_ins, from_world
        self._known: dict[int, tuple[Floats, Ints]] = {}
        self._triangles = 0

    def whole(self, objects: Sequence[bpy.types.Object]) -> dict[bpy.types.Object, list[Found]]:
        """Of those that have faces."""
        found: dict[bpy.types.Object, list[Found]] = {}
        shown = dict.fromkeys(objects, 0)
        for obj, piece, matrix in self._pieces(objects):
            mesh = Found(*self._arrays(piece), matrix)
            if not (np.isfinite(matrix).all() and np.isfinite(mesh.points).all()):
                raise FootfallError(
                    f"'{obj.name}' has a position that is not a number. "
                    "Correct its vertices or its transform."
                )
            shown[obj] += len(mesh.triangles)
            if max(shown[obj], self._triangles) > MOST_TRIANGLES:
                raise FootfallError(
                    f"With '{obj.name}', the holds are over the limit of {MOST_TRIANGLES:,} "
                    "triangles. Use simpler copies, or a Decimate modifier."
                )
            if len(mesh.triangles):
                found.setdefault(obj, []).append(mesh)
        return found

    def near(
        self, objects: Sequence[bpy.types.Object], box_m: Floats, least_m: float
    ) -> Iterator[Surface]:
        """Those that are at least so long, and reach into the box (2, 3)."""
        for _, piece, matrix in self._pieces(objects):
            bounds_m = transformed(matrix, np.array(piece.bound_box))
            meets = (bounds_m.max(axis=0) >= box_m[0]) & (bounds_m.min(axis=0) <= box_m[1])
            if meets.all() and least_m <= np.ptp(bounds_m, axis=0).max() < np.inf:
                yield Found(*self._arrays(piece), matrix).placed

    def _pieces(
        self, objects: Sequence[bpy.types.Object]
    ) -> Iterator[tuple[bpy.types.Object, bpy.types.Object, Floats]]:
        owners = {self._stand_ins.get(obj, obj): obj for obj in objects}
        for shown, piece, inner in pieces_of(self._depsgraph, list(owners)):
            matrix = self._from_world @ np.array(shown.evaluated_get(self._depsgraph).matrix_world)
            yield owners[shown], piece, matrix if inner is None else matrix @ inner

    def _arrays(self, piece: bpy.types.Object) -> tuple[Floats, Ints]:
        if (key := piece.data.as_pointer()) not in self._known:
            # In Edit Mode, the evaluated mesh holds no arrays until it is asked for a copy.
            mesh = piece.to_mesh() if piece.data.is_editmode or piece.mode == "EDIT" else piece.data
            points = field_array(mesh.vertices, "co", 3, np.float32).reshape(-1, 3).astype(float)
            triangles = field_array(mesh.loop_triangles, "vertices", 3, np.int32).reshape(-1, 3)
            self._known[key] = Surface(points, triangles).only(triangles)
            self._triangles += len(triangles)
        return self._known[key]


@contextmanager
def meshes_on(
    frame: int | None, objects: Sequence[bpy.types.Object], from_world: Floats, *, hidden: bool
) -> Iterator[Meshes]:
    """None is the current frame. `hidden` is whether any of the objects is."""
    now = bpy.context.scene.frame_current_final
    if not hidden and (frame in (None, now) or not changes_with_time(objects)):
        yield Meshes(bpy.context.evaluated_depsgraph_get(), {}, from_world)
        return
    with backstage() as stage:
        stand_ins = {obj: stage.show(obj) for obj in objects}
        yield Meshes(stage.at(now if frame is None else frame), stand_ins, from_world)
