"""The TCB operators and sliders, and how a spline follows the animator's edits."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.operators.live import tcb as live
from footfall.operators.tcb_tweak import Drag, number, retyped
from footfall.scene import tcb_watch
from footfall.scene.actions import fcurves
from footfall.scene.key_table import read_table

pytestmark = pytest.mark.usefixtures("extension")
ops = bpy.ops.footfall
TIMES, POINTS, VALUES = [0, 10, 16, 30, 36], [0, 4, -1, 3, 8], (0.2, -0.3, 0.4)


def update():
    bpy.context.view_layer.update()


def select(curve, *indices):
    for index, key in enumerate(curve.keyframe_points):
        key.select_control_point = key.select_left_handle = key.select_right_handle = (
            index in indices
        )


def slopes(key):
    return [
        (side.y - key.co.y) / (side.x - key.co.x) for side in (key.handle_left, key.handle_right)
    ]


@pytest.fixture
def plain(keyed):
    _, curve = keyed(POINTS, frames=TIMES)
    select(curve, *range(5))
    return curve


@pytest.fixture
def curve(plain):
    api.set_tcb(plain, *VALUES)
    update()
    return plain


@pytest.fixture
def is_true(stored, kochanek_bartels):
    """Whether Blender plays the spline that the keys' own values describe."""

    def check(curve, **options):
        times, points = read_table(curve)["co"].astype(float).T
        at = np.linspace(times[0], times[-1], 90)
        expected = kochanek_bartels(times, points, stored(curve), at, **options)
        return np.abs([curve.evaluate(frame) for frame in at] - expected).max() < 2e-3

    return check


@pytest.mark.parametrize("kind", ["GRAPH_EDITOR", "DOPESHEET_EDITOR"])
def test_set_tcb_takes_the_selected_keys(plain, keyed, stored, editor, kind):
    obj = bpy.context.active_object
    _, sibling = keyed(POINTS, obj, index=1, frames=TIMES)
    _, locked = keyed(POINTS, obj, "scale", frames=TIMES)
    _, switch = keyed([0, 1, 0], obj, "hide_render", interpolation="CONSTANT")
    _, stepped = keyed(POINTS, obj, "location", frames=TIMES, interpolation="CONSTANT")
    locked.lock = True
    select(plain, 1, 2), select(sibling), select(locked, 1), select(switch, 1), select(stepped, 1)
    with editor(kind):
        ops.set_tcb(tension=0.5)
        assert stored(plain) == [None, (0.5, 0, 0), (0.5, 0, 0), None, None]
        assert not any(stored(sibling) + stored(locked) + stored(switch) + stored(stepped))
        ops.set_tcb(bias=-1, whole_vector=True)
        assert stored(sibling) == stored(plain) == [None, (0, 0, -1), (0, 0, -1), None, None]
        select(plain)
        ops.set_tcb()
        assert stored(stepped)[1] == (0, 0, 0) and not any(stored(switch))
        select(stepped), select(switch)
        with pytest.raises(RuntimeError, match="No keys are selected"):
            ops.set_tcb()


def test_presets_do_what_they_say(plain, keyed):
    at, key = np.arange(0, 36, 0.5), plain.keyframe_points[1]
    ops.set_tcb(preset="linear")
    np.testing.assert_allclose(
        [plain.evaluate(f) for f in at], np.interp(at, TIMES, POINTS), atol=1e-5
    )
    ops.set_tcb(preset="ease")
    assert slopes(key) == [0, 0]
    ops.set_tcb(preset="overshoot")
    assert plain.evaluate(10.5) > 4 > plain.evaluate(9.5)
    ops.set_tcb(preset="anticipate")
    assert plain.evaluate(9.5) > 4 > plain.evaluate(10.5)

    _, ball = keyed([4, 0, 1], frames=[0, 10, 15])
    api.set_tcb(ball, 1)
    select(ball, 1)
    ops.set_tcb(preset="bounce")
    assert [ball.evaluate(5), ball.evaluate(12.5)] == pytest.approx([3, 0.75])  # two parabolas


