"""The parts of a simulated body. Places and axes are in character space, at the rig's rest."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntFlag
from typing import NamedTuple

import numpy as np

from ....rigs.arrays import Floats


class Group(IntFlag):
    """What a shape belongs to, which decides what it can touch."""

    WORLD = 1
    TRUNK = 2
    LEFT_LEG = 4
    RIGHT_LEG = 8
    LEFT_ARM = 16
    RIGHT_ARM = 32
    FINGERS = 64


class Muscle(NamedTuple):
    """A joint's range, and its servo."""

    least_deg: float
    most_deg: float
    torque_nm: float
    stiffness_nm: float  # for each radian


class Joint(NamedTuple):
    name: str
    axis: Floats  # (3,)
    muscle: Muscle
    rest_rad: float = 0.0  # its angle when the link lies as `Link.zero` says


class Capsule(NamedTuple):
    start_m: Floats
    end_m: Floats
    radius_m: float
    grips: bool = False  # skin of the hand or a sole, as against clothes


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    parent: str | None
    origin_m: Floats  # (3,) where its joints are
    joints: tuple[Joint, ...]
    capsules: tuple[Capsule, ...]
    mass_kg: float
    group: Group
    bone: str | None = None  # which it turns, with all that hangs from that
    # Its own axes as columns: at the rig's rest, and with every joint at `rest_rad`.
    frame: Floats = field(default_factory=lambda: np.eye(3))
    zero: Floats = field(default_factory=lambda: np.eye(3))

    def own(self, place_m: Floats) -> Floats:
        """A place at rest, in the link's own axes."""
        return (place_m - self.origin_m) @ self.frame
