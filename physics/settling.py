"""Find the steady gait, if there is one, so that a walk can begin in it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .coupling import State, System
from .walker import Leg, Walker
from .walking import Step, walk, walked

# A step's half angle, and the two legs' rates: from long steps to short ones.
GUESSES = ((0.35, -2.6, -1.4), (0.2, -1.4, -1.1), (0.45, -3.4, -1.0), (0.12, -1.0, -0.7))
PASSIVE_SLOPE_RAD = 0.01
# All are even, so that every run ends on the leg it began with.
SETTLING_STEPS, COMPARED_STEPS, STAGE_STEPS = 32, 8, 4
STAGES = 12
DYING = 0.97  # of their earlier length, for steps that are dying out


class Start(NamedTuple):
    state: State  # as the left foot lands
    steady: bool  # False where no lasting gait was found, and this is an ordinary walker's


def find_start(system: System) -> Start:
    """Few starts lead to a walk on a steep slope or with odd legs. So an ordinary walker is set
    going, and changed into this one a little at a time."""
    plain = replace(system, walker=Walker(slope_rad=0 if system.oscillator else PASSIVE_SLOPE_RAD))
    usual = _by_guessing(plain)
    found = usual
    if plain != system:
        found = (usual and _by_degrees(plain, system, usual)) or _by_guessing(system)
    return Start(found or usual or next(_guesses(system)), found is not None)


def _is_dying(steps: list[Step]) -> bool:
    earlier, later = (
        sum(step.length_m for step in steps[first:][:COMPARED_STEPS])
        for first in (-2 * COMPARED_STEPS, -COMPARED_STEPS)
    )
    return later < DYING * earlier


def _guesses(system: System) -> Iterator[State]:
    return (system.start(a, -a, da, db) for a, da, db in GUESSES)


def _by_guessing(system: System) -> State | None:
    return next(filter(None, (_settled(system, guess) for guess in _guesses(system))), None)


def _settled(system: System, state: State) -> State | None:
    steps = walk(system, state, SETTLING_STEPS)
    return steps[-1].following if walked(steps) and not _is_dying(steps) else None


def _by_degrees(plain: System, system: System, state: State) -> State | None:
    for stage in range(1, STAGES):
        walker = _between(plain.walker, system.walker, stage / STAGES)
        following = walk(replace(system, walker=walker), state, STAGE_STEPS)[-1].following
        if following is None:
            return None
        state = following
    return _settled(system, state)


def _between(first: Walker, last: Walker, share: float) -> Walker:
    def mixed(start: float, end: float) -> float:
        return start + share * (end - start)

    left, right = (Leg(*map(mixed, *pair)) for pair in zip(first.legs, last.legs, strict=True))
    return replace(last, legs=(left, right), slope_rad=mixed(first.slope_rad, last.slope_rad))
