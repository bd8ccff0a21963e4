"""Readers for a shot's values. Each takes the key's name and what was typed, and tidies it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any

from ...errors import FootfallError, brief, did_you_mean
from ...motion.controls import require_number, require_whole
from ...scene.frames import LAST_FRAME, require_range

Reader = Callable[[str, Any], Any]
MOST_LETTERS = 1_000
FURTHEST = 1e9


def word(text: str) -> str:
    """Keys and choices are the same in any case, and with spaces or hyphens for underscores."""
    return re.sub(r"[-\s]+", "_", text.strip().lower())


def wrong(key: str, value: object, wanted: str) -> FootfallError:
    return FootfallError(f"{key} must be {wanted}, not {brief(value)}.")


def _unquoted(key: str, value: object, wanted: str) -> None:
    if isinstance(value, str | list | dict):
        hint = " Leave out the quotes." * bool(re.fullmatch(r"[-+]?[\d.]+|true|false", str(value)))
        raise FootfallError(f"{wrong(key, value, wanted)}{hint}")


def number(low: float, high: float) -> Reader:
    def read(key: str, value: Any) -> float:
        _unquoted(key, value, f"a number from {low:g} to {high:g}")
        return require_number(key, value, low, high)

    return read


def whole(low: int, high: int) -> Reader:
    def read(key: str, value: Any) -> int:
        _unquoted(key, value, f"a whole number from {low:,} to {high:,}")
        return require_whole(key, value, low, high)

    return read


def flag(key: str, value: Any) -> bool:
    _unquoted(key, value, "true or false")
    if not isinstance(value, bool):
        raise wrong(key, value, "true or false")
    return value


def text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise wrong(key, value, "some text in quotes")
    if len(value) > MOST_LETTERS:
        raise FootfallError(f"{key} is over the limit of {MOST_LETTERS:,} letters. Shorten it.")
    if any(unicodedata.category(letter) == "Cc" for letter in value):
        raise FootfallError(
            f"{key} has a control character in {brief(value)}. "
            "To keep a backslash, use single quotes."
        )
    return value


def choice(known: Collection[str]) -> Reader:
    def read(key: str, value: Any) -> str:
        chosen = {word(name): name for name in known}.get(word(str(value)))
        if not isinstance(value, str) or chosen is None:
            raise FootfallError(
                f"{key} cannot be {brief(value)}.{did_you_mean(str(value)[:40], known)} "
                f"Choose from: {', '.join(known)}."
            )
        return chosen

    return read


def rate(key: str, value: Any) -> float:
    if isinstance(value, str) and re.fullmatch(r"\d{1,9}/[1-9]\d{0,8}", value):
        value = float(Fraction(value))
    return number(1, 1000)(key, value)


def several(read: Reader, example: str, counts: Collection[int] = ()) -> Reader:
    def read_each(key: str, value: Any) -> list[Any]:
        if not isinstance(value, list) or (counts and len(value) not in counts):
            raise wrong(key, value, f"like {example}")
        return [read(f"Item {place} of {key}", item) for place, item in enumerate(value, 1)]

    return read_each


def point(*counts: int) -> Reader:
    return several(
        number(-FURTHEST, FURTHEST), "[4, -12]" if 2 in counts else "[4, -12, 1.5]", counts
    )


def span(least: int) -> Reader:
    def read(key: str, value: Any) -> tuple[int, int]:
        frames = several(whole(least, 2**63), "[1, 96]", [2])(key, value)
        try:
            return require_range(frames)
        except FootfallError as error:
            raise FootfallError(f"{key}: {error}") from None

    return read


def either(kind: type, read: Reader, otherwise: Reader) -> Reader:
    return lambda key, value: (read if isinstance(value, kind) else otherwise)(key, value)


def numbered(read: Reader, noun: str, example: str) -> Reader:
    """A table whose keys are numbers, which TOML gives as text."""

    def read_each(key: str, value: Any) -> dict[float, Any]:
        if not (isinstance(value, dict) and value):
            raise wrong(key, value, f"like {example}")
        found: dict[float, Any] = {}
        for typed, item in value.items():
            if not re.fullmatch(r"[-+]?\d{1,7}(\.\d{1,9})?", typed) or isinstance(item, dict):
                raise FootfallError(
                    f"{key} needs a {noun} before each value, as in {example}, and has "
                    f"{brief(typed)}. Put a number with a decimal point in quotes."
                )
            at = float(typed) if float(typed) % 1 else int(float(typed))
            if at in found or abs(at) > LAST_FRAME:
                raise FootfallError(f"{key} has {noun} {typed} twice, or out of range. Remove it.")
            found[at] = read(f"{key} at {noun} {typed}", item)
        return dict(sorted(found.items()))

    return read_each


def keyable(read: Reader, example: str = "{ 1 = 0, 24 = 1.5 }") -> Reader:
    return either(dict, numbered(read, "frame", example), read)


def keys_of(table: Mapping[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for typed, value in table.items():
        if word(typed) in found:
            raise FootfallError(f"{brief(typed)} is given twice. Keep one.")
        found[word(typed)] = value
    return found


def table(readers: Mapping[str, Reader], elsewhere: Mapping[str, str] | None = None) -> Reader:
    """`elsewhere` says where each key of the other tables belongs."""

    def read(name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise wrong(name, value, "a table of settings")
        found = {}
        try:
            for key, item in keys_of(value).items():
                if key not in readers:
                    raise _unknown(key, readers, elsewhere or {})
                found[key] = readers[key](key, item)
        except FootfallError as error:
            raise FootfallError(f"{name}: {error}" if name else error) from None
        return found

    return read


def _unknown(key: str, known: Collection[str], elsewhere: Mapping[str, str]) -> FootfallError:
    if key in elsewhere:
        return FootfallError(f"'{key}' does not belong here. Put it {elsewhere[key]}.")
    hint = did_you_mean(key[:40], known) or f" Choose from: {', '.join(known)}."
    return FootfallError(f"There is no key {brief(key)}.{hint}")
