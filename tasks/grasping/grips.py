"""Where the hand bone goes to hold a thing, and the angles of the fingers there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Floats
from ...rigs.hands import Hand
from ...rigs.rotations import IDENTITY, Y, Z, from_matrix, rotate
from ..world import Thing
from .closing import closed_on, opened_for
from .one_hand import TOO_WIDE, Ways, best_way, ways_to_hold
from .regions import region_of
from .settling import Obstacles, settling_m
from .shapes import PINCH, WRAP, wide_open
from .surface import Surface, spread_over, thinned
from .two_hands import ARM_SPAN, palm_on_side, widths_m

APPROACH_M = 0.1
# In hand lengths: between the points that stand for the surface, and how far from the knuckles
# they are needed.
SPACING, NEAR = 0.02, 0.9
TABLE_ROOM = 0.008  # in hand lengths, because skin stands a little out of its balls
MOST_POINTS = 5000


class Grip(NamedTuple):
    side: str
    turn: Floats  # (4,) of the hand bone from the skeleton's rest
    wrist_m: Floats  # (3,) with the thing where it now lies
    approach: Floats  # (3,) in which the open hand travels its last APPROACH_M
    opened: Floats  # (joints,)
    closed: Floats  # (joints,)
    style: str = WRAP  # round it, between the fingertips (PINCH), or with the palm FLAT on it


def hands_needed(hand: Hand, thing: Thing, part: str | None) -> int:
    region = region_of(thing, part, hand.length_m)
    found = ways_to_hold(hand, region, float(thing.bounds_m[0, 2]), 0.0)
    if any(ways.costs.min() < TOO_WIDE for ways in found):
        return 1
    width_m, most_m = float(widths_m(region, Y)[1].min()), ARM_SPAN * hand.length_m
    if width_m > most_m:
        what = f"The part '{part}' of '{thing.name}'" if part else f"'{thing.name}'"
        raise FootfallError(
            f"{what} is {width_m:.2f} m across, and two arms hold at most {most_m:.2f} m. "
            "Make it smaller, or give it a handle as a vertex group and grasp it by that."
        )
    return 2


def wrists_for(
    hands: Sequence[Hand], thing: Thing, part: str | None, toward: Floats, *, from_above: float
) -> tuple[Grip, ...]:
    """A grip for each of one or two hands, with the fingers still relaxed.

    `toward` is the level direction of the forearm, and `from_above` its slope: 0 is level, and 1
    is as steep as for a thing on the floor.
    """
    hand, floor_m = hands[0], float(thing.bounds_m[0, 2])
    region = region_of(thing, part, hand.length_m)
    if len(hands) > 1:
        sides = [palm_on_side(h, region, floor_m, toward, from_above, hand.length_m) for h in hands]
        return tuple(_grip(h, ways, 0, floor_m) for h, ways in zip(hands, sides, strict=True))
    found = ways_to_hold(hand, region, floor_m, from_above)
    whole = region_of(thing, None, hand.length_m)
    return (_grip(hand, *best_way(hand, found, whole, toward, from_above), floor_m),)


def close_fingers(hand: Hand, thing: Thing, grip: Grip) -> Grip:
    """The hand moves along its approach until it meets the thing, and the fingers close."""
    axes = rotate(grip.turn, np.eye(3))
    around = _obstacles(hand, thing, grip.wrist_m, axes, float(thing.bounds_m[0, 2]))
    way = axes @ grip.approach
    moved_m = settling_m(hand, around, grip.style, way, APPROACH_M)
    grip = grip._replace(wrist_m=grip.wrist_m + moved_m @ axes)
    return _with_fingers(hand, around.moved(moved_m), grip, way)


def refitted(hand: Hand, thing: Thing, grip: Grip) -> Grip:
    """For a thing that has been turned in the hand, so that no finger is left under it."""
    axes = rotate(grip.turn, np.eye(3))
    around = _obstacles(hand, thing, grip.wrist_m, axes, float(thing.bounds_m[0, 2]))
    return _with_fingers(hand, around, grip, axes @ grip.approach)


def grip_of_held(hand: Hand, thing: Thing) -> Grip:
    """For a thing that lies where the hand's rest pose holds it."""
    around = _obstacles(hand, thing, hand.wrist_m, np.eye(3), -1e3)
    palm = hand.palm_balls_m
    style = (
        WRAP
        if around.surface.gaps_m(palm[:, :3], palm[:, 3]).min() < 0.1 * hand.length_m
        else PINCH
    )
    grip = Grip(hand.side, IDENTITY, hand.wrist_m, hand.palm, hand.relaxed, hand.relaxed, style)
    return _with_fingers(hand, around, grip, hand.palm)


def _grip(hand: Hand, ways: Ways, way: int, floor_m: float) -> Grip:
    matrix, balls = ways.frames[way].T @ hand.frame, hand.palm_balls_m
    # Fingertips that come from above are meant to reach the table.
    if ways.style != PINCH or ways.approaches[way, 2] > -0.9:
        centres = hand.posed(wide_open(hand, ways.style)).centres_m
        balls = np.vstack([balls, np.column_stack([centres, hand.balls_m[:, 3]])])
    lowest_m = ways.wrists_m[way, 2] + (balls[:, :3] @ matrix[2] - balls[:, 3]).min()
    wrist_m = ways.wrists_m[way] + Z * max(floor_m + 2 * TABLE_ROOM * hand.length_m - lowest_m, 0)
    turn, relaxed = from_matrix(matrix), hand.relaxed
    return Grip(hand.side, turn, wrist_m, ways.approaches[way], relaxed, relaxed, ways.style)


def _obstacles(
    hand: Hand, thing: Thing, wrist_m: Floats, axes: Floats, floor_m: float
) -> Obstacles:
    """The rows of `axes` are the hand's turned X, Y and Z."""
    centre_m = wrist_m + (hand.knuckles_m * hand.along + 0.15 * hand.length_m * hand.palm) @ axes
    spacing_m = SPACING * hand.length_m
    points = spread_over(thing.points_m, thing.triangles, centre_m, NEAR * hand.length_m, spacing_m)
    points = (points - wrist_m) @ axes.T
    while len(points) > MOST_POINTS:
        spacing_m *= 1.25
        points = thinned(points, spacing_m)
    return Obstacles(
        Surface.of(points), axes[:, 2], floor_m + TABLE_ROOM * hand.length_m - wrist_m[2]
    )


def _with_fingers(hand: Hand, around: Obstacles, grip: Grip, way: Floats) -> Grip:
    if not hand.fingers:
        return grip
    closed = closed_on(hand, around, grip.style)
    opened = opened_for(hand, around, grip.style, closed, -APPROACH_M * way)
    return grip._replace(opened=opened.ravel(), closed=closed.ravel())
