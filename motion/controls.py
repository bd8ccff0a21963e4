"""The animator's controls over a gait, and their limits."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..errors import FootfallError, brief

RANGES = {
    "stride_length": (0.25, 2.0),
    "step_height": (0.1, 3.0),
    "stance_width": (0.0, 3.0),
    "crouch": (0.0, 1.0),
    "bounce": (0.0, 3.0),
    "spine": (0.0, 3.0),
    "head": (0.0, 3.0),
    "tail": (0.0, 3.0),
    "variation": (0.0, 1.0),
    "duty": (0.1, 0.9),
    "coupling": (0.0, 4.0),
    "lean": (0.0, 2.0),
    "idle": (0.0, 3.0),
    "look": (0.0, 1.0),
    "freeze": (0.0, 1.0),
    "facing": (-3600.0, 3600.0),
    "limp": (-1.0, 1.0),
}
STRIKES = ("heel", "midfoot", "forefoot")
FULL_CROUCH = 0.22  # in hip heights
# Blender stores a slider as float32, which can lie just outside its own limit.
_FLOAT32_SLACK = 1e-6


@dataclass(frozen=True)
class Controls:
    """Factors on the gait's natural amounts, down to `look`."""

    stride_length: float = 1.0
    step_height: float = 1.0
    stance_width: float = 1.0
    bounce: float = 1.0
    spine: float = 1.0
    head: float = 1.0
    tail: float = 1.0
    coupling: float = 1.0
    lean: float = 1.0  # into bends, and with changes of speed
    idle: float = 1.0  # breathing and weight shifts at a stand
    look: float = 1.0  # towards the target, if there is one
    freeze: float = 0.0  # from 0.5, a stop holds mid-step with a forefoot raised
    facing: float = 0.0  # degrees to the left of the way ahead
    limp: float = 0.7  # how much the gait of that name spares the left leg; below 0, the right
    strike: str | None = None  # one of STRIKES; None is the gait's own
    crouch: float = 0.0
    variation: float = 0.0
    duty: float | None = None
    phase_offsets: Mapping[str, float] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            value = getattr(self, name)
            if name != "duty" or value is not None:
                object.__setattr__(self, name, require_number(name, value, low, high))
        require_whole("seed", self.seed, -(2**63), 2**63)
        if not isinstance(self.strike, str | None) or self.strike not in (None, *STRIKES):
            raise FootfallError(
                f"strike must be {', '.join(map(repr, STRIKES))} or None, not {brief(self.strike)}."
            )
        if not isinstance(self.phase_offsets, Mapping | None):
            raise FootfallError(
                f"phase_offsets must give a fraction by leg, such as {{'LF': 0.25}}, "
                f"not {self.phase_offsets!r}."
            )
        for leg, offset in (self.phase_offsets or {}).items():
            require_number(f"The phase offset of {leg}", offset, -1, 1)


def require_number(name: str, value: Any, low: float, high: float = sys.float_info.max) -> float:
    value = value.item() if isinstance(value, np.generic) else value
    if not (_is_number(value) and low - _FLOAT32_SLACK <= value <= high + _FLOAT32_SLACK):
        span = f"from {low:g} to {high:g}" if high < sys.float_info.max else f"of {low:g} or more"
        raise FootfallError(f"{name} must be a number {span}, not {value!r}.")
    return min(max(float(value), low), high)


def require_whole(name: str, value: Any, low: int, high: int) -> int:
    if not (_is_number(value) and low <= value <= high and value == int(value)):
        raise FootfallError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}."
        )
    return int(value)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
