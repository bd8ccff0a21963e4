import numpy as np
import pytest

from footfall.curves.chain import solve_chain


@pytest.mark.parametrize("count", [1, 2, 3, 8, 13, 100])
def test_it_agrees_with_a_dense_solve(count):
    random = np.random.default_rng(count)
    onward = random.normal(size=(2, 2, count)) * (random.random(count) < 0.9)
    onward[..., -1] = 0
    own = random.normal(size=(2, 2, count))
    own = own + own.swapaxes(0, 1) + 15 * np.eye(2)[..., None]
    load, dense = random.normal(size=(2, 1, count)), np.zeros((count, 2, count, 2))
    for key in range(count):
        dense[key, :, key] = own[..., key]
        if key:
            dense[key - 1, :, key] = onward[..., key - 1]
            dense[key, :, key - 1] = onward[..., key - 1].T
    expected = np.linalg.solve(dense.reshape(2 * count, -1), load[:, 0].T.ravel())
    np.testing.assert_allclose(solve_chain(own, onward, load)[:, 0].T.ravel(), expected, atol=1e-12)
