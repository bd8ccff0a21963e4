"""Tell which bones of an armature play which part."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import bpy

from ..scene.armature import read_rig_map, require_armature


@dataclass(frozen=True)
class RigSummary:
    kind: str  # "quadruped" or "biped"
    legs: Mapping[str, tuple[str, ...]]  # deforming bones, top down


def map_rig(armature: bpy.types.Object) -> RigSummary:
    """The armature's kind and legs. Writes nothing."""
    rig_map = read_rig_map(require_armature(armature))
    return RigSummary(rig_map.kind, rig_map.legs)
