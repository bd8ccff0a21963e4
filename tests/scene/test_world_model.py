"""The world that tasks read, and the keys that they leave on things, as Blender evaluates them."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from footfall import api
from footfall.progress import finish
from footfall.rigs.rotations import X, Z, about, from_matrix, multiply, rotate
from footfall.scene import world_model
from footfall.scene.actions import RUN_UP, Channel, fcurves
from footfall.scene.armature import read_armature
from footfall.scene.objects import transformed
from footfall.scene.plan_markers import mark_plan
from footfall.scene.side_actions import deliver_beside
from footfall.scene.thing_keys import stretch_notices, thing_channels
from footfall.tasks.contact import area_vectors
from footfall.tasks.relations import seat_of, support_of
from footfall.tasks.world import Shift

FRAMES = np.arange(1.0, 31)
SAMPLES = np.arange(1.0 - RUN_UP, 31 + RUN_UP)


@pytest.fixture(scope="module")
def saved_human(tmp_path_factory):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    api.add_character("human", name="Ann")
    path = str(tmp_path_factory.mktemp("world") / "human.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


@pytest.fixture
def ann(saved_human):
    bpy.ops.wm.open_mainfile(filepath=saved_human)
    return bpy.data.objects["Ann"]


def add(name, place=(0, 0, 0), size=None, parent=None):
    """A box that stands on `place`, or an empty."""
    if size is None:
        bpy.ops.object.empty_add()
    else:
        bpy.ops.mesh.primitive_cube_add(size=1)
        shape = Matrix.Diagonal((*size, 1)) @ Matrix.Translation((0, 0, 0.5))
        bpy.context.object.data.transform(shape)
    obj = bpy.context.object
    obj.name, obj.location, obj.parent = name, place, parent
    return obj


def read(armature, first_frame=1, ground=None, **more):
    work = world_model.read_world(
        armature, read_armature(armature), ground=ground, first_frame=first_frame, fps=24, **more
    )
    return finish(work)


def points_at(obj, frame, matrix=None):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = transformed(
        np.array(shown.matrix_world), np.array([v.co for v in shown.data.vertices])
    )
    return points if matrix is None else transformed(matrix, points)


def carry(thing, to=(0.5, -0.3, 0.2), yaw_rad=2.0, tilt_rad=0.3):
    """Still until frame 10 and from frame 20, with an abrupt start and stop."""
    share = ((SAMPLES - 10) / 10).clip(0, 1)
    turn = multiply(about(Z, yaw_rad * share), about(X, tilt_rad * 4 * share * (1 - share)))
    return Shift(turn, thing.centre_m - rotate(turn, thing.centre_m) + share[:, None] * to)


def run(armature, moves, hands=None):
    keyed = thing_channels(armature, read_armature(armature), moves, hands or {}, FRAMES)
    deliver_beside(armature, FRAMES, keyed)


def at(shift, frame):
    return Shift(*(each[int(frame) - 1 + RUN_UP] for each in shift))


def assert_plays(armature, obj, thing, shift):
    from_world = read_armature(armature).from_world
    for frame in (1, 9.5, 10, 11, 15, 19, 20, 20.5, 30):
        wanted = at(shift, frame).of(thing.points_m)
        assert points_at(obj, frame, from_world) == pytest.approx(wanted, abs=2e-5), frame


def test_objects_are_read_evaluated_and_in_character_space(ann):
    scene = bpy.context.scene
    scene.unit_settings.scale_length = 0.5
    ann.location, ann.rotation_euler.z, ann.scale = (4, 0, 0), np.pi / 2, (2, 2, 2)
    row = add("Row", (6, 0, 0), (1, 1, 1))
    row.modifiers.new("Array", "ARRAY")
    row.scale.x = -1
    row.vertex_groups.new(name="lid").add([1, 3, 5, 7], 1, "REPLACE")
    add("grip.001", (0, 0, 1), parent=row)
    add("Ghost", size=(1, 1, 1)).hide_set(True)
    bpy.ops.curve.primitive_bezier_circle_add(location=(9, 9, 1))
    bpy.context.object.data.bevel_depth = 0.1
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(crate := add("Crate", (0, 0, 1), (1, 1, 1)))
    scene.collection.objects.unlink(crate)
    copy = add("Copy", (4, 6, 0))
    copy.instance_type, copy.instance_collection = "COLLECTION", kit

    things = read(ann).things
    offset = read_armature(ann).from_world[:3] @ (4, 0, 0, 1)
    assert things.keys() == {"Row", "grip.001", "Ghost", "BézierCircle", "Copy"}
    row = things["Row"]
    assert row.bounds_m - offset == pytest.approx(np.array([[-1, -5, 0], [1, -1, 2]]) / 4, abs=1e-5)
    assert (area_vectors(row.corners_m) * row.corners_m[:, 0]).sum() / 3 == pytest.approx(0.25)
    lid = row.parts["lid"]
    assert area_vectors(lid.points_m[lid.triangles]).sum(axis=0) == pytest.approx([0, 0, 0.5])
    assert row.parts["grip"].axis == pytest.approx([0, 0, 1])
    assert not len(things["Ghost"].triangles) and things["Ghost"].immovable
    assert np.ptp(things["BézierCircle"].bounds_m[:, 0]) == pytest.approx(1.1, abs=0.01)
    assert things["Copy"].centre_m - offset == pytest.approx([3, 0, 0.75], abs=1e-5)


def test_each_face_belongs_to_one_thing(ann):
    chair = add("Chair", (2, 0, 0))
    add("Seat", (0, 0, 0.4), (0.45, 0.45, 0.05), chair)
    add("Back", (0, 0.2, 0.45), (0.45, 0.05, 0.4), chair)
    for x, y in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        add("Leg", (0.2 * x, 0.2 * y, 0), (0.04, 0.04, 0.4), chair)
    add("Cup", (0, -0.1, 0.45), (0.07, 0.07, 0.1), chair)
    add("Mug", (0, 0, 0.7), (0.07, 0.07, 0.1), add("Table", (-2, 0, 0), (1, 1, 0.7)))
    add("Inner", size=(0.1, 0.1, 0.1), parent=add("Wrapper", (0, 3, 0)))

    def solids(world):
        return {
            name: len(t.triangles) // 12 for name, t in world.things.items() if t.triangles.size
        }

    world, rest = read(ann), {"Cup": 1, "Table": 1, "Mug": 1}
    assert solids(world) == rest | {"Chair": 6, "Inner": 1}
    assert [support_of(world, name) for name in ("Cup", "Mug")] == ["Chair", "Table"]
    assert not (world.things["Cup"].immovable or world.things["Mug"].immovable)
    assert seat_of(world.things["Chair"], np.zeros(3)).heading_rad == pytest.approx(0, abs=1e-5)
    named = read(ann, named={"Wrapper", "Back", "Table"})
    assert solids(named) == rest | {"Chair": 5, "Back": 1, "Wrapper": 1}
    assert world.things["Table"].children == ("Mug",)


def test_the_floor_is_found_and_needs_rays_only_if_it_is_not_level(ann):
    floor = add("Floor", (0, 0, -0.1), (8, 8, 0.1))
    add("Rug", size=(2, 2, 0.005))
    world = read(ann)
    assert [t.name for t in world.things.values() if t.is_ground] == ["Floor"]
    assert world.ground is None
    floor.rotation_euler.y = -0.1
    drop = read(ann).ground(np.array([[2.0, 0, 1]]), -Z)
    assert drop == pytest.approx(1 - 2 * np.tan(0.1), abs=0.01)
    assert read(ann, ground=bpy.data.objects["Rug"]).things["Rug"].is_ground


def test_animated_objects_and_actors_have_tracks_and_the_playhead_stays(ann, keyed):
    cart, _ = keyed([0, 4], add("Cart", size=(1, 1, 1)), "location", 0, [1, 41], "LINEAR")
    add("Load", (0, 0, 1), (0.2, 0.2, 0.2), cart)
    bob = api.add_character("human", name="Bob")
    bob.location, bob.rotation_euler.z = (0, 5, 0), np.pi / 2
    api.generate_gait(bob, "walk", speed=1.2, frames=(1, 59))
    bpy.context.scene.frame_set(33)
    things = read(ann, first_frame=11).things
    assert bpy.context.scene.frame_current == 33 and len(bpy.data.scenes) == 1
    for name in ("Cart", "Load"):
        places = things[name].centre_at(np.array([0, 0.5, 9]))
        assert places[:, 0] == pytest.approx([1, 2.2, 4], abs=1e-4)
        assert "Cart" in things[name].immovable
    bob = things["Bob"]
    assert bob.is_actor and bob.facing_rad == pytest.approx(np.pi / 2, abs=0.2)
    assert np.diff(bob.centre_at(np.array([0, 2])), axis=0)[0] == pytest.approx(
        [2.4, 0, 0], abs=0.1
    )
    assert 1.5 < bob.parts["head"].points_m[0, 2] < bob.bounds_m[1, 2] < 2
    assert (area_vectors(bob.corners_m) * (bob.corners_m[:, 0] - bob.centre_m)).sum(
        axis=1
    ).min() > 0
    assert sum(len(t.triangles) > 0 for t in things.values()) == 3


def awkward_cup(mode="XYZ"):
    shelf = add("Shelf", (1, -1, 0.5))
    shelf.rotation_euler, shelf.scale = (0.2, 0.1, 1), (-1.5, 1.5, 1.5)
    cup = add("Cup", (0.1, 0.2, 0.3), (0.07, 0.09, 0.1), shelf)
    cup.matrix_parent_inverse = Matrix.Rotation(0.4, 4, "Y") @ Matrix.Translation((0.1, 0, 0))
    cup.rotation_euler, cup.scale = (0.3, 2.0, 7.0), (0.5, -1, 2)
    cup.rotation_mode = mode
    cup.delta_location, cup.delta_scale = (0, 0.1, 0), (1, 2, 1)
    cup.delta_rotation_euler, cup.delta_rotation_quaternion = (0.5, 0, 0.2), (0.8, 0, 0.6, 0)
    return cup


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_a_rotated_scaled_parented_cup_never_jumps_and_is_put_back(ann, mode):
    ann.location, ann.rotation_euler.z = (1, 2, 0), 0.7
    cup = awkward_cup(mode)
    thing, basis = read(ann).things["Cup"], cup.matrix_basis.copy()
    run(ann, {"Cup": carry(thing)})
    assert_plays(ann, cup, thing, carry(thing))
    assert max(len(curve.keyframe_points) for curve in fcurves(cup.animation_data.action)) == 13
    again = read(ann, first_frame=25).things["Cup"]
    assert (again.points_m == thing.points_m).all() and not (again.track or again.immovable)
    run(ann, {})
    assert cup.matrix_basis == basis and cup.animation_data is None and not bpy.data.actions


def test_a_cup_is_keyed_against_its_moving_tray_and_ignores_the_simulation(ann):
    tray = add("Tray", (1, 0, 1), (0.4, 0.4, 0.02))
    cup = add("Cup", (0.1, 0, 0.02), (0.07, 0.07, 0.1), add("Mat", parent=tray))
    bpy.ops.rigidbody.object_add()
    cup.rigid_body.mass = 0.4
    things = read(ann).things
    assert things["Cup"].mass_kg == pytest.approx(0.4) and things["Tray"].mass_kg is None
    moves = {"Cup": carry(things["Cup"], (0, 1, 0), -1), "Tray": carry(things["Tray"])}
    run(ann, moves)
    for frame in range(1, 31):
        points_at(cup, frame)
    assert_plays(ann, cup, things["Cup"], moves["Cup"])
    run(ann, {"Tray": moves["Tray"]})
    assert_plays(ann, cup, things["Cup"], moves["Tray"])
    run(ann, {})
    assert not cup.rigid_body.kinematic


def test_under_an_unevenly_scaled_parent_it_keeps_its_height_and_says_so(ann):
    cup = awkward_cup()
    cup.parent.scale = 1, 2, 0.5
    thing, mapped = read(ann).things["Cup"], read_armature(ann)
    run(ann, moves := {"Cup": carry(thing)})
    for frame in (10, 20):
        found, wanted = points_at(cup, frame, mapped.from_world), at(moves["Cup"], frame)
        assert found[:, 2] == pytest.approx(wanted.of(thing.points_m)[:, 2], abs=1e-5)
        assert found.mean(axis=0) == pytest.approx(wanted.of(thing.centre_m), abs=1e-5)
    assert [notice.code for notice in stretch_notices(ann, mapped, moves)] == ["stretched"]


def held_cup(ann):
    """One that is parented to a walking hand, and is keyed to go its own way."""
    mapped = read_armature(ann)
    cup, hand = (
        add("Cup", size=(0.07, 0.07, 0.1), parent=ann),
        mapped.rig.map.arm_roles["R"]["hand"],
    )
    cup.parent_type, cup.parent_bone = "BONE", hand
    thing = read(ann).things["Cup"]
    api.generate_gait(ann, "walk", frames=(1, 30))
    bone, motions = ann.pose.bones[hand], []
    for frame in SAMPLES:
        bpy.context.scene.frame_set(int(frame))
        motion = np.array(bone.matrix @ bone.bone.matrix_local.inverted())
        motions.append(mapped.from_armature @ motion @ np.linalg.inv(mapped.from_armature))
    motions = np.array(motions)
    assert (read(ann).things["Cup"].points_m == thing.points_m).all()
    run(
        ann, {"Cup": carry(thing)}, {"R": Shift(from_matrix(motions[:, :3, :3]), motions[:, :3, 3])}
    )
    return cup, thing


def test_a_thing_in_the_hand_is_read_at_rest_and_can_leave_it(ann):
    cup, thing = held_cup(ann)
    assert thing.held_in == "R" and not thing.immovable
    for frame in (1, 12, 25):
        wanted = at(carry(thing), frame).of(thing.points_m)
        assert points_at(cup, frame, read_armature(ann).from_world) == pytest.approx(
            wanted, abs=2e-5
        )


def test_only_an_untouched_action_is_rewritten(ann, keyed, tmp_path):
    cup, _ = keyed([1, 1], add("Cup", (1, 0, 0), (0.1, 0.1, 0.1)), "location")
    imported, thing = cup.animation_data.action.name, read(ann).things["Cup"]
    run(ann, {"Cup": carry(thing)})
    assert bpy.data.actions[imported].use_fake_user
    ann.name, cup.name = "Anne", "Mug"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    ann, cup = bpy.data.objects["Anne"], bpy.data.objects["Mug"]
    ours = cup.animation_data.action
    run(ann, {"Mug": carry(thing, (1, 1, 1))})
    assert cup.animation_data.action == ours
    next(fcurves(ours)).keyframe_points[5].co.y += 0.1
    run(ann, {})
    assert cup.animation_data.action == ours
    run(ann, {"Mug": carry(thing)})
    assert cup.animation_data.action != ours and ours.use_fake_user
    run(ann, {})
    assert cup.animation_data.action.name == imported and len(bpy.data.actions) == 2


def test_a_keyed_thing_that_is_dragged_before_it_is_picked_up_starts_there(ann):
    cup = add("Cup", (1, 0, 0), (0.1, 0.1, 0.1))
    thing = read(ann).things["Cup"]
    run(ann, {"Cup": carry(thing)})
    bpy.context.scene.frame_set(3)
    cup.location.x = 2
    moved = read(ann).things["Cup"]
    assert moved.centre_m - thing.centre_m == pytest.approx([1, 0, 0])
    run(ann, {"Cup": carry(moved)})
    assert_plays(ann, cup, moved, carry(moved))
    assert (read(ann).things["Cup"].points_m == moved.points_m).all()


def test_markers_replace_only_their_own(ann):
    scene, bob = bpy.context.scene, add("Bob")
    scene.timeline_markers.new("walk", frame=1)
    mark_plan(scene, ann, [(1, "walk"), (9, "é" * 99), (20, "sit"), (30, "stand")])
    mark_plan(scene, bob, [(5, "wait")])
    scene.timeline_markers["sit"].camera = bob
    scene.timeline_markers["stand"].frame = 31
    ann.name = "Anne"
    mark_plan(scene, ann, [(2, "turn")])
    found = sorted((marker.frame, marker.name) for marker in scene.timeline_markers)
    assert found == [(1, "walk"), (2, "turn"), (5, "wait"), (20, "sit"), (31, "stand")]


@pytest.mark.parametrize(("suffix", "engine"), [(".glb", None), (".fbx", None), (".fbx", "unreal")])
def test_moved_things_and_shape_keys_survive_export(ann, tmp_path, suffix, engine):
    skin = next(child for child in ann.children if child.type == "MESH")
    if not skin.data.shape_keys:
        skin.shape_key_add(name="Basis")
    skin.shape_key_add(name="grin").data[0].co.z += 0.01
    held_cup(ann)[0].name = "Held"
    held = bpy.data.objects["Held"]
    held_keys = [
        Channel("", path, np.array([[c.evaluate(f) for c in curves] for f in SAMPLES]))
        for path in ("location", "rotation_euler")
        for curves in [[c for c in fcurves(held.animation_data.action) if c.data_path == path]]
    ]
    add("Spoon", (0, 0, 0.1), (0.01, 0.01, 0.1), awkward_cup())
    add("Table", (3, 0, 0), (1, 1, 1))
    keyed = thing_channels(
        ann, read_armature(ann), {"Cup": carry(read(ann).things["Cup"])}, {}, FRAMES
    )
    grin = Channel("grin", 'key_blocks["grin"].value', SAMPLES[:, None] / 40)
    deliver_beside(ann, FRAMES, [*keyed, (held, held_keys), (skin.data.shape_keys, [grin])])

    def sampled(first):
        objects = bpy.data.objects
        hips = next(obj for obj in objects if obj.type == "ARMATURE")
        for frame in np.array([0, 9, 10, 15, 19, 20, 29]) + first:
            for name in ("Cup", "Spoon", "Held"):
                points = points_at(objects[name], frame)
                yield np.r_[points.min(axis=0), points.max(axis=0)]
            hand = hips.matrix_world @ hips.pose.bones[wrist].head
            key = next(k.key_blocks["grin"] for k in bpy.data.shape_keys if "grin" in k.key_blocks)
            yield np.r_[hand, key.value, 0, 0]

    wrist, before = held.parent_bone, {obj.name for obj in bpy.data.objects}
    wanted, path = np.array(list(sampled(1))), str(tmp_path / f"shot{suffix}")
    api.export_clip(ann, path, engine=engine, name="serve")
    assert {obj.name for obj in bpy.data.objects} == before
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=path)
    else:
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    assert "Table" not in bpy.data.objects
    assert all("serve" in action.name for action in bpy.data.actions)
    assert np.array(list(sampled(0))) == pytest.approx(wanted, abs=2e-4)
