"""A move's poses, worked out before it is simulated: clear of the wall, and smooth."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ....curves import hermite
from ....curves.filters import blur
from ....rigs.arrays import Floats
from ..model import ROOT
from .gaze import Gaze
from .move import Move
from .poser import Goal, Poser, Wish
from .purchase import Limb
from .swing import Swing

EVERY, SMOOTH_TICKS = 3, 6.0
ROOT_FIRMNESS, BACK_FIRMNESS, LIMB_FIRMNESS = (25, 20, 25, 6, 6, 6), 4.0, 1.4
LAG = 0.6  # the share of a departure from the key poses that lasts to the next solve
FOLD_RAD, ACROSS_RAD = 1.75, 0.75
DEEPEST_M = 0.025


def firmness(poser: Poser) -> Floats:
    in_back = [name.startswith(("waist", "chest", "head")) for name in poser.joints]
    return np.r_[ROOT_FIRMNESS, np.where(in_back, BACK_FIRMNESS, LIMB_FIRMNESS)]


def rehearse(
    poser: Poser,
    start: Floats,
    speeds: Floats,
    goals: Mapping[Limb, Goal],
    move: Move,
    swing: Swing | None,
) -> Floats | None:
    """(ticks, freedoms), or None if the wall or the body is in the way."""
    wishes, count = move.poses(start, speeds), len(move.times_s)
    if swing and not swing.left:
        _fold_on_the_way_up(poser, move, swing.limb.side, wishes)
    gaze, firm = Gaze(poser, start, move.onto.place_m if move.onto else None), firmness(poser)
    ticks = np.r_[np.arange(EVERY - 1, count - 1, EVERY), count - 1]
    departures, departure = [0 * start], 0 * start
    for before, tick in zip(np.r_[-1, ticks[:-1]], ticks, strict=True):
        for passed in range(before + 1, tick + 1):
            wishes[passed, gaze.dofs] = gaze.next_angles()
        now = dict(goals)
        if swing and swing.is_off[tick]:
            now[swing.limb] = swing.goal(tick)
        wish = Wish(wishes[tick] + LAG * departure, firm)
        departure = poser.solve(wishes[tick] + departure, now, wish, 3) - wishes[tick]
        departures.append(departure)
        if poser.depth_m(now) > DEEPEST_M:
            return None
    values, knots = np.array(departures), np.r_[-1, ticks].astype(float)
    spread = hermite.evaluate(
        knots, values, np.gradient(values, knots, axis=0), np.arange(0.0, count)
    )
    # The blur sees the stillness before the move, so that the move eases out of it.
    spread = blur(np.vstack([0 * start, spread]), SMOOTH_TICKS)
    spread[:, :ROOT] = blur(spread[:, :ROOT], 2 * SMOOTH_TICKS)
    spread -= spread[0] * (1 - np.r_[0, move.ramp(0, 0.2)])[:, None]
    poses = wishes + spread[1:]
    poses[:, ROOT:] = poses[:, ROOT:].clip(poser.least[ROOT:], poser.most[ROOT:])
    return poses


def _fold_on_the_way_up(poser: Poser, move: Move, side: str, wishes: Floats) -> None:
    """A hanging arm is too long to swing past the wall. It folds across the chest, then rises."""
    elbow, inward, raised = (
        poser.joints[f"{j}.{side}"] for j in ("elbow", "arm_inward", "arm_raise")
    )
    done = (move.times_s / move.landed_s).clip(max=1)
    wishes[:, elbow] += FOLD_RAD * np.sin(np.pi * done) ** 2
    wishes[:, inward] += ACROSS_RAD * np.sin(np.pi * (1.3 * done).clip(max=1)) ** 2
    late = move.ramp(0.38 * move.landed_s, move.landed_s)
    wishes[:, raised] = wishes[0, raised] + late * (wishes[:, raised] - wishes[0, raised])
