"""Dynamic walks, judged by the pose that Blender evaluates."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.armature import read_armature

HEAVY = {"leg_mass_scale": (1.5, 1)}


@pytest.fixture
def human(scene):
    return api.add_character("human")


def codes(result):
    return [warning.code for warning in result.warnings]


def track(evaluated, armature, bone, frames):
    return evaluated(armature, frames)[:, armature.pose.bones.keys().index(bone), :3, 3]


def lowest_m(obj, slope_deg):
    """Of its vertices, over the ramp."""
    points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    return (
        points @ (0, -math.sin(math.radians(slope_deg)), math.cos(math.radians(slope_deg)))
    ).min()


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"oscillator": "paper"},
        {"downhill_deg": 7},
        {"downhill_deg": -2},
        {"entrained": False, "downhill_deg": 0.6},
        {"pushes": {50: 0.3, 130: -0.3}},
        {"leg_length_scale": (0.99, 1), "downhill_deg": 2},
    ],
    ids=str,
)
def test_the_feet_stay_planted(scene, human, soles, choices):
    scene.render.fps = 60
    result = api.dynamic_walk(human, steps=6, **choices)
    assert (result.fell, result.warnings, len(result.step_lengths_m)) == (False, (), 6)
    measured = soles.measure(human, 2, frames=result.frames, ground=result.ramp)
    assert measured.stances >= 4
    assert measured.slide <= 0.5
    assert measured.sink <= 0.5


@pytest.mark.parametrize("name", ["m2m_human", "cesium_man", "kenney", "rigify"])
def test_other_bipeds(scene, soles, sample_rig, rigify_rig, name):
    armature = rigify_rig("basic_human") if name == "rigify" else sample_rig(name)
    scene.render.fps = 60
    result = api.dynamic_walk(armature, steps=5, downhill_deg=2, **HEAVY)
    measured = soles.measure(armature, 2, frames=result.frames, ground=result.ramp)
    assert measured.slide <= 0.5
    assert measured.sink <= 0.5


def test_the_default_is_a_natural_walk_that_passes_the_motion_check(human):
    result = api.dynamic_walk(human, steps=8)
    assert 0.62 < np.mean(result.step_lengths_m) < 0.78
    assert 100 < 60 / np.mean(result.step_times_s) < 120
    assert (result.ramp, result.walker, result.fall_frame) == (None, None, None)
    report = api.check_motion(human)
    assert not report.problems
    speed_m_s = sum(result.step_lengths_m) / sum(result.step_times_s)
    assert report.speed_m_s == pytest.approx(speed_m_s, rel=0.02)


@pytest.mark.parametrize("side", [0, 1])
def test_a_heavy_leg_limps_in_the_measured_steps(scene, human, soles, side):
    scene.render.fps = 60
    result = api.dynamic_walk(human, steps=8, leg_mass_scale=np.roll((1.5, 1), side))
    on_left, on_right = result.step_times_s[:2]
    assert (on_right / on_left) ** (1 - 2 * side) > 1.1
    measured = soles.measure(human, 2, frames=result.frames)
    assert measured.slide <= 0.5
    assert measured.phase["R"] == pytest.approx(on_left / (on_left + on_right), abs=0.015)
    assert measured.duty["LR"[side]] < measured.duty["RL"[side]] - 0.04


def test_the_body_takes_the_walkers_steps_and_hips(scene, human, evaluated):
    result = api.dynamic_walk(human, steps=8, downhill_deg=3, add_walker=True, **HEAVY)
    strikes = 1 + scene.render.fps * np.r_[0, np.cumsum(result.step_times_s)]
    flat = strikes[:-1] + 0.35 * np.diff(strikes)
    left, right = (track(evaluated, human, f"toes.{side}", flat) for side in "LR")
    toes = np.where(np.arange(8)[:, None] % 2, right, left)
    lengths_m = np.linalg.norm(np.diff(toes[:, 1:], axis=0), axis=1)
    assert lengths_m == pytest.approx(result.step_lengths_m[:7], abs=0.012)

    frames, axle = range(*result.frames), []
    for frame in frames:
        scene.frame_set(frame)
        axle.append(np.array(result.walker.matrix_world.translation))
        assert min(lowest_m(leg, 3) for leg in result.walker.children) == pytest.approx(
            0, abs=0.002
        )
    hips = sum(track(evaluated, human, f"thigh.{side}", frames) for side in "LR") / 2
    # The body rounds the corner that the walker's hip turns at each strike.
    assert (np.ptp((hips - axle)[:, 1:], axis=0) < (0.02, 0.03)).all()
    assert np.corrcoef(np.diff(hips[:, 2]), np.diff(axle, axis=0)[:, 2])[0, 1] > 0.9


def test_sizes_are_dynamically_similar_and_the_frame_rate_changes_nothing(scene, human):
    choices = {"entrained": False, "downhill_deg": math.degrees(0.01), "steps": 4}
    size = read_armature(human).rig.hip_height_m / 0.4
    full = api.dynamic_walk(human, **choices)
    assert full.step_lengths_m == pytest.approx([0.1604 * size] * 4, rel=1e-3)
    assert full.step_times_s == pytest.approx([0.4503 * math.sqrt(size)] * 4, rel=1e-3)

    full = api.dynamic_walk(human, steps=5, pushes={25: 0.3})
    human.scale, scene.render.fps = (0.25,) * 3, 48
    bpy.context.view_layer.update()
    small = api.dynamic_walk(human, steps=5, pushes={25: 0.15})
    assert small.step_lengths_m == pytest.approx(np.divide(full.step_lengths_m, 4), rel=1e-4)
    assert small.step_times_s == pytest.approx(np.divide(full.step_times_s, 2), rel=1e-4)


def test_a_moved_and_turned_character_has_its_ramp_under_it(scene, human):
    human.location, human.rotation_euler.z, human.scale = (3, -2, 1), 2.0, (1.3,) * 3
    scene.unit_settings.scale_length = 0.5
    bpy.context.view_layer.update()
    result = api.dynamic_walk(human, steps=6, downhill_deg=5, first_frame=-20, add_walker=True)
    assert not api.check_motion(human, ground=result.ramp).problems
    scene.frame_set(result.frames[1])
    hips = human.matrix_world @ human.pose.bones["thigh.L"].head
    assert (result.walker.matrix_world.translation - hips).length == pytest.approx(1.2, abs=0.1)


@pytest.mark.parametrize("speed_m_s", [0.3, -0.3])
def test_a_shove_changes_the_next_steps_and_it_recovers(human, speed_m_s):
    steady = api.dynamic_walk(human, steps=16).step_times_s
    shoved = api.dynamic_walk(human, steps=16, pushes={44: speed_m_s})
    assert shoved.step_times_s[:3] == steady[:3]
    assert np.sign(speed_m_s) * (steady[3] - shoved.step_times_s[3]) > 0.03
    assert shoved.step_times_s[-2:] == pytest.approx(steady[-2:], rel=0.005)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"pushes": {60: 1.5}}, "push"),
        ({"pushes": {1: -5}}, "push"),
        ({"downhill_deg": -8, "pushes": {2: 0.1}}, "slope"),
        ({"leg_length_scale": (0.875, 1)}, "knees"),
        ({"entrained": False, "downhill_deg": -1}, "passive"),
    ],
    ids=str,
)
def test_a_fall_is_reported_and_keyed_up_to_there(human, evaluated, choices, cause):
    result = api.dynamic_walk(human, **choices)
    fall = result.warnings[0]
    assert (result.fell, fall.code, fall.frame) == (True, "fell", result.fall_frame)
    assert cause in fall.message
    assert f"frame {result.fall_frame}," in fall.message
    assert result.action.frame_range[1] == result.fall_frame == result.frames[1]
    assert len(result.step_lengths_m) < 20


def test_a_falling_body_is_seen_to_go_down(human, evaluated):
    result = api.dynamic_walk(human, pushes={60: -1.5})
    upright, down = track(evaluated, human, "head", [59, result.fall_frame])
    assert down[2] < upright[2] - 0.2


def test_what_comes_to_nothing_is_said(human):
    dying = api.dynamic_walk(human, entrained=False)
    assert (dying.fell, codes(dying)) == (False, ["dying_out"])
    assert dying.step_lengths_m[-1] < dying.step_lengths_m[0] / 2
    assert codes(api.dynamic_walk(human, steps=2, pushes={500: 0.3})) == ["push_unused"]


@pytest.mark.parametrize("seed", range(8))
def test_any_allowed_choices_give_finite_keys(human, evaluated, seed):
    rng = np.random.default_rng(seed)
    wild = rng.choice([0.1, 0.3, 1], 4)
    result = api.dynamic_walk(
        human,
        steps=rng.integers(1, 9),
        downhill_deg=wild[0] * rng.uniform(-30, 30),
        entrained=rng.random() < 0.8,
        leg_mass_scale=10 ** (wild[1] * rng.uniform(-1, 1, 2)),
        leg_length_scale=1 + wild[2] ** 2 * rng.uniform(-0.5, 0.5, 2),
        pushes={rng.uniform(1, 40): wild[3] * rng.uniform(-5, 5)},
        add_walker=True,
    )
    assert np.isfinite(evaluated(human, result.frames)).all()
    assert result.fell == ("fell" in codes(result))


def test_walking_again_remakes_only_what_is_untouched(human, inventory, reopen, tmp_path):
    api.dynamic_walk(human, steps=3, downhill_deg=2, add_walker=True)
    human = reopen(tmp_path / "walk.blend")
    before = inventory()
    again = api.dynamic_walk(human, steps=5, downhill_deg=4, add_walker=True)
    assert inventory() == before

    again.ramp.data.vertices[0].co.z += 1
    edited = [tuple(vertex.co) for vertex in again.ramp.data.vertices]
    third = api.dynamic_walk(human, steps=3, downhill_deg=1)
    assert third.ramp != again.ramp
    assert [tuple(vertex.co) for vertex in again.ramp.data.vertices] == edited
    assert not [data for data in (*bpy.data.objects, *bpy.data.actions) if "Walker" in data.name]

    level = api.dynamic_walk(human, steps=3, add_walker=True)
    assert level.ramp == third.ramp
    assert max(vertex.co.z for vertex in level.ramp.data.vertices) == 0
    level.walker.location.x += 1
    api.dynamic_walk(human, steps=3)
    assert len(level.walker.children) == 2


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"leg_mass_scale": (0, 1)}, "left leg_mass_scale must be a number from 0.1 to 10, not 0"),
        ({"leg_mass_scale": (1, -2)}, "right leg_mass_scale"),
        ({"leg_mass_scale": (1, math.nan)}, "not nan"),
        ({"leg_mass_scale": 1.5}, "two numbers"),
        ({"leg_mass_scale": {"L": 1, "R": 1}}, "two numbers"),
        ({"leg_length_scale": (1, 1, 1)}, "two numbers"),
        ({"downhill_deg": 80}, "from -30 to 30"),
        ({"downhill_deg": math.nan}, "downhill_deg"),
        ({"steps": 0}, "steps"),
        ({"steps": 10**9}, "1,000"),
        ({"entrained": "no"}, "True or False"),
        ({"oscillator": "natrual"}, "Did you mean 'natural'"),
        ({"oscillator": {"tau1": 0.02}}, "lacks 'tau2'"),
        ({"pushes": [60]}, "speed by frame"),
        ({"pushes": {60: math.inf}}, "push at frame 60"),
        ({"pushes": {0: 0.1}}, "frame of a push"),
        ({"first_frame": 1_048_570}, "last frame"),
    ],
    ids=str,
)
def test_bad_input_is_refused_and_nothing_changes(human, inventory, choices, said):
    before = inventory()
    with pytest.raises(api.FootfallError, match=said):
        api.dynamic_walk(human, **{"downhill_deg": 2, "add_walker": True} | choices)
    assert inventory() == before


def test_a_quadruped_is_refused(horse, inventory):
    before = inventory()
    with pytest.raises(api.FootfallError, match="'Horse' is a quadruped"):
        api.dynamic_walk(horse, downhill_deg=2)
    with pytest.raises(api.FootfallError, match="'Horse' is a quadruped"):
        api.tune_dynamic_walk(horse, 0.6, 100)
    assert inventory() == before
