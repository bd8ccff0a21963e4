"""Live Update: generate again when something that a character's gait is made from changes.

A handler only marks that the file was edited, and a timer does the rest, with no undo step of its
own. Blender stores its step before the timer runs, so an undo can bring back new settings with
older keys. What each result was made from is therefore remembered by its stamp, and compared.
"""

from __future__ import annotations

import time
import traceback
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy

from ... import api
from ...api.gait import generate_gait_steps
from ...progress import Work
from ...scene.ownership import gait_player, is_edited, stamped_hash
from ..cast import characters
from ..handlers import Handlers, is_running, pending_edits, redraw, schedule
from ..settings import remember, settings_of, stored_keywords, switched_on
from ..stepless import stepless_action
from . import inputs

WAIT_S = 0.08  # from the last edit, so that a slider is not followed through every value
SLICE_S = 0.5  # of work, between two chances for Blender to draw and to take input
MOST_REMEMBERED = 256
# One character's new keys may move what another looks at, and two may look at each other.
MOST_TURNS = 2
# Modal operators that hold on to data, or have work of their own in hand.
BUSY = ("FOOTFALL_OT_", "RENDER_OT_opengl", "SCULPT_OT_", "GRAPH_OT_", "ACTION_OT_", "POSE_OT_")


class Status(NamedTuple):
    message: str
    icon: str
    progress: float | None = None


@dataclass
class Watched:
    made_from: dict[str, bytes] = field(default_factory=dict)  # by the hash of the keys
    failure: tuple[bytes, str] | None = None  # not tried again until the inputs change
    status: Status | None = None


class Job(NamedTuple):
    uid: int
    digest: bytes
    steps: Work[None]


@dataclass
class State:
    watched: dict[int, Watched] = field(default_factory=dict)  # by `session_uid`
    edited_at: float | None = None
    job: Job | None = None
    writing: bool = False
    turns: Counter[int] = field(default_factory=Counter)  # since the last edit


_state = State()


def status(armature: bpy.types.Object) -> Status | None:
    """Why the keys are behind the settings, for the panel."""
    watched = _state.watched.get(armature.session_uid)
    return watched.status if watched and armature.footfall.live else None


def mark(*_arguments: Any) -> None:
    if not _state.writing:
        _state.edited_at = time.monotonic()
        _state.turns.clear()
        schedule(tick, WAIT_S)


def accept(armature: bpy.types.Object) -> None:
    """Take the present keys for the result of the present settings."""
    watched = _watched(armature)
    watched.made_from[_keys_hash(armature)] = inputs.inputs_digest(armature, _keywords(armature))
    watched.failure = watched.status = None
    switched_on.discard(armature.session_uid)
    if len(watched.made_from) > MOST_REMEMBERED:
        del watched.made_from[next(iter(watched.made_from))]


def tick() -> float | None:
    """The timer: how long until it is wanted again, or None."""
    if _state.edited_at is None:
        return None
    if time.monotonic() - _state.edited_at < WAIT_S:
        return WAIT_S / 2
    return update(SLICE_S)


def update(seconds: float = float("inf")) -> float | None:
    """Bring the live characters up to date, or work at that for so long. Returns as `tick`."""
    if _is_busy():
        return WAIT_S
    live = [obj for obj in characters(bpy.context.scene) if obj.footfall.live and obj.is_editable]
    for uid in _state.watched.keys() - {armature.session_uid for armature in live}:
        _state.watched[uid].failure = None  # so that switching off and on tries again
    if _state.job and _state.job.uid not in [armature.session_uid for armature in live]:
        _drop_job()
    if live:
        bpy.context.evaluated_depsgraph_get()  # reports the edits that are still pending
    deadline, shown = time.monotonic() + seconds, list(map(status, live))
    live.sort(key=lambda obj: not (_state.job and _state.job.uid == obj.session_uid))
    _state.writing = True
    try:
        done, turns = True, -1
        while done and turns < (turns := _state.turns.total()):
            done = all(_serve(armature, deadline) for armature in live)
        if live:
            bpy.context.evaluated_depsgraph_get()  # and its own, while they do not count
    finally:
        _state.writing = False
    if _state.turns or shown != list(map(status, live)):
        redraw()
    if done:
        _state.edited_at = None
    return None if done else 0.0


def _is_busy() -> bool:
    if bpy.app.is_job_running("RENDER") or bpy.context.window_manager.is_interface_locked:
        return True
    # A dragged footprint may be replaced by the update. A curve's points are safe to hold.
    return is_running(BUSY if bpy.context.mode == "EDIT_CURVE" else (*BUSY, "TRANSFORM_OT_"))


