"""The TCB Key panel of the Graph Editor, and the TCB menu."""

from __future__ import annotations

from typing import Any

import bpy

from ..api.tcb import PARAMETERS
from ..curves.tcb import PRESETS
from ..operators.layout import split_column
from ..operators.tcb_sliders import active_key
from .base import SidebarPanel, paragraph


def draw_key_menu(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator("footfall.set_tcb")
    menu.layout.menu("FOOTFALL_MT_tcb")


def _preset(layout: bpy.types.UILayout, name: str) -> None:
    layout.operator("footfall.set_tcb", text=name.replace("_", " ").title()).preset = name


class FOOTFALL_MT_tcb(bpy.types.Menu):
    bl_label = "TCB"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        for name in (*PRESETS, "keep_shape"):
            _preset(layout, name)
        layout.separator()
        for name in PARAMETERS:
            layout.operator("footfall.tweak_tcb", text=f"Tweak {name.title()}").parameter = name
        layout.separator()
        layout.operator("footfall.clear_tcb")


class FOOTFALL_PT_tcb(SidebarPanel):
    bl_space_type = "GRAPH_EDITOR"
    bl_label = "TCB Key"

    def draw(self, context: bpy.types.Context) -> None:
        layout, key = self.layout, active_key(context)
        if key is None:
            paragraph(layout, context, "Select a key.", "INFO")
            return
        convention = "FBX" if key.fbx else "Kochanek-Bartels"
        kind = ("Custom" if key.custom else convention) if key.is_tcb else "Ordinary key"
        layout.label(text=f"Frame {key.frame:g}: {kind}", icon="KEYFRAME_HLT", translate=False)
        if key.is_tcb:
            sliders = split_column(layout, align=True)
            for name in PARAMETERS:
                sliders.prop(context.scene.footfall_tcb, name)
            if key.custom:
                advice = (
                    "These values only come near its handles, which give way as you change one."
                )
                paragraph(layout.box(), context, advice, "INFO")

        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for name in PRESETS:
            _preset(grid, name)
        row = layout.row(align=True)
        row.operator("footfall.tweak_tcb", text="Tweak")
        if key.is_tcb:
            row.operator("footfall.clear_tcb")
        else:
            _preset(row, "keep_shape")
