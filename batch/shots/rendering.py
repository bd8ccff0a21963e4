"""The tasks that render a baked file's frames, and join them into a movie."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import bpy

from ...scene import files, render, render_settings
from ...scene.versions import render_animation
from ..jobs import ledger
from ..jobs.child import abort, pulse
from .shot import Outputs

WARM_UP_PX = (16, 16)


def render_frames(outputs: Outputs, picture: str, frames: Sequence[int], force: bool) -> list[str]:
    """Those that are not there yet, so that a retry repeats nothing. Returns warnings."""
    missing = [frame for frame in frames if not ledger.is_current(outputs.still(frame), picture)]
    if not missing:
        return []
    with tempfile.TemporaryDirectory() as folder:
        scene, warnings = _open(outputs, picture, Path(folder))
        delivered = set()

        def deliver(written: bpy.types.Scene, *_: object) -> None:
            try:
                frame = written.frame_current
                still = Path(scene.render.frame_path(frame=frame))
                _require_baked(outputs, picture)
                ledger.publish_copy(still, outputs.still(frame), picture, force)
                still.unlink()
                delivered.add(frame)
                pulse(delivered=True)
            except Exception as error:
                abort(error)

        # One animation render for each run of frames costs less than a still for each frame.
        bpy.app.handlers.render_write.append(deliver)
        for _, group in groupby(enumerate(missing), lambda pair: pair[1] - pair[0]):
            run = [frame for _, frame in group]
            render_animation(scene, run[0], run[-1])
            if lost := set(run) - delivered:
                raise RuntimeError(f"Blender did not render frame {min(lost)}.")
    return warnings


def try_frame(outputs: Outputs, picture: str, frame: int, force: bool) -> tuple[float, list[str]]:
    """Render one frame, and keep it if it is missing. Returns its seconds, and warnings."""
    with tempfile.TemporaryDirectory() as folder:
        scene, warnings = _open(outputs, picture, Path(folder))
        # Shaders are compiled once for a whole run, and are no part of a frame's time.
        settings = scene.render
        size = settings.resolution_x, settings.resolution_y, settings.resolution_percentage
        render.set_size(scene, WARM_UP_PX)
        render_animation(scene, frame, frame)
        settings.resolution_x, settings.resolution_y, settings.resolution_percentage = size
        pulse()
        started = time.monotonic()
        render_animation(scene, frame, frame)
        seconds = time.monotonic() - started
        if not ledger.is_current(outputs.still(frame), picture):
            still = Path(settings.frame_path(frame=frame))
            ledger.publish_copy(still, outputs.still(frame), picture, force)
    return seconds, warnings


def join_movie(outputs: Outputs, facts: ledger.Receipt, force: bool) -> None:
    assert outputs.movie
    files.new_file()
    bpy.app.handlers.render_post.append(lambda *_: pulse())
    first, last = facts["frames"]
    stills = [outputs.still(frame) for frame in range(first, last + 1)]
    if lost := next((s for s in stills if not ledger.is_current(s, facts["picture"])), None):
        raise RuntimeError(f"'{lost}' was changed or removed before the movie could be made.")
    with tempfile.TemporaryDirectory() as folder:
        movie = Path(folder, "movie.mp4")
        render.encode(stills, facts["size"], facts["fps"], movie)
        ledger.publish_copy(movie, outputs.movie, facts["picture"], force)


def _require_baked(outputs: Outputs, picture: str) -> None:
    receipt = ledger.receipt_of(outputs.baked)
    if receipt is None or receipt["picture"] != picture:
        raise RuntimeError(
            f"'{outputs.baked}' is not as this run baked it. Another run has replaced it, or this "
            "machine does not share that folder."
        )


def _open(outputs: Outputs, picture: str, folder: Path) -> tuple[bpy.types.Scene, list[str]]:
    _require_baked(outputs, picture)
    files.open_blend(outputs.baked)
    scene = bpy.context.scene
    if scene.render.engine != "CYCLES":
        render.require_graphics()
    render_settings.set_stills(scene, str(folder / f"####{outputs.stills.suffix}"))
    pulse()
    return scene, [*render_settings.confine(), *render_settings.find_device(scene)]
