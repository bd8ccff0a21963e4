import numpy as np
import pytest

from footfall.rigs.leg_ik import HingeChain
from footfall.rigs.rotations import Y, about, rotate
from footfall.rigs.sole import Sole

JOINTS = np.array([[0.1, 0, 1], [0.12, -0.15, 0.65], [0.13, 0.1, 0.35], [0.15, 0.05, 0.05]])
CHAIN = HingeChain(JOINTS, np.radians([[-40, 90], [-90, 30]]))
FOLD = np.array([1.0, -1.1])


def end_of(reach):
    span = CHAIN.span(reach.aim_rad, reach.hinges_rad)
    in_plane = np.column_stack([np.full(len(span), CHAIN.offset_m), span.real, span.imag])
    return rotate(about(Y, reach.spread_rad), in_plane)


@pytest.mark.parametrize("seed", range(5))
def test_targets_in_reach_are_met_within_the_limits(seed):
    generator = np.random.default_rng(seed)
    targets = generator.uniform((-0.2, -0.4, -0.85), (0.2, 0.4, -0.55), (200, 3))
    reach = CHAIN.reach(targets, generator.uniform(-0.2, 0.2, (200, 2)), FOLD)
    assert end_of(reach) == pytest.approx(targets, abs=1e-6)
    assert np.all(
        (CHAIN.limits_rad[:, 0] < reach.hinges_rad) & (reach.hinges_rad < CHAIN.limits_rad[:, 1])
    )


def test_a_target_out_of_reach_reports_its_miss():
    target = np.array([[0.0, 0.2, -1.5]])
    reach = CHAIN.reach(target, np.zeros((1, 2)), FOLD)
    assert reach.miss_m[0] > 0.4
    assert reach.miss_m == pytest.approx(np.linalg.norm(end_of(reach) - target))


def test_a_lift_raises_the_end_by_as_much():
    aim, hinges, lift = np.linspace(-0.6, 0.6, 9), np.zeros((9, 2)), np.full(9, 0.03)
    lifted = CHAIN.lifted(aim, hinges, np.full(9, 1j), lift, np.ones(3))
    assert CHAIN.span(*lifted).imag - CHAIN.span(aim, hinges).imag == pytest.approx(lift, abs=1e-3)


def test_a_round_sole_rolls_like_a_wheel():
    around = np.linspace(0, 2 * np.pi, 721)
    wheel = np.column_stack([0 * around, np.sin(around), 1 - np.cos(around)])
    pitch = np.linspace(-1, 1, 21)
    hub = Sole.under(wheel, 0.0).rolled(np.array([0, 0, 1.0]), pitch)
    assert hub == pytest.approx(np.column_stack([0 * pitch, -pitch, 1 + 0 * pitch]), abs=1e-4)
