"""Walk a biped as a simulated two-legged walker does."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError, Notice, brief
from ..motion.controls import require_number, require_whole
from ..motion.direction import Direction
from ..physics.carrying import MARGIN_STEPS, carried_by
from ..physics.choices import HARDEST_PUSH_M_S, MOST_PUSHES, MOST_STEPS, system_of
from ..physics.coupling import State, System
from ..physics.settling import find_start
from ..physics.trace import Trace
from ..physics.verdict import fall_cause
from ..physics.walker import LEG_M
from ..physics.walking import Push, Step, stepping
from ..progress import Work, finish, stage
from ..scene.armature import MappedArmature, require_armature
from ..scene.bare_walker import put_walker, remove_walker
from ..scene.footprints import pinned, refresh_footprints
from ..scene.frames import LAST_FRAME, require_first_frame, require_range
from ..scene.guards import blending, interference, require_animatable
from ..scene.ownership import deliver
from ..scene.ramp import put_ramp, ramp_rays
from ..scene.units import frames_per_second
from .fingers import read_biped
from .performance import Output, Performance, perform

WHY_BIPED = "a dynamic walk needs a biped"
SHRUNK = 0.8  # of the first stride, for a walk that is dying out


@dataclass(frozen=True)
class DynamicWalkResult:
    action: bpy.types.Action
    warnings: tuple[Notice, ...]
    frames: tuple[int, int]  # of the first and last keys
    # Of each step that landed. The first is the right foot's, from the left's strike at the start.
    step_lengths_m: tuple[float, ...]
    step_times_s: tuple[float, ...]
    fell: bool
    fall_frame: int | None
    ramp: bpy.types.Object | None
    walker: bpy.types.Object | None


class Rehearsal(NamedTuple):
    mapped: MappedArmature
    trace: Trace  # of the steps that are shown
    performance: Performance
    warnings: tuple[Notice, ...]


def dynamic_walk(
    armature: bpy.types.Object,
    *,
    downhill_deg: float = 0.0,
    entrained: bool = True,
    steps: int = 20,
    leg_mass_scale: Sequence[float] = (1.0, 1.0),
    leg_length_scale: Sequence[float] = (1.0, 1.0),
    oscillator: str | Mapping[str, float] = "natural",
    pushes: Mapping[Any, float] | None = None,
    add_walker: bool = False,
    first_frame: int | None = None,
    keys_per_frame: int = 1,
    new_action: bool = False,
) -> DynamicWalkResult:
    """Simulate the walker at the biped's size, and key its steps on it. See docs/api.md."""
    return finish(dynamic_walk_steps(**locals()))


def dynamic_walk_steps(
    armature: bpy.types.Object,
    *,
    add_walker: bool = False,
    new_action: bool = False,
    **options: Any,
) -> Work[DynamicWalkResult]:
    """`dynamic_walk`, yielding its progress. Nothing is written until after the last yield."""
    mapped, trace, made, warnings = yield from rehearse_walk(armature, **options)
    (first, last), fps = made.frames, made.fps
    require_animatable(require_armature(armature))
    action = deliver(armature, "Dynamic Walk", made.frames, made.fill, new_action=new_action)
    refresh_footprints(armature, mapped, made.record, first, fps, last)
    ramp = put_ramp(armature, mapped, trace.walker.slope_rad, trace.levelled(trace.hip_m)[:, 0])
    walker = None
    if add_walker:
        walker = put_walker(armature, mapped, trace, made.key_frames, fps)
    else:
        remove_walker(armature)
    return DynamicWalkResult(
        action=action,
        warnings=warnings + blending(armature, action),
        frames=made.frames,
        step_lengths_m=tuple(np.diff(trace.marks_m)[: trace.landed].tolist()),
        step_times_s=tuple(np.diff(trace.strikes_s)[: trace.landed].tolist()),
        fell=trace.fell,
        fall_frame=last if trace.fell else None,
        ramp=ramp,
        walker=walker,
    )


