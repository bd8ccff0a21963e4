"""Where presets live: Footfall's own, the user's, and any on Blender's preset paths."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..errors import FootfallError, did_you_mean
from .preset_format import Preset, clean_name, preset_text, read_preset
from .whole_file import whole_file

ROOT = Path(__file__).parents[1]
SUBFOLDER = "footfall"


@dataclass(frozen=True)
class PresetFile:
    name: str
    path: Path
    preset: Preset | None  # None where the file cannot be read; `read_preset` says why

    @property
    def is_users(self) -> bool:
        return self.path.parent == _folder(user_root())


def user_root() -> Path:
    package = __name__.rsplit(".", 2)[0]
    if package.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(package))
    return Path(bpy.utils.user_resource("CONFIG"), "footfall")  # installed by pip


def _folder(root: Path) -> Path:
    return root / "presets" / SUBFOLDER


def register_paths() -> None:
    for root in (ROOT, user_root()):
        bpy.utils.register_preset_path(str(root))


def unregister_paths() -> None:
    for root in (ROOT, user_root()):
        bpy.utils.unregister_preset_path(str(root))


def list_presets() -> list[PresetFile]:
    """In order of name. The user's preset hides any other of the same name."""
    own, users = _folder(ROOT), _folder(user_root())
    others = sorted(set(map(Path, bpy.utils.preset_paths(SUBFOLDER))) - {own, users})
    found = {}
    for folder in (own, *others, users):
        for path in sorted(folder.glob("[!.]*.[tT][oO][mM][lL]")):
            try:
                preset = read_preset(path)
            except FootfallError:
                preset = None
            name = preset.name if preset else path.name
            found[name.casefold()] = PresetFile(name, path, preset)
    return [found[key] for key in sorted(found)]


def find_preset(name: str) -> PresetFile:
    files = list_presets()
    for file in files:
        if file.name.casefold() == name.casefold():
            return file
    names = [file.name for file in files]
    raise FootfallError(
        f"There is no preset called '{name}'.{did_you_mean(name, map(str.lower, names))} "
        f"Choose from: {', '.join(names)}."
    )


def load_preset(path: Path, kind: str) -> Preset:
    preset = read_preset(path)
    if not preset.fits(kind):
        raise FootfallError(f"The preset '{preset.name}' is not for a {kind}. Choose another.")
    return preset


def save_preset(name: str, options: Mapping[str, Any]) -> Path:
    """Save for this user, in place of their preset of that name if they have one."""
    name = clean_name(name)
    key = name.casefold()
    # The digest keeps apart names that differ only in what a file name cannot hold.
    letters = "-".join(re.findall("[a-z0-9]+", key)) or "preset"
    new = _folder(user_root()) / f"{letters}-{hashlib.sha256(key.encode()).hexdigest()[:8]}.toml"
    path = next((f.path for f in list_presets() if f.is_users and f.name.casefold() == key), new)
    with whole_file(path) as partial:
        partial.write_text(preset_text(Preset(name, options)), encoding="utf-8")
    return path


def remove_preset(name: str) -> None:
    file = find_preset(name)
    if not file.is_users:
        raise FootfallError(f"'{file.name}' is not one of your own presets, so it stays.")
    try:
        file.path.unlink()
    except OSError as error:
        raise FootfallError(f"Cannot remove '{file.path}': {error.strerror}.") from None
