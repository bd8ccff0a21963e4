"""Key poses: a budget of key times for the whole body, on its contacts and extremes."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Bools, Floats, Ints, distances_along
from . import patterns

COMPONENTS = 16
FLICKER_S, TOGETHER_S = 0.05, 0.02  # a shorter contact or flight is none; closer events are one
CHOICES_PER_POSE, FEWEST_CHOICES = 8, 256
# The longest gap, and the longest that contacts may leave bare, in average gaps.
REACH, TOUCHDOWN_REACH, LIFT_OFF_REACH = 4.0, 2.5, 2.0
# What a pose costs there, against 1 elsewhere.
TOUCHDOWN_PRICE, LIFT_OFF_PRICE, EXTREME_PRICE, RECURRING_PRICE = 0.3, 0.5, 0.8, 0.65
PROBES = 12  # samples at which a segment's error is read
SLOPE_LOYALTY = 1.0  # segments share slopes, so each may stray only so far from the motion's own
SLOPE_SPANS = 8  # to a segment
PRICE_ROUNDS = 12
CLOSE_REPEAT = 0.5  # the least weight in its cluster of a pose that is keyed alike


def choose_poses(values: Floats, rate_hz: float, budget: int, planted: Bools) -> Ints:
    """Exactly `min(budget, samples)` sorted samples, with the first and last; `budget` >= 2.

    Equal numbers in `values` (samples, curves) are equally visible. `planted` is (samples, feet).
    """
    samples = len(values)
    if budget >= samples:
        return np.arange(samples)
    if budget <= 2:
        return np.array([0, samples - 1])
    spline = _Spline(patterns.principal(np.asarray(values, float), COMPONENTS))
    touchdowns, lift_offs = _contacts(planted, rate_hz)
    prices = np.ones(samples)
    prices[_extremes(spline.body, rate_hz)] = EXTREME_PRICE
    prices[lift_offs], prices[touchdowns] = LIFT_OFF_PRICE, TOUCHDOWN_PRICE

    poses = _plan(spline, prices, touchdowns, lift_offs, budget)
    recurring = _recurring(spline.body, poses, rate_hz)
    if not len(recurring):
        return poses
    prices[recurring] = np.minimum(prices[recurring], RECURRING_PRICE)
    return _plan(spline, prices, touchdowns, lift_offs, budget)


class _Spline:
    """The error of cubic Hermite segments between samples of `body` (samples, components)."""

    def __init__(self, body: Floats) -> None:
        self.body = body

    def errors(self, left: Ints, right: Ints) -> Floats:
        """The summed square error of each segment, once its slopes are fitted."""
        width = (right - left)[:, None]
        steps = (width * (np.arange(PROBES) + 0.5) / PROBES).round().astype(int)
        u = steps / width
        handles = np.stack([u * (1 - u) ** 2, u**2 * (u - 1)], axis=2)
        rise = (u**2 * (3 - 2 * u))[..., None] * (self.body[right] - self.body[left])[:, None]
        slopes = self._slopes(np.c_[left, right], width // SLOPE_SPANS + 1) * width[..., None]
        miss = self.body[left[:, None] + steps] - self.body[left, None] - rise - handles @ slopes
        across = handles.swapaxes(1, 2)
        pull = across @ miss
        mended = pull * (np.linalg.inv(across @ handles + SLOPE_LOYALTY * np.eye(2)) @ pull)
        return ((miss**2).sum(axis=(1, 2)) - mended.sum(axis=(1, 2))) * width[:, 0] / PROBES

    def _slopes(self, at: Ints, span: Ints) -> Floats:
        """Slopes read across `span` samples each way, so jitter cannot swing a long segment."""
        before, after = (at - span).clip(0), (at + span).clip(max=len(self.body) - 1)
        return (self.body[after] - self.body[before]) / (after - before)[..., None]


def _plan(spline: _Spline, prices: Floats, touchdowns: Ints, lift_offs: Ints, budget: int) -> Ints:
    """The `budget` samples that best trade the spline's error against their `prices`."""
    choices = _choices(spline.body, prices, budget)
    spacing = (len(choices) - 1) / (budget - 1)
    required = _required(choices, touchdowns, lift_offs, budget, spacing)
    errors = _error_table(spline, choices, required, int(np.ceil(REACH * spacing)))
    return choices[_best_path(errors, prices[choices], budget)]


def _contacts(planted: Bools, rate_hz: float) -> tuple[Ints, Ints]:
    """The first and the last samples of every foot's stances."""
    half = int(FLICKER_S * rate_hz)
    padded = np.pad(planted.astype(int), ((half + 1, half), (0, 0)), "edge").cumsum(axis=0)
    steady = padded[2 * half + 1 :] - padded[: -2 * half - 1] > half
    changes = np.diff(steady.astype(int), axis=0)
    touchdowns = np.flatnonzero((changes > 0).any(axis=1)) + 1
    lift_offs = np.flatnonzero((changes < 0).any(axis=1))
    together = TOGETHER_S * rate_hz
    touchdowns = touchdowns[np.diff(touchdowns, prepend=-np.inf) > together]
    return touchdowns, lift_offs[np.diff(lift_offs, prepend=-np.inf) > together]


def _extremes(body: Floats, rate_hz: float) -> Ints:
    """The samples where the body is slowest, as it is when it turns back."""
    speed = np.linalg.norm(np.gradient(body, axis=0), axis=1)
    half = max(round(0.1 * rate_hz), 1)
    near = np.lib.stride_tricks.sliding_window_view(np.pad(speed, half, "edge"), 2 * half + 1)
    is_dip = (speed == near.min(axis=1)) & (speed < 0.9 * near[:, [0, -1]].max(axis=1))
    return np.flatnonzero(is_dip)


