"""A script's mistakes are named by line, and change nothing."""

import bpy
import pytest

from footfall import api

REFUSED = {
    "wait 1\n\njugle GLASS": r"Line 3: .*jugle",
    "pick up glas": r"Line 1: .*Did you mean 'GLASS'",
    "# which one?\npick up cup": r"Line 2: .*'CUP'.*'Cup'",
    "stand up\nwalk to SAFE": r"Line 2: .*WALL",
    "pick up LAMP": r"Line 1: 'LAMP' is out of reach.*Move it",
    "take GLASS\ntake BOTTLE\ntake CUP": r"Line 3: .*hands full.*Put 'GLASS' down first",
    "take GLASS\ntake CRATE": r"Line 2: 'CRATE' takes both hands.*Put 'GLASS' down",
    "take GLASS from TABLE": r"Line 1: 'GLASS' is on 'BAR', not on 'TABLE'",
    "put GLASS on GLASS": r"Line 1: .*itself",
    "put CRATE on BOTTLE": r"Line 1: .*clear place for 'CRATE' on 'BOTTLE'",
    "take GLASS\nwalk to GLASS": r"Line 2: .*carrying 'GLASS'",
    "put GLASS on CHAIR\nsit on CHAIR": r"Line 2: 'GLASS' is in the way on 'CHAIR'",
    "sit on BAR": r"Line 1: 'BAR' has no level surface",
    "wait 2\nstand up at frame 10": r"Line 2: frame 10 is too early.*until frame 49",
    "stand up in 0.1 s": r"Line 1: .*Give it 0.7 s or more",
    "wait until GLASS arrives at TABLE": r"Line 1: 'GLASS' does not move",
    'say "Hi" using "nowhere.json"': r"Line 1: cannot read the cue file.*nowhere.json",
    "wait 3000\nwait 3000": r"Line 2: .*limit of 100,000 frames",
    "__import__('os').system('true')": r"Line 1: ",
    "wait 0\n" * 10_001: r"10,000",
    "# nothing": r"no commands",
}


def test_mistakes_name_their_line_and_change_nothing(bar, human, prop, scene, inventory):
    prop("CUP", "glass", (-2.75, -0.7, 1.05))
    prop("Cup", "glass", (0.9, -2.1, 0.75))
    prop("CRATE", "box", (2, 0))
    prop("LAMP", "glass", (0, 2, 3))
    prop("SAFE", "box", (6, 6))
    for i, (x, y) in enumerate(((6, 4), (6, 8), (4, 6), (8, 6))):
        prop(f"WALL{i}", "box", (x, y), 90 * (i > 1), size=(4.2, 0.2, 2))
    before = inventory()
    for script, message in REFUSED.items():
        with pytest.raises(api.FootfallError, match=message):
            api.run_tasks(human, script)
    assert inventory() == before
    assert human.animation_data is None and not scene.timeline_markers


def test_a_script_is_read_as_people_type_it(bar, human):
    bpy.data.objects["GLASS"].name = "Crème Brûlée"
    script = (
        "\ufeff# Scene 4\r\n  PUT  the creme brulee on The table.\r\nSay \u201cDone\u201d # ok\r\n"
    )
    steps = api.run_tasks(human, script).steps
    assert steps[-2:] == ("put Crème Brûlée on TABLE", 'say "Done"')
    assert [step.line for step in steps] == [2] * 5 + [3]


@pytest.mark.parametrize("script", [None, b"wait 1", ["wait 1"]])
def test_a_script_must_be_text(human, script):
    with pytest.raises(api.FootfallError, match="text"):
        api.run_tasks(human, script)
