"""Thin a dense surface to even triangles: small where it curves, and large where it is flat.

Lengths are measured between six-dimensional points, a position with its scaled normal, so an edge
counts as long if it either runs far or turns much. Each step works on many edges at once, chosen
so that no two touch the same face.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Floats, Ints, unit
from .mesh import dot, face_normals, half_edges, smoothstep, sum_at
from .recipe import Detail
from .shapes import Shape, distance, probe

SHORT = (
    0.72  # collapsing edges under this share of the wanted length leaves that length as the mean
)
MAX_ROUNDS = 30


def remesh(
    shapes: Sequence[Shape],
    points: Floats,
    faces: Ints,
    edge_m: float,
    turn_deg: float,
    detail: Detail | None = None,
) -> tuple[Floats, Ints]:
    """Edges end up about `edge_m` long, or shorter where they would turn over `turn_deg`."""
    normal_m = edge_m / np.radians(turn_deg)
    around = np.repeat(face_normals(points, faces), 3, axis=0)
    normals = sum_at(faces.ravel(), around, len(points))
    normals[points[:, 0] == 0, 0] = 0
    lifted = np.column_stack([points, normal_m * unit(normals)])
    random = np.random.default_rng(0)
    for _ in range(MAX_ROUNDS):
        before = len(lifted)
        lifted, faces = _collapse(lifted, faces, edge_m, detail, random)
        if len(lifted) > 0.97 * before:
            break
    for step in range(4):
        faces = _flip(lifted, _flip(lifted, faces))
        points = _relax(lifted, faces)
        height, normals = probe(shapes, points)
        points -= height.clip(-edge_m / 4, edge_m / 4)[:, None] * normals
        points[:, 0] = np.where(lifted[:, 0] == 0, 0, points[:, 0].clip(min=edge_m / 50))
        lifted = np.column_stack([points, normal_m * normals])
        if step < 2:
            lifted, faces = _collapse(lifted, faces, edge_m, detail, random)
    return lifted[:, :3], faces


def _squared(vectors: Floats) -> Floats:
    return dot(vectors, vectors)


def _faces_out(lifted: Floats, faces: Ints) -> Bools:
    """Whether each face looks the way that its corners' normals do."""
    a, b, c = lifted.take(faces.T, axis=0)
    own, wanted = np.cross(b[:, :3] - a[:, :3], c[:, :3] - a[:, :3]), (a + b + c)[:, 3:]
    return dot(own, wanted) > 0.3 * np.sqrt(_squared(own) * _squared(wanted))


def _collapse(
    lifted: Floats, faces: Ints, edge_m: float, detail: Detail | None, random: np.random.Generator
) -> tuple[Floats, Ints]:
    count, on_seam = len(lifted), lifted[:, 0] == 0
    start, end = half_edges(faces)
    once = (start < end) | (on_seam[start] & on_seam[end])
    start, end = start[once], end[once]
    spans = lifted.take(start, axis=0) - lifted.take(end, axis=0)
    if detail:
        within = smoothstep(1 - distance(detail.shapes, lifted[:, :3]) / edge_m)
        spans[:, :3] *= 1 + (edge_m / detail.edge_m - 1) * within[start, None]
    squared = _squared(spans)
    short = np.flatnonzero(squared < (SHORT * edge_m) ** 2)
    # Shortest first, shuffled a little so that an edge which cannot go does not block the rest.
    short = short[np.argsort(squared[short] * random.uniform(1, 2, len(short)))]
    chosen = short[_apart(start[short], end[short], start, end, count)]
    a, b = start[chosen], end[chosen]

    target = np.arange(count)
    target[b] = a
    moved = lifted.copy()
    share = (0.5 + 0.5 * on_seam[b] - 0.5 * on_seam[a])[:, None]
    moved[a] = _between(lifted[a], lifted[b], share)
    touched = np.zeros(count, bool)
    touched[a] = touched[b] = True

    # The ends may share no neighbour but the tips of their faces, or the surface would pinch.
    near = touched[start] | touched[end]
    i, j = target[start[near]], target[end[near]]
    keys = np.sort(np.minimum(i, j) * count + np.maximum(i, j))
    shared = np.bincount(np.ravel(np.divmod(keys[1:][keys[1:] == keys[:-1]], count)), None, count)
    refused = np.zeros(count, bool)
    refused[a] = shared[a] != np.where(on_seam[a] & on_seam[b], 1, 2)
    old = faces[touched[faces[:, 0]] | touched[faces[:, 1]] | touched[faces[:, 2]]]
    old = old[_has_area(target[old])]
    folded = old[~_faces_out(moved, target[old])]
    refused[target[folded[_faces_out(lifted, folded)]]] = True

    undo = refused[a]
    target[b[undo]], moved[a[undo]] = b[undo], lifted[a[undo]]
    faces = target[faces]
    faces = faces[_has_area(faces)]
    used = np.bincount(faces.ravel(), None, count) > 0
    return moved[used], (np.cumsum(used) - 1)[faces]


