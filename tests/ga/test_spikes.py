import numpy as np
import pytest

from footfall.ga.spikes import remove_spikes

TIME = np.arange(121.0)
WAVE = 20 * np.sin(2 * np.pi * TIME / 60)


def mend(curve, least=1.0, *, loop=False):
    mended, changed = remove_spikes(curve[:, None], np.array([least]), loop=loop)
    assert np.array_equal(changed[:, 0], mended[:, 0] != curve)
    return mended[:, 0], np.flatnonzero(changed).tolist()


@pytest.mark.parametrize("noise", [0, 0.5])
@pytest.mark.parametrize("at", [[0], [1], [40], [40, 41], [40, 41, 42], [9, 70], [119], [120]])
def test_a_glitch_is_mended_and_nothing_else(at, noise):
    curve = WAVE + noise * np.random.default_rng(0).normal(size=len(WAVE))
    curve[at] -= 25
    mended, changed = mend(curve)
    assert changed == at
    assert mended[at] == pytest.approx(WAVE[at], abs=0.3 + 4 * noise)


def test_an_excursion_under_the_least_does_not_count():
    curve = np.where(TIME == 50, 3.0, 0)
    assert mend(curve, least=2)[1] == [50]
    assert mend(curve, least=4)[1] == []


MOTIONS = {
    "step": 30.0 * (TIME > 50),
    "early step": 30.0 * (TIME > 1),
    "bounce": 5 * np.abs(TIME - 50),
    "bounces": 50 * np.abs(np.sin(TIME / 4.3)),
    "impact": np.where(TIME > 50, 30 * np.exp((51 - TIME) / 3), 0),
    "hold": 30.0 * (np.abs(TIME - 50) < 3),
    "gallop": 40 * np.sin(2 * np.pi * TIME / 9.7).clip(0) ** 4,
    "noise": 3 * np.random.default_rng(0).normal(size=5000),
    "three samples": np.array([0.0, 30, 0]),
}


@pytest.mark.parametrize("name", MOTIONS)
def test_motion_is_left_alone(name):
    assert mend(MOTIONS[name])[1] == []


def test_a_glitch_on_the_seam_of_a_travelling_loop_is_mended_at_both_ends():
    truth = WAVE + 3 * TIME
    curve = truth + 25 * np.isin(TIME, [0, 119, 120])
    mended, changed = mend(curve, loop=True)
    assert changed == [0, 119, 120]
    assert mended == pytest.approx(truth, abs=0.3)
    assert mended[-1] - mended[0] == pytest.approx(360)


@pytest.mark.parametrize("clip", ["01_walk", "03_jog", "04_jump"])
def test_capture_loses_its_t_pose_and_little_else(shared, clip):
    text = (shared / "data" / "mocap" / f"cmu_02_{clip}.bvh").read_text()
    values = np.loadtxt(text.split("Frame Time:")[1].splitlines()[1:])
    mended, changed = remove_spikes(values, np.ones(values.shape[1]), loop=False)
    assert np.abs(values[0] - values[1]).max() > 30
    assert np.abs(mended[0] - mended[1]).max() < 5
    assert changed[1:].mean() < 0.003
