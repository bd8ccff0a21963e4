"""The built-in characters' bones, read from `characters/<species>/skeleton.toml`.

Positions are metres, with the character facing -Y, its left at +X and its soles on z = 0. A bone
with no `head` is connected to its parent's tail. `swing` is a joint's range in degrees from rest,
positive as the bone's far end swings backward; `spread` is its sideways range, and a joint
without one is a hinge. A bone swings about its own X axis, which is as near as can be to `hinge`:
by default its connected parent's, or else the character's left. Only the left side is written:
the right is its mirror image.
"""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import FootfallError, did_you_mean

SPECIES = ("lion", "horse", "human")
FOLDER = Path(__file__).parent / "characters"

Point = tuple[float, float, float]


@dataclass(frozen=True)
class BoneSpec:
    name: str
    parent: str | None
    head_m: Point
    tail_m: Point
    connected: bool
    deform: bool
    swing_deg: tuple[float, float] | None
    spread_deg: float
    hinge: Point


@dataclass(frozen=True)
class Species:
    name: str
    bones: tuple[BoneSpec, ...]  # parents first
    stored_map: dict[str, Any]  # as it is saved on the armature

    @property
    def fingers(self) -> list[str]:
        """The bones beyond the hands, which no gait moves."""
        hands = {roles["hand"] for roles in self.stored_map["arms"].values()}
        found: list[str] = []
        for bone in self.bones:
            if bone.parent in hands or bone.parent in found:
                found.append(bone.name)
        return found


def load_species(name: str) -> Species:
    if name not in SPECIES:
        raise FootfallError(
            f"There is no character called {name!r}.{did_you_mean(str(name), SPECIES)} "
            f"Choose from: {', '.join(SPECIES)}."
        )
    data = tomllib.loads((FOLDER / name / "skeleton.toml").read_text(encoding="utf-8"))
    bones: dict[str, BoneSpec] = {}
    for bone, row in data["bones"].items():
        hinge = (1.0, 0.0, 0.0) if "head" in row else bones[row["parent"]].hinge
        bones[bone] = BoneSpec(
            name=bone,
            parent=row.get("parent"),
            head_m=tuple(row["head"]) if "head" in row else bones[row["parent"]].tail_m,
            tail_m=tuple(row["tail"]),
            connected="head" not in row,
            deform=row.get("deform", True),
            swing_deg=tuple(row["swing"]) if "swing" in row else None,
            spread_deg=row.get("spread", 0.0),
            hinge=tuple(row.get("hinge", hinge)),
        )
    right = [_mirrored(bone) for bone in bones.values() if bone.name.endswith(".L")]
    stored_map = data["map"]
    for limbs in (stored_map["legs"], stored_map.setdefault("arms", {})):
        for limb, roles in list(limbs.items()):
            limbs["R" + limb[1:]] = {role: right_name(bone) for role, bone in roles.items()}
    return Species(name, (*bones.values(), *right), stored_map)


def right_name(bone: str) -> str:
    """The right-hand twin of a left bone; a bone on the midline is its own twin."""
    return bone[:-2] + ".R" if bone.endswith(".L") else bone


def _mirrored(bone: BoneSpec) -> BoneSpec:
    return replace(
        bone,
        name=right_name(bone.name),
        parent=bone.parent and right_name(bone.parent),
        head_m=(-bone.head_m[0], *bone.head_m[1:]),
        tail_m=(-bone.tail_m[0], *bone.tail_m[1:]),
        hinge=(bone.hinge[0], -bone.hinge[1], -bone.hinge[2]),  # the same angle, the mirrored pose
    )
