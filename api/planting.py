"""Fix Foot Sliding: record the motion, plant its feet, try the new keys, then assign them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ..errors import FootfallError, Notice
from ..motion.check import SLIDE_LIMIT, stance_slide_m
from ..motion.controls import require_whole
from ..motion.replanting.cuts import corners
from ..motion.replanting.replant import FEWEST_FRAMES, Replanting, replant
from ..motion.take import Clearance, Take
from ..progress import Work, finish, stage
from ..rigs.arrays import Floats, distances_along
from ..scene.actions import Channel
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.draft import hand_over, require_action, scratch
from ..scene.footage import film
from ..scene.frames import MAX_KEYS_PER_FRAME, require_range
from ..scene.ground import ground_clearance
from ..scene.nla import Range, playing_strips, require_assignable
from ..scene.overwrite import overwrite
from ..scene.playback import (
    SAME_FRAME,
    animated_range,
    even_steps,
    is_blocked_out,
    layered_paths,
    linear_keys,
    play_on_top,
    playing,
    repeats,
)
from ..scene.record import RECORD_KEY
from ..scene.rekey import Rekeying
from ..scene.riders import find_riders
from ..scene.sampling import scrubbing
from .check import level_floor, substeps_for

SUFFIX = " Planted"
MOST_SAMPLES = 40_000
VANISHED = 0.01  # of its height
MOST_TRIALS = 3  # of a control rig's keys; each settles one more layer of its parent switches


@dataclass(frozen=True)
class PlantResult:
    action: bpy.types.Action
    warnings: tuple[Notice, ...]
    slide_before_m: float  # the worst of any stance
    slide_after_m: float
    speed_m_s: float | None  # the travel that an in-place motion needs; None for any other


def fix_foot_sliding(
    armature: bpy.types.Object,
    *,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
    frames: tuple[int, int] | None = None,
    in_place: bool = False,
    keys_per_frame: int | None = None,
) -> PlantResult:
    """Give the armature a new action in which its feet stay put. See docs/fix-foot-sliding.md."""
    return finish(fix_foot_sliding_steps(**locals()))


def fix_foot_sliding_steps(
    armature: bpy.types.Object,
    *,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
    frames: tuple[int, int] | None = None,
    in_place: bool = False,
    keys_per_frame: int | None = None,
) -> Work[PlantResult]:
    """`fix_foot_sliding`, yielding its progress. Nothing is kept until after the last yield."""
    whole, asked = _ranges(_require_playing(armature), frames)
    times, substeps = _times(armature, whole, keys_per_frame)
    inside = np.flatnonzero((times > asked[0] - SAME_FRAME) & (times < asked[1] + SAME_FRAME))
    span = slice(int(inside[0]), int(inside[-1]) + 1)

    with scrubbing(armature, math.ceil(whole[0])):
        mapped = read_armature(armature)
        clearance = ground_clearance(ground, armature, mapped)
        riders = yield from stage(find_riders(armature, mapped, times), 0, 0.05)
        paths = layered_paths(armature)
        filming = film(armature, mapped, times, substeps, paths=paths, bones=riders.bones)
        footage = yield from stage(filming, 0.05, 0.35)
    take = footage.take
    clearance = clearance if ground else level_floor(mapped, take) or clearance
    found = _replanted(armature, mapped, take, clearance, span, is_level=not ground)
    change = found._replace(travel_m=0 * found.travel_m) if in_place else found

    rekeying = Rekeying(armature, mapped, riders, footage, change)
    for done in range(0 if riders.is_direct else MOST_TRIALS):
        with (
            _draft(armature, take, rekeying.channels(), change) as draft,
            playing(armature, *draft),
        ):
            filming = film(armature, mapped, times, substeps, bones=riders.bones)
            played = yield from stage(filming, 0.75 - 0.4 / 2**done, 0.75 - 0.2 / 2**done)
        if rekeying.correct(played):
            break

    with _draft(armature, take, rekeying.channels(), change) as (action, slot):
        with playing(armature, action, slot):
            # Midway between the keys, where the feet stray most.
            result = yield from stage(film(armature, mapped, _midway(times), substeps), 0.7, 1)
        before = stance_slide_m(take, clearance, change.stances, found.travel_m)
        held = {leg: down[1:] & down[:-1] for leg, down in change.stances.items()}
        floor_m = _midway(found.travel_m - change.travel_m)
        after = stance_slide_m(result.take, clearance, held, floor_m)
        hand_over(action, (armature.animation_data.action or armature).name, SUFFIX)
        action.pop(RECORD_KEY, None)  # its footprints are no longer where the feet go
        play_on_top(armature, action, slot)

    warnings = mapped.warnings + change.warnings
    if after > SLIDE_LIMIT * mapped.rig.height_m:
        message = (
            f"A foot of '{armature.name}' still slides {1000 * after:.0f} mm. Use more keys per "
            "frame, or loosen any constraints on its leg."
        )
        warnings += (Notice("slide", None, message),)
    return PlantResult(action, warnings, before, after, _speed(take, found.travel_m[span]))


def _require_playing(armature: bpy.types.Object) -> bpy.types.Object:
    require_assignable(require_armature(armature))
    animation = armature.animation_data
    if animation and animation.use_nla and any(track.is_solo for track in animation.nla_tracks):
        raise FootfallError(
            f"An NLA track of '{armature.name}' is solo, which would hide the new action. "
            "Turn its star off, and mute the other tracks instead."
        )
    if animation and animation.action and not any(playing_strips(animation)):
        require_action(armature)
    if animation and is_blocked_out(armature):
        raise FootfallError(
            f"'{animation.action.name}' has stepped keys, so its feet have no paths to plant. "
            "Give it Bezier or Linear interpolation first."
        )
    return armature


def _ranges(armature: bpy.types.Object, frames: tuple[int, int] | None) -> tuple[Range, Range]:
    """The frames to record, and those of them to plant."""
    whole = animated_range(armature)
    if whole is None:
        raise FootfallError(
            f"'{armature.name}' has no action to fix. Assign one in the Action Editor."
        )
    first, last = whole if frames is None else require_range(frames)
    # A range that misses only part of a frame means the whole.
    first = whole[0] if abs(first - whole[0]) < 1 else first
    last = whole[1] if abs(last - whole[1]) < 1 else last
    if repeats(armature.animation_data.action):
        whole = min(first, whole[0]), max(last, whole[1])
    first, last = max(first, whole[0]), min(last, whole[1])
    if last - first < FEWEST_FRAMES - 1:
        raise FootfallError(
            f"'{armature.name}' is animated from frame {whole[0]:g} to {whole[1]:g}. "
            f"Fix Foot Sliding needs {FEWEST_FRAMES} or more of those frames."
        )
    return whole, (first, last)


def _times(armature: bpy.types.Object, whole: Range, keys: int | None) -> tuple[Floats, int]:
    """The frames to sample and key, and how many there are to a frame."""
    length = whole[1] - whole[0]
    if keys is None:
        keys = max(min(substeps_for(bpy.context.scene), int(MOST_SAMPLES / length)), 1)
    keys = require_whole("keys_per_frame", keys, 1, MAX_KEYS_PER_FRAME)
    if length * keys > MOST_SAMPLES:
        raise FootfallError(
            f"The motion of '{armature.name}' would need {length * keys:,.0f} keys on each curve, "
            f"over the limit of {MOST_SAMPLES:,}. Split the action, or use fewer keys per frame."
        )
    steps = math.ceil(length * keys - 1e-3)
    # Keys imported at another frame rate are corners in the motion, which ours must fall on.
    if (own := even_steps(armature, whole)) and own < 2 * steps <= MOST_SAMPLES / 2:
        steps = own * math.ceil(steps / own)
    return np.linspace(*whole, steps + 1), keys


def _replanted(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    take: Take,
    clearance: Clearance,
    span: slice,
    *,
    is_level: bool,
) -> Replanting:
    sizes = np.ptp(take.clip.heads_m, axis=1).max(axis=1)
    if sizes.min() < VANISHED * mapped.rig.height_m:
        raise FootfallError(
            f"'{armature.name}' is scaled to nothing at frame {take.frames[sizes.argmin()]:.0f}. "
            "Mute its scale curves while you fix its feet."
        )
    virtual = set(mapped.rig.skeleton.names) - set(mapped.seats)
    change = replant(take, clearance, span, virtual=virtual, is_level=is_level)
    if not any(down.any() for down in change.stances.values()):
        first, last = take.frames[span][[0, -1]]
        raise FootfallError(
            f"No foot of '{armature.name}' stands on the ground from frame {first:g} to "
            f"{last:g}, or near enough to be planted. Check the ground and the travel."
        )
    return change


@contextmanager
def _draft(
    armature: bpy.types.Object, take: Take, channels: list[Channel], change: Replanting
) -> Iterator[tuple[bpy.types.Action, bpy.types.ActionSlot]]:
    """A copy of the active action, if there is one, with these channels in it."""
    original, own = armature.animation_data.action, armature.animation_data.action_slot
    with scratch(original.copy() if original else bpy.data.actions.new(armature.name)) as action:
        slot = action.slots[own.identifier] if own else action.slots.new("OBJECT", armature.name)
        own_range = original is not None and tuple(take.frames[[0, -1]]) == original.frame_range[:]
        overwrite(
            action,
            slot,
            take.frames,
            channels,
            corners=corners(take) | linear_keys(armature, take.frames),
            closed=change.closes,
            repeats=own_range and repeats(original),
        )
        if not own_range:
            action.use_frame_range = action.use_cyclic = False
        yield action, slot


def _midway(values: Floats) -> Floats:
    return (values[1:] + values[:-1]) / 2


def _speed(take: Take, travel_m: Floats) -> float | None:
    length = float(distances_along(travel_m)[-1])
    return length / (take.step_s * (len(travel_m) - 1)) if length else None
