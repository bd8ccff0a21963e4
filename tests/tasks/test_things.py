"""What rests on what, seats, spots and placements, on shapes whose answers are known."""

from itertools import product

import numpy as np
import pytest

from footfall.errors import FootfallError
from footfall.rigs.rotations import X, Y, Z, about, angle_rad
from footfall.tasks.commands import Relation
from footfall.tasks.placing import solve_placement
from footfall.tasks.relations import mass_kg, resting_on, seat_of, seat_under, support_of
from footfall.tasks.spots import spots_on
from footfall.tasks.world import Part, Shift, Thing, World

QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


def split(quads):
    return np.asarray(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def box(size, place=(0, 0, 0)):
    """It stands on `place`."""
    return np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1)))) * size + place, split(QUADS)


def lathe(profile, place=(0, 0, 0), sides=24):
    """From (radius, height) pairs, going up the outside."""
    angles = np.arange(sides) * 2 * np.pi / sides
    points = [(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angles]
    quads = [
        np.array([i, (i + 1) % sides, sides + (i + 1) % sides, sides + i]) + sides * ring
        for ring in range(len(profile) - 1)
        for i in range(sides)
    ]
    return np.array(points) + place, split(quads)


def drum(radius, height, place=(0, 0, 0)):
    return lathe([(0, 0), (radius, 0), (radius, height), (0, height)], place)


def merged(*meshes):
    firsts = np.cumsum([0, *(len(points) for points, _ in meshes)])
    triangles = [each + first for (_, each), first in zip(meshes, firsts, strict=False)]
    return np.vstack([points for points, _ in meshes]), np.vstack(triangles)


def thing(name, *meshes, **parts):
    return Thing(name, *merged(*meshes), parts={key: Part(*part) for key, part in parts.items()})


def legged(name, size, height, *more):
    legs = [
        box((0.04, 0.04, height - 0.04), (x * (size[0] - 0.04), y * (size[1] - 0.04), 0))
        for x, y in product((-0.5, 0.5), repeat=2)
    ]
    return thing(name, box((*size, 0.04), (0, 0, height - 0.04)), *legs, *more)


def chair():
    arms = [box((0.04, 0.4, 0.2), (x, 0, 0.45)) for x in (-0.23, 0.23)]
    return legged("Chair", (0.5, 0.46), 0.45, box((0.5, 0.04, 0.45), (0, 0.21, 0.45)), *arms)


def world_of(*things):
    return World({each.name: each for each in things})


def put(each, place=(0, 0, 0), yaw_rad=0.0):
    return each.shifted(Shift(about(Z, yaw_rad), np.array(place, float)))


def anywhere(seed):
    random = np.random.default_rng(seed)
    return Shift(about(Z, random.uniform(-3, 3)), np.r_[random.uniform(-3, 3, 2), 0])


def test_what_rests_on_what():
    world = world_of(
        legged("Table", (1.2, 0.8), 0.75),
        thing("Mat", box((0.2, 0.2, 0.003), (0, 0, 0.75))),
        thing("Glass", drum(0.035, 0.12, (0, 0, 0.753))),
        thing("Stand", drum(0.03, 0.1, (0.4, 0, 0.745))),
        thing("Board", box((0.3, 0.3, 0.02), (0.4, 0, 0.85))),
        thing("Shoe", box((0.1, 0.3, 0.1))),
        thing("Lamp", drum(0.1, 0.1, (0, 0, 1.5))),
    )
    found = {name: below for name in world.things if (below := support_of(world, name))}
    assert found == {"Mat": "Table", "Glass": "Mat", "Stand": "Table", "Board": "Stand"}
    assert resting_on(world, "Table") == ["Mat", "Stand"]


def test_masses_are_guessed_from_size():
    assert 0.15 < mass_kg(thing("Glass", drum(0.037, 0.12))) < 0.4
    assert 2 < mass_kg(put(thing("Box", box((0.4, 0.4, 0.4))), yaw_rad=0.7)) < 7


@pytest.mark.parametrize("seed", range(4))
def test_a_chair_faces_away_from_its_back_however_it_was_modelled(seed):
    shift = anywhere(seed)
    applied = Thing("Chair", shift.of(chair().points_m), chair().triangles)
    seat = seat_of(applied, shift.of(5 * Y))
    assert seat.place_m == pytest.approx(shift.of(np.array([0, -0.23, 0.45])))
    assert angle_rad(about(Z, seat.heading_rad), shift.turn) < 1e-6
    assert (seat.depth_m, seat.width_m) == pytest.approx((0.42, 0.5))


def test_stools_and_benches_are_sat_on_from_the_near_side():
    bench, stool = legged("Bench", (2, 0.4), 0.45), thing("Stool", drum(0.18, 0.5))
    seat = seat_of(bench, np.array([0.5, 1, 0]))
    assert (*seat.place_m, abs(seat.heading_rad)) == pytest.approx((0.5, 0.2, 0.45, np.pi))
    assert 0.7 < seat_of(bench, np.array([9, -0.5, 0])).place_m[0] < 0.8
    assert seat_of(stool, np.array([1, -1, 0])).heading_rad == pytest.approx(np.pi / 4)
    assert seat_of(thing("Wardrobe", box((1, 0.6, 2))), X) is None
    assert seat_of(stool, X, hip_height_m=0.4) is None
    table = legged("Table", (1.2, 0.8), 0.75)
    assert seat_under(world_of(table, chair()), np.zeros(3), 0.9).name == "Chair"
    assert seat_under(
        world_of(put(stool, yaw_rad=1)), np.zeros(3), 0.9
    ).heading_rad == pytest.approx(0)
    assert seat_under(world_of(chair()), -0.3 * Y, 0.9) is None


@pytest.mark.parametrize("seed", range(4))
def test_spots_ring_a_table_and_keep_clear(seed):
    shift = anywhere(seed)
    table = legged("Table", (1.4, 0.8), 0.75).shifted(shift)
    crate = thing("Crate", box((0.4, 0.4, 0.5), (0.5, -0.2, 0.745))).shifted(shift)
    glass, near = thing("Glass", drum(0.035, 0.12, (5, 5, 1))), shift.of(-2 * Y)
    spots = spots_on(world_of(table, crate, glass), glass, "Table", near)
    x, y, z = shift.undone().of(np.array([spot.of(np.array([5, 5, 1])) for spot in spots])).T
    assert 6 <= len(spots) <= 12 and z == pytest.approx(0.75)
    assert np.abs(np.minimum(0.7 - np.abs(x), 0.4 - np.abs(y)) - 0.16).max() <= 0.041
    assert not ((x > 0.3 - 0.035) & (y < 0.035)).any()
    assert y[0] < -0.19 and y.max() > 0.19 and x.min() < -0.49


def test_spots_on_tilted_slatted_and_full_tops():
    glass, tilt = thing("Glass", drum(0.035, 0.12)), Shift(about(X, 0.1), Z)
    slope = thing("Top", box((1, 1, 0.1), (0, 0, -0.1))).shifted(tilt)
    spots = spots_on(world_of(slope), glass, "Top", X)
    for spot in spots:
        assert tilt.undone().of(spot.of(glass.points_m))[:, 2].min() == pytest.approx(0, abs=1e-6)
    slats = thing("Top", *(box((0.06, 0.8, 0.02), (0.07 * i, 0, 0.7)) for i in range(12)))
    assert len(spots) > 7 and len(spots_on(world_of(slats), glass, "Top", X)) > 7
    low_shelf = thing("Shelf", box((2, 2, 0.02), (0, 0, 0.8)))
    assert spots_on(world_of(slats, low_shelf), glass, "Top", X) == []
    assert spots_on(world_of(thing("Top", drum(0.02, 1))), glass, "Top", X) == []
    (on_mat, *_) = spots_on(world_of(thing("Top", drum(0.045, 0.004))), glass, "Top", X)
    assert on_mat.move_m == pytest.approx([0, 0, 0.004], abs=0.005)


def placed(world, name, *relations):
    wanted = [
        Relation(kind, part, *other.split(".")) for part, kind, other in map(str.split, relations)
    ]
    return world.things[name].shifted(solve_placement(world, name, wanted))


@pytest.mark.parametrize("seed", range(6))
def test_the_chapters_two_blocks(seed):
    """A block goes into the angle of a step, from any pose, and may slide along it."""
    tread, riser = box((0.6, 0.4, 0.2)), box((0.6, 0.2, 0.6), (0, 0.3, 0))
    faces = {
        "F1": (tread[0][1::2], split([(0, 2, 3, 1)])),
        "F2": (riser[0][[0, 1, 4, 5]], split([(0, 2, 3, 1)])),
    }
    shift, axis = anywhere(seed), np.random.default_rng(seed).normal(size=3)
    block = box((0.1, 0.2, 0.3))
    own = {
        "F3": (block[0][::2], split([(0, 1, 3, 2)])),
        "F4": (block[0][[2, 3, 6, 7]], split([(0, 1, 3, 2)])),
    }
    small = thing("Small", block, **own).shifted(Shift(about(axis / np.linalg.norm(axis), seed), Z))
    world = world_of(thing("Step", tread, riser, **faces).shifted(shift), small)
    found = placed(world, "Small", "F3 against Step.F1", "F4 against Step.F2").shifted(
        shift.undone()
    )
    assert found.bounds_m[:, 1:] == pytest.approx(np.array([[0, 0.2], [0.2, 0.5]]), abs=1e-6)
    start = shift.undone().of(small.centre_m)[0]
    assert found.centre_m[0] == pytest.approx(np.clip(start, -0.25, 0.25), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_freedom_is_used_to_rest_and_to_keep_clear(seed):
    table, cube = legged("Table", (1.2, 0.8), 0.75), thing("Cube", box((0.1, 0.1, 0.1)))
    big = thing("Big", box((0.3, 0.3, 0.3), (0, 0, 0.75)))
    shift = anywhere(seed)
    world = world_of(table, big, cube.shifted(shift))
    beside = placed(world, "Cube", "top against Big.left")
    assert beside.bounds_m[:, [0, 2]] == pytest.approx(
        np.array([[0.15, 0.75], [0.25, 0.85]]), abs=1e-6
    )
    assert np.abs(beside.bounds_m[:, 1]).max() <= 0.15 + 1e-6
    on_top = placed(world.with_thing(cube), "Cube", "bottom against Table.top")
    assert on_top.bounds_m[0, 2] == pytest.approx(0.75) and on_top.facing_rad == 0
    assert 0.2 - 1e-6 <= np.abs(on_top.centre_m[:2]).max() < 0.3
    flush = placed(world, "Cube", "right against Big.left", "front coplanar Big.front")
    assert flush.bounds_m[0] == pytest.approx([0.15, -0.15, 0.75], abs=1e-6)
    round_top = world_of(thing("Table", drum(0.4, 0.7)), put(cube, (3, 3, 0), seed))
    points = placed(round_top, "Cube", "bottom against Table.top").points_m
    assert np.linalg.norm(points[:, :2], axis=1).max() < 0.41


@pytest.mark.parametrize("seed", range(4))
def test_a_peg_drops_into_its_hole(seed):
    shift, bore = anywhere(seed), lathe([(0.02, 0.3), (0.02, 0.2)])
    block = thing(
        "Block",
        lathe([(0, 0), (0.2, 0), (0.2, 0.3), (0.02, 0.3), (0.02, 0.2), (0, 0.2)]),
        hole=bore,
    )
    rod = drum(0.02, 0.04 + 0.1 * seed)
    peg = thing("Peg", rod, shaft=rod).shifted(Shift(about(X, seed), Z))
    found = placed(world_of(block.shifted(shift), peg), "Peg", "shaft fits Block.hole")
    points = shift.undone().of(found.points_m)
    assert np.linalg.norm(points[:, :2], axis=1).max() == pytest.approx(0.02)
    assert points[:, 2].min() == pytest.approx(0.2, abs=1e-6)


def test_two_pegs_fix_the_spin():
    def pinned(name, apart):
        pins = {n: (np.array([[x, 0, 0.1]]), QUADS[:0, :3], Z) for n, x in (("a", 0), ("b", apart))}
        return thing(name, box((0.5, 0.2, 0.1)), **pins)

    base, relations = put(pinned("Base", 0.2), (1, 2, 0), 2.5), ("a fits Base.a", "b fits Base.b")
    lid = placed(world_of(base, pinned("Lid", 0.2)), "Lid", *relations)
    assert lid.points_m == pytest.approx(base.points_m + 0.1 * Z, abs=1e-5)
    with pytest.raises(FootfallError, match=r"\(a fits a of 'Base'\) and \(b fits b"):
        placed(world_of(base, pinned("Lid", 0.1)), "Lid", *relations)


@pytest.mark.parametrize(
    ("relations", "message"),
    [
        (
            ("left coplanar B.left", "bottom against B.top", "top coplanar B.top"),
            r"has \(bottom against top of 'B'\) and \(top coplanar top of 'B'\) at once",
        ),
        (("bottom against B.top", "left against B.top"), "No place for 'A'"),
        (("all against B.top",), "'all' of 'A' is not a flat face"),
        (("all fits B.hole",), "'all' of 'A' is not a round shaft"),
        (("rod fits B.hole",), "shaft is 100 mm across, and the hole 40 mm"),
        (("botom against B.top",), "Did you mean 'bottom'"),
        (("top against A.top",), "itself"),
    ],
)
def test_what_cannot_be_placed_says_why(relations, message):
    cube = box((0.2, 0.2, 0.2))
    a, hole = thing("A", cube, all=cube, rod=drum(0.05, 0.1)), lathe([(0.02, 0.2), (0.02, 0)])
    with pytest.raises(FootfallError, match=message):
        placed(world_of(a, put(thing("B", cube, hole=hole), X)), "A", *relations)
