"""Readers for the command line's values."""

from __future__ import annotations

import argparse
import glob
import math
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..cpg.gaits import GAIT_NUMBERS, LEADS
from ..errors import FootfallError
from ..ga.settings import WORLD_ERRORS_M
from . import notation

# An option whose value may be left out takes the next word for it, whatever that word is.
PUT_LAST = " If it is the input, put it before this option."


def expanded(files: Iterable[Path]) -> list[Path]:
    """Each file once. Windows' shells leave a wildcard to the program."""
    found: dict[Path, Path] = {}
    for file in files:
        matches = [] if file.exists() else sorted(glob.glob(str(file)))  # noqa: PTH207
        for match in map(Path, matches or [str(file)]):
            found.setdefault(match.resolve(), match)
    return list(found.values())


def whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (re.fullmatch("[0-9]{1,9}", text) and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {low} to {high}")
        return int(text)

    return parse


def path(suffixes: tuple[str, ...], hint: str = "") -> Callable[[str], Path]:
    def parse(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            kinds = "one of: " * (len(suffixes) > 1) + " ".join(suffixes)
            raise argparse.ArgumentTypeError(f"'{text}' must end in {kinds}{hint and '.'}{hint}")
        return Path(text)

    return parse


def number(low: float, high: float, hint: str = "") -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value, more = float(text), ""
        except ValueError:
            value, more = math.nan, hint
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(
                f"'{text}' is not a number from {low:g} to {high:g}.{more}"
            )
        return value

    return parse


def millimetres(hint: str = "") -> Callable[[str], float]:
    """Typed in millimetres, and given in metres."""
    low, high = (round(1000 * metres, 6) for metres in WORLD_ERRORS_M)
    return lambda text: number(low, high, hint)(text) / 1000


def reported(read: Callable[[str], Any]) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return read(text)
        except FootfallError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse


def keyed(read: Callable[[str], Any], example: str) -> Callable[[str], Any]:
    return reported(lambda text: notation.keyed(text, read, example))


def lead(text: str) -> str:
    if text.lower() not in LEADS:
        raise FootfallError(f"'{text}' is not a lead. Choose {' or '.join(LEADS)}.")
    return text.lower()


def gait(text: str) -> str:
    return re.sub("[- ]", "_", text.lower())


def gait_speeds(text: str) -> dict[str, float | None]:
    pairs = [item.strip().partition("=") for item in text.split(",")]
    if not all(gait(name) in GAIT_NUMBERS for name, _, _ in pairs):
        raise argparse.ArgumentTypeError(f"'{text}' is not like walk,trot=3.5,gallop.{PUT_LAST}")
    return {gait(name): number(0, 1e6)(speed) if has else None for name, has, speed in pairs}


def fps(text: str) -> Fraction:
    try:
        rate = Fraction(text)
    except (ValueError, ZeroDivisionError):
        rate = Fraction(0)
    if not 1 <= rate <= 1000:
        raise argparse.ArgumentTypeError(f"'{text}' is not a frame rate from 1 to 1000")
    return rate


def size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,4})x(\d{1,4})", text.lower())
    if not found or not all(16 <= int(side) <= 4096 for side in found.groups()):
        raise argparse.ArgumentTypeError(f"'{text}' is not a size like 960x540, from 16 to 4096")
    return int(found[1]), int(found[2])


def offsets(text: str) -> dict[str, float]:
    try:
        pairs = [pair.split("=") for pair in text.split(",")]
        return {leg.strip().upper(): float(offset) for leg, offset in pairs}
    except ValueError:
        message = f"'{text}' is not like LH=0,LF=0.25,RH=0.5,RF=0.75"
        raise argparse.ArgumentTypeError(message) from None
