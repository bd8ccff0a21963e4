"""What is exported, apart from Blender: a skeleton and its clips, in metres with Z up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...rigs.arrays import Bools, Floats, seal
from ...rigs.rotations import IDENTITY, X, about, continuous, inverse, multiply, rotate
from ...rigs.skeleton import BonePose

TO_Y_UP = about(X, -np.pi / 2)
# A joint that strays less than this from its place on its parent is fixed there.
FIXED_M = 2e-5


@dataclass(frozen=True, eq=False)
class GameSkeleton:
    """The root is first, and each other bone comes after its parent."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for the root
    heads_m: Floats  # (bones, 3)
    axes: Floats  # (bones, 4) each bone's own, with Y along it
    lengths_m: Floats  # (bones,)

    def __post_init__(self) -> None:
        count = len(self.names)
        seal(self, heads_m=(count, 3), axes=(count, 4), lengths_m=(count,))

    @property
    def offsets_m(self) -> Floats:
        """From each parent's head, or for the root from the origin."""
        return self.heads_m - np.vstack([self.heads_m, np.zeros(3)])[list(self.parents)]


@dataclass(frozen=True, eq=False)
class Motion:
    name: str
    loops: bool
    turns: Floats  # (samples, bones, 4) away from rest
    heads_m: Floats  # (samples, bones, 3)
    # By the name of the mesh object and then of the shape key, (samples,).
    shapes: Mapping[str, Mapping[str, Floats]] = field(default_factory=dict)
    things: BonePose | None = None  # (samples, things, ...) of the subject's, if it has any

    def __post_init__(self) -> None:
        size = self.turns.shape[:2]
        seal(self, turns=(*size, 4), heads_m=(*size, 3))


def relative(skeleton: GameSkeleton, motion: Motion) -> BonePose:
    """Each bone's turn and offset (samples, bones, ...), as they are with its parent at rest."""
    parents = list(skeleton.parents)
    undone, origins = inverse(motion.turns[:, parents]), motion.heads_m[:, parents]
    undone[:, 0], origins[:, 0] = IDENTITY, 0
    offsets = rotate(undone, motion.heads_m - origins)
    offsets = np.where(_strays(skeleton, offsets)[:, None], offsets, skeleton.offsets_m)
    return BonePose(continuous(multiply(undone, motion.turns)), offsets)


def slides(skeleton: GameSkeleton, motion: Motion) -> Bools:
    """Which joints (bones,) leave their place on their parent."""
    return _strays(skeleton, relative(skeleton, motion).head_m)


def _strays(skeleton: GameSkeleton, offsets_m: Floats) -> Bools:
    return np.linalg.norm(offsets_m - skeleton.offsets_m, axis=-1).max(axis=0) > FIXED_M
