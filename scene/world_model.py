"""Read the scene as the things that a character's tasks are planned among."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import product

import bpy
import numpy as np

from ..errors import FootfallError
from ..progress import Work, stage
from ..rigs.arrays import Floats, unit
from ..rigs.rotations import Z, about, rotate
from ..tasks.world import Part, Thing, World
from .armature import MappedArmature
from .footprints_format import is_footprint
from .ground import ground_rays
from .side_actions import side_owner
from .survey import skin_parts
from .thing_floor import find_floor
from .thing_groups import find_wholes, is_simulated
from .thing_places import Places, lineage
from .thing_shapes import Shape, joined, read_shapes, shown_objects
from .thing_tracks import Body, Followed, follow

MOST_OBJECTS = 20_000
FLESH = 0.07  # of its size, round the joints of an armature that has no skin
_NO_TRIANGLES = np.empty((0, 3), int)
_BOX_FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)


def read_world(
    armature: bpy.types.Object,
    mapped: MappedArmature,
    *,
    ground: object,
    first_frame: int,
    fps: float,
    named: Collection[str] = (),
) -> Work[World]:
    """Every object as it is on `first_frame`, without the keys of this armature's own tasks.

    `named` are the objects that the script speaks of. Each is then a solid thing if it can be:
    a mesh is not taken for a part of its parent, and a parent takes in its children's meshes.
    """
    scene = bpy.context.scene
    if len(scene.objects) > MOST_OBJECTS:
        raise FootfallError(
            f"The scene has {len(scene.objects):,} objects, over the limit of {MOST_OBJECTS:,} for "
            "tasks. Run them in a scene with just the character and its surroundings."
        )
    bpy.context.view_layer.update()
    rays = ground_rays(ground, armature, mapped, frame=first_frame)
    places = Places(armature, mapped)
    objects = _surroundings(places)
    moving = [obj for obj in objects if obj.type == "ARMATURE" or places.mover(obj)]
    followed = yield from stage(follow(moving, mapped.from_world, first_frame, fps), 0, 0.8)
    yield 0.8
    reader = _Reader(places, objects, followed, first_frame)
    chosen = ground.all_objects if isinstance(ground, bpy.types.Collection) else [ground]
    grounds = {obj for obj in chosen if obj in reader.shapes}
    if ground is None:
        still = {o: s for o, s in reader.shapes.items() if o not in followed and not places.hand(o)}
        floor, is_level = find_floor(still, mapped.rig.hip_height_m)
        grounds = {floor} if floor else set()
        rays = None if is_level else ground_rays(floor, armature, mapped, frame=first_frame)
    return World(reader.things(grounds, named), rays)


def _surroundings(places: Places) -> list[bpy.types.Object]:
    """All but the character, what it wears and its footprints."""
    armature = places.armature
    # A robot is made of meshes on its bones, and may hold one as well.
    skin = {o for o in skin_parts(armature) if not (o.rigid_body or side_owner(o) == armature)}

    def is_own(obj: bpy.types.Object) -> bool:
        if obj in skin or is_footprint(obj):
            return True
        above = set(lineage(obj))
        is_worn = armature in above or not skin.isdisjoint(above)
        return is_worn and obj.type != "CAMERA" and not places.hand(obj)

    return [obj for obj in sorted(bpy.context.scene.objects, key=_name) if not is_own(obj)]


class _Reader:
    def __init__(
        self,
        places: Places,
        objects: list[bpy.types.Object],
        followed: dict[bpy.types.Object, Followed],
        frame: int,
    ) -> None:
        self.places, self.objects, self.followed = places, objects, followed
        self.matrices = {
            obj: followed[obj].matrix if obj in followed else places.matrix(obj) for obj in objects
        }
        self.shown = shown_objects()
        solid = [obj for obj in objects if obj in self.shown and self._is_solid(obj)]
        self.shapes = {o: s.placed(self.matrices[o]) for o, s in read_shapes(solid, frame).items()}
        self.children: dict[bpy.types.Object | None, list[bpy.types.Object]] = {}
        for obj in objects:
            self.children.setdefault(obj.parent, []).append(obj)
            points = self.shapes[obj].points if obj in self.shapes else 0
            if not (np.isfinite(self.matrices[obj]).all() and np.isfinite(points).all()):
                raise FootfallError(
                    f"'{obj.name}' has a position that is not a number. "
                    "Correct its vertices or its transform."
                )
        self.skins = {
            actor: {
                part: self.shapes.pop(part) for part in skin_parts(actor) if part in self.shapes
            }
            for actor in objects
            if actor.type == "ARMATURE"
        }

    def _is_solid(self, obj: bpy.types.Object) -> bool:
        is_cutter = obj.hide_render and obj.display_type in ("WIRE", "BOUNDS")
        # One that a constraint ties to the character is wherever its last action took it.
        ties = (tie for each in lineage(obj) for tie in each.constraints if tie.enabled)
        is_tied = any(getattr(tie, "target", None) == self.places.armature for tie in ties)
        return not (is_cutter or is_tied)

    def things(self, grounds: set[bpy.types.Object], named: Collection[str]) -> dict[str, Thing]:
        bounds = {
            obj: np.array([shape.points.min(axis=0), shape.points.max(axis=0)])
            for obj, shape in self.shapes.items()
            if obj not in grounds
        }
        places, followed = self.places, self.followed
        apart = {obj for obj in followed if places.own_mover(obj)}
        parents = [obj for obj in self.objects if obj.type != "ARMATURE" and obj not in grounds]
        wholes = find_wholes(parents, bounds, named, apart)
        things = {obj: self._thing(obj, wholes.get(obj, [])) for obj in self.objects}
        for obj in grounds:
            cause = f"'{obj.name}' is the ground. Name something that stands on it."
            things[obj] = replace(things[obj], is_ground=True, immovable=cause)
        for whole, pieces in wholes.items():
            for piece in pieces:
                things[piece] = _part_of(things[piece], whole)
        for actor, skins in self.skins.items():
            things[actor] = self._actor(things[actor], actor, skins.values())
            for skin in skins:
                things[skin] = _part_of(replace(things[actor], name=skin.name), actor)
        return {thing.name: thing for thing in things.values()}

    def _thing(self, obj: bpy.types.Object, pieces: list[bpy.types.Object]) -> Thing:
        matrix, members = self.matrices[obj], [o for o in (obj, *pieces) if o in self.shapes]
        shapes = [self.shapes[member] for member in members]
        shape = joined(shapes) if shapes else Shape(matrix[None, :3, 3], _NO_TRIANGLES, {})
        parts = {piece.name: Part(*self.shapes[piece][:2]) for piece in pieces}
        for child in (c for member in (obj, *pieces) for c in self.children.get(member, ())):
            if child.type == "EMPTY" and not child.is_instancer:
                at = self.matrices[child]
                parts[child.name] = Part(at[None, :3, 3], _NO_TRIANGLES, unit(at[:3, 2]))
        # Only one object in a file can be called "seat", and the next is "seat.001".
        plain = {re.sub(r"\.\d{3,}$", "", name): part for name, part in parts.items()}
        masses = [member.rigid_body.mass for member in members if _has_mass(member)]
        immovable = self.places.hindrance(obj)
        if not (immovable or shapes):
            immovable = f"'{obj.name}' is hidden or has no faces. Show it, or name a mesh."
        elif not immovable and abs(np.linalg.det(unit(matrix[:3, :3].T))) < 1e-6:
            immovable = f"'{obj.name}' is scaled to nothing on one axis. Apply its scale."
        thing = Thing(
            obj.name,
            shape.points,
            shape.triangles,
            mass_kg=sum(masses) if masses else None,
            parts=plain | parts | shape.parts,
            facing_rad=_facing_rad(matrix),
            up=unit(matrix[:3, 2]),
            children=tuple(child.name for child in self.children.get(obj, ())),
            held_in=self.places.hand(obj) if shapes else None,
            immovable=immovable,
        )
        if obj in self.followed:
            return replace(thing, track=self.followed[obj].track(thing.centre_m))
        return thing

    def _actor(self, bare: Thing, obj: bpy.types.Object, skins: Collection[Shape]) -> Thing:
        body = self.followed[obj].body
        assert body is not None
        facing_rad = bare.facing_rad if body.facing_rad is None else body.facing_rad
        corners = _hull(body, (skin.points for skin in skins), facing_rad)
        faces = np.array(_BOX_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        return Thing(
            obj.name,
            corners,
            faces if skins or obj in self.shown else _NO_TRIANGLES,
            parts={"head": Part(body.head_m[None], _NO_TRIANGLES)},
            facing_rad=facing_rad,
            track=self.followed[obj].track((corners.min(axis=0) + corners.max(axis=0)) / 2),
            immovable=f"'{obj.name}' is another character. Give it tasks of its own.",
            is_actor=True,
        )


def _hull(body: Body, skins: Iterable[Floats], facing_rad: float) -> Floats:
    """The corners (8, 3) of a box that faces as it does."""
    turn, skin = about(Z, facing_rad), np.concatenate([np.empty((0, 3)), *skins])
    points = rotate(about(Z, -facing_rad), skin if len(skin) else body.joints_m)
    flesh = 0 if len(skin) else FLESH * np.ptp(points, axis=0).max()
    ends = np.array([points.min(axis=0) - flesh, points.max(axis=0) + flesh])
    return rotate(turn, np.array(list(product(*ends.T))))


def _part_of(thing: Thing, whole: bpy.types.Object) -> Thing:
    """It keeps its name and extent, and its faces are the whole's."""
    cause = f"'{thing.name}' is a part of '{whole.name}'. Name that instead."
    return replace(thing, triangles=_NO_TRIANGLES, immovable=cause, held_in=None)


def _has_mass(obj: bpy.types.Object) -> bool:
    """Blender hides a passive body's mass, so its default says nothing."""
    return is_simulated(obj) or bool(obj.rigid_body and obj.rigid_body.mass != 1)


def _facing_rad(matrix: Floats) -> float:
    left, back, _ = unit(matrix[:3, :3].T)
    if abs(back[2]) > 0.9:  # as in models from programs whose Y is up
        return float(np.arctan2(left[1], left[0]))
    return float(np.arctan2(-back[0], back[1]))


def _name(obj: bpy.types.Object) -> tuple[str, bool]:
    """A local object comes after a linked one of the same name, and so takes the name."""
    return obj.name, obj.library is None
