"""`footfall sheet`: characters down the page and gaits across it, on one contact sheet."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import bpy

from .. import api
from ..cpg.gaits import gait_names
from ..errors import FootfallError
from ..progress import Work, stage
from ..rigs.arrays import Floats
from ..rigs.species import SPECIES
from ..scene import camera, files, render
from ..scene import stage as set_dressing
from ..scene.canvas import Canvas, shortened
from ..scene.family import to_life_size
from ..scene.units import frames_per_second
from .jobs import ledger
from .source import load_character, require_character
from .terminal import blender_silenced, warn, with_progress

POSE_SIZE = (240, 180)
GALLOP_ROOM = 0.88  # on the lens, for a tail that streams out
MOST_PIXELS = 50_000_000
CAPTION_PX, GAP_PX, LETTER_PX = 26, 10, 14
INK, FAINT = (0.1, 0.1, 0.1), (0.55, 0.55, 0.55)
USUAL = {"quadruped": ("walk", "trot", "gallop"), "biped": ("walk", "run")}


def run(arguments: Namespace) -> bool:
    output: Path = arguments.output.absolute()
    for source in arguments.characters:
        require_character(source)
    width, height = arguments.size or POSE_SIZE
    columns = len(arguments.gaits or USUAL["quadruped"])
    cell = arguments.poses * width + GAP_PX, height + CAPTION_PX
    size = columns * cell[0] + GAP_PX, len(arguments.characters) * cell[1] + GAP_PX
    if size[0] * size[1] > MOST_PIXELS:
        raise FootfallError(
            "That sheet would be {:,} by {:,} pixels, over the limit of 50 million. "
            "Use fewer poses or a smaller --size.".format(*size)
        )
    ledger.require_ours([output], arguments.force)
    with ledger.partial_of(output, keep_suffix=True) as partial, blender_silenced():
        canvas = Canvas(*size)
        with_progress("Rendering", _draw(canvas, cell, arguments))
        canvas.save(partial)
        ledger.publish(partial, output, "", arguments.force)
    print(f"{arguments.output}: {len(arguments.characters)} by {columns}")
    return True


def _draw(canvas: Canvas, cell: tuple[int, int], arguments: Namespace) -> Work[None]:
    sources, (width, height) = arguments.characters, cell
    for row, source in enumerate(sources):
        armature = _on_set(source, arguments.size or POSE_SIZE, arguments.view)
        kind, name = api.map_rig(armature).kind, Path(source).stem
        gaits = arguments.gaits or dict.fromkeys(USUAL[kind])
        for column, (gait, speed) in enumerate(gaits.items()):
            x, y = GAP_PX + column * width, GAP_PX + (len(sources) - 1 - row) * height
            title, ink = f"{name}: {gait.replace('_', ' ')}", INK
            if gait in gait_names(kind):
                span = ((row + done / len(gaits)) / len(sources) for done in (column, column + 1))
                poses, figures = yield from stage(_stride(armature, gait, speed, arguments), *span)
                _paste(canvas, poses, x, y)
            else:
                figures, ink = f"not for a {kind}", FAINT
            caption = shortened(f"{title}, {figures}", LETTER_PX, width - GAP_PX)
            canvas.text(caption, x, y + height - CAPTION_PX + 6, LETTER_PX, ink)


def _on_set(source: str, size: Sequence[int], view: str) -> bpy.types.Object:
    if source.lower() in SPECIES:
        files.new_file()
        armature = api.add_character(source.lower())
    else:
        armature = load_character(Path(source), None, None, "a file for each")
        to_life_size(armature)
    render.set_size(bpy.context.scene, size)
    set_dressing.build([armature])
    camera.add_camera([armature], view).data.lens *= GALLOP_ROOM
    return armature


def _stride(
    armature: bpy.types.Object, gait: str, speed: float | None, arguments: Namespace
) -> Work[tuple[Floats, str]]:
    fps = frames_per_second(bpy.context.scene)
    result = api.generate_gait(armature, gait, speed=speed, frames=(1, round(6 * fps)))
    for warning in result.warnings:
        warn(f"{armature.name}, {gait}: {warning.message}")
    stride, count = min(result.stride_s, 6) * fps, arguments.poses
    poses = yield from render.render_poses([1 + stride * pose / count for pose in range(count)])
    return poses, f"{result.speed_m_s:.1f} m/s, a stride of {result.stride_m:.2f} m"


def _paste(canvas: Canvas, poses: Floats, x: int, y: int) -> None:
    height, width = poses.shape[1:3]
    for index, pose in enumerate(poses):
        canvas.pixels[y : y + height, x + index * width :][:, : width - 1] = pose[:, :-1]
