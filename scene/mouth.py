"""Find what opens a character's mouth, and turn viseme weights into its channels."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ..rigs.arrays import Floats
from ..rigs.relaxing import relaxed
from ..rigs.rotations import IDENTITY, X, about, inverse, multiply
from ..tasks.speech.conventions import OPENING, by_viseme, key_mixes, name_words
from .actions import Channel
from .armature import MappedArmature
from .binding import bone_channels, rest_turns
from .controls.wiring import Wiring
from .objects import deformed_meshes
from .survey import read_survey, read_weights

GROUP = "Mouth"
WIDEST_RAD = math.radians(14)
JAW_WORDS = ("jaw", "lowerjaw", "jawbone", "mandible", "mouth")  # the likeliest first
# These mark a rig's inner workings, the end of a chain, or some other part of the mouth.
NOT_THE_JAW = {"mch", "org", "upper", "up", "top", "tip", "end", "nub", "corner", "lock", "lip"}
NOT_THE_JAW |= {"l", "r", "left", "right"}
SAME_JOINT_M = 1e-3


class Jaw(NamedTuple):
    bone: str
    shut: Floats  # (4,) the turn from rest that closes it, in character space


class Mouth(NamedTuple):
    """Shape keys, or else a jaw."""

    shapes: Mapping[bpy.types.Key, Mapping[str, Floats]]  # each key's amount (15,) by viseme
    jaw: Jaw | None = None


def read_mouth(armature: bpy.types.Object, mapped: MappedArmature) -> Mouth | None:
    meshes = (*deformed_meshes(armature), *armature.children_recursive)
    keys = dict.fromkeys(obj.data.shape_keys for obj in meshes if _is_own_mesh(obj, armature))
    blocks = [key for key in keys if key and key.use_relative and key.is_editable]
    mixes = key_mixes([_free_keys(key) for key in blocks])
    if shapes := {key: mix for key, mix in zip(blocks, mixes, strict=True) if mix}:
        return Mouth(shapes)
    bone = _jaw_bone(armature, mapped)
    return Mouth({}, Jaw(bone, _shut(armature, mapped, bone))) if bone else None


def mouth_channels(
    armature: bpy.types.Object, mapped: MappedArmature, mouth: Mouth, weights: Floats
) -> tuple[list[Channel], list[tuple[bpy.types.ID, list[Channel]]]]:
    """From viseme weights (samples, 15): the armature's channels, and each shape-key block's."""
    keyed = [
        (key, [Channel(GROUP, _path(name), weights @ by[:, None]) for name, by in mix.items()])
        for key, mix in mouth.shapes.items()
    ]
    if mouth.jaw is None:
        return [], keyed
    bone = armature.pose.bones[mouth.jaw.bone]
    (rest,) = rest_turns([bone.bone], mapped)
    opened = about(X, WIDEST_RAD * weights @ by_viseme(OPENING))
    local = multiply(inverse(rest), opened, mouth.jaw.shut, rest)
    return list(bone_channels(bone, np.zeros((len(weights), 3)), local)), keyed


def _is_own_mesh(obj: bpy.types.Object, armature: bpy.types.Object) -> bool:
    """A rider is carried too, but has a mouth of its own."""
    if obj.type != "MESH":
        return False
    rigs = {modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE"} - {None}
    holder = obj.parent
    while holder and holder.type != "ARMATURE":
        holder = holder.parent
    return armature in (rigs or {holder})


def _path(name: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(name)}"].value'


def _free_keys(key: bpy.types.Key) -> list[str]:
    drivers = key.animation_data.drivers if key.animation_data else ()
    driven = {curve.data_path for curve in drivers if not curve.mute}
    return [b.name for b in key.key_blocks[1:] if not b.mute and _path(b.name) not in driven]


def _jaw_bone(armature: bpy.types.Object, mapped: MappedArmature) -> str | None:
    """By name, among the bones that ride on the head and that nothing else steers."""
    rig_map, ranked = mapped.rig.map, []
    joints = [armature.data.bones[name].head_local for name in rig_map.neck or rig_map.spine[-1:]]
    for bone in armature.data.bones:
        words = set(name_words(bone.name))
        ranks = [rank for rank, word in enumerate(JAW_WORDS) if word in words]
        if not ranks or words & NOT_THE_JAW or bone.name in rig_map.bones:
            continue
        # On a control rig, the face hangs from another bone at the same joint as the head.
        gaps = [(a.head_local - joint).length for a in bone.parent_recursive for joint in joints]
        if min(gaps, default=math.inf) * mapped.unit_m < SAME_JOINT_M:
            # Rigify's faces turn by "jaw_master", and their "jaw" only tweaks the chin.
            ranked.append((ranks[0], "master" not in words, len(gaps), bone.name))
    if not ranked:
        return None
    wiring = Wiring(armature, live=True)
    for *_, name in sorted(ranked):
        is_steered = any(tie.targets or tie.outside for tie in wiring.ties[name])
        if not is_steered and name not in wiring.driven:
            return name
    return None


def _shut(armature: bpy.types.Object, mapped: MappedArmature, bone: str) -> Floats:
    """Many animals are modelled with the mouth open."""
    survey = read_survey(armature, np.empty((0, 3))).transformed(mapped.from_world)
    turns = relaxed(
        survey, mapped.rig.map, lambda: read_weights(armature).transformed(mapped.from_world)
    )
    return turns.get(bone, IDENTITY)
