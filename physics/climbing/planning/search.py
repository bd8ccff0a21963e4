"""Climb by simulating the best move from each stance, and going back where none holds."""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from ....progress import Work, relayed
from ....rigs.arrays import Floats
from ..control.climber import Attempt, Climber, Mishap, Moment
from ..control.move import Move
from ..control.purchase import HANDS, LIMBS, Limb
from ..sites import Site
from .choosing import Chooser, Option
from .postures import Variation

# Each failure at a stance or after it makes it seem this much lower.
SETBACK_M, INHERITED = 0.09, 0.5
PATIENCE = 70  # tries with no new best height
MOST_DIVERGED = 3
SETTLE_S = 0.6


@dataclass(eq=False)
class Step:
    """A stance that the simulation has come to."""

    before: Step | None
    move: Move | None
    positions: Floats  # of the move
    moment: Moment
    limbs: list[Limb] = field(default_factory=list)  # not yet considered
    options: list[Option] = field(default_factory=list)  # not yet tried
    setbacks: float = 0.0

    @property
    def history(self) -> list[Step]:
        steps = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        return steps[::-1]


class Trouble(NamedTuple):
    mishap: Mishap
    site: Site | None  # of the limb that had it


class Search:
    def __init__(self, climber: Climber, chooser: Chooser, *, backtracks: bool = True) -> None:
        self.climber, self.chooser, self.backtracks = climber, chooser, backtracks
        self.route = chooser.route
        self.tries, self.troubles = 0, list[Trouble]()
        self.seen: set[tuple[Site | None, ...]] = set()

    def run(self, start: Moment) -> Work[Step]:
        """The last step: at rest on the goal, or else as near to it as the climber could rest."""
        first = Step(
            None, None, np.empty((0, self.climber.model.nq)), start, self.chooser.limbs(start)
        )
        order, whole_m = count(), self._to_go_m(start)
        queue, reached, least_m, waited = [(whole_m, 0, first)], [first], whole_m, 0
        while queue and waited < PATIENCE and not self.has_diverged:
            _, _, step = heapq.heappop(queue)
            done = float(np.clip(1 - least_m / whole_m, 0, 1))
            after = yield from relayed(self._advance(step), lambda _, done=done: done)
            waited += 1
            yield done
            if after is None:
                self._set_back(step)
            elif self.has_arrived(after.moment) and (rested := self.settled(after)):
                return rested
            else:
                reached.append(after)
                to_go_m = self._to_go_m(after.moment)
                waited, least_m = (0, to_go_m) if to_go_m < least_m - 0.01 else (waited, least_m)
            waiting = (
                [after] if after and not self.backtracks else reached if self.backtracks else []
            )
            queue = [
                (self._to_go_m(s.moment) + SETBACK_M * s.setbacks, -next(order), s)
                for s in waiting
                if s.limbs or s.options
            ]
            heapq.heapify(queue)
        reached.sort(key=lambda step: self._to_go_m(step.moment))
        return next(filter(None, map(self.settled, reached[:PATIENCE])), first)

    @property
    def has_diverged(self) -> bool:
        return sum(trouble.mishap.kind == "diverged" for trouble in self.troubles) >= MOST_DIVERGED

    def has_arrived(self, moment: Moment) -> bool:
        """Short of a gap, one hand on the last hold is as far as there is to go."""
        there = [h in moment.supports and self.chooser.on_goal(moment.supports[h]) for h in HANDS]
        return all(there) if self.route.has_top else any(there)

    def settled(self, step: Step) -> Step | None:
        moment = step.moment
        pose, cost = self.chooser.postures.find(
            moment.pose, moment.supports, None, Variation(), 0.8
        )
        pose = pose if math.isfinite(cost) else moment.pose
        move = Move(None, None, (moment.pose + pose) / 2, pose, SETTLE_S, SETTLE_S)
        return self._taken(step, move, self.climber.attempt(moment, move))

    def _advance(self, step: Step) -> Work[Step | None]:
        while step.limbs or step.options:
            if not step.options:
                step.options = yield from self.chooser.options(step.moment, step.limbs.pop(0))
                continue
            option = step.options.pop(0)
            places = {**step.moment.supports, option.limb: option.onto}
            stance = tuple(places[limb].site if limb in places else None for limb in LIMBS)
            if stance not in self.seen and (move := self.chooser.move(step.moment, option)):
                self.tries += 1
                if after := self._taken(step, move, self.climber.attempt(step.moment, move)):
                    self.seen.add(stance)
                return after
        return None

    def _taken(self, step: Step, move: Move, attempt: Attempt) -> Step | None:
        positions, after = attempt
        if isinstance(after, Moment):
            return Step(
                step,
                move,
                positions,
                after,
                self.chooser.limbs(after),
                [],
                INHERITED * step.setbacks,
            )
        purchase = step.moment.supports.get(after.limb) if after.limb else None
        purchase = move.onto if after.kind == "missed" else purchase
        self.troubles.append(Trouble(after, purchase.site if purchase else None))
        return None

    def _set_back(self, step: Step) -> None:
        for back, earlier in enumerate(reversed(step.history)):
            earlier.setbacks += INHERITED**back

    def _to_go_m(self, moment: Moment) -> float:
        """The mean of the limbs' distances from the goal."""
        goal_m = self.route.places_m[self.route.numbers == self.route.goal].mean(axis=0)
        supports = moment.supports
        gaps_m = [
            math.dist(supports[k].place_m, goal_m) if k in supports else goal_m[2] for k in LIMBS
        ]
        return float(np.mean(gaps_m)) - 1.3 * 0.5
