"""Inverse dynamics of a lift: the torques at the elbow, the shoulder and the lower back.

Each segment is a point mass, so a joint bears the sum of r x m (a + g) over all that is beyond it.
The shares of the body's mass are Dempster's, as Winter tabulates them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...motion.stride import GRAVITY
from ...rigs.arrays import Floats
from ...rigs.rotations import Z
from ..acting.turning import least_jerk

JOINTS = ("elbow", "shoulder", "lower back")
# Of a fit adult. With size, mass grows as its cube and so does torque.
ADULT_HEIGHT_M, ADULT_KG, STRENGTHS_N_M = 1.75, 72.0, np.array([65.0, 75.0, 380.0])
TRUNK, UPPER_ARM, FOREARM, HAND = 0.578, 0.028, 0.016, 0.006  # the first is with the head
# A person spends about this share of the strength that the weight leaves on getting it moving.
HASTE = 0.15
SLOWINGS = np.geomspace(1, 4, 29)
_SHARES = np.linspace(0, 1, 21)


class Joints(NamedTuple):
    """Places (..., 3) in the body's frame."""

    hips: Floats
    trunk: Floats  # its centre of mass
    shoulder: Floats
    elbow: Floats
    wrist: Floats
    load: Floats  # where its weight bears on this hand


@dataclass(frozen=True)
class Lift:
    height_m: float  # of the body
    load_kg: float
    hands: int

    @property
    def body_kg(self) -> float:
        return ADULT_KG * self._bulk

    @property
    def _bulk(self) -> float:
        return (self.height_m / ADULT_HEIGHT_M) ** 3

    def torques_n_m(self, joints: Joints, accelerations: Joints | None = None) -> Floats:
        """The size of each (..., JOINTS). With two hands, the other mirrors this one."""
        masses_kg = np.array([0, HAND, FOREARM, UPPER_ARM, TRUNK]) * self.body_kg
        masses_kg[0] = self.load_kg / self.hands
        places = _centres(joints)
        pulls = _centres(accelerations) if accelerations else 0 * places
        forces = masses_kg[:, None] * (pulls + GRAVITY * Z)

        def about(joint: Floats) -> Floats:
            return np.cross(places - joint[..., None, :], forces)

        elbow = about(joints.elbow)[..., :3, :].sum(axis=-2)
        shoulder = about(joints.shoulder)[..., :4, :].sum(axis=-2)
        on_back = about(joints.hips)
        arms = on_back[..., :4, :].sum(axis=-2) * (self.hands, 2 - self.hands, 2 - self.hands)
        all_three = np.stack([elbow, shoulder, arms + on_back[..., 4, :]], axis=-2)
        return np.linalg.norm(all_three, axis=-1)

    def efforts(self, joints: Joints, accelerations: Joints | None = None) -> Floats:
        """Each torque as a share of that joint's strength."""
        return self.torques_n_m(joints, accelerations) / (STRENGTHS_N_M * self._bulk)

    def duration_s(self, start: Joints, end: Joints, easy_s: float) -> float:
        """How long the body takes between two poses, if it would take `easy_s` unburdened."""
        done = least_jerk(_SHARES)[:, None]
        surge = (60 * _SHARES * (1 - _SHARES) * (1 - 2 * _SHARES))[:, None]
        durations_s = easy_s * SLOWINGS[:, None, None]
        way = Joints(*(a + done * (b - a) for a, b in zip(start, end, strict=True)))
        pulls = Joints(*(surge * (b - a) / durations_s**2 for a, b in zip(start, end, strict=True)))
        held = self.efforts(way)
        allowed = held + HASTE * (1 - held).clip(0.05)
        bearable = (self.efforts(way, pulls) <= allowed).all(axis=(1, 2))
        return float(easy_s * SLOWINGS[bearable.argmax() if bearable.any() else -1])

    def lean_rad(self, joints: Joints) -> Floats:
        """The trunk's pitch and tilt (2,) that would bring the load's moment back over the hips."""
        out_m, trunk_m = joints.load - joints.hips, joints.trunk - joints.hips
        heft = TRUNK * self.body_kg * trunk_m[2] + self.load_kg * max(out_m[2], 0)
        return self.load_kg * np.array([out_m[1], -out_m[0] * (2 - self.hands)]) / heft


def _centres(joints: Joints) -> Floats:
    """(..., 5, 3) of the load, hand, forearm, upper arm and trunk."""
    _, trunk, shoulder, elbow, wrist, load = np.broadcast_arrays(*joints)
    links = (wrist + load) / 2, elbow + 0.43 * (wrist - elbow), shoulder + 0.44 * (elbow - shoulder)
    return np.stack([load, *links, trunk], axis=-2)
