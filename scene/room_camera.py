"""A camera for characters among furniture. It keeps one direction while they turn about."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ..rigs.arrays import Floats
from . import camera as rig
from .armature import read_armature
from .framing import FILLED, Tracks, framed, without_skins
from .stage import rest_points

TILT_RAD = math.radians(73)
AROUND, AWAY = 0.3, 3.0  # in body heights: the set shown on each side, and about how far off it is
DIRECTIONS, MOMENTS = 24, 40


def watch(armatures: Sequence[bpy.types.Object], tracks: Tracks) -> None:
    """Add the scene's camera, on the side from which the first character is seen best."""
    height = float(np.ptp(rest_points(armatures[:1])[:, 2]))
    azimuth = _best_azimuth(armatures, tracks, height)
    aside = AROUND * height * np.array((math.cos(azimuth), math.sin(azimuth), 0))
    points = np.concatenate([tracks.corners - aside, tracks.corners + aside], axis=1)
    watch_from(armatures[0], tracks.leader, points, TILT_RAD, azimuth)


def watch_from(
    leader: bpy.types.Object, course: rig.Course, points: Floats, tilt: float, azimuth: float
) -> None:
    """Add the scene's camera, which shows the points (samples, points, 3) without turning."""
    scene, camera = bpy.context.scene, rig.add_camera([leader], "front", wide=True)
    lens = camera.data
    slopes = FILLED * lens.sensor_width / 2 / lens.lens
    slopes *= np.array((1, scene.render.resolution_y / scene.render.resolution_x))
    tilts, azimuths = (np.full(len(points), angle) for angle in (tilt, azimuth))
    places = framed(points, tilts, azimuths, slopes, course.step_s)
    rig.key_camera(camera, course.frames, places, tilts, azimuths)
    away = np.linalg.norm(points - places[:, None], axis=-1)
    lens.clip_end, lens.dof.focus_distance = max(lens.clip_end, 8 * away.max()), away[0].mean()


def _best_azimuth(armatures: Sequence[bpy.types.Object], tracks: Tracks, height: float) -> float:
    """Neither its back nor the furniture should hide what its hands do."""
    course = tracks.leader
    moments = np.linspace(0, len(course.frames) - 1, MOMENTS).astype(int)
    start_rad = read_armature(armatures[0]).heading_rad
    azimuths = start_rad + np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
    # A profile shows nearly as much as a full face.
    facing = np.cos(azimuths[:, None] - start_rad - course.turn_rad[moments]).clip(max=0.4)
    middles = course.middle[moments]
    points = np.concatenate([middles, middles - (0, 0, height / 4)])
    with without_skins(armatures):
        ways = rig.backwards(np.full(DIRECTIONS, TILT_RAD), azimuths)
        hidden = np.array([_share_hidden(points, way, AWAY * height) for way in ways])
    return float(azimuths[np.argmax(facing.mean(axis=1) - 2 * hidden)])


def _share_hidden(points: Floats, way: Floats, distance: float) -> float:
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    return float(np.mean([scene.ray_cast(depsgraph, p, way, distance=distance)[0] for p in points]))
