"""Headings about Z: 0 faces -Y, and a positive one turns left."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Floats
from ..rigs.rotations import Y, Z, about, rotate


def ahead(heading_rad: float) -> Floats:
    """The forward direction (3,)."""
    return rotate(about(Z, heading_rad), -Y)


def bearing_rad(way: Floats) -> Floats:
    """The heading that faces along it."""
    return np.arctan2(way[..., 0], -way[..., 1])


def wrapped(angle_rad: Floats) -> Floats:
    return (angle_rad + np.pi) % (2 * np.pi) - np.pi
