"""What keeps a standing body alive: breath, shifts of weight, glances and a restless tail."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...curves.filters import blur, integral, smoothstep
from ...curves.keyed import Signal
from ...rigs.arrays import Floats
from ..noise import noise
from ..planning.plan import Plan
from ..stride import SAMPLES_PER_TICK, Scale

# In ticks: a breath at rest, the time between shifts of weight and between glances, a swish of
# the tail, and how long a run leaves the breath short.
BREATH, SHIFTING, GLANCING, SWISH, WINDED = 12.0, 13.0, 8.0, 6.5, 30.0


class Fidget(NamedTuple):
    """Each is (samples,), from about -1 to 1 at a stand and 0 on the move."""

    breath: Floats  # in
    weight: Floats  # onto the left
    glance: Floats  # to the left
    nod: Floats  # down
    swish: Floats  # the size of the tail's wave
    twitch: Floats  # of its tip alone, in a freeze


@dataclass(frozen=True, eq=False)
class Idle:
    table: Signal | None  # None if the body never stands

    def at(self, times_s: Floats) -> Fidget:
        shape = len(Fidget._fields), len(times_s)
        return Fidget(*(self.table.at(times_s).T if self.table else np.zeros(shape)))


def plan_idle(plan: Plan) -> Idle:
    course, direction, scale = plan.course, plan.direction, Scale.of(plan.rig)
    amount = direction.control("idle", course.times_s)
    if direction.loop or not (course.standing * amount).any():
        return Idle(None)
    ticks = (course.times_s - course.times_s[0]) / scale.tick_s
    still = amount * smoothstep(2 * blur(course.standing * 1.0, 4 * SAMPLES_PER_TICK) - 1)
    tense = blur(plan.tempo.frozen * 1.0, 2 * SAMPLES_PER_TICK)
    easy = still * (1 - tense)

    def now_and_then(stream: int, every: float, taking: float) -> Floats:
        """Holds a value, and moves to another at uneven times."""
        draws = noise(direction.controls.seed, stream, (int(ticks[-1] / every) + 3, 2))
        count = np.arange(len(draws))
        values = (-1.0) ** count * (0.65 + 0.17 * draws[:, 1])
        latest = np.searchsorted((count + 0.15 * draws[:, 0]) * every, ticks)
        return blur(values[latest.clip(max=len(values) - 1)], taking * SAMPLES_PER_TICK)

    exertion = np.minimum(course.effort_m_s / scale.speed_m_s / 2.5, 1)
    winded = np.maximum.accumulate(exertion + ticks / WINDED) - ticks / WINDED
    breaths = integral((1 + 1.5 * winded) / BREATH, 1 / SAMPLES_PER_TICK)
    columns = Fidget(
        breath=still * (1 - 0.6 * tense) * (1 + winded) * np.sin(2 * np.pi * breaths),
        weight=easy * now_and_then(11, SHIFTING, 3),
        glance=easy * now_and_then(12, GLANCING, 1.5) * np.abs(now_and_then(13, 2 * GLANCING, 2)),
        nod=easy * now_and_then(14, 1.4 * GLANCING, 2),
        swish=easy * (0.6 + 0.5 * now_and_then(15, 1.7 * SWISH, 3)),
        twitch=still * tense,
    )
    return Idle(Signal(course.times_s, np.column_stack(columns)))
