"""The Check Motion panel: figures, the footfall diagram and problems."""

from __future__ import annotations

from itertools import pairwise

import bpy

from ..batch.report import diagram_frames, figures, stances, timing
from ..motion.check import MotionReport
from ..operators.check import last_check
from .base import CharacterPanel, character, paragraph, table

SLIVER = 0.015  # of the diagram's width; Blender cannot draw a narrower widget
TRACK_UNITS = 6.5  # just under the track's width in a sidebar of the default size
MOST_PROBLEMS = 6


class FOOTFALL_PT_check(CharacterPanel):
    bl_label = "Motion Check"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator("footfall.check_motion", icon="VIEWZOOM")
        checked = last_check(character(context)[0])
        if checked is None:
            return
        if not checked.current:
            paragraph(layout, context, "The motion has changed since the last check.", "INFO")
            return

        report = checked.report
        for problem in report.problems[:MOST_PROBLEMS]:
            paragraph(layout, context, problem.message, "ERROR")
        if len(report.problems) > MOST_PROBLEMS:
            more = f"{len(report.problems) - MOST_PROBLEMS} more are in the Info editor."
            paragraph(layout, context, more, "BLANK1")
        if not report.problems:
            verdict = "No problems in frames {:g} to {:g}".format(*report.frames)
            paragraph(layout, context, verdict, "CHECKMARK")

        _draw_diagram(layout.box().column(align=True), report)
        table(layout, figures(report))


def _draw_diagram(layout: bpy.types.UILayout, report: MotionReport) -> None:
    def row(left: str, right: str) -> bpy.types.UILayout:
        outer = layout.split(factor=0.13, align=True)
        outer.label(text=left)
        outer.scale_y = 0.8
        inner = outer.split(factor=0.78)
        track = inner.row(align=True)
        inner.label(text=right)
        return track

    row("", "Duty").label(text="Frames {:.0f} to {:.0f}".format(*diagram_frames(report)))
    for leg in report.contacts:
        track = row(leg, timing(report, leg)[0])
        # A row stretches its cells in proportion, with none of the gaps that splits leave.
        for width, down in segments(stances(report, leg)):
            cell = track.row(align=True)
            cell.ui_units_x = width * TRACK_UNITS
            if down:
                cell.progress(factor=1.0, text="")
            else:
                cell.label(text="")
        layout.separator(factor=0.4)


def segments(bars: list[tuple[float, float]]) -> list[tuple[float, bool]]:
    """Cut a track at the ends of its bars: each piece's share of the width, and if it is a bar."""
    edges = [0.0]
    for edge in (edge for bar in bars for edge in bar):
        if edges[-1] + SLIVER <= edge <= 1 - SLIVER:
            edges.append(edge)
    return [
        (end - start, any(a <= (start + end) / 2 < b for a, b in bars))
        for start, end in pairwise([*edges, 1.0])
    ]
