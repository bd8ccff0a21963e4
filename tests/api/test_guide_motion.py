"""A directed character goes where and when it is told, in the pose that Blender evaluates."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.api.gait import generate_gait_steps
from footfall.scene import guide as guides
from footfall.scene.actions import fcurves
from footfall.scene.armature import read_armature

FPS = 24
BEND = [(2, 1), (2, -2), (4, -5), (4, -9)]


@pytest.fixture
def cast(scene):
    """A character whose skin Blender need not deform. Its soles are still measured from it."""

    def add(species="horse"):
        armature = api.add_character(species)
        armature.children[0].hide_viewport = True
        return armature

    return add


@pytest.fixture
def root(evaluated):
    """The root's world places (frames, 3), and its unwrapped turn since the first of them."""

    def read(armature, frames):
        bone = armature.pose.bones.find(read_armature(armature).rig.map.root)
        matrices = evaluated(armature, frames)[:, bone]
        across = matrices[:, 0, 0] + 1j * matrices[:, 1, 0]
        return matrices[:, :3, 3], np.unwrap(np.angle(across / across[0]))

    return read


def speeds(places):
    return np.linalg.norm(np.diff(places[:, :2], axis=0), axis=1) * FPS


def assert_planted(armature, ground=None, frames=None):
    """Within 0.5% of body height in slide and 1% in sink, with no pop or jump."""
    report = api.check_motion(armature, ground=ground, frames=frames)
    height_m = read_armature(armature).rig.height_m
    assert not report.problems
    assert report.slide_m < 0.005 * height_m
    assert report.sink_m < 0.01 * height_m
    return report


def drawn(curve):
    """Points close together along the curve, as Blender draws it."""
    curve.data.resolution_u = 200
    shown = curve.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([shown.matrix_world @ vertex.co for vertex in shown.to_mesh().vertices])
    return np.linspace(points[:-1], points[1:], 4).reshape(-1, 3)


def off_line(places, line):
    return np.linalg.norm(places[:, None, :2] - line[:, :2], axis=-1).min(axis=1).max()


def warned(result, *codes):
    """The frame of the first warning with one of these codes, which its message names."""
    warning = next((w for w in result.warnings if w.code in codes), None)
    assert warning, result.warnings
    assert f"frame {warning.frame:g}" in warning.message
    return warning.frame


def test_an_uneven_s_curve_is_travelled_evenly_from_a_stand_to_a_stand(cast, root, add_curve):
    horse = cast()
    curve = add_curve([(0, 0), (0.02, -0.3), (0.1, -0.8), (1.5, -4.5), (1.5, -4.9), (-1, -12)])
    speed = {1: 0, 10: 0, 30: 1.4, 130: 1.4, 150: 0}
    assert not api.generate_gait(horse, path=curve, speed=speed, frames=(1, 175)).warnings
    places, _ = root(horse, range(1, 176))
    assert speeds(places)[36:122] == pytest.approx(1.4, rel=0.03)
    assert speeds(places)[[0, 1, -2, -1]] == pytest.approx(0, abs=1e-3)
    assert speeds(places).sum() / FPS == pytest.approx(1.4 * 120 / FPS, rel=0.02)
    assert off_line(places, drawn(curve)) < 0.1
    assert_planted(horse)


