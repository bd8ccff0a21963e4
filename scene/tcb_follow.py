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
    dragged: Bools  # keys of which only a handle moved
    added: Bools  # ordinary keys that were not there


def compare(now: Spline, before: Spline, moved_frames: Floats) -> Changes:
    """`moved_frames` are those of keys that were stale earlier in the same drag."""
    frames, old_frames = now.frames, before.frames
    at = np.arange(len(frames))
    if not np.array_equal(frames, old_frames):
        at = old_frames.searchsorted(frames).clip(max=len(old_frames) - 1)
    was_there = old_frames[at] == frames
    settled = was_there & before.is_tcb[at] & ~np.isin(frames, moved_frames)
    settled &= (now.wanted_handles() == before.wanted_handles()[:, at]).all(axis=(0, 2))
    handled = (now.handles != before.handles[:, at]).any(axis=(0, 2))
    ordinary = ~now.marks.marked & ~now.marks.newer
    more = (~now.marks.marked).sum() > (~before.marks.marked).sum()
    stale = now.is_tcb & ~now.marks.custom & ~settled
    return Changes(stale, now.is_tcb & settled & handled, ordinary & ~was_there & more)


def guess(now: Spline) -> Changes:
    """With nothing to compare: moving a key upsets its neighbours, and a handle only itself."""
    miss = np.abs(now.handles - now.wanted_handles()).max(axis=0)
    off = (miss[:, 0] > FLOAT32_STEPS * (np.abs(now.frames) + 1)) | (miss[:, 1] > now.slack())
    off &= now.is_tcb & ~now.marks.custom
    alone = off & ~np.r_[False, off[:-1]] & ~np.r_[off[1:], False]
    return Changes(off & ~alone, alone, np.zeros_like(off))


def settle(spline: Spline, changes: Changes) -> None:
    """Finish an edit that the animator has let go of."""
    spline.marks.marked[:] = spline.is_tcb
    spline.refresh(changes.stale | _adopt(spline, changes.added))
    if changes.dragged.any():
        _follow_drag(spline, changes.dragged)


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
    around = spline.chords.real.copy()
    around[0, 0] = around[1, -1] = False
    moved = (np.abs(spline.handles - spline.wanted_handles()) > spline.slack()[:, None]).any(axis=2)
    outer = dragged & (moved & ~around).any(axis=0) & ~(moved & around).any(axis=0)
    spline.marks.custom[outer] = True
    fit_handles([(spline, spline.with_twin(dragged & ~outer) & spline.is_tcb)], DRAGGED_LENGTH)
