"""Pose the whole body from a score: trunk first, then the legs, then all that hangs from it."""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..cpg.kuramoto import Beat
from ..rigs.arrays import Bools, Floats
from ..rigs.clip import Clip
from ..rigs.skeleton import BonePose
from .appendages import pose_arms, pose_neck, pose_tail
from .carriage import Carriage, settle_carriage, stance_moments
from .leg import Joints, Leg
from .score import Score
from .stance import Moments, solve_stance
from .swing import EDGES, solve_swing
from .trunk import Trunk, pose_trunk


class Performance(NamedTuple):
    clip: Clip
    miss_m: dict[str, Floats]  # by leg, (samples,): how far a planted foot is from its print


def perform(score: Score, times_s: Floats) -> Generator[float, None, Performance]:
    """Yields its progress, from 0 to 1."""
    rig, skeleton = score.rig, score.rig.skeleton
    legs = [Leg(rig, name, score.stride.style.leg(name)) for name in rig.map.legs]
    carriage = settle_carriage(score, legs)
    yield 0.25

    beat = score.rhythm.at(times_s)
    trunk = pose_trunk(score, beat, carriage.at(times_s))
    posed, misses = dict(trunk.bones), {}
    for done, leg in enumerate(legs, start=1):
        bones, misses[leg.name] = _pose_leg(score, carriage, leg, times_s, beat, trunk)
        posed |= {leg.roles[role]: pose for role, pose in bones.items()}
        yield 0.25 + 0.6 * done / len(legs)
    for appendage in (pose_neck, pose_tail, pose_arms):
        posed |= appendage(score, beat, trunk)

    poses = [posed.get(bone) or skeleton.follow(posed, bone) for bone in skeleton.names]
    travel, heading = score.route.at(times_s)
    clip = Clip(
        times_s=times_s,
        travel_m=travel,
        heading_rad=heading,
        turns=np.stack([pose.turn for pose in poses], axis=1),
        heads_m=np.stack([pose.head_m for pose in poses], axis=1),
        contacts_s={leg: steps.contacts_s for leg, steps in score.footsteps.items()},
    )
    return Performance(clip, misses)


def _pose_leg(
    score: Score, carriage: Carriage, leg: Leg, times_s: Floats, beat: Beat, trunk: Trunk
) -> tuple[dict[str, BonePose], Floats]:
    clock, mount = score.footsteps[leg.name].clock(times_s), leg.mount(trunk.bones)

    def moments(chosen: Bools) -> Moments:
        step, progress = clock.step[chosen], clock.progress[chosen]
        vigour = beat.amplitude(leg.name)[chosen]
        return Moments(times_s[chosen], step, progress, vigour, mount.take(chosen))

    stance = solve_stance(score, leg, moments(clock.planted))
    miss = np.zeros(len(times_s))
    miss[clock.planted] = stance.miss_m
    if clock.planted.all():
        return leg.bones(mount, stance.joints), miss

    edges = stance_moments(score, carriage, leg, EDGES)
    swing = solve_swing(score, leg, moments(~clock.planted), edges)
    in_time_order = np.argsort(np.argsort(~clock.planted, kind="stable"))
    both = zip(stance.joints, swing, strict=True)
    return leg.bones(mount, Joints(*(np.concatenate(pair)[in_time_order] for pair in both))), miss
