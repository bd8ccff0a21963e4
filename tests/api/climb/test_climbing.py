"""Climbs, judged on the pose and the skin that Blender evaluates."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.api.climb import climb_steps


def assert_it_fits(measures):
    assert measures.gap_m < 0.02
    assert max(measures.in_wall_m, measures.in_holds_m, measures.in_itself_m) < 0.02
    assert measures.hips_m < 0.45
    assert measures.shake_m < 0.02


def last_holds(result):
    return {move.limb: move.hold for move in result.moves}


def test_the_human_goes_from_standing_to_both_hands_on_the_top(human, measure_climb, evaluated):
    holds, rest = api.add_wall(seed=7), evaluated(human, [1])[0, :, :3, 3]
    result = api.climb(human, holds)
    assert (result.reached_top, result.warnings) == (True, ())
    assert [last_holds(result)[f"{side} hand"] for side in ("left", "right")] == 2 * ["Top Hold"]
    assert_it_fits(measure_climb(human, holds, result, 8))
    first, last = evaluated(human, result.frames)[:, :, :3, 3]
    feet = [human.pose.bones.find(f"toes.{side}") for side in "LR"]
    np.testing.assert_allclose(first[feet], rest[feet], atol=0.005)
    assert last[feet, 2].min() > 1.3
    assert not any(human.location)


def test_an_overhang_is_climbed(human, measure_climb):
    holds = api.add_wall(height_m=3, overhang_deg=15, seed=3)
    result = api.climb(human, holds)
    assert result.reached_top
    assert_it_fits(measure_climb(human, holds, result, 8))


def test_another_rig_climbs_with_its_own_hands(sample_rig, measure_climb):
    rig, holds = sample_rig("m2m_human_ue"), api.add_wall(height_m=3, seed=3)
    result = api.climb(rig, holds)
    assert result.reached_top
    assert_it_fits(measure_climb(rig, holds, result, 8))


def test_the_seed_and_not_the_frame_rate_decides_the_climb(human, scene, evaluated):
    holds, poses = api.add_wall(height_m=2.2, seed=3), []
    for scene.render.fps, seed in ((24, 0), (60, 0), (24, 1)):
        api.climb(human, holds, seed=seed, first_frame=0)
        poses.append(evaluated(human, scene.render.fps * np.arange(0, 5, 0.5))[..., :3, 3])
    np.testing.assert_allclose(poses[0], poses[1], atol=1e-4)
    assert np.abs(poses[0] - poses[2]).max() > 0.01
    assert len(bpy.data.actions) == 1


def test_a_giant_starts_at_a_wall_that_is_elsewhere(human, measure_climb):
    holds = api.add_wall(height_m=2.4, seed=3)
    wall = holds.objects[0].parent
    human.scale = wall.scale = (2, 2, 2)
    wall.location, wall.rotation_euler.z = (5, 3, 0), 2.0
    result = api.climb(human, holds)
    assert result.reached_top and [w.code for w in result.warnings] == ["starts_at_wall"]
    assert measure_climb(human, holds, result, 8).gap_m < 0.04


def test_a_climb_goes_through_clean_curves(human, evaluated):
    result = api.climb(human, api.add_wall(height_m=2, seed=3))
    frames = range(result.frames[0], result.frames[1], 5)
    before = evaluated(human, frames)[..., :3, 3]
    cleaned = api.clean_curves(human, max_angle_deg=0.5)
    assert cleaned.keys_after < cleaned.keys_before / 3
    assert np.linalg.norm(evaluated(human, frames)[..., :3, 3] - before, axis=-1).max() < 0.03


def test_progress_only_grows_and_a_cancel_changes_nothing(human, inventory):
    holds = api.add_wall()
    before, work = inventory(), climb_steps(human, holds)
    shares = [next(work) for _ in range(7)]
    work.close()
    assert shares == sorted(shares) and 0 < shares[-1] < 1
    assert inventory() == before and human.animation_data is None


def test_grasps_for_a_new_shape_are_learned_once(human, blocks, profile, monkeypatch, evaluated):
    from footfall.physics.climbing.grasps import learning, library

    monkeypatch.setattr(library, "NEW_SHAPE_GENERATIONS", 1)
    holds = blocks((0, 1.75))
    assert api.climb(human, holds).reached_top
    poses = evaluated(human, [30, 70])
    assert len(list(profile.rglob("grasps/*.json"))) == 1
    monkeypatch.setattr(learning, "learn", lambda *_: pytest.fail("It was not remembered"))
    api.climb(human, holds)
    np.testing.assert_array_equal(evaluated(human, [30, 70]), poses)
