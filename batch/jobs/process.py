"""Watch one task's child process by polling, and start it again if it dies or hangs."""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from ..runtime import blender_program, is_extension
from . import task as files
from .task import DELIVERED, FOLDER_VARIABLE, PACKAGE, Outcome, Patience, Task

POLL_S = 0.02
LOG_TAIL_BYTES = 2_000


class Child:
    def __init__(self, task: Task, patience: Patience) -> None:
        self._task, self._patience = task, patience
        self._setbacks: list[str] = []
        self._in_vain = 0
        self._start()

    def poll(self) -> Outcome | None:
        """None while it is at work."""
        outcome = self._attempt()
        if outcome is None:
            return None
        delivered = DELIVERED in (self._folder / files.PULSE).read_bytes()
        if outcome.error or not self._task.prepares:
            self.close()
        self._in_vain = 1 if delivered else self._in_vain + 1
        if not outcome.error or outcome.is_bad_input or self._in_vain > self._patience.retries:
            return replace(outcome, setbacks=tuple(self._setbacks))
        self._setbacks.append(outcome.error)
        self._start()
        return None

    def take_on(self, task: Task) -> bool:
        """After its outcome. If it cannot, it is closed."""
        if self._process.poll() is not None or task.prepares:
            self.close()
            return False
        self._task, self._setbacks, self._in_vain = task, [], 0
        (self._folder / files.OUTCOME).unlink()
        self._hand_over()
        assert self._process.stdin
        with suppress(OSError):  # if it has just died, the next poll starts another
            self._process.stdin.write(files.ALIVE)
        return True

    def close(self) -> None:
        with self._process:
            self._process.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self) -> None:
        folder = self._folder = Path(tempfile.mkdtemp(prefix="footfall-"))
        self._hand_over()
        # Its own temporary files then go with the folder, however it ends.
        variables = dict.fromkeys((FOLDER_VARIABLE, "TMPDIR", "TEMP", "TMP"), str(folder))
        with (folder / files.LOG).open("wb") as log:
            self._process = subprocess.Popen(
                _command(),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | variables,
            )

    def _hand_over(self) -> None:
        (self._folder / files.TASK).write_bytes(pickle.dumps((os.getpid(), self._task)))
        (self._folder / files.PULSE).write_bytes(b"")
        self._pulses, self._heard_at = 0, time.monotonic()

    def _attempt(self) -> Outcome | None:
        status, now = self._process.poll(), time.monotonic()
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # not there, or not whole yet
            outcome: Outcome = pickle.loads((self._folder / files.OUTCOME).read_bytes())
            return outcome
        if status is not None:
            return Outcome(error=f"Blender {_ending(status)}.{self._last_words()}")
        if (pulses := (self._folder / files.PULSE).stat().st_size) != self._pulses:
            self._pulses, self._heard_at = pulses, now
        if now - self._heard_at < self._patience.timeout_s:
            return None
        return Outcome(
            error=f"Blender made no progress in {self._patience.timeout_s:g} s, and was stopped. "
            "If one frame takes that long, raise --timeout."
        )

    def _last_words(self) -> str:
        with (self._folder / files.LOG).open("rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES, 0))
            lines = log.read().decode(errors="replace").strip().splitlines()
        return f" Its last line was: {lines[-1].strip()}" if lines else ""


def run_task(task: Task, patience: Patience) -> Outcome:
    """Wait for the outcome. This is all that a Dask worker does."""
    with closing(Child(task, patience)) as child:
        while (outcome := child.poll()) is None:
            time.sleep(POLL_S)
        return outcome


def _command() -> list[str]:
    """Nothing of a user's is on it: the task travels in a file."""
    start = f"import importlib; importlib.import_module({PACKAGE + '.batch.jobs.child'!r}).main()"
    if program := blender_program():
        enabled = ["--addons", PACKAGE] * is_extension()
        return [program, "--background", "--disable-autoexec", *enabled, "--python-expr", start]
    # -P keeps a stray script in the working folder from being imported as a library.
    return [sys.executable, "-P", "-c", "import bpy; " * is_extension() + start]


def _ending(status: int) -> str:
    if status < 0 and -status in set(signal.Signals):
        return f"died of {signal.Signals(-status).name}"
    return f"stopped with status {status}"
