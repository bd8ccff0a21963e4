"""Key a biped climbing a wall, from a simulation in which it holds on with its fingers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..errors import FootfallError, Notice
from ..motion.controls import Controls
from ..physics.climbing.body.hand import can_hold_on
from ..physics.climbing.body.physique import physique_of
from ..physics.climbing.engine import require_engine
from ..progress import Work, finish, stage
from ..rigs.hands import Hand
from ..scene.actions import RUN_UP
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.collars import with_collars
from ..scene.footprints import refresh_footprints
from ..scene.frames import require_first_frame, require_range
from ..scene.grasp_store import GraspStore
from ..scene.guards import blending, interference, require_animatable
from ..scene.hands import finger_channels, read_hands
from ..scene.holds import read_wall
from ..scene.ownership import deliver
from ..scene.units import frames_per_second
from .performance import Output, key_clip

MOVED_M = 0.35  # further than this from where it stood, the animator is told


@dataclass(frozen=True)
class ClimbMove:
    limb: str  # "left hand", "right foot" and so on
    hold: str
    first_frame: int  # when it lets go
    last_frame: int  # when it has the new hold


@dataclass(frozen=True)
class ClimbResult:
    action: bpy.types.Action
    warnings: tuple[Notice, ...]
    frames: tuple[int, int]  # of the first and last keys
    reached_top: bool
    moves: tuple[ClimbMove, ...]


def climb(
    armature: bpy.types.Object,
    holds: bpy.types.Collection,
    *,
    seed: int = 0,
    first_frame: int | None = None,
    keys_per_frame: int = 1,
    new_action: bool = False,
) -> ClimbResult:
    """Plan, simulate and key a climb from the floor to the highest hold. See docs/climbing.md."""
    return finish(climb_steps(**locals()))


def climb_steps(
    armature: bpy.types.Object,
    holds: Any,
    *,
    seed: int = 0,
    first_frame: int | None = None,
    keys_per_frame: int = 1,
    new_action: bool = False,
    clean_error_m: float | None = None,
) -> Work[ClimbResult]:
    """`climb`, yielding its progress. The scene is not changed until after the last yield."""
    require_animatable(require_armature(armature))
    scene, seed = bpy.context.scene, Controls(seed=seed).seed
    first, fps = require_first_frame(first_frame, scene.frame_start), frames_per_second(scene)
    output, mapped = Output.of(keys_per_frame, clean_error_m), read_armature(armature)
    hands = _require_climber(armature, mapped)
    wall, warnings = read_wall(armature, mapped, holds, first_frame=first)
    require_engine()
    from ..physics.climbing.ascent import ascend  # and with it, MuJoCo

    mapped, collars_m = with_collars(armature, mapped)
    store, physique = GraspStore(), physique_of(mapped.rig, hands, collars_m)
    climbed = 0.9 if output.clean_error_m is None else 0.5
    ascent = yield from stage(ascend(physique, wall, seed, store), 0, climbed)
    if not ascent.moves:
        raise FootfallError(f"'{armature.name}' cannot start the climb. {ascent.shortfall}")

    frames = require_range((first, first + math.ceil(ascent.duration_s * fps)))
    samples = np.arange(-RUN_UP, output.keyed_times(frames) + RUN_UP) / output.keys_per_frame
    clip, fingers = ascent.baked(samples / fps)
    own = [
        c for side in hands for c in finger_channels(armature, mapped, hands[side], fingers[side])
    ]
    key_frames = first + samples[RUN_UP:-RUN_UP]
    keys = yield from stage(key_clip(armature, mapped, clip, key_frames, output, own), climbed, 1)
    if ascent.shortfall:
        message = f"The climb is partial. {ascent.shortfall}"
        warnings = (Notice("partial_climb", frames[1], message), *warnings)
    if (moved_m := float(np.linalg.norm(ascent.approach.place_m))) > MOVED_M:
        message = (
            f"'{armature.name}' starts at the first holds, {moved_m:.1f} m from where it stands."
        )
        warnings += (Notice("starts_at_wall", first, message),)
    warnings += (
        *store.warnings,
        *mapped.warnings,
        *interference(armature, travels=True),
        *keys.unkeyed,
    )

    require_animatable(require_armature(armature))
    label = "Partial Climb" if ascent.shortfall else "Climb"
    action = deliver(armature, label, frames, keys.fill, new_action=new_action)
    refresh_footprints(armature, mapped, None, first, fps, frames[1])
    moves = tuple(
        ClimbMove(
            str(limb), hold, first + math.floor(start_s * fps), first + math.ceil(end_s * fps)
        )
        for limb, hold, start_s, end_s in ascent.moves
    )
    warnings += blending(armature, action)
    return ClimbResult(action, warnings, frames, ascent.shortfall is None, moves)


def _require_climber(armature: bpy.types.Object, mapped: MappedArmature) -> Mapping[str, Hand]:
    name, rig_map = armature.name, mapped.rig.map
    if rig_map.kind != "biped":
        raise FootfallError(f"'{name}' is a quadruped. Only a biped with fingers can climb.")
    if len(rig_map.arm_roles) < 2:
        raise FootfallError(
            f"'{name}' needs two arms with fingers to climb. Set its arms in the Rig Map panel."
        )
    hands = read_hands(armature, mapped)
    for side, hand in hands.items():
        if not can_hold_on(hand):
            raise FootfallError(
                f"'{name}' has no fingers on '{rig_map.arm_roles[side]['hand']}' to hold on with. "
                "Give each hand at least one finger of two or three bones, with skin on them."
            )
    return hands
