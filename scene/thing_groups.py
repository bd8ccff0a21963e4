"""Which meshes are only parts of their parent. Each is in one thing, so none leaves a ghost."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import bpy
import numpy as np

from ..rigs.arrays import Bools, Floats
from .thing_places import lineage

TOUCH_M = 0.02
LARGEST_M, MOST_PIECES = 3.5, 200  # of a piece of furniture; more is a set
LEAST_SHELF_M = 0.25

Bounds = Mapping[bpy.types.Object, Floats]  # (2, 3)


def find_wholes(
    objects: Sequence[bpy.types.Object],
    bounds_m: Bounds,
    named: Collection[str],
    apart: Collection[bpy.types.Object],
) -> dict[bpy.types.Object, list[bpy.types.Object]]:
    """By parent, the meshes that it takes in. Those that are `named` or `apart` are never taken.

    An empty takes two or more that join up into one piece of furniture. A parent that is `named`
    takes any, or if it has faces of its own then those that join it.
    """
    offered: dict[bpy.types.Object, list[bpy.types.Object]] = {obj: [] for obj in objects}
    wholes = {}
    for obj in sorted(objects, key=lambda obj: -len(list(lineage(obj)))):
        own = [obj] if obj in bounds_m else []
        pieces = [*own, *sorted(offered[obj], key=lambda piece: piece.name)]
        if len(pieces) > len(own) and (obj.name in named or len(pieces) <= MOST_PIECES):
            boxes = np.array([bounds_m[piece] for piece in pieces])
            taken = [pieces[i] for i in _taken(boxes, pieces, bool(own), obj.name in named)]
            if taken:
                wholes[obj] = taken
                continue
        if obj.parent in offered and obj not in apart and obj.name not in named:
            offered[obj.parent] += own or pieces
    return wholes


def _taken(
    boxes_m: Floats, pieces: list[bpy.types.Object], has_own: bool, is_named: bool
) -> list[int]:
    """The parent's own mesh is the first piece, if it has one."""
    if len(pieces) > MOST_PIECES:
        return list(range(has_own, len(pieces)))
    low, high = boxes_m[:, 0], boxes_m[:, 1]
    touch = ((low[:, None] <= high + TOUCH_M) & (high[:, None] >= low - TOUCH_M)).all(axis=-1)
    loose = _stand_on_others(low, high, touch)
    loose |= [len(pieces) > 1 and is_simulated(piece) for piece in pieces]
    loose[0] &= not has_own
    if loose.all():
        loose[:] = not is_named or has_own
    joined = np.arange(len(pieces)) == loose.argmin()
    while ((grown := touch[joined].any(axis=0) & ~loose) & ~joined).any():
        joined |= grown
    if is_named:
        return [i for i in np.flatnonzero(joined if has_own else ~loose).tolist() if i >= has_own]
    is_small = (high.max(axis=0) - low.min(axis=0)).max() <= LARGEST_M
    is_whole = not has_own and is_small and joined.sum() > 1 and (joined | loose).all()
    return np.flatnonzero(joined).tolist() if is_whole else []


def _stand_on_others(low_m: Floats, high_m: Floats, touch: Bools) -> Bools:
    """Small pieces that only stand on a broad one: a cup on a table, but not a backrest."""
    sizes = (high_m - low_m)[:, :2]
    over = low_m[:, None, 2] >= high_m[:, 2] - TOUCH_M
    smaller = sizes.max(axis=1)[:, None] < 0.6 * sizes.min(axis=1)
    stands = touch & over & smaller & (sizes.min(axis=1) >= LEAST_SHELF_M)
    return stands.any(axis=1) & (touch.sum(axis=1) == 1 + stands.sum(axis=1))


def is_simulated(obj: bpy.types.Object) -> bool:
    return bool(obj.rigid_body and obj.rigid_body.type == "ACTIVE")
