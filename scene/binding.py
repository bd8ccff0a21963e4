"""How a clip becomes keyed channels on one armature's own bones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ..rigs import rotations
from ..rigs.arrays import Floats, seal
from ..rigs.clip import Clip
from ..rigs.rotations import Z, about, inverse, multiply, rotate
from ..rigs.skeleton import Skeleton
from .actions import Channel
from .armature import MappedArmature


@dataclass(frozen=True, eq=False)
class Binding:
    skeleton: Skeleton
    rest_turns: Floats  # (bones, 4) each bone's own axes, in character space
    location_turns: Floats  # (bones, 4) the axes that its location is measured along
    inherits_rotation: tuple[bool, ...]
    rotation_modes: tuple[str, ...]
    metres_per_unit: float

    def __post_init__(self) -> None:
        bones = len(self.skeleton.names)
        seal(self, rest_turns=(bones, 4), location_turns=(bones, 4))

    def channels(self, clip: Clip) -> Iterator[Channel]:
        """Every transform of every bone, so that no earlier pose shows through."""
        heading = about(Z, clip.heading_rad)
        for bone, name in enumerate(self.skeleton.names):
            parent, rest_head = self.skeleton.parents[bone], self.skeleton.heads_m[bone]
            turn, head = clip.turns[:, bone], clip.heads_m[:, bone]
            if parent < 0:
                turn, shift = (
                    multiply(heading, turn),
                    clip.travel_m + rotate(heading, head) - rest_head,
                )
            else:
                to_parent = inverse(clip.turns[:, parent])
                shift = rotate(to_parent, head - clip.heads_m[:, parent])
                shift -= rest_head - self.skeleton.heads_m[parent]
                turn = multiply(to_parent if self.inherits_rotation[bone] else heading, turn)

            path = f'pose.bones["{bpy.utils.escape_identifier(name)}"]'
            if self.skeleton.slides[bone]:
                location = shift @ _axes(self.location_turns[bone]) / self.metres_per_unit
                yield Channel(name, f"{path}.location", location)
            local = np.column_stack([turn[:, 0], turn[:, 1:] @ _axes(self.rest_turns[bone])])
            rotation, values = _in_mode(rotations.continuous(local), self.rotation_modes[bone])
            yield Channel(name, f"{path}.{rotation}", values)
            yield Channel(name, f"{path}.scale", np.ones_like(head))


def bind(armature: bpy.types.Object, mapped: MappedArmature) -> Binding:
    skeleton, axes = mapped.rig.skeleton, mapped.from_armature[:3, :3]
    bones = [armature.data.bones[name] for name in skeleton.names]
    rest = rotations.from_matrix(axes @ np.array([b.matrix_local for b in bones])[:, :3, :3])
    # Index -1, for a bone with no parent, is the object's own axes.
    parent_rest = np.vstack([rest, rotations.from_matrix(axes)])
    local = np.array([[bone.use_local_location] for bone in bones])
    return Binding(
        skeleton=skeleton,
        rest_turns=rest,
        location_turns=np.where(local, rest, parent_rest[list(skeleton.parents)]),
        inherits_rotation=tuple(bone.use_inherit_rotation for bone in bones),
        rotation_modes=tuple(armature.pose.bones[name].rotation_mode for name in skeleton.names),
        metres_per_unit=float(np.linalg.norm(axes[:, 0])),
    )


def _axes(turn: Floats) -> Floats:
    """The turned X, Y and Z as columns: a row vector times this is measured along them."""
    return rotate(turn, np.eye(3)).T


def _in_mode(quaternions: Floats, mode: str) -> tuple[str, Floats]:
    if mode == "QUATERNION":
        return "rotation_quaternion", quaternions
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", rotations.to_axis_angle(quaternions)
    return "rotation_euler", rotations.to_euler(quaternions, mode)
