"""The body moves as the animal's does."""

import numpy as np
import pytest

from footfall.cpg.gaits import gait_names
from footfall.motion.posing.strain import beyond_limits_rad
from footfall.rigs.rotations import inverse, multiply
from footfall.rigs.skeleton import BonePose

EVERY_GAIT = [
    (species, gait)
    for species, kind in (("horse", "quadruped"), ("lion", "quadruped"), ("human", "biped"))
    for gait in gait_names(kind)
    if gait not in ("auto", "gallop")
]


def place(take, bone):
    return take.clip.heads_m[:, take.rig.skeleton.index(bone)]


def joint(take, bone, above=None):
    skeleton, turns = take.rig.skeleton, take.clip.turns
    parent = skeleton.index(above) if above else skeleton.parents[skeleton.index(bone)]
    return multiply(inverse(turns[:, parent]), turns[:, skeleton.index(bone)])


def bend_deg(take, bone, above=None):
    turn = joint(take, bone, above)
    return np.degrees(2 * np.arctan(turn[:, 1] / turn[:, 0]))


def lift_m(take, leg):
    return take.rig.sole_track(leg, take.clip)[..., 2].min(axis=1)


def clock(take, leg):
    times = take.clip.times_s
    return take.score.footsteps[leg].clock(times, take.score.tempo.at(times))


@pytest.mark.parametrize(("species", "gait"), EVERY_GAIT)
def test_joints_are_hinges_within_their_limits_and_swings_clear_the_ground(solve, species, gait):
    take = solve(species, gait)
    for leg, roles in take.rig.map.leg_roles.items():
        assert beyond_limits_rad(take.rig, take.clip, list(roles.values())).max() <= 0
        # A knee that reaches its limit has snapped straight.
        assert beyond_limits_rad(take.rig, take.clip, [roles["lower"]]).max() < -np.radians(0.5)
        for role in {"lower", "cannon", "pastern", "toe"} & set(roles):
            assert np.abs(joint(take, roles[role])[:, 2:]).max() < 1e-9
        _, planted, progress = clock(take, leg)
        assert lift_m(take, leg)[~planted & (np.abs(progress - 0.5) < 0.35)].min() > 0.008
        assert take.miss_m[leg].max() < 1e-6


@pytest.mark.parametrize(
    ("gait", "carpus", "hock", "withers_m"), [("walk", 70, 36, 0.03), ("trot", 90, 55, 0.09)]
)
def test_the_horse_folds_its_legs_and_carries_its_withers(solve, gait, carpus, hock, withers_m):
    take = solve("horse", gait)
    _, planted, progress = clock(take, "LF")
    assert np.abs(bend_deg(take, "fore_cannon.L")[planted & (progress < 0.7)]).max() < 1
    assert bend_deg(take, "fore_cannon.L").max() == pytest.approx(carpus, abs=6)
    assert -bend_deg(take, "hind_cannon.L").min() == pytest.approx(hock, abs=6)
    assert np.corrcoef(bend_deg(take, "gaskin.L"), bend_deg(take, "hind_cannon.L"))[0, 1] < -0.85
    assert bend_deg(take, "fore_pastern.L")[planted].min() < -5
    assert np.ptp(place(take, "chest")[:, 2]) == pytest.approx(withers_m, rel=0.25)


def test_the_horse_lifts_its_hooves_and_nods(solve):
    trot, walk, canter = (solve("horse", gait) for gait in ("trot", "walk", "canter"))
    assert (lift_m(trot, "LF").max(), lift_m(trot, "LH").max()) == pytest.approx(
        (0.14, 0.11), abs=0.025
    )
    assert np.ptp(place(canter, "chest")[:, 2]) == pytest.approx(0.18, abs=0.03)
    head, withers = place(walk, "head")[:, 2], place(walk, "chest")[:, 2]
    assert 0.08 < np.ptp(head) < 0.12
    assert np.corrcoef(head, withers)[0, 1] < -0.7
    beats = [np.abs(np.fft.rfft(place(t, "head")[:, 2]))[1:].argmax() + 1 for t in (walk, canter)]
    assert beats == [2, 1]


def test_the_lion_prowls(solve):
    take = solve("lion", "walk")
    head = place(take, "head")[:, 2]
    assert np.ptp(head) < 0.04
    assert head.max() < take.rig.skeleton.head("head")[2] - 0.05
    blades = place(take, "scapula.L")[:, 2] - place(take, "scapula.R")[:, 2]
    assert blades[~clock(take, "RF").planted].mean() > 0.02
    fore, hind = (take.score.footsteps[leg].place_m for leg in ("LF", "LH"))
    assert np.linalg.norm(fore - hind[4], axis=1).min() < 0.12
    assert fore[0, 0] < 0.7 * take.rig.skeleton.head("fore_paw.L")[0]
    assert np.ptp(bend_deg(solve("lion", "gallop"), "chest", above="pelvis")) > 50


