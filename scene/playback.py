"""What an armature plays: over which frames, whether it repeats, and through which NLA layers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..rigs.arrays import Bools, Floats
from .actions import fcurves
from .controls.wiring import is_transform
from .key_table import LINEAR, is_stepped, key_points, read_table
from .nla import Range, assign, keyed_paths, playing_strips
from .sampling import scrubbing

SAME_FRAME = 0.01
_BLENDING = {"action_blend_type": "REPLACE", "action_influence": 1, "action_extrapolation": "HOLD"}


def animated_range(armature: bpy.types.Object) -> Range | None:
    """The frames of the active action, and of the NLA strips that show through it."""
    animation = armature.animation_data
    if animation is None:
        return None
    strips = [] if _covers_strips(animation) else list(playing_strips(animation))
    ranges = [(strip.frame_start, strip.frame_end) for strip in strips]
    if animation.action:
        ranges.append(tuple(animation.action.frame_range))
    return (min(r[0] for r in ranges), max(r[1] for r in ranges)) if ranges else None


def even_steps(armature: bpy.types.Object, frames: Range) -> int | None:
    """Into how many equal steps the active action's densest curve divides these frames."""
    densest = _densest(armature)
    keys = key_points(densest)[:, 0] if densest else ()
    is_even = len(keys) > 2 and np.allclose(keys, np.linspace(*frames, len(keys)), 0, SAME_FRAME)
    return len(keys) - 1 if is_even else None


def is_blocked_out(armature: bpy.types.Object) -> bool:
    """Whether the active action jumps from pose to pose."""
    curve = _densest(armature)
    if curve is None or len(curve.keyframe_points) < 3:
        return False
    keys = read_table(curve, ["co", "interpolation"])
    return is_stepped(keys[:-1]) and bool(np.ptp(keys["co"][:, 1]))


def linear_keys(armature: bpy.types.Object, frames: Floats) -> Bools:
    """Which of these frames are corners of the active action's densest curve."""
    curve = _densest(armature)
    if curve is None:
        return np.zeros(len(frames), bool)
    keys = read_table(curve, ["co", "interpolation"])
    linear = np.r_[keys["co"][keys["interpolation"] == LINEAR, 0], np.inf]
    return linear[np.searchsorted(linear, frames - SAME_FRAME)] < frames + SAME_FRAME


def _densest(armature: bpy.types.Object) -> bpy.types.FCurve | None:
    """Of the active action's curves that move bones."""
    animation = armature.animation_data
    curves = fcurves(animation.action, animation.action_slot) if animation.action else ()
    curves = (curve for curve in curves if is_transform(curve.data_path))
    return max(curves, key=lambda curve: len(curve.keyframe_points), default=None)


def repeats(action: bpy.types.Action | None) -> bool:
    """Whether the curves that fill its range go on cycling past their keys."""
    length = action.frame_range[1] - action.frame_range[0] - SAME_FRAME if action else 0
    cycling = [
        any(modifier.type == "CYCLES" for modifier in curve.modifiers)
        for curve in (fcurves(action) if action else ())
        if len(curve.keyframe_points) > 2 and np.ptp(curve.range()) > length
    ]
    return bool(cycling) and all(cycling)


def layered_paths(armature: bpy.types.Object) -> list[str]:
    """The smoothly varying properties whose values are not simply the active action's."""
    animation = armature.animation_data
    own = keyed_paths(animation) if animation.action else set()
    paths = (
        _strip_paths(animation) | own if _is_blended(animation) else _strip_paths(animation) - own
    )
    return sorted(path for path in paths if _is_smooth(armature, path))


@contextmanager
def playing(
    armature: bpy.types.Object, action: bpy.types.Action, slot: bpy.types.ActionSlot
) -> Iterator[None]:
    """Try an action out, over any layers. The playhead and the pose are put back afterwards."""
    animation = armature.animation_data
    trial = {"action": action, "action_slot": slot, **_BLENDING}
    before = {name: getattr(animation, name) for name in ("last_slot_identifier", *trial)}
    with scrubbing(armature, bpy.context.scene.frame_current):
        try:
            for name, value in trial.items():
                setattr(animation, name, value)
            yield
        finally:
            animation.action = before.pop("action")
            for name, value in before.items():
                if getattr(animation, name) != value:
                    setattr(animation, name, value)


def play_on_top(
    armature: bpy.types.Object, action: bpy.types.Action, slot: bpy.types.ActionSlot
) -> None:
    """A blended active action goes down to a track of its own, where it keeps its settings."""
    animation = armature.animation_data
    if (layer := animation.action) and _is_blended(animation):
        track, (start, end) = animation.nla_tracks.new(), layer.frame_range
        strip = track.strips.new(layer.name, int(start), layer)
        track.name, strip.action_slot = layer.name, animation.action_slot
        strip.frame_start_raw, strip.frame_end_raw = start, max(end, start + 1)
        strip.blend_type = animation.action_blend_type
        strip.extrapolation = animation.action_extrapolation
        if animation.action_influence < 1:
            strip.use_animated_influence = True
            for key in strip.fcurves[0].keyframe_points:
                key.co_ui.y = animation.action_influence
            strip.influence = animation.action_influence
    assign(animation, action, slot)
    for name, value in _BLENDING.items():
        setattr(animation, name, value)
    armature.update_tag(refresh={"TIME"})


def _is_blended(animation: bpy.types.AnimData) -> bool:
    return any(getattr(animation, name) != value for name, value in _BLENDING.items())


def _strip_paths(animation: bpy.types.AnimData) -> set[str]:
    strips = (strip for strip in playing_strips(animation) if strip.action)
    return {path for strip in strips for path in keyed_paths(strip)}


def _covers_strips(animation: bpy.types.AnimData) -> bool:
    """Whether the active action replaces most of the bones that the strips move."""
    if animation.action is None or animation.action_blend_type != "REPLACE":
        return False
    own, under = (
        {path.rpartition(".")[0] for path in paths}
        for paths in (keyed_paths(animation), _strip_paths(animation))
    )
    return 2 * len(own & under) > len(under)


def _is_smooth(armature: bpy.types.Object, path: str) -> bool:
    try:
        values = np.array(armature.path_resolve(path))
    except ValueError:  # a curve for a bone that this rig lacks
        return False
    return values.dtype.kind == "f" and values.ndim < 2
