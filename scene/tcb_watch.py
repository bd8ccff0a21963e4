"""Keep TCB curves true while they are edited, by comparing each with how it last was.

Blender says only that an action changed. Of its other curves, just the number of keys is read.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import bpy
import numpy as np

from ..rigs.arrays import Bools, Floats
from .actions import channelbag_of, channelbags, is_quaternion
from .key_table import read_table
from .tcb_follow import as_pasted, compare, guess, settle, share
from .tcb_format import any_marked
from .tcb_spline import Spline, digest

Channel = tuple[int, str, int]  # slot, data path, index
Found = dict[Channel, tuple[bpy.types.FCurve, Spline]]

MOST_REMEMBERED_KEYS = 500_000  # of each action, for undo


@dataclass
class Watch:
    plain: dict[Channel, int] = field(default_factory=dict)  # key counts of curves with no TCB
    seen: dict[Channel, Spline] = field(default_factory=dict)
    moved_frames: dict[Channel, Floats] = field(default_factory=dict)  # during a drag
    # Blender stores an undo step before an edit is settled, so each outcome is kept for when undo
    # or redo brings that state back.
    outcomes: dict[bytes, dict[Channel, Spline]] = field(default_factory=dict)
    had_tcb: bool = False

    def find(self, action: bpy.types.Action, *, everywhere: bool) -> Found:
        found, plain = {}, {}
        for bag in channelbags(action):
            slot = bag.slot_handle
            for curve in bag.fcurves:
                channel = slot, curve.data_path, curve.array_index
                count = len(curve.keyframe_points)
                unsure = everywhere or self.plain.get(channel) != count
                if unsure and any_marked(read_table(curve, ["amplitude"])):
                    found[channel] = curve, Spline.read(curve)
                else:
                    plain[channel] = count
        self.plain = plain
        self.had_tcb |= bool(found)
        return {c: pair for c, pair in found.items() if np.isfinite(pair[1].table["co"]).all()}

    def accept(self, found: Found, changed: dict[Channel, Spline]) -> None:
        self.seen = {channel: spline for channel, (_, spline) in found.items()} | changed
        self.moved_frames = {}

    def keep(self, state: bytes, outcome: dict[Channel, Spline]) -> None:
        self.outcomes[state] = outcome
        sizes = [sum(len(s.table) for s in kept.values()) for kept in self.outcomes.values()]
        for oldest in list(self.outcomes)[: (np.cumsum(sizes[::-1]) > MOST_REMEMBERED_KEYS).sum()]:
            del self.outcomes[oldest]


# By the action's `session_uid`, which survives undo. None while nothing is being watched.
_watches: dict[int, Watch] | None = None


def start() -> None:
    """Take every action as it stands. Nothing is changed."""
    global _watches
    _watches = {}
    for action in getattr(bpy.data, "actions", ()):  # there is none while Blender starts up
        if action.library is None:
            watch = _watch(action)
            watch.accept(watch.find(action, everywhere=True), {})


def stop() -> None:
    global _watches
    _watches = None


def _watch(action: bpy.types.Action) -> Watch:
    return Watch() if _watches is None else _watches.setdefault(action.session_uid, Watch())


def _channel(curve: bpy.types.FCurve) -> Channel | None:
    bag = channelbag_of(curve)
    return (bag.slot_handle, curve.data_path, curve.array_index) if bag else None


def _held(curve: bpy.types.FCurve) -> Bools:
    fields = "select_control_point", "select_left_handle", "select_right_handle"
    keys = read_table(curve, fields)
    return ~keys[fields[0]] & (keys[fields[1]] | keys[fields[2]])


def remember(curve: bpy.types.FCurve, spline: Spline) -> None:
    """Footfall itself has just left the curve like this."""
    if channel := _channel(curve):
        watch = _watch(curve.id_data)
        watch.seen[channel], watch.had_tcb = spline, True
        watch.plain.pop(channel, None)


def caught_up(curve: bpy.types.FCurve, now: Spline) -> Spline:
    """The spline once it has followed any edit that Blender has not yet reported."""
    channel = _channel(curve)
    before = channel and _watch(curve.id_data).seen.get(channel)
    if not before or before.same_as(now):
        return now
    spline = now.copy()
    settle(spline, compare(now, before, np.empty(0), _held(curve)))
    return spline


def follow(action: bpy.types.Action, *, dragging: bool = False, pasted: bool = False) -> bool:
    """Bring the action's TCB curves up to date, and say if it has any.

    While `dragging`, handles follow keys that move, and a handle that is held is left alone.
    A paste can bring TCB keys to a curve without changing how many it has.
    """
    watch = _watch(action)
    found = watch.find(action, everywhere=pasted)
    splines: dict[Channel, Spline] = {}  # only those that may change
    drags = []
    for channel, (curve, now) in found.items():
        before, moved = watch.seen.get(channel), watch.moved_frames.get(channel, np.empty(0))
        if before and not len(moved) and before.same_as(now):
            continue
        spline = splines[channel] = now.copy()
        changes = compare(now, before, moved, _held(curve)) if before else guess(now)
        if pasted:
            changes = as_pasted(now, changes)
        if dragging:
            spline.refresh(changes.stale)
            watch.moved_frames[channel] = np.union1d(moved, now.frames[changes.stale])
        else:
            settle(spline, changes)
            if is_quaternion(curve) and changes.dragged.any():
                drags.append((channel, changes.dragged))
    for channel, keys in drags:
        for other in (c for c in found if c[:2] == channel[:2] and c != channel):
            share(splines[channel], keys, splines.setdefault(other, found[other][1].copy()))

    written = {c: spline for c, spline in splines.items() if spline.write(*found[c])}
    if not dragging:
        watch.accept(found, splines)
        if written:
            watch.keep(_state(found), written)
    return bool(found)


def after_undo() -> None:
    for action in bpy.data.actions:
        watch = (_watches or {}).get(action.session_uid)
        if watch and watch.had_tcb:
            found = watch.find(action, everywhere=True)
            outcome = watch.outcomes.get(_state(found), {})
            for channel, spline in outcome.items():
                spline.write(*found[channel])
            watch.accept(found, outcome)


def _state(found: Found) -> bytes:
    return repr(list(found)).encode() + digest(spline for _, spline in found.values())
