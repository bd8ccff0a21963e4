"""Live Update. Timers never fire in the bpy wheel, so `settle` stands in for Blender's loop."""

from __future__ import annotations

import bpy
import numpy as np
import pytest

import footfall
from footfall import api
from footfall.operators.live import gait as live
from footfall.scene.actions import fcurves
from footfall.scene.footprints import is_footprint

ops = bpy.ops.footfall


@pytest.fixture
def settle(monkeypatch):
    """Let the timer run until it stops by itself, and count the gaits that it starts."""
    started, generate = [], live.generate_gait_steps

    def counted(armature, **keywords):
        started.append(armature.name)
        return generate(armature, **keywords)

    monkeypatch.setattr(live, "generate_gait_steps", counted)
    monkeypatch.setattr(live, "WAIT_S", 0.0)

    def run():
        started.clear()
        for _ in range(20):
            bpy.context.view_layer.update()
            if live.tick() is None:
                return len(started)
        pytest.fail("The timer never stops")

    return run


@pytest.fixture
def walker(extension, scene, settle):
    """A human on a guide, with Live Update on."""
    scene.frame_end = 30
    human = api.add_character("human")
    ops.add_guide()
    human.footfall.start = human.footfall.end = "auto"
    human.footfall.live = True
    assert settle() == 1
    assert live.status(human) is None
    return human


def empty(place):
    obj = bpy.data.objects.new("Target", None)
    obj.location = place
    bpy.context.scene.collection.objects.link(obj)
    return obj


def test_each_kind_of_edit_regenerates_once(walker, slope, settle, scene, keys):
    settings, guide = walker.footfall, walker.footfall.path
    target, carrier = empty((3, -3, 1)), empty((0, 0, 0))

    def key_speed():
        guide["footfall_speed"] = 1.0
        guide.keyframe_insert('["footfall_speed"]', frame=1)

    def bend():
        bpy.ops.object.mode_set(mode="EDIT")
        guide.data.splines[0].bezier_points[1].co.x = 1

    def tilt_ground():
        for vertex in slope.data.vertices:
            vertex.co.z /= 2

    def move_footprint():
        ops.show_footprints()
        assert settle() == 0
        prints = sorted(filter(is_footprint, bpy.data.objects), key=lambda obj: obj.location.y)
        prints[len(prints) // 2].location.x += 0.05

    edits = (
        lambda: setattr(settings, "crouch", 0.3),
        lambda: setattr(scene, "frame_end", 32),
        lambda: setattr(guide.rotation_euler, "z", 0.2),
        key_speed,
        lambda: setattr(next(fcurves(guide.animation_data.action)).keyframe_points[0].co, "y", 1.2),
        lambda: setattr(settings, "look_at", target),
        lambda: setattr(target.location, "x", -3),
        lambda: setattr(target, "parent", carrier) or setattr(carrier.location, "z", 1),
        lambda: setattr(carrier.location, "x", 6),
        lambda: setattr(settings, "ground_object", slope),
        tilt_ground,
        lambda: setattr(slope.modifiers.new("Raise", "DISPLACE"), "strength", 0.1),
        move_footprint,
        bend,
    )
    for index, edit in enumerate(edits):
        before = keys(walker)
        edit()
        assert (settle(), settle(), live.status(walker)) == (1, 0, None), index
        assert not np.array_equal(keys(walker), before), index
    assert len(bpy.data.actions) == 2  # the guide's and the gait


def test_a_jump_marker_counts_when_added_moved_and_deleted(walker, settle):
    ops.add_jump(at="CURSOR")
    assert settle() == 1
    bpy.context.active_object.location.y = -2
    assert settle() == 1
    bpy.ops.object.delete()
    assert settle() == 1


def test_playing_selecting_and_other_work_regenerate_nothing(walker, settle, scene, keyed):
    guide, target = walker.footfall.path, empty((3, -3, 1))
    keyed([1.0, 1.5], guide, '["footfall_speed"]', frames=(1, 30))
    keyed([3.0, -3.0], target, "location", frames=(1, 30))
    walker.footfall.look_at = target
    assert settle() == 1
    for frame in (5, 6, 20):
        scene.frame_set(frame)
        assert live.tick() is None
        guide.select_set(frame % 2 == 0)
        empty((0, 0, frame))
        assert settle() == 0
    walker.footfall.new_action = walker.footfall.use_clean_error_m = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="INVERT")
    assert settle() == 0


def test_an_edit_that_a_change_of_frame_swallows_still_counts(walker, settle, scene):
    walker.footfall.path.data.splines[0].bezier_points[1].co.x = 1
    scene.frame_set(2)
    assert settle() == 1


def test_keys_edited_by_hand_pause_it(walker, settle, keys):
    next(fcurves(walker.animation_data.action)).keyframe_points[0].co.y += 0.1
    edited = keys(walker)
    walker.footfall.crouch = 0.5
    assert settle() == 0
    assert "edited by hand" in live.status(walker).message
    np.testing.assert_array_equal(keys(walker), edited)

    ops.generate_gait(from_panel=True)
    assert (settle(), live.status(walker), len(bpy.data.actions)) == (0, None, 2)
    walker.footfall.crouch = 0.2
    assert settle() == 1


def test_an_action_of_the_animators_is_not_displaced(walker, settle):
    own = walker.animation_data.action = bpy.data.actions.new("Own")
    walker.footfall.crouch = 0.5
    assert (settle(), walker.animation_data.action) == (0, own)
    assert "your own" in live.status(walker).message


