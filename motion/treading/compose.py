"""The plan and the score of a performance whose steps are given."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...cpg.gaits import HOPS
from ...curves.filters import blur
from ...curves.keyed import Keyed
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rig_map import LEGS
from ...rigs.rotations import Z, about
from ..direction import Direction, Prints
from ..planning.blend import blend_looks
from ..planning.changes import Pattern, Schedule, schedule_of
from ..planning.course import Course
from ..planning.lags import lag_changes
from ..planning.line import ahead
from ..planning.pacing import MOST_VIGOUR, Pacing
from ..planning.plan import Plan, eased_controls
from ..planning.relief import Relief
from ..planning.route import lay_route
from ..planning.terrain import Terrain
from ..stepping.footing import set_down
from ..stepping.footsteps import Steps, chosen_pitch_rad, places
from ..stepping.gaze import plan_gaze
from ..stepping.idle import plan_idle
from ..stepping.leaps import find_leaps
from ..stepping.score import Score, sway_m
from ..stride import SAMPLES_PER_TICK, Scale
from .beat import rhythm_of, spring_m, stepping_clock_s, stride_s, tempo_of
from .footwork import Footwork, plan_footwork
from .travel import Travel

LEAST_VIGOUR = 0.6  # of steps on the spot


def compose_treads(rig: Rig, direction: Direction) -> Score:
    work = plan_footwork(direction)
    times_s = sample_times(rig, work)
    limp = Keyed(work.touchdown_s, _held(work.column("limp")))
    direction = eased_controls(replace(direction, keyed={**direction.keyed, "limp": limp}), times_s)
    travel = Travel(Terrain(rig, direction.ground), direction, work, times_s)
    clock_s = stepping_clock_s(times_s, travel.stepping)
    plan = _plan(travel, stride_s(work, times_s, clock_s))
    natural = {leg: natural_prints(plan, work, leg) for leg in LEGS["biped"]}
    return score_of(plan, work, natural, clock_s)


def sample_times(rig: Rig, work: Footwork) -> Floats:
    step_s = Scale.of(rig).step_s
    first, last = work.touchdown_s[0] / step_s, work.liftoff_s.max() / step_s
    return step_s * np.arange(math.floor(first) - 4, math.ceil(last) + 4)


def score_of(plan: Plan, work: Footwork, natural: dict[str, Prints], clock_s: Floats) -> Score:
    """`natural` are the prints before the ground has its say, and `clock_s` stops in a rest."""
    times_s, prints, notices = plan.course.times_s, {}, []
    for leg, steps in natural.items():
        prints[leg], found = set_down(plan, leg, steps, np.zeros(len(steps.place_m), bool))
        notices += found
    sway = sway_m(plan, natural, prints)
    if plan.terrain.ground is not None:
        plan = _over_footholds(plan, natural, prints)
    footsteps = {
        leg: Steps.timed(steps, plan.tempo, _pitch_rad(plan, work, leg))
        for leg, steps in prints.items()
    }
    hopping = sum(map(plan.schedule.share_of, HOPS), np.zeros(len(times_s)))
    idle = plan_idle(plan)
    return Score(
        plan=plan,
        tempo=plan.tempo,
        rhythm=rhythm_of(work, plan.tempo, clock_s, plan.pacing.vigour, hopping),
        footsteps=footsteps,
        leaps=find_leaps(plan, footsteps),
        idle=idle,
        gaze_rad=plan_gaze(plan, idle),
        sway_m=sway,
        notices=tuple(notices),
        spring_m=spring_m(work, times_s, Scale.of(plan.rig)),
    )


def _held(limps: Floats) -> Floats:
    """Steps in other gaits take the nearest limp, so that one does not fade twice over."""
    lame = np.flatnonzero(limps)
    return np.interp(np.arange(len(limps)), lame, limps[lame]) if len(lame) else limps


def _plan(travel: Travel, period_s: Floats) -> Plan:
    direction, work, times_s = travel.direction, travel.footwork, travel.times_s
    course, relief = travel.laid()
    schedule = _schedule(direction, course, work)

    def by_sample(values: Floats) -> Floats:
        return blur(np.interp(times_s, work.touchdown_s, values), SAMPLES_PER_TICK)

    length = course.effort_m_s * period_s / by_sample(travel.rolling * travel.timing_m("stride"))
    vigour = np.sqrt(length.clip(LEAST_VIGOUR**2, MOST_VIGOUR))
    # A rest is come to, and left, over about a step.
    vigour *= blur(travel.stepping, 1.5 * SAMPLES_PER_TICK)
    duty = (by_sample(work.liftoff_s - work.touchdown_s) / period_s).clip(0.1, 0.9)
    longest_m = by_sample(travel.timing_m("longest_stance"))
    pacing = Pacing(period_s, duty, blur(vigour, SAMPLES_PER_TICK), longest_m, 0 * duty, ())
    return plan_of(travel.terrain, direction, course, relief, schedule, pacing)


def plan_of(
    terrain: Terrain,
    direction: Direction,
    course: Course,
    relief: Relief,
    schedule: Schedule,
    pacing: Pacing,
) -> Plan:
    return Plan(
        rig=course.rig,
        direction=direction,
        terrain=terrain,
        course=course,
        relief=relief,
        flights=(),
        schedule=schedule,
        lags=lag_changes(schedule),
        looks=blend_looks(course, schedule, direction.control("limp", course.times_s)),
        pacing=pacing,
        tempo=tempo_of(course.times_s, pacing.period_s),
        route=lay_route(direction, course, relief),
        notices=(*course.notices, *relief.notices),
    )


def _schedule(direction: Direction, course: Course, work: Footwork) -> Schedule:
    """A step's gait sets in as its foot swings towards it."""
    gaits = work.column("gait")
    changes = np.flatnonzero(gaits[1:] != gaits[:-1]) + 1
    sooner_s = np.minimum(np.diff(work.touchdown_s)[changes - 1] / 2, 0.4)
    starts = np.r_[0, np.searchsorted(course.times_s, work.touchdown_s[changes] - sooner_s)]
    sequence = [Pattern(str(gait), None) for gait in gaits[np.r_[0, changes]]]
    return schedule_of(direction, course, sequence, starts)


