"""Going, turning, looking and speaking, and when each happens."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from footfall import api


def named(obj, name):
    obj.name = name
    return obj


def facing(armature, bone):
    pose = armature.pose.bones[bone]
    return (pose.matrix @ pose.bone.matrix_local.inverted()).to_3x3() @ Vector((0, -1, 0))


def aim_deg(armature, bone, place):
    way = Vector(place) - armature.pose.bones[bone].head
    return np.degrees(facing(armature, bone).angle(way))


@pytest.fixture
def mark(scene):
    def add(name, place):
        empty = bpy.data.objects.new(name, None)
        empty.location = place
        scene.collection.objects.link(empty)
        return empty

    return add


@pytest.fixture
def car(add_empty, mark):
    """It gets to the gate on frame 61."""
    mark("GATE", (6, 4, 0))
    return named(add_empty({1: (-6, 4, 0), 61: (6, 4, 0)}), "CAR")


def test_at_frame_in_seconds_and_wait(human, mark, watch):
    mark("DOOR", (0, -4, 0))
    result = api.run_tasks(human, "walk to DOOR at frame 30 in 5 s\nwait 2")
    walk, wait = result.steps
    assert walk.first_frame == 30 and walk.last_frame == pytest.approx(150, abs=1)
    assert wait.last_frame - wait.first_frame == pytest.approx(48, abs=1)
    root = watch.joint(human, "root", result.frames)
    assert np.abs(root[:27]).max() < 0.01 and root[90, 1] < -1
    assert root[149] == pytest.approx((0, -4, 0), abs=0.02)


def test_a_gesture_fits_its_time(bar, human, span):
    first, last = span(api.run_tasks(human, "stand up in 3 s"), "stand")
    assert last - first == pytest.approx(72, abs=1)


def test_from_is_where_the_first_command_starts(human, mark, watch):
    mark("A", (3, 3, 0)), mark("B", (5, 3, 0))
    root = watch.joint(human, "root", api.run_tasks(human, "walk from A to B").frames)
    assert root[[0, -1]] == pytest.approx(np.array([(3, 3, 0), (5, 3, 0)]), abs=0.02)


def test_when_and_until_follow_another_object(human, mark, car, watch):
    mark("DOOR", (0, -12, 0))
    result = api.run_tasks(human, "when CAR arrives at GATE walk to DOOR")
    assert result.steps[0].first_frame == pytest.approx(61, abs=1)
    result = api.run_tasks(human, "walk to DOOR until CAR arrives at GATE")
    assert result.steps[0].last_frame == pytest.approx(61, abs=12)
    assert -4 < watch.joint(human, "root", result.frames)[-1, 1] < -1


def test_one_character_waits_for_another(human, mark):
    lion = api.add_character("lion")
    lion.location.x = 3
    mark("TREE", (3, -6, 0)), mark("DOOR", (-2, 0, 0))
    arrives = api.run_tasks(lion, "trot to TREE").steps[0].last_frame
    result = api.run_tasks(human, "wait until Lion arrives at TREE\nwalk to DOOR")
    assert result.steps[1].first_frame == pytest.approx(arrives, abs=24)


def test_looking_and_speaking_overlap_a_walk(human, mark, scene):
    mark("DOOR", (0, -6, 0)), mark("SIGN", (3, -5, 2))
    result = api.run_tasks(human, 'walk to DOOR while looking at SIGN\nmeanwhile say "Ah, a map"')
    walk, look, say = result.steps
    assert walk.first_frame == look.first_frame == say.first_frame
    scene.frame_set(50)
    assert aim_deg(human, "head", (3, -5, 2)) < 3 < 25 < aim_deg(human, "pelvis", (3, -5, 2))
    shapes = human.children[0].data.shape_keys.key_blocks
    opened = []
    for frame in range(say.first_frame, say.last_frame):
        scene.frame_set(frame)
        opened.append(shapes["viseme_aa"].value)
    assert max(opened) > 0.5


def test_looking_behind_turns_the_body(human, mark, scene):
    mark("SIGN", (0.5, 3, 1.6))
    result = api.run_tasks(human, "look at SIGN")
    assert result.steps == ("turn to SIGN", "look at SIGN")
    scene.frame_set(result.frames[1])
    assert aim_deg(human, "head", (0.5, 3, 1.6)) < 3


@pytest.mark.parametrize("species", ["lion", "horse"])
def test_a_quadruped_does_what_suits_it(species, prop, mark, scene, watch):
    animal = api.add_character(species)
    prop("ROCK", "box", (0, -4), size=(1, 1, 1))
    mark("TREE", (0, -9, 0)), mark("BIRD", (6, -9, 1.5))
    result = api.run_tasks(animal, 'trot to TREE\nturn to BIRD\nlook at BIRD\nsay "Hi"')
    assert [w.code for w in result.warnings] == ["no_mouth"]
    assert watch.deepest(animal, "ROCK", (1, result.steps[0].last_frame), 4) == 0
    scene.frame_set(result.frames[1])
    assert animal.pose.bones["root"].head[:] == pytest.approx((0, -9, 0), abs=0.03)
    assert aim_deg(animal, "head", (6, -9, 1.5)) < 5
    for script, cause in (("pick up ROCK", "no hands"), ("sit down", "only a biped sits")):
        with pytest.raises(api.FootfallError, match=f"Line 1: .*{cause}"):
            api.run_tasks(animal, script)


def test_cue_files_are_read_as_they_are_saved(human, tmp_path):
    cues = tmp_path / "hé llo.tsv"
    cues.write_text("0.00\tX\r\n0.50\tD\r\n2.00\tA\r\n3.00\tX\r\n", encoding="utf-16")
    (step,) = api.run_tasks(human, f'say "Ahm" using "{cues}"').steps
    assert step.last_frame - step.first_frame == pytest.approx(72, abs=1)


def test_it_follows_the_terrain_that_it_stands_on(human, prop, add_terrain, watch, soles):
    ground = add_terrain(lambda x, y: -0.12 * y + 0.05 * np.sin(x))
    prop("TABLE", "table", (0, -3, 0.36))
    prop("CUP", "glass", (0, -2.75, 1.11))
    result = api.run_tasks(human, "pick up CUP")
    assert watch.joint(human, "root", result.frames)[-1, 2] > 0.2
    measured = soles.measure(human, 2, ground=ground, frames=result.frames)
    assert max(measured.slide, measured.sink) <= 0.5
