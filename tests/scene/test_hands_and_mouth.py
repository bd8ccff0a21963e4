"""The built-in human's fingers and mouth, as Blender deforms them."""

from __future__ import annotations

import math

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.rigs.arrays import Floats
from footfall.scene.actions import fcurves
from footfall.scene.character import FINGERS_KEY

DIGITS = ("thumb", "index", "middle", "ring", "little")
FINGERS = [f"{digit}_{joint}.{side}" for digit in DIGITS for joint in "123" for side in "LR"]
SOUNDS = ("PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "ih", "oh", "ou")
STEP_M = 0.0001


@pytest.fixture
def human(scene: bpy.types.Scene) -> bpy.types.Object:
    return api.add_character("human")


def points_of(human: bpy.types.Object) -> Floats:
    vertices = human.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    points = np.empty((len(vertices), 3), np.float32)
    vertices.foreach_get("co", points.ravel())
    return points


def make_fists(human: bpy.types.Object) -> None:
    for name in FINGERS:
        angles_deg = (10, 22, 40) if name.startswith("thumb") else (70, 72, 50)
        bone = human.pose.bones[name]
        bone.rotation_mode, bone.rotation_euler.x = (
            "XYZ",
            math.radians(angles_deg[int(name[-3]) - 1]),
        )


def shape(human: bpy.types.Object, sound: str | None) -> None:
    for key in human.children[0].data.shape_keys.key_blocks[1:]:
        key.value = key.name == f"viseme_{sound}"


def seen(human: bpy.types.Object, x_m: float = 0.001) -> list[str]:
    """The colours met from the front, every STEP_M up a line across the mouth."""
    skin = human.children[0]
    tree = BVHTree.FromObject(skin, bpy.context.evaluated_depsgraph_get())
    faces = [tree.ray_cast((x_m, -1, z), (0, 1, 0))[2] for z in np.arange(1.535, 1.585, STEP_M)]
    slots = [skin.data.polygons[face].material_index for face in faces]
    return [skin.data.materials[slot].name.removeprefix("Human ") for slot in slots]


def gap_m(colours: list[str]) -> float:
    return STEP_M * sum(colour not in ("Skin", "Lips") for colour in colours)


def test_each_finger_ends_where_its_skin_does(human) -> None:
    bones, points = human.data.bones, points_of(human)
    wrist, tip = bones["hand.L"].head_local, bones["middle_3.L"].tail_local
    assert (tip - wrist).length == pytest.approx(0.19, abs=0.01)
    for name in FINGERS:
        assert bones[name].use_deform
        if name[-3] == "3":
            assert np.linalg.norm(points - bones[name].tail_local, axis=1).min() < 0.004


def test_the_same_angles_close_both_hands_without_tearing_them(human) -> None:
    rest = points_of(human)
    make_fists(human)
    closed, bones = points_of(human), human.pose.bones
    for digit in DIGITS[1:]:
        left, right = (bones[f"{digit}_3.{side}"].tail for side in "LR")
        assert np.multiply(left, (-1, 1, 1)) == pytest.approx(right[:], abs=1e-5)
        assert (left - bones["hand.L"].head).length < 0.085
        assert left.x < bones["hand.L"].tail.x  # on the side of the palm
    a, b = np.array([edge.vertices[:] for edge in human.children[0].data.edges]).T
    before, after = (np.linalg.norm(p[a] - p[b], axis=1) for p in (rest, closed))
    assert (after - before).max() < 0.014


def test_a_finger_bends_without_its_neighbours(human) -> None:
    rest = points_of(human)
    human.pose.bones["middle_1.L"].rotation_quaternion = (0.8, 0.6, 0, 0)
    moved_m = np.linalg.norm(points_of(human) - rest, axis=1)
    for digit in DIGITS:
        middle_joint = human.data.bones[f"{digit}_2.L"].head_local
        around = np.linalg.norm(rest - middle_joint, axis=1) < 0.0135
        assert (moved_m[around].max() > 0.001) == (digit == "middle")


@pytest.mark.parametrize("controls", [False, True], ids=["plain", "ik"])
def test_a_gait_opens_fists_that_were_left_closed(human, scene, controls) -> None:
    if controls:
        api.add_ik_controls(human)
    make_fists(human)
    human.pose.bones["index_1.L"].location = human.pose.bones["ring_2.R"].scale = (0.1, 0.2, 0.3)
    api.generate_gait(human, "walk", frames=(1, 10))
    scene.frame_set(5)
    for name in FINGERS:
        assert np.array(human.pose.bones[name].matrix_basis) == pytest.approx(np.eye(4), abs=1e-6)


@pytest.mark.parametrize("saved_without_fingers", [False, True])
def test_a_gait_leaves_an_animators_fingers_alone(human, saved_without_fingers) -> None:
    bpy.ops.object.mode_set(mode="EDIT")
    bones = human.data.edit_bones
    for name in FINGERS if saved_without_fingers else ["little_3.L"]:
        bones.remove(bones[name])
    added = "index_1.L" if saved_without_fingers else "claw.L"
    bones.new(added).tail = (0, 0, 0.1)
    bones[added].parent = bones["hand.L"]
    bpy.ops.object.mode_set(mode="OBJECT")
    if saved_without_fingers:
        del human.data[FINGERS_KEY]
    action = api.generate_gait(human, "walk", frames=(1, 10)).action
    keyed = {curve.group.name for curve in fcurves(action)}
    assert keyed == set(human.data.bones.keys()) - {added}


def test_the_mouth_starts_closed_with_every_shape_off(human) -> None:
    keys = human.children[0].data.shape_keys.key_blocks[1:]
    assert {key.name: key.value for key in keys} == {f"viseme_{sound}": 0 for sound in SOUNDS}
    assert gap_m(seen(human)) <= STEP_M


def test_only_p_keeps_the_lips_together_and_it_presses_them_thin(human) -> None:
    relaxed = seen(human).count("Lips")
    shape(human, "PP")
    assert [gap_m(seen(human, x_m)) for x_m in (0.001, -0.01, 0.02)] == [0, 0, 0]
    assert seen(human).count("Lips") < 0.9 * relaxed
    for sound in SOUNDS[1:]:
        shape(human, sound)
        assert gap_m(seen(human)) > 0.002, sound


def test_vowels_drop_the_chin_and_show_the_inside(human) -> None:
    rest = points_of(human)
    chin = np.linalg.norm(rest - (0, -0.085, 1.525), axis=1).argmin()
    for sound, least_m in {"aa": 0.015, "oh": 0.01, "E": 0.008, "ih": 0.004, "ou": 0.004}.items():
        shape(human, sound)
        moved = points_of(human) - rest
        assert -moved[chin, 2] > least_m
        assert np.abs(moved[(rest[:, 2] > 1.615) | (rest[:, 1] > 0)]).max() < 1e-6
    shape(human, "aa")
    assert {"Mouth", "White", "Tongue"} < set(seen(human))


def test_mouth_shapes_keep_their_size_in_metres(scene) -> None:
    scene.unit_settings.scale_length = 0.01
    human = api.add_character("human")
    rest = points_of(human)
    shape(human, "aa")
    assert np.abs(points_of(human) - rest).max() == pytest.approx(1.8, abs=0.1)