def test_a_slider_shows_one_key_and_sets_one_value_of_all(curve, scene, stored, is_true):
    api.set_tcb(curve, 1, 0.5, keys=[3])
    select(curve, 1, 3)
    assert scene.footfall_tcb.continuity == pytest.approx(-0.3)
    scene.footfall_tcb.bias = -1
    assert stored(curve) == [VALUES, (0.2, -0.3, -1), VALUES, (1, 0.5, -1), VALUES]
    assert is_true(curve)


@pytest.mark.parametrize("shown", [0, 0.2])
def test_esc_on_a_slider_gives_each_key_its_own_value_back(plain, scene, stored, shown):
    api.set_tcb(plain, shown, keys=[0]), api.set_tcb(plain, 0.5, keys=[1, 2])
    sliders, before = scene.footfall_tcb, read_table(plain).tobytes()
    for value in (0.7, shown, 0.9, sliders.tension):  # Esc sets what the slider showed
        sliders.tension = value
        update()
    assert read_table(plain).tobytes() == before
    sliders.tension = shown
    for value in (0.7, sliders.tension):
        sliders.tension = value
    assert [values[0] for values in stored(plain)] == [shown] * 5


def test_custom_handles_give_way_to_a_slider_by_degrees(curve, scene, stored, is_true):
    key = curve.keyframe_points[1]
    key.handle_right = np.add(key.handle_right, (2, 3))
    update()
    select(curve, 1)
    dragged, start = key.handle_right[:], scene.footfall_tcb.bias
    scene.footfall_tcb.bias = start + 0.001
    assert key.handle_right[:] == pytest.approx(dragged, abs=0.02)
    assert stored(curve)[1] == "custom"
    for step in range(1, 7):
        scene.footfall_tcb.bias = start + step / 20
        update()
    assert is_true(curve)


def test_a_tweak_offsets_or_replaces_and_starts_from_an_ordinary_keys_shape(plain, stored):
    before = [plain.evaluate(frame) for frame in range(36)]
    ops.tweak_tcb(amounts=(0.001, 0, 0))
    np.testing.assert_allclose([plain.evaluate(frame) for frame in range(36)], before, atol=0.01)
    api.set_tcb(plain, *VALUES)
    ops.tweak_tcb(amounts=(0.5, 0.5, 0), relative=(True, False, True))
    assert stored(plain) == [(0.7, 0.5, 0.4)] * 5


def test_typing_and_precision():
    text = ""
    for key in ("1", "x", ",", ".", "2", "5", "BACK_SPACE", "-"):
        text = retyped(text, key, key if len(key) == 1 else "")
    assert (number(text), number("-."), number("99")) == (-1.2, 0, 10)
    drag = Drag(100)
    assert drag.to(200, 1, precise=False, snap=False) == pytest.approx(0.5)
    assert drag.to(220, 1, precise=True, snap=False) == pytest.approx(0.51)


def test_clear_keeps_the_shape_and_stops_following(curve, stored):
    api.set_tcb(curve, 0.5, keys=[1])
    before = read_table(curve)
    ops.clear_tcb()
    key = curve.keyframe_points[1]
    assert not any(stored(curve)) and key.amplitude == pytest.approx(0.8)
    assert [k.handle_left_type for k in curve.keyframe_points[1:3]] == ["ALIGNED", "FREE"]
    curve.keyframe_points[2].co.y += 3
    update()
    np.testing.assert_allclose(key.handle_right, before["handle_right"][1], atol=1e-5)
    with pytest.raises(RuntimeError, match="None of the selected keys"):
        ops.clear_tcb()


def test_moving_adding_and_deleting_keys_keeps_the_spline(curve, stored, is_true):
    keys = curve.keyframe_points
    keys[2].co_ui = (21, -5)
    assert not is_true(curve)
    update()
    assert stored(curve) == [VALUES] * 5 and is_true(curve)
    bpy.context.active_object.rotation_euler.x = 9
    bpy.context.active_object.keyframe_insert("rotation_euler", index=0, frame=5)
    update()
    assert stored(curve) == [VALUES, (0, 0, 0), *[VALUES] * 4] and is_true(curve)
    keys.remove(keys[5])
    update()
    assert stored(curve) == [VALUES, (0, 0, 0), *[VALUES] * 3] and is_true(curve)
    curve.modifiers.new("CYCLES")
    curve.update()
    update()
    assert is_true(curve, cyclic=True)


