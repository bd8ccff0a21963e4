"""Put new samples into a span of an F-curve's keys, and leave the curve outside as it was."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Floats
from .actions import STILL
from .key_table import (
    ALIGNED,
    BEZIER,
    CONSTANT,
    FREE,
    HANDLE_TYPES,
    LINEAR,
    POINTS,
    KeyTable,
    blank_keys,
    set_slopes,
)
from .tcb_format import read_marks, unmark, write_marks

SAME_FRAME = 2e-3
LEFT, RIGHT = POINTS[1:]


def sampled_keys(frames: Floats, values: Floats, slopes: Floats) -> KeyTable:
    """Keys as a whole generation writes them: only the two ends, if the channel is still."""
    if np.ptp(values) < STILL and np.abs(slopes).max() < STILL:
        frames, values, slopes = frames[[0, -1]], values[[0, -1]], np.zeros(2)
    keys = blank_keys(len(frames))
    keys["co"], keys["interpolation"] = np.column_stack([frames, values]), BEZIER
    keys[HANDLE_TYPES[0]] = keys[HANDLE_TYPES[1]] = ALIGNED
    set_slopes(keys, np.array([slopes, slopes]))
    return keys


def with_jump(keys: KeyTable, sign: float, offset: float) -> KeyTable:
    """From the middle on, `sign * value + offset`: the same rotation written another way.

    A held key just before the change keeps Blender from interpolating through it.
    """
    if len(keys) == 2:
        keys = keys[[0, 1, 1]]
        for name in POINTS:
            keys[name][1, 0] = keys["co"][[0, 2], 0].mean()
    middle = len(keys) // 2
    keys = np.insert(keys, middle, keys[middle])
    frame, reach = keys["co"][middle, 0], keys[LEFT][middle] - keys["co"][middle]
    back = reach / abs(reach[0]) * max(1 / 32, 2 * np.spacing(abs(frame)))
    for name in POINTS:
        keys[name][middle + 1 :, 1] = sign * keys[name][middle + 1 :, 1] + offset
        keys[name][middle] += back
    keys["interpolation"][middle] = CONSTANT
    return keys


def key_at(table: KeyTable, frame: float) -> int | None:
    at = int(np.abs(table["co"][:, 0] - frame).argmin())
    return at if abs(table["co"][at, 0] - frame) <= SAME_FRAME else None


def can_cut(table: KeyTable, frame: float) -> bool:
    """Whether a key can be added here without a change of shape. An easing cannot be divided."""
    before = table["interpolation"][table["co"][:, 0] < frame]
    return not 0 < len(before) < len(table) or before[-1] in (BEZIER, LINEAR, CONSTANT)


def cut(table: KeyTable, frame: float, value: float, slope: float) -> KeyTable:
    """The same curve with a key on this frame, where it has this value and slope.

    No other key changes, unless the frame divides a curved Bezier segment. The two handles that
    reach into it are then shortened, as they are when Blender inserts a key.
    """
    if key_at(table, frame) is not None:
        return table
    at = int(table["co"][:, 0].searchsorted(frame))
    table = np.insert(table, at, blank_keys(1))
    key = table[at : at + 1]
    key["co"], key["interpolation"] = (frame, value), BEZIER
    key[LEFT], key[RIGHT] = (frame - 1 / 3, value - slope / 3), (frame + 1 / 3, value + slope / 3)
    if at == 0:
        key["interpolation"] = LINEAR
    elif at == len(table) - 1:
        _carry_on(table[at - 1 :])
    elif table["interpolation"][at - 1] != BEZIER:
        key["interpolation"] = table["interpolation"][at - 1]
    else:
        _divide(table[at - 1 : at + 2])
    return table


def spliced(table: KeyTable, keys: KeyTable, seams: tuple[bool, bool]) -> KeyTable:
    """`keys` in place of those from their first frame to their last.

    At a seam the table has a key, whose place and outer side stay.
    """
    frames, (first, last) = table["co"][:, 0], keys["co"][[0, -1], 0]
    before, after = table[frames < first - SAME_FRAME], table[frames > last + SAME_FRAME]
    keys = keys.copy()
    if seams[0]:
        keys[:1] = _joined(table[len(before)], keys[0], RIGHT)
        keys["interpolation"][0] = BEZIER
    if seams[1]:
        keys[-1:] = _joined(table[-len(after) - 1], keys[-1], LEFT)
    return np.concatenate([before, keys, after])


def _joined(old: KeyTable, new: KeyTable, inner: str) -> KeyTable:
    key = np.array([old])
    key[inner] = new[inner] + (old["co"] - new["co"])
    (x0, y0), (x1, y1) = key[LEFT][0] - old["co"], key[RIGHT][0] - old["co"]
    smooth = abs(x0 * y1 - x1 * y0) <= STILL * abs(x0 * x1)
    is_aligned = smooth and all(old[side] == ALIGNED for side in HANDLE_TYPES)
    key[HANDLE_TYPES[0]] = key[HANDLE_TYPES[1]] = ALIGNED if is_aligned else FREE
    unmark(key)
    return key


def _carry_on(keys: KeyTable) -> None:
    """Run straight from what was the last key to a new one, as the curve's extrapolation did."""
    start, end = keys["co"].astype(float)
    if keys["interpolation"][0] == BEZIER and _bulge(start, end, keys[RIGHT][:1]) > STILL:
        keys[RIGHT][0] = start + (end - start) / 3
        keys[HANDLE_TYPES[0]][0] = keys[HANDLE_TYPES[1]][0] = FREE
        _freeze(keys[:1])


