"""Honest input that is easy to misread."""

import bpy
import numpy as np
import pytest

from footfall import api

FLOOR = (-5, 5, -40, 5, -1, 0)


def boxes(*extents):
    """A collection of boxes, each from x to x, y to y and z to z."""
    ground = bpy.data.collections.new("Ground")
    for extent in extents:
        low, high = np.reshape(extent, (3, 2)).T
        bpy.ops.mesh.primitive_cube_add(size=1, location=(low + high) / 2, scale=high - low)
        ground.objects.link(bpy.context.object)
    return ground


def add_plane(ground, **placing):
    bpy.ops.mesh.primitive_plane_add(**placing)
    ground.objects.link(bpy.context.object)


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize("options", [{"start": "standing"}, {"path": [(0, 0), (0, -20)]}])
def test_a_named_gait_is_kept_at_a_speed_too_slow_for_it(horse, options):
    result = api.generate_gait(horse, "canter", speed=3, frames=(1, 200), **options)
    assert (result.gait, codes(result)) == ("canter", ["speed_out_of_range"])


def test_a_small_overshoot_of_an_animated_guide_does_not_turn_the_body(scene, evaluated):
    human, guide = api.add_character("human"), bpy.data.objects.new("Guide", None)
    scene.collection.objects.link(guide)
    for frame, guide.location.y in {1: 0, 90: -4, 105: -3.95, 130: -3.95}.items():
        guide.keyframe_insert("location", frame=frame)
    assert not api.generate_gait(human, path=guide, frames=(1, 130)).warnings
    roots = evaluated(human, range(1, 131, 10))[:, 0, :3, :3]
    assert np.allclose(roots, roots[0], atol=0.01)


def test_stairs_with_no_risers_are_climbed(scene, evaluated):
    lion = api.add_character("lion")
    treads = [
        (-2, 2, -1.3 - 0.3 * i, -1 - 0.3 * i, 0.17 * i + 0.13, 0.17 * i + 0.17) for i in range(9)
    ]
    ground = boxes(FLOOR, *treads, (-2, 2, -9, -3.7, 1.66, 1.7))
    result = api.generate_gait(lion, speed=0.7, ground=ground, frames=(1, 190))
    assert not {"cliff", "no_ground", "out_of_reach"} & set(codes(result))
    assert evaluated(lion, [190])[0, 0, 2, 3] == pytest.approx(1.7, abs=0.01)


def test_it_starts_on_top_of_a_thick_ground_but_under_a_low_roof(scene, evaluated):
    human = api.add_character("human")
    api.generate_gait(human, ground=boxes((-5, 5, -9, 5, -1, 2)), frames=(1, 9))
    assert evaluated(human, [1])[0, 0, 2, 3] == pytest.approx(2, abs=0.01)

    add_plane(ground := boxes(FLOOR), size=1, location=(0, 0, 1.5))
    assert codes(api.generate_gait(human, ground=ground, frames=(1, 9))) == ["low_ceiling"]
    assert evaluated(human, [1])[0, 0, 2, 3] == pytest.approx(0, abs=0.01)


def test_a_fence_with_no_thickness_is_reported_or_jumped(horse, evaluated):
    add_plane(ground := boxes(FLOOR), size=2.4, location=(0, -8, 0), rotation=(np.pi / 2, 0, 0))
    options = {"speed": 6, "ground": ground, "frames": (1, 60)}
    assert "cliff" in codes(api.generate_gait(horse, **options))
    assert not api.generate_gait(horse, jumps=[(0, -8)], **options).warnings
    assert evaluated(horse, [33])[0, 1:, 2, 3].min() > 1.2


def test_a_retake_to_the_end_goes_on_from_its_seam_and_stops_on_the_mark(horse, evaluated):
    path = [(0, 0), (0, -20)]
    api.generate_gait(horse, "walk", speed=1.5, path=path, frames=(1, 260))
    assert not api.generate_gait(
        horse, "trot", speed=3.5, path=path, only_frames=(130, 260)
    ).warnings
    y = evaluated(horse, [160, 172, 260])[:, 0, 1, 3]
    assert 2 * (y[0] - y[1]) == pytest.approx(3.5, rel=0.1)
    assert y[2] == pytest.approx(-20, abs=0.01)


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ({}, {"path": [(0, 0), (4, -9), (0, -30)]}, "At frame 40 the guide is .* too far to join"),
        ({"jumps": [42]}, {}, "within the jump of frames"),
        ({}, {"jumps": [72]}, "jump"),
    ],
)
def test_a_retake_that_cannot_join_is_refused(horse, before, after, message):
    api.generate_gait(horse, "canter", frames=(1, 120), **before)
    with pytest.raises(api.FootfallError, match=message):
        api.generate_gait(horse, "canter", only_frames=(40, 90), **after)
