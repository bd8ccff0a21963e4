"""Lay a score over the gait: posture first, then the head, the hands and what they hold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...curves.filters import smoothstep
from ...curves.keyed import Keyed
from ...rigs.arrays import Floats
from ...rigs.clip import Clip
from ...rigs.hands import Hand
from ...rigs.rig import Rig
from ...rigs.rotations import IDENTITY, Z, about
from ..speech.visemes import emphasis
from ..world import Shift
from .arm import Arm
from .figure import Figure
from .gaze import gaze_spins
from .hand_paths import hand_path
from .posture import Posture, bent, postures_at
from .score import BODY, Hold, Score
from .turning import within

SLIP = 0.06  # in hand lengths, how far a hand may be from what it holds without a warning


class Acted(NamedTuple):
    clip: Clip
    fingers: dict[str, Floats]  # by hand, its angles (samples, joints)
    hands: dict[str, Shift]  # each hand's motion from rest, in character space
    things: dict[str, Shift]  # each moved thing's, from where the scene has it
    brushes_s: list[float]  # when a hand could not be kept off the furniture
    slips_s: list[float]  # when an arm was too short for what it held


def act(rig: Rig, hands: Mapping[str, Hand], score: Score, gait: Clip) -> Acted:
    times_s, figure = gait.times_s, Figure(rig.skeleton, gait.turns, gait.heads_m)
    body = Shift(about(Z, gait.heading_rad), gait.travel_m)
    postures = postures_at(times_s, score.posture, score.bends)
    if postures.any():
        figure = bent(rig, figure, postures)
    nods = emphasis(score.lines, times_s) if score.lines else 0 * times_s
    glances = [*score.glimpses, *score.looks]
    figure = figure.spun(gaze_spins(rig, figure, glances, times_s, body, nods))

    arms = {side: Arm(rig, hand) for side, hand in hands.items()}
    drop_m = Posture(*postures.T).drop_m
    paths = {
        side: hand_path(arm, score.moves.get(side, ()), times_s, body, figure, drop_m)
        for side, arm in arms.items()
    }
    poses = {side: body.after(path.pose) for side, path in paths.items()}
    things = _carried(score.holds, times_s, poses | {BODY: body})
    reached, slips_s = {}, []
    for side, arm in arms.items():
        wanted, step_s = body.undone().after(poses[side]), times_s[1] - times_s[0]
        figure = figure.spun(arm.spins(figure, wanted, paths[side].busy, step_s))
        bone = arm.bones[-1]
        pose = body.after(Shift(figure.turn(bone), figure.head(bone)))
        reached[side] = pose.after(Shift(IDENTITY, -rig.skeleton.head(bone)))
        misses_m = np.linalg.norm(pose.move_m - poses[side].move_m, axis=1)
        for hold in (hold for hold in score.holds if side in hold.hands):
            span = within(times_s, hold.start_s, hold.end_s)
            slips_s += times_s[span][misses_m[span] > SLIP * arm.hand.length_m][:1].tolist()
    return Acted(
        clip=replace(gait, turns=figure.turns, heads_m=figure.heads_m),
        fingers={side: _fingers(keys, times_s) for side, keys in score.fingers.items()},
        hands=reached,
        things=things,
        brushes_s=[time_s for path in paths.values() for time_s in path.brushes_s],
        slips_s=slips_s,
    )


def _carried(holds: list[Hold], times_s: Floats, hands: dict[str, Shift]) -> dict[str, Shift]:
    """The things' motions. A second hand on a thing is moved in `hands` to go with the first."""
    spans: dict[str, list[tuple[slice, Shift]]] = {}
    for hold in holds:
        # The hand rests for a moment at each end, so the last sample is where the thing is left.
        span = within(times_s, hold.start_s, hold.end_s)
        (lead, taken), *others = hold.hands.items()
        motion = hands[lead].take(span).after(taken.undone())
        for side, pose in others:
            hands[side].turn[span], hands[side].move_m[span] = motion.after(pose)
        for name, earlier in hold.things.items() if span.stop > span.start else ():
            spans.setdefault(name, []).append((span, motion.after(earlier)))
    found = {}
    for name, parts in spans.items():
        turn, move_m = np.tile(IDENTITY, (len(times_s), 1)), np.zeros((len(times_s), 3))
        nexts = [*(span.start for span, _ in parts[1:]), None]
        for (span, shift), until in zip(parts, nexts, strict=True):
            turn[span], move_m[span] = shift
            turn[span.stop : until], move_m[span.stop : until] = shift.turn[-1], shift.move_m[-1]
        found[name] = Shift(turn, move_m)
    return found


def _fingers(keys: list[tuple[float, Floats]], times_s: Floats) -> Floats:
    """Eased from each key to the next."""
    keys_s, angles = np.array([time_s for time_s, _ in keys]), np.array([a for _, a in keys])
    if not angles.size:
        return np.empty((len(times_s), 0))
    counts = np.arange(len(keys), dtype=float)
    whole, part = np.divmod(np.interp(times_s, keys_s, counts), 1)
    return Keyed(counts, angles).at(whole + smoothstep(part))
