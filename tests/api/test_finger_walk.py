"""Recordings keyed on real rigs, judged by the pose that Blender evaluates."""

import json

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.armature import read_armature

GAITS = ("walk", "happy_walk", "tiptoe", "limp", "run", "fast_run", "hop", "long_hop")
MEDLEY = [(gait, 4) for gait in ("walk", "run", "fast_run", "hop", "long_hop", "limp", "tiptoe")]


@pytest.fixture
def human(scene):
    return api.add_character("human")


@pytest.fixture
def sole_heights(scene, soles):
    """The lowest point of each foot's skin (frames, 2)."""

    def read(armature, frames):
        feet = soles.find_feet(soles.rest_vertices(armature), 2, (0, -1))
        rows = []
        for frame in frames:
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            heights = soles.world_vertices(soles.skins(armature))[:, 2]
            rows.append([heights[feet[leg]].min() for leg in sorted(feet)])
        return np.array(rows)

    return read


def foot_pitch_deg(armature, frame):
    """Of the left foot, heel up."""
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    bone = armature.pose.bones[read_armature(armature).rig.map.leg_roles["L"]["foot"]]
    return np.degrees((bone.matrix @ bone.bone.matrix_local.inverted()).to_euler().x)


@pytest.mark.parametrize("parts", [*([(gait, 8)] for gait in GAITS), MEDLEY], ids=[*GAITS, "all"])
def test_feet_land_with_the_touches_and_stay(scene, human, hand, soles, sole_heights, parts):
    scene.render.fps, recording = 30, hand.recording(parts, seed=1)
    result = api.finger_walk(human, recording, keys_per_frame=2)
    assert not result.warnings
    assert len(result.gaits) == len(recording["touches"])
    assert len(parts) > 1 or set(result.gaits) == {parts[0][0]}
    measured = soles.measure(human, 2, frames=result.frames, substeps=2)
    assert measured.slide <= 0.5
    assert measured.sink <= 0.5

    # On the last frame, the step that would follow the take may be all but down.
    frames = np.arange(*result.frames, 0.5)
    down = sole_heights(human, frames) < 0.0015
    for foot in (0, 1):
        landed = frames[1:][down[1:, foot] & ~down[:-1, foot]]
        touched = np.array([1 + 30 * t["samples"][0][0] for t in recording["touches"][foot::2]])
        assert landed[landed > 3] == pytest.approx(touched[touched > 3], abs=1)


@pytest.mark.parametrize("name", ["m2m_human", "cesium_man", "kenney", "rigify"])
def test_other_bipeds(scene, hand, soles, sample_rig, rigify_rig, name):
    armature = rigify_rig("basic_human") if name == "rigify" else sample_rig(name)
    scene.render.fps = 60
    result = api.finger_walk(armature, hand.recording(MEDLEY[:2] + MEDLEY[3:6:2]))
    measured = soles.measure(armature, 2, frames=result.frames)
    assert measured.slide <= 0.5
    assert measured.sink <= 0.5


@pytest.mark.parametrize("lie", ["hills", "stairs"])
def test_along_a_guide_and_over_ground(scene, human, hand, soles, add_curve, add_terrain, lie):
    scene.render.fps, path = 60, add_curve([(0, 0), (0, -4), (3, -8), (9, -9), (16, -9)])
    ground = add_terrain(lambda x, y: 0.3 * np.sin(y / 2) + 0.05 * x)
    if lie == "stairs":
        ys = np.r_[-20, np.add.outer(np.arange(-5, -2, 0.3), (-1e-4, 1e-4)).ravel(), 20]
        path, ground = (
            None,
            add_terrain(lambda x, y: 0.15 * np.ceil((-y - 2.3) / 0.3).clip(0, 10), ys=ys),
        )
    recording = hand.recording([("walk", 12), ("run", 6)])
    result = api.finger_walk(human, recording, path=path, ground=ground)
    assert not result.warnings
    measured = soles.measure(human, 2, frames=result.frames, ground=ground)
    assert measured.slide <= 0.5
    assert measured.sink <= 1
    scene.frame_set(result.frames[1])
    x, _, z = human.pose.bones[0].head
    assert x > 4 if path else z == pytest.approx(1.5, abs=0.05)


