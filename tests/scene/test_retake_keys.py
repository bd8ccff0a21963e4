"""New samples go into a span of any curve, and the curve outside stays as it was."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Quaternion

from footfall import api
from footfall.rigs import rotations
from footfall.scene.actions import RUN_UP, Channel, channelbags, fcurves, write_keys
from footfall.scene.key_table import read_table, write_table
from footfall.scene.retake_blend import Span, retake_channel
from footfall.scene.tracks import sample

FIRST, LAST = 20, 50
OUTSIDE = np.r_[np.arange(-5, FIRST + 0.1, 0.25), np.arange(LAST, 80, 0.25)]
SPAN = np.arange(FIRST, LAST + 1.0)
PADDED = np.arange(FIRST - RUN_UP, LAST + RUN_UP + 1.0)
BUMP = np.sin(np.pi * (PADDED - FIRST).clip(0, LAST - FIRST) / (LAST - FIRST)) ** 4
BONE = 'pose.bones["Bone"]'


@pytest.fixture
def rig(scene):
    bpy.ops.object.armature_add()
    return bpy.context.object


def retake(rig, path, values, seams=(True, True)):
    bag = next(channelbags(rig.animation_data.action))
    channel = Channel("Bone", f"{BONE}.{path}", values)
    for index, table in retake_channel(rig, bag, channel, Span(SPAN, seams, 5, 1, {}))[0].items():
        curve = bag.fcurves.find(channel.data_path, index=index)
        write_table(curve or bag.fcurves.new(channel.data_path, index=index), table)


def bumped(rig, curve):
    """Give the curve its own motion again, with a bump in the span."""
    retake(rig, "location", np.outer(sample(curve, PADDED) + 0.3 * BUMP, (1, 0, 0)))


def keys_outside(curve):
    table = read_table(curve)
    return table[(table["co"][:, 0] < FIRST) | (table["co"][:, 0] > LAST)]


def wave(frames):
    return np.sin(np.asarray(frames, float) / 5).tolist()


EVERY, SPARSE = range(70), (0, 9, 17, 26, 33, 45, 58, 69)


@pytest.mark.parametrize(
    ("frames", "values", "interpolation"),
    [
        (EVERY, wave(EVERY), "BEZIER"),
        ((0, 69), (0.5, 0.5), "BEZIER"),
        ((0, 9, 20, 33, 50, 69), wave(range(0, 60, 10)), "BEZIER"),
        (SPARSE, wave(SPARSE), "LINEAR"),
        (SPARSE, wave(SPARSE), "CONSTANT"),
        (SPARSE, wave(SPARSE), "SINE"),
        ((3,), (0.0,), "BEZIER"),
        ((30, 40), (0.5, 0.7), "BEZIER"),
        ((60, 69), (0.5, 0.7), "BEZIER"),
    ],
)
def test_the_keys_and_the_curve_outside_are_identical(rig, keyed, frames, values, interpolation):
    _, curve = keyed(values, rig, f"{BONE}.location", 0, frames, interpolation)
    keys, before, middle = keys_outside(curve), sample(curve, OUTSIDE), curve.evaluate(35)
    bumped(rig, curve)
    assert keys_outside(curve).tobytes() == keys.tobytes()
    assert sample(curve, OUTSIDE) == pytest.approx(before, abs=1e-6)
    assert curve.evaluate(35) == pytest.approx(middle + 0.3, abs=1e-5)
    curve.update()  # as the next edit will
    assert sample(curve, OUTSIDE) == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("frames", [SPARSE, (0, 69), (5, 15)])
@pytest.mark.parametrize("tcb", [False, True])
def test_a_divided_segment_keeps_its_shape_and_its_outer_keys(rig, keyed, stored, frames, tcb):
    _, curve = keyed(wave(frames), rig, f"{BONE}.location", 0, frames)
    if tcb:
        api.set_tcb(curve, 0.3, -0.2, 0.1)
    keys, before = keys_outside(curve), sample(curve, OUTSIDE)
    bumped(rig, curve)
    curve.update()
    assert sample(curve, OUTSIDE) == pytest.approx(before, abs=2e-5)
    after = keys_outside(curve)
    for field in ("co", "interpolation", "back", "period"):
        assert (after[field] == keys[field]).all()
    assert (after != keys).sum() <= 2 or not tcb
    assert stored(curve)[len(after)] is None


def test_a_segment_that_the_new_motion_agrees_with_is_kept_whole(rig, keyed):
    frames = (0, 9, 21, 33, 49, 69)
    _, curve = keyed(wave(frames), rig, f"{BONE}.location", 0, frames)
    keys = keys_outside(curve)
    bumped(rig, curve)
    assert keys_outside(curve).tobytes() == keys.tobytes()


def test_a_difference_at_the_seams_fades_without_a_kink(rig, keyed):
    _, curve = keyed(wave(EVERY), rig, f"{BONE}.location", 0, EVERY)
    frames = np.arange(10.0, 60)
    before = sample(curve, frames)
    retake(rig, "location", np.outer(np.add(wave(PADDED), 0.1), (1, 0, 0)))
    change = sample(curve, frames) - before
    assert change[(frames >= FIRST + 5) & (frames <= LAST - 5)] == pytest.approx(0.1, abs=1e-5)
    assert np.abs(np.diff(change, 2)).max() < 0.02


def test_locked_and_deleted_curves_stay_so_unless_they_were_still(rig, keyed):
    _, curve = keyed(wave(EVERY), rig, f"{BONE}.location", 0, EVERY)
    curve.lock, keys = True, read_table(curve)
    retake(rig, "location", np.column_stack([BUMP, BUMP, 1 + BUMP]))
    locked, added = fcurves(rig.animation_data.action)
    assert read_table(locked).tobytes() == keys.tobytes()
    assert (added.array_index, added.evaluate(35)) == (1, pytest.approx(1))
    assert not sample(added, OUTSIDE).any()


def written(mode, turns):
    if mode == "QUATERNION":
        return "rotation_quaternion", turns
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", rotations.to_axis_angle(turns)
    return "rotation_euler", rotations.to_euler(turns, mode)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY"])
@pytest.mark.parametrize("extra_turns", [0, 1])
def test_signs_and_whole_turns_are_matched(rig, mode, extra_turns):
    def turns(angles):
        tilt = rotations.about(rotations.X, 0.2)
        return rotations.multiply(rotations.about(rotations.Z, angles), tilt)

    rig.pose.bones[0].rotation_mode = mode
    action = rig.animation_data_create().action = bpy.data.actions.new("Spin")
    rig.animation_data.action_slot = action.slots.new("OBJECT", "Rig")
    frames = np.arange(-RUN_UP, 70.0 + RUN_UP)
    path, old = written(mode, turns(0.25 * frames))
    write_keys(action, frames[RUN_UP:-RUN_UP], [Channel("Bone", f"{BONE}.{path}", old)], loop=False)

    def angles(at):
        share = (at - FIRST).clip(0, LAST - FIRST) / (LAST - FIRST)
        return 0.25 * at - extra_turns * (math.tau * share - np.sin(math.tau * share))

    retake(rig, path, written(mode, -turns(angles(PADDED)))[1])
    at = np.arange(0, 69, 0.25)
    values = np.column_stack([sample(curve, at) for curve in fcurves(action)])
    if mode == "AXIS_ANGLE":
        values = np.array([Quaternion(row[1:], row[0]) for row in values])
    elif mode != "QUATERNION":
        values = np.array([Euler(row, mode).to_quaternion() for row in values])
    # An axis swings fast as its angle passes zero, in any keys.
    limit = 0.1 if mode == "AXIS_ANGLE" else 0.02
    assert rotations.angle_rad(values, turns(angles(at))).max() < limit
