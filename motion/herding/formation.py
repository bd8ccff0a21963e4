"""Where each animal keeps station: how far behind the leader, and how far to its left."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.rig import Rig

# In hip heights: what a stretched stride and a flying tail add to a body, and what sway adds.
STRETCH, SWAY = 0.8, 0.3
BIPED_LENGTH, BIPED_WIDTH = 0.7, 0.7  # with its arms down, whatever its rest pose
LANE = 1.25  # in widths of an animal's room
NATURAL_LENGTH = 2.5  # of a herd whose width is not given, in widths
PACKING = 0.65  # the share of the ground that `stations` fills with lanes and spacings
TRIES, WEDGE, MOST_GAP = 24, 1.1, 0.2


class Room(NamedTuple):
    """The ground that an animal in motion needs to itself."""

    length_m: float
    width_m: float

    @property
    def lane_m(self) -> float:
        return LANE * self.width_m


def body_of(rig: Rig) -> Room:
    """Standing still."""
    if rig.map.kind == "biped":
        return Room(BIPED_LENGTH * rig.hip_height_m, BIPED_WIDTH * rig.hip_height_m)
    points = np.vstack([rig.skin_m, *map(rig.skeleton.head, rig.map.bones)])
    return Room(float(np.ptp(points[:, 1])), 2 * float(np.abs(points[:, 0]).max()))


def room_of(rig: Rig, largest: float) -> Room:
    """For the largest animal, which is this many times the rig's size."""
    body, hip_m = body_of(rig), rig.hip_height_m
    return Room(
        largest * (body.length_m + STRETCH * hip_m), largest * (body.width_m + SWAY * hip_m)
    )


def natural_width_m(room: Room, count: int) -> float:
    area = count * room.lane_m * room.length_m / PACKING
    return max(math.sqrt(area / NATURAL_LENGTH), min(count, 3) * room.lane_m)


def stations(count: int, seed: int, across_m: float, lane_m: float, spacing_m: float) -> Floats:
    """(count, 2): behind and left. Any two are a lane apart sideways, or a spacing lengthways.

    Each in turn takes the foremost of a few random openings, so the first rows do not depend on
    how many follow. `across_m` is between the outermost stations.
    """
    draws = np.random.default_rng([seed % 2**64, 0]).random((count, TRIES + 1))
    found = np.zeros((count, 2))
    for number in range(1, count):
        lefts = across_m * (draws[number, :TRIES] - 0.5)
        in_lane = np.abs(lefts[:, None] - found[:number, 1]) < lane_m
        behind = np.where(in_lane, found[:number, 0] + spacing_m, 0).max(axis=1)
        behind = np.maximum(behind, WEDGE * np.abs(lefts))
        best = behind.argmin()
        gap_m = MOST_GAP * spacing_m * draws[number, TRIES] * (across_m >= lane_m)
        found[number] = behind[best] + gap_m, lefts[best]
    return found
