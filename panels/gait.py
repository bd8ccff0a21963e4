"""The Gait panel, its sub-panels and presets, and the characters in the Add menu."""

from __future__ import annotations

from typing import Any

import bpy

from ..errors import FootfallError
from ..operators.layout import SECTIONS, draw_gait
from ..operators.live.gait import status
from ..operators.settings import last_result
from ..rigs.species import SPECIES
from ..scene.presets import PresetFile, list_presets
from .base import CharacterPanel, SidebarPanel, character, form_of, paragraph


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
            self.layout.menu("FOOTFALL_MT_presets", text="", icon="PRESET")
            self.layout.separator()

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        try:
            armature, settings, _ = character(context)
        except FootfallError as reason:
            paragraph(layout, context, str(reason), "INFO")
            draw_characters(self, context)
            return

        buttons, behind = layout.split(factor=0.72, align=True), status(armature)
        buttons.scale_y = 1.5
        buttons.operator("footfall.generate_gait", icon="ARMATURE_DATA")
        # Progress goes on the switch, where it does not push the fields from under the mouse.
        done = behind and behind.progress
        buttons.prop(settings, "live", text="Live" if done is None else f"{done:.0%}", toggle=True)
        if not armature.is_editable:
            advice = "This character is linked. Use Object > Library Override > Make."
            paragraph(layout.box(), context, advice, "LINKED")
        draw_gait(layout, form_of(context))

        if behind and done is None:
            paragraph(layout.box(), context, behind.message, behind.icon)
        if result := last_result(armature):
            gait = result["gait"].replace("_", " ").title()
            summary = "{}: a stride of {stride_m:.2f} m in {stride_s:.2f} s".format(gait, **result)
            paragraph(layout.box(), context, summary, "ERROR" if result["warnings"] else "ACTION")


class FOOTFALL_PT_warnings(CharacterPanel):
    """Below the controls, which would otherwise jump as Live Update's warnings come and go."""

    bl_label = "Warnings"
    bl_parent_id = "FOOTFALL_PT_gait"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(last_result(character(context)[0]).get("warnings"))

    def draw(self, context: bpy.types.Context) -> None:
        for warning in last_result(character(context)[0])["warnings"]:
            paragraph(self.layout, context, warning, "ERROR")


class Section(CharacterPanel):
    bl_parent_id = "FOOTFALL_PT_gait"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        SECTIONS[self.bl_label](self.layout, form_of(context))


class FOOTFALL_PT_style(Section):
    bl_label = "Style"


class FOOTFALL_PT_keyframes(Section):
    bl_label = "Keyframes"


class FOOTFALL_PT_advanced(Section):
    bl_label = "Advanced"


class FOOTFALL_MT_presets(bpy.types.Menu):
    bl_label = "Gait Presets"

    def draw(self, context: bpy.types.Context) -> None:
        layout, kind, files = self.layout, character(context)[2], list_presets()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("footfall.apply_preset", text="Defaults", icon="LOOP_BACK").preset = ""
        layout.separator()
        # A broken file stays in the list, where a click says what is wrong with it.
        _list(layout, "apply", [f for f in files if not f.preset or f.preset.fits(kind)])
        layout.separator()
        layout.operator("footfall.save_preset", text="Save Preset...", icon="ADD")
        if any(file.is_users for file in files):
            layout.menu("FOOTFALL_MT_remove_preset", icon="REMOVE")


class FOOTFALL_MT_remove_preset(bpy.types.Menu):
    bl_label = "Remove Preset"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        _list(self.layout, "remove", [file for file in list_presets() if file.is_users])


def _list(layout: bpy.types.UILayout, verb: str, files: list[PresetFile]) -> None:
    for file in files:
        icon = "NONE" if file.preset else "ERROR"
        item = layout.operator(
            f"footfall.{verb}_preset", text=file.name, icon=icon, translate=False
        )
        item.preset = file.name
