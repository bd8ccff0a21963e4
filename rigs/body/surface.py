"""Find the left half of a field's surface on a grid, by the method of surface nets."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from .mesh import sum_at
from .shapes import FAR_M, Shape


def left_surface(shapes: Sequence[Shape], cell_m: float) -> tuple[Floats, Ints]:
    """Points and triangles. Where the surface meets the midline, it stops at exactly x = 0."""
    origin_m, field = _sample(shapes, cell_m)
    _fill_saddles(field, cell_m)
    inside = field < 0
    strides = np.array([field.shape[1] * field.shape[2], field.shape[2], 1])
    values, flat = field.ravel(), inside.ravel()

    # Each grid edge that crosses the surface gives a quad of the four cells around it.
    quads, crossings = [], []
    for axis, stride in enumerate(strides):
        node = np.flatnonzero(flat[:-stride] != flat[stride:])
        node = node[node >= strides[0]]  # the first layer is the mirror image of the second
        place = np.column_stack(np.unravel_index(node, field.shape)).astype(float)
        place[:, axis] += values[node] / (values[node] - values[node + stride])
        u, v = strides[(axis + 1) % 3], strides[(axis + 2) % 3]
        ring = node[:, None] - (u + v, v, 0, u)
        quads.append(np.where(flat[node, None], ring, ring[:, ::-1]))
        crossings.append(place)
    cells, corner = np.unique(np.concatenate(quads).ravel(), return_inverse=True)
    places = np.repeat(np.concatenate(crossings), 4, axis=0)
    points = origin_m + cell_m * sum_at(corner, places, len(cells)) / np.bincount(corner)[:, None]
    if origin_m[0] < 0:
        points[cells < strides[0], 0] = 0
    return points, corner.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _sample(shapes: Sequence[Shape], cell_m: float) -> tuple[Floats, Floats]:
    """The place of the grid's first node, and the field at every node."""
    boxes = np.array([shape.bounds() for shape in shapes if not shape.carve])
    margin_m = max(shape.blend_m for shape in shapes) + 2 * cell_m
    low, high = boxes[:, 0].min(axis=0) - margin_m, boxes[:, 1].max(axis=0) + margin_m
    if low[0] < cell_m:
        low[0] = -cell_m / 2  # the first cells straddle the midline
    axes = [np.arange(a, b, cell_m).astype(np.float32) for a, b in zip(low, high, strict=True)]
    field = np.full([len(axis) for axis in axes], FAR_M, np.float32)
    for shape in shapes:
        box = shape.bounds() + np.array([[-margin_m], [margin_m]])
        near = tuple(slice(*np.searchsorted(axes[i], box[:, i])) for i in range(3))
        world = np.ix_(*(axis[part] for axis, part in zip(axes, near, strict=True)))
        field[near] = shape.merge(field[near], world)
    field[0] = field[1]
    return low, field


def _fill_saddles(field: Floats, cell_m: float) -> None:
    """Fill squares that are inside at opposite corners only, or four faces would share an edge."""
    filled = True
    while filled:
        filled = False
        for axis in range(3):
            view = np.moveaxis(field, axis, 0)
            inside = view < 0
            a, b = inside[:, :-1, :-1], inside[:, 1:, :-1]
            saddles = (a != b) & (a == inside[:, 1:, 1:]) & (b == inside[:, :-1, 1:])
            if saddles.any():
                i, j, k = np.nonzero(saddles)
                view[i, j + a[i, j, k], k] = -cell_m / 100
                filled = True
