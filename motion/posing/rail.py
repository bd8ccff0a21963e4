"""The ground along one foot's way, from print to print."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...curves.filters import blur, dilate, filled
from ...rigs.arrays import Bools, Floats, Ints, distances_along
from ...rigs.rotations import X, Z, rotate
from ..planning.terrain import Terrain
from ..stepping.footsteps import Steps

# In hip heights: the spacing of the readings, the least bump, and how far past its prints a swing
# may meet one.
SPACING, BUMP, OVERSHOOT = 0.07, 0.006, 0.3


@dataclass(frozen=True, eq=False)
class Rail:
    places_m: Floats  # (prints, 3)
    gradients: Floats  # (prints, 2) of the ground at each
    along_m: Floats  # (prints,)
    stations_m: Floats
    heights_m: Floats  # at the stations, without their bumps
    rough: Bools  # (swings,) where these heights are not to be trusted

    def under(self, swing: Ints, points_m: Floats) -> Floats:
        """The height under points (samples, points, 3) that are on or beside these swings."""
        start, step = self.places_m[swing, :2], np.diff(self.places_m[:, :2], axis=0)[swing]
        length = np.linalg.norm(step, axis=1, keepdims=True).clip(1e-9)
        offsets = points_m[..., :2] - start[:, None]
        share = ((offsets * step[:, None]).sum(axis=-1) / length**2).clip(0, 1)[..., None]
        before, after = self.gradients[swing, None], self.gradients[swing + 1, None]
        beside = (offsets - share * step[:, None]) * (before + share * (after - before))
        along = self.along_m[swing, None] + share[..., 0] * length
        # The heights are rounded where the way turns, so they are made to meet the prints.
        misfits = self.places_m[:, 2] - np.interp(self.along_m, self.stations_m, self.heights_m)
        heights = np.interp(along, self.stations_m, self.heights_m) + beside.sum(axis=-1)
        return heights + np.interp(along, self.along_m, misfits)


def read_rail(terrain: Terrain, steps: Steps, half_width_m: float, span_s: Floats) -> Rail:
    """For the swings within the span."""
    hip, places = terrain.rig.hip_height_m, steps.place_m
    along = distances_along(places[:, :2])
    shown = (steps.touchdown_s[1:] > span_s[0]) & (steps.liftoff_s[:-1] < span_s[1])
    ends = np.r_[along[:-1][shown], along[1:][shown]] if shown.any() else along[:1]
    first, last = np.array([ends.min(), ends.max()]) / (SPACING * hip)
    stations = SPACING * hip * np.arange(np.floor(first) - 4, np.ceil(last) + 5)
    stations = stations[(stations >= 0) & (stations <= along[-1])]

    def at_stations(by_print: Floats) -> Floats:
        return np.column_stack([np.interp(stations, along, axis) for axis in by_print.T])

    points, normals = at_stations(places), rotate(steps.turn, Z)
    gradients = -normals[:, :2] / normals[:, 2:]
    # The readings go from one side of the foot to the other, so that a rock under either shows.
    sides = (-1.0) ** np.rint(stations / (SPACING * hip))[:, None]
    aside = sides * half_width_m * at_stations(rotate(steps.turn, X)[:, :2])
    tilt = (aside * at_stations(gradients)).sum(axis=1)

    found = terrain.under(points[:, :2] + aside, points[:, 2]) - tilt
    holes = np.isnan(found)
    heights = points[:, 2] if holes.all() else filled(found)
    smooth = blur(heights, 2, trend=True)
    bumps = dilate((holes | (np.abs(heights - smooth) > BUMP * hip)) * 1.0, OVERSHOOT / SPACING)
    rough = np.diff(np.interp(along, stations, bumps.cumsum())) > 0
    return Rail(places, gradients, along, stations, smooth, rough & shown)
