"""Small sums with turns and easing, which the acting shares."""

from __future__ import annotations

import numpy as np

from ...rigs.arrays import Floats, unit
from ...rigs.rotations import about, inverse, multiply


def least_jerk(share: Floats) -> Floats:
    """How far along its way a person's hand is, at each share of the time."""
    share = share.clip(0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def part_of(turn: Floats, share: Floats | float) -> Floats:
    """That share of a turn, the short way round."""
    turn = turn * np.where(turn[..., :1] < 0, -1, 1)
    half_rad = np.arctan2(np.linalg.norm(turn[..., 1:], axis=-1), turn[..., 0])
    return about(unit(turn[..., 1:]), 2 * half_rad * share)


def partway(start: Floats, end: Floats, share: Floats) -> Floats:
    return multiply(part_of(multiply(end, inverse(start)), share), start)


def dot(a: Floats, b: Floats) -> Floats:
    return (a * b).sum(axis=-1)


def across(vector: Floats, axis: Floats) -> Floats:
    """Without its part along a unit axis."""
    return vector - dot(vector, axis)[..., None] * axis


def angle_about(axis: Floats, start: Floats, end: Floats) -> Floats:
    """From one direction to another, as seen along a unit axis."""
    return np.arctan2(dot(np.cross(start, end), axis), dot(across(start, axis), end))


def within(times_s: Floats, start_s: float, end_s: float) -> slice:
    """The samples from the one time up to the other."""
    return slice(*times_s.searchsorted([start_s, end_s]).tolist())
