"""The force transmission ratio, and from it how badly each limb needs a new hold."""

from __future__ import annotations

import math

import numpy as np

from ....rigs.arrays import Floats
from ..body.anatomy import MASS_KG
from ..control.poser import Poser
from ..control.purchase import Limb
from ..model import ROOT, levers

WEIGHT_N = 9.81 * MASS_KG
POOR_RATIO = 0.45  # in body weights
# A knee has this much left to give when it starts to count as near its limit.
STROKE_RAD = math.radians(85)


def ratio(poser: Poser, limb: Limb, bearing_m: Floats, way: Floats) -> float:
    """The radius along `way` of the limb's force ellipsoid, in body weights.

    That is (v^T J W^2 J^T v)^(-1/2), where W divides each joint by its greatest torque.
    """
    root = poser.bodies["chest" if limb.is_hand else "pelvis"]
    own = poser.moves[poser.ends[limb]] - poser.moves[root]
    arms_m = (levers(poser.data, poser.at(limb, bearing_m)[None], way[None])[0] * own)[ROOT:]
    # The wrist and the ankle only pass on what the long bones give, whatever the posture.
    arms_m[poser.model.dof_bodyid[ROOT:] == poser.ends[limb]] = 0
    return 1 / max(WEIGHT_N * float(np.linalg.norm(arms_m / poser.torques_nm)), 0.25)


def need(poser: Poser, limb: Limb, bearing_m: Floats, way: Floats) -> float:
    """It reaches 1 at a poor ratio, or when a leg has straightened and can push no further."""
    weak = POOR_RATIO / ratio(poser, limb, bearing_m, way)
    if limb.is_hand:
        return weak
    return max(
        1.2 * (1 - poser.data.qpos[poser.joints[f"knee.{limb.side}"]] / STROKE_RAD), weak / 4
    )
