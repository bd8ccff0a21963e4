"""Whether an armature can take a new action, and what would keep that action from showing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import bpy

from ..errors import FootfallError, Notice
from .actions import fcurves, strips

TRANSFORMS = {
    prefix + channel
    for prefix in ("", "delta_")
    for channel in ("location", "rotation_euler", "rotation_quaternion", "scale")
} | {"rotation_axis_angle"}


def require_animatable(armature: bpy.types.Object) -> None:
    name, animation = armature.name, armature.animation_data
    if armature.library is not None:
        raise FootfallError(
            f"'{name}' is linked from a library, and cannot keep an action. "
            "Use Object > Library Override > Make first."
        )
    if animation is None:
        return
    if animation.use_tweak_mode:
        raise FootfallError(f"'{name}' is in NLA tweak mode. Leave it with Tab in the NLA editor.")
    moved = sorted(TRANSFORMS & {curve.data_path for curve in _all_curves(animation)})
    if moved:
        raise FootfallError(
            f"The object transform of '{name}' is animated ({', '.join(moved)}), which would drag "
            "its feet. Clear those keys or drivers, or move them to a parent empty."
        )


def interference(armature: bpy.types.Object, bones: Iterable[str]) -> tuple[Notice, ...]:
    """Settings of the animator's that will alter or hide the new keys."""
    found = {}
    if armature.data.pose_position == "REST":
        found["rest_position"] = "is in Rest Position; choose Pose Position to see it move"
    constrained = [
        bone
        for bone in bones
        if any(c.enabled and c.influence > 0 for c in armature.pose.bones[bone].constraints)
    ]
    if constrained:
        found["constraints"] = (
            f"has constraints on {', '.join(constrained)}, which may move its feet"
        )
    return tuple(Notice(code, None, f"'{armature.name}' {text}.") for code, text in found.items())


def _all_curves(animation: bpy.types.AnimData) -> Iterator[bpy.types.FCurve]:
    yield from animation.drivers
    for player in (animation, *strips(track for track in animation.nla_tracks if not track.mute)):
        if player.action:
            yield from fcurves(player.action, player.action_slot)
