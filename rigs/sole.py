"""A foot's outline seen from the side, and how it rolls along the ground."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, seal


@dataclass(frozen=True, eq=False)
class Sole:
    outline_m: Floats  # (points, 3) at rest: the convex underside, from toe to heel
    width_m: float = 0.0

    def __post_init__(self) -> None:
        seal(self, outline_m=(len(self.outline_m), 3))
        if len(self.outline_m) < 2 or np.any(np.diff(self.outline_m[:, 1]) <= 0):
            raise ValueError("A sole's outline runs from toe to heel")

    @classmethod
    def under(cls, points_m: Floats, x_m: float) -> Sole:
        """The lower convex hull of a foot's points (points, 3), placed in the plane at `x_m`."""
        hull: list[complex] = []
        order = np.lexsort((points_m[:, 2], points_m[:, 1].round(6)))
        for point in (points_m[order, 1].round(6) + 1j * points_m[order, 2]).tolist():
            if hull and point.real == hull[-1].real:
                continue
            while len(hull) > 1 and _turn(hull[-2], hull[-1], point) < 1e-9:
                hull.pop()
            hull.append(point)
        width = float(np.ptp(points_m[:, 0]))
        return cls(np.array([(x_m, point.real, point.imag) for point in hull]), width)

    def rolled(self, point_m: Floats, pitch_rad: Floats) -> Floats:
        """Where a point of the foot goes (samples, 3) as the sole rolls without slipping.

        Positive pitch lifts the heel. The lowest corner is always the pivot, and it touches the
        ground as far along as it lies along the outline.
        """
        corners = self.outline_m[:, 1] + 1j * self.outline_m[:, 2]
        along = np.r_[0, np.cumsum(np.abs(np.diff(corners)))]
        lowest = corners.imag.argmin()
        touches = corners[lowest].real + along - along[lowest]
        pivot = np.searchsorted(np.angle(np.diff(corners)), -pitch_rad)
        spun = (complex(point_m[1], point_m[2]) - corners[pivot]) * np.exp(1j * pitch_rad)
        place = touches[pivot] + spun
        return np.column_stack([np.full(len(place), point_m[0]), place.real, place.imag])


def _turn(a: complex, b: complex, c: complex) -> float:
    return ((b - a).conjugate() * (c - a)).imag
