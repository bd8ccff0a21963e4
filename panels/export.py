"""The Export panel."""

from __future__ import annotations

import bpy

from ..operators.cast import active_character
from .base import CharacterPanel, SidebarPanel


class FOOTFALL_PT_export(SidebarPanel):
    """Any scene is a shot, and any armature has a clip. Only a character has a gait set."""

    bl_label = "Export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column()
        if active_character(context):
            column.operator("footfall.export_clip", text="Export Clip...", icon="EXPORT")
        if CharacterPanel.poll(context):
            column.operator("footfall.export_gait_set", text="Export Gait Set...", icon="NLA")
        column.operator("footfall.save_shot", text="Save Shot...", icon="RENDER_ANIMATION")


CLASSES = (FOOTFALL_PT_export,)
