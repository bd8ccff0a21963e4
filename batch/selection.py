"""Narrow a file's takes to what `--object` and `--action` name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import bpy

from ..errors import FootfallError
from ..scene.takes import Part, Take

MOST_LISTED = 20


def choose(path: Path, takes: list[Take], obj: str | None, action: str | None) -> list[Take]:
    """The chosen parts of each take. A named action that nothing uses is added to `takes`."""
    objects = {each.name: each for each in bpy.context.scene.objects}
    if action is not None and not any(_named(take, action) for take in takes):
        takes += _unused(action, [objects[obj]] if obj in objects else list(objects.values()))
    if not takes:
        unused = _listed(each.name for each in bpy.data.actions)
        way_out = f" Name one of its unused actions with --action: {unused}." if unused else ""
        raise FootfallError(f"'{path}' has no animation in its scene.{way_out}")

    chosen = takes
    if obj is not None:
        owners = {part.owner for take in takes for part in take.parts}
        animated = [name for name, each in objects.items() if owners & _data(each)]
        if obj not in animated:
            raise FootfallError(
                f"'{path}' has no animated object called '{obj}'. Choose from: {_listed(animated)}."
            )
        mine = _data(objects[obj])
        chosen = [Take(t.name, [p for p in t.parts if p.owner in mine], t.layered) for t in takes]
    if action is not None:
        names = _listed(take.title(part.action) for take in chosen for part in take.parts)
        chosen = [Take(take.name, _named(take, action), take.layered) for take in chosen]
        if not any(take.parts for take in chosen):
            holder = f"'{obj}'" if obj else f"'{path}'"
            raise FootfallError(f"{holder} has no action called '{action}'. Choose from: {names}.")
    return [take for take in chosen if take.parts]


def whole_take(chosen: Take, takes: Sequence[Take]) -> Take:
    return next(take for take in takes if chosen.parts[0] in take.parts)


def one_skeleton(path: Path, chosen: Sequence[Take]) -> tuple[bpy.types.Object, Take]:
    """The only armature and take, which is all that a BVH holds."""
    found = {(p.owner, t): None for t in chosen for p in t.parts if _is_armature(p.owner)}
    if not found:
        raise FootfallError(
            f"A .bvh holds an armature's motion, and there is none to take from '{path}'. "
            "Write a .blend, .glb or .fbx instead."
        )
    for flag, kind, side in (("--object", "armature", 0), ("--action", "animation", 1)):
        if len({pair[side] for pair in found}) > 1:
            names = _listed(pair[side].name for pair in found)
            raise FootfallError(f"A .bvh holds one {kind}. Pick it with {flag}: {names}.")
    return next(iter(found))


def _is_armature(owner: bpy.types.ID) -> bool:
    return isinstance(owner, bpy.types.Object) and owner.type == "ARMATURE"


def _data(obj: bpy.types.Object) -> set[bpy.types.ID]:
    return {obj, obj.data, getattr(obj.data, "shape_keys", None)}


def _named(take: Take, name: str) -> list[Part]:
    """An action's parts, or else a take's, since an FBX take is an action for each object."""
    parts = [part for part in take.parts if part.action.name == name]
    return parts or (take.parts if take.name == name else [])


def _unused(name: str, objects: Sequence[bpy.types.Object]) -> list[Take]:
    """An action kept by a fake user, on the one object that has what it keys."""
    action = bpy.data.actions.get(name)
    if action is None:
        return []
    slots = [slot.identifier for slot in action.slots if slot.target_id_type == "OBJECT"]
    parts = [Part(obj, action, slot) for obj in objects for slot in slots]
    parts = [part for part in parts if _fits(part)]
    parts = [part for part in parts if part.slot[2:] == part.owner.name] or parts
    if len({part.slot for part in parts}) < len(parts) or not parts:
        names = _listed(obj.name for obj in [part.owner for part in parts] or objects)
        raise FootfallError(f"Nothing uses '{name}'. Say whose it is with --object: {names}.")
    return [Take(name, parts)]


def _fits(part: Part) -> bool:
    found = 0
    for curve in part.curves():
        try:
            part.owner.path_resolve(curve.data_path)
            found += 1
        except ValueError:
            found -= 1
    return found > 0


def _listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:MOST_LISTED] + ["..."] * (len(unique) > MOST_LISTED))
