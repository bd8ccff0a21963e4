"""Generate a gait: read the scene, compute the whole motion, then write it once."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ..cpg.gaits import LEADS, require_gait
from ..errors import FootfallError, Notice
from ..ga.settings import EFFORTS, Settings
from ..motion.controls import Controls, require_number, require_whole
from ..motion.drive import steady_drive
from ..motion.perform import perform
from ..motion.score import compose
from ..motion.strain import strain_notices
from ..motion.stride import plan_stride
from ..progress import Work, finish, stage
from ..rigs.clip import Clip
from ..scene.actions import RUN_UP, Digests, fcurves, write_keys
from ..scene.armature import read_armature, require_armature
from ..scene.binding import bind
from ..scene.draft import scratch
from ..scene.guards import blending, interference, require_animatable
from ..scene.key_table import KeyTable, read_table, write_table
from ..scene.ownership import deliver
from ..scene.units import frames_per_second
from .clean import require_world_error
from .cleaning import Plan, clean_in_place
from .frames import MAX_FRAMES, require_range

MAX_KEYS_PER_FRAME = 8
MAX_KEYS_PER_CURVE = 2 * MAX_FRAMES
MAX_STRIDES = 20_000


@dataclass(frozen=True)
class GaitResult:
    action: bpy.types.Action
    warnings: tuple[Notice, ...]
    gait: str  # with "auto" and "gallop" resolved
    speed_m_s: float
    stride_s: float
    stride_m: float
    frames: tuple[int, int]  # of the first and last keys


def generate_gait(
    armature: bpy.types.Object,
    gait: str = "auto",
    *,
    speed: float | None = None,
    frames: tuple[int, int] | None = None,
    lead: str | None = None,
    loop: bool = False,
    in_place: bool = False,
    keys_per_frame: int = 1,
    seed: int = 0,
    stride_length: float = 1.0,
    step_height: float = 1.0,
    stance_width: float = 1.0,
    crouch: float = 0.0,
    bounce: float = 1.0,
    spine: float = 1.0,
    head: float = 1.0,
    tail: float = 1.0,
    variation: float = 0.0,
    phase_offsets: Mapping[str, float] | None = None,
    duty: float | None = None,
    coupling: float = 1.0,
    new_action: bool = False,
    clean_error_m: float | None = None,
) -> GaitResult:
    """Key a gait on the armature, straight ahead from where it stands. See docs/api.md."""
    return finish(generate_gait_steps(**locals()))


def generate_gait_steps(
    armature: bpy.types.Object,
    gait: str = "auto",
    *,
    speed: float | None = None,
    frames: tuple[int, int] | None = None,
    lead: str | None = None,
    loop: bool = False,
    in_place: bool = False,
    keys_per_frame: int = 1,
    new_action: bool = False,
    clean_error_m: float | None = None,
    **control_values: Any,
) -> Generator[float, None, GaitResult]:
    """`generate_gait`, yielding its progress. Nothing is written until after the last yield."""
    scene, fps = bpy.context.scene, frames_per_second(bpy.context.scene)
    require_animatable(require_armature(armature))
    first, last = require_range((scene.frame_start, scene.frame_end) if frames is None else frames)
    keys_per_frame = require_whole("keys_per_frame", keys_per_frame, 1, MAX_KEYS_PER_FRAME)
    speed = None if speed is None else require_number("speed", speed, 0)
    if lead not in (None, *LEADS):
        raise FootfallError(f"lead must be 'left', 'right' or None, not {lead!r}.")
    if clean_error_m is not None:
        clean_error_m = require_world_error("clean_error_m", clean_error_m)
    controls = Controls(**control_values)
    mapped = read_armature(armature)
    rig = mapped.rig
    require_gait(gait, rig.map.kind, armature.name)

    stride = plan_stride(rig, gait, speed, lead, controls)
    warnings = stride.warnings + interference(armature, rig.skeleton.names, travels=not in_place)
    if loop:
        stride = stride.in_whole_frames(fps)
        last = first + round(stride.period_s * fps)
        if controls.variation:
            controls = replace(controls, variation=0.0)
            warnings += (Notice("loop_variation", None, "A one-stride loop has no variation."),)
    keys = (last - first) * keys_per_frame + 1
    _require_modest(keys, (last - first) / fps / stride.period_s)
    offsets = np.arange(-RUN_UP, keys + RUN_UP) / keys_per_frame
    times_s = offsets / fps

    score = compose(rig, stride, controls, steady_drive(stride, controls, times_s[-1]))
    posed = 1.0 if clean_error_m is None else 0.05
    yield 0.1 * posed
    clip, miss_m = yield from stage(perform(score, times_s), 0, posed)
    warnings += strain_notices(rig, clip, miss_m, (first + offsets).clip(first, last))
    if in_place:
        clip = replace(clip, travel_m=clip.travel_m * (0, 0, 1), heading_rad=0 * clip.heading_rad)
    channels = list(bind(armature, mapped).channels(clip))
    yield posed

    def write(action: bpy.types.Action) -> Digests:
        return write_keys(action, first + offsets[RUN_UP:-RUN_UP], channels, loop=bool(loop))

    cleaned = None
    if clean_error_m is not None:
        cleaned = yield from stage(_cleaned(armature, write, clean_error_m), posed, 1)

    def fill(action: bpy.types.Action) -> Digests:
        _mark_footfalls(action, clip, fps, first, last - bool(loop))
        digests = write(action)
        if cleaned is None:
            return digests
        for curve, table in zip(fcurves(action), cleaned, strict=True):
            write_table(curve, table)
        return {}

    # The file may have changed while this work was paused.
    require_animatable(require_armature(armature))
    label = stride.gait.replace("_", " ").title()
    action = deliver(armature, label, (first, last), fill, new_action=new_action)
    return GaitResult(
        action=action,
        warnings=warnings + blending(armature, action),
        gait=stride.gait,
        speed_m_s=stride.speed_m_s,
        stride_s=stride.period_s,
        stride_m=stride.length_m,
        frames=(first, last),
    )


def _cleaned(
    armature: bpy.types.Object, write: Callable[[bpy.types.Action], Digests], error_m: float
) -> Work[list[KeyTable]]:
    """The keys that are left of each curve that `write` makes."""
    plan = Plan(max_world_error_m=error_m, settings=Settings(EFFORTS["quick"]))
    with scratch(bpy.data.actions.new("Footfall")) as draft:
        slot = draft.slots.new("OBJECT", armature.name)
        write(draft)
        curves = list(fcurves(draft))
        yield from clean_in_place(armature, draft, slot, curves, plan)
        return list(map(read_table, curves))


def _require_modest(keys: int, strides: float) -> None:
    if keys > MAX_KEYS_PER_CURVE:
        raise FootfallError(
            f"That would put {keys:,} keys on each curve, over the limit of "
            f"{MAX_KEYS_PER_CURVE:,}. Use a shorter range or fewer keys per frame."
        )
    if strides > MAX_STRIDES:
        raise FootfallError(
            f"That would take {strides:,.0f} strides, over the limit of {MAX_STRIDES:,}. "
            "Use a shorter range, a lower speed or a loop."
        )


def _mark_footfalls(
    action: bpy.types.Action, clip: Clip, fps: float, first: int, last: int
) -> None:
    markers = action.pose_markers
    while markers:
        markers.remove(markers[0])
    landings = [
        (first + round(time_s * fps + 1e-6), leg)
        for leg, contacts in clip.contacts_s.items()
        for time_s in contacts[:, 0].tolist()
    ]
    for frame, leg in sorted(landings):
        if first <= frame <= last:
            marker = markers.new(leg)
            marker.frame, marker.select = frame, False
