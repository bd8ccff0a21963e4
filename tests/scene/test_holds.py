"""Holds and their wall, generated or modelled, as the climber is given them."""

import math

import bpy

# isort: split
import bmesh
import numpy as np
import pytest
from mathutils import Euler, Matrix
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.physics.climbing.setting import set_route
from footfall.physics.climbing.wall import MOST_HOLDS, MOST_PIECES
from footfall.scene.armature import read_armature
from footfall.scene.holds import read_wall
from footfall.scene.hulls import MOST_CORNERS, facets_of

FACE_Y = -0.5


@pytest.fixture(scope="module")
def saved_human(tmp_path_factory):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    api.add_character("human", name="Ann")
    bpy.context.scene.collection.children.link(bpy.data.collections.new("Mine"))
    path = str(tmp_path_factory.mktemp("holds") / "human.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


@pytest.fixture
def mine(saved_human):
    """An empty collection, in a scene with a human at the origin."""
    bpy.ops.wm.open_mainfile(filepath=saved_human)
    return bpy.data.collections["Mine"]


def read(holds, **more):
    bpy.context.view_layer.update()
    ann = bpy.data.objects["Ann"]
    return read_wall(ann, read_armature(ann), holds, **more)


def add(home, name, place, size=(0.15, 0.06, 0.04), kind="cube", **more):
    """A primitive of this size, in the collection or else in the scene's own."""
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**more)
    obj = bpy.context.object
    obj.data.transform(Matrix.Diagonal((*np.divide(size, 2), 1)))
    obj.name, obj.location = name, place
    obj.users_collection[0].objects.unlink(obj)
    (home or bpy.context.scene.collection).objects.link(obj)
    return obj


def column(home, y=FACE_Y + 0.03, count=4, zigzag=0.0, **more):
    places = [(zigzag * (-1) ** i, y, 0.5 + 0.4 * i) for i in range(count)]
    return [add(home, f"Hold {i}", place, **more) for i, place in enumerate(places)]


def sheet(home, turn_deg=90):
    obj = add(home, "Sheet", (0, FACE_Y, 1.5), (3, 3, 1), "plane")
    obj.rotation_euler.x = math.radians(turn_deg)
    return obj


def assert_plane(wall, out=(0, 1, 0), through=(0, FACE_Y, 0), within=1e-4):
    np.testing.assert_allclose(wall.out, out, atol=within)
    assert abs((wall.point_m - through) @ wall.out) < within


def assert_same(wall, other):
    assert_plane(wall, other.out, other.point_m, 1e-5)
    assert [hold.name for hold in wall.holds] == [hold.name for hold in other.holds]
    for hold, twin in zip(wall.holds, other.holds, strict=True):
        for piece_m, twin_m in zip(hold.pieces_m, twin.pieces_m, strict=True):
            np.testing.assert_allclose(piece_m, twin_m, atol=1e-5)


def depths_m(hold, points_m):
    """How far each point is inside the hold's pieces; negative outside."""
    return np.max([-facets_of(p).heights_m(points_m).max(axis=1) for p in hold.pieces_m], axis=0)


def carved(obj, cutter):
    modifier = obj.modifiers.new("Hollow", "BOOLEAN")
    modifier.object, cutter.hide_render, cutter.display_type = cutter, True, "WIRE"
    cutter.parent = obj
    return obj


def concave(kind, home):
    place = (0, FACE_Y + 0.04, 1)
    if kind == "ring":
        return add(home, kind, place, (0.14, 0.14, 0.2), "torus", minor_radius=0.18)
    if kind == "handle":
        gap = add(None, "Gap", (0, -0.025, 0), (0.12, 0.06, 0.2))
        return carved(add(home, kind, place, (0.18, 0.08, 0.03)), gap)
    if kind == "slot":
        slot = add(None, "Slot", (0, -0.005, 0.04), (0.11, 0.035, 0.08))
        return carved(add(home, kind, place, (0.16, 0.08, 0.08)), slot)
    scoop = add(None, "Scoop", (0, 0.005, 0.04), (0.11, 0.05, 0.1), "ico_sphere", subdivisions=3)
    return carved(add(home, kind, place, (0.18, 0.1, 0.11), "ico_sphere", subdivisions=3), scoop)


