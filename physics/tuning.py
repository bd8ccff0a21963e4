"""Find an oscillator for a wanted step, with DEAP's CMA-ES. Importing this imports DEAP."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from deap import cma

from ..progress import Work
from .choices import OSCILLATOR_LIMITS, PRESETS
from .coupling import Oscillator, State, System
from .searching import Genome, seeded
from .settling import find_start
from .walking import Push, Step, walk, walked

POPULATION, GENERATIONS, SPREAD = 12, 45, 0.25
CLOSE_ENOUGH, NEAR = 0.005, 0.015  # as shares of the step's length and time
STALLED = 14  # generations with no better walker
# A candidate must take these nudges, and be back in step by the end of its trial.
TRIAL_STEPS, NUDGES = 18, (Push(0.1, 0.06), Push(1.3, -0.06))
# It should also catch each of these, as the presets do.
SHOVES, SHOVED_STEPS, FRAIL_PRICE = (Push(0.03, 0.22), Push(0.25, 0.22), Push(0.1, -0.2)), 4, 0.03
UNSTEADY_PRICE, FALLING = 4.0, 100.0
# A leg that swings further than this past where it lands looks like a goose step.
KICK_RAD, KICK_PRICE = 0.5, 0.1
MARGIN = 0.05  # the share of gamma's beating range that is left unused at each end
PUSH_OFF_FLOOR = 0.3  # added before its logarithm is taken, so that the search can reach 0


class Pace(NamedTuple):
    """Means of the two legs' steps."""

    length_m: float
    time_s: float

    @classmethod
    def of(cls, stride: list[Step]) -> Pace:
        return cls(*np.mean([(step.length_m, step.duration_s) for step in stride], axis=0).tolist())

    def miss(self, wanted: Pace) -> float:
        return math.hypot(
            *((got - aim) / (got + aim) * 2 for got, aim in zip(self, wanted, strict=True))
        )


class Tuned(NamedTuple):
    oscillator: Oscillator
    pace: Pace
    state: State  # of its steady gait
    cost: float
    miss: float

    @property
    def rank(self) -> tuple[float, float]:
        """Sturdiness guides the search, but counts in the end only among those that are near."""
        return max(self.miss, NEAR), self.cost


def tune(system: System, wanted: Pace, seed: int) -> Work[Tuned | None]:
    """The nearest oscillator with which `find_start` finds a steady gait, or None."""
    presets = [_verified(system, preset, wanted) for preset in PRESETS.values()]
    best = min(filter(None, presets), key=lambda tuned: tuned.rank, default=None)
    opening = best.oscillator if best else PRESETS["brisk"]
    state = best.state if best else find_start(replace(system, oscillator=opening)).state
    strategy = cma.Strategy(_genes(opening), SPREAD, lambda_=POPULATION)
    seeds, improved = np.random.default_rng(seed), 0
    for generation in range(GENERATIONS):
        if best and (best.cost < CLOSE_ENOUGH or generation > improved + STALLED):
            break
        with seeded(int(seeds.integers(2**32))):
            population = strategy.generate(Genome)
        for done, genome in enumerate(population):
            oscillator = _oscillator(genome)
            trial = _tried(replace(system, oscillator=oscillator), state, wanted)
            cost = trial.cost
            if cost < FALLING and (best is None or trial.rank < best.rank):
                found = _verified(system, oscillator, wanted)
                cost = found.cost if found else FALLING
                if found and (best is None or found.rank < best.rank):
                    best, state, improved = found, found.state, generation
            genome.fitness.values = (cost,)
            yield (generation + (done + 1) / POPULATION) / GENERATIONS
        strategy.update(population)
    return best


def _verified(system: System, oscillator: Oscillator, wanted: Pace) -> Tuned | None:
    """As a walk will find it, and not from a rival's gait."""
    system = replace(system, oscillator=oscillator)
    state, steady = find_start(system)
    if not steady or (trial := _tried(system, state, wanted)).cost >= FALLING:
        return None
    steps = walk(system, state, TRIAL_STEPS)
    pace = Pace.of(steps[-2:])
    if not walked(steps) or Pace.of(steps[-4:-2]).miss(pace) > CLOSE_ENOUGH:
        return None
    return trial._replace(pace=pace)


def _tried(system: System, state: State, wanted: Pace) -> Tuned:
    assert system.oscillator is not None
    steps = walk(system, state, TRIAL_STEPS, NUDGES)
    pace, settled = Pace.of(steps[-2:]), steps[-1].following
    if settled is None:
        return Tuned(system.oscillator, pace, state, FALLING + TRIAL_STEPS - len(steps), math.inf)
    # Even legs must take even steps, and odd ones even strides.
    apart = 1 if system.walker.legs[0] == system.walker.legs[1] else 2
    unsteady = Pace.of(steps[-1:]).miss(Pace.of(steps[-1 - apart : -apart]))
    kick = max(max(at[1] for at in step.states) - step.states[-1][1] for step in steps[-2:])
    felled = sum(not walked(walk(system, settled, SHOVED_STEPS, [shove])) for shove in SHOVES)
    miss = pace.miss(wanted) + UNSTEADY_PRICE * unsteady
    cost = miss + KICK_PRICE * max(kick - KICK_RAD, 0) + FRAIL_PRICE * felled
    return Tuned(system.oscillator, pace, settled, cost, miss)


def _genes(oscillator: Oscillator) -> list[float]:
    """Logarithms, but for gamma, which goes by its place in the range where the neurons beat."""
    tau1, tau2, beta, gamma, h, gain, push_off = oscillator
    low, high = oscillator.neurons.beating_gammas
    place = np.clip((gamma - low) / (high - low), MARGIN, 1 - MARGIN)
    return [
        *np.log([tau1, beta * tau2 / tau1 - 1, beta, h, gain, push_off + PUSH_OFF_FLOOR]),
        place,
    ]


def _oscillator(genes: list[float]) -> Oscillator:
    """Every genome is an oscillator that beats by itself, in numbers short enough to type."""

    def kept(name: str, value: float) -> float:
        return float(f"{np.clip(value, *OSCILLATOR_LIMITS[name]):.4g}")

    tau1, room, beta, h, gain, push_off = np.exp(np.clip(genes[:6], -6, 6))
    tau1, beta = kept("tau1", tau1), kept("beta", max(beta, 0.3))
    tau2 = kept("tau2", tau1 * (1 + max(room, 0.1)) / beta)
    low, high = 1 + tau1 / tau2, 1 + beta
    gamma = kept("gamma", low + (high - low) * np.clip(genes[6], MARGIN, 1 - MARGIN))
    rest = kept("h", h), kept("gain", gain), kept("push_off", push_off - PUSH_OFF_FLOOR)
    return Oscillator(tau1, tau2, beta, gamma, *rest)
