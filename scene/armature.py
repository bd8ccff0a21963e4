"""Read an armature as the solver sees it: mapped, in character space, and standing."""

from __future__ import annotations

from typing import NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError, Notice
from ..rigs.arrays import Floats
from ..rigs.fitting import fit
from ..rigs.placing import character_space
from ..rigs.rig import Rig
from ..rigs.rig_map import RigMap
from ..rigs.seats import Seats
from ..rigs.survey import Survey
from .objects import require_even_scale, world_matrix
from .rig_maps import read_rig_map, require_standing
from .survey import read_skin, read_survey
from .units import metres_per_unit

# No walking animal is outside these heights, and most models that are were made in centimetres.
LIVING_HEIGHTS_M, CENTIMETRES = (0.03, 12.0), 100


class MappedArmature(NamedTuple):
    rig: Rig
    from_world: Floats  # (4, 4) world space to character space
    from_armature: Floats  # (4, 4) the object's space to character space
    seats: Seats
    warnings: tuple[Notice, ...]

    @property
    def unit_m(self) -> float:
        """How far one unit of a bone's location goes in character space."""
        return float(np.linalg.norm(self.from_armature[:3, 0]))

    @property
    def heading_rad(self) -> float:
        """How far round from the world's -Y it faces at rest."""
        return float(np.arctan2(self.from_world[0, 1], self.from_world[0, 0]))


def require_armature(armature: object) -> bpy.types.Object:
    way_out = "Select one, or add one with Add > Armature > Lion, Horse or Human."
    if not isinstance(armature, bpy.types.Object):
        raise FootfallError(f"Footfall needs an armature object, not {armature!r}. {way_out}")
    try:
        name, kind = armature.name, armature.type
    except ReferenceError:
        raise FootfallError(f"That armature has been deleted. {way_out}") from None
    if kind != "ARMATURE":
        raise FootfallError(f"'{name}' is of type {kind.title()}, not an armature. {way_out}")
    if armature.data.is_editmode:
        raise FootfallError(f"'{name}' is in Edit Mode. Switch to Object Mode or Pose Mode.")
    return armature


def read_armature(
    armature: bpy.types.Object, rig_map: RigMap | None = None, *, size: float = 1.0
) -> MappedArmature:
    """With its own rig map, unless another is to be tried, and as if `size` times as large."""
    rig_map = rig_map or read_rig_map(armature)
    require_even_scale(armature)
    survey = read_survey(armature, read_skin(armature))
    require_standing(armature, survey, rig_map)
    from_world = character_space(survey, rig_map)
    from_world[:3] *= metres_per_unit(bpy.context.scene)
    factor, warnings = _to_life_size(armature.name, survey.transformed(from_world), rig_map)
    from_world[:3] *= factor * size
    from_armature = from_world @ world_matrix(armature)
    legs = (armature.pose.bones[name] for bones in rig_map.legs.values() for name in bones)
    limits = {bone.name: found for bone in legs if (found := _limits(bone, from_armature))}
    rig, seats = fit(survey.transformed(from_world), rig_map, limits)
    warnings += _unlike_a_person(armature.name, rig)
    return MappedArmature(rig, from_world, from_armature, seats, warnings)


def _to_life_size(name: str, survey: Survey, rig_map: RigMap) -> tuple[float, tuple[Notice, ...]]:
    height_m, (least, most) = survey.top(rig_map.bones), LIVING_HEIGHTS_M
    if rig_map.real_height_m:
        return rig_map.real_height_m / height_m, ()
    if rig_map.built_in or least <= height_m <= most:
        return 1.0, ()
    factor = CENTIMETRES if height_m < least else 1 / CENTIMETRES
    message = (
        f"'{name}' is {height_m:.3g} m tall in the scene, so it moves as if it were "
        f"{factor * height_m:.3g} m. Set Real Height in the Rig Map panel, or use --real-height."
    )
    return factor, (Notice("real_height", None, message),)


def _unlike_a_person(name: str, rig: Rig) -> tuple[Notice, ...]:
    if rig.map.kind != "biped" or rig.map.arm_roles or rig.map.stands_on == "soles":
        return ()
    message = (
        f"'{name}' stands on the toes of two legs, as a bird does. Its steps are timed as a "
        "person's, and wings or arms stay as they are unless you set them in the Rig Map panel."
    )
    return (Notice("bird_like", None, message),)


def _limits(bone: bpy.types.PoseBone, from_armature: Floats) -> tuple[float, float] | None:
    """The bone's IK limits about whichever of its axes lies across the body."""
    axes = from_armature[:3, :3] @ np.array(bone.bone.matrix_local)[:3, :3]
    across = int(np.abs(axes[0]).argmax())
    axis = "xyz"[across]
    if not getattr(bone, f"use_ik_limit_{axis}"):
        return None
    low, high = getattr(bone, f"ik_min_{axis}"), getattr(bone, f"ik_max_{axis}")
    return (low, high) if axes[0, across] > 0 else (-high, -low)
