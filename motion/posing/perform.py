"""Pose the whole body from a score: trunk first, then the legs, then all that hangs from it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...errors import Notice
from ...progress import Work
from ...rigs.arrays import Floats, slices
from ...rigs.clip import Clip
from ...rigs.rotations import Y, about, multiply, rotate
from ...rigs.skeleton import BonePose
from ..stepping.score import Score
from .appendages import pose_arms, pose_neck, pose_tail
from .carriage import settle_carriage
from .clearance import keep_clear
from .cue import Cue
from .hurdle import probe_times, solve_swing
from .leg import Joints, Leg
from .rail import Rail, read_rail
from .stance import Moments, solve_stance
from .swing import Swings, edge_times
from .trunk import Spine


class Performance(NamedTuple):
    clip: Clip
    miss_m: dict[str, Floats]  # by leg, (samples,): how far a planted foot is from its print
    notices: tuple[Notice, ...]


def perform(score: Score, times_s: Floats) -> Work[Performance]:
    rig, skeleton = score.rig, score.rig.skeleton
    legs = [Leg(rig, name, score.plan.looks.looks[0].style.leg(name)) for name in rig.map.legs]
    carriage, neck_rad, tail_rad, notices = keep_clear(score, settle_carriage(score, legs))
    yield 0.25

    # Each pose of the trunk and each solve of a leg costs more in overhead than in samples, so the
    # moments that shape the swings are posed along with those that are asked for.
    edges = [edge_times(score, leg) for leg in legs]
    rails = [_rail(score, leg, times_s[[0, -1]]) for leg in legs]
    probes = [probe_times(score, leg, rail) for leg, rail in zip(legs, rails, strict=True)]
    parts = [times_s, *(part_s for pair in zip(edges, probes, strict=True) for part_s in pair)]
    whole, (shown, *extras) = Cue.at(score, np.concatenate(parts)), slices(parts)
    whole_trunk = Spine.shaped(whole).posed(carriage.at(whole))
    cue, trunk = whole.take(shown), whole_trunk.take(shown)
    posed, misses = dict(trunk.bones), {}
    for done, leg in enumerate(legs):
        mount = leg.mount(whole_trunk.bones)
        own = shown, *extras[2 * done : 2 * done + 2]
        bones, misses[leg.name] = _pose_leg(leg, rails[done], whole, mount, *own)
        posed |= {leg.roles[role]: pose for role, pose in bones.items()}
        yield 0.25 + 0.6 * (done + 1) / len(legs)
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


def _rail(score: Score, leg: Leg, span_s: Floats) -> Rail | None:
    if score.plan.terrain.ground is None:
        return None
    return read_rail(score.plan.terrain, score.footsteps[leg.name], leg.half_width_m, span_s)


def _pose_leg(
    leg: Leg,
    rail: Rail | None,
    cue: Cue,
    mount: BonePose,
    shown: slice,
    edges: slice,
    probes: slice,
) -> tuple[dict[str, BonePose], Floats]:
    """The slices are parts of the cue. The result is for the first."""
    steps, samples = cue.score.footsteps[leg.name], np.arange(len(cue.times_s))
    step, planted, progress = steps.clock(cue.times_s, cue.strides)
    # Rounding must not put the very end of a stance in the swing beside it.
    step[edges] = np.arange(len(steps.touchdown_s)).repeat(4)
    progress[edges] = steps.progress(2 * step[edges], cue.strides[edges])
    moments, down = Moments(cue, step, progress, mount), planted[shown]

    at_edges, at_shown = slices(parts := (samples[edges], samples[shown][down]))
    (joints, fold, miss_m), foot = solve_stance(leg, moments.take(np.concatenate(parts)))
    stance, miss = joints.take(at_shown), np.zeros(len(down))
    miss[down] = miss_m[at_shown]
    if down.all():
        return leg.bones(mount.take(shown), stance), miss

    lanes_x = foot.head_m[at_edges, 0]
    swings = Swings(leg, rail, moments.take(edges), joints.take(at_edges), fold[at_edges], lanes_x)
    at_probes, at_shown = slices(parts := (samples[probes], samples[shown][~down]))
    swing = solve_swing(swings, moments.take(np.concatenate(parts)), at_probes, at_shown)
    in_time_order = np.argsort(np.argsort(~down, kind="stable"))
    both = (np.concatenate(pair)[in_time_order] for pair in zip(stance, swing, strict=True))
    return leg.bones(mount.take(shown), Joints(*both)), miss
