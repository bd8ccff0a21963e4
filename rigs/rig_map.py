"""Which bones play which part, and the versioned text in which that is stored."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import FootfallError, did_you_mean

VERSION = 1
LEGS = {"quadruped": ("LF", "RF", "LH", "RH"), "biped": ("L", "R")}
# From the top down. Each names a bone, and the joint at its head.
LEG_ROLES = ("girdle", "upper", "lower", "cannon", "pastern", "foot", "toe")
NEEDED_LEG_ROLES = ("upper", "lower", "foot")
ARM_ROLES = ("upper", "lower", "hand")


@dataclass(frozen=True)
class RigMap:
    style: str
    root: str
    spine: tuple[str, ...]  # pelvis to chest
    neck: tuple[str, ...]  # ending with the head
    tail: tuple[str, ...]
    leg_roles: Mapping[str, Mapping[str, str]]  # leg -> role -> bone
    arm_roles: Mapping[str, Mapping[str, str]]

    def __post_init__(self) -> None:
        if not any(set(self.leg_roles) == set(legs) for legs in LEGS.values()):
            raise ValueError("its legs must be LF, RF, LH and RH, or L and R")
        for leg, roles in self.leg_roles.items():
            if not set(NEEDED_LEG_ROLES) <= set(roles) <= set(LEG_ROLES):
                raise ValueError(f"leg {leg} needs {NEEDED_LEG_ROLES}, and may have {LEG_ROLES}")
        for arm, roles in self.arm_roles.items():
            if arm not in LEGS["biped"] or set(roles) != set(ARM_ROLES):
                raise ValueError(f"arms are L and R, each with {ARM_ROLES}")
        if len(self.spine) < 2:
            raise ValueError("its spine needs two bones or more")
        names = self.bones
        if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            raise ValueError("each part needs a bone name of its own")

    @property
    def kind(self) -> str:
        return "quadruped" if len(self.leg_roles) == len(LEGS["quadruped"]) else "biped"

    @property
    def legs(self) -> dict[str, tuple[str, ...]]:
        """Each leg's bones, from the top down."""
        return {
            leg: tuple(roles[role] for role in LEG_ROLES if role in roles)
            for leg, roles in self.leg_roles.items()
        }

    @property
    def hind_legs(self) -> tuple[str, ...]:
        """Left, then right. Footfall timing counts from the left one."""
        return LEGS[self.kind][-2:]

    @property
    def bones(self) -> tuple[str, ...]:
        limbs = (*self.leg_roles.values(), *self.arm_roles.values())
        limb_bones = (bone for roles in limbs for bone in roles.values())
        return (self.root, *self.spine, *self.neck, *self.tail, *limb_bones)


def parse_rig_map(text: Any, rig_name: str, bones: Collection[str]) -> RigMap:
    """Read a stored map, and check that the rig still has the bones that it names."""
    try:
        data = json.loads(text)
        if data["version"] > VERSION:
            raise FootfallError(
                f"The rig map of '{rig_name}' is version {data['version']}, and this Footfall "
                f"reads up to version {VERSION}. Update Footfall."
            )
        rig_map = RigMap(
            style=str(data["style"]),
            root=data["root"],
            spine=tuple(data["spine"]),
            neck=tuple(data["neck"]),
            tail=tuple(data["tail"]),
            leg_roles={leg: dict(roles) for leg, roles in data["legs"].items()},
            arm_roles={arm: dict(roles) for arm, roles in data["arms"].items()},
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise FootfallError(
            f"The rig map of '{rig_name}' is damaged: {cause}. Add the character again."
        ) from error
    for wanted in rig_map.bones:
        if wanted not in bones:
            hint = did_you_mean(wanted, set(bones) - set(rig_map.bones))
            raise FootfallError(
                f"'{rig_name}' has no bone '{wanted}', which its rig map needs.{hint} "
                "Give the bone its name back."
            )
    return rig_map