def test_pasted_and_duplicated_keys_keep_their_values(curve, keyed, stored, is_true, editor, scene):
    api.set_tcb(curve, 1, -1, 0, keys=[1])
    select(curve, 0, 1, 2)
    with editor():
        bpy.ops.graph.copy()
        scene.frame_set(50)
        bpy.ops.graph.paste()
        update()
        assert stored(curve)[5:] == [VALUES, (1, -1, 0), VALUES] and is_true(curve)
        select(curve, 1)
        bpy.ops.graph.duplicate()
        next(key for key in curve.keyframe_points if key.select_control_point).co_ui.x = 13
        curve.update()
    update()
    assert stored(curve)[1:3] == [(1, -1, 0)] * 2 and is_true(curve)


def test_an_edit_is_followed_whatever_comes_before_the_update(curve, scene, is_true):
    keys, obj = curve.keyframe_points, bpy.context.active_object
    keys[2].co_ui.y = 5
    scene.frame_set(13)
    assert is_true(curve) and obj.rotation_euler.x == pytest.approx(curve.evaluate(13))
    keys.insert(20, 1)
    api.set_tcb(curve, 1, keys=[3])
    assert is_true(curve)


def test_a_channel_that_is_renamed_and_back_is_still_followed(curve, is_true):
    for path in ("scale", "rotation_euler"):
        curve.data_path = path
        curve.keyframe_points[2].co_ui.y += 1
        update()
        assert is_true(curve)


def test_a_handle_dragged_along_with_a_neighbour_is_kept(curve, stored):
    keys = curve.keyframe_points
    select(curve, 2)
    keys[1].select_right_handle = True
    keys[2].co_ui.y += 1
    keys[1].handle_right.y += 1
    dragged = keys[1].handle_right[:]
    update()
    assert keys[1].handle_right[:] == pytest.approx(dragged, abs=1e-5)


def test_frames_that_nla_tweak_mode_rounds_do_not_cost_a_drag(curve):
    key = curve.keyframe_points[1]
    select(curve)
    key.co.x, key.select_right_handle = 10.000002, True
    key.handle_right.y += 0.4
    dragged = key.handle_right[:]
    update()
    assert key.handle_right[:] == pytest.approx(dragged, abs=1e-5)


def test_pasted_ordinary_keys_keep_their_shape(curve, stored):
    keys = curve.keyframe_points
    keys.insert(50, 2), keys.insert(60, 7)
    before = read_table(curve)[5:].tobytes()
    tcb_watch.follow(curve.id_data, pasted=True)
    assert read_table(curve)[5:].tobytes() == before


def test_a_copy_of_the_action_is_followed_from_its_first_edit(curve, is_true):
    animation = bpy.context.active_object.animation_data
    animation.action = animation.action.copy()
    (copy,) = fcurves(animation.action)
    copy.keyframe_points[2].co_ui.y = 6
    update()
    assert is_true(copy)


@pytest.mark.parametrize("index", [0, 1, 3])
def test_a_dragged_handle_sets_tension_and_continuity(curve, stored, is_true, index):
    key = curve.keyframe_points[index]
    key.handle_right.y += 0.4
    dragged = key.handle_right[:]
    update()
    tension, _, bias = stored(curve)[index]
    assert tension != VALUES[0] and bias == VALUES[2] and is_true(curve)
    assert key.handle_right[:] == pytest.approx(dragged, abs=1e-5)


@pytest.mark.parametrize("move", [(2, 0.1), (0, 500)])
def test_a_drag_that_values_cannot_express_is_kept_as_custom(curve, stored, is_true, move):
    keys = curve.keyframe_points
    keys[1].handle_right = np.add(keys[1].handle_right, move)
    handles = keys[1].handle_left[:], keys[1].handle_right[:]
    update()
    keys[2].co_ui.y += 2
    update()
    assert stored(curve) == [VALUES, "custom", *[VALUES] * 3]
    assert (keys[1].handle_left[:], keys[1].handle_right[:]) == handles
    api.set_tcb(curve, *VALUES, keys=[1])
    assert is_true(curve)


