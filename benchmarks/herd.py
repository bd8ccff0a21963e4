"""A hundred horses over terrain against one: time, memory, overlaps, lockstep and slide.

Exits 1 if a figure misses its limit.
"""

from __future__ import annotations

import itertools
import resource
import sys
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from direct_gait import FRAMES, rolling_terrain, s_curve, seconds
from limits import Row, exit_status
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.scene.objects import mesh_vertices
from footfall.scene.stage import skins

COUNT, REPEATS = 100, 7
MOST_GB, MOST_SLIDE = 2.0, 0.005  # the second of the body's height
# The length of the mean of the phases, as unit vectors: 1 in lockstep, about 0.1 at random.
MOST_IN_STEP = 0.3
NEAR_M = 5.0


def new_shot() -> dict[str, Any]:
    """From a stand to a gallop and back, round two bends."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    terrain = rolling_terrain()
    terrain.scale, terrain.location.y = (1.3, 2, 1), 45
    stand_in = api.add_character("horse")
    guide = s_curve(stand_in)
    bpy.data.batch_remove([stand_in, *stand_in.children])
    return {"frames": (1, FRAMES), "path": guide, "ground": terrain}


def one_horse(shot: dict[str, Any]) -> None:
    api.generate_gait(api.add_character("horse"), **shot)
    bpy.context.scene.frame_set(2)


def herd(shot: dict[str, Any]) -> None:
    for warning in api.generate_herd(api.add_character("horse"), COUNT, **shot).warnings:
        print(warning.message)
    bpy.context.scene.frame_set(2)


def overlaps(horses: list[bpy.types.Object]) -> Iterator[int]:
    """On every tenth frame, how many pairs of skins cut each other."""
    bodies = [skins(horse)[0] for horse in horses]
    faces = [polygon.vertices[:] for polygon in bodies[0].data.polygons]
    for frame in range(1, FRAMES + 1, 10):
        bpy.context.scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        points = [mesh_vertices(body.evaluated_get(depsgraph)) for body in bodies]
        trees = [BVHTree.FromPolygons(one.tolist(), faces) for one in points]
        middles = [one.mean(axis=0) for one in points]
        yield sum(
            np.linalg.norm(middles[a] - middles[b]) < NEAR_M and bool(trees[a].overlap(trees[b]))
            for a, b in itertools.combinations(range(len(trees)), 2)
        )


def checked_alone(horses: list[bpy.types.Object], ground: bpy.types.Object) -> Iterator[Any]:
    """Each one's motion check, with no other in the scene for Blender to pose."""
    families, shown = [(horse, *horse.children) for horse in horses], bpy.context.scene.collection
    for obj in itertools.chain(*families):
        obj.users_collection[0].objects.unlink(obj)
    for family in families:
        for obj in family:
            shown.objects.link(obj)
        yield api.check_motion(family[0], ground=ground)
        for obj in family:
            shown.objects.unlink(obj)


def rows() -> Iterator[Row]:
    one_horse(new_shot())  # the horse's body and the ground's tree are then cached for all
    ones = [seconds(one_horse, new_shot()) for _ in range(REPEATS)]
    herd_s = seconds(herd, shot := new_shot())
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    horses = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"]
    height_m = skins(horses[0])[0].dimensions.z
    yield Row("Peak memory, GB", peak_gb, MOST_GB)
    yield Row("Pairs of skins that cut each other", sum(overlaps(horses)), 0)

    checks = list(checked_alone(horses, shot["ground"]))
    slide = max(c.slide_m / h.scale.z for c, h in zip(checks, horses, strict=True)) / height_m
    yield Row("Worst slide, % of height", 100 * slide, 100 * MOST_SLIDE)
    landings = [[down for down, _ in check.contacts["LH"]] for check in checks]
    moving = np.arange(70, 210)
    phases = np.array([np.interp(moving, one, np.arange(len(one))) for one in landings])
    in_step = np.abs(np.exp(2j * np.pi * phases).mean(axis=0))
    yield Row("How far in step, at worst, once under way", in_step.max(), MOST_IN_STEP)

    ones += [seconds(one_horse, new_shot()) for _ in range(REPEATS)]
    print(f"{len(horses)} horses {herd_s:.1f} s, one {np.median(ones):.3f} s")
    yield Row("The herd / one horse", herd_s / float(np.median(ones)), COUNT)


if __name__ == "__main__":
    print(f"\nBlender {bpy.app.version_string}, {COUNT} horses over terrain for {FRAMES} frames")
    sys.exit(exit_status(rows()))
