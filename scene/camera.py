"""The camera for previews, which follows the characters round bends and over hills."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Vector

from ..rigs.arrays import Floats
from .armature import read_armature
from .ground import ground_rays
from .objects import transformed
from .rig_maps import read_rig_map
from .stage import rest_points
from .units import frames_per_second

# Degrees round from the front of a character that faces -Y, and above the horizon.
VIEWS = {"side": (90.0, 5.0), "front": (0.0, 6.0), "three-quarter": (55.0, 6.0)}
LENS_MM, WIDE_LENS_MM = 55.0, 40.0
MARGIN = np.array((0.28, 0.1))  # in body heights: room for a stride's reach, and for its lift
# On a path or on terrain the camera sees more, and from higher, to show the way and the feet.
WIDE_MARGIN, WIDE_RISE_DEG = np.array((0.6, 0.27)), 3.0
RISES_DEG = np.arange(0.0, 41.0, 4.0)  # tried in turn where the ground hides the feet
FLASH_S = 0.15
# How long the operator takes to catch up, in seconds.
PLACE_LAG_S, HEIGHT_LAG_S, TURN_LAG_S = 0.12, 0.3, 0.7


class Course(NamedTuple):
    """Where a character is on some frames, in world space."""

    frames: Floats  # (samples,) evenly spaced
    root: Floats  # (samples, 3)
    middle: Floats  # (samples, 3) the mean of its joints
    turn_rad: Floats  # (samples,) from its heading at rest, unwrapped

    @property
    def step_s(self) -> float:
        step = float(np.ptp(self.frames)) / max(len(self.frames) - 1, 1)
        return step / frames_per_second(bpy.context.scene)


def read_course(armature: bpy.types.Object, frames: Sequence[float]) -> Course:
    scene, name = bpy.context.scene, read_rig_map(armature).carrier
    rest = (armature.matrix_world @ armature.data.bones[name].matrix_local).inverted()
    playhead, roots, middles, turns = scene.frame_current, [], [], []
    for frame in frames:
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        posed = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
        root = posed.matrix_world @ posed.pose.bones[name].matrix
        roots.append(root.translation[:])
        turns.append((root @ rest).to_euler().z)
        middles.append(_middle(posed, posed.pose.bones, "head"))
    scene.frame_set(playhead)
    return Course(np.array(frames, float), np.array(roots), np.array(middles), np.unwrap(turns))


def _middle(armature: bpy.types.Object, bones: bpy.types.bpy_prop_collection, end: str) -> Floats:
    heads = np.empty((len(bones), 3), np.float32)
    bones.foreach_get(end, heads.ravel())
    return transformed(np.array(armature.matrix_world), heads.mean(axis=0))


def add_camera(
    armatures: Sequence[bpy.types.Object], view: str, *, wide: bool = False
) -> bpy.types.Object:
    """Frame the characters at the scene's aspect ratio, and ride on the first one's root.

    A constraint does the following, so the camera still follows a gait that is generated later.
    """
    scene, leader = bpy.context.scene, armatures[0]
    azimuth, elevation = VIEWS[view]
    tilt = math.radians(90 - elevation - wide * WIDE_RISE_DEG)
    points = rest_points(armatures)
    rotation = Euler((tilt, 0, math.radians(azimuth) + read_armature(leader).heading_rad))

    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    seen = (points - centre) @ np.array(rotation.to_matrix())  # right, up, towards the camera
    data = bpy.data.cameras.new("Camera")
    data.lens, data.sensor_fit = WIDE_LENS_MM if wide else LENS_MM, "HORIZONTAL"
    aspect = scene.render.resolution_y / scene.render.resolution_x
    slopes = data.sensor_width / 2 / data.lens * np.array((1, aspect))
    room = (WIDE_MARGIN if wide else MARGIN) * np.ptp(points[:, 2])
    distance = float(((np.abs(seen[:, :2]) + room) / slopes + seen[:, 2:]).max())
    data.clip_start, data.clip_end = distance / 20, distance * (60 if wide else 20)
    data.dof.focus_distance = distance

    camera = scene.camera = bpy.data.objects.new("Camera", data)
    scene.collection.objects.link(camera)
    camera.rotation_euler = rotation
    camera.location = Vector(centre) + rotation.to_matrix() @ Vector((0, 0, distance))
    _follow(camera, leader)
    return camera


def _follow(camera: bpy.types.Object, leader: bpy.types.Object) -> None:
    rig_map = read_rig_map(leader)
    rest = leader.matrix_world @ leader.data.bones[rig_map.carrier].matrix_local
    if rig_map.root:
        follow = camera.constraints.new("CHILD_OF")
        follow.inverse_matrix, follow.set_inverse_pending = rest.inverted(), False
    else:  # a camera that rode on the pelvis would bob and roll with it
        follow = camera.constraints.new("COPY_LOCATION")
        follow.use_offset, follow.use_z = True, False
        camera.delta_location.xy = -rest.translation.xy
    follow.name, follow.target, follow.subtarget = "Follow", leader, rig_map.carrier


def steady(
    camera: bpy.types.Object, armature: bpy.types.Object, course: Course, ground: object = None
) -> None:
    """Key the camera in place of its constraint: smoothly, and with no hill before the feet."""
    step_s = course.step_s
    distance, (tilt, _, azimuth) = camera.data.dof.focus_distance, camera.rotation_euler
    aim = np.array(camera.location) - distance * backwards(tilt, azimuth)
    x, y, z = aim - _middle(armature, armature.data.bones, "head_local")

    turn = smooth(course.turn_rad, TURN_LAG_S, step_s)
    cos, sin = np.cos(turn), np.sin(turn)
    lags = (PLACE_LAG_S, PLACE_LAG_S, HEIGHT_LAG_S)
    aims = np.column_stack(
        [smooth(axis, lag, step_s) for axis, lag in zip(course.middle.T, lags, strict=True)]
    )
    aims += np.column_stack([cos * x - sin * y, sin * x + cos * y, np.full_like(turn, z)])
    tilts = tilt - np.radians(RISES_DEG)[:, None] + 0 * turn  # (rises, samples)
    places = aims + distance * backwards(tilts, azimuth + turn)
    tilts = tilt - rise_to_see_feet(places, course, armature, ground)
    places = aims + distance * backwards(tilts, azimuth + turn)
    key_camera(camera, course.frames, places, tilts, azimuth + turn)


def rise_to_see_feet(
    places: Floats, course: Course, armature: bpy.types.Object, ground: object
) -> Floats:
    """In radians by sample, from where the camera would be (rises, samples, 3) at each rise."""
    rise = np.radians(RISES_DEG)[_sees_feet(places, course, armature, ground).argmax(axis=0)]
    # What only flashes past is let be, and the rest is widened so that the blur keeps its peak.
    lasting = nearby(rise, FLASH_S, course.step_s).min(axis=1)
    return smooth(nearby(lasting, TURN_LAG_S, course.step_s).max(axis=1), TURN_LAG_S, course.step_s)


def key_camera(
    camera: bpy.types.Object, frames: Floats, places: Floats, tilts: Floats, azimuths: Floats
) -> None:
    camera.constraints.clear()
    camera.delta_location = (0, 0, 0)
    for frame, place, tilt, azimuth in zip(frames, places, tilts, azimuths, strict=True):
        camera.location, camera.rotation_euler = place, (tilt, 0, azimuth)
        camera.keyframe_insert("location", frame=frame)
        camera.keyframe_insert("rotation_euler", frame=frame)


def backwards(tilt: Floats | float, azimuth: Floats | float) -> Floats:
    """The way (..., 3) from its subject to a camera."""
    level = np.sin(tilt)
    return np.stack([level * np.sin(azimuth), -level * np.cos(azimuth), np.cos(tilt)], axis=-1)


def _sees_feet(
    places: Floats, course: Course, armature: bpy.types.Object, ground: object
) -> Floats:
    mapped = read_armature(armature)
    rays = ground_rays(ground, armature, mapped)
    if rays is None:
        return np.ones(places.shape[:2])
    ankles = (
        transformed(mapped.from_world, course.root)
        + np.array((0, 0, 0.15)) * mapped.rig.hip_height_m
    )
    ways = transformed(mapped.from_world, places) - ankles
    lengths = np.linalg.norm(ways, axis=-1, keepdims=True)
    origins = np.broadcast_to(ankles, ways.shape).reshape(-1, 3)
    hits = rays(origins, (ways / lengths).reshape(-1, 3)).reshape(lengths.shape)
    # What is this close is underfoot, as a log that it leaps, and no higher view would help.
    return ((hits > lengths) | (hits < mapped.rig.hip_height_m / 2))[..., 0].astype(float)


def smooth(values: Floats, lag_s: float, step_s: float) -> Floats:
    """A Gaussian blur that keeps a steady rate up to both ends."""
    reach = int(3 * lag_s / step_s) if step_s else 0
    if not reach:
        return values
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) * step_s / lag_s) ** 2)
    padded = np.pad(values, reach, "reflect", reflect_type="odd")
    return np.convolve(padded, weights / weights.sum(), "valid")


def nearby(values: Floats, within_s: float, step_s: float) -> Floats:
    """For each sample, a row of the values around it."""
    reach = int(within_s / step_s) if step_s else 0
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)


def look_through_camera() -> None:
    """Make every 3D view open on the camera, and orbit about its subject on leaving it."""
    camera = bpy.context.scene.camera
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                view = area.spaces[0].region_3d
                view.view_perspective, view.view_camera_zoom = "CAMERA", 20
                view.view_distance = camera.data.dof.focus_distance
                area.spaces[0].shading.color_type = "TEXTURE"
