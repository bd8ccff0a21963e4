"""Dynamic Walk and Tune as operators, and the settings that they keep."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.operators.dynamic import panel_keywords
from footfall.operators.dynamic_settings import tuned
from footfall.operators.settings import last_result

ops = bpy.ops.footfall


@pytest.fixture
def human(extension, scene):
    scene.frame_end = 30
    return api.add_character("human")


def test_the_panel_a_script_and_the_api_agree(scene, human, keys):
    settings = human.footfall
    settings.walk_steps, settings.walk_downhill_deg = 5, 2.1
    settings.walk_leg_mass_scale[0], settings.live = 1.3, True
    scene.frame_current = 20
    for _ in range(3):
        ops.add_push()
    ops.remove_push(index=0)
    settings.walk_pushes[1].speed_m_s = -0.1
    ops.dynamic_walk(from_panel=True)
    clicked = keys(human)
    assert (settings.ground_object.name, settings.live) == ("Human Ramp", False)
    assert scene.frame_end == clicked[:, 0].max()
    assert "Left steps of" in last_result(human, "walk_result")["summary"]

    choices = {"steps": 5, "downhill_deg": 2.1, "leg_mass_scale": (1.3, 1)}
    ops.dynamic_walk(pushes="20=0.2", **choices)
    np.testing.assert_allclose(keys(human), clicked, atol=1e-5)
    api.dynamic_walk(human, pushes={20: 0.2}, **choices)
    np.testing.assert_allclose(keys(human), clicked, atol=1e-5)
    ops.generate_gait(frames=(1, 10))
    assert not last_result(human, "walk_result")


def test_a_fall_is_shown(human):
    ops.dynamic_walk(downhill_deg=-10)
    shown = last_result(human, "walk_result")
    assert shown["summary"].startswith("Fell at frame")
    assert "gentler slope" in shown["warnings"][0]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"leg_mass_scale": (0, 1)}, "left leg_mass_scale"),
        ({"downhill_deg": 89}, "from -30 to 30"),
        ({"pushes": "sixty=1"}, "FRAME=VALUE"),
        ({"oscillator": "tuned"}, "has not been tuned"),
    ],
)
def test_a_scripts_bad_value_is_refused_and_not_clamped(human, given, said):
    with pytest.raises(RuntimeError, match=said):
        ops.dynamic_walk(**given)
    assert not bpy.data.actions


def test_a_library_override_keeps_its_tuning_and_pushes(human, keys, link, tmp_path):
    linked, shot = link(human), str(tmp_path / "shot.blend")
    override = linked.override_create(remap_local_usages=True)
    bpy.context.view_layer.objects.active = override
    settings = override.footfall
    settings.walk_steps, settings.walk_step_length_m, settings.walk_steps_per_minute = 4, 0.7, 110
    for frame in (12, 40):
        ops.add_push()
        settings.walk_pushes[-1].frame, settings.walk_pushes[-1].speed_m_s = frame, 0.1
    ops.tune_dynamic_walk(from_panel=True)
    chosen, walked = panel_keywords(override), keys(override)
    assert (chosen["oscillator"], tuned(settings)["reached"]) == ("tuned", True)

    bpy.ops.wm.save_as_mainfile(filepath=shot)
    bpy.ops.wm.open_mainfile(filepath=shot)
    reopened = bpy.data.objects["Human", None]
    assert panel_keywords(reopened) == chosen
    ops.dynamic_walk(from_panel=True)
    np.testing.assert_allclose(keys(reopened), walked, atol=1e-5)
