"""An object's transform and custom properties on each of a range of frames.

Plain keys are read from their F-curves. Blender is asked only about drivers, constraints, the NLA
and the rarer kinds of parent.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ..progress import Work
from ..rigs.arrays import Floats
from .actions import fcurves
from .backstage import Backstage, backstage, needs_its_scene
from .guards import TRANSFORMS
from .key_table import is_stepped, key_points, read_table
from .nla import playing_strips

FRAMES_PER_YIELD = 64
_NO_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}


def world_matrices(obj: bpy.types.Object, frames: range) -> Work[Floats]:
    """(frames, 4, 4), or just (1, 4, 4) for an object that nothing moves."""
    if _is_plain(obj):
        return _keyed_matrices(obj, frames)

    def prepare(_stage: Backstage, probe: bpy.types.Object) -> None:
        probe.constraints.new("COPY_TRANSFORMS").target = obj

    return (yield from _probed(obj, frames, prepare, lambda probe: np.array(probe.matrix_world)))


def property_values(
    obj: bpy.types.Object, paths: Sequence[str], frames: range, stepped: Collection[str] = ()
) -> Work[dict[str, Floats]]:
    """By data path, the values (frames,) of those of these number properties that are animated.

    Each key of a `stepped` path holds until the next, whatever its interpolation.
    """
    sliding = {path for path in stepped if any(map(_slides, playing_curves(obj, path)))}
    values = {}
    for path in paths:
        curve = _sole_curve(obj, path)
        if curve and path not in sliding:
            values[path] = _evaluated(curve, frames)
        elif curve and not curve.modifiers:
            at, held = key_points(curve).T
            values[path] = held[(np.searchsorted(at, frames, side="right") - 1).clip(0)]
    others = [path for path in paths if path not in values and _is_animated(obj, path)]
    if not others:
        return values

    def prepare(stage: Backstage, probe: bpy.types.Object) -> None:
        source = _stepped_copy(stage, obj, sliding) if sliding.intersection(others) else obj
        for column, path in enumerate(others):
            probe[str(column)] = 0.0
            curve = probe.driver_add(f'["{column}"]')
            curve.keyframe_points.clear()  # Blender's own two would round values near 0 and 1
            curve.driver.type = "SUM"
            target = curve.driver.variables.new().targets[0]
            target.id, target.data_path = source, path

    def read(probe: bpy.types.Object) -> list[float]:
        return [probe[str(column)] for column in range(len(others))]

    table = yield from _probed(obj, frames, prepare, read)
    return values | dict(zip(others, table.T, strict=True))


def _sole_curve(obj: bpy.types.Object, path: str) -> bpy.types.FCurve | None:
    """The F-curve of a property that it alone animates."""
    if _is_layered(obj) or is_driven(obj, path):
        return None
    return next(playing_curves(obj, path), None)


def playing_curves(obj: bpy.types.Object, path: str) -> Iterator[bpy.types.FCurve]:
    """A property's F-curves in the active action and the NLA."""
    return (curve for curve in _playing(obj) if curve.data_path == path)


def is_driven(obj: bpy.types.Object, path: str) -> bool:
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return any(curve.data_path == path and not curve.mute for curve in drivers)


def _probed(
    obj: bpy.types.Object,
    frames: range,
    prepare: Callable[[Backstage, bpy.types.Object], None],
    read: Callable[[bpy.types.Object], object],
) -> Work[Floats]:
    """Read `obj` through an empty: Blender evaluates even a hidden object for its sake.

    The stage is cleared before each yield, when the file may be saved or an undo step stored.
    """
    rows: list[object] = []
    in_scene = needs_its_scene(obj)
    # A simulation has to be played through without a break.
    at_once = len(frames) if in_scene else FRAMES_PER_YIELD
    for start in range(0, len(frames), at_once):
        if start:
            yield start / len(frames)
        with backstage(in_scene=in_scene) as stage:
            prepare(stage, probe := stage.own(bpy.data.objects.new("Footfall", None)))
            rows += [read(probe.evaluated_get(stage.at(f))) for f in frames[start:][:at_once]]
    return np.array(rows, float)


def _slides(curve: bpy.types.FCurve) -> bool:
    return not is_stepped(read_table(curve, ["interpolation"]))


def _stepped_copy(stage: Backstage, obj: bpy.types.Object, paths: set[str]) -> bpy.types.Object:
    copy = stage.own(obj.copy())
    for curve in stage.own_curves(copy):
        if curve.data_path in paths and not curve.driver:
            for point in curve.keyframe_points:
                point.interpolation = "CONSTANT"
    return copy


def _playing(obj: bpy.types.Object) -> Iterator[bpy.types.FCurve]:
    animation = obj.animation_data
    for player in (animation, *playing_strips(animation)) if animation else ():
        if player.action and player.action_slot:
            for curve in fcurves(player.action, player.action_slot):
                if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute)):
                    yield curve


def _is_animated(obj: bpy.types.Object, path: str) -> bool:
    return is_driven(obj, path) or any(playing_curves(obj, path))


def _is_layered(obj: bpy.types.Object) -> bool:
    animation = obj.animation_data
    return bool(animation and animation.use_nla and animation.nla_tracks)


def _is_plain(obj: bpy.types.Object) -> bool:
    """Whether location, rotation and scale keys, its own and its parents', are all that move it."""
    keyed, parent = TRANSFORMS & {curve.data_path for curve in _playing(obj)}, obj.parent
    if obj.constraints or obj.rigid_body or (keyed and _is_layered(obj)):
        return False
    if any(is_driven(obj, path) for path in TRANSFORMS) or _is_animated(obj, "rotation_mode"):
        return False
    if any(path in keyed or getattr(obj, path)[:] != rest for path, rest in _NO_DELTAS.items()):
        return False
    if parent is None:
        return True
    rides = parent.type == "CURVE" and parent.data.use_path
    return obj.parent_type == "OBJECT" and not rides and _is_plain(parent)


def _keyed_matrices(obj: bpy.types.Object, frames: range) -> Floats:
    mode = obj.rotation_mode
    rotation = f"rotation_{mode.lower() if len(mode) > 3 else 'euler'}"
    channels = {path: getattr(obj, path)[:] for path in ("location", rotation, "scale")}
    curves = [c for c in _playing(obj) if c.array_index < len(channels.get(c.data_path, ()))]
    rows = {path: np.tile(now, (len(frames) if curves else 1, 1)) for path, now in channels.items()}
    for curve in curves:
        rows[curve.data_path][:, curve.array_index] = _evaluated(curve, frames)
    local = np.array(
        [
            Matrix.LocRotScale(place, _rotation(turn, mode), scale)
            for place, turn, scale in zip(*(row.tolist() for row in rows.values()), strict=True)
        ]
    )
    if obj.parent is None:
        return local
    with np.errstate(invalid="ignore"):
        return _keyed_matrices(obj.parent, frames) @ np.array(obj.matrix_parent_inverse) @ local


def _rotation(values: list[float], mode: str) -> Euler | Quaternion:
    if mode == "QUATERNION":
        return Quaternion(values).normalized()
    return Quaternion(values[1:], values[0]) if mode == "AXIS_ANGLE" else Euler(values, mode)


def _evaluated(curve: bpy.types.FCurve, frames: range) -> Floats:
    return np.fromiter(map(curve.evaluate, frames), float, len(frames))
