"""The lips, measured on the meshes that Blender evaluates, while a character speaks."""

from __future__ import annotations

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.scene.actions import RUN_UP, write_keys
from footfall.scene.armature import read_armature
from footfall.scene.mouth import mouth_channels, read_mouth
from footfall.tasks.speech.utterance import speak
from footfall.tasks.speech.visemes import viseme_weights

# Twelve sounds of p, b and m. Those of "mp" and "mb" share a closure, which leaves ten.
SENTENCE, CLOSURES = "Ah my puppy will bump a map and remember Abby", 10
SHUT_M, PARTED_M = 0.0001, 0.002
# How far each shape parts the lips, in millimetres.
OCULUS = {"sil": 0, "PP": 0, "FF": 3, "TH": 6, "DD": 6, "kk": 8, "CH": 6, "SS": 4, "nn": 6}
OCULUS |= {"RR": 6, "aa": 20, "E": 13, "ih": 9, "oh": 15, "ou": 8}
VOWELS, DRAWN = (20, 9, 8, 13, 15), (0, 7, 13, 20, 14, 8, 3, 12, 0)
BLAIR = ("MBP", "etc", "E", "AI", "O", "U", "FV", "L", "rest")
FACES = {
    "Oculus": OCULUS,
    "VRChat": {f"vrc.v_{name.lower()}": gap for name, gap in OCULUS.items()},
    "VRM": dict(zip(("aa", "ih", "ou", "ee", "oh"), VOWELS, strict=True)),
    "VRoid": {f"Face.M_F00_000_Fcl_MTH_{v}": gap for v, gap in zip("AIUEO", VOWELS, strict=True)},
    "MMD": dict(zip("あいうえお", VOWELS, strict=True)),
    "ARKit": {"JawOpen": 35, "mouthClose": -35, "mouthFunnel": 6, "mouthLowerDown_L": 4},
    "Rhubarb": {f'"Bob" mouth-{s}': gap for s, gap in zip("abcdefghx", DRAWN, strict=True)},
    "six letters": dict(zip("ABCDEF", DRAWN, strict=False)),
    "Preston Blair": dict(zip(BLAIR, DRAWN, strict=True)),
}


def say(armature, fps):
    """Key the sentence, and step through its frames."""
    line, mapped, scene = speak(SENTENCE), read_armature(armature), bpy.context.scene
    frames = np.arange(math.ceil(line.duration_s * fps) + 1.0)
    weights = viseme_weights([(0, line)], np.arange(-RUN_UP, len(frames) + RUN_UP) / fps, fps)
    bones, blocks = mouth_channels(armature, mapped, read_mouth(armature, mapped), weights)
    for owner, channels in [(armature, bones), *blocks]:
        animation, action = owner.animation_data_create(), bpy.data.actions.new("Speech")
        slot = action.slots.new(owner.id_type, "Speech")
        write_keys(action, frames + 1, channels, loop=False)
        animation.action, animation.action_slot = action, slot
    for frame in frames:
        scene.frame_set(int(frame) + 1)
        yield bpy.context.evaluated_depsgraph_get()


def require_every_closure(gaps_m):
    """Each time that the lips part, they shut again: on every p, b and m, and at the end."""
    assert min(gaps_m) > -SHUT_M and gaps_m[0] < SHUT_M and gaps_m[-1] < SHUT_M
    clear = np.array([gap > PARTED_M for gap in gaps_m if not SHUT_M <= gap <= PARTED_M])
    assert np.count_nonzero(clear[:-1] & ~clear[1:]) == CLOSURES + 1
    assert max(gaps_m) > 0.012


def add_lips(armature, gaps_mm):
    """Two vertices, of which each shape key drops the second."""
    lips = bpy.data.objects.new("Lips", bpy.data.meshes.new("Lips"))
    lips.data.from_pydata([(0, -0.1, 1.5)] * 2, [], [])
    bpy.context.scene.collection.objects.link(lips)
    lips.modifiers.new("Armature", "ARMATURE").object = armature
    lips.shape_key_add(name="Basis")
    for name, gap in gaps_mm.items():
        key = lips.shape_key_add(name=name, from_mix=False)
        key.value, key.data[1].co.z = 0, 1.5 - gap / 1000
    return lips


