"""Which curves the animator means: the active object's, or those picked in an editor."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ..errors import FootfallError
from ..rigs.arrays import Floats
from ..scene.actions import fcurves
from ..scene.draft import require_action
from .base import active_armature

Jobs = list[tuple[bpy.types.ID, list[bpy.types.FCurve] | None]]


def animated_object(context: bpy.types.Context) -> bpy.types.Object:
    """The active object, or its armature where that is what has the action, or else None."""
    for obj in (context.active_object, active_armature(context)):
        if obj and obj.animation_data and obj.animation_data.action:
            return obj
    return active_armature(context) or context.active_object


def in_graph_editor(context: bpy.types.Context) -> bool:
    return context.area is not None and context.area.ui_type == "FCURVES"


def selected_curves(context: bpy.types.Context) -> tuple[Jobs, tuple[int, int] | None]:
    """The selected curves by owner, and the frames that their selected keys span, if any."""
    if not in_graph_editor(context):
        obj = animated_object(context)
        animation = require_action(obj)
        curves = list(fcurves(animation.action, animation.action_slot))
        if context.mode != "POSE":
            return [(obj, [curve for curve in curves if curve.select])], None
        paths = tuple(bone.path_from_id() for bone in context.selected_pose_bones)
        return [(obj, [curve for curve in curves if curve.data_path.startswith(paths)])], None

    shown = [curve for curve in context.visible_fcurves or () if not curve.hide]
    picked = {curve: frames for curve in shown if len(frames := _selected_frames(curve))}
    if not picked:
        return _by_owner([curve for curve in shown if curve.select], context), None
    frames = np.concatenate(list(picked.values()))
    return _by_owner(list(picked), context), (math.floor(frames.min()), math.ceil(frames.max()))


def _selected_frames(curve: bpy.types.FCurve) -> Floats:
    keys = curve.keyframe_points
    selected, points = np.empty(len(keys), bool), np.empty((len(keys), 2), np.float32)
    keys.foreach_get("select_control_point", selected)
    keys.foreach_get("co", points.ravel())
    return points[selected & np.isfinite(points[:, 0]), 0]


def _by_owner(curves: Sequence[bpy.types.FCurve], context: bpy.types.Context) -> Jobs:
    jobs: Jobs = []
    wanted, near = set(curves), (context.active_object, *context.selected_objects)
    for action in dict.fromkeys(c.id_data for c in curves if c.id_data.id_type == "ACTION"):
        for slot in action.slots:
            own = [curve for curve in fcurves(action, slot) if curve in wanted]
            players = [user for user in slot.users() if user.animation_data.action_slot == slot]
            if own and players:
                jobs.append((next((obj for obj in near if obj in players), players[0]), own))
    if not jobs:
        raise FootfallError("Select some keys or channels of an action, or turn off Only Selected.")
    return jobs
