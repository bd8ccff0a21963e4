"""Clean Curves."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.props import BoolProperty

from ..api.clean import clean_together, summary
from ..errors import FootfallError
from ..progress import Work
from . import clean_settings
from .base import Outcome, SteppedOperator, refuse
from .clean_settings import MODE_KEYWORDS, STORED, clean_properties, read_options, settings_of
from .selection import Jobs, animated_object, in_graph_editor, selected_curves


class FOOTFALL_OT_clean_curves(SteppedOperator):
    """Give the object a copy of its action with far fewer keys, within a bound on the error"""

    bl_idname = "footfall.clean_curves"
    bl_label = "Clean Curves"
    bl_options = {"REGISTER", "UNDO"}
    progress_label = "Cleaning"

    from_panel: BoolProperty(
        description="Start from the panel's settings, and keep them in step with the redo panel",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = animated_object(context)
        if context.mode.startswith("EDIT"):
            cls.poll_message_set("Leave Edit Mode first")
        elif in_graph_editor(context) or (obj and obj.animation_data):
            return True
        else:
            cls.poll_message_set("Select an object that has an action")
        return False

    def subject(self, context: bpy.types.Context) -> bpy.types.Context:
        return context

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        named = set(filter(self.properties.is_property_set, STORED))
        # A caller that names any other property is a script, and gets nothing from the panel.
        if named <= {"only_selected"}:
            self.from_panel = True
            try:
                settings = settings_of(context.scene)
            except FootfallError as error:
                return refuse(self, error)
            _copy(settings, self, set(STORED) - named)
        return super().invoke(context, event)

    def work(self, context: bpy.types.Context) -> Work[None]:
        given, settings = self.properties, settings_of(context.scene)
        # Passing `frames` or `key_poses` is enough, without `use_frames` or `mode`.
        if not given.is_property_set("use_frames"):
            given.use_frames = given.is_property_set("frames")
        for mode, key in MODE_KEYWORDS.items():
            if given.is_property_set(key) and not given.is_property_set("mode"):
                given.mode = mode
        options = read_options(given)
        jobs: Jobs = [(animated_object(context), None)]
        if given.only_selected:
            jobs, frames = selected_curves(context)
            options["frames"] = options["frames"] or frames

        results = yield from clean_together(jobs, **options)

        if self.from_panel:
            _copy(given, settings, set(STORED) - {"only_selected"})
        settings.last_result = json.dumps(
            {
                result.action.name: {
                    "rows": summary(result),
                    "warnings": [warning.message for warning in result.warnings],
                }
                for result in results
            }
        )
        for result in results:
            figures = ", ".join(f"{label.lower()} {text}" for label, text in summary(result))
            self.report({"INFO"}, f"{result.action.name}: {figures}")
            for warning in result.warnings:
                self.report({"WARNING"}, warning.message)

    def draw(self, context: bpy.types.Context) -> None:
        clean_settings.draw_clean(self.layout, self.properties)
        header, body = self.layout.panel("footfall_redo_clean", default_closed=True)
        header.label(text="Advanced")
        if body:
            clean_settings.draw_advanced(body, self.properties)


def _copy(source: Any, target: Any, keys: set[str]) -> None:
    for key in keys:
        setattr(target, key, getattr(source, key))


FOOTFALL_OT_clean_curves.__annotations__ |= clean_properties(clamp=False, options={"SKIP_SAVE"})
