"""Whole shots over hills and stairs, measured on the deformed mesh by an outside tool."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.record import read_record

FPS = 60
# Seconds and metres a second, through every gait that `auto` has; and the length of the path.
RUNS = {
    "horse": ({0.3: 0, 1.2: 1.5, 2.6: 1.5, 3.6: 3.5, 4.6: 3.5, 5.3: 5.8, 6.2: 5.8, 7.4: 10}, 48),
    "lion": ({0.3: 0, 1.2: 1.2, 2.6: 1.2, 3.6: 3, 5: 3, 6.8: 9}, 42),
    "human": ({0.3: 0, 1.2: 1.3, 4: 1.3, 5: 3.5}, 21),
}


def add_ground(vertices, faces):
    mesh = bpy.data.meshes.new("Ground")
    mesh.from_pydata(vertices, [], faces)
    ground = bpy.data.objects.new("Ground", mesh)
    bpy.context.scene.collection.objects.link(ground)
    return ground


def hills(wavelength):
    """At its steepest the ground slopes 20 degrees, and at 9 across the way."""
    x, y = np.meshgrid(np.arange(-8, 8.1, 0.4), np.arange(-68, 6.1, 0.4), indexing="ij")
    k, rows = math.tau / wavelength, x.shape[1]
    z = math.tan(math.radians(20)) / k * np.sin(k * y) * np.cos(0.45 * k * x)
    first = (np.arange(x.shape[0] - 1)[:, None] * rows + np.arange(rows - 1)).ravel()
    faces = np.column_stack([first, first + rows, first + rows + 1, first + 1])
    return add_ground(np.stack([x, y, z], axis=-1).reshape(-1, 3).tolist(), faces.tolist())


def s_curve(length):
    along = np.linspace(0, 1, 4000)
    aside = np.sin(math.tau * along) * np.sin(math.pi * along) / 22
    return length * np.column_stack([aside, -along])


def extruded(outline):
    vertices = [(x, y, z) for y, z in outline for x in (-2, 2)]
    return add_ground(vertices, [(i, i + 2, i + 3, i + 1) for i in range(0, len(vertices) - 2, 2)])


def stairs(rise, tread, count=5):
    """Up from 1.5 m ahead, along a landing, and down."""
    outline, y, z = [(4, 0)], -1.5, 0
    for way in (1, -1):
        for _ in range(count):
            outline += [(y, z), (y, z := z + way * rise)]
            y -= tread
        y -= 1.2
    return extruded([*outline, (-20, 0)])


def measured(soles, armature, ground, last):
    legs = len(api.map_rig(armature).legs)
    found = soles.measure(armature, legs, ground=ground, frames=(0, last))
    print(f"slide {found.slide:.2f}, sink {found.sink:.2f}, pop {found.pop:.0f}")
    assert found.slide <= 0.5
    assert found.sink <= 1
    assert found.turn < 3500
    assert found.pop < 25
    return found


@pytest.mark.parametrize("species", RUNS)
def test_from_a_stand_through_the_gaits_to_a_stop_over_hills(scene, soles, evaluated, species):
    scene.render.fps, (speeds, length), last = FPS, RUNS[species], 13 * FPS
    armature, ground, path = api.add_character(species), hills(21), s_curve(length)
    speed = {round(FPS * time_s): value for time_s, value in speeds.items()}
    result = api.generate_gait(armature, speed=speed, path=path, ground=ground, frames=(0, last))
    assert not result.warnings

    found = measured(soles, armature, ground, last)
    root = evaluated(armature, range(0, last + 1, 12))[:, 0, :2, 3]
    apart = np.linalg.norm(root[:, None] - path, axis=-1).min(axis=1)
    print(f"root {100 * apart.max() / found.height_m:.1f}")
    assert apart.max() < 0.05 * found.height_m
    assert np.allclose(root[[0, -2, -1]], path[[0, -1, -1]], atol=0.01)


@pytest.mark.parametrize(
    ("species", "speed", "rise", "tread"),
    [("horse", None, 0.17, 0.3), ("lion", 0.9, 0.15, 0.42), ("human", None, 0.18, 0.28)],
)
def test_up_and_down_stairs(scene, soles, evaluated, species, speed, rise, tread):
    scene.render.fps, last = FPS, 10 * FPS
    armature, ground = api.add_character(species), stairs(rise, tread)
    result = api.generate_gait(armature, "walk", speed=speed, ground=ground, frames=(0, last))
    assert not result.warnings
    measured(soles, armature, ground, last)
    root = evaluated(armature, range(0, last + 1, 20))[:, 0, :3, 3]
    assert root[:, 2].max() == pytest.approx(5 * rise, abs=0.03)
    assert root[-1, 2] < rise


def skin_clearance_m(soles, armature, ground, frames):
    """The least height of each frame's skin above the ground, leaving out the legs."""
    tree, rest = soles.ground_tree(ground), soles.rest_vertices(armature)
    body, lowest = np.flatnonzero((rest[:, 2] > 0.45) | (rest[:, 1] > 0.9))[::5], []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        points = soles.world_vertices(soles.skins(armature))[body]
        lowest.append(soles.clearance(points, tree, 1.0).min())
    return min(lowest)


