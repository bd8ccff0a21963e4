"""Where the body goes over the map, and which way it faces, before the ground has its say."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...curves.filters import blur, undercut
from ...curves.keyed import Keyed
from ...errors import FootfallError, Notice
from ...rigs.arrays import Bools, Floats, distances_along
from ...rigs.rig import Rig
from ..direction import Direction, Path, Trail
from ..stride import GRAVITY, SAMPLES_PER_TICK, Scale, style_of
from .line import Line, ahead, lay_line, leftward
from .retake import rejoined_course, rejoined_progress, starting_point
from .speed import (
    HARDEST_BEND,
    HARDEST_SURGE,
    PIVOT_GAIN,
    PIVOT_RATE,
    ROUNDING,
    plan_progress,
    require_speed,
)

# In hip heights: a guide that goes less far than this goes nowhere.
SHORTEST_GUIDE = 0.01
# An animated guide may wander, or go back, by this much without the body turning to follow.
SLACK = 0.25
# In units of speed at a Froude number of 1: under this a body stands.
STANDSTILL = 0.002
# A guide teleports when it is faster than on the frames either side by this much.
TELEPORT = 1.5
# The feet of a biped that turns on the spot go round a circle of about this many hip heights.
PIVOT_RADIUS = 0.22


@dataclass(frozen=True, eq=False)
class Course:
    rig: Rig
    times_s: Floats  # (samples,) `Scale.step_s` apart, with one at 0
    place_m: Floats  # (samples, 2)
    heading_rad: Floats  # (samples,) unwrapped
    along_m: Floats  # (samples,) on the guide's line
    slowed: Bools  # (samples,) by a bend
    notices: tuple[Notice, ...]

    def rate(self, values: Floats) -> Floats:
        return np.gradient(values, Scale.of(self.rig).step_s, axis=0)

    @cached_property
    def velocity_m_s(self) -> Floats:
        return self.rate(self.place_m)

    @cached_property
    def forward_m_s(self) -> Floats:
        return (self.velocity_m_s * ahead(self.heading_rad)).sum(axis=1)

    @cached_property
    def surge_g(self) -> Floats:
        """Acceleration (samples, 2), forward and to the left."""
        change = self.rate(self.velocity_m_s) / GRAVITY
        axes = ahead(self.heading_rad), leftward(self.heading_rad)
        return np.column_stack([(change * axis).sum(axis=1) for axis in axes])

    @cached_property
    def bend(self) -> Floats:
        """The back's curvature to the left, per metre: the path's, as far as the back allows."""
        length = float(np.ptp(self.rig.girdles_y_m))
        if length == 0:
            return np.zeros(len(self.times_s))
        pace = np.hypot(self.forward_m_s, 0.25 * Scale.of(self.rig).speed_m_s)
        most = max(math.radians(style_of(self.rig).bend), 1e-9) / length
        turning = blur(self.rate(self.heading_rad) / pace, SAMPLES_PER_TICK / 2)
        return most * np.tanh(turning / most)

    @cached_property
    def sideways_m_s(self) -> Floats:
        """How fast the feet of the busier end must go across the body."""
        turning = self.rate(self.heading_rad)
        drift = (self.velocity_m_s * leftward(self.heading_rad)).sum(axis=1)
        swing = turning - self.bend * self.forward_m_s
        return np.abs(drift[:, None] - swing[:, None] * self.rig.girdles_y_m).max(axis=1)

    @cached_property
    def effort_m_s(self) -> Floats:
        """The speed at which the feet must work, which a turn on the spot has too."""
        pivoting = np.abs(self.rate(self.heading_rad)) * PIVOT_RADIUS * self.rig.hip_height_m
        return np.maximum(np.hypot(self.forward_m_s, self.sideways_m_s), pivoting)

    @cached_property
    def standing(self) -> Bools:
        crawl = float(self.effort_m_s.max()) / 10 + 1e-9  # however slow a steady walk, it is one
        return self.effort_m_s <= min(STANDSTILL * Scale.of(self.rig).speed_m_s, crawl)

    @cached_property
    def forwardness(self) -> Floats:
        """1 going ahead, -1 going back, and 0 stepping sideways or round."""
        reach = 1.5 * SAMPLES_PER_TICK
        effort = blur(self.effort_m_s, reach)
        return blur((blur(self.forward_m_s, reach) + 1e-9) / (effort + 1e-9), reach)


def plan_course(
    rig: Rig,
    direction: Direction,
    times_s: Floats,
    effort: Keyed | None = None,
    flights_s: Sequence[tuple[float, float]] = (),
) -> Course:
    """`effort` is a factor on the speed, by distance along the guide. From the start of each
    flight to its end, the speed holds."""
    guide, slowed = direction.guide, np.zeros(len(times_s), bool)
    if trail := direction.exact_trail:
        place, heading = trail.place_m.at(times_s)[:, :2], trail.yaw_rad.at(times_s)
        return Course(rig, times_s, place, heading, distances_along(place), slowed, ())
    if isinstance(guide, Trail) and (moves(rig, guide) or direction.speed_m_s is None):
        place, heading, notices = _follow(rig, direction, guide, times_s)
        along = distances_along(place)
    elif isinstance(guide, Path) and guide.distance_m:
        along, notices = _coasting(times_s, guide.distance_m.at(times_s), flights_s), ()
        place, heading = guide_line(rig, guide).at(along)
        place = blur(place, SAMPLES_PER_TICK / 4, trend=True)
    else:
        line = guide_line(rig, guide)
        start = starting_point(rig, direction, line, times_s)
        along, slowed, notices = plan_progress(rig, direction, line, times_s, effort, start)
        along, retimed = rejoined_progress(rig, direction, line, times_s, along)
        notices += retimed
        along = _coasting(times_s, along, flights_s)
        place, heading = line.at(along)
        place = blur(place, SAMPLES_PER_TICK / 4, trend=True)
    heading = heading + np.radians(direction.control("facing", times_s))
    heading, spins = _turnable(rig, direction, times_s, place, heading)
    place, heading = rejoined_course(rig, direction, times_s, place, heading)
    if not any(notice.code in ("cusp", "tight_bend") for notice in notices):
        notices += spins
    return Course(rig, times_s, place, heading, along, slowed, notices)


def _coasting(times_s: Floats, along_m: Floats, flights_s: Sequence[tuple[float, float]]) -> Floats:
    for span_s in flights_s:
        inside = (times_s > span_s[0]) & (times_s < span_s[1])
        even = np.interp(times_s, span_s, np.interp(span_s, times_s, along_m))
        along_m = along_m + blur(inside * (even - along_m), ROUNDING * SAMPLES_PER_TICK)
    return along_m


def guide_line(rig: Rig, guide: Path | Trail | None) -> Line:
    if guide is None:
        return Line.straight(np.zeros(2), 0.0)
    if isinstance(guide, Trail):
        return Line.straight(guide.place_m.values[0, :2], float(guide.yaw_rad.values[0]))
    if distances_along(guide.points_m[:, :2])[-1] < SHORTEST_GUIDE * rig.hip_height_m:
        raise FootfallError(
            f"{guide.name} has no length seen from above, so it leads nowhere. Move its points "
            "apart, or leave it out and set the speed to 0 to stand."
        )
    return lay_line(rig, guide.points_m[:, :2], guide.cyclic)


def moves(rig: Rig, trail: Trail) -> bool:
    extent = np.ptp(trail.place_m.values[:, :2], axis=0).max()
    return bool(extent >= SHORTEST_GUIDE * rig.hip_height_m)


def _follow(
    rig: Rig, direction: Direction, trail: Trail, times_s: Floats
) -> tuple[Floats, Floats, tuple[Notice, ...]]:
    keys_s, points = trail.place_m.times_s, trail.place_m.values[:, :2]
    place, yaw = trail.place_m.at(times_s)[:, :2], trail.yaw_rad.at(times_s)
    if not moves(rig, trail):
        return place, yaw, ()
    velocities = np.diff(points, axis=0) / np.diff(keys_s)[:, None]
    speeds = np.linalg.norm(velocities, axis=1)
    _require_unbroken(rig, direction, trail, speeds)
    # An object that is under way at either end has been, and will be, going on. One that eases
    # in or out there is at a stand.
    for end, inward, beyond_s in ((0, 1, times_s - keys_s[0]), (-1, -1, keys_s[-1] - times_s)):
        if speeds[end] > 0.7 * speeds[(end + inward) % len(speeds)]:
            place += inward * np.outer(beyond_s.clip(max=0), velocities[end])
    place = blur(place, ROUNDING * SAMPLES_PER_TICK, trend=True)

    slack_m = SLACK * rig.hip_height_m
    towed = _towed(place, slack_m)
    along, heading_rad = distances_along(towed), yaw
    if along[-1] > SHORTEST_GUIDE * rig.hip_height_m:
        line = lay_line(rig, towed, cyclic=False)
        heading_rad = line.at(along * line.length_m / along[-1] + slack_m)[1]
    if np.ptp(trail.yaw_rad.values) > math.radians(1):
        # Its own turning counts, with whichever of its axes it mostly travels along as forward.
        agreement = (np.gradient(along) * np.exp(1j * (heading_rad - yaw))).sum()
        decided = abs(agreement) > 0.5 * along[-1]
        heading_rad = yaw + decided * np.pi / 2 * round(float(np.angle(agreement)) / (np.pi / 2))
    return place, heading_rad, _trail_notices(rig, direction, trail, times_s, place)


def _towed(place_m: Floats, slack_m: float) -> Floats:
    """The track of a point on a slack rope, which a wobble or a small overshoot does not move."""
    points = (place_m[:, 0] + 1j * place_m[:, 1]).tolist()
    towed = points[:1]
    for point in points[1:]:
        rope = towed[-1] - point
        towed.append(point + rope * slack_m / abs(rope) if abs(rope) > slack_m else towed[-1])
    return np.column_stack([np.real(towed), np.imag(towed)])


def _require_unbroken(rig: Rig, direction: Direction, trail: Trail, speeds: Floats) -> None:
    keys_s = trail.place_m.times_s
    usual = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(speeds, 2, "reflect"), 5), 1)
    leaps = speeds - usual > TELEPORT * Scale.of(rig).speed_m_s
    if leaps.any():
        key = int(leaps.argmax())
        raise FootfallError(
            f"{trail.name} teleports {speeds[key] * (keys_s[key + 1] - keys_s[key]):.1f} m at "
            f"frame {direction.frame(keys_s[key + 1])}. Give it time to get there, or generate "
            "the frames on each side apart."
        )
    require_speed(rig, float(speeds.max()), f" at frame {direction.frame(keys_s[speeds.argmax()])}")


def _trail_notices(
    rig: Rig, direction: Direction, trail: Trail, times_s: Floats, place_m: Floats
) -> tuple[Notice, ...]:
    notices = []
    if direction.speed_m_s is not None or direction.arrive_s is not None:
        message = f"{trail.name} is animated, and its own timing sets the speed."
        notices.append(Notice("speed_unused", None, message))
    step_s = Scale.of(rig).step_s
    velocity = np.gradient(place_m[:, 0] + 1j * place_m[:, 1], step_s)
    surge = np.gradient(velocity, step_s) * np.exp(-1j * np.angle(velocity)) / GRAVITY
    surge = np.where(direction.shows(times_s), surge, 0)
    for code, excess, fault, way_out in (
        ("tight_bend", np.abs(surge.imag) / HARDEST_BEND, "swerves harder", "Widen the bend"),
        ("sudden_speed", np.abs(surge.real) / HARDEST_SURGE, "changes speed faster", "Ease it"),
    ):
        if excess.max() > 1:
            frame = direction.frame(times_s[excess.argmax()])
            message = f"{trail.name} {fault} at frame {frame} than an animal could. {way_out}."
            notices.append(Notice(code, frame, message))
    return tuple(notices)


def _turnable(
    rig: Rig, direction: Direction, times_s: Floats, place_m: Floats, heading_rad: Floats
) -> tuple[Floats, tuple[Notice, ...]]:
    """The heading, with turns that are too quick for the feet spread out."""
    speeds = np.gradient(distances_along(place_m), Scale.of(rig).step_s) / Scale.of(rig).speed_m_s
    most = 1.5 * (PIVOT_RATE[rig.map.kind] + PIVOT_GAIN * speeds.max()) / SAMPLES_PER_TICK
    spread = (undercut(heading_rad, most / 2) - undercut(-heading_rad, most / 2)) / 2
    notices: tuple[Notice, ...] = ()
    excess = np.abs(np.gradient(blur(heading_rad, SAMPLES_PER_TICK / 2, trend=True))) / most
    excess[(times_s < 0) | (times_s > direction.duration_s)] = 0
    if excess.max() > 1:
        frame = direction.frame(times_s[excess.argmax()])
        message = (
            f"The turn at frame {frame} is too quick for the feet, so it takes longer. "
            "Give it more time or more room."
        )
        heading_rad, notices = spread, (Notice("tight_bend", frame, message),)
    return blur(heading_rad, ROUNDING * SAMPLES_PER_TICK, trend=True), notices
