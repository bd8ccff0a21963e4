"""Keep TCB curves true while they are edited, by comparing each with how it last was.

Blender says only that an action changed. Of its other curves, just the number of keys is read.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

import bpy
import numpy as np

from ..rigs.arrays import Floats
from .actions import channelbag_of, channelbags
from .key_table import read_table
from .tcb_follow import compare, guess, settle
from .tcb_format import any_marked
from .tcb_spline import Spline, is_quaternion

Channel = tuple[int, str, int]  # slot, data path, index
Found = dict[Channel, tuple[bpy.types.FCurve, Spline]]

MOST_REMEMBERED_KEYS = 500_000  # of each action, for undo


@dataclass
class Watch:
    counts: dict[Channel, int] = field(default_factory=dict)
    seen: dict[Channel, Spline] = field(default_factory=dict)
    moved_frames: dict[Channel, Floats] = field(default_factory=dict)  # during a drag
    # Blender stores an undo step before an edit is settled, so each outcome is kept for when undo
    # or redo brings that state back.
    outcomes: dict[bytes, dict[Channel, Spline]] = field(default_factory=dict)
    had_tcb: bool = False

    def find(self, action: bpy.types.Action, *, everywhere: bool) -> Found:
        found = {}
        for bag in channelbags(action):
            slot = bag.slot_handle
            for curve in bag.fcurves:
                channel, count = (
                    (slot, curve.data_path, curve.array_index),
                    len(curve.keyframe_points),
                )
                if everywhere or channel in self.seen or self.counts.get(channel) != count:
                    self.counts[channel] = count
                    if any_marked(read_table(curve, ["amplitude"])):
                        found[channel] = curve, Spline.read(curve)
        self.had_tcb |= bool(found)
        return {c: pair for c, pair in found.items() if np.isfinite(pair[1].table["co"]).all()}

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
            watch.seen = {
                c: spline for c, (_, spline) in watch.find(action, everywhere=True).items()
            }


def stop() -> None:
    global _watches
    _watches = None


def _watch(action: bpy.types.Action) -> Watch:
    return Watch() if _watches is None else _watches.setdefault(action.session_uid, Watch())


def remember(curve: bpy.types.FCurve, spline: Spline) -> None:
    """Footfall itself has just left the curve like this."""
    if bag := channelbag_of(curve):
        watch = _watch(curve.id_data)
        watch.seen[bag.slot_handle, curve.data_path, curve.array_index] = spline
        watch.had_tcb = True


def follow(action: bpy.types.Action, *, dragging: bool = False, pasted: bool = False) -> bool:
    """Bring the action's TCB curves up to date, and say if it has any.

    While `dragging`, handles follow keys that move, and a handle that is held is left alone.
    """
    watch = _watch(action)
    found = watch.find(action, everywhere=pasted)
    splines = {channel: spline.copy() for channel, (_, spline) in found.items()}
    drags = []
    for channel, (curve, now) in found.items():
        before, spline = watch.seen.get(channel), splines[channel]
        moved = watch.moved_frames.get(channel, np.empty(0))
        if before and not len(moved) and _digest([before]) == _digest([now]):
            continue
        changes = compare(now, before, moved) if before else guess(now)
        if pasted:  # its handles were made for other neighbours
            stale = (changes.stale | changes.dragged) & ~now.marks.custom
            changes = changes._replace(stale=stale, dragged=np.zeros_like(stale))
        if dragging:
            spline.refresh(changes.stale)
            watch.moved_frames[channel] = np.union1d(moved, now.frames[changes.stale])
        else:
            settle(spline, changes)
            if is_quaternion(curve):
                drags.append((channel, changes.dragged & ~spline.marks.custom))
    for channel, keys in drags:
        for other in (c for c in splines if c[:2] == channel[:2] and c != channel and keys.any()):
            _share(splines[channel], splines[channel].frames[keys], splines[other])

    written = {c: splines[c] for c, (curve, now) in found.items() if splines[c].write(curve, now)}
    if not dragging:
        watch.seen, watch.moved_frames = splines, {}
        if written:
            watch.keep(_state(found), written)
    return bool(found)


def _share(source: Spline, frames: Floats, target: Spline) -> None:
    """A quaternion's four keys have one set of values."""
    keys = target.with_twin(np.isin(target.frames, frames)) & target.is_tcb & ~target.marks.custom
    at = source.frames.searchsorted(target.frames[keys]).clip(max=len(source.table) - 1)
    target.marks.tcb[:, keys] = source.marks.tcb[:, at]
    target.refresh(keys)


def after_undo() -> None:
    for action in bpy.data.actions:
        watch = (_watches or {}).get(action.session_uid)
        if watch and watch.had_tcb:
            found = watch.find(action, everywhere=True)
            outcome = watch.outcomes.get(_state(found), {})
            for channel, spline in outcome.items():
                spline.write(*found[channel])
            watch.seen = {channel: spline for channel, (_, spline) in found.items()} | outcome
            watch.moved_frames = {}


def _state(found: Found) -> bytes:
    return repr(list(found)).encode() + _digest([spline for _, spline in found.values()])


def _digest(splines: list[Spline]) -> bytes:
    digest = hashlib.blake2b()
    for spline in splines:
        digest.update(spline.table.tobytes() + repr(float(spline.seam)).encode())
    return digest.digest()
