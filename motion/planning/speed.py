"""How far along its line the body is: the speed asked for, as far as legs and bends allow."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...curves.filters import blur, integral, undercut
from ...curves.keyed import Keyed
from ...errors import FootfallError, Notice
from ...rigs.arrays import Bools, Floats
from ...rigs.rig import Rig
from ..direction import Direction, Path
from ..stride import GRAVITY, SAMPLES_PER_TICK, Scale, natural_speed_m_s, speed_range_m_s
from .line import Line

# Several times a cheetah's, for its size.
MAX_FROUDE = 1000.0
# In g: the hardest change of speed, and the hardest cornering.
HARDEST_SURGE, HARDEST_BEND = 1.2, 0.85
# Radians a tick: the fastest turn on the spot, and how much each unit of speed adds to it.
PIVOT_RATE, PIVOT_GAIN = {"quadruped": 0.5, "biped": 0.8}, 0.25
# In ticks: the rounding of speed keys, and the time that the feet have to square up after a stop,
# in a long shot and a short.
ROUNDING, SETTLING, HASTY_SETTLING = 0.6, 3.5, 2.4
# The natural speed backward and sideways, against that forward.
BACKING, SIDLING = 0.5, 0.3
# A bend that costs less than this share of the speed passes without a word.
UNNOTICED = 0.1


class Progress(NamedTuple):
    distance_m: Floats  # (samples,)
    slowed: Bools  # by a bend
    notices: tuple[Notice, ...]


def require_speed(rig: Rig, speed_m_s: float, where: str = "") -> None:
    limit = math.sqrt(MAX_FROUDE) * Scale.of(rig).speed_m_s
    if speed_m_s > limit:
        raise FootfallError(
            f"A speed of {speed_m_s:g} m/s{where} is past the limit for a body of this size, "
            f"{limit:.3g} m/s. Lower the speed or check the scene's units."
        )


def easy_surge(rig: Rig, speed_m_s: float) -> float:
    """The acceleration with which an animal gets to this speed, or stops from it, unhurried."""
    return GRAVITY * min(0.08 + 0.105 * speed_m_s / Scale.of(rig).speed_m_s, 0.45)


def plan_progress(
    rig: Rig,
    direction: Direction,
    line: Line,
    times_s: Floats,
    effort: Keyed | None,
    start: tuple[int, float],
) -> Progress:
    """`effort` is a factor on the speed, by distance along the line. `start` is the sample from
    which the body goes, and how far along it is then."""
    journey = _Journey(rig, direction, line, times_s, effort, *start)
    asked = _asked_speed(rig, direction, times_s)
    if direction.arrive_s is not None:
        asked = asked * journey.factor_to_arrive(asked, direction.arrive_s)
    require_speed(rig, float(np.abs(asked).max()))
    possible = _surge_limited(asked, HARDEST_SURGE * GRAVITY * journey.scale.step_s)
    distance = journey.travel(possible)

    notices = []
    shown = direction.shows(times_s)
    sudden = shown & (np.abs(asked - possible) > 0.25 * journey.scale.speed_m_s)
    if sudden.any():
        frame = direction.frame(times_s[sudden.argmax()])
        message = (
            f"The speed changes faster at frame {frame} than legs can manage, so the change takes "
            "longer. Spread its keys out."
        )
        notices.append(Notice("sudden_speed", frame, message))
    wanted, reached = (np.abs(v[shown]).max() for v in (possible, journey.with_stands(possible)))
    if direction.end == "standing" and reached < wanted / 2 and not direction.retake:
        message = (
            f"The frames are too few to reach {wanted:.1f} m/s and end standing, so it goes no "
            f"faster than {reached:.1f}. Use more frames, or let it start or end moving."
        )
        notices.append(Notice("range_too_short", direction.frame(direction.duration_s), message))
    slowed, bends = journey.bends_that_slow(possible, distance, shown)
    distance = blur(distance, ROUNDING * SAMPLES_PER_TICK, trend=True)
    return Progress(distance - distance[journey.zero] + start[1], slowed, (*notices, *bends))


def _asked_speed(rig: Rig, direction: Direction, times_s: Floats) -> Floats:
    if direction.speed_m_s is not None:
        keys, fastest = direction.speed_m_s, np.abs(direction.speed_m_s.values).argmax()
        frame = direction.first_frame + round(keys.times_s[fastest] * direction.fps)
        require_speed(rig, abs(keys.values[fastest]), f" at frame {frame}" * keys.varies)
        return direction.speed_m_s.at(times_s)
    speeds = np.full(len(times_s), natural_speed_m_s(rig, direction.gaits[0][1]))
    for (_, before), (key_s, after) in pairwise(direction.gaits):
        start, end = (natural_speed_m_s(rig, gait) for gait in (before, after))
        if start != end:
            # The gait changes at a speed that the slower of the two can still manage.
            most = 0.95 * speed_range_m_s(rig, before if start < end else after)[1]
            share = (min(math.sqrt(start * end), most) - start) / (end - start)
            length_s = abs(end - start) / easy_surge(rig, max(start, end))
            middle_s = key_s + Scale.of(rig).tick_s
            speeds += (end - start) * ((times_s - middle_s) / length_s + share).clip(0, 1)
    facing = np.radians(direction.control("facing", times_s))
    lengthwise = np.cos(facing) / np.where(np.cos(facing) > 0, 1, BACKING)
    slowest = min(natural_speed_m_s(rig, gait) for _, gait in direction.gaits)
    return speeds.clip(slowest) / np.hypot(lengthwise, np.sin(facing) / SIDLING)


def _surge_limited(speeds: Floats, per_sample: float) -> Floats:
    return undercut(speeds.clip(0), per_sample) - undercut((-speeds).clip(0), per_sample)


@dataclass(frozen=True, eq=False)
class _Journey:
    rig: Rig
    direction: Direction
    line: Line
    times_s: Floats
    effort: Keyed | None
    zero: int
    start_m: float

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.rig)

    @cached_property
    def stop_m(self) -> float:
        """Where the body must come to a stand."""
        direction = self.direction
        ends = not self.line.cyclic or direction.arrive_s is not None
        stops = isinstance(direction.guide, Path) and ends and direction.end != "moving"
        return self.line.length_m if stops else math.inf

    @cached_property
    def bend_speeds(self) -> Floats:
        """The most that each point of the line allows."""
        tightness = (np.abs(self.line.curvature) * self.scale.hip_m).clip(1e-6)
        pivoting = PIVOT_RATE[self.rig.map.kind] / (tightness - PIVOT_GAIN).clip(1e-6)
        return np.minimum(np.sqrt(HARDEST_BEND / tightness), pivoting) * self.scale.speed_m_s

    def travel(self, speeds: Floats) -> Floats:
        """The distance at each time."""
        speeds, step_s, line = self.with_stands(speeds), self.scale.step_s, self.line
        distance = integral(speeds, step_s)
        distance += self.start_m - distance[self.zero]
        if not isinstance(self.direction.guide, Path) and self.effort is None:
            return distance

        surge = easy_surge(self.rig, float(np.abs(speeds).max()))
        squares = np.tile(self.bend_speeds[:-1] ** 2, 3 if line.cyclic else 1)
        squares = undercut(squares, 2 * max(surge, 0.3 * GRAVITY) * line.along_m[1])
        count, spacing = len(line.along_m) - 1, float(line.along_m[1])
        allowed = np.sqrt(squares[count : 2 * count] if line.cyclic else squares).tolist()
        here, stop, braking = min(self.start_m, self.stop_m), self.stop_m, 0.0
        places = [here]
        for speed in ((speeds[1:] + speeds[:-1]) / 2)[self.zero :].tolist():
            if self.effort is not None:
                speed *= float(np.interp(here, self.effort.times_s, self.effort.values))
            index = math.floor(here / spacing)
            most = allowed[index % count if line.cyclic else min(max(index, 0), count - 1)]
            speed = min(max(speed, -most), most)
            # Braking is as firm as suits the speed at which it has to begin.
            rate = braking or easy_surge(self.rig, abs(speed))
            most = math.sqrt(2 * rate * (stop - here))
            braking = rate if speed > most else 0.0
            here = min(here + min(speed, most) * step_s, stop)
            places.append(here)
        distance[self.zero :] = places
        if speeds[self.zero] and len(places) > 1:  # it enters at the speed that it may keep
            kept = min((places[1] - places[0]) / step_s / speeds[self.zero], 1)
            distance[: self.zero] = places[0] + kept * (distance[: self.zero] - self.start_m)
        return distance

    def with_stands(self, speeds: Floats) -> Floats:
        direction, tick = self.direction, self.scale.tick_s
        standing_s = []
        if direction.start == "standing":
            standing_s.append(self.times_s - ROUNDING * tick)
        if direction.end == "standing" and direction.arrive_s is None:
            settling_s = np.clip(direction.duration_s / 5, HASTY_SETTLING * tick, SETTLING * tick)
            standing_s.append(direction.duration_s - settling_s - self.times_s)
        for away_s in standing_s:
            nearby = (away_s >= 0) & (away_s < 8 * tick)
            most = easy_surge(self.rig, float(np.abs(speeds[nearby]).max(initial=0))) * away_s
            speeds = speeds.clip(-most.clip(0), most.clip(0))
        return speeds

    def factor_to_arrive(self, speeds: Floats, arrive_s: float) -> float:
        direction, goal = self.direction, self.line.length_m * (1 - 1e-9)
        if not isinstance(direction.guide, Path):
            raise FootfallError("An arrival frame needs a curve or points, whose end is the mark.")

        def reached_s(factor: float) -> float:
            asked = _surge_limited(factor * speeds, HARDEST_SURGE * GRAVITY * self.scale.step_s)
            there = (self.travel(asked) >= goal) & (self.times_s >= self.times_s[self.zero])
            return float(self.times_s[there.argmax()]) if there.any() else math.inf

        fastest = math.sqrt(MAX_FROUDE) * self.scale.speed_m_s / max(np.abs(speeds).max(), 1e-9)
        low, high = 1e-6 * fastest, 0.25 * fastest
        if (soonest_s := reached_s(high)) > arrive_s:
            frame = direction.first_frame + round(arrive_s * direction.fps)
            way_out = "Arrive later, shorten the path, or key some forward speed."
            if soonest_s < math.inf:
                soonest = direction.first_frame + math.ceil(soonest_s * direction.fps)
                way_out = f"The soonest is frame {soonest}."
            raise FootfallError(
                f"{direction.guide.name} is {goal:.1f} m long, and its end cannot be reached by "
                f"frame {frame}. {way_out}"
            )
        while high > low * 1.0005:
            middle = math.sqrt(low * high)
            low, high = (middle, high) if reached_s(middle) > arrive_s else (low, middle)
        return high

    def bends_that_slow(
        self, speeds: Floats, distance_m: Floats, shown: Bools
    ) -> tuple[Bools, list[Notice]]:
        line = self.line
        along = distance_m % line.length_m if line.cyclic else distance_m
        allowed = np.interp(along, line.along_m, self.bend_speeds)
        unhindered = np.minimum(
            np.abs(self.with_stands(speeds)),
            np.sqrt(2 * 0.45 * GRAVITY * (self.stop_m - distance_m).clip(0)),
        )
        actual = np.abs(np.gradient(distance_m, self.scale.step_s))
        slowed = shown & (allowed < (1 - UNNOTICED) * unhindered) & (actual > 0.9 * allowed)
        if not slowed.any():
            return slowed, []
        worst = int(np.where(slowed, allowed, np.inf).argmin())
        frame = self.direction.frame(self.times_s[worst])
        _, (before, after) = line.at(distance_m[worst] + self.scale.hip_m * np.array([-0.8, 0.8]))
        if abs(after - before) > math.radians(135):
            message = (
                f"The path doubles back at frame {frame}, so the character all but stops to turn "
                "round. Round the corner, or key a negative speed to back up."
            )
            return slowed, [Notice("cusp", frame, message)]
        message = (
            f"The bend at frame {frame} is too tight for {abs(speeds[worst]):.1f} m/s, so the "
            f"character slows to {allowed[worst]:.1f} m/s. Widen it or lower the speed."
        )
        return slowed, [Notice("tight_bend", frame, message)]
