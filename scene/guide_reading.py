"""Read a guide, a look-at target and jump markers into the solver's types."""

from __future__ import annotations

from collections.abc import Sized
from dataclasses import dataclass
from itertools import islice
from typing import Any

import bpy
import numpy as np

from ..curves.keyed import Keyed
from ..errors import FootfallError, Notice, brief
from ..motion.controls import require_number
from ..motion.direction import Jump, Path, Trail
from ..progress import Work
from ..rigs.arrays import Floats, distances_along
from .armature import MappedArmature
from .guide import (
    GUIDE_KEY,
    GUIDE_VERSION,
    HEIGHT_KEY,
    HIGHEST_JUMP_M,
    JUMP_KEY,
    JUMP_VERSION,
    jump_markers,
    require_version,
)
from .guide_curve import MOST_POINTS, centre_lines
from .objects import deformed_meshes, transformed
from .timeline import world_matrices
from .world import in_character_space, require_object, require_point, sole_level

# Between a curve's samples, in hip heights.
STEP = 0.03


@dataclass(frozen=True)
class Setting:
    """The character, and the frames that it performs on."""

    armature: bpy.types.Object
    mapped: MappedArmature
    frames: range
    fps: float

    def time_s(self, frame: Any) -> Any:
        return (frame - self.frames.start) / self.fps

    def keyed(self, values: Floats) -> Keyed:
        """From a value on each frame, or one for all. What does not change gets one key."""
        values = values if np.ptp(values, axis=0).any() else values[:1]
        return Keyed(np.arange(len(values)) / self.fps, values)


def require_guide(path: object, armature: bpy.types.Object) -> bpy.types.Object | None:
    """The guide object, or None where the path is not an object."""
    if not isinstance(path, bpy.types.Object):
        return None
    guide = require_object(path, "The path")
    require_version(guide, GUIDE_KEY, GUIDE_VERSION)
    if guide == armature:
        raise FootfallError(
            f"'{guide.name}' cannot be its own guide. Choose a curve or an animated object."
        )
    if _follows(guide, armature):
        raise FootfallError(
            f"'{guide.name}' moves with the bones of '{armature.name}', so it cannot guide them. "
            "Choose another object, or clear its parent or constraint."
        )
    if guide.type in ("CURVES", "GREASEPENCIL"):
        raise FootfallError(
            f"Footfall cannot follow the strokes of '{guide.name}'. "
            "Use Object > Convert to make it a mesh, and then a curve."
        )
    return guide


def read_curve(guide: bpy.types.Object, setting: Setting) -> Work[tuple[Path, tuple[Notice, ...]]]:
    """Its longest spline, where it lies on the first frame."""
    name, mapped = f"'{guide.name}'", setting.mapped
    to_world = (yield from world_matrices(guide, setting.frames[:1]))[0]
    if not np.isfinite(to_world).all():
        raise FootfallError(f"{name} has a transform that is not a number. Correct it.")
    metres = np.linalg.norm((mapped.from_world @ to_world)[:3, :3], axis=0).max()
    step = STEP * mapped.rig.hip_height_m / max(metres, 1e-9)
    paths = [
        Path(
            name, in_character_space(name, transformed(to_world, line.points), mapped), line.cyclic
        )
        for line in centre_lines(guide, setting.frames.start, step)
    ]
    if not paths:
        raise FootfallError(f"{name} has no points to follow. Draw some in Edit Mode.")
    # Copies differ by rounding alone, and then the first is the one to take.
    longest = max(paths, key=lambda path: round(_length_m(path), 3))
    if len(longest.points_m) == 1:
        longest = longest._replace(points_m=longest.points_m.repeat(2, axis=0))
    message = f"{name} has {len(paths)} splines. Only the longest is followed."
    return longest, (Notice("several_splines", None, message),) if len(paths) > 1 else ()


def read_trail(guide: bpy.types.Object, setting: Setting) -> Work[Trail]:
    matrices, places_m = yield from _motion(guide, setting)
    x, y = (setting.mapped.from_world[:2, :3] @ matrices[:, :3, :2]).transpose(2, 1, 0)
    # The Y axis of a camera, or of an imported object, may point up. Its X axis still turns.
    upright = np.hypot(*y) < np.abs(setting.mapped.from_world[2, 2] * matrices[:, 2, 1]) / 2
    yaw = np.unwrap(np.arctan2(x[1], x[0]) if upright.any() else np.arctan2(-y[0], y[1]))
    both = setting.keyed(np.column_stack([places_m, yaw]))
    place_m, yaw_rad = (Keyed(both.times_s, v) for v in (both.values[:, :3], both.values[:, 3]))
    return Trail(f"'{guide.name}'", place_m, yaw_rad)


