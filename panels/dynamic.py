"""The Dynamic Walk panel."""

from __future__ import annotations

import bpy

from ..operators.dynamic_settings import WANTED, tuned
from ..operators.layout import split_column
from ..operators.settings import last_result
from .base import CharacterPanel, character, paragraph


class BipedPanel(CharacterPanel):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and character(context)[2] == "biped"


class FOOTFALL_PT_dynamic(BipedPanel):
    bl_label = "Dynamic Walk"

    def draw(self, context: bpy.types.Context) -> None:
        layout, (armature, settings, _) = self.layout, character(context)
        button = layout.row()
        button.scale_y = 1.4
        button.operator("footfall.dynamic_walk", icon="PHYSICS")
        column = split_column(layout)
        for key in ("walk_steps", "walk_downhill_deg", "walk_entrained"):
            column.prop(settings, key)
        split_column(layout, active=settings.walk_entrained).prop(settings, "walk_oscillator")
        for key, label in (("walk_leg_mass_scale", "Mass"), ("walk_leg_length_scale", "Length")):
            pair = split_column(layout, align=True)
            pair.prop(settings, key, index=0, text=f"{label} Left")
            pair.prop(settings, key, index=1, text="Right")
        split_column(layout).prop(settings, "walk_add_walker")
        if result := last_result(armature, "walk_result"):
            box = layout.box()
            paragraph(box, context, result["summary"], "ACTION")
            for warning in result["warnings"]:
                paragraph(box, context, warning, "ERROR")


class FOOTFALL_PT_pushes(BipedPanel):
    bl_label = "Pushes"
    bl_parent_id = "FOOTFALL_PT_dynamic"

    def draw(self, context: bpy.types.Context) -> None:
        for index, push in enumerate(character(context)[1].walk_pushes):
            row = self.layout.row(align=True)
            row.prop(push, "frame")
            row.prop(push, "speed_m_s")
            row.operator("footfall.remove_push", text="", icon="X").index = index
        self.layout.operator("footfall.add_push", icon="ADD")


class FOOTFALL_PT_tune(BipedPanel):
    bl_label = "Tune"
    bl_parent_id = "FOOTFALL_PT_dynamic"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, character(context)[1]
        column = split_column(layout)
        for key in WANTED:
            column.prop(settings, f"walk_{key}")
        layout.operator("footfall.tune_dynamic_walk", icon="MODIFIER")
        if found := tuned(settings):
            icon = "CHECKMARK" if found["reached"] else "ERROR"
            paragraph(layout.box(), context, found["summary"], icon)


CLASSES = (FOOTFALL_PT_dynamic, FOOTFALL_PT_pushes, FOOTFALL_PT_tune)
