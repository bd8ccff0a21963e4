"""Seeded rooms of boxes, and the shortest way through one, found without the planner."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from footfall.rigs.arrays import Complexes, Floats
from footfall.tasks.world import Stand, Thing, World

CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
TRIANGLES = np.vstack([QUADS[:, :3], QUADS[:, [0, 2, 3]]])
HALF_ROOM_M, GOALS, ARC_POINTS = 4.5, 3, 5


class Box(NamedTuple):
    centre: complex
    half: complex  # along its own x and y
    top_m: float = 1.0
    turn_rad: float = 0.0
    bottom_m: float = 0.0

    def thing(self, name: str) -> Thing:
        x, y, z = CORNERS.T
        places = self.centre + np.exp(1j * self.turn_rad) * (
            x * self.half.real + 1j * y * self.half.imag
        )
        heights = np.where(z > 0, self.top_m, self.bottom_m)
        return Thing(name, np.column_stack([places.real, places.imag, heights]), TRIANGLES)

    def distances_m(self, places: Complexes, heights_m: Floats | None = None) -> Floats:
        """Below 0 is inside. With no heights, it is as seen from above."""
        own = (places - self.centre) * np.exp(-1j * self.turn_rad)
        outside = [np.abs(own.real) - self.half.real, np.abs(own.imag) - self.half.imag]
        if heights_m is not None:
            outside.append(np.maximum(heights_m - self.top_m, self.bottom_m - heights_m))
        return np.linalg.norm(np.clip(outside, 0, None), axis=0) + np.max(outside, axis=0).clip(
            max=0
        )


class Room(NamedTuple):
    boxes: list[Box]
    stands: list[Stand]  # the start, and then each goal in turn


def stand(x: float, y: float, heading_deg: float = 0.0, z: float = 0.0) -> Stand:
    return Stand(np.array([x, y, z], float), math.radians(heading_deg))


def world_of(boxes: list[Box]) -> World:
    return World({f"Box {n}": box.thing(f"Box {n}") for n, box in enumerate(boxes)})


def room(seed: int, clear_m: float, size: float = 1.0) -> Room:
    """Four walls, with furniture and partitions at any angle. Each stand is `clear_m` from all."""
    random, half = np.random.default_rng(seed), size * HALF_ROOM_M
    boxes = [Box(half * 1j**n, complex(0.05, half), 2.5, n * np.pi / 2) for n in range(4)]
    count = 4 + random.integers(8, 20)
    while len(boxes) < count:
        thin = random.random() < 0.3
        extent = random.uniform((0.6, 0.02), (2, 0.06)) if thin else random.uniform(0.15, 0.75, 2)
        centre = complex(*random.uniform(-half, half, 2))
        box = Box(centre, complex(*extent), random.uniform(0.3, 2.2), random.uniform(0, np.pi))
        if box.distances_m(np.zeros(1, complex))[0] > clear_m:
            boxes.append(box)
    stands = [stand(0, 0)]
    while len(stands) <= GOALS:
        x, y = random.uniform(-half, half, 2)
        if min(box.distances_m(np.array([x + 1j * y]))[0] for box in boxes) > clear_m:
            stands.append(stand(x, y, random.uniform(-180, 180)))
    return Room(boxes, stands)


def shortest_m(boxes: list[Box], start: Stand, goal: Stand, radius_m: float) -> float:
    """For a disc, by Dijkstra on the visibility graph of the boxes' rounded corners. The chords
    cut inside the arcs, so it errs on the short side. Infinity if there is no way."""
    nodes = [complex(*start.place_m[:2]), complex(*goal.place_m[:2])]
    for box in boxes:
        for n, (x, y) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
            arc = radius_m * 1j ** (n + np.linspace(0, 1, ARC_POINTS))
            own = complex(x * box.half.real, y * box.half.imag) + arc
            nodes += (box.centre + np.exp(1j * box.turn_rad) * own).tolist()
    rims = np.reshape(nodes[2:], (len(boxes), -1))
    places = np.array(nodes)
    places = places[np.min([box.distances_m(places) for box in boxes], axis=0) > radius_m - 1e-9]
    costs, left = np.r_[0, np.full(len(places) - 1, np.inf)], np.ones(len(places), bool)
    inward = 1j * (np.roll(rims, -1, axis=1) - rims)
    depths = ((places[:, None, None] - rims) * inward.conj()).real - 1e-9
    while left[1]:
        estimates = np.where(left, costs + np.abs(places - places[1]), np.inf)
        if estimates[here := int(estimates.argmin())] == np.inf:
            break
        left[here] = False
        offers = costs[here] + np.abs(places - places[here])
        better = np.flatnonzero(left & (offers < costs))
        # Each segment is clipped to each rim, and is blocked if any of it is left.
        rates = depths[better] - depths[here]
        crossings = -depths[here] / np.where(rates == 0, 1e-300, rates)
        enters = np.where(rates >= 0, crossings, 0).max(axis=2).clip(0)
        leaves = np.where(rates < 0, crossings, 1).min(axis=2).clip(max=1)
        seen = better[~(enters < leaves).any(axis=1)]
        costs[seen] = offers[seen]
    return float(costs[1])
