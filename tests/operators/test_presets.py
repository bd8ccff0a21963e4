"""Presets: the file format, where they go, and what they set."""

from __future__ import annotations

from pathlib import Path

import bpy
import pytest

from footfall import api
from footfall.operators.properties import read_options
from footfall.scene import presets
from footfall.scene.preset_format import read_preset

ops = bpy.ops.footfall
TEXT = 'version = 1\nname = "Pas espagnol é"\ngait = "walk"\nspeed = 1\n'


def test_a_saved_preset_restores_the_settings(extension: None) -> None:
    settings = api.add_character("horse").footfall
    defaults = read_options(settings, "quadruped")
    settings.gait, settings.lead, settings.spine, settings.seed = "canter", "left", 1.7, 4
    settings.use_speed = settings.use_duty = settings.use_phase_offsets = True
    settings.lean, settings.idle, settings.freeze = 0.5, 2, True
    chosen = read_options(settings, "quadruped")
    ops.save_preset(preset="Mine")
    ops.apply_preset()
    assert read_options(settings, "quadruped") == defaults
    ops.apply_preset(preset="mine")
    assert read_options(settings, "quadruped") == chosen

    with pytest.raises(RuntimeError, match="not for a quadruped"):
        ops.apply_preset(preset="Easy Jog")
    with pytest.raises(RuntimeError, match="not one of your own"):
        ops.remove_preset(preset="Stalk")
    ops.remove_preset(preset="Mine")
    with pytest.raises(RuntimeError, match="no preset called 'Mine'"):
        ops.apply_preset(preset="Mine")


def test_a_preset_reaches_what_the_guide_holds_but_not_its_keys(horse: bpy.types.Object) -> None:
    ops.add_guide()
    ops.move_to_guide(key="crouch")
    guide, horse.footfall.facing = horse.footfall.path, 30
    guide["footfall_speed"] = 2.5
    guide.keyframe_insert('["footfall_speed"]')
    ops.apply_preset(preset="Stalk")
    stalk = presets.find_preset("Stalk").preset.options
    assert (guide["footfall_crouch"], guide["footfall_speed"]) == (stalk["crouch"], 2.5)
    assert horse.footfall.facing == 30

    guide["footfall_crouch"] = 0.25
    ops.save_preset(preset="Mine")
    saved = presets.find_preset("Mine").preset.options
    assert (saved["crouch"], saved["speed"], saved["gait"]) == (0.25, 2.5, "walk")
    assert "lean" not in saved  # so that a Footfall without it can read the file


@pytest.mark.parametrize("value", ["1", "true"])
def test_freeze_is_a_number_or_a_switch(tmp_path: Path, value: str) -> None:
    (path := tmp_path / "still.toml").write_text(f"version = 1\nfreeze = {value}")
    assert read_preset(path).options == {"freeze": 1}


def test_names_stay_text(extension: None, tmp_path: Path) -> None:
    names = ["../../up", "/etc/x", "a/b", "a\\b", "CON", '"; x = 1 #', "歩く", "🐎", ".", "Stalk"]
    folders = {presets.save_preset(name, {"seed": i}).parent for i, name in enumerate(names)}
    assert len(folders) == 1
    assert folders.pop().is_relative_to(tmp_path)
    seeds = [presets.find_preset(name).preset.options["seed"] for name in names]
    assert seeds == list(range(len(names)))
    for name in (" ", "x" * 61, "bell\a"):
        with pytest.raises(api.FootfallError, match="name"):
            presets.save_preset(name, {})


def test_presets_on_a_registered_path_are_found(extension: None, tmp_path: Path) -> None:
    folder = tmp_path / "studio" / "presets" / "footfall"
    folder.mkdir(parents=True)
    (folder / "good.toml").write_text(TEXT, encoding="utf-8")
    (folder / "broken.toml").write_text("=")
    bpy.utils.register_preset_path(str(folder.parents[1]))
    try:
        assert presets.find_preset("Pas espagnol é").preset.options["speed"] == 1
        assert presets.find_preset("broken.toml").preset is None
    finally:
        bpy.utils.unregister_preset_path(str(folder.parents[1]))


def test_shipped_presets_generate_without_warnings(extension: None) -> None:
    files = presets.list_presets()
    assert len(files) >= 5
    for species in ("lion", "horse", "human"):
        armature = api.add_character(species)
        for preset in (read_preset(file.path) for file in files):
            if preset.fits(api.map_rig(armature).kind):
                result = api.generate_gait(armature, frames=(1, 48), **preset.options)
                assert not result.warnings, (species, preset.name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_editors_text_is_read(tmp_path: Path, encoding: str, newline: str) -> None:
    path = tmp_path / "preset.toml"
    path.write_text(TEXT, encoding=encoding, newline=newline)
    preset = read_preset(path)
    assert (preset.name, preset.options) == ("Pas espagnol é", {"gait": "walk", "speed": 1.0})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "version = 1"),
        ("version = 2\nwings = 1", "version 2.*Update Footfall"),
        ("import os", "not valid TOML.*line 1"),
        (TEXT + "crouh = 1", "Did you mean 'crouch'"),
        (TEXT + "crouch = 2", "crouch.*0 to 1"),
        (TEXT + "crouch = nan", "crouch"),
        (TEXT + 'bounce = "1,5"', "bounce must be a number"),
        (TEXT + "seed = 0.5", "seed"),
        (TEXT + "lead = []", "no lead"),
        (TEXT + "phase_offsets.LF = 0.2", "needs LF, RF, LH and RH"),
        pytest.param("#" * 70_000, "too large", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path: Path, text: str, cause: str) -> None:
    path = tmp_path / "bad.toml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(api.FootfallError, match=f"bad.toml.*{cause}"):
        read_preset(path)
