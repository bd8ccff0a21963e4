"""From the search's crooked line to one that a walker would take."""

from __future__ import annotations

import numpy as np

from ...curves.filters import blur
from ...rigs.arrays import Complexes, Floats
from .chart import Chart
from .plane import along_m, evenly, flat, forward, raised

# In cells: the reach of each round of smoothing.
PULLS, ROUNDINGS, FINISH = (3, 10, 24, 24, 24, 24, 14), (16, 16, 16, 14, 12), (7, 5, 3)
LEAVING = 0.6  # the room that it wants more of, for each metre from a tight end
DETOUR = 0.06  # the share of its length that a route may spend on passing things at ease


def eased(
    chart: Chart,
    places: Complexes,
    radii_m: tuple[float, float],
    headings_rad: tuple[float, float],
    swing_m: float,
) -> Complexes:
    """Taut and smooth, with the ends held. It keeps between `radii_m` from things where it can,
    and to the middle where it cannot. Within `swing_m` of each end it curves to that heading."""
    cell_m, (least_m, most_m) = chart.atlas.cell_m, radii_m
    places = evenly(places, cell_m)
    ends_m = _room_m(chart, places[[0, -1]], np.ones(2, complex), most_m).min(axis=0)
    for reach in PULLS:
        places = _pushed(chart, _smoothed(places, reach, cell_m), least_m, ends_m)
    bearings = np.unwrap(np.angle(np.diff(_smoothed(places, 6, np.inf))))
    turned = float(np.abs(np.diff(bearings)).sum())
    wanted_m = min(least_m + DETOUR * along_m(places)[-1] / (turned + 1e-9), most_m)
    for reach in ROUNDINGS:
        places = _smoothed(_pushed(chart, places, wanted_m, ends_m), reach, cell_m)
    first, last = (forward(heading) for heading in headings_rad)
    places = _swung(_swung(places, first, swing_m, cell_m)[::-1], -last, swing_m, cell_m)[::-1]
    for reach in FINISH:
        places = _smoothed(_pushed(chart, places, wanted_m, ends_m), reach, cell_m / 2)
    return evenly(places, cell_m)


def _smoothed(places: Complexes, reach: float, most_m: float) -> Complexes:
    """No point moves far, so none is pulled through a wall."""
    points = raised(places, 0.0)[:, :2]
    moves = flat(blur(points, min(reach, len(places) - 1), trend=True)) - places
    return np.asarray(places + moves / (np.abs(moves) / most_m).clip(1))


def _room_m(chart: Chart, places: Complexes, ways: Complexes, most_m: float) -> Floats:
    """To the nearest thing on the right and on the left (2, places)."""
    room = np.full(2 * len(places), most_m)
    for which, offsets, _ in chart.near(places, most_m):
        on_left = (offsets * ways[which].conj()).imag > 0
        np.minimum.at(room, which + len(places) * on_left, np.abs(offsets))
    return room.reshape(2, -1)


def _pushed(chart: Chart, places: Complexes, wanted_m: float, ends_m: Floats) -> Complexes:
    cell_m = chart.atlas.cell_m
    places = evenly(places, cell_m)
    ways, along = np.exp(1j * np.angle(np.gradient(places))), along_m(places)
    right, left = _room_m(chart, places, ways, wanted_m + 2 * cell_m)
    by_ends = np.minimum(ends_m[0] + LEAVING * along, ends_m[1] + LEAVING * (along[-1] - along))
    wanted = np.minimum(np.minimum((left + right) / 2, by_ends), wanted_m)
    push = (wanted - right).clip(0) - (wanted - left).clip(0)
    push[[0, -1]] = 0
    return np.asarray(places + 1j * ways * push.clip(-1.5 * cell_m, 1.5 * cell_m))


def _swung(places: Complexes, way: Complexes, swing_m: float, cell_m: float) -> Complexes:
    """Bent to set off more nearly this way, unless that is free or behind it."""
    along = along_m(places)
    swing_m = min(swing_m, along[-1] / 3)
    if np.isnan(way) or swing_m < 2 * cell_m:
        return places
    own = np.exp(1j * np.angle(np.interp(swing_m / 2, along, places) - places[0]))
    bend = (way - own) * np.clip(1.2 * (way / own).real + 0.9, 0, 1)
    moves = bend * along * (1 - along / swing_m).clip(0) ** 2
    return np.asarray(places + moves)
