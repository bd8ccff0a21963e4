"""The laws that the built-in skins obey, and those of the tools that make them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pytest

from footfall.rigs.arrays import Bools, Floats, Ints
from footfall.rigs.body.build import Body, build_body, load_body
from footfall.rigs.body.mesh import Mesh, cut, face_normals, half_edges, mirror
from footfall.rigs.body.recipe import load_recipe
from footfall.rigs.body.remesh import remesh
from footfall.rigs.body.shapes import WORLD, Blob, Shape
from footfall.rigs.body.surface import left_surface
from footfall.rigs.species import SPECIES, BoneSpec, Species, load_species, right_name

HAIR = {"hair", "hair_light", "mane", "mane_dark", "tuft"}


class Character(NamedTuple):
    species: Species
    body: Body

    def bone(self, name: str) -> BoneSpec:
        return next(bone for bone in self.species.bones if bone.name == name)

    def weight(self, *bones: str) -> Floats:
        return self.body.weights[:, [self.body.bones.index(bone) for bone in bones]].sum(axis=1)

    def bare(self) -> Ints:
        """The vertices that are not hair."""
        is_bare = np.array([colour.name not in HAIR for colour in self.body.colours])
        return np.unique(self.body.faces[is_bare[self.body.face_colours]])

    def below(self, leg: dict[str, str], height_m: float) -> Bools:
        """The vertices under a height that are nearer to this leg's foot than to any other."""
        legs, points = list(self.species.stored_map["legs"].values()), self.body.points_m
        feet = np.array([self.bone(other["foot"]).head_m for other in legs])
        nearest = np.linalg.norm(points[:, None] - feet, axis=2).argmin(axis=1)
        return (nearest == legs.index(leg)) & (points[:, 2] < height_m)


@pytest.fixture(params=SPECIES)
def character(request: pytest.FixtureRequest) -> Character:
    return Character(load_species(request.param), load_body(request.param))


@pytest.fixture(scope="module")
def ball() -> Mesh:
    """A sphere of radius 0.1 m about the origin."""
    shapes = [Shape(Blob((0.1, 0.1, 0.1)), WORLD, 0.002, carve=False, bones=())]
    points, faces = remesh(shapes, *left_surface(shapes, 0.008), edge_m=0.03, turn_deg=20)
    left = Mesh(points, faces, np.zeros(len(faces), int), np.ones((len(points), 1)))
    return mirror(left, np.array([0]))


def is_closed(faces: Ints) -> bool:
    """Whether every edge is walked exactly once in each direction."""
    start, end = (ends.tolist() for ends in half_edges(faces))
    edges = set(zip(start, end, strict=True))
    return len(edges) == len(start) and edges == set(zip(end, start, strict=True))


def area(points: Floats, faces: Ints) -> float:
    return float(np.linalg.norm(face_normals(points, faces), axis=1).sum() / 2)


def test_a_ball_is_meshed_closed_round_and_facing_out(ball: Mesh) -> None:
    points, faces = ball.points_m, ball.faces
    assert is_closed(faces)
    assert np.linalg.norm(points, axis=1) == pytest.approx(0.1, abs=2e-4)
    assert ((face_normals(points, faces) * points[faces[:, 0]]).sum(axis=1) > 0).all()


def test_a_cut_leaves_every_face_on_one_side_and_no_hole(ball: Mesh) -> None:
    mesh, level = cut(ball, ball.points_m[:, 2] - 0.03)
    assert is_closed(mesh.faces)
    assert level == pytest.approx(mesh.points_m[:, 2] - 0.03)
    assert (level[mesh.faces].min(axis=1) * level[mesh.faces].max(axis=1) >= 0).all()
    assert area(*mesh[:2]) == pytest.approx(area(*ball[:2]), rel=0.01)


def test_the_same_recipe_gives_the_same_body() -> None:
    first, second = load_body("human"), build_body(load_species("human"))
    assert np.array_equal(first.points_m, second.points_m)
    assert np.array_equal(first.faces, second.faces)
    assert np.array_equal(first.weights, second.weights)


def test_the_mesh_is_light_and_has_no_loose_or_empty_parts(character: Character) -> None:
    body = character.body
    assert 6_000 <= len(body.points_m) <= 14_000
    assert len(np.unique(body.faces)) == len(body.points_m)
    assert np.linalg.norm(face_normals(body.points_m, body.faces), axis=1).min() > 1e-10
    assert set(body.face_colours.tolist()) == set(range(len(body.colours)))


def test_the_parts_are_watertight(character: Character) -> None:
    body, recipe = character.body, load_recipe(character.species)
    # Locks, lines and patches are open at their roots, and come after the parts.
    start, end = half_edges(body.faces)
    count = len(body.points_m)
    first_trim = start[~np.isin(start * count + end, end * count + start)].min()
    parts = body.faces[body.faces.max(axis=1) < first_trim]
    assert is_closed(parts)
    assert {part.colour for part in recipe.parts.values()} <= set(body.face_colours[: len(parts)])


@pytest.mark.parametrize(
    ("name", "from_y_m", "to_y_m", "height_m"),
    [("horse", -0.42, -0.2, 1.60), ("lion", -0.38, -0.2, 1.10), ("human", -1, 1, 1.75)],
)
def test_height(name: str, from_y_m: float, to_y_m: float, height_m: float) -> None:
    _, y, z = load_body(name).points_m.T
    assert z[(y > from_y_m) & (y < to_y_m)].max() == pytest.approx(height_m, abs=0.012)


