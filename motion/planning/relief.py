"""The lie of the land along the course: the smooth heights that the body rides on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...curves.filters import blur, dilate, filled, integral, runs
from ...errors import FootfallError, Notice
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ..controls import FULL_CROUCH
from ..direction import Direction, Path, Trail
from ..stride import SAMPLES_PER_TICK, Scale
from .course import Course
from .jumps import Flight
from .line import ahead
from .terrain import Terrain

# The ground is read for this many ticks before and after the performance.
MARGIN = 8.0
# In hip heights: the spacing of the readings, half the width of what is stepped over and not
# onto, and the stretch that is averaged.
SPACING, STEPPED_OVER, AVERAGED = 0.07, 0.2, 0.6
TALLEST_STEP, WIDEST_GAP, LOWEST_RISER = 0.45, 0.35, 0.05
STEEPEST_SLOPE = 0.9


class Survey(NamedTuple):
    """Readings at even steps of the feet's travel."""

    times_s: Floats  # (stations,)
    at_station: Floats  # (samples,) where each of the course's samples is among them
    heights_m: Floats  # (stations,) under the root; NaN over a hole

    def by_sample(self, values: Floats) -> Floats:
        """Something that goes by the stations, at the course's samples."""
        return np.interp(self.at_station, np.arange(len(values)), values)


class Relief(NamedTuple):
    """All by the course's samples."""

    root_m: Floats
    ends_m: Floats  # (samples, 2) under the hips and the shoulders
    slope: Floats  # the rise for each unit of travel
    tread_m: Floats  # the depth of each step on a stair, and 0 off one
    notices: tuple[Notice, ...] = ()


def survey_ground(terrain: Terrain, direction: Direction, course: Course) -> Survey | None:
    """None on the level plane."""
    if terrain.ground is None:
        return None
    scale, times_s = Scale.of(course.rig), course.times_s
    travel = integral(course.effort_m_s, scale.step_s) / (SPACING * scale.hip_m)
    travel -= np.interp(0, times_s, travel)
    span_s = np.array([0, direction.duration_s]) + MARGIN * scale.tick_s * np.array([-1, 1])
    low, high = np.interp(span_s, times_s, travel)
    stations = np.arange(np.floor(low), np.ceil(high) + 1)
    station_times = np.interp(stations, travel, times_s)
    points = np.column_stack([np.interp(station_times, times_s, x) for x in course.place_m.T])

    start, hint = int(-stations[0]), hinted_height(direction)
    heights = np.r_[
        terrain.trace(points[start::-1], hint)[:0:-1], terrain.trace(points[start:], hint)
    ]
    if np.isnan(heights).all():
        raise FootfallError(
            f"There is no ground under the character at frame {direction.frame(0)}, or anywhere "
            "on its way. Move the guide or the character over the ground, or choose another."
        )
    return Survey(station_times, (travel - stations[0]).clip(0, len(stations) - 1), heights)


def hinted_height(direction: Direction) -> float:
    guide = direction.guide
    if isinstance(guide, Trail):
        return float(guide.place_m.at(np.zeros(1))[0, 2])
    return float(guide.points_m[0, 2]) if isinstance(guide, Path) else 0.0


def survey_slopes(survey: Survey, rig: Rig) -> Floats:
    """The steepest under any part of the body, by the course's samples."""
    if len(survey.heights_m) < 2:
        return np.zeros(len(survey.at_station))
    heights = blur(_without_bumps(filled(survey.heights_m)), 1 / SPACING, trend=True)
    slopes = np.gradient(heights, SPACING * rig.hip_height_m)
    reach = np.abs(rig.girdles_y_m).max() / rig.hip_height_m / SPACING
    steepest = dilate(slopes.clip(0), reach) - dilate((-slopes).clip(0), reach)
    return survey.by_sample(blur(steepest, reach))


