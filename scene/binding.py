"""How a clip becomes poses, and keyed channels, of one armature's own bones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import bpy
import numpy as np

from ..rigs import rotations
from ..rigs.arrays import Floats
from ..rigs.clip import Clip
from ..rigs.relaxing import relaxed
from ..rigs.rotations import IDENTITY, Z, about, inverse, multiply, rotate
from ..rigs.seats import travelled
from ..rigs.skeleton import BonePose
from .actions import Channel
from .armature import MappedArmature
from .character import own_fingers
from .objects import transformed
from .survey import read_survey, read_weights


def seated(mapped: MappedArmature, clip: Clip) -> dict[str, BonePose]:
    """The real bones that a clip poses, in character space and with its travel."""
    return {name: travelled(seat.pose(clip), clip) for name, seat in mapped.seats.items()}


def pose_matrices(
    armature: bpy.types.Object, mapped: MappedArmature, poses: Mapping[str, BonePose]
) -> dict[str, Floats]:
    """Each pose as the values (samples, 4, 4) that `PoseBone.matrix` would have."""
    to_armature, found = np.linalg.inv(mapped.from_armature), dict[str, Floats]()
    for name, pose in poses.items():
        rest = (
            mapped.from_armature[:3, :3] @ np.array(armature.data.bones[name].matrix_local)[:3, :3]
        )
        matrices = np.tile(np.eye(4), (len(pose.turn), 1, 1))
        matrices[:, :3, :3] = rotate(pose.turn[:, None], rest.T).swapaxes(1, 2)
        matrices[:, :3, 3] = pose.head_m
        found[name] = to_armature @ matrices
    return found


def rest_turns(bones: Iterable[bpy.types.Bone], mapped: MappedArmature) -> Floats:
    """Each bone's own axes (bones, 4), in character space."""
    matrices = np.array([bone.matrix_local for bone in bones])
    return rotations.from_matrix(mapped.from_armature[:3, :3] @ matrices[:, :3, :3])


def plain_channels(armature: bpy.types.Object, mapped: MappedArmature, clip: Clip) -> list[Channel]:
    """Keys for a rig with no constraints: every transform, so that no earlier pose shows."""
    bones = _keyed_bones(armature, mapped)
    rests = dict(zip(bones, rest_turns(bones.values(), mapped), strict=True))
    rest_heads = transformed(mapped.from_armature, np.array([b.head_local for b in bones.values()]))
    heads = dict(zip(bones, rest_heads, strict=True))
    object_turn = rotations.from_matrix(mapped.from_armature[:3, :3])
    heading, samples = about(Z, clip.heading_rad), len(clip.times_s)
    eased = _relaxed(armature, mapped)
    poses, channels = dict[str, BonePose](), list[Channel]()
    for name, bone in bones.items():
        seat, parent = mapped.seats.get(name), bone.parent and bone.parent.name
        turn, shift = np.tile(IDENTITY, (samples, 1)), np.zeros((samples, 3))
        if seat and not parent:
            poses[name] = seat.pose(clip)
            turn, head = travelled(poses[name], clip)
            shift = head - heads[name]
        elif parent in poses:
            above, reach = poses[parent], heads[name] - heads[parent]
            if seat:
                poses[name], to_parent = seat.pose(clip), inverse(above.turn)
                turn = multiply(to_parent, poses[name].turn)
                shift = rotate(to_parent, poses[name].head_m - above.head_m) - reach
            else:
                turn[:] = eased.get(name, IDENTITY)
                head = above.head_m + rotate(above.turn, reach)
                poses[name] = BonePose(multiply(above.turn, turn), head)
            if not bone.use_inherit_rotation:
                turn = multiply(heading, poses[name].turn)
        along = rests[name] if bone.use_local_location else rests.get(parent, object_turn)
        location = shift @ _axes(along) / mapped.unit_m
        local = np.column_stack([turn[:, 0], turn[:, 1:] @ _axes(rests[name])])
        channels += bone_channels(armature.pose.bones[name], location, local)
    fingers = [name for name in own_fingers(armature) if name not in bones]
    return channels + resting_channels(armature, fingers, samples)


def resting_channels(
    armature: bpy.types.Object, bones: Iterable[str], samples: int
) -> list[Channel]:
    """Keys that hold these bones at rest."""
    location, turn = np.zeros((1, 3)), np.array([IDENTITY])
    return [
        channel._replace(values=channel.values.repeat(samples, axis=0))
        for name in bones
        for channel in bone_channels(armature.pose.bones[name], location, turn)
    ]


def bone_channels(bone: bpy.types.PoseBone, location: Floats, turn: Floats) -> Iterator[Channel]:
    """The bone's own location (samples, 3) and rotation (samples, 4), in its rotation mode."""
    name, mode, turn = bone.name, bone.rotation_mode, rotations.continuous(turn)
    path = f'pose.bones["{bpy.utils.escape_identifier(name)}"]'
    if not bone.bone.use_connect:
        yield Channel(name, f"{path}.location", location)
    if mode == "QUATERNION":
        yield Channel(name, f"{path}.rotation_quaternion", turn)
    elif mode == "AXIS_ANGLE":
        yield Channel(name, f"{path}.rotation_axis_angle", rotations.to_axis_angle(turn))
    else:
        yield Channel(name, f"{path}.rotation_euler", rotations.to_euler(turn, mode))
    yield Channel(name, f"{path}.scale", np.ones_like(location))


def _keyed_bones(armature: bpy.types.Object, mapped: MappedArmature) -> dict[str, bpy.types.Bone]:
    """Parents first. Bones that were added to a built-in character are the animator's own."""
    wanted = [armature.data.bones[name] for name in mapped.seats]
    if not mapped.rig.map.built_in:
        wanted += [bone for bone in armature.data.bones if bone.use_deform]
    found: dict[str, bpy.types.Bone] = {}
    for bone in wanted:
        found |= {link.name: link for link in (*reversed(bone.parent_recursive), bone)}
    return found


def _relaxed(armature: bpy.types.Object, mapped: MappedArmature) -> dict[str, Floats]:
    if mapped.rig.map.built_in:
        return {}
    survey = read_survey(armature, np.empty((0, 3))).transformed(mapped.from_world)
    return relaxed(
        survey, mapped.rig.map, lambda: read_weights(armature).transformed(mapped.from_world)
    )


def _axes(turn: Floats) -> Floats:
    """The turned X, Y and Z as columns: a row vector times this is measured along them."""
    return rotate(turn, np.eye(3)).T
