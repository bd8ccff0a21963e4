"""`footfall render`: what it makes of a shot, and of a supplied scene."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from footfall import api
from footfall.scene.actions import fcurves
from footfall.scene.stage import rest_points, skins

PLAIN_RENDER = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.render.render(animation=True)
assert "footfall" not in sys.modules
"""


def opened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def paint(path, colour):
    image = bpy.data.images.new("Paint", 2, 2)
    image.pixels = [*colour, 1] * 4
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


@pytest.fixture
def studio(scene, tmp_path):
    """A saved scene: a rig, a camera, and a floor from a library, with a texture beside that."""
    (tmp_path / "lib").mkdir()
    paint(tmp_path / "lib/floor.png", (1, 0, 0))
    bpy.ops.mesh.primitive_plane_add(size=40)
    material = bpy.data.materials.new("Floor")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(str(tmp_path / "lib/floor.png"))
    material.node_tree.nodes.active = texture
    bpy.context.object.data.materials.append(material)
    save(tmp_path / "lib/floor.blend")
    bpy.ops.file.make_paths_relative()
    bpy.ops.wm.save_mainfile()

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    save(tmp_path / "set.blend")
    with bpy.data.libraries.load(str(tmp_path / "lib/floor.blend"), link=True, relative=True) as (
        _,
        to,
    ):
        to.objects = ["Plane"]
    scene.collection.objects.link(to.objects[0])
    api.add_character("human", name="Héro")
    bpy.ops.object.camera_add(location=(7, 0, 3), rotation=(1.2, 0, 1.57))
    scene.camera, scene.frame_end = bpy.context.object, 2
    scene.render.engine, scene.display.shading.color_type = "BLENDER_WORKBENCH", "TEXTURE"
    bpy.ops.wm.save_mainfile()
    return scene


@pytest.fixture
def in_studio(shot):
    return lambda render="": shot(
        top='scene = "set.blend"', character='object = "héro"\nground = "plane"', render=render
    )


def test_the_baked_file_renders_the_same_frames_without_footfall(shot, render, pixels, tmp_path):
    status, (report,), _ = render(shot(render='output = "a {b} é/walk.##.png"'))
    assert (status, report["status"], report["rendered"]) == (0, "done", 3)
    farm = tmp_path / "farm"
    farm.mkdir()
    baked = shutil.copy(report["baked"], farm)
    subprocess.run([sys.executable, "-c", PLAIN_RENDER, baked], check=True, timeout=300)
    ours = [pixels(tmp_path / f"a {{b}} é/walk.0{frame}.png") for frame in (1, 2, 3)]
    assert not np.array_equal(ours[0], ours[2])
    assert np.array_equal(ours, [pixels(farm / f"walk.0{frame}.png") for frame in (1, 2, 3)])


@pytest.mark.parametrize(("engine", "suffix"), [("cycles", "exr"), ("eevee", "png")])
def test_the_default_set_is_lit_in_each_engine(shot, render, pixels, tmp_path, engine, suffix):
    settings = f'engine = "{engine}"\nsamples = 1\noutput = "lit.{suffix}"\nsize = [32, 18]'
    assert render(shot(top="frames = [5, 5]", render=settings))[0] == 0
    picture = pixels(tmp_path / f"lit_0005.{suffix}")[..., :3]
    assert 0.3 < picture[:4].mean() < 0.9 and picture[-1, 0, 2] > picture[-1, 0, 0]
    assert engine in opened(tmp_path / "shot_baked.blend").render.engine.lower()


def test_a_movie_is_joined_from_frames_that_need_not_be_kept(shot, render, tmp_path):
    path = shot(top='frames = [3, 8]\nfps = "30000/1001"', render='output = "walk.mp4"')
    assert render(path, "--jobs", 2)[0] == 0
    clip = bpy.data.movieclips.load(str(tmp_path / "walk.mp4"))
    assert (clip.frame_duration, clip.size[:], round(clip.fps, 2)) == (6, (64, 36), 29.97)
    (tmp_path / "walk.mp4").unlink()
    report = render(path)[1][0]
    assert (report["status"], report["rendered"], report["kept"]) == ("done", 0, 6)
    shutil.rmtree(tmp_path / "walk_frames")
    assert render(path)[1][0]["status"] == "current"


