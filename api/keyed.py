"""Arguments that are one value, or a value by frame."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from ..curves.keyed import Keyed
from ..errors import FootfallError
from ..motion.controls import require_number
from ..scene.frames import LAST_FRAME, MAX_FRAMES
from ..scene.guide_reading import Setting

Value = TypeVar("Value")


def require_frame(name: str, frame: Any) -> float:
    return require_number(name, frame, -LAST_FRAME, LAST_FRAME)


def by_frame(name: str, keys: Mapping[Any, Any]) -> dict[float, Any]:
    """The keys in order of frame."""
    if not keys:
        raise FootfallError(f"{name} has no keys. Give one value, or {{frame: value}}.")
    if len(keys) > MAX_FRAMES:
        raise FootfallError(f"{name} is over the limit of {MAX_FRAMES:,} keys. Use fewer.")
    # Blender's own keys are no finer than this.
    framed = {round(require_frame(f"Each frame of {name}", f), 4): v for f, v in keys.items()}
    return {frame: framed[frame] for frame in sorted(framed)}


def numbers(name: str, given: Any, limits: tuple[float, float], setting: Setting) -> Keyed:
    """Linear between the keys."""
    if not isinstance(given, Mapping):
        return Keyed.constant(require_number(name, given, *limits))
    keys = by_frame(name, given)
    values = [require_number(f"{name} at frame {f:.10g}", v, *limits) for f, v in keys.items()]
    keyed = Keyed(setting.time_s(np.array(list(keys))), np.array(values))
    return keyed if keyed.varies else Keyed.constant(values[0])


def switch(name: str, given: Any, setting: Setting) -> Keyed:
    """As `numbers` from 0 to 1, but True and False hold until the next key."""
    if not isinstance(given, Mapping):
        return numbers(name, float(given) if _is_flag(given) else given, (0, 1), setting)
    keys, held = by_frame(name, given), {}
    for (frame, value), until in zip(keys.items(), [*list(keys)[1:], -np.inf], strict=True):
        held[frame] = float(value) if _is_flag(value) else value
        if _is_flag(value) and until - 1 > frame:
            held[until - 1] = float(value)
    return numbers(name, held, (0, 1), setting)


def steps(
    name: str, given: Any, check: Callable[[Any], Value], setting: Setting
) -> tuple[tuple[float, Value], ...]:
    """Each change within the performance and its time, from the value that it opens with."""
    if not isinstance(given, Mapping):
        return ((0.0, check(given)),)
    changes: list[tuple[float, Value]] = []
    for frame, raw in by_frame(name, given).items():
        try:
            value = check(raw)
        except FootfallError as error:
            raise FootfallError(f"{name} at frame {frame:.10g}: {error}") from None
        if not changes or frame <= setting.frames[0]:
            changes = [(0.0, value)]
        elif frame <= setting.frames[-1] and value != changes[-1][1]:
            changes.append((setting.time_s(frame), value))
    return tuple(changes)


def _is_flag(value: object) -> bool:
    return isinstance(value, bool | np.bool_)
