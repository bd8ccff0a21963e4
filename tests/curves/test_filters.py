import numpy as np
import pytest

from footfall.curves.filters import blur, dilate, envelope, latched, undercut


@pytest.mark.parametrize("seed", range(6))
def test_the_filters_keep_their_laws(seed):
    generator = np.random.default_rng(seed)
    values, reach = generator.normal(size=generator.integers(2, 60)), int(generator.integers(1, 20))
    apart = np.abs(np.subtract.outer(*[np.arange(len(values))] * 2))
    assert np.array_equal(dilate(values, reach), np.where(apart <= reach, values, -9).max(axis=1))
    assert np.allclose(undercut(values, 0.1), (values + 0.1 * apart).min(axis=1))
    assert np.all(envelope(values, reach) >= values - 1e-12)
    line = 3 - 0.7 * np.arange(len(values))
    assert np.allclose(blur(line, reach, trend=True), line)


def test_a_latch_holds_between_its_thresholds():
    level = np.array([1, 3, 1, 0, 1, 3])
    assert latched(level > 2, level < 1).tolist() == [False, True, True, False, False, True]
