"""Matsuoka's oscillator by itself, integrated by small Euler steps."""

import numpy as np
import pytest

from footfall.cpg.matsuoka import Matsuoka

NEURONS = Matsuoka(tau1=0.02, tau2=0.09, beta=0.55, gamma=1.44, h=4.5)
STEP_S = 5e-4


def output(neurons, signal=lambda _: 0.0, start=(0.3, 0.0, 0.0, 0.0)):
    """For the last 4 s of 6."""
    state, outputs = start, []
    for step in range(round(6 / STEP_S)):
        *rates, out = neurons.rates(*state, signal(step * STEP_S))
        state = [value + STEP_S * rate for value, rate in zip(state, rates, strict=True)]
        outputs.append(out)
    return np.array(outputs[len(outputs) // 3 :])


def period_s(outputs):
    return STEP_S * np.diff(np.flatnonzero((outputs[:-1] < 0) & (outputs[1:] >= 0))).mean()


def test_it_beats_only_within_its_range_of_inhibition():
    low, high = NEURONS.beating_gammas
    beating = output(NEURONS)
    assert beating.max() == pytest.approx(-beating.min(), rel=0.01)
    assert np.ptp(beating) > 0.5
    for gamma in (low - 0.1, high + 0.1):
        assert np.ptp(output(NEURONS._replace(gamma=gamma))) < 0.01


def test_any_start_comes_to_the_same_beat():
    starts = np.random.default_rng(0).uniform(-2, 2, (3, 4)).tolist()
    periods = [period_s(output(NEURONS, start=start)) for start in starts]
    assert periods == pytest.approx([period_s(output(NEURONS))] * 3, rel=0.01)


@pytest.mark.parametrize("driving_s", [0.45, 0.9])
def test_an_input_entrains_it(driving_s):
    assert period_s(output(NEURONS)) != pytest.approx(driving_s, rel=0.1)
    driven = output(NEURONS, lambda time_s: 0.3 * np.sin(2 * np.pi * time_s / driving_s))
    assert period_s(driven) == pytest.approx(driving_s, rel=0.01)


def test_it_rests_where_it_is_held():
    assert NEURONS.rates(*NEURONS.held(0.4), 0.4)[:4] == pytest.approx([0] * 4, abs=1e-12)
