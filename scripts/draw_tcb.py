"""Draw what each TCB parameter and preset does to the middle one of three keys.

python3 scripts/environment.py auto scripts/draw_tcb.py docs/images/tcb-parameters.png
"""

from __future__ import annotations

import sys
from pathlib import Path

import bpy
import numpy as np

import footfall
from footfall import api
from footfall.curves.tcb import PRESETS
from footfall.scene.actions import fcurves
from footfall.scene.canvas import Canvas
from footfall.scene.plot import CLEANED, INK, KEY, ORIGINAL

PEAK = ((0, 0.0), (12, 1.0), (24, 0.45))
VALLEY = ((0, 1.0), (12, 0.0), (24, 0.55))
RISE = ((0, 0.0), (12, 0.6), (24, 1.1))
# Tension scales a key's slope, so it hardly shows on a peak.
KEYS = {"Tension": RISE, "Smooth": RISE, "Ease": RISE, "Bounce": VALLEY}
CELL_PX, COLUMNS = np.array((210, 190)), 6


def shaped(points: tuple[tuple[int, float], ...], **settings: float | str) -> bpy.types.FCurve:
    """Three keys that ease at the ends, with these settings on the middle one."""
    bpy.ops.object.empty_add()
    obj = bpy.context.object
    for frame, obj.location.z in points:
        obj.keyframe_insert("location", index=2, frame=frame)
    (curve,) = fcurves(obj.animation_data.action)
    api.set_tcb(curve, 1)
    straight = settings.get("preset") == "linear"
    curve.keyframe_points.foreach_set("select_control_point", (straight, True, straight))
    bpy.ops.footfall.set_tcb(**settings)
    return curve


def draw(canvas: Canvas, place: int, title: str, **settings: float | str) -> None:
    row, column = divmod(place, COLUMNS)
    corner = CELL_PX * (column, 1 - row)
    points = KEYS.get(title.split()[0], PEAK)
    frames, scale = np.linspace(0, 24, 145), np.array((7, 105))
    for curve, colour in ((shaped(points), ORIGINAL), (shaped(points, **settings), CLEANED)):
        path = np.array([(frame, curve.evaluate(frame)) for frame in frames])
        canvas.line(corner + 21 + path * scale, 2.2, colour)
    canvas.dots(corner + 21 + np.array(points) * scale, 4, KEY)
    canvas.text(title, corner[0] + CELL_PX[0] / 2, corner[1] + 162, 16, INK, align=0.5)


def main(path: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    footfall.register()
    canvas = Canvas(*CELL_PX * (COLUMNS, 2))
    extremes = [(name, value) for name in ("tension", "continuity", "bias") for value in (-1, 1)]
    for place, (name, value) in enumerate(extremes):
        draw(canvas, place, f"{name.title()} {value}", **{name: value})
    for place, name in enumerate(PRESETS, COLUMNS):
        draw(canvas, place, name.title(), preset=name)
    canvas.save(Path(path).resolve())
    footfall.unregister()


if __name__ == "__main__":
    main(*sys.argv[1:])
