"""How a standing body bends, squats and twists, in balance and within its joints' limits."""

from __future__ import annotations

import numpy as np

from ...curves.filters import smoothstep
from ...motion.style import side
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rotations import Z, rotate
from ..acting.figure import Figure
from ..acting.posture import Posture, bent, hips_m, knee

# The knee and ankle in a full squat, and the most that the hip and the spine flex.
KNEE_RAD, ANKLE_RAD, HIP_RAD, SPINE_RAD = np.radians((135, 36, 135, 60))
HEELS_RAD = np.radians(24)
STEADY, KNEE_RADIUS = 0.8, 0.07  # the second in hip heights
# For each radian of twist: the chest's tilt, the hips' shift in hip heights, and the knees' swing.
DIP, WEIGHT_SHIFT, KNEES_ASIDE = 0.6, 0.07, 0.85
STRADDLE = 0.6  # with no twist, the arms go between the knees


def stoops(rig: Rig, bend: Floats, squat: Floats, twist: Floats) -> Floats:
    """A posture for each: `squat` runs from 0 to 1, and the others are in radians."""
    roles = rig.map.leg_roles["L"]
    joints = [rig.skeleton.head(bone) for bone in (roles["upper"], knee(rig, "L"), roles["foot"])]
    thigh_m, shin_m = np.linalg.norm(np.diff(joints, axis=0), axis=1)
    shin = ANKLE_RAD * np.sin(np.pi / 2 * squat)
    thigh = KNEE_RAD * squat - shin
    drop_m = thigh_m * (1 - np.cos(thigh)) + shin_m * (1 - np.cos(shin))
    pitch = np.minimum(0.55 * bend, HIP_RAD - thigh)
    curl = np.minimum(bend - pitch, SPINE_RAD)
    # The hips go back as far as keeps the weight over the feet, or as the ankles make them.
    leaning = bent(rig, Figure.at_rest(rig.skeleton, len(bend)), Posture(0, 0, pitch, curl).values)
    ahead_m = (hips_m(rig, leaning) - trunk_m(rig, leaning))[:, 1]
    back_m = np.maximum(
        0.55 * (ahead_m - ahead_m.min()), thigh_m * np.sin(thigh) - shin_m * np.sin(shin)
    )
    # The weight goes towards the hand that reaches, and the knees go out of its way.
    aside_m, knees = -WEIGHT_SHIFT * rig.hip_height_m * twist * (1 - squat), KNEES_ASIDE * twist
    tilt = -DIP * twist * np.sin(bend)
    trunk = pitch, curl, twist, tilt, STEADY
    # A squat for two hands is flat-footed, and one for a single hand is on the balls of the feet.
    heels = HEELS_RAD * squat**2 * (twist != 0) * ("toe" in roles)
    back_m -= 0.4 * shin_m * np.sin(heels)
    drop_m -= 0.2 * shin_m * np.sin(heels)  # or the knees would shut too far
    legs = aside_m, knees, STRADDLE * (twist == 0), heels
    return Posture(back_m, drop_m, *trunk, *legs).values


def trunk_m(rig: Rig, figure: Figure) -> Floats:
    """The centre of mass of the trunk and head."""
    shoulders_m = np.mean([figure.head(roles["upper"]) for roles in rig.map.arm_roles.values()], 0)
    return 0.36 * hips_m(rig, figure) + 0.64 * shoulders_m


def bulk(rig: Rig, figure: Figure, *, standing: bool) -> tuple[Floats, Floats]:
    """Centres (postures, balls, 3) and radii of the parts that a bend brings near to furniture."""
    hip_m, trunk = rig.hip_height_m, trunk_m(rig, figure)
    top = (rig.map.neck or rig.map.spine)[-1]
    tall_m = rig.height_m - rig.skeleton.head(top)[2]
    balls = [
        (
            figure.head(top) + rotate(figure.turn(top), 0.4 * tall_m * Z),
            min(0.7 * tall_m, 0.3 * hip_m),
        ),
        (trunk, 0.14 * hip_m),
        ((trunk + figure.head(top)) / 2, 0.12 * hip_m),  # so that no wall slips between them
    ]
    if standing:
        hips = hips_m(rig, figure)
        balls += [((trunk + hips) / 2, 0.12 * hip_m), (hips, 0.12 * hip_m)]
        # In a squat, an arm that rests on its thigh sticks its elbow out.
        squatting = smoothstep((1 - hips[:, 2:] / hip_m) / 0.3) * hip_m
        for arm, roles in rig.map.arm_roles.items():
            out_m = squatting * np.array([0.22 * side(arm), 0.12, -0.15])
            balls.append((figure.head(roles["upper"]) + out_m, 0.09 * hip_m))
        balls += [(figure.head(knee(rig, leg)), 1.45 * KNEE_RADIUS * hip_m) for leg in "LR"]
    return np.stack([ball for ball, _ in balls], axis=1), np.array([radius for _, radius in balls])
