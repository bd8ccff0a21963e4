"""`api.set_tcb`, judged by the curve that Blender evaluates."""

import json
import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.rigs.rotations import angle_rad
from footfall.scene.actions import fcurves
from footfall.scene.key_table import read_table

pytestmark = pytest.mark.usefixtures("scene")
TIMES, POINTS = [0, 10, 16, 30, 36], [0, 4, -1, 3, 8]


def played(curve, at):
    return np.array([curve.evaluate(frame) for frame in at])


def turns(keyed, angles_deg, signs=1):
    half = np.radians(angles_deg) / 2
    quaternions = np.column_stack([np.cos(half), np.outer(np.sin(half), (0.6, 0, 0.8))])
    obj, curves = None, []
    for index, column in enumerate(quaternions.T * signs):
        obj, curve = keyed(column, obj, "rotation_quaternion", index, 10 * np.arange(len(half)))
        curves.append(curve)
    return curves


def test_motionbuilders_own_values(keyed, shared):
    path = shared / "data" / "tables" / "motionbuilder_tcb_expected.json"
    reference = json.loads(path.read_text(encoding="utf-8"))
    keys = reference["keys"]
    _, curve = keyed([key["value"] for key in keys], frames=[key["frame"] for key in keys])
    for index, key in enumerate(keys):
        values = key["tension"], key["continuity"], key["bias"]
        api.set_tcb(curve, *values, keys=[index], convention="fbx")
    expected = reference["expected_per_frame_from_0"]
    np.testing.assert_allclose(played(curve, range(61)), expected, atol=1e-4, rtol=0)
    assert len(curve.keyframe_points) == 10


def test_the_chapters_example(keyed):
    _, curve = keyed([10, 20, 45, 100], frames=[0, 2, 5, 8])
    assert api.set_tcb(curve).keys == 4
    np.testing.assert_allclose(played(curve, [1, 3.5, 6.5]), [14.5, 30.125, 70.625], atol=1e-4)
    key = curve.keyframe_points[1]
    assert (key.handle_right.y - 20) / (key.handle_right.x - 2) == pytest.approx(7)


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("convention", ["kochanek", "fbx"])
def test_any_keys_follow_the_hermite_matrix_form(keyed, kochanek_bartels, convention, cyclic):
    random = np.random.default_rng(4)
    for _ in range(25):
        count = random.integers(2, 9)
        times = np.cumsum(random.integers(1, 14, count)) - 20
        points = np.float32(random.normal(size=count) * 10 ** random.uniform(-2, 3))
        tcb = random.uniform(-1, 1, (count, 3))
        _, curve = keyed(points, frames=times, interpolation=random.choice(["LINEAR", "BEZIER"]))
        if cyclic:
            curve.modifiers.new("CYCLES").mode_after, tcb[0] = "REPEAT_OFFSET", tcb[-1]
        for index, values in enumerate(tcb):
            api.set_tcb(curve, *values, keys=[index], convention=convention)
        curve.update()
        at = np.arange(times[0], times[-1], 0.25)
        expected = kochanek_bartels(times, points, tcb, at, convention, cyclic)
        assert np.abs(played(curve, at) - expected).max() < 1e-5 * np.ptp(expected)


def test_only_the_chosen_keys_change(keyed, stored):
    _, curve = keyed(POINTS, frames=TIMES, interpolation="CONSTANT")
    before = read_table(curve)
    api.set_tcb(curve, 0.25, -0.5, 1, keys=[1, -1])
    assert stored(curve) == [None, (0.25, -0.5, 1), None, None, (0.25, -0.5, 1)]
    assert read_table(curve)[[0, 2, 3]].tobytes() == before[[0, 2, 3]].tobytes()


def test_values_survive_saving_and_copying(keyed, stored, tmp_path):
    obj, curve = keyed(POINTS, frames=TIMES)
    api.set_tcb(curve, -0.3, -4, 0.7, convention="fbx")
    obj.animation_data.action = obj.animation_data.action.copy()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "keys.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "keys.blend"))
    (curve,) = fcurves(bpy.data.objects["Prop"].animation_data.action)
    assert stored(curve) == [(-0.3, -4, 0.7)] * 5


