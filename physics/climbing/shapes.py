"""The four built-in holds. X is along the wall, Y out of it from 0, and Z up it."""

from __future__ import annotations

import numpy as np

from ...rigs.arrays import Floats

SHAPES = ("jug", "bar", "ledge", "sloper")
WIDTH_M = 0.17
CHAMFER_M = 0.022

# Sections, as (y, z).
JUG_BODY = [(0, -0.085), (0.03, -0.07), (0.06, -0.042), (0.07, -0.026), (0, -0.03)]
LEDGE = [(0, -0.06), (0.03, -0.045), (0.052, -0.02), (0.056, -0.008), (0.05, 0), (0, 0)]
SLOPER = [
    (0, 0.004),
    (0.04, -0.004),
    (0.065, -0.013),
    (0.082, -0.028),
    (0.088, -0.048),
    (0.078, -0.075),
    (0.045, -0.1),
    (0, -0.112),
]


def pieces_of(shape: str, width_m: float = WIDTH_M) -> tuple[Floats, ...]:
    """The corners of its convex solids. Its top is near z = 0."""
    if shape == "jug":
        return _drawn(JUG_BODY, width_m), _drawn(_round(0.062, -0.018, 0.015, 0.019), width_m)
    if shape == "bar":
        post = _drawn([(0, 0.002), (0.07, -0.006), (0.07, -0.026), (0, -0.034)], 0.018, 0.002)
        end = np.array([width_m / 2, 0, 0])
        rail = _drawn(_round(0.062, -0.016, 0.016, 0.016), width_m + 0.04, 0.004)
        return rail, post + end, post - end
    return (_drawn({"ledge": LEDGE, "sloper": SLOPER}[shape], width_m),)


def _round(y_m: float, z_m: float, deep_m: float, tall_m: float) -> list[tuple[float, float]]:
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    return list(zip(y_m + deep_m * np.cos(angles), z_m + tall_m * np.sin(angles), strict=True))


def _drawn(
    section: list[tuple[float, float]], width_m: float, chamfer_m: float = CHAMFER_M
) -> Floats:
    """A section drawn out along X, and narrowed at its ends. What is on the wall stays on it."""
    middle = np.array(section)
    centre = middle.mean(axis=0) * (middle[:, 0].min() > 0, 1)
    end = centre + (middle - centre) * max(1 - 15 * chamfer_m, 0.5)
    rings = ((width_m / 2 - chamfer_m, middle), (width_m / 2, end))
    return np.concatenate(
        [np.insert(ring, 0, side * x, axis=1) for x, ring in rings for side in (-1, 1)]
    )
