"""Export the motion that Blender evaluates on an armature, as one clip for a game engine."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..errors import FootfallError, Notice, brief
from ..motion.controls import require_whole
from ..progress import Work, finish, stage
from ..scene.armature import require_armature
from ..scene.export import bvh, fbx, gltf
from ..scene.export.baking import playing
from ..scene.export.engines import SUFFIXES, Engine, require_engine
from ..scene.export.motion import Motion
from ..scene.export.rooting import find_root, rooted
from ..scene.export.subject import Subject, mapped_if_possible, read_subject
from ..scene.export.things import bake_things, moved_objects
from ..scene.export.timing import MOST_SAMPLES_A_FRAME, animated_frames, clip_name, key_density
from ..scene.frames import require_range
from ..scene.units import frames_per_second
from ..scene.whole_file import whole_file

MAX_POSES = 10_000_000  # samples times bones
LONGEST_NAME_BYTES = 58  # Blender's limit on the name of a take, less an engine's mark
_WRITERS = {".glb": gltf.write, ".gltf": gltf.write, ".fbx": fbx.write, ".bvh": bvh.write}


@dataclass(frozen=True)
class ExportResult:
    files: tuple[Path, ...]
    clips: tuple[str, ...]  # as they are named in the file
    bones: tuple[str, ...]  # the root first
    warnings: tuple[Notice, ...]


def export_clip(
    armature: bpy.types.Object,
    filepath: str | os.PathLike[str],
    *,
    engine: str | None = None,
    in_place: bool = False,
    frames: tuple[int, int] | None = None,
    samples_per_frame: int | None = None,
    name: str | None = None,
) -> ExportResult:
    """Write a .glb, .gltf, .fbx or .bvh, and leave the open file as it is. See docs/export.md."""
    return finish(export_clip_steps(**locals()))


def export_clip_steps(
    armature: bpy.types.Object,
    filepath: str | os.PathLike[str],
    *,
    engine: str | None = None,
    in_place: bool = False,
    frames: tuple[int, int] | None = None,
    samples_per_frame: int | None = None,
    name: str | None = None,
) -> Work[ExportResult]:
    """`export_clip`, yielding its progress."""
    require_armature(armature)
    path, preset = require_path(filepath), require_engine(engine)
    first, last = require_range(animated_frames(armature) if frames is None else frames)
    samples = require_samples(samples_per_frame) or key_density(armature)
    name = _require_name(name) if name is not None else _shortened(clip_name(armature))
    rate = samples * frames_per_second(bpy.context.scene)
    times = first + np.arange((last - first) * samples + 1, dtype=float) / samples

    with whole_file(path) as partial:
        mapped = mapped_if_possible(armature)
        objects = [] if path.suffix.lower() == ".bvh" else moved_objects(armature)
        with playing(armature) as player:
            to_world = player.world_matrix(first)
            subject = read_subject(armature, mapped, to_world, preset, path.suffix.lower())
            # A thing that is parented to a hand may yet be put down.
            subject = replace(subject, skins=[s for s in subject.skins if s.obj not in objects])
            require_modest(subject, len(times))
            baked = yield from stage(player.bake(subject, times), 0, 0.7)
        if objects:
            things, poses = bake_things(objects, subject.from_world, times)
            subject, baked = replace(subject, things=things), baked._replace(things=poses)
        root, loops = find_root(subject, baked, rate)
        motion = rooted(
            subject, baked, root, name, loops=loops, in_place=in_place, from_rest=preset.centred
        )
        yield 0.7
        result = write_motions(partial, subject, [motion], rate, preset)
    return replace(result, files=(path,), warnings=baked.warnings + result.warnings)


def write_motions(
    path: Path, subject: Subject, motions: Sequence[Motion], rate: float, engine: Engine
) -> ExportResult:
    mark = engine.loop_mark
    marked = [
        replace(each, name=each.name.removesuffix(mark) + mark) if each.loops else each
        for each in motions
    ]
    try:
        warnings = _WRITERS[path.suffix](path, subject, marked, rate, engine)
    except RuntimeError as error:  # an operator turns every exception into this one
        lines = [line for line in str(error).splitlines() if "Error" in line] or [str(error)]
        if "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        raise FootfallError(
            f"Blender's exporter could not write '{subject.armature.name}' ({lines[-1].strip()}). "
            "Check the room on the disk, or try another format."
        ) from error
    names = tuple(motion.name for motion in marked)
    return ExportResult((path,), names, subject.skeleton.names, warnings)


def require_path(filepath: Any) -> Path:
    text = os.fspath(filepath) if isinstance(filepath, os.PathLike) else filepath
    if not isinstance(text, str) or "\0" in text:
        raise FootfallError(
            f"filepath must name a file, such as 'walk.glb', not {brief(filepath)}."
        )
    if Path(text).suffix.lower() not in SUFFIXES:
        raise FootfallError(f"'{text}' must end in one of: {' '.join(SUFFIXES)}")
    if text.startswith("//") and not bpy.data.filepath:
        raise FootfallError(
            f"'{text}' is relative to a .blend that is not saved yet. Save it, or give a full path."
        )
    return Path(bpy.path.abspath(text)).absolute()


def require_samples(samples_per_frame: Any) -> int | None:
    if samples_per_frame is None:
        return None
    return require_whole("samples_per_frame", samples_per_frame, 1, MOST_SAMPLES_A_FRAME)


def require_modest(subject: Subject, samples: int) -> None:
    bones = len(subject.skeleton.names)
    if samples * bones > MAX_POSES:
        raise FootfallError(
            f"{samples:,} samples of {bones:,} bones are over the limit of {MAX_POSES:,} in all. "
            "Export fewer frames, or fewer samples a frame."
        )


def _require_name(name: Any) -> str:
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise FootfallError(f"name must be one line of text, such as 'walk', not {brief(name)}.")
    if name != _shortened(name):
        raise FootfallError(f"The name '{name}' is over {LONGEST_NAME_BYTES} bytes. Shorten it.")
    return name


def _shortened(name: str) -> str:
    return name.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")
