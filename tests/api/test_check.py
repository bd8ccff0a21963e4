"""Check Motion finds faults that are put into a clean gait, at their size and their frame."""

import bpy
import pytest

from footfall import api
from footfall.api.check import check_motion_steps
from footfall.scene.actions import fcurves


def curve(armature, bone, channel, index):
    wanted = (f'pose.bones["{bone}"].{channel}', index)
    return next(
        c for c in fcurves(armature.animation_data.action) if (c.data_path, c.array_index) == wanted
    )


def remap(fcurve, change):
    for key in fcurve.keyframe_points:
        for point in (key.co, key.handle_left, key.handle_right):
            point.y = change(point.y)


def codes(report):
    return {problem.code for problem in report.problems}


@pytest.fixture
def walker(horse):
    api.generate_gait(horse, "walk", speed=1.5, frames=(1, 80))
    return horse


@pytest.mark.parametrize("species", ["lion", "horse", "human"])
@pytest.mark.parametrize(
    ("speed", "options"),
    [
        (0.3, {"in_place": True}),
        (1.3, {}),
        (3.5, {"loop": True}),
        (5.5, {"loop": True, "in_place": True}),
        (8, {}),
        (8, {"in_place": True}),
    ],
)
def test_a_generated_gait_is_clean_at_24_fps(scene, species, speed, options):
    armature = api.add_character(species)
    result = api.generate_gait(armature, speed=speed, frames=(1, 100), **options)
    report = api.check_motion(armature)
    assert not report.problems
    assert (report.speed_m_s, report.stride_s) == pytest.approx((speed, result.stride_s), rel=0.03)


def test_slide_is_found(walker):
    remap(curve(walker, "root", "location", 1), lambda y: 1.1 * y)
    report = api.check_motion(walker)
    assert codes(report) == {"slide"}
    assert report.slide_m == pytest.approx(
        0.1 * 1.5 * report.stride_s * report.duty["LH"], rel=0.15
    )


def test_slide_agrees_with_an_outside_measure(scene, horse, soles):
    scene.render.fps = 60
    api.generate_gait(horse, "trot", frames=(1, 120))
    remap(curve(horse, "root", "location", 1), lambda y: 0.8 * y)
    outside = soles.measure(horse, 4, frames=(1, 120))
    assert api.check_motion(horse).slide_m == pytest.approx(
        outside.slide / 100 * outside.height_m, rel=0.15
    )


def test_sinking_and_hovering_are_found(walker):
    height = curve(walker, "root", "location", 2)
    remap(height, lambda z: z - 0.05)
    report = api.check_motion(walker)
    assert "sink" in codes(report)
    assert report.sink_m == pytest.approx(0.05, abs=1e-3)
    remap(height, lambda z: z + 0.1)
    assert codes(api.check_motion(walker)) == {"no_contact"}


def test_an_uneven_in_place_cycle_slides_on_the_moving_floor(horse):
    api.generate_gait(horse, "walk", frames=(1, 80), in_place=True)
    remap(curve(horse, "thigh.L", "rotation_quaternion", 1), lambda x: 0.6 * x)
    slides = [p.message for p in api.check_motion(horse).problems if p.code == "slide"]
    assert len(slides) == 1
    assert "LH" in slides[0]


def test_a_pop_is_found_at_its_frame(walker):
    curve(walker, "neck_2", "rotation_quaternion", 1).keyframe_points[39].co.y += 0.15
    (problem,) = api.check_motion(walker).problems
    assert (problem.code, problem.frame) == ("pop", 40)
    assert "neck_2" in problem.message


def test_a_pop_in_a_short_loop_is_found(horse):
    api.generate_gait(horse, "trot", loop=True)
    curve(horse, "neck_2", "rotation_quaternion", 1).keyframe_points[7].co.y += 0.15
    assert codes(api.check_motion(horse)) == {"pop"}


def test_an_open_loop_is_found(horse):
    api.generate_gait(horse, "walk", loop=True)
    curve(horse, "head", "rotation_quaternion", 1).keyframe_points[0].co.y += 0.03
    report = api.check_motion(horse)
    assert codes(report) == {"loop_seam"}
    assert report.loop_seam_deg == pytest.approx(3.4, abs=0.2)


def test_travel_keyed_on_the_object_counts(horse):
    api.generate_gait(horse, "walk", speed=1.5, frames=(1, 49), in_place=True)
    horse.driver_add("location", 1).driver.expression = "-1.5 * frame / 24"
    report = api.check_motion(horse)
    assert not report.problems
    assert report.speed_m_s == pytest.approx(1.5, rel=0.02)


