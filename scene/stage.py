"""The set for previews: a tiled floor or the file's own ground, and daylight."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ..rigs.arrays import Floats
from .armature import read_armature
from .footprints import is_footprint
from .objects import mesh_vertices, transformed
from .shadows import add_shadows
from .units import metres_per_unit
from .versions import shader_nodes

TILE_M, TILES_PX = 0.5, 128
FLOOR_REACH_M = 300.0
TILE_COLOURS = ((0.92, 0.88, 0.80), (0.86, 0.815, 0.73))  # sRGB
TILE_SHADOW = (0.33, 0.28, 0.22)  # linear
GROUND_COLOUR = (0.50, 0.52, 0.33, 1.0)  # linear
SKY_COLOUR = (0.40, 0.54, 0.70)  # linear


def skins(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The meshes that an armature deforms or carries."""
    return [
        obj
        for obj in bpy.context.scene.objects
        if obj.type == "MESH" and armature in (obj.find_armature(), obj.parent)
    ]


def rest_points(armatures: Sequence[bpy.types.Object]) -> Floats:
    """World positions (points, 3) of the characters' vertices and bone ends, at rest."""
    bpy.context.view_layer.update()
    parts = [mesh_vertices(skin) for armature in armatures for skin in skins(armature)]
    for armature in armatures:
        ends = [end for bone in armature.data.bones for end in (bone.head_local, bone.tail_local)]
        parts.append(transformed(np.array(armature.matrix_world), np.array(ends)))
    return np.concatenate(parts)


def build(
    armatures: Sequence[bpy.types.Object],
    visited: Floats | None = None,
    ground: bpy.types.Object | bpy.types.Collection | None = None,
) -> None:
    """Put the characters alone on their ground, or a floor, whatever the scene rendered before.

    A floor's tiles take in the `visited` world points (points, 3).
    """
    scene = bpy.context.scene
    shown = [skin for armature in armatures for skin in skins(armature)]
    for obj in scene.objects:
        if obj.type != "ARMATURE" and obj not in shown and obj.is_editable:
            obj.hide_render = True
    for marker in scene.timeline_markers:
        marker.camera = None
    render = scene.render
    render.use_sequencer = render.use_compositing = False
    render.use_border = render.film_transparent = False
    if ground is None:
        add_shadows(shown, [add_floor(armatures, visited)], TILE_SHADOW)
    else:
        surfaces = [obj for obj in surfaces_of(ground) if obj not in shown]
        for obj in surfaces:
            if obj.is_editable:
                obj.hide_render = False
            if obj.name not in scene.collection.objects:  # its own collection may be hidden
                scene.collection.objects.link(obj)
        add_shadows(shown, surfaces)
    light(scene)


def surfaces_of(ground: bpy.types.Object | bpy.types.Collection) -> list[bpy.types.Object]:
    objects = ground.all_objects if isinstance(ground, bpy.types.Collection) else [ground]
    return [
        o for o in objects if (o.type == "MESH" or o.instance_collection) and not is_footprint(o)
    ]


def add_floor(armatures: Sequence[bpy.types.Object], visited: Floats | None) -> bpy.types.Object:
    """A lane of half-metre tiles, against which a sliding foot would show, in plain ground.

    Tiles as far as the horizon would shimmer.
    """
    scene, points = bpy.context.scene, rest_points(armatures)
    unit_m, heading = metres_per_unit(scene), read_armature(armatures[0]).heading_rad
    centre = np.array((*points[:, :2].mean(axis=0), points[:, 2].min()))
    away_m = np.zeros((1, 3)) if visited is None else (visited - centre) * unit_m
    aside_m = away_m @ (math.cos(heading), math.sin(heading), 0)
    reach_m = FLOOR_REACH_M + np.linalg.norm(away_m, axis=1).max()
    room_m = 1.2 * np.ptp(points[:, 2]) * unit_m
    left, right = np.ceil((room_m + np.array((-aside_m.min(), aside_m.max()))) / TILE_M / 2)
    across_m = (-reach_m, -2 * TILE_M * left, 2 * TILE_M * right, reach_m)
    corners_m = np.array([(x, y, 0) for x in across_m for y in (-reach_m, reach_m)])
    faces = [(i, i + 2, i + 3, i + 1) for i in (0, 2, 4)]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata((corners_m / unit_m).tolist(), [], faces)
    tiling = corners_m[np.ravel(faces), :2] / (2 * TILE_M)
    mesh.uv_layers.new().uv.foreach_set("vector", tiling.ravel())
    mesh.materials.append(matt("Ground", GROUND_COLOUR))
    half = np.arange(TILES_PX) * 2 // TILES_PX
    mesh.materials.append(textured("Tiles", np.array(TILE_COLOURS)[half[:, None] ^ half]))
    mesh.polygons[1].material_index = 1
    floor = bpy.data.objects.new("Floor", mesh)
    floor.rotation_euler.z, floor.location = heading, centre
    scene.collection.objects.link(floor)
    return floor


def matt(name: str, colour: tuple[float, float, float, float]) -> bpy.types.Material:
    """Of one linear colour."""
    material = bpy.data.materials.new(name)
    material.diffuse_color = colour
    _matt(material).inputs["Base Color"].default_value = colour
    return material


def textured(name: str, colours: Floats) -> bpy.types.Material:
    """A matt material with a packed image of these sRGB colours (size, size, 3)."""
    size = len(colours)
    pixels = np.ones((size, size, 4), np.float32)
    pixels[..., :3] = colours
    image = bpy.data.images.new(name, size, size)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()

    material = bpy.data.materials.new(name)
    material.roughness = 1.0
    surface, tree = _matt(material), material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], surface.inputs["Base Color"])
    return material


def _matt(material: bpy.types.Material) -> bpy.types.Node:
    surface = next(node for node in shader_nodes(material).nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Roughness"].default_value = 1.0
    surface.inputs["Specular IOR Level"].default_value = 0.0
    return surface


def light(scene: bpy.types.Scene) -> None:
    """Workbench, which needs no lamps and no GPU."""
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.35
    scene.render.dither_intensity = 0
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = SKY_COLOUR
    display, shading = scene.display, scene.display.shading
    display.render_aa = "FXAA"
    shading.light, shading.color_type = "STUDIO", "TEXTURE"
    shading.studio_light, shading.use_world_space_lighting = "paint.sl", True
    shading.show_shadows = False
    shading.show_specular_highlight = False


def turn_light(scene: bpy.types.Scene, turn_rad: float) -> None:
    """The set's light suits what faces -Y. Turn it, and its sun, for a wall that does not."""
    scene.display.shading.studiolight_rotate_z = math.remainder(-turn_rad, math.tau)
    for sun in (obj for obj in scene.objects if obj.type == "LIGHT" and obj.is_editable):
        sun.rotation_euler.z += turn_rad
