"""Fill a finger's or a palm's skin with balls, whose distance from a surface is quick to find."""

from __future__ import annotations

import numpy as np

from .arrays import Floats, unit

FEWEST = 8  # points that show a cross-section, however far apart a coarse mesh has them
MOST_ABREAST = 5


def balls_in(
    points_m: Floats, stations_m: Floats, size_m: tuple[float, float], most_radius_m: float
) -> Floats:
    """A row of balls (balls, 4) across the limb at each station, flush with the side that grips.

    Points and centres are (along, towards that side, across). `size_m` is the thickness and the
    width to assume where there is no skin. The middle ball of each row comes last.
    """
    reach = float(np.ptp(stations_m)) / max(2 * len(stations_m) - 2, 1)
    balls = []
    for station in stations_m:
        section = _nearest(points_m, np.abs(points_m[:, 0] - station), reach)
        if len(section) < FEWEST // 2 or np.ptp(section[:, 1:], axis=0).min() < 0.1 * size_m[0]:
            corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * size_m / 2
            section = np.column_stack([np.full(4, station), corners])
        (thickness, width), middle = np.ptp(section[:, 1:], axis=0), _middle(section[:, 2])
        radius = float(np.clip(min(thickness, width) / 2, most_radius_m / 3, most_radius_m))
        count = int(np.clip(round(1.5 * width / (2 * radius) - 0.9), 1, MOST_ABREAST))
        offsets = np.linspace(-1, 1, count) * (width / 2 - radius) * (count > 1)
        for across in middle + offsets[np.argsort(-np.abs(offsets).round(6), kind="stable")]:
            front = _nearest(section, np.abs(section[:, 2] - across), radius, FEWEST // 2)
            balls.append((station, front[:, 1].max() - radius, across, radius))
    return np.array(balls)


def covering(balls_m: Floats, points_m: Floats, slack_m: float) -> Floats:
    """Each ball swollen towards the skin that stands furthest out of it on the side that grips."""
    if not len(points_m):
        return balls_m
    offsets = points_m[:, None] - balls_m[:, :3]
    gaps = np.linalg.norm(offsets, axis=2) - balls_m[:, 3]
    # Skin between two rows is no further out than they are, so only the last row looks ahead.
    is_last = balls_m[:, 0] == balls_m[:, 0].max()
    offsets[..., 0] = offsets[..., 0].clip(0) * is_last
    own = (gaps == gaps.min(axis=1, keepdims=True)) & (offsets[..., 1] > -0.2 * balls_m[:, 3])
    own &= (points_m[:, :1] > balls_m[:, 0].min() - balls_m[:, 3]) & (gaps < balls_m[:, 3])
    excess = np.where(own, np.linalg.norm(offsets, axis=2) - balls_m[:, 3] - slack_m, 0).clip(0)
    way = unit(offsets[excess.argmax(axis=0), np.arange(len(balls_m))])
    half = excess.max(axis=0)[:, None] / 2
    return balls_m + np.hstack([half * way, half])


def _middle(values: Floats) -> float:
    return float(values.min() + values.max()) / 2


def _nearest(points: Floats, gaps: Floats, reach: float, fewest: int = FEWEST) -> Floats:
    if len(points) <= fewest:
        return points
    return points[gaps <= max(reach, 1.001 * np.partition(gaps, fewest - 1)[fewest - 1])]
