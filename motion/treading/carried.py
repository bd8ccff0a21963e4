"""The score of a biped whose steps and hips have been worked out elsewhere."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...curves.filters import blur
from ...curves.keyed import Signal
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rig_map import LEGS
from ..direction import Carried, Direction, Prints, Tread
from ..planning.blend import Blend
from ..planning.changes import Pattern, schedule_of
from ..planning.course import Course
from ..planning.pacing import MOST_VIGOUR, Pacing
from ..planning.plan import Plan
from ..planning.relief import shape_relief, survey_ground
from ..planning.terrain import Terrain
from ..stepping.score import Score
from ..stride import SAMPLES_PER_TICK, Scale, resolved, style_of
from .beat import stride_s
from .compose import natural_prints, plan_of, sample_times, score_of
from .footwork import Footwork

LEAST_VIGOUR = 0.4
# In ticks: how far to each side the hips' corner at a strike is rounded, and how far their path
# is averaged for the root's.
ROUNDING, STEADYING = 0.4, 1.8
# In hip heights: prints this far behind the style's leave the planted knee straightest.
SET_BACK = 0.016
# The legs swing about the ground's normal up to this slope, and tip no further past it.
SQUARE_TO_SLOPE = 0.14


def compose_carried(rig: Rig, direction: Direction, carried: Carried) -> Score:
    scale, gait = Scale.of(rig), resolved(rig, "auto")
    timing, work = style_of(rig).timing(gait), _footwork(rig, carried, gait)
    times_s = sample_times(rig, work)
    hips_m = blur(carried.hips_m.at(times_s), ROUNDING * SAMPLES_PER_TICK)
    along_m = blur(hips_m[:, 0], STEADYING * SAMPLES_PER_TICK)
    course = Course(
        rig,
        times_s,
        np.outer(along_m, (0, -1)),
        0 * along_m,
        along_m,
        np.zeros(len(times_s), bool),
        (),
    )
    terrain = Terrain(rig, direction.ground)
    relief = shape_relief(terrain, direction, course, survey_ground(terrain, direction, course), ())

    period_s, steady = stride_s(work, times_s, times_s), np.ones(len(times_s))
    length = blur(course.effort_m_s, 2 * SAMPLES_PER_TICK) * period_s / timing.stride / scale.hip_m
    vigour = np.sqrt(length).clip(LEAST_VIGOUR, MOST_VIGOUR)
    longest_m = timing.longest_stance * scale.hip_m * steady
    pacing = Pacing(period_s, timing.duty * steady, vigour, longest_m, 0 * steady, ())
    schedule = schedule_of(direction, course, [Pattern(gait, None)], np.zeros(1, int))
    plan = plan_of(terrain, direction, course, relief, schedule, pacing)
    if carried.limp:
        plan = replace(plan, looks=_burdened(plan, gait, carried.limp))

    natural = {leg: natural_prints(plan, work, leg) for leg in LEGS["biped"]}
    shifts_m = np.column_stack([hips_m[:, 0] - along_m, hips_m[:, 1]])
    shifts_m[:, 1] -= np.median(shifts_m[:, 1])
    return replace(
        score_of(plan, work, _on_marks(plan, natural, work, carried), times_s),
        hips_m=Signal(times_s, shifts_m),
        upset=Signal(times_s, carried.upset.at(times_s)),
    )


def _footwork(rig: Rig, carried: Carried, gait: str) -> Footwork:
    """A strike takes no time. The body has both feet down for a while to each side of it."""
    strikes_s = np.r_[carried.strikes_s, carried.releases_s[-1]]
    steps_s = np.diff(strikes_s)
    usual_s = np.minimum(np.median(steps_s), 2 * Scale.of(rig).tick_s)
    briefest_s = np.minimum(np.r_[steps_s, np.inf], np.r_[np.inf, steps_s])
    timing, step_m = style_of(rig).timing(gait), np.median(np.abs(np.diff(carried.marks_m)))
    # Long steps leave the trailing foot less time.
    long = max(2 * step_m / (timing.stride * rig.hip_height_m), 1)
    half_s = np.minimum((timing.duty - 0.5) * usual_s / long**2, briefest_s / 4)
    contacts_s = zip((strikes_s - half_s)[:-1], carried.releases_s + half_s[1:], strict=True)
    return Footwork(tuple(Tread("LR"[i % 2], *span_s, gait) for i, span_s in enumerate(contacts_s)))


def _burdened(plan: Plan, gait: str, limp: float) -> Blend:
    looks, weights = plan.looks.looks, plan.looks.weights
    lame = looks[0]._replace(style=style_of(plan.rig).burdened(gait, "L" if limp > 0 else "R"))
    shares = np.column_stack([(1 - abs(limp)) * weights, np.full(len(weights), abs(limp))])
    return Blend((*looks, lame), shares)


def _on_marks(
    plan: Plan, natural: dict[str, Prints], work: Footwork, carried: Carried
) -> dict[str, Prints]:
    """The steps have the given lengths, and the style sets them all a little on or back."""
    contacts_s = np.array([work.touchdown_s, work.liftoff_s])
    leads_m = -np.interp(contacts_s, plan.course.times_s, plan.course.along_m).mean(axis=0)
    for leg, prints in natural.items():
        leads_m[work.of(leg)] -= prints.place_m[:, 1]
    slope = plan.sampled(plan.relief.slope, work.touchdown_s)
    steeper = slope - slope.clip(-SQUARE_TO_SLOPE, SQUARE_TO_SLOPE)
    along_m = carried.marks_m + _usual(leads_m) - (SET_BACK + steeper) * plan.rig.hip_height_m
    moved = {}
    for leg, prints in natural.items():
        place_m = prints.place_m.copy()
        place_m[:, 1] = -along_m[work.of(leg)]
        moved[leg] = prints._replace(place_m=place_m)
    return moved


def _usual(by_step: Floats) -> Floats:
    """The same for both feet, and deaf to a stumble or two."""
    paired = blur(by_step, 2)
    return np.median(np.lib.stride_tricks.sliding_window_view(np.pad(paired, 4, "reflect"), 9), 1)
