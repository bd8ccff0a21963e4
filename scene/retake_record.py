"""The record of a performance of which one span has been done again."""

from __future__ import annotations

import math

import numpy as np

from ..curves.keyed import Keyed
from ..motion.controls import Controls
from ..motion.direction import Prints, Record
from ..rigs.arrays import Floats

INSTANT_S = 1e-3
# No swing is this short: stances that are nearer are one that a seam has divided.
SAME_STANCE_S = 0.03


def merge_records(earlier: Record, new: Record, start_s: float, end_s: float) -> Record:
    """`new` from the start to the end, and `earlier` outside. Either bound may be infinite."""
    controls = {}
    for name in sorted({*earlier.controls, *new.controls}):
        default = Keyed.constant(getattr(Controls, name, None) or 0.0)
        old = earlier.controls.get(name, default)
        controls[name] = _keys(old, new.controls.get(name, default), start_s, end_s)
    course = _keys(earlier.course, new.course, start_s, end_s)
    places = np.column_stack([course.values[:, :2], _unwound(course, start_s, end_s)])
    return Record(
        course=Keyed(course.times_s, places),
        gaits=_gaits(earlier, new, start_s, end_s),
        controls=controls,
        prints={
            leg: _stances(earlier.prints[leg], prints, start_s, end_s)
            for leg, prints in new.prints.items()
        },
    )


def _keys(old: Keyed, new: Keyed, start_s: float, end_s: float) -> Keyed:
    pieces = (
        (old, -math.inf, start_s - INSTANT_S),
        (new, start_s, end_s),
        (old, end_s + INSTANT_S, math.inf),
    )
    times, values = [], []
    for keyed, low, high in pieces:
        within = (keyed.times_s > low + INSTANT_S) & (keyed.times_s < high - INSTANT_S)
        at = np.r_[low, keyed.times_s[within], high]
        times.append(at[np.isfinite(at)])
        values.append(keyed.at(times[-1]))
    return Keyed(np.concatenate(times), np.concatenate(values))


def _unwound(course: Keyed, start_s: float, end_s: float) -> Floats:
    """The heading, without the whole turns by which two takes may differ where they meet."""
    heading, times_s = course.values[:, 2].copy(), course.times_s
    for at in times_s.searchsorted(start_s), times_s.searchsorted(end_s, side="right"):
        if 0 < at < len(heading):
            heading[at:] -= math.tau * round((heading[at] - heading[at - 1]) / math.tau)
    return heading


def _gaits(
    earlier: Record, new: Record, start_s: float, end_s: float
) -> tuple[tuple[float, str, str | None], ...]:
    pieces = (earlier, -math.inf, start_s), (new, start_s, end_s), (earlier, end_s, math.inf)
    changes: list[tuple[float, str, str | None]] = []
    for record, low, high in pieces:
        begun = [change for change in record.gaits if change[0] <= low] or record.gaits[:1]
        opening = (low if math.isfinite(low) else min(begun[-1][0], high), *begun[-1][1:])
        later = [change for change in record.gaits if low < change[0] < high]
        for change in (opening, *later) if low < high else ():
            if not changes or change[1:] != changes[-1][1:]:
                changes.append(change)
    return tuple(changes)


def _stances(old: Prints, new: Prints, start_s: float, end_s: float) -> Prints:
    pieces = (old, -math.inf, start_s), (new, start_s, end_s), (old, end_s, math.inf)
    rows = np.empty((0, 9))
    for prints, low, high in pieces:
        piece = np.column_stack(prints)[(prints.liftoff_s > low) & (prints.touchdown_s < high)]
        piece[:, :2] = piece[:, :2].clip(low, high)
        if len(rows) and len(piece) and piece[0, 0] - rows[-1, 1] < SAME_STANCE_S:
            rows[-1, 1], piece = piece[0, 1], piece[1:]
        rows = np.concatenate([rows, piece])
    return Prints(rows[:, 0], rows[:, 1], rows[:, 2:5], rows[:, 5:])
