"""A file's animations as takes: the actions that play together, and on what."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import bpy

from .actions import fcurves, strips
from .nla import playing_strips

# What each keyed channel holds while nothing animates it: by owner, then by data path and index.
Rest = dict[bpy.types.ID, dict[tuple[str, int], Any]]


@dataclass(eq=False)
class Part:
    """One slot of an action, and the object, shape keys or other data that it animates."""

    owner: bpy.types.ID
    action: bpy.types.Action
    slot: str  # its identifier, which copies of the action share

    @property
    def label(self) -> str:
        """Shape keys go by their object's name, since their own is rarely more than 'Key'."""
        for obj in bpy.data.objects if self.owner.id_type == "KEY" else ():
            if obj.data == self.owner.user:
                return f"{obj.name} shape keys"
        return self.owner.name

    def curves(self) -> list[bpy.types.FCurve]:
        return list(fcurves(self.action, self.action.slots[self.slot]))

    def is_in(self, player: bpy.types.AnimData | bpy.types.NlaStrip) -> bool:
        return player.action == self.action and player.action_slot == self.action.slots[self.slot]

    def assign(self, player: bpy.types.AnimData | bpy.types.NlaStrip) -> None:
        player.action = self.action
        player.action_slot = self.action.slots[self.slot]


@dataclass(eq=False)
class Take:
    name: str
    parts: list[Part] = field(default_factory=list)
    layered: bool = False  # mixed in the NLA, so that only the scene itself can play it

    def title(self, action: bpy.types.Action) -> str:
        """What users call one of its actions: an FBX take's are named owner|take|layer."""
        return self.name if f"|{self.name}" in action.name else action.name

    def frames(self) -> tuple[int, int]:
        ends: list[float] = []
        for part in self.parts:
            if part.action.use_frame_range:
                ends += part.action.frame_range
            else:
                ends += [end for c in part.curves() if c.keyframe_points for end in c.range()]
        ends = [end for end in ends if math.isfinite(end)] or [0]
        return math.floor(min(ends) + 1e-3), math.ceil(max(ends) - 1e-3)


def animated_data(scene: bpy.types.Scene) -> list[bpy.types.ID]:
    """Whatever the scene uses that has animation data: armatures first, then other objects."""
    uses: dict[bpy.types.ID, list[bpy.types.ID]] = {}
    for used, users in bpy.data.user_map().items():
        for user in users:
            uses.setdefault(user, []).append(used)
    found, waiting = set(), [scene]
    while waiting:
        data = waiting.pop()
        if data is not None and data not in found:
            found.add(data)
            waiting += [*uses.get(data, ()), getattr(data, "node_tree", None)]

    def order(data: bpy.types.ID) -> tuple[bool, bool, str, int]:
        is_armature = getattr(data, "type", None) == "ARMATURE"
        return not is_armature, data.id_type != "OBJECT", data.name, data.session_uid

    return sorted((data for data in found if getattr(data, "animation_data", None)), key=order)


def scene_takes(scene: bpy.types.Scene) -> list[Take]:
    """What the scene plays, and then each action that is stashed or muted in its NLA."""
    shown, stashed = Take(scene.name), dict[bpy.types.Action, Take]()
    for owner in animated_data(scene):
        animation = owner.animation_data
        if animation.use_tweak_mode:  # in which its action cannot be changed
            animation.use_tweak_mode = False
        playing, seen = list(playing_strips(animation)), set()
        for player in (animation, *playing, *strips(reversed(animation.nla_tracks))):
            if not (player.action and player.action_slot):
                continue
            part = Part(owner, player.action, player.action_slot.identifier)
            shown.layered |= player in playing
            if (part.action, part.slot) in seen or not part.curves():
                continue
            seen.add((part.action, part.slot))
            if player == animation or player in playing:
                shown.parts.append(part)
            else:
                stashed.setdefault(part.action, Take(part.action.name)).parts.append(part)
    if shown.parts and not shown.layered:
        shown.name = shown.parts[0].action.name
    return [take for take in (shown, *stashed.values()) if take.parts]


