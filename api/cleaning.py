"""The steps of cleaning an action in place, which Clean Curves and Generate Gait share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

import bpy
import numpy as np

from ..errors import FootfallError, Notice, listed
from ..ga.settings import Settings
from ..progress import Work, stage
from ..rigs import rotations
from ..rigs.arrays import Floats
from ..scene import channels, mending
from ..scene.actions import QUATERNION, kind, label
from ..scene.choice import choose_tracks, left_alone
from ..scene.cleaner import Cleaner
from ..scene.frames import MAX_FRAMES
from ..scene.stand_in import stand_in
from ..scene.tracks import SAMPLES_PER_FRAME, Track
from ..scene.units import frames_per_second

MAX_SAMPLES = 20_000_000


@dataclass(frozen=True)
class Plan:
    max_angle_deg: float = 0.5
    max_world_error_m: float | None = None
    key_poses: int | None = None
    denoise: float = 0.0
    remove_spikes: bool = False
    frames: tuple[int, int] | None = None
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Errors are measured from the motion as it was once mended and denoised."""

    warnings: tuple[Notice, ...]
    keys_before: int
    keys_after: int
    angle_error_deg: float = 0.0
    distance_error_m: float = 0.0
    world_error_m: float | None = None
    smoothed_deg: float = 0.0  # the most that denoising or spike removal turned a key
    jitter_before_deg: float = 0.0
    jitter_after_deg: float = 0.0
    pose_frames: tuple[float, ...] = ()


def clean_in_place(
    owner: bpy.types.ID,
    action: bpy.types.Action,
    slot: bpy.types.ActionSlot,
    curves: Sequence[bpy.types.FCurve],
    plan: Plan,
) -> Work[Figures]:
    """Clean these curves of an action that nothing plays yet, judging them as `owner`'s."""
    fps, angle_rad = frames_per_second(bpy.context.scene), math.radians(plan.max_angle_deg)
    keys_before = _count(curves)
    tracks, warnings = choose_tracks(owner, curves, plan.frames)
    if not tracks:
        return Figures(warnings=warnings, keys_before=keys_before, keys_after=keys_before)
    _require_modest(tracks)
    yield 0.0

    warnings += _jump_notices(tracks, (yield from mending.unwrap(tracks, fps)))
    jitter_before = yield from stage(mending.jitter_deg(tracks, fps), 0, 0)
    loop = _loops(action, tracks)
    smoothed_rad, spikes = yield from stage(_smooth(owner, tracks, plan, fps, loop=loop), 0, 0.05)
    warnings += _spike_notices(spikes)

    cleaner, world_error_m = Cleaner(tracks, fps), None
    poses: Floats = np.empty(0)
    yield from stage(cleaner.read(owner, angle_rad, loop=loop), 0.05, 0.08)
    in_world = plan.max_world_error_m or (plan.key_poses and isinstance(owner, bpy.types.Object))
    with stand_in(owner, action, slot) if in_world else nullcontext() as actor:
        if plan.key_poses:
            poses, world_error_m = yield from stage(
                cleaner.to_poses(actor, plan.key_poses), 0.08, 1
            )
            if stepped := [label(track.curve) for track in tracks if track.kept[:-1].any()]:
                warnings += (left_alone("stepped", "holding steps, easings or flips", stepped),)
        elif actor and plan.max_world_error_m:
            bounded = cleaner.in_world(actor, plan.max_world_error_m, plan.settings)
            if (world_error_m := (yield from stage(bounded, 0.08, 1))) is None:
                message = "No keys were removed, because the bound could not be met. Loosen it."
                world_error_m, warnings = 0.0, (*warnings, Notice("too_tight", None, message))
        else:
            yield from stage(cleaner.by_channel(plan.settings), 0.08, 1)

    angle_error_rad, distance_error_m = yield from _channel_errors(owner, cleaner)
    jitter_after = yield from stage(mending.jitter_deg(tracks, fps), 1, 1)
    return Figures(
        warnings=warnings,
        keys_before=keys_before,
        keys_after=_count(curves),
        angle_error_deg=math.degrees(angle_error_rad),
        distance_error_m=distance_error_m,
        world_error_m=world_error_m,
        smoothed_deg=math.degrees(smoothed_rad),
        jitter_before_deg=jitter_before,
        jitter_after_deg=jitter_after,
        pose_frames=tuple(poses.tolist()),
    )


