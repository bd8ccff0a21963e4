"""Add a climbing wall."""

from __future__ import annotations

import bpy

from ..motion.controls import require_number, require_whole
from ..physics.climbing.setting import HEIGHTS_M, MOST_JITTER_M, set_route
from ..physics.climbing.wall import OVERHANGS_DEG
from ..scene.preset_format import MAX_SEED
from ..scene.wall_building import build_wall


def add_wall(
    *, height_m: float = 4.0, jitter_m: float = 0.1, overhang_deg: float = 0.0, seed: int = 0
) -> bpy.types.Collection:
    """Add a wall in front of a character at the origin, and return the collection of its holds.

    Each hold but the top one is up to `jitter_m` out of line, along the wall and up it.
    The holds are children of the wall, which is not in their collection.
    """
    setting = set_route(
        require_number("height_m", height_m, *HEIGHTS_M),
        require_number("jitter_m", jitter_m, 0, MOST_JITTER_M),
        require_number("overhang_deg", overhang_deg, *OVERHANGS_DEG),
        require_whole("seed", seed, 0, MAX_SEED),
    )
    return build_wall(setting)
