"""Where a hand is at each moment, in the body's frame.

A hand on its way goes with its shoulder, as it would if the joints turned evenly. So it stays in
reach while the trunk bends or rises, and only its last moments are tied to the furniture.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...curves.filters import smoothstep
from ...curves.keyed import Keyed
from ...motion.style import side
from ...rigs.arrays import Floats, unit
from ...rigs.rotations import X, Y, Z, about, between, multiply, rotate
from ..solids import distances_m
from ..world import Shift
from .arm import Arm
from .figure import Figure
from .posture import knee
from .score import HOME, Mark, Move
from .turning import angle_about, least_jerk, partway, within

TIED = 0.3  # the share of a move in which the hand is still tied to a fixed mark
TURNED = 0.75  # and that in which it turns, away from the fixed mark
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
LAP, THIGH_RADIUS = 0.42, 0.115  # the wrist's share of the thigh; its height in hip heights


class HandPath(NamedTuple):
    pose: Shift  # its turn, and its wrist
    busy: Floats  # from 0 where it just hangs
    brushes_s: list[float]  # when it could not be kept clear


def hand_path(
    arm: Arm,
    moves: Sequence[Move],
    times_s: Floats,
    body: Shift,
    figure: Figure,
    drop_m: Floats,
) -> HandPath:
    """`body` takes the body's frame to character space, and `drop_m` is the posture's."""
    shoulder_m, (home, lapped) = figure.head(arm.bones[0]), _home(arm, figure, drop_m)
    to_body = body.undone()

    def at(mark: Mark, span: slice) -> Shift:
        if mark.kind == "fixed":
            return _some(to_body, span).after(Shift(mark.turn, mark.wrist_m))
        if mark.kind == "home":
            return _some(home, span)
        wrist_m = shoulder_m[span] + mark.wrist_m
        return Shift(np.tile(mark.turn, (len(wrist_m), 1)), wrist_m)

    turns, wrists_m, busy = home.turn.copy(), home.move_m.copy(), np.zeros(len(times_s))
    mark, brushes_s = HOME, []
    for move, until_s in zip(moves, [*(m.start_s for m in moves[1:]), math.inf], strict=False):
        span, stay = within(times_s, move.start_s, move.end_s), within(times_s, move.end_s, until_s)
        if span.stop > span.start:
            share = (times_s[span] - move.start_s) / (move.end_s - move.start_s)
            ends, leaves = (at(mark, span), at(move.to, span)), mark.kind == "fixed"
            way_m = rotate(to_body.turn[span], move.way_m)
            if leaves:  # leaving a fixed mark is arriving at it, backward
                path = _between(*ends[::-1], 1 - share, shoulder_m[span], way_m)
            else:
                path = _between(
                    *ends, share, shoulder_m[span], way_m if move.to.kind == "fixed" else None
                )
            detour_m, is_clear = _detour(arm, move, share, path, _some(body, span))
            brushes_s += [] if is_clear else [(move.start_s + move.end_s) / 2]
            turns[span], wrists_m[span] = path.turn, path.move_m + np.outer(_swell(share), detour_m)
            was, will_be = mark.kind != "home", move.to.kind != "home"
            busy[span] = was + (will_be - was) * least_jerk(share)
        (turns[stay], wrists_m[stay]), busy[stay] = at(move.to, stay), move.to.kind != "home"
        mark = move.to
    return HandPath(Shift(turns, wrists_m), busy + (1 - busy) * lapped, brushes_s)


def _some(shift: Shift, span: slice) -> Shift:
    return Shift(shift.turn[span], shift.move_m[span])


def _home(arm: Arm, figure: Figure, drop_m: Floats) -> tuple[Shift, Floats]:
    """Hanging, or on the thigh as far as that has risen under it, and how far that is."""
    rig, hand = arm.rig, arm.hand
    hanging = Shift(figure.turn(arm.bones[-1]), figure.head(arm.bones[-1]))
    thigh = rig.map.leg_roles[arm.side]["upper"]
    hip_m, link_m = figure.head(thigh), figure.head(knee(rig, arm.side)) - figure.head(thigh)
    lapped = smoothstep((drop_m / rig.hip_height_m - 0.02) / 0.22)
    top, out = rotate(figure.turn(thigh), -Y), side(arm.side) * rotate(figure.turn(thigh), X)
    # The further a body leans over its lap, the nearer to the knees its hands lie.
    over = ((figure.head(arm.bones[0]) - hip_m) * unit(link_m)).sum(axis=1) / arm.length_m
    along = (LAP + 0.45 * over.clip(0, 0.7))[:, None] * link_m
    wrist_m = hip_m + along + rig.hip_height_m * (THIGH_RADIUS * top + 0.035 * out)
    pointing = unit(unit(link_m) - 0.2 * out + 0.05 * top)
    aimed = between(rotate(hanging.turn, hand.along), pointing)
    palm = rotate(multiply(aimed, hanging.turn), hand.palm)
    lying = multiply(about(pointing, angle_about(pointing, palm, -top - 0.25 * out)), aimed)
    # It goes round the side of the thigh to get there.
    round_m = np.sin(np.pi * lapped)[:, None] * 0.04 * rig.hip_height_m * out
    place_m = hanging.move_m + lapped[:, None] * (wrist_m - hanging.move_m) + round_m
    return Shift(partway(hanging.turn, multiply(lying, hanging.turn), lapped), place_m), lapped


def _between(
    start: Shift, end: Shift, share: Floats, shoulder_m: Floats, way_m: Floats | None
) -> Shift:
    """A Bezier curve that rises first. With `way_m`, the end is fixed and is neared from there."""
    goal_m, done = end.move_m, least_jerk(share)[:, None]
    if way_m is not None:
        there = share.argmax()
        carried_m = shoulder_m + (goal_m - shoulder_m)[there]
        goal_m = goal_m + smoothstep((1 - share) / TIED)[:, None] * (carried_m - goal_m)
    gap_m = goal_m - start.move_m
    rise_m = 0.1 * gap_m + 0.7 * gap_m[:, 2:].clip(0) * Z
    last_m = -0.2 * gap_m if way_m is None else way_m
    wrist_m = start.move_m + done**2 * (3 - 2 * done) * gap_m
    wrist_m += 3 * done * (1 - done) * ((1 - done) * rise_m + done * last_m)
    return Shift(partway(start.turn, end.turn, least_jerk(share / TURNED)), wrist_m)


def _swell(share: Floats) -> Floats:
    return np.sin(np.pi * least_jerk(share)) ** 1.5


def _detour(arm: Arm, move: Move, share: Floats, path: Shift, body: Shift) -> tuple[Floats, bool]:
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
    for detour_m in DETOURS * (side(arm.side), 1, 1) * arm.length_m:
        tried_m = points_m + np.outer(_swell(TRIED), rotate(heading, detour_m))[:, None]
        lack = float((wanted_m - gaps_m(tried_m)).clip(0).sum())
        if lack < least:
            best_m, least = detour_m, lack
        if not lack:
            break
    return best_m, least < 0.05 * arm.hand.length_m
