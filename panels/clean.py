"""The Clean Curves panel, in the 3D Viewport and the Graph Editor, and its Key menu entry."""

from __future__ import annotations

import json
from typing import Any

import bpy

from ..errors import FootfallError
from ..operators.clean_settings import draw_advanced, draw_clean, settings_of
from ..operators.selection import animated_object, in_graph_editor
from .base import SidebarPanel, paragraph, table


def draw_key_menu(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator("footfall.clean_curves").only_selected = True


class CleanPanel(SidebarPanel):
    bl_label = "Clean Curves"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if context.area and context.area.type == "GRAPH_EDITOR":
            return in_graph_editor(context)
        obj = animated_object(context)
        return bool(obj and obj.animation_data)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        try:
            settings = settings_of(context.scene)
        except FootfallError as reason:
            paragraph(layout, context, str(reason), "ERROR")
            return
        button = layout.row()
        button.scale_y = 1.5
        button.operator("footfall.clean_curves", icon="FCURVE")
        draw_clean(layout, settings)

        obj = animated_object(context)
        action = obj and obj.animation_data and obj.animation_data.action
        if result := action and json.loads(settings.last_result or "{}").get(action.name):
            box = layout.box()
            table(box, result["rows"])
            for warning in result["warnings"]:
                paragraph(box, context, warning, "ERROR")


class AdvancedPanel(SidebarPanel):
    bl_label = "Advanced"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        draw_advanced(self.layout, context.scene.footfall_clean)


class FOOTFALL_PT_clean(CleanPanel):
    pass


class FOOTFALL_PT_clean_advanced(AdvancedPanel):
    bl_parent_id = "FOOTFALL_PT_clean"


class FOOTFALL_PT_graph_clean(CleanPanel):
    bl_space_type = "GRAPH_EDITOR"


class FOOTFALL_PT_graph_clean_advanced(AdvancedPanel):
    bl_space_type = "GRAPH_EDITOR"
    bl_parent_id = "FOOTFALL_PT_graph_clean"
