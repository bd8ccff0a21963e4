"""Clean Curves loses nothing: what it leaves alone, what it refuses, and cancelling."""

import math
from itertools import islice

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.api.clean import clean_curves_steps
from footfall.scene.actions import fcurves
from footfall.scene.key_table import read_table

pytestmark = pytest.mark.usefixtures("scene")
WAVE = np.sin(np.arange(30) / 6)


def keys(curve):
    return read_table(curve).tobytes()


def state():
    playing = [obj.animation_data and obj.animation_data.action for obj in bpy.data.objects]
    actions = [(a.name, a.use_fake_user, list(map(keys, fcurves(a)))) for a in bpy.data.actions]
    return playing, actions, len(bpy.data.scenes)


def test_the_original_is_kept_through_saving(keyed, tmp_path):
    obj, curve = keyed(WAVE)
    before, result = keys(curve), api.clean_curves(obj, effort="quick")
    assert obj.animation_data.action == result.action != result.original
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "take.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert [keys(curve) for curve in fcurves(bpy.data.actions["PropAction"])] == [before]
    assert bpy.data.objects["Prop"].animation_data.action.name == "PropAction Clean"
    bpy.context.scene.frame_set(9)
    assert bpy.data.objects["Prop"].rotation_euler.x == pytest.approx(WAVE[9], abs=0.01)


def test_only_the_asked_slot_changes(keyed, twin):
    first, its_curve = keyed(WAVE)
    action, second = first.animation_data.action, bpy.data.objects.new("Second", None)
    second.animation_data_create().action = action
    second.animation_data.action_slot = action.slots.new("OBJECT", "Second")
    _, curve = keyed(-WAVE, second)
    before, result = list(map(keys, fcurves(action))), api.clean_curves(second, effort="quick")
    assert first.animation_data.action == action and list(map(keys, fcurves(action))) == before
    assert [keys(c) for c in fcurves(result.action, result.action.slots[0])] == [keys(its_curve)]
    assert len(twin(second, curve).keyframe_points) == result.keys_after < 10


def test_only_the_chosen_curves_change(keyed, twin):
    obj, chosen = keyed(WAVE)
    _, other = keyed(WAVE, obj, index=1)
    result = api.clean_curves(obj, curves=[chosen], effort="quick")
    assert keys(twin(obj, other)) == keys(other)
    assert (result.keys_before, result.keys_after) == (30, len(twin(obj, chosen).keyframe_points))


def test_curves_that_cannot_be_cleaned_are_left_and_reported(keyed, twin):
    obj, good = keyed(WAVE)
    obj["count"] = 0
    left = {
        "locked": keyed(WAVE, obj, index=1)[1],
        "driven": keyed(WAVE, obj, index=2)[1],
        "stepped": keyed(WAVE.round(), obj, "location", interpolation="CONSTANT")[1],
        "not_a_number": keyed(WAVE, obj, "location", 1)[1],
        "discrete": keyed(WAVE > 0, obj, "hide_render")[1],
        "whole": keyed(range(30), obj, '["count"]')[1],
        "one key": keyed([1], obj, "scale")[1],
        "two keys": keyed([1, 1], obj, "scale", 1)[1],
    }
    left["locked"].lock = True
    obj.driver_add("rotation_euler", 2)
    left["not_a_number"].keyframe_points[5].co.y = math.nan
    result = api.clean_curves(obj, denoise=1.0, effort="quick")
    assert [name for name, curve in left.items() if keys(twin(obj, curve)) != keys(curve)] == []
    messages = {warning.code: warning.message for warning in result.warnings}
    assert set(messages) == set(list(left)[:5])
    assert "location[1]" in messages["not_a_number"] and "2 curves" in messages["discrete"]
    assert len(twin(obj, good).keyframe_points) < 10


def test_with_nothing_to_spare_no_copy_is_made(keyed):
    obj, _ = keyed([0, 1, 0], frames=[0, 10, 20])
    before, result = state(), api.clean_curves(obj)
    assert state() == before and result.action == result.original
    assert [warning.code for warning in result.warnings] == ["unchanged"]


def test_data_other_than_objects_can_be_cleaned(keyed):
    camera, _ = keyed(50 + 10 * WAVE, bpy.data.cameras.new("Camera"), "lens")
    with pytest.raises(api.FootfallError, match="not an object"):
        api.clean_curves(camera, max_world_error_m=0.01)
    assert api.clean_curves(camera, effort="quick").keys_after < 10


@pytest.mark.parametrize("options", [{}, {"max_world_error_m": 0.001}, {"key_poses": 5}])
def test_cancelling_at_any_point_changes_nothing(keyed, options):
    obj, _ = keyed(WAVE)
    original = obj.animation_data.action
    progress = list(clean_curves_steps(obj, effort="quick", denoise=1.0, **options))
    assert progress == sorted(progress) and progress[0] >= 0 and progress[-1] <= 1
    obj.animation_data.action, original.use_fake_user = original, False
    before = state()
    for taken in (1, len(progress) // 2, len(progress)):
        steps = clean_curves_steps(obj, effort="quick", denoise=1.0, **options)
        list(islice(steps, taken))
        steps.close()
        assert state() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_angle_deg": 0}, "max_angle_deg must be a number from 0.001"),
        ({"max_angle_deg": -1}, "max_angle_deg"),
        ({"max_angle_deg": math.nan}, "max_angle_deg"),
        ({"max_world_error_m": 0}, "max_world_error_m"),
        ({"max_world_error_m": -0.002}, "max_world_error_m"),
        ({"key_poses": 1}, "key_poses"),
        ({"key_poses": 5, "max_world_error_m": 0.01}, "instead of a bound"),
        ({"denoise": -1}, "denoise"),
        ({"effort": "thorogh"}, "Did you mean 'thorough'"),
        ({"mutation": 0.5}, "add up to 1.21"),
        ({"seed": 0.5}, "seed"),
        ({"frames": (20, 10)}, "reversed"),
        ({"frames": (100, 200)}, "run from 0 to 29"),
        ({"curves": []}, "No curves"),
        ({"curves": ["location"]}, "must all be F-curves"),
        ({"curves": 3}, "list of F-curves"),
    ],
)
def test_bad_options_are_refused(keyed, options, message):
    obj, _ = keyed(WAVE)
    before = state()
    with pytest.raises(api.FootfallError, match=message):
        api.clean_curves(obj, **options)
    assert state() == before


def test_an_object_with_nothing_to_clean_is_refused(keyed):
    with pytest.raises(api.FootfallError, match="needs an animated object"):
        api.clean_curves(None)
    with pytest.raises(api.FootfallError, match="'Still' has no active action"):
        api.clean_curves(bpy.data.objects.new("Still", None))
    obj, _ = keyed(WAVE)
    obj.animation_data.action_slot = None
    with pytest.raises(api.FootfallError, match="Choose its slot"):
        api.clean_curves(obj)


def test_a_pose_that_is_not_a_number_cannot_be_bounded_in_the_world(keyed):
    obj, _ = keyed(WAVE)
    keyed(WAVE, obj, index=1)[1].keyframe_points[5].co.y = math.nan
    before = state()
    with pytest.raises(api.FootfallError, match="not a number"):
        api.clean_curves(obj, max_world_error_m=0.01)
    assert state() == before


def test_an_endless_action_is_refused(keyed):
    obj, _ = keyed([0, 1, 0], frames=[0, 1, 500_000])
    with pytest.raises(api.FootfallError, match="over the limit of 100,000"):
        api.clean_curves(obj)
