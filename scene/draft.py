"""Work on a copy of an action, which is either assigned whole or leaves no trace."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..errors import FootfallError
from .actions import fcurves
from .nla import assign, require_assignable
from .ownership import STAMP_KEY

SUFFIX = " Clean"


def require_action(owner: object) -> bpy.types.AnimData:
    """The animation of an object, or of other data, whose active action may be replaced."""
    if not isinstance(owner, bpy.types.ID):
        raise FootfallError(f"Footfall needs an animated object, not {owner!r}.")
    try:
        name, animation = owner.name, getattr(owner, "animation_data", None)
    except ReferenceError:
        raise FootfallError("That object has been deleted. Select an animated one.") from None
    if animation is None or animation.action is None:
        layered = animation and any(track.strips for track in animation.nla_tracks)
        way_out = (
            "Assign one of its NLA actions in the Action Editor" if layered else "Key it first"
        )
        raise FootfallError(f"'{name}' has no active action. {way_out}.")
    require_assignable(owner)
    slot = animation.action_slot
    if slot is None or not any(fcurves(animation.action, slot)):
        raise FootfallError(
            f"'{animation.action.name}' has no curves for '{name}'. "
            "Choose its slot in the Action Editor."
        )
    return animation


@contextmanager
def scratch(action: bpy.types.Action) -> Iterator[bpy.types.Action]:
    """A new action, which is removed afterwards unless something has begun to use it."""
    action.use_fake_user = False
    try:
        yield action
    finally:
        if not action.users:
            bpy.data.actions.remove(action)


def hand_over(draft: bpy.types.Action, name: str, suffix: str) -> None:
    """Name the draft after its original. It is the animator's now, and no gait may overwrite it."""
    draft.name = re.sub(rf"{suffix}(\.\d+)?$", "", name) + suffix
    draft.pop(STAMP_KEY, None)


def adopt(owner: bpy.types.ID, draft: bpy.types.Action) -> None:
    """Play this copy of the owner's action, and keep the original in the file."""
    animation = require_action(owner)
    hand_over(draft, animation.action.name, SUFFIX)
    assign(animation, draft, draft.slots[animation.action_slot.identifier])
    draft.update_tag()
