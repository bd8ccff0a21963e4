"""A herd in the file. All is in plain custom properties, so it is read without `register()`.

    on its collection   footfall_herd     version; leader, and its seed; settings, JSON of the
                                          keywords; objects, the keywords that point into the file
    on each follower    footfall_animal   version; leader; number, from 2; seed
    on their parts      footfall_part     true

The leader holds nothing, since a library override would not keep it.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError
from .guide_curve import MOST_POINTS
from .ownership import is_untouched

HERD_KEY, ANIMAL_KEY, PART_KEY, VERSION = "footfall_herd", "footfall_animal", "footfall_part", 1


class Member(NamedTuple):
    leader: bpy.types.Object
    number: int
    seed: int


def plain(value: Any, depth: int = 0) -> Any:
    """An argument in Python's own types, so that it can be used twice and stored."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if depth > 1 or isinstance(value, str | bytes | set | bpy.types.ID):
        return value
    try:
        return [plain(item, depth + 1) for item in islice(value, MOST_POINTS + 1)]
    except TypeError:
        return value


def _stored(data: bpy.types.ID | None, key: str) -> Any:
    stored = data.get(key) if data else None
    if data and stored and not (hasattr(stored, "get") and stored.get("version") == VERSION):
        raise FootfallError(f"A newer Footfall saved the herd of '{data.name}'. Update Footfall.")
    return stored


def _led_by(leader: bpy.types.Object, data: bpy.types.ID, key: str) -> bool:
    return hasattr(stored := data.get(key), "get") and stored.get("leader") == leader


def _collection_of(leader: bpy.types.Object) -> bpy.types.Collection | None:
    collections = bpy.context.scene.collection.children_recursive
    return next((one for one in collections if _led_by(leader, one, HERD_KEY)), None)


def member_of(obj: bpy.types.Object) -> Member | None:
    if stored := _stored(obj, ANIMAL_KEY):
        leader = stored.get("leader")
        if leader and bpy.context.scene.objects.get(leader.name) == leader:
            return Member(leader, stored["number"], stored["seed"])
    herd = _stored(_collection_of(obj), HERD_KEY)
    return Member(obj, 1, herd["seed"]) if herd else None


def enrol(obj: bpy.types.Object, leader: bpy.types.Object, number: int, seed: int) -> None:
    """After `store_herd`."""
    if obj == leader:
        _stored(_collection_of(leader), HERD_KEY)["seed"] = seed
    else:
        obj[ANIMAL_KEY] = {"version": VERSION, "leader": leader, "number": number, "seed": seed}


def animals_of(leader: bpy.types.Object) -> dict[int, bpy.types.Object]:
    """By number. A duplicate that the animator has made of one is theirs, and is not counted."""
    found = {1: leader}
    for obj in sorted(bpy.context.scene.objects, key=lambda obj: obj.name):
        if _led_by(leader, obj, ANIMAL_KEY):
            found.setdefault(_stored(obj, ANIMAL_KEY)["number"], obj)
    return dict(sorted(found.items()))


def seeds_of(leader: bpy.types.Object) -> dict[int, int]:
    members = {number: member_of(obj) for number, obj in animals_of(leader).items()}
    return {number: member.seed for number, member in members.items() if member and member.seed}


def gaps_of(leader: bpy.types.Object) -> list[int]:
    """The numbers of the animals that were left out or deleted. With all gone, there are none."""
    present, count = animals_of(leader), read_herd(leader).get("count", 0)
    return [n for n in range(2, count + 1) if n not in present] if len(present) > 1 else []


def read_herd(leader: bpy.types.Object) -> dict[str, Any]:
    """The keywords that it was last generated with, or none."""
    stored = _stored(_collection_of(leader), HERD_KEY)
    if stored is None:
        return {}
    settings = json.loads(stored["settings"])
    settings = {k: dict(v["keys"]) if isinstance(v, dict) else v for k, v in settings.items()}
    return settings | dict(stored["objects"].items())


def store_herd(leader: bpy.types.Object, keywords: Mapping[str, Any]) -> bpy.types.Collection:
    """Returns the collection for its followers."""
    collection, member = _collection_of(leader), member_of(leader)
    if collection is None:
        collection = bpy.data.collections.new(f"{leader.name} Herd")
        bpy.context.scene.collection.children.link(collection)
    objects = {key: value for key, value in keywords.items() if isinstance(value, bpy.types.ID)}
    # JSON would turn a frame that is a key into text.
    settings = {
        key: {"keys": list(value.items())} if isinstance(value, dict) else value
        for key, value in keywords.items()
        if key not in objects
    }
    leader.pop(ANIMAL_KEY, None)  # of a herd whose leader is gone
    collection[HERD_KEY] = {
        "version": VERSION,
        "leader": leader,
        "seed": member.seed if member else 0,
        "settings": json.dumps(settings, default=float),
        "objects": objects,
    }
    return collection


def remove_animals(animals: list[bpy.types.Object]) -> None:
    """With their own parts. What the animator has added or edited stays in the file."""
    gone: list[bpy.types.ID] = []
    for animal in animals:
        gone += [animal, *(obj for obj in animal.children_recursive if PART_KEY in obj)]
        action = animal.animation_data and animal.animation_data.action
        if action and action.users == 1 and is_untouched(action):
            gone.append(action)
        elif action and not action.library:
            action.use_fake_user = True
    bpy.data.batch_remove(gone)
