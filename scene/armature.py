"""Read an armature: its rig map, its bones at rest and the soles of its skin."""

from __future__ import annotations

import math
from typing import NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError
from ..rigs.arrays import Floats
from ..rigs.rig import Rig, measure_rig
from ..rigs.rig_map import RigMap, parse_rig_map
from ..rigs.skeleton import Skeleton
from .character import RIG_MAP_KEY
from .units import metres_per_unit

# An object's axes may differ from square and equal by this share, as imported ones do.
EVEN_SCALE = 1e-3


class MappedArmature(NamedTuple):
    rig: Rig
    from_world: Floats  # (4, 4) world space to character space
    from_armature: Floats  # (4, 4) the object's space to character space


def require_armature(armature: object) -> bpy.types.Object:
    way_out = "Select one, or add one with Add > Armature > Lion, Horse or Human."
    if not isinstance(armature, bpy.types.Object):
        raise FootfallError(f"Footfall needs an armature object, not {armature!r}. {way_out}")
    try:
        name, kind = armature.name, armature.type
    except ReferenceError:
        raise FootfallError(f"That armature has been deleted. {way_out}") from None
    if kind != "ARMATURE":
        raise FootfallError(f"'{name}' is of type {kind.title()}, not an armature. {way_out}")
    if armature.data.is_editmode:
        raise FootfallError(f"'{name}' is in Edit Mode. Switch to Object Mode or Pose Mode.")
    return armature


def read_rig_map(armature: bpy.types.Object) -> RigMap:
    stored = armature.data.get(RIG_MAP_KEY)
    if stored is None:
        raise FootfallError(
            f"'{armature.name}' has no rig map, so Footfall cannot tell its legs. "
            "Use a character from Add > Armature > Lion, Horse or Human."
        )
    return parse_rig_map(stored, armature.name, armature.data.bones.keys())


def read_armature(armature: bpy.types.Object) -> MappedArmature:
    rig_map = read_rig_map(armature)
    to_world = world_matrix(armature)
    _require_even_scale(armature.name, to_world[:3, :3])
    bones = _with_ancestors(armature, rig_map)
    skin = np.concatenate([np.empty((0, 3)), *map(mesh_vertices, deformed_meshes(armature))])

    hips = [armature.data.bones[rig_map.leg_roles[leg]["upper"]] for leg in rig_map.hind_legs]
    left, right = transformed(to_world, np.array([hip.head_local for hip in hips]))
    joints = transformed(to_world, np.array([(b.head_local, b.tail_local) for b in bones]))
    across = (left - right) * (1, 1, 0)
    if not np.linalg.norm(across) > 0.9 * np.linalg.norm(left - right):
        raise FootfallError(f"'{armature.name}' lies on its side. Stand it upright.")
    across /= np.linalg.norm(across)
    from_world = np.eye(4)
    from_world[:3, :3] = across, np.cross((0, 0, 1), across), (0, 0, 1)
    from_world[:3, :3] *= metres_per_unit(bpy.context.scene)
    from_world[:3, 3] = -from_world[:3, :3] @ (
        _ground_point(armature, rig_map, (left + right) / 2, across, skin, joints)
    )

    from_armature = from_world @ to_world
    names = [bone.name for bone in bones]
    heads, tails = transformed(from_world, joints).swapaxes(0, 1)
    skeleton = Skeleton(
        names=tuple(names),
        parents=tuple(names.index(bone.parent.name) if bone.parent else -1 for bone in bones),
        heads_m=heads,
        tails_m=tails,
        limits_rad=np.array([_limits(armature.pose.bones[n], from_armature) for n in names]),
        slides=np.array([not bone.use_connect for bone in bones]),
    )
    _require_standing(armature.name, skeleton, rig_map)
    rig = measure_rig(skeleton, rig_map, transformed(from_world, skin))
    return MappedArmature(rig, from_world, from_armature)


