"""Plot the curves that move most, before and after cleaning, as small multiples."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from ..rigs.arrays import Floats
from .axes import BLUE, FAINT, GREY, INK, ORANGE, Axes, legend
from .canvas import Canvas, shortened, text_width
from .key_table import key_points
from .units import metres_per_unit

COLUMNS, MOST_PANELS, MOST_BESIDE_ROTATIONS = 3, 12, 3
PANEL_PX, HEADER_PX = (540, 270), 84
MARGINS_PX = (72, 48, 24, 38)  # left, bottom, right, top
SAMPLES = 1000
ORIGINAL, CLEANED, KEY = GREY, BLUE, ORANGE


class Pair(NamedTuple):
    owner: str  # what to call the curve's object, or nothing where it goes without saying
    before: bpy.types.FCurve
    after: bpy.types.FCurve


def plot_curves(
    path: Path, title: str, pairs: Sequence[Pair], frames: tuple[int, int] | None = None
) -> None:
    chosen = most_telling(pairs)
    rows = math.ceil(len(chosen) / COLUMNS)
    width, height = COLUMNS * PANEL_PX[0], rows * PANEL_PX[1] + HEADER_PX
    canvas = Canvas(width, height)
    canvas.text(shortened(title, 22, width - 48), 24, height - 36, 22, INK)
    _legend(canvas, height - 64, f"{len(chosen)} of {len(pairs):,} curves: those that move most")
    for place, pair in enumerate(chosen):
        row, column = divmod(place, COLUMNS)
        _panel(canvas, np.array((column, rows - 1 - row)) * PANEL_PX, pair, frames)
    canvas.save(path)


def most_telling(pairs: Sequence[Pair]) -> list[Pair]:
    """Changed curves before untouched ones, the widest first, and every bone before a repeat."""
    ranked, seen = [], Counter[tuple[str, str]]()
    spreads = [(_spread(pair.after), pair) for pair in pairs]
    for spread, pair in sorted(spreads, key=lambda entry: -entry[0]):
        channel = pair.owner, pair.after.data_path
        untouched = np.array_equal(key_points(pair.before), key_points(pair.after))
        ranked.append(((spread < 1e-3, untouched, seen[channel]), pair))
        seen[channel] += 1
    ranked.sort(key=lambda entry: entry[0])
    moving = [pair for (still, *_), pair in ranked if not still] or [pair for _, pair in ranked]
    # Metres and degrees cannot be ranked together, so each kind has its share.
    rotations = [pair for pair in moving if "rotation" in _property(pair.after)]
    others = [pair for pair in moving if "rotation" not in _property(pair.after)]
    room = max(MOST_BESIDE_ROTATIONS, MOST_PANELS - len(rotations))
    return [*others[:room], *rotations][:MOST_PANELS]


def _spread(curve: bpy.types.FCurve) -> float:
    """How far the curve ranges, leaving out its ends, where a capture may hold a T-pose."""
    first, last = curve.range()
    values = np.array([curve.evaluate(time) for time in np.linspace(first, last, 31)[1:-1]])
    half_angle = _property(curve).endswith("quaternion")
    return float(np.nan_to_num(np.ptp(values))) * (1 + half_angle)


def _property(curve: bpy.types.FCurve) -> str:
    return "" if curve.data_path.endswith("]") else curve.data_path.rpartition(".")[2]


def _describe(pair: Pair) -> tuple[str, str, str, float]:
    """The bone or other holder, the channel, its unit, and the factor into that unit."""
    curve, name = pair.after, _property(pair.after)
    quoted = re.findall(r'\["((?:[^"\\]|\\.)*)"\]', curve.data_path)
    holder = " ".join(filter(None, (pair.owner, *map(bpy.utils.unescape_identifier, quoted))))
    index, channel = curve.array_index, name.replace("_", " ").title()
    if name.endswith(("quaternion", "axis_angle")):
        channel = f"{'WXYZ'[index % 4]} {channel.replace('Rotation ', '')}"
    elif name.endswith(("location", "euler", "scale")):
        channel = f"{'XYZ'[index % 3]} {channel.removesuffix(' Euler')}"
    elif index:
        channel += f" [{index}]"
    if name.endswith("euler") or (name.endswith("axis_angle") and not index):
        return holder, channel, "°", math.degrees(1)
    # A bone's location is in its armature's units, which need not be the scene's.
    if name.endswith("location") and not quoted:
        return holder, channel, " m", metres_per_unit(bpy.context.scene)
    return holder, channel, "", 1.0


def _legend(canvas: Canvas, y: float, note: str) -> None:
    x = legend(canvas, 24, y, (("Original", ORIGINAL, 4), ("Cleaned", CLEANED, 2)))
    canvas.dots(np.array([(x + 4, y + 5)]), 3.5, KEY)
    canvas.text("Key", x + 16, y, 15, FAINT)
    canvas.text(note, x + 76, y, 15, FAINT)


def _panel(canvas: Canvas, corner: Floats, pair: Pair, frames: tuple[int, int] | None) -> None:
    holder, channel, unit, factor = _describe(pair)
    low_px, high_px = corner + MARGINS_PX[:2], corner + PANEL_PX - MARGINS_PX[2:]
    first, last = pair.before.range()
    if frames and frames[0] < last and first < frames[1]:
        first, last = max(first, frames[0]), min(last, frames[1])
    last = max(last, first + 1)

    def shown(points: Floats) -> Floats:
        inside = np.isfinite(points).all(axis=1) & (points[:, 0] >= first) & (points[:, 0] <= last)
        return points[inside] * (1, factor)

    def traced(curve: bpy.types.FCurve) -> Floats:
        times = np.union1d(np.linspace(first, last, SAMPLES), key_points(curve)[:, 0])
        return shown(np.array([(time, curve.evaluate(time)) for time in times]))

    before, after = traced(pair.before), traced(pair.after)
    values = np.r_[before[:, 1], after[:, 1]] if len(before) + len(after) else np.zeros(1)
    pad = max(0.06 * np.ptp(values), 1e-3 * np.abs(values).max(), 1e-4)
    low, high = np.array((first, values.min() - pad)), np.array((last, values.max() + pad))
    axes = Axes(low_px, high_px, low, high)
    axes.rule(canvas, "frame", unit, whole=True)

    for points, thickness, colour in ((before, 3.2, ORIGINAL), (after, 1.6, CLEANED)):
        if len(points):
            canvas.line(axes.placed(points), thickness, colour)
    keys = shown(key_points(pair.after))
    canvas.dots(axes.placed(keys), 3 if len(keys) < 80 else 1.6, KEY)

    counts = f"{len(pair.before.keyframe_points):,} → {len(pair.after.keyframe_points):,} keys"
    room = high_px[0] - low_px[0] - text_width(counts, 14) - 14
    heading = shortened("  ·  ".join(filter(None, (holder, channel))), 15, room)
    canvas.text(heading, low_px[0], high_px[1] + 10, 15, INK)
    canvas.text(counts, high_px[0], high_px[1] + 10, 14, FAINT, align=1)
