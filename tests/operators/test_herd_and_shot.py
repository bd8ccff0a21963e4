"""The Herd panel's operators, and Save Shot."""

import tomllib

import bpy
import pytest

from footfall import api
from footfall.batch.cli import main
from footfall.operators.settings import stored_keywords
from footfall.scene.ownership import likeness

pytestmark = pytest.mark.usefixtures("extension")


def activate(name):
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


def keys():
    armatures = (obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    return {a.name: likeness(a.animation_data.action) for a in armatures}


def test_a_herd_moves_as_the_panel_says_and_its_animals_have_no_settings(scene):
    scene.frame_end = 48
    settings = api.add_character("lion").footfall
    settings.gait, settings.live, settings.herd_count = "trot", True, 4
    assert not bpy.ops.footfall.reseed_animal.poll()
    assert bpy.ops.footfall.generate_herd(from_panel=True) == {"FINISHED"}
    assert not settings.live
    follower = scene.objects["Lion 004"]
    assert api.check_motion(follower).duty["LH"] < 0.55
    assert (follower.footfall.live, follower.footfall.gait) == (False, "auto")

    before = keys()
    activate("Lion 002 Body")
    bpy.ops.footfall.reseed_animal()
    activate("Lion 003")
    bpy.ops.footfall.remove_animal()
    after = keys()
    assert {name for name in before if before[name] != after.get(name)} == {"Lion 002", "Lion 003"}
    assert "Lion 003 Body" not in scene.objects
    with pytest.raises(RuntimeError, match="leads the herd"):
        bpy.ops.footfall.remove_animal()
    activate("Lion 004")
    bpy.ops.footfall.generate_herd(from_panel=True)
    assert keys() == after


def test_a_saved_shot_bakes_to_just_what_the_scene_played(scene, tmp_path):
    scene.frame_end, scene.render.engine = 30, "BLENDER_WORKBENCH"
    scene.render.resolution_percentage = 4
    lion = api.add_character("lion", name='Léo "the" \\ King')
    bpy.ops.footfall.add_guide()
    lion.footfall.crouch, lion.footfall.variation, lion.footfall.seed = 0.3, 0.5, 4
    api.generate_gait(lion, **stored_keywords(lion))
    api.add_character("horse")
    bpy.ops.footfall.generate_gait(gait="trot")  # which the panel's settings do not say
    api.add_character("human")
    bpy.ops.footfall.generate_herd(count=4, gait="run", path="0,0 3,-20", width_m=3)
    activate("Human 002")
    bpy.ops.footfall.reseed_animal()
    activate("Human 003")
    bpy.ops.footfall.remove_animal()
    played, name = keys(), lion.name

    for _ in range(2):
        assert bpy.ops.footfall.save_shot(filepath=str(tmp_path / "my shot")) == {"FINISHED"}
    assert not bpy.data.filepath and keys() == played
    path = tmp_path / "my shot.toml"
    cast = {one["object"]: one for one in tomllib.loads(path.read_text("utf-8"))["character"]}
    assert cast["Horse"] == {"object": "Horse", "generate": False}
    assert (cast[name]["crouch"], cast["Human"]["count"]) == (0.3, 4)
    assert (cast["Human"]["gait"], cast["Human"]["path"]) == ("run", [[0, 0], [3, -20]])
    assert main(["render", str(path), "--check"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out/my shot_baked.blend"))
    assert keys() == played


def test_save_shot_keeps_another_file_of_its_copys_name(scene, tmp_path):
    (tmp_path / "a_scene.blend").write_text("theirs")
    with pytest.raises(RuntimeError, match="is there already"):
        bpy.ops.footfall.save_shot(filepath=str(tmp_path / "a.toml"))
    assert (tmp_path / "a_scene.blend").read_text() == "theirs" and not (
        tmp_path / "a.toml"
    ).exists()