@pytest.mark.parametrize(
    "cast",
    [
        'species = "lion"\ngait = "gallop"\npath = [[0, 0], [0, -12], [20, -20]]\njumps = [20]',
        'species = "horse"\ngait = "trot"\n[[character]]\nspecies = "human"',
        'species = "horse"\ncount = 6\ngait = "canter"\npath = [[0, 0], [0, -9], [-20, -20]]',
    ],
    ids=["one", "two that part", "a herd"],
)
def test_the_camera_keeps_every_subject_in_the_picture(shot, render, cast):
    scene = opened(render(shot(top="frames = [1, 72]", character=cast), "--check")[1][0]["baked"])
    bodies = [skin for obj in scene.objects if obj.type == "ARMATURE" for skin in skins(obj)]
    for frame in range(1, 73, 4):
        scene.frame_set(frame)
        posed = [body.evaluated_get(bpy.context.evaluated_depsgraph_get()) for body in bodies]
        points = [b.matrix_world @ v.co for b in posed for v in b.data.vertices[:][::40]]
        seen = np.array([world_to_camera_view(scene, scene.camera, point) for point in points])
        assert seen[:, :2].min() > 0 and seen[:, :2].max() < 1 and seen[:, 2].min() > 0
        assert np.ptp(seen[:, :2], axis=0).max() > 0.4


def test_keyed_settings_ground_and_cleaning_reach_the_rig(studio, shot, render):
    keys = (
        'object = "Héro"\nground = "Plane"\nspeed = { 1 = 1, 30 = 1, 50 = 3 }\n'
        'gait = { 1 = "walk", 40 = "run" }\nlocation = [2, 5]\nheading = 90\n'
        '[character.clean]\nmax_world_error_m = 0.002\neffort = "quick"'
    )
    path = shot(top='scene = "set.blend"\nframes = [1, 96]', character=keys)
    scene = opened(render(path, "--check")[1][0]["baked"])
    hero, plane = scene.objects["Héro"], scene.objects["Plane"]
    walking, running = (api.check_motion(hero, ground=plane, frames=f) for f in ((1, 30), (56, 96)))
    assert (walking.speed_m_s, running.speed_m_s) == pytest.approx((1, 3), rel=0.05)
    assert running.duty["L"] < 0.5 and running.slide_m < 0.005
    assert np.mean([len(c.keyframe_points) for c in fcurves(hero.animation_data.action)]) < 30
    scene.frame_set(96)
    x, y, _ = hero.matrix_world @ hero.pose.bones[0].head
    assert x > 9 and y == pytest.approx(5, abs=0.05)


def test_a_supplied_scene_keeps_its_own_settings(studio, in_studio, render, tmp_path):
    settings = {
        "render.engine": "CYCLES",
        "cycles.samples": 3,
        "cycles.device": "GPU",
        "cycles.use_denoising": False,
        "view_settings.view_transform": "Filmic",
        "view_settings.exposure": 0.5,
        "render.use_motion_blur": True,
        "render.motion_blur_shutter": 0.25,
        "render.image_settings.color_depth": "16",
        "render.fps": 50,
    }
    for path, value in settings.items():
        owner, name = path.rsplit(".", 1)
        setattr(studio.path_resolve(owner), name, value)
    bpy.ops.wm.save_mainfile()
    before = (tmp_path / "set.blend").read_bytes()
    status, (report,), _ = render(in_studio())
    assert (status, report["frames"]) == (0, [1, 2])
    assert (tmp_path / "set.blend").read_bytes() == before
    assert (tmp_path / "out/shot_0002.png").read_bytes()[24] == 16
    scene = opened(report["baked"])
    assert {path: scene.path_resolve(path) for path in settings} == settings
    assert scene.camera.location == Vector((7, 0, 3)) and not scene.camera.animation_data


