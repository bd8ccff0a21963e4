"""The Gait panel, its sub-panels and presets, and the characters in the Add menu."""

from __future__ import annotations

from typing import Any

import bpy

from ..errors import FootfallError
from ..operators.layout import SECTIONS, draw_gait
from ..operators.settings import last_result
from ..rigs.species import SPECIES
from ..scene.presets import list_presets
from .base import CharacterPanel, SidebarPanel, character, paragraph


def draw_characters(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    for species in SPECIES:
        icon = "OUTLINER_OB_ARMATURE"
        add = menu.layout.operator("footfall.add_character", text=species.title(), icon=icon)
        add.species = species


class FOOTFALL_PT_gait(SidebarPanel):
    bl_label = "Gait"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if CharacterPanel.poll(context):
            self.layout.emboss = "NONE"
            self.layout.popover("FOOTFALL_PT_presets", text="", icon="PRESET")

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        try:
            armature, settings, kind = character(context)
        except FootfallError as reason:
            paragraph(layout, context, str(reason), "INFO")
            draw_characters(self, context)
            return

        button = layout.row()
        button.scale_y = 1.5
        button.operator("footfall.generate_gait", icon="ARMATURE_DATA")
        if not armature.is_editable:
            advice = "This character is linked. Use Object > Library Override > Make."
            paragraph(layout.box(), context, advice, "LINKED")
        draw_gait(layout, settings, kind)

        if result := last_result(armature):
            box = layout.box()
            gait = result["gait"].replace("_", " ").title()
            summary = "{}: a stride of {stride_m:.2f} m in {stride_s:.2f} s".format(gait, **result)
            paragraph(box, context, summary, "ACTION")
            for warning in result["warnings"]:
                paragraph(box, context, warning, "ERROR")


class Section(CharacterPanel):
    bl_parent_id = "FOOTFALL_PT_gait"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        _, settings, kind = character(context)
        SECTIONS[self.bl_label](self.layout, settings, kind)


class FOOTFALL_PT_style(Section):
    bl_label = "Style"


class FOOTFALL_PT_keyframes(Section):
    bl_label = "Keyframes"


class FOOTFALL_PT_advanced(Section):
    bl_label = "Advanced"


class FOOTFALL_PT_presets(bpy.types.Panel):
    bl_label = "Gait Presets"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: bpy.types.Context) -> None:
        _, _, kind = character(context)
        column = self.layout.column(align=True)
        column.emboss = "PULLDOWN_MENU"
        column.operator("footfall.apply_preset", text="Defaults", icon="LOOP_BACK").preset = ""
        column.separator(type="LINE")
        for file in list_presets():
            if file.preset and not file.preset.fits(kind):
                continue
            row = column.row(align=True)
            # A broken file stays in the list, where a click says what is wrong with it.
            icon: Any = "BLANK1" if file.preset else "ERROR"
            apply = row.operator(
                "footfall.apply_preset", text=file.name, icon=icon, translate=False
            )
            apply.preset = file.name
            if file.is_users:
                row.operator("footfall.remove_preset", text="", icon="REMOVE").preset = file.name
        column.separator(type="LINE")
        column.operator("footfall.save_preset", text="Save Preset...", icon="ADD")
