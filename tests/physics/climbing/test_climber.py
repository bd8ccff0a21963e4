"""The simulated body, and that only contact keeps it on the wall."""

import mujoco
import numpy as np
import pytest

from footfall.physics.climbing.ascent import ascend
from footfall.physics.climbing.control.climber import Climber, Mishap, Moment
from footfall.physics.climbing.control.move import Move
from footfall.physics.climbing.control.poser import Poser
from footfall.physics.climbing.control.purchase import FEET, HANDS
from footfall.physics.climbing.model import ROOT, TICK_S
from footfall.physics.climbing.planning.ratio import need, ratio
from footfall.physics.climbing.setting import set_route
from footfall.progress import finish

UP = np.array([0, 0, 1.0])


@pytest.fixture(scope="module")
def ascent(physique):
    return finish(ascend(physique, set_route(3, 0.1, 0, 3).wall, 0))


def test_the_body_has_83_freedoms_and_nothing_holds_its_root(ascent):
    model = ascent.climber.model
    in_hand = [
        sum(
            model.joint(j).name.startswith("finger") and model.joint(j).name.endswith(side)
            for j in range(model.njnt)
        )
        for side in "LR"
    ]
    assert (model.nv, in_hand, model.neq, model.ntendon, model.nmocap) == (83, [21, 21], 0, 0, 0)
    assert model.body_mass.sum() == pytest.approx(70)
    assert model.actuator_trnid[:, 0].tolist() == list(range(ROOT, 83))
    assert model.actuator_forcelimited.all() and model.jnt_limited[ROOT:].all()
    on_root = model.jnt_stiffness, model.dof_damping, model.dof_frictionloss, model.dof_armature
    assert not np.any([values[:ROOT] for values in on_root])


def test_the_kept_moves_are_one_unbroken_simulation(ascent):
    """Played again from the floor with no saved state, the climb is the same."""
    assert ascent.shortfall is None
    climber, moment = Climber(ascent.physique, ascent.approach.wall), ascent.steps[0].moment
    data, resume = climber.data, climber.resume
    resume(moment)
    climber.resume = lambda _: mujoco.mj_forward(climber.model, data)
    for step in ascent.steps[1:]:
        positions, moment = climber.attempt(moment, step.move)
        np.testing.assert_array_equal(positions, step.positions)
        assert not data.qfrc_applied.any() and not data.xfrc_applied.any()
    assert np.abs(np.diff(ascent.positions[:, :3], axis=0)).max() < 1.5 * TICK_S
    beyond = np.abs(ascent.positions[:, ROOT:] - climber.model.jnt_range[ROOT:].mean(axis=1))
    assert (beyond - np.diff(climber.model.jnt_range[ROOT:])[:, 0] / 2).max() < 0.06


@pytest.mark.parametrize("has_fingers", [True, False])
def test_with_no_torque_in_the_fingers_it_falls(ascent, has_fingers):
    climber, moment = Climber(ascent.physique, ascent.approach.wall), ascent.steps[-1].moment
    for fingers in climber.fingers.values() if not has_fingers else ():
        climber.model.actuator_gainprm[fingers.motors] = 0
        climber.model.actuator_biasprm[fingers.motors] = 0
    after = climber.attempt(moment, Move(None, None, *3 * [moment.pose], 1, 1)).after
    mujoco.mj_step(
        climber.model, climber.data, round(2 / climber.model.opt.timestep) * (not has_fingers)
    )
    dropped_m = moment.pose[2] - climber.data.qpos[2]
    assert isinstance(after, Moment if has_fingers else Mishap)
    assert dropped_m < 0.03 if has_fingers else dropped_m > 1


def posed(poser, **degrees):
    pose = np.zeros(poser.model.nv)
    for joint, angle in degrees.items():
        pose[poser.joints[f"{joint}.L"]] = np.radians(angle)
    poser.place(pose)


def test_a_low_hand_has_a_poor_ratio_and_a_straight_leg_is_spent(physique):
    poser, at = Poser(physique, set_route(3, 0, 0, 0).wall), np.zeros(3)
    posed(poser, arm_raise=70, elbow=10)
    overhead = ratio(poser, HANDS[0], at, UP), need(poser, HANDS[0], at, UP)
    posed(poser, arm_raise=-45, elbow=50)
    assert ratio(poser, HANDS[0], at, UP) < overhead[0] / 2
    assert need(poser, HANDS[0], at, UP) > 1 > overhead[1]
    spent = need(poser, FEET[0], at, UP)
    posed(poser, hip_flex=50, knee=80)
    assert spent > 1 > 2 * need(poser, FEET[0], at, UP)
