"""Places to stand by a thing, facing it."""

from __future__ import annotations

import math

import numpy as np

from ...rigs.arrays import Bools, Complexes, Floats
from ..solids import corners_near
from ..world import Stand, Thing
from .chart import Chart
from .land import levels_m
from .plane import flat, heading_of, raised
from .ways import Goals, room_at

# In hip heights: the gap in front of the body, to a thing and to someone spoken to; the spacing
# of the places; and the steps in which it stands further back, up to the furthest.
GAP, CONVERSATION, SPACING, RUNG, FURTHEST = 0.14, 0.75, 0.22, 0.08, 3.0
REACH = 0.4  # in hip heights: how much further back it may stand and still touch the thing
PER_SIDE = 3, 12  # places on each side of the middle of a side, at least and at most
MOST_EDGES, MOST_SCREENS = 6_000, 20_000


def stands_round(chart: Chart, thing: Thing) -> list[Stand]:
    """`thing` is where it will be, and is on the chart if it blocks."""
    outline, hip = chart.outline, chart.atlas.rig.hip_height_m
    centre = flat(thing.centre_m[None])
    floor_m = float(_grounded(chart, centre, thing.bounds_m[0, 2])[0, 2])
    if thing.is_ground or not (len(thing.triangles) or thing.is_actor):
        on_it = Stand(
            _grounded(chart, centre, thing.bounds_m[int(thing.is_ground), 2])[0], math.nan
        )
        if room_at(chart, Goals.of([on_it]))[0][0]:
            return [on_it]

    least_m = outline.front_m + hip * (CONVERSATION if thing.is_actor else GAP)
    anchors, outward = _anchors(thing, floor_m + outline.height_m, least_m, SPACING * hip)
    target_m = np.clip(floor_m + hip, thing.centre_m[2], thing.bounds_m[1, 2])
    found: list[tuple[bool, float, Stand]] = []
    for back_m in hip * np.arange(0, FURTHEST, RUNG):
        seen_m = [back for hidden, back, _ in found if not hidden]
        if not len(anchors) or (seen_m and back_m > max(REACH * hip, seen_m[0] + 2 * RUNG * hip)):
            break
        places = _grounded(chart, anchors + (least_m + back_m) * outward, floor_m)
        headings = heading_of(-outward)
        fits = room_at(chart, Goals(places, headings, 0 * headings), -outline.margin_m)[0]
        eyes = places[fits] + np.array([0, 0, 0.9 * outline.height_m])
        hidden = _screened(chart, thing, eyes, raised(anchors[fits], target_m))
        stands = map(Stand, places[fits], headings[fits].tolist())
        found += [(bool(h), back_m, stand) for h, stand in zip(hidden, stands, strict=True)]
        anchors, outward = anchors[~fits], outward[~fits]
    # Not on the far side of a wall, unless the thing is shut away from every side.
    seen = [stand for hidden, _, stand in found if not hidden]
    return seen or [stand for _, back, stand in found if back <= found[0][1] + REACH * hip]


def _grounded(chart: Chart, places: Complexes, near_m: float) -> Floats:
    levels = levels_m(chart.atlas.rig, chart.atlas.ground, places, near_m)
    return raised(places, np.where(np.isnan(levels), near_m, levels))


def _anchors(
    thing: Thing, ceiling_m: float, apart_m: float, spacing_m: float
) -> tuple[Complexes, Complexes]:
    """Points all round the thing's edge, seen from above, and the way out from each."""
    starts = ends = thing.points_m
    if len(thing.triangles):
        starts, ends = (np.roll(thing.corners_m, n, axis=1).reshape(-1, 3) for n in (0, 1))
    low = np.minimum(starts[:, 2], ends[:, 2]) < ceiling_m  # a tree is its trunk
    kept = np.flatnonzero(low | ~low.any())
    kept = kept[:: 1 + len(kept) // MOST_EDGES]
    first, steps = flat(starts[kept]), flat(ends[kept] - starts[kept])

    least, most = starts[kept].min(axis=0), starts[kept].max(axis=0)
    x, y = (most - least)[:2] / 2 + apart_m
    counts = (int(np.clip(half / spacing_m, *PER_SIDE)) for half in (x, y))
    across, up = (np.arange(-count, count) / count for count in counts)
    rim = np.r_[x * across - 1j * y, x + 1j * y * up]
    seeds = flat((least + most) / 2) + np.r_[rim, -rim]
    offsets = seeds[:, None] - first
    shares = ((offsets * steps.conj()).real / (np.abs(steps) ** 2).clip(1e-18)).clip(0, 1)
    offsets -= shares * steps
    away = offsets[np.arange(len(seeds)), np.abs(offsets).argmin(axis=1)]
    return seeds - away, np.exp(1j * np.angle(away))


def _screened(chart: Chart, thing: Thing, eyes_m: Floats, targets_m: Floats) -> Bools:
    """Whether anything else lies across each line of sight, short of its last tenth."""
    if not len(eyes_m):
        return np.zeros(0, bool)
    both = np.vstack([eyes_m, targets_m])
    others = (other for other in chart.things if other.name != thing.name)
    corners = corners_near(others, both.min(axis=0), both.max(axis=0))
    u, v = (corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)
    largest = np.argsort(-np.linalg.norm(np.cross(u, v), axis=1))[:MOST_SCREENS]
    origins, u, v = corners[largest, 0], u[largest], v[largest]
    normals, screened = np.cross(u, v), []
    for eye, sight in zip(eyes_m, targets_m - eyes_m, strict=True):
        facing, offsets = normals @ sight, origins - eye
        facing[np.abs(facing) < 1e-12] = np.nan
        share, across = (offsets * normals).sum(axis=1) / facing, np.cross(offsets, sight)
        s, t = (across * v).sum(axis=1) / facing, -(across * u).sum(axis=1) / facing
        screened.append(((share > 0) & (share < 0.9) & (s >= 0) & (t >= 0) & (s + t <= 1)).any())
    return np.array(screened, bool)
