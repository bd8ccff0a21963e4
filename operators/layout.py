"""How Generate Gait's controls are laid out, alike in the sidebar and in the redo panel."""

from __future__ import annotations

from typing import Any

from bpy.types import UILayout

from ..cpg.gaits import has_lead
from ..rigs.rig_map import LEGS

LEG_NAMES = {
    "LF": "Left Fore",
    "RF": "Right Fore",
    "LH": "Left Hind",
    "RH": "Right Hind",
    "L": "Left",
    "R": "Right",
}


def split_column(layout: UILayout, *, active: bool = True, align: bool = False) -> UILayout:
    column = layout.column(align=align)
    column.use_property_split, column.use_property_decorate = True, False
    column.active = active
    return column


def _switched(layout: UILayout, values: Any, key: str, label: str, shown: str = "") -> None:
    """A value with a checkbox before it, greyed while Footfall chooses it."""
    row = layout.row(align=True, heading=label)
    row.prop(values, f"use_{key}", text="")
    field = row.row(align=True)
    field.active = getattr(values, f"use_{key}")
    field.prop(values, shown or key, text="")


def draw_gait(layout: UILayout, values: Any, kind: str) -> None:
    column = split_column(layout)
    column.prop(values, "gait")
    _switched(column, values, "speed", "Speed (m/s)")
    if kind == "quadruped":
        split_column(column, active=has_lead(values.gait)).prop(values, "lead")
    output = column.column(heading="Output", align=True)
    output.prop(values, "in_place")
    output.prop(values, "loop")


def draw_style(layout: UILayout, values: Any, kind: str) -> None:
    body = ("crouch", "bounce", "spine", "head", *(("tail",) if kind == "quadruped" else ()))
    for keys in (("stride_length", "step_height", "stance_width"), body):
        column = split_column(layout, align=True)
        for key in keys:
            column.prop(values, key)
    column = split_column(layout, align=True)
    column.prop(values, "variation")
    split_column(column, active=values.variation > 0, align=True).prop(values, "seed")


def draw_frames(layout: UILayout, values: Any) -> None:
    layout.prop(values, "use_frames")
    frames = split_column(layout, active=values.use_frames, align=True)
    frames.prop(values, "frames", index=0, text="Start")
    frames.prop(values, "frames", index=1, text="End")


def draw_keys(layout: UILayout, values: Any, kind: str) -> None:
    column = split_column(layout)
    draw_frames(column, values)
    column.prop(values, "keys_per_frame")
    _switched(column, values, "clean_error_m", "Clean (mm)", shown="clean_error_mm")
    column.prop(values, "new_action")


def draw_advanced(layout: UILayout, values: Any, kind: str) -> None:
    column = split_column(layout)
    column.prop(values, "use_phase_offsets", text="Phase Offsets")
    offsets = split_column(column, active=values.use_phase_offsets, align=True)
    for index, leg in enumerate(LEGS[kind]):
        offsets.prop(values, "phase_offsets", index=index, text=LEG_NAMES[leg], slider=True)
    _switched(column, values, "duty", "Duty")
    column.prop(values, "coupling")


SECTIONS = {"Style": draw_style, "Keyframes": draw_keys, "Advanced": draw_advanced}
