"""`footfall walker`, and a dynamic walk in a shot."""

import inspect
from pathlib import Path

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.batch.shots import keys
from footfall.scene.axes import BLUE, ORANGE
from footfall.scene.objects import mesh_vertices

MANUAL = Path(__file__).parents[2] / "docs" / "dynamic-walk.md"


def test_the_experiments_are_as_the_manual_has_them(run):
    status, out, _ = run("walker experiments")
    assert status == 0
    assert out in MANUAL.read_text("utf-8")
    failed = [line.split(" | ")[0] for line in out.splitlines() if "**No**" in line]
    assert (len(out.splitlines()), failed) == (12, ["| One leg 1/8 shorter", "| Up 0.005 rad"])


def test_one_command_draws_all_three_pictures(run, tmp_path):
    status, out, _ = run("walker plot --oscillator paper --downhill 0.6 -o walker.png")
    assert (status, "after a shove" in out) == (0, True)
    image = bpy.data.images.load(str(tmp_path / "walker.png"))
    rows = np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))[:400, :, :3]
    for panel, colour in zip(np.split(rows, 3, axis=1), (ORANGE, BLUE, ORANGE), strict=True):
        assert (np.abs(panel - colour).max(axis=-1) < 0.05).sum() > 300


@pytest.mark.parametrize("flags", ["--leg-mass 0 1", "--downhill nan", "--oscillator jog"])
def test_bad_flags_write_nothing(run, tmp_path, flags):
    status, _, err = run(f"walker plot {flags} -o walker.png")
    assert (status, flags.split()[0] in err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_shot_has_every_keyword():
    assert set(inspect.signature(api.dynamic_walk).parameters) == {
        *keys.WALK,
        *("armature", "new_action"),
    }


def test_a_shot_walks_on_its_ramp_over_the_floor_and_reports_a_fall(render, shot):
    walk = "{ Downhill-Deg = 4, oscillator = 'Brisk', pushes = { 30 = 3 }, add_walker = true }"
    status, (report,), _ = render(shot(character=f'species = "human"\ndynamic_walk = {walk}'))
    assert (status, report["warnings"][0]["code"]) == (0, "fell")
    bpy.ops.wm.open_mainfile(filepath=report["baked"])
    ramp, floor = (mesh_vertices(bpy.data.objects[name])[:, 2] for name in ("Human Ramp", "Floor"))
    assert floor.max() == pytest.approx(ramp.min(), abs=1e-4)
    assert "Human Walker" in bpy.data.objects


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("dynamic_walk = true\nspeed = 2", "speed would do nothing"),
        ("downhill_deg = 2", "under [character.dynamic_walk]"),
        ("dynamic_walk = { leg_mass_scale = [0, 1] }", "leg_mass_scale must be"),
        ("dynamic_walk = { oscillator = { tau = 1 } }", "no number called 'tau'"),
    ],
)
def test_a_shot_is_refused(run, shot, lines, said):
    status, _, err = run("render", shot(character=f'species = "human"\n{lines}'))
    assert (status, said in err) == (2, True)
