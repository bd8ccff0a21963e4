"""Skin weights: a point follows the shapes that it lies on, and a shape its chain of bones."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats, Ints, unit
from ..species import Species
from .mesh import Mesh, dot, half_edges, smoothstep, sum_at
from .recipe import Joint, Part, Sinew
from .shapes import distance

MAX_BONES = 4  # what game engines and glTF's first weight set hold
FAINTEST = 0.004
SPREAD_LIMIT = 2.2  # no shape moves skin further from it than this many times `soften_m`
BETWEEN_LIMBS_M = 0.14  # nearer to the midline than this, a draped part lets go of the limbs


def bone_columns(species: Species) -> dict[str, int]:
    """Each deforming bone's column in a mesh's weights."""
    return {name: i for i, name in enumerate(b.name for b in species.bones if b.deform)}


def part_weights(
    species: Species, joints: Mapping[str, Joint], part: Part, points: Floats, faces: Ints
) -> Floats:
    """Weights (vertices, bones) of a part's left half."""
    solids = [shape for shape in part.shapes if not shape.carve]
    chains = list(dict.fromkeys(shape.bones for shape in solids))
    gaps = np.column_stack([distance([s for s in solids if s.bones == c], points) for c in chains])
    gaps = (gaps - gaps.min(axis=1, keepdims=True)) / part.soften_m

    # Spreading shares along the surface, not through the air, keeps limbs from pulling on a
    # belly that is merely near. The midline follows no limb, so the halves stay joined.
    is_limb = np.array([any(bone.endswith(".L") for bone in chain) for chain in chains])
    free = ~np.outer(points[:, 0] == 0, is_limb)
    shares = _spread(smoothstep(1 - gaps), faces, free, part.smoothing)
    shares *= smoothstep(SPREAD_LIMIT - gaps)
    for shape in (shape for shape in solids if shape.firm):
        grip = shape.firm * smoothstep(1 - distance([shape], points) / part.soften_m)
        shares *= 1 - grip[:, None]
        shares[:, chains.index(shape.bones)] += grip
    shares = _spread(shares, faces, free, 2)
    weights: Floats = np.sum(
        [shares[:, [i]] * _along(species, joints, c, points) for i, c in enumerate(chains)], axis=0
    )
    for sinew in part.sinews:
        grip, ends = _taut(sinew, points)
        grip *= shares[:, is_limb].sum(axis=1)
        weights *= 1 - grip[:, None]
        weights[:, [bone_columns(species)[bone] for bone in sinew.bones]] += grip[:, None] * ends
    return weights


def _taut(sinew: Sinew, points: Floats) -> tuple[Floats, Floats]:
    """A sinew's grip on each point (points,), and the share of each of its ends (points, 2)."""
    start, end = sinew.ends_m[:, :3]
    along = ((points - start) @ (end - start) / dot(end - start, end - start)).clip(0, 1)
    mix = np.column_stack([1 - along, along])
    nearest = mix @ sinew.ends_m
    gap = np.linalg.norm(points - nearest[:, :3], axis=1) / nearest[:, 3]
    return sinew.hold * smoothstep(1 - gap), mix


def draped(species: Species, part: Part, left: Mesh, under: Part, under_left: Mesh) -> Mesh:
    """A part's left half, moving with the skin under it wherever it lies close to that skin."""
    points = left.points_m
    close = smoothstep(1.5 - distance(under.shapes, points) / part.soften_m)[:, None]
    weights = close * borrowed(under_left.points_m, under_left.weights, points)
    weights += (1 - close) * left.weights
    # What hangs between the legs stays with the chest, or a stride would draw it into threads.
    is_limb = np.array([bone.endswith(".L") for bone in bone_columns(species)])
    loose = weights * is_limb * smoothstep(1 - points[:, :1] / BETWEEN_LIMBS_M)
    weights += loose.sum(axis=1, keepdims=True) * left.weights - loose
    free = ~np.outer(points[:, 0] == 0, is_limb)
    return left._replace(weights=_spread(weights, left.faces, free, 1))


def _spread(shares: Floats, faces: Ints, free: Bools, passes: int) -> Floats:
    """Average shares (vertices, chains) with their neighbours', keeping only those `free`."""
    start, end = half_edges(faces)
    for _ in range(passes):
        around = sum_at(start, shares.take(end, axis=0), len(shares))
        shares = _normalised(free * (shares + 2 * around / np.bincount(start)[:, None] + 1e-9))
    return shares


def _along(
    species: Species, joints: Mapping[str, Joint], chain: tuple[str, ...], points: Floats
) -> Floats:
    """Weights that pass from bone to bone across the plane that halves each joint's angle."""
    columns, bones = bone_columns(species), {bone.name: bone for bone in species.bones}
    weights = np.zeros((len(points), len(columns)))
    weights[:, columns[chain[0]]] = 1
    for before, after in pairwise(bones[name] for name in chain):
        head, joint = np.array(after.head_m), joints[after.name]
        arriving = unit(head - np.add(before.head_m, before.tail_m) / 2) * after.connected
        normal = unit(arriving + unit(after.tail_m - head))
        behind_m = (points - head) @ np.cross(after.hinge, normal)
        back = smoothstep(0.5 + behind_m / (2 * joint.depth_m))
        reach_m, shift_m = np.outer(joint.front, 1 - back) + np.outer(joint.back, back)
        beyond = smoothstep(0.5 + ((points - head) @ normal - shift_m) / (2 * reach_m))
        weights[:, columns[after.name]] = weights[:, columns[before.name]] * beyond
        weights[:, columns[before.name]] *= 1 - beyond
    return weights


def borrowed(host_points: Floats, host_weights: Floats, points: Floats) -> Floats:
    """The weights of the skin nearest to each point, for whatever lies on it."""
    low, high = points.min(axis=0) - 0.1, points.max(axis=0) + 0.1
    close = ((host_points > low) & (host_points < high)).all(axis=1)
    host_points, host_weights = host_points[close], host_weights[close]
    squared = (points**2).sum(axis=1)[:, None] + (host_points**2).sum(axis=1)
    squared -= 2 * np.einsum("ik,jk->ij", points, host_points)
    nearest = np.argpartition(squared, 4, axis=1)[:, :4]
    pull = 1 / (np.take_along_axis(squared, nearest, axis=1) + 1e-6)
    return _normalised(np.einsum("ij,ijk->ik", pull, host_weights[nearest]))


def limited(weights: Floats) -> Floats:
    """At most MAX_BONES weights a vertex, summing to one."""
    # Lowering all by the first that is dropped leaves no step where the choice of bones changes.
    dropped = np.sort(weights, axis=1)[:, [-MAX_BONES - 1]]
    return _normalised((weights - dropped.clip(min=FAINTEST)).clip(min=0))


def _normalised(weights: Floats) -> Floats:
    totals: Floats = weights.sum(axis=1, keepdims=True)
    return weights / totals
