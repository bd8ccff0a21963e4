"""Neck, tail and arms: the parts that hang from the trunk and follow it late."""

from __future__ import annotations

import math

import numpy as np

from ..cpg.kuramoto import Beat
from ..rigs.arrays import Floats
from ..rigs.rig_map import ARM_ROLES
from ..rigs.rotations import X, Y, Z, about, attitude, between, multiply
from ..rigs.skeleton import BonePose, Skeleton
from .score import Score, lengthwise
from .style import side
from .trunk import Trunk

# A quadruped carries its neck this much lower in a full crouch.
CROUCH_NECK_DEG = 15.0


def pose_neck(score: Score, beat: Beat, trunk: Trunk) -> dict[str, BonePose]:
    rig, style, amount = score.rig, score.stride.style.neck, score.controls.head
    bones = rig.map.neck
    if not bones:
        return {}
    chest = trunk.angles_rad[:, -1]
    lowered = score.posture * style.lower
    if rig.map.kind == "quadruped":
        lowered += score.controls.crouch * CROUCH_NECK_DEG
    reach_m = rig.skeleton.head(bones[0])[1] - rig.skeleton.head(bones[-1])[1]
    levelling = style.level * trunk.shoulder_bob_m / max(reach_m, 0.3 * rig.hip_height_m)

    turns = []
    for i in range(len(bones)):
        along = (i + 1) / len(bones)
        # A neck swings mostly at its base.
        share, delay = min(1, 0.4 + along), style.delay * i / max(len(bones) - 1, 1)
        nod = amount * lengthwise(beat, "neck", style.nod_once, style.nod_twice, delay)
        angles = chest * (1 - style.steady * share)
        if i == len(bones) - 1:
            angles[:, 0] += np.radians(score.posture * style.head_pitch + style.head_follow * nod)
        else:
            angles[:, 0] += share * (np.radians(lowered + nod) + levelling)
        angles[:, 1] -= along * np.radians(amount * score.sideways(beat, "neck", style.tilt, delay))
        angles[:, 2] += along * np.radians(amount * score.sideways(beat, "neck", style.turn, delay))
        turns.append(attitude(angles))
    return _chain(rig.skeleton, trunk.bones, bones, turns)


def pose_tail(score: Score, beat: Beat, trunk: Trunk) -> dict[str, BonePose]:
    skeleton, bones = score.rig.skeleton, score.rig.map.tail
    style, amount = score.stride.style.tail, score.controls.tail
    turns = []
    for i, bone in enumerate(bones):
        along = i / max(len(bones) - 1, 1)
        _, back, up = skeleton.tails_m[skeleton.index(bone)] - skeleton.head(bone)
        at_rest = math.atan2(up, back)
        carried = math.radians(np.interp(along, (0, 1), style.elevation))
        # The wave grows as it travels, as along a whip.
        delay, size = style.delay * along, amount * (0.35 + 0.65 * along)
        lift = size * lengthwise(beat, "tail", style.lift_once, style.lift_twice, delay)
        swish = size * score.sideways(beat, "tail", style.swish, delay)

        angles = trunk.angles_rad[:, 0] * 0.7 * (1 - along) ** 2
        angles[:, 0] += score.posture * style.stream * (carried - at_rest) + np.radians(lift)
        swish_axis = np.array([0, math.sin(at_rest), -math.cos(at_rest)])
        turns.append(multiply(attitude(angles), about(swish_axis, np.radians(swish))))
    return _chain(skeleton, trunk.bones, bones, turns)


def pose_arms(score: Score, beat: Beat, trunk: Trunk) -> dict[str, BonePose]:
    skeleton, style, posture = score.rig.skeleton, score.stride.style.arms, score.posture
    posed: dict[str, BonePose] = {}
    for arm, roles in score.rig.map.arm_roles.items():
        bones = tuple(roles[role] for role in ARM_ROLES)
        swing, bend, flick = (
            size * beat.wave(f"arm_{arm}", peak)
            for size, peak in (style.swing, style.elbow_swing, style.wrist_swing)
        )
        # Arms hang by gravity, so they take the chest's twist but not its lean.
        upper = multiply(
            attitude(trunk.angles_rad[:, -1] * (0, 0.5, 1)),
            about(X, -np.radians(posture * style.forward + swing)),
            about(Y, -side(arm) * math.radians(style.spread)),
            about(Z, -side(arm) * np.radians(posture * style.inward + style.crossing * swing)),
        )
        lower = multiply(upper, about(X, -np.radians(posture * style.elbow + bend).clip(0)))
        hand = multiply(lower, about(X, -np.radians(flick)))
        # Whatever the rest pose, each bone is first brought straight down.
        upper_down, lower_down = between(np.diff([skeleton.head(b) for b in bones], axis=0), -Z)
        turns = [
            multiply(upper, upper_down),
            multiply(lower, lower_down),
            multiply(hand, lower_down),
        ]
        posed |= _chain(skeleton, trunk.bones, bones, turns)
    return posed


def _chain(
    skeleton: Skeleton, trunk: dict[str, BonePose], bones: tuple[str, ...], turns: list[Floats]
) -> dict[str, BonePose]:
    posed: dict[str, BonePose] = {}
    for bone, turn in zip(bones, turns, strict=True):
        posed[bone] = BonePose(turn, skeleton.follow(trunk | posed, bone).head_m)
    return posed