def test_version_1_keys_are_read_and_later_ones_left(keyed, stored):
    _, curve = keyed(POINTS, frames=TIMES)
    for key, exponent in zip(curve.keyframe_points, (-100, -101, -102, -104), strict=False):
        key.handle_left_type = key.handle_right_type = "FREE"
        key.back, key.amplitude, key.period = 0.5, math.ldexp(0.75 - 1 / 64, exponent), 0.25
    assert stored(curve) == [(0.5, -1, 0.25), (0.5, -1, 0.25), "custom", None, None]
    with pytest.raises(api.FootfallError, match="newer Footfall"):
        api.set_tcb(curve)
    api.set_tcb(curve, keys=[0])
    assert curve.keyframe_points[0].amplitude == math.ldexp(0.75, -100)
    assert curve.keyframe_points[3].amplitude == math.ldexp(0.75 - 1 / 64, -104)


def test_a_quaternion_has_one_key_and_turns_the_short_way(keyed, stored):
    curves = turns(keyed, [0, 40, 80, 120], signs=np.array([1, -1, 1, -1]))
    result = api.set_tcb(curves[1], 0.0, 0.0, 0.2, keys=[1, 2])
    assert (result.keys, result.warnings) == (8, ())
    assert all(stored(curve) == [None, (0, 0, 0.2), (0, 0, 0.2), None] for curve in curves)
    path = np.column_stack([played(curve, np.arange(0, 30.1, 0.25)) for curve in curves])
    assert np.degrees(angle_rad(path[:-1], path[1:])).max() < 2


def test_a_looping_full_turn_keeps_its_speed_at_the_seam(keyed):
    curves = turns(keyed, np.arange(0, 361, 60))
    for curve in curves:
        curve.modifiers.new("CYCLES")
    api.set_tcb(curves[0])
    path = np.column_stack([played(curve, np.arange(50, 70, 0.5)) for curve in curves])
    assert np.degrees(angle_rad(path[:-1], path[1:])) == pytest.approx(3, rel=0.07)


def test_quaternions_that_cannot_be_accurate_say_so(keyed):
    curves = turns(keyed, [0, 30, 180, 200])
    (warning,) = api.set_tcb(curves[0]).warnings
    assert (warning.code, warning.frame) == ("large_step", 10) and "150°" in warning.message
    curves[3].keyframe_points.remove(curves[3].keyframe_points[1])
    assert [warning.code for warning in api.set_tcb(curves[0]).warnings] == ["unshared_keys"]
    assert len(curves[3].keyframe_points) == 3


def test_a_hinges_idle_channel_needs_no_keys_beside_the_others(keyed):
    curves = turns(keyed, [0, 40, 80, 120], signs=np.array([1, -1, 1, -1]))
    curves[2].keyframe_points.remove(curves[2].keyframe_points[1])
    assert api.set_tcb(curves[0]).warnings == ()
    assert (played(curves[0], range(31)) > 0).all()


def test_only_the_curves_own_slot_changes(keyed, stored):
    curves = turns(keyed, [0, 30, 50])
    action, other = curves[0].id_data, bpy.data.objects.new("Other", None)
    other.animation_data_create().action = action
    other.animation_data.action_slot = action.slots.new("OBJECT", "Other")
    theirs = [
        keyed([1, 0.9, 0.8], other, "rotation_quaternion", i, [0, 10, 20])[1] for i in range(4)
    ]
    api.set_tcb(theirs[2], 1)
    assert [stored(curve)[0] for curve in curves + theirs] == [None] * 4 + [(1, 0, 0)] * 4


def test_keep_shape_recovers_the_values_behind_plain_handles(keyed, stored):
    _, curve = keyed(POINTS, frames=TIMES)
    api.set_tcb(curve, 0.4, -0.6)
    for key in curve.keyframe_points:
        key.amplitude = 0.8
    assert api.set_tcb(curve, keep_shape=True).custom_keys == 0
    assert stored(curve) == [(0.4, 0, 0), *[(0.4, -0.6, 0)] * 3, (0.4, 0, 0)]


