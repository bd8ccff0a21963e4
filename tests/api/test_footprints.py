"""Footprints lie where the feet land, and the feet land on those that are pinned."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from footfall import api
from footfall.batch.cli import main
from footfall.scene import footprints
from footfall.scene.armature import read_armature
from footfall.scene.footprints import (
    footprint_owner,
    footprints_shown,
    hide_footprints,
    pin_state,
    pinned,
    release_footprints,
    show_footprints,
)
from footfall.scene.footprints_format import FOOTPRINT_KEY, FRAME_KEY

FRAMES = (1, 96)


def walk(armature, **options):
    return api.generate_gait(armature, "walk", **{"speed": 1.3, "frames": FRAMES} | options)


def add(species):
    armature = api.add_character(species)
    armature.children[0].hide_viewport = True  # deforming it would take most of the time
    return armature


@pytest.fixture
def human(scene):
    human = add("human")
    walk(human)
    show_footprints(human)
    return human


def prints_of(armature, leg=None):
    own = [obj for obj in bpy.data.objects if footprint_owner(obj) == armature]
    own = [obj for obj in own if leg in (None, obj[FOOTPRINT_KEY]["leg"])]
    return sorted(own, key=lambda obj: obj[FRAME_KEY])


def near_frame(armature, frame=40, leg=None):
    return min(prints_of(armature, leg), key=lambda obj: abs(obj[FRAME_KEY] - frame))


def misses(armature, footprint):
    """How near the foot comes to lying on it, in scene units and degrees, in the stance that begins
    on its frame."""
    leg = footprint[FOOTPRINT_KEY]["leg"]
    foot = armature.pose.bones[read_armature(armature).rig.map.leg_roles[leg]["foot"]]
    found = []
    for frame in range(math.ceil(footprint[FRAME_KEY]), math.ceil(footprint[FRAME_KEY]) + 9):
        bpy.context.scene.frame_set(frame)
        posed = armature.matrix_world @ foot.matrix
        turn = footprint.matrix_world.inverted() @ posed @ foot.bone.matrix_local.inverted()
        gap = (posed.translation - footprint.matrix_world.translation).xy.length
        found.append((gap, abs(math.degrees(turn.to_euler().z))))
    return min(found)


def assert_trodden(armature, footprint, unit_m=1.0):
    gap, degrees = misses(armature, footprint)
    assert gap * unit_m < 0.003
    assert degrees < 0.5


def assert_planted(armature, **options):
    report = api.check_motion(armature, **options)
    assert report.problems == ()
    assert report.slide_m < 0.005 * read_armature(armature).rig.height_m
    return report


def test_there_is_one_on_each_step_and_none_renders(scene, human):
    report = api.check_motion(human)
    for leg, contacts in report.contacts.items():
        frames = [obj[FRAME_KEY] for obj in prints_of(human, leg) if 2 < obj[FRAME_KEY] < 95]
        assert frames == pytest.approx([at for at, _ in contacts if 2 < at < 95], abs=1.1)
        assert_trodden(human, near_frame(human, leg=leg))
    (collection,) = scene.collection.children
    assert set(collection.objects) == set(prints_of(human))
    assert all(obj.hide_render for obj in collection.objects)
    colours = {tuple(obj.active_material.diffuse_color) for obj in collection.objects}
    assert (len(colours), pinned(human)) == (2, [])


@pytest.mark.parametrize(("species", "speed"), [("human", 1.3), ("horse", 1.6), ("lion", 1.0)])
def test_moved_and_turned_ones_are_trodden_on_at_any_speed(scene, species, speed):
    armature = add(species)
    walk(armature, speed=speed)
    show_footprints(armature)
    legs = list(api.map_rig(armature).legs)
    moved, turned = near_frame(armature, 25, legs[0]), near_frame(armature, 55, legs[-1])
    moved.location.xy = moved.location.x + 0.07, moved.location.y - 0.08
    turned.rotation_euler.z -= math.radians(20)
    state = pin_state(armature)
    for factor in (1, 0.85 if len(legs) == 2 else 1.2):
        assert walk(armature, speed=factor * speed).warnings == ()
        assert (set(pinned(armature)), pin_state(armature)) == ({moved, turned}, state)
        assert_trodden(armature, moved)
        assert_trodden(armature, turned)
    steps = len(assert_planted(armature).contacts[legs[0]])
    assert len(prints_of(armature, legs[0])) == pytest.approx(steps, abs=1)


@pytest.mark.parametrize("shift", [-2, 3])
def test_a_retimed_one_is_trodden_on_then(human, shift):
    pin = near_frame(human, leg="L")
    frame = pin[FRAME_KEY] = round(pin[FRAME_KEY]) + shift
    for speed in (1.3, 1.4):
        assert walk(human, speed=speed).warnings == ()
        assert (pinned(human), pin[FRAME_KEY]) == ([pin], frame)
        assert_trodden(human, pin)
        landings = np.array(assert_planted(human).contacts["L"])[:, 0]
        assert np.abs(landings - frame).min() <= 0.7


def test_on_a_slope_they_tilt_and_a_pin_is_dropped_onto_it(scene):
    human = add("human")
    bpy.ops.mesh.primitive_plane_add(size=40, rotation=(-0.2, 0, 0))
    options = {"ground": bpy.context.object, "frames": (1001, 1096), "path": [(0, 0), (4, -8)]}
    walk(human, **options)
    show_footprints(human)
    bpy.context.view_layer.update()
    pin = near_frame(human, 1040)
    assert pin.matrix_world.col[2].xyz.angle(options["ground"].matrix_world.col[2].xyz) < 0.01
    pin.location += Vector((0.06, 0, 0.1))
    assert walk(human, **options).warnings == ()
    assert pinned(human) == [pin]
    assert misses(human, pin)[1] < 1
    assert len([obj for obj in prints_of(human) if abs(obj[FRAME_KEY] - pin[FRAME_KEY]) < 5]) == 1
    assert_planted(human, ground=options["ground"])


def test_a_pin_keeps_to_its_own_lap(scene):
    human = add("human")
    bpy.ops.curve.primitive_bezier_circle_add(radius=1)
    options = {"path": bpy.context.object, "frames": (1, 220), "speed": 1.2}
    walk(human, **options)
    show_footprints(human)
    pin = near_frame(human, 170)
    frame = pin[FRAME_KEY]
    pin.location.x += 0.05
    walk(human, **options)
    assert pin[FRAME_KEY] == pytest.approx(frame, abs=2)
    assert_trodden(human, pin)


def test_one_out_of_reach_warns_and_names_the_frame(human):
    pin = near_frame(human)
    pin.location.x += 2
    frame, place = pin[FRAME_KEY], pin.location.copy()
    warning = walk(human).warnings[0]
    assert warning.frame == pytest.approx(frame, abs=15)
    assert f"{warning.frame:.0f}" in warning.message
    assert (pinned(human), pin.location) == ([pin], place)


def test_a_pin_outlives_hiding_renaming_and_reopening(human, reopen, tmp_path):
    pin = near_frame(human)
    pin.location.x += 0.07
    pin.name, human.name, place = "Mark", "Hero", pin.location.copy()
    hide_footprints(human)
    human = reopen(tmp_path / "pinned.blend")
    walk(human, speed=1.1)
    pin = bpy.data.objects["Mark"]
    assert (prints_of(human), pin.location, footprints_shown(human)) == ([pin], place, False)
    assert pin.data.name.startswith("Pin")
    assert_trodden(human, pin)


@pytest.mark.parametrize("release", [release_footprints, bpy.data.batch_remove])
def test_a_released_or_deleted_pin_gives_the_gait_back(human, evaluated, release):
    before, count, pin = evaluated(human, [35, 45]), len(prints_of(human)), near_frame(human)
    pin.location.x += 0.07
    pin.keyframe_insert("location")  # as Auto Keying does
    walk(human)
    release([pin])
    walk(human)
    assert evaluated(human, [35, 45]) == pytest.approx(before, abs=1e-6)
    assert (pinned(human), len(prints_of(human))) == ([], count)


def test_a_pin_that_is_put_back_is_none(human):
    pin = near_frame(human)
    place = pin.location.copy()
    pin.location.x += 0.07
    walk(human)
    pin.location = place  # as Esc does at the end of a drag
    assert pinned(human) == []


def test_hiding_leaves_nothing_behind(scene, human):
    hide_footprints(human)
    walk(human)
    assert (len(scene.objects), len(bpy.data.meshes), len(bpy.data.collections)) == (2, 1, 0)


def test_a_pin_stays_in_the_world_when_the_character_is_moved(scene):
    scene.unit_settings.scale_length = 0.01
    human = add("human")
    human.matrix_world = Matrix.LocRotScale((900, 400, 50), Matrix.Rotation(2, 3, "Z"), [1.1] * 3)
    walk(human)
    show_footprints(human)
    pin = near_frame(human)
    pin.location.x += 5
    walk(human)
    place = pin.location.copy()
    human.location.x += 5
    walk(human)
    assert (pinned(human), pin.location) == ([pin], place)
    assert_trodden(human, pin, 0.01)
    assert_trodden(human, near_frame(human, 75), 0.01)


def test_moving_them_all_with_the_character_pins_none(scene, human):
    bpy.context.view_layer.update()
    move = Matrix.Translation((3, 1, 0)) @ Matrix.Rotation(1, 4, "Z")
    for obj in (human, *prints_of(human)):
        obj.matrix_world = move @ obj.matrix_world
    assert pinned(human) == []


def test_each_character_has_its_own(scene, human):
    pin = near_frame(human)
    pin.location.x += 0.07
    twin = human.copy()
    scene.collection.objects.link(twin)
    assert (footprints_shown(twin), pinned(twin)) == (False, [])
    walk(twin)
    show_footprints(twin)
    assert near_frame(twin).location.x == pytest.approx(pin.location.x - 0.07, abs=1e-3)
    hide_footprints(human)
    assert (prints_of(human), len(prints_of(twin)) > 5) == ([pin], True)


def test_in_place_treads_on_a_pin_as_if_it_travelled(human):
    pin = near_frame(human)
    pin.location.x += 0.07
    places = [obj.location.copy() for obj in prints_of(human)]
    walk(human, in_place=True)
    assert (pinned(human), len(prints_of(human))) == ([pin], len(places))
    assert prints_of(human)[-1].location[:] == pytest.approx(places[-1], abs=0.02)


def test_a_loop_keeps_the_pins_and_says_that_it_ignores_them(human):
    pin = near_frame(human)
    pin.location.x += 0.07
    assert [warning.code for warning in walk(human, loop=True).warnings] == ["loop_pins"]
    assert pinned(human) == [pin]
    assert 2 < len(prints_of(human)) < 7


def test_no_more_than_the_limit_are_shown_around_the_current_frame(scene, human, monkeypatch):
    monkeypatch.setattr(footprints, "MOST_SHOWN", 3)
    total, scene.frame_current = len(prints_of(human)), 60
    assert show_footprints(human) == (3, total)
    assert [obj[FRAME_KEY] for obj in prints_of(human)] == pytest.approx([60] * 3, abs=21)


def test_nothing_is_deleted_and_nothing_selected_is_moved_during_a_drag(human, monkeypatch):
    held, count = near_frame(human), len(prints_of(human))
    held.select_set(True)
    place = held.location.copy()
    with monkeypatch.context() as patch:
        patch.setattr(footprints, "is_dragging", lambda: True)
        walk(human, speed=0.7, frames=(1, 48))
    assert (held.location, len(prints_of(human))) == (place, count)
    walk(human, speed=0.7, frames=(1, 48))
    assert len(prints_of(human)) < count
    assert not any(obj.hide_viewport for obj in prints_of(human))


def test_they_are_no_ground(scene, human, evaluated):
    before = evaluated(human, [45])
    bpy.ops.mesh.primitive_plane_add(size=40)
    walk(human, ground=scene.collection)
    assert evaluated(human, [45]) == pytest.approx(before, abs=2e-3)


def test_they_are_left_out_of_an_exported_scene(scene, human, tmp_path):
    walk(human, frames=(1, 4))
    near_frame(human).location.x += 0.07
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert main(["clean", str(tmp_path / "shot.blend"), "-o", str(tmp_path / "shot.glb")]) == 0
    assert b"Footprint" not in (tmp_path / "shot.glb").read_bytes()


def test_a_newer_or_damaged_one_is_refused(human):
    pin = near_frame(human)
    stored = pin[FOOTPRINT_KEY].to_dict()
    for change in ({"version": 2}, {"leg": "LH"}, {"home": [1.0]}):
        pin[FOOTPRINT_KEY] = stored | change
        with pytest.raises(api.FootfallError, match=f"'{pin.name}' is damaged, or .* newer"):
            walk(human)
