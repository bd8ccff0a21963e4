"""`footfall clean` on files made here, judged by the pose that Blender evaluates afterwards."""

from __future__ import annotations

import json
import math
import struct
from pathlib import Path

import bpy
import numpy as np
import pytest

from footfall.scene import files, importers
from footfall.scene.actions import fcurves
from footfall.scene.takes import playing, read_rest
from footfall.scene.units import frames_per_second

FRAMES = 25
SKELETON = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
  JOINT Fémur
  {
    OFFSET 10 -5 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT Shin
    {
      OFFSET 0 -45 0
      CHANNELS 3 Zrotation Xrotation Yrotation
      End Site
      {
        OFFSET 0 -45 0
      }
    }
  }
}
"""
SWING = np.sin(np.linspace(0, 4, FRAMES))
MOTION = np.outer(SWING, (2, 3, 40, 5, 10, 0, 4, 35, 0, 0, -50, 0)) + 95 * np.eye(12)[1]
BVH = f"{SKELETON}MOTION\nFrames: {FRAMES}\nFrame Time: .0083333\n" + "".join(
    " ".join(f"{value:.4f}" for value in row) + "\n" for row in MOTION
)
QUICK = "clean --effort quick --max-angle 0.1"


def keys(action) -> int:
    return sum(len(curve.keyframe_points) for curve in fcurves(action))


def pose() -> np.ndarray:
    """Joints, props and the shape key's weight, in an order that survives export."""
    objects = bpy.context.scene.objects
    rig = next(obj for obj in objects if obj.type == "ARMATURE")
    rows = [rig.matrix_world @ rig.pose.bones[name].head for name in ("Hips", "Fémur", "Shin")]
    if "Ball" in objects:
        weight = objects["Ball"].data.shape_keys.key_blocks["Squash"].value
        rows += [objects["Ball"].matrix_world.translation, (weight / 5, 0, 0)]
    return np.array(rows)


def motions(path, unit_m=None) -> dict[str, np.ndarray]:
    takes = importers.load(Path(path), unit_m).takes
    rest, found = read_rest(takes), {}
    for take in takes:
        first, last = take.frames()
        with playing(take.parts, rest):
            poses = []
            for frame in range(first, last + 1):
                bpy.context.scene.frame_set(frame)
                poses.append(pose())
        found[take.name.removesuffix(" Clean")] = np.array(poses)
    return found


def assert_same(found, expected) -> None:
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=0.005, err_msg=name)


def key(owner, holder, path, values, index=-1) -> None:
    for frame, value in enumerate(values, 1):
        if index < 0:
            setattr(holder, path, value)
        else:
            getattr(holder, path)[index] = value
        holder.keyframe_insert(path, index=index, frame=frame)
    for curve in fcurves(owner.animation_data.action):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


@pytest.fixture(scope="module")
def take(tmp_path_factory) -> Path:
    path = tmp_path_factory.mktemp("take") / "prise été 歩.BVH"
    path.write_text(BVH, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def shot(take) -> Path:
    """'Kick' moves a rig, a ball and its shape key; the stashed 'Nod' moves one bone."""
    importers.load(take, 0.01)
    rig, scene = bpy.context.object, bpy.context.scene
    rig.name, animation, kick = "Rig", rig.animation_data, rig.animation_data.action
    kick.name = "Kick"
    files.set_rate(scene, 30000 / 1001)
    animation.action = None
    key(rig, rig.pose.bones["Fémur"], "rotation_euler", SWING[:13], 0)
    animation.action.name = "Nod"
    track = animation.nla_tracks.new()
    track.strips.new("Nod", 1, animation.action)
    track.mute = True
    animation.action, animation.action_slot = kick, kick.slots[0]

    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(1, 2, 0.5))
    ball = bpy.context.object
    ball.name = "Ball"
    ball.shape_key_add(name="Basis")
    squash = ball.shape_key_add(name="Squash")
    squash.data[0].co.z += 0.1
    for owner in (ball, ball.data.shape_keys):
        owner.animation_data_create().action = kick
        owner.animation_data.action_slot = kick.slots.new(owner.id_type, "Ball")
    key(ball, ball, "location", 1 + SWING / 2, 0)
    key(ball.data.shape_keys, squash, "value", SWING**2)
    scene.frame_set(1)
    files.save_blend(path := take.with_name("shot.blend"))
    return path


