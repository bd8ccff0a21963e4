"""The paper's measures and rules, on synthetic touches."""

import json
import math

import numpy as np
import pytest

from footfall.errors import FootfallError
from footfall.touch.calibration import calibrate
from footfall.touch.keys import Keys
from footfall.touch.profile import Profile, foot_angles_deg, gait_identity
from footfall.touch.recording import Calibration, Touch, read_recording, recording_text
from footfall.touch.studio import Studio
from footfall.touch.take import Take

GAITS = ("walk", "happy_walk", "tiptoe", "limp", "run", "fast_run", "hop", "long_hop")


def take_of(table):
    return Take.of(read_recording(table))


def gaits(table):
    return [tread.gait for tread in take_of(table).treads()]


def touch(start, end, y=0, x=150, radius=11, back=0, forward=0):
    rows = (start, y), ((start + end) / 2, y + back), (end, y - forward)
    return {"samples": [[time, x, place, radius] for time, place in rows]}


def timed(*contacts):
    return {"version": 1, "touches": [touch(*c, y=-120 * i) for i, c in enumerate(contacts)]}


def profile(*arguments, **keywords):
    return Profile.of(Touch(np.array(touch(*arguments, **keywords)["samples"], float)))


def edited(table, first, column, by):
    for entry in table["touches"][first:]:
        for row in entry["samples"]:
            row[column] += by
    return table


def test_gait_identity_is_equation_3():
    assert gait_identity(profile(0, 0.6), profile(0.5, 1.3)) == pytest.approx(0.2 / 1.4)
    assert gait_identity(profile(0, 0.2), profile(0.3, 0.5)) == pytest.approx(-0.5)
    assert gait_identity(profile(1, 2), profile(1, 2)) == 1


def test_foot_angles_are_equations_1_and_2():
    rolled = profile(0, 1, back=10, forward=11)
    assert foot_angles_deg(rolled, Calibration()) == pytest.approx((45 * 10 / 20, 75 * 21 / 35))
    twice = foot_angles_deg(profile(0, 1, back=20, forward=22), Calibration(firm_px=30))
    assert twice == pytest.approx((22.5, 45))
    assert foot_angles_deg(profile(0, 1, back=90, forward=90), Calibration()) == (45, 75)
    assert all(map(math.isnan, foot_angles_deg(profile(0, 1), Calibration())))


@pytest.mark.parametrize("gait", GAITS)
def test_jittered_steps_are_classified(hand, gait):
    found = [name for seed in range(20) for name in gaits(hand.recording([(gait, 20)], seed))]
    assert len(found) == 400
    assert found.count(gait) >= 0.95 * 400


def test_a_change_of_gait_costs_a_step_at_most(hand):
    for seed in range(10):
        parts = [(str(gait), 8) for gait in np.random.default_rng(seed).permutation(GAITS)]
        found = np.array(gaits(hand.recording(parts, seed))).reshape(8, 8)
        assert found[:, 1:-1].tolist() == [[gait] * 6 for gait, _ in parts]


