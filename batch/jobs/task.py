"""A piece of work for a child process, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

PACKAGE = __name__.rsplit(".", 3)[0]  # `footfall`, or its name as an extension
FOLDER_VARIABLE = "FOOTFALL_TASK"
# The files in that folder. A child adds a byte to its pulse whenever it gets on.
TASK, OUTCOME, PULSE, LOG = "task", "outcome", "pulse", "log"
ALIVE, DELIVERED = b".", b"+"


@dataclass(frozen=True)
class Task:
    """The function is named and not imported, so that only the child loads bpy."""

    module: str  # within `batch`
    function: str
    arguments: tuple[Any, ...]
    prepares: bool = False  # its process may go on to a task that does not, which saves a start


@dataclass(frozen=True)
class Patience:
    retries: int  # in a row, with no output delivered between them
    timeout_s: float  # with no pulse


@dataclass(frozen=True)
class Outcome:
    result: Any = None
    error: str | None = None
    is_bad_input: bool = False
    setbacks: tuple[str, ...] = ()  # why each retry was needed