def likeness(obj, hold):
    """The share of its hollows that is still open, and how far its surface is from a piece."""
    mesh = bmesh.new()
    mesh.from_object(obj, bpy.context.evaluated_depsgraph_get())
    mesh.transform(obj.matrix_world)
    tree, surface_m = BVHTree.FromBMesh(mesh), np.array([v.co for v in mesh.verts])
    mesh.free()
    tried_m = np.random.default_rng(0).uniform(surface_m.min(0), surface_m.max(0), (4000, 3))
    tried_m = tried_m[facets_of(hold.corners_m).heights_m(tried_m).max(axis=1) < 0]
    nearest = [tree.find_nearest(point) for point in tried_m]
    gaps_m = [(p - at) @ np.array(n) for p, (at, n, _, _) in zip(tried_m, nearest, strict=True)]
    air_m = tried_m[np.array(gaps_m) > 0.005]
    assert len(air_m) > 50
    return (depths_m(hold, air_m) < 0).mean(), -depths_m(hold, surface_m).min()


@pytest.mark.parametrize(("overhang_deg", "seed"), [(0, 0), (30, 1), (-20, 2)])
def test_a_generated_wall_reads_back_with_or_without_its_slab(mine, overhang_deg, seed):
    holds = api.add_wall(overhang_deg=overhang_deg, seed=seed)
    route = set_route(4, 0.1, overhang_deg, seed).wall
    wall, notices = read(holds)
    assert_same(wall, route)
    assert notices == ()
    assert_same(read(bpy.data.collections["Climbing Wall"])[0], route)
    bpy.data.objects["Wall"].hide_set(True)
    assert_same(read(holds)[0], route)


@pytest.mark.parametrize("seed", range(4))
def test_moving_turning_and_scaling_everything_changes_nothing(mine, seed):
    random, scene = np.random.default_rng(seed), bpy.context.scene
    holds = api.add_wall(height_m=2.4, overhang_deg=random.uniform(-20, 30), seed=seed)
    concave("slot", holds)
    bpy.data.objects["Wall"].hide_set(seed % 2 == 1)
    before, scale = read(holds)[0], 10 ** random.uniform(-2, 2)
    carrier = bpy.data.objects.new("Carrier", None)
    for obj in scene.objects:
        obj.parent = obj.parent or carrier
    scene.collection.objects.link(carrier)
    turn = Euler((0, 0, random.uniform(-3, 3)))
    carrier.matrix_world = Matrix.LocRotScale(random.uniform(-3, 3, 3) * scale, turn, [scale] * 3)
    scene.unit_settings.scale_length = 1 / scale
    assert_same(read(holds)[0], before)


def test_an_imported_rig_that_stands_elsewhere(sample_rig):
    rig = sample_rig("m2m_human_ue")
    holds, before = api.add_wall(), set_route(4, 0.1, 0, 0).wall
    next(obj for obj in (rig.parent, rig) if obj).location.y += 1
    bpy.context.view_layer.update()
    wall, notices = read_wall(rig, read_armature(rig), holds)
    assert_plane(wall, through=before.point_m - (0, 1, 0), within=0.1)
    assert (len(wall.holds), notices) == (len(before.holds), ())


@pytest.mark.parametrize("kind", ["slot", "handle", "ring", "scoop"])
def test_hollows_stay_open_and_the_surface_stays_covered(mine, kind):
    obj = concave(kind, mine)
    (hold,) = read(mine)[0].holds
    open_share, bare_m = likeness(obj, hold)
    assert open_share > 0.85
    assert bare_m < 0.003
    assert len(hold.pieces_m) <= MOST_PIECES
    assert max(map(len, hold.pieces_m)) <= MOST_CORNERS


def test_a_dense_rough_scan_keeps_its_hollow(mine):
    obj = concave("scoop", mine)
    obj.modifiers.new("Dense", "REMESH").voxel_size = 0.002
    rough = obj.modifiers.new("Rough", "DISPLACE")
    rough.texture, rough.strength = bpy.data.textures.new("Rock", "CLOUDS"), 0.002
    rough.texture.noise_scale = 0.01
    (hold,) = read(mine)[0].holds
    open_share, bare_m = likeness(obj, hold)
    assert open_share > 0.85
    assert bare_m < 0.004


