"""Show a character's steps as footprints, and read back those that the animator has pinned."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from ..errors import FootfallError
from ..motion.direction import Pin, Prints, Record
from ..rigs import rotations
from ..rigs.arrays import Floats, Ints
from .armature import MappedArmature, read_armature
from .footprints_format import (
    VERSION,
    Footprint,
    footprint_owner,
    is_at_home,
    is_footprint,
    read_footprint,
    stored_armature,
    write_footprint,
)
from .footprints_look import COLOURS, dress, footprint_mesh, remove_unused_meshes, sole_size
from .objects import transformed
from .ownership import gait_player
from .record import read_extent, read_record
from .units import frames_per_second
from .world import in_character_space

__all__ = ["footprint_owner", "is_footprint"]

COLLECTION_KEY = "footfall_footprints"  # a group: version, armature, shown
MOST_SHOWN = 200  # of each character, besides its pins: those nearest to the current frame
TRODDEN = 0.02  # hip heights: a step this near to a pin is the pin's own


class Step(NamedTuple):
    leg: str
    frame: float
    place_m: Floats
    turn: Floats


def footprints_shown(armature: bpy.types.Object) -> bool:
    collection = _collection(armature)
    return collection is not None and bool(collection[COLLECTION_KEY].get("shown"))


def any_footprints() -> bool:
    return any(COLLECTION_KEY in collection for collection in bpy.data.collections)


def pinned(armature: bpy.types.Object) -> list[bpy.types.Object]:
    return [footprint.obj for footprint in _footprints(armature) if footprint.pinned]


def pin_state(armature: bpy.types.Object) -> tuple[object, ...]:
    """Different once the animator has changed a pin, and the same after a refresh."""
    pins = sorted((f for f in _footprints(armature) if f.pinned), key=lambda f: f.obj.session_uid)
    return tuple((pin.leg, pin.wanted_frame, pin.matrix.freeze()) for pin in pins)


def read_pins(
    armature: bpy.types.Object, mapped: MappedArmature, first_frame: float, fps: float
) -> tuple[Pin, ...]:
    """In order of time, in character space and seconds from `first_frame`."""
    pins = []
    for obj in _objects(armature):
        footprint = read_footprint(obj)
        if footprint is None or footprint.leg not in mapped.rig.map.leg_roles:
            raise FootfallError(
                f"The footprint '{obj.name}' is damaged, or was made by a newer Footfall. "
                "Delete it, or update Footfall."
            )
        if footprint.pinned:
            name, matrix = f"The footprint '{obj.name}'", np.array(footprint.matrix)
            (place_m,) = in_character_space(name, matrix[None, :3, 3], mapped)
            w, _, _, z = rotations.from_matrix(mapped.from_world[:3, :3] @ matrix[:3, :3])
            heading_rad = float(np.angle(complex(w, z) ** 2))  # the turn about Z, without its tilt
            near_s, wanted = (footprint.trodden_frame - first_frame) / fps, footprint.wanted_frame
            touchdown_s = None if wanted is None else (wanted - first_frame) / fps
            pins.append(Pin(footprint.leg, place_m, heading_rad, near_s, touchdown_s))
    return tuple(sorted(pins, key=lambda pin: (pin.near_s, pin.leg)))


def show_footprints(armature: bpy.types.Object) -> tuple[int, int]:
    """Returns how many steps have a footprint, and how many there are."""
    mapped, player = read_armature(armature), gait_player(armature)
    if player is None:
        raise FootfallError(f"'{armature.name}' has no footsteps to show. Generate a gait first.")
    fps, extent = frames_per_second(bpy.context.scene), read_extent(player.action)
    record = extent and read_record(player.action, extent.frames[0], fps, armature=armature)
    if extent is None or record is None:
        raise FootfallError(
            f"'{player.action.name}' is a climb, or was made before Footfall kept its footsteps. "
            "Generate the gait again."
        )
    collection = _collection(armature) or _add_collection(armature)
    collection[COLLECTION_KEY]["shown"] = True
    first, last = extent.frames
    refresh_footprints(armature, mapped, record, first, fps, last)
    total = sum(len(_within(one, (last - first) / fps)) for one in record.prints.values())
    return len(_footprints(armature)), total


def hide_footprints(armature: bpy.types.Object) -> None:
    """Pins stay, and stay in sight, since they go on shaping the motion."""
    if collection := _collection(armature):
        collection[COLLECTION_KEY]["shown"] = False
    _remove([f.obj for f in _footprints(armature) if not f.pinned])
    if collection and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)


def pin_footprints(objects: Iterable[bpy.types.Object]) -> int:
    """Pin these footprints where they lie. Returns how many were not pinned before."""
    loose = [f for f in map(read_footprint, objects) if f and not f.pinned and f.obj.is_editable]
    for footprint in loose:
        footprint.hold()
        dress(footprint.obj, pinned=True)
    return len(loose)


def release_footprints(objects: Iterable[bpy.types.Object]) -> int:
    """Hand these footprints back to the gait. Returns how many were pinned."""
    pins = [f for f in map(read_footprint, objects) if f and f.pinned and f.obj.is_editable]
    for pin in pins:
        write_footprint(pin.obj, pin.armature, pin.leg, pin.matrix, pin.trodden_frame)
        dress(pin.obj, pinned=False)
    for armature in {pin.armature for pin in pins}:
        if footprints_shown(armature):
            follow_action(armature)
        else:
            hide_footprints(armature)
    return len(pins)


def follow_action(armature: bpy.types.Object, mapped: MappedArmature | None = None) -> None:
    """Refresh from the record on the character's gait. With none to read, only pins are left."""
    if not (footprints_shown(armature) or _objects(armature)):
        return
    player, fps = gait_player(armature), frames_per_second(bpy.context.scene)
    try:
        mapped = mapped or read_armature(armature)
        extent = player and read_extent(player.action)
        first, last = extent.frames if extent else (0, 0)
        record = read_record(player.action, first, fps, armature=armature) if player else None
    except FootfallError:
        return
    refresh_footprints(armature, mapped, record, first, fps, last)