def test_a_path_twice_as_long_takes_more_of_the_same_strides(cast, root, add_curve):
    horse, curve = cast(), add_curve([(0, 0), (0, -6)])

    def walk():
        result = api.generate_gait(horse, "walk", path=curve, speed=1.5, frames=(1, 240))
        keys = [[key.co[:] for key in c.keyframe_points] for c in fcurves(result.action)]
        return result, len(result.action.pose_markers), keys, root(horse, [240])[0][0, 1]

    short, steps, keys, end = walk()
    curve.scale.y = 2
    long, more_steps, _, further = walk()
    assert (end, further) == pytest.approx((-6, -12), abs=0.02)
    assert long.action == short.action
    assert long.stride_m == pytest.approx(short.stride_m, rel=0.01)
    assert more_steps - steps == pytest.approx(4 * 6 / long.stride_m, abs=3)
    curve.scale.y = 1
    assert walk()[1:3] == (steps, keys)


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_two_laps_of_a_circle_neither_flip_nor_spin(cast, root, mode):
    lion, last = cast("lion"), 1 + round(4 * math.pi * 2.5 / 3 * FPS)
    for bone in lion.pose.bones:
        bone.rotation_mode = mode
    bpy.ops.curve.primitive_bezier_circle_add(radius=2.5)
    result = api.generate_gait(lion, "trot", path=bpy.context.object, speed=3, frames=(1, last))
    for curve in fcurves(result.action):
        if "rotation" in curve.data_path:
            values = [key.co.y for key in curve.keyframe_points]
            assert np.abs(np.diff(values)).max() < 1, curve.data_path
    places, turn = root(lion, np.arange(1, last + 0.1, 0.5))
    assert np.linalg.norm(places[:, :2], axis=1) == pytest.approx(2.5, abs=0.05)
    assert np.diff(turn) == pytest.approx(-3 / 2.5 / FPS / 2, rel=0.1)
    assert_planted(lion, frames=(last // 2 - 30, last // 2 + 30))


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS", "POLY", "points"])
def test_each_kind_of_line_is_followed_to_its_end(cast, root, add_curve, kind):
    horse, curve = cast(), add_curve(BEND, "POLY" if kind == "points" else kind)
    path = BEND if kind == "points" else curve
    api.generate_gait(horse, path=path, start="standing", arrive=100, frames=(1, 125))
    places, _ = root(horse, range(1, 126))
    assert places[[0, 103, -1], :2] == pytest.approx(np.array(BEND)[[0, -1, -1]], abs=0.02)
    assert np.linalg.norm(places[85, :2] - BEND[-1]) > 0.05
    line = np.linspace(BEND[:-1], BEND[1:], 200).reshape(-1, 2)
    assert off_line(places, line if kind in ("POLY", "points") else drawn(curve)) < 0.1
    assert_planted(horse)


def test_an_animated_object_is_followed_in_its_own_time(cast, root, add_empty):
    human, frames = cast("human"), np.arange(1, 98)
    wanted = np.column_stack([frames / 20, np.sin(frames / 30), 0 * frames])
    api.generate_gait(human, path=add_empty(dict(enumerate(wanted, 1))), frames=(1, 97))
    assert root(human, frames)[0][:, :2] == pytest.approx(wanted[:, :2], abs=0.05)
    assert_planted(human)


def test_an_object_that_only_turns_is_a_turn_on_the_spot(cast, root, add_empty, keyed):
    horse, mark = cast(), add_empty()
    mark.location = 3, 2, 0
    keyed([0, 2], mark, index=2, frames=[10, 90])
    api.generate_gait(horse, path=mark, frames=(1, 110))
    places, turn = root(horse, range(1, 111, 3))
    assert places[:, :2] - (3, 2) == pytest.approx(0 * places[:, :2], abs=0.02)
    assert turn[-1] == pytest.approx(2, abs=0.02)
    assert all(len(stances) > 2 for stances in assert_planted(horse).contacts.values())


def test_a_speed_below_zero_backs_up(cast, root):
    horse = cast()
    guides.add_key(guide := guides.add_guide(horse), "speed", -0.6)
    api.generate_gait(horse, path=guide, frames=(1, 73))
    places, turn = root(horse, [1, 73])
    assert (places[1, 1] - places[0, 1], turn[1]) == pytest.approx((1.8, 0), abs=0.05)
    assert_planted(horse)


def test_guide_keys_give_what_the_same_arguments_do(cast, evaluated, keyed, reopen, tmp_path):
    horse, frames = cast(), range(1, 61, 7)
    guide = guides.add_guide(horse)
    options = {"speed": {1: 1.5, 50: 3.5}, "crouch": {10: 0, 40: 0.5}, "frames": (1, 60)}
    api.generate_gait(horse, {1: "walk", 20: "trot"}, path=guide, **options)
    told = evaluated(horse, frames)

    for frame, gait in ((1, "walk"), (20, "trot")):
        guides.add_key(guide, "gait", gait)
        guide.keyframe_insert(guides.data_path("gait"), frame=frame)
    for name in ("speed", "crouch"):
        guides.add_key(guide, name)
        at, values = zip(*options[name].items(), strict=True)
        keyed(values, guide, guides.data_path(name), frames=at, interpolation="LINEAR")
    horse = reopen(tmp_path / "shot.blend")
    guide = bpy.data.objects["Horse Guide"]
    api.generate_gait(horse, path=guide, frames=(1, 60))
    assert evaluated(horse, frames) == pytest.approx(told, abs=2e-3)

    result = api.generate_gait(horse, "pace", path=guide, speed=4, frames=(1, 60))
    assert (result.gait, result.speed_m_s) == ("pace", pytest.approx(4, rel=0.01))
    assert len(list(fcurves(guide.animation_data.action))) == 3


def test_units_frame_rate_and_the_rigs_place_change_nothing(
    scene, cast, evaluated, add_curve, add_terrain
):
    horse, curve = cast(), add_curve(BEND)
    ground = add_terrain(lambda x, y: 0.3 * np.sin(y / 2))
    shot = {"path": curve, "ground": ground, "gait": "walk"}
    api.generate_gait(horse, **shot, speed={1: 0.5, 25: 1.5}, frames=(1, 73))
    metres = evaluated(horse, range(1, 74, 12))[..., :3, 3]

    scene.unit_settings.scale_length, scene.render.fps = 0.01, 60
    horse.scale = curve.scale = ground.scale = [100] * 3
    horse.location, horse.rotation_euler.z = (700, -300, 40), 2
    api.generate_gait(horse, **shot, speed={1001: 0.5, 1061: 1.5}, frames=(1001, 1181))
    centimetres = evaluated(horse, range(1001, 1182, 30))[..., :3, 3]
    assert centimetres[:, 1:] / 100 == pytest.approx(metres[:, 1:], abs=0.01)


def test_in_place_keeps_all_but_the_travel_and_the_heading(cast, evaluated, root, add_terrain):
    horse, frames = cast(), range(1, 61, 6)
    shot = {"path": BEND, "ground": add_terrain(lambda x, y: -y / 8), "frames": (1, 60)}
    api.generate_gait(horse, **shot)
    heights = evaluated(horse, frames)[..., 2, 3]
    api.generate_gait(horse, **shot, in_place=True)
    assert evaluated(horse, frames)[..., 2, 3] == pytest.approx(heights, abs=1e-4)
    places, turn = root(horse, frames)
    assert np.abs(places[:, :2]).max() < 1e-4 > np.abs(turn).max()


def test_a_marker_makes_a_jump_over_its_place(cast, evaluated, root):
    lion = cast("lion")
    guide = guides.add_guide(lion, 40)
    guides.add_jump(guide, (0, -12, 0))[guides.HEIGHT_KEY] = 0.8
    shot = {"gait": "gallop", "speed": 7, "path": guide, "frames": (1, 80)}
    api.generate_gait(lion, **shot, jumps=[])
    level = evaluated(lion, range(1, 81))[:, 1:, 2, 3].mean(axis=1)
    api.generate_gait(lion, **shot)
    heights = evaluated(lion, range(1, 81))[:, 1:, 2, 3].mean(axis=1)
    assert heights.max() - level.mean() > 0.7
    assert root(lion, [1 + int(heights.argmax())])[0][0, 1] == pytest.approx(-12, abs=1)


def test_the_head_turns_to_its_target(cast, evaluated, add_empty):
    lion, target = cast("lion"), add_empty({1: (4, -4, 1), 40: (4, -4, 1), 60: (-4, -8, 1)})
    api.generate_gait(lion, "walk", look_at=target, frames=(1, 80))
    left, right = evaluated(lion, [25, 78])[:, lion.pose.bones.find("head"), 0, 1]
    assert left > 0.3 and right < -0.3


def test_a_linked_guide_and_ground_work_and_an_override_keeps_its_speed(
    scene, cast, add_curve, add_terrain, reopen, tmp_path
):
    curve, ground = add_curve(BEND, "NURBS"), add_terrain(lambda x, y: 1)
    guides.add_key(curve, "speed", 1.0)
    ground.hide_viewport = True
    bpy.data.libraries.write(library := str(tmp_path / "set.blend"), {curve, ground})
    bpy.data.batch_remove([curve, ground])
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Curve", "Terrain"]
    for obj in linked.objects:
        scene.collection.objects.link(obj)
    curve, ground = linked.objects
    with pytest.raises(api.FootfallError, match="Library Override"):
        guides.add_key(curve, "tail")
    result = api.generate_gait(cast(), path=curve, ground=ground, frames=(1, 20))
    assert result.speed_m_s == pytest.approx(1, rel=0.02)

    curve.override_create(remap_local_usages=True)["footfall_speed"] = 1.5
    horse = reopen(tmp_path / "shot.blend")
    result = api.generate_gait(horse, path=bpy.data.objects["Curve", None], frames=(1, 20))
    assert result.speed_m_s == pytest.approx(1.5, rel=0.02)


def test_a_range_takes_its_frames_from_the_action_and_is_not_cleaned(cast):
    horse = cast()
    api.generate_gait(horse, path=BEND, frames=(11, 80))
    result = api.generate_gait(horse, path=BEND, only_frames=(30, 60), clean_error_m=0.002)
    assert result.frames == (11, 80)
    assert [warning.code for warning in result.warnings] == ["not_cleaned"]


def test_a_paused_or_cancelled_reading_leaves_nothing_behind(cast, add_empty, inventory):
    horse, guide = cast(), add_empty({1: (0, 0, 0), 250: (0, -15, 0)})
    guide.constraints.new("LIMIT_LOCATION")
    before, work = inventory(), generate_gait_steps(horse, path=guide)
    assert 0 <= next(work) < 0.1
    assert inventory() == before  # Live Update lets the animator save here
    work.close()
    assert inventory() == before


def test_a_path_of_no_length_is_refused(cast, add_curve):
    horse = cast()
    for path in ([(1, 1), (1, 1)], [(0, 0, 0), (0, 0, 5)], add_curve([(2, 2)])):
        with pytest.raises(api.FootfallError, match="has no length"):
            api.generate_gait(horse, path=path)
    assert not bpy.data.actions


def test_a_guide_that_teleports_is_refused(cast, add_empty):
    guide = add_empty({1: (0, 0, 0), 30: (0, -2, 0), 31: (8, -2, 0), 60: (8, -4, 0)})
    with pytest.raises(api.FootfallError, match=r"teleports 8\.0 m at frame 31"):
        api.generate_gait(cast(), path=guide, frames=(1, 60))


def test_a_cusp_warns_and_the_feet_stay_planted(cast, root):
    horse = cast()
    result = api.generate_gait(horse, path=[(0, 0), (0, -3), (0.01, 3)], frames=(1, 150))
    assert root(horse, [warned(result, "cusp")])[0][0, 1] == pytest.approx(-3, abs=0.5)
    assert_planted(horse)


def test_too_tight_a_bend_warns_and_the_feet_stay_planted(cast, root):
    horse, path = cast(), [(0, 0), (0, -20), (1, -21), (30, -21)]
    result = api.generate_gait(horse, path=path, speed=10, frames=(1, 130))
    place = root(horse, [warned(result, "tight_bend")])[0][0]
    assert np.linalg.norm(place[:2] - (0.5, -20.5)) < 2
    assert_planted(horse)


@pytest.mark.parametrize("fault", ["hole", "edge", "drop", "wall"])
def test_a_hole_or_a_cliff_names_its_frame(cast, add_terrain, fault):
    horse, beyond = cast(), {"drop": -4, "wall": 4}.get(fault, np.nan)
    end = -9 if fault == "hole" else -99
    ground = add_terrain(
        lambda x, y: np.where((y < -6) & (y > end), beyond, 0), ys=np.linspace(-20, 5, 251)
    )
    result = api.generate_gait(horse, speed=1.5, ground=ground, frames=(1, 160))
    # The forefeet get there a little before the root, at frame 97.
    assert 70 < warned(result, "cliff" if fault in ("drop", "wall") else "no_ground") < 100


@pytest.mark.parametrize("seed", range(6))
def test_random_paths_speeds_and_ground_keep_the_feet_planted(cast, add_curve, add_terrain, seed):
    rng = np.random.default_rng(seed)
    species = ("lion", "horse", "human")[seed % 3]
    armature, bearings = cast(species), rng.uniform(0, 7) + rng.uniform(-0.7, 0.7, 5).cumsum()
    legs = rng.uniform(3, 7, (5, 1)) * np.column_stack([np.cos(bearings), np.sin(bearings)])
    curve = add_curve(np.vstack([(0, 0), legs.cumsum(axis=0)]), rng.choice(["BEZIER", "NURBS"]))
    waves, shifts = rng.uniform(-0.8, 0.8, (3, 2)), rng.uniform(0, 7, 3)
    rises = 0.1 / np.linalg.norm(waves, axis=1)
    axis = np.linspace(-30, 30, 121)
    ground = add_terrain(
        lambda x, y: np.sin(np.dstack([x, y]) @ waves.T + shifts) @ rises, axis, axis
    )
    fastest = 4 if species == "human" else 6
    speed = {frame: max(rng.uniform(-1, fastest), 0) for frame in range(1, 122, 40)}

    result = api.generate_gait(armature, path=curve, ground=ground, speed=speed, frames=(1, 121))
    assert not {"out_of_reach", "joint_limit"} & {warning.code for warning in result.warnings}
    for keys in (curve.keyframe_points for curve in fcurves(result.action)):
        keys.foreach_get("co", points := np.empty(2 * len(keys), np.float32))
        assert np.isfinite(points).all()
    assert_planted(armature, ground)


def test_a_guide_that_reads_the_scenes_frame_spares_poses_not_yet_keyed(cast, add_empty, scene):
    horse, guide, prop = cast(), add_empty(), add_empty({1: (0, 0, 0), 20: (0, 0, 1)})
    driver = guide.driver_add("location", 1).driver
    variable = driver.variables.new()
    target = variable.targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, "frame_current"
    driver.expression = f"-{variable.name} / 24"
    scene.frame_set(5)
    prop.location.x = 4
    result = api.generate_gait(horse, path=guide, frames=(1, 30))
    bpy.context.view_layer.update()
    assert result.speed_m_s == pytest.approx(1, rel=0.05)
    assert (scene.frame_current, prop.matrix_world.translation.x) == (5, 4)
