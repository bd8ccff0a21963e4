"""`make demo`: the three characters side by side, as a .blend and a movie.

python -m footfall.batch.demo FOLDER
"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import bpy

from .. import api
from ..scene import files, render, stage
from ..scene.whole_file import whole_file
from .terminal import blender_silenced, with_progress


class Shot(NamedTuple):
    speed_m_s: float  # one speed for all three keeps them in the picture
    gaits: dict[str, str]
    view: str


# Nearly in file, so that no one hides another's feet. The camera follows the first.
PLACES_M = {"lion": (0.0, 0.0), "horse": (-0.4, 3.0), "human": (-0.6, -2.1)}
SHOTS = (
    Shot(1.35, {"lion": "walk", "horse": "walk", "human": "walk"}, "three-quarter"),
    Shot(3.2, {"lion": "trot", "horse": "trot", "human": "run"}, "side"),
    Shot(5.5, {"lion": "gallop", "horse": "canter", "human": "run"}, "three-quarter"),
)
SAVED_SHOT = SHOTS[1]
FRAMES = (1, 56)
SAVED_FRAMES = (1, 240)
SIZE = (1024, 400)


def arrange(cast: dict[str, bpy.types.Object], shot: Shot) -> None:
    for species, armature in cast.items():
        api.generate_gait(armature, shot.gaits[species], speed=shot.speed_m_s)
    stage.add_camera(list(cast.values()), shot.view)


def make_demo(folder: Path, size: tuple[int, int] = SIZE, frames: tuple[int, int] = FRAMES) -> None:
    files.new_file()
    scene = bpy.context.scene
    cast = {species: api.add_character(species) for species in PLACES_M}
    for species, armature in cast.items():
        armature.location.xy = PLACES_M[species]
    stage.build(list(cast.values()))
    render.set_size(scene, size)

    scene.frame_start, scene.frame_end = SAVED_FRAMES
    arrange(cast, SAVED_SHOT)
    stage.look_through_camera()
    with whole_file(folder / "demo.blend") as path:
        files.save_blend(path)

    scene.frame_start, scene.frame_end = frames
    shots = [partial(arrange, cast, shot) for shot in SHOTS]
    with whole_file(folder / "demo.mp4") as path:
        with_progress("Rendering", render.render_movie(path, shots))


if __name__ == "__main__":
    out = Path(sys.argv[1])
    with blender_silenced():
        make_demo(out)
    print(f"Wrote {out / 'demo.blend'} and {out / 'demo.mp4'}")
