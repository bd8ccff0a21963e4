"""What Footfall tells its user: an error stops the work, a notice comes with the result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class FootfallError(Exception):
    """Bad input. The message names the thing and the way out, and nothing has been changed."""


@dataclass(frozen=True)
class Notice:
    """A warning or a problem. `frame` is None where it concerns the whole clip."""

    code: str
    frame: float | None
    message: str


def did_you_mean(wanted: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no name is close."""
    names = {name.lower(): name for name in known}
    closest = get_close_matches(wanted.lower(), list(names), n=1)
    return f" Did you mean '{names[closest[0]]}'?" if closest else ""


def listed(names: Iterable[str], most: int) -> str:
    """The first so many, and a count of the rest."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def brief(value: object) -> str:
    """A value's repr, short enough for a message."""
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else f"{text[:57]}..."