def natural_prints(plan: Plan, work: Footwork, leg: str) -> Prints:
    contacts_s = np.array([work.touchdown_s[work.of(leg)], work.liftoff_s[work.of(leg)]])
    centred_s = contacts_s.copy()
    # The feet of a stand are side by side, under the body.
    if plan.direction.start == "standing":
        centred_s[:, 0] = contacts_s[0, 0]
    if plan.direction.end == "standing":
        centred_s[:, -1] = contacts_s[1, -1]
    place_m, yaw, _ = places(plan, leg, *centred_s)
    return Prints(contacts_s[0], contacts_s[1], place_m, about(Z, yaw))


def _pitch_rad(plan: Plan, work: Footwork, leg: str) -> Floats:
    """As performed, unless the animator has chosen a strike."""
    pitch = np.column_stack([work.column("landing_rad"), work.column("lifting_rad")])[work.of(leg)]
    chosen = chosen_pitch_rad(plan, work.touchdown_s[work.of(leg)])
    return pitch if chosen is None else np.where(np.isnan(chosen), pitch, chosen)


def _over_footholds(plan: Plan, natural: dict[str, Prints], prints: dict[str, Prints]) -> Plan:
    """A stair moves the feet on or back. The timing is fixed, so the body goes with them."""
    course = plan.course
    middles_s = np.concatenate([(p.touchdown_s + p.liftoff_s) / 2 for p in prints.values()])
    moves_m = np.concatenate([(prints[leg].place_m - natural[leg].place_m) for leg in prints])
    onward_m = (moves_m[:, :2] * ahead(plan.route.at(middles_s).heading_rad)).sum(axis=1)
    order = middles_s.argsort()
    shift_m = np.interp(course.times_s, middles_s[order], onward_m[order])
    shift_m = blur(shift_m, 2 * SAMPLES_PER_TICK)
    course = replace(course, place_m=course.place_m + shift_m[:, None] * ahead(course.heading_rad))
    rise_m = shift_m * plan.relief.slope
    relief = plan.relief._replace(
        root_m=plan.relief.root_m + rise_m, ends_m=plan.relief.ends_m + rise_m[:, None]
    )
    return replace(plan, course=course, route=lay_route(plan.direction, course, relief))
