"""The map of what stands still, made a tile at a time and only where it is asked about."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from ...motion.direction import Ground
from ...motion.planning.relief import TALLEST_STEP
from ...rigs.arrays import Bools, Complexes, Floats, Ints
from ...rigs.rig import Rig
from ..world import Thing
from .land import RISER, Land, levels_m, read_land
from .obstacles import NO_MARKS, Marks, covers, joined, mark_tile
from .outline import BANDS, Outline
from .plane import flat, raised

CELLS = 32  # along a tile's side
AT_ONCE = 24  # places that are measured against the same marks
NEIGHBOURS = (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)
THE_GROUND = "a hole, a drop or a steep slope in the ground"

Tile = tuple[int, int]


@dataclass(eq=False)
class Atlas:
    """What outlasts a change in the world: a tile is redrawn only if its own things change."""

    rig: Rig
    outline: Outline
    ground: Ground | None
    near_m: float = 0.0  # the height at which to look for ground that adjoins none that is known
    from_above: bool = False  # whether all of it is looked for from that height, down
    lands: dict[Tile, Land] = field(default_factory=dict)
    drawn: dict[Tile, tuple[list[Thing], Marks]] = field(default_factory=dict)
    boxes: dict[Thing, Floats] = field(default_factory=dict)  # (2, 3, triangles)

    @cached_property
    def cell_m(self) -> float:
        return self.outline.squeezing_m / 3

    @cached_property
    def side_m(self) -> float:
        return CELLS * self.cell_m

    def tile_of(self, place: complex) -> Tile:
        return math.floor(place.real / self.side_m), math.floor(place.imag / self.side_m)

    def land(self, tile: Tile) -> Land | None:
        if self.ground is not None and tile not in self.lands:
            corner, near_m = complex(*tile) * self.side_m, self.near_m
            known = (self.lands.get((tile[0] + x, tile[1] + y)) for x, y in NEIGHBOURS)
            beside = [land for land in known if land]
            if beside and not self.from_above:
                near_m = float(
                    beside[0].heights_at(np.array([corner + self.side_m * (0.5 + 0.5j)]))[0]
                )
            land = read_land(self.rig, self.ground, corner, self.side_m, near_m, self.from_above)
            for other in beside:
                land = land.fenced_from(other, RISER * self.rig.hip_height_m)
            self.lands[tile] = land
        return self.lands.get(tile)

    def marks(self, tile: Tile, things: list[Thing]) -> Marks:
        if tile not in self.drawn or self.drawn[tile][0] != things:
            land, marks = self.land(tile), self.marks_of(tile, things)
            if land is not None:
                marks = joined(
                    [marks, Marks(land.barriers, np.full(len(land.barriers), BANDS - 1))]
                )
            self.drawn[tile] = things, marks
        return self.drawn[tile][1]

    def marks_of(self, tile: Tile, things: list[Thing]) -> Marks:
        if not things:
            return NO_MARKS
        land, corner, found = self.land(tile), complex(*tile) * self.side_m, []
        heights = np.zeros(1) if land is None else land.heights_m
        low = np.array([[corner.real], [corner.imag], [heights.min() + self.outline.step_m]])
        high = low + self.side_m
        high[2] = heights.max() + self.outline.height_m
        for thing in things:
            if thing not in self.boxes:
                self.boxes[thing] = np.array([thing.corners_m.min(1).T, thing.corners_m.max(1).T])
            least, most = self.boxes[thing]
            found.append(thing.corners_m[((least <= high) & (most >= low)).all(axis=0)])
        corners = np.concatenate(found)
        if not len(corners):
            return NO_MARKS
        return mark_tile(self.outline, corners, corner, self.side_m, land)


class Chart:
    def __init__(self, atlas: Atlas, things: list[Thing]) -> None:
        self.atlas, self.things, self.outline = atlas, things, atlas.outline
        self._bounds_m = np.reshape([thing.bounds_m for thing in things], (-1, 2, 3))
        self._tiles = np.floor(self._bounds_m[..., :2] / atlas.side_m).transpose(1, 2, 0).copy()
        self._marks: dict[Tile, Marks] = {}

    def _things_on(self, tile: Tile) -> list[Thing]:
        (west, south), (east, north), (x, y) = *self._tiles, tile
        over = (west <= x) & (east >= x) & (south <= y) & (north >= y)
        return [self.things[index] for index in np.flatnonzero(over)]

    def _tiles_in(self, low: complex, high: complex) -> Iterator[Tile]:
        (west, south), (east, north) = self.atlas.tile_of(low), self.atlas.tile_of(high)
        return product(range(west, east + 1), range(south, north + 1))

    def marks_in(self, low: complex, high: complex) -> Marks:
        tiles = list(self._tiles_in(low, high))
        for tile in tiles:
            if tile not in self._marks:
                self._marks[tile] = self.atlas.marks(tile, self._things_on(tile))
        places, spans = joined([self._marks[tile] for tile in tiles])
        if not len(places):
            return NO_MARKS
        x, y = places.real, places.imag
        inside = (x >= low.real) & (x <= high.real) & (y >= low.imag) & (y <= high.imag)
        return Marks(places[inside], spans[inside])

    def near(self, places: Complexes, reach_m: float) -> Iterator[tuple[Ints, Complexes, Ints]]:
        """In batches: which place, the offset of a mark within reach of it, and the mark's span.
        All of one place's marks come together."""
        pad, batches = reach_m * (1 + 1j), [np.arange(len(places))] if len(places) else []
        while batches:
            batch = batches.pop()
            x, y = places.real[batch], places.imag[batch]
            low, high = complex(x.min(), y.min()), complex(x.max(), y.max())
            close = abs(high - low) < 2 * self.atlas.side_m
            marks = self.marks_in(low - pad, high + pad) if close else NO_MARKS
            if not close or (len(batch) > AT_ONCE and len(batch) * len(marks.places) > 20_000):
                order = batch[np.argsort(x if (high - low).real > (high - low).imag else y)]
                batches += [order[: len(order) // 2], order[len(order) // 2 :]]
                continue
            offsets = marks.places - places[batch, None]
            place, mark = np.nonzero(offsets.real**2 + offsets.imag**2 < reach_m**2)
            if len(place):
                yield batch[place], offsets[place, mark], marks.spans[mark]

    def gaps_m(self, places: Complexes, headings_rad: Floats, most_m: float) -> Floats:
        """Between the body and anything, up to `most_m`, at each heading (places, headings)."""
        gaps = np.full(headings_rad.shape, float(most_m))
        for which, offsets, spans in self.near(places, self.outline.turning_m + most_m):
            firsts = np.flatnonzero(np.diff(which, prepend=-1))
            each = self.outline.gaps_m(offsets, spans, headings_rad[which])
            gaps[which[firsts]] = np.minimum.reduceat(each, firsts).clip(max=most_m)
        return gaps

    def heights_m(self, places: Complexes) -> Floats:
        """Of the ground, roughly."""
        heights = np.zeros(len(places))
        for land, on in self._lands_under(places):
            heights[on] = land.heights_at(places[on])
        return heights

    def _lands_under(self, places: Complexes) -> Iterator[tuple[Land, Bools]]:
        if self.atlas.ground is not None:
            tiles = flat(np.floor(raised(places, 0.0) / self.atlas.side_m))
            for tile in dict.fromkeys(tiles.tolist()):
                if land := self.atlas.land((int(tile.real), int(tile.imag))):
                    yield land, tiles == tile

    def on_ground(self, places_m: Floats) -> Bools:
        """Whether each place (places, 3) is on the level that is charted, and fit to stand on."""
        rig, places = self.atlas.rig, flat(places_m)
        if self.atlas.ground is None:
            return np.ones(len(places), bool)
        levels = levels_m(rig, self.atlas.ground, places, places_m[:, 2], below=False)
        firm = np.abs(levels - places_m[:, 2]) < TALLEST_STEP * rig.hip_height_m
        for land, on in self._lands_under(places):
            firm[on] &= land.is_walkable(places[on])
            firm[on] &= np.abs(land.heights_at(places[on]) - levels[on]) < rig.height_m
        return firm

    def covering(self, places_m: Floats) -> Ints:
        """Which thing each place (places, 3) is in or under, or -1."""
        found, (low, high) = np.full(len(places_m), -1), self._bounds_m.swapaxes(0, 1)
        span_m = self.outline.step_m, self.outline.height_m
        feet, heads = (places_m + np.array([0, 0, z]) for z in span_m)
        within = ((heads[:, None] >= low) & (feet[:, None] <= high)).all(axis=2)
        for index in np.flatnonzero(within.any(axis=0)):
            asked = np.flatnonzero(within[:, index])
            found[asked[covers(self.outline, self.things[index], places_m[asked])]] = index
        return found

    def culprit(self, place: complex) -> str:
        """What is nearest to this place, for a message."""
        pad = (self.outline.turning_m + self.atlas.side_m / 2) * (1 + 1j)
        found = [(math.inf, THE_GROUND)]
        for tile in self._tiles_in(place - pad, place + pad):
            land = self.atlas.land(tile)
            parts = [(THE_GROUND, land.barriers)] if land else []
            for thing in self._things_on(tile):
                parts.append((f"'{thing.name}'", self.atlas.marks_of(tile, [thing]).places))
            found += [(np.abs(marks - place).min(), name) for name, marks in parts if len(marks)]
        return min(found)[1]
