"""Choose how one hand takes a thing: try it from all round, and keep the way that strains least.

A way has a `row`, along which the fingers lie side by side with the thumb at its head, and a
`down`, in which the open hand faces the thing. The fingers go round the side that `across` points
to, and the thumb round the other.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats, unit
from ...rigs.hands import Hand
from ...rigs.rotations import X, Z
from .regions import Region
from .shapes import FLAT, PINCH, WRAP, palm_at, pinches
from .surface import Surface

# In hand lengths: the most that fingers go round, that they span, and span if it is thin.
WRAP_SIZE, SPAN, THIN_SPAN, THIN = 0.56, 0.64, 0.88, 0.3
# In hand lengths: the room under a bar, and the height of an upright thing, that lets them round.
FINGER_ROOM, TALL = 0.11, 0.43
STEEPEST_RAD, MOUTH_RAD, MOST_SLANT_RAD = np.radians((70, 40, 14))
TURNS, TRIED = 24, 8
PALM = np.array([(0, 0, 0), (0.25, 0, 0)])  # in hand lengths from the wrist
BESIDE = 0.08  # in hand lengths: how far from the held part the fingers need room
# Costs, against that of bending the wrist by a radian.
TOO_WIDE, SQUEEZE, FINGERTIPS, BLOCKED, OVERHAND = 100.0, 6.0, 0.6, 2.0, 0.6


class Ways(NamedTuple):
    style: str
    frames: Floats  # (ways, 3, 3) the hand's along, palm and thumbward
    wrists_m: Floats  # (ways, 3)
    approaches: Floats  # (ways, 3)
    costs: Floats  # (ways,) TOO_WIDE or more where the hand cannot hold it so
    places_m: Floats  # (ways, places, 3) where fingers are to go, and so the thing must not be


class _Sections(NamedTuple):
    """The slice of a thing that each way has under the hand, from the region's centre."""

    axes: Floats  # (ways, 3, 3) across, down and row
    low: Floats  # (ways, 2) across and down
    high: Floats


