"""Plain furniture and tableware, each one closed mesh that stands on z = 0 and faces -Y."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats

SIDES = 24
Triple = tuple[float, float, float]
Block = tuple[tuple[float, float], ...]  # from and to along X, Y and Z


class Mesh(NamedTuple):
    vertices: Floats  # (vertices, 3)
    faces: list[list[int]]  # anticlockwise from outside
    groups: Mapping[str, list[int]]


class Shape(NamedTuple):
    build: Callable[[], Mesh]  # in a box from (-0.5, -0.5, 0) to (0.5, 0.5, 1)
    size_m: Triple  # width, depth and height
    colour: str


def _joined(*blocks: Block) -> Mesh:
    """The skin of blocks that touch, with no faces left inside."""
    cuts = [sorted({end for block in blocks for end in block[axis]}) for axis in range(3)]
    cells = {
        cell
        for block in blocks
        for cell in product(
            *(range(*map(cut.index, ends)) for cut, ends in zip(cuts, block, strict=True))
        )
    }
    numbers: dict[tuple[int, ...], int] = {}
    faces = []
    for cell, axis, way in product(sorted(cells), range(3), (1, -1)):
        out, along, across = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        if tuple(cell + way * out) not in cells:
            corners = cell + out * (way > 0) + np.array([0 * out, along, along + across, across])
            faces.append([numbers.setdefault(tuple(c), len(numbers)) for c in corners[::way]])
    vertices = [[cut[i] for cut, i in zip(cuts, corner, strict=True)] for corner in numbers]
    return Mesh(np.array(vertices), faces, {})


def _turned(*profile: tuple[float, float], **groups: Sequence[int]) -> Mesh:
    """Rings of (radius, height), from the underside round to the top. A group is some rings."""
    angles = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    vertices = [(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angles]
    rings = np.arange(len(vertices)).reshape(-1, SIDES)
    beside = np.roll(rings, -1, axis=1)
    walls = np.stack([rings[:-1], beside[:-1], beside[1:], rings[1:]], axis=-1).reshape(-1, 4)
    faces = [rings[0, ::-1].tolist(), *walls.tolist(), rings[-1].tolist()]
    members = {name: rings[list(chosen)].ravel().tolist() for name, chosen in groups.items()}
    return Mesh(np.array(vertices), faces, members)


_WHOLE = (-0.5, 0.5)


def _legs(inner: float, outer: float, top: float) -> list[Block]:
    return [(x, y, (0, top)) for x, y in product(((-outer, -inner), (inner, outer)), repeat=2)]


def _box() -> Mesh:
    return _joined((_WHOLE, _WHOLE, (0, 1)))


def _table() -> Mesh:
    return _joined((_WHOLE, _WHOLE, (0.95, 1)), *_legs(0.39, 0.45, 0.95))


def _chair() -> Mesh:
    seat, back = (_WHOLE, _WHOLE, (0.455, 0.5)), (_WHOLE, (0.41, 0.5), (0.5, 1))
    return _joined(seat, back, *_legs(0.41, 0.5, 0.455))


def _counter() -> Mesh:
    return _joined((_WHOLE, _WHOLE, (0.95, 1)), ((-0.48, 0.48), (-0.35, 0.45), (0, 0.95)))


def _glass() -> Mesh:
    return _turned((0.44, 0), (0.5, 1), (0.46, 1), (0.41, 0.1))


def _bottle() -> Mesh:
    return _turned((0.5, 0), (0.5, 0.55), (0.4, 0.62), (0.19, 0.68), (0.19, 1), NECK=(3, 4))


def _cylinder() -> Mesh:
    return _turned((0.5, 0), (0.5, 1))


SHAPES = {
    "box": Shape(_box, (0.3, 0.3, 0.3), "#c49a62"),
    "cylinder": Shape(_cylinder, (0.3, 0.3, 1.0), "#a8a8a4"),
    "table": Shape(_table, (1.0, 0.8, 0.75), "#b98552"),
    "chair": Shape(_chair, (0.46, 0.44, 0.9), "#a5553b"),
    "counter": Shape(_counter, (2.0, 0.6, 1.05), "#7d5238"),
    "glass": Shape(_glass, (0.07, 0.07, 0.13), "#4fc3e8"),
    "bottle": Shape(_bottle, (0.075, 0.075, 0.3), "#2f7d4a"),
}
