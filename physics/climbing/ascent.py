"""The climber's one entry: from a body and a wall to a simulated climb."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import mujoco
import numpy as np

from ...progress import Work
from ...rigs.arrays import Floats
from .approach import Approach, approach
from .baking import Baked, bake, resampled
from .body.physique import Physique
from .control.climber import Climber
from .control.fingers import GRIP_GAIN
from .control.purchase import FEET, Limb, standing
from .grasps.library import Library, Store
from .model import TICK_S
from .planning.choosing import Chooser
from .planning.postures import Postures
from .planning.search import Search, Step
from .shortfall import shortfall
from .wall import Wall


class Method(NamedTuple):
    """Parts that can be switched off, to measure what each adds."""

    grip_gain: float = GRIP_GAIN
    by_ratio: bool = True
    backtracks: bool = True


WHOLE_METHOD = Method()


class Made(NamedTuple):
    limb: Limb
    hold: str
    start_s: float  # when it lets go
    end_s: float  # when it has taken hold


@dataclass(frozen=True, eq=False)
class Ascent:
    physique: Physique
    approach: Approach
    climber: Climber
    steps: list[Step]
    tries: int  # moves that were simulated, kept or not
    shortfall: str | None  # why it is not at the top

    @property
    def second_s(self) -> float:
        """How long a second of the simulation lasts. A giant is slower, at equal Froude number."""
        return 1 / math.sqrt(self.physique.scale)

    @cached_property
    def positions(self) -> Floats:
        return np.concatenate([step.positions for step in self.steps])

    @property
    def duration_s(self) -> float:
        return len(self.positions) * TICK_S * self.second_s

    @property
    def moves(self) -> list[Made]:
        found, began_s = [], 0.0
        for step in self.steps:
            lasts_s = len(step.positions) * TICK_S
            if (move := step.move) and move.limb and move.onto and move.onto.site:
                times_s = (self.second_s * (began_s + at_s) for at_s in (move.shift_s, lasts_s))
                found.append(Made(move.limb, move.onto.site.hold.name, *times_s))
            began_s += lasts_s
        return found

    def baked(self, times_s: Floats) -> Baked:
        positions = resampled(self.positions, times_s / self.second_s)
        start = self.approach.place_m, self.approach.heading_rad
        return bake(self.physique, self.climber, positions, times_s, *start)


def ascend(
    physique: Physique,
    wall: Wall,
    seed: int,
    store: Store | None = None,
    method: Method = WHOLE_METHOD,
) -> Work[Ascent]:
    with _no_log_file():
        start = approach(physique, wall)
        yield 0.0
        climber = Climber(physique, start.wall, method.grip_gain)
        postures, library = Postures(climber.poser, start.wall), Library(physique, store)
        chooser = Chooser(physique, postures, start.route, library, seed, by_ratio=method.by_ratio)
        search = Search(climber, chooser, backtracks=method.backtracks)
        floor = {foot: standing(physique, foot.side) for foot in FEET}
        pose = postures.standing(physique.links[0].origin_m, floor)
        last = yield from search.run(climber.begin(pose, floor))
        why = shortfall(search, last, physique.scale)
        return Ascent(physique, start, climber, last.history, search.tries, why)


@contextmanager
def _no_log_file() -> Iterator[None]:
    """MuJoCo would write its warnings into the current folder. The search reports what matters."""
    theirs = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda _: None)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(theirs)
