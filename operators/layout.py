"""How Generate Gait's controls are laid out, alike in the sidebar and in the redo panel."""

from __future__ import annotations

from typing import Any, NamedTuple

from bpy.types import Object, UILayout

from ..cpg.gaits import LIMP, has_lead
from ..rigs.rig_map import LEGS
from ..scene import guide as guides
from .properties import OPTIONAL

SPLIT = 0.4  # the label's share of a row, as Blender has it
MOVE_ICON = "CON_FOLLOWPATH"
LEG_NAMES = {
    "LF": "Left Fore",
    "RF": "Right Fore",
    "LH": "Left Hind",
    "RH": "Right Hind",
    "L": "Left",
    "R": "Right",
}


class Form(NamedTuple):
    values: Any  # an armature's settings, or the operator's properties
    kind: str
    guide: Object | None = None
    in_sidebar: bool = False  # the redo panel can change nothing but the operator's properties

    def holds(self, key: str) -> bool:
        return self.guide is not None and guides.property_name(key) in self.guide


def split_column(layout: UILayout, *, active: bool = True, align: bool = False) -> UILayout:
    column = layout.column(align=align)
    column.use_property_split, column.use_property_decorate = True, False
    column.active = active
    return column


def switched(layout: UILayout, values: Any, key: str, label: str, shown: str = "") -> None:
    """A value with a checkbox before it, greyed while Footfall chooses it."""
    row = layout.row(align=True, heading=label)
    row.prop(values, f"use_{key}", text="")
    field = row.row(align=True)
    field.active = getattr(values, f"use_{key}")
    field.prop(values, shown or key, text="")


def labelled(layout: UILayout, label: str) -> UILayout:
    """The right-hand part of a split row, for fields and buttons side by side."""
    split = layout.split(factor=SPLIT, align=True)
    split.use_property_split = False
    name = split.row()
    name.alignment = "RIGHT"
    name.label(text=label)
    return split.row(align=True)


def control(layout: UILayout, form: Form, key: str) -> None:
    """One that a guide may hold: the guide's own property if it does, else the character's."""
    rna = form.values.bl_rna.properties[key]
    row = labelled(layout, rna.name)
    blank = " " if rna.type == "BOOLEAN" else ""  # a bare checkbox would not fill its row
    if form.holds(key) and not form.in_sidebar:
        row.active = False
        row.label(text="On the guide")
    elif form.holds(key):
        path = guides.data_path(key)
        row.prop(form.guide, path, text=blank, slider=rna.subtype == "FACTOR")
        row.operator("footfall.take_from_guide", text="", icon="X").key = key
        row.prop_decorator(form.guide, path)
    else:
        field = row.row(align=True)
        if key in OPTIONAL:
            field.prop(form.values, f"use_{key}", text="")
            field = field.row(align=True)
            field.active = getattr(form.values, f"use_{key}")
        field.prop(form.values, key, text=blank)
        if form.guide and form.in_sidebar:
            row.operator("footfall.move_to_guide", text="", icon=MOVE_ICON, emboss=False).key = key


def draw_gait(layout: UILayout, form: Form) -> None:
    column, values = split_column(layout), form.values
    control(column, form, "gait")
    control(column, form, "speed")
    if form.kind == "quadruped":
        matters = form.holds("gait") or has_lead(values.gait)
        control(split_column(column, active=matters), form, "lead")
    else:
        if form.holds("gait") or form.holds("limp") or values.gait == LIMP:
            control(column, form, "limp")
        column.prop(values, "strike")
    output = column.column(heading="Output", align=True)
    output.prop(values, "in_place")
    output.prop(values, "loop")


def draw_direction(layout: UILayout, form: Form) -> None:
    column = split_column(layout)
    ends = column.column(align=True)
    ends.prop(form.values, "start")
    ends.prop(form.values, "end")
    may_arrive = bool(form.guide) or not form.in_sidebar
    switched(split_column(column, active=may_arrive), form.values, "arrive", "Arrive")
    control(column, form, "facing")
    control(column, form, "freeze")


def draw_style(layout: UILayout, form: Form) -> None:
    body = ("crouch", "bounce", "spine", "head", *(("tail",) if form.kind == "quadruped" else ()))
    for keys in (("stride_length", "step_height", "stance_width"), body, ("lean", "idle")):
        column = split_column(layout, align=True)
        for key in keys:
            control(column, form, key)
    column = split_column(layout, align=True)
    control(column, form, "variation")
    varies = form.holds("variation") or form.values.variation > 0
    split_column(column, active=varies, align=True).prop(form.values, "seed")


def draw_frames(layout: UILayout, values: Any) -> None:
    layout.prop(values, "use_frames")
    draw_span(split_column(layout, active=values.use_frames, align=True), values, "frames")


def draw_span(layout: UILayout, values: Any, key: str) -> None:
    layout.prop(values, key, index=0, text="Start")
    layout.prop(values, key, index=1, text="End")


def draw_keys(layout: UILayout, form: Form) -> None:
    column, values = split_column(layout), form.values
    draw_frames(column, values)
    column.prop(values, "keys_per_frame")
    switched(column, values, "clean_error_m", "Clean (mm)", shown="clean_error_mm")
    column.prop(values, "new_action")


def draw_advanced(layout: UILayout, form: Form) -> None:
    column, values = split_column(layout), form.values
    column.prop(values, "use_phase_offsets", text="Phase Offsets")
    offsets = split_column(column, active=values.use_phase_offsets, align=True)
    for index, leg in enumerate(LEGS[form.kind]):
        offsets.prop(values, "phase_offsets", index=index, text=LEG_NAMES[leg], slider=True)
    control(column, form, "duty")
    control(column, form, "coupling")


SECTIONS = {"Style": draw_style, "Keyframes": draw_keys, "Advanced": draw_advanced}