def _count(curves: Iterable[bpy.types.FCurve]) -> int:
    return sum(len(curve.keyframe_points) for curve in curves)


def _require_modest(tracks: Sequence[Track]) -> None:
    way_out = "Clean a frame range, or fewer curves, at a time."
    frames = max(track.frames[-1] for track in tracks) - min(track.frames[0] for track in tracks)
    if frames > MAX_FRAMES:
        raise FootfallError(f"{frames:,.0f} frames are over the limit of {MAX_FRAMES:,}. {way_out}")
    samples = SAMPLES_PER_FRAME * sum(max(frames, len(track.keys)) for track in tracks)
    if samples > MAX_SAMPLES:
        raise FootfallError(
            f"{len(tracks):,} curves of {frames:,.0f} frames are over the limit of "
            f"{MAX_SAMPLES // SAMPLES_PER_FRAME:,} frames or keys in all. {way_out}"
        )


def _loops(action: bpy.types.Action, tracks: Sequence[Track]) -> bool:
    """Whether it is marked as a cycle, or most of what moves ends where it began."""
    if action.use_cyclic or any(track.cycles for track in tracks):
        return True
    moving = [values for t in tracks if np.ptp(values := t.table["co"][:, 1]) > 1e-4]
    return sum(abs(v[-1] - v[0]) < 1e-3 * np.ptp(v) for v in moving) > len(moving) / 2


def _smooth(
    owner: bpy.types.ID, tracks: Sequence[Track], plan: Plan, fps: float, *, loop: bool
) -> Work[tuple[float, list[float]]]:
    """Returns the largest turn that it gave a key, and the frames that had a spike."""
    if not (plan.denoise or plan.remove_spikes):
        return 0.0, []
    before = [track.values for track in tracks]
    bounds = channels.tolerances(owner, tracks, before, math.radians(plan.max_angle_deg))
    spikes = dict(zip(tracks, bounds, strict=True)) if plan.remove_spikes else None
    found = yield from mending.smooth(tracks, fps, plan.denoise, spikes, loop=loop)
    turns = (
        np.abs(track.values - old).max() * channels.radians_per_unit(track.curve)
        for track, old in zip(tracks, before, strict=True)
    )
    return float(max(turns)), found


def _jump_notices(tracks: Sequence[Track], unwrapped: int) -> tuple[Notice, ...]:
    notices = []
    if unwrapped:
        message = f"Mended angle wraps or quaternion sign flips on {unwrapped} of the curves."
        notices.append(Notice("unwrapped", None, message))
    if jumping := [track for track in tracks if len(track.jumps)]:
        frame = float(jumping[0].frames[jumping[0].jumps[0]])
        message = (
            f"A wrap or a sign flip was left on {len(jumping)} of the curves, such as "
            f"{label(jumping[0].curve)} after frame {frame:g}. To mend it, clean up to the last "
            "key, with all of the rotation's curves chosen and keyed on the same frames."
        )
        notices.append(Notice("flipped", frame, message))
    return tuple(notices)


def _spike_notices(frames: list[float]) -> tuple[Notice, ...]:
    if not frames:
        return ()
    named = listed((f"{frame:g}" for frame in frames), 6)
    return (Notice("spikes", frames[0], f"Removed spikes at frame {named}."),)


def _channel_errors(owner: bpy.types.ID, cleaner: Cleaner) -> Work[tuple[float, float]]:
    """The worst of any rotation, in radians, and of any location channel, in metres."""
    worst_rad = distance_m = 0.0
    misses = {}
    for track, series in zip(cleaner.tracks, cleaner.series, strict=True):
        miss, meaning = cleaner.misses(track, series), kind(track.curve)
        if meaning == QUATERNION:
            misses[track] = series.frames, miss
        elif meaning == channels.LOCATION:
            distance_m = max(distance_m, np.abs(miss).max() * channels.unit_m(owner, track.curve))
        elif meaning in (channels.EULER, channels.AXIS_ANGLE):
            worst_rad = max(worst_rad, np.abs(miss).max())
        yield 1.0
    for group in channels.quaternions(cleaner.tracks):
        frames = max((misses[track][0] for track in group), key=len)
        now = channels.rotations(group[0].curve, frames)
        was = now.copy()
        for track in group:
            was[:, track.curve.array_index] -= np.interp(frames, *misses[track])
        worst_rad = np.fmax.reduce(rotations.angle_rad(was, now), initial=worst_rad)
        yield 1.0
    return float(worst_rad), float(distance_m)
