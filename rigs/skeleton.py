"""A character's bones at rest, and poses of them.

Everything below `scene/` works in character space: metres, Z up, facing -Y with the left at +X,
and the ground at z = 0. A positive turn about X swings a hanging limb backward and tips the nose
down. A bone's `turn` is its rotation away from rest in that space, so bone roll never matters.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Choice, Floats, seal
from .rotations import IDENTITY, rotate


class BonePose(NamedTuple):
    turn: Floats  # (samples, 4)
    head_m: Floats  # (samples, 3)

    def take(self, samples: Choice) -> BonePose:
        return BonePose(self.turn[samples], self.head_m[samples])


@dataclass(frozen=True, eq=False)
class Skeleton:
    names: tuple[str, ...]
    parents: tuple[int, ...]  # each before its children; -1 for none
    heads_m: Floats  # (bones, 3)
    tails_m: Floats  # (bones, 3)
    limits_rad: Floats  # (bones, 2) least and greatest turn about X, relative to the parent
    slides: Bools  # (bones,) whether the head may leave its place on the parent

    def __post_init__(self) -> None:
        count = len(self.names)
        seal(self, heads_m=(count, 3), tails_m=(count, 3), limits_rad=(count, 2), slides=(count,))
        if len(set(self.names)) != count or len(self.parents) != count:
            raise ValueError("A skeleton needs one name and one parent for each bone")
        if any(parent >= bone for bone, parent in enumerate(self.parents)):
            raise ValueError("A skeleton lists parents before their children")

    def index(self, name: str) -> int:
        return self.names.index(name)

    def head(self, name: str) -> Floats:
        return self.heads_m[self.index(name)]

    def ancestors(self, name: str) -> list[str]:
        """From the bone's parent upward."""
        found, bone = [], self.parents[self.index(name)]
        while bone >= 0:
            found.append(self.names[bone])
            bone = self.parents[bone]
        return found

    def carried(self, carrier: str, pose: BonePose, name: str) -> Floats:
        """Where the head of `name` goes when it rides rigidly on `carrier` in that pose."""
        return pose.head_m + rotate(pose.turn, self.head(name) - self.head(carrier))

    def follow(self, posed: Mapping[str, BonePose], name: str) -> BonePose:
        """The pose of a bone that rides on its nearest ancestor in `posed`, or is at rest."""
        for carrier in self.ancestors(name):
            if carrier in posed:
                return BonePose(posed[carrier].turn, self.carried(carrier, posed[carrier], name))
        samples = len(next(iter(posed.values())).turn)
        return BonePose(np.tile(IDENTITY, (samples, 1)), np.tile(self.head(name), (samples, 1)))