def shape_relief(
    terrain: Terrain,
    direction: Direction,
    course: Course,
    survey: Survey | None,
    flights: tuple[Flight, ...],
) -> Relief:
    rig, level = course.rig, np.zeros(len(course.times_s))
    if survey is None:
        return Relief(level, np.zeros((len(level), 2)), level, level)
    hip, times_s = rig.hip_height_m, survey.times_s

    def bridged(heights_m: Floats, behind_m: float) -> Floats:
        """Straight across whatever is jumped."""
        kept = heights_m.copy()
        for flight in flights:
            over = np.abs(times_s - flight.time_s - behind_m / flight.speed_m_s) < flight.air_s / 2
            kept[over] = np.nan
            kept[over] = filled(kept)[over] if np.isfinite(kept).any() else 0
        return kept

    def smooth(heights_m: Floats) -> Floats:
        averaged = blur(_without_bumps(heights_m), AVERAGED / SPACING, trend=True)
        return blur(survey.by_sample(averaged), 0.6 * SAMPLES_PER_TICK, trend=True)

    centre = bridged(survey.heights_m, 0)
    root = smooth(filled(centre))
    ends = np.column_stack([root, root])
    if rig.map.kind == "quadruped":
        x, y, heading, forward = (
            np.interp(times_s, course.times_s, values)
            for values in (*course.place_m.T, course.heading_rad, course.forwardness)
        )
        stations = np.arange(len(times_s))
        for end, behind in enumerate(rig.girdles_y_m):
            # Each end passes where the root does, earlier or later, unless the body goes sideways.
            near = np.interp(
                stations - forward * behind / (SPACING * hip), stations, filled(centre)
            )
            points = np.column_stack([x, y]) - behind * ahead(heading)
            heights = bridged(terrain.under(points, near + 0.2 * hip), behind)
            ends[:, end] = smooth(np.where(np.abs(heights - near) < 0.7 * hip, heights, near))
    jumped = survey._replace(heights_m=centre)
    # A stair is under way from a step before the first foot is on it to one after the last is off.
    reach = (np.abs(rig.girdles_y_m).max() / hip + 1) / SPACING
    treads = survey.by_sample(dilate(_treads_m(filled(centre), hip), reach))
    notices = (
        *_faults(direction, course, jumped),
        *_low_ceiling(terrain, direction, course, survey),
    )
    return Relief(root, ends, survey_slopes(jumped, rig), treads, notices)


def _without_bumps(heights_m: Floats) -> Floats:
    """Narrow ridges and ruts go, and slopes and steps stay."""
    reach = STEPPED_OVER / SPACING
    padded = np.pad(heights_m, pad := 4 * int(reach + 1), "edge")
    opened = dilate(-dilate(-padded, reach), reach)
    return -dilate(-dilate(opened, reach), reach)[pad:-pad]


def _treads_m(heights_m: Floats, hip_m: float) -> Floats:
    rises, treads = np.pad(np.diff(heights_m), 1), np.zeros(len(heights_m))
    beside = np.maximum(np.abs(rises[:-2]), np.abs(rises[2:]))
    risers = np.flatnonzero(np.abs(rises[1:-1]) > np.maximum(LOWEST_RISER * hip_m, 4 * beside))
    alike = (np.diff(risers) * SPACING < 1) & (np.diff(np.sign(rises[1:-1][risers])) == 0)
    for first, last in runs(alike):
        if last - first >= 2:
            depth = np.polyfit(np.arange(last - first + 1), risers[first : last + 1], 1)[0]
            treads[risers[first] : risers[last] + 1] = depth * SPACING * hip_m
    return treads


def _faults(direction: Direction, course: Course, survey: Survey) -> list[Notice]:
    """The first of each kind that the character meets."""
    hip, times_s = course.rig.hip_height_m, survey.times_s
    heights, stations = filled(survey.heights_m), np.arange(len(times_s))
    stepped = _without_bumps(heights)
    near, far = (
        np.abs(np.interp(stations + run / SPACING, stations, stepped) - stepped)
        for run in (0.25, 2)
    )
    sudden = np.maximum(near, heights - stepped)
    gaps = np.isnan(survey.heights_m) * 1.0
    holes = -dilate(-gaps, WIDEST_GAP / SPACING / 2) > 0

    notices, way_out = [], "Lead the guide round it, or add a jump there."
    shown = direction.shows(times_s)
    cliffs = shown & (sudden > TALLEST_STEP * hip)
    steeps = shown & (far > 2 * hip * STEEPEST_SLOPE) & ~cliffs.any()
    for code, found, fault in (
        ("no_ground", shown & holes, "The ground ends or has a hole"),
        ("cliff", cliffs, "The ground has a wall or a drop too tall to step"),
        ("cliff", steeps, "The ground is too steep to walk"),
    ):
        if found.any():
            frame = direction.frame(times_s[found.argmax()])
            notices.append(Notice(code, frame, f"{fault} at frame {frame}. {way_out}"))
    return notices


def _low_ceiling(
    terrain: Terrain, direction: Direction, course: Course, survey: Survey
) -> list[Notice]:
    times_s, heights = survey.times_s[::4], survey.heights_m[::4]
    read = direction.shows(times_s) & np.isfinite(heights)
    times_s, rig = times_s[read], course.rig
    points = [np.interp(times_s, course.times_s, axis) for axis in course.place_m.T]
    room = terrain.ceiling_m(np.column_stack([*points, heights[read]]))
    low = room < rig.height_m - FULL_CROUCH * rig.hip_height_m * direction.control(
        "crouch", times_s
    )
    if not low.any():
        return []
    frame = direction.frame(times_s[low.argmax()])
    message = f"There is only {room[low.argmax()]:.2f} m of room overhead at frame {frame}."
    return [Notice("low_ceiling", frame, f"{message} Key a crouch, or go round.")]
