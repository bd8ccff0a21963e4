"""Routes: found, clear of everything on the posed skin, and walked to the very stand."""

import importlib
import math
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.curves.keyed import Keyed
from footfall.errors import FootfallError
from footfall.motion.shot import shoot
from footfall.progress import finish
from footfall.scene.armature import read_armature
from footfall.scene.ground import ground_rays
from footfall.tasks.routes.navigator import Navigator
from footfall.tasks.routes.travel import direction_for
from footfall.tasks.world import Thing, World

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    rooms, bench = map(importlib.import_module, ("rooms", "routes"))
Box, stand, world_of = rooms.Box, rooms.stand, rooms.world_of

EMPTY, HOME = World({}), stand(0, 0)
CHAIR, COUNTER = Box(0.36j, 0.22 + 0.22j, 0.45), Box(3 + 0j, 0.3 + 1.5j, 1.1)
TABLE = Box(-1 - 2j, 0.6 + 0.4j, 0.75, bottom_m=0.71)


@pytest.fixture(scope="module")
def rig():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return read_armature(api.add_character("human")).rig


@pytest.fixture
def navigator(rig):
    return Navigator(rig)


def track(journey):
    times_s = np.arange(journey.start_s, journey.end_s, 0.02)
    places, headings = journey.at(times_s)
    return times_s, places[:, 0] + 1j * places[:, 1], headings


def assert_at(place, heading, goal):
    assert place == pytest.approx(goal.place_m, abs=1e-3)
    assert math.remainder(heading - goal.heading_rad, math.tau) == pytest.approx(0, abs=1e-3)


def through(navigator, world, stands, pause_s=0.5, **options):
    journeys, here, now_s = [], stands[0], 0.0
    for goal in stands[1:]:
        journeys.append(navigator.go(world, here, [goal], now_s, **options))
        here, now_s = journeys[-1].end, journeys[-1].end_s + pause_s
        assert_at(*here, goal)
    return journeys


def pen(centre, half, gap_m=0.0):
    """Four walls, with a gap in the middle of the one towards +Y."""
    walls = [Box(centre + half * 1j**n, complex(0.03, half), 2.2, n * np.pi / 2) for n in (0, 2, 3)]
    leaf = (half - gap_m / 2) / 2
    return walls + [
        Box(centre + complex(s * (half - leaf), half), leaf + 0.03j, 2.2) for s in (-1, 1)
    ]


@pytest.mark.parametrize("seed", range(0, 50, 7))
def test_every_goal_that_a_disc_reaches_is_reached_by_a_short_route(rig, seed):
    _, ratios = bench.tour(rig, seed, 0.32)
    assert ratios
    assert max(ratios) <= 1.25


def test_the_reference_is_the_tangents_and_arc_round_a_post():
    found = rooms.shortest_m([Box(-2j, 1e-6 + 1e-6j)], HOME, stand(0, -4), 1.0)
    assert found == pytest.approx(2 * math.sqrt(3) + math.pi / 3, rel=0.01)


@pytest.mark.parametrize("name", ["human", "m2m_human_ue"])
def test_from_a_chair_to_a_counter_and_back_touches_nothing(scene, sample_rig, soles, name):
    armature = api.add_character(name) if name == "human" else sample_rig(name)
    rig = read_armature(armature).rig
    toes, back = -rig.skin_m[:, 1].min(), rig.skin_m[:, 1].max()
    boxes = [CHAIR._replace(centre=1j * (back + 0.26)), COUNTER, TABLE]
    at_counter, world = stand(2.65 - toes, 0.5, 90), world_of(boxes)
    stands = [HOME, at_counter, stand(2.65 - toes, 0, 90), stand(-1, -2.5 - toes, 180), HOME]
    frames = bench.key(armature, world, HOME, through(Navigator(rig), world, stands))
    assert bench.gaps_m(armature, frames[::2], boxes).min() > 0
    assert soles.measure(armature, 2).slide <= 0.5


@pytest.mark.parametrize(("species", "gait"), [("lion", "trot"), ("horse", "walk")])
def test_a_quadruped_walks_up_to_a_wall_and_leaves_it(scene, soles, species, gait):
    armature = api.add_character(species)
    navigator, boxes = (
        Navigator(read_armature(armature).rig),
        [Box(2 - 7j, 1 + 0.2j, 2.5), Box(-3j, 0.4 + 0.4j)],
    )
    world = world_of(boxes)
    there = navigator.go(
        world, HOME, navigator.stands_by(world, world.things["Box 0"], 0), 0, gait=gait
    )
    away = navigator.go(world, there.end, [stand(5, -4, 90)], there.end_s)
    gaps = bench.gaps_m(armature, bench.key(armature, world, HOME, [there, away])[::3], boxes)
    assert gaps.min() > 0
    assert (
        boxes[0].distances_m(np.array([complex(*there.end.place_m[:2])]))
        < navigator.outline.front_m + 0.4
    )
    assert soles.measure(armature, 4).slide <= 0.5


