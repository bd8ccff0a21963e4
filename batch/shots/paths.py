"""File paths in a shot, as they are typed on any system."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from ...errors import FootfallError, did_you_mean

_PATH_VALUE = re.compile(
    r"""((?:^|[{,.])[ \t]*["']?(?:scene|(?:tasks[-_])?file|preset|output)["']?"""
    r"""[ \t]*=[ \t]*")([^"\n]*)""",
    re.IGNORECASE | re.MULTILINE,
)
_SEPARATOR = re.compile(r"\\\\|\\(?!u[0-9a-fA-F]{4}|U00[0-9a-fA-F]{6})")


def with_forward_slashes(text: str) -> str:
    r"""Before parsing: TOML would refuse "out\lion", and silently read a tab in "out\trot"."""
    return _PATH_VALUE.sub(lambda found: found[1] + _SEPARATOR.sub("/", found[2]), text)


def folded(name: str) -> str:
    """Alike for names that Windows or macOS would take for one."""
    return unicodedata.normalize("NFC", name).casefold()


def placed(folder: Path, text: str, suffixes: Collection[str]) -> Path:
    text = unicodedata.normalize("NFC", text.strip().replace("\\", "/"))
    if os.name != "nt" and re.match("[A-Za-z]:/|//", text):
        raise FootfallError(
            f"'{text}' is not a path on this system. Give it relative to the shot file."
        )
    if Path(text).suffix.lower() not in suffixes:
        raise FootfallError(f"'{text}' must end in {' or '.join(suffixes)}.")
    return folder / os.path.expanduser(text)  # noqa: PTH111 - pathlib's raises for "~old.blend"


def existing(path: Path) -> Path:
    """The file itself, or else the only one whose path differs in letter case or accents' form."""
    found = Path(path.anchor)
    try:
        for part in path.parts[1:]:
            found = found / part if (found / part).exists() else _alike(found, part)
        if not found.is_file():
            raise FootfallError(f"'{found}' is not a file.")
    except OSError as error:
        raise FootfallError(f"Cannot read '{path}': {error.strerror}.") from None
    return found.resolve()


def _alike(folder: Path, part: str) -> Path:
    names = sorted(entry.name for entry in folder.iterdir())
    alike = [name for name in names if folded(name) == folded(part)]
    if len(alike) > 1:
        raise FootfallError(f"'{part}' could be {' or '.join(alike)}. Type it exactly.")
    if not alike:
        hint = did_you_mean(part, names) or " Paths are relative to the shot file."
        raise FootfallError(f"There is no '{part}' in '{folder}'.{hint}")
    return folder / alike[0]
