"""The way from a stand to the best of several, past all that keeps still."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Bools, Floats
from ..headings import wrapped
from ..world import Stand
from .chart import THE_GROUND, Chart
from .doors import doors
from .easing import eased
from .facing import Way, faced
from .plane import compass, evenly, flat, heading_of
from .search import Door, Found, Grid, search

# In hip heights: the furthest goal; one so near that it is stepped straight to; how deep a goal
# and a start may be in something; and the length that a radian of turning is as bad as.
FARTHEST, NEAR, GOAL_DEPTH, START_DEPTH, TURN_COST = 600.0, 0.9, 0.025, 0.15, 0.25
MOST_TRIES = 4
FREE_HEADINGS = 16


class Goals(NamedTuple):
    places_m: Floats  # (goals, 3)
    headings_rad: Floats  # NaN is free
    costs_m: Floats

    @classmethod
    def of(cls, stands: Sequence[Stand], costs_m: Sequence[float] | Floats | None = None) -> Goals:
        places = np.array([stand.place_m for stand in stands], float).reshape(-1, 3)
        costs = np.zeros(len(stands)) if costs_m is None else np.array(costs_m, float)
        return cls(places, np.array([stand.heading_rad for stand in stands], float), costs)


def room_at(chart: Chart, goals: Goals, depth_m: float = 0.0) -> tuple[Bools, Floats]:
    """Whether the body fits on each, and its heading there: the roomiest, where that is free."""
    places, headings = flat(goals.places_m), goals.headings_rad.copy()
    if (free := np.isnan(headings)).any():
        tried = np.tile(np.angle(compass(FREE_HEADINGS)), (free.sum(), 1))
        headings[free] = tried[
            0, chart.gaps_m(places[free], tried, chart.outline.margin_m).argmax(1)
        ]
    fits = chart.on_ground(goals.places_m)
    fits[fits] = (
        chart.gaps_m(places[fits], headings[fits, None], max(-depth_m, 0))[:, 0] >= -depth_m
    )
    fits[fits] = chart.covering(goals.places_m[fits]) < 0
    return fits, headings


def find_way(
    chart: Chart, start: Stand, goals: Goals, girth_m: float, swing_m: float
) -> tuple[Way, int]:
    """Also says which goal it leads to. `swing_m` is as for `eased`."""
    outline, hip, here = chart.outline, chart.atlas.rig.hip_height_m, complex(flat(start.place_m))
    places = flat(goals.places_m)
    apart, bearings = np.abs(places - here), heading_of(places - here)
    by_way_of = np.where(apart > NEAR * hip / 2, bearings, start.heading_rad)
    turns = np.abs(wrapped(by_way_of - start.heading_rad))
    turns += np.nan_to_num(np.abs(wrapped(goals.headings_rad - by_way_of)))
    extras = goals.costs_m + TURN_COST * hip * turns
    open_, headings = _possible(chart, start, goals, apart)

    stuck, left = here, np.flatnonzero(open_)
    for _ in range(MOST_TRIES):
        best = int(left[(apart + extras)[left].argmin()])
        if apart[best] < NEAR * hip:
            line = evenly(np.array([here, places[best]]), chart.atlas.cell_m / 2)
            way = faced(chart, line, start.heading_rad, goals.headings_rad[best], girth_m)
            if isinstance(way, Way):
                return way, best
        # If the shortest way proves too tight, it keeps wider, and steps well clear to turn.
        for wide in (False, True):
            least_m = outline.walking_m + outline.ease_m / 3 if wide else outline.squeezing_m
            free_m = max(outline.walking_m, least_m + outline.margin_m) + girth_m
            grid, clear_m = Grid(chart, least_m + girth_m, free_m), wide * outline.turning_m
            exits = doors(grid, np.array([here]), np.array([start.heading_rad]), clear_m)
            entries = [
                Door(place, cost_m + extras[left[n]], int(left[n]))
                for place, cost_m, n in doors(grid, places[left], headings[left], clear_m)
            ]
            walled_in = Found(np.array([places[best] if exits else here]), None)
            line, goal = search(grid, exits, entries) if exits and entries else walled_in
            if goal is None:
                if wide:
                    break
                raise _blocked(chart, complex(line[0]), girth_m)
            best, ends_rad = goal, (start.heading_rad, float(goals.headings_rad[goal]))
            radii_m = free_m, outline.walking_m + outline.ease_m + girth_m
            if wide:
                line = eased(chart, line, radii_m, (math.nan, math.nan), 0)
                line = evenly(np.r_[here, line, places[goal]], chart.atlas.cell_m / 2)
            else:
                line = eased(chart, np.r_[here, line, places[goal]], radii_m, ends_rad, swing_m)
            way = faced(chart, line, *ends_rad, girth_m)
            if isinstance(way, Way):
                return way, goal
            stuck = way
        # Its close neighbours would fail as it did.
        left = left[np.abs(places[left] - places[best]) > outline.side_m]
        if not len(left):
            break
    raise _blocked(chart, stuck, girth_m)


def _possible(chart: Chart, start: Stand, goals: Goals, apart_m: Floats) -> tuple[Bools, Floats]:
    """As `room_at`, but it refuses if there is no point in searching."""
    hip, nearest = chart.atlas.rig.hip_height_m, int(apart_m.argmin())
    within = apart_m <= FARTHEST * hip
    if not within.any():
        raise FootfallError(
            f"That is {apart_m.min():,.0f} m away, over the limit of {FARTHEST * hip:,.0f} m for "
            "one journey. Go by way of nearer places, or check the scene's units."
        )
    if not room_at(chart, Goals.of([start]), START_DEPTH * hip)[0][0]:
        thing = _occupant(chart, start.place_m)
        raise FootfallError(f"The character stands in {thing}, and cannot set off. Move it clear.")
    fits, headings = within.copy(), goals.headings_rad.copy()
    near = Goals(*(values[within] for values in goals))
    fits[within], headings[within] = room_at(chart, near, GOAL_DEPTH * hip)
    # Where it already stands will always do.
    turned = np.nan_to_num(wrapped(goals.headings_rad - start.heading_rad))
    fits |= (apart_m < 1e-6) & (np.abs(turned) < 1e-6)
    if not fits.any():
        thing = _occupant(chart, goals.places_m[nearest])
        raise FootfallError(
            f"There is no room to stand there, because of {thing}. Choose another place."
        )
    return fits, headings


def _occupant(chart: Chart, place_m: Floats) -> str:
    if not chart.on_ground(place_m[None])[0]:
        return THE_GROUND
    index = chart.covering(place_m[None])[0]
    return chart.culprit(complex(flat(place_m))) if index < 0 else f"'{chart.things[index].name}'"


def _blocked(chart: Chart, place: complex, girth_m: float) -> FootfallError:
    width_m = 2 * (chart.outline.walking_m + girth_m)
    return FootfallError(
        f"The way is blocked by {chart.culprit(place)}. Leave a passage {width_m:.1f} m wide, "
        "with room to turn, or choose another place."
    )
