"""Run one walker, step by step, until it has gone far enough or falls."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

from .coupling import LONGEST_STEP_S, State, Swing, System


class Push(NamedTuple):
    time_s: float
    speed_m_s: float  # as `Stance.pushed` takes it; below 0 is from the front


class Step(NamedTuple):
    """One leg's stance, from its heel strike to the other's."""

    leg: int  # the planted one: 0 is the left
    times_s: list[float]
    states: list[State]
    length_m: float  # to the other foot's mark
    following: State | None  # after the strike that ends it; None where it ends in a fall

    @property
    def duration_s(self) -> float:
        return self.times_s[-1] - self.times_s[0]


def stepping(system: System, state: State, pushes: Iterable[Push] = ()) -> Iterator[Step]:
    """From a strike of the left foot at time 0. It ends only with a fall."""
    swings, due = [Swing(system, leg, math) for leg in (0, 1)], sorted(pushes, reverse=True)
    time_s = 0.0
    for number in count():
        step = _step(swings[number % 2], number % 2, system.step_s, time_s, state, due)
        yield step
        if step.following is None:
            return
        time_s, state = step.times_s[-1], step.following


def walk(system: System, state: State, steps: int, pushes: Iterable[Push] = ()) -> list[Step]:
    return list(islice(stepping(system, state, pushes), steps))


def walked(steps: list[Step]) -> bool:
    return steps[-1].following is not None


def _step(
    swing: Swing, leg: int, step_s: float, time_s: float, state: State, due: list[Push]
) -> Step:
    times_s, states, following = [time_s], [state], None
    above_m, last_s = 0.0, time_s + LONGEST_STEP_S
    while following is None and time_s < last_s and swing.upright(state):
        while due and due[-1].time_s <= time_s + 1e-9:
            a, b, da, db, *neurons = state
            more_a, more_b = swing.stance.pushed(a, b, due.pop().speed_m_s)
            state = (a, b, da + more_a, db + more_b, *neurons)
        by_s = min(step_s, due[-1].time_s - time_s) if due else step_s
        after = swing.advanced(state, by_s)
        below_m = swing.clearance_m(after)
        if below_m <= 0 and swing.strikes(above_m, after, below_m):
            by_s, after = swing.located(state, by_s)
            following = swing.struck(after)
        time_s, state, above_m = time_s + by_s, after, below_m
        times_s.append(time_s)
        states.append(state)
    return Step(leg, times_s, states, swing.stance.step_m(math, *state[:2]), following)
