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
LANE = 1.45  # in widths of an animal's room
NATURAL_LENGTH = 2.5  # of a herd whose width is not given, in widths
PACKING = 0.5  # the share of the ground that `stations` fills with lanes and spacings
TRIES_A_LANE, MOST_TRIES = 9, 400
# In spacings: how far either way of the back a spot is sought, and how far the flanks lag.
SEARCHED, FLANK_LAG = 1.5, 1.0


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

    Each in turn takes the foremost clear spot of some random ones near the back, so the first rows
    do not depend on how many follow. Closing the gaps up would form ranks. `across_m` is between
    the outermost stations.
    """
    found = np.zeros((count, 2))
    if across_m < lane_m:
        found[:, 0] = spacing_m * np.arange(count)
        return found
    generator, back_m = np.random.default_rng([seed % 2**64, 0]), 0.0
    tries = min(math.ceil(TRIES_A_LANE * (across_m / lane_m + 1)), MOST_TRIES)
    for number in range(1, count):
        lengthways, sideways = generator.uniform(-1, 1, (2, tries))
        places_m = back_m + spacing_m * (SEARCHED * lengthways)
        places_m[0] = back_m + spacing_m * (1 + FLANK_LAG)  # always clear
        spots = np.column_stack(
            [places_m + FLANK_LAG * spacing_m * sideways**2, across_m / 2 * sideways]
        )
        near = found[:number, 0] > back_m - (SEARCHED + 1) * spacing_m
        apart = np.abs(spots[:, None] - found[:number][near])
        clear = ((apart[..., 0] >= spacing_m) | (apart[..., 1] >= lane_m)).all(axis=1)
        best = np.where(clear & (places_m > 0), places_m, np.inf).argmin()
        found[number], back_m = spots[best], max(back_m, places_m[best])
    return found


def nearest_in_lane_m(stations_m: Floats, index: int, lane_m: float) -> float:
    """How far ahead or behind the next station is that this one could not pass."""
    apart_m = np.abs(np.delete(stations_m, index, axis=0) - stations_m[index])
    return float(apart_m[apart_m[:, 1] < lane_m, 0].min(initial=math.inf))
