"""A leg on the ground: the footprint fixes the sole, and IK finds the joints."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..curves import hermite
from ..rigs.arrays import Floats, Ints
from ..rigs.rotations import X, Z, about, multiply, rotate
from ..rigs.skeleton import BonePose
from .leg import Joints, Leg, Placed
from .score import Score
from .style import Keys


class Moments(NamedTuple):
    """Samples of one leg's stances, or of its swings. All are (samples,) but `mount`."""

    times_s: Floats
    step: Ints
    progress: Floats
    vigour: Floats
    mount: BonePose


def wanted_stance(score: Score, leg: Leg, moments: Moments) -> tuple[Joints, BonePose]:
    """The style's joints before IK, and the pose that the ground gives the foot bone."""
    style, steps = leg.style, score.footsteps[leg.name]

    def angle(keys: Keys) -> Floats:
        return moments.vigour * hermite.rounded(np.radians(keys), moments.progress)

    def joint(role: str) -> Floats:
        return angle(style.stance.get(role, (0, 0)) if role in leg.roles else (0, 0))

    # The last bone rolls along the ground, and where it is a toe the foot rises about its head.
    roll, toe = angle(style.roll), joint("toe")
    last = leg.rest("toe" if "toe" in leg.roles else "foot")
    pitch = about(X, roll - toe)
    head = score.rig.soles[leg.name].rolled(last, roll) + rotate(pitch, leg.rest("foot") - last)
    head -= leg.rest("foot") * (1, 1, 0)

    position, heading = score.route.at(moments.times_s)
    to_body = about(Z, -heading)
    print_turn = multiply(to_body, steps.turn[moments.step])
    head = rotate(to_body, steps.place_m[moments.step] - position) + rotate(print_turn, head)

    load = -np.cos(2 * np.pi * moments.progress)
    unsolved = np.zeros_like(roll)
    joints = Joints(
        sweep=leg.sweep_towards(moments.mount, head),
        rise_m=style.girdle_rise * score.rig.hip_height_m * moments.vigour * load,
        spread=unsolved,
        aim=unsolved,
        hinges=leg.flexing * np.column_stack([joint(role) for role in leg.hinge_roles]),
        foot=unsolved,
        foot_give=np.zeros((len(roll), 2)),
        toe=toe,
    )
    return joints, BonePose(multiply(print_turn, pitch), head)


def solve_stance(score: Score, leg: Leg, moments: Moments) -> Placed:
    return leg.place(moments.mount, *wanted_stance(score, leg, moments))


def overreach_m(score: Score, leg: Leg, moments: Moments) -> Floats:
    """How far the top of the leg must come down for the foot to be in easy reach."""
    joints, foot = wanted_stance(score, leg, moments)
    _, socket = leg.socket(moments.mount, joints.sweep, joints.rise_m)
    opened = np.radians(leg.style.stretch) * moments.vigour[:, None] * leg.fold_shares
    longest = leg.chain.length_m(leg.chain.limited(joints.hinges - opened)[0])
    x, y, height = (socket.head_m - foot.head_m).T
    return height - np.sqrt((longest**2 - x**2 - y**2).clip((0.4 * longest) ** 2))
