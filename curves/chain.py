"""Solve for the value and slope at every key of a chain, where each key pulls on its neighbours."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Floats


def solve_chain(own: Floats, onward: Floats, load: Floats) -> Floats:
    """A symmetric positive block-tridiagonal system, by cyclic reduction.

    `own` (2, 2, keys) is the diagonal, `onward` (2, 2, keys) ties each key to the next and is zero
    for the last, and `load` (2, 1, keys) is the right side. Any number of short chains laid end to
    end cost a few passes in all.
    """
    count = own.shape[-1]
    if count == 1 or not onward.any():
        return _times(_inverse(own), load)
    if count % 2:
        own = np.concatenate([own, np.eye(2)[..., None]], axis=-1)
        onward, load = (np.concatenate([a, 0 * a[..., :1]], axis=-1) for a in (onward, load))

    # Each odd key is expressed by the even keys on its two sides, and drops out.
    inverse, into, out_of = _inverse(own[..., 1::2]), onward[..., ::2], onward[..., 1::2]
    by_left, by_right = _times(inverse, into.swapaxes(0, 1)), _times(inverse, out_of)
    alone = _times(inverse, load[..., 1::2])
    even_own = own[..., ::2] - _times(into, by_left)
    even_own[..., 1:] -= _times(out_of.swapaxes(0, 1), by_right)[..., :-1]
    even_load = load[..., ::2] - _times(into, alone)
    even_load[..., 1:] -= _times(out_of.swapaxes(0, 1), alone)[..., :-1]
    even = solve_chain(even_own, -_times(into, by_right), even_load)

    solution = np.empty_like(load)
    solution[..., ::2] = even
    solution[..., 1::2] = alone - _times(by_left, even)
    solution[..., 1:-1:2] -= _times(by_right[..., :-1], even[..., 1:])
    return solution[..., :count]


def _times(first: Floats, second: Floats) -> Floats:
    return first[:, :1] * second[:1] + first[:, 1:] * second[1:]


def _inverse(block: Floats) -> Floats:
    (a, b), (c, d) = block
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c)
