"""The set for previews: a tiled floor, daylight, and a camera that follows the characters."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Euler, Vector

from ..rigs.arrays import Floats
from .armature import mesh_vertices, transformed
from .shadows import add_shadows
from .units import metres_per_unit
from .versions import material_nodes

# Degrees round from the front of a character that faces -Y, and above the horizon.
VIEWS = {"side": (90.0, 5.0), "front": (0.0, 6.0), "three-quarter": (55.0, 6.0)}
LENS_MM = 55.0
MARGIN = np.array((0.28, 0.1))  # in body heights: room for a stride's reach, and for its lift
TILE_M = 0.5
FLOOR_REACH_M = 300.0
TILE_COLOURS = ((0.92, 0.88, 0.80), (0.86, 0.815, 0.73))  # sRGB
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


def add_camera(armatures: Sequence[bpy.types.Object], view: str) -> bpy.types.Object:
    """Frame the characters at the scene's aspect ratio, and travel with the first one's root.

    A constraint does the following, so the camera still follows a gait that is generated later.
    """
    scene, leader = bpy.context.scene, armatures[0]
    azimuth, elevation = map(math.radians, VIEWS[view])
    points = rest_points(armatures)
    heading = leader.matrix_world.to_euler().z
    rotation = Euler((math.pi / 2 - elevation, 0, azimuth + heading))

    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    seen = (points - centre) @ np.array(rotation.to_matrix())  # right, up, towards the camera
    data = bpy.data.cameras.new("Camera")
    data.lens, data.sensor_fit = LENS_MM, "HORIZONTAL"
    aspect = scene.render.resolution_y / scene.render.resolution_x
    slopes = data.sensor_width / 2 / LENS_MM * np.array((1, aspect))
    room = MARGIN * np.ptp(points[:, 2])
    distance = float(((np.abs(seen[:, :2]) + room) / slopes + seen[:, 2:]).max())
    data.clip_start, data.clip_end = distance / 20, distance * 20
    data.dof.focus_distance = distance

    root = max(leader.data.bones, key=lambda bone: len(bone.children_recursive))
    root_at_rest = leader.matrix_world @ root.head_local
    camera = scene.camera = bpy.data.objects.new("Camera", data)
    scene.collection.objects.link(camera)
    camera.rotation_euler = rotation
    camera.location = Vector(centre) + rotation.to_matrix() @ Vector((0, 0, distance))
    camera.location.xy -= root_at_rest.xy
    follow = camera.constraints.new("COPY_LOCATION")
    follow.name, follow.target, follow.subtarget = "Follow", leader, root.name
    follow.use_offset, follow.use_z = True, False
    return camera


def look_through_camera() -> None:
    """Make every 3D view open on the camera, and orbit about its subject on leaving it."""
    camera = bpy.context.scene.camera
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                view = area.spaces[0].region_3d
                view.view_perspective, view.view_camera_zoom = "CAMERA", 20
                view.view_distance = camera.data.dof.focus_distance
                area.spaces[0].shading.color_type = "TEXTURE"


def build(armatures: Sequence[bpy.types.Object], travel_m: float = 0.0) -> None:
    """Put the characters alone on a lit floor, whatever the scene rendered before."""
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
    add_shadows(shown, _add_floor(armatures, travel_m))
    light(scene)


def _add_floor(armatures: Sequence[bpy.types.Object], travel_m: float) -> bpy.types.Object:
    """A lane of half-metre tiles, against which a sliding foot would show, in plain ground.

    Tiles as far as the horizon would shimmer.
    """
    scene = bpy.context.scene
    points, reach_m = rest_points(armatures), FLOOR_REACH_M + travel_m
    lane_m = (
        2 * TILE_M * math.ceil(1.2 * np.ptp(points[:, 2]) * metres_per_unit(scene) / TILE_M / 2)
    )
    across_m = (-reach_m, -lane_m, lane_m, reach_m)
    corners_m = np.array([(x, y, 0) for x in across_m for y in (-reach_m, reach_m)])
    faces = [(i, i + 2, i + 3, i + 1) for i in (0, 2, 4)]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata((corners_m / metres_per_unit(scene)).tolist(), [], faces)
    tiling = corners_m[np.ravel(faces), :2] / (2 * TILE_M)
    mesh.uv_layers.new().uv.foreach_set("vector", tiling.ravel())
    ground = bpy.data.materials.new("Ground")
    ground.diffuse_color = GROUND_COLOUR
    mesh.materials.append(ground)
    mesh.materials.append(_tiles())
    mesh.polygons[1].material_index = 1
    floor = bpy.data.objects.new("Floor", mesh)
    floor.rotation_euler.z = armatures[0].matrix_world.to_euler().z
    floor.location = (*points[:, :2].mean(axis=0), points[:, 2].min())
    scene.collection.objects.link(floor)
    return floor


def _tiles() -> bpy.types.Material:
    size = 128
    half = np.arange(size) * 2 // size
    pixels = np.ones((size, size, 4), np.float32)
    pixels[..., :3] = np.array(TILE_COLOURS)[half[:, None] ^ half]
    image = bpy.data.images.new("Tiles", size, size)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()

    material = bpy.data.materials.new("Tiles")
    material.roughness = 1.0
    tree = material_nodes(material)
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], surface.inputs["Base Color"])
    return material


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
