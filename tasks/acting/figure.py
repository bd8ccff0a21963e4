"""A posed skeleton in the body's frame, to be bent further."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...curves.filters import blur
from ...rigs.arrays import Floats, unit
from ...rigs.rotations import IDENTITY, about, between, multiply, rotate
from ...rigs.skeleton import Skeleton
from .turning import across, angle_about, dot

TIGHTEST_RAD = math.radians(150)


@dataclass(frozen=True, eq=False)
class Figure:
    skeleton: Skeleton
    turns: Floats  # (samples, bones, 4)
    heads_m: Floats  # (samples, bones, 3)

    @classmethod
    def at_rest(cls, skeleton: Skeleton, samples: int) -> Figure:
        turns = np.tile(IDENTITY, (samples, len(skeleton.names), 1))
        return cls(skeleton, turns, np.tile(skeleton.heads_m, (samples, 1, 1)))

    def turn(self, bone: str) -> Floats:
        return self.turns[:, self.skeleton.index(bone)]

    def head(self, bone: str) -> Floats:
        return self.heads_m[:, self.skeleton.index(bone)]

    def spun(self, spins: Mapping[str, Floats]) -> Figure:
        """With these bones turned further (samples, 4). Any other rides on its parent."""
        turns, heads_m, done = self.turns.copy(), self.heads_m.copy(), dict[int, Floats]()
        for bone, (name, parent) in enumerate(
            zip(self.skeleton.names, self.skeleton.parents, strict=True)
        ):
            if parent in done:
                link_m = self.heads_m[:, bone] - self.heads_m[:, parent]
                heads_m[:, bone] = heads_m[:, parent] + rotate(done[parent], link_m)
            if name in spins or parent in done:
                done[bone] = spins[name] if name in spins else done[parent]
                turns[:, bone] = multiply(done[bone], turns[:, bone])
        return Figure(self.skeleton, turns, heads_m)

    def moved(self, move_m: Floats) -> Figure:
        """All but the root."""
        heads_m = self.heads_m.copy()
        heads_m[:, 1:] += move_m[:, None]
        return Figure(self.skeleton, self.turns, heads_m)


def reaching_spins(
    joints_m: Sequence[Floats],
    hinge: Floats,
    target_m: Floats,
    bulge: Floats,
    share: Floats,
    calm: float = 0.0,
) -> tuple[Floats, Floats]:
    """The spins of a limb's two links that bring its end to a target, or as near as it gets.

    `joints_m` are its top, middle and end, and it folds by turning about `hinge`. The middle joint
    swivels `share` of the way to `bulge`, averaged over `calm` samples. A limb that is already
    there is not changed at all.
    """
    top, middle, end = joints_m
    upper, lower, way = middle - top, end - middle, target_m - top
    a, b = across(upper, hinge), across(lower, hinge)
    product = np.sqrt(dot(a, a) * dot(b, b))
    bent_rad = angle_about(hinge, a, b)
    cosine = np.cos(bent_rad) + (dot(way, way) - dot(end - top, end - top)) / (2 * product)
    wanted_rad = np.arccos(cosine.clip(math.cos(TIGHTEST_RAD), 1))
    # A limb that is a little past straight stays so, until it has to fold further than that.
    stays = (bent_rad < 0) & (wanted_rad < 1e-3 - bent_rad)
    fold = about(hinge, np.where(stays, -wanted_rad, wanted_rad) - bent_rad)
    span, line = upper + rotate(fold, lower), unit(way)
    aim = between(span, way)
    swivel_rad = share * angle_about(line, rotate(aim, np.cross(span, hinge)), bulge)
    spin = multiply(about(line, blur(swivel_rad, calm)), aim)
    return spin, multiply(spin, fold)
