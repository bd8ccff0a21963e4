"""One run of Perform: its link, its preview and the keying of its takes."""

from __future__ import annotations

import time
from typing import Any

import bpy
import bpy.utils.previews
import numpy as np
from mathutils import Vector

from ...api.fingers import FingerWalkResult, key_take, read_biped, without_steps
from ...api.preview import STRIDES, Preview
from ...errors import FootfallError
from ...progress import finish
from ...touch.follower import Follower
from ...touch.keys import NAME as KEYS
from ...touch.keys import Keys
from ...touch.link import LOOPBACK, Link
from ...touch.qr import qr_pixels
from ...touch.recording import Recording
from ...touch.studio import Studio
from ...touch.take import Take
from ..settings import remember, settings_of, stored_keywords

QR_PX = 256
SILENCE_S = 3.0  # the page speaks once a second

# The last take of each armature, by `session_uid`, for Save Recording.
last_recordings: dict[int, Recording] = {}


def panel_options(armature: bpy.types.Object) -> dict[str, Any]:
    keywords = stored_keywords(armature)
    return without_steps(keywords) | {"first_frame": (keywords.get("frames") or [None])[0]}


def adopt(armature: bpy.types.Object, result: FingerWalkResult) -> None:
    """Show the take in the panel, and let all of it play."""
    scene = bpy.context.scene
    remember(settings_of(armature), result)
    scene.frame_end = max(scene.frame_end, result.frames[1])


def told(result: FingerWalkResult) -> str:
    return "Keyed {} steps on frames {} to {}.".format(len(result.gaits), *result.frames)


class Run:
    def __init__(self, armature: bpy.types.Object, host: str = LOOPBACK) -> None:
        self.uid, self.host = armature.session_uid, host
        self._ahead = -Vector(np.linalg.inv(read_biped(armature).from_world)[:3, 1])
        self.studio, self.preview, self.follower = Studio(), Preview(), Follower()
        self.keys, self.link = Keys(self.studio), Link(self.studio, host)
        self.keyed: list[FingerWalkResult] = []
        self.failure = ""  # why the last take was not keyed
        self.ended: str | None = None  # why, once it has
        self._unlearnt, self._polled_s = list(STRIDES), time.monotonic()
        self._followed: tuple[Take | None, int] = None, 0
        self.shift = Vector()  # how far the preview has carried the character
        self._icons = bpy.utils.previews.new()
        code = self._icons.new("code")
        code.image_size = QR_PX, QR_PX
        code.image_pixels_float = qr_pixels(self.link.url, QR_PX).ravel().tolist()
        self.code_icon: int = code.icon_id

    @property
    def armature(self) -> bpy.types.Object | None:
        found = (obj for obj in bpy.context.scene.objects if obj.session_uid == self.uid)
        return next(found, None)

    @property
    def status(self) -> str:
        take, quiet_s = self.studio.take, time.monotonic() - self.link.heard_s
        steps = len(take.steps) if take else 0
        if SILENCE_S < quiet_s < float("inf") and take and self.studio.name != KEYS:
            return f"The page has gone quiet. Its {steps} steps are kept: Enter keys them."
        if take and steps > 1:
            return f"{take.gait(steps - 1).replace('_', ' ').title()}, {steps} steps"
        ready = (
            "The page is ready." if quiet_s < SILENCE_S else "Open the page, or step on F and J."
        )
        return self.studio.news or ready

    def poll(self, now_s: float | None = None) -> None:
        """Never waits. A timer calls it many times a second."""
        armature, now_s = self.armature, time.monotonic() if now_s is None else now_s
        if self.ended is not None:
            return
        elapsed_s, self._polled_s = min(max(now_s - self._polled_s, 0), 0.25), now_s
        if armature is None:
            self.end("The character has gone, so Perform has stopped.")
        elif self.host != LOOPBACK and not bpy.app.online_access:
            self.end("Online access is off, so Perform has stopped.")
        else:
            self.link.poll()
            if armature.mode != "EDIT":  # a take waits until it is left
                self._key_finished(armature)
                self._follow(armature, elapsed_s)

    def end(self, reason: str = "", *, keep: bool = True) -> None:
        """Close the port, and with `keep` key the steps so far."""
        if self.ended is not None:
            return
        self.ended = reason
        self.link.close()
        bpy.utils.previews.remove(self._icons)
        self.studio.finish()
        if armature := self.armature:
            self.rest(armature)
            if keep:
                self._key_finished(armature)
        if self.studio.finished:
            last_recordings[self.uid] = self.studio.finished[-1].recording

    def rest(self, armature: bpy.types.Object) -> None:
        """Put the pose back as the animator left it."""
        if self.preview.posing:
            self.preview.restore(armature)
        self.follower, self.shift = Follower(), Vector()

    def _key_finished(self, armature: bpy.types.Object) -> None:
        while self.studio.finished:
            take, self.failure = self.studio.finished.popleft(), ""
            last_recordings[self.uid] = take.recording
            self.rest(armature)
            try:
                result = finish(key_take(armature, take, **panel_options(armature)))
            except FootfallError as error:
                self.failure = f"{error} Save Recording keeps the take."
                self.studio.news = f"Blender could not key the take. {self.failure}"
                continue
            adopt(armature, result)
            self.keyed.append(result)
            self.studio.news = told(result)

    def _follow(self, armature: bpy.types.Object, elapsed_s: float) -> None:
        take, cycles = self.studio.take, self.preview.cycles
        if self._unlearnt:  # one a poll, while the animator finds their phone
            try:
                finish(self.preview.learn(armature, self._unlearnt.pop(0)))
            except FootfallError as error:
                self._unlearnt, self.studio.trouble = [], f"There is no preview. {error}"
        if take is not self._followed[0]:
            self.rest(armature)
            self._followed = take, 0
        if take is None or not take.steps or not self.preview.ready:
            return
        if len(take.steps) != self._followed[1]:
            self._followed = take, len(take.steps)
            self.follower.step(take, cycles)
        if self.follower.advance(elapsed_s, cycles):
            in_place = settings_of(armature).in_place
            self.preview.pose(armature, self.follower, in_place=in_place)
            ahead = self._ahead * self.follower.distance_m
            self.shift = ahead * (not in_place)
