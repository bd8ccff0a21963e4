"""Keep a performance's record on its action, to show its footprints and to join a retake to it.

The action's `footfall_record` is a group of plain properties. Times are the action's frames.
Places are in character space but the armature's own units, so they move and scale as its keys do.
Each table is one flat array of doubles, row after row.

    version    1
    frames     the first and last frame of the performance
    in_place   whether the keys leave out the travel and heading that the record has
    course     rows of frame, x, y, heading in radians
    gaits      JSON: a list of [frame, gait, lead or null]
    controls   by name, rows of frame, value
    prints     by leg, rows of touchdown frame, lift-off frame, x, y, z, and a quaternion
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..curves.keyed import Keyed
from ..errors import FootfallError
from ..motion.direction import Prints, Record
from ..rigs.arrays import Floats
from .armature import read_armature
from .objects import world_matrix
from .rig_maps import read_rig_map
from .units import metres_per_unit

RECORD_KEY, RECORD_VERSION = "footfall_record", 1
_DAMAGE = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)


class Extent(NamedTuple):
    """What the record says of the keys that were written with it."""

    frames: tuple[int, int]
    in_place: bool


def store_record(
    action: bpy.types.Action,
    record: Record,
    first_frame: float,
    fps: float,
    *,
    last_frame: float,
    unit_m: float,
    in_place: bool,
) -> None:
    """Keep the record of a whole performance, whose seconds count from `first_frame`."""
    extent = Extent((int(first_frame), int(last_frame)), bool(in_place))
    write_record(action, record, first_frame, fps, unit_m, extent)


def write_record(
    action: bpy.types.Action,
    record: Record,
    first_frame: float,
    fps: float,
    unit_m: float,
    extent: Extent,
) -> None:
    """The record's seconds count from `first_frame`, wherever the performance starts."""

    def frames(times_s: Any) -> Any:
        return first_frame + times_s * fps

    def table(*columns: Floats) -> Floats:
        return np.column_stack(columns).astype(float).ravel()

    course = record.course
    action[RECORD_KEY] = {
        "version": RECORD_VERSION,
        "frames": list(extent.frames),
        "in_place": extent.in_place,
        "course": table(frames(course.times_s), course.values / (unit_m, unit_m, 1)),
        "gaits": json.dumps([(frames(float(at_s)), *gait) for at_s, *gait in record.gaits]),
        "controls": {
            name: table(frames(keyed.times_s), keyed.values)
            for name, keyed in record.controls.items()
        },
        "prints": {
            leg: table(
                frames(one.touchdown_s), frames(one.liftoff_s), one.place_m / unit_m, one.turn
            )
            for leg, one in record.prints.items()
        },
    }


def read_record(
    action: bpy.types.Action, first_frame: float, fps: float, *, armature: bpy.types.Object
) -> Record | None:
    """In seconds from `first_frame`. None if there is none; a newer or damaged one is refused."""
    if read_extent(action) is None:
        return None
    stored, unit_m = action[RECORD_KEY], armature_unit_m(armature)

    def seconds(frames: Any) -> Any:
        return (frames - first_frame) / fps

    try:
        course = _rows(stored["course"], 4)
        controls = {name: _rows(flat, 2) for name, flat in stored["controls"].items()}
        prints = {leg: _stances(flat) for leg, flat in stored["prints"].items()}
        return Record(
            course=Keyed(seconds(course[:, 0]), course[:, 1:] * (unit_m, unit_m, 1)),
            gaits=tuple((seconds(at), gait, lead) for at, gait, lead in _gaits(stored["gaits"])),
            controls={name: Keyed(seconds(r[:, 0]), r[:, 1]) for name, r in controls.items()},
            prints={
                leg: Prints(seconds(r[:, 0]), seconds(r[:, 1]), r[:, 2:5] * unit_m, r[:, 5:])
                for leg, r in prints.items()
            },
        )
    except _DAMAGE as error:
        raise _damaged(action) from error


def read_extent(action: bpy.types.Action) -> Extent | None:
    """None if the action has no record; a newer or damaged one is refused."""
    stored = action.get(RECORD_KEY)
    if stored is None:
        return None
    try:
        if stored["version"] > RECORD_VERSION:
            raise FootfallError(
                f"The footsteps of '{action.name}' were stored by a newer Footfall. "
                "Update Footfall, or generate the whole gait again."
            )
        first, last = map(int, stored["frames"])
        if stored["version"] != RECORD_VERSION or last < first:
            raise _damaged(action)
        return Extent((first, last), bool(stored["in_place"]))
    except _DAMAGE as error:
        raise _damaged(action) from error


def armature_unit_m(armature: bpy.types.Object) -> float:
    """How far one unit of a bone's location goes, at the character's real height."""
    rig_map = read_rig_map(armature)
    if rig_map.real_height_m or not rig_map.built_in:
        return read_armature(armature).unit_m
    scale = np.linalg.norm(world_matrix(armature)[:3, 0])
    return float(scale) * metres_per_unit(bpy.context.scene)


def mark_footfalls(
    action: bpy.types.Action,
    record: Record,
    first_frame: float,
    fps: float,
    frames: tuple[int, int],
) -> None:
    """Replace the markers of these frames that are named after a leg."""
    markers = action.pose_markers
    for marker in [m for m in markers if frames[0] <= m.frame <= frames[1]]:
        if marker.name in record.prints:
            markers.remove(marker)
    for frame, leg in _landings(record.prints, first_frame, fps):
        if frames[0] <= frame <= frames[1]:
            marker = markers.new(leg)
            marker.frame, marker.select = frame, False


def _landings(
    prints: Mapping[str, Prints], first_frame: float, fps: float
) -> list[tuple[int, str]]:
    return sorted(
        (round(first_frame + time_s * fps + 1e-6), leg)
        for leg, steps in prints.items()
        for time_s in steps.touchdown_s.tolist()
    )


def _rows(flat: Any, width: int) -> Floats:
    rows = np.array(flat, float).reshape(-1, width)
    if not np.isfinite(rows).all():
        raise ValueError("A table is not finite")
    return rows


def _stances(flat: Any) -> Floats:
    rows = _rows(flat, 9)
    if np.any(np.diff(rows[:, :2].ravel()) < 0):
        raise ValueError("A foot must land, lift and land again in that order")
    if not np.allclose(np.linalg.norm(rows[:, 5:], axis=1), 1, atol=1e-3):
        raise ValueError("A sole's turn must be a unit quaternion")
    return rows


def _gaits(text: str) -> list[tuple[float, str, str | None]]:
    gaits = [(float(frame), gait, lead) for frame, gait, lead in json.loads(text)]
    named = all(isinstance(gait, str) and isinstance(lead, str | None) for _, gait, lead in gaits)
    if not (gaits and named and np.isfinite([frame for frame, _, _ in gaits]).all()):
        raise ValueError("Each gait needs a frame and a name")
    return gaits


def _damaged(action: bpy.types.Action) -> FootfallError:
    return FootfallError(
        f"The footsteps stored on '{action.name}' are damaged. Generate the whole gait again."
    )
