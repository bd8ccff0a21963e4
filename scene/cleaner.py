"""Thin the keys of some tracks in place, in one of three ways, and measure what that cost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ..ga.poses import choose_poses
from ..ga.search import search, through_sites
from ..ga.series import Keys, Series
from ..ga.settings import Settings
from ..ga.world import Body, search_body
from ..progress import Work, stage
from ..rigs.arrays import Floats
from . import channels
from .actions import kind
from .key_table import write_table
from .stand_in import StandIn
from .tracks import Track, quarter_frames, sample

# A planted bone gets this share of the bound, and no more than this share of the body's height.
PLANTED_SHARE, PLANTED_HEIGHTS = 1 / 3, 0.0005
# A curve that stands still for this long is held to this share of its tolerance there.
HOLD_S, HOLD_SHARE = 0.25, 0.05
NUDGE = 2  # tolerances
FLOAT32_STEP = 2.0**-23


class Cleaner:
    def __init__(self, tracks: Sequence[Track], fps: float) -> None:
        self.tracks, self.fps = tracks, fps
        self.series: list[Series] = []
        self.bounds: list[float] = []

    def read(self, owner: bpy.types.ID, angle_rad: float, *, loop: bool) -> Work[None]:
        """Sample the tracks. From here on, errors are measured from this motion."""
        frames, samples = [track.sample_frames for track in self.tracks], []
        for track, at in zip(self.tracks, frames, strict=True):
            samples.append(sample(track.curve, at))
            yield len(samples) / len(frames)
        bounds = channels.tolerances(owner, self.tracks, samples, angle_rad)
        yield 1.0
        for track, at, values, bound in zip(self.tracks, frames, samples, bounds, strict=True):
            rounding = _rounding(at, values)
            tolerance = np.maximum(bound - rounding, rounding.min()) * self._holds(at, values)
            self.series.append(track.series(at, values, tolerance, loop=loop))
            # A derived bound gives way to rounding; the angle that was asked for does not.
            is_angle = kind(track.curve) == channels.EULER
            self.bounds.append(bound if is_angle else max(bound, 4 * float(rounding.min())))

    def _holds(self, frames: Floats, values: Floats) -> Floats:
        """A share of the tolerance for each sample, so that a held pose does not drift."""
        run = np.r_[0, np.cumsum(np.diff(values) != 0)]
        lasts = frames[run.searchsorted(run, side="right") - 1] - frames[run.searchsorted(run)]
        return np.where(lasts >= HOLD_S * self.fps, HOLD_SHARE, 1)

    def by_channel(self, settings: Settings) -> Work[None]:
        effort = settings.effort.sized(sum(len(s.sites) for s in self.series if np.ptp(s.values)))
        found = yield from search(self.series, replace(settings, effort=effort))
        yield from stage(self._show(found), 1, 1)
        for track, series, bound in zip(self.tracks, self.series, self.bounds, strict=True):
            # Blender has the last word on the bound.
            if not np.abs(self.misses(track, series)).max() <= bound:
                write_table(track.curve, track.table)
            yield 1.0

    def in_world(self, actor: StandIn, limit_m: float, settings: Settings) -> Work[float | None]:
        """Returns how far the worst point strays, or None if it gave up and changed nothing."""
        frames, leverage = yield from stage(self._study(actor), 0, 0.1)
        planted_m = min(PLANTED_SHARE * limit_m, PLANTED_HEIGHTS * actor.height_m or limit_m)
        limits = np.where(actor.planted(), planted_m, limit_m)
        yield 0.1
        strays, misses = np.zeros(limits.shape), np.zeros((len(frames), len(leverage)), np.float32)

        def measure(found: Sequence[Keys]) -> Work[tuple[Floats, Floats]]:
            yield from stage(self._show(found), 0, 0)
            changed = np.zeros(len(frames), bool)
            for track, series, column in zip(self.tracks, self.series, misses.T, strict=True):
                miss = np.interp(frames, series.frames, self.misses(track, series), 0, 0)
                changed |= miss.astype(np.float32) != column
                column[:] = miss
                yield 0.0
            strays[changed] = yield from actor.strays_m(np.flatnonzero(changed))
            return strays, np.abs(misses)

        body = Body(frames, limits, leverage, measure)
        if (yield from stage(search_body(self.series, body, settings), 0.1, 1)) is None:
            for track in self.tracks:
                write_table(track.curve, track.table)
            return None
        return float(strays.max())

    def to_poses(self, actor: StandIn | None, budget: int) -> Work[tuple[Floats, float | None]]:
        """Returns the poses' frames, and how far the worst point strays."""
        first, last = self._extent()
        whole = np.arange(np.ceil(first), np.floor(last) + 1)
        if len(whole) < 2:
            return whole[:0], None
        weights, down = 1 / np.array(self.bounds), np.zeros((len(whole), 0), bool)
        if actor:
            frames, leverage = yield from stage(self._study(actor), 0, 0.6)
            weights = np.linalg.norm(leverage, axis=1) if leverage.any() else weights
            down = actor.feet_down()[frames.searchsorted(whole)]
            yield 0.6
        motion = np.column_stack([np.interp(whole, one.frames, one.values) for one in self.series])
        poses = whole[choose_poses(motion * weights, self.fps, budget, down)]
        poses[[0, -1]] = first, last
        for track, series in zip(self.tracks, self.series, strict=True):
            if not track.kept[:-1].any():
                at_poses = _at_poses(series, poses)
                track.show(at_poses, through_sites(at_poses))
            yield 0.7
        if actor is None:
            return poses, None
        return poses, float(
            (yield from stage(actor.strays_m(np.arange(len(frames))), 0.7, 1)).max()
        )

    def misses(self, track: Track, series: Series) -> Floats:
        return sample(track.curve, series.frames) - series.values

    def _show(self, found: Sequence[Keys]) -> Work[None]:
        for track, series, keys in zip(self.tracks, self.series, found, strict=True):
            track.show(series, keys)
            yield 0.0

    def _extent(self) -> tuple[float, float]:
        return min(s.frames[0] for s in self.series), max(s.frames[-1] for s in self.series)

    def _study(self, actor: StandIn) -> Work[tuple[Floats, Floats]]:
        """The frames on which the body is judged, and the tracks' leverage on its bones."""
        densest = max(self.tracks, key=lambda track: len(track.keys))
        frames = np.union1d(quarter_frames(*self._extent()), densest.frames)
        yield from stage(actor.watch(frames), 0, 0.5)
        nudges = [NUDGE * bound for bound in self.bounds]
        return frames, (yield from stage(actor.leverage_m(self.tracks, nudges), 0.5, 1))


def _rounding(frames: Floats, values: Floats) -> Floats:
    """How far Blender's float32 keys and handles may move each sample."""
    speeds = np.abs(np.gradient(values, frames))
    return FLOAT32_STEP * (4 * np.abs(values) + 2 * np.abs(frames) * speeds + 1e-2)


def _at_poses(series: Series, poses: Floats) -> Series:
    """The series with its sites on the poses, and no bound. A still one keeps just its ends."""
    frames = series.frames
    moves = np.ptp(series.values) > 1e-2 * series.tolerance.max()
    inner = poses[1:-1][(poses[1:-1] > frames[0]) & (poses[1:-1] < frames[-1]) & moves]
    sites = np.r_[0, frames.searchsorted(inner), len(frames) - 1]
    slopes = np.gradient(series.values, frames)[sites]
    return replace(
        series,
        tolerance=np.full(len(frames), 1e9 * (np.ptp(series.values) + 1)),
        sites=sites,
        slopes=np.array([slopes, slopes]),
        kept=np.zeros(len(sites), bool),
    )
