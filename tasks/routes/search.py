"""A* over the chart, for a disc. Open ground is crossed in square blocks, at any angle."""

from __future__ import annotations

import heapq
import math
from collections.abc import Generator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Complexes
from .chart import CELLS, Chart, Tile

# The cost of a metre: in the narrowest gap, and in one that is just as wide as the body.
SQUEEZING, BRUSHING = 4.0, 1.15
GREED = 1.04  # on the estimate, which breaks the ties of open ground
LARGEST_BLOCK = 8  # in cells, on a tile that is not all open
MOST_BLOCKS, MOST_TILES = 150_000, 6_000
# After so many blocks a second search sets out from the goals, in case they are shut in.
DOUBT = 400

Block = tuple[int, int, int]  # its least cell, and its size
OPEN = [1.0] * CELLS**2, [CELLS] * CELLS**2


class Door(NamedTuple):
    """Where a route may begin or end, and what that adds to its cost."""

    place: complex
    cost_m: float
    stand: int


class Found(NamedTuple):
    places: Complexes  # from door to door, or else to where it came nearest
    goal: int | None


class Grid:
    """Each cell's cost, for a disc that needs `least_m` and walks freely with `free_m`."""

    def __init__(self, chart: Chart, least_m: float, free_m: float) -> None:
        self.chart, self.cell_m, self.least_m, self.free_m = (
            chart,
            chart.atlas.cell_m,
            least_m,
            free_m,
        )
        self.tiles: dict[Tile, tuple[list[float], list[int]]] = {}

    def at(self, x: int, y: int) -> tuple[float, Block]:
        """The cell's cost, or 0 if it is blocked, and the block that it is part of."""
        tile = x // CELLS, y // CELLS
        costs, sizes = self.tiles.get(tile) or self.tiles.setdefault(tile, self._drawn(tile))
        size = sizes[index := x % CELLS * CELLS + y % CELLS]
        return costs[index], (x & -size, y & -size, size)

    def under(self, place: complex) -> tuple[float, Block]:
        return self.at(math.floor(place.real / self.cell_m), math.floor(place.imag / self.cell_m))

    def _drawn(self, tile: Tile) -> tuple[list[float], list[int]]:
        side, pad = CELLS * self.cell_m, self.free_m * (1 + 1j)
        corner = complex(*tile) * side
        marks = self.chart.marks_in(corner - pad, corner + side * (1 + 1j) + pad).places - corner
        if not len(marks):
            return OPEN
        centres = self.cell_m * (np.arange(CELLS)[:, None] + 0.5)
        x, y = (((centres - axis) ** 2).astype(np.float32) for axis in (marks.real, marks.imag))
        room = np.sqrt([(row + y).min(axis=1) for row in x])
        brushing = max(self.free_m - self.chart.outline.margin_m - self.cell_m / 2, self.least_m)
        costs = np.interp(room, (self.least_m, brushing, self.free_m), (SQUEEZING, BRUSHING, 1), 0)
        free, sizes, size = room >= self.free_m, np.ones((CELLS, CELLS), int), 2
        while size <= LARGEST_BLOCK:
            free = free[::2, ::2] & free[1::2, ::2] & free[::2, 1::2] & free[1::2, 1::2]
            sizes[free.repeat(size, 0).repeat(size, 1)] = size
            size *= 2
        return costs.ravel().tolist(), sizes.ravel().tolist()


def search(grid: Grid, starts: Sequence[Door], goals: Sequence[Door]) -> Found:
    onward, back = _spread(grid, starts, goals), _spread(grid, goals, starts)
    known, doubting = len(grid.tiles), True
    for count in range(MOST_BLOCKS):
        if found := next(onward):
            return found
        if doubting and count > DOUBT and count % 2 and (found := next(back)):
            if found.goal is None:
                return found
            doubting = False
        if len(grid.tiles) - known > MOST_TILES:
            break
    raise FootfallError(
        "No route was found within the limit of the search, which is about "
        f"{MOST_TILES * grid.chart.atlas.side_m**2:,.0f} square metres of open ground, and less "
        "among obstacles. Lead the character there by way of nearer places."
    )


@cache
def _ring(size: int) -> list[tuple[int, int]]:
    """The cells round a block. Round a whole tile, every fourth is enough."""
    along = range(size) if size <= LARGEST_BLOCK else range(1, size, 4)
    corners = [(x, y) for x in (-1, size) for y in (-1, size)]
    return corners + [cell for a in along for b in (-1, size) for cell in ((a, b), (b, a))]


def _spread(grid: Grid, starts: Sequence[Door], goals: Sequence[Door]) -> Generator[Found | None]:
    """Yields after each block. A block is entered once, where that promises most."""
    cell_m, cell_at = grid.cell_m, grid.at
    ends = np.array([door.place for door in goals])
    centre, least_m = complex(ends.mean()), min(door.cost_m for door in goals)
    radius = float(np.abs(ends - centre).max())
    doors: dict[Block, list[Door]] = {}
    for door in goals:
        doors.setdefault(grid.under(door.place)[1], []).append(door)

    # Each visit is a place, the cost so far, the cost of a metre there, and the visit before.
    visits: list[tuple[complex, float, float, int]] = []
    queue: list[tuple[float, int, Block | int]] = []
    promise: dict[Block, float] = {}

    def offer(block: Block, place: complex, cost_m: float, rate: float, before: int) -> None:
        total = cost_m + GREED * max(abs(place - centre) - radius, 0) + least_m
        if total < promise.get(block, math.inf):
            promise[block] = total
            heapq.heappush(queue, (total, len(visits), block))
            visits.append((place, cost_m, rate, before))

    for door in starts:
        rate, block = grid.under(door.place)
        offer(block, door.place, door.cost_m, rate, -1)
    while queue:
        _, visit, reached = heapq.heappop(queue)
        if isinstance(reached, int):
            places = []
            while visit >= 0:
                places.append(visits[visit][0])
                visit = visits[visit][3]
            yield Found(np.array(places[::-1]), reached)
            return
        if promise[reached] < 0:
            continue
        promise[reached] = -1
        (here, cost_m, own, _), (west, south, size) = visits[visit], reached
        for door in doors.get(reached, ()):
            total = cost_m + abs(door.place - here) + door.cost_m
            heapq.heappush(queue, (total, len(visits), door.stand))
            visits.append((door.place, total, own, visit))
        for x, y in _ring(size):
            rate, block = cell_at(west + x, south + y)
            if rate and promise.get(block, 0) >= 0:
                place = complex(west + x + 0.5, south + y + 0.5) * cell_m
                step_m = abs(place - here) * own + (rate - own) * cell_m / 2
                offer(block, place, cost_m + step_m, rate, visit)
        yield None
    nearest = min((visit[0] for visit in visits), key=lambda place: abs(place - centre))
    yield Found(np.array([nearest]), None)
