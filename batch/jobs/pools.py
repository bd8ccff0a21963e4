"""Where tasks run, and the loop that sees jobs through them. It polls, and has no threads."""

from __future__ import annotations

import heapq
import signal
import threading
import time
from argparse import Namespace
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Protocol

from .process import POLL_S, Child
from .task import Outcome, Patience, Task

# A job yields the tasks that can run at once, and is sent their outcomes in the same order.
Job = Generator[Sequence[Task], Sequence[Outcome], None]
Ticket = tuple[int, int]  # a job's index, and a task's within what it yielded


class Pool(Protocol):
    def shares(self, frames: int) -> int:
        """Into how many tasks to cut this many frames."""

    def submit(self, ticket: Ticket, task: Task, rank: int) -> None:
        """The lowest rank goes first."""

    def finished(self) -> list[tuple[Ticket, Outcome]]: ...

    def close(self) -> None: ...


class Processes:
    """Up to so many children on this machine."""

    def __init__(self, count: int, patience: Patience) -> None:
        self._count, self._patience = count, patience
        self._waiting: list[tuple[int, Ticket, Task]] = []
        self._running: dict[Ticket, Child] = {}
        self._spare: list[Child] = []  # those that finished on the last poll

    def shares(self, frames: int) -> int:
        return min(self._count, frames)

    def submit(self, ticket: Ticket, task: Task, rank: int) -> None:
        heapq.heappush(self._waiting, (rank, ticket, task))

    def finished(self) -> list[tuple[Ticket, Outcome]]:
        while self._waiting and len(self._running) < self._count:
            _, ticket, task = heapq.heappop(self._waiting)
            spare = self._spare.pop() if self._spare else None
            is_taken = spare and spare.take_on(task)
            self._running[ticket] = spare if spare and is_taken else Child(task, self._patience)
        while self._spare:
            self._spare.pop().close()
        done = [(t, outcome) for t, child in self._running.items() if (outcome := child.poll())]
        self._spare = [self._running.pop(ticket) for ticket, _ in done]
        return done

    def close(self) -> None:
        for child in (*self._running.values(), *self._spare):
            child.close()


@contextmanager
def open_pool(arguments: Namespace) -> Iterator[Pool]:
    patience = Patience(arguments.retries, arguments.timeout)
    pool: Pool
    if arguments.scheduler is None:
        pool = Processes(arguments.jobs or 1, patience)
    else:
        from .cluster import Cluster

        pool = Cluster(arguments.scheduler, patience)
    with closing(pool), _interruptible():
        yield pool


@contextmanager
def _interruptible() -> Iterator[None]:
    """The Blender program keeps Ctrl+C to itself, and would retry the children that it stopped."""
    before = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is threading.main_thread() and before != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        if before is not None and signal.getsignal(signal.SIGINT) != before:
            signal.signal(signal.SIGINT, before)


def see_through(pool: Pool, jobs: Sequence[Job]) -> Iterator[None]:
    """Yields while it waits. Every job takes its first step before any takes its second."""
    awaited: dict[int, list[Outcome | None]] = {}

    def advance(index: int, outcomes: Sequence[Outcome] | None) -> None:
        try:
            tasks = next(jobs[index]) if outcomes is None else jobs[index].send(outcomes)
        except StopIteration:
            awaited.pop(index, None)
            return
        awaited[index] = [None] * len(tasks)
        for place, task in enumerate(tasks):
            pool.submit((index, place), task, index + len(jobs) * (outcomes is not None))
        if not tasks:
            advance(index, [])

    for index in range(len(jobs)):
        advance(index, None)
    while awaited:
        done = pool.finished()
        for (index, place), outcome in done:
            awaited[index][place] = outcome
            if all(awaited[index]):
                advance(index, list(filter(None, awaited[index])))
        yield
        if not done:
            time.sleep(2 * POLL_S)
