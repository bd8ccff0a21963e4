"""Build a set route as a slab that carries an object for each hold."""

from __future__ import annotations

import math

import bpy
import numpy as np
from mathutils import Quaternion

from ..physics.climbing.setting import Placed, Setting
from ..rigs.arrays import Floats
from ..rigs.rotations import Y, inverse, multiply, rotate
from .hulls import hull_triangles
from .stage import matt
from .units import metres_per_unit

WALL_KEY, VERSION = "footfall_wall", 1  # on the collection of holds
WIDTH_M, THICKNESS_M, PANEL_M = 2.4, 0.1, 1.2
SHARP_RAD = math.radians(40)
# Linear. Panels of two tones let the eye, and a following camera, see the climber rise.
PANEL_COLOURS = ((0.72, 0.70, 0.66, 1.0), (0.62, 0.61, 0.58, 1.0))
TOP_COLOUR = (0.80, 0.03, 0.03, 1.0)
HOLD_COLOURS = {
    "jug": (0.06, 0.45, 0.10, 1.0),
    "bar": (0.90, 0.58, 0.02, 1.0),
    "ledge": (0.03, 0.22, 0.75, 1.0),
    "sloper": (0.38, 0.09, 0.58, 1.0),
}


def build_wall(setting: Setting) -> bpy.types.Collection:
    """Returns the collection of holds, which is inside that of the slab."""
    scene = bpy.context.scene
    unit_m = metres_per_unit(scene)
    whole, holds = map(bpy.data.collections.new, ("Climbing Wall", "Holds"))
    scene.collection.children.link(whole)
    whole.children.link(holds)
    holds[WALL_KEY] = VERSION
    slab = _add("Wall", _slab_mesh(setting, unit_m), whole, setting.foot_m / unit_m, setting.tilt)
    meshes: dict[tuple[str, bool], bpy.types.Mesh] = {}
    upright = inverse(setting.tilt)
    for hold in setting.holds:
        is_top = hold is setting.holds[-1]
        if (hold.shape, is_top) not in meshes:
            meshes[hold.shape, is_top] = _hold_mesh(hold, unit_m, is_top=is_top)
        place = rotate(upright, hold.place_m - setting.foot_m) / unit_m
        obj = _add(
            hold.name, meshes[hold.shape, is_top], holds, place, multiply(upright, hold.turn)
        )
        obj.parent = slab
    bpy.context.view_layer.update()
    return holds


def _add(
    name: str, mesh: bpy.types.Mesh, home: bpy.types.Collection, place: Floats, turn: Floats
) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, mesh)
    obj.location, obj.rotation_euler = place, Quaternion(turn).to_euler()
    obj.color = mesh.materials[0].diffuse_color
    home.objects.link(obj)
    return obj


def _hold_mesh(hold: Placed, unit_m: float, *, is_top: bool) -> bpy.types.Mesh:
    name = "Top Hold" if is_top else hold.shape.title()
    firsts = np.cumsum([0, *map(len, hold.pieces_m[:-1])])
    faces = [hull_triangles(p) + first for p, first in zip(hold.pieces_m, firsts, strict=True)]
    mesh = bpy.data.meshes.new(name)
    vertices = np.concatenate(hold.pieces_m) / unit_m
    mesh.from_pydata(vertices.tolist(), [], np.concatenate(faces).tolist(), shade_flat=False)
    mesh.set_sharp_from_angle(angle=SHARP_RAD)
    mesh.materials.append(matt(name, TOP_COLOUR if is_top else HOLD_COLOURS[hold.shape]))
    return mesh


def _slab_mesh(setting: Setting, unit_m: float) -> bpy.types.Mesh:
    """Its face is y = 0, and its ends are level however it leans."""
    _, forward, rise = rotate(setting.tilt, Y)
    back, half = (-THICKNESS_M, THICKNESS_M * rise / forward), WIDTH_M / 2
    ring = np.array([(half, 0, 0), (-half, 0, 0), (-half, *back), (half, *back)])
    panels = max(round(setting.length_m / PANEL_M), 1)
    rings = [ring + np.array([0, 0, up]) for up in np.linspace(0, setting.length_m, panels + 1)]
    sides = [(i, i - i % 4 + (i + 1) % 4) for i in range(4 * panels)]
    faces = [(a, b, b + 4, a + 4) for a, b in sides]
    faces += [(3, 2, 1, 0), (4 * panels, 4 * panels + 1, 4 * panels + 2, 4 * panels + 3)]
    mesh = bpy.data.meshes.new("Wall")
    mesh.from_pydata((np.concatenate(rings) / unit_m).tolist(), [], faces)
    for colour in PANEL_COLOURS:
        mesh.materials.append(matt("Wall", colour))
    mesh.polygons.foreach_set("material_index", [i // 4 % 2 for i in range(len(faces))])
    return mesh
