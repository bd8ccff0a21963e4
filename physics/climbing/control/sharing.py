"""Share the body's weight and acceleration among its limbs, as a virtual force at each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from ....rigs.arrays import Floats, slices
from ..model import ROOT, levers
from .poser import Poser
from .purchase import Limb, Purchase

UNMET_N = np.array([6, 6, 6, 3, 3, 3])  # an unbalanced force or moment that counts as 1
GRIP_PRICE, FORCE_PRICE = 1.2, 0.05


class Sharing(NamedTuple):
    torques_nm: Floats  # (joints,)
    forces_n: dict[Limb, Floats]  # on the body
    unmet: float  # in UNMET_N
    strain: float  # the greatest share of a joint's strength, or of a grasp's
    effort: float


def needed(poser: Poser, speeds: Floats | float = 0, accelerations: Floats | float = 0) -> Floats:
    """Inverse dynamics at the poser's pose: what each freedom needs, with nothing touching."""
    model, data, found = poser.model, poser.data, np.empty(poser.model.nv)
    data.qvel[:], data.qacc[:] = speeds, accelerations
    mujoco.mj_comVel(model, data)
    mujoco.mj_rne(model, data, 1, found)
    return found


def share(
    poser: Poser,
    needs: Floats,
    supports: Mapping[Limb, Purchase],
    loads: Mapping[Limb, float] | None = None,
) -> Sharing:
    """The least effort that meets the root's needs. `loads` hold a limb back, from 1 down to 0.

    A limb's torques are then its needs less J^T f.
    """
    loads = loads or {}
    forces_n = np.concatenate([p.forces_n * loads.get(limb, 1) for limb, p in supports.items()])
    places_m = np.concatenate([poser.at(limb, p.bearings_m) for limb, p in supports.items()])
    bodies = [poser.ends[limb] for limb, p in supports.items() for _ in p.forces_n]
    given = levers(poser.data, places_m, forces_n) * poser.moves[bodies]
    units = np.concatenate([UNMET_N, poser.torques_nm])
    rows, parts = (
        given / units,
        dict(zip(supports, slices(p.forces_n for p in supports.values()), strict=True)),
    )
    hessian = rows @ rows.T + FORCE_PRICE * np.eye(len(rows))
    hands = [part for limb, part in parts.items() if limb.is_hand]
    for part in hands:
        hessian[part, part] += GRIP_PRICE
    mix, bounds = np.zeros(len(rows)), (np.zeros(len(rows)), np.ones(len(rows)))
    mujoco.mju_QP(mix, None, None, None, hessian, -rows @ (needs / units), *bounds, *(None,) * 5)
    left = needs - mix @ given
    shares, grips = np.abs(left / units), [float(mix[part].sum()) for part in hands]
    return Sharing(
        torques_nm=left[ROOT:],
        forces_n={limb: mix[part] @ forces_n[part] for limb, part in parts.items()},
        unmet=float(shares[:ROOT].max()),
        strain=max([shares[ROOT:].max(), *grips]),
        effort=float(shares @ shares) + GRIP_PRICE * sum(grip**2 for grip in grips),
    )