def test_a_ground_mesh_is_used(walker):
    bpy.ops.mesh.primitive_plane_add(size=40, location=(0, 0, 0.04))
    ground = bpy.context.object
    assert api.check_motion(walker, ground=ground, frames=(1, 30)).sink_m == pytest.approx(
        0.04, abs=1e-3
    )
    ground.scale = [0.01] * 3
    with pytest.raises(api.FootfallError, match="leaves the ground 'Plane'"):
        api.check_motion(walker, ground=ground, frames=(1, 30))


def test_the_scene_returns_to_its_frame_even_when_cancelled(scene, walker):
    scene.frame_set(7)
    api.check_motion(walker)
    work = check_motion_steps(walker)
    next(work), next(work)
    work.close()
    assert scene.frame_current == 7


def test_what_cannot_be_checked_says_why(horse):
    with pytest.raises(api.FootfallError, match="no action"):
        api.check_motion(horse)
    api.generate_gait(horse, frames=(1, 9))
    with pytest.raises(api.FootfallError, match="two frames or more"):
        api.check_motion(horse, frames=(3, 3))
    with pytest.raises(api.FootfallError, match="ground must be"):
        api.check_motion(horse, ground="Plane")
    horse.hide_viewport = horse.children[0].hide_viewport = True
    with pytest.raises(api.FootfallError, match="disabled"):
        api.check_motion(horse)


def test_the_result_does_not_depend_on_the_playhead(scene, walker):
    for frame, height in ((1, 0), (80, 0), (90, 1)):
        walker.location.z = height
        walker.keyframe_insert("location", frame=frame)
    scene.frame_set(90)
    assert not api.check_motion(walker, frames=(1, 70)).problems


def test_a_pose_that_is_not_keyed_yet_is_kept(scene, walker):
    scene.frame_set(3)
    walker.pose.bones["head"].rotation_quaternion = (0, 1, 0, 0)
    api.check_motion(walker, frames=(1, 5))
    assert walker.pose.bones["head"].rotation_quaternion[:] == (0, 1, 0, 0)


def test_a_travelling_loop_that_snaps_back_in_the_nla_is_found(horse):
    action, animation = api.generate_gait(horse, "trot", loop=True).action, horse.animation_data
    animation.nla_tracks.new().strips.new("Trot", 1, action).repeat = 4
    animation.action = None
    horse.pose.bones["head"].keyframe_insert("scale", frame=10)
    report = api.check_motion(horse)
    assert report.frames == (1, 69)
    assert "jump" in codes(report)


def test_a_leg_pop_in_a_short_clip_is_found(horse):
    api.generate_gait(horse, "walk", frames=(1, 30))
    curve(horse, "fore_cannon.L", "rotation_quaternion", 1).keyframe_points[24].co.y -= 0.35
    assert ("pop", 25) in [(p.code, p.frame) for p in api.check_motion(horse).problems]


def test_a_scaled_root_is_no_fault(walker):
    for axis in range(3):
        remap(curve(walker, "root", "scale", axis), lambda _: 0.5)
    remap(curve(walker, "root", "location", 1), lambda y: y / 2)
    report = api.check_motion(walker)
    assert not report.problems
    assert report.speed_m_s == pytest.approx(0.75, rel=0.02)


def test_floating_is_found_but_a_short_range_is_not_taken_for_it(walker):
    assert not api.check_motion(walker, frames=(19, 24)).problems
    height = curve(walker, "root", "location", 2)
    for frame, z in ((10, 0), (25, 0.3), (80, 0.3)):
        height.keyframe_points.insert(frame, z)
    assert "No foot touches" in api.check_motion(walker).problems[0].message


def test_a_character_is_not_its_own_ground(scene, walker):
    bpy.ops.mesh.primitive_plane_add(size=40)
    assert not api.check_motion(walker, ground=scene.collection, frames=(1, 30)).problems


def test_a_stand_does_not_count_as_a_stride(horse):
    speeds = {30: 0, 60: 3.5, 170: 3.5, 200: 0}
    trot = api.generate_gait(horse, speed=speeds, frames=(1, 260))
    report = api.check_motion(horse)
    assert report.stride_s == pytest.approx(trot.stride_s, rel=0.1)
    assert report.stride_m == pytest.approx(trot.stride_m, rel=0.2)


@pytest.mark.parametrize("speed", [1.8, 2.2])
def test_a_foot_that_has_just_lifted_on_a_frame_is_not_sliding(scene, speed):
    lion = api.add_character("lion")
    api.generate_gait(lion, "trot", speed=speed, frames=(1, 60))
    assert api.check_motion(lion).slide_m < 0.002
