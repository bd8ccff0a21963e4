"""Bends, turns on the spot, steps back and aside, looking, and jumps."""

import numpy as np
import pytest

from footfall.curves.keyed import Keyed
from footfall.motion.controls import Controls
from footfall.motion.direction import Jump, Path
from footfall.rigs.rotations import Y, Z, about, rotate
from footfall.rigs.skeleton import BonePose


def circle(radius):
    """To the left from the origin."""
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    points = radius * np.column_stack([1 - np.cos(angles), -np.sin(angles), 0 * angles])
    return Path("The circle", points, cyclic=True)


def mean_turned(take, bone, direction):
    return rotate(take.clip.turns[:, take.rig.skeleton.index(bone)], direction).mean(axis=0)


def yaw_deg(take, bone):
    x, y, _ = mean_turned(take, bone, -Y)
    return np.degrees(np.arctan2(x, -y))


def soles(take, leg):
    heading = about(Z, take.clip.heading_rad)[:, None]
    return take.clip.travel_m[:, None] + rotate(heading, take.rig.sole_track(leg, take.clip))


def test_the_back_bends_along_the_path_and_the_head_leads(direct):
    take = direct("lion", 6, guide=circle(2))
    assert yaw_deg(take, "chest") - yaw_deg(take, "pelvis") > 15
    assert yaw_deg(take, "head") > yaw_deg(take, "chest") + 10
    for steps in take.score.footsteps.values():
        assert np.abs(np.linalg.norm(steps.place_m - (2, 0, 0), axis=1) - 2).max() < 0.15


def test_the_bank_grows_with_speed_and_lean_scales_it(direct):
    def bank_deg(speed, lean=1):
        asked = {"speed_m_s": Keyed.constant(speed), "controls": Controls(lean=lean)}
        take = direct("horse", 2, guide=circle(20), **asked)
        assert mean_turned(take, "root", Z) == pytest.approx(Z)
        return np.degrees(np.arcsin(mean_turned(take, "spine_2", Z)[0]))

    assert abs(bank_deg(1.5)) < 2
    assert 0.6 < bank_deg(9) / np.degrees(np.arctan(9**2 / 20 / 9.81)) < 1
    assert abs(bank_deg(9, lean=0)) < 2


@pytest.mark.parametrize("species", ["horse", "lion", "human"])
@pytest.mark.parametrize(
    ("speed", "facing", "travel", "heading"),
    [(0, (0, 180), 0, 180), (-0.5, (0, 0), 2, 0), (0.35, (90, 90), -1.4, 90)],
    ids=["on the spot", "backward", "sideways"],
)
def test_manoeuvres_take_real_steps(direct, species, speed, facing, travel, heading):
    turn = Keyed(np.array([0.3, 3.3]), np.array(facing, float))
    take = direct(species, 4, speed_m_s=Keyed.constant(speed), keyed={"facing": turn})
    assert not take.notices
    assert take.clip.travel_m[-1] == pytest.approx((0, travel, 0), abs=1e-3)
    assert np.degrees(take.clip.heading_rad[-1]) == pytest.approx(heading)
    for leg, steps in take.score.footsteps.items():
        sole = soles(take, leg)
        planted = steps.clock(take.clip.times_s, take.score.tempo.at(take.clip.times_s)).planted
        stillest = np.linalg.norm(np.diff(sole, axis=0), axis=-1).min(axis=1)
        assert stillest[planted[1:] & planted[:-1]].max() < 1e-3
        assert np.sum(planted[1:] & ~planted[:-1]) >= 2
        assert sole[..., 2].min(axis=1).max() > 0.03
    for left in (leg for leg in take.rig.map.legs if leg[0] == "L"):
        lefts, rights = (take.rig.sole_track(leg, take.clip) for leg in (left, "R" + left[1:]))
        assert np.linalg.norm(lefts.mean(axis=1) - rights.mean(axis=1), axis=1).min() > 0.09


@pytest.mark.parametrize("species", ["horse", "human"])
def test_the_head_turns_to_a_target_as_far_as_look_says(direct, species):
    def head_yaw(place, look=1):
        target = Keyed(np.zeros(1), np.array([place], float))
        return yaw_deg(direct(species, 2, look_at_m=target, controls=Controls(look=look)), "head")

    assert head_yaw((100, -100, 1.6)) == pytest.approx(45, abs=3)
    assert head_yaw((-100, -100, 1.6), look=0.5) == pytest.approx(-22, abs=3)
    assert abs(head_yaw((0, 100, 1.6))) < 3


@pytest.mark.parametrize(("species", "speed"), [("horse", 6), ("lion", 8), ("human", 4)])
def test_a_jump_gathers_then_falls_at_g(direct, species, speed):
    take = direct(species, 4, speed_m_s=Keyed.constant(speed), jumps=(Jump(None, 2, 0.8),))
    rig, clip, (leap,) = take.rig, take.clip, take.score.leaps.leaps
    heights = []
    for leg, roles in rig.map.leg_roles.items():
        carrier = rig.map.spine[-1 if "F" in leg else 0]
        bone = rig.skeleton.index(carrier)
        pose = BonePose(clip.turns[:, bone], clip.heads_m[:, bone])
        heights.append(rig.skeleton.carried(carrier, pose, roles["upper"])[:, 2])
    height = np.mean(heights, axis=0)

    flying = (clip.times_s > leap.off_s.max()) & (clip.times_s < leap.on_s.min())
    assert 2 * np.polyfit(clip.times_s[flying], height[flying], 2)[0] == pytest.approx(
        -9.81, rel=0.05
    )
    assert clip.times_s[height.argmax()] == pytest.approx(2, abs=0.06)
    assert height.max() - height[:60].mean() == pytest.approx(0.8, abs=0.15)
    assert np.min(heights, axis=0)[60:120].min() < np.min(heights, axis=0)[:45].min() - 0.02
    assert min(rig.sole_track(leg, clip)[120, :, 2].min() for leg in rig.map.legs) > 0.6
    assert not take.notices


@pytest.mark.parametrize(
    ("speed", "jumps", "code", "frame"),
    [
        (0.2, (Jump(None, 2),), "jump_skipped", 120),
        (6, (Jump(None, 2), Jump(None, 2.3)), "jump_skipped", 138),
        (6, (Jump(None, 2, 9),), "jump_short", 120),
        (6, (Jump(np.array([30.0, -9])),), "jump_skipped", None),
    ],
)
def test_a_jump_that_cannot_be_made_is_reported(direct, speed, jumps, code, frame):
    take = direct("horse", 4, speed_m_s=Keyed.constant(speed), jumps=jumps)
    assert (code, frame) in [(notice.code, notice.frame) for notice in take.notices]


def test_it_does_not_brake_in_the_air(direct):
    slowing = Keyed(np.array([1.0, 3.0]), np.array([8.0, 3.0]))
    take = direct("horse", 4, speed_m_s=slowing, jumps=(Jump(None, 2, 0.9),))
    speeds = -60 * np.diff(take.clip.travel_m[106:135, 1])
    assert np.ptp(speeds) < 0.05
    assert not take.notices
