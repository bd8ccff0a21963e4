"""Grips: their laws, and what they do to the skin that Blender evaluates."""

from __future__ import annotations

import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from footfall import api
from footfall.rigs.rotations import X, Y, Z, about, angle_rad, multiply, rotate
from footfall.tasks.grasping.grips import close_fingers, grip_of_held, hands_needed, wrists_for
from footfall.tasks.grasping.surface import Surface, spread_over
from footfall.tasks.solids import distances_m
from footfall.tasks.world import Part, Shift, Thing

made = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("held_things.py"))))


def read(armature, size=1.0):
    from footfall.scene.armature import read_armature
    from footfall.scene.hands import read_hands

    mapped = read_armature(armature, size=size)
    return mapped, read_hands(armature, mapped)


@pytest.fixture(scope="module")
def sized_hands():
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    human = api.add_character("human")
    return {size: read(human, size)[1] for size in (1.0, 0.5)}


@pytest.fixture
def hands(sized_hands):
    return sized_hands[1.0]


def take(hand, thing, part=None, toward=-Y, from_above=0.0):
    (grip,) = wrists_for([hand], thing, part, toward, from_above=from_above)
    return close_fingers(hand, thing, grip)


def balls(hand, grip, angles):
    """Centres and radii of the fingers' balls and then the palm's."""
    centres = np.vstack([hand.posed(angles.reshape(-1, 4)).centres_m, hand.palm_balls_m[:, :3]])
    radii = np.r_[hand.balls_m[:, 3], hand.palm_balls_m[:, 3]]
    return rotate(grip.turn, centres) + grip.wrist_m, radii


def gaps_m(hand, thing, grip, angles, back_m=0.0):
    centres, radii = balls(hand, grip, angles)
    return distances_m(thing.corners_m, centres - back_m * grip.approach) - radii


def skin_of(armature, mapped, hand, grip, angles):
    """The evaluated vertices of the hand and of each fingertip, with the hand bone at the grip."""
    import bpy

    from footfall.rigs.skeleton import BonePose
    from footfall.scene.binding import pose_matrices
    from footfall.scene.hands import finger_channels
    from footfall.scene.objects import transformed
    from footfall.scene.survey import skin_parts

    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    for channel in finger_channels(armature, mapped, hand, angles[None]):
        field = channel.data_path.rsplit(".", 1)[1]
        setattr(armature.pose.bones[channel.group], field, channel.values[0])
    bpy.context.view_layer.update()
    # The arm stays at rest, and the skin is carried as the hand bone would carry it.
    top = armature.data.bones[mapped.rig.map.arm_roles[hand.side]["hand"]]
    pose = BonePose(grip.turn[None], grip.wrist_m[None])
    carry = pose_matrices(armature, mapped, {top.name: pose})[top.name][0]
    carry = mapped.from_armature @ carry @ np.linalg.inv(top.matrix_local)
    carry = carry @ np.linalg.inv(armature.matrix_world)
    own, points, owners = {bone.name for bone in (top, *top.children_recursive)}, [], []
    for part in skin_parts(armature):
        names = part.vertex_groups.keys()
        for vertex in part.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices:
            if (
                vertex.groups
                and (name := names[max(vertex.groups, key=lambda g: g.weight).group]) in own
            ):
                points.append(part.matrix_world @ vertex.co)
                owners.append(name)
    return transformed(carry, np.array(points)), np.array(owners)


def outside_m(thing, points):
    """Negative inside a convex thing."""
    a, b, c = thing.corners_m.swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    inside = (points @ normals.T - (a * normals).sum(axis=1) <= 1e-15).all(axis=1)
    return distances_m(thing.corners_m, points) * np.where(inside, -1, 1)


@pytest.mark.parametrize("name", ["human", "m2m_human"])
def test_the_skin_touches_what_it_holds_and_does_not_sink_in(scene, request, name):
    load = api.add_character if name == "human" else request.getfixturevalue("sample_rig")
    armature = load(name)
    mapped, hands = read(armature)
    book, crate = made.box("Book", 0.2, 0.13, 0.03), made.box("Crate", 0.35, 0.25, 0.22)
    for thing, sides in ((made.glass(), "L"), (made.glass(), "R"), (book, "R"), (crate, "LR")):
        assert hands_needed(hands["L"], thing, None) == len(sides)
        for grip in wrists_for([hands[side] for side in sides], thing, None, -Y, from_above=0.1):
            hand = hands[grip.side]
            held = close_fingers(hand, thing, grip)
            points, owners = skin_of(armature, mapped, hand, held, held.closed)
            gaps = outside_m(thing, points)
            assert gaps.min() > -0.004 and points[:, 2].min() > -0.002, thing.name
            assert all(gaps[owners == f.bones[-1]].min() < 0.003 for f in hand.fingers), thing.name


