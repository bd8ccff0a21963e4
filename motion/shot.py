"""From the animator's direction to a finished clip."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..cpg.gaits import BACK, JUMP
from ..curves.keyed import Keyed
from ..errors import FootfallError, Notice
from ..progress import Work, stage
from ..rigs.arrays import Floats
from ..rigs.clip import Clip
from ..rigs.rig import Rig
from .controls import RANGES, Controls
from .direction import Direction, Prints, Record
from .planning.plan import Plan, plan_performance
from .posing.perform import perform
from .posing.strain import strain_notices
from .stepping.score import Score, compose, drive_for
from .stride import Scale, resolved
from .treading.carried import compose_carried
from .treading.compose import compose_treads

FEWEST_LOOP_FRAMES = 3
RECORD_KEYS_PER_TICK = 4
# Each of these is about something of the animator's, who needs to hear of them all.
EACH_REPORTED = ("footprint_out_of_reach", "jump_skipped", "jump_short")


class Summary(NamedTuple):
    """The gait that covers the most ground, as it typically is."""

    gait: str
    speed_m_s: float
    stride_s: float
    stride_m: float


class Shot(NamedTuple):
    clip: Clip
    record: Record
    summary: Summary
    warnings: tuple[Notice, ...]


def loop_frames(rig: Rig, direction: Direction) -> int:
    """How many frames one stride of a loop lasts."""
    plan = plan_performance(rig, replace(_steadied(direction), duration_s=0.0))
    frames = float(plan.sampled(plan.pacing.period_s, np.zeros(1))[0]) * direction.fps
    if round(frames) < FEWEST_LOOP_FRAMES:
        raise FootfallError(
            f"A stride lasts only {frames:.1f} frames, too few for a loop. "
            "Raise the frame rate or lower the speed."
        )
    return round(frames)


def shoot(rig: Rig, direction: Direction, times_s: Floats) -> Work[Shot]:
    """Plan the whole performance, and pose it at these evenly spaced times."""
    warnings: tuple[Notice, ...] = ()
    if direction.loop and direction.controls.variation:
        warnings = (Notice("loop_variation", None, "A one-stride loop has no variation."),)
    if direction.carried:
        score = compose_carried(rig, direction, direction.carried)
        plan = score.plan
    elif direction.treads:
        score = compose_treads(rig, direction)
        plan = score.plan
    else:
        plan = plan_performance(rig, _steadied(direction) if direction.loop else direction)
        yield 0.05
        score = compose(plan, drive_for(plan))
    yield 0.1
    clip, miss_m, brushes = yield from stage(perform(score, times_s), 0.1, 1)
    found = (*plan.notices, *score.notices, *brushes, *strain_notices(score, clip, miss_m))
    return Shot(clip, _record(score), _summary(plan), (*_wanted(direction, found), *warnings))


def _steadied(direction: Direction) -> Direction:
    return replace(direction, controls=replace(direction.controls, variation=0.0))


def _wanted(direction: Direction, notices: tuple[Notice, ...]) -> list[Notice]:
    """The earliest of each kind. A retake hears nothing of the frames that it keeps."""
    first, last = -math.inf, math.inf
    if retake := direction.retake:
        first = first if retake.start_s is None else direction.frame(retake.start_s)
        last = last if retake.end_s is None else direction.frame(retake.end_s)
    kept: dict[object, Notice] = {}
    for notice in notices:
        kind = notice if notice.code in EACH_REPORTED else notice.code
        if notice.frame is None or first <= notice.frame <= last:
            kept[kind] = min(kept.get(kind, notice), notice, key=lambda n: n.frame or 0)
    return list(kept.values())


def _summary(plan: Plan) -> Summary:
    course, times_s = plan.course, plan.course.times_s
    shown = np.flatnonzero((times_s > -1e-9) & (times_s < plan.direction.duration_s + 1e-9))
    speeds = np.linalg.norm(course.velocity_m_s[shown], axis=1)
    walk = resolved(plan.rig, "auto")
    names = np.array([walk if gait == BACK else gait for gait, _ in plan.schedule.patterns])
    gaits, weights = names[plan.schedule.current[shown]], speeds + 1e-9
    gait = max(names, key=lambda name: (name != JUMP, weights[gaits == name].sum()))
    order = np.argsort(speeds)
    covered = (weights * (gaits == gait))[order].cumsum()
    typical = order[np.searchsorted(covered, covered[-1] / 2)]
    # Rounding leaves a steady speed as it was given.
    speed, period = round(float(speeds[typical]), 9), float(plan.pacing.period_s[shown[typical]])
    return Summary(str(gait), speed, period, speed * period)


def _record(score: Score) -> Record:
    plan, direction = score.plan, score.plan.direction
    step_s = Scale.of(plan.rig).tick_s / RECORD_KEYS_PER_TICK
    keys_s = step_s * np.arange(-2, direction.duration_s / step_s + 3)
    spot = plan.route.at(keys_s)
    controls = {}
    for name in RANGES:
        values = direction.control(name, keys_s)
        if np.ptp(values) > 1e-9:
            controls[name] = Keyed(keys_s, values)
        elif abs(values[0] - (getattr(Controls, name) or 0)) > 1e-9:
            controls[name] = Keyed.constant(values[0])
    return Record(
        course=Keyed(keys_s, np.column_stack([spot.position_m[:, :2], spot.heading_rad])),
        gaits=tuple(
            (float(plan.course.times_s[start]), *plan.schedule.patterns[index])
            for start, index in plan.schedule.stretches()
        ),
        controls=controls,
        prints={
            leg: Prints(steps.touchdown_s, steps.liftoff_s, steps.place_m, steps.turn)
            for leg, steps in score.footsteps.items()
        },
    )
