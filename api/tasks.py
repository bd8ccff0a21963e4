"""Key a character, and whatever it moves and says, from a script of commands."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..cpg.gaits import gait_names
from ..errors import FootfallError, Notice
from ..motion.controls import Controls
from ..motion.direction import Direction
from ..progress import Work, finish, stage
from ..rigs.hands import Hand
from ..scene.actions import Channel
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.footprints import pinned, refresh_footprints
from ..scene.frames import MAX_FRAMES, require_first_frame, require_range
from ..scene.guards import blending, interference, require_animatable
from ..scene.hands import finger_channels, read_hands
from ..scene.mouth import mouth_channels, read_mouth
from ..scene.nla import require_assignable
from ..scene.ownership import deliver
from ..scene.plan_markers import mark_plan
from ..scene.side_actions import deliver_beside
from ..scene.thing_keys import stretch_notices, thing_channels
from ..scene.toml_text import read_text
from ..scene.units import frames_per_second
from ..scene.world_model import read_world
from ..tasks.acting.performing import Acted, act
from ..tasks.acting.score import Score, Step
from ..tasks.commands import Command
from ..tasks.language.script import read_script, require_script
from ..tasks.planning.planner import Stage, plan
from ..tasks.routes.travel import direction_for
from ..tasks.speech.visemes import viseme_weights
from ..tasks.world import Shift, World
from .performance import Output, key_shot, shoot_frames

MOST_CUE_BYTES = 10_000_000


class TaskStep(str):
    """A step of the plan, in the words of a command."""

    line: int  # of the script
    first_frame: int
    last_frame: int
    implied: bool  # whether the planner added it


@dataclass(frozen=True)
class TasksResult:
    action: bpy.types.Action
    warnings: tuple[Notice, ...]
    frames: tuple[int, int]  # of the first and last keys
    steps: tuple[TaskStep, ...]


def run_tasks(
    armature: bpy.types.Object,
    script: str,
    *,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
    first_frame: int | None = None,
    keys_per_frame: int = 1,
    new_action: bool = False,
    seed: int = 0,
) -> TasksResult:
    """Plan and key a script of commands, one to a line. See docs/api.md."""
    return finish(run_tasks_steps(**locals()))


def run_tasks_steps(
    armature: bpy.types.Object,
    script: str,
    *,
    ground: Any = None,
    first_frame: int | None = None,
    keys_per_frame: int = 1,
    new_action: bool = False,
    seed: int = 0,
    clean_error_m: float | None = None,
    folder: Path | None = None,
) -> Work[TasksResult]:
    """`run_tasks`, yielding its progress. Cue files are looked for from `folder`, or else from the
    .blend's. Nothing is written until after the last yield."""
    require_animatable(require_armature(armature))
    script, scene, seed = require_script(script), bpy.context.scene, Controls(seed=seed).seed
    first, fps = require_first_frame(first_frame, scene.frame_start), frames_per_second(scene)
    output, mapped = Output.of(keys_per_frame, clean_error_m), read_armature(armature)
    rig, read = (
        mapped.rig,
        partial(read_world, armature, mapped, ground=ground, first_frame=first, fps=fps),
    )
    world = yield from stage(read(), 0, 0.05)
    commands = read_script(script, world, gait_names(rig.map.kind))
    if named := _in_families(commands):
        world = yield from stage(read(named=named), 0.05, 0.1)
        commands = read_script(script, world, gait_names(rig.map.kind))
    hands, cues = read_hands(armature, mapped), partial(_cue_text, folder)
    setting = Stage(armature.name, rig, hands, world, first, fps, MAX_FRAMES, cues)
    score = yield from stage(plan(setting, commands), 0.1, 0.4)

    frames = require_range((first, first + max(math.ceil(score.duration_s * fps - 1e-6), 1)))
    output.keyed_times(frames)
    timing: dict[str, Any] = {
        "first_frame": first,
        "fps": fps,
        "duration_s": (frames[1] - first) / fps,
    }
    direction = direction_for(rig, world, score.start, score.journeys, seed=seed, **timing)
    shot = yield from stage(shoot_frames(mapped, direction, frames, output), 0.4, 0.7)
    acted = act(rig, hands, score, shot.clip)
    yield 0.8
    own, beside, silent = _details(armature, mapped, hands, score, acted, fps)
    shot = shot._replace(clip=acted.clip)
    made = yield from stage(
        key_shot(armature, mapped, direction, frames, output, shot, own), 0.8, 1
    )
    moves = _own_moves(world, acted.things)
    beside += thing_channels(armature, mapped, moves, acted.hands, made.key_frames)
    moving = (notice for notice in made.warnings if notice.code != "standing")
    warnings = (*moving, *_troubles(acted, direction), *silent, *mapped.warnings)
    warnings += interference(armature, travels=True) + made.unkeyed
    warnings += stretch_notices(armature, mapped, moves)
    if pinned(armature):
        warnings += (Notice("pins_unused", None, "Tasks ignore pinned footprints."),)

    require_animatable(require_armature(armature))
    for block, _ in beside:
        require_assignable(block)
    action = deliver(armature, "Tasks", frames, made.fill, new_action=new_action, tasks=True)
    deliver_beside(armature, made.key_frames, beside)
    steps = tuple(_listed(step, direction) for step in score.steps)
    mark_plan(scene, armature, [(step.first_frame, str(step)) for step in steps])
    refresh_footprints(armature, mapped, made.record, first, fps, frames[1])
    return TasksResult(action, warnings + blending(armature, action), frames, steps)


