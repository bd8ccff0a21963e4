"""The actions that a character's tasks put on other data: things that it moves, and shape keys.

Each holds `footfall_beside`: version; owner, the armature; name, as Footfall gave it; hash, of the
keys; before, each keyed property's path and values; and the action and slot that it displaced.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..rigs.arrays import Floats
from .action_hash import keys_hash
from .actions import Channel, fcurves, write_keys
from .key_table import HANDLE_TYPES, POINTS, read_table, set_slopes, sided_slopes, write_table
from .nla import assign, require_assignable

SIDE_KEY, VERSION = "footfall_beside", 1
SAME = 1e-5  # keys are single precision, and those of a still channel are rounded
_WRITTEN = (*POINTS, *HANDLE_TYPES)

Keyed = Sequence[tuple[bpy.types.ID, list[Channel]]]
Values = dict[str, Floats]  # (components,) by data path


def deliver_beside(armature: bpy.types.Object, key_frames: Floats, keyed: Keyed) -> None:
    """Key these, and take the armature's earlier, unedited actions off everything else."""
    wanted: dict[bpy.types.ID, list[Channel]] = {}
    for block, channels in keyed:
        require_assignable(block)
        if channels:
            wanted.setdefault(block, []).extend(channels)
    earlier = {block: values_before(block, armature) for block in keyed_beside(armature)}
    for block, before in earlier.items():
        if block in wanted:
            _set(block, before)
        elif _is_untouched(block.animation_data.action):
            _release(block, before)
    for block, channels in wanted.items():
        _write(armature, block, key_frames, channels)


def keyed_beside(armature: bpy.types.Object) -> list[bpy.types.ID]:
    """The objects and shape keys that play an action from the armature's tasks."""
    blocks = (*bpy.data.objects, *bpy.data.shape_keys)
    return [block for block in blocks if side_owner(block) == armature]


def side_owner(block: bpy.types.ID) -> bpy.types.Object | None:
    """The armature whose tasks wrote the action that it plays."""
    animation = block.animation_data
    if not (animation and animation.action_slot) or animation.use_tweak_mode or block.library:
        return None
    return _stamp_of(animation.action).get("owner")


def values_before(block: bpy.types.ID, armature: bpy.types.Object) -> Values:
    """What the properties that the armature's tasks key would be without those keys.

    The animator may have given it a new start: by editing its first keys, or by moving it on a
    frame where it has not yet left its place.
    """
    if side_owner(block) != armature:
        return {}
    action = block.animation_data.action
    before = {e["path"]: np.array(e["values"], float) for e in _stamp_of(action)["before"]}
    before = {path: values for path, values in before.items() if _get(block, path) is not None}
    if block.id_type != "OBJECT":
        return before
    placing = [path for path in before if "." not in path]
    if not _is_untouched(action):
        before |= _played(block, before, placing, action.frame_range[0])
    played = _played(block, before, placing, bpy.context.scene.frame_current_final)
    if all(_same(played[path], before[path]) for path in placing):
        now: Any = {path: _get(block, path) for path in placing}
        before |= {path: now[path] for path in placing if not _same(now[path], played[path])}
    return before


def _played(block: bpy.types.ID, before: Values, paths: list[str], frame: float) -> Values:
    values = {path: before[path].copy() for path in paths}
    for curve in fcurves(block.animation_data.action, block.animation_data.action_slot):
        if curve.array_index < len(values.get(curve.data_path, ())) and not curve.is_empty:
            values[curve.data_path][curve.array_index] = curve.evaluate(frame)
    return values


def _same(first: Floats, second: Floats) -> bool:
    return bool(np.allclose(first, second, rtol=SAME / 10, atol=SAME))


