import bpy
import pytest

from footfall import api


@pytest.fixture(autouse=True)
def profile(tmp_path, monkeypatch):
    """Learned grasps go to a scratch folder."""
    folder = tmp_path / "profile"
    folder.mkdir()
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(folder))
    return folder


@pytest.fixture
def human(scene):
    return api.add_character("human")


@pytest.fixture
def blocks(scene):
    """A collection of box holds, at these places across and up a wall that is not there."""

    def add(*places):
        holds = bpy.data.collections.new("Mine")
        scene.collection.children.link(holds)
        for number, (x, z) in enumerate(places):
            bpy.ops.mesh.primitive_cube_add(size=1, location=(x, -0.42, z), scale=(0.24, 0.04, 0.1))
            block = bpy.context.object
            block.name = f"Block {number}"
            block.users_collection[0].objects.unlink(block)
            holds.objects.link(block)
        return holds

    return add
