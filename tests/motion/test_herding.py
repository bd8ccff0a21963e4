"""Laws of a herd's plan, over seeded shapes and ways."""

import numpy as np
import pytest

from footfall import api
from footfall.curves.keyed import Keyed
from footfall.motion.controls import Controls
from footfall.motion.direction import Direction, Path
from footfall.motion.herding.crowding import crowding
from footfall.motion.herding.formation import stations
from footfall.motion.herding.herd import Layout, plan_herd
from footfall.scene.armature import read_armature


@pytest.mark.parametrize("seed", range(10))
def test_stations_are_apart_within_the_width_and_the_same_for_any_count(seed):
    across, lane, spacing = np.random.default_rng(seed).uniform((0, 0.5, 1), (20, 2, 6))
    found = stations(80, seed, across, lane, spacing)
    apart = np.abs(found[:, None] - found)[np.triu_indices(80, 1)]
    assert ((apart[:, 0] >= spacing - 1e-9) | (apart[:, 1] >= lane)).all()
    assert np.abs(found[:, 1]).max() <= across / 2
    assert np.array_equal(stations(30, seed, across, lane, spacing), found[:30])


@pytest.mark.parametrize("seed", range(12))
def test_no_two_animals_meet_on_a_winding_way_at_any_speed(scene, seed):
    rng = np.random.default_rng(seed)
    rig = read_armature(api.add_character(("horse", "lion", "human")[seed % 3])).rig
    bearings = rng.uniform(-1.2, 1.2, 6)
    steps = rng.uniform(5, 25, (6, 1)) * np.column_stack(
        [np.sin(bearings), -np.cos(bearings), 0 * bearings]
    )
    direction = Direction(
        first_frame=1,
        fps=24,
        duration_s=16,
        guide=Path("The path", steps.cumsum(axis=0)),
        speed_m_s=Keyed(np.arange(5) * 4.0, rng.choice([0, 1.5, 4, 7], 5)),
        controls=Controls(seed=seed),
    )
    herd = plan_herd(rig, direction, Layout(60, rng.uniform(0, 20), None, rng.random()))
    assert not crowding(herd, {number: int(rng.integers(9)) for number in range(1, 61)})
