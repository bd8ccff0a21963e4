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
from ...motion.style import side
from ...rigs.arrays import Floats, unit
from ...rigs.rotations import X, Y, Z, about, between, multiply, rotate
from ..world import Shift
from .arm import Arm
from .clearing import detour, held_off_m, swell
from .figure import Figure
from .posture import hips_m, knee
from .score import HOME, Mark, Move
from .turning import across, angle_about, least_jerk, partway, within

# Shares of a move: that in which the hand is tied to a fixed mark, and that in which it turns.
TIED, TURNED = (0.45, 0.25), 0.75
DIP = 0.3  # in arm lengths, the most that an arm makes up for a leaning trunk
EASED, LONGEST = 0.9, 0.975  # shares of its length: an arm on its way slows between these
LAP, THIGH_RADIUS = 0.42, 0.12  # the wrist's share of the thigh; its height in hip heights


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
    lapped = _lapped(moves, times_s, drop_m / arm.rig.hip_height_m)
    shoulder_m, home, to_body = figure.head(arm.bones[0]), _home(arm, figure, lapped), body.undone()

    # What is carried does not dip with the shoulder as the trunk leans, or it would meet a table.
    upright_m = arm.rig.skeleton.head(arm.bones[0])[2] - arm.rig.hip_height_m
    dips = (upright_m - (shoulder_m - hips_m(arm.rig, figure))[:, 2]) / (DIP * arm.length_m)
    bearer_m = shoulder_m + np.outer(DIP * arm.length_m * np.tanh(dips), Z)

    def at(mark: Mark, span: slice) -> Shift:
        if mark.kind == "fixed":
            return to_body.take(span).after(Shift(mark.turn, mark.wrist_m))
        if mark.kind == "home":
            return home.take(span)
        wrist_m = bearer_m[span] + mark.wrist_m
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
                path = _between(*ends[::-1], 1 - share, shoulder_m[span], way_m, move)
            else:
                last_m = way_m if move.to.kind == "fixed" else None
                path = _between(*ends, share, shoulder_m[span], last_m, move)
            detour_m, is_clear = detour(arm, move, share, path, body.take(span))
            brushes_s += [] if is_clear else [(move.start_s + move.end_s) / 2]
            wrist_m = path.move_m + np.outer(swell(share), detour_m)
            if len(move.load_m):
                step_s = times_s[1] - times_s[0]
                posed = Figure(figure.skeleton, figure.turns[span], figure.heads_m[span])
                off_m = held_off_m(
                    arm.rig, posed, path._replace(move_m=wrist_m), move.load_m, step_s
                )
                wrist_m -= np.outer(off_m * smoothstep(8 * swell(share)), Y)
            turns[span] = path.turn
            wrists_m[span] = shoulder_m[span] + _unlocked(arm, wrist_m - shoulder_m[span])
            was, will_be = mark.kind != "home", move.to.kind != "home"
            busy[span] = was + (will_be - was) * least_jerk(share)
        (turns[stay], wrists_m[stay]), busy[stay] = at(move.to, stay), move.to.kind != "home"
        mark = move.to
    return HandPath(Shift(turns, wrists_m), busy + (1 - busy) * lapped, brushes_s)


def _lapped(moves: Sequence[Move], times_s: Floats, drop: Floats) -> Floats:
    """How fully a hand's home is the lap. One with work to do does not go by way of it."""
    lapped, was_home = smoothstep((drop - 0.02) / 0.22), True
    for move in moves:
        span, is_home = within(times_s, move.start_s, move.end_s), move.to.kind == "home"
        if span.stop > span.start and was_home != is_home:
            lapped[span] = np.minimum(lapped[span], lapped[span][-1 if is_home else 0])
        was_home = is_home
    return lapped


def _home(arm: Arm, figure: Figure, lapped: Floats) -> Shift:
    """Hanging, or on the thigh as far as that has risen under it."""
    rig, hand = arm.rig, arm.hand
    hanging = Shift(figure.turn(arm.bones[-1]), figure.head(arm.bones[-1]))
    thigh = rig.map.leg_roles[arm.side]["upper"]
    hip_m, link_m = figure.head(thigh), figure.head(knee(rig, arm.side)) - figure.head(thigh)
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
    shoulder_m = figure.head(arm.bones[0])
    loose_m, lap_m = (np.linalg.norm(p - shoulder_m, axis=1) for p in (hanging.move_m, wrist_m))
    way = unit(hanging.move_m + lapped[:, None] * (wrist_m - hanging.move_m) + round_m - shoulder_m)
    # An elbow that is nearly straight turns fast, so its reach is given up gently.
    short_m = (loose_m - lap_m).clip(0) ** 2 / ((loose_m - lap_m).clip(0) + 0.03 * arm.length_m)
    place_m = shoulder_m + (loose_m - lapped**2 * short_m)[:, None] * way
    return Shift(partway(hanging.turn, multiply(lying, hanging.turn), lapped), place_m)


def _unlocked(arm: Arm, way_m: Floats) -> Floats:
    """A move's ways from the shoulder, eased short of a straight arm between its two ends."""
    lengths_m = np.linalg.norm(way_m, axis=1)
    free_m = np.linspace(lengths_m[0], lengths_m[-1], len(way_m)).clip(EASED * arm.length_m)
    room_m = (LONGEST * arm.length_m - free_m).clip(0.01 * arm.length_m)
    eased_m = free_m + room_m * np.tanh((lengths_m - free_m).clip(0) / room_m)
    return way_m * np.minimum(eased_m / lengths_m, 1)[:, None]


def _between(
    start: Shift,
    end: Shift,
    share: Floats,
    shoulder_m: Floats,
    way_m: Floats | None,
    move: Move,
) -> Shift:
    """A Bezier curve that rises first. With `way_m`, the end is fixed and is neared from there."""
    goal_m, done = end.move_m, least_jerk(1 - (1 - share) ** (1 + 1.3 * move.hanging))[:, None]
    if way_m is not None:
        there = share.argmax()
        # With a load, or a shoulder that has far to go, the arm would run out of length.
        far = np.ptp(shoulder_m[:, 2]) / np.linalg.norm((goal_m - shoulder_m)[there])
        tied = np.interp(far + len(move.load_m), (0.5, 1), TIED)
        carried_m = shoulder_m + (goal_m - shoulder_m)[there]
        goal_m = goal_m + smoothstep((1 - share) / tied)[:, None] * (carried_m - goal_m)
    gap_m = goal_m - start.move_m
    rise_m = 0.1 * gap_m + 0.7 * gap_m[:, 2:].clip(0) * Z
    last_m = -0.2 * gap_m if way_m is None else way_m
    wrist_m = start.move_m + done**2 * (3 - 2 * done) * gap_m
    wrist_m += 3 * done * (1 - done) * ((1 - done) * rise_m + done * last_m)
    if way_m is not None:  # the last of the way is straight, between open fingers or onto a table
        wrist_m -= smoothstep((done - 0.5) / 0.42) * across(wrist_m - goal_m, unit(way_m))
    return Shift(partway(start.turn, end.turn, least_jerk(share / TURNED)), wrist_m)
