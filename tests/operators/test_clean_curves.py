"""The Clean Curves operator, as scripts, the panel and the Key menu call it."""

import json

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.operators.clean_settings import VERSION, read_options
from footfall.scene.actions import fcurves
from footfall.scene.key_table import read_table

pytestmark = pytest.mark.usefixtures("extension")
ops = bpy.ops.footfall
WAVE = np.sin(np.arange(40) / 5)


def frames(obj):
    return [read_table(curve)["co"][:, 0].tolist() for curve in fcurves(obj.animation_data.action)]


def test_the_panel_starts_at_the_apis_defaults(scene):
    defaults = api.clean_curves.__kwdefaults__
    options = read_options(scene.footfall_clean)
    assert options == {key: defaults[key] for key in options}
    assert set(defaults) - set(ops.clean_curves.get_rna_type().properties.keys()) == {"curves"}


@pytest.mark.parametrize(
    "passed",
    [{"max_angle_deg": 2.0, "frames": (5, 30)}, {"max_world_error_m": 0.01}, {"key_poses": 6}],
)
def test_a_script_gets_what_it_passes_and_nothing_else(scene, keyed, passed):
    scene.footfall_clean.denoise, scene.footfall_clean.only_selected = 2.0, True
    (expected, _), (obj, _) = keyed(WAVE), keyed(WAVE)
    api.clean_curves(expected, effort="quick", **passed)
    assert ops.clean_curves(effort="quick", **passed) == {"FINISHED"}
    assert frames(obj) == frames(expected)
    report = json.loads(scene.footfall_clean.last_result)[obj.animation_data.action.name]
    assert report["rows"][0] == ["Keys", f"40 to {len(frames(obj)[0])}"]


def test_the_graph_editor_cleans_the_selected_keys_of_each_owner(keyed, editor):
    first, curve = keyed(WAVE)
    _, unselected = keyed(WAVE, first, index=1)
    second, other = keyed(WAVE)
    for key in (*curve.keyframe_points, *other.keyframe_points):
        key.select_control_point = key.co.x >= 10
    unselected.keyframe_points.foreach_set("select_control_point", [False] * 40)
    with editor():
        ops.clean_curves(only_selected=True, effort="quick")
    (cleaned, untouched), (also,) = frames(first), frames(second)
    assert untouched == list(range(40))
    assert all(keys[:11] == list(range(11)) and len(keys) < 20 for keys in (cleaned, also))


def test_refusals_are_reported(scene, keyed, editor):
    assert not ops.clean_curves.poll()
    obj, curve = keyed(WAVE)
    with pytest.raises(RuntimeError, match="max_angle_deg must be"):
        ops.clean_curves(max_angle_deg=0)
    curve.select = False
    curve.keyframe_points.foreach_set("select_control_point", [False] * 40)
    with editor(), pytest.raises(RuntimeError, match="Select some keys"):
        ops.clean_curves(only_selected=True)
    scene.footfall_clean.version = VERSION + 1
    with pytest.raises(RuntimeError, match="newer Footfall"):
        ops.clean_curves()
    assert frames(obj) == [list(range(40))]


def test_settings_are_saved_with_their_version(scene, tmp_path):
    scene.footfall_clean.mode, scene.footfall_clean.max_world_error_mm = "WORLD", 5
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    settings = bpy.context.scene.footfall_clean
    assert (settings.version, read_options(settings)["max_world_error_m"]) == (VERSION, 0.005)
