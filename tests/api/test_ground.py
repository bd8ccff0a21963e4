"""The ground's rays meet what Blender evaluates, and its cache is never stale."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import ground_tree
from footfall.scene.armature import read_armature
from footfall.scene.ground import ground_clearance, ground_rays

DOWN = np.array([0, 0, -1.0])


def height(ground, x=0.3, y=0.2, **options):
    horse = bpy.data.objects["Horse"]
    rays = ground_rays(ground, horse, read_armature(horse), **options)
    return round(50 - rays(np.array([(x, y, 50)]), DOWN)[0], 3)


@pytest.fixture
def plane(horse):
    bpy.ops.mesh.primitive_plane_add(size=10)
    return bpy.context.object


@pytest.fixture
def builds(monkeypatch):
    """The name of each tree that is built."""
    names, build = [], ground_tree._build
    monkeypatch.setattr(ground_tree, "_trees", {})
    monkeypatch.setattr(ground_tree, "_build", lambda *a: names.append(a[0]) or build(*a))
    return names


def test_rays_are_in_character_space(scene, horse, plane):
    scene.unit_settings.scale_length = 0.01
    horse.location, horse.rotation_euler.z, horse.scale = (90_000, 0, 100), np.pi / 2, [100] * 3
    plane.location, plane.rotation_euler.y, plane.scale = (90_000, 0, 0), -np.pi / 4, [100] * 3
    rays = ground_rays(plane, horse, read_armature(horse))
    origins = np.array([(0, 0, 0), (0, -2, 3), (0, 0, -3), (0, 0, 0), (20, 0, 0)], float)
    assert rays(origins, DOWN) == pytest.approx([1, 2, np.inf, 1, np.inf], abs=1e-3)
    ways = np.array([(0, -1, 0), (0, 1, 0), (0, 0, 1), DOWN, DOWN], float)
    assert rays(origins, ways) == pytest.approx([1, np.inf, 2, 1, np.inf], abs=1e-3)
    assert rays(origins[:0], DOWN).shape == (0,)
    assert ground_rays(None, horse, read_armature(horse)) is None


def test_one_tree_serves_every_call_wherever_the_character_is(scene, horse, plane, builds):
    height(plane)
    horse.location.x = 1
    scene.frame_set(30)
    height(plane, frame=1)
    height(scene.collection)
    ground_clearance(plane, horse, read_armature(horse))
    assert builds == ["Plane"]


def test_each_edit_is_seen(scene, plane, add_empty):
    assert height(plane) == 0
    plane.location.z = 1
    assert height(plane) == 1
    for vertex in plane.data.vertices:
        vertex.co.z = 1
    assert height(plane) == 2
    lift = plane.modifiers.new("Lift", "DISPLACE")
    assert height(plane) == 2.5
    lift.strength = 2
    assert height(plane) == 3
    plane.parent = add_empty()
    plane.parent.location.z = -1
    assert height(plane) == 2
    lift.show_viewport = False
    assert height(plane) == 1


def test_new_faces_on_the_same_vertices_are_seen(plane):
    corners = [vertex.co[:] for vertex in plane.data.vertices]
    for face, found in (((0, 1, 2), -np.inf), ((1, 3, 2), 0)):
        plane.data.clear_geometry()
        plane.data.from_pydata(corners, [], [face])
        assert height(plane, 2, 2) == found


@pytest.mark.parametrize("modifier", [None, "SUBSURF"])
def test_edits_are_seen_in_edit_mode(plane, modifier):
    if modifier:
        plane.modifiers.new("Modifier", modifier)
    bpy.ops.object.mode_set(mode="EDIT")
    assert height(plane) == 0
    bpy.ops.transform.translate(value=(0, 0, 2))
    assert height(plane) == 2


def test_undo_and_another_file_are_seen(plane, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    for plane.location.z in (1, 2):
        bpy.ops.ed.undo_push()
        assert height(plane) == plane.location.z
    bpy.ops.ed.undo()
    assert height(bpy.data.objects["Plane"]) == 1
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    assert height(bpy.data.objects["Plane"]) == 0


def test_a_collection_is_its_members_less_the_character_and_the_guide(scene, plane):
    assert height(scene.collection, 0, 0) == 0
    bpy.ops.mesh.primitive_cube_add()
    cube, inner = bpy.context.object, bpy.data.collections.new("Inner")
    assert (height(scene.collection), height(scene.collection, guide=cube)) == (1, 0)
    scene.collection.objects.unlink(cube)
    inner.objects.link(cube)
    assert (height(scene.collection), height(inner)) == (0, 1)
    scene.collection.children.link(inner)
    assert height(scene.collection) == 1


def scatter(obj, rock):
    """Geometry nodes that put an instance of the rock on each vertex, and keep the mesh."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("ObjectInfo", "InstanceOnPoints", "JoinGeometry")
    info, place, join = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    source, result = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    info.inputs["Object"].default_value = rock
    tree.links.new(info.outputs["Geometry"], place.inputs["Instance"])
    for start, end in ((source, place), (source, join), (place, join), (join, result)):
        tree.links.new(start.outputs[0], end.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree


@pytest.mark.parametrize("hidden", ["shown", "eye", "disabled", "excluded"])
@pytest.mark.parametrize("kind", ["modifier", "collection", "nodes"])
def test_modifiers_and_instances_count_even_when_hidden(
    scene, plane, add_empty, inventory, kind, hidden
):
    bpy.ops.mesh.primitive_cube_add()
    rock, rocks, ground = bpy.context.object, bpy.data.collections.new("Rocks"), plane
    rocks.objects.link(rock)
    scene.collection.objects.unlink(rock)
    if kind == "modifier":
        plane.modifiers.new("Lift", "DISPLACE").strength = 2
    elif kind == "nodes":
        scatter(plane, rock)
    else:
        ground = add_empty()
        ground.instance_type, ground.instance_collection = "COLLECTION", rocks
        ground.location = 5, 5, 0
    if hidden == "eye":
        ground.hide_set(True)
    elif hidden == "excluded":
        scene.collection.children.link(away := bpy.data.collections.new("Away"))
        away.objects.link(ground)
        scene.collection.objects.unlink(ground)
        scene.view_layers[0].layer_collection.children["Away"].exclude = True
    ground.hide_viewport = hidden == "disabled"
    before = inventory()
    assert height(ground, 4.5, 4.5) == 1
    ground.location.z = 2
    assert height(ground, 4.5, 4.5) == 3
    if kind != "modifier":
        rock.data.vertices.foreach_set("co", [2 * c for v in rock.data.vertices for c in v.co])
        rock.data.update()
        assert height(ground, 4.5, 4.5) == 4
    assert inventory() == before


def test_moving_ground_is_taken_on_the_first_frame(scene, plane, add_empty):
    plane.parent = add_empty({1: (0, 0, 1), 11: (0, 0, 2)})
    scene.frame_set(11)
    assert (height(plane, frame=1), height(plane), scene.frame_current) == (1, 2, 11)


def test_the_cache_is_bounded(plane, builds, monkeypatch):
    for plane.location.z in (*range(10), 9, 8):
        height(plane)
    assert (len(builds), len(ground_tree._trees)) == (10, ground_tree.KEPT_TREES)
    monkeypatch.setattr(ground_tree, "KEPT_TRIANGLES", 1)
    height(plane)
    assert (len(builds), len(ground_tree._trees)) == (10, 1)


def test_a_foot_over_a_gap_is_in_the_air(horse, add_terrain):
    ground = add_terrain(lambda x, y: np.where(y == -5, np.nan, 0))
    clearance = ground_clearance(ground, horse, read_armature(horse))
    track = np.array([[(0, y, 0)] for y in (-4, -5, -6)], float)
    assert (clearance(track)[:, 0] > 1).tolist() == [False, True, False]


def test_what_is_no_ground_says_why(horse, plane, add_curve, monkeypatch):
    def assert_refused(ground, cause):
        with pytest.raises(api.FootfallError, match=cause):
            api.generate_gait(horse, ground=ground)
        assert not bpy.data.actions

    assert_refused("Plane", "ground must be a mesh object or a collection, not 'Plane'")
    assert_refused(horse.children[0], "part of the character 'Horse'")
    assert_refused(add_curve([(0, 0), (1, 1)]), "'Curve' has no mesh faces")
    assert_refused(empty := bpy.data.collections.new("Empty"), "'Empty' has no mesh faces")
    bpy.data.collections.remove(empty)
    assert_refused(empty, "deleted")
    plane.data.vertices[0].co.z = np.nan
    assert_refused(plane, "'Plane' has a position that is not a number")
    monkeypatch.setattr(ground_tree, "MOST_TRIANGLES", 1)
    assert_refused(plane, "over the limit of 1 triangles")
    bpy.data.objects.remove(plane)
    assert_refused(plane, "deleted")
