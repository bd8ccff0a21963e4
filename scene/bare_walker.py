"""The two-legged walker itself, as three keyed objects beside the character."""

from __future__ import annotations

from functools import partial

import bpy
import numpy as np

from ..physics.trace import Trace
from ..physics.walker import LEG_M
from ..rigs.arrays import Floats
from .actions import Channel, with_run_up, write_keys
from .armature import MappedArmature
from .ownership import deliver, is_untouched
from .props import Shape, find_prop, put_prop

ROLES = ("Walker", "Walker Leg L", "Walker Leg R")
COLOURS = ((0.12, 0.12, 0.14), (0.03, 0.2, 0.6), (0.8, 0.2, 0.02))
# In legs: from the character, from the middle to each leg, and the width of a leg and of its rod.
ASIDE, HALF_TRACK, WIDTH, ROD = 1.1, 0.09, 0.07, 0.018
FOOT_ARC_RAD, MASS_RADIUS = 0.85, 0.07


def put_walker(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    trace: Trace,
    frames: Floats,
    fps: float,
) -> bpy.types.Object:
    """Only delta transforms are keyed, so that the animator can still move it."""
    times_s = (frames - frames[0]) / fps
    leg_m, to_world = LEG_M * trace.size, np.linalg.inv(mapped.from_world)
    hips_m, angles = (
        with_run_up(trace.over_time(values).at(times_s))
        for values in (trace.hip_m, trace.angles_rad)
    )
    ahead_m, height_m = trace.levelled(hips_m).T
    travel = np.column_stack([0 * ahead_m, -ahead_m, height_m]) @ to_world[:3, :3].T
    axle = _extruded([_disc(0, 1.6 * ROD * leg_m)], (2 * HALF_TRACK + 1.5 * WIDTH) * leg_m, 0)
    hip = put_prop(armature, ROLES[0], axle, to_world @ _aside(ASIDE * leg_m))
    _key(hip, frames, delta_location=travel)

    radius_m = trace.size * trace.walker.foot_radius_m
    for side, leg in enumerate(trace.walker.legs):
        shank_m, angle = trace.size * leg.length_m - radius_m, angles[:, side]
        arc = np.linspace(-FOOT_ARC_RAD, FOOT_ARC_RAD, 25)
        sole = np.column_stack([radius_m * np.sin(arc), -shank_m - radius_m * np.cos(arc)])
        rod = np.array([(-1, sole[0, 1]), (1, sole[0, 1]), (1, 0), (-1, 0)]) * (ROD * leg_m, 1)
        mass = _disc(-trace.size * leg.centre_m, MASS_RADIUS * leg_m * leg.mass_kg**0.5)
        shape = _extruded([sole, rod, mass], WIDTH * leg_m, 1 + side)
        obj = put_prop(
            armature, ROLES[1 + side], shape, _aside((1 - 2 * side) * HALF_TRACK * leg_m), hip
        )
        # With no knee, the swinging leg is drawn up for as long as it would be in the ground.
        sunk_m = (radius_m + shank_m * np.cos(angle) - hips_m[:, 1]).clip(0)
        pitch = trace.walker.slope_rad - angle
        up = np.column_stack([0 * pitch, -np.sin(pitch), np.cos(pitch)])
        lift = (sunk_m / np.cos(angle).clip(0.5))[:, None] * up
        _key(obj, frames, delta_location=lift, delta_rotation_euler=np.outer(pitch, (1, 0, 0)))
    return hip


def remove_walker(armature: bpy.types.Object) -> None:
    """Unless the animator has made any of it theirs."""
    parts = [part for role in ROLES if (part := find_prop(armature, role))]
    actions = [part.animation_data and part.animation_data.action for part in parts]
    if len(parts) < len(ROLES) or not all(action and is_untouched(action) for action in actions):
        return
    if all(child in parts for part in parts for child in part.children):
        unshared = [action for action in actions if action.users == 1]
        bpy.data.batch_remove([*parts, *(part.data for part in parts), *unshared])


def _key(obj: bpy.types.Object, frames: Floats, **values: Floats) -> None:
    channels = [Channel("Object Transforms", path, keys) for path, keys in values.items()]
    fill = partial(write_keys, frames=frames, channels=channels, loop=False)
    deliver(obj, "Walk", (int(frames[0]), int(frames[-1])), fill, new_action=False)


def _aside(left_m: float) -> Floats:
    matrix = np.eye(4)
    matrix[0, 3] = left_m
    return matrix


def _disc(height_m: float, radius_m: float) -> Floats:
    around = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    return np.column_stack([radius_m * np.cos(around), height_m + radius_m * np.sin(around)])


def _extruded(outlines: list[Floats], width_m: float, colour: int) -> Shape:
    """Anticlockwise outlines in y and z, each wider than the last so that no faces coincide."""
    vertices: list[tuple[float, float, float]] = []
    faces: list[list[int]] = []
    for index, outline in enumerate(outlines):
        first, count, half_m = len(vertices), len(outline), width_m * (0.5 + 0.05 * index)
        vertices += [(x, y, z) for x in (half_m, -half_m) for y, z in outline]
        near, far = ([first + end + i for i in range(count)] for end in (0, count))
        faces += [
            near,
            far[::-1],
            *([near[i], near[i - 1], far[i - 1], far[i]] for i in range(count)),
        ]
    return Shape(np.array(vertices), faces, [COLOURS[colour]])
