"""Make a channel's new samples meet its old curves at the ends of a span."""

from __future__ import annotations

import math
from typing import NamedTuple

import bpy
import numpy as np

from ..curves.hermite import central_slopes, segment
from ..rigs.arrays import Floats
from .actions import QUATERNION, RUN_UP, STILL, Channel, is_locked, kind
from .channels import AXIS_ANGLE, EULER, LOCATION
from .key_table import BEZIER, CONSTANT, KeyTable, read_table
from .retake_keys import SAME_FRAME, can_cut, cut, key_at, sampled_keys, spliced, with_jump
from .tracks import sample

# In metres, radians or a quaternion's units. A sparse curve keeps a whole segment that reaches
# into the span, if that stays this near to the new motion.
NEAR = 5e-4
_FLIP = 0.5  # a rotation that jumps by this in one sample has only been written another way
_SLOPE_STEP = 1 / 16  # frames


# By curve and frames: its values and slopes just inside a seam, before any retake of the span.
Margins = dict[tuple[str, int, bytes], tuple[Floats, Floats]]


class Span(NamedTuple):
    frames: Floats  # of the new keys, evenly spaced
    seams: tuple[bool, bool]  # whether the performance goes on before it, and after it
    ease_frames: float
    unit_m: float  # of a bone's location
    margins: Margins  # those that are known; the others are added


class Retaken(NamedTuple):
    tables: dict[int, KeyTable]  # by component, for each curve that changes
    gaps: Floats  # (2,) how far the new samples were from the old curves at each seam


def retake_channel(
    armature: bpy.types.Object, bag: bpy.types.ActionChannelbag, channel: Channel, span: Span
) -> Retaken:
    """Nothing is written. A locked curve stays as it is, and a deleted one stays deleted."""
    path, ends = channel.data_path, span.frames[[0, -1]]
    meaning, posed = path.rpartition(".")[2], armature.path_resolve(path)[:]
    curves = [bag.fcurves.find(path, index=index) for index in range(len(posed))]
    keyed = [curve if curve and curve.keyframe_points else None for curve in curves]
    pairs = zip(keyed, posed, strict=True)
    old = np.column_stack([sample(c, ends) if c else np.full(2, value) for c, value in pairs])

    values = channel.values[RUN_UP:-RUN_UP]
    slopes = central_slopes(channel.values) / (span.frames[1] - span.frames[0])
    order = armature.pose.bones[channel.group].rotation_mode
    lead = 0 if span.seams[0] else 1
    sign, offset = _written_like(meaning, order, values[-lead], old[lead])
    values, slopes = sign * values + offset, sign * slopes
    # The old curves may be written another way by the far end, as after a turn the other way.
    sign, offset = np.ones(len(posed)), np.zeros(len(posed))
    if all(span.seams):
        sign, offset = _written_like(meaning, order, values[-1], old[1])
    gaps = (old - [values[0], sign * values[-1] + offset]) * np.array(span.seams)[:, None]

    near, tables = NEAR / (span.unit_m if meaning == LOCATION else 1), {}
    for index, curve in enumerate(keyed):
        if curve and is_locked(curve):
            continue
        new = _Samples(span.frames, values[:, index], slopes[:, index], sign[index], offset[index])
        if curve:
            table = _retake_curve(curve, new, span, near)
        else:
            # Cleaning may have removed a curve that was still, and that now has to move.
            was_still = np.abs(gaps[:, index]).max() < near < np.ptp(new.values)
            table = _new_curve(new, posed[index], span) if was_still else None
        if table is not None:
            tables[index] = table
    return Retaken(tables, np.linalg.norm(gaps, axis=1))


