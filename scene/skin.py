"""Give a built-in character's armature its skinned, coloured mesh."""

from __future__ import annotations

import math

import bpy
import numpy as np

from ..rigs.arrays import Floats, Ints
from ..rigs.body.build import Body, load_body
from ..rigs.body.recipe import Colour
from ..rigs.species import Species
from .units import metres_per_unit
from .versions import shader_nodes

MATERIAL_KEY = "footfall_colour"
CREASE_DEG = 65  # sharper edges, such as a sole's rim or the side of a lock, are shaded as edges


def build_skin(species: Species, armature: bpy.types.Object) -> bpy.types.Object:
    """Add the mesh beside the armature, as its child. The selection stays as it is."""
    body = load_body(species.name)
    mesh = bpy.data.meshes.new(f"{armature.name} Body")
    unit_m = metres_per_unit(bpy.context.scene)
    _fill(mesh, body.points_m / unit_m, body.faces)
    for colour in body.colours:
        mesh.materials.append(_material(species, colour))
    mesh.polygons.foreach_set("material_index", body.face_colours.astype(np.int32))
    mesh.set_sharp_from_angle(angle=math.radians(CREASE_DEG))

    skin = bpy.data.objects.new(mesh.name, mesh)
    _add_weights(skin, body)
    _add_shape_keys(skin, body, unit_m)
    skin.parent = armature
    modifier = skin.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature
    bpy.context.collection.objects.link(skin)
    return skin


def _fill(mesh: bpy.types.Mesh, points: Floats, triangles: Ints) -> None:
    """As `from_pydata` does, but from arrays, which is several times faster."""
    mesh.vertices.add(len(points))
    mesh.loops.add(triangles.size)
    mesh.polygons.add(len(triangles))
    mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", triangles.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.int32))
    mesh.update(calc_edges=True)


def _add_shape_keys(skin: bpy.types.Object, body: Body, unit_m: float) -> None:
    if body.shape_names:
        skin.shape_key_add(name="Basis")
    for name, offsets_m in zip(body.shape_names, body.shape_offsets_m, strict=True):
        key = skin.shape_key_add(name=name, from_mix=False)
        key.value = 0.0  # Blender 5 starts it at 1
        points = (body.points_m + offsets_m) / unit_m
        key.points.foreach_set("co", points.astype(np.float32).ravel())


def _add_weights(skin: bpy.types.Object, body: Body) -> None:
    for bone, weights in zip(body.bones, body.weights.T, strict=True):
        group = skin.vertex_groups.new(name=bone)
        group.add(np.flatnonzero(weights == 1).tolist(), 1.0, "REPLACE")
        shared = np.flatnonzero((weights > 0) & (weights < 1))
        for vertex, weight in zip(shared.tolist(), weights[shared].tolist(), strict=True):
            group.add((vertex,), weight, "REPLACE")


def _material(species: Species, colour: Colour) -> bpy.types.Material:
    """The material of an earlier character of this species, as it now is, or else a new one."""
    # Found by a tag and not by name, so that a user's own "Horse Coat" is never taken.
    tag = f"{species.name}/{colour.name}"
    for material in bpy.data.materials:
        if material.library is None and material.get(MATERIAL_KEY) == tag:
            return material

    name = f"{species.name} {colour.name}".replace("_", " ").title()
    new = bpy.data.materials.new(name)
    new[MATERIAL_KEY] = tag
    new.diffuse_color = (*colour.linear_rgb, 1.0)
    new.roughness = colour.roughness
    shader = next(node for node in shader_nodes(new).nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = new.diffuse_color
    shader.inputs["Roughness"].default_value = colour.roughness
    shader.inputs["Specular IOR Level"].default_value = 0.25  # more turns dark hair grey
    return new
