"""Pose the whole body from a score: trunk first, then the legs, then all that hangs from it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..errors import Notice
from ..progress import Work
from ..rigs.arrays import Bools, Floats
from ..rigs.clip import Clip
from ..rigs.rotations import Y, about, multiply, rotate
from ..rigs.skeleton import BonePose
from .appendages import pose_arms, pose_neck, pose_tail
from .carriage import Carriage, settle_carriage, stance_moments
from .clearance import keep_clear
from .hurdle import Hurdles, find_hurdles, probe_times, solve_swing
from .leg import Joints, Leg
from .score import Cue, Score
from .stance import Moments, solve_stance
from .swing import Swings, edge_times
from .trunk import Trunk, pose_trunk


class Performance(NamedTuple):
    clip: Clip
    miss_m: dict[str, Floats]  # by leg, (samples,): how far a planted foot is from its print
    notices: tuple[Notice, ...]


def perform(score: Score, times_s: Floats) -> Work[Performance]:
    rig, skeleton = score.rig, score.rig.skeleton
    legs = [Leg(rig, name, score.plan.looks.looks[0].style.leg(name)) for name in rig.map.legs]
    carriage, neck_rad, tail_rad, notices = keep_clear(score, settle_carriage(score, legs))
    yield 0.25

    edges = stance_moments(score, carriage.at, {leg: edge_times(score, leg) for leg in legs})
    swings = [Swings(leg, edges[leg]) for leg in legs]
    hurdles = _hurdles(score, carriage, swings, times_s[[0, -1]])
    cue = Cue(score, times_s)
    trunk = pose_trunk(cue, carriage.at(cue))
    posed, misses = dict(trunk.bones), {}
    for done, (leg, swing, hurdle) in enumerate(zip(legs, swings, hurdles, strict=True), start=1):
        bones, misses[leg.name] = _pose_leg(cue, trunk, swing, hurdle)
        posed |= {leg.roles[role]: pose for role, pose in bones.items()}
        yield 0.25 + 0.6 * done / len(legs)
    posed |= pose_neck(cue, trunk, neck_rad.at(times_s) if neck_rad else 0.0)
    posed |= pose_tail(cue, trunk, tail_rad.at(times_s) if tail_rad else 0.0)
    posed |= pose_arms(cue, trunk)

    if cue.spot.bank_rad.any():  # the root stays upright
        bank = about(Y, cue.spot.bank_rad)
        posed = {
            b: BonePose(multiply(bank, p.turn), rotate(bank, p.head_m)) for b, p in posed.items()
        }
    poses = [posed.get(bone) or skeleton.follow(posed, bone) for bone in skeleton.names]
    clip = Clip(
        times_s=times_s,
        travel_m=cue.spot.position_m,
        heading_rad=cue.spot.heading_rad,
        turns=np.stack([pose.turn for pose in poses], axis=1),
        heads_m=np.stack([pose.head_m for pose in poses], axis=1),
        contacts_s={leg: steps.contacts_s for leg, steps in score.footsteps.items()},
    )
    return Performance(clip, misses, notices)


def _hurdles(
    score: Score, carriage: Carriage, swings: list[Swings], span_s: Floats
) -> list[Hurdles | None]:
    if score.plan.terrain.ground is None:
        return [None] * len(swings)
    probes = [probe_times(score, swing.leg, span_s) for swing in swings]
    whole = Cue(score, np.concatenate([times_s for _, _, times_s in probes]))
    trunk, start, found = pose_trunk(whole, carriage.at(whole)), 0, list[Hurdles | None]()
    for swing, (step, progress, times_s) in zip(swings, probes, strict=True):
        mount = swing.leg.mount(trunk.bones).take(slice(start, start := start + len(step)))
        found.append(find_hurdles(swing, Moments(Cue(score, times_s), step, progress, mount)))
    return found


def _pose_leg(
    cue: Cue, trunk: Trunk, swings: Swings, hurdles: Hurdles | None
) -> tuple[dict[str, BonePose], Floats]:
    leg = swings.leg
    clock, mount = swings.steps.clock(cue.times_s, cue.strides), leg.mount(trunk.bones)

    def moments(chosen: Bools) -> Moments:
        part = Cue(cue.score, cue.times_s[chosen])
        return Moments(part, clock.step[chosen], clock.progress[chosen], mount.take(chosen))

    stance, _ = solve_stance(leg, moments(clock.planted))
    miss = np.zeros(len(cue.times_s))
    miss[clock.planted] = stance.miss_m
    if clock.planted.all():
        return leg.bones(mount, stance.joints), miss

    swing = solve_swing(swings, moments(~clock.planted), hurdles)
    in_time_order = np.argsort(np.argsort(~clock.planted, kind="stable"))
    both = zip(stance.joints, swing, strict=True)
    return leg.bones(mount, Joints(*(np.concatenate(pair)[in_time_order] for pair in both))), miss
