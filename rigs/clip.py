"""A finished motion: what every generator makes and the one key writer takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, seal


@dataclass(frozen=True, eq=False)
class Clip:
    """Bones are in the skeleton's order, and relative to the travel and heading."""

    times_s: Floats  # (samples,) evenly spaced
    travel_m: Floats  # (samples, 3)
    heading_rad: Floats  # (samples,) about Z
    turns: Floats  # (samples, bones, 4)
    heads_m: Floats  # (samples, bones, 3)
    contacts_s: Mapping[str, Floats]  # by leg: (stances, 2) touchdown and lift-off

    def __post_init__(self) -> None:
        samples, bones = self.turns.shape[:2]
        seal(
            self,
            times_s=(samples,),
            travel_m=(samples, 3),
            heading_rad=(samples,),
            turns=(samples, bones, 4),
            heads_m=(samples, bones, 3),
        )
        if np.any(np.diff(self.times_s) <= 0):
            raise ValueError("A clip's times must increase")
