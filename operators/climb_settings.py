"""A climb's choices, on the character as `climb_*`."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import IntProperty, PointerProperty, StringProperty

from ..scene.preset_format import MAX_SEED


def seed_property(**extra: Any) -> Any:
    tip = "Another may find another way up"
    return IntProperty(name="Seed", description=tip, min=0, max=MAX_SEED, **extra)


def stored_climb_properties(**extra: Any) -> dict[str, Any]:
    return {
        "climb_holds": PointerProperty(
            type=bpy.types.Collection,
            name="Holds",
            description="A collection with a mesh for each hold; empty for the one from Add Wall",
            **extra,
        ),
        "climb_seed": seed_property(**extra),
        # JSON: what the last climb was asked, the hash of its keys, and what the panel says of it
        "climb_result": StringProperty(options={"HIDDEN"}, override=extra["override"]),
    }
