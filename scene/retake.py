"""Regenerate a span of a character's gait, and leave its keys outside that span as they are."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import bpy

from ..errors import FootfallError
from ..motion.direction import Record, Retake
from ..rigs.arrays import Floats
from . import tcb_watch
from .actions import QUATERNION, Channel, channelbags
from .channels import AXIS_ANGLE, EULER, LOCATION, size_m
from .controls.wiring import Wiring
from .key_table import KeyTable, write_table
from .nla import Player, keyed_paths, playing_strips
from .ownership import gait_player, revise, stamped_hash
from .record import Extent, armature_unit_m, mark_footfalls, read_extent, read_record, write_record
from .retake_blend import Margins, Span, retake_channel
from .retake_record import merge_records
from .rig_maps import read_rig_map
from .tcb_format import any_marked
from .tcb_spline import Spline

EASE_S = 0.2  # of cross-fade from the old curves, inside each end of the span
LEAST_S, LEAST_FRAMES = 0.5, 4  # in less, the two fades leave no room and planted feet slide
# In body lengths. A root that is further from the new one at a seam is not where the record says.
WIDEST_GAP = 0.1
WHOLE = "Generate the whole gait"
ROTATIONS = {"QUATERNION": QUATERNION, "AXIS_ANGLE": AXIS_ANGLE}
MOST_REMEMBERED = 16


class Source(NamedTuple):
    player: Player
    extent: Extent
    seams: tuple[bool, bool]


class Approved(NamedTuple):
    """What a span was before its first retake. Each further try at it starts from this too."""

    record: Record
    margins: Margins


# By `_attempt`, which holds good through undo. One more fade after a file is reopened does no harm.
_approved: dict[tuple[object, ...], Approved] = {}


def retake_frames(armature: bpy.types.Object, only_frames: tuple[int, int]) -> tuple[int, int]:
    """The first and last frame of the performance that this span is part of."""
    return _source(armature, only_frames).extent.frames


def read_retake(
    armature: bpy.types.Object,
    only_frames: tuple[int, int],
    frames: tuple[int, int],
    fps: float,
    *,
    in_place: bool = False,
) -> Retake:
    """Check that the span can be done again, and say what it must join. Nothing is written."""
    (first, last), (player, extent, seams) = only_frames, _source(armature, only_frames)
    name = player.action.name
    if bool(in_place) != extent.in_place:
        was, switch = ("in place", "on") if extent.in_place else ("travelling", "off")
        raise FootfallError(
            f"'{name}' was generated {was}, and a range of it must be too. Turn In Place {switch}."
        )
    if not frames[0] <= first <= last <= frames[1]:
        raise FootfallError(
            f"Frames {first} to {last} are not within the frames to generate, {frames[0]} to "
            f"{frames[1]}. Use those of '{name}', {extent.frames[0]} to {extent.frames[1]}."
        )
    least = max(LEAST_FRAMES, math.ceil(LEAST_S * fps))
    if last - first < least:
        raise FootfallError(
            f"Frames {first} to {last} are too few to blend into '{name}'. "
            f"Regenerate at least {least + 1} frames."
        )
    start_s, end_s = ((frame - frames[0]) / fps for frame in only_frames)
    earlier = _read_approved(armature, player.action, only_frames, frames[0], fps).record
    return Retake(earlier, start_s if seams[0] else None, end_s if seams[1] else None)


def deliver_retake(
    armature: bpy.types.Object,
    only_frames: tuple[int, int],
    key_frames: Floats,
    channels: Iterable[Channel],
    record: Record,
    first_frame: int,
    fps: float,
    *,
    new_action: bool,
) -> bpy.types.Action:
    """Write the span's keys, markers and record. `channels` are as for `actions.write_keys`."""
    player, extent, seams = _source(armature, only_frames)
    earlier, margins = _read_approved(armature, player.action, only_frames, first_frame, fps)
    span = Span(key_frames, seams, EASE_S * fps, armature_unit_m(armature), margins)
    slot = player.action_slot.identifier
    changes = list(_changes(armature, player.action, slot, channels, span))
    start_s, end_s = ((frame - first_frame) / fps for frame in only_frames)
    merged = merge_records(
        earlier, record, start_s if seams[0] else -math.inf, end_s if seams[1] else math.inf
    )

    def change(action: bpy.types.Action) -> None:
        bag = _channelbag(action, slot)
        for channel, index, table in changes:
            curve = bag.fcurves.find(channel.data_path, index=index)
            if curve is None:
                curve = bag.fcurves.new(channel.data_path, index=index)
                curve.group = bag.groups.get(channel.group) or bag.groups.new(channel.group)
            write_table(curve, table)
            if any_marked(table):  # or the new keys would be taken for the animator's, and reshaped
                tcb_watch.remember(curve, Spline.read(curve))
        mark_footfalls(action, merged, first_frame, fps, only_frames)
        write_record(action, merged, first_frame, fps, armature_unit_m(armature), extent)

    action = revise(armature, player.action, change, new_action=new_action)
    attempt = _attempt(armature, action, only_frames, first_frame, fps)
    _approved[attempt] = Approved(earlier, margins)
    if len(_approved) > MOST_REMEMBERED:
        del _approved[next(iter(_approved))]
    return action


