"""A link as a picture for a phone's camera."""

from __future__ import annotations

import numpy as np
import segno

from ..rigs.arrays import Floats

QUIET = 4  # modules of white all round, as the standard asks


def qr_pixels(text: str, size_px: int) -> Floats:
    """RGBA (size, size, 4), from the bottom row up as Blender has it, in whole pixels a module."""
    dark = np.array(segno.make(text, error="l", micro=False).matrix, bool)[::-1]
    scale = size_px // (len(dark) + 2 * QUIET)
    dark = dark.repeat(scale, axis=0).repeat(scale, axis=1)
    edge, pixels = (size_px - len(dark)) // 2, np.ones((size_px, size_px, 4))
    pixels[edge : edge + len(dark), edge : edge + len(dark), :3] = ~dark[..., None]
    return pixels
