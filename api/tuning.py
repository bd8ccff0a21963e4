"""Find the oscillator that gives a biped's dynamic walk a wanted step."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ..errors import FootfallError, Notice
from ..motion.controls import require_number, require_whole
from ..physics.choices import CADENCES_PER_MIN, STEP_LENGTHS_M, system_of
from ..physics.walker import LEG_M
from ..progress import Work, finish
from .dynamic import WHY_BIPED
from .fingers import read_biped

REACHED = 0.02  # as a share of each


@dataclass(frozen=True)
class TuneResult:
    oscillator: Mapping[str, float]  # for `dynamic_walk`
    step_length_m: float  # that it takes, as the mean of the two legs'
    steps_per_minute: float
    reached: bool
    warnings: tuple[Notice, ...]


def tune_dynamic_walk(
    armature: bpy.types.Object,
    step_length_m: float,
    steps_per_minute: float,
    *,
    downhill_deg: float = 0.0,
    leg_mass_scale: Sequence[float] = (1.0, 1.0),
    leg_length_scale: Sequence[float] = (1.0, 1.0),
    seed: int = 0,
) -> TuneResult:
    """Search for a stable oscillator with this step. It writes nothing. See docs/api.md."""
    return finish(tune_dynamic_walk_steps(**locals()))


def tune_dynamic_walk_steps(
    armature: bpy.types.Object,
    step_length_m: float,
    steps_per_minute: float,
    *,
    seed: int = 0,
    **choices: Any,
) -> Work[TuneResult]:
    """`tune_dynamic_walk`, yielding its progress."""
    from ..physics.tuning import Pace, tune  # DEAP is slow to import

    size, system = read_biped(armature, WHY_BIPED).rig.hip_height_m / LEG_M, system_of(**choices)
    length_m = require_number("step_length_m", step_length_m, *STEP_LENGTHS_M)
    cadence = require_number("steps_per_minute", steps_per_minute, *CADENCES_PER_MIN)
    wanted = Pace(length_m / size, 60 / cadence / math.sqrt(size))
    tuned = yield from tune(system, wanted, require_whole("seed", seed, 0, 2**63))
    if tuned is None:
        raise FootfallError(
            "Tune found no oscillator that walks at all with these legs on this slope. "
            "Make the slope gentler, or the legs more alike."
        )
    got_m, got = tuned.pace.length_m * size, 60 / tuned.pace.time_s / math.sqrt(size)
    reached = max(abs(got_m / length_m - 1), abs(got / cadence - 1)) <= REACHED
    message = (
        f"The nearest stable walk to {length_m:.2f} m at {cadence:.0f} steps a minute "
        f"is {got_m:.2f} m at {got:.0f}."
    )
    warnings = () if reached else (Notice("not_reached", None, message),)
    return TuneResult(tuned.oscillator._asdict(), got_m, got, reached, warnings)
