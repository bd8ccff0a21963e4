"""The touch recording, which is JSON: reading it, checking it and writing it."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ..errors import FootfallError, brief, did_you_mean
from ..motion.controls import require_number
from ..rigs.arrays import Floats

VERSION = 1
MOST_BYTES, MOST_TOUCHES, MOST_SAMPLES = 20_000_000, 5_000, 4_000
FARTHEST_PX, LATEST_S = 1e7, 1e10  # a clock may count from 1970
FEET, PRESSES = ("left", "right"), ("light", "normal", "firm")


class Calibration(NamedTuple):
    """Of a device and a hand. The two thresholds are the paper's, for an iPad 2."""

    step_px: float = 120.0  # an ordinary step
    light_px: float = 7.0  # a contact of this radius or less is light
    firm_px: float = 15.0  # one whose centre travels back further than this is firm


CALIBRATION_RANGES = {"step_px": (10, 2000), "light_px": (0, 200), "firm_px": (1, 500)}


class Touch(NamedTuple):
    samples: Floats  # (samples, 4) time, x, y and radius, which is 0 where it is not known
    press: str | None = None  # one of PRESSES, in place of what the samples say


class Recording(NamedTuple):
    touches: tuple[Touch, ...]  # in order of touchdown
    first: str = FEET[0]
    calibration: Calibration = Calibration()


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FootfallError(
            f"It is not valid JSON: {error.msg.lower()} at line {error.lineno}, "
            f"column {error.colno}."
        ) from None
    except (ValueError, RecursionError):
        raise FootfallError("It is not JSON that can be read.") from None


def read_recording(table: Any) -> Recording:
    version = table.get("version") if isinstance(table, dict) else None
    if isinstance(version, bool) or not isinstance(version, int | float) or not version >= 1:
        raise FootfallError(
            f'It is not a touch recording, which begins {{"version": {VERSION}, "touches": ['
        )
    if version > VERSION:
        raise FootfallError(
            f"It has format version {brief(version)}, and this Footfall reads up to {VERSION}. "
            "Update Footfall."
        )
    require_keys("The recording", table, ("version", "touches", "first", "calibration"))
    listed = table.get("touches")
    if not isinstance(listed, list):
        raise FootfallError(f'"touches" must be a list, not {brief(listed)}.')
    if len(listed) > MOST_TOUCHES:
        raise FootfallError(
            f"It has {len(listed):,} touches, over the limit of {MOST_TOUCHES:,}. Split it."
        )
    touches: list[Touch] = []
    for number, entry in enumerate(listed, start=1):
        touches.append(read_touch(entry, number, touches[-1] if touches else None))
    first = read_choice("first", table.get("first", FEET[0]), FEET)
    return Recording(tuple(touches), first, read_calibration(table.get("calibration", {})))


def read_touch(entry: Any, number: int, before: Touch | None) -> Touch:
    name = f"Touch {number}"
    require_keys(name, entry, ("samples", "press"))
    rows = entry.get("samples")
    if not isinstance(rows, list) or not rows:
        raise FootfallError(f'{name} needs "samples": a list of [time, x, y, radius].')
    if len(rows) > MOST_SAMPLES:
        raise FootfallError(f"{name} is over the limit of {MOST_SAMPLES:,} samples.")
    samples = np.array([_sample(row, name, i) for i, row in enumerate(rows, start=1)])
    if (back := np.diff(samples[:, 0]) < 0).any():
        raise FootfallError(
            f"{name} goes back in time at sample {back.argmax() + 2}. Times must be in order."
        )
    if before and samples[0, 0] < before.samples[0, 0]:
        raise FootfallError(
            f"{name} begins before the one ahead of it. Touches must be in order of touchdown."
        )
    press = entry.get("press")
    return Touch(samples, None if press is None else read_choice("press", press, PRESSES))


def read_calibration(table: Any) -> Calibration:
    require_keys("The calibration", table, CALIBRATION_RANGES)
    checked = {key: require_number(key, table[key], *CALIBRATION_RANGES[key]) for key in table}
    return Calibration(**checked)


def read_choice(key: str, value: Any, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value.strip().lower() not in choices:
        raise FootfallError(f'"{key}" must be {" or ".join(choices)}, not {brief(value)}.')
    return value.strip().lower()


def require_keys(name: str, table: Any, known: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise FootfallError(f"{name} must be a JSON object, not {brief(table)}.")
    for key in table.keys() - set(known):
        raise FootfallError(f"{name} has an unknown key {brief(key)}.{did_you_mean(key, known)}")


def recording_text(recording: Recording) -> str:
    """One touch to a line."""
    head = {
        "version": VERSION,
        "first": recording.first,
        "calibration": recording.calibration._asdict(),
    }
    lines = (
        json.dumps({"samples": samples.tolist()} | ({"press": press} if press else {}))
        for samples, press in recording.touches
    )
    return json.dumps(head)[:-1] + ', "touches": [\n' + ",\n".join(lines) + "\n]}\n"


def _sample(row: Any, name: str, number: int) -> list[float]:
    if not isinstance(row, list) or len(row) not in (3, 4):
        raise FootfallError(
            f"{name}, sample {number} must be [time, x, y, radius], not {brief(row)}."
        )
    values = [*row[:3], row[3] if row[3:] and row[3] is not None else 0]
    limits = LATEST_S, FARTHEST_PX, FARTHEST_PX, FARTHEST_PX
    for part, value, limit in zip(("time", "x", "y", "radius"), values, limits, strict=True):
        lowest = 0 if part == "radius" else -limit
        is_number = (
            isinstance(value, int | float) and not isinstance(value, bool) and value == value
        )
        if not (is_number and lowest <= value <= limit):
            fault = "is out of range" if is_number else "is not a number"
            raise FootfallError(f"{name}, sample {number}: the {part} {brief(value)} {fault}.")
    return list(map(float, values))