def test_only_a_change_of_input_renders_again(studio, in_studio, render, pixels, tmp_path):
    path, still = in_studio(), tmp_path / "out/shot_0001.png"

    def rendered():
        status, (report,), _ = render(path)
        assert status == 0 and not report["problems"]
        return report["rendered"]

    assert rendered() == 2 and pixels(still)[2, 2, :3].argmax() == 0
    path.write_text(f"# a note\r\n{path.read_text('utf-8').replace('size', 'SIZE')}", "utf-8")
    os.utime(tmp_path / "set.blend")
    (tmp_path / "out/shot_baked.blend").unlink()
    assert rendered() == 0
    paint(tmp_path / "lib/floor.png", (0, 0, 1))
    assert rendered() == 2 and pixels(still)[2, 2, :3].argmax() == 2
    opened(tmp_path / "lib/floor.blend").objects["Plane"].location.z = -0.2
    bpy.ops.wm.save_mainfile()
    assert rendered() == 2
    still.write_bytes(still.read_bytes()[:200])
    assert rendered() == 1
    path = in_studio("samples = 1")
    assert rendered() == 2


def test_check_finds_what_would_spoil_the_night(studio, in_studio, render, tmp_path):
    mark = tmp_path / "ran"
    script = bpy.data.texts.new("start.py")
    script.from_string(f"open({str(mark)!r}, 'w')")
    script.use_module = True
    studio.camera.driver_add(
        "location", 1
    ).driver.expression = f"len(str(open({str(mark)!r}, 'w')))"
    studio.camera.driver_add("location", 2).driver.expression = "3 + frame / 100"
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    mark.unlink(missing_ok=True)
    (tmp_path / "lib/floor.png").unlink()

    status, (report,), err = render(in_studio(), "--check")
    assert (status, report["status"], report["rendered"]) == (1, "checked", 1)
    assert [problem["code"] for problem in report["problems"]] == [
        "missing_texture",
        "blocked_driver",
    ]
    assert str(tmp_path / "lib/floor.png") in err and "location of 'Camera'" in err
    assert report["expected_s"] == pytest.approx(report["frame_s"], abs=0.06) and report["frame_s"]
    assert len(list(tmp_path.glob("out/*.png"))) == 1 and not mark.exists()
    paint(tmp_path / "lib/floor.png", (0, 1, 0))
    report = render(in_studio())[1][0]
    assert (report["rendered"], len(report["problems"])) == (2, 1) and not mark.exists()


def test_the_compositor_writes_no_files_of_its_own(studio, in_studio, render, tmp_path):
    if bpy.app.version < (5, 0):
        studio.use_nodes = True
        tree = studio.node_tree
    else:
        tree = studio.compositing_node_group = bpy.data.node_groups.new(
            "Post", "CompositorNodeTree"
        )
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        tree.nodes.new("NodeGroupOutput")
    layers, writer = map(tree.nodes.new, ("CompositorNodeRLayers", "CompositorNodeOutputFile"))
    if bpy.app.version < (5, 0):
        writer.base_path = str(tmp_path / "passes")
    else:
        writer.directory = str(tmp_path / "passes")
        writer.file_output_items.new("RGBA", "Image")
    tree.links.new(layers.outputs[0], writer.inputs[0])
    bpy.ops.wm.save_mainfile()
    status, _, err = render(in_studio())
    assert status == 0 and "is skipped" in err and not (tmp_path / "passes").exists()


def test_bad_shots_stop_no_other(studio, shot, render, tmp_path):
    (tmp_path / "broken.blend").write_text("not a scene")
    shots = [
        shot("typo", character='speces = "lion"'),
        shot("broken", top='scene = "broken.blend"'),
        shot("nobody", top='scene = "set.blend"', character='object = "Hero"'),
        shot("biped", character='species = "human"\ngait = "canter"'),
        shot("good"),
        shot("twin", render='output = "out/good_####.png"'),
        tmp_path / "absent.toml",
    ]
    status, reports, err = render(*shots, "--jobs", 2)
    assert status == 2 and "Traceback" not in err
    assert [report["status"] == "done" for report in reports] == [*[False] * 4, True, False, False]
    assert "character 1: object: The scene has nothing called 'Hero'. Did you mean 'Héro'?" in err
    assert sorted(path.name[:4] for path in (tmp_path / "out").iterdir()) == [".foo", *["good"] * 4]


