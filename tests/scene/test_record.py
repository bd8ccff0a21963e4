"""The record that an action keeps of its performance."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.curves.keyed import Keyed
from footfall.errors import FootfallError
from footfall.motion.direction import Prints, Record
from footfall.scene.record import (
    RECORD_KEY,
    armature_unit_m,
    read_extent,
    read_record,
    store_record,
)
from footfall.scene.retake_record import merge_records

VERSION_1 = {
    "version": 1,
    "frames": [11, 35],
    "in_place": False,
    "course": [11.0, 0, 0, 0, 35, 0, -2, 0.5],
    "gaits": '[[11, "walk", null], [23, "canter", "left"]]',
    "controls": {"crouch": [11.0, 0, 35, 1]},
    "prints": {"L": [5.0, 17, 0.1, 0, 0, 1, 0, 0, 0, 23, 41, 0.1, -1, 0, 0, 0, 0, 1]},
}


@pytest.fixture
def rig(scene):
    return api.add_character("human")


@pytest.fixture
def action(scene):
    action = bpy.data.actions.new("Walk")
    action[RECORD_KEY] = VERSION_1
    return action


def steady(gait, period_s, seconds=4, heading=0.0, **controls):
    landings = np.arange(0, seconds, period_s)
    places, turns = np.outer(landings, (0, -1, 0)), np.tile([1.0, 0, 0, 0], (len(landings), 1))
    times = np.linspace(0, seconds, round(10 * seconds) + 1)
    return Record(
        Keyed(times, np.column_stack([0 * times, -times, heading + 0 * times])),
        ((0.0, gait, None),),
        {name: Keyed.constant(value) for name, value in controls.items()},
        {"L": Prints(landings, landings + 0.6 * period_s, places, turns)},
    )


def test_version_1_reads_as_it_was_written(rig, action):
    record = read_record(action, 11, 24, armature=rig)
    assert read_extent(action) == ((11, 35), False)
    assert record.course.at(np.array([0.5])).tolist() == [[0, -1, 0.25]]
    assert record.gaits == ((0, "walk", None), (0.5, "canter", "left"))
    assert record.controls["crouch"].at(np.array([0.5])) == 0.5
    assert record.prints["L"].touchdown_s.tolist() == [-0.25, 0.5]
    assert record.prints["L"].place_m[1].tolist() == [0.1, -1, 0]

    store_record(action, record, 11, 24, last_frame=35, unit_m=armature_unit_m(rig), in_place=False)
    stored = action[RECORD_KEY].to_dict()
    assert stored | {"gaits": VERSION_1["gaits"]} == VERSION_1


def test_it_keeps_to_the_keys_when_the_rate_or_the_scale_changes(scene, rig, action):
    rig.scale, scene.unit_settings.scale_length = (4, 4, 4), 0.5
    prints = read_record(action, 23, 12, armature=rig).prints["L"]
    assert (prints.touchdown_s.tolist(), prints.place_m[1, 1]) == ([-1.5, 0], -2)


def test_an_action_of_an_older_footfall_has_none(rig, action):
    del action[RECORD_KEY]
    assert read_record(action, 1, 24, armature=rig) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer Footfall"),
        ({"version": "1"}, "damaged"),
        ({"frames": [9]}, "damaged"),
        ({"course": [1.0, 2, 3]}, "damaged"),
        ({"course": [1.0, 2, 3, math.nan]}, "damaged"),
        ({"gaits": "[[1, 2, 3]]"}, "damaged"),
        ({"controls": 4}, "damaged"),
        ({"prints": {"L": [9.0, 5, 0, 0, 0, 1, 0, 0, 0]}}, "damaged"),
        ("text", "damaged"),
    ],
)
def test_a_newer_or_damaged_one_is_refused(rig, action, change, message):
    action[RECORD_KEY] = VERSION_1 | change if isinstance(change, dict) else change
    with pytest.raises(FootfallError, match=f"'Walk'.*{message}"):
        read_record(action, 1, 24, armature=rig)


def test_a_retake_replaces_its_span_alone():
    old, new = steady("walk", 1.0), steady("trot", 0.5, heading=math.tau, crouch=0.4)
    merged = merge_records(old, new, 1.1, 3.1)
    assert merged.gaits == ((0, "walk", None), (1.1, "trot", None), (3.1, "walk", None))
    assert merged.controls["crouch"].at(np.array([1, 2, 3.2])).tolist() == [0, 0.4, 0]
    assert merged.prints["L"].touchdown_s == pytest.approx([0, 1, 1.5, 2, 2.5, 3])
    assert merged.prints["L"].liftoff_s == pytest.approx([0.6, 1.3, 1.8, 2.3, 2.8, 3.6])
    assert merged.course.values[:, 2] == pytest.approx(0)


def test_a_retake_may_reach_either_end():
    old, new = steady("walk", 1.0), steady("trot", 0.5)
    assert merge_records(old, new, -math.inf, 2).gaits == ((0, "trot", None), (2, "walk", None))
    assert merge_records(old, new, 2, math.inf).prints["L"].touchdown_s[-1] == 3.5
