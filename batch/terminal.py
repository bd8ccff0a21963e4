"""Keep the terminal readable: results on standard output, progress on standard error."""

from __future__ import annotations

import ctypes
import os
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

BAR_WIDTH = 30
PATIENCE_S = 2.0  # work that is over sooner shows no bar


@contextmanager
def blender_silenced() -> Iterator[None]:
    """Drop what Blender and its exporters print to standard output, from C as well as Python."""
    _flush()
    saved = os.dup(1)
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            _flush()
            os.dup2(saved, 1)
            os.close(saved)


def _flush() -> None:
    sys.stdout.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


def warn(message: str) -> None:
    start = "\r\x1b[K" if sys.stderr.isatty() else ""  # a progress bar may be on the line
    print(f"{start}footfall: warning: {message}", file=sys.stderr)


def with_progress(label: str, steps: Generator[float, None, Result]) -> Result:
    """Run a job to its end. A terminal gets a bar that moves; a log gets a line every tenth."""
    started, shown, live = time.monotonic(), None, sys.stderr.isatty()

    def show(fraction: float, note: str) -> None:
        bar = ("#" * round(fraction * BAR_WIDTH)).ljust(BAR_WIDTH, ".")
        line = f"{label} [{bar}] {fraction:4.0%}  {note:<12}"
        print(f"\r{line}" if live else line.rstrip(), end="" if live else "\n", file=sys.stderr)

    try:
        with closing(steps):
            while True:
                fraction, elapsed = next(steps), time.monotonic() - started
                mark = int(fraction * (100 if live else 10))
                if elapsed > PATIENCE_S and 0.02 < fraction < 1 and mark != shown:
                    shown = mark
                    show(fraction, f"{elapsed * (1 / fraction - 1):.0f} s left")
    except StopIteration as end:
        if shown is not None:
            show(1.0, f"in {time.monotonic() - started:.0f} s")
        result: Result = end.value
        return result
    finally:
        if live and shown is not None:
            print(file=sys.stderr)
