"""A flat wall and its holds."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ...rigs.arrays import Floats, seal
from ...rigs.rotations import Z, about, rotate

OVERHANGS_DEG = (-20.0, 30.0)  # a slab leans away, and is negative
MOST_HOLDS, MOST_PIECES = 400, 12  # the second is of one hold


@dataclass(frozen=True, eq=False)
class Hold:
    name: str
    pieces_m: tuple[Floats, ...]  # the corners (corners, 3) of each convex solid that it is made of

    @property
    def corners_m(self) -> Floats:
        return np.concatenate(self.pieces_m)


@dataclass(frozen=True, eq=False)
class Wall:
    """The floor is z = 0."""

    holds: tuple[Hold, ...]
    point_m: Floats  # (3,) on its face
    out: Floats  # (3,) the face's unit normal, towards the climber

    def __post_init__(self) -> None:
        seal(self, point_m=(3,), out=(3,))

    @property
    def overhang_rad(self) -> float:
        return -math.asin(self.out[2])

    @property
    def heading_rad(self) -> float:
        """That of a character who faces it."""
        return math.atan2(-self.out[0], self.out[1])

    @property
    def axes(self) -> Floats:
        """As rows: along it to the climber's left, out of it, and up it."""
        left = np.cross(self.out, Z) / math.cos(self.overhang_rad)
        return np.array([left, self.out, np.cross(left, self.out)])

    def seen_from(self, place_m: Floats, heading_rad: float, scale: float) -> Wall:
        """In the space of a character who stands there, with every length multiplied."""
        turn = about(Z, -heading_rad)

        def seen(points_m: Floats) -> Floats:
            return scale * rotate(turn, points_m - place_m)

        holds = (replace(hold, pieces_m=tuple(map(seen, hold.pieces_m))) for hold in self.holds)
        return Wall(tuple(holds), seen(self.point_m), rotate(turn, self.out))
