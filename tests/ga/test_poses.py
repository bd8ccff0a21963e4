import numpy as np
import pytest

from footfall.curves.hermite import evaluate
from footfall.ga.poses import choose_poses

RATE_HZ, SAMPLES, PERIOD = 60, 361, 60
TIME = np.arange(SAMPLES)
NO_FEET = np.zeros((SAMPLES, 0), bool)
PLANTED = (TIME[:, None] - [7, 37]) % PERIOD < 40
TOUCHDOWNS, LIFT_OFFS = set(range(7, SAMPLES, 30)), set(range(16, SAMPLES, 30))


def strides(period=PERIOD):
    phase = 2 * np.pi * TIME[:, None] / period + np.arange(3)
    return np.sin(phase) + 0.4 * np.sin(2 * phase + 1)


def spline_error(values, poses):
    knots, ones = poses.astype(float), np.eye(len(poses))
    miss = values - evaluate(knots, values[poses], 0 * values[poses], TIME)
    handles = evaluate(knots, 0 * ones, ones, TIME)
    return np.linalg.norm(miss - handles @ np.linalg.lstsq(handles, miss, rcond=None)[0])


@pytest.mark.parametrize("seed", range(30))
def test_the_budget_is_spent_exactly_and_keeps_the_ends(seed):
    rng = np.random.default_rng(seed)
    samples = int(rng.choice([3, 4, 9, 40, 150]))
    values = rng.normal(size=(samples, rng.choice([1, 20]))).cumsum(axis=0) * (seed % 5 > 0)
    budget = int(rng.integers(2, samples + 2))
    poses = choose_poses(values, 24, budget, rng.random((samples, seed % 3)) < 0.5)
    assert len(poses) == min(budget, samples)
    assert (poses[0], poses[-1]) == (0, samples - 1)
    assert (np.diff(poses) > 0).all()


def test_touchdowns_come_first_and_then_lift_offs():
    assert set(choose_poses(strides(), RATE_HZ, 14, PLANTED)) >= TOUCHDOWNS
    assert set(choose_poses(strides(), RATE_HZ, 30, PLANTED)) >= TOUCHDOWNS | LIFT_OFFS


def test_a_flicker_is_not_a_contact():
    flickering = PLANTED.copy()
    flickering[[25, 115, 116, 200], 0] ^= True
    chosen = [choose_poses(strides(), RATE_HZ, 30, feet) for feet in (PLANTED, flickering)]
    assert np.array_equal(*chosen)


def test_a_small_budget_covers_the_whole_clip():
    poses = choose_poses(strides(), RATE_HZ, 8, PLANTED)
    assert np.diff(poses).max() < SAMPLES / 2


def test_poses_land_on_extremes():
    swing = np.cos(2 * np.pi * TIME[:, None] / 90)
    assert choose_poses(swing, RATE_HZ, 9, NO_FEET).tolist() == list(range(0, SAMPLES, 45))


def test_poses_go_where_the_motion_is():
    values = strides(25) * np.exp(-(((TIME[:, None] - 250) / 25) ** 2))
    even = np.linspace(0, SAMPLES - 1, 20).round().astype(int)
    chosen = choose_poses(values, RATE_HZ, 20, NO_FEET)
    assert spline_error(values, chosen) < 0.4 * spline_error(values, even)


def test_a_recurring_pose_is_keyed_alike_in_each_stride():
    values = strides() + 0.02 * np.random.default_rng(0).normal(size=(SAMPLES, 3))
    poses = choose_poses(values, RATE_HZ, 25, NO_FEET)
    inner = poses[(poses > 30) & (poses < SAMPLES - 30 - PERIOD)]
    assert np.isin(inner + PERIOD, poses).mean() > 0.8


def test_stillness_is_keyed_evenly():
    gaps = np.diff(choose_poses(np.ones((SAMPLES, 2)), RATE_HZ, 7, NO_FEET))
    assert gaps.max() < 1.3 * gaps.min()
