"""Climb by simulating the best move from each stance, and going back where none holds."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....progress import Work, stage
from ....rigs.arrays import Floats
from ..control.climber import Attempt, Climber, Mishap, Moment
from ..control.move import Move
from ..control.purchase import HANDS, LIMBS, Limb
from ..sites import Site
from .choosing import Chooser, Option
from .postures import Variation

# Each failure at a stance or after it makes it seem this much lower.
SETBACK_M, INHERITED, LOOSE_SETBACKS = 0.09, 0.5, 1.2
PATIENCE = 60  # turns of a round with no new best height
ROUNDS, START_AGAIN_M = 4, 0.25
MOST_DIVERGED = 3
SETTLE_S, FEET_BELOW_M = 0.6, 1.3


@dataclass(eq=False)
class Step:
    """A stance that the simulation has come to."""

    before: Step | None
    move: Move | None
    positions: Floats  # of the move
    moment: Moment
    to_go_m: float  # the mean of its limbs' distances from the goal
    limbs: list[Limb]  # not yet considered
    options: list[Option] = field(default_factory=list)  # not yet tried
    rash: list[Option] = field(default_factory=list)  # kept until nothing else is left
    setbacks: float = 0.0

    @property
    def is_open(self) -> bool:
        return bool(self.limbs or self.options or self.rash)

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
        first = self._step(None, None, np.empty((0, self.climber.model.nq)), start)
        self.best, self.whole_m, reached, kept = first, first.to_go_m, [first], list[Step]()
        for round_ in range(ROUNDS if self.backtracks else 1):
            if rested := (yield from self._push_on(reached)):
                return rested
            kept += reached
            # Go back down the best way, and start afresh with postures that are all sampled.
            below_m = self.best.to_go_m + (1 + round_) * START_AGAIN_M
            reached = [first, *(step for step in self.best.history[1:] if step.to_go_m > below_m)]
            for step in reached:
                step.limbs, step.options, step.rash = self.chooser.limbs(step.moment), [], []
                step.setbacks = 0
            self.seen, self.chooser.is_wandering = set(), True
        for step in sorted(kept, key=lambda step: step.to_go_m)[:PATIENCE]:
            if rested := self.settled(step):
                return rested
            yield 1.0
        return first

    def _push_on(self, reached: list[Step]) -> Work[Step | None]:
        """Until it rests on the goal, or gets no further. It adds to `reached`."""
        least_m, waited = reached[-1].to_go_m, 0
        while waited < PATIENCE and not self.has_diverged:
            waiting = [step for step in reached[0 if self.backtracks else -1 :] if step.is_open]
            if not waiting:
                break
            step = min(reversed(waiting), key=lambda step: step.to_go_m + SETBACK_M * step.setbacks)
            done = min(1 - self.best.to_go_m / self.whole_m, 1)
            yield done
            after = yield from stage(self._advance(step), done, done)
            waited += 1
            if after is None:
                self._set_back(step)
                continue
            if self.has_arrived(after.moment) and (rested := self.settled(after)):
                return rested
            reached.append(after)
            self.best = min(self.best, after, key=lambda step: step.to_go_m)
            if after.to_go_m < least_m - 0.01:
                waited, least_m = 0, after.to_go_m
        return None

    @property
    def has_diverged(self) -> bool:
        return sum(trouble.mishap.kind == "diverged" for trouble in self.troubles) >= MOST_DIVERGED

    def has_arrived(self, moment: Moment) -> bool:
        """Short of a gap, one hand on the last hold is as far as there is to go."""
        there = [h in moment.supports and self.chooser.on_goal(moment.supports[h]) for h in HANDS]
        return all(there) if self.route.has_top else any(there)

    def settled(self, step: Step) -> Step | None:
        moment = step.moment
        pose, cost, _ = self.chooser.postures.find(
            moment.pose, moment.supports, None, Variation(crouch=0.6), 0.5
        )
        pose = pose if math.isfinite(cost) else moment.pose
        move = Move(None, None, (moment.pose + pose) / 2, pose, pose, SETTLE_S, SETTLE_S)
        return self._taken(step, move, self.climber.attempt(moment, move))

    def _advance(self, step: Step) -> Work[Step | None]:
        """Try the next move from there. None if it fails, or if only rash ones are left."""
        while step.limbs or step.options:
            if not step.options:
                found = yield from self.chooser.options(step.moment, step.limbs.pop(0))
                step.options = [option for option in found if not option.is_rash]
                step.rash += [option for option in found if option.is_rash]
                continue
            option = step.options.pop(0)
            places = {**step.moment.supports, option.limb: option.onto}
            stance = tuple(places[limb].site if limb in places else None for limb in LIMBS)
            if stance in self.seen or not (move := self.chooser.move(step.moment, option)):
                continue
            self.tries += 1
            if after := self._taken(step, move, self.climber.attempt(step.moment, move)):
                self.seen |= set() if after.moment.is_loose else {stance}
            elif not self.backtracks:
                step.limbs, step.options, step.rash = [], [], []
            elif not option.is_careful:
                step.rash.append(option._replace(is_careful=True))
            return after
        step.options, step.rash = sorted(step.rash, key=lambda option: -option.worth), []
        return None

    def _taken(self, step: Step, move: Move, attempt: Attempt) -> Step | None:
        positions, after = attempt
        if isinstance(after, Moment):
            return self._step(step, move, positions, after)
        purchase = step.moment.supports.get(after.limb) if after.limb else None
        purchase = move.onto if after.kind == "missed" else purchase
        self.troubles.append(Trouble(after, purchase.site if purchase else None))
        return None

    def _step(
        self, before: Step | None, move: Move | None, positions: Floats, moment: Moment
    ) -> Step:
        goal_m, supports = (
            self.route.places_m[self.route.numbers == self.route.goal][0],
            moment.supports,
        )
        # Feet end well below the goal, and a hanging hand is as far from it as the floor is.
        gaps_m = [
            math.dist(supports[limb].place_m, goal_m) - FEET_BELOW_M * (not limb.is_hand)
            if limb in supports
            else goal_m[2]
            for limb in LIMBS
        ]
        step = Step(
            before, move, positions, moment, float(np.mean(gaps_m)), self.chooser.limbs(moment)
        )
        step.setbacks = LOOSE_SETBACKS * moment.is_loose + (
            INHERITED * before.setbacks if before else 0
        )
        return step

    def _set_back(self, step: Step) -> None:
        for back, earlier in enumerate(reversed(step.history)):
            earlier.setbacks += INHERITED**back
