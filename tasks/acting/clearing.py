"""Keep a hand, and what it holds, clear of the furniture and of the body."""

from __future__ import annotations

import math

import numpy as np

from ...curves.filters import envelope
from ...curves.keyed import Keyed
from ...motion.style import side
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rotations import Z, rotate
from ..solids import distances_m
from ..world import Shift
from .arm import Arm
from .figure import Figure
from .posture import hips_m, knee
from .score import Move
from .turning import least_jerk

# In hand lengths: how far the middle of the hand keeps from furniture, and what it holds.
HAND_ROOM, LOAD_ROOM = 0.13, 0.06
# In arm lengths, the detours that are tried in turn: up, back towards the body, and outward.
DETOURS = np.array(
    [
        (0, 0, 0),
        (0, 0, 0.08),
        (0, 0.1, 0.05),
        (0, 0.1, 0.17),
        (0, 0.22, 0.1),
        (0.1, 0.22, 0.25),
        (0.15, 0.38, 0.2),
        (0.1, 0.38, 0.45),
        (0.25, 0.5, 0.1),
    ]
)
TRIED = np.linspace(0, 1, 33)
UPWARD = np.outer([0, 0.08, 0.17, 0.28, 0.42], Z)  # a bulky load has the body in its way
KNEE, THIGH, TRUNK = 0.09, 0.1, 0.14  # radii, in hip heights
FORESIGHT_S = 0.3


def swell(share: Floats) -> Floats:
    return np.sin(np.pi * least_jerk(share)) ** 1.5


def detour(arm: Arm, move: Move, share: Floats, path: Shift, body: Shift) -> tuple[Floats, bool]:
    """The least that keeps the hand and its load off the furniture, and whether any does."""
    if not len(move.near_m):
        return np.zeros(3), True
    outline_m = np.vstack([arm.outline_m, move.load_m])
    rooms = np.r_[np.full(len(arm.outline_m), HAND_ROOM), np.full(len(move.load_m), LOAD_ROOM)]
    placed = body.after(path)
    points_m = Shift(placed.turn[:, None], placed.move_m[:, None]).of(outline_m)
    # The same moments are tried at any frame rate.
    points_m = Keyed(share, points_m.reshape(len(share), -1)).at(TRIED).reshape(len(TRIED), -1, 3)
    heading = body.turn[len(share) // 2]

    def gaps_m(points: Floats) -> Floats:
        return distances_m(move.near_m, points.reshape(-1, 3)).reshape(points.shape[:-1])

    # Near each end there can be no more room than there is at that end.
    wanted_m = np.tile(rooms * arm.hand.length_m, (len(TRIED), 1))
    for end, gap_m in zip((0, -1), gaps_m(points_m[[0, -1]]), strict=True):
        gone_m = np.linalg.norm(points_m - points_m[end], axis=-1)
        wanted_m = np.minimum(wanted_m, 0.8 * gap_m + 0.15 * gone_m - 1e-3)
    best_m, least = np.zeros(3), math.inf
    is_bulky = len(move.load_m) and np.ptp(move.load_m, axis=0).max() > 2 * arm.hand.length_m
    for detour_m in (UPWARD if is_bulky else DETOURS) * (side(arm.side), 1, 1) * arm.length_m:
        tried_m = points_m + np.outer(swell(TRIED), rotate(heading, detour_m))[:, None]
        lack = float((wanted_m - gaps_m(tried_m)).clip(0).sum())
        if lack < least:
            best_m, least = detour_m, lack
        if not lack:
            break
    return best_m, least < 0.05 * arm.hand.length_m


def held_off_m(rig: Rig, figure: Figure, hand: Shift, load_m: Floats, step_s: float) -> Floats:
    """How much further ahead a load must be to clear the knees, thighs and belly (samples,)."""
    points_m = Shift(hand.turn[:, None], hand.move_m[:, None]).of(load_m)
    low_m, high_m = points_m.min(axis=1), points_m.max(axis=1)
    balls = [(figure.head(bone), TRUNK) for bone in rig.map.spine] + [(hips_m(rig, figure), TRUNK)]
    for leg, roles in rig.map.leg_roles.items():
        hip_m, knee_m = figure.head(roles["upper"]), figure.head(knee(rig, leg))
        balls += [(knee_m, KNEE), ((hip_m + knee_m) / 2, THIGH), ((hip_m + 3 * knee_m) / 4, KNEE)]
    pushes_m = []
    for centre_m, radius in balls:
        x, _, z = (centre_m - centre_m.clip(low_m, high_m)).T
        depth = (radius * rig.hip_height_m) ** 2 - x**2 - z**2
        into_m = (high_m[:, 1] - centre_m[:, 1] + np.sqrt(depth.clip(0))).clip(0)
        pushes_m.append(into_m * np.tanh(depth.clip(0) / (0.03 * rig.hip_height_m) ** 2))
    return envelope(np.max(pushes_m, axis=0), FORESIGHT_S / step_s)