def test_weights_are_few_normalised_and_use_every_deforming_bone(character: Character) -> None:
    body = character.body
    assert body.weights.min() >= 0
    assert body.weights.sum(axis=1) == pytest.approx(1)
    assert (body.weights > 0).sum(axis=1).max() <= 4
    assert set(body.bones) == {bone.name for bone in character.species.bones if bone.deform}
    assert body.weights.max(axis=0).min() > 0.25


def test_all_but_hair_is_symmetric(character: Character) -> None:
    body, vertices = character.body, character.bare()
    twin = {bone: right_name(bone) for bone in body.bones if bone.endswith(".L")}
    twin |= {right: left for left, right in twin.items()}
    swapped = [body.bones.index(twin.get(bone, bone)) for bone in body.bones]
    rows = np.column_stack([body.points_m, body.weights])[vertices]
    mirrored = np.column_stack([body.points_m * (-1, 1, 1), body.weights[:, swapped]])[vertices]
    assert np.unique(rows.round(6), axis=0) == pytest.approx(np.unique(mirrored.round(6), axis=0))


def test_no_vertex_follows_the_other_side(character: Character) -> None:
    body = character.body
    left = character.weight(*(bone for bone in body.bones if bone.endswith(".L")))
    assert not (left * (body.points_m[:, 0] <= 0))[character.bare()].any()


def test_each_lower_leg_follows_its_own_bones_alone(character: Character) -> None:
    points = character.body.points_m
    for leg in character.species.stored_map["legs"].values():
        low = character.below(leg, 0.2 * points[:, 2].max())
        assert character.weight(*leg.values())[low] == pytest.approx(1)


def test_the_tail_moves_no_leg(character: Character) -> None:
    rig = character.species.stored_map
    legs = character.weight(*(bone for leg in rig["legs"].values() for bone in leg.values()))
    assert not (legs * character.weight(*rig["tail"])).any()


def test_soles_are_flat_on_the_floor_and_centred(character: Character) -> None:
    points, faces = character.body.points_m, character.body.faces
    assert points[:, 2].min() == 0
    for leg in character.species.stored_map["legs"].values():
        sole = character.below(leg, 1e-12)
        tip = character.bone(leg.get("toe", leg["foot"])).tail_m
        x, y, _ = points[sole].T
        assert area(points, faces[sole[faces].all(axis=1)]) > 0.008
        assert (x.min() + x.max()) / 2 == pytest.approx(tip[0], abs=0.003)
        assert y.min() == pytest.approx(tip[1], abs=0.012)


def test_feet_are_rigid_but_for_the_ball(character: Character) -> None:
    y = character.body.points_m[:, 1]
    for leg in character.species.stored_map["legs"].values():
        bones = [leg[role] for role in ("foot", "toe") if role in leg]
        assert character.weight(*bones)[character.below(leg, 0.05)] == pytest.approx(1)
        if "toe" in leg:
            sole, ball_y = character.below(leg, 1e-12), character.bone(leg["toe"]).head_m[1]
            ahead, behind = sole & (y < ball_y + 1e-6), sole & (y > ball_y + 0.025)
            assert y[ahead].max() == pytest.approx(ball_y)
            assert y[behind].max() > ball_y + 0.06
            assert character.weight(leg["toe"])[ahead] == pytest.approx(1)
            assert character.weight(leg["foot"])[behind] == pytest.approx(1)


@pytest.mark.parametrize(("name", "hamstring_z_m"), [("horse", 0.95), ("lion", 0.6)])
def test_the_hamstring_spans_from_pelvis_to_hock(name: str, hamstring_z_m: float) -> None:
    character = Character(load_species(name), load_body(name))
    cannon = character.species.stored_map["legs"]["LH"]["cannon"]
    x, y, z = character.body.points_m.T

    def section(height_m: float) -> Ints:
        """The left hind leg's vertices at a height, from front to back."""
        ring = np.flatnonzero((x > 0.09) & (y > 0.25) & (np.abs(z - height_m) < 0.03))
        ring = np.intersect1d(ring, character.bare())
        return ring[y[ring].argsort()]

    thigh, hock = section(hamstring_z_m), section(character.bone(cannon).head_m[2] + 0.04)
    assert min(character.weight(bone)[thigh[-1]] for bone in ("pelvis", cannon)) > 0.15
    assert character.weight(cannon)[thigh[0]] == 0
    assert character.weight(cannon)[hock[-1]] > 0.8
    assert character.weight(cannon)[hock[0]] < 0.3


def test_the_mane_follows_the_shoulders_but_hangs_free_between_the_legs() -> None:
    lion = Character(load_species("lion"), load_body("lion"))
    mane = np.setdiff1d(np.flatnonzero(lion.body.points_m[:, 1] < 0), lion.bare())
    x, y, _ = lion.body.points_m[mane].T
    shoulder = lion.weight("scapula.L", "upper_arm.L", "forearm.L")[mane]
    assert shoulder[(x > 0.17) & (y > -0.55)].mean() > 0.3
    assert shoulder[x < 0.02].max() < 0.2
    assert shoulder[y < -0.85].max() < 0.05


def test_no_finger_is_fused_to_its_neighbour() -> None:
    human = Character(load_species("human"), load_body("human"))
    fingers = [bone for bone in human.species.fingers if bone.endswith(".L")]
    arm = human.weight("shoulder.L", "upper_arm.L", "forearm.L", "hand.L", *fingers) > 0.5
    is_skin = np.array([colour.name == "skin" for colour in human.body.colours])
    faces = human.body.faces[is_skin[human.body.face_colours]]
    faces = faces[arm[faces].all(axis=1)]
    assert is_closed(faces)
    assert len(np.unique(faces)) - len(faces) / 2 == 2  # Euler: each bridge would take away 2
