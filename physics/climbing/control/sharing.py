"""Share the body's weight and acceleration among its limbs, as a virtual force at each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from ....rigs.arrays import Floats, slices
from ....rigs.rotations import Z
from ..model import ROOT, cross, levers
from .poser import Poser
from .purchase import Limb, Purchase

UNMET_N = np.array([6, 6, 6, 3, 3, 3])  # an unbalanced force or moment that counts as 1
LIFTED_M = 0.005  # a heel bears less above this, and nothing at twice as much
GRIP_PRICE, SHIFT_PRICE = 1.2, 0.3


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


class Supports:
    """What the limbs have to offer, in the pose that the poser now has.

    `loads` hold a limb back, from 1 down to 0.
    """

    def __init__(
        self,
        poser: Poser,
        stance: Mapping[Limb, Purchase],
        loads: Mapping[Limb, float] | None = None,
    ) -> None:
        offers, loads = {limb: own.offer for limb, own in stance.items()}, loads or {}
        self.forces_n = np.concatenate([o.forces_n * loads.get(k, 1) for k, o in offers.items()])
        places_m = np.concatenate([poser.at(limb, o.bearings_m) for limb, o in offers.items()])
        bodies = [poser.ends[limb] for limb, offer in offers.items() for _ in offer.prices]
        on_floor = np.array([own.site is None for own in stance.values() for _ in own.offer.prices])
        self.forces_n[on_floor] *= (2 - places_m[on_floor, 2:] / LIFTED_M).clip(0, 1)
        self.given = levers(poser.data, places_m, self.forces_n) * poser.moves[bodies]
        self.parts = dict(zip(offers, slices(o.prices for o in offers.values()), strict=True))
        self.prices = np.concatenate([offer.prices for offer in offers.values()])
        self.least = np.concatenate([offer.least for offer in offers.values()])
        self.poser, self.units = poser, np.concatenate([UNMET_N, poser.torques_nm])

    def share(self, needs: Floats) -> Sharing:
        """The least effort that meets the root's needs. A limb's torques are its own less J^T f."""
        mix = self._cheapest(needs, self.given, self.prices, self.least)
        left = needs - mix @ self.given
        shares = np.abs(left) / self.units
        grips = [float(mix[part].sum()) for limb, part in self.parts.items() if limb.is_hand]
        return Sharing(
            torques_nm=left[ROOT:],
            forces_n={limb: mix[part] @ self.forces_n[part] for limb, part in self.parts.items()},
            unmet=float(shares[:ROOT].max()),
            strain=max([float(shares[ROOT:].max()), *grips]),
            effort=float(shares @ shares + mix**2 @ self.prices)
            + GRIP_PRICE * sum(g**2 for g in grips),
        )

    def shifted(self, needs: Floats, shifts_m: Floats) -> Floats:
        """How the needs change (shifts, freedoms) if the centre of mass is moved by each."""
        data, change = self.poser.data, np.zeros((len(shifts_m), len(needs)))
        change[:, 3:ROOT] = cross(shifts_m, needs[2] * Z) @ data.xaxis[3:ROOT].T
        return change

    def easier_m(self, needs: Floats, shifts_m: Floats) -> Floats:
        """The mixture of these shifts (shifts, 3) of the centre of mass that most eases them."""
        given, more = (
            np.vstack([self.given, -self.shifted(needs, shifts_m)]),
            np.ones(len(shifts_m)),
        )
        prices, least = np.r_[self.prices, SHIFT_PRICE * more], np.r_[self.least, 0 * more]
        return self._cheapest(needs, given, prices, least)[len(self.given) :] @ shifts_m

    def _cheapest(self, needs: Floats, given: Floats, prices: Floats, least: Floats) -> Floats:
        """How much of each row of `given` to use, up to 1."""
        rows = given / self.units
        hessian = rows @ rows.T + np.diag(prices)
        for limb, part in self.parts.items():
            hessian[part, part] += GRIP_PRICE * limb.is_hand
        mix, gradient = np.zeros(len(rows)), -rows @ (needs / self.units)
        mujoco.mju_QP(
            mix, None, None, None, hessian, gradient, least, np.ones(len(rows)), *(None,) * 5
        )
        return mix
