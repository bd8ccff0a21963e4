"""Objects and world points as the public functions take them."""

from __future__ import annotations

from itertools import islice
from numbers import Real
from typing import Any

import bpy
import numpy as np

from ..errors import FootfallError, brief
from ..rigs.arrays import Floats
from .armature import MappedArmature
from .objects import transformed

# From the character. Blender's float32 keys resolve only centimetres there.
FURTHEST_M = 100_000.0
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def require_object(obj: Any, role: str) -> bpy.types.Object:
    """The original, if `obj` is an evaluated copy."""
    if not isinstance(obj, bpy.types.Object):
        raise FootfallError(f"{role} must be an object, not {brief(obj)}.")
    try:
        obj = obj.original
    except ReferenceError:
        raise FootfallError(f"{role} has been deleted. Choose another object.") from None
    # Blender keeps a deleted object for as long as a setting points to it.
    if not obj.users_collection:
        raise FootfallError(
            f"{role}, '{obj.name}', has been deleted or was never linked to a scene. "
            "Choose another object."
        )
    return obj


def require_point(name: str, point: Any, level: float) -> Floats:
    """(x, y, z) from that, or from (x, y) at this level."""
    try:
        parts = [] if isinstance(point, bytes | set | dict) else list(islice(point, 4))
    except (TypeError, ReferenceError):
        parts = []
    parts = [part.item() if isinstance(part, np.generic) else part for part in parts]
    if len(parts) not in (2, 3) or not all(map(_is_coordinate, parts)):
        raise FootfallError(f"{name} must be (x, y) or (x, y, z) in numbers, not {brief(point)}.")
    return np.array([*parts, level][:3], float)


def sole_level(mapped: MappedArmature) -> float:
    """The world height at which the character stands at rest."""
    return float(-mapped.from_world[2, 3] / mapped.from_world[2, 2])


def in_character_space(
    name: str, points: Floats, mapped: MappedArmature, first_frame: int | None = None
) -> Floats:
    """World points (points, 3), which are one a frame if there is a `first_frame`."""
    with np.errstate(invalid="ignore", over="ignore"):
        points_m = transformed(mapped.from_world, points)
    bad = ~(np.abs(points_m).max(axis=1) <= FURTHEST_M)
    if not bad.any():
        return points_m
    at = int(bad.argmax())
    when = "" if first_frame is None else f" at frame {first_frame + at}"
    if not np.isfinite(points[at]).all():
        raise FootfallError(f"{name} has a position that is not a number{when}. Correct it.")
    raise FootfallError(
        f"{name} is over {FURTHEST_M / 1000:g} km from the character{when}. "
        "Bring it nearer, or check the scene's units."
    )


def _is_coordinate(value: Any) -> bool:
    number: Any = value
    return isinstance(value, Real) and not isinstance(value, bool) and abs(number) < _FLOAT32_MAX
