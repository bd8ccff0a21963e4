"""Clean Curves at the edges of what it is given: ends, flips, and objects that steer a rig."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.ga import world
from footfall.rigs.rotations import angle_rad

pytestmark = pytest.mark.usefixtures("scene")
FRAMES = np.arange(40)
WAVE = np.sin(FRAMES / 6)


def clean(obj, **options):
    return api.clean_curves(obj, effort="quick", **options)


def codes(result):
    return [warning.code for warning in result.warnings]


def turn(frames):
    half = 0.9 * np.sin(frames / 12)
    return np.column_stack([np.cos(half), np.outer(np.sin(half), (0.6, 0, 0.8))])


@pytest.fixture
def turning(keyed):
    """An object with `turn` keyed at these signs or lengths. Its Y, always 0, has one key."""

    def key(scales):
        obj, curves = None, []
        for index, column in enumerate(turn(FRAMES).T * scales):
            values = column if column.any() else [0]
            obj, curve = keyed(values, obj, "rotation_quaternion", index, None, "LINEAR")
            curves.append(curve)
        return obj, curves

    return key


@pytest.fixture
def played(twin, quarters):
    return lambda obj, curves: np.column_stack([quarters(twin(obj, c), 0, 39) for c in curves])


def test_flips_are_mended_beside_a_component_that_is_always_zero(turning, played):
    obj, curves = turning((-1) ** FRAMES)
    assert codes(clean(obj)) == ["unwrapped"]
    assert angle_rad(played(obj, curves), turn(np.arange(157) / 4)).max() < math.radians(0.55)


@pytest.mark.parametrize("options", [{"denoise": 2.0}, {"key_poses": 5}])
@pytest.mark.parametrize("by_range", [False, True])
def test_a_flip_that_cannot_be_mended_is_reported_and_not_smeared(
    turning, played, options, by_range
):
    obj, curves = turning(np.where(FRAMES < 20, 1, -1))
    part = {"frames": (10, 30)} if by_range else {"curves": curves[:2]}
    warning = clean(obj, **options, **part).warnings[0]
    assert (warning.code, warning.frame) == ("flipped", 19)
    assert angle_rad(played(obj, curves)[::4], turn(FRAMES)).max() < math.radians(0.5)


def test_a_short_quaternion_keeps_the_bound_and_reports_its_angle(turning, played):
    obj, curves = turning(0.3)
    before, result = played(obj, curves), clean(obj)
    error_deg = math.degrees(angle_rad(played(obj, curves), before).max())
    assert error_deg == pytest.approx(result.angle_error_deg, rel=0.01) and error_deg <= 0.5


def test_a_jump_outside_the_range_does_not_throw_the_poses(keyed):
    obj, _ = keyed(WAVE / 5 + (FRAMES > 30), interpolation="LINEAR")
    assert clean(obj, key_poses=5, frames=(0, 30)).angle_error_deg < 1


@pytest.mark.parametrize("interpolation", ["BEZIER", "LINEAR", "CONSTANT"])
def test_linear_extrapolation_goes_on_as_it_did(keyed, twin, interpolation):
    obj, curve = keyed(WAVE)
    curve.extrapolation = "LINEAR"
    for key, outer in ((0, "handle_left"), (-1, "handle_right")):
        end = curve.keyframe_points[key]
        end.handle_left_type = end.handle_right_type = "FREE"
        end.interpolation = interpolation
        getattr(end, outer).y += 0.2
    assert clean(obj).keys_after < 15
    twin(obj, curve).update()
    for frame in (-50, 90):
        assert twin(obj, curve).evaluate(frame) == pytest.approx(curve.evaluate(frame), abs=5e-3)


def test_a_range_at_one_end_of_a_loop_leaves_the_other_end_alone(keyed, twin, quarters):
    obj, curve = keyed(np.sin(FRAMES * 2 * np.pi / 39 + 1))
    curve.auto_smoothing = "NONE"
    curve.modifiers.new("CYCLES")
    curve.update()
    clean(obj, frames=(0, 25), max_angle_deg=3)
    twin(obj, curve).update()
    np.testing.assert_allclose(quarters(twin(obj, curve), 25, 39), quarters(curve, 25, 39), 0, 1e-6)


def test_the_finest_angle_holds_after_many_turns(keyed, twin, quarters):
    obj, curve = keyed(100 + WAVE.clip(-0.5, 0.5))
    clean(obj, max_angle_deg=0.001)
    moved = quarters(twin(obj, curve), 0, 39) - quarters(curve, 0, 39)
    assert np.abs(moved).max() <= math.radians(0.001)


def test_keys_at_the_same_time_are_left_and_reported(keyed):
    obj, curve = keyed(WAVE)
    curve.keyframe_points[11].co.x = 10
    assert codes(clean(obj, frames=(10, 30))) == ["out_of_order", "unchanged"]


@pytest.fixture
def steered(scene, keyed):
    """A rig whose arm follows a spline, which is hooked to an empty on its control bone."""
    bpy.ops.curve.primitive_bezier_curve_add()
    spline = bpy.context.object
    bpy.ops.object.empty_add(location=(0, 3, 0))
    handle = bpy.context.object
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.data.edit_bones["Bone"].use_deform = False
    rig.data.edit_bones.new("arm").tail = (0, 0, 5)
    bpy.ops.object.mode_set(mode="OBJECT")
    handle.parent, handle.parent_type, handle.parent_bone = rig, "BONE", "Bone"
    handle.matrix_parent_inverse.translation = (1, 1, 1)
    hook = spline.modifiers.new("Hook", "HOOK")
    hook.object = handle
    hook.vertex_indices_set([3, 4, 5])
    hook.matrix_inverse.identity()
    rig.pose.bones["arm"].constraints.new("SPLINE_IK").target = spline
    rig.pose.bones["Bone"].rotation_mode = "XYZ"
    return keyed(WAVE, rig, 'pose.bones["Bone"].rotation_euler')[0]


def test_the_world_bound_holds_through_objects_that_follow_the_rig(steered, evaluated):
    def tips():
        return evaluated(steered, np.arange(0, 39, 0.25))[:, 1, :3] @ (0, 5, 0, 1)

    before, result = tips(), clean(steered, max_world_error_m=0.002)
    error_m = np.linalg.norm(tips() - before, axis=1).max()
    assert error_m == pytest.approx(result.world_error_m, abs=1e-5) and 0 < error_m <= 0.002
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == (3, 1)


def test_a_rig_in_edit_mode_has_no_pose_to_bound(steered):
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(api.FootfallError, match="Edit Mode"):
        clean(steered, max_world_error_m=0.002)


def test_a_world_bound_that_was_not_met_is_reported(keyed, monkeypatch):
    monkeypatch.setattr(world, "MOST_ROUNDS", 0)
    obj, _ = keyed(WAVE)
    assert codes(clean(obj, max_world_error_m=0.002)) == ["too_tight", "unchanged"]
