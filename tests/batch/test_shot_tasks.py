"""Shots with props and tasks."""

from pathlib import Path

import bpy
import pytest
from bpy_extras.object_utils import world_to_camera_view

from footfall.batch.shots.props import add_prop
from footfall.batch.shots.reading import read_shot
from footfall.batch.shots.shapes import SHAPES
from footfall.errors import FootfallError

POST = '[[prop]]\nname = "Post"\nshape = "cylinder"\nplace = [1, -1.5]\n'
HUMAN = 'species = "human"\n'


@pytest.mark.parametrize("shape", SHAPES)
def test_a_prop_is_closed_and_of_its_size_in_any_unit(scene, shape):
    import bmesh  # which exists only once bpy is loaded

    scene.unit_settings.scale_length = 0.01
    prop, mesh = add_prop("Prop", shape, (1, 2), mass_kg=3), bmesh.new()
    mesh.from_mesh(prop.data)
    assert all(edge.is_contiguous for edge in mesh.edges) and mesh.calc_volume(signed=True) > 0
    assert (prop.dimensions / 100)[:] == pytest.approx(SHAPES[shape].size_m)
    scene.frame_set(2)
    assert (prop.rigid_body.mass, prop.matrix_world.translation[:]) == (3, (1, 2, 0))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_tasks_file_and_its_cues_are_inputs(shot, tmp_path, encoding):
    script, cues = tmp_path / "acts/the bar.txt", tmp_path / "acts/hé.json"
    script.parent.mkdir()
    script.write_bytes('wait 1\r\nsay "Hé" using \u201cacts\\hé.json\u201d'.encode(encoding))
    cues.touch()
    read = read_shot(shot(top="", character=HUMAN + 'tasks_file = "acts\\the bar.txt"'))
    assert read.characters[0].tasks["tasks"].startswith('wait 1\nsay "Hé"')
    assert (read.sources, read.frames) == ((script, cues), None)


@pytest.mark.parametrize(
    ("top", "character", "told"),
    [
        ("", 'tasks = "wait 1"\ngait = "run"', "With tasks, gait would do nothing"),
        ("", 'tasks = "wait 1"\ntasks_file = "a.txt"', "both tasks and tasks_file"),
        ("", 'tasks = """' + "wait 1\n" * 10_001 + '"""', "limit of 10,000 lines"),
        ("", "first_frame = 3", "first_frame needs tasks"),
        (POST + POST, "", "prop 2: Another is called 'Post'"),
        (POST.replace("cylinder", "tabel"), "", "Did you mean 'table'?"),
        (POST.replace("place", "# place"), "", "prop 1: It needs a place"),
        (POST + 'colour = "red"', "", "colour must be like"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_mistake_is_refused_before_blender_opens(shot, top, character, told):
    with pytest.raises(FootfallError) as refusal:
        read_shot(shot(top=top, character=HUMAN + character))
    assert told in str(refusal.value)


def test_moving_a_prop_makes_another_shot(shot):
    tops = (POST, POST.replace("-1.5", "-2"))
    assert len({read_shot(shot(top=top)).recipe for top in tops}) == 2


def test_the_bar_lasts_as_long_as_its_tasks_and_stays_in_the_picture(render, tmp_path):
    text = (Path(__file__).parents[2] / "examples/bar.toml").read_text("utf-8")
    (tmp_path / "bar.toml").write_text(text.replace("[960, 540]", "[64, 36]"), "utf-8")
    status, (report,), _ = render("bar.toml", "--check")
    assert status == 0 and "unbaked_simulation" not in str(report["warnings"])
    bpy.ops.wm.open_mainfile(filepath=report["baked"])
    scene, human = bpy.context.scene, bpy.data.objects["Human"]
    assert scene.frame_end == human.animation_data.action.frame_range[1]
    for frame in range(1, scene.frame_end, 12):
        scene.frame_set(frame)
        for bone in human.pose.bones:
            seen = world_to_camera_view(scene, scene.camera, human.matrix_world @ bone.head)
            assert 0 < seen.x < 1 and 0 < seen.y < 1, (frame, bone.name)
    assert scene.objects["GLASS"].matrix_world.translation.z == pytest.approx(0.75, abs=0.002)
