"""The motion's controls as an operator's properties, which is how a script gives them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bpy.props import StringProperty

from ..batch import notation
from ..batch.named import FINDERS
from ..scene.dials import DIALS
from .properties import OPTIONAL, gait_properties, read_options, without

AS_TEXT = {
    "path": ("Guide", "The name of a curve or an animated object, or points as '0,0 0,-8 4,-14'"),
    "ground": ("Ground", "The name of a mesh object or a collection; empty for level ground"),
    "look_at": ("Look At", "The name of an object, or a point as '4,-12,1.5'"),
    "jumps": ("Jumps", "Frames or points, as '60 0,-12'; the guide's markers if not given"),
}


def motion_properties(gaits: Callable[..., Any]) -> dict[str, Any]:
    texts = {
        key: StringProperty(name=label, description=tip, options={"SKIP_SAVE"})
        for key, (label, tip) in AS_TEXT.items()
    }
    return texts | gait_properties(gaits, clamp=False, extra=lambda _: {"options": {"SKIP_SAVE"}})


def passed_options(given: Any, kind: str) -> dict[str, Any]:
    for key in OPTIONAL:  # passing `speed` is enough, without `use_speed`
        if not given.is_property_set(f"use_{key}"):
            setattr(given, f"use_{key}", given.is_property_set(key))
    return read_options(given, kind)


def as_passed(given: Any, options: dict[str, Any]) -> dict[str, Any]:
    """What a script leaves unset is left to the guide."""
    keywords = without(options, (key for key in DIALS if not given.is_property_set(key)))
    for key, find in FINDERS.items():
        keywords[key] = find(getattr(given, key)) if getattr(given, key) else None
    if given.is_property_set("jumps"):
        keywords["jumps"] = notation.jumps(given.jumps)
    return keywords
