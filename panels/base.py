"""What the sidebar's panels share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import blf
import bpy

from .. import api
from ..operators.cast import active_character, picked
from ..operators.layout import Form
from ..operators.settings import settings_of

# Interface pixels of a sidebar that text cannot use: the tabs, the margins, a box and an icon.
UNUSABLE_PX = 96


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Footfall"


class CharacterPanel(SidebarPanel):
    """Shown only while a character that Footfall can animate is active."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        try:
            character(context)
        except api.FootfallError:
            return False
        return True


def character(context: bpy.types.Context) -> tuple[bpy.types.Object, Any, str]:
    """The active armature, its settings and its kind. The error says why there is none."""
    armature = active_character(context)
    if armature is None:
        raise api.FootfallError("Select a character, or add one.")
    return armature, settings_of(armature), api.map_rig(armature).kind


def form_of(context: bpy.types.Context) -> Form:
    _, settings, kind = character(context)
    return Form(settings, kind, picked(settings)["path"], in_sidebar=True)


def wrap(text: str, width: float, measure: Callable[[str], float]) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and measure(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str) -> None:
    """A message in full. Blender's labels would cut it short instead of wrapping it."""
    scale = context.preferences.system.ui_scale
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    width = context.region.width - UNUSABLE_PX * scale
    column = layout.column(align=True)
    column.scale_y = 0.85
    for index, line in enumerate(wrap(text, width, lambda line: blf.dimensions(0, line)[0])):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def table(layout: bpy.types.UILayout, rows: Iterable[tuple[str, str]]) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    for label, value in rows:
        split = column.split(factor=0.5)
        name = split.row()
        name.alignment = "RIGHT"
        name.label(text=label)
        split.label(text=value)
