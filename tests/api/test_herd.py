"""Herds, judged by the poses that Blender evaluates."""

import itertools
import math

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.api.herd import generate_herd_steps
from footfall.scene.actions import fcurves
from footfall.scene.ownership import likeness
from footfall.scene.stage import skins

BEND = [(0, 0), (0, -10), (12, -24), (12, -60)]


def hills(size=120):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=120, y_subdivisions=120, size=size)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = 0.6 * math.sin(vertex.co.y / 3) * math.cos(vertex.co.x / 5)
    return bpy.context.object


def state(animal):
    return likeness(animal.animation_data.action), np.array(animal.matrix_basis).round(4).tolist()


def states(result):
    return {number: state(animal) for number, animal in result.animals.items()}


def places(animals, frame):
    bpy.context.scene.frame_set(frame)
    return np.array([animal.matrix_world @ animal.pose.bones[0].head for animal in animals])


def touching(animals, frames):
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        trees = []
        for animal in animals:
            body = skins(animal)[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
            points = [body.matrix_world @ vertex.co for vertex in body.data.vertices]
            trees.append(BVHTree.FromPolygons(points, [p.vertices for p in body.data.polygons]))
        if any(one.overlap(other) for one, other in itertools.combinations(trees, 2)):
            return True
    return False


def test_a_herd_crosses_hills_apart_out_of_step_and_with_planted_feet(scene):
    ground, horse = hills(), api.add_character("horse")
    herd = api.generate_herd(horse, 6, gait="trot", path=BEND, ground=ground, frames=(1, 80))
    animals = list(herd.animals.values())
    assert not herd.warnings and list(herd.animals) == [*range(1, 7)] and animals[0] == horse
    assert len({skins(animal)[0].data for animal in animals}) == len({a.data for a in animals}) == 1
    assert list(bpy.context.view_layer.objects.selected) == [horse]
    assert 0.06 < np.ptp([animal.scale.x for animal in animals]) <= 0.16 and horse.scale.x == 1
    assert not touching(animals, range(1, 80, 19))
    landings = []
    for animal in animals:
        motion = api.check_motion(animal, ground=ground)
        assert not motion.problems and motion.slide_m < 0.003
        landings.append(motion.contacts["LH"][2][0] / 24 / motion.stride_s)
    assert abs(np.exp(2j * np.pi * np.array(landings)).mean()) < 0.6


def test_from_a_stand_they_set_off_one_by_one_and_all_end_standing(scene):
    herd = api.generate_herd(
        api.add_character("lion"), 6, speed=1.3, start="standing", end="standing", frames=(1, 140)
    )
    track = np.array([places(herd.animals.values(), frame) for frame in range(1, 141)])
    moving = np.linalg.norm(np.diff(track, axis=0), axis=-1) > 0.005
    assert not moving[[0, -1]].any() and len(set(moving.argmax(axis=0))) >= 3
    checks = [api.check_motion(animal, frames=(50, 100)) for animal in herd.animals.values()]
    phases = np.array([(check.contacts["LH"][1][0] - 75) / 24 / check.stride_s for check in checks])
    assert abs(np.exp(2j * np.pi * phases).mean()) < 0.5


def test_width_and_spacing_are_kept(scene):
    options = {"width_m": 6, "spacing_m": 3, "frames": (1, 30)}
    herd = api.generate_herd(api.add_character("human"), 24, **options)
    x, y, _ = places(herd.animals.values(), 30).T
    assert 4 < np.ptp(x) < 6 and (herd.width_m, herd.spacing_m) == (6, 3)
    herd = api.generate_herd(herd.animals[1], 24, **options | {"width_m": 0})
    x, y, _ = places(herd.animals.values(), 30).T
    assert np.ptp(x) < 0.5 and np.diff(y).mean() == pytest.approx(3, rel=0.03)


def test_reseeding_or_removing_one_leaves_the_others_alone(scene, tmp_path):
    options = {"gait": {1: "walk", 20: "trot"}, "path": iter(BEND), "frames": (1, 30), "seed": 5}
    herd = api.generate_herd(api.add_character("lion"), 5, width_m=4, **options)
    before = states(herd)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "herd.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "herd.blend"))
    third, options["path"] = bpy.data.objects["Lion 003"], BEND

    reseeded = states(api.reseed_animal(third))
    assert [number for number in before if reseeded[number] != before[number]] == [3]
    assert states(api.reseed_animal(third, 0)) == before
    api.reseed_animal(third)
    bpy.data.objects.remove(bpy.data.objects["Lion 002"])
    again = states(api.generate_herd(bpy.data.objects["Lion"], 5, width_m=4, **options))
    assert again == {number: reseeded[number] for number in (1, 3, 4, 5)}
    whole = api.generate_herd(
        bpy.data.objects["Lion"], 4, width_m=4, seeds={}, leave_out=(), **options
    )
    assert list(whole.animals) == [1, 2, 3, 4]
    assert not [d for d in (*bpy.data.objects, *bpy.data.actions) if "005" in d.name]
    assert states(whole)[1] == before[1]


def test_an_edited_action_and_a_rider_outlast_their_animal(scene):
    herd = api.generate_herd(api.add_character("human"), 3, frames=(1, 10))
    action, rider = herd.animals[3].animation_data.action, bpy.data.objects.new("Hat", None)
    scene.collection.objects.link(rider)
    rider.parent = herd.animals[3]
    next(fcurves(action)).keyframe_points[0].co.y += 1
    api.generate_herd(herd.animals[1], 2, frames=(1, 10))
    assert action.use_fake_user and "Hat" in scene.objects and "Human 003" not in scene.objects


def test_each_jumps_as_it_comes_to_the_place(scene):
    options = {"gait": "canter", "jumps": [(0, -8)], "frames": (1, 110), "width_m": 0}
    for animal in api.generate_herd(api.add_character("horse"), 3, **options).animals.values():
        heights = []
        for frame in range(1, 111):
            scene.frame_set(frame)
            heights.append(animal.matrix_world @ animal.pose.bones[1].head)
        assert max(heights, key=lambda place: place.z).y == pytest.approx(-8, abs=1.2)


def test_it_moves_up_a_path_that_starts_at_the_edge_of_the_ground(scene):
    ground, horse = hills(80), api.add_character("horse")
    herd = api.generate_herd(horse, 6, path=[(0, 37), (0, -30)], ground=ground, frames=(1, 30))
    assert [warning.code for warning in herd.warnings] == ["herd_head_start"]
    assert 30 < places(herd.animals.values(), 1)[:, 1].max() < 39


def test_a_way_that_crosses_the_herd_is_warned_of(scene):
    turns = np.linspace(-0.5, 2 * np.pi + 0.5, 80)
    loop = np.column_stack([3 * np.sin(turns) + 0.3 * turns, 3 * np.cos(turns)])
    options = {"width_m": 0, "spacing_m": 1.7, "path": loop, "frames": (1, 180), "speed": 3}
    herd = api.generate_herd(api.add_character("human"), 14, **options)
    assert "herd_crowded" in [warning.code for warning in herd.warnings]


def test_a_herd_narrows_for_a_hairpin_unless_its_width_is_set(scene):
    horse, hairpin = api.add_character("horse"), [(0, 0), (0, -20), (8, -20), (8, 10)]
    with pytest.raises(api.FootfallError, match="bends too tightly for a herd 12"):
        api.generate_herd(horse, 10, path=hairpin, frames=(1, 5), width_m=12)
    assert api.generate_herd(horse, 10, path=hairpin, frames=(1, 5)).width_m < 4


def test_the_herd_of_a_library_override_survives_saving(scene, tmp_path):
    lion, library = api.add_character("lion"), str(tmp_path / "lion.blend")
    collection = bpy.data.collections.new("Cast")
    for obj in (lion, *lion.children):
        collection.objects.link(obj)
    bpy.data.libraries.write(library, {collection})
    bpy.ops.wm.read_factory_settings(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Cast"]
    context = bpy.context
    wanted.collections[0].override_hierarchy_create(
        context.scene, context.view_layer, do_fully_editable=True
    )
    api.generate_herd(context.scene.objects["Lion"], 2, frames=(1, 5))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "herd.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "herd.blend"))
    follower = bpy.context.scene.objects["Lion 002"]
    assert len(skins(follower)) == 1 and len(api.reseed_animal(follower).animals) == 2


def test_an_animated_guide_leads_a_herd(scene, keyed):
    guide, _ = keyed([0, 6], path="location", frames=[1, 73], interpolation="LINEAR")
    herd = api.generate_herd(api.add_character("lion"), 3, path=guide, frames=(1, 73))
    travel = places(herd.animals.values(), 73) - places(herd.animals.values(), 1)
    assert travel[:, :2] == pytest.approx(np.array([(6, 0)] * 3), abs=0.3)


@pytest.mark.parametrize("name", ["khronos_fox", "kenney", "cesium_man"])
def test_an_imported_rig_makes_a_herd(sample_rig, name):
    rig = sample_rig(name)
    herd = api.generate_herd(rig, 3, variety=1, frames=(1, 48))
    follower = herd.animals[3]
    assert skins(follower)[0].data == skins(rig)[0].data
    assert api.check_motion(follower).slide_m < 0.005
    bpy.context.scene.frame_set(48)
    bodies = [
        skins(one)[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
        for one in (rig, follower)
    ]
    middles = [body.matrix_world @ body.data.vertices[0].co for body in bodies]
    assert (middles[0] - middles[1]).length > 0.3


def test_a_control_rig_makes_a_herd(scene):
    lion = api.add_character("lion")
    api.add_ik_controls(lion)
    lion.location, lion.rotation_euler.z = (3, 1, 0), 1
    for animal in api.generate_herd(lion, 3, variety=1, frames=(1, 48)).animals.values():
        motion = api.check_motion(animal)
        assert motion.slide_m < 0.003 and motion.sink_m < 0.005 and motion.speed_m_s > 0.5


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"count": 1001}, "1 to 1,000"),
        ({"count": 1000, "frames": (1, 1000)}, "300,000 poses"),
        ({"spacing_m": 1}, "at least"),
        ({"loop": True}, "cannot have loop"),
        ({"width": 3}, "Did you mean 'width_m'"),
        ({"leave_out": [1]}, "leave_out"),
        ({"seeds": [1]}, "seeds must be"),
        ({"gait": "run"}, "run"),
        ({"path": [(0, 0)]}, "two points"),
    ],
)
def test_bad_input_changes_nothing(scene, options, told):
    horse = api.add_character("horse")
    with pytest.raises(api.FootfallError, match=told):
        api.generate_herd(horse, **{"count": 3} | options)
    assert len(bpy.data.objects) == 2 and not bpy.data.actions and not horse.keys()


def test_a_cancel_changes_nothing(scene):
    horse = api.add_character("horse")
    for _ in generate_herd_steps(horse, count=3, frames=(1, 10)):
        assert len(bpy.data.objects) == 2 and not (bpy.data.actions or bpy.data.collections)
    assert len(bpy.data.objects) == 6


def test_a_herd_outlives_its_leader_and_any_animal_can_lead_anew(scene):
    herd = api.generate_herd(api.add_character("human"), 3, frames=(1, 5))
    before = state(herd.animals[3])
    bpy.data.objects.remove(herd.animals[1])
    with pytest.raises(api.FootfallError, match="leader or its collection was deleted"):
        api.reseed_animal(herd.animals[2])
    assert len(api.generate_herd(herd.animals[2], 2, frames=(1, 5)).animals) == 2
    assert state(herd.animals[3]) == before


def test_a_newer_herd_is_refused(scene):
    herd = api.generate_herd(api.add_character("human"), 2, frames=(1, 5))
    herd.collection["footfall_herd"]["version"] = 2
    with pytest.raises(api.FootfallError, match="newer Footfall"):
        api.reseed_animal(herd.animals[2])