@pytest.mark.parametrize(("wait_s", "gait"), [(0.14, "hop"), (0.45, "walk")])
def test_the_unnamed_overlap_is_a_hop_only_if_the_feet_land_together(wait_s, gait):
    down_s = wait_s / 0.32  # G is 0.68
    stride_s = down_s + 0.25
    starts = [i // 2 * stride_s + i % 2 * wait_s for i in range(2)]
    assert gaits(timed(*((start, start + down_s) for start in starts))) == [gait] * 2


@pytest.mark.parametrize(("first", "sign"), [("left", 1), ("right", -1)])
def test_the_sore_leg_is_the_one_that_is_down_less(hand, first, sign):
    treads = take_of(hand.recording([("limp", 8)]) | {"first": first}).treads()
    assert all(0.6 < sign * tread.limp <= 1 for tread in treads)


def test_one_long_touch_is_no_limp():
    contacts = [(0, 0.6), (0.5, 1.1), (1, 2.6), (2.5, 3.1), (3, 3.6), (3.5, 4.1)]
    assert set(gaits(timed(*contacts))) == {"walk"}


@pytest.mark.parametrize("radius", [0, 0.5, None, "absent"])
def test_a_device_with_no_contact_size_does_not_tiptoe_unless_told(hand, radius):
    table = hand.recording([("walk", 6)])
    for entry in table["touches"]:
        entry["samples"] = [row[:3] + [radius] * (radius != "absent") for row in entry["samples"]]
    assert set(gaits(table)) == {"walk"}
    table["touches"] = [entry | {"press": "Light"} for entry in table["touches"]]
    assert set(gaits(table)) == {"tiptoe"}


@pytest.mark.parametrize("gait", GAITS)
def test_a_return_to_the_far_edge_keeps_the_beat_and_the_stride(hand, gait):
    steady = take_of(hand.recording([(gait, 12)])).treads()
    table = edited(edited(hand.recording([(gait, 12)]), 6, 2, 700), 6, 0, 0.8)
    returned = take_of(table).treads()
    assert [tread.gait for tread in returned] == [gait] * 12
    for field, slack in (("touchdown_s", 0.07), ("length", 0.4)):
        wanted = [getattr(tread, field) for tread in steady]
        assert [getattr(tread, field) for tread in returned] == pytest.approx(wanted, abs=slack)


@pytest.mark.parametrize("before", GAITS)
def test_a_return_into_another_gait_loses_no_step(hand, before):
    for after in GAITS:
        table = edited(edited(hand.recording([(before, 6), (after, 6)]), 6, 2, 700), 6, 0, 0.8)
        take = take_of(table)
        assert (take.notes, sum(not step.filler for step in take.steps)) == ([], 12)


def test_a_limp_stays_on_its_leg_when_the_same_finger_lands_after_a_return(hand):
    table = edited(edited(hand.recording([("limp", 12)]), 6, 2, 700), 6, 0, 0.8)
    del table["touches"][5]
    assert all(tread.limp > 0 for tread in take_of(table).treads())


@pytest.mark.parametrize(
    ("extra", "note"),
    [
        (lambda t: touch(t, t + 0.3, radius=70), "palm"),
        (lambda t: touch(t, t + 0.2, x=700), "third finger"),
        (lambda t: touch(t, t + 9), "third finger"),
        (lambda t: {"samples": [[t, 150, 0, 11]]}, "too brief"),
    ],
)
def test_what_is_no_step_is_passed_over_and_named(hand, extra, note):
    table = hand.recording([("walk", 12)])
    clean = take_of(table).treads()
    table["touches"].insert(4, extra(table["touches"][3]["samples"][0][0] + 0.25))
    take = take_of(table)
    assert take.treads() == clean
    assert note in take.notes[0]


def test_a_recording_is_written_as_it_is_read(hand):
    table = hand.recording([("run", 4)]) | {"first": "right", "calibration": {"step_px": 80}}
    table["touches"][1]["press"] = "firm"
    again = json.loads(recording_text(read_recording(table)))
    assert again["touches"] == table["touches"]
    assert read_recording(again)[1:] == ("right", Calibration(step_px=80))


def test_calibration_makes_another_device_read_as_the_papers(hand):
    def on_a_coarse_glass(gait):
        table = hand.recording([(gait, 6)], 3)
        for entry in table["touches"]:
            entry["samples"] = [[t, x, 2.2 * y, 2.5 * r] for t, x, y, r in entry["samples"]]
        return table

    kinds = {"normal": "walk", "light": "tiptoe", "firm": "happy_walk"}
    tables = {press: on_a_coarse_glass(gait) for press, gait in kinds.items()}
    assert [set(gaits(table)) for table in tables.values()] != [{g} for g in kinds.values()]
    found, notes = calibrate({press: table["touches"] for press, table in tables.items()})
    calibrated = [table | {"calibration": found._asdict()} for table in tables.values()]
    assert [set(gaits(table)) for table in calibrated] == [{gait} for gait in kinds.values()]
    assert found.step_px == pytest.approx(264, rel=0.1)
    assert not notes


def test_calibration_says_what_the_glass_cannot_feel():
    flat = [touch(i, i + 0.6, y=-100 * i, radius=0) for i in range(4)]
    found, notes = calibrate(dict.fromkeys(("normal", "light", "firm"), flat))
    assert (found.light_px, len(notes)) == (0, 2)
    with pytest.raises(FootfallError, match="3 to 20 firm"):
        calibrate({"normal": flat, "light": flat})


@pytest.mark.parametrize("gait", GAITS)
def test_two_keys_perform_every_gait(hand, gait):
    press = {"tiptoe": "light"}.get(gait, "firm" if "_" in gait else "normal")
    events = [
        (entry["samples"][end][0], end, ("right", "left")[i % 2])
        for i, entry in enumerate(hand.recording([(gait, 8)])["touches"])
        for end in (0, -1)
    ]
    studio = Studio()
    keys = Keys(studio)
    for time_s, end, foot in sorted(events):
        keys.release(foot, time_s) if end else keys.press(foot, time_s, press)
    treads = studio.take.treads()
    assert [(tread.gait, tread.leg) for tread in treads] == [(gait, leg) for leg in "RL" * 4]
