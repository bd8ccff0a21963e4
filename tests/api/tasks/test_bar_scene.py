"""The chapter's example, judged on the meshes that Blender evaluates."""

import bpy
import numpy as np
import pytest

from footfall import api

PLAN = ("stand up", "walk to BAR", "pick up GLASS", "walk to TABLE", "put GLASS on TABLE")


@pytest.fixture(params=["built-in", "m2m_human_ue"])
def actor(request, bar):
    if request.param == "built-in":
        return api.add_character("human")
    return request.getfixturevalue("sample_rig")(request.param)


def test_one_command_becomes_a_performance(actor, scene, watch, span):
    glass = bpy.data.objects["GLASS"]
    start = watch.vertices(glass)
    result = api.run_tasks(actor, "put GLASS on TABLE")
    assert result.steps == PLAN
    assert [step.implied for step in result.steps] == [True] * 4 + [False]
    assert not result.warnings
    markers = sorted((marker.frame, marker.name) for marker in scene.timeline_markers)
    assert markers == [(step.first_frame, step) for step in result.steps]

    track = watch.track("GLASS", result.frames, 0.5)
    assert np.abs(track[: 2 * span(result, "pick")[0]] - start).max() < 1e-5
    assert np.linalg.norm(np.diff(track, axis=0), axis=-1).max() * 48 < 2.2  # m/s
    assert np.linalg.norm(np.diff(track, 2, axis=0), axis=-1).max() * 48**2 < 15  # m/s²
    table = watch.vertices(bpy.data.objects["TABLE"])
    assert track[-1, :, 2].min() == pytest.approx(table[:, 2].max(), abs=0.002)
    assert (track[-1, :, :2] > table[:, :2].min(0)).all()
    assert (track[-1, :, :2] < table[:, :2].max(0)).all()
    assert np.ptp(track[-1, :, 2]) == pytest.approx(np.ptp(start[:, 2]), abs=1e-3)

    # Flesh gives a little on a seat, and under a grip.
    allowed = {"CHAIR": 0.015, "GLASS": 0.003, "BAR": 0, "TABLE": 0, "BOTTLE": 0}
    for frame in watch.each(result.frames, 2):
        skin, held = watch.skin(actor), watch.vertices(glass)
        for name, most in allowed.items():
            solid = watch.solid(name, filled=name == "GLASS")
            assert solid.depth(skin) <= most, (frame, name)
            assert name == "GLASS" or solid.depth(held) < 1e-3, (frame, name)

    for _ in watch.each((span(result, "pick")[1], span(result, "put")[0]), 20):
        skin, solid = watch.skin(actor), watch.solid("GLASS")
        near = skin[np.linalg.norm(skin - solid.points.mean(axis=0), axis=1) < 0.08]
        touching = np.array([p for p in near if solid.gap(p[None]) < 0.004]) - solid.points.mean(0)
        angles = np.sort(np.arctan2(touching[:, 1], touching[:, 0]))
        # No gap of half a turn, through which it could fall out.
        assert np.diff(np.r_[angles, angles[0] + 2 * np.pi]).max() < np.pi


def test_nothing_pops_and_the_feet_stay_put(actor, scene, soles, evaluated):
    first, last = api.run_tasks(actor, "put GLASS on TABLE").frames
    legs = {bone for bones in api.map_rig(actor).legs.values() for bone in bones}
    above = [
        not {b.name for b in (bone, *bone.parent_recursive)} & legs for bone in actor.pose.bones
    ]
    heads = evaluated(actor, range(first, last + 1))[..., :3, 3][:, above]
    # A jump of 5 cm between two frames would read 29.
    assert np.linalg.norm(np.diff(heads, 2, axis=0), axis=-1).max() * 24**2 < 25
    measured = soles.measure(actor, 2, frames=(first, last))
    assert measured.slide <= 0.5
    assert measured.sink <= 0.5


def test_it_is_the_same_again_and_at_any_frame_rate(bar, human, scene, watch):
    first = api.run_tasks(human, "put GLASS on TABLE")
    track, actions = watch.track("GLASS", first.frames, 12), len(bpy.data.actions)
    again = api.run_tasks(human, "put GLASS on TABLE")
    assert again.action == first.action and len(bpy.data.actions) == actions
    assert len(scene.timeline_markers) == len(PLAN)
    assert watch.track("GLASS", first.frames, 12) == pytest.approx(track, abs=1e-5)

    scene.render.fps = 60
    api.run_tasks(human, "put GLASS on TABLE", first_frame=1001)
    faster = watch.track("GLASS", (1001, 1001 + 30 * (len(track) - 1)), 30)
    assert faster == pytest.approx(track, abs=0.005)


def test_a_gait_written_over_the_tasks_puts_the_glass_back(bar, human, scene, watch):
    glass = bpy.data.objects["GLASS"]
    start = watch.vertices(glass)
    scene.frame_set(api.run_tasks(human, 'put GLASS on TABLE\nsay "Bump"').frames[1])
    api.generate_gait(human, "walk", frames=(1, 10))
    assert watch.track("GLASS", (200, 200))[0] == pytest.approx(start, abs=1e-5)
    assert not scene.timeline_markers
    assert [action.name for action in bpy.data.actions] == ["Human Walk"]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_turned_scaled_parented_cup_never_jumps_and_is_exported(
    suffix, human, prop, scene, watch, tmp_path
):
    shelf = prop("Shelf", "table", (0.2, -1.2), 25)
    prop("Desk", "table", (1.9, -1.0), 90)
    cup = prop("Cup", "glass", (0.25, -0.98, 0.75), 40, size=(0.14, 0.14, 0.1))
    cup.scale, cup.rotation_mode = (0.5, 0.5, 1.2), "ZXY"
    bpy.context.view_layer.update()
    cup.parent, cup.matrix_parent_inverse = shelf, shelf.matrix_world.inverted()
    start = watch.vertices(cup)

    result = api.run_tasks(human, "put the cup on the desk")
    track = watch.track("Cup", result.frames)
    assert track[0] == pytest.approx(start, abs=1e-5)
    assert np.linalg.norm(np.diff(track, 2, axis=0), axis=-1).max() * 24**2 < 15
    assert track[-1, :, 2].min() == pytest.approx(0.75, abs=0.002)
    assert track[-1, :, 0].min() > 1.5
    assert cup.parent == shelf and tuple(cup.scale) == pytest.approx((0.5, 0.5, 1.2))

    path = str(tmp_path / f"cup{suffix}")
    api.export_clip(human, path)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (bpy.ops.import_scene.gltf if suffix == ".glb" else bpy.ops.import_scene.fbx)(filepath=path)
    first = bpy.data.objects["Cup"].animation_data.action.frame_range[0]
    back = watch.track("Cup", (first, first + len(track) - 1))
    for corner in (np.min, np.max):
        assert corner(back, axis=1) == pytest.approx(corner(track, axis=1), abs=1e-3)
