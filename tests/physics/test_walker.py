"""The walker's mechanics, against published figures and against laws worked out here afresh."""

import math

import numpy as np
import pytest

from footfall.motion.stride import GRAVITY
from footfall.physics import basin
from footfall.physics.choices import PRESETS, system_of
from footfall.physics.coupling import System
from footfall.physics.settling import find_start
from footfall.physics.walker import Leg, Walker
from footfall.physics.walking import Push, walk, walked
from footfall.progress import finish


def odd_walker(rng):
    legs = tuple(Leg().scaled(rng.uniform(0.98, 1.02), rng.uniform(0.5, 2)) for _ in "LR")
    return Walker(legs, rng.uniform(-0.1, 0.1), rng.uniform(0, 0.15), rng.uniform(0, 3))


def bodies(walker, planted, state):
    """Mass, inertia, place, velocity and spin of the planted leg, the other and the hip.

    Places are complex, from the planted foot's mark, and velocities come by differences.
    """
    legs, radius = (walker.legs[planted], walker.legs[1 - planted]), walker.foot_radius_m

    def places(a, b):
        hip = -radius * a + 1j * radius + 1j * (legs[0].length_m - radius) * np.exp(1j * a)
        hanging = (-1j * leg.centre_m * np.exp(1j * x) for leg, x in zip(legs, (a, b), strict=True))
        return hip + np.array([*hanging, 0])

    angles, rates = np.array(state[:2]), np.array(state[2:4])
    velocities = (places(*angles + 1e-6 * rates) - places(*angles - 1e-6 * rates)) / 2e-6
    masses = np.array([*(leg.mass_kg for leg in legs), walker.hip_mass_kg])
    inertias = np.array([*(leg.inertia_kg_m2 for leg in legs), 0])
    return masses, inertias, places(*angles), velocities, np.r_[rates, 0]


def energy_j(walker, planted, state):
    masses, inertias, places, velocities, spins = bodies(walker, planted, state)
    heights = (places * np.exp(-1j * walker.slope_rad)).imag
    return masses @ (abs(velocities) ** 2 / 2 + GRAVITY * heights) + inertias @ spins**2 / 2


def momenta(parts, about):
    masses, inertias, places, velocities, spins = parts
    return masses * ((places - about).conj() * velocities).imag + inertias * spins


def test_wisse_and_schwabs_fixed_point():
    system = System(Walker(slope_rad=0.01))
    last = walk(system, system.start(0.21, -0.21, -1.45, -1.1), 60)[-1]
    a, _, da, db = last.following[:4]
    assert (a, da, db) == pytest.approx((0.201545, -1.405163, -1.120459), abs=1e-5)
    assert (last.length_m, last.duration_s) == pytest.approx((0.1604, 0.4503), abs=1e-4)


def test_garcias_simplest_walker_is_a_limit_of_it():
    foot = Leg(length_m=1, mass_kg=1e-7, centre_m=1, inertia_kg_m2=0)
    system = System(Walker((foot, foot), slope_rad=0.009, foot_radius_m=0, hip_mass_kg=1))
    a, _, da, _ = walk(system, system.start(0.2, -0.2, -0.626, -0.57), 40)[-1].following[:4]
    assert (a, da / math.sqrt(GRAVITY)) == pytest.approx((0.2003109, -0.1998325), abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_a_passive_swing_conserves_energy(seed):
    system = System(odd_walker(np.random.default_rng(seed)))
    (step,) = walk(system, system.start(0.2, -0.2, -1.4, -1.1), 1)
    energies = [energy_j(system.walker, 0, state) for state in step.states]
    assert len(energies) > 30
    assert np.ptp(energies) < 1e-6 * energies[0]


@pytest.mark.parametrize("seed", range(6))
def test_a_strike_conserves_angular_momentum_and_loses_energy(seed):
    rng = np.random.default_rng(seed)
    walker = odd_walker(rng)
    old, new = walker.stances
    b = rng.uniform(0.3, 0.5)
    a = -math.acos(old.other_shank * math.cos(b) / old.shank)
    before = a, b, rng.uniform(-3, -1), rng.uniform(-3, 1)
    after = b, a, *new.struck(math, old, before)
    was, now = bodies(walker, 0, before), bodies(walker, 1, after)
    contact = -walker.foot_radius_m * b
    mark = old.step_m(math, a, b)
    assert was[2][2] == pytest.approx(now[2][2] + mark)
    assert momenta(now, contact).sum() == pytest.approx(momenta(was, contact + mark).sum())
    assert momenta(now, now[2][2])[1] == pytest.approx(momenta(was, was[2][2])[0], abs=1e-8)
    fallen_j = walker.mass_kg * GRAVITY * mark * math.sin(walker.slope_rad)
    assert energy_j(walker, 1, after) - fallen_j < energy_j(walker, 0, before)


def test_strikes_are_located_and_the_step_size_is_fine_enough():
    system = system_of(oscillator="brisk", leg_mass_scale=(1.5, 1))
    state = find_start(system).state
    coarse, fine = (
        walk(System(system.walker, system.oscillator, step_s), state, 6, [Push(0.3333, 0.1)])
        for step_s in (system.step_s, system.step_s / 8)
    )
    for one, other in zip(coarse, fine, strict=True):
        assert abs(system.walker.stances[one.leg].clearance_m(math, *one.states[-1][:2])) < 1e-8
        assert (one.length_m, one.duration_s) == pytest.approx(
            (other.length_m, other.duration_s), rel=2e-3
        )


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_beats_by_itself_and_lengthens_its_steps_downhill(name):
    low, high = PRESETS[name].neurons.beating_gammas
    assert low < PRESETS[name].gamma < high
    systems = [system_of(oscillator=name, downhill_deg=slope) for slope in (0, 1, 3, 6)]
    runs = [walk(system, find_start(system).state, 30) for system in systems]
    assert all(map(walked, runs))
    assert (np.diff([steps[-1].length_m for steps in runs]) > 0.005).all()


@pytest.mark.parametrize(
    "choices", [{"entrained": False, "downhill_deg": 0.6}, {"leg_length_scale": (0.99, 1)}]
)
def test_the_batched_basin_is_what_one_start_at_a_time_gives(choices):
    system = system_of(**choices)
    starts = basin.starts_like(system, find_start(system).state, side=12)
    runs = (walk(system, tuple(start), 5) for start in np.transpose(starts).tolist())
    singly = [steps[-1].length_m if walked(steps) else np.nan for steps in runs]
    assert 3 < np.isfinite(singly).sum() < 100
    np.testing.assert_allclose(finish(basin.last_steps_m(system, starts, 5)), singly, atol=1e-8)
