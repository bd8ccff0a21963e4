"""Joining a regenerated span to the approved performance on each side of it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...cpg.gaits import JUMP
from ...curves.filters import integral, smoothstep
from ...curves.keyed import Keyed, Signal
from ...errors import FootfallError, Notice
from ...rigs.arrays import Floats, distances_along, nearest_index
from ...rigs.rig import Rig
from ..controls import RANGES, Controls
from ..direction import Direction, Prints, Retake
from ..stride import Scale
from .line import Line, ahead

# In ticks: how long the new direction takes to come in, and to go out.
EASING = 2.5
SHORTEST_SPAN = 1.6
# How far a guide may be off the approved course at an end: for each unit travelled, and round.
DRIFT, WIDEST_JOIN_RAD = 0.12, math.radians(35)
# A span whose speed must change by more than this share, to meet the approved keys, is reported.
UNNOTICED = 0.1


def newness(rig: Rig, retake: Retake, times_s: Floats) -> Floats:
    """0 where the earlier performance stands, rising to 1 within the span."""
    start = times_s[0] - 1e9 if retake.start_s is None else retake.start_s
    end = times_s[-1] + 1e9 if retake.end_s is None else retake.end_s
    easing_s = min(EASING * Scale.of(rig).tick_s, (end - start) / 3)
    return smoothstep((times_s - start) / easing_s) * smoothstep((end - times_s) / easing_s)


def rejoined_controls(rig: Rig, direction: Direction, times_s: Floats) -> Direction:
    """With each control going from its earlier value to the new one and back."""
    if direction.retake is None:
        return direction
    share, keyed = newness(rig, direction.retake, times_s), dict(direction.keyed)
    # The earlier facing is part of the earlier course.
    for name in set(RANGES) - {"facing"}:
        default = Keyed.constant(getattr(Controls, name) or 0)
        old = direction.retake.earlier.controls.get(name, default).at(times_s)
        new = direction.control(name, times_s)
        if name == "duty":  # 0 stands for the gait's own, and cannot be mixed with a number
            keyed[name] = Keyed(times_s, np.where(share > 0.5, new, old))
        elif np.any(old != new):
            keyed[name] = Keyed(times_s, old + share * (new - old))
    return replace(direction, keyed=keyed)


def haste_notices(rig: Rig, direction: Direction, times_s: Floats) -> tuple[Notice, ...]:
    """For a span too short to ease the controls that it changes in and out."""
    retake, least_s = direction.retake, SHORTEST_SPAN * Scale.of(rig).tick_s
    if not retake or retake.start_s is None or retake.end_s is None:
        return ()
    inside = (times_s >= retake.start_s) & (times_s <= retake.end_s)
    changes = (np.ptp(keys.at(times_s[inside])) > 0.2 for keys in direction.keyed.values())
    if retake.end_s - retake.start_s >= least_s or not any(changes):
        return ()
    frames = math.ceil(least_s * direction.fps) + 1
    message = f"A change of style and back takes {frames} frames. Regenerate a longer range."
    return (Notice("range_too_short", direction.frame(retake.start_s), message),)


def starting_point(
    rig: Rig, direction: Direction, line: Line, times_s: Floats
) -> tuple[int, float]:
    """The sample from which the new motion goes, and how far along the line that is."""
    retake, zero = direction.retake, nearest_index(times_s, 0)
    if retake is None or retake.start_s is None:
        return zero, 0.0
    first = nearest_index(times_s, retake.start_s)
    old = _earlier_course(retake, times_s[zero : first + 1])[:, :2]
    return first, _nearest_along(rig, line, old[-1], distances_along(old)[-1])


def rejoined_progress(
    rig: Rig, direction: Direction, line: Line, times_s: Floats, along_m: Floats
) -> tuple[Floats, tuple[Notice, ...]]:
    """The distance along the line, at whatever speed leaves and meets the earlier course."""
    retake, step_s = direction.retake, Scale.of(rig).step_s
    if retake is None:
        return along_m, ()
    old = _earlier_course(retake, times_s)
    velocity = np.gradient(old[:, :2], step_s, axis=0)
    travelled = distances_along(old[:, :2])
    first, _ = starting_point(rig, direction, line, times_s)
    last = -1 if retake.end_s is None else nearest_index(times_s, retake.end_s)
    start = along_m[first]
    end = _nearest_along(rig, line, old[last, :2], start + travelled[last] - travelled[first])

    share = newness(rig, retake, times_s)
    guess = start + travelled - travelled[first]
    backward = (velocity * ahead(line.at(guess)[1])).sum(axis=1) < 0
    kept = integral((1 - share) * np.where(backward, -1, 1) * np.hypot(*velocity.T), step_s)
    asked = integral(share * np.gradient(along_m, step_s), step_s)
    kept, asked = start + kept - kept[first], asked - asked[first]
    if retake.end_s is None:
        if along_m[-1] != along_m[-2] or abs(along_m[-1] - line.length_m) > 1e-2 * rig.hip_height_m:
            return kept + asked, ()
        end = line.length_m  # it still pulls up on its mark
    if abs(asked[last]) < 1e-3 * rig.hip_height_m:
        asked, factor = integral(share, step_s), np.inf
        asked -= asked[first]
    else:
        factor = (end - kept[last]) / asked[last]
    along_m = kept + asked * (end - kept[last]) / asked[last]
    moved = abs(end - kept[last]) > 0.05 * rig.hip_height_m
    if None in (direction.speed_m_s, retake.end_s):
        return along_m, ()
    if abs(factor - 1) <= UNNOTICED or (factor > 9 and not moved):
        return along_m, ()
    frame = direction.frame(times_s[last])
    message = (
        f"To be where the approved keys have it at frame {frame}, the character does not go at "
        "the speed asked for. Regenerate to the last frame to change its timing."
    )
    return along_m, (Notice("speed_adjusted", frame, message),)


def rejoined_course(
    rig: Rig, direction: Direction, times_s: Floats, place_m: Floats, heading_rad: Floats
) -> tuple[Floats, Floats]:
    if direction.retake is None:
        return place_m, heading_rad
    old, share = _earlier_course(direction.retake, times_s), newness(rig, direction.retake, times_s)
    change = np.column_stack([place_m, heading_rad]) - old
    change[:, 2] -= 2 * np.pi * round(change[(share > 0).argmax(), 2] / (2 * np.pi))
    seams = [nearest_index(times_s, t) for t in direction.retake.seams_s]
    inside = (share > 0) & (times_s <= direction.duration_s)
    covered_m = distances_along(place_m[inside])[-1] if inside.any() else 0
    gaps, span_s = change[seams], max(np.ptp(times_s[inside]) if inside.any() else 0, 1e-9)
    for seam, gap in zip(seams, gaps, strict=True):
        apart_m = float(np.linalg.norm(gap[:2]))
        if apart_m > DRIFT * (covered_m + rig.hip_height_m) or abs(gap[2]) > WIDEST_JOIN_RAD:
            raise FootfallError(
                f"At frame {direction.frame(times_s[seam])} the guide is {apart_m:.2f} m and "
                f"{abs(math.degrees(gap[2])):.0f} degrees from the approved motion, too far to "
                "join it. Regenerate a range that takes in all of the change."
            )
        # What little the two disagree by is made up over the whole span.
        change -= np.outer(smoothstep(1 - np.abs(times_s - times_s[seam]) / span_s), gap)
    course = old + share[:, None] * change
    return course[:, :2], course[:, 2]


def require_whole_jumps(direction: Direction, gaits: Sequence[tuple[float, str]]) -> None:
    """No end of a retake may cut a jump, new or old. `gaits` are the new, from each time on."""
    if (retake := direction.retake) is None:
        return
    for changes in (gaits, [change[:2] for change in retake.earlier.gaits]):
        for (start_s, gait), (end_s, _) in pairwise(changes):
            if gait == JUMP and any(start_s < t < end_s for t in retake.seams_s):
                raise FootfallError(
                    f"The range ends within the jump of frames {direction.frame(start_s)} to "
                    f"{direction.frame(end_s)}. Take in all of it and a stride or two more, "
                    "or none of it."
                )


def earlier_cycle(prints: Prints, time_s: float) -> float | None:
    """How far through its stride the foot was, or None if it stood."""
    landings = prints.touchdown_s
    step = int(np.searchsorted(landings, time_s, side="right")) - 1
    if not 0 <= step < len(landings) - 1:
        return None
    stride_s, swing_s = (
        landings[step + 1] - landings[step],
        landings[step + 1] - prints.liftoff_s[step],
    )
    return float((time_s - landings[step]) / stride_s) if swing_s > stride_s / 6 else None


def rejoined_prints(retake: Retake | None, prints: Mapping[str, Prints]) -> Mapping[str, Prints]:
    """The earlier steps wherever a foot is on, or on its way to or from, an approved one."""
    if retake is None:
        return prints
    return {leg: _spliced(retake, retake.earlier.prints[leg], new) for leg, new in prints.items()}


def _spliced(retake: Retake, old: Prints, new: Prints) -> Prints:
    before = after = np.empty(0, int)
    if retake.start_s is not None:
        before = np.flatnonzero(np.r_[-np.inf, old.liftoff_s[:-1]] <= retake.start_s)
    if retake.end_s is not None:
        after = np.flatnonzero(np.r_[old.touchdown_s[1:], np.inf] >= retake.end_s)
    if len(before) and len(after) and before[-1] >= after[0]:
        return old
    touchdown, liftoff = old.touchdown_s.copy(), old.liftoff_s.copy()
    first, last = 0, len(new.touchdown_s)
    # Each join is made at the new stance that has most in common with the approved one.
    if len(before):
        twin = _likest(new, touchdown[before[-1]], liftoff[before[-1]], retake.start_s)
        least = max(touchdown[before[-1]], retake.start_s or 0) + 0.02
        first, liftoff[before[-1]] = twin + 1, max(new.liftoff_s[twin], least)
    if len(after):
        last = _likest(new, touchdown[after[0]], liftoff[after[0]], retake.end_s)
        most = min(liftoff[after[0]], retake.end_s or 0) - 0.02
        touchdown[after[0]] = min(new.touchdown_s[last], most)
    free_from = liftoff[before[-1]] if len(before) else -np.inf
    free_to = touchdown[after[0]] if len(after) else np.inf
    if free_from >= free_to:
        return old
    old = old._replace(touchdown_s=touchdown, liftoff_s=liftoff)
    middle = np.arange(first, last)
    middle = middle[(new.touchdown_s[middle] > free_from) & (new.liftoff_s[middle] < free_to)]
    return Prints(
        *(np.concatenate([a[before], b[middle], a[after]]) for a, b in zip(old, new, strict=True))
    )


def _likest(prints: Prints, touchdown_s: float, liftoff_s: float, seam_s: float | None) -> int:
    margin = min((liftoff_s - touchdown_s) / 2, 0.1)
    moment = np.clip(seam_s or 0.0, touchdown_s + margin, liftoff_s - margin)
    return int(np.maximum(prints.touchdown_s - moment, moment - prints.liftoff_s).argmin())


def _earlier_course(retake: Retake, times_s: Floats) -> Floats:
    """Place and heading (samples, 3), carrying straight on past the record's ends."""
    keys = retake.earlier.course
    if len(keys.times_s) < 2:
        return keys.at(times_s)
    course = Signal(keys.times_s, keys.values).at(times_s)
    rates = np.diff(keys.values, axis=0) / np.diff(keys.times_s)[:, None]
    course += np.outer((times_s - keys.times_s[0]).clip(max=0), rates[0])
    return course + np.outer((times_s - keys.times_s[-1]).clip(0), rates[-1])


def _nearest_along(rig: Rig, line: Line, place_m: Floats, about_m: float) -> float:
    """Where the line passes a place; of several laps, the one nearest `about_m` along."""
    span = max(line.length_m, abs(about_m), rig.hip_height_m)
    for _ in range(3):
        trials = about_m + np.linspace(-span, span, 2001)
        misses = np.linalg.norm(line.at(trials)[0] - place_m, axis=1)
        about_m, span = (
            float(trials[(misses + 0.02 * np.abs(trials - about_m)).argmin()]),
            span / 200,
        )
    return about_m
