"""Put sampled channels into an action that has keys already, touching as few as possible."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
import numpy as np

from ..curves.hermite import central_slopes
from ..rigs.arrays import Bools, Floats
from .actions import QUATERNION, RUN_UP, Channel, with_run_up
from .key_table import FREE, HANDLE_TYPES, read_table, set_slopes, write_table
from .retake_keys import can_cut, cut, sampled_keys, spliced
from .tracks import sample

SAME = 2e-5  # of a channel's largest value, or of 1: float32 poses are no more exact


def overwrite(
    action: bpy.types.Action,
    slot: bpy.types.ActionSlot,
    frames: Floats,
    channels: Iterable[Channel],
    *,
    corners: Bools,
    closed: bool,
    repeats: bool,
) -> None:
    """`corners` marks the frames at which the motion changes its speed at once.

    `closed` says that the last frame has the first one's pose, and `repeats` that the curves
    go on cycling. Any other modifier's effect is in the samples, so it is removed."""
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    bag = strip.channelbag(slot, ensure=True)
    for group, path, values in channels:
        curves = [bag.fcurves.find(path, index=index) for index in range(values.shape[1])]
        old = np.column_stack([_own_values(curve, frames) for curve in curves])
        values = _written_like(old[0], values, path)
        slopes = _slopes(_run_up(values, closed), corners) / (frames[1] - frames[0])
        differs = ~(np.abs(values - old) <= SAME * max(np.abs(values).max(), 1)).all(axis=1)
        changed = np.flatnonzero(differs)
        if not len(changed):
            continue
        span = slice(max(changed[0] - 1, 0), changed[-1] + 2)
        for index, curve in enumerate(curves):
            if curve is None:
                curve = bag.fcurves.new(path, index=index)
                curve.group = bag.groups.get(group) or bag.groups.new(group)
            _write(curve, frames, values[:, index], slopes[..., index], span, repeats)
    action.update_tag()


def _own_values(curve: bpy.types.FCurve | None, frames: Floats) -> Floats:
    """NaN where the keys are not the whole story, so that none of them is kept."""
    if curve is None or curve.mute or curve.modifiers or not curve.keyframe_points:
        return np.full(len(frames), np.nan)
    return sample(curve, frames)


def _written_like(first: Floats, values: Floats, path: str) -> Floats:
    """The same rotations, with the sign or the whole turns that the old keys begin with."""
    if not np.isfinite(first).all():
        return values
    if path.endswith(QUATERNION):
        return values * np.copysign(1, first @ values[0])
    if path.endswith("rotation_euler"):
        return values + 2 * np.pi * np.round((first - values[0]) / (2 * np.pi))
    return values


def _run_up(values: Floats, closed: bool) -> Floats:
    if closed and len(values) > RUN_UP:
        lap = values[-1] - values[0]
        return np.r_[values[-RUN_UP - 1 : -1] - lap, values, values[1 : RUN_UP + 1] + lap]
    return with_run_up(values)


def _slopes(values: Floats, corners: Bools) -> Floats:
    """Into and out of each sample (2, samples, components), less the run-up.

    Linear keys leave corners, at which one smooth slope would overshoot on both sides.
    """
    chords, bends = np.diff(values, axis=0), np.diff(values, 2, axis=0)
    corners = corners[:, None]
    held = np.pad(corners, ((1, 1), (0, 0)), constant_values=True)
    into, out_of = chords[1:-2], chords[2:-1]
    smooth = np.where(held[:-2] | held[2:], (into + out_of) / 2, central_slopes(values))
    sided = [into + ~held[:-2] * bends[:-2] / 2, out_of - ~held[2:] * bends[2:] / 2]
    return np.where(corners, sided, smooth)


def _write(
    curve: bpy.types.FCurve,
    frames: Floats,
    values: Floats,
    slopes: Floats,
    span: slice,
    repeats: bool,
) -> None:
    table = read_table(curve)[: 0 if curve.modifiers else None]
    ends = span.start, min(span.stop, len(frames)) - 1
    seams = ends[0] > 0, ends[1] < len(frames) - 1
    if repeats or not all(can_cut(table, frames[end]) for end in ends):
        span, seams = slice(None), (False, False)
    for end, seam in zip(ends, seams, strict=True):
        if seam:
            table = cut(table, frames[end], values[end], slopes[0, end])
    while curve.modifiers:
        curve.modifiers.remove(curve.modifiers[0])
    if repeats:
        travels = abs(values[-1] - values[0]) > SAME * max(float(np.ptp(values)), 1) * 10
        values = values if travels else np.r_[values[:-1], values[0]]
        cycles = curve.modifiers.new("CYCLES")
        cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET" if travels else "REPEAT"
    keys = sampled_keys(frames[span], values[span], slopes[0, span])
    if len(keys) == len(frames[span]):
        set_slopes(keys, slopes[:, span])
        for side in HANDLE_TYPES:
            keys[side][slopes[0, span] != slopes[1, span]] = FREE
    write_table(curve, spliced(table, keys, seams))
    curve.mute = False
