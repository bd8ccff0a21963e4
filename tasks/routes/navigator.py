"""Where a character can stand, and how it gets there."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...curves.keyed import Keyed
from ...errors import FootfallError
from ...motion.stride import natural_speed_m_s, speed_range_m_s
from ...rigs.arrays import Bools, Floats
from ...rigs.rig import Rig
from ..world import Stand, Thing, World
from .chart import Atlas, Chart
from .errand import Errand
from .journey import Journey
from .land import levels_m
from .outline import Outline
from .plane import along_m, flat, raised
from .surrounds import stands_round
from .timing import LEAST_PACE, Pacer
from .traffic import Mover, posed
from .ways import Goals, room_at

ARRIVED = 0.02  # in hip heights: this near its end, the body has all but stopped
CRAMPING = 2.0, 5.0  # in margins: the gaps that leave the limbs no room, and all that they need
SELDOM = 5  # samples between readings of that


class Navigator:
    """It keeps its map between calls, and redraws only where things have changed."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.outline = rig, Outline.of(rig)
        self._chart = Chart(Atlas(rig, self.outline, None), [])
        self._movers: dict[Thing, Mover] = {}

    def go(
        self,
        world: World,
        start: Stand,
        goals: Sequence[Stand],
        start_s: float,
        *,
        gait: str = "walk",
        seconds: float | None = None,
        until_s: float | None = None,
        costs_m: Sequence[float] | Floats | None = None,
        pace: float = 1.0,
        girth_m: float = 0.0,
    ) -> Journey:
        """To the cheapest goal that can be reached, by length, turning and `costs_m`.

        `seconds` is from `start_s` to the journey's `end_s`. By about `until_s` it has stopped,
        wherever it is. `pace` is on the gait's own speed, and `girth_m` is room for a load.
        """
        if not len(goals):
            raise FootfallError("There is no room to stand there. Clear some floor beside it.")
        movers = self._movers_in(world)
        moving = [mover for mover in movers if mover.resting_s > start_s]
        parked = [mover.at_rest for mover in movers if mover.resting_s <= start_s]
        chart = self._charted(world, start.place_m, parked)
        fastest = speed_range_m_s(self.rig, gait)[1] / natural_speed_m_s(self.rig, gait)
        pacer = Pacer(self.rig, self.outline, gait, min(max(pace, LEAST_PACE), fastest))
        wanted = Goals.of(goals, costs_m)
        errand = Errand(chart, moving, pacer, start, wanted, start_s, seconds, until_s, girth_m)
        try:
            timed, goal = errand.planned()
        except FootfallError:
            if world.ground is None:
                raise
            # The map may be of another storey: from below, a floor is a ceiling and stairs a wall.
            top_m = max(start.place_m[2], wanted.places_m[:, 2].max())
            atlas = Atlas(self.rig, self.outline, world.ground, float(top_m), from_above=True)
            if not (chart := Chart(atlas, chart.things)).on_ground(start.place_m[None])[0]:
                raise
            timed, goal = replace(errand, chart=chart).planned()

        places, headings = flat(timed.poses), timed.poses[:, 2]
        along, heights = along_m(places), chart.heights_m(places)
        last_m = self.grounded(
            world, raised(places[-1:], heights[-1:] + self.rig.hip_height_m / 2)[0]
        )
        share = along / along[-1] if along[-1] else np.zeros(len(along))
        heights += (1 - share) * (start.place_m[2] - heights[0]) + share * (last_m[2] - heights[-1])
        poses = np.column_stack([raised(places, heights), headings])
        to_go = along[-1] - along + self.outline.turning_m * np.abs(headings - headings[-1])
        arrived = np.flatnonzero(to_go > ARRIVED * self.rig.hip_height_m).max(initial=0)
        takes_s = timed.end_s if seconds is None or until_s is not None else seconds
        tight_m, roomy_m = np.multiply(CRAMPING, self.outline.margin_m).tolist()
        gaps = chart.gaps_m(places[::SELDOM], headings[::SELDOM, None], roomy_m)[:, 0]
        cramped = np.interp(gaps, (tight_m, roomy_m), (1, 0))
        return Journey(
            start_s=start_s,
            arrive_s=start_s + float(timed.times_s[arrived]),
            end_s=start_s + takes_s,
            end=Stand(poses[-1, :3], float(headings[-1])),
            goal=goal,
            gait=gait,
            length_m=float(along[-1]),
            poses=Keyed(start_s + timed.times_s, poses),
            cramped=Keyed(start_s + timed.times_s[::SELDOM], cramped),
        )

    def fits(self, world: World, stands: Sequence[Stand]) -> Bools:
        """Whether the body can stand on each, on walkable ground and touching nothing. Things
        that move are left to `go`, which knows the time."""
        if not len(stands):
            return np.zeros(0, bool)
        parked = [m.at_rest for m in self._movers_in(world) if m.resting_s == -math.inf]
        return room_at(self._charted(world, stands[0].place_m, parked), Goals.of(stands))[0]

    def stands_by(self, world: World, thing: Thing, time_s: float) -> list[Stand]:
        """All round the thing as it is at this time, and facing it; or on it with a heading of
        NaN, if it is a bare point. None, if there is no room."""
        there = posed(thing, time_s)
        parked = [
            mover.at_rest if mover.resting_s <= time_s else there
            for mover in self._movers_in(world)
            if mover.resting_s <= time_s or mover.thing is thing
        ]
        foot_m = self.grounded(world, np.append(there.centre_m[:2], there.bounds_m[0, 2]))
        return stands_round(self._charted(world, foot_m, parked), there)

    def grounded(self, world: World, place_xy: Floats) -> Floats:
        """The place (3,) on the ground. A third number says which level is meant, and otherwise
        it is the one last walked on. Over a hole, it stays at that height."""
        place, atlas = flat(np.asarray(place_xy, float)[None]), self._chart.atlas
        if len(place_xy) > 2:
            near_m = float(place_xy[2])
        elif land := atlas.lands.get(atlas.tile_of(complex(place[0]))):
            near_m = float(land.heights_at(place)[0])
        else:
            near_m = atlas.near_m
        level = levels_m(self.rig, world.ground, place, near_m)
        return raised(place, np.where(np.isnan(level), near_m, level))[0]

    def _movers_in(self, world: World) -> list[Mover]:
        self._movers = {
            thing: self._movers.get(thing) or Mover(thing, thing.track)
            for thing in world.things.values()
            if thing.track is not None and _blocks(thing)
        }
        return list(self._movers.values())

    def _charted(self, world: World, from_m: Floats, parked: list[Thing]) -> Chart:
        """The map of the level that this place is on."""
        things = [t for t in world.things.values() if t.track is None and _blocks(t)] + parked
        atlas, place = self._chart.atlas, flat(from_m[None])
        if atlas.ground != world.ground:
            atlas = Atlas(self.rig, self.outline, world.ground)
        atlas.near_m = float(from_m[2])
        land = atlas.land(tile := atlas.tile_of(complex(place[0])))
        if land and abs(land.heights_at(place)[0] - from_m[2]) > self.rig.height_m:
            atlas = Atlas(self.rig, self.outline, world.ground, atlas.near_m)
            atlas.land(tile)
        if atlas is not self._chart.atlas or things != self._chart.things:
            self._chart = Chart(atlas, things)
        return self._chart


def _blocks(thing: Thing) -> bool:
    return bool(len(thing.triangles)) and not thing.is_ground and thing.held_in is None
