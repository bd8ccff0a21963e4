"""What the shapes in a world say: what rests on what, how heavy it is, and where one can sit."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats, unit
from .contact import Rectangle, area_vectors, gap_m, rectangle, upward
from .headings import bearing_rad
from .solids import corners_near, heights_under
from .world import Thing, World

RESTING_M = 0.02  # things are set down by eye, a little above a surface or in it
KG_PER_M2 = 6.0  # household things are hollow, so their mass goes with their surface

# Lengths of a seat are in the sitter's hip heights.
HIP_HEIGHT_M = 0.9
SEAT_HEIGHTS, LEAST_SEAT, SEAT_RELIEF = (0.22, 0.95), 0.18, 0.05
SITTER_WIDTH, LEAST_BACKREST = 0.55, 0.1
STEEPEST_SEAT_RAD = np.radians(30)
BENCH = 1.6  # a seat this many times as long as it is deep is not sat on at its ends


class Seat(NamedTuple):
    name: str
    place_m: Floats  # (3,) on the front edge of the surface, before the middle of the sitter
    heading_rad: float  # that a sitter faces
    depth_m: float  # to the backrest, or else to the far edge
    width_m: float


def support_of(world: World, name: str) -> str | None:
    """What it rests on. None is the ground, or nothing."""
    thing = world.things[name]
    if thing.held_in:
        return None
    low, high = thing.bounds_m[0] - (0, 0, RESTING_M), thing.bounds_m[1].copy()
    high[2] = thing.bounds_m[0, 2] + RESTING_M
    base, gaps = corners_near([thing], low, high), dict[str, float]()
    for other in world.things.values():
        if other.name == name or other.is_actor or other.held_in:
            continue
        if not len(under := corners_near([other], low, high)):
            continue
        is_lower = other.bounds_m[0, 2] < thing.bounds_m[0, 2] - 1e-4
        if not (is_lower or other.bounds_m[1, 2] < thing.centre_m[2] + 1e-4):
            continue
        if len(base):
            gaps[other.name] = gap_m(base, upward(under, np.radians(60)), RESTING_M)
        else:
            point = np.r_[thing.centre_m[:2], high[2]]
            gaps[other.name] = thing.bounds_m[0, 2] - heights_under(under, point[None])[0]
    nearest = min(gaps, key=gaps.__getitem__, default=None)
    if nearest is None or gaps[nearest] > RESTING_M or world.things[nearest].is_ground:
        return None
    return nearest


def resting_on(world: World, name: str) -> list[str]:
    """The solid things that it bears directly."""
    low, high = world.things[name].bounds_m + np.array([[-RESTING_M], [RESTING_M]])
    return [
        other.name
        for other in world.things.values()
        if len(other.triangles) and not (other.is_actor or other.is_ground)
        if (other.bounds_m[0] <= high).all() and (other.bounds_m[1] >= low).all()
        if support_of(world, other.name) == name
    ]


def mass_kg(thing: Thing) -> float:
    """As the scene gives it, or else a guess from its size."""
    if thing.mass_kg is not None:
        return thing.mass_kg
    if not len(thing.triangles):
        return 0.0
    width, depth = 2 * rectangle(thing.corners_m, thing.facing_rad).half_m
    box_m2 = 2 * (width * depth + (width + depth) * np.ptp(thing.bounds_m[:, 2]))
    return KG_PER_M2 * float(
        min(np.linalg.norm(area_vectors(thing.corners_m), axis=1).sum(), box_m2)
    )


def seat_of(thing: Thing, near_m: Floats, *, hip_height_m: float = HIP_HEIGHT_M) -> Seat | None:
    """Where to sit on it, coming from `near_m`."""
    pad = _pad(thing, hip_height_m)
    if pad is None:
        return None
    near = pad.outline.local(near_m)
    return _seat(pad, pad.front(near if pad.is_round else near / pad.outline.half_m), near)


def seat_under(world: World, place_m: Floats, hip_height_m: float) -> Seat | None:
    """The seat of a character that stands within one. Of a chair under a table, it is the chair."""
    seats = []
    for thing in world.things.values():
        low, high = thing.bounds_m[:, :2]
        is_over = (low <= place_m[:2]).all() and (place_m[:2] <= high).all()
        if not is_over or thing.held_in or not (pad := _pad(thing, hip_height_m)):
            continue
        here, rise = pad.outline.local(place_m), (pad.height_m - place_m[2]) / hip_height_m
        if (np.abs(here) <= pad.outline.half_m + 1e-3).all() and _is_seat_high(rise):
            ahead = -pad.outline.axes[:, 1]
            is_stool = pad.back is None and not pad.is_bench
            seats.append(_seat(pad, ahead if is_stool else pad.front(ahead), here))
    return min(seats, key=lambda seat: seat.place_m[2], default=None)


class _Pad(NamedTuple):
    """A surface to sit on. Directions are along its outline's axes."""

    name: str
    corners_m: Floats
    outline: Rectangle
    height_m: float
    above_m: Floats  # the thing's triangles that rise over it
    back: Floats | None  # (2,) towards the backrest
    hip_height_m: float

    @property
    def is_bench(self) -> bool:
        return bool(self.outline.half_m.max() > BENCH * self.outline.half_m.min())

    @property
    def is_round(self) -> bool:
        reach = np.linalg.norm(self.outline.local(self.corners_m), axis=-1).max()
        return not self.is_bench and bool(reach < 1.1 * self.outline.half_m.min())

    def front(self, wish: Floats) -> Floats:
        if self.back is not None:
            return -self.back
        if np.abs(wish).max() < 1e-6:
            wish = -self.outline.axes[:, 1]
        if self.is_round:
            return unit(wish)
        axis = self.outline.half_m.argmin() if self.is_bench else np.abs(wish).argmax()
        return np.eye(2)[axis] * (1 if wish[axis] > 0 else -1)


