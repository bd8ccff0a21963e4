"""A gait set, judged by what Blender plays after importing it, against what its JSON says."""

import json

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import files

TURNS = ("turn_left", "turn_right")
ALWAYS = {"idle", *TURNS, "back", "jump"}


@pytest.fixture(scope="session")
def play(watch, reimport):
    """The JSON, its clips by name, and each one's world matrices (samples, 4, 4) by bone."""

    def read(result):
        path, listing = result.files
        manifest = json.loads(listing.read_text("utf-8"))
        rate = manifest["samples_per_s"]
        armature = reimport(path, round(rate))
        for obj in armature.children:
            bpy.data.objects.remove(obj)
        animation, poses = armature.animation_data, {}
        animation.use_nla = False
        # An FBX take also keys every shape key, which comes back as an action of its own.
        moving = [a for a in bpy.data.actions if a.slots[0].target_id_type == "OBJECT"]
        actions = {action.name.split("|")[-1]: action for action in moving}
        assert set(actions) == {clip["animation"] for clip in manifest["clips"]} == {*result.clips}
        for clip in manifest["clips"]:
            animation.action = actions[clip["animation"]]
            animation.action_slot = animation.action.slots[0]
            last = round(clip["duration_s"] * rate)
            assert animation.action.frame_range[:] == pytest.approx((0, last), abs=0.01)
            poses[clip["name"]] = watch(armature, range(last + 1)).poses
        return manifest, {clip["name"]: clip for clip in manifest["clips"]}, poses

    return read


@pytest.fixture(scope="module", params=["human", "horse"])
def gait_set(request, play, tmp_path_factory):
    files.new_file()
    gaits = None if request.param == "human" else {"canter": 5.0}
    path = tmp_path_factory.mktemp("set") / "set.glb"
    result = api.export_gait_set(
        api.add_character(request.param), path, gaits=gaits, samples_per_frame=1
    )
    return result, *play(result)


def on_root(poses, root, sample):
    return np.linalg.inv(poses[root][sample]) @ np.array([each[sample] for each in poses.values()])


def seams(manifest, clips, poses):
    """The worst step, in metres or radians, from each clip to those that it says it joins."""
    root = manifest["root"]
    return max(
        np.abs(on_root(poses[name], root, end) - on_root(poses[clip[key]], root, 0)).max()
        for name, clip in clips.items()
        for key, end in (("from", 0), ("to", -1))
    )


def test_it_holds_the_named_clips(gait_set, validate):
    result, manifest, clips, _ = gait_set
    gaits, loops = ("walk", "run"), ("walk", "run")
    others = ("happy_walk", "tiptoe", "limp", "fast_run", "hop", "long_hop")
    if manifest["kind"] == "quadruped":
        gaits, others, loops = ("canter",), (), ("canter_left_lead", "canter_right_lead")
        assert [clips[name]["speed_m_s"] for name in loops] == pytest.approx([5, 5], rel=0.01)
    assert set(clips) == {
        *ALWAYS,
        *others,
        *(f"{loop}{part}" for loop in loops for part in ("", "_start", "_stop")),
        *(f"{gait}_{turn}" for gait in gaits for turn in TURNS),
    }
    assert (manifest["version"], manifest["file"], result.warnings) == (1, "set.glb", ())
    assert validate(result.files[0]) == []


def test_loops_close_and_the_other_clips_join_them(gait_set):
    _, manifest, clips, poses = gait_set
    assert seams(manifest, clips, poses) < 1e-3
    assert {(c["from"] == "idle", c["to"] == "idle") for c in clips.values() if not c["loop"]} == {
        (True, False), (False, True), (True, True), (False, False)
    }  # fmt: skip


def test_the_json_gives_the_roots_speed_and_turn(gait_set):
    _, _, clips, poses = gait_set
    for name, clip in clips.items():
        root = poses[name]["root"]
        distance_m = np.linalg.norm(np.diff(root[:, :3, 3], axis=0), axis=1).sum()
        assert distance_m / clip["duration_s"] == pytest.approx(abs(clip["speed_m_s"]), abs=1e-3)
        turn = root[-1] @ np.linalg.inv(root[0])
        turn_deg = np.degrees(np.arctan2(turn[1, 0], turn[0, 0]))
        assert turn_deg == pytest.approx(clip["turn_deg"], abs=0.1)
        assert np.abs(root[0, :3, 3]).max() < 1e-4
        side = name.endswith("turn_left") - name.endswith("turn_right")
        assert side * turn_deg > 10 if side else abs(turn_deg) < 0.1
    assert [clips[name]["turn_deg"] for name in TURNS] == pytest.approx([90, -90], abs=0.1)
    assert clips["back"]["speed_m_s"] < 0 < poses["back"]["root"][-1, 1, 3]


