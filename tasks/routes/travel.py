"""Journeys and the stands between them, as one direction for the gait engine."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...curves.filters import dilate, envelope, runs
from ...curves.keyed import Keyed
from ...motion.controls import Controls
from ...motion.direction import Direction, Trail
from ...motion.planning.changes import HALF_CHANGE
from ...motion.planning.line import ahead
from ...motion.stride import SAMPLES_PER_TICK, Scale, speed_range_m_s
from ...rigs.rig import Rig
from ..world import Stand, World
from .journey import Journey

# What is left of each movement where there is no room for it.
HELD_IN = {"freedom": 0.1, "lean": 0.1, "spine": 0.4, "tail": 0.3}
# A low step keeps the knee in, but would scuff in a full stride: so it is for these speeds down.
LOW_STEP, SHUFFLING = 0.15, (0.12, 0.22)


def direction_for(
    rig: Rig,
    world: World,
    start: Stand,
    journeys: Sequence[Journey],
    *,
    first_frame: int,
    fps: float,
    duration_s: float,
    seed: int,
) -> Direction:
    """The journeys are in order, and each begins where the last one ended."""
    scale = Scale.of(rig)
    last_s = max([duration_s, *(journey.end_s for journey in journeys)])
    # On the engine's own grid, so that it reads no corners between the keys.
    times_s = scale.step_s * np.arange(math.ceil(last_s / scale.step_s) + 2)
    places, headings = np.zeros((len(times_s), 3)), np.zeros(len(times_s))
    cramped = np.zeros(len(times_s))
    firsts = [*np.searchsorted(times_s, [j.start_s for j in journeys]).tolist(), len(times_s)]
    places[: firsts[0]], headings[: firsts[0]] = start
    facing, gaits = start.heading_rad, [(0.0, "auto")]
    for journey, first, last in zip(journeys, firsts, firsts[1:], strict=False):
        laps = math.tau * round((facing - journey.poses.values[0, 3]) / math.tau)
        places[first:last], turned = journey.at(times_s[first:last])
        headings[first:last], facing = turned + laps, journey.end.heading_rad + laps
        cramped[first:last] = journey.cramped.at(times_s[first:last])
        # It turns, starts and stops in its plain gait, if its own cannot go so slowly.
        speeds = np.linalg.norm(np.diff(places[first:last, :2], axis=0), axis=1) / scale.step_s
        for begins, ends in runs(speeds > speed_range_m_s(rig, journey.gait)[0] + 1e-9):
            if ends - begins < 2 * HALF_CHANGE * SAMPLES_PER_TICK:
                continue
            early_s = max(times_s[first + begins] - HALF_CHANGE * scale.tick_s, gaits[-1][0])
            late_s = max(times_s[first + ends] - HALF_CHANGE * scale.tick_s, early_s)
            gaits += [(float(early_s), journey.gait), (float(late_s), "auto")]
    tight = envelope(cramped, SAMPLES_PER_TICK)
    held = {name: Keyed(times_s, 1 - (1 - least) * tight) for name, least in HELD_IN.items()}
    onward = (np.gradient(places[:, :2], scale.step_s, axis=0) * ahead(headings)).sum(axis=1)
    slow = np.interp(dilate(onward / scale.speed_m_s, SAMPLES_PER_TICK / 2), SHUFFLING, (1, 0))
    held["step_height"] = Keyed(times_s, 1 - (1 - LOW_STEP) * tight * slow)
    trail = Keyed(times_s, places), Keyed(times_s, headings)
    return Direction(
        first_frame=first_frame,
        fps=fps,
        duration_s=duration_s,
        gaits=tuple(gaits),
        controls=Controls(seed=seed),
        guide=Trail("The route", *trail, exact=True, freedom=held.pop("freedom")),
        keyed=held,
        ground=world.ground,
    )
