"""Check Motion's report is shown for as long as it is true, and no longer."""

from __future__ import annotations

import bpy
import pytest

from footfall import api
from footfall.operators.check import last_check
from footfall.scene.actions import fcurves


@pytest.fixture
def human(extension: None) -> bpy.types.Object:
    armature = api.add_character("human")
    api.generate_gait(armature, "walk", frames=(1, 30))
    assert last_check(armature) is None
    assert bpy.ops.footfall.check_motion() == {"FINISHED"}
    return armature


def is_current(armature: bpy.types.Object) -> bool:
    bpy.context.view_layer.update()
    return last_check(armature).current


def test_the_report_outlives_what_does_not_move_the_rig(human: bpy.types.Object) -> None:
    bpy.context.scene.frame_set(17)
    human.footfall.crouch = 0.5
    human.name = "Renamed"
    next(fcurves(human.animation_data.action)).keyframe_points[0].select_control_point ^= True
    human.update_tag()
    assert is_current(human)
    assert last_check(human).report == api.check_motion(human)


def test_every_edit_that_moves_the_rig_outdates_it(human: bpy.types.Object) -> None:
    curve = next(fcurves(human.animation_data.action))
    for owner, name, value in (
        (curve.keyframe_points[0], "co", (1, 0.25)),
        (curve.keyframe_points[0], "interpolation", "CONSTANT"),
        (curve, "mute", True),
        (human.animation_data, "action_influence", 0.5),
        (human, "scale", (2, 2, 2)),
        (bpy.context.scene.render, "fps", 30),
    ):
        before = getattr(owner, name)
        before = before[:] if isinstance(value, tuple) else before
        setattr(owner, name, value)
        assert not is_current(human), name
        setattr(owner, name, before)
        assert is_current(human), name
    api.generate_gait(human, "run", frames=(1, 30))
    assert not is_current(human)


def test_frames_and_ground_reach_the_api(human: bpy.types.Object) -> None:
    bpy.ops.mesh.primitive_plane_add(size=50, location=(0, 0, 0.05))
    bpy.context.view_layer.objects.active = human
    bpy.ops.footfall.check_motion(ground="Plane", frames=(3, 20))
    report = last_check(human).report
    assert report.frames == (3, 20)
    assert report.sink_m == pytest.approx(0.05, abs=0.005)
    with pytest.raises(RuntimeError, match="no object or collection called 'Moon'"):
        bpy.ops.footfall.check_motion(ground="Moon")
