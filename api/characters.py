"""Add a built-in character."""

from __future__ import annotations

import bpy

from ..errors import FootfallError
from ..rigs.species import load_species
from ..scene.character import build_armature
from ..scene.skin import build_skin


def add_character(species: str, *, name: str | None = None) -> bpy.types.Object:
    """Add a "lion", "horse" or "human" at the origin, facing -Y, and return its armature."""
    data = load_species(species)
    if not isinstance(name, str | None):
        raise FootfallError(f"name must be text, not {name!r}.")
    armature = build_armature(data, name or species.title())
    build_skin(data, armature)
    return armature
