"""Fit values and slopes to many windows at once: least squares, reweighted towards minimax.

A window's end keys stay as they are, except that a broken one's inner slope is free.
"""

from __future__ import annotations

import numpy as np

from ..curves.chain import solve_chain
from ..rigs.arrays import Bools, Floats
from .series import Course, ranges, starts
from .windows import Windows

TRIAL_ROUNDS = 12
# Few windows can be brought in bounds once their least-squares RMS error is this many tolerances.
HOPELESS_RMS = 0.7
DAMPING = 1e-7
# Rows are the cubics of a segment's first value and slope and its last value and slope; columns
# are powers of u.
_BASIS = np.array([[1, 0, -3, 2], [0, 1, -2, 1], [0, 0, 3, -2], [0, 0, -1, 1]], float)
_PRODUCTS = np.array([np.convolve(a, b) for a in _BASIS for b in _BASIS])


def within_tolerance(course: Course, windows: Windows) -> Windows:
    """Those of the windows that can be fitted within tolerance at every sample, so fitted."""
    likely = _try(course, windows, every=False)
    passed = likely.errors(course) <= 1
    retried = _try(course, likely.only(~passed), every=True)
    return Windows.joined([likely.only(passed), retried])


def eased(course: Course, windows: Windows, held: Bools, rounds: int) -> Windows:
    """The windows refitted, each round with more weight where they are near or over the bound.

    `held` keys do not move. One round is plain least squares.
    """
    problem = _Problem(course, windows, held, every=False)
    for _ in range(rounds):
        problem.step(least_emphasis=0.8)
    return _with_state(windows, problem.state)


def slopes_fitted(course: Course, windows: Windows) -> Windows:
    """The windows with least-squares slopes, through the values that they have."""
    problem = _Problem(course, windows, np.zeros(len(windows.keys.sites), bool), every=True)
    problem.free[0] = False
    problem.step(least_emphasis=1)
    return _with_state(windows, problem.state)


def _with_state(windows: Windows, state: Floats) -> Windows:
    return Windows(windows.keys._replace(values=state[0], slopes=state[1:]), windows.sizes)


def _try(course: Course, windows: Windows, *, every: bool) -> Windows:
    """Lawson's iteration. A window leaves as soon as it is within tolerance, which keeps it near
    the least-squares curve, or as soon as its weighted RMS error proves that it cannot be."""
    if not len(windows.sizes):
        return windows
    problem = _Problem(course, windows, np.zeros(len(windows.keys.sites), bool), every=every)
    state, passed = problem.state.copy(), np.zeros(len(windows.sizes), bool)
    for attempt in range(TRIAL_ROUNDS):
        worst, rms = problem.step(least_emphasis=0.1)
        passing = (worst < 1 - 1e-9) & ~passed[problem.windows]
        passed[problem.windows[passing]] = True
        passing = passing.repeat(problem.sizes)
        state[:, problem.keys[passing]] = problem.state[:, passing]
        going = ~passed[problem.windows] & (rms < (1 if attempt else HOPELESS_RMS))
        if not going.any():
            break
        if going.sum() < 0.8 * len(going):
            problem.keep(going)
    return _with_state(windows, state).only(passed)


