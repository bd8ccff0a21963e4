"""What the command line and the operators give as text, as `api.generate_gait` takes it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import bpy

from ..errors import FootfallError, did_you_mean
from . import notation


def find_path(text: str) -> Any:
    return _object_or(notation.points, text, "points like '0,0 0,-8 4,-14'")


def find_target(text: str) -> Any:
    return _object_or(notation.point, text, "a point like 4,-12,1.5")


def find_ground(name: str) -> bpy.types.Object | bpy.types.Collection:
    ground = _object(name) or bpy.data.collections.get(name)
    if ground is None:
        hint = _closest(name, (*bpy.data.objects, *bpy.data.collections))
        raise FootfallError(f"There is no object or collection called '{name}'.{hint}")
    return ground


def find_holds(name: str) -> bpy.types.Collection:
    holds = bpy.data.collections.get(name)
    if holds is None:
        hint = _closest(name, bpy.data.collections) or " Name one, or use Add Wall."
        raise FootfallError(f"There is no collection of holds called '{name}'.{hint}")
    return holds


FINDERS: dict[str, Callable[[str], Any]] = {
    "path": find_path,
    "ground": find_ground,
    "look_at": find_target,
}


def _object(name: str) -> bpy.types.Object | None:
    # A linked object shares its name with its override, which is the one in the scene.
    return bpy.context.scene.objects.get(name) or bpy.data.objects.get(name)


def _object_or(read: Callable[[str], Any], text: str, example: str) -> Any:
    if obj := _object(text):
        return obj
    if notation.is_points(text):
        return read(text)
    raise FootfallError(
        f"There is no object called '{text}'.{_closest(text, bpy.data.objects)} "
        f"Give an object's name, or {example}."
    )


def _closest(name: str, known: Iterable[bpy.types.ID]) -> str:
    return did_you_mean(name, [data.name for data in known])
