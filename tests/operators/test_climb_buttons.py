"""Add Wall and Climb as operators, and what the other buttons make of a climb."""

import math
import tomllib
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from footfall import api
from footfall.operators import base, climb
from footfall.operators.cast import active_character
from footfall.operators.live import gait as live
from footfall.physics.climbing import engine

ops = bpy.ops.footfall


@pytest.fixture
def human(extension, scene):
    scene.frame_end = 10
    return api.add_character("human")


def places(holds, seen_by=None):
    bpy.context.view_layer.update()
    space = seen_by.matrix_world.inverted() if seen_by else Matrix()
    return np.array([space @ hold.matrix_world for hold in holds.objects])


def test_a_wall_is_the_apis_and_stands_before_the_active_biped(human):
    choices = {"height_m": 2.4, "jitter_m": 0.15, "overhang_deg": 10, "seed": 3}
    human.location, human.rotation_euler.z = (3, 2, 1), math.radians(70)
    ops.add_wall(**choices)
    holds = human.footfall.climb_holds
    assert bpy.context.selected_objects == [bpy.context.active_object] == [human]
    np.testing.assert_allclose(places(holds, human), places(api.add_wall(**choices)), atol=1e-5)
    for obj in (holds.objects[0], holds.objects[0].parent):
        bpy.context.view_layer.objects.active = obj
        assert active_character(bpy.context) == human


def test_a_wall_needs_no_biped_and_a_climb_does(extension):
    ops.add_wall(height_m=2.4)
    horse = api.add_character("horse")
    ops.add_wall(height_m=2.4)
    assert horse.footfall.climb_holds is None
    with pytest.raises(RuntimeError, match="needs a biped"):
        ops.climb()
    with pytest.raises(RuntimeError, match="height_m"):
        ops.add_wall(height_m=100)


def test_unset_holds_are_the_only_wall(human):
    with pytest.raises(RuntimeError, match="Click Add Wall"):
        ops.climb()
    holds = api.add_wall(height_m=2.4)
    assert climb.chosen_holds(human) == holds
    with pytest.raises(RuntimeError, match="Did you mean 'Holds'"):
        ops.climb(holds="Hols")
    api.add_wall(height_m=2.4)
    with pytest.raises(RuntimeError, match="has 2 walls"):
        ops.climb()


def test_with_no_mujoco_the_button_is_grey_and_says_why(human, monkeypatch):
    assert ops.climb.poll()
    monkeypatch.setattr(engine, "find_spec", lambda _: None)
    assert not ops.climb.poll()
    with pytest.raises(RuntimeError, match="Climbing needs MuJoCo"):
        ops.climb()
    assert ops.add_wall(height_m=2.4) == {"FINISHED"}


def test_esc_leaves_the_file_as_it_was(scene, human, keys, monkeypatch):
    """The bpy wheel has no event loop, so the operator's own methods are handed the events."""
    ops.generate_gait()
    ops.add_wall(height_m=2.4)
    human.footfall.live = True

    def state():
        counts = len(bpy.data.actions), len(bpy.data.objects), len(bpy.data.scenes)
        settings = human.footfall.live, human.footfall.climb_result, human.footfall.last_result
        return keys(human).tobytes(), counts, settings, scene.frame_end

    class Clicked:
        bl_label, progress_label, report = "Climb", "Climbing", MagicMock()
        holds, seed, new_action, from_panel = "", 0, False, True
        work, subject = climb.FOOTFALL_OT_climb.work, lambda *_: human

    for name in ("invoke", "modal", "cancel", "_advance", "_show_progress"):
        setattr(Clicked, name, getattr(base.SteppedOperator, name))
    monkeypatch.setattr(base, "PATIENCE_S", 0)
    before, operator, context = state(), Clicked(), MagicMock()
    assert operator.invoke(context, None) == {"RUNNING_MODAL"}
    assert operator.modal(context, SimpleNamespace(type="TIMER")) == {"RUNNING_MODAL"}
    assert context.workspace.status_text_set.call_count == 2
    assert operator.modal(context, SimpleNamespace(type="ESC")) == {"CANCELLED"}
    assert state() == before


def test_a_climb_is_keyed_and_saved_and_the_gaits_tools_leave_it_be(
    scene, human, keys, tmp_path, capfd
):
    def saved():
        ops.save_shot(filepath=str(tmp_path / "a.toml"))
        return tomllib.loads((tmp_path / "a.toml").read_text("utf-8"))["character"]

    settings, as_a_climb = human.footfall, [{"object": "Human", "climb": "Holds", "seed": 2}]
    ops.add_wall(height_m=2.4)
    settings.climb_seed = 2
    assert saved() == as_a_climb
    ops.generate_gait()
    ops.show_footprints()
    settings.live = True
    ops.climb(from_panel=True)
    climbed = keys(human)
    assert (scene.frame_end, settings.live) == (climbed[:, 0].max(), False)
    assert climb.last_climb(human)["summary"].endswith(" moves")
    assert not [obj for obj in scene.objects if "footfall_footprint" in obj]
    assert saved() == as_a_climb

    settings.live, settings.crouch = True, 0.4
    live.update()
    assert live.status(human).message.startswith("Paused")
    settings.live = False
    for click in (ops.show_footprints, ops.regenerate_range):
        with pytest.raises(RuntimeError, match="it is a climb"):
            click()
    np.testing.assert_array_equal(keys(human), climbed)

    settings.climb_holds.name = "Renamed"
    assert saved() == [{"object": "Human", "generate": False}]
    scene.frame_end = 10
    capfd.readouterr()
    ops.generate_herd(count=2)
    assert "The herd's gait replaces 'Human " in capfd.readouterr().out
    assert not climb.last_climb(human)