class _Samples(NamedTuple):
    frames: Floats
    values: Floats
    slopes: Floats
    # By the last frame, the old curve has `sign * value + offset` for the same rotation.
    sign: float
    offset: float

    def faded(self, end: int, frame: float, curve: bpy.types.FCurve, span: Span) -> _Samples:
        """Cross-faded from the old curve, from this frame inward.

        Both takes hold a planted foot in one place, so a mix of them keeps it far stiller than a
        fading offset would.
        """
        way, ease = -1 if end else 1, min(span.ease_frames, float(np.ptp(self.frames)) / 2)
        u = (way * (self.frames - frame) / ease).clip(0)
        window = u < 1
        if window.sum() < 2:
            return self
        u, (old, old_slopes) = u[window], _approved(curve, self.frames[window], end, span.margins)
        if end:
            old, old_slopes = self.sign * (old - self.offset), self.sign * old_slopes
        gap = old - self.values[window]
        if kind(curve) != LOCATION and np.abs(np.diff(gap)).max() > _FLIP:
            return self
        share, share_slope = (1 - u) ** 2 * (1 + 2 * u), -6 * u * (1 - u) * way / ease
        values, slopes = self.values.copy(), self.slopes.copy()
        values[window] += share * gap
        slopes[window] += share * (old_slopes - slopes[window]) + share_slope * gap
        return self._replace(values=values, slopes=slopes)

    def eased(self, end: int, frame: float, value: float, slope: float, ease: float) -> _Samples:
        """Those from this frame inward, bent to leave it with this value and slope."""
        way = -1 if end else 1
        if end:
            value, slope = self.sign * (value - self.offset), self.sign * slope
        own_value, own_slope = (
            self.at(np.array([frame])),
            np.interp(frame, self.frames, self.slopes),
        )
        inward = way * (self.frames - frame) > 4 * SAME_FRAME
        place = int(inward.sum()) if end else 0
        frames = np.insert(self.frames[inward], place, frame)
        ease = min(ease, float(np.ptp(frames)) / 2)
        gap, tilt = value - own_value, (slope - own_slope) * way * ease
        u = (way * (frames - frame) / ease).clip(0, 1)
        bend = (1 - u) ** 2 * (gap * (1 + 2 * u) + tilt * u)
        bend_slope = (1 - u) * (tilt * (1 - 3 * u) - 6 * gap * u) * way / ease
        values = np.insert(self.values[inward], place, own_value) + bend
        slopes = np.insert(self.slopes[inward], place, own_slope) + bend_slope
        return self._replace(frames=frames, values=values, slopes=slopes)

    def at(self, frames: Floats) -> Floats:
        left = (self.frames.searchsorted(frames, side="right") - 1).clip(0, len(self.frames) - 2)
        width = self.frames[left + 1] - self.frames[left]
        start = self.values[left], self.slopes[left] * width
        end = self.values[left + 1], self.slopes[left + 1] * width
        return segment(*start, *end, (frames - self.frames[left]) / width)

    def keys(self) -> KeyTable:
        keys = sampled_keys(self.frames, self.values, self.slopes)
        same = self.sign == 1 and self.offset == 0
        return keys if same else with_jump(keys, self.sign, self.offset)


def _retake_curve(
    curve: bpy.types.FCurve, new: _Samples, span: Span, near: float
) -> KeyTable | None:
    """The curve's new keys, or None if it stays as it is."""
    table = read_table(curve)
    if any(span.seams) and _is_still(table, new):
        return None
    seams = {end: _seam(curve, table, new, end, near) for end in (0, 1) if span.seams[end]}
    if None in seams.values():
        return None
    for end, frame in seams.items():
        assert frame is not None
        value, slope = _outer_side(curve, table, frame, end)
        table = cut(table, frame, value, slope)
        new = new.faded(end, frame, curve, span)
        new = new.eased(end, frame, value, slope, span.ease_frames)
    return spliced(table, new.keys(), span.seams)


def _new_curve(new: _Samples, value: float, span: Span) -> KeyTable:
    for end in (0, 1):
        if span.seams[end]:
            new = new.eased(end, new.frames[-end], value, 0.0, span.ease_frames)
    return new.keys()


