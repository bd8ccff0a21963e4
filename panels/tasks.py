"""The Tasks panel: the commands, their timing, and the plan that they led to."""

from __future__ import annotations

from typing import Any

import bpy

from ..errors import FootfallError
from ..operators.layout import split_column, switched
from ..operators.tasks.run import last_run
from ..operators.tasks.script import WITH_TARGET, is_timed_otherwise, relations_of, row_text, takes
from ..tasks.language.verbs import OVERLAPPING
from .base import CharacterPanel, character, paragraph

MOST_WARNINGS = 10


def chosen_row(settings: Any) -> Any:
    is_listed = settings.task_source == "LIST" and settings.task_row < len(settings.task_rows)
    return settings.task_rows[settings.task_row] if is_listed else None


class FOOTFALL_UL_tasks(bpy.types.UIList):
    def draw_item(
        self,
        _context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _settings: Any,
        row: Any,
        _icon: int,
        _active: Any,
        _active_name: str,
        index: int,
    ) -> None:
        numbered = layout.split(factor=0.12)
        numbered.label(text=str(index + 1))  # which is also where to click to choose it
        fields = numbered.split(factor=0.42, align=True)
        fields.prop(row, "verb", text="")
        if row.verb in WITH_TARGET:
            fields.prop(row, "target", text="")
        elif row.verb == "say":
            fields.prop(row, "text", text="")
        elif row.verb == "wait" and not is_timed_otherwise(row):
            fields.prop(row, "seconds", text="")

    def draw_filter(self, _context: bpy.types.Context, _layout: bpy.types.UILayout) -> None:
        """Their order is their meaning, so there is no sorting."""


class FOOTFALL_UL_plan(bpy.types.UIList):
    def draw_item(
        self,
        _context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _settings: Any,
        step: Any,
        _icon: int,
        _active: Any,
        _active_name: str,
        _index: int,
    ) -> None:
        split = layout.split(factor=0.8)
        split.active = not step.implied
        split.label(
            text=step.name, icon="MARKER" if step.implied else "MARKER_HLT", translate=False
        )
        frame = split.row()
        frame.alignment = "RIGHT"
        frame.label(text=str(step.frame))


class FOOTFALL_PT_tasks(CharacterPanel):
    bl_label = "Tasks"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, character(context)[1]
        button = layout.row()
        button.scale_y = 1.4
        button.operator("footfall.run_tasks", icon="PLAY")
        layout.row().prop(settings, "task_source", expand=True)
        if settings.task_source == "TEXT":
            layout.template_ID(settings, "task_text", new="text.new", open="text.open")
            return
        listed = layout.row()
        listed.template_list("FOOTFALL_UL_tasks", "", settings, "task_rows", settings, "task_row")
        buttons = listed.column(align=True)
        buttons.operator("footfall.add_task", text="", icon="ADD")
        buttons.operator("footfall.remove_task", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("footfall.move_task", text="", icon="TRIA_UP").by = -1
        buttons.operator("footfall.move_task", text="", icon="TRIA_DOWN").by = 1
        buttons.separator()
        buttons.operator("footfall.copy_tasks", text="", icon="TEXT")
        if row := chosen_row(settings):
            _draw_fields(layout, row)
            try:
                paragraph(layout, context, row_text(row), "TEXT")
            except FootfallError as error:
                paragraph(layout, context, str(error), "ERROR")


def _draw_fields(layout: bpy.types.UILayout, row: Any) -> None:
    """Those that do not fit in the list."""
    column = split_column(layout)
    own = {"go": "gait", "pick": "part", "say": "cues", "place": "relation_count"}
    if row.verb in own:
        column.prop(row, own[row.verb])
    if row.verb == "put":
        split_column(column, active=not row.on_floor).prop(row, "onto")
        column.prop(row, "on_floor")
    for relation in relations_of(row) if row.verb == "place" else ():
        group = split_column(layout, align=True)
        for field in ("part", "kind", "other", "other_part"):
            group.prop(relation, field)
    if takes(row, "source"):
        split_column(layout).prop(row, "source")


class FOOTFALL_PT_task_timing(CharacterPanel):
    bl_label = "Timing"
    bl_parent_id = "FOOTFALL_PT_tasks"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and chosen_row(character(context)[1]) is not None

    def draw(self, context: bpy.types.Context) -> None:
        row, column = chosen_row(character(context)[1]), split_column(self.layout)
        if row.verb in OVERLAPPING:
            column.prop(row, "overlaps")
        switched(column, row, "at_frame", "At Frame")
        if row.verb != "wait" and not is_timed_otherwise(row):
            switched(column, row, "seconds", "Duration")
        for word in ("when", "until") if takes(row, "until") else ("when",):
            column.prop(row, f"{word}_who")
            if getattr(row, f"{word}_who"):
                column.prop(row, f"{word}_where")


class FOOTFALL_PT_plan(CharacterPanel):
    bl_label = "Plan"
    bl_parent_id = "FOOTFALL_PT_tasks"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(last_run(character(context)[0]))

    def draw(self, context: bpy.types.Context) -> None:
        layout, (armature, settings, _) = self.layout, character(context)
        layout.template_list("FOOTFALL_UL_plan", "", settings, "task_plan", settings, "task_step")
        warnings = last_run(armature)["warnings"]
        for warning in warnings[:MOST_WARNINGS]:
            paragraph(layout, context, warning, "ERROR")
        if len(warnings) > MOST_WARNINGS:
            layout.label(text=f"{len(warnings) - MOST_WARNINGS:,} more are in the Info editor")


CLASSES = (
    FOOTFALL_UL_tasks,
    FOOTFALL_UL_plan,
    FOOTFALL_PT_tasks,
    FOOTFALL_PT_task_timing,
    FOOTFALL_PT_plan,
)
