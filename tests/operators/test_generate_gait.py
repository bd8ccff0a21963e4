"""The operators, as scripts and the panel's button call them."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.operators.gait import AS_TEXT
from footfall.operators.properties import KEYWORDS, gait_items, read_options
from footfall.operators.settings import VERSION, last_result
from footfall.scene.dials import DIAL_DEFAULTS

pytestmark = pytest.mark.usefixtures("extension")
ops = bpy.ops.footfall


def test_add_character_takes_species_and_name() -> None:
    assert ops.add_character(species="human", name="Walker") == {"FINISHED"}
    assert bpy.context.active_object.name == "Walker"
    assert api.map_rig(bpy.context.active_object).kind == "biped"
    assert ops.map_rig() == {"FINISHED"}


def test_every_keyword_of_the_api_is_a_property_with_its_default(horse: bpy.types.Object) -> None:
    defaults = api.generate_gait.__kwdefaults__ | {"gait": "auto"}
    names = set(ops.generate_gait.get_rna_type().properties.keys())
    assert {*KEYWORDS, *AS_TEXT} == set(defaults) <= names
    stored = read_options(horse.footfall, "quadruped")
    assert stored == {key: DIAL_DEFAULTS.get(key, defaults[key]) for key in KEYWORDS}


def test_a_script_gets_what_it_passes_and_nothing_else(horse: bpy.types.Object, keys) -> None:
    horse.footfall.crouch, horse.footfall.in_place = 0.8, True
    passed = {"gait": "canter", "speed": 5.3, "frames": (-5, 12), "lead": "left", "duty": 0.35}
    api.generate_gait(horse, **passed, step_height=1.3)
    expected = keys(horse)
    ops.generate_gait(**passed, step_height=1.3)
    np.testing.assert_array_equal(keys(horse), expected)

    api.generate_gait(horse)
    expected = keys(horse)
    ops.generate_gait()
    np.testing.assert_array_equal(keys(horse), expected)
    assert horse.footfall.crouch == pytest.approx(0.8)


def test_phase_offsets_are_in_leg_order(horse: bpy.types.Object, keys) -> None:
    api.generate_gait(horse, "walk", phase_offsets={"LF": 0.2, "RF": 0.7, "LH": 0.0, "RH": 0.45})
    expected = keys(horse)
    ops.generate_gait(gait="walk", phase_offsets=(0.2, 0.7, 0.0, 0.45))
    np.testing.assert_array_equal(keys(horse), expected)


def test_custom_phase_offsets_start_from_the_gait(horse: bpy.types.Object) -> None:
    horse.footfall.gait = "trot"
    horse.footfall.use_phase_offsets = True
    offsets = read_options(horse.footfall, "quadruped")["phase_offsets"]
    assert offsets == {"LF": 0.5, "RF": 0.0, "LH": 0.0, "RH": 0.5}


def test_the_gait_list_fits_the_rig(horse: bpy.types.Object) -> None:
    added = ["happy_walk", "tiptoe", "limp", "fast_run", "hop", "long_hop"]
    assert [item[0] for item in gait_items("biped")] == ["auto", "walk", "run", *added]
    with pytest.raises(TypeError, match="run"):
        horse.footfall.gait = "run"


def test_bad_input_is_named_and_changes_nothing(horse: bpy.types.Object) -> None:
    for passed, cause in (
        ({"gait": "run"}, "no gait 'run'"),
        ({"speed": -1}, "speed"),
        ({"speed": float("nan")}, "speed"),
        ({"crouch": 4}, "crouch"),
        ({"frames": (9, 2)}, "reversed"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            ops.generate_gait(**passed)
    assert not bpy.data.actions
    assert not horse.footfall.last_result


def test_grey_buttons_say_why() -> None:
    with pytest.raises(RuntimeError, match="Select a character"):
        ops.generate_gait()
    bpy.ops.object.armature_add(enter_editmode=True)
    with pytest.raises(RuntimeError, match="Leave Edit Mode"):
        ops.generate_gait()
    with pytest.raises(RuntimeError, match="Object Mode"):
        ops.add_character()


def test_works_from_the_mesh_and_keeps_warnings(horse: bpy.types.Object) -> None:
    bpy.context.view_layer.objects.active = horse.children[0]
    ops.generate_gait(gait="walk", speed=6)
    assert last_result(horse)["warnings"]
    horse.animation_data.action = None
    assert last_result(horse) == {}


def test_is_one_undo_step(horse: bpy.types.Object) -> None:
    bpy.ops.ed.undo_push()
    ops.generate_gait("EXEC_DEFAULT", True, gait="trot")
    bpy.ops.ed.undo()
    assert not bpy.data.actions
    bpy.ops.ed.redo()
    assert last_result(bpy.data.objects["Horse"])["gait"] == "trot"


def test_settings_from_a_newer_version_are_left_alone(horse: bpy.types.Object) -> None:
    horse.footfall.bounce = 2
    assert horse.footfall.is_property_set("version")
    horse.footfall.version = VERSION + 1
    with pytest.raises(RuntimeError, match="newer Footfall"):
        ops.generate_gait()


def test_a_library_override_keeps_its_settings(
    horse: bpy.types.Object, link, tmp_path: Path
) -> None:
    linked, shot = link(horse), str(tmp_path / "shot.blend")
    bpy.context.view_layer.objects.active = linked
    with pytest.raises(RuntimeError, match="library override"):
        ops.generate_gait()

    override = linked.override_create(remap_local_usages=True)
    bpy.context.view_layer.objects.active = override
    ops.apply_preset(preset="Proud Trot")
    override.footfall.use_phase_offsets = True
    ops.add_guide()
    chosen = read_options(override.footfall, "quadruped")
    ops.generate_gait(gait="pace", frames=(1, 10))
    for _ in range(2):  # the second time, with the settings untouched
        bpy.ops.wm.save_as_mainfile(filepath=shot)
        bpy.ops.wm.open_mainfile(filepath=shot)

    reopened = bpy.data.objects["Horse", None]
    assert read_options(reopened.footfall, "quadruped") == chosen
    assert reopened.footfall.path == bpy.data.objects["Horse Guide"]
    assert last_result(reopened)["gait"] == "pace"
