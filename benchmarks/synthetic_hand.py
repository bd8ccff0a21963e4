"""Seeded touch recordings of each gait. They follow the paper's descriptions; no hand made them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

RATE_HZ, LIFTED_S = 60, 0.18
# Standard deviations: of each touchdown and lift-off, of where a finger lands, of each sample's
# place, and as shares, of a touch's travel and radius and of a whole take's tempo.
TIME_S, PLACE_PX, SAMPLE_PX, SIZE, TEMPO = 0.012, 6.0, 0.4, 0.1, 0.08


class Manner(NamedTuple):
    waits_s: tuple[float, float]  # from each finger's touchdown to the other's
    touches_s: tuple[float, float]
    back_px: float = 9.0
    forward_px: float = 14.0
    radius_px: float = 11.0


MANNERS = {
    "walk": Manner((0.55, 0.55), (0.67, 0.67)),
    "happy_walk": Manner((0.5, 0.5), (0.6, 0.6), back_px=19.0, radius_px=13.0),
    "tiptoe": Manner((0.6, 0.6), (0.72, 0.72), back_px=3.0, forward_px=4.0, radius_px=5.5),
    "limp": Manner((0.36, 0.8), (0.44, 0.92)),
    "run": Manner((0.35, 0.35), (0.22, 0.22), forward_px=22.0),
    "fast_run": Manner((0.28, 0.28), (0.14, 0.14), back_px=19.0, forward_px=25.0, radius_px=14.0),
    "hop": Manner((0.02, 0.54), (0.28, 0.27)),
    "long_hop": Manner((0.02, 0.86), (0.38, 0.37), back_px=19.0, radius_px=14.0),
}


def recording(
    parts: Iterable[tuple[str, int]], seed: int = 0, step_px: float = 120
) -> dict[str, Any]:
    """So many touches of each gait in turn, on glass with no far edge."""
    random, touches, due_s, y = np.random.default_rng(seed), [], 0.0, 0.0
    tempo = 1 + TEMPO * random.normal()
    for gait, count in parts:
        manner = MANNERS[gait]
        for nth in range(count):
            finger, second = len(touches) % 2, gait.endswith("hop") and nth % 2
            y -= 0 if second else step_px
            if nth < 2 and not second:  # a change of gait waits for the fingers that it needs
                needed = touches[-2:] if gait.endswith("hop") else touches[-2:-1]
                due_s = max([due_s, *(touch["samples"][-1][0] + LIFTED_S for touch in needed)])
            start_s, end_s = due_s + TIME_S * random.normal(size=2)
            start_s = max(start_s, touches[-1]["samples"][0][0]) if touches else 0.0
            place = np.array([150 + 50 * finger, y]) + PLACE_PX * random.normal(size=2)
            end_s += tempo * manner.touches_s[nth % 2]
            touches.append({"samples": _samples(manner, start_s, end_s, place, random)})
            due_s += tempo * manner.waits_s[nth % 2]
    return {"version": 1, "touches": touches}


def _samples(
    manner: Manner, start_s: float, end_s: float, place: np.ndarray, random: np.random.Generator
) -> list[list[float]]:
    """The centre rolls back as the finger presses, and then forward as it leaves."""
    times_s = np.r_[np.arange(start_s, end_s - 1e-3, 1 / RATE_HZ), end_s]
    through = (times_s - start_s) / (end_s - start_s)
    back, forward, radius = np.array(manner[2:]) * (1 + SIZE * random.normal(size=3))
    pressing = back * np.sin(np.pi / 2 * through / 0.35)
    leaving = back - (back + forward) * ((through - 0.35) / 0.65) ** 2
    x, y = (place + SAMPLE_PX * random.normal(size=(len(times_s), 2))).T
    y = y + np.where(through < 0.35, pressing, leaving)
    radii = radius * (0.6 + 0.4 * np.abs(np.sin(np.pi * through)) ** 0.5)
    return np.column_stack([times_s, x, y, radii]).round(4).tolist()
