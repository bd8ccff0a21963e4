"""Tune, on the real CMA-ES."""

import math

import numpy as np
import pytest

from footfall import api
from footfall.physics import tuning


@pytest.fixture
def human(scene):
    return api.add_character("human")


def test_it_finds_a_step_that_no_preset_takes_and_the_walk_then_takes_it(human, inventory):
    before, slope = inventory(), {"downhill_deg": -4}
    found = api.tune_dynamic_walk(human, 0.6, 115, **slope)
    assert (found.reached, found.warnings, inventory()) == (True, (), before)
    assert api.dynamic_walk(human, **slope).fell
    result = api.dynamic_walk(human, oscillator=found.oscillator, steps=40, **slope)
    assert result.step_lengths_m == pytest.approx([0.6] * 40, rel=0.02)
    assert result.step_times_s == pytest.approx([60 / 115] * 40, rel=0.02)


def test_it_says_how_near_it_got_and_owns_its_seed(human, monkeypatch):
    monkeypatch.setattr(tuning, "GENERATIONS", 2)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    first, same, other = (api.tune_dynamic_walk(human, 3, 100, seed=seed) for seed in (1, 1, 2))
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    assert first == same != other
    assert not first.reached
    assert f"is {first.step_length_m:.2f} m" in first.warnings[0].message
    result = api.dynamic_walk(human, oscillator=first.oscillator, steps=2)
    assert np.mean(result.step_lengths_m) == pytest.approx(first.step_length_m, rel=0.01)


@pytest.mark.parametrize(
    ("wanted", "choices", "said"),
    [
        ((0, 100), {}, "step_length_m"),
        ((0.6, math.nan), {}, "steps_per_minute"),
        ((0.6, 100), {"leg_length_scale": (0.6, 1)}, "no oscillator that walks"),
    ],
)
def test_refusals(human, wanted, choices, said):
    with pytest.raises(api.FootfallError, match=said):
        api.tune_dynamic_walk(human, *wanted, **choices)
