"""Directing from the sidebar and from scripts: guides, ground, jumps and ranges."""

from __future__ import annotations

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.operators.cast import active_character
from footfall.operators.check import last_check
from footfall.operators.settings import stored_keywords
from footfall.scene import guide as guides
from footfall.scene.footprints import is_footprint

ops = bpy.ops.footfall


def activate(obj):
    bpy.context.view_layer.objects.active = obj


def click_generate(armature):
    """As the button does. The wheel never calls `invoke`, which fills these in."""
    ops.generate_gait(from_panel=True, start=armature.footfall.start, end=armature.footfall.end)


def test_add_guide_takes_over_speed_and_gait_and_stands_at_both_ends(horse):
    settings = horse.footfall
    settings.gait, settings.loop = "trot", True
    ops.add_guide()
    guide = bpy.context.active_object
    assert settings.path == guide
    assert (settings.start, settings.end, settings.loop) == ("standing", "standing", False)
    assert guides.directed(guide) == {"speed", "gait"}
    assert (guide["footfall_gait"], 2.5 < guide["footfall_speed"] < 5) == (3, True)


def test_a_script_names_objects_and_leaves_the_rest_to_the_guide(horse, slope, keys):
    guide = guides.add_guide(horse)
    guides.add_key(guide, "crouch", 0.5)
    guides.add_key(guide, "gait", "pace")
    for passed in ({}, {"crouch": 0.0, "start": "standing", "facing": 20, "freeze": True}):
        api.generate_gait(horse, path=guide, ground=slope, look_at=slope, **passed)
        expected = keys(horse)
        ops.generate_gait(path=guide.name, ground="Slope", look_at="Slope", **passed)
        np.testing.assert_array_equal(keys(horse), expected)


def test_a_script_may_give_points_and_jumps_as_text(horse, keys):
    api.generate_gait(horse, speed=6, path=[(0, 0), (-1, -20)], jumps=[16], look_at=(4, -9, 1))
    expected = keys(horse)
    ops.generate_gait(speed=6, path="0,0 -1,-20", jumps="16", look_at="4,-9,1")
    np.testing.assert_array_equal(keys(horse), expected)
    for key in ("path", "ground", "look_at"):
        with pytest.raises(RuntimeError, match=r"no object.* called 'Hors'. Did you mean 'Horse'"):
            ops.generate_gait(**{key: "Hors"})


def test_from_the_panel_the_guide_beats_the_armature(horse, keys):
    horse.footfall.crouch = 0.25
    ops.add_guide()
    ops.move_to_guide(key="crouch")
    guide = horse.footfall.path
    assert guide["footfall_crouch"] == 0.25
    guide["footfall_crouch"] = 0.75
    api.generate_gait(horse, path=guide, crouch=0.75, bounce=2)
    expected = keys(horse)
    ops.generate_gait(from_panel=True, crouch=0.25, bounce=2)
    np.testing.assert_array_equal(keys(horse), expected)
    assert horse.footfall.crouch == 0.25

    ops.take_from_guide(key="crouch")
    assert (horse.footfall.crouch, "crouch" in guides.directed(guide)) == (0.75, False)


def test_every_control_goes_to_the_guide_and_back(horse):
    ops.add_guide()
    for key in guides.GUIDE_KEYS:
        ops.move_to_guide(key=key)
    asked = stored_keywords(horse)
    assert {asked[key] for key in guides.GUIDE_KEYS} == {None, "auto"}
    horse.footfall.path["footfall_speed"] = -2.0
    for key in guides.GUIDE_KEYS:
        ops.take_from_guide(key=key)
    assert not guides.directed(horse.footfall.path)
    assert stored_keywords(horse)["speed"] == 2


def test_whatever_directs_the_character_stands_for_it(horse, slope):
    horse.footfall.ground_object = slope
    ops.add_guide()
    guide = horse.footfall.path
    ops.add_jump(at="CURSOR")
    marker = bpy.context.active_object
    ops.generate_gait()
    ops.show_footprints()
    for obj in (guide, marker, slope, next(filter(is_footprint, bpy.data.objects)), None):
        activate(obj)
        assert active_character(bpy.context) == horse
        assert bpy.types.FOOTFALL_PT_direct.poll(bpy.context)
    bpy.ops.object.empty_add()
    assert active_character(bpy.context) is None


def test_generating_in_edit_mode_follows_the_curve_as_edited(horse, scene):
    ops.add_guide()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(3, 0, 0))
    click_generate(horse)
    scene.frame_set(30)
    assert bpy.context.mode == "EDIT_CURVE"
    assert horse.pose.bones["root"].head.x == pytest.approx(3, abs=0.05)


def test_a_shared_guide_stays_with_the_character_last_shown(horse):
    ops.add_guide()
    lion = api.add_character("lion")
    lion.footfall.path = horse.footfall.path
    for armature in (lion, horse):
        for obj in (armature, armature.footfall.path):
            activate(obj)
            assert active_character(bpy.context) == armature


def test_a_jump_goes_where_the_character_is_or_to_the_cursor(horse, scene):
    with pytest.raises(RuntimeError, match="guide first"):
        ops.add_jump()
    ops.add_guide()
    ops.generate_gait(speed=3)
    scene.frame_set(25)
    scene.cursor.location = 1, -9, 0
    ops.add_jump()
    ops.add_jump(at="CURSOR")
    places = [
        marker.matrix_world.translation for marker in guides.jump_markers(horse.footfall.path)
    ]
    np.testing.assert_allclose(places, [horse.pose.bones["root"].head, (1, -9, 0)], atol=1e-4)


def test_a_deleted_guide_is_not_followed(horse):
    ops.add_guide()
    horse.footfall.use_arrive = True
    bpy.ops.object.delete()
    asked = stored_keywords(horse)
    assert (asked["path"], asked["arrive"]) == (None, None)


def test_check_motion_uses_the_characters_ground(horse, slope):
    hills = bpy.data.collections.new("Hills")
    hills.objects.link(slope)
    horse.footfall.ground_type, horse.footfall.ground_collection = "COLLECTION", hills
    ops.generate_gait(frames=(1, 6))
    ops.check_motion(ground="")
    assert last_check(horse).report.sink_m < 0.01
    ops.check_motion()
    assert last_check(horse).report.sink_m > 0.03


def test_regenerate_range_keeps_the_keys_outside_it(horse, scene, keys):
    with pytest.raises(RuntimeError, match="whole gait first"):
        ops.regenerate_range()
    scene.frame_end = 60
    ops.generate_gait()
    before = keys(horse)
    horse.footfall.crouch, horse.footfall.only_frames = 0.6, (15, 45)
    ops.regenerate_range()
    changed = before[(keys(horse) != before).any(axis=1), 0]
    assert 15 <= changed.min() < changed.max() <= 45


def test_a_jump_is_placed_right_on_a_disabled_guide(horse, scene):
    ops.add_guide()
    guide = horse.footfall.path
    guide.hide_viewport, guide.location.x = True, 3
    scene.cursor.location = 3, -5, 0
    ops.add_jump(at="CURSOR")
    marker, guide.hide_viewport = bpy.context.object, False
    bpy.context.view_layer.update()
    assert marker.matrix_world.translation[:] == pytest.approx((3, -5, 0), abs=1e-5)