@pytest.mark.parametrize("name", ["cesium_man", "kenney"])
def test_a_bare_palm_or_a_mitten_is_laid_on_the_thing(sample_rig, name):
    armature = sample_rig(name)
    (mapped, hands), crate = read(armature), made.box("Crate", 0.35, 0.25, 0.22)
    for grip in wrists_for(list(hands.values()), crate, None, -Y, from_above=0):
        held = close_fingers(hands[grip.side], crate, grip)
        points, _ = skin_of(armature, mapped, hands[grip.side], held, held.closed)
        # Balls fit a mitten of a few dozen vertices only roughly.
        assert -0.004 < outside_m(crate, points).min() < 0.008


@pytest.mark.parametrize("side", "LR")
def test_a_glass_is_wrapped_thumb_up_with_a_straight_wrist(hands, side):
    hand = hands[side]
    grip = take(hand, made.glass())
    along, _, thumbward = rotate(grip.turn, hand.frame)
    assert along @ -Y > 0.95 and thumbward @ Z > 0.95
    thumb, *fingers = balls(hand, grip, grip.closed)[0][hand.tips]
    assert thumb[1] > 0 and all(tip[1] < -0.02 for tip in fingers)


@pytest.mark.parametrize("thing", [made.ball(), made.bar(), made.box("Phone", 0.07, 0.15, 0.009)])
def test_low_things_are_taken_from_above_across_their_narrow_width(hands, thing):
    hand = hands["R"]
    grip = take(hand, thing, from_above=0.2)
    thumb, _, middle = balls(hand, grip, grip.closed)[0][hand.tips[:3]]
    narrow = np.ptp(thing.points_m[:, :2], axis=0).argmin() if thing.name != "Ball" else 1
    assert grip.approach @ -Z > 0.99 and thumb[narrow] * middle[narrow] < 0


def test_the_hand_goes_to_the_part_that_is_named(hands):
    hand, bottle, mug = hands["R"], made.bottle(), made.mug()
    mark = Part(np.array([[0, 0, 0.07]]), np.empty((0, 3), int), Z)
    bottle = replace(bottle, parts={**bottle.parts, "mark": mark})
    for part, low, high in (("neck", 0.21, 0.3), ("top", 0.21, 0.3), ("mark", 0.05, 0.1)):
        grip = take(hand, bottle, part)
        assert low < balls(hand, grip, grip.closed)[0][hand.tips[2], 2] < high, part
    grip, handle = take(hand, mug, "handle", -X), mug.parts["handle"]
    touching = gaps_m(hand, Thing("", handle.points_m, handle.triangles), grip, grip.closed) < 0.003
    assert len(set(hand.owners[touching[: len(hand.owners)]])) >= 2 and touching[hand.tips[0]]
    with pytest.raises(api.FootfallError, match=r"no part 'nek'\. Did you mean 'neck'"):
        hands_needed(hand, bottle, "nek")


def test_what_two_arms_cannot_span_is_refused(hands):
    with pytest.raises(api.FootfallError, match=r"'Skip' is 1\.\d\d m across"):
        hands_needed(hands["L"], made.box("Skip", 2, 1.5, 1), None)


def random_thing(random):
    """On z = 0, and perhaps tilted."""
    thing = [
        lambda: made.glass(random.uniform(0.015, 0.045), random.uniform(0.05, 0.3)),
        lambda: made.ball(random.uniform(0.02, 0.15)),
        lambda: made.box("Box", *np.exp(random.uniform(np.log(0.02), np.log(0.4), 3))),
        made.mug,
        made.bottle,
        made.bar,
    ][random.integers(6)]()
    tilt = about(X, random.uniform(0, np.pi) * (random.random() < 0.4))
    thing = thing.shifted(Shift(multiply(about(Z, random.uniform(0, 7)), tilt), np.zeros(3)))
    return thing.shifted(Shift(about(Z, 0.0), -Z * thing.bounds_m[0, 2]))


