"""Time Set TCB against a bare write of the handles, and the handler against playback without it.

Every figure is a ratio of best times in this one run. Exits 1 if one misses its limit.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from functools import partial

import bpy
import numpy as np
from curve_tools import curves_of, fresh, seconds
from limits import exit_status

import footfall
from footfall import api
from footfall.operators.live import tcb as live

KEYS, REPEATS, FRAMES = 10_000, 25, 100
MOST_OF_BARE, MOST_SLOWING = 5.0, 1.1


def new_curve(keys: int) -> bpy.types.FCurve:
    obj = bpy.data.objects.new("Prop", None)
    bpy.context.scene.collection.objects.link(obj)
    obj.keyframe_insert("location", index=0, frame=0)
    (curve,) = curves_of(obj)
    curve.keyframe_points.add(keys - 1)
    points = np.column_stack([3 * np.arange(keys), np.random.default_rng(0).normal(size=keys)])
    curve.keyframe_points.foreach_set("co", points.ravel())
    curve.update()
    return curve


def best_s(*jobs: Callable[[], Callable[[], object]]) -> list[float]:
    """Each job sets up, and returns the work to time. They take turns, to share any slow spell."""
    best = [math.inf] * len(jobs)
    for _ in range(REPEATS):
        best = [min(so_far, seconds(job())) for so_far, job in zip(best, jobs, strict=True)]
    return best


def bare_write() -> Callable[[], object]:
    curve = new_curve(KEYS)
    api.set_tcb(curve)  # free handles, which `update` has least to do for
    handles = {side: np.empty(2 * KEYS, np.float32) for side in ("handle_left", "handle_right")}
    for side, points in handles.items():
        curve.keyframe_points.foreach_get(side, points)

    def write() -> None:
        for side, points in handles.items():
            curve.keyframe_points.foreach_set(side, points)
        curve.update()

    return write


def play() -> None:
    for frame in range(FRAMES):
        bpy.context.scene.frame_set(frame)


def with_handler(work: Callable[[], object], *, on: bool) -> Callable[[], object]:
    for handlers, handler in live.HANDLERS:
        if on != (handler in handlers):
            (handlers.append if on else handlers.remove)(handler)
    return work


def playback_s() -> list[float]:
    """Without the handlers, and with them."""
    bpy.context.view_layer.update()
    return best_s(*(partial(with_handler, play, on=on) for on in (False, True)))


def handler_s(keys: int) -> float:
    """What the handler does about an edit to an ordinary curve of this many keys."""
    action = new_curve(keys).id_data
    return min(seconds(live.tcb_watch.follow, action) for _ in range(20 * REPEATS))


def main() -> int:
    fresh()
    footfall.register()
    bare_s, set_s = best_s(
        bare_write, lambda: partial(api.set_tcb, new_curve(KEYS), 0.3, -0.2, 0.1)
    )
    fresh()
    for _ in range(5):
        api.set_tcb(new_curve(KEYS))
    bare_off_s, bare_on_s = playback_s()
    fresh()
    horse = api.add_character("horse")
    api.generate_gait(horse, "trot", frames=(0, FRAMES))
    for curve in curves_of(horse):
        api.set_tcb(curve)
    off_s, on_s = playback_s()
    rows = (
        (f"Set {KEYS:,} keys / bare write", set_s / bare_s, MOST_OF_BARE),
        ("Playback of a horse with the handlers / without", on_s / off_s, MOST_SLOWING),
        ("The same for five empties", bare_on_s / bare_off_s, math.inf),
        ("  which is, in microseconds a frame", 1e6 * (bare_on_s - bare_off_s) / FRAMES, math.inf),
        (
            "Handler on an ordinary curve, 100,000 keys / 10",
            handler_s(100_000) / handler_s(10),
            1.5,
        ),
    )
    footfall.unregister()
    print(f"\nBlender {bpy.app.version_string}: Set TCB takes {1000 * set_s:.1f} ms")
    return exit_status(rows)


if __name__ == "__main__":
    sys.exit(main())
