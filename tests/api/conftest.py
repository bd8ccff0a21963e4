import numpy as np
import pytest

from footfall import api


@pytest.fixture
def horse(scene):
    return api.add_character("horse")


@pytest.fixture(scope="session")
def evaluated():
    """Every bone's world matrix (frames, bones, 4, 4), as Blender evaluates it."""
    import bpy

    def read(armature, frames):
        poses = []
        for frame in frames:
            bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
            poses.append([np.array(armature.matrix_world @ b.matrix) for b in armature.pose.bones])
        return np.array(poses)

    return read


@pytest.fixture(scope="session")
def reopen():
    import bpy

    def save_and_open(path):
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
        bpy.ops.wm.open_mainfile(filepath=str(path))
        return next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")

    return save_and_open


@pytest.fixture(scope="session")
def twin():
    """The curve for the same channel in the action that the object now plays."""
    from footfall.scene.actions import fcurves

    def find(obj, curve):
        own = fcurves(obj.animation_data.action, obj.animation_data.action_slot)
        channel = curve.data_path, curve.array_index
        return next(c for c in own if (c.data_path, c.array_index) == channel)

    return find


@pytest.fixture(scope="session")
def quarters():
    """A curve's values on every quarter frame from `first` to `last`."""
    return lambda curve, first, last: np.array(
        [curve.evaluate(frame) for frame in np.arange(first, last + 0.01, 0.25)]
    )
