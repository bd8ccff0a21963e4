"""Read a shot file, and refuse all that can be refused without opening Blender."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...errors import FootfallError
from ...motion.herding.herd import MOST_ANIMALS, require_modest
from ...scene import toml_text
from ...scene.preset_format import read_preset
from ...scene.recording_file import PERFORMED, read_take
from ...tasks.language.script import MOST_LETTERS, cue_files, require_script
from ..arguments import DEFAULT_FRAMES, INPUTS
from ..jobs.ledger import digest_of
from . import keys, paths
from .shot import MOVIE, STILLS, Character, Outputs, Shot
from .values import keys_of, table, wrong

MOST_BYTES, MOST_PROPS = 1_000_000, 1_000
_SCRIPTS = (".txt", ".tasks")
_WHO = ("species", "file", "object")
_IN_THE_SCENE = ("object", "path", "ground", "look_at", "climb")


def read_shot(file: Path) -> Shot:
    """Errors name the key. The caller names the file."""
    file = paths.existing(file.absolute())
    too_large = "It is over the limit of 1 MB for a shot file. Put long paths in a scene."
    text = toml_text.read_text(file, MOST_BYTES, too_large)
    typed = keys_of(toml_text.parse(paths.with_forward_slashes(text)))
    toml_text.require_version(typed.pop("version", None), keys.VERSION)
    readers = {**keys.TOP, "character": _characters, "render": table(keys.RENDER, keys.HOMES)}
    top = table(readers | {"prop": _props}, keys.HOMES)("", typed)
    props = tuple(top.get("prop", ()))

    sources: list[Path] = []

    def found(key: str, name: str, suffixes: Collection[str]) -> Path:
        try:
            sources.append(paths.existing(paths.placed(file.parent, name, suffixes)))
        except FootfallError as error:
            raise FootfallError(f"{key}: {error}") from None
        return sources[-1]

    scene = found("scene", top["scene"], [".blend"]) if "scene" in top else None
    characters = []
    for number, given in enumerate(top.get("character", ()), 1):
        try:
            if "file" in given:
                given["file"] = found("file", given["file"], INPUTS)
            if given.get("preset", "").lower().strip().endswith(".toml"):
                read_preset(preset := found("preset", given["preset"], [".toml"]))
                given["preset"] = preset
            if "recording" in given:
                read_take(recording := found("recording", given["recording"], [".json"]))
                given["recording"] = recording
            if "tasks_file" in given:
                if "tasks" in given:
                    raise FootfallError("It has both tasks and tasks_file. Keep one.")
                given["tasks_file"] = found("tasks_file", given["tasks_file"], _SCRIPTS)
                given["tasks"] = _read_tasks(given["tasks_file"])
            for name in cue_files(given.get("tasks", "")):
                with suppress(FootfallError):  # the bake refuses a missing one, with its line
                    typed_path = name.strip().replace("\\", "/").removeprefix("//")
                    sources.append(paths.existing(file.parent / typed_path))
            has_set = bool(scene or props)
            characters.append(_character(f"character {number}", given, has_scene=has_set))
        except FootfallError as error:
            raise FootfallError(f"character {number}: {error}") from None
    if not (scene or characters):
        raise FootfallError('It has nothing to show. Add [[character]] and species = "lion".')
    is_timed = scene or any(character.is_timed for character in characters)
    frames = top.get("frames", None if is_timed else DEFAULT_FRAMES)
    _require_modest(characters, frames)

    render = top.get("render", {})
    outputs = _outputs(file, render, sources, has_scene=bool(scene))
    said = [top.get("fps"), frames, bool(scene), [_said(asdict(c)) for c in characters], render]
    recipe = digest_of([*said, outputs.stills.suffix, *props])
    cast, named = tuple(characters), tuple(dict.fromkeys(sources))
    return Shot(file, top.get("fps"), frames, scene, cast, render, outputs, named, recipe, props)


def _read_tasks(path: Path) -> str:
    too_large = f"It is over the limit of {MOST_LETTERS:,} letters. Split it into shots."
    try:
        return require_script(toml_text.read_text(path, 4 * MOST_LETTERS, too_large))
    except FootfallError as error:
        raise FootfallError(f"tasks_file: {error}") from None


def _props(key: str, value: Any) -> list[dict[str, Any]]:
    listed = [value] if isinstance(value, dict) else value
    if not isinstance(listed, list):
        raise wrong(key, value, "a table that begins [[prop]]")
    if len(listed) > MOST_PROPS:
        raise FootfallError(f"It is over the limit of {MOST_PROPS:,} props. Put them in a scene.")
    props: dict[str, dict[str, Any]] = {}
    for number, one in enumerate(listed, 1):
        prop = table(keys.PROP)(f"prop {number}", one)
        if missing := [needed for needed in ("name", "shape", "place") if needed not in prop]:
            raise FootfallError(
                f'prop {number}: It needs a {missing[0]}, as in name = "BOX", shape = "box" and '
                "place = [0, -2]."
            )
        if props.setdefault(prop["name"], prop) is not prop:
            raise FootfallError(f"prop {number}: Another is called '{prop['name']}'. Rename one.")
    return list(props.values())


def _characters(key: str, value: Any) -> list[dict[str, Any]]:
    listed = [value] if isinstance(value, dict) else value
    if not isinstance(listed, list):
        raise wrong(key, value, "a table that begins [[character]]")
    _require_few(len(listed))
    read = table(keys.CHARACTER, keys.HOMES)
    return [read(f"character {number}", one) for number, one in enumerate(listed, 1)]


def _character(label: str, given: Mapping[str, Any], *, has_scene: bool) -> Character:
    groups = (keys.SOURCE, keys.RIG, keys.MOTION, keys.HERD, keys.AFTER, keys.TASKS)
    character = Character(label, *({k: given[k] for k in group if k in given} for group in groups))
    who = [key for key in _WHO if key in given]
    if len(who) != 1:
        had = f"has {' and '.join(who)}. Keep one" if who else 'needs one, as in species = "lion"'
        raise FootfallError(f"Of species, file and object, it {had}.")
    suffix = given["file"].suffix.lower() if "file" in given else None
    needs = {
        "armature": (suffix, "a file, in which it picks the rig"),
        "scale": (suffix == ".bvh", "a .bvh file, whose unit it gives"),
        "first_frame": (
            "tasks" in given or character.climbs,
            "tasks or a climb, or else a place under [character.dynamic_walk]",
        ),
        **dict.fromkeys(keys.HERD, ("count" in given, "a count, which makes a herd")),
        **{
            key: (has_scene, 'a scene to find that name in: add scene = "FILE.blend" at the top')
            for key in _IN_THE_SCENE
            if isinstance(given.get(key), str) and key != "look_at"
        },
    }
    for key, (is_met, what) in needs.items():
        if key in given and not is_met:
            raise FootfallError(f"{key} needs {what}.")
    if character.climbs:
        return _climber(character, given)
    rivals = [*character.motion, *character.herd, "generate", "dynamic_walk"] * ("tasks" in given)
    if decided := [key for key in rivals if key in given and key not in keys.WITH_TASKS]:
        raise FootfallError(f"With tasks, {decided[0]} would do nothing. Leave it out.")
    if "recording" in given and (decided := [k for k in (*PERFORMED, "count") if k in given]):
        raise FootfallError(f"With a recording, {decided[0]} would do nothing. Leave it out.")
    unused = [key for key in (*character.motion, *character.herd) if key != "ground"]
    decided = [key for key in (*unused, "ground", "generate") if key in given]
    if decided and given.get("dynamic_walk", False) is not False:
        raise FootfallError(f"With dynamic_walk, {decided[0]} would do nothing. Leave it out.")
    if unused and not given.get("generate", True):
        raise FootfallError(f"With generate = false, {unused[0]} would do nothing. Leave it out.")
    return character


def _climber(character: Character, given: Mapping[str, Any]) -> Character:
    others = [key for key in ("dynamic_walk", "fix_foot_sliding") if given.get(key) is not False]
    rivals = ["tasks_file", "tasks", *others, "generate", *character.motion, *character.herd]
    if decided := [key for key in rivals if key in given and key not in keys.WITH_CLIMB]:
        raise FootfallError(f"A climb cannot have {decided[0]} too. Leave one of them out.")
    return replace(character, motion={**character.motion, **character.tasks}, tasks={})


def _require_few(characters: int) -> None:
    if characters > MOST_ANIMALS:
        raise FootfallError(
            f"It has {characters:,} characters, over the limit of {MOST_ANIMALS:,}. "
            "Lower a count, or split the shot."
        )


def _require_modest(characters: list[Character], frames: tuple[int, int] | None) -> None:
    counts = [character.herd.get("count", 1) for character in characters]
    _require_few(sum(counts))
    poses = 0
    for count, motion in zip(counts, (character.motion for character in characters), strict=True):
        if (span := motion.get("frames", frames)) and not motion.get("loop"):
            poses += count * ((span[1] - span[0]) * motion.get("keys_per_frame", 1) + 1)
    if poses:
        require_modest(sum(counts), poses // sum(counts))


def _outputs(
    file: Path, render: dict[str, Any], sources: list[Path], *, has_scene: bool
) -> Outputs:
    """Takes `output` out of `render`, since the pictures do not depend on their names."""
    try:
        output = file.parent / "out" / f"{file.stem.replace('#', '')}_####.png"
        if "output" in render:
            output = paths.placed(file.parent, render.pop("output"), (*STILLS, MOVIE))
        outputs = Outputs.of(file, output.parent.resolve() / output.name)
        if outputs.baked in sources:
            raise FootfallError(f"It would replace its own input, '{outputs.baked}'. Rename that.")
    except FootfallError as error:
        raise FootfallError(f"render: output: {error}") from None
    if outputs.movie and any(pixels % 2 for pixels in render.get("size", ())):
        raise FootfallError("render: size must have an even width and height for an MP4.")
    if "camera" in render and (not has_scene or "view" in render):
        raise FootfallError("render: camera needs a scene to find that name in, and no view.")
    return outputs


def _said(value: Any) -> Any:
    """With files left out, since it is their content that counts."""
    if isinstance(value, dict):
        return {key: _said(item) for key, item in value.items()}
    return None if isinstance(value, Path) else value
