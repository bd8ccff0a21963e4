"""The skin as Blender holds and deforms it."""

from __future__ import annotations

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.rigs.arrays import Floats
from footfall.rigs.body.build import load_body
from footfall.rigs.species import SPECIES, load_species

pytestmark = pytest.mark.usefixtures("scene")

# Degrees about each joint's hinge, by its role in the leg, at the two ends of a galloping stride.
REACHING = {"F": {"girdle": -30, "upper": -45}, "H": {"upper": 50, "foot": 50}}
GATHERED = {
    "F": {"girdle": 30, "upper": 45, "lower": -90, "cannon": 110},
    "H": {"upper": -60, "lower": 65, "cannon": -65},
}


def evaluated(skin: bpy.types.Object) -> Floats:
    vertices = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    points = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", points)
    return points.reshape(-1, 3)


@pytest.mark.parametrize("species", SPECIES)
def test_a_character_is_one_valid_mesh_on_its_armature(species: str) -> None:
    armature = api.add_character(species)
    (skin,) = armature.children
    (modifier,) = skin.modifiers
    assert (modifier.type, modifier.object) == ("ARMATURE", armature)
    assert not skin.data.validate()
    assert skin.users_collection == armature.users_collection
    assert list(bpy.context.view_layer.objects.selected) == [armature]

    body = load_body(species)
    weights = np.zeros_like(body.weights)
    for vertex in skin.data.vertices:
        for member in vertex.groups:
            weights[vertex.index, member.group] = member.weight
    assert tuple(group.name for group in skin.vertex_groups) == body.bones
    assert np.allclose(weights, body.weights, atol=1e-6)
    assert np.allclose(evaluated(skin), body.points_m, atol=1e-5)


def test_the_skin_keeps_its_size_in_metres(scene: bpy.types.Scene) -> None:
    scene.unit_settings.scale_length = 0.01
    (skin,) = api.add_character("human").children
    assert evaluated(skin)[:, 2].max() == pytest.approx(175, abs=1)


def test_colours_agree_in_the_viewport_and_in_renders() -> None:
    (skin,) = api.add_character("lion").children
    for material in skin.data.materials:
        shader = material.node_tree.nodes["Principled BSDF"]
        assert shader.outputs[0].is_linked
        assert shader.inputs["Base Color"].default_value[:] == material.diffuse_color[:]


def test_a_second_character_shares_materials_and_alters_none() -> None:
    theirs = bpy.data.materials.new("Horse Coat")
    (first,) = api.add_character("horse").children
    assert theirs.name == "Horse Coat"
    assert theirs.users == 0

    first.data.materials[0].diffuse_color = (1, 1, 1, 1)
    (second,) = api.add_character("horse").children
    assert second.data != first.data
    assert second.data.materials[:] == first.data.materials[:]
    assert second.data.materials[0].diffuse_color[:] == (1, 1, 1, 1)


@pytest.mark.parametrize("pose", [REACHING, GATHERED], ids=["reaching", "gathered"])
@pytest.mark.parametrize("species", ["lion", "horse"])
def test_a_gallop_pulls_no_spike_or_web(species: str, pose: dict[str, dict[str, int]]) -> None:
    armature = api.add_character(species)
    (skin,) = armature.children
    rest = evaluated(skin)
    for name, leg in load_species(species).stored_map["legs"].items():
        for role, angle_deg in pose[name[1]].items():
            bone = armature.pose.bones[leg[role]]
            bone.rotation_mode, bone.rotation_euler.x = "XYZ", math.radians(angle_deg)
    a, b = np.array([edge.vertices[:] for edge in skin.data.edges]).T
    before, after = (np.linalg.norm(p[a] - p[b], axis=1) for p in (rest, evaluated(skin)))
    assert (after - before).max() < 0.1 * rest[:, 2].max()


def test_a_rising_shoulder_blade_lifts_the_lions_back() -> None:
    armature = api.add_character("lion")
    (skin,) = armature.children
    rest = evaluated(skin)
    blade = armature.pose.bones["scapula.L"]
    blade.location = np.array(blade.bone.matrix_local.to_3x3()).T @ (0, 0, 0.03)
    lift_m = (evaluated(skin) - rest)[rest[:, 2] > 1.08, 2]
    assert lift_m.max() > 0.018
