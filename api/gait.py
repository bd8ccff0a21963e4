"""Generate a gait: read the scene, compute the whole motion, then write it once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy

from ..errors import FootfallError, Notice
from ..motion.direction import Direction
from ..motion.shot import loop_frames
from ..progress import Work, finish, stage
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.footprints import follow_action, pinned, read_pins, refresh_footprints
from ..scene.frames import require_range
from ..scene.guards import blending, interference, require_animatable
from ..scene.guide_reading import Setting
from ..scene.ownership import deliver
from ..scene.retake import deliver_retake, read_retake, retake_frames
from ..scene.units import frames_per_second
from .direction import Request, direct
from .performance import Output, Performance, perform

Amount = float | Mapping[Any, float] | None  # one number, or a number by frame
Point = Sequence[float]


@dataclass(frozen=True)
class GaitResult:
    """Where the gait or the speed changes, this describes the gait that covers the most ground."""

    action: bpy.types.Action
    warnings: tuple[Notice, ...]
    gait: str  # with "auto" and "gallop" resolved
    speed_m_s: float
    stride_s: float
    stride_m: float
    frames: tuple[int, int]  # of the first and last keys


def generate_gait(
    armature: bpy.types.Object,
    gait: str | Mapping[Any, str] = "auto",
    *,
    speed: Amount = None,
    frames: tuple[int, int] | None = None,
    path: bpy.types.Object | Iterable[Point] | None = None,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
    lead: str | Mapping[Any, str | None] | None = None,
    loop: bool = False,
    in_place: bool = False,
    keys_per_frame: int = 1,
    seed: int = 0,
    start: str | None = None,
    end: str | None = None,
    arrive: float | None = None,
    jumps: Iterable[float | Point] | None = None,
    look_at: bpy.types.Object | Point | None = None,
    only_frames: tuple[int, int] | None = None,
    stride_length: Amount = None,
    step_height: Amount = None,
    stance_width: Amount = None,
    crouch: Amount = None,
    bounce: Amount = None,
    spine: Amount = None,
    head: Amount = None,
    tail: Amount = None,
    variation: Amount = None,
    duty: Amount = None,
    coupling: Amount = None,
    lean: Amount = None,
    idle: Amount = None,
    look: Amount = None,
    freeze: Amount = None,
    facing: Amount = None,
    limp: Amount = None,
    strike: str | None = None,
    phase_offsets: Mapping[str, float] | None = None,
    new_action: bool = False,
    clean_error_m: float | None = None,
) -> GaitResult:
    """Key a gait on the armature, along a path or straight ahead. See docs/api.md."""
    return finish(generate_gait_steps(**locals()))


def generate_gait_steps(
    armature: bpy.types.Object,
    gait: str | Mapping[Any, str] = "auto",
    *,
    new_action: bool = False,
    **options: Any,
) -> Work[GaitResult]:
    """`generate_gait`, yielding its progress. Nothing is written until after the last yield."""
    mapped, (first, last), only, made, warnings = yield from rehearse(armature, gait, **options)
    # The file may have changed while this work was paused.
    require_animatable(require_armature(armature))
    if only:
        keys = made.key_frames, made.channels, made.record
        action = deliver_retake(armature, only, *keys, first, made.fps, new_action=new_action)
        follow_action(armature, mapped)
    else:
        action = deliver(armature, made.label, (first, last), made.fill, new_action=new_action)
        refresh_footprints(armature, mapped, made.record, first, made.fps, last)
    warnings += blending(armature, action)
    return GaitResult(action, warnings, frames=(first, last), **made.summary._asdict())


class Rehearsal(NamedTuple):
    mapped: MappedArmature
    frames: tuple[int, int]
    only_frames: tuple[int, int] | None
    performance: Performance
    warnings: tuple[Notice, ...]


def rehearse(
    armature: bpy.types.Object,
    gait: str | Mapping[Any, str] = "auto",
    *,
    frames: tuple[int, int] | None = None,
    in_place: bool = False,
    keys_per_frame: int = 1,
    only_frames: tuple[int, int] | None = None,
    clean_error_m: float | None = None,
    **options: Any,
) -> Work[Rehearsal]:
    """All of `generate_gait` but the writing."""
    request = Request.of(gait=gait, **options)
    require_animatable(require_armature(armature))
    only = None if only_frames is None else require_range(only_frames, "only_frames")
    first, last = _frames(armature, frames, only, loop=request.loop)
    output = Output.of(keys_per_frame, clean_error_m, in_place)
    if not request.loop:
        output.keyed_times(only or (first, last))
    mapped, fps = read_armature(armature), frames_per_second(bpy.context.scene)
    rig, setting = mapped.rig, Setting(armature, mapped, range(first, last + 1), fps)
    retake = None
    if only:
        retake = read_retake(armature, only, (first, last), fps, in_place=output.in_place)
        output = output._replace(clean_error_m=None)

    read = 0.1 if output.clean_error_m is None else 0.005
    direction, warnings = yield from stage(direct(request, setting), 0, read)
    if direction.loop:
        last = first + loop_frames(rig, direction)
        output.keyed_times((first, last))
        direction = replace(direction, duration_s=(last - first) / fps)
    else:
        direction = replace(direction, pins=read_pins(armature, mapped, first, fps), retake=retake)
    warnings += mapped.warnings + _left_out(armature, direction, cleans=clean_error_m is not None)
    warnings += interference(armature, travels=not output.in_place)
    work = perform(armature, mapped, direction, only or (first, last), output)
    made = yield from stage(work, read, 1)
    return Rehearsal(mapped, (first, last), only, made, made.warnings + warnings + made.unkeyed)


def _frames(
    armature: bpy.types.Object, frames: Any, only: tuple[int, int] | None, *, loop: bool
) -> tuple[int, int]:
    """The whole performance's."""
    if only and loop:
        raise FootfallError(
            "A loop is generated whole, so it cannot have only_frames. "
            "Leave that out, or turn Loop off."
        )
    if frames is None:
        scene = bpy.context.scene
        frames = retake_frames(armature, only) if only else (scene.frame_start, scene.frame_end)
    return require_range(frames)


def _left_out(
    armature: bpy.types.Object, direction: Direction, *, cleans: bool
) -> tuple[Notice, ...]:
    if direction.loop and pinned(armature):
        return (Notice("loop_pins", None, "A one-stride loop ignores the pinned footprints."),)
    if direction.retake and cleans:
        message = "Regenerated frames are not cleaned. Run Clean Curves on them once approved."
        return (Notice("not_cleaned", None, message),)
    return ()