def test_a_path_that_runs_out_is_reported(human, hand):
    result = api.finger_walk(human, hand.recording([("walk", 8)]), path=[(0, 0), (0, -2)])
    assert [warning.code for warning in result.warnings] == ["path_short"]


def test_longer_finger_steps_go_further(human, hand):
    speeds = [
        api.finger_walk(human, hand.recording([("walk", 8)], step_px=px)).speed_m_s
        for px in (60, 120)
    ]
    assert speeds[1] / speeds[0] == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize(("back", "forward"), [(4, 12), (13, 20)])
def test_the_foot_lands_and_lifts_at_the_papers_angles(scene, human, back, forward):
    def touch(i):
        rows = (0, 0), (0.2, back), (0.6, -forward)
        return {"samples": [[i / 2 + t, 0, y - 120 * i, 11] for t, y in rows]}

    scene.render.fps = 60
    api.finger_walk(human, {"version": 1, "touches": list(map(touch, range(8)))})
    assert foot_pitch_deg(human, 121) == pytest.approx(-45 * back / 20, abs=2)
    assert foot_pitch_deg(human, 157) == pytest.approx(75 * (back + forward) / (back + 25), abs=3)


@pytest.mark.parametrize("gait", ["walk", "fast_run", "long_hop", "limp"])
def test_from_a_stand_through_a_rest_to_a_stand(scene, human, hand, soles, sole_heights, gait):
    scene.render.fps, recording = 60, hand.recording([(gait, 8)])
    for row in (row for touch in recording["touches"][4:] for row in touch["samples"]):
        row[0] += 2.5
    result = api.finger_walk(human, recording, start="standing", end="standing")
    assert not result.warnings
    assert soles.measure(human, 2, frames=result.frames).slide <= 0.5
    resting = 60 * recording["touches"][4]["samples"][0][0]
    assert sole_heights(human, (1, resting - 30, resting, result.frames[1])).max() < 0.002
    feet = [
        human.pose.bones[roles["foot"]] for roles in read_armature(human).rig.map.leg_roles.values()
    ]
    assert feet[0].head.y == pytest.approx(feet[1].head.y, abs=0.03)


@pytest.mark.parametrize("seed", range(12))
def test_any_drumming_keeps_the_feet_planted(scene, human, soles, seed):
    random, touches, time_s, y = np.random.default_rng(seed), [], 0.0, 0.0
    for _ in range(random.integers(4, 14)):
        time_s += random.choice([0, 0.05, 0.2, 0.4, 0.7, 1.5]) * random.uniform(0.7, 1.3)
        y, radius = y - random.uniform(-200, 300), random.uniform(0, 20)
        ends = (time_s, y), (time_s + random.uniform(0.05, 0.9), y + random.uniform(-25, 25))
        touches.append({"samples": [[t, 0, place, radius] for t, place in ends]})
    scene.render.fps, ending = 60, ("standing", "moving")[seed % 2]
    result = api.finger_walk(human, {"version": 1, "touches": touches}, start=ending, end=ending)
    assert not [w for w in result.warnings if w.code == "out_of_reach"]
    assert soles.measure(human, 2, frames=result.frames).sink <= 0.5


def test_a_take_is_never_overwritten(human, hand):
    first = api.finger_walk(human, hand.recording([("hop", 4)]), first_frame=10)
    second = api.finger_walk(human, hand.recording([("walk", 4)]))
    third = api.generate_gait(human, frames=(1, 10))
    assert len({first.action, second.action, third.action}) == 3
    assert (first.action.use_fake_user, first.action.frame_range[0]) == (True, 10)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(human, hand, tmp_path, encoding):
    file = tmp_path / "Zoë's take 1.JSON"
    text = json.dumps(hand.recording([("run", 4)]), indent=1).replace("\n", "\r\n")
    file.write_bytes(text.encode(encoding))
    assert api.finger_walk(human, str(file)).gaits == ("run",) * 4


