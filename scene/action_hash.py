"""A digest of all that an animator could edit in an action."""

from __future__ import annotations

import hashlib

import bpy

from .actions import Digests, fcurves, keys_digest


def keys_hash(action: bpy.types.Action, known: Digests) -> str:
    """Stored in .blend files: a change to what goes in needs new versions of the stamps."""
    markers = sorted((marker.frame, marker.name) for marker in action.pose_markers)
    manual_range = action.use_frame_range and (*action.frame_range, action.use_cyclic)
    digest = hashlib.sha256(repr((len(action.slots), markers, manual_range)).encode())
    for curve in sorted(fcurves(action), key=lambda curve: (curve.data_path, curve.array_index)):
        channel = curve.data_path, curve.array_index
        modifiers = map(_modifier_state, curve.modifiers)
        state = (*channel, curve.mute, curve.lock, curve.extrapolation, *modifiers)
        digest.update(repr(state).encode() + (known.get(channel) or keys_digest(curve)))
    return digest.hexdigest()


def _modifier_state(modifier: bpy.types.FModifier) -> list[object]:
    cycling = ("mode_before", "mode_after", "cycles_before", "cycles_after")
    settings = ("type", "mute", "use_restricted_range", "use_influence", *cycling)
    return [getattr(modifier, setting, None) for setting in settings]
