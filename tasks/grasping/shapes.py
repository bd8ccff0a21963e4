"""The shapes that a hand takes before it closes, for each way of holding."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.hands import BASE, JOINTS, SWAY, Hand

WRAP, PINCH, FLAT = "wrap", "pinch", "flat"
# Wide open: a finger's angles in degrees, and the thumb's.
OPEN_DEG = {
    WRAP: ((0, -10, 10, 5), (82, -88, 0, 0)),
    PINCH: ((0, -20, 18, 10), (85, -90, 6, 8)),
    FLAT: ((0, -15, 4, 2), (0, -40, 0, 0)),
}
# How fast each joint closes.
RATES = {
    WRAP: ((0, 1, 1, 0.6), (0, 1, 0.35, 0.45)),
    PINCH: ((0, 1, 0.45, 0.2), (0, 1, 0, 0)),
    FLAT: ((0, 1, 0.35, 0.2), (1, 0, 0.1, 0.1)),
}
# From wide to narrow, how far the fingers and the thumb of a pinch have closed.
PINCH_DEG = ((8, 70), (2, 62))
STEPS = 14
SWAYS_RAD = np.radians(np.linspace(70, 100, STEPS))


class Pinches(NamedTuple):
    """Ways to set the thumb against the fingers, each with the line between their tips level."""

    widths_m: Floats  # (ways,) between the pads
    pitches_rad: Floats  # (ways,) how far the hand then points down
    middles_m: Floats  # (ways, 3) between the pads: along, out of the palm and thumbward
    depths_m: Floats  # (ways,) from there up to the palm
    strains: Floats  # (ways,) 0 where both have closed alike, and up to 1


def by_finger(hand: Hand, values: tuple[tuple[float, ...], ...]) -> Floats:
    """The first for each finger and the second for the thumb (fingers, 4)."""
    return np.where(hand.thumbs[:, None], values[1], values[0])


def wide_open(hand: Hand, style: str) -> Floats:
    angles = np.radians(by_finger(hand, OPEN_DEG[style]))
    if style == PINCH and hand.can_pinch:
        angles[0, SWAY] = _opposite_rad(hand)
    return angles.clip(*hand.limits_rad)


@lru_cache(maxsize=8)
def _opposite_rad(hand: Hand) -> float:
    """The sway that brings a half-closed thumb across from the first two fingers."""
    angles = np.tile(hand.relaxed.reshape(-1, JOINTS), (STEPS, 1, 1))
    angles[:, 0, SWAY], angles[:, 0, BASE] = SWAYS_RAD, np.radians(-60)
    tips = hand.posed(angles).centres_m[:, hand.tips] @ hand.thumbward
    return float(angles[np.abs(tips[:, 0] - tips[:, 1:3].mean(axis=1)).argmin(), 0, SWAY])


@lru_cache(maxsize=8)
def pinches(hand: Hand) -> Pinches:
    shares = np.linspace(0, 1, STEPS)
    start, end = np.radians(by_finger(hand, PINCH_DEG)).T
    closings = (start + shares[:, None] * (end - start))[..., None] * by_finger(hand, RATES[PINCH])
    angles = (wide_open(hand, PINCH) + closings).clip(*hand.limits_rad)
    tips = hand.posed(angles).centres_m[:, hand.tips] @ hand.frame.T
    radii = hand.balls_m[hand.tips, 3]
    thumb, fingers = tips[None, :, 0], tips[:, None, 1:4].mean(axis=2)
    lines, middles = (fingers - thumb).reshape(-1, 3), (fingers + thumb).reshape(-1, 3) / 2
    pitches = np.arctan2(-lines[:, 1], lines[:, 0])
    downs = np.column_stack([np.sin(pitches), np.cos(pitches)])
    palm = (hand.palm_balls_m[:, :3] @ hand.frame[:2].T) @ downs.T + hand.palm_balls_m[:, 3:]
    return Pinches(
        widths_m=np.hypot(lines[:, 0], lines[:, 1]) - radii[0] - radii[1:4].mean(),
        pitches_rad=pitches,
        middles_m=middles,
        depths_m=(middles[:, :2] * downs).sum(axis=1) - palm.max(axis=0),
        strains=np.abs(shares[:, None] - shares).ravel(),
    )


def palm_at(hand: Hand, along_m: float) -> Floats:
    """The middle of the palm's skin this far along: along, out of the palm and thumbward."""
    centres, radii = hand.palm_balls_m[:, :3] @ hand.frame.T, hand.palm_balls_m[:, 3]
    gaps = np.abs(centres[:, 0] - along_m)
    row = gaps <= gaps.min() + 0.1 * hand.length_m
    return np.array([along_m, (centres[row, 1] + radii[row]).max(), centres[row, 2].mean()])
