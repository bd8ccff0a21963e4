"""Save the open scene as a shot: a copy of the file, and the text that generates it again."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...api.gait import rehearse
from ...api.herd import plan_drove, solve
from ...api.performance import Performance
from ...errors import FootfallError
from ...progress import Work, stage
from ...scene import files, herds, toml_text
from ...scene.dials import DIAL_DEFAULTS
from ...scene.framing import characters_in
from ...scene.guide import directed
from ...scene.ownership import is_untouched, plays_the_same
from ...scene.units import frames_per_second
from ...scene.whole_file import whole_file
from ...tasks.language.script import cue_files
from . import keys
from .reading import read_shot

# An armature's keywords for `api.generate_gait`, or those of a shot with `tasks` or `climb`, or
# None if there are none to write.
Settings = Callable[[bpy.types.Object], Mapping[str, Any] | None]
_DEFAULTS = {
    **DIAL_DEFAULTS,
    **dict.fromkeys(("loop", "in_place"), False),
    "gait": "auto",
    "seed": 0,
    "keys_per_frame": 1,
}
_SUFFIXES = {"FFMPEG": ".mp4", "OPEN_EXR": "_####.exr", "OPEN_EXR_MULTILAYER": "_####.exr"}


def save_shot(path: Path, settings_of: Settings) -> Work[list[str]]:
    """Returns the names of the characters that keep the keys they have."""
    scene, copy = bpy.context.scene, path.with_name(f"{path.stem}_scene.blend")
    _require_free(path, copy)
    armatures = [obj for obj in characters_in(scene) if not _follows(obj)]
    tables, kept = [], []
    for index, armature in enumerate(armatures):
        span = index / len(armatures), (index + 1) / len(armatures)
        keywords = None
        with suppress(FootfallError):  # then its settings cannot have made what it plays
            keywords = yield from stage(_keywords(armature, settings_of), *span)
        is_keyed = armature.animation_data and armature.animation_data.action
        if is_keyed and keywords and _loses_cues(keywords.get("tasks", ""), path):
            keywords = None
        if keywords is not None:
            tables.append({"object": armature.name, **_as_typed(keywords)})
        elif is_keyed:
            tables.append({"object": armature.name, "generate": False})
            kept.append(armature.name)

    rate, frames = round(frames_per_second(scene), 6), [scene.frame_start, scene.frame_end]
    top = {"version": keys.VERSION, "scene": copy.name, "frames": frames}
    if scene.render.fps_base == 1:  # another rate would not survive being written out exactly
        top["fps"] = round(rate)
    suffix = _SUFFIXES.get(scene.render.image_settings.file_format, "_####.png")
    output = {"output": f"out/{re.sub('#', '', path.stem)}{suffix}"}
    parts = [toml_text.lines(top), *map(_character_text, tables)]
    with whole_file(path) as text, whole_file(copy) as blend:
        text.write_text("\n".join([*parts, f"[render]\n{toml_text.lines(output)}"]), "utf-8")
        files.save_blend(blend)
    return kept


def _loses_cues(script: str, path: Path) -> bool:
    """They are found from the .blend's folder now, and would be from the shot's."""
    is_elsewhere = Path(bpy.data.filepath).parent.resolve() != path.parent.resolve()
    return is_elsewhere and any(
        not Path(name.removeprefix("//")).is_absolute() for name in cue_files(script)
    )


def _character_text(table: Mapping[str, Any]) -> str:
    """With its tasks one to a line, where TOML allows."""
    script, rest = table.get("tasks"), {key: table[key] for key in table if key != "tasks"}
    if script and "'''" not in script and re.sub("[\n\t]", "", script).isprintable():
        return f"[[character]]\n{toml_text.lines(rest)}tasks = '''\n{script.rstrip()}\n'''\n"
    return f"[[character]]\n{toml_text.lines(table)}"


def _require_free(path: Path, copy: Path) -> None:
    """The file browser asks about the shot, and knows nothing of the copy."""
    with suppress(FootfallError):
        if not copy.exists() or read_shot(path).scene == copy.resolve():
            return
    raise FootfallError(f"'{copy}' is there already, and is not this shot's. Use another name.")


def _follows(armature: bpy.types.Object) -> bool:
    member = herds.member_of(armature)
    return bool(member and member.leader != armature)


def _keywords(armature: bpy.types.Object, settings_of: Settings) -> Work[Mapping[str, Any] | None]:
    """None unless they make just what it plays now, or it plays nothing yet."""
    made: Performance
    if herd := herds.read_herd(armature):
        seeds, animals = herds.seeds_of(armature), herds.animals_of(armature).values()
        actions = (one.animation_data and one.animation_data.action for one in animals)
        if not all(action and is_untouched(action) for action in actions):
            return None
        drove = yield from plan_drove(armature, herd)
        made = (yield from solve(drove, 1, seeds.get(1, 0))).performance
        return herd | {"seeds": seeds or None} if plays_the_same(armature, made.fill) else None
    settings, animation = settings_of(armature), armature.animation_data
    is_animated = animation and (animation.action or animation.nla_tracks)
    if settings is None or {"tasks", "climb"} & settings.keys() or not is_animated:
        return settings
    settings = {key: value for key, value in settings.items() if key != "new_action"}
    made = (yield from rehearse(armature, **settings)).performance
    return settings if plays_the_same(armature, made.fill) else None


def _as_typed(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Without what a shot would do anyway."""
    path, scene = keywords.get("path"), bpy.context.scene
    on_guide = directed(path) if isinstance(path, bpy.types.Object) else set()
    usual = {key: value for key, value in _DEFAULTS.items() if key not in on_guide - {"gait"}}
    usual["frames"] = [scene.frame_start, scene.frame_end]
    given = {key: herds.plain(keywords[key]) for key in keys.CHARACTER if key in keywords}
    return {
        key: value.name if isinstance(value, bpy.types.ID) else value
        for key, value in given.items()
        if value is not None and value != usual.get(key)
    }
