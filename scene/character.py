"""Build a built-in character's armature in the scene."""

from __future__ import annotations

import json
import math

import bpy
from mathutils import Vector

from ..rigs.species import BoneSpec, Species
from .rig_maps import RIG_MAP_KEY
from .units import metres_per_unit

FINGERS_KEY, FINGERS_VERSION = "footfall_fingers", 1


def build_armature(species: Species, name: str) -> bpy.types.Object:
    """Add the armature, and leave it as the only selected object and the active one."""
    context = bpy.context
    if context.mode != "OBJECT" and bpy.ops.object.mode_set.poll():
        bpy.ops.object.mode_set(mode="OBJECT")
    data = bpy.data.armatures.new(name)
    data[RIG_MAP_KEY] = json.dumps(species.stored_map)
    if fingers := species.fingers:
        data[FINGERS_KEY] = {"version": FINGERS_VERSION, "bones": dict.fromkeys(fingers, True)}
    data.display_type = "STICK"  # thicker bones would poke through the slim legs
    armature = bpy.data.objects.new(name, data)
    context.collection.objects.link(armature)
    for other in context.view_layer.objects.selected[:]:
        other.select_set(False)
    armature.select_set(True)
    context.view_layer.objects.active = armature

    scale = 1 / metres_per_unit(context.scene)
    bpy.ops.object.mode_set(mode="EDIT")
    for spec in species.bones:
        bone = data.edit_bones.new(spec.name)
        bone.head, bone.tail = Vector(spec.head_m) * scale, Vector(spec.tail_m) * scale
        bone.align_roll(Vector(spec.hinge).cross(bone.vector))  # every hinge turns about X
        bone.parent = data.edit_bones[spec.parent] if spec.parent else None
        bone.use_connect, bone.use_deform = spec.connected, spec.deform
    bpy.ops.object.mode_set(mode="OBJECT")

    for spec in species.bones:
        _set_limits(armature.pose.bones[spec.name], spec)
    if fingers:
        hidden = data.collections.new("Fingers")
        hidden.is_visible = False  # drawn, they would cover the hands
        for finger in fingers:
            hidden.assign(data.bones[finger])
    return armature


def own_fingers(armature: bpy.types.Object) -> list[str]:
    """The finger bones that it was built with and still has, but none that an animator added."""
    stored = armature.data.get(FINGERS_KEY)
    if not hasattr(stored, "get") or stored.get("version") != FINGERS_VERSION:
        return []
    return [name for name in stored.get("bones", ()) if name in armature.data.bones]


def _set_limits(bone: bpy.types.PoseBone, spec: BoneSpec) -> None:
    """Limits go in the IK settings, where they guide solvers and never fight a hand-made pose."""
    if spec.swing_deg is None:
        return
    bone.use_ik_limit_x = True
    bone.ik_min_x, bone.ik_max_x = map(math.radians, spec.swing_deg)
    bone.lock_ik_y = True
    bone.lock_ik_z = not spec.spread_deg
    bone.use_ik_limit_z = bool(spec.spread_deg)
    bone.ik_min_z, bone.ik_max_z = -math.radians(spec.spread_deg), math.radians(spec.spread_deg)
