"""Make a character's whole skin from its recipe."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Floats, Ints, seal
from ..species import Species, load_species, right_name
from .mesh import Mesh, cut, join, mirror
from .recipe import Colour, Part, Recipe, load_recipe
from .remesh import remesh
from .shapes import distance
from .soles import bind_feet, flatten_soles
from .surface import left_surface
from .trim import grow_locks, lay_line, raise_patch
from .weights import bone_columns, draped, limited, part_weights


@dataclass(frozen=True)
class Body:
    """A skin in the rest pose, in the armature's space."""

    points_m: Floats  # (vertices, 3)
    faces: Ints  # (faces, 3)
    face_colours: Ints  # (faces,), into `colours`
    weights: Floats  # (vertices, bones)
    colours: tuple[Colour, ...]
    bones: tuple[str, ...]

    def __post_init__(self) -> None:
        vertices, faces = len(self.points_m), len(self.faces)
        seal(self, points_m=(vertices, 3), weights=(vertices, len(self.bones)))
        seal(self, faces=(faces, 3), face_colours=(faces,))


@cache
def load_body(species: str) -> Body:
    """A built-in character's skin. It takes a second or two to make, so it is made once."""
    return build_body(load_species(species))


def build_body(species: Species) -> Body:
    recipe, columns = load_recipe(species), bone_columns(species)
    twins = np.arange(len(columns))
    for bone, column in columns.items():
        if bone.endswith(".L"):
            twins[column], twins[columns[right_name(bone)]] = columns[right_name(bone)], column

    halves: dict[str, Mesh] = {}
    for name, part in recipe.parts.items():
        left = _left_half(species, recipe, part)
        if part.over:
            left = draped(species, part, left, recipe.parts[part.over], halves[part.over])
        halves[name] = left
    parts = {name: mirror(left, twins) for name, left in halves.items()}
    pieces = list(parts.values())
    for seed, locks in enumerate(recipe.locks):
        # Locks that run off a part carry on over the one under it.
        layers = [name for name in (recipe.parts[locks.part].over, locks.part) if name]
        shapes = [shape for name in layers for shape in recipe.parts[name].shapes]
        hair = grow_locks(locks, shapes, parts[locks.part], seed)
        pieces.append(mirror(hair, twins) if locks.parted else hair)
    for line in recipe.lines:
        cord = lay_line(line, recipe.parts[line.part].shapes, parts[line.part])
        pieces.append(mirror(cord, twins) if line.path_m[:, 0].any() else cord)
    for patch in recipe.patches:
        rings = raise_patch(patch, recipe.parts[patch.part].shapes, parts[patch.part])
        pieces.append(mirror(rings, twins) if patch.frame.origin_m[0] else rings)
    points_m, faces, colours, weights = join(pieces)
    return Body(points_m, faces, colours, limited(weights), recipe.colours, tuple(columns))


def _left_half(species: Species, recipe: Recipe, part: Part) -> Mesh:
    points, faces = left_surface(part.shapes, part.cell_m)
    points, faces = remesh(part.shapes, points, faces, part.edge_m, part.turn_deg, part.detail)
    weights = part_weights(species, recipe.joints, part, points, faces)
    mesh = Mesh(points, faces, np.full(len(faces), part.colour), weights)
    for paint in part.paints:
        mesh, level = cut(mesh, distance(paint.shapes, mesh.points_m))
        inside = level[mesh.faces].sum(axis=1) < 0
        mesh = mesh._replace(colours=np.where(inside, paint.colour, mesh.colours))
    return bind_feet(species, flatten_soles(mesh))
