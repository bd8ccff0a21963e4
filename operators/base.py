"""What the operators share: finding the character, reporting bad input, progress and Esc."""

from __future__ import annotations

import time
from collections.abc import Generator
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty

from ..errors import FootfallError
from ..progress import finish
from .cast import active_character, armature_of

Outcome = set[str]

PATIENCE_S = 0.5  # work that is over sooner never goes modal
SLICE_S = (0.1, 1.0)  # the least and most work between two chances to press Esc


def active_armature(context: bpy.types.Context) -> bpy.types.Object:
    """The active armature, or the one that the active mesh belongs to, or else None."""
    return armature_of(context.active_object)


def refuse(operator: bpy.types.Operator, error: FootfallError) -> Outcome:
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


class ArmatureOperator(bpy.types.Operator):
    """Works on the active character."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = active_character(context)
        if armature is None:
            cls.poll_message_set("Select a character's armature or mesh, or its guide")
        elif context.mode.startswith("EDIT") and active_armature(context) == armature:
            cls.poll_message_set("Leave Edit Mode first")
        else:
            return True
        return False

    def subject(self, context: bpy.types.Context) -> Any:
        return active_character(context)

    def execute(self, context: bpy.types.Context) -> Outcome:
        try:
            self.run(self.subject(context))
        except FootfallError as error:
            return refuse(self, error)
        return {"FINISHED"}

    def run(self, armature: bpy.types.Object) -> None:
        raise NotImplementedError


class EditingOperator(ArmatureOperator):
    """Changes the active character or its settings."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Make a library override of this linked character first")
        return active_character(context).is_editable


class SteppedOperator(ArmatureOperator):
    """Runs `work`: straight through for a script, and with progress and Esc from a button."""

    progress_label: ClassVar[str]
    _paused_at: float

    def work(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        raise NotImplementedError

    def run(self, armature: bpy.types.Object) -> None:
        finish(self.work(armature))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self._steps, self._timer = self.work(self.subject(context)), None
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
        if event.type != "TIMER":  # swallowed, so that nothing edits the scene under the work
            return {"RUNNING_MODAL"}
        # A heavy scene redraws slowly, and must not spend most of the wait on that.
        redraw_s = time.monotonic() - self._paused_at
        return self._advance(context, min(max(3 * redraw_s, SLICE_S[0]), SLICE_S[1]))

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
                    running, self._paused_at = True, time.monotonic()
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
            header.layout.label(text="Esc to cancel")

        context.workspace.status_text_set(draw)


class PanelOperator(SteppedOperator):
    """From a button, it takes the character's settings in place of the properties in `passed`."""

    passed: ClassVar[tuple[str, ...]]

    from_panel: BoolProperty(
        description="Take everything from the character's settings", options={"HIDDEN", "SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        # A caller that names any property is a script, and gets nothing from the panel.
        if not any(map(self.properties.is_property_set, self.passed)):
            self.from_panel = True
        return super().invoke(context, event)
