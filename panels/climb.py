"""The Climb panel, and the wall's entry in the Add menu."""

from __future__ import annotations

from typing import Any

import bpy

from ..operators.climb import last_climb
from ..operators.layout import split_column
from ..physics.climbing.engine import missing_engine
from .base import character, paragraph
from .dynamic import BipedPanel


def draw_add_menu(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator("footfall.add_wall", text="Climbing Wall", icon="MOD_BUILD")


class FOOTFALL_PT_climb(BipedPanel):
    bl_label = "Climb"

    def draw(self, context: bpy.types.Context) -> None:
        layout, (armature, settings, _) = self.layout, character(context)
        button = layout.row()
        button.scale_y = 1.4
        button.operator("footfall.climb", icon="VIEW_PAN")
        if reason := missing_engine():
            paragraph(layout.box(), context, reason, "ERROR")
        column = split_column(layout)
        for key in ("climb_holds", "climb_seed"):
            column.prop(settings, key)
        layout.operator("footfall.add_wall", icon="ADD")
        if result := last_climb(armature):
            box = layout.box()
            paragraph(box, context, result["summary"], "ACTION")
            for warning in result["warnings"]:
                paragraph(box, context, warning, "ERROR")
