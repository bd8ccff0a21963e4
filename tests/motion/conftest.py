from types import SimpleNamespace

import numpy as np
import pytest

from footfall.curves.keyed import Keyed
from footfall.motion.controls import Controls
from footfall.motion.direction import Direction
from footfall.motion.planning.plan import plan_performance
from footfall.motion.posing.perform import perform
from footfall.motion.posing.strain import strain_notices
from footfall.motion.stepping.score import compose, drive_for
from footfall.progress import finish


@pytest.fixture(scope="session")
def rigs():
    import bpy

    from footfall import api
    from footfall.scene.armature import read_armature

    bpy.ops.wm.read_factory_settings(use_empty=True)
    return {name: read_armature(api.add_character(name)).rig for name in ("lion", "horse", "human")}


def performed(rig, direction, times, alter=None):
    plan = plan_performance(rig, direction)
    drive = drive_for(plan)
    score = compose(plan, alter(drive) if alter else drive)
    clip, miss_m, brushes = finish(perform(score, times))
    notices = (*plan.notices, *score.notices, *brushes, *strain_notices(score, clip, miss_m))
    return SimpleNamespace(
        rig=rig, plan=plan, score=score, clip=clip, miss_m=miss_m, notices=notices
    )


@pytest.fixture(scope="session")
def direct(rigs):
    """Run the solver on a direction, at 60 frames a second."""

    def run(species, seconds, **fields):
        times = np.arange(round(60 * seconds) + 1) / 60
        return performed(rigs[species], Direction(0, 60, seconds, **fields), times)

    return run


@pytest.fixture(scope="session")
def solve(rigs):
    """Run a steady gait for some strides; `alter` may change the oscillators' drive first."""

    def run(species, gait, speed=None, *, strides=1, samples=200, alter=None, **values):
        keys = None if speed is None else Keyed.constant(speed)
        asked = {"gaits": ((0, gait),), "speed_m_s": keys, "controls": Controls(**values)}
        plan = plan_performance(rigs[species], Direction(0, 60, 0, **asked))
        period, speed = plan.pacing.period_s[99], plan.course.effort_m_s[99]
        times = np.arange(strides * samples) / samples * period
        take = performed(rigs[species], Direction(0, 60, times[-1], **asked), times, alter)
        take.stride = SimpleNamespace(
            gait=plan.schedule.patterns[0].gait,
            style=plan.looks.looks[0].style,
            touchdowns=plan.schedule.lags[0],
            speed_m_s=speed,
            period_s=period,
            length_m=speed * period,
            duty=plan.pacing.duty[99],
        )
        return take

    return run