def rehearse_walk(
    armature: bpy.types.Object,
    *,
    steps: int = 20,
    pushes: Any = None,
    first_frame: int | None = None,
    keys_per_frame: int = 1,
    **choices: Any,
) -> Work[Rehearsal]:
    """All of `dynamic_walk` but the writing."""
    mapped, scene = read_biped(armature, WHY_BIPED), bpy.context.scene
    system, steps = system_of(**choices), require_whole("steps", steps, 1, MOST_STEPS)
    fps, output = frames_per_second(scene), Output.of(keys_per_frame, None)
    first = require_first_frame(first_frame, scene.frame_start)
    shoves, size = _pushes(pushes, first, fps), mapped.rig.hip_height_m / LEG_M

    state, steady = find_start(system)
    taken = yield from stage(_simulate(system, state, steps + MARGIN_STEPS, shoves, size), 0, 0.3)
    shown = Trace.of(system.walker, taken[:steps], size)
    lasting = shown.times_s[-1] * fps
    frames = require_range(
        (first, first + max((math.floor if shown.fell else math.ceil)(lasting), 1))
    )
    output.keyed_times(frames)
    direction = Direction(
        first_frame=first,
        fps=fps,
        duration_s=(frames[1] - first) / fps,
        ground=ramp_rays(system.walker.slope_rad),
        carried=carried_by(Trace.of(system.walker, taken, size), shoves),
    )
    made = yield from stage(perform(armature, mapped, direction, frames, output), 0.3, 1)
    warnings = _notices(system, shown, shoves, direction, steady=steady)
    # A falling body strains its legs, and there is nothing to be done about that.
    upright = direction.frame(shown.strikes_s[-2]) if shown.fell else math.inf
    warnings += tuple(w for w in made.warnings if (w.frame or first) <= upright) + made.unkeyed
    warnings += mapped.warnings + interference(armature, travels=True)
    if pinned(armature):
        warnings += (Notice("pins_unused", None, "A dynamic walk ignores pinned footprints."),)
    return Rehearsal(mapped, shown, made, warnings)


def _pushes(given: Any, first: int, fps: float) -> list[Push]:
    if not isinstance(given, Mapping | None):
        raise FootfallError(
            f"pushes must give a speed by frame, such as {{60: 0.3}}, not {brief(given)}."
        )
    if given and len(given) > MOST_PUSHES:
        raise FootfallError(f"pushes is over the limit of {MOST_PUSHES:,}. Use fewer.")
    pushes = []
    for key, speed in (given or {}).items():
        frame = require_number("The frame of a push", key, first, LAST_FRAME)
        name = f"The push at frame {frame:.10g}, in m/s,"
        speed_m_s = require_number(name, speed, -HARDEST_PUSH_M_S, HARDEST_PUSH_M_S)
        pushes.append(Push((frame - first) / fps, speed_m_s))
    return sorted(pushes)


def _simulate(
    system: System, state: State, steps: int, pushes: list[Push], size: float
) -> Work[list[Step]]:
    slowing, taken = math.sqrt(size), []
    small = [Push(push.time_s / slowing, push.speed_m_s / slowing) for push in pushes]
    for step in islice(stepping(system, state, small), steps):
        taken.append(step)
        yield len(taken) / steps
    return taken


def _notices(
    system: System, trace: Trace, pushes: list[Push], direction: Direction, *, steady: bool
) -> tuple[Notice, ...]:
    notices, end_s, strides_m = [], trace.times_s[-1], trace.marks_m[2:] - trace.marks_m[:-2]
    cause = fall_cause(system, pushed_over=steady and any(push.time_s < end_s for push in pushes))
    if trace.fell:
        frame = direction.frame(direction.duration_s)
        count = f"{trace.landed} step{'s' * (trace.landed != 1)}"
        message = f"The walker falls at frame {frame}, after {count}, and the keys end there."
        notices.append(Notice("fell", frame, f"{message} {cause}"))
    elif not steady and len(strides_m) and strides_m[-1] < SHRUNK * strides_m[0]:
        first_m, last_m = np.diff(trace.marks_m)[[0, -1]]
        message = f"The walk is dying out: its steps shrink from {first_m:.2f} to {last_m:.2f} m."
        notices.append(Notice("dying_out", None, f"{message} {cause}"))
    if (late := [push for push in pushes if push.time_s > end_s]) and not trace.fell:
        frame = direction.first_frame + round(late[0].time_s * direction.fps)
        message = f"The push at frame {frame} comes after the last step. Take more steps."
        notices.append(Notice("push_unused", frame, message))
    return tuple(notices)
