"""Generate Gait, and Regenerate Range."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import bpy
from bpy.props import BoolProperty, IntVectorProperty

from .. import api
from ..api.gait import GaitResult, generate_gait_steps
from ..scene.ownership import gait_player
from . import layout
from .base import EditingOperator, Outcome, SteppedOperator, refuse
from .cast import active_character, picked
from .live import gait as live
from .passed import AS_TEXT, as_passed, motion_properties, passed_options
from .properties import (
    KEYWORDS,
    gait_items,
    read_options,
    without,
    write_options,
)
from .settings import kind_of, panel_keywords, remember, settings_of, stored_keywords
from .stepless import require_footsteps

RANGE = ("only_frames",)  # from the panel, this is for Regenerate Range


def _gaits(properties: Any, context: bpy.types.Context | None) -> Any:
    # A script may name any gait, and then hears from the api why it does not fit.
    by_hand = context and properties.from_panel
    return gait_items(kind_of(active_character(context)) if by_hand else None)


class GaitOperator(SteppedOperator, EditingOperator):
    progress_label = "Generating"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        animation = active_character(context).animation_data
        cls.poll_message_set("Leave the NLA's Tweak Mode first")
        return not (animation and animation.use_tweak_mode)

    def conclude(self, armature: bpy.types.Object, result: GaitResult, *, from_panel: bool) -> None:
        settings = settings_of(armature)
        remember(settings, result, natural=from_panel)
        if from_panel or settings.live:
            live.accept(armature)
        for warning in result.warnings:
            self.report({"WARNING"}, warning.message)


class FOOTFALL_OT_generate_gait(GaitOperator):
    """Key the character's walk, trot or other gait, with its feet planted"""

    bl_idname = "footfall.generate_gait"
    bl_label = "Generate Gait"
    bl_options = {"REGISTER", "UNDO"}

    from_panel: BoolProperty(
        description="Keep the panel's settings in step with the redo panel",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        armature = active_character(context)
        try:
            kind, settings = api.map_rig(armature).kind, settings_of(armature)
        except api.FootfallError as error:
            return refuse(self, error)
        # A caller that names any property is a script, and gets nothing from the panel.
        if not any(map(self.properties.is_property_set, (*KEYWORDS, *AS_TEXT))):
            self.from_panel = True
            write_options(self, without(read_options(settings, kind), RANGE), kind)
        return super().invoke(context, event)

    def work(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        given = self.properties
        kind, settings = api.map_rig(armature).kind, settings_of(armature)
        options = passed_options(given, kind)
        keywords = (
            panel_keywords(settings, options) if self.from_panel else as_passed(given, options)
        )

        result = yield from generate_gait_steps(armature, **keywords)

        if self.from_panel:
            write_options(settings, {k: v for k, v in options.items() if k not in RANGE}, kind)
            if options["speed"] is None:
                given.speed = result.speed_m_s
        self.conclude(armature, result, from_panel=self.from_panel)

    def draw(self, context: bpy.types.Context) -> None:
        armature = active_character(context)
        objects = picked(armature.footfall) if armature and self.from_panel else {}
        form = layout.Form(self.properties, kind_of(armature) or "quadruped", objects.get("path"))
        layout.draw_gait(self.layout, form)
        for title, draw in {"Direct": layout.draw_direction, **layout.SECTIONS}.items():
            header, body = self.layout.panel(f"footfall_redo_{title}", default_closed=True)
            header.label(text=title)
            if body:
                draw(body, form)


FOOTFALL_OT_generate_gait.__annotations__ |= motion_properties(_gaits)


class FOOTFALL_OT_regenerate_range(GaitOperator):
    """Generate these frames again from the panel's settings, and keep every key outside them"""

    bl_idname = "footfall.regenerate_range"
    bl_label = "Regenerate Range"
    bl_options = {"REGISTER", "UNDO"}

    frames: IntVectorProperty(
        name="Frames",
        description="First and last frame; the panel's range if not given",
        size=2,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Generate the whole gait first")
        return gait_player(active_character(context)) is not None

    def work(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        settings = settings_of(armature)
        if not self.properties.is_property_set("frames"):
            self.frames = settings.only_frames
        require_footsteps(armature, (self.frames[0], self.frames[1]))
        keywords = stored_keywords(armature)
        keywords.update(only_frames=tuple(self.frames), clean_error_m=None)

        result = yield from generate_gait_steps(armature, **keywords)

        settings.only_frames = self.frames
        self.conclude(armature, result, from_panel=True)
