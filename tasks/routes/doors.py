"""How a body that stands tight against furniture gets out to open floor, or in from it."""

from __future__ import annotations

import numpy as np

from ...rigs.arrays import Complexes, Floats
from .plane import compass, forward
from .search import Door, Grid

SLIDING_COST = 1.5  # of a metre
STEP = 1.25  # in cells


def doors(grid: Grid, places: Complexes, headings_rad: Floats, clear_m: float) -> list[Door]:
    """The nearest open places that each stand can step straight to without turning: ahead, back
    or to a side. They are `clear_m` from everything, if any is."""
    chart, outline, step_m = grid.chart, grid.chart.outline, STEP * grid.cell_m
    least_m = chart.gaps_m(places, headings_rad[:, None], 0)[:, 0] - 0.2 * outline.margin_m
    stands, ways = np.arange(len(places)), np.zeros(len(places), complex)
    found: list[Door] = []
    cramped: dict[int, Door] = {}
    for step in range(int((3 * outline.turning_m + grid.least_m) / step_m)):
        tried = places[stands] + step * step_m * ways
        if step:
            going = chart.gaps_m(tried, headings_rad[stands, None], 0)[:, 0] >= least_m[stands]
            stands, ways, tried = stands[going], ways[going], tried[going]
        passable = np.array([grid.under(place)[0] > 0 for place in tried.tolist()], bool)
        roomy = passable.copy()
        for which, _, _ in chart.near(tried, clear_m + outline.margin_m) if clear_m else ():
            roomy[which] = False
        for n in np.flatnonzero(passable):
            door = Door(complex(tried[n]), SLIDING_COST * step * step_m, int(stands[n]))
            if roomy[n]:
                found.append(door)
            else:
                cramped.setdefault(door.stand, door)
        going = ~np.isin(stands, stands[roomy])
        stands, ways = stands[going], ways[going]
        if not len(stands):
            break
        if not step:
            ways = np.outer(forward(headings_rad[stands]), compass(4)).ravel()
            stands = stands.repeat(4)
    served = {door.stand for door in found}
    return found + [door for door in cramped.values() if door.stand not in served]
