"""Open a shot's scene, and put its characters there."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ... import api
from ...errors import FootfallError, did_you_mean
from ...scene import files, stage
from ...scene.family import family_of, move_family, to_life_size
from ...scene.frames import require_range
from ...scene.units import metres_per_unit
from ...scene.wall_building import WIDTH_M
from ..jobs.child import pulse
from ..source import load_character
from .paths import folded
from .props import add_prop
from .shot import Character, Shot

GAP = 0.25  # between characters that were given no place, in heights of the taller


class Parcel(NamedTuple):
    """A character from a file, in a .blend of its own."""

    path: Path
    names: list[str]  # of its objects, the armature first
    unit_m: float


@contextmanager
def about(character: Character, key: str = "") -> Iterator[None]:
    try:
        yield
    except FootfallError as error:
        raise FootfallError(": ".join(filter(None, (character.label, key, str(error))))) from None


def cast(shot: Shot) -> list[bpy.types.Object]:
    """The armature of each character, in order."""
    with tempfile.TemporaryDirectory() as folder:
        parcels: dict[tuple[Any, ...], Parcel] = {}
        for character in (c for c in shot.characters if "file" in c.source):
            if (origin := _origin(character)) not in parcels:
                with about(character, "file"):
                    parcels[origin] = _wrap(Path(folder, f"{len(parcels)}.blend"), *origin)
            pulse()
        _open_scene(shot)
        _add_props(shot)
        # What the scene holds is found first, before a new character can take a like name.
        armatures = [_in_scene(c) if "object" in c.source else None for c in shot.characters]
        for index, character in enumerate(shot.characters):
            if "species" in character.source:
                source = character.source
                armatures[index] = api.add_character(source["species"], name=source.get("name"))
            elif "file" in character.source:
                armatures[index] = _unwrap(parcels[_origin(character)])
            elif armatures.index(armatures[index]) < index:
                raise FootfallError(f"{character.label}: object is named twice. Keep one.")
            pulse()
    _place(shot.characters, armatures)
    return armatures


def _origin(character: Character) -> tuple[Any, ...]:
    return tuple(map(character.source.get, ("file", "armature", "scale")))


def _wrap(path: Path, file: Path, name: str | None, unit_m: float | None) -> Parcel:
    """Importers replace the open file and its frame rate, so each has a file to itself."""
    family = family_of(load_character(file, name, unit_m, option='armature = "NAME"'))
    for obj in family:  # which the loop reaches too
        if obj.parent and obj.parent not in family:
            family.append(obj.parent)
    if linked := next((obj for obj in family if obj.library), None):
        raise FootfallError(f"'{linked.name}' is linked into '{file.name}'. Name its own file.")
    bpy.data.libraries.write(str(path), set(family), path_remap="ABSOLUTE")
    return Parcel(path, [obj.name for obj in family], metres_per_unit(bpy.context.scene))


def _unwrap(parcel: Parcel) -> bpy.types.Object:
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(parcel.path)) as (_, wanted):
        wanted.objects = list(parcel.names)
    for library in [lib for lib in bpy.data.libraries if Path(lib.filepath) == parcel.path]:
        bpy.data.libraries.remove(library)
    for obj in wanted.objects:
        scene.collection.objects.link(obj)
    if (factor := parcel.unit_m / metres_per_unit(scene)) != 1:
        move_family(wanted.objects[0], Matrix.Scale(factor, 4))
    return wanted.objects[0]


def _open_scene(shot: Shot) -> None:
    if shot.scene:
        files.open_blend(shot.scene)
    else:
        files.new_file()
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    scene = bpy.context.scene
    # An artist's last active collection may be one that does not render.
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection
    if shot.fps:
        files.set_rate(scene, shot.fps)
    files.set_range(scene, *require_range(shot.frames or (scene.frame_start, scene.frame_end)))


def _add_props(shot: Shot) -> None:
    for number, prop in enumerate(shot.props, 1):
        given = {"heading_deg" if key == "heading" else key: value for key, value in prop.items()}
        try:
            add_prop(**given)
        except FootfallError as error:
            raise FootfallError(f"prop {number}: {error}") from None
        pulse()


def named(name: str, *kinds: bpy.types.bpy_prop_collection) -> Any:
    """What has that name, or else the only thing whose name differs in case or accents' form."""
    known = [data for kind in kinds for data in kind]
    alike = [data for data in known if data.name == name][:1]
    alike = alike or [data for data in known if folded(data.name) == folded(name.strip())]
    if len(names := sorted({data.name for data in alike})) > 1:
        raise FootfallError(f"'{name}' could be {' or '.join(names)}. Type it exactly.")
    if not alike:
        hint = did_you_mean(name, (data.name for data in known))
        raise FootfallError(f"The scene has nothing called '{name}'.{hint}")
    return alike[0]


def _in_scene(character: Character) -> bpy.types.Object:
    with about(character, "object"):
        obj = named(character.source["object"], bpy.context.scene.objects)
        return obj.find_armature() or obj


def _place(characters: tuple[Character, ...], armatures: list[bpy.types.Object]) -> None:
    """Those with neither a place nor a path stand side by side."""
    edge = tallest = None
    for character, armature in zip(characters, armatures, strict=True):
        source = character.source
        if "name" in source and armature.is_editable:
            armature.name = source["name"]
        with about(character):
            if character.rig:
                api.set_rig_map(armature, **character.rig)
            if "object" not in source:  # paths and other characters are at life size
                to_life_size(armature)
        if "heading" in source or "location" in source:
            bpy.context.view_layer.update()
            here = armature.matrix_world.translation.copy()
            there = Vector([*source.get("location", here), here.z][:3])
            turn = Matrix.Rotation(math.radians(source.get("heading", 0)), 4, "Z")
            move_family(armature, Matrix.Translation(there) @ turn @ Matrix.Translation(-here))
        if not {"object", "location"} & source.keys() and "path" not in character.motion:
            points = stage.rest_points([armature])
            tallest = max(tallest or 0, float(np.ptp(points[:, 2])))
            if character.gets_a_wall:  # which is wider than it is
                aside = WIDTH_M / 2 / metres_per_unit(bpy.context.scene)
                points = points.mean(axis=0) + np.outer((-aside, aside), (1, 0, 0))
            shift = 0 if edge is None else edge - GAP * tallest - points[:, 0].max()
            edge = points[:, 0].min() + shift
            if shift:
                move_family(armature, Matrix.Translation((shift, 0, 0)))
    bpy.context.view_layer.update()
