"""Change the TCB values of some keys, and of the keys that go with them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ..curves import tcb
from ..errors import FootfallError, Notice
from ..ga.wraps import signs
from ..rigs.arrays import Bools, Floats
from ..rigs.rotations import angle_rad
from . import tcb_watch
from .actions import STILL, is_discrete, is_locked, is_quaternion, label, siblings
from .key_table import ALIGNED, BEZIER, CLAMPED, HANDLE_TYPES, LINEAR, POINTS
from .tcb_spline import HANDLES, Spline, fit_handles

SAME_FRAME = 0.01
# Blender interpolates a quaternion's channels apart, which errs by about 2 degrees at this step.
LARGE_STEP_DEG = 90
# Keep Shape may move a handle by this share of its length, and tries these where B = 0 fails.
KEPT_LENGTH, OTHER_BIASES = 1e-3, (0.25, -0.25, 0.5, -0.5, 1.0, -1.0)

Amounts = tuple[float | None, float | None, float | None]


@dataclass(eq=False)
class Part:
    curve: bpy.types.FCurve
    chosen: Bools
    original: Spline
    written: Spline
    spline: Spline


class Edit:
    """Read once, then changed and written any number of times, each time from the start."""

    def __init__(
        self,
        chosen: Iterable[tuple[bpy.types.FCurve, Bools]],
        *,
        whole_vector: bool = False,
        replacing: bool = False,
    ) -> None:
        """`replacing` promises that only `set` follows, which saves reading the handles."""
        self.warnings: list[Notice] = []
        self._replacing = replacing
        self._groups: list[list[Part]] = []  # those in a group share values, key for key
        masks, done = dict(chosen), set()
        for curve in masks:
            if curve not in done:
                together = siblings(curve) if whole_vector or is_quaternion(curve) else [curve]
                done.update(together)
                self._groups.append(self._read(together, masks))

    def _read(
        self, curves: list[bpy.types.FCurve], masks: dict[bpy.types.FCurve, Bools]
    ) -> list[Part]:
        replaced = {c for c in curves if self._replacing and c in masks and masks[c].all()}
        splines = {
            curve: _editable(curve, with_handles=curve not in replaced)
            for curve in curves
            if curve in masks or (len(curve.keyframe_points) and not is_locked(curve))
        }
        times = np.sort(
            np.concatenate([s.frames[masks[c]] for c, s in splines.items() if c in masks])
        )
        parts = []
        for curve, spline in splines.items():
            chosen = masks[curve] if len(splines) == 1 else _near(spline.frames, times)
            if (chosen & spline.marks.newer).any():
                raise FootfallError(
                    f"A newer Footfall set keys of {label(curve)}. Update Footfall."
                )
            start = spline if curve in replaced else tcb_watch.caught_up(curve, spline)
            parts.append(Part(curve, spline.with_twin(chosen), start, spline, start.copy()))
        return parts

    @property
    def parts(self) -> Iterator[Part]:
        return (part for group in self._groups for part in group)

    def restart(self) -> None:
        self.warnings = []
        for part in self.parts:
            part.spline = part.original.copy()

    def set(self, values: Sequence[float], convention: str, *, follow_chords: bool = False) -> None:
        self._turn_the_short_way()
        for part in self.parts:
            spline, keys = part.spline, part.chosen
            fbx = spline.chords.real.all(axis=0) if follow_chords else convention == "fbx"
            np.copyto(spline.marks.fbx, fbx, where=keys)
            np.copyto(spline.marks.tcb, np.array(values)[:, None], where=keys)
            spline.table["interpolation"][keys] = BEZIER
            spline.mark(keys)
            spline.refresh(keys)

    def keep_shape(self, convention: str, bias: float) -> None:
        """Fit values to the keys' handles. Keys that are TCB already stay as they are."""
        for group in self._groups:
            fresh = [(p.spline, p.chosen & ~p.spline.is_tcb) for p in group]
            if not any(keys.any() for _, keys in fresh):
                continue
            for spline, keys in fresh:
                spline.marks.fbx[keys] = convention == "fbx"
                spline.marks.tcb[:, keys] = np.array([0, 0, bias])[:, None]
                _straight_to_bezier(spline, keys)
            for together in [fresh] if is_quaternion(group[0].curve) else [[one] for one in fresh]:
                fit_handles(together, KEPT_LENGTH, OTHER_BIASES)

    def adjust(self, amounts: Amounts, relative: Sequence[bool] = (False,) * 3) -> None:
        """Set or offset some of the three values. An ordinary key starts from its own shape."""
        self.keep_shape(tcb.CONVENTIONS[0], 0)
        self._turn_the_short_way()
        for part in self.parts:
            values = part.spline.marks.tcb[:, part.chosen]
            for row, amount, offset in zip(values, amounts, relative, strict=True):
                if amount is not None:
                    row[:] = (offset * row + amount).clip(-tcb.LIMIT, tcb.LIMIT)
            part.spline.retune(part.chosen, values)

    def clear(self, *, automatic: bool) -> int:
        """Make the keys ordinary ones. Returns how many were TCB."""
        count = 0
        for part in self.parts:
            spline = part.spline
            keys = part.chosen & spline.is_tcb
            left, right = spline.handles - spline.table["co"].astype(float)
            bend = np.abs(left[:, 1] * right[:, 0] - right[:, 1] * left[:, 0])
            smooth = bend <= spline.slack() * np.minimum(-left[:, 0], right[:, 0])
            for field in HANDLE_TYPES:
                spline.table[field][keys & (smooth | automatic)] = CLAMPED if automatic else ALIGNED
            spline.marks.marked[keys] = False
            count += int(keys.sum())
        return count

    def write(self) -> None:
        for part in self.parts:
            part.spline.write(part.curve, part.written)
            part.written = part.spline
            tcb_watch.remember(part.curve, part.spline)

    def _turn_the_short_way(self) -> None:
        """Make quaternion signs continuous beside the chosen keys, and warn of what is left."""
        for whole in self._groups:
            if not is_quaternion(whole[0].curve):
                continue
            # A hinge has channels that stay at zero, and it does not matter where their keys are.
            group = [p for p in whole if np.abs(p.spline.values).max() > STILL] or whole
            name, frames = label(group[0].curve).rpartition("[")[0], group[0].spline.frames
            if len(whole) < 4 or not all(_same_times(p.spline.frames, frames) for p in group):
                message = (
                    f"The four channels of {name} do not all have editable keys on the same frames"
                )
                self.warnings.append(
                    Notice("unshared_keys", None, f"{message}, so each is shaped by its own.")
                )
                continue
            turns = np.zeros((len(frames), 4))
            for part in group:
                turns[:, part.curve.array_index] = part.spline.values
            beside = group[0].chosen[1:] | group[0].chosen[:-1]
            flips = signs(turns, beside)
            if (flips < 0).any():
                for part in group:
                    _negate(part.spline, flips)
            steps_deg = np.degrees(angle_rad(turns[:-1], turns[1:])) * beside
            if steps_deg.max(initial=0) > LARGE_STEP_DEG + 1e-3:
                frame = float(frames[steps_deg.argmax()])
                message = (
                    f"{name} turns {steps_deg.max():.0f}° after frame {frame:g}, too far to "
                    f"interpolate accurately. Add a key so that no step is over {LARGE_STEP_DEG}°."
                )
                self.warnings.append(Notice("large_step", frame, message))


