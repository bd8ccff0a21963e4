import numpy as np
import pytest

from footfall.curves.smoothing import Smoothers, smooth
from footfall.ga import patterns
from footfall.ga.denoise import CAP, denoise, noise_level


def denoised(values, rate_hz=60, strength=1.0, *, loop=False):
    work, progress = denoise(values, rate_hz, strength, loop=loop), [0.0]
    while True:
        try:
            progress.append(next(work))
        except StopIteration as done:
            assert progress == sorted(progress)
            assert progress[-1] <= 1
            return done.value


def strides(samples, period=67.3, harmonics=5):
    phase = 2 * np.pi * np.arange(samples)[:, None] / period + np.arange(4)
    return sum(20 / k**1.5 * np.sin(k * phase + k * k) for k in range(1, harmonics + 1))


def noisy(truth):
    return truth + np.random.default_rng(0).normal(size=truth.shape)


def rms(values):
    return np.sqrt(np.mean(values**2))


def best_smoother_error(values, truth):
    cutoffs = np.geomspace(0.01, 0.5, 30)
    return min(rms(smooth(values, cutoff, loop=False) - truth) for cutoff in cutoffs)


@pytest.mark.parametrize("cutoff", [0.02, 0.3])
def test_the_smoother_solves_whittakers_equations(cutoff):
    values, differences = noisy(strides(41)), np.diff(np.eye(41), 3, axis=0)
    exact = np.linalg.inv(np.eye(41) + differences.T @ differences / (2 * np.pi * cutoff) ** 6)
    assert smooth(values, cutoff, loop=False) == pytest.approx(exact @ values, abs=1e-6)
    assert Smoothers(41, np.array([cutoff]), loop=False).freedoms == pytest.approx(np.trace(exact))


def test_noise_is_measured_in_each_curves_own_unit():
    units = np.array([1, 0.01, 30, 0])
    assert noise_level(noisy(strides(3000)) * units) == pytest.approx(units, rel=0.08)


@pytest.mark.parametrize("curves", [1, 4])
def test_repeats_beat_the_best_plain_smoother(curves):
    truth = strides(600)[:, :curves]
    values = noisy(truth)
    assert rms(denoised(values) - truth) < 0.8 * best_smoother_error(values, truth)


def test_motion_that_never_repeats_is_not_harmed():
    truth = 60 * smooth(np.random.default_rng(1).normal(size=(700, 4)), 0.03, loop=True)[:600]
    values = noisy(truth)
    assert rms(denoised(values) - truth) < 1.05 * best_smoother_error(values, truth)


def test_one_higher_stride_stays_higher():
    extra = 8 * np.exp(-(((np.arange(600)[:, None] - 300) / 15) ** 2))
    assert (denoised(noisy(strides(600) + extra)) - strides(600))[300].mean() > 7


def test_a_clean_fast_cycle_barely_changes():
    values = strides(240, period=10.37)
    assert noise_level(values).min() > 0.5
    assert rms(denoised(values, 24) - values) < 0.1


def test_a_step_stays_sharp_and_the_rest_is_smoothed():
    truth = np.where(np.arange(300)[:, None] < 150, 0.0, [40, -360])
    error = denoised(noisy(truth)) - truth
    assert np.abs(error).max() < 3
    assert rms(error) < 0.4


def test_an_impact_is_moved_no_further_than_the_cap():
    values = noisy(np.zeros((600, 1)))
    values[300:302] += 9
    assert np.abs(denoised(values) - values).max() < 1.15 * CAP


def test_strength_runs_from_nothing_to_heavy():
    values = strides(300) + smooth(noisy(np.zeros((300, 4))), 0.2, loop=True)
    results = [denoised(values, strength=s) for s in (0, 0.5, 1, 1.001, 1.5, 2)]
    jitter = [rms(np.diff(result, 3, axis=0)) for result in results]
    assert np.array_equal(results[0], values)
    assert jitter == sorted(jitter, reverse=True)
    assert jitter[-1] < 0.5 * jitter[2]
    assert results[3] == pytest.approx(results[2], abs=0.01)


def test_units_and_levels_do_not_matter():
    values, units = noisy(strides(200)), np.array([1e-4, -1, 1e3, 2])
    assert (denoised(values * units + 5) - 5) / units == pytest.approx(denoised(values), abs=1e-5)


@pytest.mark.parametrize("repeats", [1, 4, 25])
def test_a_loop_keeps_its_offset_and_is_smooth_across_the_seam(repeats):
    samples = 60 * repeats + 1
    values = noisy(strides(samples, period=60, harmonics=1))
    values[-1] = values[0]
    values[:, 0] += 2.0 * np.arange(samples)
    result = denoised(values, loop=True)
    offset = values[-1] - values[0]
    assert result[-1] - result[0] == pytest.approx(offset, abs=1e-9)
    assert np.abs(np.diff(np.r_[result[-5:-1], result[:5] + offset], 3, axis=0)).max() < 0.3


def test_a_long_clip_is_clean_at_its_ends_and_between_its_blocks():
    truth = strides(2 * patterns.BLOCK)
    error = denoised(noisy(truth)) - truth
    assert np.abs(error).max() < 1.5
    assert np.abs(np.diff(error, 2, axis=0)).max() < 0.4


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("samples", [3, 7, 8, 9, 13])
def test_short_constant_and_straight_curves_are_safe(samples, loop):
    values = np.c_[np.full(samples, 0.1), np.arange(samples), noisy(np.zeros(samples))]
    result = denoised(values, 240, 2, loop=loop)
    assert np.array_equal(result[:, 0], values[:, 0])
    assert result[:, 1] == pytest.approx(values[:, 1], abs=1e-9)
    assert np.abs(result[:, 2]).max() < 3
