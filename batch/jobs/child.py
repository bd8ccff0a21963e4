"""The child process: carry out a task with bpy, and leave its outcome in the task's folder."""

from __future__ import annotations

import ctypes
import importlib
import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn, TypeVar

from ...errors import FootfallError
from ...progress import Work, finish, relayed
from ..runtime import import_bpy
from .task import ALIVE, DELIVERED, FOLDER_VARIABLE, OUTCOME, PACKAGE, PULSE, TASK, Outcome

Result = TypeVar("Result")
_PR_SET_PDEATHSIG = 1

_folder: Path | None = None
_parent = 0


def main() -> NoReturn:
    global _folder, _parent
    _folder = Path(os.environ[FOLDER_VARIABLE])
    if sys.platform == "linux":  # or a killed run would go on rendering behind the next one
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    while True:
        _parent, task = pickle.loads((_folder / TASK).read_bytes())
        try:
            pulse()
            import_bpy()
            module = importlib.import_module(f"{PACKAGE}.batch.{task.module}")
            _report(Outcome(getattr(module, task.function)(*task.arguments)))
        except Exception as error:
            abort(error)
        if not (task.prepares and os.read(0, 1)):  # a byte says that there is a next task
            _leave()


def pulse(*, delivered: bool = False) -> None:
    """Tell the parent that the work goes on, and stop if there is no parent left to tell."""
    if _folder is None:
        return
    # On Windows, a virtual environment's launcher stands between the two.
    if os.name == "posix" and os.getppid() != _parent:
        os._exit(1)
    with (_folder / PULSE).open("ab") as file:
        file.write(DELIVERED if delivered else ALIVE)


def pulsed(work: Work[Result]) -> Work[Result]:
    def step(fraction: float) -> float:
        pulse()
        return fraction

    return relayed(work, step)


def pulsing(work: Work[Result]) -> Result:
    return finish(pulsed(work))


def abort(error: Exception) -> NoReturn:
    """Also for Blender's handlers, whose exceptions would not stop a render."""
    if isinstance(error, FootfallError | OSError | RuntimeError):
        message = str(error).removeprefix("Error: ").strip()
    else:
        message = "".join(traceback.format_exception(error, limit=-3)).strip()
    _report(Outcome(error=message, is_bad_input=isinstance(error, FootfallError)))
    _leave()


def _report(outcome: Outcome) -> None:
    assert _folder
    (_folder / OUTCOME).write_bytes(pickle.dumps(outcome))


def _leave() -> NoReturn:
    os._exit(0)  # Blender's own teardown is slow after a large scene, and can hang in 4.5
