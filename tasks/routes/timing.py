"""When the body is where along its way."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...curves.filters import blur, dilate
from ...errors import FootfallError
from ...motion.planning.speed import easy_surge
from ...motion.stride import GRAVITY, SAMPLES_PER_TICK, Scale, natural_speed_m_s, speed_range_m_s
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from .facing import Way, pivot_rad_s, slowness_s_m
from .outline import Outline
from .plane import heading_of, raised

BRISK = 1.6  # on the engine's unhurried change of speed, since an errand is short
CORNERING_G = 0.12, 0.2  # at a crawl, and more for each unit of speed
CRAMPED_PACE = 0.35  # of a walk, with no room to spare
MOST_HURRY, LEAST_PACE = 1.4, 0.1  # the first is of turns and changes of speed
# In ticks: the rounding of every change, the shortest move, and the time for the feet to settle.
ROUNDING, SHORTEST = 0.7, 1.2
SETTLING = {"biped": 2.2, "quadruped": 3.0}
LEAST_MOVE = 1e-4  # in hip heights


class Timed(NamedTuple):
    times_s: Floats  # (samples,) from setting off, evenly spaced
    poses: Floats  # (samples, 3) x, y and heading
    nodes: Floats  # (samples,) how far along the way's poses
    end_s: float


@dataclass(frozen=True, eq=False)
class Pacer:
    rig: Rig
    outline: Outline
    gait: str
    pace: float

    @property
    def settling_s(self) -> float:
        return SETTLING[self.rig.map.kind] * Scale.of(self.rig).tick_s

    def clock_s(self, way: Way) -> Floats:
        """The time of each pose, from a stand to a stand, before it is rounded."""
        rig, scale, hurry = self.rig, Scale.of(self.rig), min(self.pace, MOST_HURRY)
        cruise = self.pace * natural_speed_m_s(rig, self.gait)
        steps, turns = np.diff(way.places), np.abs(np.diff(way.headings_rad))
        askew = heading_of(steps) - (way.headings_rad[1:] + way.headings_rad[:-1]) / 2
        lengths = np.abs(steps)
        slowness = slowness_s_m(rig, cruise / hurry, askew) / hurry
        spare = (way.gaps_m[1:] / self.outline.margin_m).clip(0, 2) / 2
        cramped = CRAMPED_PACE * hurry * natural_speed_m_s(rig, "auto")
        slowness = np.maximum(slowness, (1 - spare) / cramped)
        grip = GRAVITY * hurry**2 * (CORNERING_G[0] + CORNERING_G[1] * cruise / scale.speed_m_s)
        bends = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
        least_s = np.maximum(
            np.hypot(lengths * slowness, turns / (hurry * pivot_rad_s(rig))),
            np.sqrt(lengths * blur(np.r_[bends, 0], 3) / grip),
        )
        least_s = blur(dilate(least_s, 1), 3).clip(1e-9)
        squares = np.r_[0, (2 * way.spacing_m / (least_s[1:] + least_s[:-1])) ** 2, 0]
        surge = BRISK * hurry**2 * easy_surge(rig, cruise / hurry)
        ramp = 2 * surge * way.spacing_m * np.arange(len(squares))
        speeds = np.sqrt(
            np.minimum(
                np.minimum.accumulate(squares - ramp) + ramp,
                np.minimum.accumulate((squares + ramp)[::-1])[::-1] - ramp,
            ).clip(0)
        )
        clock = np.r_[0, (2 * way.spacing_m / (speeds[1:] + speeds[:-1])).cumsum()]
        return clock * max(SHORTEST * scale.tick_s / hurry / clock[-1], 1)

    def is_still(self, way: Way) -> bool:
        return way.spacing_m * (len(way.places) - 1) < LEAST_MOVE * self.rig.hip_height_m

    def timed(self, way: Way, waits_s: Mapping[int, float]) -> Timed:
        """It stops at each of these poses, and waits that long."""
        scale, poses = Scale.of(self.rig), raised(way.places, way.headings_rad)
        if self.is_still(way):
            return Timed(np.zeros(1), poses[-1:], np.zeros(1), 0.0)
        rounding_s, keys_s, nodes = ROUNDING * scale.tick_s, [np.zeros(1)], [np.zeros(1)]
        for first, last in pairwise(sorted({0, *waits_s, len(poses) - 1})):
            clock = self.clock_s(way.part(first, last))
            # Between the first two poses and the last two, the speed is far from even.
            shares = np.linspace(0, 1, 7)
            ramps = clock[1] * shares, clock[-1] - (clock[-1] - clock[-2]) * shares[::-1]
            leaves_s = keys_s[-1][-1] + waits_s.get(first, 0) + rounding_s
            keys_s.append(leaves_s + np.r_[ramps[0][:-1], clock[1:-1], ramps[1][1:]])
            along = np.arange(first + 1, last)
            nodes.append(np.r_[first + shares[:-1] ** 2, along, last - shares[-2::-1] ** 2])
        stop_s = float(keys_s[-1][-1])
        times_s = scale.step_s * np.arange(math.ceil((stop_s + rounding_s) / scale.step_s) + 1)
        at = np.interp(times_s, np.concatenate(keys_s), np.concatenate(nodes))
        rows = np.column_stack([np.interp(at, np.arange(len(poses)), axis) for axis in poses.T])
        rows = blur(rows, ROUNDING * SAMPLES_PER_TICK)
        rows[[0, -1]] = poses[[0, -1]]
        return Timed(times_s, rows, at, stop_s + self.settling_s)

    def stopping(self, way: Way, waits_s: Mapping[int, float], until_s: float) -> Timed:
        """As `timed`, but going only as far as lets it stop by about this time."""
        whole = self.timed(way, waits_s)
        if whole.times_s[-1] <= until_s:
            return whole
        low, high = 1, int(np.interp(until_s, whole.times_s, whole.nodes)) + 2
        best = self.timed(way.part(0, 0), {})
        while high - low > 1:
            last = min((low + high) // 2, len(way.places) - 1)
            tried = self.timed(
                way.part(0, last), {n: s for n, s in waits_s.items() if n < last - 1}
            )
            if tried.end_s - self.settling_s <= until_s and last > low:
                low, best = last, tried
            else:
                high = last
        return best

    def taking(self, way: Way, seconds: float) -> Pacer:
        """At the pace that takes this long, settling included."""
        if self.is_still(way):
            return self
        fixed_s = ROUNDING * Scale.of(self.rig).tick_s + self.settling_s

        def duration_s(pace: float) -> float:
            return fixed_s + float(replace(self, pace=pace).clock_s(way)[-1])

        paces = speed_range_m_s(self.rig, self.gait) / natural_speed_m_s(self.rig, self.gait)
        slow, fast = (paces * (1.02, 0.98)).clip(LEAST_PACE).tolist()
        least_s, most_s = duration_s(fast), duration_s(slow)
        if not least_s <= seconds <= most_s:
            other = "a faster" if seconds < least_s else "a slower"
            least_s, most_s = math.ceil(10 * least_s) / 10, math.floor(10 * most_s) / 10
            raise FootfallError(
                f"That takes from {least_s:g} to {most_s:g} s at a {self.gait.replace('_', ' ')}, "
                f"so it cannot be done in {seconds:.3g} s. Change the time, or choose {other} gait."
            )
        for _ in range(16):
            middle = math.sqrt(slow * fast)
            slow, fast = (middle, fast) if duration_s(middle) > seconds else (slow, middle)
        return replace(self, pace=fast)
