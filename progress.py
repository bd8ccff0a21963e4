"""Long work is a generator that yields how far it has come, from 0 to 1."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

Result = TypeVar("Result")
Work = Generator[float, None, Result]


def stage(work: Work[Result], start: float, end: float) -> Work[Result]:
    """`work` as the part of a larger job that runs from `start` to `end`."""
    return relayed(work, lambda fraction: start + (end - start) * fraction)


def relayed(work: Work[Result], step: Callable[[float], float]) -> Work[Result]:
    """`work`, with each fraction passed through `step`."""
    with closing(work):
        while True:
            try:
                fraction = next(work)
            except StopIteration as done:
                result: Result = done.value
                return result
            yield step(fraction)


def finish(work: Work[Result]) -> Result:
    """Run the work to its end, and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as done:
            result: Result = done.value
            return result