def test_split_vertices_mirroring_and_uneven_scale(mine):
    holds = api.add_wall(height_m=2)
    top = holds.objects["Top Hold"]
    top.modifiers.new("As in glTF", "EDGE_SPLIT").split_angle = 0
    top.scale = -0.5, 2, 1.5
    jug, route = read(holds)[0].holds[-1], set_route(2, 0.1, 0, 0).holds[-1]
    for piece_m, own_m in zip(jug.pieces_m, route.pieces_m, strict=True):
        apart_m = np.linalg.norm(piece_m[:, None] - route.place_m - own_m * top.scale, axis=2)
        assert max(apart_m.min(axis=0).max(), apart_m.min(axis=1).max()) < 1e-5


def test_too_many_loose_parts_still_make_one_hold(mine):
    add(mine, "Comb", (0, FACE_Y, 1), (0.01, 0.05, 0.05)).modifiers.new("", "ARRAY").count = 30
    (hold,) = read(mine)[0].holds
    assert len(hold.pieces_m) <= MOST_PIECES
    assert np.ptp(hold.corners_m[:, 0]) == pytest.approx(0.3, abs=1e-3)


@pytest.mark.parametrize("turn_deg", [90, -90])
@pytest.mark.parametrize("sunk_m", [0, 0.03])
def test_a_sheet_is_the_wall_whichever_way_it_faces(mine, turn_deg, sunk_m):
    column(mine, FACE_Y + 0.03 - sunk_m)
    add(mine, "Floor", (0, 0, 0), (9, 9, 1), "plane")
    sheet(mine if sunk_m else None, turn_deg)
    wall, notices = read(mine)
    assert_plane(wall)
    assert (len(wall.holds), notices) == (4, ())


@pytest.mark.parametrize("thickness_m", [0.02, 0.3, 2])
def test_balls_that_are_half_sunk_in_a_block(mine, thickness_m):
    column(mine, FACE_Y, size=(0.12, 0.12, 0.12), kind="ico_sphere", zigzag=0.2)
    add(None, "Block", (0, FACE_Y - thickness_m / 2, 0.9), (0.6, thickness_m, 1.8))
    assert_plane(read(mine)[0])


def test_out_is_the_side_of_the_holds_even_from_behind(mine):
    column(mine, FACE_Y - 0.02)
    sheet(None)
    assert_plane(read(mine)[0], out=(0, -1, 0))


def test_a_rough_rock_face(mine):
    column(mine, zigzag=0.3, count=6)
    rock = add(
        None, "Rock", (0, FACE_Y, 1.5), (3, 3, 1), "grid", x_subdivisions=60, y_subdivisions=60
    )
    rock.rotation_euler.x = math.pi / 2
    for vertex, bump in zip(
        rock.data.vertices, np.random.default_rng(0).random(61**2), strict=True
    ):
        vertex.co.z = 0.03 * (bump - 0.5)
    assert_plane(read(mine)[0], within=0.015)


@pytest.mark.parametrize("kind", ["cube", "uv_sphere"])
@pytest.mark.parametrize(("count", "zigzag"), [(1, 0), (4, 0), (5, 0.25)])
def test_with_no_wall_the_backs_of_the_holds_make_one(mine, kind, count, zigzag):
    column(mine, count=count, zigzag=zigzag, kind=kind)
    add(None, "Floor", (0, 0, 0), (9, 9, 1), "plane")
    assert_plane(read(mine)[0], within=2e-3)


def test_misplaced_holds_are_named(mine):
    holds = api.add_wall()
    buried, floating = holds.objects[2], holds.objects[5]
    buried.location.y, floating.location.y = -0.095, 0.2
    wall, notices = read(holds)
    assert_plane(wall, through=set_route(4, 0.1, 0, 0).foot_m)
    assert [notice.code for notice in notices] == ["buried_holds", "floating_holds"]
    assert buried.name in notices[0].message
    assert floating.name in notices[1].message


