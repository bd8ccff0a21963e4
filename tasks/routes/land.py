"""A square of ground, read by rays: its heights, and where it cannot be walked."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...motion.direction import Ground
from ...motion.planning.relief import STEEPEST_SLOPE
from ...motion.planning.terrain import HEADROOM
from ...rigs.arrays import Bools, Complexes, Floats
from ...rigs.rig import Rig
from ...rigs.rotations import Z
from .plane import flat, raised

SPACES = 8  # between readings, along a side
RISER = 0.3  # in hip heights: the tallest step that it takes by choice
MOST_LAYERS, HALVINGS = 6, 3


@dataclass(frozen=True, eq=False)
class Land:
    corner: complex
    spacing_m: float
    heights_m: Floats  # (SPACES + 1, SPACES + 1) by x and y; level across a hole
    walkable: Bools  # the same shape
    barriers: Complexes  # points along holes, cliffs and walls, and all over steep slopes

    def heights_at(self, places: Complexes) -> Floats:
        """Off the square, those of its edge."""
        at = (places - self.corner) / self.spacing_m
        x, y = at.real.clip(0, SPACES - 1e-9), at.imag.clip(0, SPACES - 1e-9)
        i, j, z = x.astype(int), y.astype(int), self.heights_m
        low, high = (z[i, k] + (x - i) * (z[i + 1, k] - z[i, k]) for k in (j, j + 1))
        return np.asarray(low + (y - j) * (high - low))

    def fenced_from(self, other: Land, step_m: float) -> Land:
        """With barriers along their seam, wherever the two were read on different levels."""
        marks = self.spacing_m * np.arange(SPACES + 1)
        nodes = (self.corner + marks[:, None] + 1j * marks).ravel()
        offsets = (nodes - other.corner) / self.spacing_m - SPACES * (0.5 + 0.5j)
        seam = np.maximum(np.abs(offsets.real), np.abs(offsets.imag)) < SPACES / 2 + 0.5
        apart = np.abs(other.heights_at(nodes) - self.heights_m.ravel()) > step_m
        return replace(self, barriers=np.concatenate([self.barriers, nodes[seam & apart]]))

    def is_walkable(self, places: Complexes) -> Bools:
        at = (places - self.corner) / self.spacing_m
        i, j = (np.rint(axis).astype(int).clip(0, SPACES) for axis in (at.real, at.imag))
        return np.asarray(self.walkable[i, j])


def levels_m(
    rig: Rig, ground: Ground | None, places: Complexes, near_m: Floats | float, below: bool = True
) -> Floats:
    """The first surface below this height that has room over it, or else the next above; without
    `below`, the nearer of the two. NaN where there is none."""
    if ground is None:
        return np.zeros(len(places))
    skim = 1e-3 * rig.hip_height_m
    origins = raised(places, near_m + skim)
    drops, rises = ground(origins, -Z), ground(origins, Z)
    levels = origins[:, 2] - drops
    higher = np.isfinite(rises) & np.isinf(drops) if below else rises < drops
    climbing = np.flatnonzero(higher | (rises + drops < rig.height_m))
    rises = rises[climbing]
    for _ in range(MOST_LAYERS):
        if not len(climbing):
            break
        levels[climbing] = origins[climbing, 2] + rises
        origins[climbing, 2] = levels[climbing] + skim
        rises = ground(origins[climbing], Z)
        climbing, rises = climbing[rises < rig.height_m], rises[rises < rig.height_m]
    return np.where(np.isfinite(levels), levels, np.nan)


def read_land(
    rig: Rig, ground: Ground, corner: complex, side_m: float, near_m: float, below: bool
) -> Land:
    spacing, hip = side_m / SPACES, rig.hip_height_m
    marks = spacing * np.arange(-1, SPACES + 2)
    wide = corner + marks[:, None] + 1j * marks
    levels = levels_m(rig, ground, wide.ravel(), near_m, below).reshape(wide.shape)
    nodes, heights = wide[1:-1, 1:-1], levels[1:-1, 1:-1]
    # The lesser slope of those on each side, so that a step is no slope.
    slopes = [
        np.minimum(np.abs(rises[1:]), np.abs(rises[:-1])) * (rises[1:] * rises[:-1] > 0)
        for rises in (np.diff(z[:, 1:-1], axis=0) / spacing for z in (levels, levels.T))
    ]
    steep = np.hypot(slopes[0], slopes[1].T) > STEEPEST_SLOPE

    points = raised(nodes, heights)
    here = np.vstack([points[:-1].reshape(-1, 3), points[:, :-1].reshape(-1, 3)])
    there = np.vstack([points[1:].reshape(-1, 3), points[:, 1:].reshape(-1, 3)])
    swap = np.isnan(here[:, 2:])
    here, there = np.where(swap, there, here), np.where(swap, here, there)
    joined = np.abs(there[:, 2] - here[:, 2]) <= RISER * hip
    # Two stairs may lie between readings, and then there is a tread midway.
    twice = ~joined & (np.abs(there[:, 2] - here[:, 2]) <= 2 * RISER * hip)
    ends = np.array([here[twice], there[twice]])
    middle = ends.mean(axis=0)
    treads = levels_m(rig, ground, flat(middle), middle[:, 2], below=False)
    joined[twice] = (np.abs(treads - ends[..., 2]) <= RISER * hip).all(axis=0)
    broken = ~joined & np.isfinite(here[:, 2])
    barriers = (
        nodes[steep],
        _brinks(rig, ground, here[broken], there[broken]),
        _walls(ground, here[joined] + HEADROOM * hip * Z, (there - here)[joined]),
    )
    known = np.isfinite(heights)
    level = np.where(known, heights, heights[known].mean() if known.any() else near_m)
    return Land(corner, spacing, level, ~steep, np.concatenate(barriers))


def _brinks(rig: Rig, ground: Ground, here_m: Floats, there_m: Floats) -> Complexes:
    """Where the ground that is under each first point ends, on the way to the second."""
    near, far = flat(here_m), flat(there_m)
    for _ in range(HALVINGS if len(near) else 0):
        middle = (near + far) / 2
        rises = levels_m(rig, ground, middle, here_m[:, 2], below=False) - here_m[:, 2]
        same = np.abs(rises) <= RISER * rig.hip_height_m / 2
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return (near + far) / 2


def _walls(ground: Ground, origins_m: Floats, steps_m: Floats) -> Complexes:
    if not len(origins_m):
        return np.zeros(0, complex)
    lengths = np.linalg.norm(steps_m, axis=1)
    shares = ground(origins_m, steps_m / lengths[:, None]) / lengths
    met = shares <= 1
    return flat(origins_m[met] + shares[met, None] * steps_m[met])
