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


def _clear_line() -> None:
    if sys.stderr.isatty():  # a progress bar may be on it
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def say(message: str) -> None:
    _clear_line()
    print(message, flush=True)


def complain(message: str) -> None:
    _clear_line()
    print(f"footfall: {message}", file=sys.stderr)


def warn(message: str) -> None:
    complain(f"warning: {message}")


def shown(path: Path) -> Path:
    """From the working folder, if it is within that."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def with_progress(label: str, steps: Generator[float, None, Result]) -> Result:
    """Run a job to its end. A terminal gets a bar that moves; a log gets a line every tenth."""
    started, drawn, live = time.monotonic(), None, sys.stderr.isatty()
    start = 0.0, 0.0

    def show(fraction: float, note: str) -> None:
        bar = ("#" * round(fraction * BAR_WIDTH)).ljust(BAR_WIDTH, ".")
        line = f"{label} [{bar}] {fraction:4.0%}  {note:<17}"
        print(f"\r{line}" if live else line.rstrip(), end="" if live else "\n", file=sys.stderr)

    try:
        with closing(steps):
            while True:
                fraction, elapsed = next(steps), time.monotonic() - started
                if (
                    fraction and not start[0]
                ):  # what comes before any progress says nothing of its rate
                    start = fraction, elapsed
                mark = (int(100 * fraction), int(elapsed)) if live else int(10 * fraction)
                gained, spent = fraction - start[0], elapsed - start[1]
                is_telling = gained > 0.02 or (gained > 0 and spent > 15 * PATIENCE_S)
                if elapsed > PATIENCE_S and is_telling and fraction < 1 and mark != drawn:
                    drawn = mark
                    show(fraction, f"{duration(spent * (1 - fraction) / gained)} left")
    except StopIteration as end:
        if drawn is not None:
            show(1.0, f"in {duration(time.monotonic() - started)}")
        result: Result = end.value
        return result
    finally:
        if live and drawn is not None:
            print(file=sys.stderr)