def _choices(body: Floats, prices: Floats, budget: int) -> Ints:
    """The samples that may become poses: the cheap ones, and others thickest where much moves."""
    count = max(CHOICES_PER_POSE * budget, FEWEST_CHOICES)
    by_time = np.linspace(0, len(body) - 1, min(count // 3, len(body))).round().astype(int)
    path = distances_along(body)
    by_motion = np.searchsorted(path, np.linspace(0, path[-1], count))
    cheap = np.flatnonzero(prices < 1)
    return np.unique(np.r_[by_time, by_motion, cheap[:: len(cheap) // count + 1]])


def _required(
    choices: Ints, touchdowns: Ints, lift_offs: Ints, budget: int, spacing: float
) -> Ints:
    """Among `choices`, the ends, and the contacts if they leave enough for the rest of the clip."""
    required: Ints = np.array([0, len(choices) - 1])
    for events, reach in (touchdowns, TOUCHDOWN_REACH), (lift_offs, LIFT_OFF_REACH):
        wanted = np.union1d(required, np.flatnonzero(np.isin(choices, events)))
        if np.ceil(np.diff(wanted) / (reach * spacing)).sum() >= budget:
            break
        required = wanted
    return required


def _error_table(spline: _Spline, choices: Ints, required: Ints, reach: int) -> Floats:
    """Errors (choices, reach) of the segment to each choice from 1, 2, ... choices before it."""
    ends = np.arange(len(choices))
    earliest = required[np.maximum(np.searchsorted(required, ends) - 1, 0)]
    right, back = np.nonzero(np.arange(reach) < (ends - earliest)[:, None])
    errors = np.full((len(choices), reach), np.inf)
    for first in range(0, len(right), patterns.BLOCK):
        to, by = right[first : first + patterns.BLOCK], back[first : first + patterns.BLOCK]
        errors[to, by] = spline.errors(choices[to - by - 1], choices[to])
    # Where nothing moves, this slight dislike of long segments spaces the poses evenly.
    slight = 1e-9 * errors[np.isfinite(errors)].mean() + 1e-20 * np.abs(spline.body).max() ** 2
    return errors.clip(0) + (slight or 1) * (np.arange(1, reach + 1) / reach) ** 2


def _best_path(errors: Floats, prices: Floats, budget: int) -> Ints:
    """`budget` of the choices, found by bisecting the error that a pose must save to be kept."""
    finite = errors[np.isfinite(errors)]
    low, high = np.log(finite.min() / 10), np.log(finite.max() * len(errors))
    many: Ints = np.arange(len(errors))
    few = _cheapest_path(errors, np.full(len(errors), np.exp(high)))
    for _ in range(PRICE_ROUNDS):
        middle = (low + high) / 2
        path = _cheapest_path(errors, np.exp(middle) * prices)
        if len(path) == budget:
            return path
        if len(path) > budget:
            many, low = path, middle
        else:
            few, high = path, middle
    return _splice(errors, many, few, budget)


def _cheapest_path(errors: Floats, prices: Floats) -> Ints:
    """The choices, first to last, with the least sum of errors and prices."""
    count, reach = errors.shape
    forwards = errors[:, ::-1] + prices[:, None]
    totals, previous = np.zeros(count + reach), [0] * count
    for end in range(1, count):
        options = totals[end : end + reach] + forwards[end]
        best = int(options.argmin())
        totals[end + reach], previous[end] = options[best], end - reach + best
    path = [count - 1]
    while path[-1]:
        path.append(previous[path[-1]])
    return np.array(path[::-1])


def _splice(errors: Floats, many: Ints, few: Ints, budget: int) -> Ints:
    """The best path of `budget` choices that begins as `many` and ends as `few`.

    There always is one, since somewhere a segment of `many` lies within the right one of `few`.
    """
    if len(few) == budget:
        return few
    so_far, to_come = (np.r_[0, errors[p[1:], np.diff(p) - 1].cumsum()] for p in (many, few))
    resume = np.arange(1, len(few))
    leave = resume + budget - len(few) - 1
    back = few[resume] - many[leave] - 1
    joins = (back >= 0) & (back < errors.shape[1])
    resume, leave, back = resume[joins], leave[joins], back[joins]
    best = (so_far[leave] + errors[few[resume], back] - to_come[resume]).argmin()
    return np.r_[many[: leave[best] + 1], few[resume[best] :]]


def _recurring(body: Floats, poses: Ints, rate_hz: float) -> Ints:
    """The poses of one stride and all their repeats, in each block of the clip."""
    recurring = [np.zeros(0, int)]
    for rows in np.array_split(np.arange(len(body)), -(-len(body) // patterns.BLOCK)):
        length = patterns.window_length(len(rows), rate_hz)
        here = poses[slice(*np.searchsorted(poses, [rows[0], rows[-1] + 1]))] - rows[0]
        if len(rows) < 2 * length or not len(here):
            continue
        starts = (here - length // 2).clip(0, len(rows) - length)
        block = patterns.principal(body[rows])
        lags, weights = patterns.find_clusters(block, starts, length, most=len(rows))
        repeats = np.c_[here, here[:, None] + lags.round().astype(int)]
        close = np.c_[(weights > CLOSE_REPEAT).any(axis=1), weights > CLOSE_REPEAT]
        # The middle stride leads, because an end pulls the poses near it out of step.
        leads = np.where(close, np.abs(repeats - len(rows) / 2), np.inf).argmin(axis=1) == 0
        recurring.append(rows.take(repeats[close & leads[:, None]], mode="clip"))
    return np.concatenate(recurring)
