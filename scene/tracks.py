"""The part of an F-curve that is to be cleaned: its samples out, and its new keys in."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache

import bpy
import numpy as np

from ..ga.series import Keys, Series
from ..rigs.arrays import Bools, Floats, Ints
from .key_table import (
    ALIGNED,
    BEZIER,
    CONSTANT,
    FREE,
    HANDLE_TYPES,
    LINEAR,
    KeyTable,
    set_slopes,
    sided_slopes,
    write_table,
)
from .tcb_format import unmark

SAMPLES_PER_FRAME = 4
SAME_TIME = 2e-3  # frames


@dataclass(eq=False)
class Track:
    curve: bpy.types.FCurve
    table: KeyTable  # every key, as it was or as it was mended
    span: slice  # the keys that may change
    # Those of them that are followed by a flip or a wrap that could not be mended.
    jumps: Ints = field(default_factory=lambda: np.empty(0, int))

    @property
    def keys(self) -> KeyTable:
        return self.table[self.span]

    @property
    def frames(self) -> Floats:
        return self.keys["co"][:, 0].astype(float)

    @property
    def values(self) -> Floats:
        return self.keys["co"][:, 1].astype(float)

    @property
    def inside(self) -> tuple[bool, bool]:
        """Whether the curve goes on before the span, and after it."""
        return self.span.start > 0, self.span.stop < len(self.table)

    @property
    def cycles(self) -> bool:
        return any(modifier.type == "CYCLES" for modifier in self.curve.modifiers)

    @property
    def kept(self) -> Bools:
        """The keys that are followed by a step, an easing, a jump, or at once by another key."""
        plain = np.isin(self.keys["interpolation"], (BEZIER, LINEAR))
        plain[self.jumps] = False
        return ~plain | (np.diff(self.frames, append=np.inf) < 4 * SAME_TIME)

    @property
    def sample_frames(self) -> Floats:
        """Every quarter frame, every key, and the quarters between keys under a frame apart."""
        return _sample_frames(self.frames.tobytes())

    def series(self, frames: Floats, values: Floats, tolerance: Floats, *, loop: bool) -> Series:
        slopes = sided_slopes(self.table)[:, self.span]
        sites = frames.searchsorted(self.frames)
        ends = self._end_slopes(slopes, float(tolerance.max()), loop=loop)
        values = values.copy()
        values[sites] = self.values
        return Series(frames, values, tolerance, sites, slopes, self.kept, ends)

    def _end_slopes(
        self, slopes: Floats, tolerance: float, *, loop: bool
    ) -> tuple[float | None, float | None]:
        """An end's slope is held wherever the motion goes on past it."""
        slight = 4 * tolerance / (self.frames[1] - self.frames[0])
        outer, inner = slopes[[0, 1], [0, -1]], slopes[[1, 0], [0, -1]]
        # A corner stays one: the slope of a jump outside would throw a long segment far off.
        first, last = np.where(np.abs(outer - inner) < slight, outer, inner).tolist()
        if loop and not any(self.inside) and abs(first - last) < slight:
            first = last = (first + last) / 2
        goes_on = loop or self.curve.extrapolation == "LINEAR"
        before, after = self.inside
        return first if before or goes_on else None, last if after or goes_on else None

    def show(self, series: Series, keys: Keys) -> None:
        """Put these keys on the curve, unless they are no fewer than it has."""
        if len(keys.sites) >= len(self.keys):
            write_table(self.curve, self.table)
            return
        frames = series.frames[series.sites[keys.sites]]
        origins = self.frames.searchsorted(frames, side="right") - 1
        old = self.keys[origins]
        new = old.copy()
        unmark(new)
        new["co"], new["interpolation"] = np.column_stack([frames, keys.values]), BEZIER
        slopes, broken = keys.slopes.copy(), keys.broken.copy()
        slopes[0, 0], slopes[1, -1] = slopes[1, 0], slopes[0, -1]
        set_slopes(new, slopes)

        # Between two broken keys that are where they were, the original is exact, and stays.
        unmoved = broken & (new["co"] == old["co"]).all(axis=1)
        stays = unmoved[:-1] & unmoved[1:] & (np.diff(origins) == 1)
        left, right = np.r_[self.inside[0], stays], np.r_[stays, self.inside[1]]
        new["handle_left"][left] = old["handle_left"][left]
        new["handle_right"][right] = old["handle_right"][right]
        new["interpolation"][right] = old["interpolation"][right]
        broken[[0, -1]] = False
        for side in HANDLE_TYPES:
            new[side] = np.where(broken | left | right, FREE, ALIGNED)
            new[side][left & right] = old[side][left & right]
        table = np.concatenate([self.table[: self.span.start], new, self.table[self.span.stop :]])
        self._keep_beyond(table)
        write_table(self.curve, table)

    def _keep_beyond(self, table: KeyTable) -> None:
        """See that the new `table` goes on past the curve's ends as the old one did."""
        ends = (0, 1, "handle_left"), (-1, -2, "handle_right")
        for (end, neighbour, outer), is_outside in zip(ends, self.inside, strict=True):
            old, new = self.table[end], table[end]
            if self.cycles:
                # Blender would shape an automatic handle by the new keys across the seam.
                if is_outside and not all(self.inside):
                    for side in HANDLE_TYPES:
                        new[side] = FREE
            elif self.curve.extrapolation == "LINEAR" and not is_outside:
                by_key = old["interpolation"] == LINEAR
                run, rise = (self.table["co"][neighbour] if by_key else old[outer]) - old["co"]
                slope = rise / run if run and old["interpolation"] != CONSTANT else 0
                reach, has = new[outer] - new["co"]
                if not np.isclose(has, slope * reach, 1e-4, np.spacing(abs(new["co"][1]))):
                    new[outer][1] = new["co"][1] + slope * reach
                    for side in HANDLE_TYPES:
                        new[side] = FREE


def sample(curve: bpy.types.FCurve, frames: Floats) -> Floats:
    """The curve as Blender evaluates its keys, without its modifiers."""
    active = [modifier for modifier in curve.modifiers if not modifier.mute]
    for modifier in active:
        modifier.mute = True
    values = np.fromiter(map(curve.evaluate, frames.tolist()), float, len(frames))
    for modifier in active:
        modifier.mute = False
    return values


def quarter_frames(first: float, last: float) -> Floats:
    ticks = np.arange(np.ceil(first * SAMPLES_PER_FRAME), np.floor(last * SAMPLES_PER_FRAME) + 1)
    return ticks / SAMPLES_PER_FRAME


@lru_cache(maxsize=1)  # baked curves all have the same keys
def _sample_frames(key_frames: bytes) -> Floats:
    keys = np.frombuffer(key_frames)
    steps = np.diff(keys)
    short = steps < 1
    parts = keys[:-1][short, None] + steps[short, None] * (0.25, 0.5, 0.75)
    frames = np.r_[keys, quarter_frames(keys[0], keys[-1]), parts.ravel()]
    return np.unique(frames.astype(np.float32)).astype(float)  # as Blender will read them
