"""Write sampled channels into an action as Bezier keys, and read its curves."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import bpy
import numpy as np

from ..curves.hermite import central_slopes
from ..rigs.arrays import Floats, Ints
from .key_table import ALIGNED, BEZIER

# Samples wanted before the first key and after the last, to give those keys their slopes.
RUN_UP = 2
# A channel that moves less than this gets a key at each end and no more.
STILL = 2e-6
QUATERNION = "rotation_quaternion"
_KEY_POINTS = {"co": 0, "handle_left": -1, "handle_right": 1}  # and their side of the key

# `keys_digest` of each curve, by data path and index.
Digests = dict[tuple[str, int], bytes]


class Channel(NamedTuple):
    group: str
    data_path: str
    values: Floats  # (samples, components)


def fcurves(
    action: bpy.types.Action, slot: bpy.types.ActionSlot | None = None
) -> Iterator[bpy.types.FCurve]:
    """The curves of one slot, or of all."""
    for bag in channelbags(action):
        if slot is None or bag.slot_handle == slot.handle:
            yield from bag.fcurves


def channelbags(action: bpy.types.Action) -> Iterator[bpy.types.ActionChannelbag]:
    for layer in action.layers:
        for strip in layer.strips:
            yield from strip.channelbags


def channelbag_of(curve: bpy.types.FCurve) -> bpy.types.ActionChannelbag | None:
    """None for a driver's curve."""
    bags = channelbags(curve.id_data) if curve.id_data.id_type == "ACTION" else ()
    path, index = curve.data_path, curve.array_index
    return next((bag for bag in bags if bag.fcurves.find(path, index=index) == curve), None)


def siblings(curve: bpy.types.FCurve) -> list[bpy.types.FCurve]:
    """The curves of the same property and slot, in order, this one among them."""
    bag = channelbag_of(curve)
    found = [bag.fcurves.find(curve.data_path, index=index) for index in range(4)] if bag else []
    return [other for other in found if other] if curve in found else [curve]


def label(curve: bpy.types.FCurve) -> str:
    return f"{curve.data_path.removeprefix('pose.bones')}[{curve.array_index}]"


def kind(curve: bpy.types.FCurve) -> str:
    return curve.data_path.rpartition(".")[2].removeprefix("delta_")


def is_quaternion(curve: bpy.types.FCurve) -> bool:
    return kind(curve) == QUATERNION


def is_locked(curve: bpy.types.FCurve) -> bool:
    return curve.lock or bool(curve.group and curve.group.lock)


def is_discrete(curve: bpy.types.FCurve, owner: bpy.types.ID | None = None) -> bool:
    """Whether it keys a switch, a menu or a whole number, of `owner` or else of what plays it."""
    if owner is None:
        bag = channelbag_of(curve)
        owner = next(iter(bag.slot.users()), curve.id_data) if bag else curve.id_data
    try:
        value = owner.path_resolve(curve.data_path)
        value = value if isinstance(value, str | float | int | set) else value[curve.array_index]
    except (ValueError, IndexError, TypeError):  # a curve for a bone that this rig lacks
        return False
    return not isinstance(value, float)


def strips(tracks: Iterable[bpy.types.NlaTrack]) -> Iterator[bpy.types.NlaStrip]:
    """The strips of these tracks, and those inside meta strips."""
    for track in tracks:
        for strip in track.strips:
            yield strip
            yield from strips([strip])


def write_keys(
    action: bpy.types.Action, frames: Floats, channels: Iterable[Channel], *, loop: bool
) -> Digests:
    """Replace the curves of the action's first slot.

    `frames` are evenly spaced, and each channel has `RUN_UP` more samples at both ends.
    """
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    bag = strip.channelbag(action.slots[0], ensure=True)
    bag.fcurves.clear()
    digests, ends = {}, np.unique(frames[[0, -1]])
    for channel in channels:
        group = bag.groups.get(channel.group) or bag.groups.new(channel.group)
        values, slopes = channel.values[RUN_UP:-RUN_UP].T.copy(), central_slopes(channel.values).T
        spreads = np.ptp(values, axis=1)
        drifts = values[:, -1] - values[:, 0]
        travels = _travelling(channel.data_path, drifts, spreads) if loop else []
        for index, (value, slope, spread) in enumerate(zip(values, slopes, spreads, strict=True)):
            curve = bag.fcurves.new(channel.data_path, index=index)
            curve.group = group
            if loop:
                _close_loop(curve, value, slope, travels=travels[index])
            if spread < STILL:
                digest = _set_keys(curve, ends, value[0].round(6), 0.0)
            else:
                digest = _set_keys(curve, frames, value, slope)
            digests[channel.data_path, index] = digest
    action.use_frame_range = action.use_cyclic = loop
    if loop:
        action.frame_range = frames[0], frames[-1]
    return digests


def with_run_up(values: Floats) -> Floats:
    """Samples (samples, components), going on past each end as they were going."""
    return np.pad(values, ((RUN_UP, RUN_UP), (0, 0)), "reflect", reflect_type="odd")


def keys_digest(curve: bpy.types.FCurve) -> bytes:
    """A digest of the keys' places, handles and interpolation."""
    keys = curve.keyframe_points
    points, modes = np.empty((3, 2 * len(keys)), np.float32), np.empty(len(keys), np.int32)
    for name, row in zip(_KEY_POINTS, points, strict=True):
        keys.foreach_get(name, row)
    keys.foreach_get("interpolation", modes)
    return _digest(points, modes)


def _digest(points: Floats, modes: Ints) -> bytes:
    return hashlib.sha256(points.tobytes() + modes.tobytes()).digest()


def _travelling(data_path: str, drifts: Floats, spreads: Floats) -> list[bool]:
    """Which of a channel's curves carry on from stride to stride."""
    travels = (np.abs(drifts) > spreads / 2) & (spreads / 2 > STILL)
    if travels.any() and data_path.endswith(".location"):
        # On a tilted bone, part of the travel hides in a curve that is mostly bounce.
        travels |= np.abs(drifts) > 1e-5 * np.abs(drifts).max()
    return travels.tolist()


def _close_loop(curve: bpy.types.FCurve, value: Floats, slope: Floats, *, travels: bool) -> None:
    """Make the ends agree exactly, since the smallest mismatch adds up over many repeats."""
    if not travels:
        value[-1] = value[0]
    slope[-1] = slope[0]
    cycles = curve.modifiers.new("CYCLES")
    cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET" if travels else "REPEAT"


def _set_keys(
    curve: bpy.types.FCurve, frames: Floats, values: Floats | float, slopes: Floats | float
) -> bytes:
    """Handles follow the motion's own slope: automatic ones make planted feet slip between keys."""
    third = (frames[1] - frames[0]) / 3 if len(frames) > 1 else 1 / 3
    keys, points = curve.keyframe_points, np.empty((3, len(frames), 2), np.float32)
    keys.add(len(frames))
    for (name, way), row in zip(_KEY_POINTS.items(), points, strict=True):
        row[:, 0], row[:, 1] = frames + way * third, values + way * slopes / 3
        keys.foreach_set(name, row.ravel())
    aligned = np.full(len(frames), ALIGNED, np.int32)
    keys.foreach_set("handle_left_type", aligned)
    keys.foreach_set("handle_right_type", aligned)
    # Reading the keys back for their digest would take longer than writing them.
    return _digest(points, np.full(len(frames), BEZIER, np.int32))
