"""The way from a stand to the best of several, past all that keeps still."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Bools, Complexes, Floats
from ..world import Stand
from .chart import THE_GROUND, Chart
from .easing import eased
from .facing import Way, faced
from .plane import along_m, compass, evenly, flat, forward, heading_of, wrapped
from .search import Door, Grid, search

# In hip heights: the furthest goal; one so near that it is stepped straight to; how deep a goal
# and a start may be in something; and the length that a radian of turning is as bad as.
FARTHEST, NEAR, GOAL_DEPTH, START_DEPTH, TURN_COST = 600.0, 0.9, 0.025, 0.15, 0.25
SLIDING_COST = 1.5  # of a metre, out of a tight place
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
            stuck = way
        # If the tightest way proves too tight, it keeps wider, and steps well clear to turn.
        for wide in (False, True):
            least_m = outline.walking_m + outline.ease_m / 3 if wide else outline.squeezing_m
            free_m = max(outline.walking_m, least_m + outline.margin_m) + girth_m
            grid, clear_m = Grid(chart, least_m + girth_m, free_m), wide * outline.turning_m
            exits = _doors(grid, np.array([here]), np.array([start.heading_rad]), clear_m)
            entries = [
                Door(place, cost_m + extras[left[n]], int(left[n]))
                for place, cost_m, n in _doors(grid, places[left], headings[left], clear_m)
            ]
            if not (exits and entries):
                if wide:
                    break
                raise _blocked(chart, complex(places[best]) if exits else here, girth_m)
            line, goal = search(grid, exits, entries)
            if goal is None:
                if wide:
                    break
                raise _blocked(chart, complex(line[0]), girth_m)
            best, ends_rad = goal, (start.heading_rad, float(goals.headings_rad[goal]))
            radii_m = free_m, outline.walking_m + outline.ease_m + girth_m
            for line_tried in _lines(
                chart, line, (here, places[goal]), radii_m, ends_rad, swing_m, wide
            ):
                way = faced(chart, line_tried, *ends_rad, girth_m)
                if isinstance(way, Way):
                    return way, goal
                stuck = way
        # Its close neighbours would fail as it did.
        left = left[(left != best) & (np.abs(places[left] - places[best]) > outline.side_m)]
        if not len(left):
            break
    raise _blocked(chart, stuck, girth_m)


def _lines(chart, line, ends, radii_m, ends_rad, swing_m, wide):
    if not wide:
        yield eased(chart, np.r_[ends[0], line, ends[1]], radii_m, ends_rad, swing_m)
        return
    if along_m(line)[-1] > chart.atlas.cell_m:
        line = eased(chart, line, radii_m, (math.nan, math.nan), 0)
    yield evenly(np.r_[ends[0], line, ends[1]], chart.atlas.cell_m / 2)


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
        raise FootfallError(
            f"The character cannot set off, because it stands in {_occupant(chart, start.place_m)}. "
            "Move the two apart."
        )
    fits, headings = within.copy(), goals.headings_rad.copy()
    near = Goals(*(values[within] for values in goals))
    fits[within], headings[within] = room_at(chart, near, GOAL_DEPTH * hip)
    # Where it already stands will always do.
    turned = np.nan_to_num(wrapped(goals.headings_rad - start.heading_rad))
    fits |= (apart_m < 1e-6) & (np.abs(turned) < 1e-6)
    if not fits.any():
        raise FootfallError(
            f"There is no room to stand there, because of {_occupant(chart, goals.places_m[nearest])}"
            ". Make room, or choose another place."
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


def _doors(grid: Grid, places: Complexes, headings_rad: Floats, clear_m: float) -> list[Door]:
    """The nearest open places that each stand can step straight to without turning: ahead, back
    or to a side. Each is `clear_m` from everything, if any is."""
    chart, outline, step_m = grid.chart, grid.chart.outline, 1.25 * grid.cell_m
    stands = np.arange(len(places))
    ways, least = np.zeros(len(places), complex), np.zeros(len(places))
    doors: dict[int, list[Door]] = {}
    for step in range(int((3 * outline.turning_m + grid.least_m) / step_m)):
        tried = places[stands] + step * step_m * ways
        gaps = chart.gaps_m(tried, headings_rad[stands, None], 1e-3)[:, 0]
        least = least if step else gaps.clip(max=0) - 0.2 * outline.margin_m
        going = gaps >= least[stands]
        passable = going & np.array([grid.under(place)[0] > 0 for place in tried.tolist()])
        roomy = passable.copy()
        for which, _, _ in chart.near(tried, clear_m + outline.margin_m) if clear_m else ():
            roomy[which] = False
        settled = set(stands[roomy].tolist())
        fresh = {n for n in stands[passable].tolist() if n in settled or n not in doors}
        doors |= {n: [] for n in fresh}
        for place, n, has_room in zip(
            *(v[passable].tolist() for v in (tried, stands, roomy)), strict=True
        ):
            if n in fresh and has_room == (n in settled):
                doors[n].append(Door(place, SLIDING_COST * step * step_m, n))
        going &= ~np.isin(stands, stands[roomy])
        stands, ways = stands[going], ways[going]
        if not len(stands):
            break
        if not step:
            ways, stands = (
                np.outer(forward(headings_rad[stands]), compass(4)).ravel(),
                stands.repeat(4),
            )
    return [door for each in doors.values() for door in each]