def transformed(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def is_evaluated(obj: bpy.types.Object) -> bool:
    """False for an object that is not enabled, unless an enabled one refers to it."""
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated


def is_enabled(obj: bpy.types.Object) -> bool:
    """Whether Blender is sure to keep its transform and shape up to date, hidden or not.

    A disabled object that only a setting points to counts as evaluated, and yet is left as it was.
    """

    def holds(layer: bpy.types.LayerCollection) -> bool:
        if layer.collection.hide_viewport:
            return False
        return (not layer.exclude and layer.collection in homes) or any(map(holds, layer.children))

    if obj.hide_viewport or not is_evaluated(obj):
        return False
    if obj.visible_get():
        return True
    homes = obj.users_collection
    return holds(bpy.context.view_layer.layer_collection)


def world_matrix(obj: bpy.types.Object) -> Floats:
    is_plain = not obj.constraints and obj.parent_type == "OBJECT"
    if is_enabled(obj) or (not is_plain and is_evaluated(obj)):
        return np.array(obj.matrix_world)
    # Blender leaves the matrix of an object that it does not evaluate as it last was.
    local = np.array(obj.matrix_basis)
    return (
        world_matrix(obj.parent) @ np.array(obj.matrix_parent_inverse) @ local
        if obj.parent
        else local
    )


def mesh_vertices(mesh: bpy.types.Object) -> Floats:
    """The object's vertices in world space."""
    local = np.empty(len(mesh.data.vertices) * 3, np.float32)
    mesh.data.vertices.foreach_get("co", local)
    return transformed(world_matrix(mesh), local.reshape(-1, 3))


def deformed_meshes(armature: bpy.types.Object) -> list[bpy.types.Object]:
    return [
        obj
        for obj in bpy.context.scene.objects
        if obj.type == "MESH"
        and any(m.type == "ARMATURE" and m.object == armature for m in obj.modifiers)
    ]


def _with_ancestors(armature: bpy.types.Object, rig_map: RigMap) -> list[bpy.types.Bone]:
    """The mapped bones and all above them, parents first. Other bones are the animator's own."""
    found: dict[str, bpy.types.Bone] = {}
    for name in rig_map.bones:
        bone = armature.data.bones[name]
        found |= {link.name: link for link in (*reversed(bone.parent_recursive), bone)}
    return list(found.values())


def _ground_point(
    armature: bpy.types.Object,
    rig_map: RigMap,
    hips: Floats,
    across: Floats,
    skin: Floats,
    joints: Floats,
) -> Floats:
    """The character's origin in the world: on its midline by the root, level with its soles."""
    to_world = world_matrix(armature)
    root = transformed(to_world, np.array(armature.data.bones[rig_map.root].head_local))
    point = root + across * ((hips - root) @ across)
    # A mesh that ends above the ankles, such as a saddle on a bare rig, has no soles.
    feet = [armature.data.bones[roles["foot"]] for roles in rig_map.leg_roles.values()]
    ankle_z = transformed(to_world, np.array([foot.head_local for foot in feet]))[:, 2].min()
    skin_z = skin[:, 2].min(initial=math.inf)
    point[2] = skin_z if skin_z < ankle_z else joints[..., 2].min()
    return point


def _limits(bone: bpy.types.PoseBone, from_armature: Floats) -> tuple[float, float]:
    """The bone's IK limits about whichever of its axes lies across the body."""
    axes = from_armature[:3, :3] @ np.array(bone.bone.matrix_local)[:3, :3]
    across = int(np.abs(axes[0]).argmax())
    axis = "xyz"[across]
    if not getattr(bone, f"use_ik_limit_{axis}"):
        return -math.pi, math.pi
    low, high = getattr(bone, f"ik_min_{axis}"), getattr(bone, f"ik_max_{axis}")
    return (low, high) if axes[0, across] > 0 else (-high, -low)


def _require_even_scale(name: str, axes: Floats) -> None:
    volume = np.linalg.det(axes)
    if not volume > 0 or np.abs(axes.T @ axes / volume ** (2 / 3) - np.eye(3)).max() > EVEN_SCALE:
        raise FootfallError(
            f"'{name}' is mirrored, flattened or scaled unevenly. "
            "Give it one positive scale on all three axes, or use Object > Apply > Scale."
        )


def _require_standing(name: str, skeleton: Skeleton, rig_map: RigMap) -> None:
    for leg, roles in rig_map.leg_roles.items():
        _, back, up = skeleton.head(roles["upper"]) - skeleton.head(roles["foot"])
        if not up > abs(back):
            raise FootfallError(
                f"Leg {leg} of '{name}' does not stand under it at rest. Stand the object upright."
            )
