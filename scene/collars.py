"""The collar bones, which a gait leaves at rest and a climb raises with the arms."""

from __future__ import annotations

import bpy
import numpy as np

from ..rigs.arrays import Floats
from ..rigs.rotations import IDENTITY
from ..rigs.seats import Seat
from .armature import MappedArmature
from .keying import has_controls
from .objects import transformed

SHORTEST = 0.3  # of the way from the midline to the shoulder


def with_collars(
    armature: bpy.types.Object, mapped: MappedArmature
) -> tuple[MappedArmature, dict[str, Floats]]:
    """Seated on two more bones after the skeleton's, left and then right; and their heads, by
    side. A control rig's are left to its own constraints."""
    rig, seats, heads_m = mapped.rig, dict(mapped.seats), dict[str, Floats]()
    if has_controls(armature, seats):
        return mapped, heads_m
    for number, side in enumerate("LR"):
        name = rig.map.arm_roles[side]["upper"]
        arm = armature.data.bones[name]
        if (collar := arm.parent) is None or collar.name in seats or collar.parent is None:
            continue
        ends_m = transformed(mapped.from_armature, np.array([collar.head_local, arm.head_local]))
        link_m, shoulder_m = ends_m[1] - ends_m[0], rig.skeleton.head(name)
        if collar.parent.name in rig.skeleton.names and link_m[0] / shoulder_m[0] > SHORTEST:
            heads_m[side] = shoulder_m - link_m
            seats[collar.name] = Seat(len(rig.skeleton.names) + number, IDENTITY, np.zeros(3))
    return mapped._replace(seats=seats), heads_m
