from contextlib import contextmanager

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.actions import fcurves
from footfall.scene.ownership import gait_player


@pytest.fixture
def horse(extension, scene):
    scene.frame_end = 30
    return api.add_character("horse")


@pytest.fixture(scope="session")
def keys():
    """Every key of the character's gait, as (frame, value)."""

    def read(armature):
        points = [np.empty((0, 2), np.float32)]
        for curve in fcurves(gait_player(armature).action):
            points.append(np.empty((len(curve.keyframe_points), 2), np.float32))
            curve.keyframe_points.foreach_get("co", points[-1].ravel())
        return np.concatenate(points)

    return read


@pytest.fixture
def slope(scene):
    """A ground that rises one in ten ahead of a character at the origin."""
    mesh = bpy.data.meshes.new("Slope")
    corners = [(x, y, -y / 10) for x, y in ((-60, -60), (60, -60), (60, 60), (-60, 60))]
    mesh.from_pydata(corners, [], [(0, 1, 2, 3)])
    ground = bpy.data.objects.new("Slope", mesh)
    scene.collection.objects.link(ground)
    return ground


@pytest.fixture(scope="session")
def editor():
    """Run operators as if the mouse were over an animation editor."""

    @contextmanager
    def over(kind="GRAPH_EDITOR"):
        window = bpy.context.window_manager.windows[0]
        area = window.screen.areas[0]
        area.type = kind
        area.spaces.active.dopesheet.show_only_selected = False
        region = next(region for region in area.regions if region.type == "WINDOW")
        with bpy.context.temp_override(window=window, area=area, region=region):
            yield

    return over


@pytest.fixture
def link(tmp_path):
    """Write an object to a library, and link it from there into an empty file."""

    def linked_copy(obj):
        library, name = str(tmp_path / "library.blend"), obj.name
        bpy.data.libraries.write(library, {obj})
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        with bpy.data.libraries.load(library, link=True) as (_, linked):
            linked.objects = [name]
        bpy.context.collection.objects.link(linked.objects[0])
        return linked.objects[0]

    return linked_copy
