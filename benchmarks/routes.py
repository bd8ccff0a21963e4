"""Routes through 50 seeded rooms, judged on the skin that Blender poses; and what they cost.

Exits 1 if a figure misses its limit.
"""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from limits import Row, exit_status
from rooms import Box, room, shortest_m, stand, world_of

from footfall import api
from footfall.api.performance import Output, perform
from footfall.motion.shot import shoot
from footfall.progress import finish
from footfall.rigs.arrays import Floats
from footfall.rigs.rig import Rig
from footfall.scene.armature import read_armature
from footfall.scene.objects import mesh_vertices
from footfall.scene.ownership import deliver
from footfall.scene.stage import skins
from footfall.tasks.routes.journey import Journey
from footfall.tasks.routes.navigator import Navigator
from footfall.tasks.routes.travel import direction_for
from footfall.tasks.world import Stand, World

ROOMS, FPS, CLEAR_M = 50, 24, 0.45


def key(
    armature: bpy.types.Object, world: World, start: Stand, journeys: Sequence[Journey]
) -> range:
    """Key the journeys and a second of standing, and say on which frames."""
    mapped, scene = read_armature(armature), bpy.context.scene
    last = math.ceil(FPS * (max((journey.end_s for journey in journeys), default=0) + 1))
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, 0, last
    direction = direction_for(
        mapped.rig, world, start, journeys, first_frame=0, fps=FPS, duration_s=last / FPS, seed=0
    )
    made = finish(perform(armature, mapped, direction, (0, last), Output(1, None)))
    deliver(armature, "Route", (0, last), made.fill, new_action=False)
    return range(last + 1)


def skin_at(armature: bpy.types.Object, frame: int) -> Floats:
    bpy.context.scene.frame_set(frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return np.vstack([mesh_vertices(skin.evaluated_get(depsgraph)) for skin in skins(armature)])


def half_width_m(armature: bpy.types.Object) -> float:
    return float(np.ptp(skin_at(armature, key(armature, World({}), stand(0, 0), [])[0])[:, 0]) / 2)


def gaps_m(armature: bpy.types.Object, frames: range, boxes: list[Box]) -> Floats:
    """From the posed skin to the nearest box, on each frame."""
    gaps = []
    for frame in frames:
        x, y, z = skin_at(armature, frame).T
        places = x + 1j * y
        middle = places.mean(keepdims=True)
        reach_m = np.abs(places - middle).max() + 0.1
        near = (box for box in boxes if box.distances_m(middle)[0] < reach_m)
        gaps.append(min((box.distances_m(places, z).min() for box in near), default=0.1))
    return np.array(gaps)


def tour(rig: Rig, seed: int, radius_m: float) -> tuple[list[Journey], list[float]]:
    """The journeys to a room's goals in turn, and for each goal that a disc can reach, its length
    over the disc's shortest: infinity if it was refused."""
    boxes, (here, *goals) = room(seed, CLEAR_M)
    navigator, world = Navigator(rig), world_of(boxes)
    journeys: list[Journey] = []
    ratios = []
    for goal in goals:
        least_m = shortest_m(boxes, here, goal, radius_m)
        try:
            journeys.append(
                navigator.go(world, here, [goal], journeys[-1].end_s if journeys else 0)
            )
            length_m, here = journeys[-1].length_m, journeys[-1].end
        except api.FootfallError:
            length_m = math.inf
        ratios += [length_m / least_m] * (least_m < math.inf)
    return journeys, ratios


def costs_s(rig: Rig, count: int) -> tuple[float, float]:
    """Of planning so many journeys to and fro round a table, and of posing them."""
    world, ends = world_of([Box(-3j, 0.8 + 0.5j)]), (stand(0, 0), stand(0, -6))
    began, navigator = time.process_time(), Navigator(rig)
    journeys: list[Journey] = []
    for n in range(count):
        start_s = journeys[-1].end_s + 1 if journeys else 0
        journeys.append(navigator.go(world, ends[n % 2], [ends[1 - n % 2]], start_s))
    planned, end_s = time.process_time(), journeys[-1].end_s
    direction = direction_for(
        rig, world, ends[0], journeys, first_frame=0, fps=FPS, duration_s=end_s, seed=0
    )
    finish(shoot(rig, direction, np.arange(0, end_s, 1 / FPS)))
    return planned - began, time.process_time() - planned


def rows() -> Iterator[Row]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    armature = api.add_character("human")
    rig, radius_m = read_armature(armature).rig, half_width_m(armature)
    ratios, gaps = [], []
    for seed in range(ROOMS):
        (journeys, more), (boxes, stands) = tour(rig, seed, radius_m), room(seed, CLEAR_M)
        ratios += more
        gaps.append(
            gaps_m(armature, key(armature, world_of(boxes), stands[0], journeys), boxes).min()
        )
    yield Row(f"Goals that a disc of radius {radius_m:.2f} m can reach", len(ratios))
    yield Row("  of those, refused", ratios.count(math.inf), 0)
    yield Row("  route over the shortest, mean", float(np.mean(ratios)))
    yield Row("  route over the shortest, worst", max(ratios), 1.25)
    yield Row("Rooms in which the skin touches anything", sum(gap <= 0 for gap in gaps), 0)
    yield Row("  the narrowest gap, cm", 100 * min(gaps))
    few, many = (np.min([costs_s(rig, n) for _ in range(3)], axis=0) for n in (7, 70))
    yield Row("Planning a journey, ms", 1000 * few[0] / 7)
    yield Row("Ten times the journeys: planning, times as long", many[0] / few[0], 12)
    yield Row("  and posing their ten minutes", many[1] / few[1], 12)


if __name__ == "__main__":
    sys.exit(exit_status(rows()))
