"""Whether an armature can take a new action, and what would keep that action from showing."""

from __future__ import annotations

import bpy
import numpy as np

from ..errors import FootfallError, Notice
from .actions import STILL, fcurves
from .key_table import key_points
from .nla import is_layer, keyed_paths, playing_strips, require_assignable
from .ownership import gait_player

TRANSFORMS = {
    prefix + channel
    for prefix in ("", "delta_")
    for channel in ("location", "rotation_euler", "rotation_quaternion", "scale")
} | {"rotation_axis_angle"}


def require_animatable(armature: bpy.types.Object) -> None:
    require_assignable(armature)
    name, moved = armature.name, _animated_transforms(armature, is_replaced=True)
    if moved:
        raise FootfallError(
            f"The object transform of '{name}' is animated ({', '.join(moved)}), which would drag "
            "its feet. Clear those keys or drivers first."
        )


def interference(armature: bpy.types.Object, *, travels: bool) -> tuple[Notice, ...]:
    """Settings of the animator's that will alter or hide the new keys."""
    found = {}
    if armature.data.pose_position == "REST":
        found["rest_position"] = "is in Rest Position; choose Pose Position to see it move"
    # A cycle in place is meant to be carried along by something else.
    mover = _mover(armature, is_subject=True) if travels else None
    if mover:
        found["carried"] = f"is moved by keys or constraints on '{mover.name}', which drag its feet"
    return tuple(Notice(code, None, f"'{armature.name}' {text}.") for code, text in found.items())


def blending(armature: bpy.types.Object, action: bpy.types.Action) -> tuple[Notice, ...]:
    """What in the NLA keeps an action that has just been written from playing as it is."""
    animation, cause = armature.animation_data, None
    playing = list(playing_strips(animation))
    if animation.action != action:
        above = playing[[strip.action for strip in playing].index(action) + 1 :]
        covers = [strip.name for strip in above if strip.action and not is_layer(strip)]
        if animation.action and not is_layer(animation):
            covers.append(animation.action.name)
        cause = covers and f"was rewritten in its NLA strip, which '{covers[-1]}' may cover"
    elif animation.use_nla and any(track.is_solo for track in animation.nla_tracks):
        cause = "does not play while an NLA track is solo"
    elif animation.action_influence < 1 or (playing and animation.action_blend_type != "REPLACE"):
        cause = "is blended; set it to Replace at influence 1 in the NLA editor to plant the feet"
    elif hidden := _hidden_layer(animation, playing):
        cause = f"hides the layer '{hidden.name}'; push it down, and move its track under that one"
    return (Notice("nla_blending", None, f"'{action.name}' {cause}."),) if cause else ()


def _hidden_layer(
    animation: bpy.types.AnimData, playing: list[bpy.types.NlaStrip]
) -> bpy.types.NlaStrip | None:
    """The top strip, if it is a layer on channels that the active action replaces."""
    top = playing[-1] if playing else None
    return top if top and is_layer(top) and keyed_paths(top) & keyed_paths(animation) else None


def is_constrained(owner: bpy.types.Object | bpy.types.PoseBone) -> bool:
    return any(c.enabled and c.influence > 0 for c in owner.constraints)


def _mover(obj: bpy.types.Object | None, *, is_subject: bool = False) -> bpy.types.Object | None:
    """The object itself or the nearest parent that keys, drivers or constraints move."""
    if obj is None or is_constrained(obj) or _animated_transforms(obj, is_replaced=is_subject):
        return obj
    return _mover(obj.parent)


def _animated_transforms(obj: bpy.types.Object, *, is_replaced: bool) -> list[str]:
    """`is_replaced` leaves out an imported take on an armature, which a new gait will displace."""
    animation = obj.animation_data
    if animation is None:
        return []
    paths = TRANSFORMS & {curve.data_path for curve in animation.drivers}
    for player in (animation, *playing_strips(animation)):
        curves = fcurves(player.action, player.action_slot) if player.action else ()
        moved = {
            c.data_path for c in curves if c.data_path in TRANSFORMS and not _is_baked_still(c)
        }
        is_active = bool(moved) and is_replaced and player == animation
        if not is_active or is_layer(animation) or gait_player(obj) == animation:
            paths |= moved
    return sorted(paths)


def _is_baked_still(curve: bpy.types.FCurve) -> bool:
    """Importers key every channel of an object, whether it moves or not."""
    values = key_points(curve)[:, 1]
    return len(values) > 1 and not curve.modifiers and np.allclose(values, values[0], atol=STILL)
