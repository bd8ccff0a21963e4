"""Thresholds for a device and a hand, from a few ordinary, light and firm steps."""

from __future__ import annotations

import math
from itertools import pairwise
from statistics import median
from typing import Any

from ..errors import FootfallError
from .profile import STILL_PX, Profile
from .recording import CALIBRATION_RANGES, PRESSES, Calibration, read_touch, require_keys

FEWEST, MOST = 3, 20  # touches of each kind
APART = 1.2  # the least ratio between two kinds that can be told apart


def calibrate(given: Any) -> tuple[Calibration, list[str]]:
    """`given` has a list of touches for each of PRESSES. The notes say what it cannot tell."""
    require_keys("The calibration", given, PRESSES)
    light, normal, firm = (_profiles(press, given.get(press)) for press in PRESSES)
    steps_px = [a.y_px - b.y_px for a, b in pairwise(normal) if a.y_px > b.y_px]
    if not steps_px or median(steps_px) < CALIBRATION_RANGES["step_px"][0]:
        raise FootfallError("The ordinary steps went nowhere. Walk up the glass, away from you.")
    small, usual = (median(p.radius_px for p in kind) for kind in (light, normal))
    gentle, hard = (median(p.back_px for p in kind) for kind in (normal, firm))
    gentle, notes = max(gentle, STILL_PX), []
    light_px, firm_px = math.sqrt(small * usual), math.sqrt(gentle * hard)
    if not 0 < small * APART <= usual:
        light_px = 0.0
        notes.append("This glass cannot feel a light touch: choose Light to tiptoe.")
    if gentle * APART > hard:
        firm_px = max(2 * gentle, Calibration().firm_px)
        notes.append("This glass cannot feel a firm touch: choose Firm for the stronger gaits.")
    found = zip((median(steps_px), light_px, firm_px), CALIBRATION_RANGES.values(), strict=True)
    return Calibration(*(round(min(max(v, low), high), 2) for v, (low, high) in found)), notes


def _profiles(press: str, entries: Any) -> list[Profile]:
    if not isinstance(entries, list) or not FEWEST <= len(entries) <= MOST:
        raise FootfallError(f"A calibration needs {FEWEST} to {MOST} {press} touches.")
    return [Profile.of(read_touch(entry, i, None)) for i, entry in enumerate(entries, start=1)]
