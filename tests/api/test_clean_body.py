"""Clean Curves on a whole body, judged by the pose that Blender evaluates."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.actions import fcurves


@pytest.fixture
def ends(evaluated):
    """Every bone's head and tail in the world, on quarter frames."""

    def read(armature, first, last):
        matrices = evaluated(armature, np.arange(first, last + 0.01, 0.25))
        lengths = np.array([bone.length for bone in armature.data.bones])[:, None]
        heads = matrices[..., :3, 3]
        return np.concatenate([heads, heads + lengths * matrices[..., :3, 1]], axis=1)

    return read


def furthest(a, b):
    return np.linalg.norm(a - b, axis=-1).max()


def census():
    return [len(getattr(bpy.data, kind)) for kind in ("actions", "objects", "scenes")]


def test_no_joint_strays_and_the_feet_stay_planted(horse, ends, scene):
    api.generate_gait(horse, "trot", frames=(1, 30))
    before = ends(horse, 1, 30)
    scene.frame_set(7)
    result = api.clean_curves(horse, max_world_error_m=0.02, effort="quick")
    assert (scene.frame_current, census()) == (7, [2, 2, 1])
    assert 0.01 < furthest(ends(horse, 1, 30), before) <= result.world_error_m + 1e-6 <= 0.020001
    assert result.keys_after < 0.33 * result.keys_before
    report = api.check_motion(horse)
    assert report.slide_m < 0.01 and report.sink_m < 0.005


def test_the_bound_is_in_metres_through_constraints_and_scale(scene, keyed, ends):
    scene.unit_settings.scale_length = 0.01
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    control, arm = rig.data.edit_bones[0], rig.data.edit_bones.new("arm")
    control.name, control.use_deform, arm.tail = "control", False, (0, 0, 50)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.scale, rig.pose.bones["control"].rotation_mode = (4, 4, 4), "XYZ"
    follow = rig.pose.bones["arm"].constraints.new("COPY_ROTATION")
    follow.target, follow.subtarget = rig, "control"
    keyed(np.sin(np.arange(60) / 6), rig, 'pose.bones["control"].rotation_euler')
    before = ends(rig, 0, 59)
    result = api.clean_curves(rig, max_world_error_m=0.003, effort="quick")
    assert 0.05 < furthest(ends(rig, 0, 59), before) <= 0.3
    assert result.keys_after < result.keys_before / 2


def test_a_plain_object_is_held_by_its_corners(scene, keyed):
    bpy.ops.mesh.primitive_cube_add(size=10)
    cube, _ = keyed(np.sin(np.arange(60) / 6), bpy.context.object)

    def corner():
        for frame in np.arange(0, 59, 0.25):
            scene.frame_set(int(frame), subframe=frame % 1)
            yield (cube.matrix_world @ cube.data.vertices[0].co)[:]

    before = np.array(list(corner()))
    api.clean_curves(cube, max_world_error_m=0.005, effort="quick")
    assert 0.002 < furthest(np.array(list(corner())), before) <= 0.005


def test_key_poses_are_shared_and_land_on_contacts(scene, evaluated):
    human = api.add_character("human")
    api.generate_gait(human, "walk", frames=(1, 60))
    landings = [marker.frame for marker in human.animation_data.action.pose_markers]
    before = evaluated(human, range(1, 61))
    result = api.clean_curves(human, key_poses=16)
    poses = np.array(result.pose_frames)
    times = {tuple(key.co.x for key in c.keyframe_points) for c in fcurves(result.action)}
    assert len(poses) == 16 and times == {(1, 60), result.pose_frames}
    assert all(np.abs(poses - frame).min() <= 1 for frame in landings)
    np.testing.assert_allclose(evaluated(human, poses), before[poses.astype(int) - 1], atol=1e-4)
    assert 0 < result.world_error_m < 0.1


def test_generate_gait_can_clean_and_still_rewrites_its_action(scene, ends):
    human = api.add_character("human")
    action = api.generate_gait(human, "run", loop=True).action
    before, dense = ends(human, 1, 40), sum(len(c.keyframe_points) for c in fcurves(action))
    assert api.generate_gait(human, "run", loop=True, clean_error_m=0.005).action == action
    assert furthest(ends(human, 1, 40), before) <= 0.005
    assert sum(len(c.keyframe_points) for c in fcurves(action)) < 0.6 * dense
    assert "loop_seam" not in [problem.code for problem in api.check_motion(human).problems]
    assert api.generate_gait(human, "walk").action == action
    assert census() == [1, 2, 1]


def test_a_cleaned_action_is_never_overwritten_by_a_gait(scene):
    human = api.add_character("human")
    api.generate_gait(human, frames=(1, 12))
    cleaned = api.clean_curves(human, key_poses=4).action
    assert api.generate_gait(human, frames=(1, 12)).action != cleaned
    assert cleaned.use_fake_user
