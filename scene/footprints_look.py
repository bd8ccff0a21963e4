"""What a footprint looks like: a flat sole in its foot's colour, with a pin in it once pinned."""

from __future__ import annotations

import bpy
import numpy as np

from ..curves.hermite import monotone
from ..rigs.arrays import Floats
from ..rigs.rig import Rig
from .skin import MATERIAL_KEY
from .versions import shader_nodes

SHAPE_KEY = "footfall_footprint_shape"

Colour = tuple[float, float, float]
# Left is blue and right is green, and a hind foot is the darker.
COLOURS: dict[str, Colour] = {
    "L": (0.08, 0.35, 1.0),
    "R": (0.1, 0.75, 0.12),
    "LF": (0.2, 0.55, 1.0),
    "RF": (0.3, 0.9, 0.2),
    "LH": (0.02, 0.1, 0.7),
    "RH": (0.01, 0.3, 0.05),
}
PIN_COLOUR: Colour = (1.0, 0.03, 0.03)

# Lengths are shares of the footprint's own, which is its object's scale.
MARGIN = 1.25  # times the sole, so that it shows round the foot that stands on it
LEAST_LENGTH = 0.16  # in hip heights, to be large enough to click
# Half widths at places from the toe to the heel.
_SHOE = (0, 0.04, 0.14, 0.3, 0.6, 0.85, 0.96, 1), (0.03, 0.11, 0.18, 0.21, 0.13, 0.15, 0.1, 0.03)
_PAW = (0, 0.08, 0.25, 0.55, 0.85, 1), (0.02, 0.15, 0.3, 0.4, 0.36, 0.25)
_PIN_HEIGHT, _PIN_HEAD, _PIN_SHAFT = 0.9, 0.16, 0.025


def sole_size(rig: Rig, leg: str) -> tuple[float, float]:
    """A footprint's length in metres, and where its middle lies behind the foot bone's head."""
    ankle_y = rig.skeleton.head(rig.map.leg_roles[leg]["foot"])[1]
    toe_y, heel_y = rig.soles[leg].outline_m[[0, -1], 1] - ankle_y
    length_m = max(MARGIN * (heel_y - toe_y), LEAST_LENGTH * rig.hip_height_m)
    return float(length_m), round(float((toe_y + heel_y) / 2 / length_m), 2)


def dress(obj: bpy.types.Object, *, pinned: bool) -> None:
    """Make a footprint look pinned or not. A mesh of the animator's own stays."""
    shape = obj.data.get(SHAPE_KEY) if obj.data else None
    if shape is not None and bool(shape["pinned"]) != pinned:
        obj.data = footprint_mesh(shape["leg"], shape["middle"], pinned=pinned)
        # A pin is dropped onto the ground, and may itself lie under it.
        obj.show_in_front = pinned


def footprint_mesh(leg: str, middle: float, *, pinned: bool) -> bpy.types.Mesh:
    """One unit long with its toe towards -Y, shared by all the footprints that look alike."""
    shape = {"leg": leg, "middle": middle, "pinned": pinned}
    for mesh in bpy.data.meshes:
        if SHAPE_KEY in mesh and mesh.library is None and mesh[SHAPE_KEY].to_dict() == shape:
            return mesh

    mesh = bpy.data.meshes.new(f"{'Pin' if pinned else 'Footprint'} {leg}")
    mesh[SHAPE_KEY] = shape
    points, faces = _lofted(_sole_rings(leg, middle))
    sole_faces = len(faces)
    mesh.materials.append(_material(leg, COLOURS[leg]))
    if pinned:
        pin_points, pin_faces = _lofted(_pin_rings(middle), len(points))
        points, faces = points + pin_points, faces + pin_faces
        mesh.materials.append(_material("Pin", PIN_COLOUR))
    mesh.from_pydata(points, [], faces)
    is_pin = np.arange(len(faces)) >= sole_faces
    mesh.polygons.foreach_set("material_index", is_pin.astype(np.int32))
    return mesh


def remove_unused_meshes() -> None:
    unused = [mesh for mesh in bpy.data.meshes if not mesh.users and SHAPE_KEY in mesh]
    if unused:
        bpy.data.batch_remove(unused)


def _sole_rings(leg: str, middle: float) -> Floats:
    places, widths = map(np.array, _SHOE if len(leg) == 1 else _PAW)
    along = (1 - np.cos(np.linspace(0, np.pi, 14))) / 2
    half = monotone(places, widths, along)
    # A hind foot often lands in the fore's print, so its own is smaller and lies on top.
    size, thickness = (0.85, 0.07) if leg.endswith("H") else (1.0, 0.04)
    x, y = size * np.r_[half, -half[::-1]], middle + size * (np.r_[along, along[::-1]] - 0.5)
    return np.array([np.column_stack([x, y, np.full(len(x), z)]) for z in (0, thickness)])


def _pin_rings(middle: float) -> Floats:
    arc = np.linspace(np.arcsin(_PIN_SHAFT / _PIN_HEAD), np.pi - 0.2, 7)
    radii = np.r_[_PIN_SHAFT, _PIN_HEAD * np.sin(arc)][:, None]
    heights = np.r_[0, _PIN_HEIGHT - _PIN_HEAD * np.cos(arc)][:, None]
    around = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    x, y = radii * np.cos(around), middle + radii * np.sin(around)
    return np.stack([x, y, np.broadcast_to(heights, x.shape)], axis=-1)


def _lofted(rings: Floats, first: int = 0) -> tuple[list[list[float]], list[list[int]]]:
    """A closed surface through anticlockwise rings (rings, points, 3), from the bottom up."""
    grid = first + np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    onward = np.roll(grid, -1, axis=1)
    walls = np.stack([grid[:-1], onward[:-1], onward[1:], grid[1:]], axis=-1).reshape(-1, 4)
    faces = [grid[0, ::-1].tolist(), *walls.tolist(), grid[-1].tolist()]
    return rings.reshape(-1, 3).tolist(), faces


def _material(name: str, colour: Colour) -> bpy.types.Material:
    tag = f"footprint/{name}"
    for material in bpy.data.materials:
        if material.library is None and material.get(MATERIAL_KEY) == tag:
            return material
    new = bpy.data.materials.new(f"Footprint {name}")
    new[MATERIAL_KEY] = tag
    new.diffuse_color, new.roughness = (*colour, 1.0), 1.0
    shader = next(node for node in shader_nodes(new).nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = new.diffuse_color
    return new
