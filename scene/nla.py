"""An action's place in the NLA: which strips play, the layers over it, and fitting its strip."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import bpy

from ..errors import FootfallError
from .actions import fcurves, strips
from .controls.wiring import Wiring, bone_of, is_transform
from .rig_maps import read_rig_map

Range = tuple[float, float]
Player: TypeAlias = bpy.types.AnimData | bpy.types.NlaStrip  # the first for the active action


def playing_strips(
    animation: bpy.types.AnimData, *, locked: bool = True
) -> Iterator[bpy.types.NlaStrip]:
    """From the bottom track up; those on locked tracks only if asked."""
    tracks = animation.nla_tracks if animation.use_nla else ()
    heard = [track for track in tracks if track.is_solo] or [t for t in tracks if not t.mute]
    return (s for s in strips(t for t in heard if locked or not t.lock) if not s.mute)


def is_layer(player: Player) -> bool:
    """Whether it adjusts the motion under it: it is blended, or it leaves the body and legs be."""
    if player.action is None:
        return False
    paths = keyed_paths(player)
    return is_blended(player) or (bool(paths) and not _carries_body(player.id_data, paths))


def is_blended(player: Player) -> bool:
    if isinstance(player, bpy.types.AnimData):
        return bool(player.action_blend_type != "REPLACE" or player.action_influence < 1)
    return bool(player.blend_type != "REPLACE" or player.use_animated_influence)


def keyed_paths(player: Player) -> set[str]:
    return {curve.data_path for curve in fcurves(player.action, player.action_slot)}


def add_under_layers(
    armature: bpy.types.Object, action: bpy.types.Action, frames: Range, displace_active: bool
) -> bool:
    """Play the action in a new track under the animator's layers, if there are any.

    As the active action it would displace them or cover them. With `displace_active`, the active
    action is no layer, whatever its blending.
    """
    animation = armature.animation_data
    tracks = animation.nla_tracks
    if not animation.use_nla or any(track.is_solo for track in tracks):
        return False
    if animation.action and (displace_active or not is_layer(animation)):
        return False
    playing = [strip for strip in playing_strips(animation) if strip.action]
    base, layered = None, animation.action is not None
    for track in reversed(tracks.values()):
        own = [strip for strip in strips([track]) if strip in playing]
        if not all(map(is_layer, own)):
            base = track
            break
        layered |= bool(own)
    # Blender can add a track over another, but not under the lowest.
    if not layered or (base is None and playing):
        return False
    track = tracks.new(prev=base) if base else tracks.new()
    strip = track.strips.new(action.name, int(frames[0]), action)
    track.name, strip.action_slot, strip.extrapolation = action.name, action.slots[0], "HOLD"
    return True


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


def _carries_body(armature: bpy.types.Object, paths: set[str]) -> bool:
    """Whether these curves move the trunk and the legs both, as a whole performance does."""
    try:
        rig_map = read_rig_map(armature)
    except FootfallError:
        return True
    keyed, wiring = set(map(bone_of, filter(is_transform, paths))), Wiring(armature, live=False)
    trunk = set(wiring.upstream(rig_map.spine))
    legs = ({*bones, *(set(wiring.upstream(bones)) - trunk)} for bones in rig_map.legs.values())
    return all(keyed & part for part in (trunk, *legs))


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


def assign(player: Player, action: bpy.types.Action, slot: bpy.types.ActionSlot) -> None:
    """Play an action, and see that the one it displaces stays in the file."""
    if player.action and player.action.library is None:
        player.action.use_fake_user = True
    player.action = action
    player.action_slot = slot


def require_assignable(owner: bpy.types.ID) -> None:
    name, animation = owner.name, owner.animation_data
    if owner.library is not None:
        raise FootfallError(
            f"'{name}' is linked from a library, and cannot keep an action. "
            "Use Object > Library Override > Make first."
        )
    if animation and animation.use_tweak_mode:
        raise FootfallError(f"'{name}' is in NLA tweak mode. Leave it with Tab in the NLA editor.")
