"""Shadows for previews, as each mesh pressed flat on the ground.

A shadow shows whether a foot is down. Workbench's own triple the time of a render without a GPU.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy

from .units import metres_per_unit

SUNLIGHT = (-0.3, 0.22, -1.0)  # the way that light travels while it falls one unit
DARK = (0.05, 0.05, 0.04)  # linear
LIFT_M = 0.006  # clear of the ground in the depth buffer, and of its creases
HEADROOM_M = 0.1  # rays start this far towards the sun, for a sole that is a little sunk


def add_shadows(
    meshes: Sequence[bpy.types.Object],
    ground: Sequence[bpy.types.Object],
    colour: tuple[float, float, float] = DARK,
) -> None:
    scene = bpy.context.scene
    shadows = bpy.data.objects.new("Shadows", bpy.data.meshes.new("Shadows"))
    shadows.hide_select = True
    modifier = shadows.modifiers.new("Flatten", "NODES")
    material = bpy.data.materials.new("Shadow")
    material.diffuse_color = (*colour, 1.0)
    modifier.node_group = _flatten(meshes, ground, material, metres_per_unit(scene))
    scene.collection.objects.link(shadows)


def _flatten(
    meshes: Sequence[bpy.types.Object],
    ground: Sequence[bpy.types.Object],
    material: bpy.types.Material,
    unit_m: float,
) -> bpy.types.NodeTree:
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

    def joined(objects: Sequence[bpy.types.Object]) -> Any:
        join = node("GeometryNodeJoinGeometry", {})
        for obj in objects:
            source = node("GeometryNodeObjectInfo", {"Object": obj}, transform_space="RELATIVE")
            tree.links.new(source.outputs["Geometry"], join.inputs[0])
        return node("GeometryNodeRealizeInstances", {0: join.outputs[0]}).outputs[0]

    def moved(place: Any, way: Any, metres: float) -> Any:
        scale = (metres / unit_m,) * 3
        return node(
            "ShaderNodeVectorMath", {0: way, 1: scale, 2: place}, operation="MULTIPLY_ADD"
        ).outputs[0]

    start = moved(node("GeometryNodeInputPosition", {}).outputs[0], SUNLIGHT, -HEADROOM_M)
    rays: dict[str | int, Any] = {
        "Source Position": start,
        "Ray Direction": SUNLIGHT,
        "Ray Length": 100 / unit_m,
    }
    hit = node("GeometryNodeRaycast", {0: joined(ground), **rays}).outputs
    missed = node("FunctionNodeBooleanMath", {0: hit["Is Hit"]}, operation="NOT").outputs[0]
    flat = node("GeometryNodeDeleteGeometry", {0: joined(meshes), "Selection": missed})
    landing = moved(hit["Hit Position"], SUNLIGHT, -LIFT_M)
    flat = node("GeometryNodeSetPosition", {0: flat.outputs[0], "Position": landing})
    flat = node("GeometryNodeSetShadeSmooth", {0: flat.outputs[0], "Shade Smooth": False})
    dark = node("GeometryNodeSetMaterial", {0: flat.outputs[0], "Material": material})
    node("NodeGroupOutput", {0: dark.outputs[0]})
    return tree
