"""A herd on the move. Its animals keep station on one line, so none needs to know of another.

Places are in the leader's character space. Each animal's own is that, moved to where it starts.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from ...curves.keyed import Keyed
from ...errors import FootfallError, Notice
from ...rigs.arrays import Floats, distances_along
from ...rigs.rig import Rig
from ..direction import Direction, Ground, Jump, Path
from ..noise import smooth_noise
from ..planning.line import Line, leftward
from ..planning.relief import hinted_height
from ..planning.terrain import Terrain
from ..stride import Scale
from .formation import Room, natural_width_m, nearest_in_lane_m, room_of, stations
from .traits import SIZE_SPREAD, Traits, in_its_manner, traits_of
from .way import Bends, Progress, leaders_progress, rounded_way

MOST_ANIMALS, WIDEST_M = 1_000, 10_000.0
MOST_POSES = 300_000  # animals times keyed times, each of which takes some 30 kB
SQUEEZES = (0.1, 0.25)  # the least and most of its length that a lane may lose in a bend
FOLDING = 0.75  # a lane that loses this much folds over
NARROWING = 0.75
NATURAL_SPACING = 1.15  # in lengths of an animal's room
# In hip heights: the distance from one random drift to the next, the least drift, and the
# spacing of a lane's points.
DRIFT_OVER, LEAST_DRIFT, LANE_STEP = 9.0, 0.1, 0.25


@dataclass(frozen=True)
class Layout:
    count: int
    width_m: float | None = None
    spacing_m: float | None = None
    variety: float = 0.5


LAYOUT = tuple(field.name for field in fields(Layout))


class Animal(NamedTuple):
    size: float
    origin_m: Floats  # (3,)
    direction: Direction


def require_modest(animals: int, keyed_times: int) -> None:
    if animals * keyed_times > MOST_POSES:
        raise FootfallError(
            f"{animals:,} characters keyed {keyed_times:,} times each are over the limit of "
            f"{MOST_POSES:,} poses. Use fewer characters, frames or keys per frame."
        )


@dataclass(frozen=True, eq=False)
class Herd:
    rig: Rig
    direction: Direction
    variety: float
    room: Room
    width_m: float
    spacing_m: float
    squeeze: float  # the share of its length that a lane loses in the tightest bend
    stations_m: Floats  # (animals, 2)
    line: Line
    progress: Progress
    notices: tuple[Notice, ...]

    def animal(self, number: int, seed: int) -> Animal:
        """Numbered from 1, the leader."""
        traits, hip_m = self._traits(number, seed), self.rig.hip_height_m
        times_s, along_m = self.progress.times_s, self._along_m(number, traits)
        marks_m = np.arange(along_m.min() - hip_m, along_m.max() + 2 * hip_m, LANE_STEP * hip_m)
        points_m = self._lane_m(number, traits, marks_m)
        distance_m = Keyed(times_s, np.interp(along_m, marks_m, distances_along(points_m)))

        start_m = self._lane_m(number, traits, np.interp([0], times_s, along_m))[0]
        level_m = self._level_m(start_m)
        origin_m = np.array([*start_m, level_m]) * (number > 1)
        lane_m = np.column_stack([points_m, np.full(len(points_m), level_m)]) - origin_m
        asked = in_its_manner(self.direction, traits, Scale.of(self.rig).tick_s)
        target = asked.look_at_m
        direction = replace(
            asked,
            guide=Path("The herd's way", lane_m, distance_m=distance_m),
            arrive_s=None,
            ground=asked.ground and _moved(asked.ground, origin_m),
            look_at_m=target and Keyed(target.times_s, target.values - origin_m),
            jumps=self._jumps(along_m),
        )
        return Animal(traits.size, origin_m, direction)

    def places_m(self, seeds: Mapping[int, int], times_s: Floats) -> tuple[Floats, Floats]:
        """Of the animals with these numbers: places (animals, times, 2), and headings."""
        places, headings = [], []
        for number, seed in seeds.items():
            traits = self._traits(number, seed)
            along_m = np.interp(times_s, self.progress.times_s, self._along_m(number, traits))
            places.append(self._lane_m(number, traits, along_m))
            headings.append(self.line.at(along_m)[1])
        return np.array(places), np.array(headings)

    def _traits(self, number: int, seed: int) -> Traits:
        return traits_of(self.direction.controls.seed, number, seed, self.variety)

    def _drift(self, traits: Traits, stream: int, along_m: Floats) -> Floats:
        """From -1 to 1. It goes by distance, so an animal that stands does not drift."""
        first_m = self.progress.along_m.min() - self.stations_m[:, 0].max()
        knots = (along_m - first_m) / (DRIFT_OVER * self.rig.hip_height_m) + 1 + traits.phase
        return smooth_noise(traits.seed, stream, knots.clip(0), 1)[:, 0] / 2

    def _along_m(self, number: int, traits: Traits) -> Floats:
        times_s, along_m = self.progress.times_s, self.progress.along_m
        if number == 1:
            return along_m
        # Half of the slack is this animal's. It spends half on drifting, and half on being late.
        clear_m = nearest_in_lane_m(self.stations_m, number - 1, self.room.lane_m)
        slack_m = clear_m - self.room.length_m / (1 - self.squeeze)
        play_m = np.clip(slack_m / 2, LEAST_DRIFT * self.rig.hip_height_m, self.room.length_m / 2)
        late_s = traits.reaction_ticks * Scale.of(self.rig).tick_s
        left_behind = np.tanh((along_m - np.interp(times_s - late_s, times_s, along_m)) / play_m)
        drift = self._drift(traits, 20, along_m) / 2 + 0.5 - left_behind
        return along_m - self.stations_m[number - 1, 0] + play_m * drift

    def _lane_m(self, number: int, traits: Traits, along_m: Floats) -> Floats:
        play_m = (number > 1) * (self.room.lane_m - self.room.width_m) / 2
        left_m = self.stations_m[number - 1, 1] + play_m * self._drift(traits, 21, along_m)
        places_m, headings = self.line.at(along_m)
        return places_m + left_m[:, None] * leftward(headings)

    def _level_m(self, place_m: Floats) -> float:
        """The ground that is reached from the guide's start, where there are several levels."""
        start_m, hint_m = self.line.points_m[0], hinted_height(self.direction)
        steps = int(np.linalg.norm(place_m - start_m) / (LANE_STEP * self.rig.hip_height_m)) + 2
        terrain = Terrain(self.rig, self.direction.ground)
        heights_m = terrain.trace(np.linspace(start_m, place_m, steps), hint_m)
        return float(np.r_[hint_m, heights_m[np.isfinite(heights_m)]][-1])

    def _jumps(self, along_m: Floats) -> tuple[Jump, ...]:
        """Each animal jumps as it draws level with the place of the leader's jump."""
        times_s, line, jumps = self.progress.times_s, self.line, []
        for jump in self.direction.jumps:
            if jump.place_m is None:
                past_m = along_m - np.interp(jump.time_s or 0, times_s, self.progress.along_m)
            else:
                marks_m = np.arange(along_m.min(), along_m.max() + 1, 0.02 * self.rig.hip_height_m)
                away_m = np.linalg.norm(line.at(marks_m)[0] - jump.place_m, axis=1)
                past_m = along_m - marks_m[away_m.argmin()]
                if away_m.argmin() in (0, len(marks_m) - 1):
                    continue
            laps = past_m // line.length_m if line.cyclic else 1.0 * (past_m >= 0)
            passes_s = times_s[1:][np.diff(laps) > 0]
            shown_s = passes_s[self.direction.shows(passes_s)].tolist()
            jumps += [Jump(time_s=time_s, height_m=jump.height_m) for time_s in shown_s]
        return tuple(jumps)


