"""The spine, from pelvis to chest: its rise and fall, rocking, bending and twisting."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rotations import X, Z, about, attitude, multiply, rotate
from ...rigs.skeleton import BonePose
from ..planning.lags import limb_pairs
from ..stride import GRAVITY, style_of
from .bounce import spring_height
from .cue import Cue

# The steepest that the trunk tips or yaws to put its two ends in place, as a sine.
STEEPEST = 0.85
# An upright trunk leans forward by these degrees: in a full crouch, for each g of acceleration,
# and for each unit of slope that it climbs. It takes this share of the head's turn.
CROUCH_LEAN_DEG, SURGE_LEAN_DEG, CLIMB_LEAN_DEG, GAZE_TWIST = 25.0, 40.0, 20.0, 0.3
# At a stand, in hip heights and degrees: the hips' sway and roll onto one leg, and a breath.
IDLE_SWAY, IDLE_ROLL_DEG, BREATH_RISE, BREATH_DEG = 0.02, 2.5, 0.0025, 1.0
# How much each unit of slope adds to a biped's rise over a planted leg, and delays it in strides.
STEEP_VAULT, VAULT_DELAY = 3.0, 0.07
CURL_DEG = 34.0  # of the back, as the arms reach behind in a fall
GIRDLES = ("hips", "shoulders")


class Trunk(NamedTuple):
    bones: dict[str, BonePose]
    angles_rad: Floats  # (samples, spine bones, 3) pitch, roll and yaw
    shoulder_bob_m: Floats  # (samples,) about its mean

    def take(self, samples: slice) -> Trunk:
        bones = {bone: pose.take(samples) for bone, pose in self.bones.items()}
        return Trunk(bones, self.angles_rad[samples], self.shoulder_bob_m[samples])


@dataclass(frozen=True, eq=False)
class Spine:
    """The trunk's own shape at some moments, before it is known how low it rides."""

    cue: Cue
    bobs_m: Floats  # (samples, 2)
    angles_rad: Floats  # (samples, bones, 3)
    turns: Floats  # (samples, bones, 4)
    heads_m: Floats  # (samples, bones, 3) from the point between the hips
    shoulders_m: Floats  # (samples, 3) the point between the shoulders, likewise
    goals_m: Floats  # (samples, 2, 3) where those two points are wanted

    @classmethod
    def shaped(cls, cue: Cue) -> Spine:
        rig, bobs, angles = cue.score.rig, _bobs_m(cue), _spine_angles(cue)
        turns = attitude(angles)
        rest = np.array([rig.skeleton.head(bone) for bone in rig.map.spine])
        links = rotate(turns[:, :-1], np.diff(rest, axis=0))
        heads = np.concatenate([np.zeros((len(links), 1, 3)), links.cumsum(axis=1)], axis=1)

        hind = rig.map.hind_legs
        ends = hind, (limb_pairs("quadruped")[1] if rig.map.kind == "quadruped" else hind)
        uppers = [[rig.map.leg_roles[leg]["upper"] for leg in legs] for legs in ends]
        centres = np.array([list(map(rig.skeleton.head, pair)) for pair in uppers]).mean(axis=1)
        hips, shoulders = (
            heads[:, bone] + rotate(turns[:, bone], centres[bone] - rest[bone]) for bone in (0, -1)
        )
        goals = centres + _shifts_m(cue) + bobs[..., None] * Z
        return cls(cue, bobs, angles, turns, heads - hips[:, None], shoulders - hips, goals)

    def posed(self, drops_m: Floats) -> Trunk:
        """`drops_m` (samples, 2) is how far below rest the hips and the shoulders ride."""
        rig, heads, turns, angles = self.cue.score.rig, self.heads_m, self.turns, self.angles_rad
        goal, shoulder_goal = (self.goals_m - drops_m[..., None] * Z).swapaxes(0, 1)
        if rig.map.kind == "quadruped":
            pitch, yaw = _swing_onto(self.shoulders_m, shoulder_goal - goal)
            swing = multiply(about(Z, yaw), about(X, pitch))
            # A bending back shortens the trunk; its centre of mass keeps to the route all the same.
            shortfall = shoulder_goal - goal - rotate(swing, self.shoulders_m)
            goal = goal + self.cue.style.amount("trunk.fore_weight")[:, None] * shortfall
            heads, turns = rotate(swing[:, None], heads), multiply(swing[:, None], turns)
            angles = angles + np.column_stack([pitch, 0 * pitch, yaw])[:, None]
        heads = goal[:, None] + heads
        bones = {bone: BonePose(turns[:, i], heads[:, i]) for i, bone in enumerate(rig.map.spine)}
        return Trunk(bones, angles, self.bobs_m[:, 1])


