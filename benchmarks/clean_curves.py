"""Clean Curves beside Blender's Decimate and Butterworth Smooth, in one run.

    clean_curves.py [capture] [search] [noise] [world] [growth] [CLIP.bvh ...]

With no names it runs every part, on the clips in ../shared/data/mocap. Errors are read from
`fcurve.evaluate` at quarter frames. Exits 1 if a figure misses its limit.
"""

from __future__ import annotations

import importlib
import math
import sys
import tracemalloc
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import bpy
import curve_tools as tools
import numpy as np
from limits import Row, exit_status

from footfall import api
from footfall.ga.evolution import evolve
from footfall.ga.seeds import seeds
from footfall.ga.series import Course, Keys
from footfall.ga.settings import Settings
from footfall.ga.variation import Variation
from footfall.progress import finish
from footfall.rigs.arrays import Floats, Ints
from footfall.scene.choice import choose_tracks
from footfall.scene.cleaner import Cleaner

SHARED = Path(__file__).resolve().parents[2] / "shared"
ANGLE_RAD, MOVES_RAD = math.radians(0.5), math.radians(2)
CUTOFFS_HZ = (2, 3, 4, 5, 6, 7, 8.5, 10)
WORLD_M = 0.002


def moving_rotations(obj: bpy.types.Object) -> list[bool]:
    ranges = np.ptp(tools.evaluated(obj, tools.quarters(obj)), axis=1)
    pairs = zip(tools.curves_of(obj), ranges, strict=True)
    return ["rotation" in curve.data_path and span > MOVES_RAD for curve, span in pairs]


def capture(clips: list[Path]) -> Iterator[Row]:
    for clip in clips:
        obj = tools.capture(clip)
        frames, moving = tools.quarters(obj), moving_rotations(obj)
        turning = ["rotation" in curve.data_path for curve in tools.curves_of(obj)]
        original = tools.evaluated(obj, frames)
        decimate_s = min(
            tools.seconds(tools.decimate, ANGLE_RAD) for obj in map(tools.capture, [clip] * 2)
        )
        decimated = tools.key_counts(bpy.context.object)[moving].sum()
        yield Row(f"{clip.stem}: Decimate's seconds", decimate_s)
        for effort, most_keys, most_time in (("thorough", 0.55, 15), ("quick", math.inf, 5)):
            obj = tools.capture(clip)
            clean_s = tools.seconds(api.clean_curves, obj, effort=effort)
            error = np.abs(tools.evaluated(obj, frames) - original)[turning].max()
            keys = tools.key_counts(obj)[moving].sum()
            yield Row(f"  {effort}: keys / Decimate's", keys / decimated, most_keys)
            yield Row(f"  {effort}: worst error, degrees", math.degrees(error), 0.5)
            yield Row(f"  {effort}: time / Decimate's", clean_s / decimate_s, most_time)


def search(clips: list[Path]) -> Iterator[Row]:
    """The baselines may pick their best for each curve, which the search itself may not."""
    settings = Settings()
    for clip in clips:
        obj = tools.capture(clip)
        chosen = [c for c, m in zip(tools.curves_of(obj), moving_rotations(obj), strict=True) if m]
        cleaner = Cleaner(choose_tracks(obj, chosen, None)[0], bpy.context.scene.render.fps)
        finish(cleaner.read(obj, ANGLE_RAD, loop=False))
        course = Course(cleaner.series)
        population = list(seeds(course, settings.effort.allowances))

        def counts(keys: Keys, course: Course = course) -> Ints:
            return np.diff(keys.sites.searchsorted(course.firsts))

        generations = settings.effort.sized(len(course.frames)).generations
        genetic = Variation(course, np.random.default_rng(0))
        *_, best = islice(evolve(population, genetic, settings), generations)
        # Random search draws the same mutations of the seeds, but never builds on a result.
        blind, seeded = (
            Variation(course, np.random.default_rng(0)),
            np.min(list(map(counts, population)), axis=0),
        )
        drawn, parents = seeded, cycle(population)
        while blind.evaluations < genetic.evaluations:
            parent = next(parents)
            drawn = np.minimum(drawn, counts(blind.mutate(parent, 3 * len(parent.sites))))
        yield Row(f"{clip.stem}: keys / the best seed's", len(best.sites) / seeded.sum(), 0.9)
        yield Row(
            "  keys / random search's, at equal evaluations", len(best.sites) / drawn.sum(), 0.99
        )
        yield Row("  curves that random search does better", (drawn < counts(best)).sum())


def gait_truth(species: str, gait: str, fps: int, seconds: int) -> tuple[Floats, Floats]:
    """The pitch of each bone that moves (samples, bones), on frames and on quarter frames."""
    tools.fresh(fps)
    rig = api.add_character(species)
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    api.generate_gait(rig, gait, frames=(0, seconds * fps), variation=0.5)
    values = tools.evaluated(rig, tools.quarters(rig))
    pitch = ["euler" in c.data_path and c.array_index == 0 for c in tools.curves_of(rig)]
    truth = values[pitch & (np.ptp(values, axis=1) > math.radians(10))].T
    return truth[::4], truth