def plan_herd(rig: Rig, direction: Direction, layout: Layout) -> Herd:
    room = room_of(rig, 1 + SIZE_SPREAD * layout.variety)
    if layout.spacing_m is not None and layout.spacing_m < round(room.length_m, 1):
        raise FootfallError(
            f"At a spacing of {layout.spacing_m:g} m, each animal would run into the one ahead. "
            f"Give at least {room.length_m:.1f} m, or leave the spacing out."
        )
    width_m, bends = _fitted(rig, direction, layout, room)
    across_m = max(width_m - room.lane_m, 0)
    spacing_m = layout.spacing_m or NATURAL_SPACING * room.length_m / (1 - bends.squeeze)
    stations_m = stations(layout.count, direction.controls.seed, across_m, room.lane_m, spacing_m)

    head_start_m = _head_start_m(rig, direction, bends.line, stations_m, room)
    progress = leaders_progress(rig, direction, bends.line, head_start_m)
    notices = bends.notices + progress.notices
    if head_start_m:
        message = (
            f"The ground does not reach far enough behind the guide's start, so the leader "
            f"begins {head_start_m:.0f} m along it."
        )
        notices += (Notice("herd_head_start", None, message),)
    return Herd(
        rig=rig,
        direction=direction,
        variety=layout.variety,
        room=room,
        width_m=width_m,
        spacing_m=spacing_m,
        squeeze=bends.squeeze,
        stations_m=stations_m,
        line=bends.line,
        progress=progress,
        notices=notices,
    )


