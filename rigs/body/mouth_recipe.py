"""Read the `[mouth]` table of a body.toml. The format is described in docs/characters.md."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats


class Viseme(NamedTuple):
    """One shape of the mouth, from rest. Lengths are metres."""

    jaw: float = 0.0  # how far it drops
    width: float = 1.0  # as a share of the mouth's own
    rounding: float = 0.0  # 1 is a full pout; below 0 the lips roll in
    closure: float = 0.0  # the share of their gap that the lips close
    lift: float = 0.0  # of the upper lip, off the teeth
    tuck: float = 0.0  # of the lower lip, back under the teeth
    tongue: tuple[float, float] = (0.0, 0.0)  # forward and up, from where the jaw takes it


@dataclass(frozen=True)
class Mouth:
    """Lips let into a part that faces -Y. Heights and depths are from the middle of the lips."""

    part: str
    at_m: Floats  # (3,)
    smile_m: float  # how far the corners are raised
    hole_m: Floats  # (2,): the half width and half height of the skin that the rings replace
    rings_m: Floats  # (rings, 4), outermost first: half width, height above, below, relief
    colours: tuple[int, ...]  # inside each ring
    teeth_colour: int
    teeth_m: Floats  # (2, 4), upper then lower: half width, top, bottom, depth
    tongue_colour: int
    tongue_m: Floats  # (5,): depth, height and three radii
    visemes: Mapping[str, Viseme]  # by the name of the shape key

    @property
    def lip_line_m(self) -> Floats:
        """The ring along which the lips meet."""
        ring: Floats = self.rings_m[self.rings_m[:, 1].argmin()]
        return ring

    def smile(self, x_m: Floats) -> Floats:
        """The height of the line between the lips, which levels out beyond their corners."""
        raised: Floats = self.smile_m * ((x_m / self.lip_line_m[0]) ** 2).clip(max=1.5)
        return raised


def read_mouth(row: dict[str, Any], colours: Mapping[str, int]) -> Mouth:
    return Mouth(
        part=row["on"],
        at_m=np.array(row["at"], float),
        smile_m=row["smile"],
        hole_m=np.array(row["hole"]),
        rings_m=np.array([ring[1:] for ring in row["rings"]]),
        colours=tuple(colours[ring[0]] for ring in row["rings"]),
        teeth_colour=colours[row["teeth"]["colour"]],
        teeth_m=np.array([row["teeth"]["upper"], row["teeth"]["lower"]]),
        tongue_colour=colours[row["tongue"]["colour"]],
        tongue_m=np.array([*row["tongue"]["at"], *row["tongue"]["blob"]]),
        visemes={name: Viseme(**values) for name, values in row["shapes"].items()},
    )