def _editable(curve: bpy.types.FCurve, *, with_handles: bool) -> Spline:
    if not curve.id_data.is_editable or curve.id_data.library:
        raise FootfallError(
            f"'{curve.id_data.name}' is linked from a library. Make it local first."
        )
    if is_locked(curve):
        raise FootfallError(f"{label(curve)} is locked. Unlock it in the channel list.")
    if is_discrete(curve):
        raise FootfallError(f"{label(curve)} keys a switch, a menu or a whole number, which steps.")
    spline = Spline.read(curve, with_handles=with_handles)
    if not np.isfinite(spline.table["co"]).all():
        raise FootfallError(f"{label(curve)} has a key that is not a number. Delete or correct it.")
    if (np.diff(spline.frames) < 0).any():
        raise FootfallError(
            f"The keys of {label(curve)} are out of order. Call its update() first."
        )
    return spline


def _near(frames: Floats, times: Floats) -> Bools:
    return times.searchsorted(frames + SAME_FRAME) > times.searchsorted(frames - SAME_FRAME)


def _same_times(frames: Floats, others: Floats) -> bool:
    return len(frames) == len(others) and bool((np.abs(frames - others) < SAME_FRAME).all())


def _negate(spline: Spline, flips: Floats) -> None:
    for field in POINTS:
        spline.table[field][:, 1] *= flips
    spline.seam *= flips[-1]
    spline.refresh(spline.is_tcb & ~spline.marks.custom)


def _straight_to_bezier(spline: Spline, keys: Bools) -> None:
    """Lay these keys' handles along any straight segment, which becomes Bezier between two."""
    table = spline.table
    straight, thirds = table["interpolation"][:-1] == LINEAR, np.diff(table["co"], axis=0) / 3
    for side, own, way in zip(HANDLES, (slice(1, None), slice(-1)), (-1, 1), strict=True):
        np.copyto(
            table[side][own], table["co"][own] + way * thirds, where=(straight & keys[own])[:, None]
        )
    table["interpolation"][(table["interpolation"] == LINEAR) & keys & np.r_[keys[1:], True]] = (
        BEZIER
    )