def test_a_bvh_becomes_a_scene_at_its_own_rate_with_fewer_keys(run, take) -> None:
    status, text, errors = run(f"{QUICK} --scale 0.01 -o take.blend --plot", "take.png", take)
    assert (status, errors) == (0, "")
    expected = motions(take, 0.01)
    assert_same(motions("take.blend"), expected)
    scene, original = bpy.context.scene, bpy.data.actions[take.stem]
    cleaned = scene.objects[take.stem].animation_data.action
    assert (frames_per_second(scene), scene.frame_start, scene.frame_end) == (120, 1, FRAMES)
    assert keys(cleaned) < keys(original) / 2 == 6 * FRAMES
    assert f"{keys(original)} keys cleaned to {keys(cleaned)}" in text
    assert [image.name for image in bpy.data.images] == []

    pixels = np.reshape(bpy.data.images.load(str(Path("take.png").resolve())).pixels[:], (-1, 4))
    red, _, blue, _ = pixels.T
    for ink in (blue > red + 0.4, red > blue + 0.4, np.maximum(red, blue) < 0.3):
        assert ink.sum() > 500  # curves, keys and lettering


def test_a_bvh_comes_back_in_its_own_unit_and_channels(run, take) -> None:
    status, text, _ = run(f"{QUICK} --scale 0.01 -o out.bvh", take)
    assert (status, "not the fewer keys" in text) == (0, True)
    skeleton, motion = Path("out.bvh").read_text(encoding="utf-8").split("Frame Time: 0.008333")
    assert skeleton.count("CHANNELS 3 Zrotation Xrotation Yrotation") == 2
    np.testing.assert_allclose(np.loadtxt(motion.splitlines()), MOTION, atol=0.5)


@pytest.mark.parametrize(
    "saved",
    [
        BVH.replace("\n", "\r\n").encode("utf-8-sig"),
        BVH.replace("\n", "\r").encode("cp1252"),
        BVH.replace("  ", "\t").encode("utf-16"),
        BVH.replace("Hips\n{", "Hips {").replace(".", ",").replace("Time: ", "Time:").encode(),
    ],
    ids=["windows", "old", "utf-16", "loose"],
)
def test_a_bvh_reads_the_same_however_it_was_saved(tmp_path, take, saved) -> None:
    (tmp_path / take.name).write_bytes(saved)
    expected = motions(take, 0.01)
    assert_same(motions(tmp_path / take.name, 0.01), expected)
    assert frames_per_second(bpy.context.scene) == 120


@pytest.mark.parametrize("suffix", [".glb", ".FBX"])
def test_every_animation_of_every_object_survives_a_round_trip(run, shot, suffix) -> None:
    expected = motions(shot)
    assert run(f"{QUICK} --action Nod -o shot{suffix}", shot)[0] == 0
    assert_same(motions(f"shot{suffix}"), expected)
    assert run(f"{QUICK} shot{suffix} --action Kick -o again.blend")[0] == 0
    files.open_blend(Path("again.blend"))
    scene, poses = bpy.context.scene, []
    assert frames_per_second(scene) == pytest.approx(30000 / 1001)
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        poses.append(pose())
    assert_same({"Kick": poses}, {"Kick": expected["Kick"]})
    times = [p.co.x for a in bpy.data.actions for c in fcurves(a) for p in c.keyframe_points]
    assert np.array_equal(times, np.round(times))
    assert len(scene.objects["Rig"].animation_data.nla_tracks) == 2


