"""Timeline markers for the steps of a character's plan.

A marker cannot say whose it is, so the scene's `footfall_markers` lists them: version; and plans,
each with its owner, the armature, and the frames and names of its markers.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy

MARKERS_KEY, VERSION = "footfall_markers", 1


def mark_plan(
    scene: bpy.types.Scene, armature: bpy.types.Object, steps: Sequence[tuple[int, str]]
) -> None:
    """Replace the armature's markers. One that was moved, renamed or given a camera is kept."""
    stored: Any = scene.get(MARKERS_KEY)
    if not scene.is_editable or (hasattr(stored, "get") and stored.get("version") != VERSION):
        return
    plans = [plan.to_dict() for plan in stored["plans"]] if hasattr(stored, "get") else []
    markers = scene.timeline_markers
    free: dict[tuple[int, str], list[bpy.types.TimelineMarker]] = {}
    for marker in markers:
        if marker.camera is None:
            free.setdefault((marker.frame, marker.name), []).append(marker)
    for plan in plans:
        for mark in plan["markers"] if plan.get("owner") == armature else ():
            if alike := free.get((mark["frame"], mark["name"])):
                markers.remove(alike.pop())
    plans = [plan for plan in plans if plan.get("owner") not in (armature, None)]
    marks = []
    for frame, name in steps:
        marker = markers.new(name, frame=int(frame))
        marker.select = False
        marks.append({"frame": marker.frame, "name": marker.name})  # Blender may shorten it
    if marks:
        plans.append({"owner": armature, "markers": marks})
    if plans:
        scene[MARKERS_KEY] = {"version": VERSION, "plans": plans}
    else:
        scene.pop(MARKERS_KEY, None)
