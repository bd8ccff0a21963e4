"""A touch recording on the command line and in a shot."""

import json

import bpy
import pytest


@pytest.fixture
def take(hand, tmp_path):
    (tmp_path / "take.json").write_text(json.dumps(hand.recording([("hop", 6)])))


def test_generate_keys_a_recording_and_plays_all_of_it(run, take, tmp_path):
    status, out, _ = run("generate human --recording take.json --crouch 0.2 -o take.blend")
    assert (status, "hop at" in out) == (0, True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert bpy.context.scene.frame_end == bpy.data.actions[0].frame_range[1]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("human --recording take.json --speed 2", "cannot have speed"),
        ("human --recording lost.json", "lost.json"),
        ("lion --recording take.json", "quadruped"),
    ],
)
def test_generate_refuses_what_does_not_fit(run, take, tmp_path, line, said):
    status, _, err = run(f"generate {line} -o take.blend")
    assert (status, said in err, (tmp_path / "take.blend").exists()) == (2, True, False)


def test_a_shot_plays_a_recording(render, shot, take):
    cast = 'species = "human"\nrecording = "take.json"'
    status, (report,), _ = render(shot(character=cast))
    assert status == 0
    bpy.ops.wm.open_mainfile(filepath=report["baked"])
    assert [action.name for action in bpy.data.actions if "Take" in action.name] == ["Human Take"]


def test_a_shot_refuses_a_gait_beside_a_recording(run, shot, take):
    cast = 'species = "human"\nrecording = "take.json"\ngait = "run"'
    status, _, err = run("render", shot(character=cast))
    assert (status, "gait would do nothing" in err) == (2, True)