@pytest.mark.parametrize("has_slab", [True, False])
@pytest.mark.parametrize(("lean_deg", "words"), [(31, "overhangs by 31"), (-40, "back by 40")])
def test_too_much_lean_is_refused(mine, has_slab, lean_deg, words):
    holds = api.add_wall()
    bpy.data.objects["Wall"].rotation_euler.x = -math.radians(lean_deg)
    bpy.data.objects["Wall"].hide_set(not has_slab)
    with pytest.raises(api.FootfallError, match=words):
        read(holds)


def test_what_counts_as_a_hold(mine):
    inner, asset = map(bpy.data.collections.new, ("Inner", "Asset"))
    mine.children.link(inner)
    ladder = add(inner, "Rung", (0, FACE_Y + 0.03, 0.5), (2, 0.06, 0.04)).modifiers.new("", "ARRAY")
    ladder.count, ladder.relative_offset_displace = 3, (0, 0, 10)
    add(mine, "Hidden", (0, FACE_Y, 3)).hide_set(True)
    add(asset, "Source", (0, 0.03, 0))
    copy, empty = (bpy.data.objects.new(name, None) for name in ("Copy", "Empty"))
    copy.instance_type, copy.instance_collection = "COLLECTION", asset
    copy.location = 0, FACE_Y, 2
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "SUN"))
    for obj in (copy, empty, lamp, bpy.data.objects["Ann"], *bpy.data.objects["Ann"].children):
        mine.objects.link(obj)
    wall, _ = read(mine)
    heights_m = {hold.name: round(hold.corners_m[:, 2].mean(), 4) for hold in wall.holds}
    assert heights_m == {"Copy": 2, "Rung #1": 0.5, "Rung #2": 0.9, "Rung #3": 1.3}
    assert_plane(wall)


def test_a_curve_and_a_mesh_in_edit_mode(mine):
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.06, location=(0, FACE_Y + 0.06, 2))
    bpy.context.object.data.bevel_depth = 0.01
    mine.objects.link(bpy.context.object)
    column(mine, count=1)
    bpy.ops.object.mode_set(mode="EDIT")
    ring, box = read(mine)[0].holds
    on_tube, in_middle = depths_m(ring, np.array([(0.06, FACE_Y + 0.06, 2), (0, FACE_Y + 0.06, 2)]))
    assert on_tube > 0 > in_middle
    np.testing.assert_allclose(np.ptp(box.corners_m, axis=0), (0.15, 0.06, 0.04), atol=1e-5)


def test_hidden_and_animated_holds_are_read_without_a_trace(mine):
    (hold,), scene = column(mine, count=1), bpy.context.scene
    for frame in (1, 20):
        hold.location.z = frame / 10
        hold.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    for hidden in (False, True):
        hold.hide_viewport, before = hidden, set(bpy.data.user_map())
        for frame, height_m in ((None, 0.1), (20, 2)):
            (found,) = read(mine, first_frame=frame)[0].holds
            assert (found.name, found.corners_m[:, 2].mean()) == (
                hold.name,
                pytest.approx(height_m),
            )
        assert set(bpy.data.user_map()) == before
        assert (scene.frame_current, hold.location.z) == (1, pytest.approx(0.1))


def test_bad_collections_are_refused(mine):
    def refused(holds, words):
        with pytest.raises(api.FootfallError, match=words):
            read(holds)

    for wrong in (None, "Mine", bpy.data.objects["Ann"]):
        refused(wrong, "must be a collection")
    refused(mine, "'Mine' has no holds")
    sheet(mine)
    refused(mine, "no holds.*taken for wall: 'Sheet'")
    hold = add(mine, "Crimp", (0, FACE_Y, 1))
    for scale in ((1, 0, 1), (0, 0, 0), (0.005, 0.005, 0.005)):
        hold.scale = scale
        refused(mine, "no volume.*'Crimp'")
    hold.scale, hold.location.x = (1, 1, 1), math.nan
    refused(mine, "'Crimp' has a position that is not a number")
    hold.location.x = 0
    for _ in range(MOST_HOLDS):
        mine.objects.link(hold.copy())
    refused(mine, f"limit of {MOST_HOLDS} holds")
    bpy.context.scene.collection.children.unlink(mine)
    refused(mine, "not in this scene")
    bpy.data.collections.remove(mine)
    refused(mine, "deleted")