def _fitted(rig: Rig, direction: Direction, layout: Layout, room: Room) -> tuple[float, Bends]:
    """The width and the way. A width that was not given narrows until it gets round the bends."""
    spare = 1 - room.length_m / layout.spacing_m if layout.spacing_m else 1
    most_squeeze = float(np.clip(spare, *SQUEEZES))
    width_m = natural_width_m(room, layout.count) if layout.width_m is None else layout.width_m
    while True:
        # Even in single file, the ends of a body swing wide of its middle.
        half_width_m = max(width_m - room.lane_m, room.length_m / 2) / 2
        bends = rounded_way(rig, direction, half_width_m, most_squeeze)
        is_narrowest = layout.width_m is not None or width_m < 2 * room.lane_m
        if bends.squeeze <= most_squeeze or is_narrowest:
            break
        width_m *= NARROWING
    if direction.guide and bends.squeeze > FOLDING:
        raise FootfallError(
            f"{direction.guide.name} bends too tightly for a herd {width_m:.1f} m wide. "
            "Widen its bends, or narrow the herd."
        )
    return width_m, bends


def _head_start_m(
    rig: Rig, direction: Direction, line: Line, stations_m: Floats, room: Room
) -> float:
    """How far along an open path the leader must begin, for there to be ground under the last."""
    if direction.ground is None or not isinstance(direction.guide, Path) or line.cyclic:
        return 0.0
    terrain, hint_m = Terrain(rig, direction.ground), hinted_height(direction)
    behind_m, left_m = stations_m[1:].T
    for head_start_m in np.arange(0, line.length_m - room.length_m, room.length_m).tolist():
        along_m = head_start_m - behind_m - room.length_m
        places_m, headings = line.at(along_m)
        tails_m = (places_m + left_m[:, None] * leftward(headings))[along_m < 0]
        if not any(np.isnan(terrain.floor_near(tail_m, hint_m)) for tail_m in tails_m[::-1]):
            return float(head_start_m)
    raise FootfallError(
        f"The herd is {behind_m.max(initial=0):.0f} m long, and there is no ground under its back. "
        "Extend the ground behind the guide, lengthen the guide, or widen the herd."
    )


def _moved(ground: Ground, origin_m: Floats) -> Ground:
    return lambda origins, directions: ground(origins + origin_m, directions)
