"""Which action a new motion goes into, so that nothing of the animator's is lost."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

import bpy
import numpy as np

from ..errors import Notice
from .actions import fcurves, strips

STAMP_KEY, STAMP_VERSION = "footfall_stamp", 1
_KEY_POINTS = ("co", "handle_left", "handle_right")


def deliver(
    armature: bpy.types.Object,
    label: str,
    fill: Callable[[bpy.types.Action], None],
    *,
    new_action: bool,
) -> tuple[bpy.types.Action, tuple[Notice, ...]]:
    """Have `fill` write Footfall's last untouched action on this armature, or else a new one."""
    animation = armature.animation_data or armature.animation_data_create()
    action = None if new_action else _rewritable(animation)
    name = f"{armature.name} {label}"
    if action is None:
        action = bpy.data.actions.new(name)
        action.slots.new("OBJECT", armature.name)
        fill(action)
        if animation.action and animation.action.library is None:
            animation.action.use_fake_user = True
        animation.action = action
        animation.action_slot = action.slots[0]
        given_name = action.name
    else:
        old_range, given_name = tuple(action.frame_range), action[STAMP_KEY]["name"]
        fill(action)
        if action.name == given_name:  # a name of the animator's choosing stays
            action.name = name
            given_name = action.name
        for player in _players(animation, action):
            player.action_slot = action.slots[0]
            if player != animation:
                _refit(player, old_range)

    serial = max((_serial(other) for other in bpy.data.actions), default=0) + 1
    stamp = {"version": STAMP_VERSION, "serial": serial, "name": given_name, "hash": _hash(action)}
    action[STAMP_KEY] = stamp
    action.update_tag()
    armature.update_tag(refresh={"TIME"})
    return action, _blending_notices(armature, action)


def _rewritable(animation: bpy.types.AnimData) -> bpy.types.Action | None:
    action = animation.action
    if not _serial(action):
        # Stashed and locked strips are ones that the animator has put away to keep.
        tracks = [track for track in animation.nla_tracks if not (track.mute or track.lock)]
        action = max((s.action for s in strips(tracks) if not s.mute), key=_serial, default=None)
    if action is None or not _serial(action) or action.library or action.override_library:
        return None
    shared = action.users - action.use_fake_user > len(_players(animation, action))
    return None if shared or action[STAMP_KEY].get("hash") != _hash(action) else action


def _players(
    animation: bpy.types.AnimData, action: bpy.types.Action
) -> list[bpy.types.AnimData | bpy.types.NlaStrip]:
    return [p for p in (animation, *strips(animation.nla_tracks)) if p.action == action]


def _serial(action: bpy.types.Action | None) -> int:
    """Counts up as Footfall writes actions; 0 for one that this version did not write."""
    stamp = action.get(STAMP_KEY, {}) if action else {}
    return int(stamp["serial"]) if stamp.get("version") == STAMP_VERSION else 0


def _hash(action: bpy.types.Action) -> str:
    """Stored in .blend files: a change to what goes in needs a new `STAMP_VERSION`."""
    markers = sorted((marker.frame, marker.name) for marker in action.pose_markers)
    digest = hashlib.sha256(repr((len(action.slots), markers)).encode())
    for curve in sorted(fcurves(action), key=lambda curve: (curve.data_path, curve.array_index)):
        keys, modifiers = curve.keyframe_points, [_modifier_state(m) for m in curve.modifiers]
        state = (curve.data_path, curve.array_index, curve.mute, curve.lock, curve.extrapolation)
        digest.update(repr((state, modifiers)).encode())
        points, modes = np.empty(2 * len(keys), np.float32), np.empty(len(keys), np.int32)
        for name in _KEY_POINTS:
            keys.foreach_get(name, points)
            digest.update(points.data)
        keys.foreach_get("interpolation", modes)
        digest.update(modes.data)
    return digest.hexdigest()


def _modifier_state(modifier: bpy.types.FModifier) -> list[object]:
    cycling = ("mode_before", "mode_after", "cycles_before", "cycles_after")
    settings = ("type", "mute", "use_restricted_range", "use_influence", *cycling)
    return [getattr(modifier, setting, None) for setting in settings]


def _refit(strip: bpy.types.NlaStrip, old_range: tuple[float, ...]) -> None:
    """A strip that showed the whole action still does; one that was trimmed keeps its trim."""
    start, end = strip.action.frame_range
    if (strip.action_frame_start, strip.action_frame_end) != old_range or (start, end) == old_range:
        return
    # Each end is clamped to the other, so the strip is first made to span both ranges.
    strip.action_frame_start = min(start, old_range[0])
    strip.action_frame_end = end
    strip.action_frame_start = start
    strip.frame_start_ui += start - old_range[0]


def _blending_notices(armature: bpy.types.Object, action: bpy.types.Action) -> tuple[Notice, ...]:
    animation = armature.animation_data
    replaces = animation.action_blend_type == "REPLACE" and animation.action_influence == 1
    if animation.action == action and animation.action_influence < 1:
        message = "plays at part influence; raise that to 1 in the NLA editor to plant the feet"
    elif animation.action not in (None, action) and replaces:
        message = (
            f"was rewritten in its NLA strip, under the active action '{animation.action.name}'"
        )
    else:
        return ()
    return (Notice("nla_blending", None, f"'{action.name}' {message}."),)
