"""Perform and Stop, with the timer that polls the run and the keys that stand in for fingers."""

from __future__ import annotations

import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from mathutils import Vector

from ...errors import FootfallError
from ...touch.link import LOOPBACK, network_addresses
from ..base import Outcome, refuse
from ..cast import active_character
from ..handlers import Handlers, redraw, schedule
from .recordings import BipedOperator
from .run import Run

POLL_S = 1 / 60
FEET_KEYS = {"F": "left", "J": "right"}


@dataclass
class State:
    run: Run | None = None  # the last, which may have ended
    shown: tuple[Any, ...] = ()
    keyed: int = 0  # takes that have their undo step
    shift: Vector = field(default_factory=Vector)  # how far the views have been carried
    addresses: list[tuple[str, str, str]] = field(default_factory=list)  # Blender keeps no copy


_state = State()


def last_run() -> Run | None:
    return _state.run


def running() -> Run | None:
    return _state.run if _state.run and _state.run.ended is None else None


def tick() -> float | None:
    """The timer: how long until it is wanted again, or None."""
    if (run := running()) and not bpy.app.is_job_running("RENDER"):
        try:
            run.poll()
        except Exception as error:  # a timer that dies would leave the port open
            traceback.print_exc()
            run.end(f"Perform has stopped: {error}", keep=False)
        _show(run)
    return POLL_S if running() else None


def stop(*, keep: bool = True) -> None:
    if run := running():
        run.end(keep=keep)
        _show(run)


def _show(run: Run) -> None:
    """Keep the views on the character, and the panel, playback and undo up to date."""
    windows = () if bpy.app.background else bpy.context.window_manager.windows
    views = (a.spaces[0].region_3d for w in windows for a in w.screen.areas if a.type == "VIEW_3D")
    if run.shift != _state.shift:
        for view in views:
            view.view_location += run.shift - _state.shift
        _state.shift = run.shift.copy()
    for window in windows[:1]:
        with bpy.context.temp_override(window=window), suppress(RuntimeError):
            if len(run.keyed) > _state.keyed:
                bpy.context.scene.frame_set(run.keyed[-1].frames[0])
                bpy.ops.ed.undo_push(message="Perform")
            if window.screen.is_animation_playing and run.preview.posing:
                bpy.ops.screen.animation_cancel(restore_frame=False)
    _state.keyed = len(run.keyed)
    if _state.shown != (shown := (run.status, run.studio.trouble, run.failure, run.ended)):
        _state.shown = shown
        redraw()


def _addresses(_owner: Any, _context: bpy.types.Context | None) -> list[tuple[str, str, str]]:
    return _state.addresses


def _find_addresses(_owner: Any = None, _context: bpy.types.Context | None = None) -> None:
    _state.addresses = [(ip, f"{ip} ({adapter})", "") for ip, adapter in network_addresses()]


class FOOTFALL_OT_perform(BipedOperator):
    """Walk this character with two fingers on a phone or tablet, or on the F and J keys"""

    bl_idname = "footfall.perform"
    bl_label = "Perform"

    network: BoolProperty(
        name="Local Network",
        description="Serve the page to other devices, and not to this computer alone",
        options={"SKIP_SAVE"},
    )
    address: StringProperty(
        name="Address",
        description="Which of this computer's local addresses; the likeliest if empty",
        options={"SKIP_SAVE"},
    )

    def execute(self, context: bpy.types.Context) -> Outcome:
        try:
            if running():
                raise FootfallError("Perform is running already. Stop it first.")
            _state.run = Run(active_character(context), self._host())
        except FootfallError as error:
            return refuse(self, error)
        _state.keyed, _state.shift = 0, Vector()
        schedule(tick)
        return {"FINISHED"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if (outcome := self.execute(context)) != {"FINISHED"}:
            return outcome
        self._run = running()
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        run, pressed = running(), event.value == "PRESS"
        if run is None or run is not self._run:
            return {"FINISHED", "PASS_THROUGH"}
        if event.type == "ESC" and pressed:
            stop()
            return {"FINISHED"}
        if context.mode not in ("OBJECT", "POSE") or _is_typing(context, event):
            return {"PASS_THROUGH"}
        if foot := FEET_KEYS.get(event.type):
            press = "firm" if event.shift else "light" if event.ctrl else "normal"
            if not pressed:
                run.keys.release(foot, time.monotonic())
            elif not event.is_repeat:
                run.keys.press(foot, time.monotonic(), press)
        elif pressed and run.studio.take and event.type in ("RET", "NUMPAD_ENTER"):
            run.studio.finish()
        elif pressed and run.studio.take and event.type == "BACK_SPACE":
            run.studio.discard()
        else:
            return {"PASS_THROUGH"}
        return {"RUNNING_MODAL"}

    def cancel(self, _context: bpy.types.Context) -> None:
        if running() is self._run:  # its window is closing
            stop(keep=False)

    def _host(self) -> str:
        if not self.network:
            return LOOPBACK
        if not bpy.app.online_access:
            raise FootfallError(
                "Local Network needs Allow Online Access, in Preferences > System > Network."
            )
        found = [ip for ip, _ in network_addresses()]
        if not found:
            raise FootfallError("This computer is on no local network. Join the phone's Wi-Fi.")
        if self.address and self.address not in found:
            raise FootfallError(
                f"{self.address} is not this computer's. Its local addresses: {', '.join(found)}."
            )
        return self.address or found[0]


def _is_typing(context: bpy.types.Context, event: bpy.types.Event) -> bool:
    editors = (area for area in context.screen.areas if area.type in ("TEXT_EDITOR", "CONSOLE"))
    return any(
        0 <= event.mouse_x - area.x < area.width and 0 <= event.mouse_y - area.y < area.height
        for area in editors
    )


class FOOTFALL_OT_stop_performing(bpy.types.Operator):
    """Close the link to the page, and key the steps so far"""

    bl_idname = "footfall.stop_performing"
    bl_label = "Stop"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set("Perform is not running")
        return running() is not None

    def execute(self, _context: bpy.types.Context) -> Outcome:
        stop()
        return {"FINISHED"}


class FootfallLink(bpy.types.PropertyGroup):
    """On the window manager, so that no file can ask for the network."""

    network: BoolProperty(
        name="Local Network",
        description="Serve the page to a phone or tablet on this network, unencrypted",
        update=_find_addresses,
        options={"SKIP_SAVE"},
    )
    address: EnumProperty(
        name="Address", description="The network that the phone is on", items=_addresses
    )


def _forget(*_arguments: Any) -> None:
    stop(keep=False)
    _state.run = None


def _unask(*_arguments: Any) -> None:
    bpy.context.window_manager.footfall_link.network = False


def _rest(*_arguments: Any) -> None:
    if (run := running()) and (armature := run.armature) and run.preview.posing:
        run.preview.restore(armature)


_HANDLERS = Handlers(tick, load_pre=_forget, load_post=_unask, save_pre=_rest)
CLASSES = (FootfallLink, FOOTFALL_OT_perform, FOOTFALL_OT_stop_performing)


def register() -> None:
    bpy.types.WindowManager.footfall_link = bpy.props.PointerProperty(type=FootfallLink)
    _HANDLERS.attach()


def unregister() -> None:
    stop()
    _state.run = None
    _HANDLERS.detach()
    del bpy.types.WindowManager.footfall_link