def test_other_peoples_files_are_replaced_only_by_force(shot, render, tmp_path):
    path, theirs = shot(), tmp_path / "out/shot_0002.png"
    theirs.parent.mkdir()
    for colour in ((0, 1, 0), (0, 0, 1)):  # never ours, and then ours but painted over
        paint(theirs, colour)
        before = theirs.read_bytes()
        status, _, err = render(path)
        assert status == 2 and "shot_0002.png" in err and "--force" in err
        assert theirs.read_bytes() == before
        assert render(path, "--force")[0] == 0 and theirs.read_bytes() != before


def test_names_stay_text(shot, render, tmp_path):
    name = "../$(touch x); `touch y` {frame} %s #"
    status, (report,), _ = render(shot(character=f"species = 'human'\nname = '{name}'"))
    assert status == 0 and name in opened(report["baked"]).objects
    written = {path.name for path in tmp_path.rglob("*") if ".footfall" not in path.parts}
    assert written == {"shot.toml", "out", "shot_baked.blend", *(f"shot_000{n}.png" for n in "123")}


@pytest.mark.parametrize("suffix", ["glb", "fbx", "blend"])
def test_a_character_comes_from_a_file_into_a_scene_of_other_units(
    scene, run, shot, render, suffix
):
    assert run(f"generate horse --frames 1 2 -o horse.{suffix}")[0] == 0
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.unit_settings.scale_length = 0.01
    save(Path("empty.blend").absolute())
    cast = (
        f'file = "horse.{suffix}"\nspeed = 1.5\n[[character]]\nfile = "horse.{suffix}"\nname = "B"'
    )
    path = shot(
        top='scene = "empty.blend"\nframes = [1, 60]', character=cast, render='engine = "workbench"'
    )
    status, (report,), _ = render(path, "--check")
    scene = opened(report["baked"])
    one, other = sorted(
        (o for o in scene.objects if o.type == "ARMATURE"), key=lambda o: o.name == "B"
    )
    assert status == 0 and not bpy.data.libraries and scene.render.fps == 24
    assert 180 < max(skins(one)[0].dimensions) < 320
    assert (one.matrix_world.translation - other.matrix_world.translation).length > 80
    motion = api.check_motion(one)
    assert motion.speed_m_s == pytest.approx(1.5, rel=0.03) and motion.slide_m < 0.01


def test_a_model_is_brought_to_life_size(shared, shot, render):
    fox = f"file = '{shared}/data/rigs/khronos_fox.glb'"
    cast = f"{fox}\nname='A'\n[[character]]\n{fox}\nname='B'\nreal_height_m=0.5\nstyle='Cat'"
    scene = opened(render(shot(character=cast), "--check")[1][0]["baked"])
    heights = [np.ptp(rest_points([scene.objects[name]])[:, 2]) for name in "AB"]
    assert heights == pytest.approx([0.79, 0.5], rel=0.05)
    assert api.map_rig(scene.objects["B"]).style == "cat"


def test_a_contact_sheet_has_a_cell_for_each_character_and_gait(run, pixels, tmp_path):
    line = "sheet lion human --gaits walk,trot=3 --poses 2 --size 80x60 -o sheet.png"
    assert run(line)[0] == run(line)[0] == 0
    sheet = pixels(tmp_path / "sheet.png")[..., :3]
    (human_walk, human_trot), (lion_walk, lion_trot) = (
        [sheet[y : y + 60, x : x + 159] for x in (10, 180)] for y in (10, 96)
    )
    assert human_trot.min() == 1 and all(cell.std() > 0.05 for cell in (human_walk, lion_walk))
    assert not np.array_equal(lion_walk, lion_trot)
    paint(tmp_path / "sheet.png", (0, 0, 0))
    assert run(line)[0] == 2
    assert "Did you mean 'horse'" in run("sheet hors -o other.png")[2]
