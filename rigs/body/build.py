"""Make a character's whole skin from its recipe."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Floats, Ints, seal
from ..species import Species, load_species, right_name
from .mesh import Mesh, cut, join, mirror
from .mouth import Insides, insides, let_in
from .mouth_recipe import Mouth
from .recipe import Colour, Part, Recipe, load_recipe
from .remesh import remesh
from .shapes import distance
from .soles import bind_feet, flatten_soles
from .surface import left_surface
from .trim import grow_locks, lay_line, raise_patch
from .visemes import face_offsets, jaw_offset, tongue_offset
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
    shape_names: tuple[str, ...]
    shape_offsets_m: Floats  # (shapes, vertices, 3)

    def __post_init__(self) -> None:
        vertices, faces = len(self.points_m), len(self.faces)
        seal(self, points_m=(vertices, 3), weights=(vertices, len(self.bones)))
        seal(self, faces=(faces, 3), face_colours=(faces,))
        seal(self, shape_offsets_m=(len(self.shape_names), vertices, 3))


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
        if recipe.mouth and recipe.mouth.part == name:
            left = let_in(recipe.mouth, part.shapes, left)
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
    offsets: dict[str, Floats] = {}
    if mouth := recipe.mouth:
        lefts = insides(mouth, recipe.parts[mouth.part].shapes, halves[mouth.part])
        inside = Insides(*(mirror(left, twins) for left in lefts))
        offsets = _mouth_shapes(mouth, pieces, parts[mouth.part], inside)
        pieces += inside
    points_m, faces, colours, weights = join(pieces)
    return Body(
        points_m,
        faces,
        colours,
        limited(weights),
        recipe.colours,
        tuple(columns),
        tuple(offsets),
        np.reshape(list(offsets.values()), (len(offsets), *points_m.shape)),
    )


def _mouth_shapes(
    mouth: Mouth, pieces: list[Mesh], face: Mesh, inside: Insides
) -> dict[str, Floats]:
    """Offsets (vertices, 3) of the pieces, one of which is the face, and then of the inside."""
    found = {}
    for name, viseme in mouth.visemes.items():
        moves = {
            id(face): face_offsets(mouth, viseme, face.points_m),
            id(inside.lower_teeth): jaw_offset(viseme),
            id(inside.tongue): tongue_offset(viseme),
        }
        found[name] = np.vstack(
            [np.broadcast_to(moves.get(id(p), 0.0), p.points_m.shape) for p in (*pieces, *inside)]
        )
    return found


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
