"""The performance as a whole, before it has footsteps: its course, gaits and tempo."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...curves.filters import blur, dilate, envelope, filled, smoothstep
from ...curves.keyed import Keyed
from ...errors import FootfallError, Notice
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ..direction import Direction, Trail
from ..stride import SAMPLES_PER_TICK, Scale, natural_speed_m_s, resolved, style_of
from ..style import Lurch
from .blend import Blend, blend_looks
from .changes import Schedule, plan_gaits, speed_notices
from .course import Course, plan_course
from .jumps import Flight, plan_flights
from .lags import LagChanges, lag_changes
from .pacing import TOIL, Pacing, plan_pacing
from .relief import Relief, Survey, shape_relief, survey_ground, survey_slopes
from .retake import haste_notices, rejoined_controls, require_whole_jumps
from .route import Route, lay_route
from .tempo import Tempo, plan_tempo
from .terrain import Terrain

MAX_STRIDES = 20_000
UNSETTLING_G = 0.25
HALTING = 2.5  # in ticks
# In ticks: the slowest of strides, of which the plan has five before and after the performance.
SLOWEST_STRIDE = 6


@dataclass(frozen=True, eq=False)
class Plan:
    rig: Rig
    direction: Direction
    terrain: Terrain
    course: Course
    relief: Relief
    flights: tuple[Flight, ...]
    schedule: Schedule
    lags: LagChanges
    looks: Blend
    pacing: Pacing
    tempo: Tempo
    route: Route
    notices: tuple[Notice, ...]

    @cached_property
    def unsettled(self) -> Floats:
        """1 at speed while the gait changes or the speed does fast, by the course's samples."""
        changing = 2 * (1 - self.schedule.shares.max(axis=1))
        surging = np.abs(self.course.surge_g[:, 0]) / UNSETTLING_G - 0.5
        quick = 2 * self.course.effort_m_s / Scale.of(self.rig).speed_m_s - 0.5
        unsettled = smoothstep(np.maximum(changing, surging)) * smoothstep(quick)
        return envelope(unsettled, SAMPLES_PER_TICK)

    @cached_property
    def halting(self) -> Floats:
        """1 at a stand, and for the steps just before and after it."""
        return envelope(self.course.standing * 1.0, HALTING * SAMPLES_PER_TICK)

    @cached_property
    def limps(self) -> bool:
        """Whether any of its looks spares a leg."""
        return not all(style.spare_L == style.spare_R == Lurch() for style, _ in self.looks.looks)

    def sampled(self, values: Floats, times_s: Floats) -> Floats:
        """Something that goes by the course's samples, at other times."""
        return Keyed(self.course.times_s, values.astype(float)).at(times_s)

    def style(self, times_s: Floats) -> Blend:
        if len(self.looks.looks) == 1:
            return Blend(self.looks.looks, np.ones((len(times_s), 1)))
        return Blend(self.looks.looks, self.sampled(self.looks.weights, times_s))


def plan_performance(rig: Rig, direction: Direction) -> Plan:
    times_s = sample_times(rig, direction)
    direction = rejoined_controls(rig, eased_controls(direction, times_s), times_s)
    terrain = Terrain(rig, direction.ground)
    course, survey, flights, jump_notices = _scouted(terrain, direction, times_s)
    relief = shape_relief(terrain, direction, course, survey, flights)

    schedule = plan_gaits(direction, course, flights)
    gaits = [(times_s[start], schedule.patterns[i].gait) for start, i in schedule.stretches()]
    require_whole_jumps(direction, gaits)
    lags, pacing = lag_changes(schedule), plan_pacing(direction, course, schedule, relief)
    if direction.loop and direction.duration_s:
        pacing = pacing._replace(period_s=np.full(len(times_s), direction.duration_s))
    tempo = plan_tempo(direction, course, pacing, lags, flights)
    _require_modest(float(np.ptp(tempo.at(np.array([0, direction.duration_s])))))
    if tempo.frozen.any():  # a freeze holds the pose of a full step
        held = blur(dilate(tempo.frozen * 1.0, 3 * SAMPLES_PER_TICK), 2 * SAMPLES_PER_TICK)
        lately = dilate(pacing.vigour, 5 * SAMPLES_PER_TICK).clip(0.5, 0.8)
        pacing = pacing._replace(vigour=np.maximum(pacing.vigour, held * lately))
    notices = (
        *(*course.notices, *schedule.notices, *speed_notices(direction, course, schedule)),
        *(*pacing.notices, *jump_notices, *relief.notices, *haste_notices(rig, direction, times_s)),
    )
    return Plan(
        rig=rig,
        direction=direction,
        terrain=terrain,
        course=course,
        relief=relief,
        flights=flights,
        schedule=schedule,
        lags=lags,
        looks=blend_looks(course, schedule, direction.control("limp", times_s)),
        pacing=pacing,
        tempo=tempo,
        route=lay_route(direction, course, relief),
        notices=notices,
    )


