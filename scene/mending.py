"""Mend tracks before their keys are thinned: flips and wraps always, spikes and noise if asked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..curves.hermite import central_slopes, evaluate
from ..ga import wraps
from ..ga.denoise import denoise, noise_level
from ..ga.spikes import remove_spikes
from ..progress import Work, stage
from ..rigs.arrays import Bools, Floats
from .actions import kind
from .channels import EULER, quaternions, radians_per_unit, rotations
from .key_table import ALIGNED, BEZIER, POINTS, set_slopes, write_table
from .tcb_format import unmark
from .tracks import Track, sample

# Keys further apart than this were set by hand, and their jumps are meant.
BAKED_STEP_S = 0.11
FEWEST_KEYS = 8
LEAST_SPIKE = 4  # tolerances
FADE_KEYS = 3  # over which smoothing sets in, where the curve goes on past the range


def unwrap(tracks: Sequence[Track], fps: float) -> Work[int]:
    """Make Euler angles and quaternion signs continuous. Returns how many curves changed.

    A jump that cannot be mended without changing other keys is noted on its track.
    """
    changed = 0
    for track in tracks:
        if kind(track.curve) == EULER:
            turns = wraps.whole_turns(track.values, _close(track, fps))
            changed += _remap(track, np.ones(len(turns)), turns)
            _note_jumps(track, wraps.whole_turns(track.values, _close(track, fps)))
            yield 0.0
    for group in quaternions(tracks):
        frames = group[0].frames
        whole = rotations(group[0].curve, frames)
        together = all(np.array_equal(track.frames, frames) for track in group)
        # Only a component that is always zero may be left out of a change of sign.
        if together and not np.delete(whole, [t.curve.array_index for t in group], axis=1).any():
            signs = wraps.signs(whole, _close(group[0], fps))
            if (signs > 0).all():
                yield 0.0
                continue
            changed += sum(_remap(track, signs, 0 * signs) for track in group)
        for track in group:
            whole = rotations(track.curve, track.frames)
            _note_jumps(track, wraps.signs(whole, _close(track, fps)))
            yield 0.0
    return changed


def _note_jumps(track: Track, cure: Floats) -> None:
    track.jumps = np.flatnonzero((np.diff(cure) != 0) & ~track.kept[:-1])


def _close(track: Track, fps: float) -> Bools:
    return np.diff(track.frames) <= max(BAKED_STEP_S * fps, 1.01)


def _remap(track: Track, scale: Floats, shift: Floats) -> bool:
    moved = (scale != 1) | (shift != 0)
    if track.inside[1]:  # the keys after the range stay, so it must end as it did
        moved &= np.cumsum(~moved[::-1])[::-1] > 0
    if not moved.any():
        return False
    keys = track.keys
    for name in POINTS:
        keys[name][moved, 1] = (keys[name][:, 1] * scale + shift)[moved]
    # Handles beside a jump were shaped by it.
    jumps = (np.diff(scale * moved + ~moved) != 0) | (np.diff(shift * moved) != 0)
    near = np.convolve(jumps, np.ones(8))[3:-3] > 0
    _reshape(track, track.values, np.gradient(track.values, track.frames), near)
    return True


def smooth(
    tracks: Sequence[Track],
    fps: float,
    strength: float,
    tolerances: Mapping[Track, float] | None,
    *,
    loop: bool,
) -> Work[list[float]]:
    """Denoise the baked tracks. Given their `tolerances`, remove spikes first, and say where."""
    found: set[float] = set()
    groups = _evenly_timed(tracks, fps)
    for number, ((first, last, count), group) in enumerate(groups.items()):
        grid, step = np.linspace(first, last, count, retstep=True)
        loops = loop and not any(group[0].inside)
        raw = np.column_stack([sample(track.curve, grid) for track in group])
        values, changed = raw, np.zeros(raw.shape, bool)
        yield number / len(groups)
        if tolerances:
            least = LEAST_SPIKE * np.array([tolerances[track] for track in group])
            values, changed = remove_spikes(values, least, loop=loops)
            found.update(grid[changed.any(axis=1)].tolist())
        if strength:
            work = denoise(values, fps / step, strength, loop=loops)
            values = yield from stage(work, number / len(groups), (number + 1) / len(groups))
            changed = changed | (values != raw).any(axis=0)
        for track, old, new, touched in zip(group, raw.T, values.T, changed.T, strict=True):
            if touched.any():
                new = old + (new - old) * _fade(track, count)
                slopes = _slopes(new, loop=loops) / step
                near = np.interp(track.frames, grid, np.convolve(touched, np.ones(5), "same")) > 0
                at_keys = evaluate(grid, new, slopes, track.frames)
                _reshape(track, at_keys, np.interp(track.frames, grid, slopes), near)
                yield (number + 1) / len(groups)
    return sorted(found)


def jitter_deg(tracks: Sequence[Track], fps: float) -> Work[float]:
    """The noise that is left on the baked rotation curves, as their RMS."""
    turning = [t for t in tracks if radians_per_unit(t.curve) and np.ptp(t.values)]
    levels = []
    for timing, group in _evenly_timed(turning, fps).items():
        for track in group:
            values = sample(track.curve, np.linspace(*timing))
            levels.append(noise_level(values[:, None])[0] * radians_per_unit(track.curve))
            yield len(levels) / len(turning)
    return float(np.degrees(np.sqrt(np.mean(np.square(levels))))) if levels else 0.0


def _evenly_timed(
    tracks: Sequence[Track], fps: float
) -> dict[tuple[float, float, int], list[Track]]:
    """The baked tracks, by the first frame, last frame and count of their samples."""
    groups = defaultdict(list)
    for track in tracks:
        frames = track.frames
        baked = len(frames) >= FEWEST_KEYS and _close(track, fps).mean() > 0.5
        if baked and not track.kept[:-1].any():
            count = round((frames[-1] - frames[0]) / np.median(np.diff(frames))) + 1
            groups[frames[0], frames[-1], max(count, len(frames))].append(track)
    return groups


def _fade(track: Track, count: int) -> Floats:
    rising = np.minimum(np.arange(count) / FADE_KEYS, 1)
    before, after = track.inside
    return (rising if before else 1) * (rising[::-1] if after else np.ones(count))


def _slopes(values: Floats, *, loop: bool) -> Floats:
    if loop:
        travel = values[-1] - values[0]
        return central_slopes(np.r_[values[-3:-1] - travel, values, values[1:3] + travel])
    slopes = np.gradient(values, edge_order=2)
    slopes[2:-2] = central_slopes(values)
    return slopes


def _reshape(track: Track, values: Floats, slopes: Floats, where: Bools) -> None:
    """Give these keys new values and smooth handles. Those that join the rest of the curve stay."""
    keys, where = track.keys, where.copy()
    where[[0, -1]] &= np.logical_not(track.inside)
    unmark(keys)
    new = keys.copy()
    new["co"][:, 1] = values
    new["interpolation"][~track.kept & np.r_[where[1:], True]] = BEZIER
    new["handle_left_type"] = new["handle_right_type"] = ALIGNED
    set_slopes(new, np.array([slopes, slopes]))
    keys[where] = new[where]
    write_table(track.curve, track.table)
