"""The genetic algorithm: a DEAP population of key placements. Importing this imports DEAP."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, cycle, islice

from deap import base, tools

from .series import Keys
from .settings import Settings
from .variation import Variation, costs

POPULATION = 12
TOURNAMENT = 3
# Windows tried in one call, for each key. Most mutations are ruled out by their first fit.
MUTATIONS_PER_KEY, TUNINGS_PER_KEY, FEWEST_TRIALS = 2.5, 0.8, 200


class Fitness(base.Fitness):  # type: ignore[misc]
    """Fewer keys, then the later birth: the search must be free to drift between equals."""

    weights = (-1.0, 1.0)


class Placement:
    """An individual. DEAP's `creator` is not used, since it writes to a shared module."""

    def __init__(self, keys: Keys, birth: float) -> None:
        self.keys, self.fitness = keys, Fitness((costs(keys).sum(), birth))


def evolve(seeds: Sequence[Keys], variation: Variation, settings: Settings) -> Iterator[Keys]:
    """The best placement after each generation, for as long as it is asked for."""
    toolbox = _toolbox(variation)
    elites, children, mutants, tuned = _numbers(settings)
    population = [Placement(keys, 0) for keys in islice(cycle(seeds), POPULATION)]
    best = tools.HallOfFame(1, similar=lambda a, b: a.fitness == b.fitness)
    best.update(population)
    for generation in count(1):
        with _seeded(int(variation.random.integers(2**63))):
            parents = toolbox.select(population, 2 * children)
        offspring = toolbox.elite(population, elites)
        for first, second in zip(parents[::2], parents[1::2], strict=True):
            offspring.append(Placement(toolbox.mate(first, second), generation))
        for parent in toolbox.elite(offspring or population, mutants):
            offspring.append(Placement(toolbox.mutate(parent), generation + 0.25))
        for parent in toolbox.elite(offspring or population, tuned):
            offspring.append(Placement(toolbox.tune(parent), generation + 0.5))
        population = offspring
        best.update(population)
        yield best[0].keys


def _toolbox(variation: Variation) -> base.Toolbox:
    def vary(change: Callable[[Keys, int], Keys], per_key: float, parent: Placement) -> Keys:
        return change(parent.keys, max(round(per_key * len(parent.keys.sites)), FEWEST_TRIALS))

    toolbox = base.Toolbox()
    toolbox.register("select", tools.selTournament, tournsize=TOURNAMENT)
    toolbox.register("elite", tools.selBest)
    toolbox.register("mate", lambda first, second: variation.cross(first.keys, second.keys))
    toolbox.register("mutate", vary, variation.mutate, MUTATIONS_PER_KEY)
    toolbox.register("tune", vary, variation.tune, TUNINGS_PER_KEY)
    return toolbox


def _numbers(settings: Settings) -> tuple[int, int, int, int]:
    """How many of a generation are elites, children, mutants and tuned."""
    to_elites = round(POPULATION * settings.elite)
    to_children = round(POPULATION * (settings.elite + settings.crossover))
    to_mutants = round(POPULATION * (settings.elite + settings.crossover + settings.mutation))
    return to_elites, to_children - to_elites, to_mutants - to_children, POPULATION - to_mutants


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """DEAP draws from the global generator, which belongs to whoever else is using it."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)
