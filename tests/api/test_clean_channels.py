"""Clean Curves with a bound on each channel, judged by `fcurve.evaluate`."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.rigs.rotations import angle_rad
from footfall.scene.actions import fcurves
from footfall.scene.key_table import read_table

pytestmark = pytest.mark.usefixtures("scene")
BOUND = math.radians(0.5)
FRAMES = np.arange(61)
WAVE = 0.6 * np.sin(FRAMES * np.pi / 15) + 0.15 * np.sin(FRAMES * np.pi / 6 + 1)


def clean(obj, **options):
    return api.clean_curves(obj, **{"effort": "quick"} | options)


@pytest.mark.parametrize("seed", range(6))
def test_the_bound_holds_on_any_curve(keyed, twin, quarters, seed):
    random, obj, curves = np.random.default_rng(seed), None, []
    bound_deg, start = random.choice([0.05, 0.5, 3]), random.choice([-30, 1001, 50_000])
    for index, step in enumerate((1, random.choice([0.2, 0.5, 0.8]), 3)):
        values = random.normal(0, 0.01, 50).cumsum().cumsum() + random.normal(0, 0.002, 50)
        values[random.integers(50) :] += random.choice([0, 0.5])
        frames, kind = start + step * np.arange(50), random.choice(["BEZIER", "LINEAR"])
        obj, curve = keyed(values, obj, index=index, frames=frames, interpolation=kind)
        for odd in random.choice(["CONSTANT", "BOUNCE", "LINEAR"], 2):
            curve.keyframe_points[random.integers(50)].interpolation = odd
        curves.append(curve)
    result = clean(obj, max_angle_deg=bound_deg)
    errors = [
        np.abs(quarters(twin(obj, c), start - 2, start + 150) - quarters(c, start - 2, start + 150))
        for c in curves
    ]
    assert math.degrees(np.max(errors)) <= bound_deg
    assert math.degrees(np.max(errors)) == pytest.approx(result.angle_error_deg, rel=0.1)
    assert all(len(twin(obj, curve).keyframe_points) < 50 for curve in curves)
    assert (result.keys_before, result.keys_after) == (
        150,
        sum(len(curve.keyframe_points) for curve in fcurves(result.action)),
    )


def test_smooth_motion_gets_few_aligned_keys_on_its_own_frames(keyed, twin, quarters):
    obj, curve = keyed(WAVE)
    clean(obj)
    cleaned = twin(obj, curve)
    keys, before = cleaned.keyframe_points, quarters(cleaned, 0, 60)
    assert len(keys) <= 14
    assert {key.handle_left_type for key in keys} == {"ALIGNED"}
    assert all(key.co.x.is_integer() for key in keys)
    assert (keys[0].co[:], keys[-1].co[:]) == tuple(curve.keyframe_points[i].co[:] for i in (0, -1))
    cleaned.update()  # as any edit does
    np.testing.assert_allclose(quarters(cleaned, 0, 60), before, atol=1e-5)


def test_the_seed_decides_the_keys(keyed, twin):
    tables = []
    for seed in (7, 7, 8):
        obj, curve = keyed(WAVE)
        clean(obj, seed=seed)
        tables.append(read_table(twin(obj, curve)).tobytes())
    assert tables[0] == tables[1] != tables[2]


def test_a_sparse_curve_gains_no_keys_and_keeps_its_handles(keyed, twin):
    obj, sparse = keyed([0, 1, -1, 2 * math.pi, 0], frames=[0, 10, 25, 49, 60])
    keyed(WAVE, obj, index=1)
    for options in ({"denoise": 2.0, "remove_spikes": True}, {"key_poses": 12}):
        clean(obj, **options)
        assert read_table(twin(obj, sparse)).tobytes() == read_table(sparse).tobytes()


def test_a_held_pose_does_not_drift(keyed, twin, quarters):
    obj, curve = keyed(np.r_[WAVE[:20], np.full(20, WAVE[20]), WAVE[20:]])
    clean(obj)
    assert np.ptp(quarters(twin(obj, curve), 21, 39)) < BOUND / 10


def test_only_the_frame_range_changes(keyed, twin, quarters):
    obj, curve = keyed(WAVE + np.random.default_rng(0).normal(0, 0.01, 61))
    clean(obj, frames=(20, 45), denoise=1.0)
    cleaned = twin(obj, curve)
    frames = [key.co.x for key in cleaned.keyframe_points]
    assert frames[:21] == list(range(21)) and frames[-16:] == list(range(45, 61))
    assert len(frames) < 50
    for first, last in ((0, 20), (45, 60)):
        np.testing.assert_array_equal(quarters(cleaned, first, last), quarters(curve, first, last))


@pytest.mark.parametrize("options", [{}, {"denoise": 1.0}, {"key_poses": 8}])
def test_a_loop_stays_seamless(keyed, twin, options):
    noise = np.random.default_rng(0).normal(0, 0.002, 60)
    obj, turning = keyed(WAVE + np.r_[noise, noise[0]])
    _, travelling = keyed(WAVE / 20 + FRAMES / 10, obj, "location")
    for curve, mode in ((turning, "REPEAT"), (travelling, "REPEAT_OFFSET")):
        curve.modifiers.new("CYCLES").mode_after = mode
        curve.update()
    clean(obj, **options)
    for curve, travel in ((turning, 0), (travelling, 6)):
        at = twin(obj, curve).evaluate
        assert len(twin(obj, curve).keyframe_points) < 20
        assert at(659.99) - at(59.99) == pytest.approx(10 * travel, abs=1e-3)
        assert at(60.02) - at(60) == pytest.approx(at(60) - at(59.98), abs=3e-5)


def test_modifiers_are_kept_and_not_baked_in(keyed, twin, quarters):
    obj, curve = keyed(WAVE)
    curve.modifiers.new("NOISE")
    clean(obj)
    assert np.abs(quarters(twin(obj, curve), 0, 60) - quarters(curve, 0, 60)).max() <= BOUND + 1e-6
    assert len(twin(obj, curve).keyframe_points) <= 14


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
def test_alternating_quaternion_signs_leave_no_spike(keyed, twin, quarters, interpolation):
    def turn(frames):
        half = 0.9 * np.sin(frames / 12)
        return np.column_stack([np.cos(half), np.outer(np.sin(half), (0.6, 0, 0.8))])

    obj, curves = None, []
    for index, column in enumerate(turn(FRAMES).T * (-1) ** FRAMES):
        obj, curve = keyed(column, obj, "rotation_quaternion", index, None, interpolation)
        curves.append(curve)
    result = clean(obj)
    played = np.column_stack([quarters(twin(obj, curve), 0, 60) for curve in curves])
    assert angle_rad(played, turn(np.arange(241) / 4)).max() < 1.1 * BOUND
    assert result.keys_after < 30
    assert [warning.code for warning in result.warnings] == ["unwrapped"]


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
def test_euler_wraps_leave_no_spike(keyed, twin, quarters, interpolation):
    obj, curve = keyed((FRAMES * 0.2 + np.pi) % (2 * np.pi) - np.pi, interpolation=interpolation)
    clean(obj)
    inner = quarters(twin(obj, curve), 4, 56)  # automatic handles ease the ends
    assert np.abs(inner - np.arange(16, 225) * 0.05).max() < 1.1 * BOUND


def test_a_location_strays_as_far_as_the_angle_moves_a_limb(keyed, twin, quarters):
    for size in (2, 200):
        bpy.ops.mesh.primitive_cube_add(size=size)
        obj, curve = keyed(WAVE * size, bpy.context.object, "location")
        result = clean(obj)
        error = np.abs(quarters(twin(obj, curve), 0, 60) - quarters(curve, 0, 60)).max()
        assert 0.5 < error / (BOUND * size / 4) <= 1
        assert result.distance_error_m == pytest.approx(error, rel=1e-3)


def test_denoising_nears_the_truth_and_is_off_by_default(keyed, twin, quarters):
    truth = 0.5 * np.sin(np.arange(481) / 4 * np.pi / 15)
    noisy = truth[::4] + np.random.default_rng(1).normal(0, math.radians(1.5), 121)
    (obj, curve), (other, _) = keyed(noisy), keyed(noisy)
    plain, denoised = clean(other), clean(obj, denoise=1.0)
    assert np.std(quarters(twin(obj, curve), 0, 120) - truth) < math.radians(0.75)
    assert denoised.keys_after < plain.keys_after / 3
    assert plain.smoothed_deg == 0 < denoised.smoothed_deg
    assert denoised.jitter_before_deg == pytest.approx(1.5, rel=0.3)
    assert denoised.jitter_after_deg < 0.1


def test_a_spike_goes_only_when_asked(keyed, twin):
    obj, curve = keyed(WAVE + 0.8 * (FRAMES == 30), interpolation="LINEAR")
    original = clean(obj).original
    assert twin(obj, curve).evaluate(30) == pytest.approx(WAVE[30] + 0.8, abs=BOUND)
    obj.animation_data.action = original
    (warning,) = clean(obj, remove_spikes=True).warnings
    assert (warning.code, warning.frame) == ("spikes", 30)
    assert twin(obj, curve).evaluate(30) == pytest.approx(WAVE[30], abs=3 * BOUND)


def test_capture_keeps_the_bound(shared, twin, quarters):
    bpy.ops.import_anim.bvh(filepath=str(shared / "data" / "mocap" / "cmu_02_03_jog.bvh"))
    obj = bpy.context.object
    result = clean(obj)
    assert result.keys_after < result.keys_before / 13
    for curve in fcurves(result.original):
        if "rotation" in curve.data_path:
            moved = quarters(twin(obj, curve), 1, 174) - quarters(curve, 1, 174)
            assert np.abs(moved).max() <= BOUND
