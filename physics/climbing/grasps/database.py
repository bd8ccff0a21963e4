"""The versioned text in which learned grasps are kept."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ....errors import FootfallError
from ....rigs.arrays import Floats
from .grasp import PULLS, Grasp

VERSION = 1
FIELDS = ("synergies", "knuckles_m", "angles_rad", "strengths_n")


class Entry(NamedTuple):
    """The grasps of one hand on one shape."""

    name: str
    hand: Floats  # (3,) its fingers' count of bones, and their mean length and radius in metres
    profile_m: Floats  # as `Site.profile_m`
    grasps: tuple[Grasp, ...]  # one for each pull


class NewerDatabaseError(FootfallError):
    """Unlike a damaged database, such a one must not be written over."""


def dumps(entries: Iterable[Entry]) -> str:
    def plain(entry: Entry) -> dict[str, Any]:
        grasps = {
            pull: {field: getattr(grasp, field).tolist() for field in FIELDS}
            for pull, grasp in zip(PULLS, entry.grasps, strict=True)
        }
        arrays = {"hand": entry.hand.round(4), "profile_m": entry.profile_m.round(4)}
        return {"name": entry.name, **{k: v.tolist() for k, v in arrays.items()}, "grasps": grasps}

    rows = ",\n".join(json.dumps(plain(entry)) for entry in entries)
    return f'{{"version": {VERSION}, "entries": [\n{rows}\n]}}\n'


def loads(text: str) -> list[Entry]:
    try:
        stored = json.loads(text)
        if stored["version"] > VERSION:
            raise NewerDatabaseError("It was written by a newer Footfall.")
        return [_entry(**entry) for entry in stored["entries"]]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise FootfallError(f"It is not a grasp database ({error}).") from None


def _entry(name: str, hand: Any, profile_m: Any, grasps: Any) -> Entry:
    read = (Grasp(*(np.array(grasps[pull][field], float) for field in FIELDS)) for pull in PULLS)
    return Entry(str(name), np.array(hand, float), np.array(profile_m, float), tuple(read))
