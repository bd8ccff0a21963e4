"""An action's place in the NLA: which strips play, and fitting a strip to a rewritten action."""

from __future__ import annotations

from collections.abc import Iterator

import bpy

from .actions import strips

Range = tuple[float, float]


def playing_strips(
    animation: bpy.types.AnimData, *, locked: bool = True
) -> Iterator[bpy.types.NlaStrip]:
    """From the bottom track up; those on locked tracks only if asked."""
    tracks = animation.nla_tracks if animation.use_nla else ()
    heard = [track for track in tracks if track.is_solo] or [t for t in tracks if not t.mute]
    return (s for s in strips(t for t in heard if locked or not t.lock) if not s.mute)


def can_refit(animation: bpy.types.AnimData, strip: bpy.types.NlaStrip, frames: Range) -> bool:
    """Whether the strip can show its action over these new frames, and disturb no other strip."""
    old_range = tuple(strip.action.frame_range)
    if frames == old_range:
        return True
    if _shown(strip) != old_range:  # trimmed, and it keeps its trim
        return frames[0] <= strip.action_frame_start and strip.action_frame_end <= frames[1]
    neighbours = _neighbours(animation, strip)
    start, end = _refitted(strip, old_range, frames)
    return neighbours is not None and all(
        other.frame_end <= start or end <= other.frame_start for other in neighbours
    )


def refit(
    animation: bpy.types.AnimData, strip: bpy.types.NlaStrip, old_range: Range, frames: Range
) -> None:
    """A strip that showed the whole action still does."""
    if frames == old_range or _shown(strip) != old_range:
        return
    places = [
        (other, other.frame_start, other.frame_end) for other in _neighbours(animation, strip) or ()
    ]
    places.append((strip, *_refitted(strip, old_range, frames)))
    # Each end is clamped to the other, so the strip briefly spans both ranges and pushes its
    # neighbours aside. They are then put back.
    strip.action_frame_start = min(frames[0], old_range[0])
    strip.action_frame_end = frames[1]
    strip.action_frame_start = frames[0]
    for moved, start, end in places:
        moved.frame_start_raw, moved.frame_end_raw = start, end


def _shown(strip: bpy.types.NlaStrip) -> Range:
    return strip.action_frame_start, strip.action_frame_end


def _refitted(strip: bpy.types.NlaStrip, old_range: Range, frames: Range) -> Range:
    start = strip.frame_start + frames[0] - old_range[0]
    return start, start + max(frames[1] - frames[0], 1) * strip.scale * strip.repeat


def _neighbours(
    animation: bpy.types.AnimData, strip: bpy.types.NlaStrip
) -> list[bpy.types.NlaStrip] | None:
    """The other strips of its track, or None for a strip inside a meta strip."""
    track = next((track for track in animation.nla_tracks if strip in track.strips.values()), None)
    return None if track is None else [other for other in track.strips if other != strip]
