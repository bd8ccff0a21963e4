"""Which action a new motion goes into, so that nothing of the animator's is lost."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np

from .action_hash import keys_hash
from .actions import Digests, fcurves, strips
from .key_table import key_points
from .nla import Player, Range, add_under_layers, assign, can_refit, is_layer, playing_strips, refit
from .plan_markers import mark_plan
from .record import RECORD_KEY
from .side_actions import deliver_beside

STAMP_KEY, STAMP_VERSION = "footfall_stamp", 1
# A retake of an edited action holds the animator's keys beside ours. Its hash goes under this
# name, and its "hash" is empty, so that only another retake rewrites it.
RETAKE_HASH = "retake_hash"

Fill = Callable[[bpy.types.Action], Digests]


def deliver(
    armature: bpy.types.Object,
    label: str,
    frames: tuple[int, int],
    fill: Fill,
    *,
    new_action: bool,
    performed: bool = False,
    tasks: bool = False,
) -> bpy.types.Action:
    """Have `fill` write Footfall's last untouched action on this armature, or else a new one.

    What the animator `performed` cannot be generated again, so it counts as edited from the start.
    When anything else is written over `tasks`, the keys and markers that went with them go too.
    """
    animation = armature.animation_data or armature.animation_data_create()
    action = None if new_action else _rewritable(armature, frames)
    name = f"{armature.name} {label}"
    if action is None:
        action = bpy.data.actions.new(name)
        action.slots.new("OBJECT", armature.name)
        digests = fill(action)
        if not add_under_layers(armature, action, frames, _plays_gait(animation)):
            assign(animation, action, action.slots[0])
        given_name = action.name
    else:
        old_range, given_name = tuple(action.frame_range), action[STAMP_KEY]["name"]
        action.pop(RECORD_KEY, None)
        if action[STAMP_KEY].get("tasks") and not tasks:
            deliver_beside(armature, np.empty(0), [])
            mark_plan(bpy.context.scene, armature, [])
        digests = fill(action)
        if action.name == given_name:  # a name of the animator's choosing stays
            action.name = name
            given_name = action.name
        for player in _players(animation, action):
            player.action_slot = action.slots[0]
            if player != animation:
                refit(animation, player, old_range, frames)
    _stamp(armature, action, given_name, {"hash": "" if performed else keys_hash(action, digests)})
    if tasks:
        action[STAMP_KEY]["tasks"] = True
    return action


def revise(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    change: Callable[[bpy.types.Action], None],
    *,
    new_action: bool,
) -> bpy.types.Action:
    """Have `change` alter part of an action that the armature plays, or a copy that takes its place
    if the action is edited or shared."""
    animation, stamp = armature.animation_data, _stamp_of(action)
    hashed = keys_hash(action, {})
    all_ours = stamp.get("hash") == hashed
    given_name = stamp.get("name", "")
    heard = (animation, *playing_strips(animation))
    players = [player for player in heard if player.action == action and player.action_slot]
    untouched = all_ours or stamp.get(RETAKE_HASH) == hashed
    if new_action or not (untouched and _is_only_for(action, players)):
        original, action = action, action.copy()
        action.use_fake_user = False
        given_name = action.name if original.name == given_name else ""
        change(action)
        for player in players:
            assign(player, action, action.slots[player.action_slot.identifier])
    else:
        change(action)
    hashes = {"hash": ""} | {"hash" if all_ours else RETAKE_HASH: keys_hash(action, {})}
    _stamp(armature, action, given_name, hashes)
    return action


def gait_player(armature: bpy.types.Object, frames: Range | None = None) -> Player | None:
    """What plays the character's gait: its active action, or else the strip written last.

    With `frames`, the highest strip that plays in them comes before that.
    """
    animation = armature.animation_data
    if animation is None:
        return None
    if _plays_gait(animation):
        return animation
    found = _gait_strips(animation)
    within = (s for s in found if frames and s.frame_start < frames[1] and frames[0] < s.frame_end)
    return next(within, None) or _latest(found)


def is_edited(armature: bpy.types.Object, *, retake: bool = False) -> bool:
    """Whether the gait holds keys of the animator's, so that it would be kept and not rewritten.

    With `retake`, only edits since the last retake count.
    """
    player = gait_player(armature)
    if player is None:
        return False
    stamp = _stamp_of(player.action)
    expected = stamp.get("hash") or (retake and stamp.get(RETAKE_HASH))
    return not expected or expected != keys_hash(player.action, {})


def likeness(action: bpy.types.Action) -> str:
    """A digest of its keys but for their last digits, which numpy 1 does not always repeat."""
    digest = hashlib.sha256()
    for curve in sorted(fcurves(action), key=lambda curve: (curve.data_path, curve.array_index)):
        rounded = np.rint(1e4 * key_points(curve).astype(float)).astype(np.int64)
        digest.update(f"{curve.data_path}{curve.array_index}".encode() + rounded.tobytes())
    return digest.hexdigest()


def plays_the_same(armature: bpy.types.Object, fill: Fill) -> bool:
    """Whether its gait is just what `fill` writes, so that generating would change nothing."""
    player, trial = gait_player(armature), bpy.data.actions.new("Footfall")
    try:
        trial.slots.new("OBJECT", armature.name)
        fill(trial)
        return bool(
            player and is_untouched(player.action) and likeness(trial) == likeness(player.action)
        )
    finally:
        bpy.data.actions.remove(trial)


def stamped_hash(action: bpy.types.Action) -> str:
    """Of the keys as Footfall last left them; empty if it never did."""
    stamp = _stamp_of(action)
    return str(stamp.get("hash") or stamp.get(RETAKE_HASH, ""))


def _rewritable(armature: bpy.types.Object, frames: tuple[int, int]) -> bpy.types.Action | None:
    # Muted, stashed and locked strips are ones that the animator has put away to keep.
    animation = armature.animation_data
    free = list(playing_strips(animation, locked=False))
    player = animation if _plays_gait(animation) else _latest(_gait_strips(animation))
    if player is None or not _serial(action := player.action):
        return None
    players = _players(animation, action)
    if not _is_only_for(action, players):
        return None
    if not all(p == animation or (p in free and can_refit(animation, p, frames)) for p in players):
        return None
    return action if is_untouched(action) else None


def _is_only_for(action: bpy.types.Action, players: list[Player]) -> bool:
    is_local = not (action.library or action.override_library)
    return is_local and action.users - action.use_fake_user <= len(players)


def is_untouched(action: bpy.types.Action) -> bool:
    return bool(_serial(action)) and action[STAMP_KEY].get("hash") == keys_hash(action, {})


def _plays_gait(player: Player) -> bool:
    """A layer that began as a copy of a gait carries its stamp, and is none the less a layer."""
    action = player.action
    if not (action and (_serial(action) or RECORD_KEY in action)):
        return False
    return not any(_gaits_under(player)) or not is_layer(player) or is_untouched(action)


def _gaits_under(player: Player) -> Iterator[bpy.types.NlaStrip]:
    for strip in playing_strips(player.id_data.animation_data):
        if strip == player:
            return
        if strip.action and (_serial(strip.action) or RECORD_KEY in strip.action):
            yield strip


def _gait_strips(animation: bpy.types.AnimData) -> list[bpy.types.NlaStrip]:
    """From the top down."""
    return list(filter(_plays_gait, playing_strips(animation)))[::-1]


def _latest(found: list[bpy.types.NlaStrip]) -> bpy.types.NlaStrip | None:
    return max(found, key=lambda strip: _serial(strip.action), default=None)


def _players(animation: bpy.types.AnimData, action: bpy.types.Action) -> list[Player]:
    return [p for p in (animation, *strips(animation.nla_tracks)) if p.action == action]


def _stamp(
    armature: bpy.types.Object, action: bpy.types.Action, given_name: str, hashes: dict[str, str]
) -> None:
    serial = max((_serial(other) for other in bpy.data.actions), default=0) + 1
    action[STAMP_KEY] = {"version": STAMP_VERSION, "serial": serial, "name": given_name, **hashes}
    action.update_tag()
    armature.update_tag(refresh={"TIME"})


def _stamp_of(action: bpy.types.Action | None) -> Any:
    """Empty for an action that this version did not write."""
    stamp: Any = action.get(STAMP_KEY) if action else None
    return stamp if hasattr(stamp, "get") and stamp.get("version") == STAMP_VERSION else {}


def _serial(action: bpy.types.Action | None) -> int:
    """Counts up as Footfall writes actions; 0 for one that this version did not write."""
    return int(_stamp_of(action).get("serial", 0))
