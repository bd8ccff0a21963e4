"""A keyed camera that keeps every subject of a shot in the picture."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

import bpy
import numpy as np

from ..errors import FootfallError
from ..progress import Work
from ..rigs.arrays import Floats
from . import camera as rig
from .camera import Course
from .objects import transformed
from .rig_maps import read_rig_map
from .stage import rest_points, skins
from .units import frames_per_second

EVERY_FRAME_UP_TO, LONGEST_STEP_S = 1_000, 1 / 8
FLESH, FILLED = 0.1, 0.92  # round the bones, in body heights; the share of the picture used
# More subjects are seen from higher, so that fewer are hidden, and unless the view is square on,
# from further ahead, so that they fill the picture.
RISE_DEG_A_DOUBLING, TURN_DEG_A_DOUBLING, GROUP_LAG_S = 1.3, 3.0, 0.5
CENTRINGS = 8
_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Tracks(NamedTuple):
    leader: Course
    corners: Floats  # (samples, points, 3) of a box round each subject, in the world


def characters_in(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    def walks(obj: bpy.types.Object) -> bool:
        try:
            return bool(read_rig_map(obj))
        except FootfallError:
            return False

    return [obj for obj in scene.objects if obj.type == "ARMATURE" and walks(obj)]


def read_tracks(armatures: Sequence[bpy.types.Object]) -> Work[Tracks]:
    scene = bpy.context.scene
    span = scene.frame_end - scene.frame_start
    step = np.clip(span / EVERY_FRAME_UP_TO, 1, max(LONGEST_STEP_S * frames_per_second(scene), 1))
    frames = np.linspace(scene.frame_start, scene.frame_end, math.ceil(span / step) + 1).tolist()
    flesh = FLESH * float(np.ptp(rest_points(armatures[:1])[:, 2]))
    masks = [_body_bones(armature) for armature in armatures]
    corners = np.empty((len(frames), len(armatures), len(_CORNERS), 3))
    with without_skins(armatures):
        leader = rig.read_course(armatures[0], frames)
        for sample, frame in enumerate(frames):
            yield sample / len(frames)
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            depsgraph = bpy.context.evaluated_depsgraph_get()
            for index, (armature, mask) in enumerate(zip(armatures, masks, strict=True)):
                ends = _bone_ends(armature.evaluated_get(depsgraph))[:, mask].reshape(-1, 3)
                box = np.array([ends.min(axis=0) - flesh, ends.max(axis=0) + flesh])
                corners[sample, index] = box[_CORNERS, np.arange(3)]
    scene.frame_set(scene.frame_start)
    return Tracks(leader, corners.reshape(len(frames), -1, 3))


def _body_bones(armature: bpy.types.Object) -> list[bool]:
    mapped = read_rig_map(armature)
    body = set(mapped.bones) - {mapped.root}
    return [bone.name in body for bone in armature.pose.bones]


def _bone_ends(posed: bpy.types.Object) -> Floats:
    ends = np.empty((2, len(posed.pose.bones), 3), np.float32)
    posed.pose.bones.foreach_get("head", ends[0].ravel())
    posed.pose.bones.foreach_get("tail", ends[1].ravel())
    return transformed(np.array(posed.matrix_world), ends)


@contextmanager
def without_skins(armatures: Sequence[bpy.types.Object]) -> Iterator[None]:
    """Deforming them is most of the cost of a frame."""
    shown = [s for one in armatures for s in skins(one) if s.is_editable and not s.hide_viewport]
    for skin in shown:
        skin.hide_viewport = True
    try:
        yield
    finally:
        for skin in shown:
            skin.hide_viewport = False


def follow(
    armatures: Sequence[bpy.types.Object], tracks: Tracks, view: str, ground: object
) -> None:
    """Add the scene's camera. It turns with the first subject."""
    scene, course, leader = bpy.context.scene, tracks.leader, armatures[0]
    camera = rig.add_camera([leader], view, wide=True)
    if len(armatures) == 1:
        rig.steady(camera, leader, course, ground)
        return
    step_s, lens = course.step_s, camera.data
    slopes = FILLED * lens.sensor_width / 2 / lens.lens
    slopes *= np.array((1, scene.render.resolution_y / scene.render.resolution_x))
    (tilt, _, azimuth), doublings = camera.rotation_euler, math.log2(len(armatures))
    tilt -= math.radians(RISE_DEG_A_DOUBLING * doublings)
    azimuth -= math.radians(TURN_DEG_A_DOUBLING * doublings) * (view == "three-quarter")
    azimuths = azimuth + rig.smooth(course.turn_rad, 2 * rig.TURN_LAG_S, step_s)

    def places(tilts: Floats) -> Floats:
        return framed(tracks.corners, tilts + 0 * azimuths, azimuths, slopes, step_s)

    tried = [places(tilt - rise) for rise in np.radians(rig.RISES_DEG)] if ground else []
    rise = rig.rise_to_see_feet(np.array(tried), course, leader, ground) if ground else 0 * azimuths
    chosen = places(tilt - rise)
    rig.key_camera(camera, course.frames, chosen, tilt - rise, azimuths)
    away = np.linalg.norm(tracks.corners - chosen[:, None], axis=-1)
    lens.clip_start, lens.clip_end = away.min() / 4, max(lens.clip_end, 8 * away.max())
    lens.dof.focus_distance = away[0].mean()


def framed(
    points: Floats, tilts: Floats, azimuths: Floats, slopes: Floats, step_s: float
) -> Floats:
    """The nearest smooth places (samples, 3) from which all the points are in view."""
    back = rig.backwards(tilts, azimuths)
    right = np.column_stack([np.cos(azimuths), np.sin(azimuths), 0 * azimuths])
    axes = np.stack([right, np.cross(back, right), back], axis=-1)

    def nearest(seen: Floats) -> Floats:
        high = (seen[..., :2] + slopes * seen[..., 2:]).max(axis=1)
        low = (seen[..., :2] - slopes * seen[..., 2:]).min(axis=1)
        middle, depth = (high + low) / 2, ((high - low) / 2 / slopes).max(axis=1)
        away = depth[:, None, None] - seen[..., 2:]
        for _ in range(CENTRINGS):  # of the axis that has room to spare
            on_screen = (seen[..., :2] - middle[:, None]) / away
            middle = middle + (on_screen.max(axis=1) + on_screen.min(axis=1)) / 2 * away.min(axis=1)
        return np.column_stack([middle, depth])

    tight = (axes @ nearest(points @ axes)[..., None])[..., 0]
    places = np.column_stack([rig.smooth(axis, GROUP_LAG_S, step_s) for axis in tight.T])
    seen = (points - places[:, None]) @ axes
    short = (np.abs(seen[..., :2]) / slopes + seen[..., 2:]).max(axis=(1, 2))
    short = rig.nearby(short, 2 * GROUP_LAG_S, step_s).max(axis=1)
    return places + back * rig.smooth(short, GROUP_LAG_S, step_s)[:, None]
