"""Export the clips that a game needs of a character, in one file with a JSON beside it."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..cpg.gaits import require_gait
from ..errors import FootfallError, Notice, brief, did_you_mean
from ..motion.controls import Controls, require_number
from ..motion.gait_set import GaitSet, Piece
from ..motion.paces import Pace, every_gait, main_gaits, plan_paces
from ..motion.root_motion import Shift
from ..progress import Work, finish, stage
from ..rigs.clip import Clip
from ..rigs.rig import Rig
from ..rigs.rotations import Z, about, rotate
from ..scene.armature import MappedArmature, read_armature, require_armature
from ..scene.export import manifest
from ..scene.export.baking import Understudy, understudy
from ..scene.export.engines import require_engine
from ..scene.export.motion import Motion
from ..scene.export.rooting import rooted
from ..scene.export.subject import Subject, read_subject
from ..scene.export.timing import MOST_SAMPLES_A_FRAME
from ..scene.keying import channels_for
from ..scene.objects import transformed, world_matrix
from ..scene.preset_format import STYLE
from ..scene.units import frames_per_second
from ..scene.whole_file import whole_file
from .export import ExportResult, require_modest, require_path, require_samples, write_motions

SUFFIXES = (".glb", ".gltf", ".fbx")
# A set has no freeze, and no variation, which would keep its clips from joining.
CONTROLS = (*(name for name in STYLE if name not in ("freeze", "variation")), "seed")
# Engines draw straight lines between samples. With fewer in a stride, planted feet slip.
SAMPLES_A_STRIDE = 30


def export_gait_set(
    armature: bpy.types.Object,
    filepath: str | os.PathLike[str],
    *,
    engine: str | None = None,
    in_place: bool = False,
    gaits: Iterable[str] | Mapping[str, float | None] | None = None,
    controls: Mapping[str, float] | None = None,
    samples_per_frame: int | None = None,
) -> ExportResult:
    """Write idle, loops, starts, stops, turns, backing and a jump. See docs/export.md."""
    return finish(export_gait_set_steps(**locals()))


def export_gait_set_steps(
    armature: bpy.types.Object,
    filepath: str | os.PathLike[str],
    *,
    engine: str | None = None,
    in_place: bool = False,
    gaits: Iterable[str] | Mapping[str, float | None] | None = None,
    controls: Mapping[str, float] | None = None,
    samples_per_frame: int | None = None,
) -> Work[ExportResult]:
    """`export_gait_set`, yielding its progress."""
    require_armature(armature)
    path, preset = require_path(filepath), require_engine(engine)
    if path.suffix.lower() not in SUFFIXES:
        raise FootfallError(f"A {path.suffix} holds one clip. Use one of: {' '.join(SUFFIXES)}")
    manner, samples = _controls(controls), require_samples(samples_per_frame)
    mapped, fps = read_armature(armature), preset.fps or frames_per_second(bpy.context.scene)
    rig, speeds = mapped.rig, _speeds(gaits, mapped.rig, armature.name)
    paces = plan_paces(rig, speeds, manner, fps)
    samples = samples or _enough_samples(paces, fps)
    directed = main_gaits(rig) if gaits is None else list(speeds)
    jobs = list(GaitSet(rig, paces, directed, manner, fps, samples).jobs())
    subject = read_subject(armature, mapped, world_matrix(armature), preset, path.suffix.lower())

    pieces, motions, roots, warnings = [], list[Motion](), [], dict[object, Notice]()
    json_path = path.with_suffix(".json")
    with whole_file(json_path) as partial_json, whole_file(path) as partial:
        with understudy(armature) as player:
            for done, job in enumerate(jobs):
                marks = (done + np.array([0, 0.3, 1])) * 0.85 / len(jobs)
                piece: Piece = yield from stage(job(), *marks[:2])
                require_modest(subject, sum(len(m.turns) for m in motions) + len(piece.clip.turns))
                root = _root_of(piece.clip, subject, mapped)
                work = _performed(piece, root, subject, mapped, player, in_place=bool(in_place))
                motion, notices = yield from stage(work, *marks[1:])
                pieces.append(piece)
                motions.append(motion)
                roots.append(root)
                for notice in (*piece.warnings, *notices):  # the first of each kind stands for all
                    warnings.setdefault(notice.code, notice)
        result = write_motions(partial, subject, motions, fps * samples, preset)
        text = manifest.as_text(
            list(map(manifest.describe_clip, pieces, roots, result.clips)),
            file=path.name,
            character=armature.name,
            kind=rig.map.kind,
            root=subject.skeleton.names[0],
            feet={leg: roles["foot"] for leg, roles in rig.map.leg_roles.items()},
            in_place=bool(in_place),
            samples_per_s=round(fps * samples, 6),
        )
        partial_json.write_text(text, encoding="utf-8")
    return replace(result, files=(path, json_path), warnings=(*warnings.values(), *result.warnings))


def _performed(
    piece: Piece,
    root: Shift,
    subject: Subject,
    mapped: MappedArmature,
    player: Understudy,
    *,
    in_place: bool,
) -> Work[tuple[Motion, tuple[Notice, ...]]]:
    """As Generate Gait would key it, and Blender then play it."""
    keying = yield from stage(channels_for(subject.armature, mapped, piece.clip), 0, 0.5)
    baked = yield from stage(player.perform(subject, keying.channels), 0.5, 1)
    name, loops = piece.label.name, piece.label.after is None
    motion = rooted(subject, baked, root, name, loops=loops, in_place=in_place, from_rest=False)
    return motion, keying.warnings + baked.warnings


def _root_of(clip: Clip, subject: Subject, mapped: MappedArmature) -> Shift:
    to_file = subject.from_armature @ np.linalg.inv(mapped.from_armature)
    rest_m = transformed(np.linalg.inv(to_file), subject.skeleton.heads_m[0])
    place_m = clip.travel_m + rotate(about(Z, clip.heading_rad), rest_m)
    return Shift(transformed(to_file, place_m), clip.heading_rad)


def _enough_samples(paces: list[Pace], fps: float) -> int:
    shortest = fps * min(pace.direction.duration_s for pace in paces)
    return min(math.ceil(SAMPLES_A_STRIDE / shortest - 1e-6), MOST_SAMPLES_A_FRAME)


def _speeds(gaits: Any, rig: Rig, owner: str) -> dict[str, float | None]:
    if gaits is None:
        return dict.fromkeys(every_gait(rig))
    if isinstance(gaits, str | bytes) or not isinstance(gaits, Iterable):
        raise FootfallError(
            "gaits must be a list such as ['walk', 'run'], or a speed by gait such as "
            f"{{'walk': 1.2}}, not {brief(gaits)}."
        )
    speeds = {}
    for name in gaits:
        require_gait(name if isinstance(name, str) else brief(name), rig.map.kind, owner)
        speed = gaits[name] if isinstance(gaits, Mapping) else None
        speeds[name] = None if speed is None else require_number(f"The {name}'s speed", speed, 0.01)
    if not speeds or "auto" in speeds:
        raise FootfallError(f"Name the gaits of the set, from: {', '.join(every_gait(rig))}.")
    return speeds


def _controls(controls: Any) -> Controls:
    if not isinstance(controls, Mapping | None):
        raise FootfallError(f"controls must be like {{'bounce': 1.5}}, not {brief(controls)}.")
    for name in controls or ():
        if name not in CONTROLS:
            raise FootfallError(
                f"A gait set has no control {brief(name)}.{did_you_mean(str(name), CONTROLS)} "
                f"Choose from: {', '.join(CONTROLS)}."
            )
    return Controls(**(controls or {}))