def read_rest(takes: Iterable[Take]) -> Rest:
    rest: Rest = {}
    for part in (part for take in takes for part in take.parts):
        for curve in part.curves():
            with suppress(ValueError, IndexError):  # a curve may outlive its bone
                value = part.owner.path_resolve(curve.data_path)
                if hasattr(value, "__len__") and not isinstance(value, str):
                    value = value[curve.array_index]
                rest.setdefault(part.owner, {})[curve.data_path, curve.array_index] = value
    return rest


def restore_rest(rest: Rest) -> None:
    """An action leaves its last pose behind, which would show in a take that keys less."""
    for owner, values in rest.items():
        for (path, index), value in values.items():
            held = owner.path_resolve(path)
            if hasattr(held, "__len__") and not isinstance(held, str):
                held[index] = value
            elif held != value and path.endswith('"]'):  # a custom property
                parent, _, name = path[:-2].rpartition('["')
                holder = owner.path_resolve(parent) if parent else owner
                holder[bpy.utils.unescape_identifier(name)] = value
            elif held != value and not path.endswith("]"):
                parent, _, name = path.rpartition(".")
                setattr(owner.path_resolve(parent) if parent else owner, name, value)


@contextmanager
def playing(parts: Sequence[Part], rest: Rest, *, alone: bool = True) -> Iterator[None]:
    """Make each part its owner's active action for a while, and if `alone` rest the other owners.

    A part that is active already keeps its place in the NLA's mix.
    """
    plain = {"use_nla": False, "action_influence": 1.0, "action_blend_type": "REPLACE"}
    wanted: dict[bpy.types.ID, Part | None] = dict.fromkeys(rest if alone else ())
    wanted.update({part.owner: part for part in parts})
    saved = []
    for owner, part in wanted.items():
        animation = owner.animation_data or owner.animation_data_create()
        names = ("action", "action_slot", *plain)
        saved.append((animation, {name: getattr(animation, name) for name in names}))
        if part is None:
            animation.action = None
        elif part.is_in(animation):
            continue
        else:
            part.assign(animation)
        for name, value in plain.items():
            setattr(animation, name, value)
    restore_rest(rest)
    try:
        yield
    finally:
        for animation, settings in saved:
            for name, value in settings.items():
                if getattr(animation, name) != value:
                    setattr(animation, name, value)
        restore_rest(rest)


def swap_action(part: Part, action: bpy.types.Action) -> None:
    """Put a copy of the part's action wherever its owner uses that slot."""
    animation = part.owner.animation_data
    players = [p for p in (animation, *strips(animation.nla_tracks)) if part.is_in(p)]
    part.action = action
    for player in players:
        part.assign(player)


def add_strip(
    track: bpy.types.NlaTrack, part: Part, frames: tuple[int, int], start: int, stretch: int = 1
) -> bpy.types.NlaStrip:
    """A strip that plays these frames from `start`, after any that the track already has."""
    strip = track.strips.new(part.action.name, start, part.action)
    part.assign(strip)
    first, last = frames[0], max(frames[1], frames[0] + 1)
    # Each end is clamped to the other.
    strip.action_frame_start = min(first, strip.action_frame_start)
    strip.action_frame_end = last
    strip.action_frame_start = first
    strip.scale = stretch
    strip.frame_start_raw, strip.frame_end_raw = start, start + (last - first) * stretch
    return strip


def clear_tracks(animation: bpy.types.AnimData) -> None:
    for track in list(animation.nla_tracks):
        animation.nla_tracks.remove(track)


def stash(takes: Sequence[Take]) -> None:
    """Keep each take on muted tracks of its name, the first on top."""
    for take in reversed(takes):
        frames = take.frames()
        for part in take.parts:
            track = part.owner.animation_data.nla_tracks.new()
            add_strip(track, part, frames, frames[0])
            track.name, track.mute = take.name, True
