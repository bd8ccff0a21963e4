"""Key a biped from the touches of two fingers."""

from __future__ import annotations

import math
import os
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy

from ..errors import FootfallError, Notice, brief
from ..motion.treading.footwork import SETTING_OFF_S, natural_end_s
from ..progress import Work, finish, stage
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.footprints import pinned, refresh_footprints
from ..scene.frames import require_first_frame, require_range
from ..scene.guards import blending, interference, require_animatable
from ..scene.guide_reading import Setting
from ..scene.ownership import deliver
from ..scene.recording_file import PERFORMED, read_take
from ..scene.units import frames_per_second
from ..touch.recording import read_recording
from ..touch.take import Take
from .direction import Request, direct
from .gait import GaitResult, Point
from .performance import Output, perform


@dataclass(frozen=True)
class FingerWalkResult(GaitResult):
    gaits: tuple[str, ...]  # one for each touch that is a step


def finger_walk(
    armature: bpy.types.Object,
    recording: str | os.PathLike[str] | Mapping[str, Any],
    *,
    path: bpy.types.Object | Iterable[Point] | None = None,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
    start: str | None = None,
    end: str | None = None,
    first_frame: int | None = None,
    in_place: bool = False,
    keys_per_frame: int = 1,
    new_action: bool = False,
) -> FingerWalkResult:
    """Key the steps of a touch recording on a biped. See docs/api.md."""
    return finish(finger_walk_steps(**locals()))


def finger_walk_steps(
    armature: bpy.types.Object, recording: Any, **options: Any
) -> Work[FingerWalkResult]:
    """`finger_walk`, yielding its progress. It also takes the style of `generate_gait`."""
    if unused := [key for key in PERFORMED if options.pop(key, None) not in (None, False)]:
        raise FootfallError(
            f"A recording has its own steps, so it cannot have {' or '.join(unused)}. "
            "Leave that out."
        )
    return key_take(armature, load_take(recording), **options)


def without_steps(options: Mapping[str, Any], given: Container[str] = ()) -> dict[str, Any]:
    """Less what a take decides, as a preset may hold it. What was `given` stays, to be refused."""
    return {key: v for key, v in options.items() if key not in PERFORMED or key in given}


def load_take(recording: Any) -> Take:
    """From the path of a recording, or from what such a file holds."""
    if isinstance(recording, Mapping):
        return Take.of(read_recording(dict(recording))).require_steps()
    if not isinstance(recording, str | os.PathLike):
        raise FootfallError(f"recording must be the path of a JSON file, not {brief(recording)}.")
    return read_take(Path(bpy.path.abspath(os.fspath(recording))).expanduser())


def read_biped(armature: bpy.types.Object, why: str = "two fingers walk a biped") -> MappedArmature:
    require_animatable(require_armature(armature))
    mapped = read_armature(armature)
    if mapped.rig.map.kind != "biped":
        raise FootfallError(f"'{armature.name}' is a quadruped, and {why}. Select one.")
    return mapped


def key_take(
    armature: bpy.types.Object,
    take: Take,
    *,
    first_frame: int | None = None,
    in_place: bool = False,
    keys_per_frame: int = 1,
    new_action: bool = False,
    clean_error_m: float | None = None,
    **options: Any,
) -> Work[FingerWalkResult]:
    """`options` are those of `generate_gait` that steps do not decide. Nothing is written until
    after the last yield."""
    mapped, scene, request = read_biped(armature), bpy.context.scene, Request.of(**options)
    fps, output = frames_per_second(scene), Output.of(keys_per_frame, clean_error_m, in_place)
    first = require_first_frame(first_frame, scene.frame_start)
    treads = take.require_steps().treads()
    zero_s = treads[0].touchdown_s - SETTING_OFF_S * (request.start == "standing")
    treads = [
        tread._replace(touchdown_s=tread.touchdown_s - zero_s, liftoff_s=tread.liftoff_s - zero_s)
        for tread in treads
    ]
    shown = max(natural_end_s(treads, request.end) * fps - 1e-6, treads[-1].touchdown_s * fps + 1)
    frames = require_range((first, first + math.floor(shown)))
    output.keyed_times(frames)

    setting = Setting(armature, mapped, range(frames[0], frames[1] + 1), fps)
    direction, warnings = yield from stage(direct(request, setting), 0, 0.1)
    direction = replace(direction, treads=tuple(treads))
    warnings += mapped.warnings + interference(armature, travels=not output.in_place)
    warnings += tuple(Notice("touch_ignored", None, note) for note in take.notes)
    if pinned(armature):
        warnings += (Notice("pins_unused", None, "A performed take ignores pinned footprints."),)
    made = yield from stage(perform(armature, mapped, direction, frames, output), 0.1, 1)

    require_animatable(require_armature(armature))
    action = deliver(armature, "Take", frames, made.fill, new_action=new_action, performed=True)
    refresh_footprints(armature, mapped, made.record, first, fps, frames[1])
    warnings = made.warnings + warnings + made.unkeyed + blending(armature, action)
    gaits = (t.gait for t, step in zip(treads, take.steps, strict=True) if not step.filler)
    return FingerWalkResult(
        action, warnings, frames=frames, gaits=tuple(gaits), **made.summary._asdict()
    )