def noise(_clips: list[Path]) -> Iterator[Row]:
    random = np.random.default_rng(0)
    for species, gait, fps, seconds, noise_deg in (
        ("human", "walk", 30, 5, 1),
        ("human", "walk", 60, 5, 2),
        ("human", "run", 120, 3, 1.5),
        ("horse", "trot", 60, 4, 1),
        ("horse", "walk", 24, 6, 2),
    ):
        on_frames, truth = gait_truth(species, gait, fps, seconds)
        noisy = on_frames + random.normal(0, math.radians(noise_deg), on_frames.shape)
        squares, keys = [], []
        for cutoff in (*(hz for hz in CUTOFFS_HZ if hz < fps / 2), None):
            obj = tools.dials(noisy, fps)
            if cutoff:
                tools.in_graph_editor(
                    bpy.ops.graph.butterworth_smooth, cutoff_frequency=cutoff, blend_in_out=0
                )
                tools.decimate(ANGLE_RAD)
            else:
                api.clean_curves(obj, denoise=1.0)
            squares.append(
                ((tools.evaluated(obj, tools.quarters(obj)) - truth.T) ** 2).mean(axis=1)
            )
            keys.append(tools.key_counts(obj))
        # Butterworth is given its best cutoff for each curve, chosen by knowing the truth.
        best = np.argmin(squares[:-1], axis=0), np.arange(truth.shape[1])
        error = math.sqrt(squares[-1].mean() / np.array(squares)[best].mean())
        case = f"{species} {gait}, {fps} fps, {noise_deg} degrees"
        yield Row(f"{case}: RMS error / Butterworth's", error, 1.05)
        yield Row(
            "  keys / Butterworth and Decimate's", keys[-1].sum() / np.array(keys)[best].sum(), 0.6
        )


def trotting_horse(fps: int) -> bpy.types.Object:
    tools.fresh(fps)
    horse = api.add_character("horse")
    bpy.context.scene.frame_end = 3 * fps
    api.generate_gait(horse, "trot")
    return horse


def world(_clips: list[Path]) -> Iterator[Row]:
    for fps in (24, 60):
        horse = trotting_horse(fps)
        original = tools.joints(horse)
        result = api.clean_curves(horse, max_world_error_m=WORLD_M)
        error_m = np.linalg.norm(tools.joints(horse) - original, axis=-1).max()
        yield Row(f"Horse trot, {fps} fps: worst joint, mm", 1000 * error_m, 1000 * WORLD_M)
        if (SHARED / "tools" / "soles.py").is_file():
            sys.path.append(str(SHARED / "tools"))
            measure = importlib.import_module("soles").measure
            yield Row("  slide of the skin, % of height", measure(horse, 4).slide, 0.5)
            yield Row("  the same at quarter frames", measure(horse, 4, substeps=4).slide)
            uncleaned = measure(trotting_horse(fps), 4, substeps=4)
            yield Row("  and that before cleaning", uncleaned.slide)

        passes, fails, needed = 1e-5, 2e-3, math.inf
        for _ in range(8):  # the loosest margin that holds the joints
            horse, margin = trotting_horse(fps), math.sqrt(passes * fails)
            tools.decimate(margin)
            if np.linalg.norm(tools.joints(horse) - original, axis=-1).max() <= WORLD_M:
                passes, needed = margin, tools.key_counts(horse).sum()
            else:
                fails = margin
        yield Row("  keys / Decimate's at that error", result.keys_after / needed, 0.6)


def growth(clips: list[Path]) -> Iterator[Row]:
    for clip in sorted(clips, key=lambda clip: clip.stat().st_size)[:1]:
        times, peaks = [], []
        for repeats in (1, 10):
            times.append(tools.seconds(api.clean_curves, tools.capture(clip, repeats)))
            obj = tools.capture(clip, repeats)
            tracemalloc.start()
            api.clean_curves(obj, effort="quick")
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        yield Row(f"{clip.stem} ten times as long: time", times[1] / times[0], 12)
        yield Row("  peak memory", peaks[1] / peaks[0], 12)
        yield Row("  peak memory, MB", peaks[1] / 1e6)


def main(arguments: list[str]) -> int:
    parts = {part.__name__: part for part in (capture, search, noise, world, growth)}
    clips = [Path(word) for word in arguments if word not in parts]
    clips = clips or sorted((SHARED / "data" / "mocap").glob("*.bvh"))
    print(f"\nBlender {bpy.app.version_string}" + ("" if clips else ". No BVH clips were given."))
    names = [word for word in arguments if word in parts] or parts
    return exit_status(row for name in names for row in parts[name](clips))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