def rock():
    """Narrow enough to walk over with a foot on each side."""
    bpy.ops.mesh.primitive_cube_add(location=(0, -3, 0), scale=(0.02, 0.12, 0.36))
    stone = bpy.context.object
    bpy.ops.mesh.primitive_plane_add(size=40)
    stone.select_set(True)
    bpy.ops.object.join()
    return bpy.context.object


@pytest.mark.parametrize("add", [rock, lambda: stairs(0.18, 0.28)], ids=["belly", "tail"])
def test_a_crouching_lion_keeps_its_body_off_the_ground(scene, soles, add):
    lion, ground = api.add_character("lion"), add()
    result = api.generate_gait(lion, speed=0.8, crouch=1, ground=ground, frames=(1, 220))
    assert "ground_contact" not in [warning.code for warning in result.warnings]
    assert skin_clearance_m(soles, lion, ground, range(40, 220, 3)) > 0


@pytest.mark.parametrize(
    ("species", "speed", "height", "width"),
    [("horse", 6, 1.2, 0.1), ("lion", 8, 0.6, 1.5), ("human", 4, 0.5, 0.3), ("horse", 7, -3, 3)],
)
def test_a_jump_clears_what_is_there(scene, soles, species, speed, height, width):
    scene.render.fps, armature = FPS, api.add_character(species)
    near, far = -1.5 * speed + width / 2, -1.5 * speed - width / 2
    ground = extruded([(9, 0), (near, 0), (near, height), (far, height), (far, 0), (-50, 0)])
    options = {"speed": speed, "ground": ground, "frames": (0, 170)}
    assert "cliff" in [warning.code for warning in api.generate_gait(armature, **options).warnings]
    assert not api.generate_gait(armature, jumps=[(0, -1.5 * speed)], **options).warnings
    measured(soles, armature, ground, 170)
    assert skin_clearance_m(soles, armature, ground, range(70, 110, 3)) > 0


@pytest.mark.parametrize(("species", "gait"), [("horse", "trot"), ("human", "walk")])
def test_feet_find_their_way_between_and_over_rocks(scene, soles, species, gait):
    scene.render.fps, armature, generator = (
        FPS,
        api.add_character(species),
        np.random.default_rng(3),
    )
    stones = []
    for x, y, radius in generator.uniform((-0.4, -8, 0.08), (0.4, -1.5, 0.16), (20, 3)):
        bpy.ops.mesh.primitive_ico_sphere_add(
            radius=radius, location=(x, y, 0), scale=(1.3, 1.3, 0.8)
        )
        stones.append(bpy.context.object)
    bpy.ops.mesh.primitive_plane_add(size=40)
    for stone in stones:
        stone.select_set(True)
    bpy.ops.object.join()
    api.generate_gait(armature, gait, ground=bpy.context.object, frames=(0, 240))
    measured(soles, armature, bpy.context.object, 240)


@pytest.mark.parametrize("species", ["horse", "lion"])
def test_every_gait_in_turn_over_hills(scene, soles, species):
    scene.render.fps, armature, ground = FPS, api.add_character(species), hills(21)
    gaits = (
        "walk",
        "amble",
        "trot",
        "pace",
        "pronk",
        "canter",
        "bound",
        "rotary_gallop",
        "transverse_gallop",
    )
    options = {"path": s_curve(64), "ground": ground, "frames": (0, 14 * FPS), "start": "standing"}
    result = api.generate_gait(armature, {70 * i: gait for i, gait in enumerate(gaits)}, **options)
    assert not result.warnings
    performed = {gait for _, gait, _ in read_record(result.action, 0, FPS, armature=armature).gaits}
    assert performed == set(gaits)
    measured(soles, armature, ground, 14 * FPS)
