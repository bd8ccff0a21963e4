"""Time Generate Gait against Blender's own `nla.bake`, and check how it grows with length.

Every figure is a ratio of best-of-five times in this one run. Exits 1 if one misses its limit.
"""

from __future__ import annotations

import math
import resource
import sys
import time
from collections.abc import Callable

import bpy
from limits import exit_status

from footfall import api

FRAMES, REPEATS = 1_000, 5
MOST_OF_BAKE, MOST_GROWTH, MOST_MEMORY_GB = 0.5, 12.0, 1.0


def fresh_horse() -> bpy.types.Object:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return api.add_character("horse")


def trot(horse: bpy.types.Object, frames: int = FRAMES) -> None:
    api.generate_gait(horse, "trot", frames=(1, frames))


def trotting_horse() -> bpy.types.Object:
    horse = fresh_horse()
    trot(horse)
    return horse


def trotting_bones() -> bpy.types.Object:
    horse = trotting_horse()
    bpy.data.objects.remove(horse.children[0])
    return horse


def bake(horse: bpy.types.Object) -> None:
    before = horse.animation_data.action
    bpy.ops.nla.bake(
        frame_start=1,
        frame_end=FRAMES,
        only_selected=False,
        visual_keying=True,
        bake_types={"POSE"},
        channel_types={"LOCATION", "ROTATION"},
    )
    if horse.animation_data.action == before:
        raise RuntimeError("nla.bake recorded nothing")


Job = tuple[Callable[[], bpy.types.Object], Callable[[bpy.types.Object], None]]


def best_s(*jobs: Job) -> list[float]:
    """Each job is a set-up and the work to time. They take turns, to share any slow spell."""
    best = [math.inf] * len(jobs)
    for _ in range(REPEATS):
        for i, (prepare, work) in enumerate(jobs):
            horse = prepare()
            start = time.perf_counter()
            work(horse)
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def peak_memory_gb() -> float:
    bytes_per_count = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_count / 1e9


def main() -> int:
    first_s, again_s, bake_s, bare_bake_s, long_s = best_s(
        (fresh_horse, trot),
        (trotting_horse, trot),
        (trotting_horse, bake),
        (trotting_bones, bake),
        (fresh_horse, lambda horse: trot(horse, 10 * FRAMES)),
    )
    memory_gb = peak_memory_gb()
    rows = (
        ("Generate / bake", first_s / bake_s, MOST_OF_BAKE),
        ("Generate again / bake", again_s / bake_s, MOST_OF_BAKE),
        ("Generate / bake with the mesh deleted", first_s / bare_bake_s, MOST_OF_BAKE),
        (f"{10 * FRAMES:,} frames / {FRAMES:,} frames", long_s / first_s, MOST_GROWTH),
        (f"Peak memory at {10 * FRAMES:,} frames, with Blender, GB", memory_gb, MOST_MEMORY_GB),
    )
    print(f"\nBlender {bpy.app.version_string}, {FRAMES:,} frames of horse trot")
    print(f"Generate {first_s:.3f} s, bake {bake_s:.3f} s")
    return exit_status(rows)


if __name__ == "__main__":
    sys.exit(main())
