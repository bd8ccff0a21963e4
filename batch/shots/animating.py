"""Give a shot's character its motion."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ... import api
from ...api.clean import clean_curves_steps
from ...api.climb import climb_steps
from ...api.dynamic import dynamic_walk_steps
from ...api.fingers import finger_walk_steps, without_steps
from ...api.gait import generate_gait_steps
from ...api.herd import generate_herd_steps
from ...api.planting import fix_foot_sliding_steps
from ...api.tasks import run_tasks_steps
from ...errors import FootfallError, Notice
from ...progress import Work
from ...scene import herds, presets
from ...scene.units import frames_per_second
from ...scene.wall_placing import stand_before
from ..jobs.child import pulsing
from .casting import about, named
from .shot import Character, Shot

OPEN_ENDED_S = 30  # how long the others move while it is not known when the shot will end

POLISH: dict[str, Callable[..., Work[Any]]] = {
    "fix_foot_sliding": fix_foot_sliding_steps,
    "clean": clean_curves_steps,
}


class Animated(NamedTuple):
    armatures: list[bpy.types.Object]  # several for a herd
    ground: Any
    warnings: tuple[Notice, ...]
    preset: Path | None
    last_frame: int | None  # of its tasks or its climb


def animate_all(shot: Shot, armatures: Sequence[bpy.types.Object]) -> list[Animated]:
    """Those with tasks come last, so that they can avoid the others and wait for them."""
    scene, characters = bpy.context.scene, shot.characters
    is_open_ended = shot.frames is None and any(character.is_timed for character in characters)
    if is_open_ended:
        enough = scene.frame_start + round(OPEN_ENDED_S * frames_per_second(scene))
        scene.frame_end = max(scene.frame_end, enough)
    order = sorted(range(len(characters)), key=lambda index: bool(characters[index].tasks))
    done = {index: _animate(shot, characters[index], armatures[index]) for index in order}
    if is_open_ended:
        ends = [one.last_frame for one in done.values() if one.last_frame is not None]
        scene.frame_end = max(scene.frame_start, *ends)
    return [done[index] for index in range(len(characters))]


def _animate(shot: Shot, character: Character, armature: bpy.types.Object) -> Animated:
    motion, after, preset = _with_objects(character, character.motion), character.after, None
    armatures, warnings = [armature], tuple[Notice, ...]()
    last_frame, tasks = None, character.tasks
    with about(character, tasks["tasks_file"].name if "tasks_file" in tasks else ""):
        if chosen := motion.pop("preset", None):
            preset = chosen if isinstance(chosen, Path) else presets.find_preset(chosen).path
            motion = {**presets.load_preset(preset, api.map_rig(armature).kind).options, **motion}
        if tasks:
            motion |= {"first_frame": tasks.get("first_frame"), "folder": shot.file.parent}
            acted = pulsing(run_tasks_steps(armature, tasks["tasks"], **motion))
            warnings, last_frame = acted.warnings, acted.frames[1]
            warnings += _cut_short(shot, last_frame, "tasks go")
        elif character.climbs:
            climbed = pulsing(climb_steps(armature, _holds(character, armature), **motion))
            warnings, last_frame = climbed.warnings, climbed.frames[1]
            warnings += _cut_short(shot, last_frame, "climb goes")
        elif character.herd:
            motion.pop("new_action", None)
            herd = pulsing(generate_herd_steps(armature, **character.herd, **motion))
            armatures, warnings = list(herd.animals.values()), herd.warnings
        elif (walk := after.get("dynamic_walk", False)) is not False:
            walked = pulsing(dynamic_walk_steps(armature, **({} if walk is True else walk)))
            warnings, motion["ground"] = walked.warnings, walked.ramp
        elif "recording" in motion:
            warnings = pulsing(finger_walk_steps(armature, **without_steps(motion))).warnings
        elif after.get("generate", True):
            warnings = pulsing(generate_gait_steps(armature, **motion)).warnings
        else:
            armatures = list(herds.animals_of(armature).values())

    for key, steps in POLISH.items():
        usual = {"ground": motion.get("ground")} if key == "fix_foot_sliding" else {}
        if (asked := after.get(key, False)) is not False:
            options = usual | _with_objects(character, {} if asked is True else asked)
            with about(character, key):
                for one in armatures:
                    warnings += pulsing(steps(one, **options)).warnings
    named_warnings = (Notice(w.code, w.frame, f"{character.label}: {w.message}") for w in warnings)
    notices = tuple(dict.fromkeys(named_warnings))
    return Animated(armatures, motion.get("ground"), notices, preset, last_frame)


def _cut_short(shot: Shot, last_frame: int, what_goes: str) -> tuple[Notice, ...]:
    if not shot.frames or last_frame <= shot.frames[1]:
        return ()
    late = f"Its {what_goes} on to frame {last_frame}. Leave out frames to see it all."
    return (Notice("cut_short", shot.frames[1], late),)


def _holds(character: Character, armature: bpy.types.Object) -> bpy.types.Collection:
    asked = character.after["climb"]
    if not character.gets_a_wall:
        try:
            return named(asked, bpy.data.collections)
        except FootfallError as error:
            raise FootfallError(f"climb needs a collection of holds. {error}") from None
    holds = api.add_wall(**({} if asked is True else asked))
    stand_before(holds, armature)
    return holds


def _with_objects(character: Character, options: Mapping[str, Any]) -> dict[str, Any]:
    found, objects = dict(options), (bpy.context.scene.objects, bpy.data.objects)
    for key in ("path", "look_at", "ground"):
        if isinstance(found.get(key), str):
            with about(character, key):
                kinds = (*objects, bpy.data.collections) if key == "ground" else objects
                found[key] = named(found[key], *kinds)
    return found