def _in_families(commands: Sequence[Command]) -> set[str]:
    """The named objects with a parent or children. Naming one shows that it is a whole thing."""
    names = {name for command in commands for name in (command.target, command.onto) if name}
    names |= {relation.other for command in commands for relation in command.relations}
    objects = bpy.context.scene.objects
    related = {o.name for obj in objects if obj.parent for o in (obj, obj.parent)}
    return names & related


def _details(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    hands: Mapping[str, Hand],
    score: Score,
    acted: Acted,
    fps: float,
) -> tuple[list[Channel], list[tuple[bpy.types.ID, list[Channel]]], tuple[Notice, ...]]:
    """The channels of fingers and jaw, those of shape keys, and any warning about the mouth."""
    own = [
        channel
        for side, angles in acted.fingers.items()
        for channel in finger_channels(armature, mapped, hands[side], angles)
    ]
    if not score.lines:
        return own, [], ()
    if (mouth := read_mouth(armature, mapped)) is None:
        message = (
            f"'{armature.name}' has no mouth shapes and no jaw bone, so it only nods as it speaks. "
            "Give it shape keys named for visemes, or a bone called jaw."
        )
        return own, [], (Notice("no_mouth", None, message),)
    weights = viseme_weights(score.lines, acted.clip.times_s, fps)
    jaw, shapes = mouth_channels(armature, mapped, mouth, weights)
    shared = (
        f"'{armature.name}' shares the mesh '{key.user.name}', so all its users speak together. "
        "Use Object > Relations > Make Single User > Object & Data."
        for key, _ in shapes
        if key.user.users - key.user.use_fake_user > 1
    )
    return own + jaw, shapes, tuple(Notice("shared_mouth", None, text) for text in shared)


def _own_moves(world: World, moves: Mapping[str, Shift]) -> dict[str, Shift]:
    """A child that only ever goes with its parent needs no keys."""
    riders = {
        child
        for name, shift in moves.items()
        for child in world.things[name].children
        if child in moves and all(map(np.allclose, shift, moves[child]))
    }
    return {name: shift for name, shift in moves.items() if name not in riders}


def _troubles(acted: Acted, direction: Direction) -> Iterator[Notice]:
    for time_s in acted.brushes_s:
        frame = direction.frame(time_s)
        message = f"A hand or its load brushes something near frame {frame}. Make more room there."
        yield Notice("hand_brushes", frame, message)
    for time_s in acted.slips_s:
        frame = direction.frame(time_s)
        message = f"An arm is too short for what it holds at frame {frame}. Make that smaller."
        yield Notice("hand_slips", frame, message)


def _listed(step: Step, direction: Direction) -> TaskStep:
    listed = TaskStep(step.text)
    listed.line, listed.implied = step.line, step.implied
    listed.first_frame, listed.last_frame = map(direction.frame, (step.start_s, step.end_s))
    return listed


def _cue_text(folder: Path | None, typed: str) -> str:
    given = typed.strip().replace("\\", "/").removeprefix("//")
    path = (folder or Path(bpy.path.abspath("//"))) / given
    try:
        if not os.path.isfile(path):  # noqa: PTH113 - pathlib's raises for a name that is too long
            raise FootfallError("There is no such file. Paths count from the .blend or shot file.")
        return read_text(path, MOST_CUE_BYTES, "It is too large for a cue file.")
    except FootfallError as error:
        raise FootfallError(f"cannot read the cue file '{path}'. {error}") from None
