"""The same input gives the same motion, however the file and the rig are set up."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.actions import fcurves

FRAMES = range(1, 25, 3)


def walked(evaluated, armature, **options):
    api.generate_gait(armature, "walk", speed=1.5, frames=(1, 25), **options)
    return evaluated(armature, FRAMES)


@pytest.mark.parametrize(("fps", "base", "first"), [(60, 1, 1), (30, 1.001, 1001), (24, 1, -20)])
def test_seconds_and_metres_do_not_depend_on_frame_rate_or_start(
    scene, horse, evaluated, fps, base, first
):
    seconds, options = np.arange(48) / 24, {"variation": 0.5, "keys_per_frame": 4}
    api.generate_gait(horse, "walk", frames=(1, 49), **options)
    expected = evaluated(horse, 1 + 24 * seconds)
    scene.render.fps, scene.render.fps_base = fps, base
    api.generate_gait(horse, "walk", frames=(first, first + 3 * fps), **options)
    found = evaluated(horse, first + seconds * fps / base)
    assert np.abs(found - expected)[..., :3, 3].max() < 0.001


def test_metres_do_not_depend_on_unit_scale(scene, horse, evaluated):
    expected = walked(evaluated, horse)[..., :3, 3]
    scene.unit_settings.scale_length = 0.01
    assert walked(evaluated, api.add_character("horse"))[..., :3, 3] / 100 == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("applied", [False, True])
def test_a_moved_turned_and_scaled_rig_moves_likewise(scene, horse, evaluated, applied):
    api.generate_gait(horse, "canter", frames=(0, 24))
    expected = evaluated(horse, range(0, 24, 4))[..., 3]
    pony = api.add_character("horse")
    pony.location, pony.rotation_euler.z, pony.scale = (3, -2, 1), 2.0, [0.25] * 3
    bpy.context.view_layer.update()
    placed = np.array(pony.matrix_world)
    if applied:
        pony.children[0].select_set(True)
        bpy.ops.object.transform_apply()
    before = pony.matrix_world.copy()
    api.generate_gait(pony, "canter", frames=(0, 24))
    # At a quarter of the size, everything takes half the time.
    assert evaluated(pony, range(0, 12, 2))[..., 3] == pytest.approx(expected @ placed.T, abs=2e-4)
    assert pony.matrix_world == before


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "YXZ", "AXIS_ANGLE"])
def test_rotation_modes_are_kept_and_give_the_same_pose(horse, evaluated, mode):
    expected = walked(evaluated, horse)
    for bone in horse.pose.bones:
        bone.rotation_mode = mode
    assert walked(evaluated, horse) == pytest.approx(expected, abs=1e-4)
    assert {bone.rotation_mode for bone in horse.pose.bones} == {mode}


def test_bone_roll_and_inheritance_do_not_matter(horse, evaluated):
    expected = walked(evaluated, horse)
    bpy.ops.object.mode_set(mode="EDIT")
    for i, bone in enumerate(horse.data.edit_bones):
        bone.roll += math.pi / 2 * (i % 4) * (not horse.pose.bones[bone.name].use_ik_limit_x)
        bone.use_local_location, bone.use_inherit_rotation = i % 3 == 1, i % 2 == 1
    bpy.ops.object.mode_set(mode="OBJECT")
    assert walked(evaluated, horse)[..., 1::2] == pytest.approx(expected[..., 1::2], abs=1e-4)


def test_an_earlier_pose_or_gait_leaves_no_trace(horse, evaluated):
    expected = walked(evaluated, horse)
    api.generate_gait(horse, "gallop", frames=(1, 60))
    for bone in horse.pose.bones:
        bone.location, bone.scale, bone.rotation_quaternion = (1, 2, 3), (2, 2, 2), (0, 1, 0, 0)
    assert np.array_equal(walked(evaluated, horse), expected)
    assert tuple(horse.animation_data.action.frame_range) == (1, 25)


def test_in_place_removes_only_the_travel(horse, evaluated):
    expected = walked(evaluated, horse)
    expected[..., 1, 3] += 1.5 * (np.array(FRAMES)[:, None] - 1) / 24
    assert walked(evaluated, horse, in_place=True) == pytest.approx(expected, abs=1e-5)


def test_variation_follows_its_seed_and_is_off_by_default(horse, evaluated):
    assert np.array_equal(walked(evaluated, horse, seed=1), walked(evaluated, horse, seed=2))
    one, again, other = (walked(evaluated, horse, variation=1, seed=seed) for seed in (1, 1, -2))
    assert np.array_equal(one, again)
    assert np.abs(one - other).max() > 0.02


def test_the_other_lead_is_the_mirror_image(horse, evaluated):
    names = horse.pose.bones.keys()
    twins = [names.index(bpy.utils.flip_name(name)) for name in names]
    poses = {}
    for lead in ("left", "right"):
        api.generate_gait(horse, "canter", lead=lead, frames=(1, 25))
        poses[lead] = evaluated(horse, FRAMES)[..., :3, 3]
    assert poses["left"][:, twins] * (-1, 1, 1) == pytest.approx(poses["right"], abs=2e-3)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_loop_of_17_3_frames_repeats_100_times_without_seam_or_drift(horse, evaluated, in_place):
    natural_s = api.generate_gait(horse, "trot", speed=3.5, frames=(1, 2)).stride_s
    options = {"speed": 3.5, "stride_length": 17.3 / 24 / natural_s, "frames": (1001, 1100)}
    result = api.generate_gait(horse, "trot", loop=True, in_place=in_place, **options)
    assert (result.frames, result.speed_m_s) == ((1001, 1018), 3.5)
    for curve in fcurves(result.action):
        first, last = curve.keyframe_points[0], curve.keyframe_points[-1]
        assert (first.co.x, last.co.x) == (1001, 1018)
        slopes = (first.handle_right - first.co).y, (last.co - last.handle_left).y
        assert slopes[0] == pytest.approx(slopes[1], abs=1e-5)
    frames = 1001 + np.arange(0, 17.1, 0.5)
    once, later = evaluated(horse, frames), evaluated(horse, frames + 1700)
    later[..., 1, 3] += 0 if in_place else 3.5 * 1700 / 24
    assert later == pytest.approx(once, abs=5e-4)
    report = api.check_motion(horse)
    assert not report.problems
    assert report.loop_seam_deg < 0.01
    assert (report.stride_s, report.speed_m_s) == pytest.approx((17 / 24, 3.5), rel=0.01)


def test_footfalls_are_marked_on_the_action(scene, horse):
    scene.render.fps = 60
    markers = api.generate_gait(horse, "walk", frames=(1, 200)).action.pose_markers
    for leg, stances in api.check_motion(horse).contacts.items():
        marked = [marker.frame for marker in markers if marker.name == leg and marker.frame > 1]
        assert marked == pytest.approx([start for start, _ in stances if start > 1], abs=2)
    assert not scene.timeline_markers


def test_phase_offsets_and_duty_make_a_gait_of_ones_own(scene, horse):
    scene.render.fps = 60
    api.generate_gait(
        horse, "walk", frames=(1, 240), phase_offsets={"LF": 0.1, "RF": 0.6}, duty=0.7
    )
    report = api.check_motion(horse)
    assert report.phase == pytest.approx({"LH": 0, "LF": 0.1, "RH": 0.5, "RF": 0.6}, abs=0.02)
    assert list(report.duty.values()) == pytest.approx([0.72] * 4, abs=0.03)
    assert not report.problems


@pytest.mark.parametrize("gait", ["auto", "gallop"])
def test_at_speed_0_the_character_stands(horse, evaluated, gait):
    rest = evaluated(horse, [1])
    result = api.generate_gait(horse, gait, speed=0, idle=0, frames=(1, 30))
    assert [warning.code for warning in result.warnings] == ["standing"]
    assert not result.action.pose_markers
    assert np.abs(evaluated(horse, [1, 17]) - rest).max() < 1e-3


def test_a_rig_with_no_mesh_walks_too(horse):
    bpy.data.objects.remove(horse.children[0])
    assert not api.generate_gait(horse, "walk", frames=(1, 50)).warnings
    assert not api.check_motion(horse).problems


def test_a_disabled_mesh_changes_nothing(horse, evaluated):
    expected = walked(evaluated, horse)
    horse.children[0].hide_viewport, horse.location.z = True, 1
    expected[..., 2, 3] += 1
    assert walked(evaluated, horse) == pytest.approx(expected, abs=1e-4)


def test_numpy_numbers_are_numbers(horse, evaluated):
    expected = walked(evaluated, horse, stride_length=0.75, seed=3)
    found = walked(evaluated, horse, stride_length=np.float32(0.75), seed=np.int64(3))
    assert np.array_equal(found, expected)
