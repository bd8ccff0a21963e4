"""What DEAP's CMA-ES needs from a search. Importing this imports DEAP."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from deap import base

from ..rigs.arrays import Floats


class Fitness(base.Fitness):  # type: ignore[misc]
    weights = (-1.0,)


class Genome(list[float]):
    def __init__(self, genes: Floats) -> None:
        super().__init__(genes)
        self.fitness = Fitness()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """DEAP's CMA-ES draws from numpy's global generator, which belongs to whoever else uses it."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
