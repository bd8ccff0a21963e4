"""Which curves of an action can be cleaned, and why the others are left as they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import bpy
import numpy as np

from ..errors import Notice, listed
from .actions import is_discrete, is_locked, label
from .key_table import POINTS, KeyTable, is_stepped, read_table
from .tracks import SAME_TIME, Track

REASONS = {
    "locked": "locked",
    "driven": "overridden by a driver",
    "not_a_number": "holding a key or handle that is not a number",
    "discrete": "on a switch, a menu or a whole number",
    "stepped": "stepped",
    "baked": "baked to samples (use Key > Samples to Keys)",
    "out_of_order": "holding keys that are out of order or at the same time",
}
MOST_NAMED = 3


def choose_tracks(
    owner: bpy.types.ID, curves: Iterable[bpy.types.FCurve], frames: tuple[int, int] | None
) -> tuple[list[Track], tuple[Notice, ...]]:
    """The curves that have a key to spare within these frames."""
    drivers = owner.animation_data.drivers if owner.animation_data else ()
    driven = {(driver.data_path, driver.array_index) for driver in drivers if not driver.mute}
    first, last = frames or (-np.inf, np.inf)
    tracks, skipped = [], defaultdict(list)
    for curve in curves:
        table = read_table(curve)
        span = slice(*table["co"][:, 0].searchsorted([first - SAME_TIME, last + SAME_TIME]))
        if reason := _reason(owner, curve, table, span, driven):
            skipped[reason].append(label(curve))
        elif len(table[span]) > 2:
            tracks.append(Track(curve, table, span))
    return tracks, tuple(left_alone(code, REASONS[code], names) for code, names in skipped.items())


def left_alone(code: str, reason: str, names: list[str]) -> Notice:
    subject = "1 curve was left as it is" if len(names) == 1 else f"{len(names)} curves were left"
    return Notice(code, None, f"{subject}, {reason}: {listed(names, MOST_NAMED)}.")


def _reason(
    owner: bpy.types.ID,
    curve: bpy.types.FCurve,
    table: KeyTable,
    span: slice,
    driven: set[tuple[str, int]],
) -> str | None:
    if len(curve.sampled_points):
        return "baked"
    if not all(np.isfinite(table[name]).all() for name in POINTS):
        return "not_a_number"
    if (np.diff(table["co"][:, 0]) <= 0).any():
        return "out_of_order"
    if len(table[span]) <= 2:  # nothing to gain, so nothing to report
        return None
    if is_locked(curve):
        return "locked"
    if (curve.data_path, curve.array_index) in driven:
        return "driven"
    if is_discrete(curve, owner):
        return "discrete"
    return "stepped" if is_stepped(table[span][:-1]) else None
