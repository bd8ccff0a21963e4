"""What a footprint object stores, and how that tells whether the animator has pinned it.

A footprint remembers where and when Footfall put it. It is pinned while it differs from that, so
no handler need see the edit, and Esc or an undo releases it. Its `footfall_footprint` holds:

    version    1
    armature   the object whose step it is
    leg        as in the rig map
    frame      when the foot last landed on it; the animator edits a copy, `footfall_frame`
    home       the world matrix that Footfall gave it, row after row
    carrier    the armature's world matrix then; dropped once it is pinned
    held       whether it was pinned where it lay
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix

FOOTPRINT_KEY, FRAME_KEY, VERSION = "footfall_footprint", "footfall_frame", 1
SAME_FRAME = 5e-3
# A footprint has not moved if it is within this share of its length, and this angle.
SAME_PLACE, SAME_TURN_RAD = 1e-3, 1e-3
_FLOAT32_STEPS = 1e-6


@dataclass(eq=False)
class Footprint:
    obj: bpy.types.Object
    armature: bpy.types.Object
    leg: str
    trodden_frame: float
    wanted_frame: float | None  # None unless it has been retimed
    matrix: Matrix
    pinned: bool

    def land_at(self, frame: float) -> None:
        """Note when the foot now lands here, unless the animator has said when it should."""
        if self.wanted_frame is None and abs(frame - self.trodden_frame) > SAME_FRAME:
            self.obj[FOOTPRINT_KEY]["frame"] = self.obj[FRAME_KEY] = frame

    def hold(self) -> None:
        self.obj[FOOTPRINT_KEY]["held"] = True

    def stay_in_world(self) -> None:
        """From now on, no move of the armature can pass for this footprint's own."""
        self.obj[FOOTPRINT_KEY].pop("carrier", None)


def is_footprint(obj: bpy.types.Object | None) -> bool:
    return obj is not None and FOOTPRINT_KEY in obj


def footprint_owner(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    """The armature whose footprint this is, or None for any other object."""
    return stored_armature(obj.get(FOOTPRINT_KEY)) if obj else None


def stored_armature(stored: Any) -> bpy.types.Object | None:
    armature = stored.get("armature") if hasattr(stored, "get") else None
    is_armature = isinstance(armature, bpy.types.Object) and armature.type == "ARMATURE"
    return armature if is_armature else None


def read_footprint(obj: bpy.types.Object) -> Footprint | None:
    """None unless it is a footprint that this version can read."""
    armature = footprint_owner(obj)
    if armature is None:
        return None
    stored, matrix = obj[FOOTPRINT_KEY], _world(obj)
    try:
        if stored["version"] != VERSION:
            return None
        leg, trodden, home = str(stored["leg"]), float(stored["frame"]), _matrix(stored["home"])
        wanted = float(obj.get(FRAME_KEY, trodden))
        moved = not _same(matrix, home)
        if moved and "carrier" in stored:  # it may only have been moved along with the character
            carried = _world(armature) @ _matrix(stored["carrier"]).inverted_safe()
            moved = not _same(matrix, carried @ home)
    except (KeyError, TypeError, ValueError):
        return None
    if not math.isfinite(wanted + trodden):
        return None
    retimed = abs(wanted - trodden) > SAME_FRAME
    pinned = moved or retimed or bool(stored.get("held"))
    return Footprint(obj, armature, leg, trodden, wanted if retimed else None, matrix, pinned)


def write_footprint(
    obj: bpy.types.Object, armature: bpy.types.Object, leg: str, matrix: Matrix, frame: float
) -> None:
    """Make the object an unpinned footprint, at home at this place in the world."""
    if obj.parent or obj.constraints or obj.animation_data:  # Auto Keying keys whatever is moved
        obj.parent = None
        obj.constraints.clear()
        obj.animation_data_clear()
    obj.matrix_basis = matrix
    obj[FOOTPRINT_KEY] = {
        "version": VERSION,
        "armature": armature,
        "leg": leg,
        "frame": frame,
        "home": _flat(_world(obj)),
        "carrier": _flat(_world(armature)),
        "held": False,
    }
    is_new = not isinstance(obj.get(FRAME_KEY), float)
    obj[FRAME_KEY] = frame
    if is_new:
        obj.id_properties_ui(FRAME_KEY).update(
            description="The frame on which the foot lands. Changing it pins the footprint",
            step=100,
            precision=1,
        )


def is_at_home(footprint: Footprint, matrix: Matrix, frame: float) -> bool:
    """Whether an unpinned footprint already stands for this step."""
    home = _matrix(footprint.obj[FOOTPRINT_KEY]["home"])
    return (
        abs(frame - footprint.trodden_frame) <= SAME_FRAME
        and math.isclose(footprint.matrix.median_scale, matrix.median_scale, rel_tol=SAME_PLACE)
        and _same(footprint.matrix, matrix)
        and _same(home, matrix)
    )


def _world(obj: bpy.types.Object) -> Matrix:
    """Without the wait for Blender to evaluate it, where nothing else moves it."""
    return (obj.matrix_world if obj.parent or obj.constraints else obj.matrix_basis).copy()


def _same(matrix: Matrix, home: Matrix) -> bool:
    slack = SAME_PLACE * home.median_scale + _FLOAT32_STEPS * home.translation.length
    turn = matrix.to_quaternion().rotation_difference(home.to_quaternion())
    near = (matrix.translation - home.translation).length <= slack
    return near and 2 * math.hypot(turn.x, turn.y, turn.z) <= SAME_TURN_RAD


def _flat(matrix: Matrix) -> list[float]:
    return [value for row in matrix.row for value in row]


def _matrix(flat: Any) -> Matrix:
    values = list(flat)
    if len(values) != 16:
        raise ValueError("A matrix has 16 numbers")
    return Matrix([values[row : row + 4] for row in range(0, 16, 4)])
