"""What makes one animal of a herd unlike the next."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...cpg.gaits import LEADS
from ...curves.keyed import Keyed
from ..controls import RANGES
from ..direction import Direction

# At full variety, each is up to this share more or less than what was asked.
SIZE_SPREAD = 0.16
SPREADS = {
    "stride_length": 0.18,
    "step_height": 0.35,
    "stance_width": 0.2,
    "bounce": 0.5,
    "spine": 0.5,
    "head": 0.7,
    "tail": 0.8,
}
LEAST_VARIATION = 0.7  # at full variety
SLOWEST_REACTION = 2.6  # in ticks
GOLDEN = (math.sqrt(5) - 1) / 2


class Traits(NamedTuple):
    size: float
    phase: float  # in strides
    reaction_ticks: float  # how long after the leader it sets off, or changes gait
    factors: Mapping[str, float]  # on the controls
    variation: float
    lead: str | None
    seed: int  # of its own noise


def traits_of(herd_seed: int, number: int, own_seed: int, variety: float) -> Traits:
    """Number 1 is the leader, which keeps its size and is never late."""
    generator = np.random.default_rng([herd_seed % 2**64, number, own_seed])
    size, *spreads = variety * generator.uniform(-1, 1, len(SPREADS) + 1)
    follows = number > 1
    return Traits(
        size=1 + follows * SIZE_SPREAD * float(size),
        # Steps of the golden ratio never bunch, as random ones may in a small herd.
        phase=(GOLDEN * (number - 1) + math.sqrt(2) * own_seed) % 1,
        reaction_ticks=follows * SLOWEST_REACTION * generator.random(),
        factors={
            name: 1 + SPREADS[name] * float(x) for name, x in zip(SPREADS, spreads, strict=True)
        },
        variation=LEAST_VARIATION * variety,
        lead=LEADS[generator.integers(2)] if follows and variety else None,
        seed=int(generator.integers(2**31)),
    )


def in_its_manner(direction: Direction, traits: Traits, tick_s: float) -> Direction:
    steady: dict[str, float] = {"variation": max(direction.controls.variation, traits.variation)}
    keyed = dict(direction.keyed)
    for name, factor in traits.factors.items():
        steady[name] = float(np.clip(factor * getattr(direction.controls, name), *RANGES[name]))
        if name in keyed:
            keys = keyed[name]
            keyed[name] = Keyed(keys.times_s, (factor * keys.values).clip(*RANGES[name]))
    late_s = traits.reaction_ticks * tick_s
    return replace(
        direction,
        controls=replace(direction.controls, **steady, seed=traits.seed),  # type: ignore[arg-type]
        keyed=keyed,
        gaits=tuple((time_s and time_s + late_s, gait) for time_s, gait in direction.gaits),
        leads=tuple((time_s, lead or traits.lead) for time_s, lead in direction.leads),
        phase=traits.phase,
    )
