"""All that an F-curve's keys hold, as one array with a row for each key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..rigs.arrays import Floats

KeyTable = NDArray[Any]

POINTS = ("co", "handle_left", "handle_right")
_ROW = np.dtype(
    [(name, np.float32, 2) for name in POINTS]
    + [(name, np.float32) for name in ("back", "amplitude", "period")]
    + [(name, np.int32) for name in ("interpolation", "easing", "type")]
    + [(f"handle_{side}_type", np.int32) for side in ("left", "right")]
    + [(f"select_{part}", bool) for part in ("control_point", "left_handle", "right_handle")]
)
FIELDS = _ROW.names or ()
HANDLE_TYPES = ("handle_left_type", "handle_right_type")


def _number(field: str, item: str) -> int:
    return bpy.types.Keyframe.bl_rna.properties[field].enum_items[item].value


BEZIER, LINEAR, CONSTANT = (_number("interpolation", i) for i in ("BEZIER", "LINEAR", "CONSTANT"))
BACK, ELASTIC = (_number("interpolation", item) for item in ("BACK", "ELASTIC"))
FREE, ALIGNED, CLAMPED = (_number(HANDLE_TYPES[0], i) for i in ("FREE", "ALIGNED", "AUTO_CLAMPED"))


def blank_keys(count: int) -> KeyTable:
    return np.zeros(count, _ROW)


def read_table(curve: bpy.types.FCurve, fields: Sequence[str] = FIELDS) -> KeyTable:
    """Fields that are not asked for hold zeros."""
    table = np.zeros(len(curve.keyframe_points), _ROW)
    for field in fields:
        column = np.empty_like(table[field], order="C")
        curve.keyframe_points.foreach_get(field, column.ravel())
        table[field] = column
    return table


def key_points(curve: bpy.types.FCurve, field: str = "co") -> Floats:
    """Frame and value (keys, 2) of the keys, or of one side's handles."""
    return read_table(curve, [field])[field].astype(float)


def is_stepped(keys: KeyTable) -> bool:
    return bool((keys["interpolation"] == CONSTANT).all())


def read_key(curve: bpy.types.FCurve, index: int) -> KeyTable:
    """A table of one key, however many the curve has."""
    key, table = curve.keyframe_points[index], np.zeros(1, _ROW)
    for field in FIELDS:
        value = getattr(key, field)
        table[field] = _number(field, value) if isinstance(value, str) else value
    return table


def write_table(curve: bpy.types.FCurve, table: KeyTable, fields: Sequence[str] = FIELDS) -> None:
    """Replace the curve's keys. Blender recomputes no handle, so they are exactly these."""
    keys = curve.keyframe_points
    if len(keys) != len(table):
        keys.clear()
        keys.add(len(table))
    for field in fields:
        keys.foreach_set(field, table[field].ravel())


def sided_slopes(table: KeyTable) -> Floats:
    """The curve's slope (2, keys) into and out of each key, per frame."""
    points, lefts, rights = (table[name].astype(float) for name in POINTS)
    chords = _slopes(np.diff(points, axis=0), 0.0)
    is_bezier = table["interpolation"][:-1] == BEZIER
    out_of = np.where(is_bezier, _slopes((rights - points)[:-1], chords), chords)
    into = np.where(is_bezier, _slopes((points - lefts)[1:], chords), chords)
    return np.array([np.r_[out_of[0], into], np.r_[out_of, into[-1]]])


def _slopes(steps: Floats, otherwise: Floats | float) -> Floats:
    advances = steps[:, 0] > 1e-6
    return np.where(advances, steps[:, 1] / np.where(advances, steps[:, 0], 1), otherwise)


def set_slopes(table: KeyTable, slopes: Floats) -> None:
    """Put each handle a third of the way to the next key, which makes a Hermite spline."""
    frames, values = table["co"].astype(float).T
    thirds = np.diff(frames) / 3 if len(table) > 1 else np.ones(1)
    reaches = -np.r_[thirds[0], thirds][: len(table)], np.r_[thirds, thirds[-1]][: len(table)]
    for name, reach, slope in zip(POINTS[1:], reaches, slopes, strict=True):
        table[name][:, 0] = frames + reach
        # The frame was rounded to float32, and the slope must survive that.
        table[name][:, 1] = values + slope * (table[name][:, 0] - frames)
