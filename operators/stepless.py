"""A climb is Footfall's action and yet no gait: it has no footsteps to show, join or update."""

from __future__ import annotations

import bpy

from ..errors import FootfallError
from ..scene.ownership import gait_player
from ..scene.record import RECORD_KEY


def stepless_action(
    armature: bpy.types.Object, frames: tuple[int, int] | None = None
) -> bpy.types.Action | None:
    player = gait_player(armature, frames)
    return player.action if player and RECORD_KEY not in player.action else None


def require_footsteps(armature: bpy.types.Object, frames: tuple[int, int] | None = None) -> None:
    if action := stepless_action(armature, frames):
        raise FootfallError(
            f"'{action.name}' has no footsteps: it is a climb, or a gait from before Footfall "
            "kept them. Generate the gait again, or climb again."
        )
