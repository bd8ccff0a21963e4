import numpy as np
import pytest

from footfall.curves import hermite

CUBIC = np.polynomial.Polynomial([0.3, -1.0, 0.5, 0.2])


def test_a_cubic_is_reproduced_on_uneven_knots():
    knots, at = np.array([0.0, 0.4, 2.0, 3.0]), np.linspace(0, 3, 50)
    assert hermite.evaluate(knots, CUBIC(knots), CUBIC.deriv()(knots), at) == pytest.approx(
        CUBIC(at)
    )


def test_both_slope_rules_are_exact_on_a_cubic():
    knots = np.arange(8.0)
    slopes = CUBIC.deriv()(knots)
    assert hermite.clamped_slopes(CUBIC(knots), slopes[0], slopes[-1]) == pytest.approx(slopes)
    assert hermite.central_slopes(CUBIC(knots)) == pytest.approx(slopes[2:-2])


@pytest.mark.parametrize("seed", range(5))
def test_monotone_and_rounded_curves_meet_their_ends_and_stay_within_their_keys(seed):
    keys, at = np.random.default_rng(seed).normal(size=7), np.linspace(0, 1, 200)
    rounded = hermite.rounded(np.outer(keys, np.ones(200)), at)
    for curve in (hermite.monotone(np.linspace(0, 1, 7), keys, at), rounded):
        assert curve[[0, -1]] == pytest.approx(keys[[0, -1]])
        assert keys.min() - 1e-12 <= curve.min() <= curve.max() <= keys.max() + 1e-12