def _scouted(
    terrain: Terrain, direction: Direction, times_s: Floats
) -> tuple[Course, Survey | None, tuple[Flight, ...], tuple[Notice, ...]]:
    """The course says what ground is met, and the slopes and jumps there change its speed."""

    def tried(
        effort: Keyed | None, flights_s: Sequence[tuple[float, float]] = ()
    ) -> tuple[Course, Survey | None]:
        course = plan_course(terrain.rig, direction, times_s, effort, flights_s)
        return course, survey_ground(terrain, direction, course)

    course, survey = tried(None)
    if effort := survey and _toil(direction, course, survey):
        course, survey = tried(effort)
    flights, notices = plan_flights(terrain, direction, course, _heights_m(survey, len(times_s)))
    spans_s = [(time_s - air_s / 2, time_s + air_s / 2) for time_s, air_s, _ in flights]
    speeds = np.interp(np.reshape(spans_s, (-1, 2)), times_s, course.forward_m_s)
    if not np.allclose(speeds[:, 0], speeds[:, 1], rtol=0.03):
        course, survey = tried(effort, spans_s)
        flights, notices = plan_flights(
            terrain, direction, course, _heights_m(survey, len(times_s))
        )
    return course, survey, flights, notices


def _heights_m(survey: Survey | None, samples: int) -> Floats:
    if survey is None:
        return np.zeros(samples)
    # Widened, so that a thin fence is still there when it is read at a gallop's spacing.
    return survey.by_sample(dilate(filled(survey.heights_m), 2))


def sample_times(rig: Rig, direction: Direction) -> Floats:
    scale, end_s = Scale.of(rig), max(direction.duration_s, direction.arrive_s or 0)
    _require_modest(end_s / scale.tick_s / SLOWEST_STRIDE)
    keyed = direction.keyed.get("stride_length")
    longest = max(keyed.values.max() if keyed else direction.controls.stride_length, 1)
    margin = math.ceil(5 * SLOWEST_STRIDE * longest * SAMPLES_PER_TICK)
    return scale.step_s * np.arange(-margin, math.ceil(end_s / scale.step_s) + margin)


def _require_modest(strides: float) -> None:
    if strides > MAX_STRIDES:
        raise FootfallError(
            f"That would take {strides:,.0f} strides or more, over the limit of {MAX_STRIDES:,}. "
            "Use a shorter range, a lower speed or a loop."
        )


def eased_controls(direction: Direction, times_s: Floats) -> Direction:
    """With no corner or step in a keyed control that would show as a jolt."""
    keyed = {
        name: keys
        if name in ("duty", "freeze", "facing")
        else Keyed(times_s, blur(keys.at(times_s), SAMPLES_PER_TICK))
        for name, keys in direction.keyed.items()
    }
    return replace(direction, keyed=keyed)


def _toil(direction: Direction, course: Course, survey: Survey) -> Keyed | None:
    """The factor on a walk's own speed, by distance along the guide, or None if it has none."""
    rig, timed = course.rig, direction.speed_m_s or direction.arrive_s or direction.retake
    gaits = {resolved(rig, gait) for _, gait in direction.gaits}
    paced = isinstance(guide := direction.guide, Trail) or (guide and guide.distance_m)
    if timed or paced or all(map(style_of(rig).springs, gaits)):
        return None
    walking = course.effort_m_s < 1.2 * natural_speed_m_s(rig, "auto")
    slopes = survey_slopes(survey, rig).clip(-0.65, 0.65)
    factor = 1 / (1 + TOIL * dilate(walking * slopes**2, SAMPLES_PER_TICK))
    along, first = np.unique(course.along_m, return_index=True)
    if factor.min() > 0.95 or len(along) < 2:
        return None
    return Keyed(along, blur(factor, 1.5 * SAMPLES_PER_TICK)[first])
