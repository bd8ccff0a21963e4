"""Work out what an edit did to a TCB spline, and what the spline should do about it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats
from .key_table import BACK, ELASTIC
from .tcb_spline import FLOAT32_STEPS, Spline, fit_handles

# No hand drags a handle straight up. One that ends this near its length is taken to have kept it.
DRAGGED_LENGTH = 0.1


class Changes(NamedTuple):
    stale: Bools  # keys that moved, or whose neighbours did
    dragged: Bools  # (2, keys): the handles that moved without their keys
    added: Bools  # ordinary keys that were not there


def compare(now: Spline, before: Spline, moved_frames: Floats, held: Bools) -> Changes:
    """`moved_frames` are those of keys that were stale earlier in the same drag. `held` keys have
    a handle selected and not themselves, so that it can be dragged along with a neighbour."""
    frames, old_frames = now.frames, before.frames
    # In NLA tweak mode, each redraw maps the frames there and back, and so rounds them.
    rounding = FLOAT32_STEPS * (np.abs(frames) + 1)
    at = np.arange(len(frames))
    if not np.array_equal(frames, old_frames):
        at = old_frames.searchsorted(frames - rounding).clip(max=len(old_frames) - 1)
    was_there = np.abs(old_frames[at] - frames) <= rounding
    settled = was_there & before.is_tcb[at] & ~np.isin(frames, moved_frames)
    miss = np.abs(now.handles - before.handles[:, at])
    handled = (miss[..., 0] > rounding) | (miss[..., 1] > 0)
    in_place = (now.values == before.values[at]) & (len(at) == len(old_frames))
    held = held & in_place & handled.any(axis=0)
    settled &= held | (now.wanted_handles() == before.wanted_handles()[:, at]).all(axis=(0, 2))
    ordinary = ~now.marks.marked & ~now.marks.newer
    more = (~now.marks.marked).sum() > (~before.marks.marked).sum()
    stale = now.is_tcb & ~now.marks.custom & ~settled
    return Changes(stale, now.is_tcb & settled & handled, ordinary & ~was_there & more)


def guess(now: Spline) -> Changes:
    """With nothing to compare: moving a key upsets its neighbours, and a handle only itself."""
    along, up = np.moveaxis(np.abs(now.handles - now.wanted_handles()), -1, 0)
    sides = (along > FLOAT32_STEPS * (np.abs(now.frames) + 1)) | (up > now.slack())
    off = sides.any(axis=0) & now.is_tcb & ~now.marks.custom
    alone = off & ~np.r_[False, off[:-1]] & ~np.r_[off[1:], False]
    return Changes(off & ~alone, sides & alone, np.zeros_like(off))


def as_pasted(now: Spline, changes: Changes) -> Changes:
    """Pasted TCB keys bring handles made for other neighbours, and ordinary ones stay ordinary."""
    stale = (changes.stale | changes.dragged.any(axis=0)) & ~now.marks.custom
    return Changes(stale, np.zeros_like(changes.dragged), np.zeros_like(stale))


def settle(spline: Spline, changes: Changes) -> None:
    """Finish an edit that the animator has let go of."""
    spline.marks.marked[:] = spline.is_tcb
    spline.refresh(changes.stale | _adopt(spline, changes.added))
    if changes.dragged.any():
        _follow_drag(spline, changes.dragged)


def share(source: Spline, dragged: Bools, target: Spline) -> None:
    """Give another channel of a quaternion the values that a drag found."""
    frames = source.frames[dragged.any(axis=0) & ~source.marks.custom]
    keys = target.with_twin(np.isin(target.frames, frames)) & target.is_tcb & ~target.marks.custom
    at = source.frames.searchsorted(target.frames[keys]).clip(max=len(source.table) - 1)
    target.marks.tcb[:, keys] = source.marks.tcb[:, at]
    target.refresh(keys)


def _adopt(spline: Spline, added: Bools) -> Bools:
    """A key that is added among TCB keys is a smooth one, in their convention."""
    older = np.flatnonzero(~added)
    after = older.searchsorted(np.arange(len(added)))
    left, right = older[(after - 1).clip(0)], older[after.clip(max=len(older) - 1)]
    adopted = added & spline.marks.marked[left] & spline.marks.marked[right]
    adopted &= ~np.isin(spline.table["interpolation"], (BACK, ELASTIC))
    spline.marks.fbx[adopted] = spline.marks.fbx[left[adopted]]
    spline.mark(adopted)
    return adopted


def _follow_drag(spline: Spline, dragged: Bools) -> None:
    # The values decide an end's outer handle too, so a drag of that one can only be custom.
    inner = (dragged & spline.shaping).any(axis=0)
    spline.marks.custom[dragged.any(axis=0) & ~inner] = True
    if inner.any():
        fit_handles([(spline, spline.with_twin(inner) & spline.is_tcb)], DRAGGED_LENGTH)
