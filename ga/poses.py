"""Key poses: a budget of key times for the whole body, on its contacts and extremes."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Bools, Floats, Ints
from . import patterns

COMPONENTS = 16
FLICKER_S, TOGETHER_S = 0.05, 0.02  # a shorter contact or flight is none; closer events are one
CHOICES_PER_POSE, FEWEST_CHOICES = 8, 256
# The longest gap, and the longest that contacts may leave no poses for, in even spacings.
REACH, TOUCHDOWN_REACH, LIFT_OFF_REACH = 4.0, 2.5, 1.5
# What a pose costs there, against 1 elsewhere.
TOUCHDOWN_PRICE, LIFT_OFF_PRICE, EXTREME_PRICE = 0.3, 0.55, 0.8
PROBES = 12  # samples at which a segment's error is read
SLOPE_LOYALTY = 0.02  # segments share slopes, so each may stray only so far from the motion's own
PRICE_ROUNDS = 12
ALIKE_SHIFT, ALIKE_ERROR = 0.4, 1.0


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

    choices = _choices(prices, budget)
    spacing = (len(choices) - 1) / (budget - 1)
    required = _required(choices, touchdowns, lift_offs, budget, spacing)
    errors = _error_table(spline, choices, required, int(np.ceil(REACH * spacing)))
    poses = choices[_best_path(errors, prices[choices], budget)]
    fixed = np.isin(poses, np.r_[0, samples - 1, touchdowns, lift_offs])
    return _alike(spline, poses, fixed, rate_hz)


class _Spline:
    """The error of cubic Hermite segments between samples of `body` (samples, components)."""

    def __init__(self, body: Floats) -> None:
        self.body, self._slopes = body, np.gradient(body, axis=0)

    def errors(self, left: Ints, right: Ints) -> Floats:
        """The summed square error of each segment, once its slopes are fitted."""
        width = (right - left)[:, None]
        steps = (width * (np.arange(PROBES) + 0.5) / PROBES).round().astype(int)
        u = steps / width
        handles = np.stack([u * (1 - u) ** 2, u**2 * (u - 1)], axis=2)
        rise = (u**2 * (3 - 2 * u))[..., None] * (self.body[right] - self.body[left])[:, None]
        slopes = self._slopes[np.c_[left, right]] * width[..., None]
        miss = self.body[left[:, None] + steps] - self.body[left, None] - rise - handles @ slopes
        across = handles.swapaxes(1, 2)
        pull = across @ miss
        mended = pull * (np.linalg.inv(across @ handles + SLOPE_LOYALTY * np.eye(2)) @ pull)
        return ((miss**2).sum(axis=(1, 2)) - mended.sum(axis=(1, 2))) * width[:, 0] / PROBES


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


def _choices(prices: Floats, budget: int) -> Ints:
    """The samples that may become poses: an even spread, and the cheapest, a few to each pose."""
    count = min(max(CHOICES_PER_POSE * budget, FEWEST_CHOICES), len(prices))
    spread = np.linspace(0, len(prices) - 1, count).round().astype(int)
    events = np.flatnonzero(prices < 1)
    return np.union1d(spread, events[:: len(events) // count + 1])


def _required(
    choices: Ints, touchdowns: Ints, lift_offs: Ints, budget: int, spacing: float
) -> Ints:
    """Among `choices`, the ends, and the contacts if they leave enough for the rest of the clip."""
    required = np.array([0, len(choices) - 1])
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
    many, few = np.arange(len(errors)), _cheapest_path(errors, np.full(len(errors), np.exp(high)))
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


def _alike(spline: _Spline, poses: Ints, fixed: Bools, rate_hz: float) -> Ints:
    """`poses`, with each that is near a repeat of another moved onto that repeat."""
    poses, settled = poses.copy(), fixed.copy()
    allowance = ALIKE_ERROR * spline.errors(poses[:-1], poses[1:]).mean()
    for first in range(0, len(spline.body), patterns.BLOCK):
        body = spline.body[first : first + patterns.BLOCK, : patterns.COMPONENTS]
        length = patterns.window_length(len(body), rate_hz)
        inside = np.arange(*np.searchsorted(poses, [first, first + len(body)]))
        if len(body) < 2 * length or not len(inside):
            continue
        starts = (poses[inside] - first - length // 2).clip(0, len(body) - length)
        lags, weights = patterns.find_clusters(patterns.principal(body), starts, length)
        repeats = poses[inside, None] + lags.round().astype(int)
        agreement = (np.isin(repeats, poses) * weights).sum(axis=1)
        for leader in np.argsort(-agreement, kind="stable"):
            if not settled[inside[leader]]:
                settled[inside[leader]] = True
                _follow(spline, poses, settled, repeats[leader, weights[leader] > 0.5], allowance)
    return poses


def _follow(spline: _Spline, poses: Ints, settled: Bools, repeats: Ints, allowance: float) -> None:
    """Move in place the pose nearest to each repeat onto it, unless that costs over `allowance`."""
    after = np.searchsorted(poses, repeats).clip(1, len(poses) - 1)
    nearest = after - (repeats - poses[after - 1] < poses[after] - repeats)
    for pose, repeat in zip(nearest, repeats, strict=True):
        if settled[pose] or not poses[pose - 1] < repeat < poses[pose + 1]:
            continue
        left, now, right = poses[pose - 1 : pose + 2]
        if repeat != now:
            errors = spline.errors(np.r_[left, repeat, left, now], np.r_[repeat, right, now, right])
            if errors[:2].sum() > errors[2:].sum() + allowance:
                continue
        poses[pose], settled[pose] = repeat, True
