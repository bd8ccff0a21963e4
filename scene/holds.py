"""Read a collection of holds, and the wall that they are on, in character space."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import bpy
import numpy as np

from ..errors import FootfallError, Notice, brief, listed
from ..physics.climbing.wall import MOST_HOLDS, OVERHANGS_DEG, Hold, Wall
from ..rigs.arrays import Floats
from .armature import MappedArmature
from .footprints_format import is_footprint
from .loose_parts import Surface
from .survey import skin_parts
from .thing_places import lineage
from .thing_shapes import SURFACES, shown_objects
from .wall_meshes import Found, meshes_on
from .wall_plane import OFF_M, PROUD_M, STANDOFF_M, Plane, find_plane
from .wall_sorting import BOARD_M, Carver, Lump, sort_out

LEAST_WALL_M = 0.5  # a smaller mesh outside the collection may well be a hold of another route
MOST_NAMED = 5
_WAY_OUT = "Choose a collection with a mesh object for each hold, or use Add Wall."


def read_wall(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    holds: object,
    *,
    first_frame: int | None = None,
) -> tuple[Wall, tuple[Notice, ...]]:
    """As it is on `first_frame`, or else now. The holds are in the order of their names.

    Hidden holds are left out, unless all are hidden, as stand-ins for a detailed rock would be.
    """
    name, members = _members(holds)
    bpy.context.view_layer.update()
    solid, shown = _solids(armature), shown_objects()
    own = [obj for obj in solid if obj in members]
    chosen = [obj for obj in own if obj in shown] or own
    others = [obj for obj in solid if obj in shown and obj not in members and not _is_skin(obj)]
    hidden = not shown.issuperset(chosen)
    with meshes_on(first_frame, chosen + others, mapped.from_world, hidden=hidden) as meshes:
        found = meshes.whole(chosen)
        read, surfaces = _holds(name, {obj: found[obj] for obj in chosen if obj in found})
        corners = [hold.corners_m for hold in read]
        all_m = np.concatenate(corners)
        box_m = np.array([all_m.min(axis=0) - STANDOFF_M, all_m.max(axis=0) + STANDOFF_M])
        surfaces += meshes.near(others, box_m, LEAST_WALL_M)
    plane = find_plane(corners, list(_within(surfaces, box_m)))
    _require_climbable(name, plane)
    middle_m = all_m.mean(axis=0)
    point_m = middle_m - (middle_m @ plane.out - plane.offset_m) * plane.out
    return Wall(read, point_m, plane.out), _misplaced(read, plane)


def _members(holds: object) -> tuple[str, set[bpy.types.Object]]:
    if not isinstance(holds, bpy.types.Collection):
        raise FootfallError(f"holds must be a collection, not {brief(holds)}. {_WAY_OUT}")
    try:
        name, members = holds.name, set(holds.original.all_objects)
    except ReferenceError:
        raise FootfallError(f"The collection of holds has been deleted. {_WAY_OUT}") from None
    if members and members.isdisjoint(bpy.context.scene.objects):
        raise FootfallError(
            f"The collection '{name}' is not in this scene. Link it to the scene, or, if it is "
            "instanced here, choose a collection that has the instance in it."
        )
    return name, members


def _solids(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """All that may have faces, but for the character, what it wears, footprints and cutters."""
    own = {armature, *skin_parts(armature)}
    return [
        obj
        for obj in sorted(bpy.context.scene.objects, key=lambda obj: obj.name)
        if (obj.type in SURFACES or obj.is_instancer)
        and own.isdisjoint(lineage(obj))
        and not (is_footprint(obj) or _is_cutter(obj))
    ]


def _is_cutter(obj: bpy.types.Object) -> bool:
    return bool(obj.hide_render and obj.display_type in ("WIRE", "BOUNDS"))


def _is_skin(obj: bpy.types.Object) -> bool:
    return any(modifier.type == "ARMATURE" for modifier in obj.modifiers)


def _holds(
    name: str, found: dict[bpy.types.Object, list[Found]]
) -> tuple[tuple[Hold, ...], list[Surface]]:
    """The holds, and what is too big to be one."""
    lumps, surfaces, too_big = list[tuple[str, Lump]](), list[Surface](), []
    for obj, meshes in found.items():
        small, big = sort_out(meshes)
        for number, lump in enumerate(small, 1):
            lumps.append((obj.name if len(small) == 1 else f"{obj.name} #{number}", lump))
        surfaces += (lump.placed for lump in big)
        too_big += [obj.name] * bool(big)
        if len(lumps) > MOST_HOLDS:
            raise FootfallError(
                f"The collection '{name}' is over the limit of {MOST_HOLDS} holds. "
                "Put those of one route in a collection of their own."
            )
    if not lumps:
        cause = f" Anything over {BOARD_M[0]:g} m across is taken for wall: {_named(too_big)}."
        raise FootfallError(
            f"The collection '{name}' has no holds.{cause if too_big else ''} {_WAY_OUT}"
        )
    carver = Carver()
    holds = tuple(Hold(label, carver.pieces_m(lump)) for label, lump in lumps)
    if flat := [hold.name for hold in holds if not hold.pieces_m]:
        raise FootfallError(
            f"A hold is flat or tiny, and has no volume to grip: {_named(flat)}. "
            f"Give it some thickness, or take it out of '{name}'."
        )
    return holds, surfaces


def _within(surfaces: Iterable[Surface], box_m: Floats) -> Iterator[Surface]:
    for surface in surfaces:
        points_m, triangles = surface
        is_out = np.c_[points_m < box_m[0], points_m > box_m[1]][triangles].all(axis=1).any(axis=1)
        if not is_out.all() and np.isfinite(points_m).all():
            yield surface.only(triangles[~is_out])


def _require_climbable(name: str, plane: Plane) -> None:
    if not plane.is_climbable:
        lean, (least, most) = plane.overhang_deg, OVERHANGS_DEG
        raise FootfallError(
            f"The wall of '{name}' {'overhangs' if lean > 0 else 'leans back'} by "
            f"{abs(lean):.0f} degrees. Stand it more upright: it may lean back by {-least:g} "
            f"degrees, or overhang by {most:g}."
        )


def _misplaced(holds: Sequence[Hold], plane: Plane) -> tuple[Notice, ...]:
    backs_m, fronts_m = plane.spans_m([hold.corners_m for hold in holds])
    faults = (
        ("buried_holds", fronts_m < PROUD_M, "Buried in the wall or behind it"),
        ("floating_holds", backs_m > OFF_M, f"More than {100 * OFF_M:.0f} cm off the wall"),
    )
    way_out = "Only one flat wall is climbed, so put every hold on its face."
    return tuple(
        Notice(code, None, f"{fault}: {_named(names)}. {way_out}")
        for code, chosen, fault in faults
        if (names := [hold.name for hold in compress(holds, chosen)])
    )


def _named(names: Sequence[str]) -> str:
    return listed((f"'{name}'" for name in names), MOST_NAMED)
