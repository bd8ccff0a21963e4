"""Tell the TCB watch when an action changes.

The handler does the work itself, where a timer would let the viewport draw stale handles once for
each move of the mouse. It adds no undo step, and waits for the end of a render.
"""

from __future__ import annotations

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...scene import tcb_watch

WAIT_S = 0.1
# Blender's modal operators that move keys or handles.
DRAGS = ("TRANSFORM_OT_", "GRAPH_OT_", "ACTION_OT_", "POSE_OT_")

_unsettled: set[int] = set()  # actions, by `session_uid`
_followed_paste: tuple[Any, ...] | None = None


@persistent
def on_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT" and depsgraph.id_type_updated("ACTION"):
        changed = (update.id.original for update in depsgraph.updates)
        _follow([data for data in changed if data.id_type == "ACTION" and data.library is None])


@persistent
def on_frame(scene: bpy.types.Scene, *_arguments: Any) -> None:
    """A change of frame swallows the report of an edit just before it, as during playback.
    Afterwards every action counts as changed, but until then only the edited ones do."""
    if bpy.app.is_job_running("RENDER") or scene != bpy.context.scene:
        return
    if depsgraph := bpy.context.view_layer.depsgraph:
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
    if _unsettled and not bpy.app.timers.is_registered(settle):
        bpy.app.timers.register(settle, first_interval=WAIT_S, persistent=True)


def settle() -> float | None:
    """Finish what a drag or a render held up, once it is over."""
    if _dragging() or bpy.app.is_job_running("RENDER"):
        return WAIT_S
    waiting = [action for action in bpy.data.actions if action.session_uid in _unsettled]
    _unsettled.clear()
    _follow(waiting)
    for window in bpy.context.window_manager.windows if waiting else ():
        for area in window.screen.areas:
            area.tag_redraw()
    return None


def _dragging() -> bool:
    windows = bpy.context.window_manager.windows
    return any(op.bl_idname.startswith(DRAGS) for w in windows for op in w.modal_operators)


def _last_paste() -> tuple[Any, ...] | None:
    """If the last operator was a paste, what tells it from another one and from its own redo."""
    for last in bpy.context.window_manager.operators[-1:]:
        if last.bl_idname in ("GRAPH_OT_paste", "ACTION_OT_paste"):
            return last.as_pointer(), last.properties.items()
    return None


@persistent
def _on_undo(*_arguments: Any) -> None:
    tcb_watch.after_undo()


@persistent
def _on_load(*_arguments: Any) -> None:
    _unsettled.clear()
    tcb_watch.start()


HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, on_update),
    (bpy.app.handlers.frame_change_pre, on_frame),
    (bpy.app.handlers.undo_post, _on_undo),
    (bpy.app.handlers.redo_post, _on_undo),
    (bpy.app.handlers.load_post, _on_load),
)


def register() -> None:
    for handlers, handler in HANDLERS:
        handlers.append(handler)
    _on_load()
    # Blender hides its data while it enables an extension. A timer that a file load dropped
    # would keep bpy 4.5 from exiting.
    bpy.app.timers.register(_on_load, persistent=True)


def unregister() -> None:
    for handlers, handler in HANDLERS:
        handlers.remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (settle, _on_load)):
        bpy.app.timers.unregister(timer)
    tcb_watch.stop()
