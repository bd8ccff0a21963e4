"""The spine, from pelvis to chest: its rise and fall, rocking, bending and twisting."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..cpg.kuramoto import Beat
from ..rigs.arrays import Floats
from ..rigs.rotations import X, Z, about, attitude, multiply, rotate
from ..rigs.skeleton import BonePose
from .bounce import spring_height
from .drive import limb_pairs
from .score import Score, lengthwise
from .stride import GRAVITY
from .style import STILL, GirdleStyle, Wave

# The steepest that the trunk tips or yaws to put its two ends in place, as a sine.
STEEPEST = 0.6
# An upright trunk leans this far forward in a full crouch, to keep its weight over its feet.
CROUCH_LEAN_DEG = 25.0


class Trunk(NamedTuple):
    bones: dict[str, BonePose]
    angles_rad: Floats  # (samples, spine bones, 3) pitch, roll and yaw
    shoulder_bob_m: Floats  # (samples,) about its mean


def pose_trunk(score: Score, beat: Beat, drops_m: Floats) -> Trunk:
    """`drops_m` (samples, 2) is how far below rest the hips and the shoulders ride."""
    rig, style = score.rig, score.stride.style
    hind, fore = limb_pairs(score.stride.touchdowns)
    bobs = _bobs_m(score, beat)
    shifts = np.zeros((len(bobs), 2, 3))
    shifts[:, :, 2] = bobs - drops_m
    shifts[:, :, 1] = (
        -rig.hip_height_m * lengthwise(beat, "spine", STILL, style.trunk.surge)[:, None]
    )
    shifts[:, 0, 0] = rig.hip_height_m * _left_less_right(beat, hind, style.hips.sway)
    shifts[:, 1, 0] = rig.hip_height_m * _left_less_right(beat, fore, style.shoulders.sway)

    angles = _spine_angles(score, beat)
    turns = attitude(angles)
    rest = np.array([rig.skeleton.head(bone) for bone in rig.map.spine])
    links = rotate(turns[:, :-1], np.diff(rest, axis=0))
    heads = np.concatenate([np.zeros_like(links[:, :1]), links.cumsum(axis=1)], axis=1)

    def girdle(legs: tuple[str, str], bone: int) -> tuple[Floats, Floats]:
        """The point between two legs' upper joints: as the spine now has it, and as wanted."""
        joints = [rig.skeleton.head(rig.map.leg_roles[leg]["upper"]) for leg in legs]
        centre = np.mean(joints, axis=0)
        return heads[:, bone] + rotate(turns[:, bone], centre - rest[bone]), centre + shifts[
            :, bone
        ]

    anchor, goal = girdle(hind, 0)
    heads_from_anchor = heads - anchor[:, None]
    if rig.map.kind == "quadruped":
        shoulders, shoulder_goal = girdle(fore, -1)
        pitch, yaw = _swing_onto(shoulders - anchor, shoulder_goal - goal)
        swing = multiply(about(Z, yaw), about(X, pitch))
        # A bending back shortens the trunk; its centre of mass keeps to the route all the same.
        shortfall = shoulder_goal - goal - rotate(swing, shoulders - anchor)
        goal = goal + style.trunk.fore_weight * shortfall
        heads_from_anchor = rotate(swing[:, None], heads_from_anchor)
        turns = multiply(swing[:, None], turns)
        angles = angles + np.column_stack([pitch, 0 * pitch, yaw])[:, None]

    heads = goal[:, None] + heads_from_anchor
    bones = {bone: BonePose(turns[:, i], heads[:, i]) for i, bone in enumerate(rig.map.spine)}
    return Trunk(bones, angles, bobs[:, 1])