def _changes(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    slot: str,
    channels: Iterable[Channel],
    span: Span,
) -> Iterator[tuple[Channel, int, KeyTable]]:
    bag, widest_m = _channelbag(action, slot), WIDEST_GAP * size_m(armature)
    carrier = Wiring(armature, live=False).carriers(read_rig_map(armature).carrier, "LOCATION")[-1]
    for channel in channels:
        tables, gaps = retake_channel(armature, bag, channel, span)
        gap_m = gaps.max() * span.unit_m
        if channel.group == carrier and channel.data_path.endswith(LOCATION) and gap_m > widest_m:
            raise FootfallError(
                f"At frame {span.frames[-gaps.argmax()]:.0f}, '{action.name}' has the character "
                f"{gap_m:.2f} m from where the new motion can meet it. If its keys have been "
                f"moved, move them back, or else {WHOLE.lower()}."
            )
        yield from ((channel, index, table) for index, table in tables.items())


def _source(armature: bpy.types.Object, only_frames: tuple[int, int]) -> Source:
    (first, last), player = only_frames, gait_player(armature, only_frames)
    if player is None or player.action_slot is None:
        raise FootfallError(
            f"'{armature.name}' plays no Footfall gait to regenerate a range of. {WHOLE} first."
        )
    action = player.action
    extent = read_extent(action)
    if extent is None:
        raise FootfallError(
            f"'{action.name}' has no footsteps for a range to join: it is a climb, or was "
            f"made before Footfall kept its footsteps. {WHOLE} once."
        )
    if action.use_cyclic:
        raise FootfallError(f"'{action.name}' is a loop, which is made whole. {WHOLE} instead.")
    _require_plain_strips(armature.animation_data, action)
    if not extent.frames[0] <= first <= last <= extent.frames[1]:
        raise FootfallError(
            f"Frames {first} to {last} are not within '{action.name}'. "
            f"Choose a range from {extent.frames[0]} to {extent.frames[1]}."
        )
    _require_rotation_modes(armature, player)
    return Source(player, extent, (first > extent.frames[0], last < extent.frames[1]))


def _require_plain_strips(animation: bpy.types.AnimData, action: bpy.types.Action) -> None:
    """Each strip must be free to change, and play the action's frames on the scene's own."""
    free = list(playing_strips(animation, locked=False))
    for strip in (strip for strip in playing_strips(animation) if strip.action == action):
        if strip not in free:
            raise FootfallError(f"The NLA track of '{strip.name}' is locked. Unlock it first.")
        shifts = strip.frame_start - strip.action_frame_start, strip.scale - 1, strip.repeat - 1
        if max(map(abs, shifts)) > 1e-3 or strip.use_reverse or strip.use_animated_time:
            raise FootfallError(
                f"The NLA strip '{strip.name}' has been moved, scaled or repeated, so its frames "
                "are not the scene's. Put it back while you regenerate a range."
            )


def _require_rotation_modes(armature: bpy.types.Object, player: Player) -> None:
    paths = keyed_paths(player)
    for name in Wiring(armature, live=False).upstream(read_rig_map(armature).bones):
        bone = armature.pose.bones[name]
        keyed = [r for r in (*ROTATIONS.values(), EULER) if bone.path_from_id(r) in paths]
        if keyed and ROTATIONS.get(bone.rotation_mode, EULER) not in keyed:
            raise FootfallError(
                f"The rotation mode of '{name}' has changed since '{player.action.name}' was made. "
                f"Change it back, or else {WHOLE.lower()}."
            )


def _read_approved(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    only_frames: tuple[int, int],
    first_frame: int,
    fps: float,
) -> Approved:
    record = read_record(action, first_frame, fps, armature=armature)
    if record is None or set(record.prints) != set(read_rig_map(armature).leg_roles):
        raise FootfallError(f"'{action.name}' was made for other legs than these. {WHOLE} again.")
    known = _approved.get(_attempt(armature, action, only_frames, first_frame, fps))
    return Approved(known.record, dict(known.margins)) if known else Approved(record, {})


def _attempt(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    only_frames: tuple[int, int],
    first_frame: int,
    fps: float,
) -> tuple[object, ...]:
    """The keys that a retake left, its span, and the measures of its record."""
    measures = first_frame, fps, armature_unit_m(armature)
    return action.session_uid, stamped_hash(action), only_frames, measures


def _channelbag(action: bpy.types.Action, slot: str) -> bpy.types.ActionChannelbag:
    bag = next((bag for bag in channelbags(action) if bag.slot.identifier == slot), None)
    if bag is None:
        raise FootfallError(f"'{action.name}' has no keys in this character's slot. {WHOLE} again.")
    return bag