def of(*touches, **more):
    return json.dumps({"version": 1, "touches": [{"samples": t} for t in touches], **more})


STEP = [[0, 0, 0, 9], [0.5, 0, 0, 9]]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "not valid JSON"),
        ("[1]", "not a touch recording"),
        (of(), "no touches"),
        (of(STEP), "only one step"),
        (of([[0, 0, 0, 90], [1, 0, 0, 90]]), "no steps. Ignored 1 touch too large"),
        (of(STEP, version=2), "version 2.*Update Footfall"),
        (of(STEP, frist="left"), "Did you mean 'first'"),
        (of(STEP, []), "Touch 2 needs"),
        (of(STEP, [[1, 0]]), "Touch 2, sample 1 must be"),
        (of(STEP, [[float("nan"), 0, 0, 9]]), "Touch 2, sample 1: the time nan"),
        (of(STEP, [[1, "3", 0, 9]]), "the x '3' is not a number"),
        (of(STEP, [[1, 0, 10**400, 9]]), "out of range"),
        (of(STEP[::-1]), "back in time"),
        (of(STEP, [[-1, 0, 0, 9]]), "order of touchdown"),
        (of(STEP, [[1e9, 0, 0, 9], [1e9 + 1, 0, 0, 9]]), "limit of 100,000 frames"),
        (of(*[STEP] * 5001), "limit of 5,000"),
        (" " * 20_000_001, "limit of 20 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_recording_is_named_and_changes_nothing(human, inventory, tmp_path, text, said):
    (file := tmp_path / "take.json").write_text(text)
    before = inventory()
    with pytest.raises(api.FootfallError, match=said):
        api.finger_walk(human, file)
    assert inventory() == before


def test_a_quadruped_and_a_missing_file_are_refused(horse, human, hand):
    with pytest.raises(api.FootfallError, match="quadruped"):
        api.finger_walk(horse, hand.recording([("walk", 4)]))
    with pytest.raises(api.FootfallError, match=r"nowhere\.json.*No such file"):
        api.finger_walk(human, "nowhere.json")


@pytest.mark.parametrize("strike", [None, "heel", "midfoot", "forefoot"])
@pytest.mark.parametrize("gait", GAITS)
def test_generated_gaits_keep_their_feet_with_any_strike(scene, human, soles, gait, strike):
    scene.render.fps = 60
    result = api.generate_gait(human, gait, strike=strike, frames=(1, 130))
    assert not result.warnings
    measured = soles.measure(human, 2, frames=result.frames)
    assert measured.slide <= 0.25
    assert measured.sink <= 0.3
    assert measured.scuffs == 0
    assert (measured.flight > 0.1) == gait.endswith(("run", "hop"))
    if strike:
        landed = next(m.frame for m in result.action.pose_markers if "L" in m.name and m.frame > 5)
        low, high = {"heel": (-35, -10), "midfoot": (-6, 6), "forefoot": (12, 30)}[strike]
        low, high = (30, 45) if gait == "tiptoe" else (low, high)
        assert low < foot_pitch_deg(human, landed) < high


@pytest.mark.parametrize("gait", GAITS)
def test_generated_gaits_keep_their_feet_under_motion_blur(scene, human, soles, gait):
    scene.render.fps, keys = 24, 2 if gait.endswith(("run", "hop")) else 1
    result = api.generate_gait(human, gait, frames=(1, 50), keys_per_frame=keys)
    measured = soles.measure(human, 2, frames=result.frames, substeps=4)
    assert max(measured.slide, measured.sink) <= 1


def test_a_limp_spares_either_leg_by_any_amount(scene, human, soles):
    def spared(limp):
        result = api.generate_gait(human, "limp", limp=limp, frames=(1, 130))
        duty = soles.measure(human, 2, frames=result.frames, substeps=2).duty
        return duty["R"] - duty["L"]

    assert list(map(spared, (-1, 0, 0.5, 1))) == pytest.approx([-0.34, 0, 0.17, 0.34], abs=0.06)