def _bobs_m(score: Score, beat: Beat) -> Floats:
    """Height of the hips and of the shoulders about their means (samples, 2)."""
    stride, trunk = score.stride, score.stride.style.trunk
    hind, fore = limb_pairs(stride.touchdowns)
    ends = (hind, fore if score.rig.map.kind == "quadruped" else hind)
    bobs = np.zeros((len(beat.cycles), 2))
    for end, (legs, girdle) in enumerate(zip(ends, _girdles(score), strict=True)):
        # Vaulting over a stiff leg grows much faster than the stride does.
        vault_m = score.rig.hip_height_m * girdle.vault[0] * stride.vigour**2
        for leg in legs:
            bobs[:, end] += vault_m * beat.wave(leg, girdle.vault[1], harmonic=2) / 2
            if trunk.spring:
                spring = spring_height(beat.cycle(leg), stride.duty, trunk.force_peak)
                bobs[:, end] += GRAVITY * stride.period_s**2 * spring / 2
    if trunk.spring:
        centre = bobs @ np.array([[1 - trunk.fore_weight], [trunk.fore_weight]])
        bobs = centre + trunk.rock * (bobs - centre)
        # Only a gait far below its range is too feeble to leave the ground.
        bobs *= min(2 * stride.vigour, 1)
    rearing_m = score.rig.hip_height_m * lengthwise(beat, "spine", trunk.rear, STILL)
    bobs += np.outer(rearing_m, (-trunk.fore_weight, 1 - trunk.fore_weight))
    return score.controls.bounce * bobs


def _spine_angles(score: Score, beat: Beat) -> Floats:
    """Pitch, roll and yaw (samples, spine bones, 3), blending from the hips' to the shoulders'."""
    trunk, count = score.stride.style.trunk, len(score.rig.map.spine)
    along = np.linspace(0, 1, count)
    angles = np.zeros((len(beat.cycles), count, 3))
    pairs = limb_pairs(score.stride.touchdowns)
    for share, limbs, girdle in zip((1 - along, along), pairs, _girdles(score), strict=True):
        angles[:, :, 1] -= np.outer(_left_less_right(beat, limbs, girdle.roll), share)
        angles[:, :, 2] -= np.outer(_left_less_right(beat, limbs, girdle.yaw), share)

    joints = (np.arange(count - 1) + 0.5) / (count - 1)
    bending = np.exp(-(((joints - trunk.flex_centre) / 0.5) ** 2))
    flexed = np.r_[0, bending.cumsum() / bending.sum()]
    angles[:, :, 0] = np.outer(lengthwise(beat, "spine", trunk.flex_once, trunk.flex_twice), flexed)
    angles *= score.controls.spine

    angles[:, :, 0] += score.posture * (trunk.lean + trunk.arch * flexed)
    angles[:, 0, 0] += score.posture * trunk.pelvis_tilt
    if score.rig.map.kind == "biped":
        angles[:, :, 0] += score.controls.crouch * CROUCH_LEAN_DEG * (1 + along) / 2
    return angles * (math.pi / 180)


def _girdles(score: Score) -> tuple[GirdleStyle, GirdleStyle]:
    return score.stride.style.hips, score.stride.style.shoulders


def _left_less_right(beat: Beat, limbs: tuple[str, str], wave: Wave) -> Floats:
    """Full size where the two limbs alternate, and nothing where they move as one."""
    return wave[0] * (beat.wave(limbs[0], wave[1]) - beat.wave(limbs[1], wave[1])) / 2


def _swing_onto(chord: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """The pitch, then yaw, that give a forward chord the height and sideways offset of `wanted`."""

    def tip(across: Floats, ahead: Floats, goal: Floats) -> Floats:
        sine = (goal / np.hypot(across, ahead)).clip(-STEEPEST, STEEPEST)
        return np.arcsin(sine) - np.arctan2(across, ahead)

    pitch = -tip(chord[:, 2], -chord[:, 1], wanted[:, 2])
    ahead = -rotate(about(X, pitch), chord)[:, 1]
    return pitch, tip(chord[:, 0], ahead, wanted[:, 0])
