import numpy as np
import pytest

from footfall.ga import patterns

PERIOD, LENGTH = 31.4, 18


def strides(samples, period=PERIOD):
    phase = 2 * np.pi * np.arange(samples) / period
    return np.c_[np.sin(phase) + 0.4 * np.sin(2 * phase + 1), np.cos(phase)]


def departures(body, *, loop=False):
    starts = patterns.covering_starts(len(body), LENGTH, loop=loop)
    found = patterns.find_clusters(body, starts, LENGTH, loop=loop)
    return patterns.departures(len(body), starts, LENGTH, found, loop=loop)


def test_repeats_are_found_between_samples_despite_travel():
    body = np.c_[strides(200), 0.05 * np.arange(200)]
    lags, weights = patterns.find_clusters(body, np.array([70]), LENGTH)
    assert np.sort(lags[weights > 0.9]) == pytest.approx(
        PERIOD * np.array([-2, -1, 1, 2, 3]), abs=0.05
    )


def test_a_window_of_a_loop_repeats_across_the_seam():
    lags, weights = patterns.find_clusters(strides(61, 30.5), np.array([25]), LENGTH, loop=True)
    assert lags[weights > 0.9] == pytest.approx([30.5], abs=0.05)


def test_noise_and_stillness_have_no_repeats():
    for body in np.random.default_rng(0).normal(size=(200, 4)), np.zeros((200, 1)):
        assert not patterns.find_clusters(body, np.arange(0, 180, 9), LENGTH).weights.any()


def test_what_repeats_does_not_depart_and_noise_does():
    body = strides(200)
    matrix = departures(body)
    assert np.abs(matrix @ np.c_[body, 7 + 0.01 * np.arange(200)]).max() < 0.01
    noise = np.random.default_rng(0).normal(size=(200, 20))
    assert (noise - matrix @ noise).std() < 0.55


def test_principal_axes_keep_the_distances_of_a_simple_motion():
    values = strides(50) @ np.random.default_rng(0).normal(size=(2, 40))
    reduced = patterns.principal(values)
    assert reduced.shape == (50, patterns.COMPONENTS)
    distances = [np.linalg.norm(points - points[0], axis=1) for points in (reduced, values)]
    assert distances[0] == pytest.approx(distances[1])
