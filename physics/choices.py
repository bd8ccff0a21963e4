"""What the animator chooses about a walker: its limits, its presets, and the checks."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import FootfallError, brief, did_you_mean
from ..motion.controls import require_number
from .coupling import Oscillator, System
from .walker import Leg, Walker

SLOPES_DEG = (-30.0, 30.0)
MASS_SCALES, LENGTH_SCALES = (0.1, 10.0), (0.5, 1.5)
STEP_LENGTHS_M, CADENCES_PER_MIN = (0.001, 100.0), (1.0, 2000.0)
MOST_STEPS, MOST_PUSHES, HARDEST_PUSH_M_S = 1000, 1000, 5.0
# The quickest neuron and the strongest inhibition are what the integrator's step can follow.
OSCILLATOR_LIMITS = {
    "tau1": (0.015, 1.0),
    "tau2": (0.015, 5.0),
    "beta": (0.0, 5.0),
    "gamma": (0.0, 6.0),
    "h": (0.0, 20.0),
    "gain": (-10.0, 10.0),
    "push_off": (0.0, 3.0),
}
# The first three are from a search like Tune's, which also rewarded surviving pushes and slopes.
PRESETS = {
    "natural": Oscillator(0.02, 0.206, 1.17, 1.76, 1.77, 1.22, 0.7),
    "stroll": Oscillator(0.0353, 0.297, 1.77, 2.19, 1.59, 0.724, 0.402),
    "brisk": Oscillator(0.02, 0.132, 1.29, 1.78, 2.0, 2.18, 0.988),
    "paper": Oscillator(0.02, 0.09, 0.55, 1.44, 4.5, 0.39),
}
DEFAULT_PRESET = "natural"


def system_of(
    *,
    downhill_deg: Any = 0.0,
    entrained: Any = True,
    leg_mass_scale: Any = (1.0, 1.0),
    leg_length_scale: Any = (1.0, 1.0),
    oscillator: Any = DEFAULT_PRESET,
) -> System:
    slope_rad = math.radians(require_number("downhill_deg", downhill_deg, *SLOPES_DEG))
    masses = _by_leg("leg_mass_scale", leg_mass_scale, MASS_SCALES)
    lengths = _by_leg("leg_length_scale", leg_length_scale, LENGTH_SCALES)
    if not isinstance(entrained, int | np.bool_):
        raise FootfallError(f"entrained must be True or False, not {brief(entrained)}.")
    left, right = map(Leg().scaled, lengths, masses)
    chosen = read_oscillator(oscillator)
    return System(Walker((left, right), slope_rad), chosen if entrained else None)


def read_oscillator(given: Any) -> Oscillator:
    """From a preset's name, or from its numbers by name."""
    if isinstance(given, str) and given in PRESETS:
        return PRESETS[given]
    if not isinstance(given, Mapping):
        raise FootfallError(
            f"oscillator must be {', '.join(map(repr, PRESETS))} or the numbers that Tune found, "
            f"not {brief(given)}.{did_you_mean(given, PRESETS) if isinstance(given, str) else ''}"
        )
    numbers = {**Oscillator._field_defaults, **given}
    for fault, keys in (
        ("has no number called", [key for key in numbers if key not in OSCILLATOR_LIMITS]),
        ("lacks", [key for key in OSCILLATOR_LIMITS if key not in numbers]),
    ):
        if keys:
            raise FootfallError(
                f"oscillator {fault} {brief(keys[0])}. It takes {', '.join(OSCILLATOR_LIMITS)}."
            )
    limits = OSCILLATOR_LIMITS.items()
    return Oscillator(*(require_number(f"oscillator's {k}", numbers[k], *to) for k, to in limits))


def _by_leg(name: str, given: Any, limits: tuple[float, float]) -> list[float]:
    try:
        pair: Sequence[Any] = () if isinstance(given, str | bytes) else given[:3]
    except (TypeError, KeyError, IndexError):
        pair = ()
    if len(pair) != 2:
        raise FootfallError(
            f"{name} must be two numbers, the left leg's and the right's, not {brief(given)}."
        )
    sides = zip(("left", "right"), pair, strict=True)
    return [require_number(f"The {side} {name}", value, *limits) for side, value in sides]
