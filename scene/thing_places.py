"""Where objects stand before a character's tasks move them, and what else moves them."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ..rigs.arrays import Floats
from .actions import STILL, fcurves
from .armature import MappedArmature
from .guards import TRANSFORMS, is_constrained
from .key_table import key_points
from .nla import playing_strips
from .side_actions import side_owner, values_before

# A control stands for the hand if its head is within this share of the hand's length.
SAME_JOINT = 0.05


def lineage(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    """The object, and each parent in turn."""
    while obj is not None:
        yield obj
        obj = obj.parent


def rotation_path(obj: bpy.types.Object) -> str:
    mode = obj.rotation_mode
    return f"rotation_{mode.lower() if len(mode) > 3 else 'euler'}"


def own_turn(obj: bpy.types.Object, values: Floats) -> Quaternion:
    """From the values of its rotation property."""
    if obj.rotation_mode == "QUATERNION":
        return Quaternion(values).normalized()
    if obj.rotation_mode == "AXIS_ANGLE":
        return Quaternion(values[1:], values[0])
    return Euler(values, obj.rotation_mode).to_quaternion()


def delta_turn(obj: bpy.types.Object) -> Quaternion:
    delta = getattr(obj, f"delta_{rotation_path(obj)}", None)
    return Quaternion() if delta is None else own_turn(obj, delta)


class Places:
    """Worked out from the objects' own values, so that nothing depends on the current frame."""

    def __init__(self, armature: bpy.types.Object, mapped: MappedArmature) -> None:
        self.armature, self.mapped = armature, mapped
        self._causes: dict[bpy.types.Object | None, str] = {None: "", armature: ""}
        self._matrices = {armature: mapped.from_armature}

    def start(self, obj: bpy.types.Object) -> tuple[Floats, Floats]:
        """The values of its location and its rotation."""
        before = values_before(obj, self.armature)
        location, rotation = (
            before[path] if path in before else np.array(getattr(obj, path))
            for path in ("location", rotation_path(obj))
        )
        return location, rotation

    def basis(self, obj: bpy.types.Object) -> Floats:
        location, rotation = self.start(obj)
        turn = delta_turn(obj) @ own_turn(obj, rotation)
        matrix = np.array(Matrix.LocRotScale(None, turn, obj.scale * obj.delta_scale))
        matrix[:3, 3] = np.add(location, obj.delta_location)
        return matrix

    def link(self, obj: bpy.types.Object) -> Floats:
        """From the space of its location to its parent's, with any bone at rest."""
        if obj.parent is None:
            return self.mapped.from_world
        holder = np.eye(4)
        if (bone := _parent_bone(obj)) and not bone.use_relative_parent:
            holder = np.array(bone.matrix_local)
            holder[:3, 3] = bone.tail_local
        return holder @ np.array(obj.matrix_parent_inverse)

    def matrix(self, obj: bpy.types.Object) -> Floats:
        """To character space, of an object that has no `mover`."""
        waiting = []
        for each in lineage(obj):
            if each in self._matrices:
                break
            waiting.append(each)
        for each in reversed(waiting):
            above = self._matrices[each.parent] if each.parent else np.eye(4)
            self._matrices[each] = above @ self.link(each) @ self.basis(each)
        return self._matrices[obj]

    def hand(self, obj: bpy.types.Object) -> str | None:
        """The side of the character's hand that carries it."""
        child = next((each for each in lineage(obj) if each.parent == self.armature), None)
        if child is None or (bone := _parent_bone(child)) is None:
            return None
        for side, roles in self.mapped.rig.map.arm_roles.items():
            hand = self.armature.data.bones[roles["hand"]]
            for link in (bone, *bone.parent_recursive):
                if (link.head_local - hand.head_local).length <= SAME_JOINT * hand.length:
                    return side
        return None

    def mover(self, obj: bpy.types.Object) -> str:
        """What moves it besides the character, as a sentence with the way out; or nothing."""
        waiting = []
        while obj not in self._causes:
            waiting.append(obj)
            obj = obj.parent
        cause = self._causes[obj]
        for each in reversed(waiting):
            carried = cause and (
                f"'{each.name}' moves with its parent '{each.parent.name}'. Clear its parent."
            )
            cause = self._causes[each] = self.own_mover(each) or carried
        return cause

    def hindrance(self, obj: bpy.types.Object) -> str:
        """Why it cannot be given keys, as a sentence with the way out; or nothing."""
        name, animation = obj.name, obj.animation_data
        if obj.library:
            return f"'{name}' is linked from a library. Use Object > Library Override > Make first."
        if obj in lineage(self.armature):
            return f"'{name}' is a parent of '{self.armature.name}'. Clear the character's parent."
        if cause := self.mover(obj):
            return cause
        if animation is None:
            return ""
        is_solo = animation.use_nla and any(track.is_solo for track in animation.nla_tracks)
        is_mixed = animation.action_influence < 1 or animation.action_blend_type != "REPLACE"
        if animation.use_tweak_mode or is_solo or is_mixed:
            return f"'{name}' is tweaked, solo or blended in the NLA. Undo that in the NLA editor."
        if side_owner(obj) != self.armature and any(map(_varies, _curves(animation))):
            return (
                f"'{name}' plays '{animation.action.name}', which new keys would displace. "
                "Push that action down in the NLA editor."
            )
        return ""

    def own_mover(self, obj: bpy.types.Object) -> str:
        """As `mover`, but not counting what moves its parent."""
        name, animation, parent = obj.name, obj.animation_data, obj.parent
        if is_constrained(obj):
            return f"'{name}' has a constraint, which would override its keys. Turn that off."
        if parent and parent != self.armature:
            rides = parent.type == "CURVE" and parent.data.use_path
            if rides or obj.parent_type in ("BONE", "VERTEX", "VERTEX_3"):
                return f"'{name}' is carried by '{parent.name}'. Clear its parent."
        if animation is None:
            return ""
        if any(curve.data_path in TRANSFORMS and not curve.mute for curve in animation.drivers):
            return f"'{name}' is moved by a driver. Delete the driver."
        owner = side_owner(obj)
        if owner not in (None, self.armature):
            return f"'{name}' is moved by the tasks of '{owner.name}'. Unlink its action first."
        for player in (*playing_strips(animation), *(() if owner else [animation])):
            if any(c.data_path in TRANSFORMS and _varies(c) for c in _curves(player)):
                return f"'{name}' is animated by '{player.action.name}'. Unlink that action."
        return ""


def _parent_bone(obj: bpy.types.Object) -> bpy.types.Bone | None:
    on_bone = obj.parent_type == "BONE" and obj.parent.type == "ARMATURE"
    return obj.parent.data.bones.get(obj.parent_bone) if on_bone else None


def _curves(player: bpy.types.AnimData | bpy.types.NlaStrip) -> Iterator[bpy.types.FCurve]:
    if player.action and player.action_slot:
        yield from (curve for curve in fcurves(player.action, player.action_slot) if not curve.mute)


def _varies(curve: bpy.types.FCurve) -> bool:
    """Importers key every channel of an object, whether it moves or not."""
    values = key_points(curve)[:, 1]
    return bool(curve.modifiers or curve.sampled_points or (len(values) and np.ptp(values) > STILL))