def refresh_footprints(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    record: Record | None,
    first_frame: float,
    fps: float,
    last_frame: float,
) -> None:
    """Put the unpinned footprints on these steps, if they are shown, and tell each pin its frame.

    No pin is moved, nor anything that is being dragged.
    """
    footprints, dragging = _footprints(armature), is_dragging()
    collection = _collection(armature) if footprints_shown(armature) else None
    if not (footprints or collection):
        return
    # A proportional drag holds every object, selected or not.
    if dragging and bpy.context.scene.tool_settings.use_proportional_edit_objects:
        return
    fixed = [f for f in footprints if f.pinned or (dragging and f.obj.select_get())]
    steps = []
    for leg, prints in record.prints.items() if record else ():
        frames = first_frame + prints.touchdown_s * fps
        taken = _match([f for f in fixed if f.leg == leg], prints, frames, mapped)
        if collection and leg in mapped.rig.map.leg_roles:
            shown = np.setdiff1d(_within(prints, (last_frame - first_frame) / fps), taken)
            steps += [
                Step(leg, float(frames[at]), prints.place_m[at], prints.turn[at])
                for at in shown[_from_playhead(frames[shown]).argsort()[:MOST_SHOWN]]
            ]
    steps = sorted(steps, key=lambda step: _from_playhead(step.frame))[:MOST_SHOWN]
    loose = [footprint for footprint in footprints if footprint not in fixed]
    spare = _lay(armature, mapped, collection, steps, loose) if collection else loose
    if dragging:  # Blender may be holding any of them, to snap to
        for footprint in spare:
            footprint.obj.hide_viewport = True
    else:
        _remove([footprint.obj for footprint in spare])


def remove_orphans() -> None:
    """Clear away the footprints of deleted characters, which would keep those in the file."""
    for collection in [c for c in bpy.data.collections if COLLECTION_KEY in c and c.is_editable]:
        armature = _armature_of(collection)
        if _is_current(collection) and not (armature and armature.users_collection):
            own = (obj for obj in collection.objects if footprint_owner(obj) == armature)
            _remove(list(filter(is_footprint, own)))
            del collection[COLLECTION_KEY]
            if not (collection.objects or collection.children):
                bpy.data.collections.remove(collection)


def remove_all_footprints() -> None:
    """Pins too, and of every character: for an export of a whole scene that will not be saved."""
    _remove(list(filter(is_footprint, bpy.data.objects)))


def is_dragging() -> bool:
    windows = bpy.context.window_manager.windows
    return any(
        op.bl_idname.startswith("TRANSFORM_OT_") for w in windows for op in w.modal_operators
    )


def _match(
    fixed: list[Footprint], prints: Prints, frames: Floats, mapped: MappedArmature
) -> list[int]:
    """The steps that these footprints of one foot stand for."""
    taken = []
    for footprint in fixed:
        place_m = transformed(mapped.from_world, np.array(footprint.matrix.translation))
        miss_m = np.linalg.norm(prints.place_m[:, :2] - place_m[:2], axis=1)
        near = np.flatnonzero(miss_m < TRODDEN * mapped.rig.hip_height_m)
        if len(near):
            taken.append(int(near[np.abs(frames[near] - footprint.trodden_frame).argmin()]))
        if footprint.pinned and footprint.obj.is_editable:
            footprint.stay_in_world()
            dress(footprint.obj, pinned=True)
            if len(near):
                footprint.land_at(float(frames[taken[-1]]))
    return taken


