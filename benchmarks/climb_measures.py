"""Measure a keyed climb on the skin that Blender deforms, knowing nothing of the simulation."""

from __future__ import annotations

from itertools import combinations
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy_extras.mesh_utils import mesh_linked_triangles
from mathutils.bvhtree import BVHTree

from footfall.scene.rig_maps import read_rig_map

ENDS = ("left hand", "right hand", "left foot", "right foot")


class Measures(NamedTuple):
    gap_m: float  # the furthest that a hand's fingers or a foot's skin gets from the hold it is on
    in_wall_m: float
    in_holds_m: float
    in_itself_m: float  # a forearm, hand, shin or foot in another part of the body
    hips_m: float  # their mean distance from the wall, once both feet are on it
    shake_m: (
        float  # the furthest that a joint is, on any frame, from a cubic through its neighbours
    )


def _points(obj: bpy.types.Object) -> np.ndarray:
    posed = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    local, matrix = (
        np.empty((len(posed.data.vertices), 3), np.float32),
        np.array(posed.matrix_world),
    )
    posed.data.vertices.foreach_get("co", local.ravel())
    return local @ matrix[:3, :3].T + matrix[:3, 3]


class _Hold:
    """It is made of convex loose parts."""

    def __init__(self, obj: bpy.types.Object) -> None:
        points, self.planes = _points(obj), []
        self.low, self.high = points.min(axis=0), points.max(axis=0)
        self.tree = BVHTree.FromPolygons(
            points.tolist(), [p.vertices[:] for p in obj.data.polygons]
        )
        obj.data.calc_loop_triangles()
        for part in mesh_linked_triangles(obj.data):
            a, b, c = points[[triangle.vertices[:] for triangle in part]].swapaxes(0, 1)
            normals = np.cross(b - a, c - a)
            areas = np.linalg.norm(normals, axis=1)
            normals, a = normals[areas > 1e-8] / areas[areas > 1e-8, None], a[areas > 1e-8]
            self.planes.append((normals, (normals * a).sum(axis=1)))

    def gap_m(self, points: np.ndarray) -> float:
        outside = np.linalg.norm(points - points.clip(self.low, self.high), axis=1)
        return min(self.tree.find_nearest(point)[3] for point in points[outside.argsort()[:400]])

    def depth_m(self, points: np.ndarray) -> float:
        points = points[((points > self.low) & (points < self.high)).all(axis=1)]
        return max((at - points @ ways.T).min(axis=1).max(initial=0) for ways, at in self.planes)


class _Skin:
    def __init__(self, armature: bpy.types.Object) -> None:
        scene, roles = bpy.context.scene, read_rig_map(armature)
        self.meshes = [
            o for o in scene.objects if o.type == "MESH" and o.find_armature() == armature
        ]
        starts = {roles.spine[0]: "trunk"}
        for side, word in (("L", "left"), ("R", "right")):
            arm, leg = roles.arm_roles[side], roles.leg_roles[side]
            starts |= {arm["upper"]: f"{word} arm", arm["lower"]: f"{word} forearm"}
            starts |= {leg["upper"]: f"{word} thigh", leg["lower"]: f"{word} shin"}
            starts |= {leg["foot"]: f"{word} foot", arm["hand"]: f"{word} palm"}
            starts |= {b.name: f"{word} hand" for b in armature.data.bones[arm["hand"]].children}
        part_of = {
            bone.name: next(
                (starts[b.name] for b in (bone, *bone.parent_recursive) if b.name in starts), ""
            )
            for bone in armature.data.bones
        }
        parts, faces = [], []
        for mesh in self.meshes:
            mesh.data.calc_loop_triangles()
            faces += [[len(parts) + v for v in face.vertices] for face in mesh.data.loop_triangles]
            for vertex in mesh.data.vertices:
                most = max(vertex.groups, key=lambda group: group.weight, default=None)
                parts.append(part_of.get(mesh.vertex_groups[most.group].name, "") if most else "")
        self.parts, self.faces = np.array(parts), np.array(faces)
        self.pelvis = armature.pose.bones[roles.spine[0]]

    def points(self) -> np.ndarray:
        return np.vstack([_points(mesh) for mesh in self.meshes])

    def in_itself_m(self, points: np.ndarray) -> float:
        """Where two parts' skins cross, how far the corners of one's faces are behind the other."""
        names = {"trunk": ["trunk"]}
        for word in ("left", "right"):
            names[f"{word} arm"] = [f"{word} {part}" for part in ("forearm", "palm", "hand")]
            names[f"{word} leg"] = [f"{word} shin", f"{word} foot"]
            names[f"{word} thigh"] = [f"{word} thigh"]
        faces = {
            k: self.faces[np.isin(self.parts, v)[self.faces].all(axis=1)] for k, v in names.items()
        }
        listed = points.tolist()
        trees = {name: BVHTree.FromPolygons(listed, own.tolist()) for name, own in faces.items()}
        deepest_m = 0.0
        for one, other in combinations(names, 2):
            is_joined = one[:4] == other[:4] and "arm" not in one
            if is_joined or not {"arm", "leg"} & {one[-3:], other[-3:]}:
                continue
            crossing = [face for face, _ in trees[one].overlap(trees[other])]
            for corner in np.unique(faces[one][crossing]):
                place, normal, _, distance_m = trees[other].find_nearest(listed[corner])
                if (points[corner] - np.array(place)) @ np.array(normal) < 0:
                    deepest_m = max(deepest_m, distance_m)
        return deepest_m


def measure(
    armature: bpy.types.Object, holds: bpy.types.Collection, result: Any, step: int
) -> Measures:
    """On a wall from `add_wall`. The skin is looked at on one frame in `step`."""
    scene, skin = bpy.context.scene, _Skin(armature)
    solids = {obj.name: _Hold(obj) for obj in holds.objects}
    face = np.array(holds.objects[0].matrix_world)
    first, last = result.frames
    aloft = max(next(m.last_frame for m in result.moves if m.limb == foot) for foot in ENDS[2:])
    worst, joints, hips_m = np.zeros(4), [], []
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        joints.append([armature.matrix_world @ bone.head for bone in armature.pose.bones])
        if frame >= aloft:
            hips_m.append(
                (np.array(armature.matrix_world @ skin.pelvis.head) - face[:3, 3]) @ face[:3, 1]
            )
        if (frame - first) % step:
            continue
        points, gaps_m = skin.points(), [0.0]
        for limb in ENDS:
            begun = [
                move for move in result.moves if move.limb == limb and move.first_frame < frame
            ]
            if begun and begun[-1].last_frame <= frame:
                gaps_m.append(solids[begun[-1].hold].gap_m(points[skin.parts == limb]))
        in_wall_m = ((face[:3, 3] - points) @ face[:3, 1]).max()
        in_holds_m = max(solid.depth_m(points) for solid in solids.values())
        worst = np.maximum(worst, [max(gaps_m), in_wall_m, in_holds_m, skin.in_itself_m(points)])
    shake_m = np.linalg.norm(np.diff(joints, 4, axis=0), axis=-1).max() / 6
    return Measures(*worst.tolist(), float(np.mean(hips_m)), float(shake_m))