def test_a_gap_narrower_than_the_shoulders_is_taken_sideways(scene):
    armature, boxes = api.add_character("human"), pen(-2.5j, 1.2, 0.58)
    world = world_of(boxes)
    journeys = through(Navigator(read_armature(armature).rig), world, [HOME, stand(0, -2.8)])
    assert bench.gaps_m(armature, bench.key(armature, world, HOME, journeys), boxes).min() > 0


def test_the_engine_is_at_each_stand_with_its_feet_still(rig, navigator):
    stands = [
        HOME,
        stand(0, 0, 170),
        stand(0.1, 0, 170),
        stand(3, 2, -60),
        stand(3, 2.4, -60),
        stand(-9, 0),
    ]
    journeys = through(navigator, EMPTY, stands[:-1], pause_s=1)
    journeys.append(
        navigator.go(EMPTY, stands[-2], stands[-1:], journeys[-1].end_s + 1, gait="run")
    )
    end_s = journeys[-1].end_s + 1
    direction = direction_for(
        rig, EMPTY, HOME, journeys, first_frame=1, fps=24, duration_s=end_s, seed=0
    )
    shot = finish(shoot(rig, direction, np.arange(0, end_s, 1 / 24)))
    assert not shot.warnings
    assert "run" in [gait for _, gait, _ in shot.record.gaits]
    for journey, goal in zip(journeys, stands[1:], strict=True):
        for frame in math.ceil(24 * journey.end_s) + np.array([0, 22]):
            assert_at(shot.clip.travel_m[frame], shot.clip.heading_rad[frame], goal)
        for leg, prints in shot.record.prints.items():
            stance = np.searchsorted(prints.touchdown_s, journey.end_s) - 1
            assert prints.liftoff_s[stance] > journey.end_s + 1
            own = complex(*(prints.place_m[stance] - goal.place_m)[:2]) * np.exp(
                -1j * goal.heading_rad
            )
            assert abs(own - complex(*rig.skeleton.head(rig.map.leg_roles[leg]["foot"])[:2])) < 0.02


def test_the_same_stand_takes_no_time_and_no_journeys_is_a_stand(rig, navigator):
    here = stand(1, 2, 40)
    journey = navigator.go(EMPTY, here, [stand(1.5, 2, 40), here], 3.0)
    assert (journey.goal, journey.length_m, journey.end_s) == (1, 0, 3.0)
    for journeys in ([], [journey]):
        direction = direction_for(
            rig, EMPTY, here, journeys, first_frame=1, fps=24, duration_s=4, seed=0
        )
        clip = finish(shoot(rig, direction, np.arange(0, 4, 0.25))).clip
        assert_at(clip.travel_m[-1], clip.heading_rad[-1], here)


def test_it_steps_out_from_a_counter_to_turn_its_back_on_it(navigator):
    (journey,) = through(navigator, world_of([COUNTER]), [stand(2.47, 0, 90), stand(2.47, 0, -90)])
    assert track(journey)[1].real.min() < 2.37


def test_the_cheapest_goal_that_can_be_reached_is_chosen(navigator):
    world, goals = world_of(pen(-2j, 0.8)), [stand(0, -2), stand(4, 0, 90), stand(-5, 0, -90)]
    assert navigator.go(world, HOME, goals, 0).goal == 1
    assert navigator.go(world, HOME, goals, 0, costs_m=[0, 2, 0]).goal == 2


def test_what_blocks_is_between_a_step_and_the_head(navigator):
    def thing(bottom_m, top_m, **fields):
        box = Box(-5j, 2 + 2j, top_m, bottom_m=bottom_m)
        return World({"It": replace(box.thing("It"), **fields)})

    passed = thing(0, 0.02), thing(2, 2.3), thing(0, 1, is_ground=True), thing(0, 1, held_in="L")
    for worlds, free in ((passed, True), ((thing(0.7, 0.74), thing(-1, 5), thing(1.6, 3)), False)):
        for world in worlds:
            assert navigator.fits(world, [stand(0.9, -5.1), stand(0, -2.9)]).tolist() == [free] * 2
            assert (navigator.go(world, HOME, [stand(0, -10)], 0).length_m < 10.05) == free


