"""Points, keyed values and jumps as typed, for the command line and the operators' text fields."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import TypeVar

from ..errors import FootfallError

Value = TypeVar("Value")
Point = tuple[float, ...]


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise FootfallError(f"'{text}' is not a number like 1.5.") from None


def keyed(text: str, read: Callable[[str], Value], example: str) -> Value | dict[int, Value]:
    """One value, or FRAME=VALUE pairs with commas between."""
    if "=" not in text:
        return read(text.strip())
    keys: dict[int, Value] = {}
    for pair in filter(str.strip, re.split("[,;]", text)):
        found = re.fullmatch(r"\s*([-+]?\d{1,9})\s*=([^=]+)", pair)
        if not found:
            raise FootfallError(f"'{pair.strip()}' in '{text}' is not FRAME=VALUE, as {example}.")
        if int(found[1]) in keys:
            raise FootfallError(f"'{text}' has two keys on frame {int(found[1])}. Keep one.")
        keys[int(found[1])] = read(found[2].strip())
    return keys


def is_points(text: str) -> bool:
    """Whether the text sets out to be coordinates, and not a name."""
    return "," in text and bool(re.match(r"[\s\[(]*[-+.\d]", text))


def points(text: str) -> list[Point]:
    return list(map(_point, _words(text)))


def point(text: str) -> Point:
    found = points(text)
    if [len(place) for place in found] != [3]:
        raise FootfallError(f"'{text}' is not one point like 4,-12,1.5.")
    return found[0]


def jumps(text: str) -> list[int | Point]:
    """Frames and points, with spaces between."""
    return [_point(word) if "," in word else _frame(word) for word in _words(text)]


def _words(text: str) -> list[str]:
    # A list pasted from Python reads the same as one typed with spaces.
    bare = re.sub(r"[\])]\s*,|[\[\]();]", " ", text)
    return re.sub(r"\s*,\s*", ",", bare).split()


def _point(word: str) -> Point:
    try:
        place = tuple(map(float, word.split(",")))
    except ValueError:
        place = ()
    if len(place) not in (2, 3) or not all(map(math.isfinite, place)):
        raise FootfallError(
            f"'{word}' is not a point like 4,-12 or 4,-12,1.5. Put spaces between points."
        )
    return place


def _frame(word: str) -> int:
    if not re.fullmatch(r"[-+]?\d{1,9}", word):
        raise FootfallError(f"'{word}' is neither a frame like 60 nor a point like 4,-12.")
    return int(word)
