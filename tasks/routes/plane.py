"""Places on the map are complex numbers, x + iy, so that a turn is a product."""

from __future__ import annotations

import numpy as np

from ...rigs.arrays import Complexes, Floats


def flat(points_m: Floats) -> Complexes:
    return np.asarray(points_m[..., 0] + 1j * points_m[..., 1])


def raised(places: Complexes, heights_m: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(places.real, places.imag, heights_m), axis=-1)


def forward(heading_rad: Floats | float) -> Complexes:
    return np.asarray(-1j * np.exp(1j * heading_rad))


def heading_of(ways: Complexes) -> Floats:
    return np.asarray(np.angle(1j * ways))


def along_m(places: Complexes) -> Floats:
    return np.concatenate([[0.0], np.abs(np.diff(places)).cumsum()])


def compass(count: int) -> Complexes:
    """So many directions, anticlockwise from +X."""
    return np.exp(2j * np.pi * np.arange(count) / count)


def extents_m(places: Complexes, ways: Complexes) -> Floats:
    """How far the places reach in each direction, which describes their convex hull."""
    spans = np.column_stack([places.real, places.imag]) @ np.array([ways.real, ways.imag])
    return spans.max(axis=0, initial=-np.inf)


def evenly(places: Complexes, spacing_m: float) -> Complexes:
    """The same line, in three or more points that are at most this far apart."""
    along = along_m(places)
    marks = np.linspace(0, along[-1], max(int(along[-1] / spacing_m) + 2, 3))
    return np.asarray(np.interp(marks, along, places))
