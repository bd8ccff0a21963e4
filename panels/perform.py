"""The Perform panel."""

from __future__ import annotations

import bpy

from ..operators.perform import live
from ..operators.perform.run import Run
from ..touch.link import LOOPBACK
from .base import CharacterPanel, character, paragraph

KEYS_HELP = "F and J are the left and right foot. Shift is firm, Ctrl light. Enter keys the take."
LOCAL_ONLY = "Only this computer can open the page. For a phone, tick Local Network."


class FOOTFALL_PT_perform(CharacterPanel):
    bl_label = "Perform"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(live.running()) or (super().poll(context) and character(context)[2] == "biped")

    def draw(self, context: bpy.types.Context) -> None:
        layout, run = self.layout, live.last_run()
        if run and run.ended is None:
            _draw_run(layout, context, run)
        else:
            _draw_start(layout, context)
        if run and (fault := run.failure or run.ended or run.studio.trouble):
            paragraph(layout, context, fault, "ERROR")
        row = layout.row(align=True)
        row.operator("footfall.finger_walk", text="Import", icon="IMPORT")
        row.operator("footfall.save_recording", text="Save", icon="EXPORT")


def _draw_start(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    link, button = context.window_manager.footfall_link, layout.row()
    button.scale_y = 1.4
    perform = button.operator("footfall.perform", icon="REC")
    perform.network, perform.address = link.network, link.address if link.network else ""
    layout.prop(link, "network")
    if not link.network:
        paragraph(layout, context, LOCAL_ONLY, "INFO")
    elif not bpy.app.online_access:
        paragraph(layout, context, "This needs Allow Online Access.", "INTERNET_OFFLINE")
        layout.operator("screen.userpref_show", text="Preferences").section = "SYSTEM"
    else:
        layout.prop(link, "address", text="")


def _draw_run(layout: bpy.types.UILayout, context: bpy.types.Context, run: Run) -> None:
    button = layout.row()
    button.scale_y = 1.4
    button.operator("footfall.stop_performing", text="Stop (Esc)", icon="CANCEL", depress=True)
    if run.host != LOOPBACK:  # no phone could reach the other
        layout.template_icon(icon_value=run.code_icon, scale=9)
    layout.operator("wm.url_open", text="Open in Browser", icon="URL").url = run.link.url
    paragraph(layout.box(), context, run.status, "MOD_DYNAMICPAINT")
    paragraph(layout, context, KEYS_HELP, "EVENT_F")