def ways_to_hold(hand: Hand, region: Region, floor_m: float, from_above: float) -> list[Ways]:
    turns = np.linspace(0, 2 * np.pi, TURNS, endpoint=False)[:, None]
    axis = Z if region.axis is None else region.axis
    first = unit(np.cross(axis, Z)) if axis[2] < 0.99 else _narrowest(region, axis)
    circle = np.cos(turns) * first + np.sin(turns) * np.cross(axis, first)
    first = _narrowest(region, Z)
    level = np.cos(turns) * first + np.sin(turns) * np.cross(Z, first)
    found = []
    if axis[2] > 0.5 and np.ptp(region.points_m @ axis) > 0.3 * hand.width_m:
        centre = region.centre_m.copy()
        top_m = float(region.points_m[:, 2].max())
        # The thumb stays under the rim, unless the little finger would then be in the table.
        slant = np.clip(STEEPEST_RAD * from_above, -MOST_SLANT_RAD, MOST_SLANT_RAD)
        under_m = (0.65 + 0.9 * max(slant, 0)) * hand.width_m
        height_m = max(min(centre[2], top_m - under_m), floor_m + 0.56 * hand.width_m)
        centre += axis * (height_m - centre[2]) / axis[2]
        rows, raised = np.tile(axis, (TURNS, 1)), region._replace(centre_m=centre)
        is_tall = (top_m - floor_m) / hand.length_m > TALL
        if is_tall:
            # It lies aslant in the palm, as far as that spares the wrist.
            along = np.cross(circle, rows) * np.linalg.det(hand.frame)
            slanted = rows * np.cos(slant) + along * np.sin(slant)
            found.append(_wraps(hand, raised, axis, slanted, circle))
        if is_tall or region.points_m[:, 2].min() - floor_m > region.spacing_m:
            found.append(_pinches(hand, raised, rows, circle, -np.inf, 0.7))
    elif axis[2] <= 0.5 and region.points_m[:, 2].min() - floor_m > FINGER_ROOM * hand.length_m:
        downs = np.tile(circle[circle[:, 2] < -0.4], (2, 1))
        rows = np.repeat([axis, -axis], len(downs) // 2, axis=0)
        found.append(_wraps(hand, region, axis, rows, downs))
    above = _pinches(hand, region, level, np.tile(-Z, (TURNS, 1)), floor_m, from_above)
    is_upright = axis[2] > 0.5 and bool(found)
    return [*found, above._replace(costs=above.costs + is_upright * OVERHAND * (1 - from_above))]


def best_way(
    hand: Hand, found: list[Ways], whole: Region, toward: Floats, from_above: float
) -> tuple[Ways, int]:
    slope = STEEPEST_RAD * from_above
    forearm = toward * np.cos(slope) - Z * np.sin(slope)
    # A forearm turns most easily to between palm inward and palm down.
    inward = np.cross(Z, toward) * (-1 if hand.side == "L" else 1)
    easy = unit(inward + np.cross(inward, forearm) * (-1 if hand.side == "L" else 1))
    surface = Surface.of(whole.points_m - whole.centre_m)
    scores = []
    for ways in found:
        bends = np.arccos((ways.frames[:, 0] @ forearm).clip(-1, 1))
        twists = np.arccos((ways.frames[:, 1] @ easy).clip(-1, 1))
        score = ways.costs + bends**2 + (twists - 0.9).clip(0) ** 2
        tried = score.argsort()[:TRIED]
        palms = ways.wrists_m[tried, None] + hand.length_m * PALM @ ways.frames[tried]
        places = np.hstack([palms, ways.places_m[tried]]) - whole.centre_m
        gaps = surface.gaps_m(places, np.array(0.0)) / hand.length_m
        blocked = np.full(len(score), np.inf)
        blocked[tried] = BLOCKED * (1 - gaps / (0.7 * BESIDE)).clip(0).sum(axis=1)
        scores.append(score + blocked)
    family = int(np.argmin([score.min() for score in scores]))
    return found[family], int(scores[family].argmin())


def _narrowest(region: Region, axis: Floats) -> Floats:
    """The direction square to a nearly upright axis in which the region is thinnest."""
    turns, first = np.linspace(0, np.pi, 45, endpoint=False)[:, None], unit(np.cross(axis, X))
    ways = np.cos(turns) * first + np.sin(turns) * np.cross(axis, first)
    return ways[np.ptp(ways @ (region.points_m - region.centre_m).T, axis=1).argmin()]


def _sections(
    hand: Hand,
    region: Region,
    points: Floats,
    rows: Floats,
    downs: Floats,
    reach_m: float,
    share: float,
) -> _Sections:
    """Of what lies no deeper than `reach_m`, under this share of the hand's width."""
    across = np.cross(downs, rows) * np.linalg.det(hand.frame)
    x, y, z = across @ points.T, downs @ points.T, np.abs(rows @ points.T)
    under = z <= z.min(axis=1, keepdims=True) + max(share * hand.width_m / 2, region.spacing_m)
    top, bottom = np.where(under, y, np.inf).min(axis=1), np.where(under, y, -np.inf).max(axis=1)
    under &= y <= top[:, None] + reach_m
    near, far = np.where(under, x, np.inf).min(axis=1), np.where(under, x, -np.inf).max(axis=1)
    axes = np.stack([across, downs, rows], axis=1)
    return _Sections(axes, np.column_stack([near, top]), np.column_stack([far, bottom]))


def _core(hand: Hand, region: Region, axis: Floats) -> Floats:
    """Its points from its centre, less a handle or spout that sticks out from the held part."""
    points = region.points_m - region.centre_m
    heights = np.abs(points @ axis)
    points = points[heights <= heights.min() + max(0.35 * hand.width_m, region.spacing_m)]
    flat, kept = points - np.outer(points @ axis, axis), np.ones(len(points), bool)
    for _ in range(3):
        radii = np.linalg.norm(flat - flat[kept].mean(axis=0), axis=1)
        kept = radii <= 1.3 * np.median(radii)
    ways = unit(flat[~kept] - flat[kept].mean(axis=0))
    is_one_sided = np.linalg.norm(ways.sum(axis=0)) > 0.7 * len(ways)
    return points[kept] if is_one_sided else points


def _wraps(hand: Hand, region: Region, axis: Floats, rows: Floats, downs: Floats) -> Ways:
    cut = _sections(hand, region, _core(hand, region, axis), rows, downs, np.inf, 0.7)
    sizes = cut.high - cut.low
    seat = np.tile(palm_at(hand, 0.85 * hand.knuckles_m), (len(rows), 1))
    seat[:, 0] = hand.knuckles_m - 0.04 * hand.length_m - 0.1 * sizes[:, 0]
    touch = np.column_stack([cut.low[:, 0] + sizes[:, 0] / 2, cut.low[:, 1], np.zeros(len(rows))])
    wrists = region.centre_m + np.einsum("wi,wij->wj", touch - seat, cut.axes)
    mouth = MOUTH_RAD * bool(hand.fingers)
    approaches = np.cos(mouth) * downs + np.sin(mouth) * cut.axes[:, 0]
    excess = sizes.max(axis=1) / hand.length_m - WRAP_SIZE
    costs = (excess > 0) * TOO_WIDE * (1 + excess)
    # From the thumb round by the palm to the fingertips.
    turns = np.linspace(0.9 * np.pi, 2.25 * np.pi, 36)
    ring = np.column_stack([np.cos(turns), np.sin(turns)])
    ring = (cut.low + cut.high)[:, None] / 2 + ring * (sizes / 2 + BESIDE * hand.length_m)[:, None]
    places = region.centre_m + ring @ cut.axes[:, :2]
    # They rise and fall, or they might all pass through the hole of a handle.
    places += (np.arange(len(turns))[:, None] % 3 - 1) * 0.28 * hand.width_m * rows[:, None]
    return Ways(WRAP, cut.axes, wrists, approaches, costs, places)


def _pinches(
    hand: Hand, region: Region, rows: Floats, downs: Floats, floor_m: float, steep: float
) -> Ways:
    """Between the thumb and the fingertips. A hand that cannot lays its palm on the thing."""
    length, points = hand.length_m, region.points_m - region.centre_m
    cut = _sections(hand, region, points, rows, downs, max(0.45 * length, region.spacing_m), 0.3)
    widths, depths = (cut.high - cut.low).T
    excess = widths / length - np.where(depths < THIN * length, THIN_SPAN, SPAN)
    costs = FINGERTIPS + SQUEEZE * (widths - widths.min()) / length
    costs += (excess > 0) * TOO_WIDE * (1 + excess)
    touch = np.column_stack([cut.low[:, 0] + widths / 2, cut.low[:, 1], np.zeros(len(rows))])
    if not hand.can_pinch:
        seat = palm_at(hand, hand.knuckles_m)
        wrists = region.centre_m + np.einsum("wi,wij->wj", touch - seat, cut.axes)
        return Ways(FLAT, cut.axes, wrists, downs, costs, np.empty((len(rows), 0, 3)))
    known, tip_m = pinches(hand), float(hand.balls_m[hand.tips, 3].max())
    sunk = np.minimum(0.55 * depths, 0.24 * length)
    misfits = ((known.widths_m - widths[:, None]) / (0.03 * length)) ** 2
    misfits += ((sunk[:, None] - known.depths_m).clip(0) / (0.1 * length)) ** 2
    misfits += ((known.pitches_rad - 0.3 - 0.6 * steep) / 0.3) ** 2 + (known.strains / 0.4) ** 2
    chosen = misfits.argmin(axis=1)
    touch[:, 1] += np.minimum(sunk, known.depths_m[chosen])
    touch[:, 1] = np.minimum(touch[:, 1], region.centre_m[2] - floor_m - tip_m)
    cos, sin = (part(known.pitches_rad[chosen])[:, None] for part in (np.cos, np.sin))
    across = cut.axes[:, 0]
    frames = np.stack([cos * across + sin * downs, cos * downs - sin * across, rows], axis=1)
    middles = region.centre_m + np.einsum("wi,wij->wj", touch, cut.axes)
    wrists = middles - np.einsum("wi,wij->wj", known.middles_m[chosen], frames)
    aside = widths[:, None] / 2 + BESIDE * length * np.array([1, 1.7])
    places = middles[:, None] + np.hstack([aside, -aside])[..., None] * across[:, None]
    return Ways(PINCH, frames, wrists, downs, costs, places)