def test_a_cube_round_the_character_is_a_room(navigator):
    world = world_of([Box(0j, 4 + 4j, 3)])
    assert navigator.fits(world, [stand(2, 1), stand(3.9, 0)]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("boxes", "goal", "message"),
    [
        (pen(-3j, 1), stand(0, -3), r"blocked by 'Box \d'. Leave a passage"),
        (pen(-90j, 1), stand(0, -90), r"blocked by 'Box \d'"),
        (pen(0j, 1, 0.3), stand(0, 5), r"blocked by 'Box [34]'"),
        ([COUNTER], stand(3, 0), "no room to stand there, because of 'Box 0'"),
        ([Box(0j, 1 + 1j)], stand(3, 0), "stands in 'Box 0'"),
        ([], stand(5000, 0), "over the limit"),
    ],
)
def test_a_refusal_names_the_cause(navigator, boxes, goal, message):
    with pytest.raises(FootfallError, match=message):
        navigator.go(world_of(boxes), HOME, [goal], 0)


def test_a_load_needs_a_wider_gap(navigator):
    world, goals = world_of([Box(s * 1.4 - 3j, 1 + 0.1j) for s in (-1, 1)]), [stand(0, -6)]
    assert navigator.go(world, HOME, goals, 0).length_m < 6.1
    assert navigator.go(world, HOME, goals, 0, girth_m=0.25).length_m > 8


def test_timing(navigator):
    def go(**options):
        return navigator.go(EMPTY, HOME, [stand(0, -8)], 2.0, **options)

    assert go(pace=0.6).end_s > go().end_s + 3
    for seconds in (6, 15):
        assert 1.1 > 2 + seconds - go(seconds=seconds).arrive_s > 0.5
        assert go(seconds=seconds).end_s == 2 + seconds
    with pytest.raises(FootfallError, match=r"takes from [\d.]+ to [\d.]+ s at a walk"):
        go(seconds=2)
    assert go(until_s=5).arrive_s == pytest.approx(5, abs=0.25)
    assert 1.5 < go(until_s=5).length_m < 4
    assert go(until_s=1).length_m == 0
    assert go(until_s=60).end_s == go().end_s


@pytest.mark.parametrize(
    ("walls", "half", "times_s", "places"),
    [
        ([], 1.5 + 0.4j, (0, 8), (-5 - 4j, 5 - 4j)),  # crossing
        ([], 0.3 + 0.3j, (0, 10), (-9j, 3j)),  # head on
        ([], 0.5 + 0.5j, (0, 2), (3 - 4j, -4j)),  # parking in the way
        (pen(-7j, 3, 1.0), 0.6 + 0.1j, (9, 10), (-3.8j, 1.5 - 3.8j)),  # a door that opens late
    ],
)
def test_it_waits_or_swerves_for_what_moves(navigator, walls, half, times_s, places):
    keys = Keyed(np.array(times_s, float), np.array([(p.real, p.imag, 0.5, 0) for p in places]))
    cart, world = Box(places[0], half), world_of(walls)

    def least_gap_m(world):
        times_s, places, _ = track(navigator.go(world, HOME, [stand(0, -8)], 0))
        x, y, *_ = keys.at(times_s).T
        return cart._replace(centre=0j).distances_m(places - x - 1j * y).min()

    assert least_gap_m(world) < 0.2
    assert least_gap_m(world.with_thing(replace(cart.thing("Cart"), track=keys))) > 0.4


def test_what_cannot_be_avoided_is_named(navigator):
    keys = Keyed(np.array([0.0, 9]), np.array([(0, -5, 0.5, 0), (0, 2, 0.5, 0)]))
    world = world_of([Box(complex(s * 0.6, -3), 0.05 + 9j, 2) for s in (-1, 1)])
    world = world.with_thing(Box(1j, 1 + 0.05j).thing("End"))
    world = world.with_thing(replace(Box(-5j, 0.5 + 0.5j).thing("Cart"), track=keys))
    with pytest.raises(FootfallError, match="'Cart' moves into the way"):
        navigator.go(world, HOME, [stand(0, -8)], 0)


