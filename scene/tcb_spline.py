"""An F-curve's keys as a TCB spline: read once, changed as arrays, and written back."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass

import bpy
import numpy as np

from ..curves import tcb
from ..rigs.arrays import Bools, Floats
from . import tcb_format
from .actions import is_quaternion, siblings
from .key_table import (
    BACK,
    ELASTIC,
    FREE,
    HANDLE_TYPES,
    POINTS,
    KeyTable,
    read_table,
    write_table,
)
from .tcb_format import Marks, read_marks, storable, write_marks

HANDLES = POINTS[1:]
FIELDS = (*POINTS, *tcb_format.FIELDS, *HANDLE_TYPES, "interpolation")
REPEATING = {"REPEAT", "REPEAT_OFFSET"}
# A handle may miss by this share of the chords beside it, or by what float32 cannot tell apart.
CLOSE, FLOAT32_STEPS = 1e-4, 2.0**-20
CUSTOM_FADE = 0.25  # the change of a value that leaves nothing of a custom handle
_SIDES = np.array([[-1.0], [1.0]])


@dataclass(eq=False)
class Spline:
    table: KeyTable
    marks: Marks
    seam: float  # 0 unless the curve is a cycle; see `tcb.chords`

    @classmethod
    def read(cls, curve: bpy.types.FCurve, *, with_handles: bool = True) -> Spline:
        table = read_table(curve, [f for f in FIELDS if with_handles or f not in HANDLES])
        return cls(table, read_marks(table), _seam(curve))

    def copy(self) -> Spline:
        table = self.table.view(np.uint8).copy().view(self.table.dtype)  # far quicker than by field
        return Spline(table, deepcopy(self.marks), self.seam)

    def same_as(self, other: Spline) -> bool:
        return self.seam == other.seam and self.table.tobytes() == other.table.tobytes()

    def write(self, curve: bpy.types.FCurve, was: Spline) -> bool:
        """Put on the curve what differs from `was`, and say if anything did.

        Keys are changed in place and never sorted, so it is safe while they are being dragged.
        """
        write_marks(self.table, self.marks)
        changed = [f for f in FIELDS if (self.table[f].view("i") != was.table[f].view("i")).any()]
        if changed:
            write_table(curve, self.table, changed)
            curve.id_data.update_tag()
        return bool(changed)

    @property
    def frames(self) -> Floats:
        return self.table["co"][:, 0].astype(float)

    @property
    def values(self) -> Floats:
        return self.table["co"][:, 1].astype(float)

    @property
    def is_tcb(self) -> Bools:
        """Marked, and not since given other handles, or an easing that needs the mark's fields."""
        left, right = (self.table[field] == FREE for field in HANDLE_TYPES)
        easing = self.table["interpolation"]
        return self.marks.marked & left & right & (easing != BACK) & (easing != ELASTIC)

    @property
    def chords(self) -> tcb.Chords:
        return tcb.chords(self.frames, self.values, self.seam)

    @property
    def handles(self) -> Floats:
        """Where they are: (left and right, keys, frame and value)."""
        return np.array([self.table[side] for side in HANDLES])

    @property
    def shaping(self) -> Bools:
        """Which handles (2, keys) shape a segment. In a cycle an end's twin has its outer side."""
        shaping = self.chords.real
        shaping[0, 0] = shaping[1, -1] = False
        return shaping

    def wanted_handles(self) -> Floats:
        """Where the keys' values put them: a third of the way along each segment."""
        around = self.chords
        slopes = tcb.slopes(tcb.pulls(around, self.marks.fbx), around.real, self.marks.tcb)
        handles = np.empty((2, len(self.table), 2), np.float32)
        handles[..., 0] = self.frames + _SIDES * around.spans / 3
        # The frame was rounded to float32, and the slope must survive that.
        handles[..., 1] = self.values + slopes * (handles[..., 0] - self.frames)
        return handles

    def with_twin(self, keys: Bools) -> Bools:
        """A cycle's first and last keys are one."""
        keys = keys.copy()
        if self.seam:
            keys[[0, -1]] = keys[0] | keys[-1]
        return keys

    def mark(self, keys: Bools) -> None:
        self.marks.marked[keys] = True
        for field in HANDLE_TYPES:
            self.table[field][keys] = FREE

    def refresh(self, keys: Bools) -> None:
        """Give these keys the handles that their values ask for."""
        self.marks.custom[keys], self.marks.tcb[:] = False, storable(self.marks.tcb)
        for side, wanted in zip(HANDLES, self.wanted_handles(), strict=True):
            np.copyto(self.table[side], wanted, where=keys[:, None])

    def retune(self, keys: Bools, values: Floats) -> None:
        """Change these keys' values to `values` (3, keys) without a jump: custom handles give way
        to the formula's by degrees."""
        kept = self.marks.custom[keys] * (
            1 - np.abs(values - self.marks.tcb[:, keys]).max(axis=0) / CUSTOM_FADE
        ).clip(0)
        own = (self.handles - self.wanted_handles())[:, keys] if kept.any() else np.zeros(2)
        self.marks.tcb[:, keys] = values
        self.refresh(keys)
        self.marks.custom[keys] = kept > 0
        for side, offset in zip(HANDLES, own, strict=True):
            self.table[side][keys] += kept[:, None] * offset

    def slack(self) -> Floats:
        """How far (keys,) a handle may be from its place in value, and still be in it."""
        rises = np.abs(self.chords.rises).sum(axis=0)
        return CLOSE * rises + FLOAT32_STEPS * (np.abs(self.values) + 1e-6)


