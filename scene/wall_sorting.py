"""Tell the holds in a collection from the wall, and make each of convex pieces."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..physics.climbing.wall import MOST_HOLDS, MOST_PIECES
from ..rigs.arrays import Floats
from .convex import convex_pieces
from .hulls import extents_m, has_volume
from .loose_parts import Surface, linked, loose_parts, merged
from .objects import transformed
from .wall_meshes import Found

# Length and breadth. A rail may be of any length, but a board or a plank is wall.
BOARD_M, PLANK_M = (0.8, 0.8), (1.5, 0.3)
# A longer object may be many holds, joined or arrayed. Its bolts are not among them.
SINGLE_M, BOLT_M = 0.8, 0.03
MOST_GROUPED = 5 * MOST_HOLDS


class Lump(NamedTuple):
    """At its true size but in its own axes, so that copies are alike wherever they are."""

    surface: Surface
    matrix: Floats  # (4, 4) to character space

    @property
    def placed(self) -> Surface:
        return Surface(transformed(self.matrix, self.surface.points_m), self.surface.triangles)


class Carver:
    """Works out each shape once."""

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[Floats, ...]] = {}

    def pieces_m(self, lump: Lump) -> tuple[Floats, ...]:
        """In character space."""
        points_m, triangles = lump.surface
        start_m = points_m.min(axis=0)
        microns = np.round((points_m - start_m) * 1e6)
        key = hashlib.sha256(microns.tobytes() + triangles.tobytes()).digest()
        if key not in self._known:
            self._known[key] = convex_pieces(Surface(microns / 1e6, triangles), MOST_PIECES)
        return tuple(transformed(lump.matrix, piece + start_m) for piece in self._known[key])


def sort_out(meshes: list[Found]) -> tuple[list[Lump], list[Lump]]:
    """The holds among one object's meshes, from the bottom up, and what is too big to be one."""
    whole = _lump(meshes)
    if extents_m(whole.surface.points_m)[0] <= SINGLE_M:
        return [whole], []
    small, big = list[Surface](), list[Surface]()
    for part in loose_parts(whole.surface):
        (big if _is_wall(part) else small).append(part)
    if len(small) > MOST_GROUPED:  # gravel, or the like
        return [], [whole]
    holds = []
    for group in _touching(small):
        if _is_wall(group):  # of bricks, say
            big.append(group)
        elif has_volume(group.points_m) and extents_m(group.points_m)[0] > BOLT_M:
            holds.append(Lump(group, whole.matrix))
    holds.sort(key=lambda lump: lump.placed.points_m.mean(axis=0).round(3)[::-1].tolist())
    return holds, [Lump(part, whole.matrix) for part in big]


def _lump(meshes: list[Found]) -> Lump:
    first = meshes[0].matrix
    _, scales, axes = np.linalg.svd(first[:3, :3])
    if scales[2] <= 1e-6 * scales[0]:
        return Lump(merged([mesh.placed for mesh in meshes]), np.eye(4))
    # Rounded, so that float noise in a transform cannot change how a hold is cut.
    step, stretch = 2 ** np.round(np.log2(scales[0]) - 12), np.eye(4)
    stretch[:3, :3] = axes.T * scales @ axes
    if scales[2] > 100 * step:
        stretch[:3, :3] = np.round(stretch[:3, :3] / step) * step
    matrix = first @ np.linalg.inv(stretch)
    own = (stretch, *(np.linalg.solve(matrix, mesh.matrix) for mesh in meshes[1:]))
    surfaces = [mesh._replace(matrix=to).placed for mesh, to in zip(meshes, own, strict=True)]
    return Lump(merged(surfaces), matrix)


def _is_wall(surface: Surface) -> bool:
    size_m = extents_m(surface.points_m)[:2]
    return bool((size_m > BOARD_M).all() or (size_m > PLANK_M).all())


def _touching(parts: list[Surface]) -> Iterator[Surface]:
    """Joined wherever their boxes meet."""
    lows = np.reshape([part.points_m.min(axis=0) for part in parts], (-1, 3))
    highs = np.reshape([part.points_m.max(axis=0) for part in parts], (-1, 3))
    reaches = (lows[:, None] <= highs + 1e-3).all(axis=2)
    labels = linked(len(parts), np.argwhere(reaches & reaches.T))
    for label in np.unique(labels):
        yield merged([parts[number] for number in np.flatnonzero(labels == label)])
