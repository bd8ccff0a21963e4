"""Climbs of seeded walls: how many are topped, how long they take, and how the keys fit.

python benchmarks/climb.py [RIG.glb]     with a rig, that climbs in place of the built-in human
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator

import bpy
import mujoco
import numpy as np
from climb_measures import Measures, measure
from curve_tools import fresh
from limits import Row, exit_status

from footfall import api
from footfall.physics.climbing.ascent import ascend
from footfall.physics.climbing.body.physique import Physique, physique_of
from footfall.physics.climbing.setting import set_route
from footfall.progress import finish
from footfall.scene.armature import read_armature
from footfall.scene.collars import with_collars
from footfall.scene.hands import read_hands

FPS, MEASURED_EVERY = 24, 6
WALLS = ((0, 20, 2), (15, 10, 5))  # overhang, how many, and how many may go untopped


def character(file: str | None = None) -> bpy.types.Object:
    fresh(FPS)
    if file is None:
        return api.add_character("human")
    bpy.ops.import_scene.gltf(filepath=file, disable_bone_shape=True)
    return next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")


def physique(armature: bpy.types.Object) -> Physique:
    mapped, collars_m = with_collars(armature, read_armature(armature))
    return physique_of(mapped.rig, read_hands(armature, mapped), collars_m)


def bare_ratio(body: Physique) -> float:
    """MuJoCo alone, hanging at the end of each move of a climb with the servos left as they are."""
    ascent = finish(ascend(body, set_route(4, 0.1, 0, 1).wall, 0))
    model, data, spent_s, steps = ascent.climber.model, ascent.climber.data, 0.0, 100
    for step in ascent.steps[1:]:
        ascent.climber.resume(step.moment)
        began_s = time.perf_counter()
        mujoco.mj_step(model, data, steps)
        spent_s += time.perf_counter() - began_s
    return spent_s / (len(ascent.steps[1:]) * steps * model.opt.timestep)


def rows(file: str | None) -> Iterator[Row]:
    bare = bare_ratio(physique(character(file)))
    api.climb(character(file), api.add_wall())  # so that this hand's grasps are in the database
    ratios, measures = [], []
    for overhang_deg, count, allowed in WALLS:
        own = []
        for seed in range(count):
            armature, holds = character(file), api.add_wall(overhang_deg=overhang_deg, seed=seed)
            began_s = time.perf_counter()
            result = api.climb(armature, holds)
            spent_s, (first, last) = time.perf_counter() - began_s, result.frames
            if result.reached_top:
                own.append(spent_s / ((last - first) / FPS))
                measures.append(measure(armature, holds, result, MEASURED_EVERY))
        yield Row(f"Not topped, of {count} that overhang {overhang_deg}", count - len(own), allowed)
        yield Row("Planning, simulating and keying / the climb's time, mean", np.mean(own), 1)
        yield Row("The same, at worst", max(own), 1)
        ratios += own
    yield Row("Bare stepping of the same model / the time simulated", bare)
    yield Row("A climb / bare stepping for as long, mean", np.mean(ratios) / bare)
    worst = Measures(*1000 * np.max(measures, axis=0))
    yield Row("A hand or foot from its hold, at worst, mm", worst.gap_m, 20)
    yield Row("Skin in the wall, mm", worst.in_wall_m, 20)
    yield Row("Skin in a hold, mm", worst.in_holds_m, 20)
    yield Row("A limb in the body, mm", worst.in_itself_m, 30)
    yield Row("Hips from the wall, mean, mm", 1000 * np.mean([m.hips_m for m in measures]), 400)
    yield Row("A joint from a cubic through the frames around it, mm", worst.shake_m, 25)


def main() -> int:
    print(f"\nBlender {bpy.app.version_string}, MuJoCo {mujoco.__version__}")
    return exit_status(rows(sys.argv[1] if sys.argv[1:] else None))


if __name__ == "__main__":
    sys.exit(main())
