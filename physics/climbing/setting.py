"""Set a seeded route on a wall that stands in front of a character at the origin."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.rotations import X, Y, about, multiply, rotate
from .shapes import SHAPES, WIDTH_M, pieces_of
from .wall import Hold, Wall

HEIGHTS_M, MOST_JITTER_M = (2.0, 20.0), 0.15
# Two columns, whose holds alternate.
COLUMN_M, RISE_M, LOWEST_M = 0.24, 0.21, 0.36
TOP_BELOW_M, TOP_WIDTH_M, TOP_CLEAR_M = 0.2, 0.44, 0.3
SHARES = (0.4, 0.2, 0.25, 0.15)  # of each shape
SLOPERS_APART = 3  # holds, since two hands on slopers can seldom go on
ROLL_RAD_PER_M = 2.0  # of jitter
# The face is this far ahead of the character, at about the height of the eyes.
AHEAD_M, EYES_M = 0.46, 1.45


class Placed(NamedTuple):
    name: str
    shape: str
    pieces_m: tuple[Floats, ...]  # in its own axes
    place_m: Floats  # (3,)
    turn: Floats  # (4,)


class Setting(NamedTuple):
    foot_m: Floats  # (3,) where the middle of the face meets the floor
    tilt: Floats  # (4,) from upright, facing +Y
    length_m: float  # up the face
    holds: tuple[Placed, ...]  # from the bottom up

    @property
    def wall(self) -> Wall:
        holds = (
            Hold(hold.name, tuple(hold.place_m + rotate(hold.turn, p) for p in hold.pieces_m))
            for hold in self.holds
        )
        return Wall(tuple(holds), self.foot_m, rotate(self.tilt, Y))


def set_route(height_m: float, jitter_m: float, overhang_deg: float, seed: int) -> Setting:
    """Each hold but the top one moves by up to `jitter_m` each way, along the wall and up it."""
    lean, random = math.radians(overhang_deg), np.random.default_rng(seed)
    foot_m = np.array([0, -AHEAD_M - EYES_M * max(math.tan(lean), 0), 0])
    tilt, length_m = about(X, -lean), height_m / math.cos(lean)
    top_m = length_m - TOP_BELOW_M
    count = round((top_m - TOP_CLEAR_M - LOWEST_M) / RISE_M) + 1
    holds: list[Placed] = []
    for number, up_m in enumerate(np.linspace(LOWEST_M, top_m - TOP_CLEAR_M, count)):
        shape = SHAPES[random.choice(len(SHAPES), p=SHARES)]
        if shape == "sloper" and any(hold.shape == shape for hold in holds[-SLOPERS_APART:]):
            shape = "jug"
        aside_m, above_m, roll = random.uniform(-jitter_m, jitter_m, 3)
        place_m = np.array([(-1) ** number * COLUMN_M + aside_m, 0, up_m + above_m])
        turn = multiply(tilt, about(Y, ROLL_RAD_PER_M * roll))
        name, pieces = f"Hold {number + 1:02} {shape.title()}", pieces_of(shape, WIDTH_M)
        holds.append(Placed(name, shape, pieces, foot_m + rotate(tilt, place_m), turn))
    place_m = foot_m + rotate(tilt, np.array([0, 0, top_m]))
    holds.append(Placed("Top Hold", "jug", pieces_of("jug", TOP_WIDTH_M), place_m, tilt))
    return Setting(foot_m, tilt, length_m, tuple(holds))