def test_feet_are_still_when_the_json_says_they_are_down(gait_set):
    _, manifest, clips, poses = gait_set
    rate, judged = manifest["samples_per_s"], 0
    for name, clip in clips.items():
        for leg, foot in manifest["feet"].items():
            places = poses[name][foot][:, :3, 3]
            times_s = np.arange(len(places)) / rate
            for down_s, up_s in clip["contacts_s"][leg]:
                assert 0 <= down_s < up_s <= clip["duration_s"]
                # The joint rolls over heel and toe, so some of a whole stance is still, not all.
                steps = np.diff(places[(times_s >= down_s) & (times_s <= up_s)], axis=0)
                if down_s > 0 and up_s < clip["duration_s"] and len(steps) > 2:
                    judged += 1
                    slowest_m_s = rate * np.linalg.norm(steps[:, :2], axis=1).min()
                    assert slowest_m_s < 0.02 + 0.03 * abs(clip["speed_m_s"]), (name, leg)
    assert judged > 20


def test_every_loop_starts_as_the_left_hind_foot_lands(gait_set):
    _, manifest, clips, _ = gait_set
    leg = "L" if manifest["kind"] == "biped" else "LH"
    for clip in clips.values():
        if clip["loop"] and clip["kind"] != "idle":
            ((down_s, up_s),) = clip["contacts_s"][leg]
            assert down_s == pytest.approx(0, abs=1e-3)
            assert up_s < 0.8 * clip["duration_s"]
        if clip["kind"] == "loop" and clip["lead"]:
            lands_s = {leg: clip["contacts_s"][leg][-1][0] for leg in ("LF", "RF")}
            assert max(lands_s, key=lands_s.get) == f"{clip['lead'][0].upper()}F"


def test_the_jump_leaves_the_ground(gait_set):
    _, manifest, clips, poses = gait_set
    clearance_m = {
        name: np.min([poses[name][f][:, 2, 3] for f in manifest["feet"].values()], axis=0).max()
        for name in ("jump", clips["jump"]["from"])
    }
    assert clearance_m["jump"] > clearance_m[clips["jump"]["from"]] + 0.15


def test_in_place_fbx_takes_of_a_rootless_rig_in_centimetres(human, edit, play, tmp_path):
    edit(human, lambda bones: bones.remove(bones["root"]))
    del human.data["footfall_rig_map"]
    human.scale, human.rotation_euler.z = [100] * 3, 1
    bpy.context.scene.unit_settings.scale_length, bpy.context.scene.render.fps = 0.01, 8
    bpy.context.view_layer.update()
    manifest, clips, poses = play(
        api.export_gait_set(
            human, tmp_path / "a.fbx", gaits={"walk": 1.2}, in_place=True, samples_per_frame=1
        )
    )
    assert manifest["in_place"]
    assert clips["walk"]["speed_m_s"] == pytest.approx(1.2, rel=0.01)
    assert seams(manifest, clips, poses) < 1e-3
    assert np.ptp(np.vstack([each["root"] for each in poses.values()]), axis=0).max() < 1e-4
    backward_m_s = 8 * np.linalg.norm(np.diff(poses["walk"]["foot.L"][1:4, :2, 3], axis=0), axis=1)
    assert backward_m_s == pytest.approx(1.2, rel=0.05)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.bvh", {}, "holds one clip"),
        ("a.glb", {"gaits": "walk"}, "must be a list"),
        ("a.glb", {"gaits": []}, "Name the gaits"),
        ("a.glb", {"gaits": ["trot"]}, "no gait 'trot'"),
        ("a.glb", {"gaits": {"walk": -1}}, "speed"),
        ("a.glb", {"controls": {"bonce": 1}}, "Did you mean 'bounce'"),
        ("a.glb", {"controls": {"bounce": float("nan")}}, "ounce"),
    ],
)
def test_bad_arguments_are_named(human, tmp_path, name, options, cause):
    with pytest.raises(api.FootfallError, match=cause):
        api.export_gait_set(human, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
