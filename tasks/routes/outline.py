"""The room that a standing body takes up, seen from above, in each band of its height."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...rigs.arrays import Complexes, Floats, Ints
from ...rigs.girth import HAND
from ...rigs.rig import Rig
from ...rigs.rig_map import ARM_ROLES
from .plane import compass, extents_m, flat

BANDS, SIDES, BEARINGS = 8, 48, 256
MOST_POINTS = 3000
# In hip heights: what is trodden on and not gone round, and the room kept over the head.
STEP, OVERHEAD = 0.07, 0.03
# In hip heights: the least gap that a moving body needs, and the more that it likes.
MARGIN = {"biped": 0.05, "quadruped": 0.11}
EASE = {"biped": 0.18, "quadruped": 0.45}
# As shares of an arm's length: how far its skin lies from its bones at most, and as a rule.
SLEEVE, ARM_RADIUS = 0.25, 0.07
STRADDLE = 0.08  # in hip heights: how much wider each foot is set in a step to the side
LEAST_SPREAD_RAD = math.radians(9)


@dataclass(frozen=True, eq=False)
class Outline:
    step_m: float
    height_m: float
    margin_m: float
    ease_m: float
    front_m: float
    back_m: float
    side_m: float
    turning_m: float  # the radius that it sweeps on the spot
    # (spans, bearings) the convex hull's radius, and the gap gained for each metre past it.
    # A span of bands is numbered lowest * BANDS + highest.
    radii_m: Floats
    slants: Floats

    @classmethod
    def of(cls, rig: Rig) -> Outline:
        hip, skin, sides = rig.hip_height_m, _standing_skin(rig), compass(SIDES)
        step, height = STEP * hip, rig.height_m + OVERHEAD * hip
        level = ((skin[:, 2] - step) / (height - step) * BANDS).clip(0, BANDS)
        # A quadruped's head and tail rise and fall as it goes.
        shared = 0.5 + (0.2 if rig.map.kind == "biped" else 1.5)
        bands = np.array(
            [extents_m(flat(skin[np.abs(level - b - 0.5) <= shared]), sides) for b in range(BANDS)]
        ).clip(0.05 * hip)
        spans = np.array(
            [bands[min(a, b) : b + 1].max(axis=0) for a in range(BANDS) for b in range(BANDS)]
        )
        cosines = (compass(BEARINGS)[:, None] * sides.conj()).real
        margin, ease = MARGIN[rig.map.kind] * hip, EASE[rig.map.kind] * hip
        radii, wider = (1 / (cosines / (spans[:, None] + m)).max(axis=2) for m in (0, margin))
        slants = margin / (wider - radii)
        left, back, right, front = bands.max(axis=0)[:: SIDES // 4].tolist()
        side, turning = max(left, right), float(radii.max())
        return cls(step, height, margin, ease, front, back, side, turning, radii, slants)

    @property
    def band_m(self) -> float:
        return (self.height_m - self.step_m) / BANDS

    @property
    def squeezing_m(self) -> float:
        """Half the narrowest gap that it gets through, sideways if that helps."""
        return min(max(self.front_m, self.back_m), self.side_m) + self.margin_m

    @property
    def walking_m(self) -> float:
        """Half the narrowest gap that it walks straight through."""
        return self.side_m + self.margin_m

    def gaps_m(self, offsets: Complexes, spans: Ints, headings_rad: Floats) -> Floats:
        """From the body to points (points,), at each of their headings (points, headings).
        Below 0 is inside, and a gap over the margin may read less than it is."""
        turns = (np.angle(offsets)[:, None] - headings_rad) * (BEARINGS / math.tau)
        entries = spans[:, None] * BEARINGS + (np.rint(turns).astype(int) & (BEARINGS - 1))
        return (np.abs(offsets)[:, None] - self.radii_m.take(entries)) * self.slants.take(entries)


def _standing_skin(rig: Rig) -> Floats:
    """The rest pose may hold its arms out, so they are cut off and hung at its sides."""
    skin = rig.skin_m[:: 1 + len(rig.skin_m) // MOST_POINTS]
    shares, hanging = np.linspace(0, 1, 12), []
    for arm, roles in rig.map.arm_roles.items():
        shoulder, elbow, wrist = (rig.skeleton.head(roles[role]) for role in ARM_ROLES)
        length = float(np.linalg.norm(elbow - shoulder) + np.linalg.norm(wrist - elbow))
        tip = wrist + HAND * length * (wrist - elbow) / np.linalg.norm(wrist - elbow)
        bones = np.vstack([np.linspace(shoulder, elbow, 5), np.linspace(elbow, tip, 8)])
        out = 1 if arm == "L" else -1
        near = np.linalg.norm(skin[:, None] - bones, axis=2).min(axis=1) < SLEEVE * length
        skin = skin[~(near & (out * (skin[:, 0] - shoulder[0]) > ARM_RADIUS * length))]
        spread = max(rig.arm_spreads_rad[arm], LEAST_SPREAD_RAD)
        down = np.array([out * math.sin(spread), 0, -math.cos(spread)])
        line = shoulder + np.outer(shares * (1 + HAND) * length, down)
        line[:, 1] -= 0.2 * length * shares**2  # the elbow is a little bent
        ring = ARM_RADIUS * length * compass(8)
        hanging += [line + np.array([way.real, way.imag, 0]) for way in ring]
    feet = skin[skin[:, 2] < 2 * STEP * rig.hip_height_m]
    feet[:, 0] += np.sign(feet[:, 0]) * STRADDLE * rig.hip_height_m
    return np.vstack([skin, feet, *hanging])
