"""Learn a grasp by CMA-ES, over 3 synergies and 6 freedoms of the palm. This imports DEAP."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from deap import cma

from ....progress import Work, stage
from ....rigs.arrays import Floats, unit
from ....rigs.rotations import Y
from ...searching import Genome, seeded
from .grasp import WAYS, Grasp
from .synergies import LEAST, MOST, grasp_angles
from .trial import HARDEST_N, Trial

POPULATION = 12
# One unit of the search, for the synergies, the knuckles' place and the palm's turns.
UNITS = np.array([0.5, 0.5, 0.5, 0.004, 0.009, 0.012, 0.1, 0.2, 0.08])
PLAIN = np.array([0.4, 0, -0.4, 0, 0.014, -0.002, 0, 0.12, 0])
# An arm can follow the palm no further than this from the line of the pull.
FREEDOM = np.array([0.015, 0.05, 0.06, 0.25, 0.55, 0.25])
# A reach is never exact, so a grasp is learned with the palm this far off its place and turns.
ERRORS = np.array(
    [
        (0, 0.008, -0.003, 0, -0.12, 0),
        (0, -0.001, 0.008, 0.1, 0.1, 0.08),
        (0, 0.005, 0.004, -0.1, 0, -0.08),
    ]
)
# The pull swings outward while the hand is on the hold, so each is tried with one of these added.
LEANS = np.outer((0, 0.15, 0.3), Y)
# Its strength is then measured with errors that it was not learned on.
FRESH_ERRORS = np.array(
    [
        (0.004, 0.007, 0.002, 0.06, 0.1, -0.05),
        (-0.004, 0.003, 0.006, -0.06, -0.12, 0.05),
        (0, 0.002, -0.004, 0, 0, 0),
    ]
)
CLASH_PRICE, SHIFT_PRICE, ODDNESS_PRICE = 30.0, 16.0, 0.006


def plain_genes(way: Floats) -> Floats:
    """A half crimp at the edge, with the hand turned towards the pull."""
    genes = PLAIN.copy()
    genes[6] = -0.7 * math.atan2(way[0], -way[2])
    genes[7] += 0.5 * math.atan2(way[1], -way[2])
    return genes


def held_n(trial: Trial, angles: Floats, palm: Floats, way: Floats) -> float:
    """The mean pull that these finger angles hold, over the errors of a reach."""
    return float(np.mean([trial.pull(angles, palm + error, way).held_n for error in FRESH_ERRORS]))


def learn(trial: Trial, generations: int, starts: Sequence[Grasp] = ()) -> Work[tuple[Grasp, ...]]:
    """One for each pull. `starts` are those of a like hold, if there is one."""
    found: list[Grasp] = []
    for number, way in enumerate(WAYS):
        tries = [plain_genes(way)]
        tries += [np.r_[g.synergies, g.knuckles_m, g.angles_rad] for g in (*starts, *found)]
        work = _search(trial, way, tries, generations, seed=number)
        genes = yield from stage(work, number / len(WAYS), (number + 1) / len(WAYS))
        strengths_n = [held_n(trial, grasp_angles(genes[:3]), genes[3:], each) for each in WAYS]
        found.append(Grasp(genes[:3], genes[3:6], genes[6:], np.round(strengths_n)))
    return tuple(found)


def _search(
    trial: Trial, way: Floats, tries: list[Floats], generations: int, seed: int
) -> Work[Floats]:
    plain = plain_genes(way)
    least, most = np.r_[LEAST, plain[3:] - FREEDOM], np.r_[MOST, plain[3:] + FREEDOM]

    def allowed(genes: Floats) -> Floats:
        kept = genes.clip(least, most)
        return np.r_[kept[:3], trial.seated(grasp_angles(kept[:3]), kept[3:])].round(4)

    def cost(genes: Floats) -> float:
        kept, total = allowed(genes), ODDNESS_PRICE * float((((genes - plain) / UNITS) ** 2).sum())
        for error, pull in zip(ERRORS, unit(way + LEANS), strict=True):
            held, clash_m, shift_m = trial.pull(grasp_angles(kept[:3]), kept[3:] + error, pull)
            total += CLASH_PRICE * clash_m + SHIFT_PRICE * shift_m - math.sqrt(held / HARDEST_N)
        return total

    lowest, best = min(((cost(genes), genes) for genes in tries), key=lambda pair: pair[0])
    strategy = cma.Strategy(centroid=best / UNITS, sigma=1.0, lambda_=POPULATION)
    for generation in range(generations):
        with seeded(1000 * seed + generation):
            population = strategy.generate(Genome)
        for genome in population:
            genes = np.array(genome) * UNITS
            genome.fitness.values = (price := cost(genes),)
            if price < lowest:
                lowest, best = price, genes
        strategy.update(population)
        yield (generation + 1) / generations
    return allowed(best)
