"""The oscillators time the feet, and speed and size set the stride."""

from dataclasses import replace

import numpy as np
import pytest

from footfall.motion.posing.bounce import spring_height


def kick(leg, cycles):
    """A pulse of frequency at time 0 that puts one oscillator this far ahead."""

    def alter(drive):
        frequency, step = drive.frequency.copy(), drive.times[1] - drive.times[0]
        frequency[np.abs(drive.times).argmin() + 1, drive.names.index(leg)] += cycles / step
        return replace(drive, frequency=frequency)

    return alter


def phase_errors(take, after_strides):
    """How far each foot's next landing is from its place in the gait, read from the soles."""
    clip, period, landed = take.clip, take.stride.period_s, {}
    for leg in take.rig.map.legs:
        down = take.rig.sole_track(leg, clip)[..., 2].min(axis=1) < 1e-6
        times = clip.times_s[1:][down[1:] & ~down[:-1]] / period
        landed[leg] = times[times > after_strides][0] - take.stride.touchdowns[leg]
    first = landed[take.rig.map.hind_legs[0]]
    return np.abs([(time - first + 0.5) % 1 - 0.5 for time in landed.values()])


@pytest.mark.parametrize(
    ("species", "gait", "leg"),
    [
        ("horse", "walk", "LF"),
        ("horse", "trot", "RH"),
        ("lion", "gallop", "RF"),
        ("human", "walk", "R"),
    ],
)
def test_footfalls_lock_again_after_a_kick_but_not_without_coupling(solve, species, gait, leg):
    coupled = solve(species, gait, strides=5, alter=kick(leg, 0.2))
    assert phase_errors(coupled, after_strides=0.25).max() > 0.03
    assert phase_errors(coupled, after_strides=2).max() < 0.02
    uncoupled = solve(species, gait, strides=9, alter=kick(leg, 0.2), coupling=0)
    assert phase_errors(uncoupled, after_strides=7).max() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    ("oscillator", "bone"), [("spine", "spine_2"), ("neck", "head"), ("tail", "tail_4")]
)
def test_the_other_oscillators_move_their_own_parts(solve, oscillator, bone):
    steady = solve("lion", "gallop", strides=2, coupling=0)
    kicked = solve("lion", "gallop", strides=2, coupling=0, alter=kick(oscillator, 0.2))
    index = steady.rig.skeleton.index(bone)
    assert np.abs(steady.clip.turns[:, index] - kicked.clip.turns[:, index]).max() > 0.005
    assert np.allclose(steady.clip.contacts_s["LF"], kicked.clip.contacts_s["LF"])


@pytest.mark.parametrize(
    ("species", "choices"),
    [
        ("horse", {None: "walk", 1.5: "walk", 3.5: "trot", 5.5: "canter", 11: "transverse_gallop"}),
        ("lion", {1.2: "walk", 3: "trot", 9: "rotary_gallop"}),
        ("human", {1.3: "walk", 2.0: "walk", 2.3: "run"}),
    ],
)
def test_auto_picks_by_speed(solve, species, choices):
    assert {v: solve(species, "auto", v, samples=4).stride.gait for v in choices} == choices


def test_faster_means_longer_and_quicker_strides_with_less_time_on_the_ground(solve):
    strides = [solve("horse", "trot", speed, samples=4).stride for speed in (2.5, 3.5, 5)]
    assert np.all(np.diff([stride.length_m for stride in strides]) > 0)
    assert np.all(np.diff([(stride.period_s, stride.duty) for stride in strides], axis=0) < 0)


@pytest.mark.parametrize(("duty", "peak"), [(0.2, 0.0), (0.4, 0.1), (0.6, -0.2)])
def test_a_bounce_is_smooth_periodic_centred_and_falls_at_g(duty, peak):
    cycles = np.arange(4000) / 2000
    height = spring_height(cycles, duty, peak)
    acceleration = np.diff(height, 2) * 2000**2
    assert abs(height.mean()) < 1e-6
    assert acceleration[cycles[1:-1] % 1 > duty + 0.001] == pytest.approx(-1, abs=1e-4)
    assert np.abs(np.diff(acceleration)).max() < 0.1
