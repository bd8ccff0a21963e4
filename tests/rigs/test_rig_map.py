import json

import pytest

from footfall.errors import FootfallError
from footfall.rigs.rig_map import parse_rig_map

# As stored in .blend files. This text must open in every later release.
VERSION_1 = """{"version": 1, "style": "human", "root": "root", "spine": ["pelvis", "chest"],
"neck": ["head"], "tail": [], "legs": {"L": {"foot": "f.L", "upper": "t.L", "lower": "s.L"},
"R": {"upper": "t.R", "lower": "s.R", "foot": "f.R"}}, "arms": {}}"""
BONES = ["root", "pelvis", "chest", "head", "t.L", "s.L", "f.L", "t.R", "s.R", "f.R"]


def changed(**fields):
    return json.dumps(json.loads(VERSION_1) | fields)


def test_version_1_opens():
    rig_map = parse_rig_map(VERSION_1, "Rig", BONES)
    assert rig_map.kind == "biped"
    assert rig_map.legs == {"L": ("t.L", "s.L", "f.L"), "R": ("t.R", "s.R", "f.R")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (changed(version=2), "version 2.*Update"),
        (changed(legs={"L": {}}), "damaged: its legs"),
        (changed(neck=["chest"]), "name of its own"),
        (changed(neck=["heads"]), "no bone 'heads'.*Did you mean 'head'"),
        ('{"version": 1}', "has no 'style'"),
        ("{", "damaged"),
        (7, "damaged"),
    ],
)
def test_a_bad_map_names_its_cause(text, cause):
    with pytest.raises(FootfallError, match=cause):
        parse_rig_map(text, "Rig", BONES)
