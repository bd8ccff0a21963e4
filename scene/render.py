"""Render the scene's camera to a movie or a filmstrip. Each job yields its progress, 0 to 1."""

from __future__ import annotations

import ctypes
import math
import shutil
import sys
import tempfile
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

import bpy
import numpy as np

from ..rigs.arrays import Floats
from .versions import set_render_format

SHEET_COLUMNS, SHEET_ROWS = 4, 3


def set_size(scene: bpy.types.Scene, size_px: Sequence[int]) -> None:
    scene.render.resolution_x, scene.render.resolution_y = size_px
    scene.render.resolution_percentage = 100


def playback_frames(scene: bpy.types.Scene) -> range:
    if scene.use_preview_range:
        return range(scene.frame_preview_start, scene.frame_preview_end + 1)
    return range(scene.frame_start, scene.frame_end + 1)


def render_movie(
    path: Path, shots: Sequence[Callable[[], None]] = (lambda: None,), every: int = 1
) -> Generator[float, None, None]:
    """H.264 of the scene's range, once for each shot: a function that first arranges the scene.

    Stills come first, because an animation render can neither yield nor be interrupted.
    """
    require_graphics()
    scene = bpy.context.scene
    frames = playback_frames(scene)[::every]
    with tempfile.TemporaryDirectory() as folder:
        stills: list[Path] = []
        for arrange in shots:
            arrange()
            for frame in frames:
                yield len(stills) / (len(shots) * len(frames))
                stills.append(Path(folder, f"{len(stills)}.png"))
                _render_still(scene, frame, stills[-1])
        settings, movie = scene.render, Path(folder, "movie.mp4")
        size_px = settings.resolution_x, settings.resolution_y
        encode(stills, size_px, (settings.fps, settings.fps_base), movie)
        shutil.copyfile(movie, path)


def filmstrip_frames(first: float, span: float) -> list[float]:
    count = SHEET_COLUMNS * SHEET_ROWS
    return [first + span * index / count for index in range(count)]


def render_poses(frames: Sequence[float]) -> Generator[float, None, Floats]:
    """Pixels (poses, rows from the bottom, columns, 4)."""
    require_graphics()
    scene = bpy.context.scene
    shape = len(frames), scene.render.resolution_y, scene.render.resolution_x, 4
    cells = np.empty(shape, np.float32)
    with tempfile.TemporaryDirectory() as folder:
        still = Path(folder, "pose.png")
        for index, frame in enumerate(frames):
            yield index / len(frames)
            _render_still(scene, frame, still)
            image = bpy.data.images.load(str(still))
            image.pixels.foreach_get(cells[index].ravel())
            bpy.data.images.remove(image)
    return cells


def render_filmstrip(path: Path, first: float, span: float) -> Generator[float, None, None]:
    """Twelve evenly spaced poses from `span` frames, in reading order, on one PNG."""
    cells = yield from render_poses(filmstrip_frames(first, span))
    height, width = cells.shape[1:3]
    cells[:, [0, -1]] = cells[:, :, [0, -1]] = 1.0  # a white rule between the poses
    # Blender's images start at the bottom.
    rows = cells.reshape(SHEET_ROWS, SHEET_COLUMNS, height, width, 4)[::-1]
    sheet = bpy.data.images.new("Filmstrip", SHEET_COLUMNS * width, SHEET_ROWS * height)
    sheet.pixels.foreach_set(rows.swapaxes(1, 2).ravel())
    sheet.save(filepath=str(path))
    bpy.data.images.remove(sheet)


def require_graphics() -> None:
    """Without EGL, Blender would abort the process at the first frame."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL("libEGL.so.1")
        except OSError:
            raise RuntimeError(
                "Rendering needs libEGL. On Debian or Ubuntu, run: sudo apt-get install libegl1"
            ) from None


def _render_still(scene: bpy.types.Scene, frame: float, path: Path) -> None:
    set_render_format(scene, "PNG")
    scene.render.image_settings.compression = 0  # it is read back at once
    scene.frame_set(math.floor(frame), subframe=frame % 1)
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path), scene=scene)


def encode(stills: list[Path], size_px: Sequence[int], fps: Sequence[float], movie: Path) -> None:
    """Join one folder's stills in a scene of their own. `fps` is a rate and its base."""
    scene = bpy.data.scenes.new("Encode")
    render = scene.render
    strip = scene.sequence_editor_create().strips.new_image("Stills", str(stills[0]), 1, 1)
    for still in stills[1:]:
        strip.elements.append(still.name)
    scene.frame_start, scene.frame_end = 1, len(stills)
    set_size(scene, size_px)
    render.fps, render.fps_base = fps
    scene.view_settings.view_transform = "Standard"
    set_render_format(scene, "FFMPEG")
    render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
    render.ffmpeg.constant_rate_factor = "HIGH"
    render.filepath, render.dither_intensity = str(movie), 0
    bpy.ops.render.render(animation=True, scene=scene.name)
    bpy.data.scenes.remove(scene)