def _serve(armature: bpy.types.Object, deadline: float) -> bool:
    """False if there is more to do."""
    watched, uid, digest = _watched(armature), armature.session_uid, b""
    try:
        keywords = _keywords(armature)
        digest = inputs.inputs_digest(armature, keywords)
        if not _is_due(armature, watched, keywords, digest):
            if _state.job and _state.job.uid == uid:
                _drop_job()
            return True
        if _state.job is None or _state.job[:2] != (uid, digest):
            _drop_job()
            _state.job = Job(uid, digest, _generate(armature, keywords))
        assert _state.job
        for fraction in _state.job.steps:
            if time.monotonic() > deadline:
                watched.status = Status("Updating", "SORTTIME", fraction)
                return False
    except Exception as error:  # a timer has no one else to tell
        if not isinstance(error, api.FootfallError):
            traceback.print_exc()
        watched.failure = digest, f"Not updated. {error}"
        watched.status = Status(watched.failure[1], "ERROR")
    else:
        _state.turns[uid] += 1
    _drop_job()
    return True


def _is_due(
    armature: bpy.types.Object, watched: Watched, keywords: dict[str, Any], digest: bytes
) -> bool:
    reason = _pause(armature, retake=keywords["only_frames"] is not None)
    watched.status = Status(f"Paused. {reason}", "PAUSE") if reason else None
    if reason:
        return False
    if watched.failure and watched.failure[0] == digest:
        watched.status = Status(watched.failure[1], "ERROR")
        return False
    watched.failure, keys, uid = None, _keys_hash(armature), armature.session_uid
    # Keys that it does not know came with the file or from a script, and stay until an edit.
    unknown = keys not in watched.made_from
    if _state.turns[uid] >= MOST_TURNS or (unknown and uid not in switched_on):
        watched.made_from[keys] = digest
    return watched.made_from.get(keys) != digest


def _pause(armature: bpy.types.Object, *, retake: bool) -> str | None:
    animation = armature.animation_data
    if armature.data.is_editmode:
        return "The armature is in Edit Mode."
    if animation and animation.use_tweak_mode:
        return "The NLA is in Tweak Mode."
    if is_edited(armature, retake=retake):
        button = "Regenerate Range" if retake else "Generate Gait"
        return f"Keys were performed or edited by hand. {button} keeps them, and starts an action."
    if animation and animation.action and gait_player(armature) is None:
        return "The action is your own. Generate Gait keeps it and goes on in a new one."
    if action := stepless_action(armature):
        return f"'{action.name}' has no footsteps to update. Generate Gait replaces it."
    return None


def _generate(armature: bpy.types.Object, keywords: dict[str, Any]) -> Work[None]:
    result = yield from generate_gait_steps(armature, **keywords)
    remember(settings_of(armature), result, natural=True)
    accept(armature)


def _keywords(armature: bpy.types.Object) -> dict[str, Any]:
    """The panel's, but for an action for every edit and some seconds of cleaning."""
    settings = settings_of(armature)
    only_frames = tuple(settings.only_frames) if settings.use_only_frames else None
    quick = {"new_action": False, "clean_error_m": None, "only_frames": only_frames}
    return stored_keywords(armature) | quick


def _keys_hash(armature: bpy.types.Object) -> str:
    player = gait_player(armature)
    return stamped_hash(player.action) if player else ""


def _watched(armature: bpy.types.Object) -> Watched:
    return _state.watched.setdefault(armature.session_uid, Watched())


def _drop_job(*_arguments: Any) -> None:
    job, _state.job = _state.job, None
    if job:
        job.steps.close()


def _on_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT" and not _state.writing:
        inputs.note_edits(depsgraph)
        mark()


def _on_frame(scene: bpy.types.Scene, *_arguments: Any) -> None:
    depsgraph = pending_edits(scene)
    if depsgraph and len(depsgraph.updates):
        _on_update(scene, depsgraph)


def _on_undo(*_arguments: Any) -> None:
    inputs.forget_shapes()
    switched_on.clear()
    mark()


def _on_load(*_arguments: Any) -> None:
    _forget()
    mark()


def _forget() -> None:
    global _state
    _drop_job()
    inputs.forget_shapes()
    switched_on.clear()
    _state = State()


_HANDLERS = Handlers(
    tick,
    depsgraph_update_post=_on_update,
    frame_change_pre=_on_frame,
    undo_pre=_drop_job,
    redo_pre=_drop_job,
    load_pre=_drop_job,
    undo_post=_on_undo,
    redo_post=_on_undo,
    load_post=_on_load,
)


def register() -> None:
    _HANDLERS.attach()
    mark()


def unregister() -> None:
    _HANDLERS.detach()
    _forget()
