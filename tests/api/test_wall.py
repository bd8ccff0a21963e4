"""The generated wall, as Blender evaluates it."""

import bpy

# isort: split
import bmesh
import numpy as np
import pytest

from footfall import api
from footfall.physics.climbing.setting import set_route
from footfall.scene.objects import mesh_vertices


def census():
    kinds = bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.collections
    return [set(kind) for kind in kinds]


@pytest.mark.parametrize(("overhang_deg", "unit_m"), [(0, 1), (30, 0.01), (-20, 1)])
def test_each_hold_is_where_the_route_puts_it(scene, overhang_deg, unit_m):
    scene.unit_settings.scale_length = unit_m
    holds = api.add_wall(height_m=3, overhang_deg=overhang_deg, seed=4)
    wall = set_route(3, 0.1, overhang_deg, 4).wall
    assert holds.all_objects.keys() == holds.objects.keys() == [hold.name for hold in wall.holds]
    for obj, hold in zip(holds.objects, wall.holds, strict=True):
        np.testing.assert_allclose(mesh_vertices(obj) * unit_m, hold.corners_m, atol=1e-5)
        origin_m = np.array(obj.matrix_world.translation) * unit_m
        assert abs((origin_m - wall.point_m) @ wall.out) < 1e-5
        assert np.linalg.norm(origin_m - hold.corners_m.mean(axis=0)) < 0.1
    (slab,) = {obj.parent for obj in holds.objects}
    slab_m = mesh_vertices(slab) * unit_m
    assert (slab_m[:, 2].min(), slab_m[:, 2].max()) == pytest.approx((0, 3), abs=1e-5)
    assert ((slab_m - wall.point_m) @ wall.out).max() == pytest.approx(0, abs=1e-5)


def test_the_meshes_are_closed_and_face_outwards(scene):
    api.add_wall()
    for data in bpy.data.meshes:
        assert not data.validate()
        mesh = bmesh.new()
        mesh.from_mesh(data)
        assert all(edge.is_contiguous for edge in mesh.edges)
        assert mesh.calc_volume(signed=True) > 0
        mesh.free()


def test_each_shape_and_the_top_have_a_colour_of_their_own(scene):
    holds = api.add_wall(height_m=10)
    looks = {(obj.name.split()[-1], obj.color[:]) for obj in holds.objects}
    assert len(looks) == len({colour for _, colour in looks}) == 5
    assert all(obj.active_material.diffuse_color[:] == obj.color[:] for obj in scene.objects)


def test_a_second_wall_leaves_the_first_alone(scene):
    first = api.add_wall()
    before = {obj.name: mesh_vertices(obj) for obj in first.objects}
    second = api.add_wall()
    second.objects[0].parent.location.x = 5
    bpy.context.view_layer.update()
    assert {obj.data for obj in first.objects}.isdisjoint(obj.data for obj in second.objects)
    for old, new in zip(first.objects, second.objects, strict=True):
        np.testing.assert_array_equal(mesh_vertices(old), before[old.name])
        np.testing.assert_allclose(mesh_vertices(new) - (5, 0, 0), before[old.name], atol=1e-5)


def test_bad_input_is_named_and_adds_nothing(scene):
    before = census()
    beyond = {"height_m": (1, 21), "jitter_m": (-0.1, 1), "overhang_deg": (-45, 60)}
    for name, values in (beyond | {"seed": (-1, 0.5)}).items():
        for value in (*values, float("nan"), float("inf"), True, "3", None):
            with pytest.raises(api.FootfallError, match=name):
                api.add_wall(**{name: value})
    assert census() == before