def read_points(path: Any, setting: Setting) -> Path:
    wanted = "path must be a curve, an animated object or a list of (x, y) points"
    if isinstance(path, str | bytes | set | dict | bpy.types.ID):
        raise FootfallError(f"{wanted}, not {brief(path)}.")
    try:
        given = list(islice(path, MOST_POINTS + 1))
    except TypeError:
        raise FootfallError(f"{wanted}, not {brief(path)}.") from None
    if len(given) > MOST_POINTS:
        raise FootfallError(f"The path is over the limit of {MOST_POINTS:,} points. Use fewer.")
    if given and not any(isinstance(point, Sized) for point in given):
        raise FootfallError(f"{wanted}, not {brief(path)}.")
    if len(given) < 2:
        raise FootfallError(f"The path needs two points or more, and has {len(given)}.")
    level = sole_level(setting.mapped)
    points = [require_point(f"path[{i}]", point, level) for i, point in enumerate(given)]
    return Path("The path", in_character_space("The path", np.array(points), setting.mapped))


def read_target(target: Any, setting: Setting) -> Work[tuple[Keyed, tuple[Notice, ...]]]:
    """Where to look, from an object or a world point."""
    if not isinstance(target, bpy.types.Object):
        place_m = read_place("look_at, unless it is an object,", target, setting)
        return setting.keyed(place_m[None]), ()
    target, armature = require_object(target, "The look-at target"), setting.armature
    if target == armature:
        raise FootfallError(f"'{target.name}' cannot look at itself. Choose another target.")
    places_m = (yield from _motion(target, setting))[1]
    message = (
        f"'{target.name}' moves with the bones of '{armature.name}', so the head follows where "
        "it went with the last motion. Generate again to catch up."
    )
    warnings = (Notice("target_follows", None, message),) if _follows(target, armature) else ()
    return setting.keyed(places_m), warnings


def read_place(name: str, point: object, setting: Setting) -> Floats:
    """A world point in character space."""
    world = require_point(name, point, sole_level(setting.mapped))
    return in_character_space(name, world[None], setting.mapped)[0]


def read_jumps(guide: bpy.types.Object, setting: Setting) -> Work[tuple[Jump, ...]]:
    """The guide's markers, where they are on the first frame."""
    jumps = []
    for marker in jump_markers(guide):
        require_version(marker, JUMP_KEY, JUMP_VERSION)
        name = f"'{marker.name}'"
        height_m = require_number(
            f"{HEIGHT_KEY} of {name}", marker.get(HEIGHT_KEY, 0.0), 0, HIGHEST_JUMP_M
        )
        matrices = yield from world_matrices(marker, setting.frames[:1])
        place_m = in_character_space(name, matrices[:, :3, 3], setting.mapped)[0]
        jumps.append(Jump(place_m=place_m[:2], height_m=height_m))
    return tuple(jumps)


def _motion(obj: bpy.types.Object, setting: Setting) -> Work[tuple[Floats, Floats]]:
    """Its world matrices, and its places in character space."""
    name, first = f"'{obj.name}'", setting.frames.start
    matrices = yield from world_matrices(obj, setting.frames)
    whole = np.isfinite(matrices).all(axis=(1, 2))
    places = np.where(whole[:, None], matrices[:, :3, 3], np.nan)
    return matrices, in_character_space(name, places, setting.mapped, first)


def _length_m(path: Path) -> float:
    points = np.vstack([path.points_m, path.points_m[: int(path.cyclic)]])
    return float(distances_along(points)[-1])


def _follows(obj: bpy.types.Object, armature: bpy.types.Object) -> bool:
    """Whether the armature's pose moves it, through skin, parents or constraints."""
    skins, seen, waiting = deformed_meshes(armature), set(), [obj]
    if obj in skins:
        return True
    while waiting:
        seen.add(one := waiting.pop())
        links = [(one.parent, one.parent_type != "OBJECT")]
        for constraint in (c for c in one.constraints if c.enabled):
            for link in (constraint, *getattr(constraint, "targets", ())):
                links.append((getattr(link, "target", None), bool(getattr(link, "subtarget", ""))))
        if any(by_part and (other == armature or other in skins) for other, by_part in links):
            return True
        waiting += [other for other, _ in links if other is not None and other not in seen]
    return False
