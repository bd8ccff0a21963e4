"""Draw lines, dots and text into a PNG, with numpy and Blender's font, and without a GPU."""

from __future__ import annotations

import tempfile
from pathlib import Path

import blf
import bpy
import imbuf
import numpy as np

from ..rigs.arrays import Floats, distances_along

Colour = tuple[float, float, float]  # sRGB
FONT = 0


def text_width(text: str, size: float) -> float:
    blf.size(FONT, size)
    return blf.dimensions(FONT, text)[0]


def shortened(text: str, size: float, width: float) -> str:
    """The text, or as much of its end as fits, since bones differ after their shared prefix."""
    text = " ".join(text.split())
    tails = (text, *(f"…{text[start:]}" for start in range(1, len(text))))
    return next((tail for tail in tails if text_width(tail, size) <= width), "…")


class Canvas:
    """White paper. Places are in pixels from the bottom left."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels = np.ones((height, width, 4), np.float32)
        self._texts: dict[Colour, list[tuple[str, float, float, float]]] = {}

    def dots(self, centres: Floats, radius: float, colour: Colour) -> None:
        """Discs with soft edges at `centres` (dots, 2)."""
        height, width = self.pixels.shape[:2]
        reach = np.arange(-int(radius) - 1, int(radius) + 2)
        x = centres[:, 0, None, None].astype(int) + reach
        y = centres[:, 1, None, None].astype(int) + reach[:, None]
        away = np.hypot(x + 0.5 - centres[:, 0, None, None], y + 0.5 - centres[:, 1, None, None])
        cover = (radius + 0.5 - away).clip(0, 1)
        inked = (cover > 0) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
        touched, which = np.unique((y * width + x)[inked], return_inverse=True)
        alpha = np.zeros(len(touched))
        np.maximum.at(alpha, which, cover[inked])
        paper = self.pixels.reshape(-1, 4)
        paper[touched, :3] += alpha[:, None] * (colour - paper[touched, :3])

    def line(self, points: Floats, thickness: float, colour: Colour) -> None:
        """A line through `points` (points, 2)."""
        along = distances_along(points)
        steps = np.linspace(0, along[-1], int(along[-1] * 2) + 2)
        centres = np.column_stack([np.interp(steps, along, axis) for axis in points.T])
        self.dots(centres, thickness / 2, colour)

    def text(
        self, text: str, x: float, y: float, size: float, colour: Colour, align: float = 0
    ) -> None:
        """On the baseline `y`. `align` is 0 to start at `x`, 0.5 to centre there, 1 to end."""
        x -= align * text_width(text, size)
        self._texts.setdefault(colour, []).append((text, round(x), round(y), size))

    def save(self, path: Path) -> None:
        height, width = self.pixels.shape[:2]
        for colour in self._texts:
            paper = self.pixels[..., :3]
            paper += self._lettering(colour)[..., None] * (np.array(colour) - paper)
        image = bpy.data.images.new("Plot", width, height)
        image.pixels.foreach_set(self.pixels.ravel())
        image.save(filepath=str(path))
        bpy.data.images.remove(image)

    def _lettering(self, colour: Colour) -> Floats:
        """How much of each pixel (rows, columns) the text of this colour covers."""
        sheet = imbuf.new(self.pixels.shape[1::-1])
        blf.color(FONT, 1, 1, 1, 1)
        with blf.bind_imbuf(FONT, sheet):
            for text, x, y, size in self._texts[colour]:
                blf.size(FONT, size)
                blf.position(FONT, x, y, 0)
                blf.draw_buffer(FONT, text)
        pixels = np.empty_like(self.pixels)
        # Blender 4.5 shows an image buffer's pixels only by way of a file.
        with tempfile.TemporaryDirectory() as folder:
            imbuf.write(sheet, filepath=str(Path(folder, "text.png")))
            image = bpy.data.images.load(str(Path(folder, "text.png")))
            image.pixels.foreach_get(pixels.ravel())
            bpy.data.images.remove(image)
        return pixels[..., 3].astype(float)