def test_stands_by_a_table_a_glass_an_actor_and_a_point(navigator):
    glass = Box(3.15 + 0.4j, 0.03 + 0.03j, 1.2, bottom_m=1.1)
    wall, actor = Box(3.33 + 0j, 0.03 + 3j, 2.5), Box(-4 + 0j, 0.25 + 0.15j, 1.8)
    world = world_of([TABLE, glass, COUNTER, wall])
    world = world.with_thing(replace(actor.thing("Ann"), is_actor=True))
    for box, name, least_m, most_m in (
        (TABLE, "Box 0", 0.2, 0.45),
        (glass, "Box 1", 0.6, 0.95),
        (actor, "Ann", 0.8, 1.1),
    ):
        stands = navigator.stands_by(world, world.things[name], 0)
        places = np.array([complex(*s.place_m[:2]) for s in stands])
        apart = box.distances_m(places)
        ahead = places - 1j * apart * np.exp(1j * np.array([s.heading_rad for s in stands]))
        assert navigator.fits(world, stands).all()
        assert least_m < apart.min() <= apart.max() < most_m
        assert np.abs(box.distances_m(ahead)).max() < 0.01
        assert (places.real < 3).all()  # not behind the wall

    point = Thing("Mark", np.array([[1.0, 4, 0.5]]), np.zeros((0, 3), int))
    (on_it,) = navigator.stands_by(world, point, 0)
    assert math.isnan(on_it.heading_rad)
    assert_at(*navigator.go(world, stand(1, 1, 180), [on_it], 0).end, stand(1, 4, 180))


def test_terrain_is_followed_round_a_hole_and_up_the_gentle_side(scene, soles):
    armature, (x, y) = api.add_character("human"), np.mgrid[-4:4.01:0.25, -10:2.01:0.25]
    # A terrace: a cliff to the left, and a ramp to the right.
    z = 0.9 * np.where(x < 1.5, y < -5.1, ((-y - 4) / 3).clip(0, 1))
    index = np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    hole = Box(1 - 2j, 0.75 + 0.75j)
    solid = hole.distances_m((x + 1j * y)[:-1, :-1] + 0.125 + 0.125j) > 0
    mesh = bpy.data.meshes.new("Land")
    mesh.from_pydata(
        np.stack([x, y, z], axis=-1).reshape(-1, 3).tolist(), [], quads[solid].tolist()
    )
    scene.collection.objects.link(land := bpy.data.objects.new("Land", mesh))
    mapped = read_armature(armature)
    world, navigator = World({}, ground_rays(land, armature, mapped)), Navigator(mapped.rig)

    assert navigator.grounded(world, np.array([0, -8])) == pytest.approx((0, -8, 0.9), abs=1e-4)
    assert not navigator.fits(world, [stand(1, -2), stand(9, 0), stand(0, -5)]).any()
    journeys = through(navigator, world, [HOME, stand(0, -8, z=0.9)])
    places = track(journeys[0])[1]
    assert hole.distances_m(places).min() > 0.25
    assert places[np.abs(places.imag + 5.1) < 0.1].real.min() > 1.5
    bench.key(armature, world, HOME, journeys)
    assert soles.measure(armature, 2, ground=land).slide <= 0.5
    with pytest.raises(FootfallError, match="a hole, a drop or a steep slope"):
        navigator.go(world, HOME, [stand(1, -2)], 0)


def test_stairs_lead_up_to_a_deck_that_can_also_be_walked_under(scene):
    armature, mesh = api.add_character("human"), bpy.data.meshes.new("House")
    steps = [Box(complex(2, -3.14 - 0.28 * n), 0.6 + 0.14j, 0.18 * (n + 1)) for n in range(14)]
    boxes = [Box(0j, 10 + 20j, 0, bottom_m=-0.2), Box(-8.9j, 4 + 2j, 2.52, bottom_m=2.3), *steps]
    points = np.vstack([box.thing("").points_m for box in boxes])
    faces = np.vstack([rooms.TRIANGLES + 8 * n for n in range(len(boxes))])
    mesh.from_pydata(points.tolist(), [], faces.tolist())
    scene.collection.objects.link(house := bpy.data.objects.new("House", mesh))
    mapped = read_armature(armature)
    world = World({}, ground_rays(house, armature, mapped))
    stands = [HOME, stand(-2, -9, z=2.52), HOME, stand(-2, -9)]
    journeys = through(Navigator(mapped.rig), world, stands)
    times_s = np.arange(0, journeys[-1].end_s + 1, 0.25)
    direction = direction_for(
        mapped.rig, world, HOME, journeys, first_frame=1, fps=24, duration_s=times_s[-1], seed=0
    )
    shot = finish(shoot(mapped.rig, direction, times_s))
    assert not shot.warnings
    for journey in journeys:
        reached = shot.clip.travel_m[np.searchsorted(times_s, journey.end_s)]
        assert reached == pytest.approx(journey.end.place_m, abs=0.01)


def test_two_hundred_metres_round_a_long_wall(navigator):
    boxes, goal = [Box(-100j, 25 + 0.2j, 3), Box(20 - 150j, 8 + 8j, 20)], stand(0, -200)
    (journey,) = through(navigator, world_of(boxes), [HOME, goal])
    assert journey.length_m < 1.05 * rooms.shortest_m(boxes, HOME, goal, 0.32)
    assert min(box.distances_m(track(journey)[1]).min() for box in boxes) > 0.35
