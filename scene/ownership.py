"""Which action a new motion goes into, so that nothing of the animator's is lost."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

import bpy

from .actions import Digests, fcurves, keys_digest, strips
from .nla import can_refit, playing_strips, refit

STAMP_KEY, STAMP_VERSION = "footfall_stamp", 1


def deliver(
    armature: bpy.types.Object,
    label: str,
    frames: tuple[int, int],
    fill: Callable[[bpy.types.Action], Digests],
    *,
    new_action: bool,
) -> bpy.types.Action:
    """Have `fill` write Footfall's last untouched action on this armature, or else a new one."""
    animation = armature.animation_data or armature.animation_data_create()
    action = None if new_action else _rewritable(animation, frames)
    name = f"{armature.name} {label}"
    if action is None:
        action = bpy.data.actions.new(name)
        action.slots.new("OBJECT", armature.name)
        digests = fill(action)
        assign(animation, action, action.slots[0])
        given_name = action.name
    else:
        old_range, given_name = tuple(action.frame_range), action[STAMP_KEY]["name"]
        digests = fill(action)
        if action.name == given_name:  # a name of the animator's choosing stays
            action.name = name
            given_name = action.name
        for player in _players(animation, action):
            player.action_slot = action.slots[0]
            if player != animation:
                refit(animation, player, old_range, frames)

    serial = max((_serial(other) for other in bpy.data.actions), default=0) + 1
    stamp = {
        "version": STAMP_VERSION,
        "serial": serial,
        "name": given_name,
        "hash": _hash(action, digests),
    }
    action[STAMP_KEY] = stamp
    action.update_tag()
    armature.update_tag(refresh={"TIME"})
    return action


def assign(
    animation: bpy.types.AnimData, action: bpy.types.Action, slot: bpy.types.ActionSlot
) -> None:
    """Play an action, and see that the one it displaces stays in the file."""
    if animation.action and animation.action.library is None:
        animation.action.use_fake_user = True
    animation.action = action
    animation.action_slot = slot


def _rewritable(animation: bpy.types.AnimData, frames: tuple[int, int]) -> bpy.types.Action | None:
    # Muted, stashed and locked strips are ones that the animator has put away to keep.
    free = list(playing_strips(animation, locked=False))
    action = animation.action
    if not _serial(action):
        action = max((strip.action for strip in free), key=_serial, default=None)
    if action is None or not _serial(action) or action.library or action.override_library:
        return None
    players = _players(animation, action)
    if action.users - action.use_fake_user > len(players):
        return None
    if not all(p == animation or (p in free and can_refit(animation, p, frames)) for p in players):
        return None
    return action if action[STAMP_KEY].get("hash") == _hash(action, {}) else None


def _players(
    animation: bpy.types.AnimData, action: bpy.types.Action
) -> list[bpy.types.AnimData | bpy.types.NlaStrip]:
    return [p for p in (animation, *strips(animation.nla_tracks)) if p.action == action]


def _serial(action: bpy.types.Action | None) -> int:
    """Counts up as Footfall writes actions; 0 for one that this version did not write."""
    stamp = action.get(STAMP_KEY, {}) if action else {}
    return int(stamp["serial"]) if stamp.get("version") == STAMP_VERSION else 0


def _hash(action: bpy.types.Action, known: Digests) -> str:
    """Stored in .blend files: a change to what goes in needs a new `STAMP_VERSION`."""
    markers = sorted((marker.frame, marker.name) for marker in action.pose_markers)
    manual_range = action.use_frame_range and (*action.frame_range, action.use_cyclic)
    digest = hashlib.sha256(repr((len(action.slots), markers, manual_range)).encode())
    for curve in sorted(fcurves(action), key=lambda curve: (curve.data_path, curve.array_index)):
        channel = curve.data_path, curve.array_index
        modifiers = map(_modifier_state, curve.modifiers)
        state = (*channel, curve.mute, curve.lock, curve.extrapolation, *modifiers)
        digest.update(repr(state).encode() + (known.get(channel) or keys_digest(curve)))
    return digest.hexdigest()


def _modifier_state(modifier: bpy.types.FModifier) -> list[object]:
    cycling = ("mode_before", "mode_after", "cycles_before", "cycles_after")
    settings = ("type", "mute", "use_restricted_range", "use_influence", *cycling)
    return [getattr(modifier, setting, None) for setting in settings]