def _within(prints: Prints, duration_s: float) -> Ints:
    return np.flatnonzero((prints.liftoff_s > 0) & (prints.touchdown_s <= duration_s))


def _from_playhead(frames: Floats | float) -> Floats:
    return np.abs(frames - np.float64(bpy.context.scene.frame_current))


def _lay(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    collection: bpy.types.Collection,
    steps: list[Step],
    loose: list[Footprint],
) -> list[Footprint]:
    """Give each step one of the loose footprints, or a new one. Returns those left over."""
    to_world = Matrix(np.linalg.inv(mapped.from_world).tolist())
    # On level ground G slides a footprint along it. Elsewhere it is free to snap to the surface.
    level = len({round(float(step.place_m[2]), 3) for step in steps}) == 1
    loose = [footprint for footprint in loose if footprint.obj.is_editable]
    spare = [footprint for footprint in loose if footprint.leg not in mapped.rig.map.leg_roles]
    for leg in mapped.rig.map.leg_roles:
        length_m, middle = sole_size(mapped.rig, leg)
        mesh = footprint_mesh(leg, middle, pinned=False)
        own = sorted((step for step in steps if step.leg == leg), key=lambda step: step.frame)
        pool = sorted((f for f in loose if f.leg == leg), key=lambda f: f.trodden_frame)
        chosen = _paired(own, pool)
        spare += [footprint for footprint in pool if footprint not in chosen]
        for step, footprint in zip(own, chosen, strict=True):
            turn = Quaternion(step.turn.tolist())
            matrix = to_world @ Matrix.LocRotScale(step.place_m.tolist(), turn, (length_m,) * 3)
            obj = footprint.obj if footprint else _add_object(armature, collection, leg, mesh)
            if obj.data != mesh or obj.hide_viewport:
                obj.data, obj.hide_viewport, obj.show_in_front = mesh, False, False
            if not (footprint and is_at_home(footprint, matrix, step.frame)):
                write_footprint(obj, armature, leg, matrix, step.frame)
            if obj.lock_location[2] != level:
                obj.lock_location[2] = level
    return spare


def _paired(steps: list[Step], pool: list[Footprint]) -> list[Footprint | None]:
    """A footprint for each step while they last: its own if that has not changed frame."""
    selected_last = sorted(pool, key=lambda footprint: footprint.obj.select_get())
    by_frame = {round(footprint.trodden_frame): footprint for footprint in selected_last}
    own = [by_frame.pop(round(step.frame), None) for step in steps]
    others = (footprint for footprint in pool if footprint not in own)
    return [footprint or next(others, None) for footprint in own]


def _add_object(
    armature: bpy.types.Object, collection: bpy.types.Collection, leg: str, mesh: bpy.types.Mesh
) -> bpy.types.Object:
    obj = bpy.data.objects.new(f"{armature.name} Footprint {leg}", mesh)
    obj.color = (*COLOURS[leg], 1.0)
    obj.hide_render, obj.visible_shadow = True, False
    # Its tilt is the ground's and its size the foot's, so from any view R turns it about Z alone.
    obj.lock_rotation, obj.lock_scale = (True, True, False), (True,) * 3
    collection.objects.link(obj)
    return obj


def _add_collection(armature: bpy.types.Object) -> bpy.types.Collection:
    collection = bpy.data.collections.new(f"{armature.name} Footprints")
    collection[COLLECTION_KEY] = {"version": VERSION, "armature": armature, "shown": False}
    collection.hide_render = True
    bpy.context.scene.collection.children.link(collection)
    return collection


def _collection(armature: bpy.types.Object) -> bpy.types.Collection | None:
    own = (c for c in bpy.data.collections if COLLECTION_KEY in c and _armature_of(c) == armature)
    return next(
        (collection for collection in own if collection.users and collection.is_editable), None
    )


def _armature_of(collection: bpy.types.Collection) -> bpy.types.Object | None:
    return stored_armature(collection[COLLECTION_KEY]) if _is_current(collection) else None


def _is_current(collection: bpy.types.Collection) -> bool:
    stored = collection[COLLECTION_KEY]
    return hasattr(stored, "get") and stored.get("version") == VERSION


def _objects(armature: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if footprint_owner(obj) == armature and obj.users]


def _footprints(armature: bpy.types.Object) -> list[Footprint]:
    return list(filter(None, map(read_footprint, _objects(armature))))


def _remove(objects: list[bpy.types.Object]) -> None:
    if objects := [obj for obj in objects if obj.is_editable]:
        bpy.data.batch_remove(objects)
        remove_unused_meshes()