def _shifts_m(cue: Cue) -> Floats:
    """Where the route and the gait put the hips and the shoulders (samples, 2, 3), from rest."""
    score, spot, hip = cue.score, cue.spot, cue.score.rig.hip_height_m
    shifts = np.zeros((len(cue.times_s), 2, 3))
    for end, limbs in enumerate(limb_pairs(score.rig.map.kind)):
        shifts[:, end, 0] = hip * _left_less_right(cue, limbs, f"{GIRDLES[end]}.sway")
    shifts[:, :, 0] += np.outer(spot.bend, score.rig.girdles_y_m**2 / 2)
    shifts[:, :, 0] += np.outer(cue.fidget.weight, (hip * IDLE_SWAY, hip * IDLE_SWAY / 2))
    shifts[:, :, 0] += score.sway_m.at(cue.times_s)
    onward = cue.wave("spine", "trunk.surge", -0.25, harmonic=2) + cue.wave("spine", "trunk.lunge")
    onward_m = score.hips_m.at(cue.times_s)[:, 0] if score.hips_m else hip * onward
    shifts[:, :, 1] = -onward_m[:, None]
    heights = spot.ends_m + score.leaps.lift_m(cue.times_s)
    # The ground's rise is upright, whatever the body's bank.
    shifts[:, :, 0] -= heights * np.sin(spot.bank_rad)[:, None]
    shifts[:, :, 2] = heights * np.cos(spot.bank_rad)[:, None]
    shifts[:, 1, 2] += hip * BREATH_RISE * cue.fidget.breath
    return shifts


def _bobs_m(cue: Cue) -> Floats:
    """Height of the hips and of the shoulders about their means (samples, 2)."""
    rig, plan, style = cue.score.rig, cue.score.plan, cue.style
    if cue.score.hips_m:
        return cue.score.hips_m.at(cue.times_s)[:, [1, 1]]
    hind, fore = limb_pairs(rig.map.kind)
    ends = (hind, fore if rig.map.kind == "quadruped" else hind)
    fore_weight, springing = style.amount("trunk.fore_weight"), style.amount("trunk.spring")
    weights = np.column_stack([1 - fore_weight, fore_weight])

    # On a slope a biped is highest late in a stance, when only one foot holds it back.
    steepness = cue.spot.steepness.clip(max=0.6) * (rig.map.kind == "biped")
    later = VAULT_DELAY * steepness
    vaults = [
        sum(cue.wave(leg, f"{girdle}.vault", later, harmonic=2) for leg in legs) / 2
        for legs, girdle in zip(ends, GIRDLES, strict=True)
    ]
    # Vaulting over a stiff leg grows much faster than the stride does.
    size = cue.vigour**2 * (1 + STEEP_VAULT * steepness)
    bobs = rig.hip_height_m * size[:, None] * np.column_stack(vaults)
    if cue.score.spring_m:
        bobs += cue.score.spring_m.at(cue.times_s)[:, None]
    elif springing.any():
        period_s, duty = (plan.sampled(values, cue.times_s) for values in plan.pacing[:2])
        peak = style.amount("trunk.force_peak")
        springs = np.column_stack(
            [sum(spring_height(cue.beat.cycle(leg), duty, peak) for leg in legs) for legs in ends]
        )
        centre = (springs * weights).sum(axis=1, keepdims=True)
        rock = style.amount("trunk.rock") / springing.clip(1e-9)
        # Only a gait far below its range is too feeble to leave the ground.
        size = GRAVITY * period_s**2 / 2 * springing * np.minimum(2 * cue.vigour, 1)
        bobs += size[:, None] * (centre + rock[:, None] * (springs - centre))
    rearing_m = rig.hip_height_m * cue.wave("spine", "trunk.rear")
    bobs += rearing_m[:, None] * weights[:, ::-1] * (-1, 1)
    bobs += rig.hip_height_m * (cue.wave("spine", "trunk.heave") - cue.lurch("dip"))[:, None]
    return (cue.control("bounce") * (1 - cue.score.leaps.share(cue.times_s)))[:, None] * bobs


