"""Which curves and keys the animator means: the active object's, or those picked in an editor."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ..errors import FootfallError
from ..rigs.arrays import Bools, Floats
from ..scene.actions import fcurves, is_discrete, is_locked
from ..scene.draft import require_action
from ..scene.key_table import is_stepped, read_table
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
    keys = read_table(curve, ("co", "select_control_point"))
    return keys["co"][keys["select_control_point"] & np.isfinite(keys["co"][:, 0]), 0]


def editor_curves(context: bpy.types.Context) -> list[bpy.types.FCurve]:
    """The unlocked curves that an editor shows; anywhere else, the active object's."""
    if context.area and context.area.type in ("GRAPH_EDITOR", "DOPESHEET_EDITOR"):
        curves = context.visible_fcurves or ()
    else:
        obj = animated_object(context)
        animation = obj and obj.animation_data
        playing = animation and animation.action and animation.action_slot
        curves = fcurves(animation.action, animation.action_slot) if playing else ()
    return [curve for curve in curves if not is_locked(curve)]


def key_selection(curve: bpy.types.FCurve, context: bpy.types.Context) -> Bools:
    """In the Graph Editor, a key counts as selected if one of its handles is."""
    fields = ["select_control_point"]
    if context.area and context.area.type == "GRAPH_EDITOR" and context.space_data.show_handles:
        fields += ["select_left_handle", "select_right_handle"]
    keys = read_table(curve, fields)
    return np.any([keys[field] for field in fields], axis=0)


def selected_keys(context: bpy.types.Context) -> list[tuple[bpy.types.FCurve, Bools]]:
    found = [(curve, key_selection(curve, context)) for curve in editor_curves(context)]
    found = [(curve, keys) for curve, keys in found if keys.any()]
    if not found:
        raise FootfallError("No keys are selected. Select some on a curve that is not locked.")
    # A column of keys takes in switches and linked actions, which are meant only if alone.
    for unmeant in (lambda curve: curve.id_data.library, is_discrete, _all_steps):
        found = [(curve, keys) for curve, keys in found if not unmeant(curve)] or found
    return found


def _all_steps(curve: bpy.types.FCurve) -> bool:
    return is_stepped(read_table(curve, ["interpolation"]))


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
