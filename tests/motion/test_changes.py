"""Changes of gait, lead and speed."""

from itertools import permutations

import numpy as np
import pytest

from footfall.cpg.gaits import gait_names, touchdowns
from footfall.curves.keyed import Keyed
from footfall.motion.controls import Controls
from footfall.motion.direction import Direction, Path
from footfall.motion.planning.plan import plan_performance
from footfall.motion.stepping.score import compose, drive_for

GAITS = [gait for gait in gait_names("quadruped") if gait not in ("auto", "gallop")]


def keys(*pairs):
    return Keyed(*np.array(pairs, float).T)


def scored(rig, seconds, **fields):
    plan = plan_performance(rig, Direction(0, 60, seconds, **fields))
    return compose(plan, drive_for(plan))


def phase_error(score, gait, lead, after_s):
    """The worst of the footfalls in the stride that follows, against the gait's own."""
    beats = score.footsteps["LH"].touchdown_s
    start, end = beats[beats > after_s][:2]
    wanted, errors = touchdowns(gait, "quadruped", lead), []
    for leg, steps in score.footsteps.items():
        phase = (steps.touchdown_s[steps.touchdown_s >= start][0] - start) / (end - start)
        errors.append(abs((phase - wanted[leg] + wanted["LH"] + 0.5) % 1 - 0.5))
    return max(errors)


def gaits_in_order(score):
    schedule = score.plan.schedule
    return [schedule.patterns[index] for _, index in schedule.stretches()]


@pytest.mark.parametrize(("species", "speed"), [("horse", None), ("lion", 2.2)])
def test_every_pair_of_gaits_settles_in_three_strides_and_never_runs_backward(rigs, species, speed):
    for before, after in permutations(GAITS, 2):
        speeds = speed and Keyed.constant(speed)
        score = scored(rigs[species], 5, gaits=((0, before), (1, after)), speed_m_s=speeds)
        # The stride that is measured is the third to begin after the key.
        beats = score.footsteps["LH"].touchdown_s
        assert phase_error(score, after, None, beats[beats > 1][1] + 1e-6) < 0.03, (before, after)
        assert score.rhythm.rates[:, 0].min() > 0.2
        assert np.diff(score.tempo.strides).min() > 0


def test_a_change_is_gradual_and_needs_no_coupling(rigs):
    asked = {"gaits": ((0, "trot"), (2, "pace")), "speed_m_s": Keyed.constant(3.5)}
    score = scored(rigs["horse"], 7, controls=Controls(coupling=0), **asked)
    assert phase_error(score, "trot", None, 0) < 0.01
    assert phase_error(score, "pace", None, 1.5) > 0.05
    assert phase_error(score, "pace", None, 4) < 0.01


def test_auto_changes_down_at_a_lower_speed_than_up(rigs):
    speeds = keys((0, 1), (20, 6.5), (40, 1))
    score = scored(rigs["horse"], 40, speed_m_s=speeds)
    assert [gait for gait, _ in gaits_in_order(score)] == ["walk", "trot", "canter", "trot", "walk"]
    starts = [start for start, _ in score.plan.schedule.stretches()[1:]]
    trot_up, canter_up, canter_down, trot_down = speeds.at(score.plan.course.times_s[starts])
    assert trot_down < 0.9 * trot_up
    assert canter_down < 0.9 * canter_up

    wavering = keys(*((2 * i, trot_up + 0.15 * (-1) ** (i + 1)) for i in range(8)))
    assert len(gaits_in_order(scored(rigs["horse"], 14, speed_m_s=wavering))) == 2


def test_a_named_gait_is_reached_through_the_slower_ones_unless_it_bolts(rigs):
    easy = scored(rigs["horse"], 6, gaits=((0, "gallop"),), start="standing")
    assert [gait for gait, _ in gaits_in_order(easy)][:2] == ["walk", "trot"]
    bolt = scored(rigs["lion"], 4, speed_m_s=keys((1, 0), (2.2, 9)))
    assert [gait for gait, _ in gaits_in_order(bolt)] == ["walk", "rotary_gallop"]


def test_it_takes_the_inside_lead_and_changes_in_its_stride(rigs):
    along = np.linspace(0, 1, 200)
    bends = np.column_stack([-4 * np.sin(2 * np.pi * along), -56 * along, 0 * along])
    score = scored(rigs["horse"], 10, gaits=((0, "canter"),), guide=Path("", bends), end="moving")
    assert gaits_in_order(score) == [("canter", "left"), ("canter", "right")]
    assert phase_error(score, "canter", "left", 2) < 0.02
    assert phase_error(score, "canter", "right", 8) < 0.02


