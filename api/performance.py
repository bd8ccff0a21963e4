"""A direction's keys, computed and ready to go into an action."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError, Notice
from ..ga.settings import EFFORTS, Settings
from ..motion.controls import require_whole
from ..motion.direction import Direction, Record
from ..motion.shot import Shot, Summary, shoot
from ..progress import Work, stage
from ..rigs.arrays import Floats
from ..rigs.clip import Clip
from ..scene.actions import RUN_UP, Channel, Digests, fcurves, write_keys
from ..scene.armature import MappedArmature
from ..scene.draft import scratch
from ..scene.frames import MAX_FRAMES, MAX_KEYS_PER_FRAME
from ..scene.key_table import KeyTable, read_table, write_table
from ..scene.keying import channels_for
from ..scene.record import mark_footfalls, store_record
from .clean import require_world_error
from .cleaning import Plan, clean_in_place

MAX_KEYS_PER_CURVE = 2 * MAX_FRAMES


class Output(NamedTuple):
    """How the motion is to be keyed."""

    keys_per_frame: int
    clean_error_m: float | None
    in_place: bool = False

    @classmethod
    def of(cls, keys_per_frame: Any, clean_error_m: Any, in_place: Any = False) -> Output:
        keys_per_frame = require_whole("keys_per_frame", keys_per_frame, 1, MAX_KEYS_PER_FRAME)
        if clean_error_m is not None:
            clean_error_m = require_world_error("clean_error_m", clean_error_m)
        return cls(keys_per_frame, clean_error_m, bool(in_place))

    def keyed_times(self, frames: tuple[int, int]) -> int:
        keys = (frames[1] - frames[0]) * self.keys_per_frame + 1
        if keys > MAX_KEYS_PER_CURVE:
            raise FootfallError(
                f"That would put {keys:,} keys on each curve, over the limit of "
                f"{MAX_KEYS_PER_CURVE:,}. Use a shorter range or fewer keys per frame."
            )
        return keys


@dataclass(frozen=True, eq=False, kw_only=True)
class Keys:
    key_frames: Floats
    channels: list[Channel]
    loop: bool
    unkeyed: tuple[Notice, ...]  # of the rig
    cleaned: list[KeyTable] | None = None

    def write(self, action: bpy.types.Action) -> Digests:
        return write_keys(action, self.key_frames, self.channels, loop=self.loop)

    def fill(self, action: bpy.types.Action) -> Digests:
        """The keys, in place of whatever an earlier motion left."""
        while action.pose_markers:
            action.pose_markers.remove(action.pose_markers[0])
        digests = self.write(action)
        if self.cleaned is None:
            return digests
        for curve, table in zip(fcurves(action), self.cleaned, strict=True):
            write_table(curve, table)
        return {}


@dataclass(frozen=True, eq=False, kw_only=True)
class Performance(Keys):
    frames: tuple[int, int]
    fps: float
    unit_m: float
    in_place: bool
    record: Record
    summary: Summary
    warnings: tuple[Notice, ...]  # of the motion

    @property
    def label(self) -> str:
        return self.summary.gait.replace("_", " ").title()

    def fill(self, action: bpy.types.Action) -> Digests:
        """The keys, the footfall markers and the record."""
        (first, last), record, digests = self.frames, self.record, super().fill(action)
        mark_footfalls(action, record, first, self.fps, (first, last - self.loop))
        extent: dict[str, Any] = {
            "last_frame": last,
            "unit_m": self.unit_m,
            "in_place": self.in_place,
        }
        store_record(action, record, first, self.fps, **extent)
        return digests


def perform(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    direction: Direction,
    frames: tuple[int, int],
    output: Output,
) -> Work[Performance]:
    """Solve the direction, and key these of its frames. Nothing is written."""
    solved = 0.67 if output.clean_error_m is None else 0.03
    shot = yield from stage(shoot_frames(mapped, direction, frames, output), 0, solved)
    return (
        yield from stage(key_shot(armature, mapped, direction, frames, output, shot), solved, 1)
    )


def shoot_frames(
    mapped: MappedArmature, direction: Direction, frames: tuple[int, int], output: Output
) -> Work[Shot]:
    return shoot(mapped.rig, direction, _offsets(direction, frames, output) / direction.fps)


def key_shot(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    direction: Direction,
    frames: tuple[int, int],
    output: Output,
    shot: Shot,
    details: Sequence[Channel] = (),
) -> Work[Performance]:
    clip = shot.clip
    if output.in_place:
        clip = replace(clip, travel_m=clip.travel_m * (0, 0, 1), heading_rad=0 * clip.heading_rad)
    key_frames = direction.first_frame + _offsets(direction, frames, output)[RUN_UP:-RUN_UP]
    keys = yield from key_clip(armature, mapped, clip, key_frames, output, details, direction.loop)
    return Performance(
        **vars(keys),
        frames=frames,
        fps=direction.fps,
        unit_m=mapped.unit_m,
        in_place=output.in_place,
        record=shot.record,
        summary=shot.summary,
        warnings=shot.warnings,
    )


def key_clip(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    clip: Clip,
    key_frames: Floats,
    output: Output,
    details: Sequence[Channel] = (),
    loop: bool = False,
) -> Work[Keys]:
    """`details` are channels that take the place of the clip's own, or go beside them."""
    posed = 1.0 if output.clean_error_m is None else 0.02
    channels, unkeyed = yield from stage(channels_for(armature, mapped, clip), 0, posed)
    by_path = {channel.data_path: channel for channel in (*channels, *details)}
    yield posed
    dense = Keys(key_frames=key_frames, channels=list(by_path.values()), loop=loop, unkeyed=unkeyed)
    if output.clean_error_m is None:
        return dense
    cleaned = yield from stage(_cleaned(armature, dense, output.clean_error_m), posed, 1)
    return replace(dense, cleaned=cleaned)


def _offsets(direction: Direction, frames: tuple[int, int], output: Output) -> Floats:
    """Each sample's frames since the first, with a run-up at both ends."""
    low, high = (output.keys_per_frame * (frame - direction.first_frame) for frame in frames)
    return np.arange(low - RUN_UP, high + RUN_UP + 1) / output.keys_per_frame


def _cleaned(armature: bpy.types.Object, dense: Keys, error_m: float) -> Work[list[KeyTable]]:
    """The keys that are left of each curve."""
    plan = Plan(max_world_error_m=error_m, settings=Settings(EFFORTS["quick"]))
    with scratch(bpy.data.actions.new("Footfall")) as draft:
        slot = draft.slots.new("OBJECT", armature.name)
        dense.write(draft)
        curves = list(fcurves(draft))
        yield from clean_in_place(armature, draft, slot, curves, plan)
        return list(map(read_table, curves))