def _spine_angles(cue: Cue) -> Floats:
    """Pitch, roll and yaw (samples, spine bones, 3), blending from the hips' to the shoulders'."""
    score, style, spot, rig = cue.score, cue.style, cue.spot, cue.score.rig
    count = len(rig.map.spine)
    along = np.linspace(0, 1, count)
    angles = np.zeros((len(cue.times_s), count, 3))
    for share, limbs, girdle in zip(
        (1 - along, along), limb_pairs(rig.map.kind), GIRDLES, strict=True
    ):
        angles[:, :, 1] -= np.outer(_left_less_right(cue, limbs, f"{girdle}.roll"), share)
        angles[:, :, 2] -= np.outer(_left_less_right(cue, limbs, f"{girdle}.yaw"), share)

    joints = (np.arange(count - 1) + 0.5) / max(count - 1, 1)
    bending = np.exp(-(((joints - style.amount("trunk.flex_centre")[:, None]) / 0.5) ** 2))
    flexed = np.zeros_like(angles[:, :, 0])
    flexed[:, 1:] = bending.cumsum(axis=1) / bending.sum(axis=1, keepdims=True)
    flex = cue.lengthwise("spine", "trunk.flex") * (1 - score.leaps.share(cue.times_s) / 2)
    flex += score.leaps.pose_deg(style_of(rig).leap.arch, cue.times_s)
    angles[:, :, 0] = flex[:, None] * flexed
    angles *= cue.control("spine")[:, None, None]

    arch = cue.posture * style.amount("trunk.arch") - BREATH_DEG * cue.fidget.breath
    angles[:, :, 0] += (cue.posture * style.amount("trunk.lean"))[:, None] + arch[:, None] * flexed
    angles[:, 0, 0] += cue.posture * style.amount("trunk.pelvis_tilt")
    angles[:, :, 1] -= np.outer(IDLE_ROLL_DEG * cue.fidget.weight, 1 - 1.4 * along)
    if rig.map.kind == "biped":
        lean = cue.control("crouch") * CROUCH_LEAN_DEG + SURGE_LEAN_DEG * spot.surge_g
        lean += CLIMB_LEAN_DEG * cue.posture * np.maximum(spot.slope, spot.slope / 4)
        lean += cue.wave("spine", "trunk.bow") + cue.lurch("bow") + np.degrees(cue.upset[0])
        angles[:, :, 0] += np.outer(lean, (1 + along) / 2)
        angles[:, :, 0] += np.outer(CURL_DEG * (-cue.upset[2]).clip(0), along**1.5 - 0.3)
        angles[:, :, 1] += np.outer(cue.lurch("tilt", sided=True), along**0.6)
        angles[:, :, 1] -= np.outer(cue.lurch("hike", sided=True), 1 - along)
    angles *= math.pi / 180
    angles[:, :, 0] += _sag_rad(rig) * (1 - 2 * along)

    if rig.map.kind == "biped":
        angles[:, :, 2] += np.outer(GAZE_TWIST * score.gaze_rad.at(cue.times_s)[:, 1], along)
    else:
        bones = list(map(rig.skeleton.index, rig.map.spine))
        middles_y = (rig.skeleton.heads_m + rig.skeleton.tails_m)[bones, 1] / 2
        angles[:, :, 2] -= np.outer(spot.bend, middles_y)
    return angles


def _sag_rad(rig: Rig) -> float:
    """A back that was modelled ruler-straight dips under its weight. This is each end's pitch."""
    wanted_m = style_of(rig).croup * rig.hip_height_m
    if not wanted_m or rig.croup_m is None or len(rig.map.spine) < 3:
        return 0.0
    return 4 * float(np.clip(wanted_m - rig.croup_m, 0, wanted_m) / np.ptp(rig.girdles_y_m))


def _left_less_right(cue: Cue, limbs: tuple[str, str], path: str) -> Floats:
    """Full size where the two limbs alternate, and nothing where they move as one."""
    size, peak = cue.style.wave(path)
    return size * (cue.beat.wave(limbs[0], peak) - cue.beat.wave(limbs[1], peak)) / 2


def _swing_onto(chord: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """The pitch, then yaw, that give a forward chord the height and sideways offset of `wanted`."""

    def tip(across: Floats, ahead: Floats, goal: Floats) -> Floats:
        sine = (goal / np.hypot(across, ahead)).clip(-STEEPEST, STEEPEST)
        return np.arcsin(sine) - np.arctan2(across, ahead)

    pitch = -tip(chord[:, 2], -chord[:, 1], wanted[:, 2])
    ahead = -rotate(about(X, pitch), chord)[:, 1]
    return pitch, tip(chord[:, 0], ahead, wanted[:, 0])
