"""Which gait, and on which lead, at each moment."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...cpg.gaits import BACK, JUMP, has_lead, touchdowns
from ...curves.filters import blur, dilate, filled, latched, runs
from ...errors import FootfallError, Notice
from ...rigs.arrays import Bools, Floats, Ints
from ...rigs.rig import Rig
from ..direction import Direction
from ..stride import GRAVITY, SAMPLES_PER_TICK, Scale, resolved, speed_range_m_s, style_of
from .course import Course
from .jumps import Flight

# In ticks: half the time that a change takes, and the shortest time that a gait is kept.
HALF_CHANGE, SHORTEST_GAIT = 1.3, 1.0
# An animal changes down at this share of the Froude number at which it changed up.
HYSTERESIS = 0.75
# Each g of acceleration past this counts as this many times the speed again.
BOLT_G, BOLTING = 0.4, 8.0
# In g: the cornering that puts it on the inside lead.
LEAD_BEND = 0.05
STEADY_G = 0.005  # a speed that changes less than this is held
# In ticks: a jump's own stride starts this long before take-off, and ends this long after landing.
GATHER, GETAWAY = 2.2, 1.9

Names = NDArray[np.str_]


class Pattern(NamedTuple):
    gait: str
    lead: str | None


class Schedule(NamedTuple):
    patterns: tuple[Pattern, ...]
    lags: tuple[dict[str, float], ...]  # each one's touchdowns
    current: Ints  # (samples,) which is in force. A change is half done where this changes
    shares: Floats  # (samples, patterns)
    notices: tuple[Notice, ...]

    def share_of(self, gait: str) -> Floats:
        return self.shares[:, [pattern.gait == gait for pattern in self.patterns]].sum(axis=1)

    def stretches(self) -> list[tuple[int, int]]:
        """The first sample of each stretch of one pattern, and which it is."""
        starts = np.r_[0, np.flatnonzero(np.diff(self.current)) + 1]
        return list(zip(starts.tolist(), self.current[starts].tolist(), strict=True))


def plan_gaits(direction: Direction, course: Course, flights: tuple[Flight, ...]) -> Schedule:
    times_s, tick = course.times_s, Scale.of(course.rig).tick_s
    keyed_s = times_s - HALF_CHANGE * tick  # so that a change begins on its key
    gaits, leads = _asked_gaits(direction, course, keyed_s), _held(direction.leads, keyed_s)
    leads = np.where(leads == "None", _inside_leads(course), leads)
    notices = _keep_approved(direction, course, gaits, leads)
    for flight in flights:
        apart, half = (times_s - flight.time_s) / tick, flight.air_s / 2 / tick
        near = (apart > -half - GATHER) & (apart < half + GETAWAY)
        gaits[near], leads[near] = JUMP, leads[near.argmax()]
    leads[~np.isin(gaits, list(filter(has_lead, set(gaits.tolist()))))] = "None"

    starts = np.r_[0, np.flatnonzero((gaits[1:] != gaits[:-1]) | (leads[1:] != leads[:-1])) + 1]
    brief = np.diff(starts, append=len(gaits)) < SHORTEST_GAIT * SAMPLES_PER_TICK
    starts = starts[(starts == 0) | ~brief | (gaits[starts] == JUMP)]
    chosen = zip(gaits[starts].tolist(), leads[starts].tolist(), strict=True)
    sequence = [Pattern(gait, None if lead == "None" else lead) for gait, lead in chosen]
    return schedule_of(direction, course, sequence, starts)._replace(notices=notices)


def schedule_of(
    direction: Direction, course: Course, sequence: Sequence[Pattern], starts: Ints
) -> Schedule:
    """Each pattern from its sample on."""
    patterns, lengths = tuple(dict.fromkeys(sequence)), np.diff(starts, append=len(course.times_s))
    current = np.repeat(list(map(patterns.index, sequence)), lengths)
    lags = tuple(_touchdowns(course.rig, direction, pattern) for pattern in patterns)
    shares = blur(np.eye(len(patterns))[current], HALF_CHANGE * SAMPLES_PER_TICK)
    return Schedule(patterns, lags, current, shares, ())


def _asked_gaits(direction: Direction, course: Course, keyed_s: Floats) -> Names:
    rig, speed = course.rig, course.effort_m_s
    late, prompt = _held(direction.gaits, keyed_s), _held(direction.gaits, course.times_s)
    names, asked = {name for _, name in direction.gaits} - {"auto"}, late.copy()
    for name in names:  # a gait that is outrun cannot wait for its change
        outrun = (late == name) & (speed > speed_range_m_s(rig, name)[1])
        asked[outrun] = prompt[outrun]
    gaits = _by_speed(course)
    for name in names:
        named = asked == name
        unfit = (speed < speed_range_m_s(rig, name)[0]) | (course.forwardness < 0.5)
        gaits[named & ~_passing_through(course, named & unfit)] = resolved(rig, name)
    if BACK in style_of(rig).tables:
        gaits[_backing(course) & (gaits == resolved(rig, "auto"))] = BACK
    return gaits


def _keep_approved(
    direction: Direction, course: Course, gaits: Names, leads: Names
) -> tuple[Notice, ...]:
    """Put the earlier gaits and leads back outside a retake, and for its changes in and out."""
    retake, times_s, tick = direction.retake, course.times_s, Scale.of(course.rig).tick_s
    if retake is None:
        return ()
    start = times_s[0] if retake.start_s is None else retake.start_s + HALF_CHANGE * tick
    end = times_s[-1] if retake.end_s is None else retake.end_s - 1.5 * HALF_CHANGE * tick
    approved = (times_s < start) | (times_s > end)
    noted = set(gaits[np.abs(times_s - (start + end) / 2) < tick].tolist())
    for column, chosen in enumerate((gaits, leads), start=1):
        keys = [(change[0], change[column]) for change in retake.earlier.gaits]
        chosen[approved] = _held(keys, times_s)[approved]
    if end - start >= SHORTEST_GAIT * tick or noted <= set(gaits.tolist()):
        return ()
    frames = math.ceil((2.5 * HALF_CHANGE + SHORTEST_GAIT) * tick * direction.fps) + 1
    message = f"A change of gait and back takes {frames} frames. Regenerate a longer range."
    return (Notice("range_too_short", direction.frame(start), message),)


def speed_notices(direction: Direction, course: Course, schedule: Schedule) -> tuple[Notice, ...]:
    rig, times_s, scale = course.rig, course.times_s, Scale.of(course.rig)
    shown = (times_s > -scale.step_s / 2) & (times_s < direction.duration_s + scale.step_s)
    if course.standing[shown].all():
        return (Notice("standing", None, "The speed is 0, so the character stands idle."),)
    speeds, steady = course.effort_m_s, np.ptp(course.effort_m_s) < 1e-6 * scale.speed_m_s
    ranges = np.array([speed_range_m_s(rig, pattern.gait) for pattern in schedule.patterns])[
        schedule.current
    ]
    backward = course.forwardness < 0.5
    high = np.where(backward, speed_range_m_s(rig, "auto")[1] / 2, ranges[:, 1]) * (1 + 1e-9)
    faults = shown & ((speeds < ranges[:, 0] * (1 - 1e-9)) | (speeds > high)) & ~course.standing
    # A gait may be outside its range for as long as a change takes.
    least = 0 if steady else 3 * HALF_CHANGE * SAMPLES_PER_TICK
    found = [
        (start, end)
        for start, end in runs(faults)
        if end - start > least or (speeds / high)[start:end].max() > 1.6
    ]
    if not found:
        return ()
    start, end = found[0]
    worst = start + int((speeds / high)[start:end].argmax())
    gait, speed, (low, top) = (
        schedule.patterns[schedule.current[worst]].gait,
        speeds[worst],
        ranges[worst],
    )
    frame = None if steady else direction.frame(times_s[worst])
    subject = f"{speed:.3g} m/s" + ("" if steady else f" at frame {frame}")
    if backward[worst] and speed > high[worst]:
        message = f"{subject} is too fast to go backward or sideways. Keep under {high[worst]:.1f}."
        return (Notice("speed_out_of_range", frame, message),)
    fitting = [
        g for g, start in style_of(rig).auto.items() if (speed / scale.speed_m_s) ** 2 >= start
    ]
    same = resolved(rig, fitting[-1]) == gait
    advice = f"No gait is faster than the {fitting[-1]}." if same else f"Try '{fitting[-1]}'."
    message = (
        f"{subject} is too {'slow' if speed < low else 'fast'} for a {gait.replace('_', ' ')}, "
        f"which suits {low:.1f} to {top:.1f} m/s at this size. {advice}"
    )
    return (Notice("speed_out_of_range", frame, message),)


def _held(keys: Sequence[tuple[float, object]], times_s: Floats) -> Names:
    """Each key's name from its time on; None becomes "None"."""
    latest = np.searchsorted([time_s for time_s, _ in keys], times_s, side="right") - 1
    return np.array([str(name) for _, name in keys], "U24")[latest.clip(0)]