@pytest.mark.parametrize("species", ["horse", "lion", "human"])
@pytest.mark.parametrize("seconds", [5.6, 6, 6.4])
def test_it_starts_from_a_stand_and_stops_square(direct, species, seconds):
    take = direct(species, seconds, start="standing", end="standing")
    hip, end = take.rig.hip_height_m, take.clip.travel_m[-1]
    assert end[1] < -2
    for leg, steps in take.score.footsteps.items():
        rest = take.rig.skeleton.head(take.rig.map.leg_roles[leg]["foot"]) * (1, 1, 0)
        step, planted, _ = steps.clock(take.clip.times_s, take.score.tempo.at(take.clip.times_s))
        assert planted[0]
        assert np.allclose(steps.place_m[step[0]], rest, atol=0.005 * hip)
        assert planted[-1]
        assert np.allclose(steps.place_m[step[-1]] - end, rest, atol=0.005 * hip)
    assert not take.notices


@pytest.mark.parametrize("species", ["horse", "human"])
def test_at_a_stand_it_breathes_and_shifts_its_weight_on_planted_feet(direct, species):
    idle, stiff = (
        direct(species, 12, speed_m_s=Keyed.constant(0), controls=Controls(idle=amount))
        for amount in (1, 0)
    )
    pelvis, chest = (idle.rig.skeleton.index(bone) for bone in ("pelvis", "chest"))
    assert np.ptp(stiff.clip.heads_m, axis=0).max() < 1e-6
    assert 0.015 < np.ptp(idle.clip.heads_m[:, pelvis, 0]) < 0.08
    assert np.ptp(idle.clip.turns[:, chest, 1]) > 0.003
    for leg in idle.rig.map.legs:
        assert np.ptp(idle.rig.sole_track(leg, idle.clip), axis=0).max() < 5e-4


def test_the_trunk_tips_forward_to_speed_up_and_sits_back_to_brake(direct):
    take = direct(
        "horse", 9, gaits=((0, "canter"),), speed_m_s=keys((2, 4), (3, 7), (6, 7), (7, 4))
    )
    pelvis, chest = (take.rig.skeleton.index(bone) for bone in ("pelvis", "chest"))
    rise = take.clip.heads_m[:, chest, 2] - take.clip.heads_m[:, pelvis, 2]
    driving, steady, braking = (rise[start : start + 36].mean() for start in (132, 250, 372))
    assert driving < steady - 0.02
    assert braking > steady + 0.03


@pytest.mark.parametrize(("lead", "paw"), [(None, "LF"), ("right", "RF")])
@pytest.mark.parametrize("seconds", [4, 8])
def test_a_freeze_holds_still_with_one_paw_raised(direct, lead, paw, seconds):
    speeds, stalk = keys((1.5, 0.55), (2, 0), (4.5, 0), (5, 0.55)), Controls(freeze=1, crouch=0.9)
    take = direct("lion", seconds, speed_m_s=speeds, controls=stalk, leads=((0, lead),))
    for leg in take.rig.map.legs:
        sole = take.rig.sole_track(leg, take.clip)[160:240]
        assert (sole[..., 2].min() > 0.1) == (leg == paw)
        assert np.ptp(sole, axis=0).max() < 0.01
    assert not take.notices


def test_a_flying_change_swaps_the_legs_within_one_moment_in_the_air(rigs):
    score = scored(rigs["horse"], 4, gaits=((0, "canter"),), leads=((0, "left"), (1.7, "right")))
    landings = [(t, leg) for leg, steps in score.footsteps.items() for t in steps.touchdown_s]
    order = " ".join(leg for time_s, leg in sorted(landings) if 0 < time_s < 4)
    assert "RH LH RF LF RH LH RF LF LH RH LF RF LH RH LF RF" in order


def test_a_quadruped_backs_in_diagonal_pairs(rigs):
    assert (
        phase_error(scored(rigs["horse"], 5, speed_m_s=Keyed.constant(-0.6)), "trot", None, 1)
        < 0.06
    )


def test_too_few_frames_to_get_going_and_stop_are_reported(direct):
    take = direct("horse", 2, speed_m_s=Keyed.constant(4), start="standing", end="standing")
    assert [(notice.code, notice.frame) for notice in take.notices] == [("range_too_short", 120)]
