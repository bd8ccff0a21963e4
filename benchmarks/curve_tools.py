"""What the curve benchmarks need of Blender: clips, its own operators, and readings."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import addon_utils
import bpy
import numpy as np

from footfall.batch.terminal import blender_silenced
from footfall.rigs.arrays import Floats, Ints
from footfall.scene.actions import fcurves
from footfall.scene.key_table import POINTS, read_table, write_table


def fresh(fps: int = 24) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = fps


def curves_of(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    return list(fcurves(obj.animation_data.action))


def capture(path: Path, repeats: int = 1) -> bpy.types.Object:
    """A BVH as Blender imports it, less its first frame, played back and forth `repeats` times."""
    fresh()
    addon_utils.enable("io_anim_bvh")
    with blender_silenced():
        bpy.ops.import_anim.bvh(filepath=str(path), update_scene_fps=True)
    for curve in curves_of(bpy.context.object):
        table = read_table(curve)[1:]
        table = np.concatenate([table[:: (-1) ** turn] for turn in range(repeats)])
        for name in POINTS:
            table[name][:, 0] = np.arange(len(table))
        write_table(curve, table)
        curve.update()
    return bpy.context.object


def dials(angles_rad: Floats, fps: int) -> bpy.types.Object:
    """An armature with a bone for each column, keyed about X on every frame."""
    fresh(fps)
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    for _ in range(angles_rad.shape[1] - 1):
        bpy.ops.armature.bone_primitive_add()
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone, column in zip(rig.pose.bones, angles_rad.T, strict=True):
        bone.rotation_mode = "XYZ"
        for frame, angle in enumerate(column):
            bone.rotation_euler.x = angle
            bone.keyframe_insert("rotation_euler", index=0, frame=frame)
    return rig


def in_graph_editor(operator: Callable[..., object], **options: object) -> None:
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = False
    region = next(region for region in area.regions if region.type == "WINDOW")
    with bpy.context.temp_override(window=window, area=area, region=region):
        bpy.ops.graph.select_all(action="SELECT")
        operator(**options)


def decimate(margin: float) -> None:
    in_graph_editor(bpy.ops.graph.decimate, mode="ERROR", remove_error_margin=margin)


def quarters(obj: bpy.types.Object) -> Floats:
    first, last = obj.animation_data.action.frame_range
    return np.arange(math.ceil(4 * first), math.floor(4 * last) + 1) / 4


def evaluated(obj: bpy.types.Object, frames: Sequence[float] | Floats) -> Floats:
    """(curves, frames)"""
    return np.array([[curve.evaluate(frame) for frame in frames] for curve in curves_of(obj)])


def key_counts(obj: bpy.types.Object) -> Ints:
    return np.array([len(curve.keyframe_points) for curve in curves_of(obj)])


def joints(armature: bpy.types.Object) -> Floats:
    """Every bone's head and tail (samples, points, 3) at quarter frames."""
    places = []
    for frame in quarters(armature):
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        places.append([end[:] for bone in armature.pose.bones for end in (bone.head, bone.tail)])
    return np.array(places)


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start
