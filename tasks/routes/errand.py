"""One journey being planned: its way, its pace, and how it keeps clear of what moves."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...curves.filters import runs
from ...errors import FootfallError
from ...motion.stride import Scale, natural_speed_m_s
from ..world import Stand, Thing
from .chart import Chart
from .facing import Way
from .plane import flat
from .timing import Pacer, Timed
from .traffic import Mover
from .ways import Goals, find_way

LONGEST_WAIT_S = 120.0
MOST_STOPS, MOST_SWERVES = 12, 5
# In ticks: how long a turn into the way takes, the steps in which waits are tried, and how long
# before and after a meeting the other's path is kept off.
SWING = {"biped": 2.5, "quadruped": 7.0}
WAIT_STEP, PASSING = 0.8, 2.0
STOPS_SHORT = 0.7, 1.5, 3.0, 6.0, math.inf  # in hip heights, of a meeting
ROOM = 3.0  # margins kept from what moves, since the limbs swing too
LATE_S = 0.02


class Meeting(NamedTuple):
    mover: Mover
    first_s: float  # from setting off
    last_s: float


class Outcome(NamedTuple):
    timed: Timed
    goal: int


@dataclass(frozen=True, eq=False)
class Errand:
    chart: Chart
    movers: Sequence[Mover]
    pacer: Pacer
    start: Stand
    goals: Goals
    start_s: float
    seconds: float | None
    until_s: float | None
    girth_m: float

    def planned(self) -> Outcome:
        """By waiting or by swerving, whichever gets there sooner."""
        rig, outline = self.pacer.rig, self.chart.outline
        tick_s, chart = Scale.of(rig).tick_s, self.chart
        swing_m = SWING[rig.map.kind] * tick_s * natural_speed_m_s(rig, self.pacer.gait)
        found: list[Outcome] = []
        passing: list[Thing] = []
        for _ in range(MOST_SWERVES + 1):
            try:
                way, goal = find_way(chart, self.start, self.goals, self.girth_m, swing_m)
                pacer = self.pacer if self.seconds is None else self.pacer.taking(way, self.seconds)
            except FootfallError:
                if not passing:
                    raise
                break
            timed = self._timed(pacer, way, {})
            if (meeting := self._meeting(timed)) is None:
                found.append(Outcome(timed, goal))
                break
            if waited := self._patient(pacer, way):
                found.append(Outcome(waited, goal))
                if waited.end_s < timed.end_s + 2 * tick_s:
                    break
            passing.append(self._kept_off(meeting, (ROOM - 0.5) * outline.margin_m))
            chart = Chart(chart.atlas, [*self.chart.things, *passing])
        if not found:
            raise FootfallError(
                f"'{passing[0].name}' moves into the way, and neither waiting nor going round "
                f"avoids it{'' if self.seconds is None else ' in the time given'}. "
                "Set off at another time, or change its animation."
            )
        return min(reversed(found), key=lambda outcome: round(outcome.timed.end_s, 1))

    def _kept_off(self, meeting: Meeting, room_m: float) -> Thing:
        """As much of the mover's path about the meeting as leaves the start clear."""
        mover, tick_s = meeting.mover, Scale.of(self.pacer.rig).tick_s
        span_s = meeting.first_s - PASSING * tick_s, meeting.last_s + PASSING * tick_s
        times_s = self.start_s + np.linspace(max(span_s[0], 0), span_s[1], 16)
        poses = np.tile([*self.start.place_m[:2], self.start.heading_rad], (len(times_s), 1))
        ground_m = np.full(len(times_s), self.start.place_m[2])
        clear = runs(~mover.meets(self.chart.outline, room_m, times_s, poses, ground_m))
        first, last = max(clear, key=lambda run: run[1] - run[0], default=(0, 1))
        return mover.swept(times_s[first], times_s[last - 1], room_m)

    def _timed(self, pacer: Pacer, way: Way, waits_s: Mapping[int, float]) -> Timed:
        if self.until_s is None:
            return pacer.timed(way, waits_s)
        return pacer.stopping(way, waits_s, self.until_s - self.start_s)

    def _meeting(self, timed: Timed) -> Meeting | None:
        """The first. One that is close to begin with counts only once it would touch."""
        if not self.movers or not timed.end_s:
            return None
        outline, step_s = self.chart.outline, timed.times_s[1]
        times_s = np.arange(0, timed.end_s, step_s)
        poses = timed.poses[np.arange(len(times_s)).clip(max=len(timed.poses) - 1)]
        seen = self.start_s + times_s, poses, self.chart.heights_m(flat(poses))
        meetings = []
        for mover in self.movers:
            met = mover.meets(outline, ROOM * outline.margin_m + self.girth_m, *seen)
            for room_m in (0, -outline.side_m / 2):
                if met[0]:
                    close = slice(*runs(met)[0])
                    met[close] = mover.meets(outline, room_m, *(values[close] for values in seen))
            if met.any():
                first, last = runs(met)[0]
                meetings.append(Meeting(mover, times_s[first], times_s[last - 1]))
        return min(meetings, key=lambda meeting: meeting.first_s, default=None)

    def _patient(self, pacer: Pacer, way: Way) -> Timed | None:
        """With stops on the way. A set time is made up by going faster."""
        for _ in range(4):
            timed = self._waiting(pacer, way)
            if timed is None or self.seconds is None or timed.end_s < self.seconds + LATE_S:
                return timed
            try:
                spare_s = pacer.timed(way, {}).end_s - 1.5 * (timed.end_s - self.seconds)
                pacer = pacer.taking(way, spare_s)
            except FootfallError:
                break
        return None

    def _waiting(self, pacer: Pacer, way: Way) -> Timed | None:
        waits_s: dict[int, float] = {}
        for _ in range(MOST_STOPS):
            timed = self._timed(pacer, way, waits_s)
            if (meeting := self._meeting(timed)) is None:
                return timed
            if not (longer := self._one_stop_more(pacer, way, waits_s, timed, meeting)):
                break
            waits_s = longer
        return None

    def _one_stop_more(
        self, pacer: Pacer, way: Way, waits_s: dict[int, float], timed: Timed, meeting: Meeting
    ) -> dict[int, float] | None:
        """The latest safe place to stop short of a meeting, and the least wait that passes it."""
        hip_m, tick_s, _ = Scale.of(pacer.rig)
        node = float(np.interp(meeting.first_s, timed.times_s, timed.nodes))
        beyond = node + 2 * hip_m / way.spacing_m
        longest_s = min(meeting.mover.resting_s - self.start_s, LONGEST_WAIT_S)
        stops = (int(max(node - short * hip_m / way.spacing_m, 0)) for short in STOPS_SHORT)
        # A stop within a step or two of the last is made part of it.
        marks = [0, *waits_s]
        stops = (next((m for m in marks if abs(m - n) * way.spacing_m < hip_m), n) for n in stops)
        for stop in dict.fromkeys(stops):
            earlier = {n: wait_s for n, wait_s in waits_s.items() if n < stop}
            wait_s = waits_s.get(stop, 0.0)
            while wait_s < longest_s:
                wait_s += max(WAIT_STEP * tick_s, 0.1 * wait_s)
                tried = self._timed(pacer, way, earlier | {stop: wait_s})
                again = self._meeting(tried)
                met_at = np.interp(again.first_s, tried.times_s, tried.nodes) if again else math.inf
                if met_at > beyond:
                    return earlier | {stop: wait_s}
                if met_at <= stop:  # it would be run into while it waits
                    break
        return None