def test_a_blend_keeps_its_originals_and_its_shared_action_stays_one(run, shot) -> None:
    expected = motions(shot)
    assert run(f"{QUICK} -o out.blend", shot)[0] == 0
    assert_same(motions("out.blend"), expected)
    actions, rig, ball = bpy.data.actions, bpy.data.objects["Rig"], bpy.data.objects["Ball"]
    (cleaned,) = {owner.animation_data.action for owner in (rig, ball, ball.data.shape_keys)}
    assert len(actions) == 4
    for slot in cleaned.slots:
        assert max(len(curve.keyframe_points) for curve in fcurves(cleaned, slot)) < FRAMES
    assert keys(rig.animation_data.nla_tracks[0].strips[0].action) < keys(actions["Nod"]) == 13

    # An original has only a fake user, and can be named.
    assert run(f"{QUICK} out.blend --action Nod -o out.blend --force")[0] == 0
    files.open_blend(Path("out.blend"))
    assert len(bpy.data.actions) == 5


def test_a_slot_with_nothing_to_spare_loses_nothing(run, shot) -> None:
    files.open_blend(shot)
    for curve in fcurves(bpy.data.actions["Kick"]):
        curve.lock = "pose" in curve.data_path
    files.save_blend(Path("locked.blend").resolve())
    assert run(f"{QUICK} locked.blend --action Kick -o out.blend")[0] == 0
    files.open_blend(Path("out.blend"))
    kick, cleaned = bpy.data.actions["Kick"], bpy.data.objects["Ball"].animation_data.action
    assert keys(kick) == 14 * FRAMES > keys(cleaned) > 12 * FRAMES


def test_one_object_or_action_can_be_picked(run, shot) -> None:
    expected = motions(shot)["Nod"][:, :3]
    line = "clean --effort quick --object Ball --max-world-error 5 -o out.blend"
    status, text, _ = run(line, shot)
    assert (status, "Ball shape keys" in text) == (0, True)
    files.open_blend(Path("out.blend"))
    assert bpy.data.objects["Rig"].animation_data.action.name == "Kick"
    assert bpy.data.objects["Ball"].animation_data.action.name != "Kick"
    assert run(f"{QUICK} --action Nod -o nod.bvh", shot)[0] == 0
    assert_same(motions("nod.bvh"), {"nod": expected})


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".bvh"])
def test_an_export_is_in_metres_and_follows_the_object_and_the_nla(run, take, suffix) -> None:
    importers.load(take)
    rig, scene = bpy.context.object, bpy.context.scene
    scene.unit_settings.scale_length, scene.frame_end = 0.01, FRAMES + 4
    animation = rig.animation_data
    animation.nla_tracks.new().strips.new("Late", 5, animation.action)
    animation.action, rig.rotation_euler = None, (math.pi / 2, 0, 1)
    key(rig, rig, "location", 30 * SWING, 1)
    files.save_blend(Path("cm.blend").resolve())
    scene.frame_set(20)
    expected = pose() * 0.01
    assert run(f"{QUICK} --frames 1 6 cm.blend -o out{suffix}")[0] == 0
    (found,) = motions(f"out{suffix}").values()
    assert len(found) == FRAMES + 4
    np.testing.assert_allclose(found[19], expected, atol=0.005)


@pytest.mark.parametrize("rate", [15, 30, 60])
def test_a_gltf_with_only_an_object_lands_on_whole_frames(run, rate) -> None:
    times = np.round(np.arange(FRAMES) / rate, 3)  # some programs write whole milliseconds
    Path("é.bin").write_bytes(struct.pack(f"<{4 * FRAMES}f", *times, *np.repeat(SWING, 3)))
    floats = {"bufferView": 0, "componentType": 5126, "count": FRAMES}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Door"}],
        "buffers": [{"uri": "é.bin", "byteLength": 16 * FRAMES}],
        "bufferViews": [{"buffer": 0, "byteLength": 16 * FRAMES}],
        "accessors": [
            {**floats, "type": "SCALAR"},
            {**floats, "type": "VEC3", "byteOffset": 4 * FRAMES},
        ],
        "animations": [{"channels": [channel], "samplers": [{"input": 0, "output": 1}]}],
    }
    Path("door.gltf").write_text(json.dumps(document))
    assert run(f"{QUICK} door.gltf -o door.blend")[::2] == (0, "")
    files.open_blend(Path("door.blend"))
    scene = bpy.context.scene
    assert (frames_per_second(scene), scene.frame_start, scene.frame_end) == (rate, 0, FRAMES - 1)
    scene.frame_set(10)
    assert scene.objects["Door"].location.x == pytest.approx(SWING[10], abs=0.01)


