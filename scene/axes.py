"""A plot's area on a canvas: its scales, grid and legend."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Floats
from .canvas import Canvas, Colour, text_width

INK, FAINT, GRID = (0.1, 0.11, 0.13), (0.38, 0.4, 0.43), (0.91, 0.92, 0.93)
GREY, BLUE, ORANGE = (0.7, 0.71, 0.73), (0.05, 0.38, 0.74), (0.9, 0.38, 0.03)


class Axes(NamedTuple):
    """Each is an x and a y: the corners in pixels, and the values there."""

    low_px: Floats
    high_px: Floats
    low: Floats
    high: Floats

    def placed(self, points: Floats) -> Floats:
        return self.low_px + (points - self.low) / (self.high - self.low) * (
            self.high_px - self.low_px
        )

    def rule(self, canvas: Canvas, across: str, unit: str = "", *, whole: bool = False) -> None:
        """`across` names x, which may be of `whole` numbers, and `unit` follows each y."""
        (left, bottom), (right, top) = self.low, self.high
        for y in _ticks(bottom, top, 0):
            ends = np.floor(self.placed(np.array(((left, y), (right, y))))) + 0.5
            canvas.line(ends, 1, GRID)
            canvas.text(f"{y:g}{unit}", self.low_px[0] - 8, ends[0, 1] - 5, 13, FAINT, align=1)
        for x in _ticks(left, right, whole):
            ends = np.floor(self.placed(np.array(((x, bottom), (x, top))))) + 0.5
            canvas.line(ends, 1, GRID)
            label = f"{x:.0f}" if whole else f"{x:g}"
            canvas.text(label, ends[0, 0], self.low_px[1] - 18, 13, FAINT, align=0.5)
        middle = (self.low_px[0] + self.high_px[0]) / 2
        canvas.text(across, middle, self.low_px[1] - 35, 12, FAINT, align=0.5)


def legend(canvas: Canvas, x: float, y: float, lines: Iterable[tuple[str, Colour, float]]) -> float:
    """A label, a colour and a thickness for each line. Returns the x at which it ends."""
    for label, colour, thickness in lines:
        canvas.line(np.array(((x, y + 5), (x + 26, y + 5))), thickness, colour)
        canvas.text(label, x + 34, y, 15, FAINT)
        x += text_width(label, 15) + 60
    return x


def _ticks(low: float, high: float, least_step: float) -> list[float]:
    """Round numbers, at most eight."""
    rough = max((high - low) / 7.5, least_step)
    decade = 10 ** math.floor(math.log10(rough))
    step = next(decade * size for size in (1, 2, 5, 10) if decade * size >= rough)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