class _Problem:
    """The windows that are still being fitted. `state` is each key's value and two slopes."""

    def __init__(self, course: Course, windows: Windows, held: Bools, *, every: bool) -> None:
        keys, left = windows.keys, windows.segments
        self.windows, self.keys = np.arange(len(windows.sizes)), np.arange(len(keys.sites))
        self.sizes, self.state = windows.sizes, np.vstack([keys.values, keys.slopes])
        # Whether the value and the slope in may change, and the slope out apart from that.
        self.free = np.array([~held, ~held, keys.broken & ~held])
        self.free[:2, windows.firsts] = self.free[0, windows.lasts] = False
        self.free[1, windows.lasts] &= keys.broken[windows.lasts]

        at = course.samples(keys.sites[left], keys.sites[left + 1], every=every)
        self.counts, self.u, self.strictness = at.counts, at.u, at.strictness
        self.widths = course.frames[keys.sites[left + 1]] - course.frames[keys.sites[left]]
        self._index()
        self.residual = at.values - self._curve(self.state)
        self.weights = (1 / self.counts).repeat(self.counts)

    def _index(self) -> None:
        self.starts = starts(self.counts)
        self.left = ranges(starts(self.sizes), self.sizes - 1)
        self.window_starts = self.starts[starts(self.sizes - 1)]
        self.scale = np.ones((4, len(self.widths)))
        self.scale[1::2] = self.widths

    def keep(self, going: Bools) -> None:
        keys, segments = going.repeat(self.sizes), going.repeat(self.sizes - 1)
        samples = np.flatnonzero(segments.repeat(self.counts))
        self.windows, self.sizes = self.windows[going], self.sizes[going]
        self.keys, self.state, self.free = self.keys[keys], self.state[:, keys], self.free[:, keys]
        self.counts, self.widths = self.counts[segments], self.widths[segments]
        self.u, self.strictness = self.u[samples], self.strictness[samples]
        self.residual, self.weights = self.residual[samples], self.weights[samples]
        self._index()

    def step(self, least_emphasis: float) -> tuple[Floats, Floats]:
        """Fit, then reweight. Returns each window's worst and weighted RMS error."""
        change = self._solve()
        self.state += change
        self.residual -= self._curve(change)
        error = np.abs(self.residual) * self.strictness
        worst = np.maximum.reduceat(error, self.window_starts)
        total = np.add.reduceat(self.weights, self.window_starts)
        squares = np.add.reduceat(self.weights * error * error, self.window_starts)
        # Lawson's own power is 1. This one converges sooner, and 2 oscillates.
        error.clip(least_emphasis, 10, out=error)
        self.weights *= error * np.sqrt(error)
        self.weights += 1e-6  # or a key whose samples all fit well would be left undetermined
        return worst, np.sqrt(squares / total)

    def _curve(self, state: Floats) -> Floats:
        ends = np.concatenate([state[::2].take(self.left, 1), state[:2].take(self.left + 1, 1)])
        c0, c1, c2, curve = (_BASIS.T @ (ends * self.scale)).repeat(self.counts, axis=1)
        for coefficient in (c2, c1, c0):
            curve *= self.u
            curve += coefficient
        return curve

    def _moments(self, term: Floats, count: int) -> Floats:
        """Each segment's sums of `term` times the powers of u. Uses `term` up."""
        sums = np.empty((count, len(self.starts)))
        for power, row in enumerate(sums):
            if power:
                term *= self.u
            np.add.reduceat(term, self.starts, out=row)
        return sums

    def _solve(self) -> Floats:
        """The weighted least-squares change to `state`."""
        left, weights = self.left, self.weights * self.strictness * self.strictness
        pull = _BASIS @ self._moments(weights * self.residual, 4) * self.scale
        gram = (_PRODUCTS @ self._moments(weights, 7)).reshape(4, 4, -1)
        gram *= self.scale
        gram *= self.scale[:, None]

        # A broken key's slope out touches one segment alone, so it is eliminated there.
        loose = np.flatnonzero(self.free[2, left])
        column = gram[1][:, loose]
        pivot = column[1] * (1 + DAMPING)
        follows, alone = column / pivot, pull[1, loose] / pivot
        gram[..., loose] -= column * follows[:, None]
        pull[:, loose] -= column * alone

        count = len(self.keys)
        blocks, forces = np.zeros((4, 4, count)), np.zeros((4, count))
        blocks[..., left], forces[:, left] = gram, pull
        own, onward, load = blocks[:2, :2], blocks[:2, 2:], forces[:2]
        own[..., 1:] += blocks[2:, 2:, :-1]
        load[:, 1:] += forces[2:, :-1]
        free = self.free[:2]
        own *= free * free[:, None]
        onward *= np.roll(free, -1, axis=1) * free[:, None]
        for part in (0, 1):
            own[part, part] = np.where(free[part], own[part, part] * (1 + DAMPING), 1)
        value, slope = solve_chain(own, onward, (load * free)[:, None])[:, 0]

        change, at = np.array([value, slope, slope]), left[loose]
        others = follows[0] * value[at] + follows[2] * value[at + 1] + follows[3] * slope[at + 1]
        change[2, at] = alone - others
        return change