@pytest.mark.parametrize("kind", ["cleaned", "LINEAR", "CONSTANT", "BEZIER", "long", "quaternion"])
def test_keep_shape_moves_nothing(keyed, twin, kind):
    if kind == "cleaned":
        obj, curve = keyed(np.sin(np.arange(90) / 5) + np.sin(np.arange(90) / 3.1) / 2)
        api.clean_curves(obj, effort="quick")
        curves = [twin(obj, curve)]
    elif kind == "quaternion":
        curves = turns(keyed, [0, 50, 20, 90])
    else:
        curves = [keyed(POINTS, frames=TIMES, interpolation=kind.replace("long", "BEZIER"))[1]]
    if kind == "long":
        key = curves[0].keyframe_points[1]
        key.handle_left_type = key.handle_right_type = "FREE"
        key.handle_left = (2, 6)
    at = np.arange(-5, 95, 0.25)
    before = np.array([played(curve, at) for curve in curves])
    result = api.set_tcb(curves[0], keep_shape=True)
    curves[0].update()
    assert np.abs([played(curve, at) for curve in curves] - before).max() < 2e-4 * np.ptp(before)
    if kind != "quaternion":
        assert result.custom_keys == (kind == "long")


def test_cleaning_makes_tcb_keys_ordinary(keyed, twin, stored):
    obj, curve = keyed(np.abs(np.sin(np.arange(60) / 7)))
    api.set_tcb(curve, 0, -1)
    api.clean_curves(obj, effort="quick")
    assert set(stored(twin(obj, curve))) == {None}


def test_one_key_two_keys_and_two_on_a_frame(keyed):
    _, one = keyed([3])
    _, two = keyed([0, 6], frames=[0, 12])
    _, step = keyed([0, 2, 7, 9], frames=[0, 10, 11, 20])
    step.keyframe_points[2].co.x, one.extrapolation, two.extrapolation = 10, "LINEAR", "LINEAR"
    for curve in (one, two, step):
        api.set_tcb(curve)
    np.testing.assert_allclose(played(one, [-4, 4]), [3, 3])
    np.testing.assert_allclose(played(two, [-2, 3, 14]), [-1, 1.5, 7], atol=1e-5)
    np.testing.assert_allclose(played(step, [2.5, 15]), [0.5, 8], atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tension": math.nan}, "tension must be a number from -10 to 10"),
        ({"continuity": math.inf}, "continuity"),
        ({"bias": "1"}, "bias"),
        ({"convention": "kochanec"}, "Did you mean 'kochanek'"),
        ({"keys": []}, "keys is empty"),
        ({"keys": [5]}, "keys 0 to 4, and no key 5"),
        ({"keys": [0.5]}, "key indices"),
        ({"keys": 2}, "key indices"),
    ],
)
def test_bad_arguments_are_refused(keyed, options, message):
    _, curve = keyed(POINTS, frames=TIMES)
    before = read_table(curve).tobytes()
    with pytest.raises(api.FootfallError, match=message):
        api.set_tcb(curve, **options)
    assert read_table(curve).tobytes() == before


def test_curves_that_cannot_take_it_are_refused(keyed, tmp_path):
    obj, locked = keyed(POINTS)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {obj.animation_data.action})
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (source, target):
        target.actions = source.actions
    _, broken = keyed([0, math.nan, 1], obj, index=1)
    _, switch = keyed([0, 1, 0], obj, "hide_render", interpolation="CONSTANT")
    locked.lock = True
    for curve, message in (
        (next(fcurves(target.actions[0])), "linked from a library"),
        (locked, "is locked"),
        (broken, "not a number"),
        (switch, "switch"),
        (obj, "needs an F-curve"),
    ):
        with pytest.raises(api.FootfallError, match=message):
            api.set_tcb(curve)
