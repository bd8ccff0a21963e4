"""Generate Gait."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import bpy
from bpy.props import BoolProperty

from .. import api
from ..api.gait import generate_gait_steps
from . import layout
from .base import Outcome, SteppedOperator, active_armature, refuse
from .properties import KEYWORDS, OPTIONAL, gait_items, gait_properties, read_options, write_options
from .settings import kind_of, remember, settings_of


def _gaits(properties: Any, context: bpy.types.Context | None) -> Any:
    # A script may name any gait, and then hears from the api why it does not fit.
    by_hand = context and properties.from_panel
    return gait_items(kind_of(active_armature(context)) if by_hand else None)


class FOOTFALL_OT_generate_gait(SteppedOperator):
    """Key the character's walk, trot or other gait, with its feet planted"""

    bl_idname = "footfall.generate_gait"
    bl_label = "Generate Gait"
    bl_options = {"REGISTER", "UNDO"}
    progress_label = "Generating"

    from_panel: BoolProperty(
        description="Keep the panel's settings in step with the redo panel",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        armature = active_armature(context)
        if not armature.is_editable:
            cls.poll_message_set("Make a library override of this linked character first")
        elif armature.animation_data and armature.animation_data.use_tweak_mode:
            cls.poll_message_set("Leave the NLA's Tweak Mode first")
        else:
            return True
        return False

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        armature = active_armature(context)
        try:
            kind, settings = api.map_rig(armature).kind, settings_of(armature)
        except api.FootfallError as error:
            return refuse(self, error)
        # A caller that names any property is a script, and gets nothing from the panel.
        if not any(map(self.properties.is_property_set, KEYWORDS)):
            self.from_panel = True
            write_options(self, read_options(settings, kind), kind)
        return super().invoke(context, event)

    def steps(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        given = self.properties
        for key in OPTIONAL:  # passing `speed` is enough, without `use_speed`
            if not given.is_property_set(f"use_{key}"):
                setattr(given, f"use_{key}", given.is_property_set(key))
        kind, settings = api.map_rig(armature).kind, settings_of(armature)
        options = read_options(given, kind)

        result = yield from generate_gait_steps(armature, **options)

        remember(settings, result)
        if self.from_panel:
            write_options(settings, options, kind)
            if options["speed"] is None:  # the greyed field shows the natural speed
                settings.speed = given.speed = result.speed_m_s
        for warning in result.warnings:
            self.report({"WARNING"}, warning.message)

    def draw(self, context: bpy.types.Context) -> None:
        kind = kind_of(active_armature(context)) or "quadruped"
        layout.draw_gait(self.layout, self.properties, kind)
        for title, draw in layout.SECTIONS.items():
            header, body = self.layout.panel(f"footfall_redo_{title}", default_closed=True)
            header.label(text=title)
            if body:
                draw(body, self.properties, kind)


FOOTFALL_OT_generate_gait.__annotations__ |= gait_properties(
    _gaits, clamp=False, extra=lambda _key: {"options": {"SKIP_SAVE"}}
)
