"""Nothing of the animator's is lost."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.api.gait import generate_gait_steps
from footfall.scene.actions import fcurves
from footfall.scene.ownership import STAMP_KEY, deliver


def keys(action):
    return [[tuple(key.co) for key in curve.keyframe_points] for curve in fcurves(action)]


def walk(horse, **options):
    return api.generate_gait(horse, "walk", frames=(1, 24), **options).action


def push_down(armature):
    animation = armature.animation_data
    strip = animation.nla_tracks.new().strips.new("Gait", 1, animation.action)
    animation.action = None
    return strip


def test_generating_again_rewrites_an_untouched_action_even_after_reopening(
    horse, reopen, tmp_path
):
    walk(horse, loop=True)
    horse = reopen(tmp_path / "walk.blend")
    api.generate_gait(horse, "trot", frames=(1, 24))
    assert bpy.data.actions.keys() == ["Horse Trot"]
    assert not any(curve.modifiers for curve in fcurves(bpy.data.actions[0]))


def test_a_name_of_the_animators_stays(horse):
    walk(horse).name = "Hero"
    assert [api.generate_gait(horse, gait).action.name for gait in ("trot", "pace")] == ["Hero"] * 2


def moving_curve(action):
    return next(curve for curve in fcurves(action) if len(curve.keyframe_points) > 9)


@pytest.mark.parametrize(
    "edit",
    [
        lambda action: setattr(moving_curve(action).keyframe_points[3].co, "y", 0.3),
        lambda action: setattr(moving_curve(action).keyframe_points[3].handle_left, "y", 0.3),
        lambda action: setattr(
            moving_curve(action).keyframe_points[3], "interpolation", "CONSTANT"
        ),
        lambda action: moving_curve(action).modifiers.new("NOISE"),
        lambda action: action.pose_markers.new("Whinny"),
        lambda action: setattr(action, "use_frame_range", True),
        lambda action: action.slots.new("OBJECT", "Rider"),
        lambda action: action[STAMP_KEY].update({"version": 99}),
    ],
)
def test_an_edited_action_is_kept(horse, edit):
    old = walk(horse)
    edit(old)
    before = keys(old)
    new = api.generate_gait(horse, "trot", frames=(1, 24)).action
    assert horse.animation_data.action == new != old
    assert old.use_fake_user
    assert keys(old) == before


def test_the_animators_own_action_survives_saving(horse, reopen, tmp_path):
    horse.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=5)
    horse.animation_data.action.name = "Mine"
    walk(horse)
    reopen(tmp_path / "both.blend")
    assert sorted(bpy.data.actions.keys()) == ["Horse Walk", "Mine"]


def test_an_action_that_another_object_uses_is_kept(scene, horse):
    shared = walk(horse)
    before, twin = keys(shared), horse.copy()
    scene.collection.objects.link(twin)
    assert api.generate_gait(horse, "trot").action != shared
    assert twin.animation_data.action == shared
    assert keys(shared) == before


def test_new_action_builds_a_library(horse):
    first = walk(horse)
    assert api.generate_gait(horse, "trot", new_action=True).action != first
    assert (first.name, first.use_fake_user) == ("Horse Walk", True)


def test_a_gait_in_the_nla_plays_after_reopening(horse, evaluated, reopen, tmp_path):
    walk(horse)
    expected = evaluated(horse, [1, 12])
    push_down(horse)
    assert evaluated(reopen(tmp_path / "nla.blend"), [1, 12]) == pytest.approx(expected, abs=1e-5)
    assert np.abs(expected[0] - expected[1]).max() > 0.5


@pytest.mark.parametrize("frames", [(1, 60), (101, 130), (-50, -10)])
def test_a_gait_in_the_nla_is_rewritten_there(horse, frames):
    action = walk(horse)
    strip = push_down(horse)
    assert api.generate_gait(horse, "trot", speed=3, frames=frames).action == action
    assert horse.animation_data.action is None
    assert (strip.frame_start, strip.frame_end, strip.scale, strip.repeat) == (*frames, 1, 1)
    report = api.check_motion(horse)
    assert (report.frames, report.problems) == (frames, ())
    assert report.speed_m_s == pytest.approx(3, rel=0.01)


def test_a_stashed_gait_is_kept(horse):
    stashed = walk(horse)
    push_down(horse)
    horse.animation_data.nla_tracks[0].mute = True
    assert walk(horse) != stashed


def test_cancelling_at_any_point_writes_nothing(horse):
    steps = len(list(generate_gait_steps(api.add_character("horse"), "walk")))
    for taken in range(1, steps + 1):
        work = generate_gait_steps(horse, "walk")
        for _ in range(taken):
            next(work)
        work.close()
        assert (horse.animation_data, len(bpy.data.actions)) == (None, 1)


def test_the_version_1_stamp_keeps_its_hash(horse):
    def fill(action):
        strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
        curve = strip.channelbag(action.slots[0], ensure=True).fcurves.new("color", index=1)
        curve.keyframe_points.add(2)
        for name in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_set(name, [1, 0.5, 9, 0.25])
        curve.modifiers.new("CYCLES")
        action.pose_markers.new("LH").frame = 1
        return {}

    action = deliver(horse, "Stamp", (1, 9), fill, new_action=True)
    assert action[STAMP_KEY]["hash"][:16] == "440e18fc8111c7c9"


def test_an_active_action_that_is_also_stashed_is_kept(horse):
    stashed, animation = walk(horse), horse.animation_data
    push_down(horse)
    animation.nla_tracks[0].mute, animation.action = True, stashed
    assert walk(horse) != stashed


@pytest.mark.parametrize(
    ("frames", "rewritten"), [((1, 40), True), ((-60, -20), True), ((1, 100), False)]
)
def test_the_animators_other_strips_stay_where_they_are(horse, frames, rewritten):
    action = walk(horse)
    strip = push_down(horse)
    theirs = horse.animation_data.nla_tracks[0].strips.new("Rear", 45, action.copy())
    del theirs.action[STAMP_KEY]
    assert (api.generate_gait(horse, "trot", frames=frames).action == action) == rewritten
    assert (theirs.frame_start, theirs.frame_end) == (45, 68)
    assert (strip.frame_start, strip.frame_end) == (frames if rewritten else (1, 24))


@pytest.mark.parametrize(
    "hinder",
    [
        lambda animation, strip: setattr(animation, "use_nla", False),
        lambda animation, strip: setattr(strip, "action_frame_end", 12),
    ],
)
def test_a_strip_that_could_not_show_the_new_gait_is_kept(horse, hinder):
    old = walk(horse)
    hinder(horse.animation_data, push_down(horse))
    assert (
        api.generate_gait(horse, "trot", frames=(101, 130)).action
        == horse.animation_data.action
        != old
    )


def cover(animation):
    animation.nla_tracks.new().strips.new("Theirs", 1, bpy.data.actions.new("Theirs"))


@pytest.mark.parametrize(
    ("hinder", "new_action"),
    [
        (cover, False),
        (lambda animation: setattr(animation.nla_tracks[0], "is_solo", True), True),
        (lambda animation: setattr(animation, "action_blend_type", "COMBINE"), True),
        (lambda animation: setattr(animation, "action_influence", 0.5), True),
    ],
)
def test_a_gait_that_the_nla_hides_or_blends_warns(horse, hinder, new_action):
    walk(horse)
    push_down(horse)
    hinder(horse.animation_data)
    (warning,) = api.generate_gait(horse, "trot", frames=(1, 24), new_action=new_action).warnings
    assert warning.code == "nla_blending"
