import pytest


@pytest.fixture(scope="session")
def physique():
    """The built-in human's."""
    import bpy

    from footfall import api
    from footfall.physics.climbing.body.physique import physique_of
    from footfall.scene.armature import read_armature
    from footfall.scene.collars import with_collars
    from footfall.scene.hands import read_hands

    bpy.ops.wm.read_factory_settings(use_empty=True)
    human = api.add_character("human")
    mapped, collars_m = with_collars(human, read_armature(human))
    return physique_of(mapped.rig, read_hands(human, mapped), collars_m)