def _divide(keys: KeyTable) -> None:
    """Shape the middle one of three keys, so that the two segments are the one that they were."""
    start, (frame, _), end = keys["co"].astype(float)
    handles = np.array([keys[RIGHT][0], keys[LEFT][2]], float)
    slack = STILL + 2 * np.spacing(np.abs(keys["co"][:, 1]).max())
    if _bulge(start, end, handles) <= slack:
        # Handles of any length keep a straight line straight, unless they are automatic.
        keys[LEFT][1], keys[RIGHT][1] = (2 * keys["co"][1] + keys["co"][[0, 2]]) / 3
        return
    ends = np.array([start, end])
    # Blender lets no handle reach past the other key.
    reach = np.abs(handles - ends)[:, :1].clip(end[0] - start[0])
    points = np.array([start, *(ends + (handles - ends) * (end[0] - start[0]) / reach), end])
    share = _share_at(points[:, 0].tolist(), frame)
    thirds = points[:-1] + share * np.diff(points, axis=0)
    keys[RIGHT][0], keys[LEFT][2] = thirds[[0, 2]]
    keys[LEFT][1], keys[RIGHT][1] = thirds[:-1] + share * np.diff(thirds, axis=0)
    _freeze(keys[::2])


def _bulge(start: Floats, end: Floats, handles: Floats) -> float:
    """How far the handles lie off the chord."""
    slope = (end[1] - start[1]) / (end[0] - start[0])
    return float(np.abs(start[1] + slope * (handles[:, 0] - start[0]) - handles[:, 1]).max())


def _share_at(x: list[float], frame: float) -> float:
    """The parameter at which a Bezier segment with these four times reaches the frame."""
    low, high = 0.0, 1.0
    for _ in range(40):
        u = (low + high) / 2
        v = 1 - u
        early = v**3 * x[0] + 3 * u * v * (v * x[1] + u * x[2]) + u**3 * x[3] < frame
        low, high = (u, high) if early else (low, u)
    return low


def _freeze(keys: KeyTable) -> None:
    """See that neither Blender nor the TCB values shape these keys by their new neighbours."""
    automatic = ~np.isin([keys[side] for side in HANDLE_TYPES], (FREE, ALIGNED)).all(axis=0)
    for side in HANDLE_TYPES:
        keys[side][automatic] = FREE
    marks = read_marks(keys)
    if marks.marked.any():
        write_marks(keys, marks._replace(custom=marks.marked))
