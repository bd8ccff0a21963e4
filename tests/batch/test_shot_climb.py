"""A climb in a shot."""

import inspect

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view

from footfall import api
from footfall.batch.shots import keys
from footfall.batch.shots.reading import read_shot

HUMAN = 'species = "human"\n'


def test_a_shot_has_every_keyword():
    assert set(inspect.signature(api.add_wall).parameters) == set(keys.WALL)
    assert set(inspect.signature(api.climb).parameters) <= {"armature", "holds", *keys.WITH_CLIMB}


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("climb = true\ngait = 'run'", "cannot have gait"),
        ("climb = {}\npath = [[0, 0], [0, -8]]", "cannot have path"),
        ("climb = true\ntasks = 'wait 1'", "cannot have tasks"),
        ("climb = true\ndynamic_walk = true", "cannot have dynamic_walk"),
        ("climb = true\ncount = 3", "cannot have count"),
        ("climb = 'Holds'", "climb needs a scene"),
        ("climb = 'true'", "Leave out the quotes"),
        ("climb = 4", "climb must be true, a wall"),
        ("climb = { height = 4 }", "Did you mean 'height_m'"),
        ("climb = { height_m = 100 }", "height_m must be"),
        ("climb = { first_frame = 5 }", "under [[character]]"),
        ("height_m = 4", "under [character.climb]"),
    ],
)
def test_a_shot_is_refused(run, shot, lines, said):
    status, _, err = run("render", shot(character=HUMAN + lines))
    assert (status, said in err) == (2, True), err


def test_climb_false_is_an_ordinary_gait(shot):
    read = read_shot(shot(top="", character=f"{HUMAN}climb = false\ngait = 'run'"))
    assert read.frames and not read.characters[0].climbs


def test_the_camera_rises_behind_the_climber_on_a_lit_wall(render, shot, pixels, tmp_path):
    lines = "heading = 70\nlocation = [3, 2]\nfirst_frame = 5\nclimb = { height_m = 2.4 }"
    status, (report,), _ = render(shot(top="", character=HUMAN + lines), "--check")
    assert (status, "starts_at_wall" in str(report["warnings"])) == (0, False)
    bpy.ops.wm.open_mainfile(filepath=report["baked"])
    scene, human, wall = bpy.context.scene, bpy.data.objects["Human"], bpy.data.objects["Wall"]
    assert tuple(human.animation_data.action.frame_range) == (5, scene.frame_end)
    heights = []
    for frame in range(1, scene.frame_end, 12):
        scene.frame_set(frame)
        aside, out, up = wall.matrix_world.inverted() @ scene.camera.matrix_world.translation
        assert out > abs(aside) > 1
        heights.append(up)
        for bone in (bone for bone in human.pose.bones if bone.parent):
            seen = world_to_camera_view(scene, scene.camera, human.matrix_world @ bone.head)
            assert 0 < seen.x < 1 and 0 < seen.y < 1, (frame, bone.name)
    assert heights[-1] > heights[0] + 0.1

    for obj in scene.objects:
        obj.hide_render = obj != wall
    scene.render.filepath = str(tmp_path / "wall.png")
    bpy.ops.render.render(write_still=True)
    colour = pixels(tmp_path / "wall.png")[18, 32, :3]
    assert colour.min() > max(0.6, 0.9 * colour.max())


def test_a_partial_climb_of_the_scenes_holds_is_a_warning(scene, render, shot, tmp_path):
    holds = api.add_wall(height_m=2.4)
    holds.objects["Top Hold"].location.z += 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "gym.blend"))
    top = 'scene = "gym.blend"\nframes = [1, 2]'
    path = shot(top=top, character=f"{HUMAN}climb = 'holds'", render="engine = 'workbench'")
    status, (report,), _ = render(path)
    said = {warning["code"]: warning["message"] for warning in report["warnings"]}
    assert (status, "Top Hold" in said["partial_climb"], "cut_short" in said) == (0, True, True)