def _by_speed(course: Course) -> Names:
    auto = style_of(course.rig).auto
    # An animal that bolts goes straight to the gait that it will need.
    haste = 1 + BOLTING * (course.surge_g[:, 0] - BOLT_G).clip(0)
    speed = course.forward_m_s.clip(0) / Scale.of(course.rig).speed_m_s
    froude = np.minimum(haste * speed, dilate(speed, 4 * SAMPLES_PER_TICK)) ** 2
    level = sum(latched(froude >= up, froude < HYSTERESIS * up) * 1 for up in auto.values()) - 1
    return np.array([resolved(course.rig, gait) for gait in auto], "U24")[level]


def _passing_through(course: Course, too_slow: Bools) -> Bools:
    """Where it is too slow for a gait only on its way to or from a stand or a tight bend."""
    halted, passing = course.standing | course.slowed, np.zeros(len(too_slow), bool)
    changing = np.abs(course.rate(course.effort_m_s)) > STEADY_G * GRAVITY
    for start, end in runs(
        too_slow & (halted | (dilate(changing * 1.0, SAMPLES_PER_TICK / 2) > 0))
    ):
        passing[start:end] = halted[start:end].any() and not course.standing.all()
    return passing


def _backing(course: Course) -> Bools:
    """A stand takes after the nearer of the moves on each side of it."""
    if course.standing.all():
        return ~course.standing
    way = filled(np.where(course.standing, np.nan, course.forwardness))
    return latched(way < -0.6, way > -0.3)


def _inside_leads(course: Course) -> Names:
    cornering = blur(course.surge_g[:, 1], 2 * SAMPLES_PER_TICK)
    left, right = cornering > LEAD_BEND, cornering < -LEAD_BEND
    if not (left | right).any():
        return np.full(len(left), "None", "U24")
    first = int((left | right).argmax())
    left[:first] = left[first]  # it sets off on the lead for the first bend
    return np.where(latched(left, right), "left", "right").astype("U24")


def _touchdowns(rig: Rig, direction: Direction, pattern: Pattern) -> dict[str, float]:
    offsets = {leg: float(lag) for leg, lag in (direction.controls.phase_offsets or {}).items()}
    if unknown := set(offsets) - set(rig.map.legs):
        raise FootfallError(
            f"phase_offsets names {', '.join(sorted(map(repr, unknown)))}, "
            f"but a {rig.map.kind}'s legs are {', '.join(rig.map.legs)}."
        )
    usual = touchdowns(pattern.gait, rig.map.kind, pattern.lead)
    if pattern.gait == JUMP:
        return usual
    return usual | dict(style_of(rig).touchdowns(pattern.gait)) | offsets
