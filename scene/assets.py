"""What the open file needs from outside it, and what would spoil its render."""

from __future__ import annotations

import glob
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

import bpy

from ..errors import Notice

_KINDS = {
    "images": "texture",
    "libraries": "library",
    "movieclips": "movie",
    "fonts": "font",
    "volumes": "volume",
    "cache_files": "cache",
}


def companions(path: Path) -> list[Path]:
    """The buffers and images beside a .gltf, which its importer packs."""
    if path.suffix.lower() == ".gltf":
        with suppress(OSError, ValueError, AttributeError, TypeError):  # the importer says why
            gltf = json.loads(path.read_bytes())
            uris = [
                one.get("uri", "") for key in ("buffers", "images") for one in gltf.get(key, ())
            ]
            return [path.parent / unquote(uri) for uri in uris if uri and uri[:5] != "data:"]
    return []


def files_used() -> list[Path]:
    """Missing ones too, since it matters when they turn up."""
    others = map(_tidy, bpy.utils.blend_paths(absolute=True))
    named = [path for _, _, paths in _assets() for path in paths]
    return [path for path in dict.fromkeys((*named, *others)) if not path.is_dir()]


def problems() -> Iterator[Notice]:
    for noun, data, paths in _assets():
        if missing := next((path for path in paths if not path.is_file()), None):
            message = f"The {noun} '{data.name}' is missing: there is no '{missing}'."
            yield Notice(f"missing_{noun}", None, message)
    for data in (data for data in bpy.data.user_map() if data.is_missing and data.library):
        if _place(data.library).is_file():
            message = f"'{data.name}' is no longer in the library '{data.library.name}'."
            yield Notice("missing_library", None, message)
    yield from _blocked_drivers()


def cautions(scene: bpy.types.Scene) -> Iterator[Notice]:
    """A simulation depends on the frames before, which a share or a second run does not play."""
    world = scene.rigidbody_world
    caches = [("The rigid body world", world.point_cache)] if world and world.enabled else []
    for obj in scene.objects:
        moving = (
            s for s in obj.particle_systems if s.settings.type != "HAIR" or s.use_hair_dynamics
        )
        owners = chain(moving, (m for m in obj.modifiers if m.type in ("CLOTH", "SOFT_BODY")))
        caches += [(f"'{obj.name}'", owner.point_cache) for owner in owners]
    for name in dict.fromkeys(name for name, cache in caches if not cache.is_baked):
        message = f"{name} has a simulation that is not baked, so its frames may not join up."
        yield Notice("unbaked_simulation", None, message)


def _tidy(path: str) -> Path:
    return Path(os.path.normpath(path.replace("\\", "/")))


def _place(data: bpy.types.ID) -> Path:
    # A library's own path is always relative to the open file.
    library = None if isinstance(data, bpy.types.Library) else data.library
    return _tidy(bpy.path.abspath(data.filepath, library=library))


def _assets() -> Iterator[tuple[str, bpy.types.ID, list[Path]]]:
    for kind, noun in _KINDS.items():
        for data in getattr(bpy.data, kind):
            is_used = data.users > data.use_fake_user or kind == "libraries"
            source = getattr(data, "source", "SEQUENCE" * getattr(data, "is_sequence", False))
            is_inside = getattr(data, "packed_file", None) or source in ("GENERATED", "VIEWER")
            if is_used and not is_inside and data.filepath not in ("", "<builtin>"):
                yield noun, data, _files(data, source)


def _files(data: bpy.types.ID, source: str) -> list[Path]:
    path = _place(data)
    if source == "TILED":
        tiles = [(tile.number, *divmod(tile.number - 1001, 10)) for tile in data.tiles]
        return [
            Path(str(path).replace("<UDIM>", str(n)).replace("<UVTILE>", f"u{u + 1}_v{v + 1}"))
            for n, v, u in tiles
        ]
    if source == "SEQUENCE" and (parts := re.fullmatch(r"(.*?)\d+(\D*)", path.stem)):
        pattern = f"{glob.escape(parts[1])}[0-9]*{glob.escape(parts[2] + path.suffix)}"
        return sorted(path.parent.glob(pattern)) or [path]
    return [path]


def _blocked_drivers() -> Iterator[Notice]:
    """Blender marks a driver whose expression it would not run, once it has tried to."""
    for data in bpy.data.user_map():
        for owner in (data, getattr(data, "node_tree", None)):
            animation = getattr(owner, "animation_data", None)
            for curve in animation.drivers if animation else ():
                driver = curve.driver
                needs_python = driver.type == "SCRIPTED" and not driver.is_simple_expression
                if needs_python and not (driver.is_valid or curve.mute):
                    yield Notice(
                        "blocked_driver",
                        None,
                        f"The driver on {curve.data_path} of '{data.name}' needs Python, which is "
                        f"not run: {driver.expression}. Bake it to keys, or simplify it.",
                    )
