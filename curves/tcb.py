"""Kochanek-Bartels slopes from tension, continuity and bias, and back again.

With U = (1 + B) u and V = (1 - B) v, where u and v are the pulls of the chords before and after,

    slope in  = (1 - T) ((1 - C) U + (1 + C) V)
    slope out = (1 - T) ((1 + C) U + (1 - C) V)
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats, Ints

CONVENTIONS = ("kochanek", "fbx")
LIMIT = 10.0  # on each parameter; -1 to 1 is usual
# A shape that needs more than this would swing wildly when a neighbour moves.
FITTED_LIMIT = 5.0


class Preset(NamedTuple):
    tension: float
    continuity: float
    bias: float
    # Whether each side follows its own chord whatever the spacing, which takes both conventions.
    follows_chords: bool = False


PRESETS = {
    "smooth": Preset(0, 0, 0),
    "ease": Preset(1, 0, 0),
    "linear": Preset(0, -1, 0, follows_chords=True),
    "overshoot": Preset(0, 0, 1),
    "anticipate": Preset(0, 0, -1),
    "bounce": Preset(-1, -1, 0, follows_chords=True),
}


class Chords(NamedTuple):
    """What lies before and after each key, all (2, keys). A missing side copies the other."""

    rises: Floats
    spans: Floats
    real: Bools


def chords(frames: Floats, values: Floats, seam: float = 0) -> Chords:
    """`seam` is 1 for a cycle, or -1 if it repeats negated, as a quaternion's full turn does.

    Two keys on one frame have no chord between them, so each is an end.
    """
    rises, spans = np.zeros((2, 2, len(frames)))
    rises[0, 1:] = rises[1, :-1] = np.diff(values)
    spans[0, 1:] = spans[1, :-1] = np.diff(frames)
    if seam:
        rises[0, 0], rises[1, -1] = seam * rises[0, -1], seam * rises[1, 0]
        spans[0, 0], spans[1, -1] = spans[0, -1], spans[1, 0]
    real = spans > 0
    rises, spans = rises * real, np.where(real, spans, 1)
    return Chords(np.where(real, rises, rises[::-1]), np.where(real, spans, spans[::-1]), real)


def pulls(around: Chords, fbx: Bools) -> Floats:
    """u and v (2, keys). Kochanek weighs chords by their duration, and FBX weighs them alike."""
    shares = around.real / around.real.sum(axis=0).clip(1)
    return around.rises * np.where(fbx, shares / around.spans, 1 / around.spans.sum(axis=0))


def slopes(pull: Floats, real: Bools, tcb: Floats) -> Floats:
    """In and out (2, keys), from `tcb` (3, keys). An end's outer slope carries on its inner one."""
    tension, continuity, bias = tcb
    level, lean = _terms(pull, bias)
    both = (1 - tension) * (level + continuity * lean)
    return np.where(real, both, both[::-1])


def _terms(pull: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """The slopes at T = C = 0, and what a unit of C adds to each side."""
    before, after = (1 + bias) * pull[0], (1 - bias) * pull[1]
    return before + after, np.array([after - before, before - after])


class Shape(NamedTuple):
    """The slopes that some keys should have. All are (2, keys) but `groups`."""

    pull: Floats
    slopes: Floats
    strictness: Floats  # one over how far each may be missed; 0 where it does not matter
    groups: Ints  # (keys,) keys with one number share their values, as a quaternion's do


def nearest(shape: Shape, tcb: Floats, biases: tuple[float, ...] = ()) -> tuple[Floats, Bools]:
    """The values (3, keys) that come nearest to the shape, and for which keys they meet it.

    It changes as little as will do: T alone, then T and C, then those with one of `biases`.
    """
    best = _with_tension(shape, tcb)
    least = _miss(shape, best)
    for bias in (tcb[2], *biases):
        start = np.array([tcb[0], tcb[1], np.broadcast_to(bias, least.shape)])
        trial = _with_tension(shape, _with_continuity(shape, start))
        miss = _miss(shape, trial)
        better = (least > 1) & ((miss <= 1) | (miss < least) & (bias == tcb[2]))
        best, least = np.where(better, trial, best), np.where(better, miss, least)
    return best, least <= 1


def _total(shape: Shape, terms: Floats) -> Floats:
    """Each key's weighted sum of `terms` (2, keys), over both sides of all its group."""
    return np.bincount(shape.groups, (terms * shape.strictness**2).sum(axis=0))[shape.groups]


def _miss(shape: Shape, tcb: Floats) -> Floats:
    made = slopes(shape.pull, np.ones(shape.pull.shape, bool), tcb)
    return _total(shape, (made - shape.slopes) ** 2)


def _with_tension(shape: Shape, tcb: Floats) -> Floats:
    level, lean = _terms(shape.pull, tcb[2])
    slack = level + tcb[1] * lean
    weight = _total(shape, slack**2)
    # Where the key would be level at any tension, it keeps the one that it has.
    scale = np.where(
        weight > 1e-2, _total(shape, slack * shape.slopes) / weight.clip(1e-2), 1 - tcb[0]
    )
    return np.array([_bounded(1 - scale, tcb[0]), *tcb[1:]])


def _with_continuity(shape: Shape, tcb: Floats) -> Floats:
    """By least squares in 1 - T and (1 - T) C, which stay as they are where nothing decides."""
    level, lean = _terms(shape.pull, tcb[2])
    level, scale = np.array([level, level]), 1 - tcb[0]
    a, b, d = (_total(shape, terms) for terms in (level**2, level * lean, lean**2))
    doubt = 1e-2 + 1e-12 * (a + d)
    a, d = a + doubt, d + doubt
    first = _total(shape, level * shape.slopes) + doubt * scale
    second = _total(shape, lean * shape.slopes) + doubt * scale * tcb[1]
    scale, leaning = (
        (d * first - b * second) / (a * d - b * b),
        (a * second - b * first) / (a * d - b * b),
    )
    continuity = leaning / np.where(np.abs(scale) > 1e-9, scale, 1e-9)
    return np.array([_bounded(1 - scale, tcb[0]), _bounded(continuity, tcb[1]), tcb[2]])


def _bounded(values: Floats, before: Floats) -> Floats:
    limit = np.minimum(np.maximum(FITTED_LIMIT, np.abs(before)), LIMIT)
    return values.clip(-limit, limit)
