"""The walker's state plot, phase portrait and basin of attraction, side by side."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..physics.basin import grid
from ..physics.trace import Trace
from ..rigs.arrays import Bools, Floats
from .axes import BLUE, GREY, INK, ORANGE, Axes, legend
from .canvas import Canvas, shortened

PANEL_PX, HEADER_PX = (540, 500), 52
MARGINS_PX = (62, 52, 24, 66)  # left, bottom, right, top
PLOTTED_STEPS = 7
PALE_BLUE = (0.56, 0.73, 0.93)


def plot_walker(path: Path, title: str, trace: Trace, basins: Mapping[str, Bools]) -> None:
    """`basins` are by name, on `grid`, the larger first."""
    width, height = 3 * PANEL_PX[0], PANEL_PX[1] + HEADER_PX
    canvas = Canvas(width, height)
    canvas.text(shortened(title, 22, width - 48), 24, height - 36, 22, INK)
    _states(canvas, trace)
    _phases(canvas, trace)
    _basins(canvas, basins)
    canvas.save(path)


def _panel(canvas: Canvas, place: int, heading: str, across: str, points: Floats) -> Axes:
    corner, pad = np.array((place * PANEL_PX[0], 0)), 0.04 * np.ptp(points, axis=0) + 1e-4
    low_px, high_px = corner + MARGINS_PX[:2], corner + PANEL_PX - MARGINS_PX[2:]
    axes = Axes(low_px, high_px, points.min(axis=0) - pad, points.max(axis=0) + pad)
    axes.rule(canvas, across)
    canvas.text(heading, low_px[0], high_px[1] + 38, 16, INK)
    return axes


def _states(canvas: Canvas, trace: Trace) -> None:
    early = trace.times_s <= trace.strikes_s[: PLOTTED_STEPS + 1][-1]
    lines = [("Left leg", BLUE, 2.0), ("Right leg", ORANGE, 2.0)]
    series = [*trace.angles_rad.T]
    if trace.firing.any():
        lines.insert(0, ("Oscillator", GREY, 2.0))
        series.insert(0, trace.firing @ (1, -1))
    curves = [np.column_stack([trace.times_s, values])[early] for values in series]
    axes = _panel(canvas, 0, "State plot: angles (rad)", "time (s)", np.concatenate(curves))
    for curve, (_, colour, thickness) in zip(curves, lines, strict=True):
        canvas.line(axes.placed(curve), thickness, colour)
    legend(canvas, axes.low_px[0], axes.high_px[1] + 12, lines)


def _phases(canvas: Canvas, trace: Trace) -> None:
    orbit = np.column_stack([trace.angles_rad[:, 0], trace.rates_rad_s[:, 0]])
    heading = "Phase portrait: the left leg's rate (rad/s)"
    axes = _panel(canvas, 1, heading, "its angle (rad)", orbit)
    # The last stride begins with the jump at its first strike.
    last = orbit[trace.times_s >= trace.strikes_s[-3:][0]]
    canvas.line(axes.placed(orbit), 1.2, GREY)
    canvas.line(axes.placed(last), 2.4, BLUE)
    lines = ("On the way", GREY, 1.2), ("The fall" if trace.fell else "The last stride", BLUE, 2.4)
    legend(canvas, axes.low_px[0], axes.high_px[1] + 12, lines)


def _basins(canvas: Canvas, basins: Mapping[str, Bools]) -> None:
    starts = np.column_stack(grid())
    heading = "Basin of attraction: the planted leg's rate (rad/s)"
    axes = _panel(canvas, 2, heading, "its angle at the start (rad)", starts)
    lines = []
    for name, walks in basins.items():
        colour, radius = (ORANGE, 1.7) if name == "Passive" else (PALE_BLUE, 3.0)
        canvas.dots(axes.placed(starts[walks]), radius, colour)
        lines.append((f"{name}: {walks.sum():,} starts", colour, 6.0))
    legend(canvas, axes.low_px[0], axes.high_px[1] + 12, lines)
