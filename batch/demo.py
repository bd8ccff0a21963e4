"""`make demo`: three characters side by side, a horse's run and a lion's hunt, as files and movies.

python -m footfall.batch.demo FOLDER
"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from .. import api, register, unregister
from ..scene import camera, files, render, stage
from ..scene.shadows import add_shadows
from ..scene.whole_file import whole_file
from . import demo_shots
from .terminal import blender_silenced, warn, with_progress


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
SIZE, SHOT_SIZE = (1024, 400), (640, 360)


def arrange(cast: dict[str, bpy.types.Object], shot: Shot) -> None:
    for species, armature in cast.items():
        api.generate_gait(armature, shot.gaits[species], speed=shot.speed_m_s)
    camera.add_camera(list(cast.values()), shot.view)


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
    camera.look_through_camera()
    with whole_file(folder / "demo.blend") as path:
        files.save_blend(path)

    scene.frame_start, scene.frame_end = frames
    shots = [partial(arrange, cast, shot) for shot in SHOTS]
    with whole_file(folder / "demo.mp4") as path:
        with_progress("Rendering", render.render_movie(path, shots))


def make_shot(folder: Path, name: str, size: tuple[int, int] = SHOT_SIZE, every: int = 1) -> None:
    """With Footfall registered, so that the saved file's panel is filled in."""
    files.new_file()
    scene, shot = bpy.context.scene, demo_shots.SHOTS[name]()
    armature, ground = shot.armature, shot.keywords["ground"]
    files.set_range(scene, 1, shot.last_frame)
    for warning in api.generate_gait(armature, **shot.keywords).warnings:
        warn(warning.message)
    _fill_panel(armature.footfall, shot.keywords)
    add_shadows(stage.skins(armature), stage.surfaces_of(ground), demo_shots.SHADOW)
    stage.light(scene)
    render.set_size(scene, size)
    following = camera.add_camera([armature], shot.view, wide=True)
    camera.look_through_camera()
    files.select_only([shot.keywords["path"]])
    with whole_file(folder / f"{name}.blend") as path:
        files.save_blend(path)

    course = camera.read_course(armature, render.playback_frames(scene)[::every])
    camera.steady(following, armature, course, ground)
    with whole_file(folder / f"{name}.mp4") as path:
        with_progress(f"Rendering the {name}", render.render_movie(path, every=every))


def _fill_panel(settings: Any, keywords: dict[str, Any]) -> None:
    for key, value in keywords.items():
        if key == "ground":
            settings.ground_type = value.id_type
            key = f"ground_{value.id_type.lower()}"
        setattr(settings, key, value)
    settings.live = True


def main(folder: Path) -> None:
    register()
    try:
        with blender_silenced():
            make_demo(folder)
            for name in demo_shots.SHOTS:
                make_shot(folder, name)
    finally:
        unregister()
    print(
        f"Wrote a .blend and an .mp4 to {folder} for each of: demo, {', '.join(demo_shots.SHOTS)}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
