"""Reaching, lifting, carrying, sitting and placing."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix, Vector

from footfall import api


def bent_deg(armature, *bones):
    upper, lower = (armature.pose.bones[name].vector for name in bones)
    return math.degrees(upper.angle(lower))


def test_a_thing_on_the_floor_is_squatted_for_within_the_joints_limits(human, prop, watch, span):
    prop("CUP", "glass", (0, -1))
    result = api.run_tasks(human, "pick up CUP")
    joints = {("thigh.R", "shin.R"): 145, ("upper_arm.R", "forearm.R"): 150}
    joints[("forearm.R", "hand.R")] = 80
    angles = np.array(
        [[bent_deg(human, *pair) for pair in joints] for _ in watch.each(span(result, "pick"))]
    )
    assert (angles.max(axis=0) <= list(joints.values())).all()
    assert angles[:, 0].max() > 90
    assert watch.track("CUP", result.frames, 4)[-1, :, 2].min() > 0.8
    assert not result.warnings
    assert api.check_motion(human, frames=result.frames).slide_m < 0.009


def test_a_heavy_box_is_lifted_more_slowly_and_with_a_lean(human, prop, watch, span):
    box, found = prop("BOX", "box", (0, -1), size=(0.4, 0.3, 0.3), mass_kg=1), []
    for box.rigid_body.mass in (1, 22):
        result = api.run_tasks(human, "pick up BOX")
        heights = watch.track("BOX", result.frames)[..., 2].min(axis=1)
        rising = ((heights > 0.01) & (heights < heights[-1] - 0.05)).sum()
        bones = human.pose.bones
        found.append((rising, bones["neck"].head.y - bones["pelvis"].head.y))
        assert watch.deepest(human, "BOX", span(result, "pick"), 4) < 0.015
        middle = watch.vertices(box).mean(axis=0)
        assert bones["hand.R"].head.x < middle[0] - 0.15 < middle[0] + 0.15 < bones["hand.L"].head.x
    (light_frames, light_back), (heavy_frames, heavy_back) = found
    assert heavy_frames > 1.25 * light_frames
    assert heavy_back > light_back + 0.05


def test_too_heavy_is_refused_with_a_mass_that_works(human, prop):
    box = prop("BOX", "box", (0, -1), size=(0.4, 0.3, 0.3), mass_kg=150)
    with pytest.raises(api.FootfallError, match=r"Line 1: 'BOX' is too heavy at 150 kg") as error:
        api.run_tasks(human, "pick up BOX")
    box.rigid_body.mass = float(str(error.value).split("mass to ")[1].split()[0])
    assert api.run_tasks(human, "pick up BOX").steps[-1] == "pick up BOX"


def test_a_bottle_is_grasped_by_its_neck(bar, human, watch):
    result = api.run_tasks(human, "grasp BOTTLE by NECK")
    bpy.context.scene.frame_set(result.frames[1])
    bottle = watch.vertices(bpy.data.objects["BOTTLE"])
    knuckle = human.pose.bones["middle_1.R"].head
    assert knuckle.z > bottle[:, 2].min() + 0.65 * np.ptp(bottle[:, 2])


def test_walking_there_first_implies_no_second_walk(bar, human):
    script = "stand up\nwalk to BAR\npick up GLASS\nwalk to TABLE\nput it down"
    result = api.run_tasks(human, script)
    assert len(result.steps) == 5 and not any(step.implied for step in result.steps)


def test_what_is_carried_stops_short_of_where_it_walks_to(bar, human, prop, watch):
    prop("CUPBOARD", "box", (-1, -3.5), size=(1.5, 0.5, 2))
    result = api.run_tasks(human, "pick up GLASS\nwalk to CUPBOARD")
    cupboard = watch.solid("CUPBOARD")
    assert max(map(cupboard.depth, watch.track("GLASS", result.frames, 2))) == 0
    assert 0.02 < cupboard.gap(watch.skin(human)[::5]) < 0.25


@pytest.mark.parametrize("depth", [0.4, 1.5])
def test_the_floor_inside_a_cabinet_is_no_place_for_it(depth, human, prop, watch):
    prop("CABINET", "box", (0, -0.6 - depth / 2), size=(1.5, depth, 1.3))
    prop("CUP", "glass", (0, -0.7, 1.3))
    result = api.run_tasks(human, "put CUP on the floor")
    assert watch.deepest(human, "CABINET", result.frames) == 0
    cup = watch.vertices(bpy.data.objects["CUP"])
    assert cup[:, 2].min() == pytest.approx(0, abs=0.002) and cup[:, 1].min() > -0.6


def test_each_hand_takes_one_thing(bar, human, watch):
    result = api.run_tasks(
        human, "take GLASS\ntake BOTTLE\nput GLASS on TABLE\nput BOTTLE on TABLE"
    )
    bpy.context.scene.frame_set(result.frames[1])
    glass, bottle = (watch.vertices(bpy.data.objects[name]) for name in ("GLASS", "BOTTLE"))
    assert [glass[:, 2].min(), bottle[:, 2].min()] == pytest.approx([0.75, 0.75], abs=0.002)
    assert watch.solid("GLASS").gap(bottle) > 0.01


def test_what_is_in_reach_is_taken_without_getting_up(human, prop, watch):
    prop("CHAIR", "chair", (0, 0))
    prop("TABLE", "table", (-0.75, -0.3), 90, size=(1, 0.7, 0.7))
    prop("CUP", "glass", (-0.5, -0.45, 0.7))
    result = api.run_tasks(human, "pick up CUP\nput it down")
    assert result.steps == ("pick up CUP", "put CUP down") and not result.warnings
    assert watch.joint(human, "pelvis", result.frames)[:, 2].max() < 0.62
    assert watch.deepest(human, "TABLE", result.frames) == 0


def test_sitting_rests_on_the_seat_and_faces_away_from_its_back(human, prop, watch):
    prop("CHAIR", "chair", (1, -1.5), 70)
    result = api.run_tasks(human, "sit down")
    assert result.steps == ("walk to CHAIR", "sit down")
    assert watch.deepest(human, "CHAIR", result.frames, 4) < 0.015
    bpy.context.scene.frame_set(result.frames[1])
    skin, thigh = watch.skin(human), human.pose.bones["thigh.L"]
    over = skin[np.linalg.norm(skin[:, :2] - (1, -1.5), axis=1) < 0.2]
    assert over[:, 2].min() == pytest.approx(0.45, abs=0.015)
    assert thigh.vector.xy.normalized().dot((math.sin(1.22), -math.cos(1.22))) > 0.9


def test_a_chair_at_a_table_is_pushed_back_to_get_up(human, prop, watch):
    prop("CHAIR", "chair", (0, 0))
    prop("TABLE", "table", (0, -0.65))
    result = api.run_tasks(human, "stand up")
    chair = watch.track("CHAIR", result.frames, 4)
    assert chair[-1, 0, 1] - chair[0, 0, 1] > 0.2 and np.ptp(chair[:, 0, 2]) < 1e-3
    assert watch.deepest(human, "TABLE", result.frames) == 0
    assert watch.deepest(human, "CHAIR", result.frames) < 0.02
    prop("WALL", "box", (0, 0.4), size=(3, 0.1, 2))
    with pytest.raises(api.FootfallError, match="no room to stand in front of 'CHAIR'"):
        api.run_tasks(human, "stand up")


def test_place_solves_the_relations(human, prop, watch):
    prop("TABLE", "table", (0, -1.2))
    prop("A", "box", (0.2, -1.0, 0.75), 20, size=(0.07, 0.07, 0.1))
    prop("B", "box", (-0.25, -1.05, 0.75), size=(0.2, 0.2, 0.1))
    result = api.run_tasks(human, "place A so (bottom against B.top) and (left coplanar B.left)")
    a, b = (watch.track(name, result.frames[1:] * 2)[0] for name in "AB")
    assert a[:, 2].min() == pytest.approx(b[:, 2].max(), abs=1e-3)
    assert np.ptp(a[:, 0]) == pytest.approx(0.07, abs=1e-3)
    assert min(abs(end(a[:, 0]) - end(b[:, 0])) for end in (np.min, np.max)) < 1e-3


def test_a_block_is_laid_on_its_side_with_the_hand_on_top(human, prop, watch):
    prop("TABLE", "table", (0, -1.2))
    block = prop("A", "box", (0.2, -1.0, 0.75), size=(0.06, 0.06, 0.16))
    result = api.run_tasks(human, "place A so (left against TABLE.top)")
    bpy.context.scene.frame_set(result.frames[1])
    assert block.matrix_world.col[0].z == pytest.approx(-1, abs=1e-4)
    assert watch.vertices(block)[:, 2].min() == pytest.approx(0.75, abs=1e-3)
    assert watch.deepest(human, "TABLE", result.frames) < 0.01


def test_what_rests_on_a_tray_goes_with_it(human, prop, watch):
    prop("TABLE", "table", (0, -1.2))
    prop("BAR", "counter", (2, -1), 90)
    prop("TRAY", "box", (0, -1.0, 0.75), size=(0.4, 0.3, 0.05))
    prop("CUP", "glass", (0.05, -1.0, 0.8))
    result = api.run_tasks(human, "put TRAY on BAR")
    tray, cup = (watch.track(name, result.frames, 8) for name in ("TRAY", "CUP"))
    assert np.ptp(np.linalg.norm(cup[:, 0] - tray[:, 0], axis=1)) < 1e-4
    assert cup[-1, :, 2].min() == pytest.approx(1.1, abs=0.002)


def test_a_thing_parented_to_a_hand_is_held_from_the_start(human, prop, watch):
    prop("TABLE", "table", (0, -1.5))
    hand = human.pose.bones["hand.R"]
    cup = prop("CUP", "glass", (0, 0))
    cup.parent, cup.parent_type, cup.parent_bone = human, "BONE", "hand.R"
    bpy.context.view_layer.update()
    # Across the palm, with its top by the thumb.
    place = hand.head + 0.11 * hand.vector.normalized() + Vector((0.045, 0.065, -0.025))
    cup.matrix_world = Matrix.LocRotScale(place, Euler((1.57, 0, 0)), None)
    result = api.run_tasks(human, "put CUP on TABLE")
    assert result.steps == ("walk to TABLE", "put CUP on TABLE")
    track = watch.track("CUP", result.frames)
    assert np.linalg.norm(np.diff(track, 2, axis=0), axis=-1).max() * 24**2 < 25
    assert track[-1, :, 2].min() == pytest.approx(0.75, abs=0.002)
    assert np.ptp(track[-1, :, 2]) == pytest.approx(0.13, abs=0.002)


def test_the_scenes_units_and_the_rigs_place_do_not_matter(scene, prop, watch):
    scene.unit_settings.scale_length = 0.01
    human = api.add_character("human")
    human.location, human.rotation_euler.z = (40, 20, 0), 2.0
    prop("BAR", "counter", (0, -150))
    prop("CUP", "glass", (0, -135, 105))
    prop("TABLE", "table", (200, 0))
    result = api.run_tasks(human, "put CUP on TABLE")
    end = watch.track("CUP", result.frames[1:] * 2)[0]
    assert end[:, 2].min() == pytest.approx(75, abs=0.2) and end[:, 0].min() > 150


def test_a_rigify_human_carries_it_by_its_controls(rigify_rig, prop, watch, span):
    rig = rigify_rig("human")
    prop("BAR", "counter", (0, -1.3))
    prop("CUP", "glass", (0, -1.15, 1.05))
    result = api.run_tasks(rig, "pick up CUP\nwait 0.5")
    frames = span(result, "pick")[1], result.frames[1]
    cup, wrist = watch.track("CUP", frames).mean(axis=1), watch.joint(rig, "DEF-hand.R", frames)
    gaps = np.linalg.norm(cup - wrist, axis=1)
    assert gaps.max() < 0.16 and np.ptp(gaps) < 0.003
    assert cup[-1, 1] > -1.1


@pytest.mark.parametrize("seed", range(4))
def test_in_any_room_the_thing_arrives_and_nothing_is_touched(seed, human, prop, watch):
    draw = np.random.default_rng(seed).uniform
    heights = {"FROM": draw(0.7, 1.15), "TO": draw(0.4, 0.95)}
    for (name, height), angle in zip(heights.items(), draw(0, 6) + np.array([0, 2]), strict=True):
        place = 2.2 * np.array([np.cos(angle), np.sin(angle)])
        prop(name, "box", tuple(place), draw(0, 360), size=(draw(0.7, 1.4), draw(0.4, 0.8), height))
    width, (x, y, _) = draw(0.05, 0.08), bpy.data.objects["FROM"].location
    prop("JAR", "cylinder", (x, y, heights["FROM"]), size=(width, width, draw(0.09, 0.2)))
    result = api.run_tasks(human, "put JAR on TO")
    assert not result.warnings
    solids = [watch.solid(name) for name in heights]
    for _ in watch.each(result.frames, 3):
        points = np.vstack([watch.skin(human), watch.vertices(bpy.data.objects["JAR"])])
        assert max(solid.depth(points) for solid in solids) < 0.002
    jar = watch.vertices(bpy.data.objects["JAR"])
    assert jar[:, 2].min() == pytest.approx(heights["TO"], abs=0.002)
