"""Tasks on a `dask.distributed` cluster, which moves those of a dead worker to another."""

from __future__ import annotations

import logging
import math
import time
import uuid
from typing import TYPE_CHECKING, Any

from ...errors import FootfallError
from ..runtime import blender_program, is_extension
from ..terminal import warn
from .process import run_task
from .task import Outcome, Patience, Task

if TYPE_CHECKING:
    from .pools import Ticket

CONNECT_S, CENSUS_S = 10.0, 5.0
# Short tasks even out fast and slow machines, but each has to start Blender and open the file.
TASKS_A_SLOT, FRAMES_A_TASK = 2, (4, 50)


class Cluster:
    def __init__(self, address: str, patience: Patience) -> None:
        self._address, self._patience = address, patience
        self._client = _connect(address)
        self._futures: dict[Ticket, Any] = {}
        self._counted_at = self._manned_at = time.monotonic()
        self._warned = False

    def shares(self, frames: int) -> int:
        fewest, most = FRAMES_A_TASK
        wanted = min(TASKS_A_SLOT * self._slots(), frames // fewest)
        return max(wanted, math.ceil(frames / most))

    def submit(self, ticket: Ticket, task: Task, rank: int) -> None:
        key = f"{task.function}-{uuid.uuid4().hex}"
        try:
            future = self._client.submit(run_task, task, self._patience, key=key, priority=-rank)
        except Exception as error:
            raise self._lost(error) from None
        self._futures[ticket] = future

    def finished(self) -> list[tuple[Ticket, Outcome]]:
        self._require_workers()
        ready = [(ticket, future) for ticket, future in self._futures.items() if future.done()]
        done = [(ticket, outcome) for ticket, future in ready if (outcome := _outcome(future))]
        for ticket, _ in done:
            del self._futures[ticket]
        return done

    def close(self) -> None:
        self._client.close()

    def _slots(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except Exception as error:
            raise self._lost(error) from None

    def _lost(self, error: Exception) -> RuntimeError:
        return RuntimeError(
            f"The scheduler at {self._address} is gone ({type(error).__name__}). "
            "What was finished is kept: start it, and run this again."
        )

    def _require_workers(self) -> None:
        now = time.monotonic()
        if now - self._counted_at < min(CENSUS_S, self._patience.timeout_s):
            return
        self._counted_at = now
        if self._slots():
            self._manned_at, self._warned = now, False
        elif now - self._manned_at > self._patience.timeout_s:
            raise RuntimeError(
                f"The scheduler at {self._address} has had no workers for "
                f"{self._patience.timeout_s:g} s. Start some, and run this again."
            )
        elif not self._warned:
            self._warned = True
            warn(f"The scheduler at {self._address} has no workers. Waiting for one.")


def _connect(address: str) -> Any:
    if is_extension() or blender_program():
        raise FootfallError(
            "--scheduler needs Dask, which the extension does not include. Install Footfall with "
            'pip and its "farm" extra, and run that; or use --jobs on this machine.'
        )
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise FootfallError(
            '--scheduler needs Dask. In Footfall\'s checkout, run: pip install ".[farm]"'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs what it also raises
    try:
        if not address.strip():  # for which Dask would start a cluster of its own
            raise ValueError("no address")
        return Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise FootfallError(
            f"There is no Dask scheduler at '{address}': {error}. Give the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786."
        ) from None


def _outcome(future: Any) -> Outcome | None:
    from distributed import KilledWorker

    try:
        outcome: Outcome = future.result(timeout=1)
    except TimeoutError:  # its worker has died with the result, and Dask is running it again
        return None
    except KilledWorker:
        return Outcome(error="Each Dask worker that took this task died.")
    except Exception as error:
        return Outcome(
            error=f"Dask could not run the task ({type(error).__name__}: {error}). The scheduler "
            "and each worker need this same Footfall and Python."
        )
    return outcome
