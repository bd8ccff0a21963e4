"""When a command starts, and how long its parts take."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...curves.filters import runs
from ...errors import FootfallError
from ..commands import Arrival, Command
from ..world import World

QUICKEST = 0.45  # the least share of its natural time in which a gesture can be made
# In metres: the gap between two things' outlines at which one is at the other, and how near to
# its nearest it must have come.
BESIDE_M, THERE_M = 0.75, 0.05


def fitted(command: Command, natural_s: Sequence[float]) -> list[float]:
    """The parts of a gesture, all stretched alike to any time that the command gives."""
    whole_s = sum(natural_s)
    if command.seconds is None:
        return list(natural_s)
    if command.seconds < QUICKEST * whole_s:
        raise FootfallError(
            f"that cannot be done in {command.seconds:g} s. "
            f"Give it {np.ceil(10 * QUICKEST * whole_s) / 10:g} s or more."
        )
    return [part_s * command.seconds / whole_s for part_s in natural_s]


def arrival_s(world: World, arrival: Arrival, after_s: float) -> float:
    """The next arrival from that time on. One that has been and gone holds nothing up."""
    for name in arrival:
        if name not in world.things:
            raise FootfallError(
                f"'{name}' is in the character's own hands. Wait for something else."
            )
    who, where = (world.things[name] for name in arrival)
    if who.track is None:
        raise FootfallError(
            f"'{who.name}' does not move, so it never arrives at '{where.name}'. "
            "Animate it, or run its own tasks, first."
        )
    times_s = np.union1d(who.track.times_s, where.track.times_s if where.track else [])
    apart_m = np.abs(who.centre_at(times_s) - where.centre_at(times_s))
    halves_m = [np.ptp(thing.bounds_m, axis=0) / 2 for thing in (who, where)]
    gaps_m = np.linalg.norm((apart_m - halves_m[0] - halves_m[1]).clip(0), axis=1)
    visits = runs(gaps_m <= BESIDE_M)
    if not visits:
        raise FootfallError(
            f"'{who.name}' never comes within {BESIDE_M:g} m of '{where.name}', only "
            f"{gaps_m.min():.2f} m. Move one of them, or name another place."
        )
    for start, end in visits:
        if times_s[end - 1] >= after_s:
            level_m = np.linalg.norm(apart_m[start:end], axis=1)
            there = start + (level_m <= level_m.min() + THERE_M).argmax()
            return max(float(times_s[there]), after_s)
    return after_s
