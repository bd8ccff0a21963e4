"""`footfall generate`: animate one character, and save, export or render it."""

from __future__ import annotations

import math
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import bpy

from .. import api
from ..api.fingers import finger_walk_steps, without_steps
from ..api.gait import GaitResult, generate_gait_steps
from ..errors import FootfallError
from ..progress import Work
from ..rigs.species import SPECIES
from ..scene import camera, files, presets, render, stage
from ..scene.dials import DIALS
from ..scene.export.engines import SUFFIXES
from ..scene.preset_format import KEYS
from ..scene.units import frames_per_second
from ..scene.whole_file import whole_file
from . import exporting
from .arguments import DEFAULT_FRAMES
from .named import FINDERS
from .source import load_character, protect_input, require_character
from .terminal import blender_silenced, warn, with_progress

DIRECTION = (*FINDERS, "start", "end", "arrive", "jumps", "only_frames", "recording")
OUTPUT = ("frames", "loop", "in_place", "keys_per_frame", "new_action", "clean_error_m")
KEYWORDS = (*KEYS, *DIALS, *DIRECTION, *OUTPUT)
MOVIE_SIZE, POSE_SIZE = (960, 540), (480, 320)
IMPORTED_S = 5.0  # how long an imported rig performs, whatever its file's frame rate
ENDING_S = 1.0  # a new file plays this long after the last frame that an option names


def run(arguments: Namespace) -> bool:
    output: Path = arguments.output
    protect_input(Path(arguments.source), output, arguments.force)
    exporting.require_suited(arguments, KEYWORDS)
    if arguments.gait_set:
        with blender_silenced():
            armature = _character(arguments)
            summary = exporting.export_gait_set(arguments, armature, _options(arguments, armature))
        print(summary)
        return True

    is_export = output.suffix.lower() in SUFFIXES  # which sees to being whole itself
    with nullcontext(output) if is_export else whole_file(output) as partial, blender_silenced():
        armature = _character(arguments)
        options = _options(arguments, armature)
        result = with_progress("Generating", _steps(arguments, armature, options))
        for warning in result.warnings:
            warn(warning.message)

        if is_export:
            exporting.export_gait(arguments, armature, result, options)
        elif partial.suffix == ".blend":
            _set_range(arguments, result)
            if _is_new(arguments.source):
                view = arguments.view or "three-quarter"
                camera.add_camera([armature], view, wide=_is_directed(options))
                camera.look_through_camera()
                stage.light(bpy.context.scene)
            files.save_blend(partial)
        else:
            _set_range(arguments, result)
            _preview(arguments, options, armature, result, partial)
    print(
        f"{output}: {result.gait.replace('_', ' ')} at {result.speed_m_s:.2f} m/s, "
        f"a stride of {result.stride_m:.2f} m in {result.stride_s:.2f} s"
    )
    return True


def _steps(
    arguments: Namespace, armature: bpy.types.Object, options: dict[str, Any]
) -> Work[GaitResult]:
    if "recording" not in options:
        return generate_gait_steps(armature, **options)
    return finger_walk_steps(armature, **without_steps(options, vars(arguments)))


def _is_species(source: str) -> bool:
    return source.lower() in SPECIES


def _is_new(source: str) -> bool:
    """Whether the scene is ours, with no range, camera or light of the animator's."""
    return Path(source).suffix.lower() != ".blend"


