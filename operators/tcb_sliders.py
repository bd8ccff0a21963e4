"""The sidebar's sliders, which show the active key and reshape the selected ones.

They store nothing. They stand on the scene, because Blender gives a slider there an undo step.
"""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.props import PointerProperty

from ..api.tcb import PARAMETERS
from ..curves.tcb import LIMIT
from ..errors import FootfallError
from ..scene.key_table import read_key
from ..scene.tcb_edit import Edit
from ..scene.tcb_format import read_marks
from ..scene.tcb_spline import Spline, digest
from .selection import editor_curves, key_selection, selected_keys
from .tcb import parameter

DIGITS = 5  # that a key stores of each value


class ActiveKey(NamedTuple):
    frame: float
    is_tcb: bool
    custom: bool
    fbx: bool
    values: list[float]


def active_key(context: bpy.types.Context) -> ActiveKey | None:
    """The first selected key of the active curve, or else of any. Python cannot tell which of a
    curve's selected keys Blender holds active."""
    active = getattr(context, "active_editable_fcurve", None)
    for curve in sorted(editor_curves(context), key=lambda curve: curve != active):
        if (selected := key_selection(curve, context)).any():
            table = read_key(curve, int(selected.argmax()))
            marks = read_marks(table)
            is_tcb = Spline(table, marks, 0).is_tcb[0]
            values = marks.tcb[:, 0].round(DIGITS).tolist()
            return ActiveKey(table["co"][0, 0], is_tcb, marks.custom[0], marks.fbx[0], values)
    return None


class Slide(NamedTuple):
    """The latest use of a slider. Each step starts again from the keys that it found."""

    start: float  # what the slider showed
    found: list[Spline]
    value: float
    left: tuple[object, ...]  # tells whether the next step carries on from this one


_slide: Slide | None = None


def _shown(index: int) -> float:
    """Blender cancels a slider by setting what it showed, which would give every selected key the
    active one's value. So it shows the float beside that value, which nobody can type."""
    key = active_key(bpy.context)
    value = key.values[index] if key else 0.0
    if _slide and _slide.value == value:
        return float(np.float32(value))
    return float(np.nextafter(np.float32(value), np.float32(0))) or -0.0


def _reshape(index: int, value: float) -> None:
    global _slide
    edit = Edit(selected_keys(bpy.context))
    parts = list(edit.parts)

    def state() -> tuple[object, ...]:
        return index, digest(p.written for p in parts), [p.chosen.tobytes() for p in parts]

    if _slide and _slide.left == state():
        start, found = _slide.start, _slide.found
        for part, spline in zip(parts, found, strict=True):
            part.spline = spline.copy()
    else:
        start, found = _shown(index), [part.original for part in parts]
    cancelled = value.hex() == start.hex()  # which tells -0 from 0
    if not cancelled:
        tension, continuity, bias = (round(value, DIGITS) if i == index else None for i in range(3))
        edit.adjust((tension, continuity, bias))
    edit.write()
    _slide = None if cancelled else Slide(start, found, round(value, DIGITS), state())


def _slider(index: int) -> Any:
    def show(_self: Any) -> float:
        return _shown(index)

    def reshape(_self: Any, value: float) -> None:
        with contextlib.suppress(FootfallError):  # a slider has no way to report
            _reshape(index, value)

    return parameter(PARAMETERS[index], get=show, set=reshape, min=-LIMIT, max=LIMIT, options=set())


class FootfallTcbSliders(bpy.types.PropertyGroup):
    tension: _slider(0)
    continuity: _slider(1)
    bias: _slider(2)


def register() -> None:
    bpy.utils.register_class(FootfallTcbSliders)
    bpy.types.Scene.footfall_tcb = PointerProperty(type=FootfallTcbSliders)


def unregister() -> None:
    del bpy.types.Scene.footfall_tcb
    bpy.utils.unregister_class(FootfallTcbSliders)
