"""One simulated hand: its servos, and the grip feedback law."""

from __future__ import annotations

import numpy as np

from ....rigs.arrays import Floats
from ....rigs.hands import JOINTS, Hand
from ..body.hand import finger_joint
from ..grasps.synergies import for_hand
from ..model import ROOT, Data, Model, levers, moved_by

GRIP_GAIN = 1.0


class Fingers:
    def __init__(self, model: Model, hand: Hand, gain: float = GRIP_GAIN) -> None:
        self.hand, self.gain = hand, gain
        real = [(f, j) for f, one in enumerate(hand.fingers) for j in range(len(one.bones) + 1)]
        self.dofs = np.array([model.joint(finger_joint(hand.side, *at)).id for at in real])
        self.slots = np.array([finger * JOINTS + joint for finger, joint in real])
        self.motors = self.dofs - ROOT
        self.stiffness = model.actuator_gainprm[self.motors, 0]
        self.limits = model.jnt_range[self.dofs].T
        self.moves = moved_by(model)[model.geom_bodyid][:, self.dofs]  # (shapes, joints)
        self.is_finger = self.moves.any(axis=1)

    def targets(self, angles: Floats | None) -> Floats:
        """For each joint, from the angles (2, 4) of the thumb and a finger. None is relaxed."""
        whole = self.hand.relaxed if angles is None else for_hand(self.hand, angles)
        return whole.ravel()[self.slots]

    def drive(self, data: Data, targets: Floats, support_n: Floats | None = None) -> None:
        """`support_n` is the force with which the hand is to pull on its hold."""
        if support_n is not None and self.gain:
            targets = targets + self.squeeze_nm(data, support_n) / self.stiffness
        data.ctrl[self.motors] = targets

    def squeeze_nm(self, data: Data, support_n: Floats) -> Floats:
        """tau = sum of J_i^T f_i, where f_i = alpha n n^T f_s at each segment that touches.

        Alpha is the gain shared among the segments that face the pull. The others cannot help.
        """
        shapes = data.contact.geom
        own = self.is_finger[shapes]
        touching = np.flatnonzero(own.any(axis=1))
        second = own[touching, 1]
        # MuJoCo's normals point from the first shape to the second.
        normals = data.contact.frame[touching, :3] * np.where(second, -1, 1)[:, None]
        facing_n = (normals @ support_n).clip(0)
        if not facing_n.any():
            return np.zeros(len(self.dofs))
        alpha = self.gain * np.linalg.norm(support_n) / max(facing_n.sum(), 1e-9)
        rows = levers(data, data.contact.pos[touching], normals)[:, self.dofs]
        return (
            min(alpha, 1.0) * facing_n @ (rows * self.moves[shapes[touching, second.astype(int)]])
        )

    def angles(self, positions: Floats) -> Floats:
        """As `rigs.hands` counts them (samples, joints), from the model's (samples, freedoms)."""
        found = np.tile(self.hand.relaxed, (len(positions), 1))
        found[:, self.slots] = positions[:, self.dofs]
        return found