def test_the_gait_is_rewritten_under_a_layer(walker, settle, keys):
    animation = walker.animation_data
    strip = animation.nla_tracks.new().strips.new("Gait", 1, animation.action)
    animation.action, animation.action_blend_type = None, "COMBINE"
    walker.pose.bones["head"].keyframe_insert("rotation_quaternion")
    layer, gait, before = animation.action, strip.action, keys(walker)
    assert (settle(), live.status(walker)) == (0, None)
    walker.footfall.crouch = 0.5
    assert (settle(), animation.action, strip.action) == (1, layer, gait)
    assert not np.array_equal(keys(walker), before)


def test_an_error_is_shown_once_and_loses_nothing(walker, settle, keys):
    before = keys(walker)
    walker.footfall.loop = True
    assert settle() == 1
    empty((0, 0, 0))
    assert settle() == 0
    assert "loop" in live.status(walker).message
    np.testing.assert_array_equal(keys(walker), before)
    walker.footfall.loop = False
    assert (settle(), live.status(walker)) == (0, None)


def test_it_waits_for_a_render_or_a_drag(walker, settle, monkeypatch):
    walker.footfall.crouch = 0.5
    bpy.context.view_layer.update()
    with monkeypatch.context() as dragging:
        dragging.setattr(live, "is_running", lambda names: "TRANSFORM_OT_" in names)
        assert live.tick() is not None
    assert settle() == 1


def test_long_work_is_cut_into_slices_and_restarts_on_an_edit(walker, settle, keys):
    before = keys(walker)
    walker.footfall.crouch = 0.5
    assert live.update(0.0) is not None
    assert "Updating" in live.status(walker).message
    np.testing.assert_array_equal(keys(walker), before)
    walker.footfall.crouch = 0.0
    assert (settle(), live.status(walker)) == (0, None)

    walker.footfall.crouch = 0.5
    live.update(0.0)
    bpy.data.objects.remove(walker)
    assert settle() == 0


def test_it_can_be_limited_to_a_range(walker, settle, keys):
    before = keys(walker)
    walker.footfall.only_frames, walker.footfall.use_only_frames = (8, 24), True
    assert settle() == 0
    walker.footfall.crouch = 0.5
    assert settle() == 1
    changed = before[(keys(walker) != before).any(axis=1), 0]
    assert 8 <= changed.min() < changed.max() <= 24


def test_undo_and_redo_leave_keys_that_match_the_settings(walker, settle, keys):
    states = []
    for crouch in (0.1, 0.4, 0.7):
        walker.footfall.crouch = crouch
        bpy.ops.ed.undo_push()  # as Blender does, before the timer runs
        settle()
        states.append(keys(walker))
    for step, index in ((bpy.ops.ed.undo, 1), (bpy.ops.ed.undo, 0), (bpy.ops.ed.redo, 1)):
        step()
        settle()
        np.testing.assert_array_equal(keys(bpy.data.objects["Human"]), states[index])


def test_a_scripts_gait_and_a_loaded_file_stay_until_an_edit(walker, settle, tmp_path):
    api.generate_gait(walker, "run")
    assert settle() == 0
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "live.blend"))
    walker.footfall.crouch = 0.5
    live.update(0.0)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "live.blend"))
    assert settle() == 0
    bpy.data.objects["Human"].footfall.crouch = 0.5
    assert settle() == 1


def test_two_characters_that_look_at_each_other_come_to_rest(walker, settle):
    other = api.add_character("human")
    other.location.x, other.footfall.live = 2, True
    for one, seen in ((walker, other), (other, walker)):
        target = one.footfall.look_at = empty((0, 0, 0))
        target.parent, target.parent_type, target.parent_bone = seen, "BONE", "head"
    assert 2 <= settle() <= 2 * live.MOST_TURNS
    empty((0, 0, 0))
    assert settle() == 0


def test_switching_off_or_disabling_stops_it(walker, settle):
    walker.footfall.live, walker.footfall.crouch = False, 0.5
    assert settle() == 0
    walker.footfall.live = True
    assert live.update(0.0) is not None
    footfall.unregister()
    assert not bpy.app.timers.is_registered(live.tick)
    footfall.register()


@pytest.mark.parametrize("how", ["disabled", "collection disabled", "excluded"])
def test_a_hidden_ground_keeps_its_modifiers_and_is_watched(
    walker, slope, settle, scene, keys, how
):
    scene.collection.children.link(away := bpy.data.collections.new("Away"))
    away.objects.link(slope)
    scene.collection.objects.unlink(slope)
    lift = slope.modifiers.new("Lift", "DISPLACE")
    lift.direction, lift.strength = "Z", 0.4
    walker.footfall.ground_object = slope
    assert settle() == 1
    shown = keys(walker)

    slope.hide_viewport, away.hide_viewport = how == "disabled", how == "collection disabled"
    scene.view_layers[0].layer_collection.children["Away"].exclude = how == "excluded"
    assert settle() == 0
    slope.location.z = 0.2
    assert settle() == 1
    assert not np.allclose(keys(walker), shown, atol=1e-3)
    for vertex in slope.data.vertices:
        vertex.co.z -= 0.2
    assert settle() == 1
    assert np.allclose(keys(walker), shown, atol=1e-3)
    assert len(bpy.data.scenes) == 1
