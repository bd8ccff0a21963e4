"""Capsules that fill a character's skin, or a usual person's where it has none."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ....rigs.arrays import Floats
from ....rigs.rotations import X, Y, Z
from ....rigs.sole import Sole
from .links import Capsule

RADII_M = {
    "pelvis": 0.11,
    "waist": 0.1,
    "chest": 0.11,
    "head": 0.1,
    "arm": 0.045,
    "forearm": 0.037,
    "thigh": 0.075,
    "shin": 0.052,
}
MEASURED = (0.6, 1.5)  # how far the skin may change those
# Where each capsule of a limb starts and ends along its bone. The tops are inside the trunk.
SPANS = {"arm": (0.5, 1.0), "forearm": (0.0, 0.85), "thigh": (0.3, 0.93), "shin": (0.02, 0.85)}
MOST_POINTS, FEWEST_POINTS = 6000, 12
SOLE_RADIUS_M, SOLE_HALF_WIDTH_M, TOE_BACK_M = 0.014, 0.008, 0.04


def fill(bones: Mapping[str, tuple[Floats, Floats]], skin_m: Floats) -> dict[str, list[Capsule]]:
    """For the links named in RADII_M. Other `bones` only keep their skin from those."""
    heads, tails = (np.array(ends) for ends in zip(*bones.values(), strict=True))
    along, skin_m = tails - heads, skin_m[:: 1 + len(skin_m) // MOST_POINTS]
    offsets = skin_m[:, None] - heads
    shares = ((offsets * along).sum(axis=-1) / (along**2).sum(axis=-1).clip(1e-12)).clip(0, 1)
    distances = np.linalg.norm(offsets - shares[..., None] * along, axis=-1)
    kinds = [name.split(".")[0] for name in bones]
    owners = (distances / [RADII_M.get(kind, 0.035) for kind in kinds]).argmin(axis=1)
    found = {}
    for number, (name, kind) in enumerate(zip(bones, kinds, strict=True)):
        own, head, tail = owners == number, heads[number], tails[number]
        if kind in SPANS:
            first, last = SPANS[kind]
            own &= (shares[:, number] > max(first, 0.1)) & (shares[:, number] < last)
            seen = np.percentile(distances[own, number], 60) if own.sum() > FEWEST_POINTS else None
            ends = (head + share * along[number] for share in (first, last))
            found[name] = [Capsule(next(ends), next(ends), _radius_m(kind, seen))]
        elif kind in RADII_M:
            found[name] = _trunk(kind, head, tail, skin_m[own])
    return found


def _radius_m(kind: str, seen_m: float | None) -> float:
    usual_m = RADII_M[kind]
    return usual_m if seen_m is None else usual_m * float(np.clip(seen_m / usual_m, *MEASURED))


def _trunk(kind: str, head_m: Floats, tail_m: Floats, skin_m: Floats) -> list[Capsule]:
    """Two side by side, or one for the head."""
    middle_m, radius_m, half_m = (head_m + tail_m) / 2, RADII_M[kind], 1.4 * RADII_M[kind]
    if len(skin_m) > FEWEST_POINTS:
        low, high = np.percentile(skin_m, (2, 98), axis=0)
        radius_m, half_m = _radius_m(kind, (high - low)[1] / 2), (high - low)[0] / 2
        middle_m = np.array([middle_m[0], low[1] + radius_m, middle_m[2]])
    up_m = max(abs(tail_m[2] - head_m[2]) / 2 - 0.7 * radius_m, 0.005) * Z
    aside_m = float(np.clip(half_m - radius_m, 0.005, 0.045)) * X
    shifts = (0 * X,) if kind == "head" else (aside_m, -aside_m)
    return [Capsule(middle_m + s - up_m, middle_m + s + up_m, radius_m) for s in shifts]


def shoe(sole: Sole, scale: float) -> tuple[list[Capsule], Floats]:
    """Its capsules, and the place under the toes that stands on a hold."""
    outline_m = scale * sole.outline_m
    level = np.array([1, 1, 0])
    toe_m, heel_m = (outline_m[end] * level + outline_m[:, 2].min() * Z for end in (0, -1))
    front_m, back_m = toe_m + SOLE_RADIUS_M * (Y + Z), heel_m + SOLE_RADIUS_M * (Z - Y)
    # A narrow tread lets the foot pivot. The uppers keep the rest of it out of the wall.
    rails = (side * SOLE_HALF_WIDTH_M * X for side in (-1, 1))
    tread = [Capsule(front_m + rail, back_m + rail, SOLE_RADIUS_M, grips=True) for rail in rails]
    half_m = max(scale * sole.width_m / 2 - 0.02, SOLE_HALF_WIDTH_M)
    edges = (side * half_m * X + 0.016 * Z for side in (-1, 1))
    uppers = [Capsule(front_m + 0.025 * Y + edge, back_m + edge / 2, 0.018) for edge in edges]
    return tread + uppers, toe_m + TOE_BACK_M * Y
