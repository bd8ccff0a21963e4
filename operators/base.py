"""What the operators share: finding the character, reporting bad input, progress and Esc."""

from __future__ import annotations

import time
from collections.abc import Generator
from typing import Any, ClassVar

import bpy

from ..api.frames import finish
from ..errors import FootfallError

# Blender's stubs spell out each method's set of literals; this stands for all of them.
Outcome = set[Any]

PATIENCE_S = 0.5  # work that is over sooner never goes modal
SLICE_S = 0.05


def active_armature(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active armature, or the one that the active mesh belongs to."""
    obj = context.active_object
    for candidate in (obj, obj.find_armature(), obj.parent) if obj else ():
        if candidate and candidate.type == "ARMATURE":
            return candidate
    return None


def refuse(operator: bpy.types.Operator, error: FootfallError) -> Outcome:
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


class ArmatureOperator(bpy.types.Operator):
    """Works on the active character."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if active_armature(context) is None:
            cls.poll_message_set("Select a character's armature or mesh")
        elif context.mode.startswith("EDIT"):
            cls.poll_message_set("Leave Edit Mode first")
        else:
            return True
        return False

    def execute(self, context: bpy.types.Context) -> Outcome:
        armature = active_armature(context)
        assert armature
        try:
            self.run(armature)
        except FootfallError as error:
            return refuse(self, error)
        return {"FINISHED"}

    def run(self, armature: bpy.types.Object) -> None:
        raise NotImplementedError


class SteppedOperator(ArmatureOperator):
    """Runs `steps`: straight through for a script, and with progress and Esc from a button."""

    progress_label: ClassVar[str]

    def steps(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        raise NotImplementedError

    def run(self, armature: bpy.types.Object) -> None:
        finish(self.steps(armature))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        armature = active_armature(context)
        assert armature
        self._steps, self._timer = self.steps(armature), None
        outcome = self._advance(context, PATIENCE_S)
        if outcome == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
            context.window.cursor_modal_set("WAIT")
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, f"{self.bl_label} cancelled")
            return {"CANCELLED"}
        # Other events are swallowed, so that nothing edits the scene under the work.
        return self._advance(context, SLICE_S) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._steps.close()
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)
        for area in context.screen.areas:
            area.tag_redraw()

    def _advance(self, context: bpy.types.Context, seconds: float) -> Outcome:
        deadline, running = time.monotonic() + seconds, False
        try:
            for fraction in self._steps:
                if time.monotonic() > deadline:
                    running = True
                    self._show_progress(context, fraction)
                    return {"RUNNING_MODAL"}
        except FootfallError as error:
            return refuse(self, error)
        finally:
            if not running:
                self.cancel(context)
        return {"FINISHED"}

    def _show_progress(self, context: bpy.types.Context, fraction: float) -> None:
        text = f"{self.progress_label} {fraction:.0%}"

        def draw(header: Any, _context: bpy.types.Context) -> None:
            bar = header.layout.row()
            bar.ui_units_x = 12
            bar.progress(factor=fraction, text=text)
            header.layout.label(text="Cancel", icon="EVENT_ESC")

        context.workspace.status_text_set(draw)
