"""Tweak TCB: drag tension, continuity or bias with the mouse."""

from __future__ import annotations

import contextlib
import math

import bpy
from bpy.props import BoolVectorProperty, EnumProperty, FloatVectorProperty

from ..api.tcb import PARAMETERS, require_values
from ..curves.tcb import LIMIT
from ..errors import FootfallError
from ..scene.tcb_edit import Edit
from .base import Outcome, refuse
from .layout import split_column
from .selection import selected_keys
from .tcb import HELP, KeyOperator

PIXELS_PER_UNIT, PRECISION, SNAP = 200, 0.1, 0.1
CONFIRM, CANCEL = {"LEFTMOUSE", "RET", "NUMPAD_ENTER", "SPACE"}, {"RIGHTMOUSE", "ESC"}
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}
PARAMETER_ITEMS = [(name, name.title(), HELP[name]) for name in PARAMETERS]
SWITCHES = {name[0].upper(): name for name in PARAMETERS}
HINTS = "T, C, B: choose    Shift: precision    Ctrl: snap    Type a value    Esc: cancel"


class FOOTFALL_OT_tweak_tcb(KeyOperator):
    """Drag the tension, continuity or bias of the selected keys with the mouse"""

    bl_idname = "footfall.tweak_tcb"
    bl_label = "Tweak TCB"
    bl_options = {"REGISTER", "UNDO", "BLOCKING", "GRAB_CURSOR_X"}

    parameter: EnumProperty(
        name="Parameter",
        description="The one that the mouse changes first",
        items=PARAMETER_ITEMS,
        options={"SKIP_SAVE"},
    )
    amounts: FloatVectorProperty(
        name="Amounts",
        description="Of tension, continuity and bias",
        soft_min=-1,
        soft_max=1,
        step=5,
        options={"SKIP_SAVE"},
    )
    relative: BoolVectorProperty(
        name="Offset",
        description="Add the amount to each key's own value, instead of replacing that",
        default=(True, True, True),
        options={"SKIP_SAVE"},
    )

    def run(self, edit: Edit) -> None:
        tension, continuity, bias = require_values(*self.amounts)
        edit.adjust((tension, continuity, bias), self.relative[:])
        self.finish(edit)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        try:
            self._edit = Edit(selected_keys(context))
        except FootfallError as error:
            return refuse(self, error)
        self._drag, self._typed = Drag(event.mouse_x), ""
        context.window_manager.modal_handler_add(self)
        context.window.cursor_modal_set("SCROLL_X")
        context.workspace.status_text_set(HINTS)
        self._show(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        pressed = event.value == "PRESS"
        if event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        if pressed and event.type in CANCEL:
            self.cancel(context)
            return {"CANCELLED"}
        if pressed and event.type in CONFIRM:
            self._tidy(context)
            self.finish(self._edit)
            return {"FINISHED"}
        if pressed and event.type in SWITCHES:
            self.parameter, self._typed = SWITCHES[event.type], ""
            self._drag.amount = self.amounts[self._index]
        elif pressed and (typed := retyped(self._typed, event.type, event.unicode)) != self._typed:
            self._typed = typed
            self.relative[self._index] = not typed
            self.amounts[self._index] = number(typed) if typed else self._drag.amount
        elif event.type == "MOUSEMOVE":
            scale = context.preferences.system.ui_scale or 1
            amount = self._drag.to(event.mouse_x, scale, precise=event.shift, snap=event.ctrl)
            if not self._typed:
                self.amounts[self._index] = amount
        else:
            return {"RUNNING_MODAL"}
        self._show(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._edit.restart()
        self._edit.write()
        self._tidy(context)

    @property
    def _index(self) -> int:
        return PARAMETERS.index(self.parameter)

    def _show(self, context: bpy.types.Context) -> None:
        self._edit.restart()
        self._edit.adjust(self.amounts[:], self.relative[:])
        self._edit.write()
        part = next(part for part in self._edit.parts if part.chosen.any())
        values = part.spline.marks.tcb[:, part.chosen.argmax()]
        texts = [
            f"{name.title()} {value:z.3f}" for name, value in zip(PARAMETERS, values, strict=True)
        ]
        typing = self._typed and f"{self.parameter.title()} {self._typed}|"
        texts[self._index] = f"[ {typing or texts[self._index]} ]"
        context.area.header_text_set("     ".join(texts))
        context.area.tag_redraw()

    def _tidy(self, context: bpy.types.Context) -> None:
        context.area.header_text_set(None)
        context.area.tag_redraw()
        context.workspace.status_text_set(None)
        context.window.cursor_modal_restore()

    def draw(self, context: bpy.types.Context) -> None:
        column = split_column(self.layout, align=True)
        for index, name in enumerate(PARAMETERS):
            row = column.row(align=True)
            row.prop(self, "amounts", index=index, text=name.title())
            row.prop(self, "relative", index=index, text="", icon="ADD")


class Drag:
    """An amount that follows the mouse, and does not jump when Shift is pressed."""

    def __init__(self, mouse_x: int) -> None:
        self.mouse_x, self.amount = mouse_x, 0.0

    def to(self, mouse_x: int, ui_scale: float, *, precise: bool, snap: bool) -> float:
        step = (mouse_x - self.mouse_x) / (PIXELS_PER_UNIT * ui_scale)
        self.mouse_x = mouse_x
        self.amount = _limited(self.amount + step * (PRECISION if precise else 1))
        return round(self.amount / SNAP) * SNAP if snap else self.amount


def retyped(text: str, key: str, character: str) -> str:
    """A number being typed, after one more key. Minus turns the sign, as it does in Blender."""
    if key == "BACK_SPACE":
        return text[:-1]
    if character == "-":
        return text[1:] if text.startswith("-") else f"-{text}"
    if character in (".", ",") and "." not in text:
        return f"{text}."
    return text + character if character.isascii() and character.isdigit() else text


def number(text: str) -> float:
    with contextlib.suppress(ValueError):  # a sign or a point, so far
        return _limited(float(text))
    return 0.0


def _limited(value: float) -> float:
    return math.copysign(min(abs(value), LIMIT), value)
