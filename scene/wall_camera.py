"""A camera for a climb. It rises with the climber, on their side of the wall."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np

from .armature import read_armature
from .framing import Tracks
from .ownership import gait_player
from .record import RECORD_KEY
from .room_camera import watch_from
from .stage import rest_points

# Round from square on to the wall. The climber's own front is inside it.
ROUND_DEG = {"front": 0.0, "three-quarter": 40.0, "side": 75.0}
TILT_RAD = math.radians(86)
# In body heights. Room for a reach overhead keeps the camera from backing off at each one.
ROOM, LEAST_RISE = 0.72, 0.2


def is_climbing(armature: bpy.types.Object, tracks: Tracks) -> bool:
    """For keys that came with the scene: Footfall's, with no footsteps, and going upward."""
    player, risen = gait_player(armature), np.ptp(tracks.leader.middle[:, 2])
    return bool(
        player and RECORD_KEY not in player.action and risen > LEAST_RISE * _height(armature)
    )


def watch_climb(armatures: Sequence[bpy.types.Object], tracks: Tracks, view: str) -> float:
    """Add the scene's camera, and return how far the wall's face is turned from -Y."""
    course = tracks.leader
    wall_rad = read_armature(armatures[0]).heading_rad + float(np.median(course.turn_rad)) + math.pi
    reach = ROOM * _height(armatures[0]) * np.array([(0, 0, -1), (0, 0, 1)])
    middle = np.split(tracks.corners, len(armatures), axis=1)[0].mean(axis=1, keepdims=True)
    points = np.concatenate([tracks.corners, middle + reach], axis=1)
    watch_from(armatures[0], course, points, TILT_RAD, wall_rad + math.radians(ROUND_DEG[view]))
    return wall_rad


def _height(armature: bpy.types.Object) -> float:
    return float(np.ptp(rest_points([armature])[:, 2]))
