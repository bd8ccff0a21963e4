"""The centre line of a curve object, far finer than the curve's own resolution."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError
from ..rigs.arrays import Floats
from .backstage import backstage
from .fingerprint import field_array

MOST_POINTS = 200_000
# Of one span between control points. The most is Blender's limit on a curve's resolution.
FEWEST_STEPS, MOST_STEPS = 32, 1024
_BEZIER_FIELDS: tuple[str, ...] = ("co", "handle_left", "handle_right")
_NURBS_SETTINGS = ("use_cyclic_u", "use_endpoint_u", "use_bezier_u", "order_u")
_BARE = {
    "bevel_mode": "ROUND",
    "bevel_object": None,
    "taper_object": None,
    "bevel_depth": 0,
    "extrude": 0,
    "offset": 0,
    "dimensions": "3D",  # which is never filled
}


class Line(NamedTuple):
    points: Floats  # (points, 3) in the object's space
    cyclic: bool


def centre_lines(obj: bpy.types.Object, frame: int, step: float) -> list[Line]:
    """One for each spline, with points about `step` apart in the object's space."""
    curve = obj.data
    splines = [spline for spline in curve.splines if spline.point_count_u]
    count = sum(spline.point_count_u for spline in splines)
    if count > MOST_POINTS:
        raise FootfallError(
            f"'{obj.name}' has {count:,} control points, over the limit of {MOST_POINTS:,}. "
            "Use Curve > Clean Up > Decimate Curve."
        )
    controls = [_controls(spline) for spline in splines]
    if not all(np.isfinite(points).all() for points in controls):
        raise FootfallError(f"'{obj.name}' has a control point that is not a number. Correct it.")
    most = min(MOST_STEPS, MOST_POINTS // max(count, 1))
    shaped = curve.shape_keys or curve.animation_data or any(m.show_viewport for m in obj.modifiers)
    if shaped or any(spline.type == "NURBS" for spline in splines):
        gap = max((np.abs(np.diff(c, axis=-2)).max(initial=0) for c in controls), default=0)
        # A span may be longer than the gap between its control points.
        return _evaluated_lines(obj, frame, _steps(2 * gap, step, most))
    return [
        Line(
            _bezier(points, spline.use_cyclic_u, step, most) if points.ndim == 3 else points,
            spline.use_cyclic_u,
        )
        for spline, points in zip(splines, controls, strict=True)
    ]


def _controls(spline: bpy.types.Spline) -> Floats:
    """(points, 3), or a Bezier spline's points and left and right handles (3, points, 3)."""
    if spline.type != "BEZIER":
        return _read(spline.points, "co", 4)[:, :3]
    return np.array([_read(spline.bezier_points, field, 3) for field in _BEZIER_FIELDS])


def _read(items: bpy.types.bpy_prop_collection, field: str, width: int) -> Floats:
    return field_array(items, field, width, np.float32).reshape(-1, width).astype(float)


def _steps(length: float, step: float, most: int) -> int:
    return min(max(math.ceil(length / step), FEWEST_STEPS), most)


def _bezier(controls: Floats, cyclic: bool, step: float, most: int) -> Floats:
    points, lefts, rights = controls
    spans = np.stack([points, rights, np.roll(lefts, -1, 0), np.roll(points, -1, 0)], axis=1)
    pieces = []
    for span in spans if cyclic else spans[:-1]:
        count = _steps(np.linalg.norm(np.diff(span, axis=0), axis=1).sum(), step, most)
        t = np.arange(count) / count
        s = 1 - t
        pieces.append(np.column_stack([s**3, 3 * s * s * t, 3 * s * t * t, t**3]) @ span)
    return np.concatenate(pieces if cyclic else [*pieces, points[-1:]])


def _evaluated_lines(obj: bpy.types.Object, frame: int, resolution: int) -> list[Line]:
    """Blender's own reading of a bare copy, less any last modifiers that make a surface of it."""
    with backstage() as stage:
        curve, copy = stage.own(obj.data.copy()), stage.own(obj.copy())
        copy.data = curve
        if obj.data.is_editmode:
            _copy_edits(obj.data, copy)
        for keys in stage.own_curves(curve):
            keys.mute |= keys.data_path in _BARE
        for setting, value in _BARE.items():
            setattr(curve, setting, value)
        for spline in curve.splines:
            spline.resolution_u = resolution
        while True:
            mesh = copy.evaluated_get(stage.at(frame)).to_mesh()
            is_wire = mesh is not None and len(mesh.edges) and not len(mesh.polygons)
            if is_wire:
                return list(_chains(mesh))
            if not copy.modifiers:
                return [Line(_controls(s).reshape(-1, 3)[:1], False) for s in curve.splines]
            copy.modifiers.remove(copy.modifiers[-1])


def _copy_edits(edited: bpy.types.Curve, copy: bpy.types.Object) -> None:
    """A copy of a curve in Edit Mode has the points from before it was entered."""
    if copy.data.shape_keys:
        copy.shape_key_clear()
    copy.data.splines.clear()
    for old in edited.splines:
        new = copy.data.splines.new(old.type)
        if old.type == "BEZIER":
            source, target, fields, width = old.bezier_points, new.bezier_points, _BEZIER_FIELDS, 3
        else:
            source, target, fields, width = old.points, new.points, ("co",), 4
        target.add(len(source) - 1)
        for field in fields:
            target.foreach_set(field, _read(source, field, width).ravel())
        for setting in _NURBS_SETTINGS:
            setattr(new, setting, getattr(old, setting))


def _chains(mesh: bpy.types.Mesh) -> Iterator[Line]:
    """The runs of edges, each from its lowest-numbered end: a modifier may shuffle the rest."""
    points, pairs = _read(mesh.vertices, "co", 3), np.empty(2 * len(mesh.edges), np.int32)
    mesh.edges.foreach_get("vertices", pairs)
    onward: list[list[int]] = [[] for _ in points]
    for a, b in pairs.reshape(-1, 2).tolist():
        onward[a].insert(0, b)  # so that a ring is followed the way that its edges point
        onward[b].append(a)
    for start in sorted(range(len(points)), key=lambda vertex: len(onward[vertex]) != 1):
        chain = [start]
        while onward[chain[-1]]:
            chain.append(onward[chain[-1]].pop(0))
            onward[chain[-1]].remove(chain[-2])
        if len(chain) > 1:
            cyclic = chain[-1] == start
            yield Line(points[chain[:-1] if cyclic else chain], cyclic)
