import math

import numpy as np
import pytest

from footfall.cpg.kuramoto import Drive, integrate


def drive(lags, *, hz=1.0, amplitude=1.0, coupling=1.0, seconds=8.0):
    times = np.arange(0, seconds + 0.01, 0.02)
    table = np.zeros((len(times), np.shape(lags)[-1]))
    names = tuple("abcd"[: table.shape[1]])
    return Drive(names, times, table + hz, table + lags, table + amplitude, coupling, 4.0)


def test_a_lag_makes_an_oscillator_land_later():
    rhythm = integrate(drive([0, 0.25]), start_cycle=0)
    assert rhythm.crossings("a", np.array([3.0])) == pytest.approx(3.0)
    assert rhythm.crossings("b", np.array([3.0])) == pytest.approx(3.25)


def test_two_detuned_oscillators_lock_at_the_angle_that_equation_1_gives():
    rhythm = integrate(drive([0, 0], hz=np.array([1.0, 1.2]), coupling=2.0), start_cycle=0)
    a, b = rhythm.at(np.array([8.0])).cycles[0]
    assert math.tau * (b - a) == pytest.approx(math.asin(math.tau * 0.2 / 4), abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_network_follows_a_change_of_lags(seed):
    new = np.random.default_rng(seed).uniform(-0.25, 0.25, 4)
    ramp = np.linspace(0, 16, 401).clip(max=1)[:, None]
    rhythm = integrate(drive(ramp * new), start_cycle=0)
    cycles = rhythm.at(np.array([8.0])).cycles[0]
    assert cycles[0] - cycles == pytest.approx(new - new[0], abs=1e-6)
    assert np.diff(rhythm.states[:, 0], axis=0).min() > 0


def test_amplitude_answers_a_step_as_equation_2_does():
    asked = np.r_[0, np.ones(400)][:, None]
    times = np.linspace(0.2, 3, 30)
    reached = integrate(drive([0], amplitude=asked), start_cycle=0).at(times).amplitude("a")
    # The step is spread over the first 0.02 s; the damping ratio is 0.75.
    t, ringing = times - 0.01, 4 * math.sqrt(1 - 0.75**2)
    expected = 1 - np.exp(-3 * t) * (np.cos(ringing * t) + 3 / ringing * np.sin(ringing * t))
    assert reached == pytest.approx(expected, abs=1e-3)


def test_the_output_is_equation_3():
    times = np.linspace(0, 2, 17)
    beat = integrate(drive([0], amplitude=0.7), start_cycle=0).at(times)
    assert beat.output("a") == pytest.approx(0.7 * (1 + np.sin(math.tau * times)), abs=1e-9)


def test_a_step_too_long_for_the_coupling_is_refused():
    with pytest.raises(ValueError, match="too long"):
        drive([0, 0, 0, 0], coupling=10.0)


def test_the_coupling_may_change_with_time():
    late = np.r_[np.zeros(200), np.full(201, 2.0)]
    rhythm = integrate(drive([0, 0], hz=np.array([1.0, 1.05]), coupling=late), start_cycle=0)
    drifted, locked = np.diff(rhythm.at(np.array([3.0, 8.0])).cycles)[:, 0]
    assert drifted == pytest.approx(0.15)
    assert math.tau * locked == pytest.approx(math.asin(math.tau * 0.05 / 4), abs=1e-4)
