"""Regenerating a range: the approved keys outside stay, and the new ones join them."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.actions import channelbags, fcurves
from footfall.scene.armature import read_armature
from footfall.scene.footprints import pinned, show_footprints
from footfall.scene.footprints_format import FRAME_KEY, is_footprint
from footfall.scene.key_table import POINTS, read_table, write_table
from footfall.scene.ownership import is_edited
from footfall.scene.record import RECORD_KEY, read_record

FRAMES, SPAN = (1, 120), (30, 95)
OUTSIDE = (1, 17.5, 29, 29.5, 30, 95, 95.5, 96, 120)


def add(species):
    armature = api.add_character(species)
    armature.children[0].hide_viewport = True  # deforming it would take most of the time
    return armature


@pytest.fixture
def human(scene):
    human = add("human")
    api.generate_gait(human, "walk", speed=1.3, frames=FRAMES)
    return human


def note(armature, gait="walk", span=SPAN, **options):
    options = {"speed": 1.3, "crouch": 0.5} | options
    return api.generate_gait(armature, gait, only_frames=span, **options)


def keys_outside(action, span=SPAN):
    tables = {(c.data_path, c.array_index): read_table(c) for c in fcurves(action)}
    return {
        channel: table[(table["co"][:, 0] < span[0]) | (table["co"][:, 0] > span[1])].tobytes()
        for channel, table in tables.items()
    }


def all_keys(action):
    return keys_outside(action, (0, 0))


def curve_of(action, bone, channel="rotation_quaternion", index=1):
    return next(channelbags(action)).fcurves.find(f'pose.bones["{bone}"].{channel}', index=index)


def assert_sound(armature, **options):
    report = api.check_motion(armature, **options)
    assert report.problems == ()
    assert max(report.slide_m, report.sink_m) < 0.005 * read_armature(armature).rig.height_m
    return report


@pytest.mark.parametrize(
    ("species", "old", "new", "span"),
    [
        ("horse", {"gait": "walk", "speed": 1.8}, {"gait": "trot"}, SPAN),
        ("horse", {"gait": "trot", "speed": 3}, {"step_height": 2, "head": 0}, (1, 60)),
        ("lion", {"gait": "walk", "speed": 1}, {"crouch": 0.7}, SPAN),
        (
            "lion",
            {"gait": "walk", "speed": 1},
            {"gait": "trot", "speed": {50: 1, 80: 2.2}},
            (50, 120),
        ),
        ("human", {"gait": "walk", "speed": 1.3}, {"speed": {30: 0.8, 95: 1.8}}, SPAN),
        ("human", {"speed": 1.3, "path": [(0, 0), (0, -2), (4, -7)]}, {"crouch": 0.5}, SPAN),
        ("human", {"speed": 1.3, "in_place": True, "keys_per_frame": 2}, {"crouch": 0.5}, SPAN),
    ],
)
def test_the_outside_is_identical_and_the_seams_are_sound(
    scene, evaluated, species, old, new, span
):
    armature = add(species)
    action = api.generate_gait(armature, frames=FRAMES, **old).action
    outside = [frame for frame in OUTSIDE if not span[0] <= frame <= span[1]]
    keys, poses, middle = (
        keys_outside(action, span),
        evaluated(armature, outside),
        evaluated(armature, [sum(span) // 2]),
    )
    assert api.generate_gait(armature, only_frames=span, **old | new).action == action
    assert keys_outside(action, span) == keys
    assert (evaluated(armature, outside) == poses).all()
    assert np.abs(evaluated(armature, [sum(span) // 2]) - middle).max() > 0.05
    report = assert_sound(armature)
    assert not is_edited(armature)

    for leg, contacts in report.contacts.items():
        marked = sorted(m.frame for m in action.pose_markers if m.name == leg and 3 < m.frame < 118)
        landed = np.array(contacts)[:, :1]
        assert np.abs(landed - marked).min(axis=0).max() < 1.6
        assert len(marked) >= len(landed) / 2


def test_the_same_direction_changes_nothing_that_shows(human, evaluated):
    before = evaluated(human, range(28, 98, 3))
    note(human, crouch=0)
    assert evaluated(human, range(28, 98, 3)) == pytest.approx(before, abs=5e-3)


def test_trying_other_notes_on_the_way_leaves_no_trace(human, evaluated):
    for key in curve_of(human.animation_data.action, "head").keyframe_points:
        key.co_ui.y += 0.1
    note(human)
    seams = (*range(30, 36), *range(90, 96))
    first = evaluated(human, seams)
    for crouch in (0.1, 0.8, 0.5):
        note(human, crouch=crouch)
    assert evaluated(human, seams) == pytest.approx(first, abs=1e-4)


def test_a_second_note_joins_the_first(human):
    action = note(human, crouch=0.6).action
    keys = keys_outside(action, (60, 110))
    note(human, span=(60, 110), crouch=0, step_height=2)
    assert keys_outside(action, (60, 110)) == keys
    assert_sound(human)
    crouch = read_record(action, 0, 1, armature=human).controls["crouch"]
    assert crouch.at(np.array([10, 55, 85, 115])) == pytest.approx([0, 0.6, 0, 0], abs=0.01)


def test_an_edited_action_is_kept_and_its_copy_keeps_the_edits(human, evaluated):
    old = human.animation_data.action
    for key in curve_of(old, "head").keyframe_points[10], curve_of(old, "head").keyframe_points[60]:
        key.co_ui.y += 0.2
    human["mood"] = 0.5
    human.keyframe_insert('["mood"]', frame=60)
    old.pose_markers.new("Sneeze").frame = 60
    whole, keys, poses = all_keys(old), keys_outside(old), evaluated(human, OUTSIDE)

    new = note(human).action
    assert (human.animation_data.action, old.use_fake_user) == (new, True)
    assert all_keys(old) == whole
    assert keys_outside(new) == keys
    assert (evaluated(human, OUTSIDE) == poses).all()
    assert all_keys(new)['["mood"]', 0] == whole['["mood"]', 0]
    assert "Sneeze" in new.pose_markers
    # Further notes need no more copies, but the animator's keys are not for a whole gait to take.
    assert (is_edited(human), is_edited(human, retake=True)) == (True, False)
    assert note(human, crouch=0.2).action == new
    assert api.generate_gait(human, "run").action != new


def test_cleaned_keys_outside_play_as_they_did(scene, evaluated):
    human = add("human")
    api.generate_gait(human, "walk", speed=1.3, frames=(1, 30), clean_error_m=0.003)
    old, span, outside = human.animation_data.action, (7, 24), (1, 3.5, 6, 6.5, 24.5, 25, 30)
    places = [read_table(curve)["co"] for curve in fcurves(old)]
    poses = evaluated(human, outside)
    new = note(human, span=span, crouch=0.3).action
    assert evaluated(human, outside) == pytest.approx(poses, abs=1e-4)
    for curve, before in zip(fcurves(new), places, strict=True):
        after = read_table(curve)["co"]
        kept = [keys[(keys[:, 0] < 7) | (keys[:, 0] > 24)].tolist() for keys in (before, after)]
        assert kept[0] == kept[1]
    assert_sound(human)


def test_tcb_keys_outside_are_left_alone_by_the_watch(extension, human, stored):
    curve = curve_of(human.animation_data.action, "thigh.L")
    api.set_tcb(curve, 0.1, 0, 0.1)
    note(human)
    action = note(human, crouch=0.2).action
    keys = all_keys(action)
    bpy.context.view_layer.update()
    assert all_keys(action) == keys
    assert keys_outside(action) == keys_outside(curve.id_data)
    assert stored(curve_of(action, "thigh.L"))[28:30] == [(0.1, 0, 0.1), None]


@pytest.mark.parametrize("edited", [False, True])
def test_a_gait_in_the_nla_is_retaken_there_under_its_layer(human, evaluated, edited):
    animation = human.animation_data
    old = animation.action
    strip = animation.nla_tracks.new().strips.new("Gait", 1, old)
    strip.action_frame_end = 110
    animation.action, animation.action_blend_type = bpy.data.actions.new("Nod"), "COMBINE"
    human.pose.bones["head"].rotation_quaternion = (0.98, 0.2, 0, 0)
    human.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=1)
    if edited:
        old.pose_markers.new("Sneeze")
    poses, middle = evaluated(human, OUTSIDE), evaluated(human, [60])
    result = note(human)
    assert (result.warnings, result.action != old) == ((), edited)
    assert (strip.action, strip.frame_end, animation.action.name) == (result.action, 110, "Nod")
    assert (evaluated(human, OUTSIDE) == poses).all()
    assert np.abs(evaluated(human, [60]) - middle).max() > 0.05


def test_an_action_that_another_object_plays_is_kept(scene, human):
    twin, keys = human.copy(), all_keys(human.animation_data.action)
    assert note(human).action != twin.animation_data.action
    assert all_keys(twin.animation_data.action) == keys


def test_a_pin_in_the_span_is_trodden_on_and_the_footprints_follow(scene, human):
    show_footprints(human)
    prints = sorted(filter(is_footprint, scene.objects), key=lambda obj: obj[FRAME_KEY])
    pin = next(obj for obj in prints if obj[FRAME_KEY] > 55)
    pin.location.x += 0.08
    keys = keys_outside(human.animation_data.action)
    assert keys_outside(note(human, crouch=0).action) == keys
    assert pinned(human) == [pin]
    assert len(list(filter(is_footprint, scene.objects))) == len(prints)
    assert_sound(human)


def test_a_note_that_does_not_fit_the_action_is_refused(human):
    for options, message in [
        ({"loop": True}, "loop is generated whole"),
        ({"in_place": True}, "Turn In Place off"),
        ({"span": (100, 130)}, "Choose a range from 1 to 120"),
        ({"frames": (50, 120)}, "not within the frames to generate"),
        ({"span": (40, 43)}, "at least 13 frames"),
    ]:
        with pytest.raises(api.FootfallError, match=message):
            note(human, **options)
    assert not is_edited(human)


def shift_keys(human):
    for curve in fcurves(human.animation_data.action):
        table = read_table(curve)
        for name in POINTS:
            table[name][:, 0] += 20
        write_table(curve, table)


def push_down(human, start=1, lock=False):
    track = human.animation_data.nla_tracks.new()
    track.strips.new("Gait", start, human.animation_data.action)
    track.lock, human.animation_data.action = lock, None


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda human: human.animation_data_clear(), {}, "plays no Footfall gait"),
        (lambda human: human.animation_data.action.pop(RECORD_KEY), {}, "made before"),
        (lambda human: api.generate_gait(human, loop=True), {"span": (2, 12)}, "is a loop"),
        (lambda human: push_down(human, 11), {}, "'Gait' has been moved"),
        (lambda human: push_down(human, lock=True), {}, "is locked"),
        (lambda human: setattr(human.pose.bones["head"], "rotation_mode", "XYZ"), {}, "'head'"),
        (shift_keys, {}, r"At frame (30|95).* 1\.08 m"),
    ],
)
def test_what_cannot_work_is_refused_and_nothing_changes(human, spoil, options, message):
    spoil(human)
    before = [all_keys(action) for action in bpy.data.actions]
    with pytest.raises(api.FootfallError, match=message):
        note(human, **options)
    assert [all_keys(action) for action in bpy.data.actions] == before
