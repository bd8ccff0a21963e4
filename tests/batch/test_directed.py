"""`footfall generate` on paths and terrain, and the demo's directed shots."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view

from footfall import api
from footfall.batch import demo_shots
from footfall.batch.demo import make_shot
from footfall.batch.landscape import add_terrain
from footfall.scene import camera, files
from footfall.scene import guide as guides


def assert_in_view(armature, frames):
    scene = bpy.context.scene
    for frame in frames:
        scene.frame_set(frame)
        joints = [armature.matrix_world @ bone.tail for bone in armature.pose.bones]
        seen = np.array([world_to_camera_view(scene, scene.camera, joint)[:2] for joint in joints])
        assert 0 < seen.min() < seen.max() < 1, frame


def test_points_and_keys_direct_a_new_character_and_its_camera(run):
    line = "generate human --gait 1=walk,60=run --start standing --end standing --arrive 130"
    status, _, errors = run(
        line, "--path", "-3,0 -3,-4 0,-7 4,-7", "--lean", "1=1,9=0", "-o", "a.blend"
    )
    assert status == 0, errors
    files.open_blend(Path("a.blend"))
    human, scene = bpy.data.objects["Human"], bpy.context.scene
    assert scene.frame_end == 154
    assert_in_view(human, (1, 70, 154))
    assert human.pose.bones["root"].head[:2] == pytest.approx((4, -7), abs=0.1)


@pytest.fixture
def hillside(scene):
    """A human's guide up a slope, with a bank between it and a camera at its side."""
    scene.frame_end = 36
    human = api.add_character("human")

    def heights(x, y):
        return -0.2 * y + 1.5 * np.exp(-((x - 3) ** 2) * 2)

    terrain = add_terrain(heights, np.array(((-4, 8), (-8, 4))), demo_shots.GRASS)
    return human, guides.add_guide(human), terrain


def test_a_files_guide_and_ground_are_named(run, hillside):
    files.save_blend(Path("hill.blend").resolve())
    line = "generate hill.blend --ground Terrain --look-at -4,-9,2 --speed 1=1,36=1.5"
    assert run(line, "--path", "Human Guide", "-o", "up.blend")[0] == 0
    assert run("check up.blend --ground Terrain --frames 20 30")[0] == 0
    assert run(line, "--size", "64x48", "-o", "up.png")[0] == 0
    sheet = bpy.data.images.load(str(Path("up.png").resolve()))
    cells = np.reshape(sheet.pixels[:], (3, 48, 4, 64, 4)).swapaxes(1, 2).reshape(12, -1, 4)
    is_turf = cells[..., 1] > 1.05 * cells[..., [0, 2]].max(axis=-1)
    assert (is_turf.mean(axis=1) > 0.3).all() and (is_turf.mean(axis=1) < 0.99).all()


def test_the_camera_climbs_and_sees_over_a_bank(hillside, scene):
    human, guide, terrain = hillside
    api.generate_gait(human, path=guide, ground=terrain)
    following = camera.add_camera([human], "side", wide=True)
    camera.steady(following, human, camera.read_course(human, range(1, 37)), terrain)
    assert_in_view(human, (1, 18, 36))
    eye, ankle = following.matrix_world.translation, human.pose.bones["root"].head.copy()
    ankle.z += 0.2
    assert not terrain.ray_cast(eye, ankle - eye, distance=(ankle - eye).length)[0]


@pytest.mark.parametrize("name", demo_shots.SHOTS)
def test_a_demo_shot_warns_of_nothing_and_opens_ready_to_edit(extension, name, tmp_path, capfd):
    make_shot(tmp_path, name, size=(64, 36), every=200)
    assert "warning" not in capfd.readouterr().err
    assert bpy.data.movieclips.load(str(tmp_path / f"{name}.mp4")).frame_duration == 2
    files.open_blend(tmp_path / f"{name}.blend")
    armature = bpy.data.objects[name.title()]
    assert armature.footfall.live
    assert armature.footfall.path == bpy.context.active_object
    assert_in_view(armature, range(1, bpy.context.scene.frame_end, 40))