def _write(
    armature: bpy.types.Object, block: bpy.types.ID, key_frames: Floats, channels: list[Channel]
) -> None:
    animation = block.animation_data or block.animation_data_create()
    action, is_ours = animation.action, side_owner(block) == armature
    stamp = dict(_stamp_of(action)) if is_ours else {}
    if action and not is_ours and animation.action_slot:
        stamp = {"displaced": action, "slot": animation.action_slot.identifier}
    kept = {key: stamp[key] for key in ("displaced", "slot") if stamp.get(key)}
    label = f"{block.user.name} Shapes" if block.id_type == "KEY" else block.name
    name, given_name = f"{armature.name} Tasks {label}", stamp.get("name")
    if not (is_ours and _is_untouched(action) and _is_only_for_one(action)):
        action = bpy.data.actions.new(name)
        action.slots.new(block.id_type, block.name)
        given_name = action.name
    if action.name == given_name:  # a name of the animator's choosing stays
        action.name = name
        given_name = action.name
    now = {channel.data_path: _get(block, channel.data_path) for channel in channels}
    before = [{"path": path, "values": v.tolist()} for path, v in now.items() if v is not None]
    write_keys(action, key_frames, channels, loop=False)
    for curves in _by_property(action):
        _hold_still(curves)
    marks = {"version": VERSION, "owner": armature, "name": given_name, "before": before}
    action[SIDE_KEY] = marks | kept | {"hash": keys_hash(action, {})}
    if animation.action != action:
        assign(animation, action, action.slots[0])
    action.update_tag()
    block.update_tag(**({"refresh": {"TIME"}} if block.id_type == "OBJECT" else {}))


def _by_property(action: bpy.types.Action) -> Iterator[list[bpy.types.FCurve]]:
    """Those with a key on every frame."""
    found: dict[str, list[bpy.types.FCurve]] = {}
    for curve in fcurves(action):
        if len(curve.keyframe_points) > 2:
            found.setdefault(curve.data_path, []).append(curve)
    return iter(found.values())


def _hold_still(curves: list[bpy.types.FCurve]) -> None:
    """Leave a flat key at each end of every rest: slopes taken from neighbours would overshoot."""
    tables = [read_table(curve, _WRITTEN) for curve in curves]
    steps = np.diff([table["co"][:, 1] for table in tables])
    rests = (np.abs(steps) < SAME / 100).all(axis=0)
    after, before = np.r_[False, rests], np.r_[rests, False]
    flat, kept = after | before, ~(after & before)
    for curve, table, step in zip(curves, tables, steps, strict=True):
        slopes, chords = sided_slopes(table)[1], step / np.diff(table["co"][:, 0])
        sides = (
            (np.r_[False, flat[:-1]], np.r_[0, chords]),
            (np.r_[flat[1:], False], np.r_[chords, 0]),
        )
        for beside, chord in sides:
            # Fritsch and Carlson's bound, under which a cubic does not turn back.
            slopes[beside] = slopes.clip(np.minimum(3 * chord, 0), np.maximum(3 * chord, 0))[beside]
        slopes[flat] = 0
        table = table[kept]
        set_slopes(table, np.array([slopes[kept]] * 2))
        write_table(curve, table, _WRITTEN)


def _release(block: bpy.types.ID, before: Values) -> None:
    animation = block.animation_data
    action, stamp = animation.action, dict(_stamp_of(animation.action))
    animation.action = None
    _set(block, before)
    if displaced := stamp.get("displaced"):
        animation.action = displaced
        animation.action_slot = displaced.slots.get(stamp["slot"])
    elif not (animation.drivers or animation.nla_tracks):
        block.animation_data_clear()
    if not action.users:
        bpy.data.actions.remove(action)


def _get(block: bpy.types.ID, path: str) -> Floats | None:
    with suppress(ValueError):  # a shape key or a rigid body that has been removed
        return np.array(block.path_resolve(path), float, ndmin=1)
    return None


def _set(block: bpy.types.ID, values: Values) -> None:
    for path, value in values.items():
        holder, _, name = path.rpartition(".")
        struct = block.path_resolve(holder) if holder else block
        is_switch = isinstance(getattr(struct, name), bool)
        setattr(struct, name, bool(value[0]) if is_switch else value.squeeze().tolist())


def _stamp_of(action: bpy.types.Action | None) -> Any:
    """Empty for an action that this version did not write."""
    stamp: Any = action.get(SIDE_KEY) if action else None
    return stamp if hasattr(stamp, "get") and stamp.get("version") == VERSION else {}


def _is_untouched(action: bpy.types.Action) -> bool:
    return bool(_stamp_of(action).get("hash") == keys_hash(action, {}))


def _is_only_for_one(action: bpy.types.Action) -> bool:
    is_local = not (action.library or action.override_library)
    return bool(is_local and action.users - action.use_fake_user <= 1)