@pytest.mark.parametrize("seed", range(16))
def test_a_hand_arrives_and_closes_without_entering_the_thing_or_the_table(hands, seed):
    random = np.random.default_rng(seed)
    thing = random_thing(random)
    used = [hands[side] for side in random.permutation(["L", "R"])]
    used = used[: hands_needed(used[0], thing, None)]
    for grip in wrists_for(used, thing, None, -Y, from_above=random.random()):
        hand = hands[grip.side]
        grip = close_fingers(hand, thing, grip)
        steps = [(grip.opened, back_m) for back_m in (0.1, 0.05, 0.02)]
        steps += [(angles, 0) for angles in np.linspace(grip.opened, grip.closed, 4)]
        for angles, back_m in steps:
            centres, radii = balls(hand, grip, angles)
            assert gaps_m(hand, thing, grip, angles, back_m).min() > -0.004
            assert (centres[:, 2] - radii).min() > -0.002
            assert np.allclose(angles, angles.clip(*hand.limits_rad.reshape(2, -1)))
        touching = gaps_m(hand, thing, grip, grip.closed)[: len(hand.owners)] < 0.003
        assert len(set(hand.owners[touching])) >= 2


@pytest.mark.parametrize("seed", range(4))
def test_moving_scaling_or_mirroring_the_scene_does_the_same_to_the_grip(sized_hands, seed):
    random, hands = np.random.default_rng(seed), sized_hands[1.0]
    thing = made.glass(random.uniform(0.02, 0.04), random.uniform(0.12, 0.2))
    thing = (
        made.box("Box", *random.uniform((0.12, 0.04, 0.03), (0.2, 0.1, 0.06)))
        if seed % 2
        else thing
    )

    def tips(hand, thing, toward=-Y):
        grip = take(hand, thing, toward=toward)
        return balls(hand, grip, grip.closed)[0][hand.tips]

    shift = Shift(about(Z, random.uniform(0, 7)), random.uniform(-50, 50, 3))
    moved = tips(hands["L"], thing.shifted(shift), rotate(shift.turn, -Y))
    halved = tips(sized_hands[0.5]["L"], replace(thing, points_m=thing.points_m / 2))
    for found in (shift.undone().of(moved), 2 * halved, tips(hands["R"], thing) * (-1, 1, 1)):
        assert np.abs(found - tips(hands["L"], thing)).max() < 0.01


def test_fingers_close_on_what_is_already_in_the_hand(hands):
    hand, glass = hands["L"], made.glass()
    taken = take(hand, glass)
    undone = Shift(taken.turn, taken.wrist_m - rotate(taken.turn, hand.wrist_m)).undone()
    grip = grip_of_held(hand, glass.shifted(undone))
    assert angle_rad(grip.turn, about(Z, 0.0)) == 0 and (grip.wrist_m == hand.wrist_m).all()
    assert np.abs(gaps_m(hand, glass.shifted(undone), grip, grip.closed)[hand.tips]).max() < 0.003


def test_a_fine_mesh_is_held_as_a_coarse_one_is(hands):
    coarse, fine = (take(hands["L"], made.ball(0.036, rings, 2 * rings)) for rings in (17, 225))
    assert np.abs(coarse.wrist_m - fine.wrist_m).max() < 0.01
    assert (
        np.abs(gaps_m(hands["L"], made.ball(), fine, fine.closed)[hands["L"].tips[:3]]).max()
        < 0.003
    )


@pytest.mark.parametrize(
    "thing",
    [
        Thing("Empty", np.ones((1, 3)), np.empty((0, 3), int)),
        made.box("Card", 0.05, 0.08, 0),
        made.box("Crumb", 1e-4, 1e-4, 1e-4),
        made.box("Wire", 0, 0, 0.3),
        made.glass(0.015, 30),
    ],
    ids=lambda thing: thing.name,
)
def test_a_thing_of_no_bulk_is_still_taken_where_it_is(hands, thing):
    assert hands_needed(hands["L"], thing, None) == 1
    grip = take(hands["L"], thing)
    assert np.isfinite(np.r_[grip.turn, grip.opened, grip.closed]).all()
    assert np.linalg.norm(grip.wrist_m - thing.centre_m) < 0.3


def test_spread_points_stand_for_the_surface():
    random = np.random.default_rng(1)
    corners, places = random.normal(0, 0.3, (12, 3, 3)), random.uniform(-0.05, 0.05, (300, 3))
    points = spread_over(corners.reshape(-1, 3), np.arange(36).reshape(-1, 3), 0 * Z, 0.25, 0.004)
    errors = Surface.of(points).gaps_m(places, np.zeros(300)) - distances_m(corners, places)
    assert errors.min() > -1e-6 and errors.max() < 0.004 and errors.mean() < 0.0005
