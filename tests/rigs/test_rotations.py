import numpy as np
import pytest

from footfall.rigs import rotations


@pytest.fixture
def mathutils(scene):
    import mathutils

    return mathutils


def random_rotations(seed, count=50):
    turns = np.random.default_rng(seed).normal(size=(count, 4))
    return turns / np.linalg.norm(turns, axis=1, keepdims=True)


def tumbling(seed):
    """A smooth run of two whole turns about a skew axis."""
    start, other = random_rotations(seed, 2)
    axis = other[1:] / np.linalg.norm(other[1:])
    return rotations.multiply(start, rotations.about(axis, np.linspace(0, 4 * np.pi, 2000)))


def test_products_and_matrices_agree_with_blender(mathutils):
    for a, b in zip(random_rotations(0), random_rotations(1), strict=True):
        product = mathutils.Quaternion(a) @ mathutils.Quaternion(b)
        assert rotations.multiply(a, b) == pytest.approx(product[:], abs=1e-6)
        assert rotations.rotate(a, b[1:]) == pytest.approx(
            (mathutils.Quaternion(a) @ mathutils.Vector(b[1:]))[:], abs=1e-6
        )
        scaled = 3 * np.array(mathutils.Quaternion(a).to_matrix())
        assert rotations.angle_rad(rotations.from_matrix(scaled), a) < 1e-5


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_euler_angles_are_blenders_and_never_jump(mathutils, order):
    hinges = [rotations.about(axis, np.linspace(-0.5, 2.6, 400)) for axis in np.eye(3)]
    for run in (tumbling(3), *hinges):
        angles = rotations.to_euler(run, order)
        back = np.array([mathutils.Euler(row, order).to_quaternion() for row in angles])
        assert rotations.angle_rad(back, run).max() < 1e-5
        assert np.abs(np.diff(angles, axis=0)).max() < 0.2


def test_an_axis_stays_put_as_its_angle_passes_zero():
    swing = np.linspace(-1, 1, 41)
    keys = rotations.to_axis_angle(rotations.about(rotations.X, swing))
    assert keys[:, 0] * keys[:, 1] == pytest.approx(swing)
    assert np.ptp(keys[:, 1:], axis=0).max() < 1e-9
