"""The handlers and timers of one feature, attached and removed together."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent

Timer = Callable[[], float | None]


class Handlers:
    """Functions by the name of their list in `bpy.app.handlers`. They outlive a file load."""

    def __init__(self, *timers: Timer, **handlers: Callable[..., None]) -> None:
        self._timers = timers
        self._handlers = {event: persistent(handler) for event, handler in handlers.items()}

    def attach(self) -> None:
        for event, handler in self._handlers.items():
            getattr(bpy.app.handlers, event).append(handler)

    def detach(self) -> None:
        for event, handler in self._handlers.items():
            getattr(bpy.app.handlers, event).remove(handler)
        for timer in filter(bpy.app.timers.is_registered, self._timers):
            bpy.app.timers.unregister(timer)


def schedule(timer: Timer, wait_s: float = 0.0) -> None:
    """Start a timer, unless it is running."""
    if not bpy.app.timers.is_registered(timer):
        # One that a file load dropped would keep bpy 4.5 from exiting.
        bpy.app.timers.register(timer, first_interval=wait_s, persistent=True)


def pending_edits(scene: bpy.types.Scene) -> Any:
    """For `frame_change_pre`: the depsgraph, or None during a render.

    A change of frame swallows the report of an edit just before it, as during playback.
    Afterwards all that is animated counts as changed, but until then only what was edited does.
    """
    if bpy.app.is_job_running("RENDER") or scene != bpy.context.scene:
        return None
    return bpy.context.view_layer.depsgraph


def is_running(prefixes: tuple[str, ...]) -> bool:
    """Whether a modal operator is under way whose name starts with one of these."""
    windows = bpy.context.window_manager.windows
    return any(op.bl_idname.startswith(prefixes) for w in windows for op in w.modal_operators)


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