def test_the_options_reach_the_cleaner(run, take) -> None:
    def cleaned(options: str) -> set[float]:
        assert run(f"clean --effort quick --scale 0.01 -o a.blend {options}", "--", take)[0] == 0
        files.open_blend(Path("a.blend"))
        action = bpy.data.objects[take.stem].animation_data.action
        return {point.co.x for curve in fcurves(action) for point in curve.keyframe_points}

    assert len(cleaned("--key-poses 4 --remove-spikes --seed 3 --denoise")) <= 4
    assert len(cleaned("--max-world-error 50")) < len(cleaned("--max-world-error 0.1"))
    assert set(range(13, FRAMES + 1)) < cleaned("--frames 1 12") < set(range(1, FRAMES + 1))


def test_generate_cleans_on_request(run) -> None:
    counts = []
    for flag in ("", "--clean"):
        assert run(f"generate human --gait walk --frames 1 10 -o a.blend {flag}")[0] == 0
        files.open_blend(Path("a.blend"))
        counts.append(keys(bpy.data.objects["Human"].animation_data.action))
    assert counts[1] < 0.7 * counts[0]


BROKEN = {
    "empty.glb": b"",
    "junk.glb": b"glTF\x02\0\0\0junk",
    "junk.gltf": b"[1]",
    "junk.fbx": b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff\xff\xff\xff\xff",
    "text.fbx": b"; FBX 7.4.0 project file",
    "still.gltf": b'{"asset": {"version": "2.0"}, "nodes": [{}], "scenes": [{"nodes": [0]}]}',
    "junk.bvh": b"\x89PNG",
    "cut.bvh": BVH[:-30].encode(),
    "gap.bvh": BVH.replace("95.0000", "NaN").encode(),
    "open.bvh": BVH.replace("}\nMOTION", "MOTION").encode(),
    "bare.bvh": SKELETON.encode(),
}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("empty.glb", "is empty"),
        ("junk.glb", "damaged"),
        ("junk.gltf", "damaged"),
        ("junk.fbx", "damaged"),
        ("text.fbx", "binary FBX"),
        ("still.gltf", "no animation"),
        ("junk.bvh", "not a BVH"),
        ("cut.bvh", "on line 48"),
        ("gap.bvh", "'NaN' on line 24"),
        ("open.bvh", "not closed"),
        ("bare.bvh", "no animation"),
        ("missing.fbx", "no file"),
        ("take.c3d", ".bvh"),
        ("cut.bvh -o ./cut.bvh", "--force"),
        ("SHOT --max-angle 0", "from 0.001"),
        ("SHOT --max-angle 1 --key-poses 5", "not allowed"),
        ("SHOT --frames 9 1", "reversed"),
        ("SHOT --scale 0.01", "own unit"),
        ("SHOT --object Cat", "Choose from: Rig, Ball"),
        ("SHOT --action Run", "Choose from: Kick, Nod"),
        ("SHOT -o a.bvh", "--action: Kick, Nod"),
        ("SHOT --object Ball -o a.bvh", "armature"),
        ("--denoise SHOT", "put it before"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(run, shot, line, cause) -> None:
    for name, content in BROKEN.items():
        Path(name).write_bytes(content)
    words = (shot if word == "SHOT" else word for word in line.split())
    status, text, errors = run("clean --plot -o a.blend", *words)
    assert (status, text) == (2, "")
    assert cause in errors
    assert "Traceback" not in errors
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == BROKEN


def test_a_plot_needs_no_output_and_a_unitless_giant_gets_a_warning(run, take) -> None:
    assert run(QUICK, take, "--plot")[0] == 2
    status, _, errors = run(QUICK, take, "--plot", "only.PNG")
    assert (status, "--scale" in errors) == (0, True)
    assert [path.name for path in Path().iterdir()] == ["only.PNG"]
