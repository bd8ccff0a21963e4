"""The Direct sub-panel: the guide, the ground, jumps, footprints and Regenerate Range."""

from __future__ import annotations

from typing import Any

import bpy

from ..operators.cast import ground_field, is_deleted, picked
from ..operators.footprints import draw_footprints
from ..operators.layout import control, draw_direction, draw_span, labelled, split_column
from ..scene.guide import HEIGHT_KEY, jump_guide
from .base import CharacterPanel, character, form_of, paragraph


class FOOTFALL_PT_direct(CharacterPanel):
    bl_label = "Direct"
    bl_parent_id = "FOOTFALL_PT_gait"

    def draw(self, context: bpy.types.Context) -> None:
        form, column = form_of(context), split_column(self.layout)
        settings = form.values

        _picker(column, context, settings, "path", "CURVE_DATA")
        if form.guide is None:
            labelled(column, "").operator("footfall.add_guide", icon="ADD")
        row = _picker(column, context, settings, ground_field(settings))
        row.prop(settings, "ground_type", text="", icon_only=True)
        _picker(column, context, settings, "look_at")
        if picked(settings)["look_at"] or form.holds("look"):
            control(column, form, "look")

        column.separator()
        draw_direction(column, form)

        column.separator()
        row = labelled(column, "")
        row.active = form.guide is not None
        row.operator_menu_enum("footfall.add_jump", "at", icon="IPO_BOUNCE")
        marker = context.active_object
        if jump_guide(marker) and HEIGHT_KEY in marker:
            column.prop(marker, f'["{HEIGHT_KEY}"]', text="Least Rise (m)")


def _picker(
    layout: bpy.types.UILayout,
    context: bpy.types.Context,
    settings: Any,
    key: str,
    icon: str = "NONE",
) -> bpy.types.UILayout:
    row, data = labelled(layout, settings.bl_rna.properties[key].name), getattr(settings, key)
    row.alert = is_deleted(data)
    row.prop(settings, key, text="", icon=icon)
    if row.alert:
        paragraph(layout, context, f"'{data.name}' was deleted, and is not used.", "ERROR")
    return row


class DirectSection(CharacterPanel):
    bl_parent_id = "FOOTFALL_PT_direct"
    bl_options = {"DEFAULT_CLOSED"}


class FOOTFALL_PT_footprints(DirectSection):
    bl_label = "Footprints"

    def draw(self, context: bpy.types.Context) -> None:
        draw_footprints(self.layout, context)


class FOOTFALL_PT_range(DirectSection):
    bl_label = "Range"

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = character(context)[1], split_column(self.layout)
        draw_span(column.column(align=True), settings, "only_frames")
        split_column(column, active=settings.live).prop(settings, "use_only_frames")
        self.layout.operator("footfall.regenerate_range", icon="PREVIEW_RANGE")
