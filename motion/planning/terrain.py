"""Heights of the ground, on the level that the character is on: under a bridge, or over it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rotations import X, Y, Z
from ..direction import Ground

# In hip heights. Rays start this far above the last known ground: over a step, yet under a roof.
HEADROOM = 0.5
TALLEST_WALL, WALL_STEP, RISEN = 6.0, 0.25, HEADROOM / 2
LOOKAHEAD = 10  # points that are traced at once


@dataclass(frozen=True, eq=False)
class Terrain:
    rig: Rig
    ground: Ground | None

    def under(self, points_m: Floats, near_z_m: Floats | float) -> Floats:
        """The height under points (..., 2 or 3), where it is known to be about `near_z_m` or
        lower. NaN over a hole."""
        if self.ground is None:
            return np.zeros(points_m.shape[:-1])
        origins = np.empty((*points_m.shape[:-1], 3))
        origins[..., :2] = points_m[..., :2]
        origins[..., 2] = near_z_m + HEADROOM * self.rig.hip_height_m
        drops = self.ground(origins.reshape(-1, 3), -Z).reshape(origins.shape[:-1])
        return np.where(np.isfinite(drops), origins[..., 2] - drops, np.nan)

    def ceiling_m(self, points_m: Floats) -> Floats:
        """The room above points (points, 3) on the ground."""
        lift = HEADROOM * self.rig.hip_height_m
        if self.ground is None:
            return np.full(len(points_m), np.inf)
        return lift + self.ground(points_m + lift * Z, Z)

    def floor_near(self, point_m: Floats, hint_z_m: float) -> float:
        """The level nearest the hint that is not inside something, or NaN."""
        level, height = float(self.under(point_m, hint_z_m)), self.rig.height_m
        for _ in range(8):
            base = hint_z_m if np.isnan(level) else level
            room = float(self.ceiling_m(np.array([[*point_m, base]]))[0])
            if room == np.inf:
                break
            if not np.isnan(level):
                # A closed space is a room if the hint is on its floor, and otherwise a solid.
                meant = level > hint_z_m - HEADROOM * self.rig.hip_height_m
                closed = self._is_walled(np.array([*point_m, base + room / 2]))
                if room > height * ((0.9 if meant else np.inf) if closed else 0.6):
                    break
            level = base + room
        return level

    def _is_walled(self, point_m: Floats) -> bool:
        assert self.ground is not None
        ways = np.array([X, -X, Y, -Y])
        return bool(np.isfinite(self.ground(np.tile(point_m, (4, 1)), ways)).all())

    def trace(self, points_m: Floats, hint_z_m: float) -> Floats:
        """Heights along close points (points, 2), following the surface that the first is on."""
        heights, hip = np.full(len(points_m), np.nan), self.rig.hip_height_m
        if self.ground is None:
            return np.zeros(len(points_m))
        heights[0] = self.floor_near(points_m[0], hint_z_m)
        level, here = hint_z_m if np.isnan(heights[0]) else float(heights[0]), 0
        while here < len(points_m) - 1:
            chunk, top = points_m[here : here + LOOKAHEAD + 1], level
            if not (clear := self._clear_steps(chunk, level)):
                tops = level + hip * np.arange(WALL_STEP, TALLEST_WALL, WALL_STEP)
                top = next((top for top in tops if self._clear_steps(chunk[:2], top)), tops[-1])
                clear = 1
            found = self.under(chunk[1 : clear + 1], top)
            # Past a rise these rays are too low, and might pass under the next tread of a stair.
            risen = np.flatnonzero(found > level + RISEN * hip)
            found = found[: risen[0] + 1] if len(risen) else found
            if np.isnan(found[-1]):  # the far side of a gap may be higher
                found[-1] = self.floor_near(chunk[len(found)], level)
            heights[here + 1 : (here := here + len(found)) + 1] = found
            if top > level and not found[-1] > top - WALL_STEP * hip:
                heights[here] = top + HEADROOM * hip  # a wall too thin for a ray to land on
            level = level if np.isnan(found[-1]) else float(found[-1])
        return heights

    def _clear_steps(self, points_m: Floats, level_m: float) -> int:
        """How many steps along these points meet nothing, at the rays' height over this level."""
        assert self.ground is not None
        origins = np.empty((len(points_m), 3))
        origins[:, :2], origins[:, 2] = points_m, level_m + HEADROOM * self.rig.hip_height_m
        steps = np.diff(origins, axis=0)
        lengths = np.linalg.norm(steps, axis=1, keepdims=True)
        ways = np.where(lengths > 1e-9, steps / lengths.clip(1e-9), Z)
        blocked = self.ground(origins[:-1], ways) < lengths[:, 0]
        return int(blocked.argmax()) if blocked.any() else len(blocked)
