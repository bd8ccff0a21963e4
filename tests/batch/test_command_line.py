"""`footfall generate` and `footfall check`, judged by the files and text that come out."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view

from footfall import api
from footfall.batch.cli import main
from footfall.batch.demo import SHOTS, make_demo
from footfall.scene import files
from footfall.scene.actions import fcurves

Run = Callable[..., tuple[int, str, str]]


@pytest.fixture(scope="module")
def trot(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("trot") / "new folder" / "trot é.blend"
    options = ["--gait", "Trot", "--speed", "3", "--frames", "1", "61", "--fps", "30000/1001"]
    assert main(["generate", "horse", *options, "-o", str(path)]) == 0
    return path


def edited(source: Path, edit: Callable[[], object]) -> Path:
    files.open_blend(source)
    edit()
    files.save_blend(path := Path("edited.blend").resolve())
    return path


def test_a_new_file_opens_framed_and_plays(trot: Path) -> None:
    files.open_blend(trot)
    scene, horse = bpy.context.scene, bpy.data.objects["Horse"]
    assert (scene.frame_start, scene.frame_end) == (1, 61)
    assert [obj.parent for obj in scene.objects if obj.type == "MESH"] == [horse]
    view = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D")
    assert view.spaces[0].region_3d.view_perspective == "CAMERA"
    scene.frame_set(61)
    assert horse.pose.bones["root"].head.y == pytest.approx(-3 * 60 * 1001 / 30000, abs=0.1)
    seen = np.array(
        [world_to_camera_view(scene, scene.camera, b.tail)[:2] for b in horse.pose.bones]
    )
    assert 0 < seen.min() < seen.max() < 1
    assert np.ptp(seen[:, 1]) > 0.5


def test_check_prints_a_diagram_or_json(run: Run, trot: Path) -> None:
    status, text, _ = run("check", trot)
    rows = {leg: np.array(list(bar)) == "#" for leg, bar in re.findall(r"(\w\w) \|(.*)\|", text)}
    assert status == 0
    assert (rows["LF"] == rows["RH"]).mean() > 0.85
    assert (rows["LF"] & rows["RF"]).mean() < 0.1 < rows["LF"].mean()
    report = json.loads(run("check --json", trot)[1])
    assert report["speed_m_s"] == pytest.approx(3, rel=0.02)
    assert report["problems"] == []


def test_check_fails_on_sliding_feet(run: Run, trot: Path) -> None:
    def hurry() -> None:
        for curve in fcurves(bpy.data.actions[0]):
            if curve.data_path == 'pose.bones["root"].location':
                for key in curve.keyframe_points:
                    key.co_ui.y *= 1.5

    status, text, _ = run("check", edited(trot, hurry))
    assert status == 1
    assert "slides" in text


def test_a_loop_plays_whole_strides_and_options_beat_the_preset(run: Run) -> None:
    status, text, _ = run("generate human --preset weary --speed 1.1 --loop --in-place -o a.blend")
    assert (status, "walk at 1.10 m/s" in text) == (0, True)
    files.open_blend(Path("a.blend"))
    first, last = bpy.data.actions[0].frame_range
    assert bpy.context.scene.frame_end % (last - first) == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("generate lino -o a.blend", "Did you mean 'lion'"),
        ("generate lion -o a.gif", ".mp4"),
        ("generate lion --fps 0 -o a.blend", "frame rate"),
        ("generate missing.blend -o a.blend", "no file 'missing.blend'"),
        ("generate junk.blend -o a.blend", "cannot open 'junk.blend'"),
        ("generate junk.blend -o ./junk.blend", "--force"),
        ("generate lion -o junk.blend/a.png", "Cannot write"),
        ("generate TROT --gait run -o junk.blend", "no gait 'run'"),
        ("generate TROT --speed nan -o a.glb", "speed"),
        ("generate TROT --preset Prowl -o a.glb", "Stalk"),
        ("generate TROT --size 33x32 -o a.mp4", "even"),
        ("generate lion --speed 1=0,24 -o a.glb", "'24' in '1=0,24' is not FRAME=VALUE"),
        ("generate lion --gait 1=walk,9=trott -o a.glb", "Did you mean 'trot'"),
        ("generate lion --path Curve -o a.glb", "no object called 'Curve'"),
        ("generate lion --jump log -o a.glb", "neither a frame"),
        ("check TROT --ground Hill", "no object or collection called 'Hill'"),
        ("check TROT --armature Cat", "Choose from: Horse"),
        ("check TROT --frames 9 1", "reversed"),
        ("check take.bvh", "not a .blend"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(run: Run, trot: Path, line: str, cause: str) -> None:
    Path("junk.blend").write_text("junk")
    status, text, errors = run("", *(trot if word == "TROT" else word for word in line.split()))
    assert (status, text) == (2, "")
    assert cause in errors
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"junk.blend": "junk"}


def test_scripts_in_a_file_are_not_run(run: Run, trot: Path, tmp_path: Path) -> None:
    def add_script() -> None:
        script = bpy.data.texts.new("on_load.py")
        script.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
        script.use_module = True

    path, preferences = edited(trot, add_script), bpy.context.preferences.filepaths
    preferences.use_scripts_auto_execute = True
    try:
        assert run("generate --gait walk --force", path, "-o", path)[0] == 0
    finally:
        preferences.use_scripts_auto_execute = False
    assert not Path("ran").exists()


@pytest.mark.parametrize("unit_m", [1, 0.01])
@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".bvh"])
def test_exports_hold_the_motion_in_metres(
    run: Run, scene: bpy.types.Scene, suffix: str, unit_m: float
) -> None:
    scene.unit_settings.scale_length = unit_m
    human = api.add_character("human")
    files.save_blend(Path("human.blend").resolve())
    api.generate_gait(human, "run", speed=3, frames=(-6, 6), keys_per_frame=2)
    scene.frame_set(5, subframe=0.5)
    joints = {bone.name: bone.head * unit_m for bone in human.pose.bones}

    line = "generate human.blend --gait run --speed 3 --frames -6 6 --keys-per-frame 2 -o"
    assert run(line, f"clip{suffix}")[0] == 0
    files.new_file()
    bpy.context.scene.render.fps = 48
    {
        ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path),
        ".fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
        ".bvh": lambda path: bpy.ops.import_anim.bvh(filepath=path),
    }[suffix](str(Path(f"clip{suffix}").resolve()))
    imported = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    first = int(suffix == ".bvh")  # that importer starts at frame 1
    span = imported.animation_data.action.frame_range
    assert span[:] == pytest.approx((first, first + 24), abs=0.01)
    bpy.context.scene.frame_set(first + 23)
    for name, expected in joints.items():
        assert (imported.matrix_world @ imported.pose.bones[name].head - expected).length < 1e-3


def test_a_filmstrip_shows_twelve_different_poses(run: Run, trot: Path) -> None:
    assert run("generate --size 96x64 --view front -o sheet.png", trot)[0] == 0
    sheet = bpy.data.images.load(str(Path("sheet.png").resolve()))
    assert sheet.size[:] == (4 * 96, 3 * 64)
    cells = np.reshape(sheet.pixels[:], (3, 64, 4, 96, 4)).swapaxes(1, 2).reshape(12, -1, 4)
    assert len({cell.tobytes() for cell in cells}) == 12
    is_coat = cells[..., 0] > 2 * cells[..., 2]
    assert (is_coat.mean(axis=1) > 0.01).all()


def test_a_movie_has_the_frames_and_rate_asked_for(run: Run, trot: Path) -> None:
    assert run("generate --size 64x48 --frames -1 2 --fps 30 -o a.mp4", trot)[0] == 0
    movie = bpy.data.movieclips.load(str(Path("a.mp4").resolve()))
    assert (movie.size[:], movie.frame_duration, movie.fps) == ((64, 48), 4, pytest.approx(30))


def test_the_demo_makes_a_movie_and_a_file_of_three_characters(run: Run, tmp_path: Path) -> None:
    make_demo(tmp_path, size=(64, 36), frames=(1, 2))
    assert bpy.data.movieclips.load(str(tmp_path / "demo.mp4")).frame_duration == 2 * len(SHOTS)
    assert "--armature: Lion, Horse, Human" in run("check demo.blend")[2]
    assert run("check demo.blend --armature Lion --frames 1 30")[0] == 0


def test_help_needs_no_bpy_and_its_absence_is_explained() -> None:
    program = "import runpy, sys; sys.modules['bpy'] = None; runpy.run_module('footfall')"
    for word, status, text in (("--help", 0, "--json"), ("a.blend", 1, "no bpy for Python 3.12")):
        command = [sys.executable, "-c", program, "check", word]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        assert done.returncode == status
        assert text in done.stdout + done.stderr


def test_a_gait_in_an_nla_strip_exports_like_an_active_one(run: Run, trot: Path) -> None:
    def push_down() -> None:
        animation = bpy.data.objects["Horse"].animation_data
        animation.nla_tracks.new().strips.new("Trot", 1, animation.action)
        animation.action = None

    assert run("generate --gait walk -o active.bvh", trot)[0] == 0
    assert run("generate --gait walk -o strip.bvh", edited(trot, push_down))[0] == 0
    assert Path("strip.bvh").read_text() == Path("active.bvh").read_text()
