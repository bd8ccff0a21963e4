"""Block out a set: the objects of a shot's `[[prop]]` tables."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Color

from ...errors import FootfallError
from ...scene.stage import matt
from ...scene.units import metres_per_unit
from .shapes import SHAPES

LONGEST_NAME = 63  # Blender 4.5 would cut it short


def add_prop(
    name: str,
    shape: str,
    place: Sequence[float],
    heading_deg: float = 0,
    size: Sequence[float] | None = None,
    mass_kg: float | None = None,
    colour: str | None = None,
) -> bpy.types.Object:
    """`place` is the middle of its underside, in the scene's units; `size` is in metres."""
    scene, kind = bpy.context.scene, SHAPES[shape]
    if name in bpy.data.objects:
        raise FootfallError(f"There is an object called '{name}' already. Use another name.")
    if len(name.encode()) > LONGEST_NAME:
        raise FootfallError(f"The name '{name}' is over {LONGEST_NAME} bytes. Shorten it.")
    built, mesh = kind.build(), bpy.data.meshes.new(name)
    vertices = built.vertices * np.array(size or kind.size_m) / metres_per_unit(scene)
    mesh.from_pydata(vertices.tolist(), [], built.faces)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=math.radians(30))
    typed = Color([byte / 255 for byte in bytes.fromhex((colour or kind.colour)[1:])])
    red, green, blue = typed.from_srgb_to_scene_linear()
    mesh.materials.append(matt(name, (red, green, blue, 1.0)))

    obj = bpy.data.objects.new(name, mesh)
    obj.location, obj.rotation_euler.z = (*place, 0)[:3], math.radians(heading_deg)
    for group, members in built.groups.items():
        obj.vertex_groups.new(name=group).add(members, 1.0, "REPLACE")
    scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    if mass_kg is not None:
        is_simulating = bool(scene.rigidbody_world and scene.rigidbody_world.enabled)
        with bpy.context.temp_override(object=obj, active_object=obj):
            bpy.ops.rigidbody.object_add()
        # Animated, so that it follows its keys and no simulation drops it.
        obj.rigid_body.mass, obj.rigid_body.kinematic = mass_kg, True
        scene.rigidbody_world.enabled = is_simulating
    return obj