def _seat(pad: _Pad, front: Floats, near: Floats) -> Seat:
    half, side = pad.outline.half_m, np.array([-front[1], front[0]])
    reach, half_width = (
        half.min() if pad.is_round else (half / np.abs(way).clip(1e-9)).min()
        for way in (front, side)
    )
    room = half_width - SITTER_WIDTH * pad.hip_height_m / 2
    is_long = half_width > SITTER_WIDTH * pad.hip_height_m
    aside = np.clip(near @ side, -room, room) if is_long else 0.0
    above = pad.outline.local(pad.above_m)
    ahead, across = above @ front, above @ side - aside
    behind = (across.min(axis=1) <= room.clip(0.05, 0.1)) & (across.max(axis=1) >= -0.05)
    behind &= ahead.max(axis=1) < 0
    depth = reach - ahead[behind].max(initial=-reach)
    edge, middle = (
        pad.outline.centre_m + (forward * front + aside * side) @ pad.outline.axes
        for forward in (reach, reach - min(depth / 2, 0.25 * pad.hip_height_m))
    )
    height = heights_under(pad.corners_m, np.r_[middle, np.inf][None])[0]
    heading_rad = float(bearing_rad(front @ pad.outline.axes))
    place = np.r_[edge, height if np.isfinite(height) else pad.height_m]  # a gap between slats
    return Seat(pad.name, place, heading_rad, float(depth), float(2 * half_width))


def _pad(thing: Thing, hip_height_m: float) -> _Pad | None:
    if thing.is_actor or thing.is_ground or not len(thing.triangles):
        return None
    corners = _surface(thing, hip_height_m)
    if not len(corners):
        return None
    outline = rectangle(corners, thing.facing_rad)
    if 2 * outline.half_m.min() < LEAST_SEAT * hip_height_m:
        return None
    areas = np.abs(area_vectors(corners)[:, 2])
    height_m = float(np.average(corners[..., 2].mean(axis=1), weights=areas))
    rises = thing.corners_m[..., 2].max(axis=1) - height_m - LEAST_BACKREST * hip_height_m
    above, back = thing.corners_m[rises > 0], None
    # Armrests balance each other, and are lower than the back.
    weights = np.linalg.norm(area_vectors(above), axis=1) * rises[rises > 0]
    if weights.sum() > 0:
        lean = np.average(outline.local(above).mean(axis=1), axis=0, weights=weights)
        lean /= outline.half_m
        if np.abs(lean).max() > 0.2:
            back = np.sign(lean) * np.eye(2)[np.abs(lean).argmax()]
    return _Pad(thing.name, corners, outline, height_m, above, back, hip_height_m)


def _surface(thing: Thing, hip_height_m: float) -> Floats:
    """The highest broad level of its part called seat, or else of what is at a sitting height."""
    part = next((part for name, part in thing.parts.items() if name.casefold() == "seat"), None)
    marked = part.points_m[part.triangles] if part else thing.corners_m[:0]
    corners = upward(marked if len(marked) else thing.corners_m, STEEPEST_SEAT_RAD)
    heights = corners[..., 2].mean(axis=1) / hip_height_m
    if part is None:
        floor = thing.bounds_m[0, 2] / hip_height_m
        kept = _is_seat_high(heights) | _is_seat_high(heights - floor)
    else:
        apart = np.abs(heights - part.points_m[:, 2].mean() / hip_height_m)
        kept = (apart <= apart.min(initial=np.inf) + SEAT_RELIEF) | bool(len(marked))
    order = np.flatnonzero(kept)[np.argsort(heights[kept])]
    corners, heights = corners[order], heights[order]
    if not len(corners):
        return corners
    total = np.r_[0, np.abs(area_vectors(corners)[:, 2]).cumsum()]
    firsts = np.searchsorted(heights, heights - SEAT_RELIEF)
    areas = total[1:] - total[firsts]
    broad = np.flatnonzero(areas >= 0.55 * areas.max())
    # The broadest run near the top, since the highest that will do is only the crown of a cushion.
    near_top = broad[heights[broad] >= heights[broad[-1]] - SEAT_RELIEF / 2]
    last = near_top[areas[near_top].argmax()]
    return corners[firsts[last] : last + 1]


def _is_seat_high(rise: Floats) -> Bools:
    return (rise >= SEAT_HEIGHTS[0]) & (rise <= SEAT_HEIGHTS[1])
