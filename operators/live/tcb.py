"""Tell the TCB watch when an action changes.

The handler does the work itself, where a timer would let the viewport draw stale handles once for
each move of the mouse. It adds no undo step, and waits for the end of a render.
"""

from __future__ import annotations

from typing import Any

import bpy

from ...scene import tcb_watch
from ..handlers import Handlers, is_running, pending_edits, redraw, schedule

WAIT_S = 0.1
# Blender's modal operators that move keys or handles.
DRAGS = ("TRANSFORM_OT_", "GRAPH_OT_", "ACTION_OT_", "POSE_OT_")

_unsettled: set[int] = set()  # actions, by `session_uid`
_followed_paste: tuple[Any, ...] | None = None


def on_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT" and depsgraph.id_type_updated("ACTION"):
        changed = (update.id.original for update in depsgraph.updates)
        _follow([data for data in changed if data.id_type == "ACTION" and data.library is None])


def on_frame(scene: bpy.types.Scene, *_arguments: Any) -> None:
    if depsgraph := pending_edits(scene):
        on_update(scene, depsgraph)


def _follow(actions: list[bpy.types.Action]) -> None:
    global _followed_paste
    rendering, dragging = bpy.app.is_job_running("RENDER"), _dragging()
    paste = _last_paste()
    pasted, _followed_paste = not dragging and paste not in (None, _followed_paste), paste
    for action in actions:
        if rendering or (tcb_watch.follow(action, dragging=dragging, pasted=pasted) and dragging):
            _unsettled.add(action.session_uid)
        else:
            _unsettled.discard(action.session_uid)
    if _unsettled:
        schedule(settle, WAIT_S)


def settle() -> float | None:
    """Finish what a drag or a render held up, once it is over."""
    if _dragging() or bpy.app.is_job_running("RENDER"):
        return WAIT_S
    waiting = [action for action in bpy.data.actions if action.session_uid in _unsettled]
    _unsettled.clear()
    _follow(waiting)
    if waiting:
        redraw()
    return None


def _dragging() -> bool:
    return is_running(DRAGS)


def _last_paste() -> tuple[Any, ...] | None:
    """If the last operator was a paste, what tells it from another one and from its own redo."""
    for last in bpy.context.window_manager.operators[-1:]:
        if last.bl_idname in ("GRAPH_OT_paste", "ACTION_OT_paste"):
            return last.as_pointer(), last.properties.items()
    return None


def _on_undo(*_arguments: Any) -> None:
    tcb_watch.after_undo()


def _on_load(*_arguments: Any) -> None:
    _unsettled.clear()
    tcb_watch.start()


_HANDLERS = Handlers(
    settle,
    _on_load,
    depsgraph_update_post=on_update,
    frame_change_pre=on_frame,
    undo_post=_on_undo,
    redo_post=_on_undo,
    load_post=_on_load,
)


def register() -> None:
    _HANDLERS.attach()
    _on_load()
    schedule(_on_load)  # Blender hides its data while it enables an extension


def unregister() -> None:
    _HANDLERS.detach()
    tcb_watch.stop()
