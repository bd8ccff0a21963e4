"""Lay two palms on opposite sides of a thing, as near to its centre of mass as arms allow."""

from __future__ import annotations

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.hands import Hand
from ...rigs.rotations import Z
from .one_hand import Ways
from .regions import Region
from .shapes import FLAT, palm_at

ARM_SPAN, DEEPEST = 5.0, 1.3  # in hand lengths: between the palms, and past the near side
PITCHES_RAD = np.radians([15, 70])  # of the hands, at the elbow's height and on the floor
YAWS_RAD = np.radians(np.arange(-90, 90, 3))


def widths_m(region: Region, toward: Floats) -> tuple[Floats, Floats]:
    """Level directions (ways, 3) that point more or less to the left, and the width in each."""
    lefts = np.outer(np.cos(YAWS_RAD), np.cross(Z, toward)) + np.outer(np.sin(YAWS_RAD), toward)
    return lefts, np.ptp(lefts @ (region.points_m - region.centre_m).T, axis=1)


def palm_on_side(
    hand: Hand, region: Region, floor_m: float, toward: Floats, from_above: float, pair_m: float
) -> Ways:
    """`pair_m` is the length of either hand, so that both choose the same two sides."""
    lefts, widths = widths_m(region, toward)
    too_wide = 10 * (widths / pair_m - ARM_SPAN).clip(0)
    left = lefts[(np.log(widths + 1e-6) + 0.5 * np.abs(YAWS_RAD) ** 3 + too_wide).argmin()]
    ahead, palm = np.cross(left, Z), left * (-1 if hand.side == "L" else 1)
    points = region.points_m - region.centre_m
    # Only fingers that point down can reach the sides of a low thing.
    low = np.clip(2 - (points[:, 2].max() + region.centre_m[2] - floor_m) / (0.4 * pair_m), 0, 1)
    pitch = np.interp(max(from_above, 0.8 * low), (0, 1), PITCHES_RAD)
    along = np.cos(pitch) * ahead - np.sin(pitch) * Z
    frame = np.array([along, palm, np.cross(along, palm) * np.linalg.det(hand.frame)])
    place = ahead * min((points @ ahead).min() + DEEPEST * pair_m, 0)
    apart = np.linalg.norm(np.cross(points - place, palm), axis=1)
    under = points[apart <= apart.min() + max(0.3 * pair_m, 1.5 * region.spacing_m)]
    place = place + palm * (under @ palm).min()
    wrist = region.centre_m + place - palm_at(hand, 0.85 * hand.knuckles_m) @ frame
    return Ways(FLAT, frame[None], wrist[None], palm[None], np.zeros(1), np.empty((1, 0, 3)))