def test_each_drag_of_an_ends_outer_handle_is_kept(curve):
    key = curve.keyframe_points[4]
    for _ in range(2):
        key.handle_right.y += 1
        dragged = key.handle_right[:]
        update()
        assert key.handle_right[:] == dragged
        curve.keyframe_points[3].co_ui.y += 1
        update()


def test_a_held_handle_is_left_alone_and_a_cancelled_move_undone(curve, stored, monkeypatch):
    keys, before = curve.keyframe_points, read_table(curve).tobytes()
    monkeypatch.setattr(live, "_dragging", lambda: True)
    for value in (5, -1):  # away, and back again as Esc does
        keys[2].co_ui.y = value
        update()
        assert (read_table(curve).tobytes() == before) == (value == -1)
    monkeypatch.undo()
    live.settle()
    assert read_table(curve).tobytes() == before

    monkeypatch.setattr(live, "_dragging", lambda: True)
    keys[1].handle_left.y += 0.5
    held = read_table(curve).tobytes()
    update()
    assert read_table(curve).tobytes() == held
    monkeypatch.undo()
    live.settle()
    assert stored(curve)[1] not in (VALUES, "custom")


def test_another_handle_type_or_easing_makes_a_key_ordinary(curve, stored):
    keys = curve.keyframe_points
    keys[1].handle_left_type = keys[1].handle_right_type = "VECTOR"
    keys[3].interpolation = "ELASTIC"
    update()
    assert stored(curve) == [VALUES, None, VALUES, None, VALUES]
    assert (keys[3].amplitude, keys[3].period) == pytest.approx((0.8, 4.1))


def test_a_drag_on_one_quaternion_channel_reaches_the_others(keyed, stored):
    obj, curves = None, []
    for index, column in enumerate(([1, 0.9, 0.95], [0, 0.3, 0.2], [0, 0.2, 0.1], [0, 0.1, 0.2])):
        obj, curve = keyed(column, obj, "rotation_quaternion", index, [0, 9, 20])
        curves.append(curve)
    api.set_tcb(curves[0])
    curves[1].keyframe_points[1].handle_right.y += 0.01
    update()
    assert len({stored(curve)[1] for curve in curves} - {(0, 0, 0)}) == 1
    assert stored(curves[0]) == stored(curves[1])


def test_undo_and_redo_bring_back_settled_curves(curve, is_true):
    bpy.ops.ed.undo_push(message="Start")
    curve.keyframe_points.remove(curve.keyframe_points[2])
    bpy.ops.ed.undo_push(message="Delete")  # as Blender does, before any handler runs
    update()
    for step, count in ((bpy.ops.ed.undo, 5), (bpy.ops.ed.redo, 4)):
        step()
        update()
        (curve,) = fcurves(bpy.data.objects["Prop"].animation_data.action)
        assert len(curve.keyframe_points) == count and is_true(curve)


def test_a_file_opens_unchanged_and_is_then_followed(curve, is_true, tmp_path):
    curve.keyframe_points[0].handle_right.y += 1  # as if edited without Footfall
    before = read_table(curve).tobytes()
    bpy.app.handlers.depsgraph_update_post.remove(live.on_update)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "keys.blend"))
    bpy.app.handlers.depsgraph_update_post.append(live.on_update)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "keys.blend"))
    update()
    (curve,) = fcurves(bpy.data.objects["Prop"].animation_data.action)
    assert read_table(curve).tobytes() == before
    curve.keyframe_points[1].co_ui.y = 7
    update()
    assert is_true(curve)


def test_no_key_is_read_while_no_tcb_curve_changes(curve, keyed, scene, monkeypatch):
    obj, other = keyed(POINTS)
    update()
    monkeypatch.setattr(tcb_watch, "read_table", lambda *_: reads.append(1) or read_table(other))
    reads = []
    for frame in range(3):
        scene.frame_set(frame)
        obj.location.x, other.keyframe_points[1].co.y = frame, frame
        update()
    assert not reads
    curve.keyframe_points[1].co.y = 1
    update()
    assert reads
