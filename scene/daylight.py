"""A sun and a sky, for the engines that need lamps."""

from __future__ import annotations

import math

import bpy
from mathutils import Vector

from .stage import SKY_COLOUR
from .versions import shader_nodes

SUNLIGHT = (-0.6, 0.65, -1.0)  # from the cameras' side, so that the near legs are lit
SUN_COLOUR, SUN_STRENGTH, SUN_ANGLE_DEG = (1.0, 0.93, 0.82), 1.7, 3.0
SKY_LIGHT = (0.20, 0.23, 0.27)  # linear; as blue as it looks, it would turn every shadow blue


def is_dark(scene: bpy.types.Scene) -> bool:
    """Whether it has no lamp, no world and nothing that could hold either or glow."""
    glows = (
        socket.is_linked or socket.default_value > 0
        for material in bpy.data.materials
        if material.node_tree
        for node in material.node_tree.nodes
        for socket in node.inputs
        if socket.name == ("Strength" if node.type == "EMISSION" else "Emission Strength")
    )
    return not (scene.world or any(light.users for light in bpy.data.lights) or any(glows))


def add_daylight(scene: bpy.types.Scene) -> None:
    lamp = bpy.data.lights.new("Sun", "SUN")
    lamp.color, lamp.energy, lamp.angle = SUN_COLOUR, SUN_STRENGTH, math.radians(SUN_ANGLE_DEG)
    sun = bpy.data.objects.new("Sun", lamp)
    sun.rotation_euler = Vector(SUNLIGHT).to_track_quat("-Z", "Y").to_euler()
    scene.collection.objects.link(sun)

    scene.world = scene.world or bpy.data.worlds.new("Sky")
    tree = shader_nodes(scene.world)
    background = next(node for node in tree.nodes if node.type == "BACKGROUND")
    seen, mix = tree.nodes.new("ShaderNodeLightPath"), tree.nodes.new("ShaderNodeMixRGB")
    seen.location.x, mix.location.x = -600, -400
    mix.inputs[1].default_value, mix.inputs[2].default_value = (*SKY_LIGHT, 1), (*SKY_COLOUR, 1)
    tree.links.new(seen.outputs["Is Camera Ray"], mix.inputs[0])
    tree.links.new(mix.outputs[0], background.inputs["Color"])