def digest(splines: Iterable[Spline]) -> bytes:
    total = hashlib.blake2b()
    for spline in splines:
        total.update(spline.table.tobytes() + repr(float(spline.seam)).encode())
    return total.digest()


def fit_handles(
    parts: Sequence[tuple[Spline, Bools]], length_slack: float, biases: tuple[float, ...] = ()
) -> None:
    """Give the chosen keys the values nearest to their handles. Keys on one frame share them.

    A key is custom, and its handles stay, unless the values express its slopes and its handles
    are within `length_slack` of a third long.
    """
    shapes, third_long = zip(*(_shape(*part, length_slack) for part in parts), strict=True)
    pull, slopes, strictness, times = (
        np.concatenate(f, axis=-1) for f in zip(*shapes, strict=True)
    )
    _, leaders, groups = np.unique(times, return_index=True, return_inverse=True)
    if len(parts) == 1 and not parts[0][0].seam:  # two keys on one frame of one curve are apart
        leaders = groups = np.arange(len(times))
    before = np.concatenate([spline.marks.tcb[:, keys] for spline, keys in parts], axis=1)
    found, met = tcb.nearest(
        tcb.Shape(pull, slopes, strictness, groups), before[:, leaders[groups]], biases
    )
    cuts = np.cumsum([keys.sum() for _, keys in parts])[:-1]
    for (spline, keys), values, exact, long_enough in zip(
        parts, np.split(found, cuts, axis=1), np.split(met, cuts), third_long, strict=True
    ):
        spline.mark(keys)
        spline.marks.tcb[:, keys], spline.marks.custom[keys] = values, ~(exact & long_enough)
        spline.refresh(keys & ~spline.marks.custom)


def _shape(spline: Spline, keys: Bools, length_slack: float) -> tuple[tuple[Floats, ...], Bools]:
    """For the chosen keys: the fields of a `tcb.Shape`, with frames for groups, and whether their
    handles are the right length."""
    around, frames = spline.chords, spline.frames
    reach, rise = np.moveaxis(spline.handles - spline.table["co"].astype(float), -1, 0)
    shows, thirds = spline.shaping, _SIDES * around.spans / 3
    slack = length_slack * np.abs(thirds) + FLOAT32_STEPS * np.abs(frames)
    third_long = (~shows | (np.abs(reach - thirds) <= slack)).all(axis=0)
    slopes = rise / np.where(reach * thirds > 0, reach, thirds)
    strictness = shows * np.abs(thirds) / spline.slack()
    if spline.seam:
        frames[-1] = frames[0]
    fields = tcb.pulls(around, spline.marks.fbx), slopes, strictness, frames
    return tuple(field[..., keys] for field in fields), third_long[keys]


def _seam(curve: bpy.types.FCurve) -> float:
    cycles = next((m for m in curve.modifiers if m.type == "CYCLES" and not m.mute), None)
    if cycles is None or not REPEATING & {cycles.mode_before, cycles.mode_after}:
        return 0
    keys = [other.keyframe_points for other in siblings(curve)] if is_quaternion(curve) else []
    return -1 if sum(own[0].co.y * own[-1].co.y for own in keys if own) < 0 else 1