def add_jaw(armature, name, parent=None):
    """A rolled bone that points ahead from the head's joint."""
    head = read_armature(armature).rig.map.neck[-1]
    ahead = armature.matrix_world.inverted().to_3x3() @ Vector((0, -0.1, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    jaw = bones.new(name)
    jaw.head, jaw.tail, jaw.roll = bones[head].head, bones[head].head + ahead, 1.0
    jaw.parent, jaw.use_deform = bones[parent or head], False
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature.pose.bones[name]


def found(armature):
    return read_mouth(armature, read_armature(armature))


@pytest.mark.parametrize("fps", [24, 60])
def test_the_humans_lips_close_on_every_p_b_and_m(scene, fps):
    (skin,) = (human := api.add_character("human")).children
    rest = np.array([vertex.co for vertex in skin.data.vertices])
    colours = [material.name.removeprefix("Human ") for material in skin.data.materials]
    faces = [(face.vertices[:], colours[face.material_index]) for face in skin.data.polygons]
    lips = rest[[v for face, colour in faces if colour == "Lips" for v in face]].mean(axis=0)
    is_near = np.linalg.norm(rest - lips, axis=1) < 0.09
    faces, colours = zip(*(face for face in faces if is_near[face[0][0]]), strict=True)
    corners = np.searchsorted(np.flatnonzero(is_near := np.isin(range(len(rest)), faces)), faces)
    heights, gaps_m = lips[2] + np.arange(-0.025, 0.01, SHUT_M), []
    scene.render.fps = fps
    first, last = api.run_tasks(human, f'wait 0.13\nsay "{SENTENCE}"').frames
    skin.modifiers[0].show_viewport = False  # so that the nodding head stays in the rays' way
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        points = np.empty(rest.shape, np.float32)
        skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices.foreach_get(
            "co", points.ravel()
        )
        tree = BVHTree.FromPolygons(points[is_near].tolist(), corners.tolist())
        # The gap is the height over which one sees past the lips, from in front.
        seen = [colours[tree.ray_cast((0.001, -1, z), (0, 1, 0))[2]] for z in heights]
        gaps_m.append(SHUT_M * sum(colour not in ("Skin", "Lips") for colour in seen))
    require_every_closure(gaps_m)


@pytest.mark.parametrize(("face", "fps"), [(face, fps) for face in FACES for fps in (24, 60)])
def test_every_convention_closes_the_lips(made_rig, face, fps):
    armature = made_rig("person")
    lips = add_lips(armature, FACES[face] | {"Blink_L": 50, "Fcl_EYE_A": 50})
    meshes = (lips.evaluated_get(graph).data for graph in say(armature, fps))
    require_every_closure([mesh.vertices[0].co.z - mesh.vertices[1].co.z for mesh in meshes])


def test_carried_teeth_speak_but_not_driven_keys_or_a_rider(made_rig):
    armature, rider = made_rig("person"), made_rig("person")
    face, teeth, tongue = (add_lips(armature, OCULUS) for _ in range(3))
    teeth.modifiers.clear()
    teeth.parent = rider.parent = armature
    add_lips(rider, OCULUS).parent = rider
    for key in tongue.data.shape_keys.key_blocks[1:]:
        key.driver_add("value")
    assert set(found(armature).shapes) == {face.data.shape_keys, teeth.data.shape_keys}
    assert not face.data.shape_keys.animation_data


@pytest.mark.parametrize(
    ("body", "mode", "fps"), [("person", "QUATERNION", 24), ("dog", "ZXY", 60)]
)
def test_a_jaw_bone_drops_and_shuts(made_rig, body, mode, fps):
    armature = made_rig(body, matrix=Matrix.Rotation(1.2, 4, "X") @ Matrix.Scale(100, 4))
    assert found(armature) is None
    jaw = add_jaw(armature, "rig:Jaw")
    jaw.rotation_mode, rest = mode, armature.matrix_world @ jaw.tail
    moves = [armature.matrix_world @ jaw.tail - rest for _ in say(armature, fps)]
    require_every_closure([-move.z for move in moves])
    assert max(abs(move.x) for move in moves) < 1e-5


def test_the_jaw_is_a_free_bone_of_the_head(made_rig):
    armature = made_rig("dog")
    add_jaw(armature, "jaw_of_a_trap", parent=read_armature(armature).rig.map.spine[0])
    add_jaw(armature, "UpperJaw")
    assert found(armature) is None
    add_jaw(armature, "jaw_ctrl")
    follows = add_jaw(armature, "DEF-jaw").constraints.new("COPY_ROTATION")
    follows.target, follows.subtarget = armature, "jaw_ctrl"
    assert found(armature).jaw.bone == "jaw_ctrl"


def test_a_horse_modelled_with_its_mouth_open_talks_from_shut(sample_rig):
    horse = sample_rig("m2m_horse")
    assert found(horse).jaw.bone == "mouth"
    tip = horse.pose.bones["mouth_tip"]
    horse.animation_data_clear()
    tip.parent.matrix_basis = Matrix.Identity(4)
    bpy.context.view_layer.update()
    gaping = horse.matrix_world @ tip.head
    from_gaping_m = [(horse.matrix_world @ tip.head - gaping).length for _ in say(horse, 24)]
    require_every_closure([from_gaping_m[0] - distance for distance in from_gaping_m])
