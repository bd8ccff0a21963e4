"""The demo's directed shots, set up as an animator would: a guide with keys, over a ground."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from .. import api
from ..rigs.arrays import Floats
from ..scene import guide as guides
from ..scene import presets
from ..scene.dials import DIAL_DEFAULTS
from .landscape import Heights, add_log, add_terrain, add_trees

GRASS = ((0.43, 0.55, 0.27), (0.60, 0.70, 0.37), (0.80, 0.82, 0.55))  # sRGB
DRY_GRASS = ((0.50, 0.57, 0.34), (0.74, 0.76, 0.50), (0.38, 0.43, 0.24))
SHADOW = (0.075, 0.1, 0.035)  # linear
FIR = ((0.0, 1.0), (1.9, 1.0), (0.8, 3.2), (1.4, 3.1), (0.0, 6.5))
ACACIA = ((0.0, 3.2), (3.0, 4.0), (2.4, 4.6), (0.0, 4.9))


class Directed(NamedTuple):
    armature: bpy.types.Object
    last_frame: int
    view: str
    keywords: dict[str, Any]  # for `api.generate_gait`


def horse_run() -> Directed:
    """Stand, walk, trot, canter, gallop and pull up, along an S-curve over rolling ground."""

    def heights(x: Floats, y: Floats) -> Floats:
        return 0.55 * (1 - np.cos(y / 4.2)) * np.cos(x / 11) + _far_hills(x, y + 30)

    horse = api.add_character("horse")
    way = ((0, 0), (1, -8), (6, -20), (1, -34), (-6, -48), (-3, -62), (1, -72))
    guide = _guide(horse, way, heights)
    _key(guide, "speed", {1: 0, 14: 0, 34: 1.6, 72: 1.7, 92: 3.6, 128: 3.8, 148: 6, 184: 6.5})
    _key(guide, "speed", {204: 10.5, 244: 10.5, 312: 0})
    gaits = {1: "walk", 78: "trot", 134: "canter", 190: "gallop", 256: "auto"}
    _key(guide, "gait", gaits)
    terrain = add_terrain(heights, np.array(((-16, 16), (-80, 8))), GRASS)
    add_trees(heights, np.array(way), FIR, (0.05, 0.14, 0.06), 150)
    keywords = {"path": guide, "ground": terrain, "start": "standing", "end": "standing"}
    return Directed(horse, 336, "three-quarter", keywords)


def lion_hunt() -> Directed:
    """Stalk, freeze with a paw raised, charge, and leap a log."""

    def heights(x: Floats, y: Floats) -> Floats:
        return 0.12 * (1 - np.cos(y / 3)) * np.cos(x / 5) + _far_hills(x, y + 15)

    lion = api.add_character("lion")
    way = ((0, 0), (0, -5), (1.5, -12), (2, -20), (2, -45))
    guide = _guide(lion, way, heights)
    stalk = presets.find_preset("Stalk").preset
    assert stalk
    creep = stalk.options["speed"]
    _key(guide, "speed", {1: creep, 70: creep, 84: 0, 124: 0, 160: 8.5})
    _key(guide, "gait", {1: "walk", 126: "gallop"})
    for key in ("crouch", "step_height", "stance_width", "bounce", "head", "tail"):
        _key(guide, key, {124: stalk.options[key], 144: DIAL_DEFAULTS[key]})
    guides.add_key(guide, "freeze", 1)

    terrain = add_terrain(heights, np.array(((-10, 12), (-50, 6))), DRY_GRASS)
    x, y = 2.0, -20.0
    z = float(heights(np.array(x), np.array(y)))
    ground = bpy.data.collections.new("Savanna")
    bpy.context.scene.collection.children.link(ground)
    for obj in (terrain, add_log((x, y, z + 0.24), 0.1, 0.28)):
        bpy.context.scene.collection.objects.unlink(obj)
        ground.objects.link(obj)
    guides.add_jump(guide, (x, y, z))
    add_trees(heights, np.array(way), ACACIA, (0.13, 0.19, 0.05), 60)
    return Directed(lion, 228, "side", {"path": guide, "ground": ground})


SHOTS = {"horse": horse_run, "lion": lion_hunt}


def _far_hills(x: Floats, y: Floats) -> Floats:
    beyond = (np.hypot(x, y / 2) - 30).clip(0, 90) / 90
    return beyond**2 * (5 + 4 * np.sin(x / 23 + 1) * np.cos(y / 31))


def _guide(
    armature: bpy.types.Object, way: Sequence[tuple[float, float]], heights: Heights
) -> bpy.types.Object:
    guide = guides.add_guide(armature)
    points = guide.data.splines[0].bezier_points
    points.add(len(way) - len(points))
    x, y = np.array(way, float).T
    for point, place in zip(points, np.column_stack([x, y, heights(x, y)]), strict=True):
        point.co = place
        point.handle_left_type = point.handle_right_type = "AUTO"
    guide.location = 0, 0, 0
    return guide


def _key(guide: bpy.types.Object, key: str, values: Mapping[int, float | str]) -> None:
    for frame, value in values.items():
        guides.add_key(guide, key, value)
        guide.keyframe_insert(guides.data_path(key), frame=frame)
