"""Find few keys for each series, within its tolerance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ..progress import Work, stage
from .fit import slopes_fitted
from .repair import repaired
from .seeds import seeds
from .series import Course, Keys, Series
from .settings import Settings
from .variation import Variation
from .windows import Windows

# Curves are searched together up to this many sites: enough to hide Python's overhead, and few
# enough for the processor's cache and for a prompt answer to Esc.
BATCH_SITES = 25_000
SEEDING = 0.1  # of the time


def search(
    series: Sequence[Series], settings: Settings, start: Sequence[Keys] | None = None
) -> Work[list[Keys]]:
    """The keys of each series. `start` is an earlier result to mend and go on from."""
    random = np.random.default_rng(settings.seed % 2**64)
    done = np.cumsum([0, *(len(one.sites) for one in series)])
    found: list[Keys] = []
    for batch in batches(series):
        course = Course(series[batch])
        population = (
            seeds(course, settings.effort.allowances)
            if start is None
            else iter([repaired(course, course.join(start[batch]))])
        )
        work = _best(population, Variation(course, random), settings)
        keys = yield from stage(work, *done[[batch.start, batch.stop]] / done[-1])
        found += course.split(keys)
    return found


def through_sites(series: Series) -> Keys:
    """A key on every site at the series' own value, with the slopes that follow it best."""
    course = Course([series])
    return slopes_fitted(course, Windows(course.dense, np.array([len(series.sites)]))).keys


def batches(series: Sequence[Series]) -> Iterator[slice]:
    first = sites = 0
    for after, one in enumerate(series, 1):
        sites += len(one.sites)
        if sites >= BATCH_SITES or after == len(series):
            yield slice(first, after)
            first, sites = after, 0


def _best(seeding: Iterator[Keys], variation: Variation, settings: Settings) -> Work[Keys]:
    from .evolution import evolve  # DEAP loads only when there is something to search

    population = []
    for keys in seeding:
        population.append(keys)
        yield SEEDING * len(population) / len(settings.effort.allowances)
    best, stalled, generations = population[0], 0, settings.effort.generations
    for generation, keys in enumerate(islice(evolve(population, variation, settings), generations)):
        best, stalled = keys, 0 if len(keys.sites) < len(best.sites) else stalled + 1
        if stalled == settings.effort.patience:
            break
        yield SEEDING + (1 - SEEDING) * (generation + 1) / generations
    return best