def _is_still(table: KeyTable, new: _Samples) -> bool:
    """Whether both hold one value, and so the old one is right, or is the animator's choice."""
    held = np.ptp([table[name][:, 1] for name in ("co", "handle_left", "handle_right")])
    return bool(held < STILL and np.ptp(new.values) < STILL)


def _seam(
    curve: bpy.types.FCurve, table: KeyTable, new: _Samples, end: int, near: float
) -> float | None:
    """The frame where the new keys take over: the span's end, or the old key just inside it.

    None if an easing, which cannot be divided, reaches to the middle of the span.
    """
    frame, frames = float(new.frames[-end]), table["co"][:, 0].astype(float)
    if key_at(table, frame) is not None:
        return frame
    depths = (frames - frame) * (-1 if end else 1)
    inside = depths[(depths > 0) & (depths < np.ptp(new.frames) / 2 - 1)]
    if not len(inside):
        return frame if can_cut(table, frame) else None
    key_frame = float(frames[depths == inside.min()][0])
    between = np.linspace(frame, key_frame, math.ceil(inside.min()) + 1)
    wanted = new.sign * new.at(between) + new.offset if end else new.at(between)
    stays_near = np.abs(sample(curve, between) - wanted).max() < near
    return key_frame if stays_near or not can_cut(table, frame) else frame


def _outer_side(
    curve: bpy.types.FCurve, table: KeyTable, frame: float, end: int
) -> tuple[float, float]:
    """The old curve's value on this frame, and its slope on the side away from the span."""
    (value,), (slope,) = _sloped(curve, np.array([frame]), 1 if end else -1)
    if (at := key_at(table, frame)) is not None and 0 <= (outer := at + end - 1) < len(table) - 1:
        run, rise = table["handle_right" if end else "handle_left"][at] - table["co"][at]
        if table["interpolation"][outer] == BEZIER and run:
            slope = rise / run
        elif table["interpolation"][outer] == CONSTANT:
            slope = 0
    return float(value), float(slope)


def _approved(
    curve: bpy.types.FCurve, frames: Floats, end: int, margins: Margins
) -> tuple[Floats, Floats]:
    """What to fade from. Fading from an earlier fade would steepen it each time, into a pop."""
    key, now = (curve.data_path, curve.array_index, frames.tobytes()), _sloped(curve, frames, 1)
    if key not in margins or abs(margins[key][0][-end] - now[0][-end]) > NEAR:
        margins[key] = now
    return margins[key]


def _sloped(curve: bpy.types.FCurve, frames: Floats, way: int) -> tuple[Floats, Floats]:
    """The curve's values, and its slopes just after these frames, or with -1 just before."""
    step = way * max(_SLOPE_STEP, 4 * float(np.spacing(np.float32(np.abs(frames).max()))))
    at = frames + step * np.arange(3)[:, None]
    values, beside, beyond = sample(curve, at.ravel()).reshape(at.shape)
    return values, (4 * beside - 3 * values - beyond) / (2 * step)


def _written_like(meaning: str, order: str, new: Floats, old: Floats) -> tuple[Floats, Floats]:
    """The sign and offset that write the rotation `new` in the way that is nearest to `old`."""
    same, none = np.ones(len(new)), np.zeros(len(new))
    ways, turns = [(same, none)], none
    if meaning in (QUATERNION, AXIS_ANGLE):
        ways.append((-same, none))
        turns = np.eye(4)[0] * (meaning == AXIS_ANGLE)
    elif meaning == EULER:
        ways.append((np.where(np.arange(3) == "XYZ".index(order[1]), -1.0, 1.0), math.pi * same))
        turns = same
    ways = [
        (sign, offset + turns * math.tau * np.round((old - sign * new - offset) / math.tau))
        for sign, offset in ways
    ]
    return min(ways, key=lambda way: float(np.linalg.norm(way[0] * new + way[1] - old)))
