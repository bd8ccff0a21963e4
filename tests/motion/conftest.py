from types import SimpleNamespace

import numpy as np
import pytest

from footfall.motion.controls import Controls
from footfall.motion.drive import steady_drive
from footfall.motion.perform import perform
from footfall.motion.score import compose
from footfall.motion.stride import plan_stride


@pytest.fixture(scope="session")
def rigs():
    import bpy

    from footfall import api
    from footfall.scene.armature import read_armature

    bpy.ops.wm.read_factory_settings(use_empty=True)
    return {name: read_armature(api.add_character(name)).rig for name in ("lion", "horse", "human")}


@pytest.fixture(scope="session")
def solve(rigs):
    """Run the solver for some strides; `alter` may change the oscillators' drive first."""
    from footfall.progress import finish

    def run(species, gait, speed=None, *, strides=1, samples=200, alter=None, **values):
        rig, controls = rigs[species], Controls(**values)
        stride = plan_stride(rig, gait, speed, None, controls)
        times = np.arange(strides * samples) / samples * stride.period_s
        drive = steady_drive(stride, controls, times[-1])
        score = compose(rig, stride, controls, alter(drive, stride) if alter else drive)
        clip, miss_m = finish(perform(score, times))
        return SimpleNamespace(rig=rig, stride=stride, score=score, clip=clip, miss_m=miss_m)

    return run