def test_the_human_counters_hips_with_chest_and_legs_with_arms(solve):
    take = solve("human", "walk")
    hips, shoulders = (
        place(take, f"{b}.L")[:, 1] - place(take, f"{b}.R")[:, 1] for b in ("thigh", "upper_arm")
    )
    assert np.corrcoef(hips, shoulders)[0, 1] < -0.9
    assert np.corrcoef(place(take, "hand.L")[:, 1], place(take, "foot.L")[:, 1])[0, 1] < -0.8


@pytest.mark.parametrize(
    ("species", "gait", "sign"),
    [
        ("human", "walk", 1),
        ("horse", "walk", 1),
        ("lion", "walk", 1),
        ("human", "run", -1),
        ("horse", "trot", -1),
    ],
)
def test_walks_are_highest_at_mid_stance_and_runs_lowest(solve, species, gait, sign):
    take = solve(species, gait)
    height = sign * place(take, "pelvis")[:, 2]
    assert height[round(100 * take.stride.duty)] > height.max() - 0.1 * np.ptp(height)


@pytest.mark.parametrize(
    ("species", "gait"),
    [
        ("human", "run"),
        ("horse", "trot"),
        ("horse", "gallop"),
        ("lion", "gallop"),
        ("lion", "pronk"),
    ],
)
def test_in_flight_the_trunk_falls_at_g(solve, species, gait):
    take = solve(species, gait)
    legs, fore_weight = take.rig.map.leg_roles, take.stride.style.trunk.fore_weight
    weights = {leg: (fore_weight if "F" in leg else 1 - fore_weight) / 2 for leg in legs}
    height = 0
    for leg, roles in legs.items():
        carrier = take.rig.map.spine[-1 if "F" in leg else 0]
        pose = BonePose(take.clip.turns[:, take.rig.skeleton.index(carrier)], place(take, carrier))
        height += weights[leg] * take.rig.skeleton.carried(carrier, pose, roles["upper"])[:, 2]
    flying = ~np.any([clock(take, leg).planted for leg in legs], axis=0)[1:-1]
    acceleration = np.diff(height, 2) / take.clip.times_s[1] ** 2
    assert np.median(acceleration[flying]) == pytest.approx(-9.81, rel=0.01)


def test_the_tip_of_the_tail_follows_its_base(solve):
    take = solve("lion", "walk")
    base, tip = (np.fft.rfft(joint(take, bone, "root")[:, 3])[1] for bone in ("tail_3", "tail_6"))
    assert 0.1 < np.angle(base / tip) / (2 * np.pi) < 0.45


@pytest.mark.parametrize(
    ("control", "measure"),
    [
        ("stride_length", lambda take: take.stride.length_m),
        ("step_height", lambda take: lift_m(take, "LF").max()),
        ("stance_width", lambda take: place(take, "fore_hoof.L")[:, 0].mean()),
        ("crouch", lambda take: 1.5 - place(take, "pelvis")[:, 2].mean()),
        ("bounce", lambda take: np.ptp(place(take, "chest")[:, 2])),
        ("spine", lambda take: np.ptp(bend_deg(take, "chest", above="pelvis"))),
        ("head", lambda take: np.ptp(bend_deg(take, "neck_2", above="root"))),
        ("tail", lambda take: np.ptp(bend_deg(take, "tail_5", above="root"))),
    ],
)
def test_each_control_does_what_it_says(solve, control, measure):
    less, more = (measure(solve("horse", "trot", **{control: value})) for value in (0.5, 1.0))
    assert more > 1.3 * less


@pytest.mark.parametrize(("species", "gait"), EVERY_GAIT)
@pytest.mark.parametrize("pace", [0.6, 1.4])
def test_feet_reach_and_never_sink_away_from_the_natural_speed(solve, species, gait, pace):
    take = solve(species, gait, pace * solve(species, gait, samples=2).stride.speed_m_s)
    for leg in take.rig.map.legs:
        height = lift_m(take, leg)
        assert take.miss_m[leg].max() < 1e-4
        assert height.min() > -1e-3
        assert height[clock(take, leg).planted].max() < 1e-3


def test_a_sprint_is_not_a_fast_jog(solve):
    jog, sprint = (solve("human", "run", speed) for speed in (3.5, 7))
    for bone, more_deg in (("shin.L", 25), ("upper_arm.L", 40)):
        assert np.ptp(bend_deg(sprint, bone)) > np.ptp(bend_deg(jog, bone)) + more_deg
