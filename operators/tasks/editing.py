"""Add, remove and move commands, and copy them to a text block."""

from __future__ import annotations

import bpy
from bpy.props import IntProperty

from ...errors import FootfallError
from ...tasks.language.script import MOST_LINES
from ..base import EditingOperator
from ..cast import active_character
from ..settings import VERSION, settings_of
from .script import list_script

LINKED = "That command is in the linked file. Copy the list to a text block, and edit that."


class RowOperator(EditingOperator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        settings = active_character(context).footfall
        cls.poll_message_set("Add a command first")
        return settings.task_row < len(settings.task_rows)


class FOOTFALL_OT_add_task(EditingOperator):
    """Add a command to the end of the list"""

    bl_idname = "footfall.add_task"
    bl_label = "Add Command"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, armature: bpy.types.Object) -> None:
        settings = settings_of(armature)
        if len(settings.task_rows) >= MOST_LINES:
            raise FootfallError(f"There can be only {MOST_LINES:,} commands. Remove one.")
        settings.task_rows.add().at_frame = bpy.context.scene.frame_current
        settings.task_row, settings.version = len(settings.task_rows) - 1, VERSION


class FOOTFALL_OT_remove_task(RowOperator):
    """Take the chosen command away"""

    bl_idname = "footfall.remove_task"
    bl_label = "Remove Command"

    def run(self, armature: bpy.types.Object) -> None:
        settings = settings_of(armature)
        try:
            settings.task_rows.remove(settings.task_row)
        except TypeError:
            raise FootfallError(LINKED) from None
        settings.task_row = min(settings.task_row, len(settings.task_rows) - 1)


class FOOTFALL_OT_move_task(RowOperator):
    """Move the chosen command up or down the list"""

    bl_idname = "footfall.move_task"
    bl_label = "Move Command"

    by: IntProperty(
        name="By", description="How many rows down; below 0 is up", default=1, options={"SKIP_SAVE"}
    )

    def run(self, armature: bpy.types.Object) -> None:
        settings = settings_of(armature)
        place = min(max(settings.task_row + self.by, 0), len(settings.task_rows) - 1)
        try:
            settings.task_rows.move(settings.task_row, place)
        except TypeError:
            raise FootfallError(LINKED) from None
        settings.task_row = place


class FOOTFALL_OT_copy_tasks(RowOperator):
    """Write the list into a new text block, and take the commands from there"""

    bl_idname = "footfall.copy_tasks"
    bl_label = "Copy to Text"

    def run(self, armature: bpy.types.Object) -> None:
        settings = settings_of(armature)
        script = list_script(settings)
        settings.task_text = bpy.data.texts.new(f"{armature.name} Tasks")
        settings.task_text.from_string(script)
        settings.task_source = "TEXT"
        self.report({"INFO"}, f"Edit '{settings.task_text.name}' in the Text Editor")


CLASSES = (
    FOOTFALL_OT_add_task,
    FOOTFALL_OT_remove_task,
    FOOTFALL_OT_move_task,
    FOOTFALL_OT_copy_tasks,
)
