"""A command's input file: keep it safe, and find the character in it."""

from __future__ import annotations

from pathlib import Path

import bpy

from .. import api
from ..errors import FootfallError, did_you_mean
from ..rigs.species import SPECIES
from ..scene import importers
from ..scene.files import open_blend, require_file
from .arguments import INPUTS

OPTION = "--armature"  # how the user names one, for messages


def protect_input(source: Path, output: Path, force: bool) -> None:
    if not force and source.is_file() and output.exists() and source.samefile(output):
        raise FootfallError(
            f"'{output}' is the input file. Name another output, or add --force to replace it."
        )


def require_character(source: str) -> None:
    """A species, or a file that is there."""
    if Path(source).suffix:
        _require_rigged_kind(Path(source))
        require_file(Path(source))
    elif source.lower() not in SPECIES:
        raise FootfallError(
            f"There is no character called '{source}'.{did_you_mean(source, SPECIES)} "
            f"Choose {', '.join(SPECIES)}, or a rigged file."
        )


def open_character(path: Path, name: str | None, option: str = OPTION) -> bpy.types.Object:
    """Open a .blend, and return the armature of that name, or else its one mapped armature."""
    if path.suffix.lower() != ".blend":
        raise FootfallError(
            f"'{path}' is not a .blend file, the only kind that this command reads."
        )
    open_blend(path)
    return _find_character(path, name, option)


def load_character(
    path: Path, name: str | None, bvh_unit_m: float | None, option: str = OPTION
) -> bpy.types.Object:
    """As `open_character`, from any kind of file. An imported one's animations are stashed."""
    if path.suffix.lower() == ".blend":
        return open_character(path, name, option)
    _require_rigged_kind(path)
    importers.load_at_rest(path, bvh_unit_m)
    return _find_character(path, name, option)


def _require_rigged_kind(path: Path) -> None:
    if path.suffix.lower() not in INPUTS:
        raise FootfallError(f"'{path}' is not a rigged file. Give one of: {' '.join(INPUTS)}")


def _find_character(path: Path, name: str | None, option: str) -> bpy.types.Object:
    armatures = {obj.name: obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"}
    if not armatures:
        raise FootfallError(f"'{path}' has no armature in its scene.")
    if name is not None:
        if name not in armatures:
            raise FootfallError(
                f"'{path}' has no armature called '{name}'. Choose from: {', '.join(armatures)}."
            )
        return armatures[name]

    mapped, refusals = [], []
    for armature in armatures.values():
        try:
            api.map_rig(armature)
            mapped.append(armature)
        except FootfallError as refusal:
            refusals.append(refusal)
    if not mapped:
        raise refusals[0]
    if len(mapped) > 1:
        names = ", ".join(armature.name for armature in mapped)
        raise FootfallError(f"'{path}' has several characters. Pick one with {option}: {names}.")
    return mapped[0]
