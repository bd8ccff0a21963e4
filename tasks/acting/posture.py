"""Bend a standing biped at the knees, hips and spine, and leave its feet where they are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...curves.filters import smoothstep
from ...curves.hermite import monotone
from ...motion.style import side
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rotations import IDENTITY, X, Y, Z, about, attitude, inverse, multiply, rotate
from .figure import Figure, reaching_spins
from .score import Bend
from .turning import part_of, within

# The share of the trunk's lean that the head takes back out, and how far the knees part.
RIGHTING, KNEES_OUT = 0.45, 0.3


class Posture(NamedTuple):
    """Each is a number, or one for each sample. All zeros is the gait's own pose."""

    back_m: Any = 0.0  # the hips
    drop_m: Any = 0.0
    pitch_rad: Any = 0.0  # the pelvis, forward
    curl_rad: Any = 0.0  # the chest, forward from the pelvis
    twist_rad: Any = 0.0  # the chest, to the left
    tilt_rad: Any = 0.0  # likewise
    steady: Any = 0.0  # how much of an idle body's sway is stilled
    aside_m: Any = 0.0  # the hips, to the left
    knees: Any = 0.0  # how far both swing to the left as they bend, as a tangent
    straddle: Any = 0.0  # and how much further each swings outward
    heels_rad: Any = 0.0  # up, in a squat
    tucked: Any = 0.0  # how far the arms lean with the trunk, and so stay by the hips

    @property
    def values(self) -> Floats:
        return np.stack(np.broadcast_arrays(*self), axis=-1).astype(float)


UPRIGHT = Posture().values


def postures_at(times_s: Floats, opening: Floats, bends: Sequence[Bend]) -> Floats:
    """(samples, fields)"""
    passing, lasting = np.zeros((2, len(times_s) + 1, len(opening)))
    for keys_s, values in bends:
        span = within(times_s, keys_s[0], keys_s[-1])
        # A key held at each end eases it in and out.
        knots_s = np.r_[keys_s[0] - 1, keys_s, keys_s[-1] + 1]
        for field in np.flatnonzero(values.any(axis=0)):
            held = np.pad(values[:, field], 1, "edge")
            passing[span, field] += monotone(knots_s, held, times_s[span])
        lasting[span.stop] += values[-1]
    return opening + (passing + lasting.cumsum(axis=0))[:-1]


def hips_m(rig: Rig, figure: Figure) -> Floats:
    """Midway between the two."""
    return np.mean([figure.head(rig.map.leg_roles[leg]["upper"]) for leg in "LR"], axis=0)


def knee(rig: Rig, leg: str) -> str:
    bones = rig.map.legs[leg]
    return bones[bones.index(rig.map.leg_roles[leg]["upper"]) + 1]


def bent(rig: Rig, standing: Figure, postures: Floats) -> Figure:
    posture, spine, spins = Posture(*postures.T), rig.map.spine, dict[str, Floats]()
    steady = posture.steady.clip(0, 1)
    for bone, up in zip(spine, np.linspace(0, 1, len(spine)), strict=True):
        pitch = posture.pitch_rad + up * posture.curl_rad
        # It twists about its own length, so a bent back dips the shoulder that it brings forward.
        lean = multiply(
            about(X, pitch), about(Y, up * posture.tilt_rad), about(Z, up * posture.twist_rad)
        )
        stilled = part_of(inverse(standing.turn(bone)), steady * (1 - up / 2))
        spins[bone] = multiply(lean, stilled)
    chest = np.column_stack(
        [posture.pitch_rad + posture.curl_rad, posture.tilt_rad, posture.twist_rad]
    )
    for i, bone in enumerate(rig.map.neck, 1):
        spins[bone] = attitude(chest * (1 - i / len(rig.map.neck) * np.array([RIGHTING, 1, 0.8])))
    for roles in rig.map.arm_roles.values():  # they hang by gravity
        spins[roles["upper"]] = attitude(chest * (np.outer(posture.tucked, X) + 0.4 * Z))
    unspun = np.tile(IDENTITY, (len(postures), 1))
    spins |= {roles["upper"]: unspun for roles in rig.map.leg_roles.values()}
    figure = standing.spun(spins)

    swayed_m = hips_m(rig, standing)
    goal_m = swayed_m + steady[:, None] * (hips_m(rig, Figure.at_rest(rig.skeleton, 1)) - swayed_m)
    goal_m += np.column_stack([posture.aside_m, posture.back_m, -posture.drop_m])
    figure = figure.moved(goal_m - hips_m(rig, figure))
    return _planted(rig, standing, _lowered(rig, standing, figure), posture)


def _lowered(rig: Rig, standing: Figure, figure: Figure) -> Figure:
    """Far enough for no leg to be straighter than it stood."""
    drops = []
    for roles in rig.map.leg_roles.values():
        ankle_m = standing.head(roles["foot"])
        length = ((standing.head(roles["upper"]) - ankle_m) ** 2).sum(axis=1)
        x, y, z = (figure.head(roles["upper"]) - ankle_m).T
        drops.append((z - np.sqrt((length - x**2 - y**2).clip(0))).clip(0))
    return figure.moved(np.outer(np.max(drops, axis=0), (0, 0, -1)))


def _planted(rig: Rig, standing: Figure, figure: Figure, posture: Posture) -> Figure:
    parted, spins = smoothstep(posture.drop_m / (0.5 * rig.hip_height_m)), {}
    for leg, roles in rig.map.leg_roles.items():
        upper, lower, foot = roles["upper"], knee(rig, leg), roles["foot"]
        # The heel rises as the foot turns about its toes, and more where the knee swings in.
        toe, knees = roles.get("toe", foot), side(leg) * posture.knees
        raised_rad = ("toe" in roles) * parted * posture.heels_rad * (1 - 1.3 * knees)
        spins[toe] = about(X, 0 * parted)
        spins[foot] = about(rotate(standing.turn(foot), X), raised_rad)
        ankle_m = standing.head(toe) + rotate(spins[foot], standing.head(foot) - standing.head(toe))
        joints_m = [figure.head(bone) for bone in (upper, lower, foot)]
        hinge = rotate(figure.turn(upper), X)
        bulge = np.outer(side(leg) * (KNEES_OUT + posture.straddle + knees), X) - Y
        spins[upper], spins[lower] = reaching_spins(joints_m, hinge, ankle_m, bulge, parted)
    return figure.spun(spins)
