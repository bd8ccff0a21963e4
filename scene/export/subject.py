"""Read what an armature exports as: its deforming bones under one root, and its meshes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import bpy
import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Floats
from ...rigs.rotations import IDENTITY, X, about, from_matrix
from ..armature import MappedArmature, read_armature
from ..objects import EVEN_SCALE, mesh_vertices, transformed, world_matrix
from ..units import metres_per_unit
from .engines import Engine
from .hierarchy import Parents, join, parents_first
from .motion import GameSkeleton
from .skins import Skin, find_skins, moves_skin
from .things import Moved

ROOT_NAMES = ("root", "motion_root")
# As shares of the skeleton's height: the highest that a root may stand, and an added one's length.
ROOT_HEIGHT, ROOT_LENGTH = 0.1, 0.15
# As shares of its size: how far aside, and above or below, an origin still counts as underfoot.
UNDERFOOT = (0.25, 0.25, 0.02)


@dataclass(frozen=True, eq=False)
class Subject:
    armature: bpy.types.Object
    skins: list[Skin]
    skeleton: GameSkeleton
    from_world: Floats  # (4, 4) to the file's space
    from_armature: Floats  # (4, 4) the same, from the object as it stands for the bind pose
    trunk: tuple[int, ...]  # the bones that tell which way it faces; the first tells where it is
    # The bones that may carry it about, innermost first. None is the object itself.
    carriers: tuple[str | None, ...]
    size_m: float
    things: tuple[Moved, ...] = ()


def mapped_if_possible(armature: bpy.types.Object) -> MappedArmature | None:
    """Any armature can be exported. A rig map adds where it stands, and which way it faces."""
    with suppress(FootfallError):
        return read_armature(armature)
    return None


def read_subject(
    armature: bpy.types.Object,
    mapped: MappedArmature | None,
    to_world: Floats,
    engine: Engine,
    suffix: str,
) -> Subject:
    """`to_world` places the bind pose. A root that is added has the axes of the file."""
    _require_rigid(armature, to_world)
    skins, bones = find_skins(armature), armature.data.bones
    carrying = {skin.bone for skin in skins}
    kept = [bone for bone in bones if bone.use_deform or bone.name in carrying]
    if not kept:
        raise FootfallError(
            f"'{armature.name}' has no deforming bones to export. "
            "Tick Deform in the Bone tab for those that move its mesh."
        )
    heads = transformed(to_world, np.array([bone.head_local for bone in kept]))
    floor = _floor_point(armature, mapped, skins, kept, to_world)
    size = max(np.ptp(np.vstack([heads, floor]), axis=0).max(), 1e-6)
    if (np.abs(to_world[:3, 3] - floor) < size * np.array(UNDERFOOT)).all():
        floor = to_world[:3, 3]  # the origin that the modeller chose
    height = heads[:, 2].max() - floor[2]

    def may_carry(bone: bpy.types.Bone) -> bool:
        rise = transformed(to_world, np.array(bone.head_local))[2] - floor[2]
        return rise < ROOT_HEIGHT * height and not moves_skin(bone, skins)

    root = next(filter(may_carry, _root_candidates(bones, kept, mapped)), None)
    kept = [bone for bone in kept if bone != root]
    spine = [name for name in mapped.rig.map.spine if name in bones] if mapped else []
    pelvis = next(iter(spine), None)
    parents = join(kept, root and root.name, pelvis) if kept else {}
    order = parents_first(parents)
    body = pelvis if pelvis in parents else _hub(parents)
    above = bones[body].parent_recursive if body else ()
    carriers = (*(b.name for b in above if b != root and may_carry(b)), root and root.name)

    stand = floor if root is None else transformed(to_world, np.array(root.head_local))
    from_world = _placement(mapped, to_world, np.r_[stand[:2], floor[2]], engine)
    from_armature = from_world @ to_world
    own = [bones[name] for name in order] if root is None else [root, *map(bones.get, order)]
    rest = from_armature @ np.array([bone.matrix_local for bone in own])
    names, heads_m, axes = [b.name for b in own], rest[:, :3, 3], from_matrix(rest[:, :3, :3])
    lengths_m = np.linalg.norm(from_armature[:3, 0]) * np.array([bone.length for bone in own])
    size_m = float(size) * metres_per_unit(bpy.context.scene)
    if root is None:
        names.insert(0, _unused_name(armature))
        heads_m = np.vstack([transformed(from_world, floor), heads_m])
        z_up = suffix == ".fbx" and engine.fbx_up == "Z"
        axes = np.vstack([IDENTITY if z_up else about(X, np.pi / 2), axes])
        lengths_m = np.r_[ROOT_LENGTH * size_m, lengths_m]
    index = {None: 0} | {name: number for number, name in enumerate(names)}
    tree = (-1, *(index[parents[name]] for name in order))
    skeleton = GameSkeleton(tuple(names), tree, heads_m, axes, lengths_m)
    trunk = (index[body], *(index[name] for name in spine[1:] if name in index))
    return Subject(armature, skins, skeleton, from_world, from_armature, trunk, carriers, size_m)


def _require_rigid(armature: bpy.types.Object, to_world: Floats) -> None:
    axes = to_world[:3, :3]
    volume = np.linalg.det(axes)
    if not volume > 0 or np.ptp(np.linalg.svd(axes)[1]) > EVEN_SCALE * volume ** (1 / 3):
        raise FootfallError(
            f"'{armature.name}' is mirrored, flattened or scaled unevenly, which a game's skeleton "
            "cannot be. Select it with its meshes, and use Object > Apply > Scale."
        )


def _floor_point(
    armature: bpy.types.Object,
    mapped: MappedArmature | None,
    skins: list[Skin],
    bones: list[bpy.types.Bone],
    to_world: Floats,
) -> Floats:
    """Under the character at rest, in the world."""
    if mapped:
        return transformed(to_world, np.linalg.inv(mapped.from_armature)[:3, 3])
    joints = transformed(to_world, np.array([bone.head_local for bone in bones]))
    to_bind = to_world @ np.linalg.pinv(world_matrix(armature))
    skin = [transformed(to_bind, mesh_vertices(each.obj)) for each in skins if each.deformed]
    lowest = np.concatenate([joints, *skin])[:, 2].min()
    return np.r_[(joints[:, :2].min(axis=0) + joints[:, :2].max(axis=0)) / 2, lowest]


def _root_candidates(
    bones: bpy.types.ArmatureBones, kept: list[bpy.types.Bone], mapped: MappedArmature | None
) -> list[bpy.types.Bone]:
    def top(bone: bpy.types.Bone) -> bpy.types.Bone:
        return (bone, *bone.parent_recursive)[-1]

    tops = {top(bone) for bone in kept if not (bone.parent and bone.parent.use_deform)}
    found = list(tops) if len(tops) == 1 else []
    if mapped and mapped.rig.map.root in bones:
        found.append(top(bones[mapped.rig.map.root]))
    return found + [b for b in bones if b.parent is None and b.name.lower() == ROOT_NAMES[0]]


def _hub(parents: Parents) -> str | None:
    """The first bone at which the largest part of the skeleton forks."""
    counts = dict.fromkeys((None, *parents), 1)
    for name in reversed(parents_first(parents)):
        counts[parents[name]] += counts[name]
    hub = None
    while children := [name for name, parent in parents.items() if parent == hub]:
        if hub is not None and len(children) > 1:
            break
        hub = max(children, key=counts.__getitem__)
    return hub


def _placement(
    mapped: MappedArmature | None, to_world: Floats, origin: Floats, engine: Engine
) -> Floats:
    from_world = np.eye(4)
    if engine.centred and mapped:
        left = to_world[:3, :3] @ np.linalg.inv(mapped.from_armature)[:3, 0]
        cos, sin = left[:2] / np.linalg.norm(left[:2])
        from_world[:2, :2] = (cos, sin), (-sin, cos)
    from_world[:3, :3] *= metres_per_unit(bpy.context.scene)
    if engine.centred:
        from_world[:3, 3] = -from_world[:3, :3] @ origin
    return from_world


def _unused_name(armature: bpy.types.Object) -> str:
    """Engines match bones to nodes by name, and some take no account of case."""
    taken = {name.lower() for name in (armature.name, *(b.name for b in armature.data.bones))}
    names = (*ROOT_NAMES, *(f"{ROOT_NAMES[-1]}_{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)
