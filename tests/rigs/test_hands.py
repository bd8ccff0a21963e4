"""Hands are found from the shape of the bone tree, and their angles pose the real bones."""

from __future__ import annotations

import numpy as np
import pytest

from footfall import api
from footfall.rigs.hand_finding import find_hand
from footfall.rigs.rotations import X, Y, Z, about, rotate
from footfall.rigs.survey import Survey, Weights


def made_hand(side, turn, *, fingers, palm_bones, marks, true_tails):
    """Before `turn` it points along X with its palm down. Gives the bones that should be found."""
    rows = [("lower", None, (-0.26, 0, 0), (0, 0, 0)), ("hand", "lower", (0, 0, 0), (0.09, 0, 0))]
    digits = [[(0.02 + 0.027 * n, -0.025 - 0.022 * n, -0.01 * n) for n in range(5)]]
    for y in np.linspace(-0.03, 0.03, fingers):
        digits.append([(x, y, 0) for x in (0.025, 0.095, 0.135, 0.16, 0.18, 0.2)][not palm_bones :])
    wanted = []
    for joints in digits:
        names = [f"b{len(rows) + n}" for n in range(len(joints) - 1)]
        chain = list(zip(names, ["hand", *names], joints, joints[1:], strict=False))
        rows += chain if marks else chain[:-1]
        wanted.append(tuple(names[-4:-1]))
    names, parents, heads, tails = zip(*rows, strict=True)
    mirror = (1 if side == "L" else -1, 1, 1)
    heads, tails = (rotate(turn, np.array(points, float) * mirror) for points in (heads, tails))
    numbers = tuple(names.index(parent) if parent else -1 for parent in parents)
    tails, every = tails if true_tails else heads + 0.1 * Z, np.ones(len(names), bool)
    return Survey(names, numbers, heads, tails, every, ~every, np.empty((0, 3))), wanted


@pytest.mark.parametrize("seed", range(24))
def test_fingers_and_palm_are_found_however_the_hand_is_built_and_held(seed):
    random = np.random.default_rng(seed)
    side, axis = "LR"[seed % 2], random.normal(size=3)
    turn = about(axis / np.linalg.norm(axis), random.uniform(0, np.pi))
    build = dict(zip(("palm_bones", "marks", "true_tails"), random.random(3) < 0.5, strict=True))
    survey, wanted = made_hand(side, turn, fingers=random.integers(2, 5), **build)
    roles, skin = {"lower": "lower", "hand": "hand"}, Weights.none(len(survey.names))
    hand = find_hand(survey, skin, side, roles, {}, np.zeros(3))
    assert [finger.bones for finger in hand.fingers] == wanted
    assert hand.thumbs.tolist() == [True] + [False] * (len(wanted) - 1)
    assert hand.frame == pytest.approx(rotate(turn, np.array([X if side == "L" else -X, -Z, -Y])))
    assert hand.length_m == pytest.approx(0.185, abs=0.005)


def read(armature):
    from footfall.scene.armature import read_armature
    from footfall.scene.hands import read_hands

    mapped = read_armature(armature)
    return mapped, read_hands(armature, mapped)


def test_a_lion_has_no_hands(scene):
    assert read(api.add_character("lion"))[1] == {}


@pytest.mark.parametrize("name", ["human", "m2m_human", "kenney"])
def test_relaxed_angles_are_the_pose_that_a_gait_keys(scene, request, name):
    from footfall.scene.hands import finger_channels

    load = api.add_character if name == "human" else request.getfixturevalue("sample_rig")
    armature = load(name)
    api.generate_gait(armature, "walk", frames=(1, 3))
    scene.frame_set(2)
    mapped, hands = read(armature)
    for hand in hands.values():
        channels = finger_channels(armature, mapped, hand, hand.relaxed[None])
        assert hand.can_pinch and channels
        for channel in channels:
            keyed = armature.path_resolve(channel.data_path)[:]
            assert channel.values[0] == pytest.approx(keyed, abs=1e-5), channel.data_path


def add_controls(armature, names):
    """Each bone is made to copy a twin."""
    import bpy

    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name in names:
        own, twin = bones[name], bones.new(f"{name} twin")
        twin.head, twin.tail, twin.roll, twin.use_deform = own.head, own.tail, own.roll, False
        twin.parent = bones.get(f"{own.parent.name} twin", own.parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in names:
        tie = armature.pose.bones[name].constraints.new("COPY_TRANSFORMS")
        tie.target, tie.subtarget = armature, f"{name} twin"


@pytest.mark.parametrize("with_controls", [False, True])
def test_blender_puts_the_joints_where_the_angles_say(sample_rig, with_controls):
    import bpy

    from footfall.scene.hands import finger_channels
    from footfall.scene.objects import transformed

    armature = sample_rig("m2m_human")
    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
        bone.rotation_mode = "ZXY"
    if with_controls:
        add_controls(
            armature, [b for finger in read(armature)[1]["R"].fingers for b in finger.bones]
        )
    mapped, hands = read(armature)
    hand = hands["R"]
    angles = np.random.default_rng(0).uniform(*hand.limits_rad)
    for channel in finger_channels(armature, mapped, hand, angles.reshape(1, -1)):
        assert channel.group.endswith(" twin") == with_controls
        field = channel.data_path.rsplit(".", 1)[1]
        setattr(armature.pose.bones[channel.group], field, channel.values[0])
    bpy.context.view_layer.update()
    names = ["hand_r", *(name for finger in hand.fingers for name in finger.bones)]
    heads = np.array([armature.pose.bones[name].head for name in names])
    heads = transformed(mapped.from_armature, heads)
    wanted = hand.posed(angles).pivots_m[:, 1:].reshape(-1, 3)
    assert heads[1:] - heads[0] == pytest.approx(wanted, abs=1e-4)
