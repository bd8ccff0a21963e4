"""A mouth that can open: rings of lip let into the face, a pocket behind, teeth and a tongue.

Everything here is a left half, whose rings run from the midline above to the midline below.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .mesh import Mesh, cut
from .mouth_recipe import Mouth
from .shapes import Shape, project
from .weights import borrowed

LIP_POINTS = 15  # odd, so that one is the corner and each of the upper lip's has one below it
FACE_DEPTH_M = 0.04  # skin further behind the lips than this is not cut
TOOTH_M = 0.002  # from front to back
FORWARD = np.array([0.0, -1, 0])


class Insides(NamedTuple):
    upper_teeth: Mesh
    lower_teeth: Mesh
    tongue: Mesh


def let_in(mouth: Mouth, shapes: Sequence[Shape], left: Mesh) -> Mesh:
    """The face with its lips. They run on into the pocket, so the surface stays closed."""
    offsets = left.points_m - mouth.at_m
    beyond = np.linalg.norm(offsets[:, ::2] / mouth.hole_m, axis=1) - 1
    face, level = cut(left, np.where(offsets[:, 1] < FACE_DEPTH_M, beyond, 1.0))
    kept = level[face.faces].sum(axis=1) > 0
    rim = np.intersect1d(np.flatnonzero(level == 0), face.faces[kept])
    rim_rad = np.arctan2(*((face.points_m[rim] - mouth.at_m)[:, ::2] / mouth.hole_m).T)
    rim, rim_rad = rim[rim_rad.argsort()], np.sort(rim_rad)

    round_rad = np.linspace(0, np.pi, LIP_POINTS)
    rings = _rings(mouth, shapes, round_rad)
    index = len(face.points_m) + np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    added = np.vstack([*rings, rings[-1, [0, -1]].mean(axis=0)])
    end = index[-1, -1:] + 1
    bands = [
        _band(rim, rim_rad, index[0], round_rad),
        *(_band(outer, round_rad, inner, round_rad) for outer, inner in pairwise(index)),
        _band(index[-1], round_rad, end, round_rad[:1]),
    ]
    colours = np.repeat([face.colours[~kept][0], *mouth.colours], [len(band) for band in bands])
    used, faces = np.unique(np.vstack([face.faces[kept], *bands]).ravel(), return_inverse=True)
    return Mesh(
        np.vstack([face.points_m, added])[used],
        faces.reshape(-1, 3),
        np.r_[face.colours[kept], colours],
        np.vstack([face.weights, _weights(mouth, left, len(added))])[used],
    )


def insides(mouth: Mouth, shapes: Sequence[Shape], face: Mesh) -> Insides:
    def sheet(rows: Floats, colour: int) -> Mesh:
        index = np.arange(rows[..., 0].size).reshape(rows.shape[:2])
        along = np.linspace(0, 1, rows.shape[1])
        faces = np.vstack([_band(a, along, b, along) for a, b in pairwise(index)])
        colours, weights = np.full(len(faces), colour), _weights(mouth, face, index.size)
        return Mesh(rows.reshape(-1, 3), faces, colours, weights)

    upper, lower = (sheet(_teeth(mouth, shapes, row), mouth.teeth_colour) for row in mouth.teeth_m)
    return Insides(upper, lower, sheet(_tongue(mouth), mouth.tongue_colour))


def _rings(mouth: Mouth, shapes: Sequence[Shape], round_rad: Floats) -> Floats:
    """Points (rings, LIP_POINTS, 3)."""
    width, above, below, relief = mouth.rings_m.T[..., None]
    across, up = np.sin(round_rad).round(12), np.cos(round_rad)
    # Lips thin out towards the corners, both in height and in how far they stand out.
    taper = np.where(relief > 0, np.abs(up) ** 0.5, 1)
    x = width * across
    z = np.where(up > 0, above, below) * up * taper + mouth.smile(x)
    return _on_face(mouth, shapes, x, z) + (relief * taper**2)[..., None] * FORWARD


def _teeth(mouth: Mouth, shapes: Sequence[Shape], row_m: Floats) -> Floats:
    """Rows (4, points, 3) over the top, front and bottom of a band that follows the lips' curve."""
    width, top, bottom, depth = row_m
    x = np.linspace(0, width, 6)
    arch = _on_face(mouth, shapes, x, mouth.smile(x) / 2)
    section = [(TOOTH_M, top), (0, top), (0, bottom), (TOOTH_M, bottom)]
    return arch + np.array([[0, depth + back, up] for back, up in section])[:, None]


def _tongue(mouth: Mouth) -> Floats:
    """Half rings (rings, points, 3) of an egg, from its root to all but its very tip."""
    depth, height, *radii = mouth.tongue_m
    along, around = np.linspace(0.6, 3.1, 6)[:, None], np.linspace(0, np.pi, 5)
    x, z = np.sin(along) * np.sin(around).round(12), np.sin(along) * np.cos(around)
    egg: Floats = np.stack(np.broadcast_arrays(x, np.cos(along), z), axis=-1) * radii
    return egg + mouth.at_m + (0, depth, height)


def _on_face(mouth: Mouth, shapes: Sequence[Shape], x_m: Floats, z_m: Floats) -> Floats:
    flat = np.stack([x_m, np.zeros_like(x_m), z_m], axis=-1) + mouth.at_m
    return project(shapes, flat.reshape(-1, 3), FORWARD).reshape(flat.shape)


def _weights(mouth: Mouth, face: Mesh, count: int) -> Floats:
    """The same for all of the mouth, so that no pose of the bones can part closed lips."""
    return borrowed(face.points_m, face.weights, mouth.at_m[None]).repeat(count, axis=0)


def _band(outer: Ints, outer_at: Floats, inner: Ints, inner_at: Floats) -> Ints:
    """Triangles between two rows of vertices, each stepping along the row that is further back."""
    middles = np.r_[outer_at[1:] + outer_at[:-1], inner_at[1:] + inner_at[:-1]]
    is_outer = middles.argsort(kind="stable") < len(outer) - 1
    i, j = np.cumsum(is_outer), np.cumsum(~is_outer)
    ahead = np.where(is_outer, outer[i], inner[j])
    return np.column_stack([outer[i - is_outer], inner[j - ~is_outer], ahead])
