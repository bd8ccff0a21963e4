"""Bring an open hand up to a surface.

Everything is in the hand's frame at rest, measured from the wrist. Angles are (fingers, 4).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.hands import SWAY, Hand
from .shapes import FLAT, PINCH, WRAP, wide_open
from .surface import Surface

# In hand lengths: a gap that counts as touching, how far the flesh gives, and too far.
TOUCH, GIVE, SUNK = 0.004, 0.004, 0.015
# In hand lengths: how far the palm may go past its place to find the thing, and slip along it.
FURTHER, SLIPS, SLIP_COST = {WRAP: 0.12, PINCH: 0.0, FLAT: 0.3}, np.linspace(0, 0.15, 5), 0.7
BULGE = 0.018  # in hand lengths: how far a palm's skin swells when the fingers close
THUMB_DIPS_RAD = np.radians(np.arange(0, 28, 3))


class Obstacles(NamedTuple):
    """What the hand must not enter."""

    surface: Surface
    up: Floats  # (3,)
    floor_m: float  # how far up the table is

    def moved(self, by_m: Floats) -> Obstacles:
        """As it is seen once the hand has moved."""
        surface = Surface.of(self.surface.points_m - by_m)
        return Obstacles(surface, self.up, self.floor_m - float(by_m @ self.up))

    def heights_m(self, centres_m: Floats, radii_m: Floats) -> Floats:
        return centres_m @ self.up - self.floor_m - radii_m


def settling_m(hand: Hand, around: Obstacles, style: str, way: Floats, back_m: float) -> Floats:
    """How far (3,) from its place the open hand stops, when it comes from `back_m` away."""
    balls = np.column_stack(
        [hand.posed(opening(hand, around, style)).centres_m, hand.balls_m[:, 3]]
    )
    balls, further_m = np.vstack([hand.palm_balls_m, balls]), FURTHER[style] * hand.length_m
    if style == WRAP and hand.fingers:
        balls[: len(hand.palm_balls_m), 3] += BULGE * hand.length_m
    # Where the ball of the thumb is in the way, a thing lies better further out in the hand.
    slips = SLIPS * hand.length_m if style == WRAP else np.zeros(1)
    starts = -np.outer(slips, hand.along)
    gone = np.array([_advance_m(hand, around, balls, at, way, back_m, further_m) for at in starts])
    met = gone < further_m
    if not met.any():
        return np.zeros(3)
    best = np.where(met, SLIP_COST * slips - gone, np.inf).argmin()
    return starts[best] + gone[best] * way


def _advance_m(
    hand: Hand,
    around: Obstacles,
    balls: Floats,
    start: Floats,
    way: Floats,
    back_m: float,
    most: float,
) -> float:
    """The distance from `start` at which the first ball meets a point, or the palm the table."""
    centres, radii = balls[:, :3] + start, balls[:, 3] - GIVE * hand.length_m
    level = np.eye(3) - np.outer(way, way)
    shadows, points = centres @ level, around.surface.points_m
    squares = Surface.of(points @ level).squares_m2(shadows)
    ball, point = np.nonzero(squares < radii[:, None] ** 2)
    ahead = (points[point] - centres[ball]) @ way
    meets = ahead - np.sqrt(radii[ball] ** 2 - squares[ball, point])
    first = float(meets[ahead > -back_m].min(initial=most))
    if (sinking := -float(way @ around.up)) > 0.01:
        palm = around.heights_m(centres, radii)[: len(hand.palm_balls_m)]
        first = min(first, float(palm.min()) / sinking)
    return first


def opening(hand: Hand, around: Obstacles, style: str) -> Floats:
    """Wide open. The thumb comes further round where it would pass over the rim of a low thing."""
    angles = wide_open(hand, style)
    if style != WRAP or not hand.can_pinch:
        return angles
    tried = angles + np.outer(THUMB_DIPS_RAD, np.eye(angles.size)[SWAY]).reshape(-1, *angles.shape)
    tried = tried.clip(*hand.limits_rad)
    tips = hand.posed(tried).centres_m[:, hand.tips[0]] @ hand.thumbward
    rim = (around.surface.points_m @ hand.thumbward).max() - 1.5 * hand.balls_m[hand.tips[0], 3]
    return tried[(tips - rim).clip(0).argmin()]
