"""Shadows for previews, as each mesh pressed flat on the floor.

A shadow shows whether a foot is down. Workbench's own triple the time of a render without a GPU.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy

from .units import metres_per_unit

SUNLIGHT = (-0.3, 0.22, -1.0)  # the way that light travels while it falls one unit
COLOUR = (0.33, 0.28, 0.22, 1.0)
LIFT_M = 0.002  # clear of the floor in the depth buffer


def add_shadows(meshes: Sequence[bpy.types.Object], floor: bpy.types.Object) -> None:
    scene = bpy.context.scene
    shadows = bpy.data.objects.new("Shadows", bpy.data.meshes.new("Shadows"))
    shadows.location = floor.location
    shadows.location.z += LIFT_M / metres_per_unit(scene)
    shadows.hide_select = True
    modifier = shadows.modifiers.new("Flatten", "NODES")
    modifier.node_group = _flatten(meshes)
    scene.collection.objects.link(shadows)


def _flatten(meshes: Sequence[bpy.types.Object]) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new("Shadows", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")

    def node(kind: str, inputs: dict[str | int, Any], **settings: str) -> Any:
        made = tree.nodes.new(kind)
        made.location.x = 200 * len(tree.nodes)
        for name, setting in settings.items():
            setattr(made, name, setting)
        for socket, source in inputs.items():
            if isinstance(source, bpy.types.NodeSocket):
                tree.links.new(source, made.inputs[socket])
            else:
                made.inputs[socket].default_value = source
        return made

    joined = node("GeometryNodeJoinGeometry", {})
    for mesh in meshes:
        source = node("GeometryNodeObjectInfo", {"Object": mesh}, transform_space="RELATIVE")
        tree.links.new(source.outputs["Geometry"], joined.inputs[0])
    position = node("GeometryNodeInputPosition", {}).outputs[0]
    height = node("ShaderNodeSeparateXYZ", {0: position}).outputs["Z"]
    fall = node("ShaderNodeVectorMath", {0: height, 1: SUNLIGHT}, operation="MULTIPLY")
    flat = node("GeometryNodeSetPosition", {0: joined.outputs[0], "Offset": fall.outputs[0]})
    flat = node("GeometryNodeSetShadeSmooth", {0: flat.outputs[0], "Shade Smooth": False})
    material = bpy.data.materials.new("Shadow")
    material.diffuse_color = COLOUR
    dark = node("GeometryNodeSetMaterial", {0: flat.outputs[0], "Material": material})
    node("NodeGroupOutput", {0: dark.outputs[0]})
    return tree