def _between(a: Floats, b: Floats, share: Floats) -> Floats:
    """A point on the arc between two lifted points: on the chord, thin parts would waste away."""
    middle = (1 - share) * a + share * b
    normal_m = np.sqrt(_squared(a[:, 3:]))[:, None]
    bend = ((b - a)[:, :3] * (b - a)[:, 3:]).sum(axis=1, keepdims=True) / (normal_m + 1e-12)
    normals = unit(middle[:, 3:])
    rise = share * (1 - share) / 2 * bend
    return np.column_stack([middle[:, :3] + rise * normals, normal_m * normals])


def _has_area(faces: Ints) -> Bools:
    a, b, c = faces.T
    distinct: Bools = (a != b) & (b != c) & (c != a)
    return distinct


def _apart(a: Ints, b: Ints, start: Ints, end: Ints, count: int) -> Ints:
    """Indices of edges a-b, the earlier preferred, that no edge start-end joins to each other."""
    rank, chosen = np.arange(len(a)), []
    for _ in range(3):
        best = np.full(count, len(a))
        np.minimum.at(best, a[rank], rank)
        np.minimum.at(best, b[rank], rank)
        nearby = best.copy()
        np.minimum.at(nearby, start, best[end])
        np.minimum.at(nearby, end, best[start])
        won = rank[(nearby[a[rank]] == rank) & (nearby[b[rank]] == rank)]
        chosen.append(won)
        taken = np.zeros(count, bool)
        taken[a[won]] = taken[b[won]] = True
        blocked = taken.copy()
        blocked[start[taken[end]]] = blocked[end[taken[start]]] = True
        rank = rank[~(blocked[a[rank]] | blocked[b[rank]])]
    return np.concatenate(chosen)


def _flip(lifted: Floats, faces: Ints) -> Ints:
    """Turn the edges that face two angles of over 180 degrees together (Delaunay's rule)."""
    count = len(lifted)
    start, end = half_edges(faces)
    tip = faces[:, [2, 0, 1]].ravel()
    cosine = dot(unit(lifted[start] - lifted[tip]), unit(lifted[end] - lifted[tip]))
    keys = np.minimum(start, end) * count + np.maximum(start, end)
    order = np.argsort(keys, kind="stable")
    paired = keys[order[1:]] == keys[order[:-1]]
    one, other = order[:-1][paired], order[1:][paired]
    gain = -(cosine[one] + cosine[other])
    wanted = np.flatnonzero(gain > 0.02)
    wanted = wanted[np.argsort(-gain[wanted], kind="stable")]
    one, other = one[wanted], other[wanted]

    a, b, c, d = start[one], end[one], tip[one], tip[other]
    first, second = np.c_[a, d, c], np.c_[b, c, d]
    new_keys = np.minimum(c, d) * count + np.maximum(c, d)
    sound = _faces_out(lifted, first) & _faces_out(lifted, second) & ~np.isin(new_keys, keys)
    rank = np.flatnonzero(sound & ((lifted[c, 0] != 0) | (lifted[d, 0] != 0)))
    rank = rank[np.unique(new_keys[rank], return_index=True)[1]]
    best = np.full(len(faces), len(one))
    np.minimum.at(best, one[rank] // 3, rank)
    np.minimum.at(best, other[rank] // 3, rank)
    won = rank[(best[one[rank] // 3] == rank) & (best[other[rank] // 3] == rank)]
    faces = faces.copy()
    faces[one[won] // 3], faces[other[won] // 3] = first[won], second[won]
    return faces


def _relax(lifted: Floats, faces: Ints) -> Floats:
    """Each point moved towards the middle of its faces' area."""
    a, b, c = lifted[faces.T]
    u, v = b - a, c - a
    area = np.sqrt((_squared(u) * _squared(v) - dot(u, v) ** 2).clip(min=1e-24))
    moments = np.column_stack([(a + b + c)[:, :3] / 3, np.ones(len(faces))]) * area[:, None]
    sums = sum_at(faces.ravel(), np.repeat(moments, 3, axis=0), len(lifted))
    points: Floats = 0.2 * lifted[:, :3] + 0.8 * sums[:, :3] / sums[:, 3:]
    points[lifted[:, 0] == 0, 0] = 0
    return points