def _character(arguments: Namespace) -> bpy.types.Object:
    source: str = arguments.source
    if arguments.scale and Path(source).suffix.lower() != ".bvh":
        raise FootfallError(f"--scale is for a .bvh. '{source}' knows its own unit.")
    if _is_species(source):
        files.new_file()
        bpy.context.scene.frame_start, bpy.context.scene.frame_end = DEFAULT_FRAMES
        armature = api.add_character(source.lower(), name=arguments.armature)
    else:
        require_character(source)
        armature = load_character(Path(source), arguments.armature, arguments.scale)
    if arguments.fps:
        files.set_rate(bpy.context.scene, float(arguments.fps))
    if arguments.style or arguments.real_height:
        given = {"style": arguments.style, "real_height_m": arguments.real_height}
        api.set_rig_map(armature, **{key: value for key, value in given.items() if value})
    if _is_new(source):
        scene = bpy.context.scene
        if not _is_species(source):
            scene.frame_start, scene.frame_end = 1, round(IMPORTED_S * frames_per_second(scene))
        ending = round(ENDING_S * frames_per_second(scene))
        scene.frame_end = max([scene.frame_end, *(f + ending for f in _named_frames(arguments))])
    return armature


def _named_frames(arguments: Namespace) -> list[int]:
    typed = vars(arguments)
    keyed = [typed.get(key) for key in ("gait", "speed", "lead", "duty", *DIALS)]
    named = [typed.get("arrive"), *typed.get("jumps", ())]
    named += [frame for keys in keyed if isinstance(keys, dict) for frame in keys]
    return [frame for frame in named if isinstance(frame, int)]


def _is_directed(options: dict[str, Any]) -> bool:
    """Whether one stride would not stand for the whole."""
    keyed = any(isinstance(v, dict) for key, v in options.items() if key != "phase_offsets")
    return keyed or any(key in options for key in DIRECTION)


def _options(arguments: Namespace, armature: bpy.types.Object) -> dict[str, Any]:
    typed = {key: value for key, value in vars(arguments).items() if key in KEYWORDS}
    typed["frames"] = arguments.frames and tuple(arguments.frames)
    typed |= {key: find(typed[key]) for key, find in FINDERS.items() if key in typed}
    if arguments.preset is None:
        return typed
    path = Path(arguments.preset)
    if path.suffix.lower() != ".toml":
        path = presets.find_preset(arguments.preset).path
    return {**presets.load_preset(path, api.map_rig(armature).kind).options, **typed}


def _set_range(arguments: Namespace, result: GaitResult) -> None:
    """Play the frames asked for. With none asked, a new file's loop plays whole strides."""
    scene = bpy.context.scene
    first, last = arguments.frames or (scene.frame_start, scene.frame_end)
    if "recording" in arguments:
        first, last = result.frames
    if "loop" in arguments and not arguments.frames and _is_new(arguments.source):
        period = result.frames[1] - result.frames[0]
        last = first + period * math.ceil((last - first + 1) / period) - 1
    files.set_range(scene, first, last)


def _preview(
    arguments: Namespace,
    options: dict[str, Any],
    armature: bpy.types.Object,
    result: GaitResult,
    path: Path,
) -> None:
    scene = bpy.context.scene
    frames, rate = render.playback_frames(scene), frames_per_second(scene)
    stride = result.stride_s * rate
    is_movie = path.suffix == ".mp4"
    size = arguments.size or (MOVIE_SIZE if is_movie else POSE_SIZE)
    if is_movie and (size[0] % 2 or size[1] % 2):
        raise FootfallError("An MP4 needs an even width and height. Change --size.")

    directed, ground = _is_directed(options), options.get("ground")
    span = stride if "loop" in arguments else min(stride, len(frames) - 1)
    if directed:
        span = (len(frames) - 1) * 12 / 11  # so that the last pose is on the last frame
    shown = frames if is_movie else render.filmstrip_frames(frames[0], span)
    course = camera.read_course(armature, shown)
    render.set_size(scene, size)
    view = arguments.view or ("three-quarter" if is_movie else "side")
    stage.build([armature], course.root, ground)
    following = camera.add_camera([armature], view, wide=directed)
    if directed:
        camera.steady(following, armature, course, ground)
    steps = (
        render.render_movie(path) if is_movie else render.render_filmstrip(path, frames[0], span)
    )
    with_progress("Rendering", steps)
