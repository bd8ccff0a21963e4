"""The sidebar's sliders, which show the active key and reshape the selected ones.

They store nothing. They stand on the scene, because Blender gives a slider there an undo step.
"""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

import bpy
from bpy.props import PointerProperty

from ..api.tcb import PARAMETERS
from ..curves.tcb import LIMIT
from ..errors import FootfallError
from ..scene.key_table import read_key
from ..scene.tcb_edit import Edit
from ..scene.tcb_format import read_marks
from ..scene.tcb_spline import Spline
from .selection import editor_curves, key_selection, selected_keys
from .tcb import parameter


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
            values = marks.tcb[:, 0].round(5).tolist()
            return ActiveKey(table["co"][0, 0], is_tcb, marks.custom[0], marks.fbx[0], values)
    return None


def _slider(index: int) -> Any:
    def show(_self: Any) -> float:
        key = active_key(bpy.context)
        return key.values[index] if key else 0.0

    def reshape(_self: Any, value: float) -> None:
        tension, continuity, bias = (value if i == index else None for i in range(3))
        with contextlib.suppress(FootfallError):  # a slider has no way to report
            edit = Edit(selected_keys(bpy.context))
            edit.adjust((tension, continuity, bias))
            edit.write()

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
