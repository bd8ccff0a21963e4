"""Performed steps made fit for a body: no impossible flight, and more steps or a stand at each end.

No touchdown is ever moved.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...cpg.gaits import HOPS
from ...rigs.arrays import Bools, Floats
from ..direction import Direction, Tread

# All in seconds, since they answer to a hand and not to the size of the body.
TOGETHER_S = 0.15  # two feet that land within this of each other land as one
PAUSE_S = 0.9  # longer than this in the air is a rest on the ground
LONGEST_FLIGHT_S, LONGEST_HOP_S = 0.3, 0.6
SHORTEST_STANCE_S, SHORTEST_SWING_S = 0.04, 0.12
# From a rest: the first swing, the first hop, and how long the other foot stays down after.
FIRST_SWING_S, FIRST_HOP_S, OVERLAP_S = 0.42, 0.26, 0.08
SETTING_OFF_S, SETTLING_S = 0.9, 1.0
# A run comes to a stand through two steps of a walk: the wait for each, and its length.
RUNS, RUNNING_OUT = ("run", "fast_run"), ((0.36, 1.15), (0.42, 0.8))
SLOWEST_STRIDE_S = 2.4
MARGIN_S = 1.2  # of steps before the first frame and after the last


@dataclass(frozen=True, eq=False)
class Footwork:
    """The two feet in turn. All arrays are (treads,)."""

    treads: tuple[Tread, ...]

    def column(self, name: str) -> Floats:
        return np.array([getattr(tread, name) for tread in self.treads])

    @cached_property
    def touchdown_s(self) -> Floats:
        return self.column("touchdown_s")

    @cached_property
    def liftoff_s(self) -> Floats:
        return self.column("liftoff_s")

    @cached_property
    def hops(self) -> Bools:
        return np.isin(self.column("gait"), HOPS)

    @cached_property
    def beats(self) -> Bools:
        """All but the second foot of each hop."""
        together = self.hops[1:] & self.hops[:-1] & (np.diff(self.touchdown_s) <= TOGETHER_S)
        return np.r_[True, ~together]

    def of(self, leg: str) -> slice:
        return slice(int(self.treads[0].leg != leg), None, 2)

    def feet_down(self, times_s: Floats) -> Floats:
        landed = np.searchsorted(self.touchdown_s, times_s, side="right")
        return 1.0 * (landed - np.searchsorted(np.sort(self.liftoff_s), times_s, side="right"))


def plan_footwork(direction: Direction) -> Footwork:
    treads = list(direction.treads)
    if direction.end == "standing":
        treads = _halted(treads)
    else:
        while treads[-4:][0].touchdown_s < direction.duration_s + MARGIN_S / 2:
            treads.append(_following(treads))
    if direction.start == "standing":
        down_s = min(treads[0].touchdown_s, 0) - 2 * MARGIN_S
        still = [_made_up(treads[foot], down_s + 0.01 * foot, 0.1) for foot in (0, 1)]
        treads[:0] = [tread._replace(length=0.0) for tread in still]
    else:
        while treads[:4][-1].touchdown_s > -MARGIN_S / 2:
            treads.insert(0, _preceding(treads))
    return Footwork(_possible(treads))


def natural_end_s(treads: Sequence[Tread], end: str | None) -> float:
    """When the body has come to rest, or else the last moment before it takes another step."""
    if end == "standing":
        return _halted(treads[-3:])[-1].touchdown_s + SETTLING_S
    return min(treads[-1].liftoff_s, _following(treads).touchdown_s)


def _made_up(like: Tread, touchdown_s: float, longest_s: float) -> Tread:
    stance_s = min(like.liftoff_s - like.touchdown_s, longest_s)
    return like._replace(touchdown_s=touchdown_s, liftoff_s=touchdown_s + stance_s)


def _together(first: Tread, second: Tread) -> bool:
    return second.gait in HOPS and second.touchdown_s - first.touchdown_s <= TOGETHER_S


def stride_of_s(treads: Sequence[Tread]) -> float:
    """Of two or three steps in a row."""
    first, last = treads[0], treads[-1]
    stride_s = last.touchdown_s - first.touchdown_s
    if len(treads) == 2:
        stride_s = 2 * (last.liftoff_s - last.touchdown_s if _together(*treads) else stride_s)
    return min(max(stride_s, 3 * SHORTEST_SWING_S), SLOWEST_STRIDE_S)


def _following(treads: Sequence[Tread]) -> Tread:
    stride_s, (own, other) = stride_of_s(treads[-3:]), treads[-2:]
    soonest_s = max(own.liftoff_s + SHORTEST_SWING_S, other.touchdown_s + 1e-3)
    return _made_up(own, max(own.touchdown_s + stride_s, soonest_s), 0.8 * stride_s)


def _preceding(treads: Sequence[Tread]) -> Tread:
    stride_s, (other, own) = stride_of_s(treads[:3]), treads[:2]
    touchdown_s = own.touchdown_s - stride_s
    if touchdown_s > other.touchdown_s - TOGETHER_S / 2 and not _together(other, own):
        touchdown_s = min(touchdown_s, other.touchdown_s - 1e-3)
    return _made_up(own, touchdown_s, 0.8 * stride_s)


def _halted(treads: Sequence[Tread]) -> list[Tread]:
    """The foot behind closes up to the other, and both stay down."""
    treads = list(treads)
    for wait_s, length in RUNNING_OUT if treads[-1].gait in RUNS else ():
        behind, last = treads[-2:]
        down_s = max(last.touchdown_s + wait_s, behind.liftoff_s + 2 * SHORTEST_SWING_S)
        treads.append(Tread(behind.leg, down_s, down_s + wait_s + 1.5 * OVERLAP_S, "walk", length))
    behind, last = treads[-2:]
    if not _together(behind, last):
        down_s = max(last.touchdown_s + FIRST_SWING_S, behind.liftoff_s + 0.8 * FIRST_SWING_S)
        gait = "tiptoe" if last.gait == "tiptoe" else "walk"
        treads = [*treads, Tread(behind.leg, down_s, down_s, gait, length=0.0)]
    up_s = treads[-1].touchdown_s + SETTLING_S + 2 * MARGIN_S
    return [*treads[:-2], *(tread._replace(liftoff_s=up_s) for tread in treads[-2:])]


def _possible(treads: list[Tread]) -> tuple[Tread, ...]:
    down, up = [tread.touchdown_s for tread in treads], [tread.liftoff_s for tread in treads]
    for step in range(2, len(treads)):
        flight_s = down[step] - max(up[step - 2 : step])
        hopping = treads[step].gait in HOPS
        if flight_s > PAUSE_S:
            up[step - 2] = down[step] - (FIRST_HOP_S if hopping else FIRST_SWING_S)
            up[step - 1] = up[step - 2] if hopping else down[step] + OVERLAP_S
        elif (excess_s := flight_s - (LONGEST_HOP_S if hopping else LONGEST_FLIGHT_S)) > 0:
            up[step - 1] = max(up[step - 2 : step]) + excess_s
            if _together(*treads[step - 2 : step]):
                up[step - 2] = up[step - 1]
        elif treads[step].gait in RUNS:  # with both feet down, its first step would be a stumble
            up[step - 1] = min(up[step - 1], down[step])
    for step in range(len(treads)):
        latest_s = down[step + 2] - SHORTEST_SWING_S if step + 2 < len(treads) else up[step]
        up[step] = max(min(up[step], latest_s), down[step] + SHORTEST_STANCE_S)
    return tuple(tread._replace(liftoff_s=up_s) for tread, up_s in zip(treads, up, strict=True))
