"""Time regenerating a directed shot over a cached terrain against `nla.bake` of its frames.

Every figure is a ratio of best-of-five times in this one run. Exits 1 if one misses its limit.
"""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable

import bpy
import numpy as np
from limits import Row, exit_status

from footfall import api
from footfall.scene import guide as guides
from footfall.scene.armature import read_armature
from footfall.scene.ground import ground_rays

FRAMES, REPEATS = 250, 5
QUADS = 250, 400  # across and along: 100,000 faces, a quarter of a metre wide
SPEEDS = {1: 0.0, 20: 0.0, 50: 1.5, 100: 3.5, 170: 9.0, 200: 9.0, 245: 0.0}
MOST_OF_BAKE = 1.0


def rolling_terrain() -> bpy.types.Object:
    """Hills with slopes to 15 degrees."""
    across, along = QUADS
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=across, y_subdivisions=along, size=1)
    terrain = bpy.context.object
    points = np.empty((len(terrain.data.vertices), 3), np.float32)
    terrain.data.vertices.foreach_get("co", points.ravel())
    x, y = points[:, 0] * across / 4, points[:, 1] * along / 4 - 30
    points[:] = np.column_stack([x, y, 0.8 * np.sin(y / 3) * np.cos(x / 5)])
    terrain.data.vertices.foreach_set("co", points.ravel())
    terrain.data.update()
    return terrain


def s_curve(horse: bpy.types.Object) -> bpy.types.Object:
    """A guide that is keyed from a stand to a gallop and back."""
    guide = guides.add_guide(horse)
    points = guide.data.splines[0].bezier_points
    points.add(1)
    for point, place in zip(points, ((0, 0), (6, -18), (-6, -42), (0, -60)), strict=True):
        point.co = *place, 0
        point.handle_left_type = point.handle_right_type = "AUTO"
    for frame, guide[guides.property_name("speed")] in SPEEDS.items():
        guide.keyframe_insert(guides.data_path("speed"), frame=frame)
    return guide


def bake(horse: bpy.types.Object) -> None:
    animation = horse.animation_data
    before = animation.action
    bpy.ops.nla.bake(
        frame_start=1,
        frame_end=FRAMES,
        only_selected=False,
        visual_keying=True,
        bake_types={"POSE"},
        channel_types={"LOCATION", "ROTATION"},
    )
    if animation.action == before:
        raise RuntimeError("nla.bake recorded nothing")


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def one_round(lift: float) -> tuple[float, float, float, float]:
    """The times of a first generation, another after an edit, the ground's check, and a bake."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    terrain, horse = rolling_terrain(), api.add_character("horse")
    terrain.location.z = lift  # so that no earlier round's tree fits it
    shot = {"frames": (1, FRAMES), "path": s_curve(horse), "ground": terrain}
    first_s = seconds(api.generate_gait, horse, **shot)
    shot["path"].data.splines[0].bezier_points[1].co.x += 1
    again_s = seconds(api.generate_gait, horse, **shot)
    check_s = seconds(ground_rays, terrain, horse, read_armature(horse), frame=1)
    return first_s, again_s, check_s, seconds(bake, horse)


def main() -> int:
    first_s, again_s, check_s, bake_s = np.min([one_round(i / 1000) for i in range(REPEATS)], 0)
    faces = math.prod(QUADS)
    print(f"\nBlender {bpy.app.version_string}, {FRAMES} frames of a horse over {faces:,} faces")
    print(f"Regenerate {again_s:.3f} s, bake {bake_s:.3f} s")
    return exit_status(
        (
            Row("Regenerate with the ground cached / bake", again_s / bake_s, MOST_OF_BAKE),
            Row("First generation, which builds the ground's tree / bake", first_s / bake_s),
            Row("Checking that the cached ground is current / bake", check_s / bake_s),
        )
    )


if __name__ == "__main__":
    sys.exit(main())
