"""Write a file so that it appears whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import FootfallError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block ends well.

    It is in the same folder, so the move is atomic and a .blend's relative paths stay right.
    """
    partial = path.resolve().with_name(f".footfall-{os.getpid()}{path.suffix.lower()}")
    try:
        if path.is_dir():
            raise FootfallError(f"'{path}' is a folder. Name a file to write.")
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()  # find out before the work, not after, that the folder is read-only
        partial.unlink()
    except OSError as error:
        raise FootfallError(f"Cannot write '{path}': {error.strerror}.") from None
    try:
        yield partial
        partial.replace(path.resolve())
    finally:
        partial.unlink(missing_ok=True)
