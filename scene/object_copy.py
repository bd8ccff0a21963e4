"""A temporary copy of an object that moves as the original would, given the same keys."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import bpy


@contextmanager
def copied(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """A copy with its own helpers: objects that follow it and steer it, such as a spline's hooks.

    Shared ones would go on following the original, and hide what the new keys do.
    """
    copies = {}
    try:
        for one in {obj} | helpers_of(obj):
            copies[one] = one.copy()
        if len(copies) > 1:  # Blender itself turns a copy's pointers to its original
            for copy in copies.values():
                redirect(copy, copies)
        yield copies[obj]
    finally:
        bpy.data.batch_remove(list(copies.values()))


def helpers_of(obj: bpy.types.Object) -> set[bpy.types.Object]:
    users = bpy.data.user_map(key_types={"OBJECT"}, value_types={"OBJECT"})
    return {f for f in _followers(obj, users) if obj in _followers(f, users)}


def _followers(
    obj: bpy.types.Object, users: Mapping[bpy.types.ID, set[bpy.types.ID]]
) -> set[bpy.types.ID]:
    found: set[bpy.types.ID] = set()
    newest = {obj}
    while newest := {user for one in newest for user in users.get(one, ())} - found:
        found |= newest
    return found


def redirect(obj: bpy.types.Object, copies: Mapping[bpy.types.Object, bpy.types.Object]) -> None:
    """A new parent or hook resets its inverse matrix, so each is put back."""
    if obj.parent in copies:
        inverse = obj.matrix_parent_inverse.copy()
        obj.parent, obj.matrix_parent_inverse = copies[obj.parent], inverse
    bones = obj.pose.bones if obj.pose else ()
    constraints = [constraint for owner in (obj, *bones) for constraint in owner.constraints]
    targets = [target for one in constraints for target in getattr(one, "targets", ())]
    for curve in obj.animation_data.drivers if obj.animation_data else ():
        targets += [target for variable in curve.driver.variables for target in variable.targets]
    hooks = [(m, m.matrix_inverse.copy()) for m in obj.modifiers if m.type == "HOOK"]
    for user in (*constraints, *targets, *obj.modifiers):
        for name in ("target", "pole_target", "space_object", "object", "id"):
            if (original := getattr(user, name, None)) in copies:
                setattr(user, name, copies[original])
    for hook, inverse in hooks:
        hook.matrix_inverse = inverse
