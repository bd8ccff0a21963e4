"""Every key of a shot file. One that is handed to the api has the name of its keyword."""

from __future__ import annotations

import re
from typing import Any

from ...cpg.gaits import GAIT_NUMBERS, LEADS
from ...errors import FootfallError
from ...ga.settings import ANGLES_DEG, EFFORTS, MOST_DENOISE, WORLD_ERRORS_M
from ...motion.controls import RANGES, STRIKES
from ...motion.direction import ENDINGS
from ...motion.herding.herd import MOST_ANIMALS, WIDEST_M
from ...physics import choices
from ...physics.climbing.setting import HEIGHTS_M, MOST_JITTER_M
from ...physics.climbing.wall import OVERHANGS_DEG
from ...rigs.rig_map import LEGS
from ...rigs.species import SPECIES
from ...scene.frames import LAST_FRAME, MAX_FRAMES, MAX_KEYS_PER_FRAME
from ...scene.preset_format import MAX_SEED, MAX_SPEED_M_S
from ...tasks.language.script import require_script
from ..arguments import VIEWS
from .shapes import SHAPES
from .values import (
    Reader,
    choice,
    either,
    flag,
    keyable,
    keys_of,
    number,
    numbered,
    point,
    rate,
    several,
    span,
    table,
    text,
    whole,
    wrong,
)

VERSION = 1
ENGINES = ("workbench", "eevee", "cycles")
SIZES_PX = (4, 16_384)
_FRAME, _SPAN, _SEED = number(-LAST_FRAME, LAST_FRAME), span(-LAST_FRAME), whole(0, MAX_SEED)


def _offsets(key: str, value: Any) -> dict[str, float]:
    legs = {leg.upper(): v for leg, v in keys_of(value).items()} if isinstance(value, dict) else {}
    if not any(legs and set(legs) <= set(known) for known in LEGS.values()):
        raise wrong(key, value, "like { LH = 0, LF = 0.25, RH = 0.5, RF = 0.75 } or { R = 0.45 }")
    return {leg: number(-1, 1)(f"{key}.{leg}", offset) for leg, offset in legs.items()}


def _points(key: str, value: Any) -> list[Any]:
    points = several(point(2, 3), "[[0, 0], [0, -8]], or an object's name")(key, value)
    if len(points) < 2:
        raise FootfallError(f"{key} needs two points or more, as in [[0, 0], [0, -8]].")
    return points


def _parts(key: str, value: Any) -> Any:
    """Bones' names, in tables and lists that `api.set_rig_map` checks against the rig."""
    if isinstance(value, dict):
        return {name: _parts(f"{key}.{name}", item) for name, item in value.items()}
    return (
        several(text, '["Spine", "Chest"]')(key, value)
        if isinstance(value, list)
        else text(key, value)
    )


def _oscillator(key: str, value: Any) -> dict[str, float]:
    return choices.read_oscillator(keys_of(value))._asdict()


def _script(key: str, value: Any) -> str:
    """A list is taken as its lines."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "\n".join(value)
    if not isinstance(value, str) or not value.strip():
        raise wrong(key, value, 'commands, one a line, between """ and """')
    return require_script(value)


def _climb(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return table(WALL, dict.fromkeys(WITH_CLIMB, "under [[character]]"))(key, value)
    if isinstance(value, bool):
        return value
    if not isinstance(value, str):
        raise wrong(key, value, 'true, a wall like { height_m = 4 }, or a collection like "Holds"')
    return flag(key, value) if value in ("true", "false") else text(key, value)


def _colour(key: str, value: Any) -> str:
    if not (isinstance(value, str) and re.fullmatch("#[0-9a-fA-F]{6}", value)):
        raise wrong(key, value, 'like "#b98552"')
    return value.lower()


SOURCE: dict[str, Reader] = {
    "species": choice(SPECIES),
    "file": text,
    "object": text,
    "armature": text,
    "scale": number(0.0001, 1000),
    "name": text,
    "location": point(2, 3),
    "heading": number(-360, 360),
}
RIG: dict[str, Reader] = {
    "style": lambda key, value: text(key, value).strip().lower(),
    "real_height_m": number(0.001, 1000),
    "parts": _parts,
}
MOTION: dict[str, Reader] = {
    "preset": text,
    "recording": text,
    "gait": keyable(choice(GAIT_NUMBERS), '{ 1 = "walk", 48 = "trot" }'),
    "speed": either(dict, keyable(number(-MAX_SPEED_M_S, MAX_SPEED_M_S)), number(0, MAX_SPEED_M_S)),
    "lead": keyable(choice(("auto", *LEADS)), '{ 1 = "left", 48 = "right" }'),
    "path": either(str, text, _points),
    "ground": text,
    "look_at": either(str, text, point(3)),
    "start": choice(ENDINGS),
    "end": choice(ENDINGS),
    "strike": choice(STRIKES),
    "arrive": _FRAME,
    "jumps": several(either(list, point(2, 3), _FRAME), "[60] or [[0, -12]]"),
    **{name: keyable(number(*limits)) for name, limits in RANGES.items()},
    "freeze": keyable(either(bool, flag, number(0, 1)), "{ 1 = true, 48 = false }"),
    "phase_offsets": _offsets,
    "seed": _SEED,
    "frames": _SPAN,
    "only_frames": _SPAN,
    "loop": flag,
    "in_place": flag,
    "keys_per_frame": whole(1, MAX_KEYS_PER_FRAME),
    "clean_error_m": number(*WORLD_ERRORS_M),
    "new_action": flag,
}
HERD: dict[str, Reader] = {
    "count": whole(1, MOST_ANIMALS),
    "width_m": number(0, WIDEST_M),
    "spacing_m": number(0, WIDEST_M),
    "variety": number(0, 1),
    "seeds": numbered(_SEED, "number", "{ 7 = 1, 12 = 3 }"),
    "leave_out": several(whole(2, MOST_ANIMALS), "[7, 12]"),
}
CLEAN: dict[str, Reader] = {
    "max_angle_deg": number(*ANGLES_DEG),
    "max_world_error_m": number(*WORLD_ERRORS_M),
    "key_poses": whole(2, MAX_FRAMES),
    "denoise": number(0, MOST_DENOISE),
    "remove_spikes": flag,
    "frames": _SPAN,
    "effort": choice(EFFORTS),
    **dict.fromkeys(("crossover", "mutation", "elite"), number(0, 1)),
    "seed": _SEED,
}
_PLANT: dict[str, Reader] = {
    key: MOTION[key] for key in ("ground", "frames", "in_place", "keys_per_frame")
}
WALK: dict[str, Reader] = {
    "downhill_deg": number(*choices.SLOPES_DEG),
    "entrained": flag,
    "steps": whole(1, choices.MOST_STEPS),
    "leg_mass_scale": several(number(*choices.MASS_SCALES), "[1.5, 1]", [2]),
    "leg_length_scale": several(number(*choices.LENGTH_SCALES), "[0.99, 1]", [2]),
    "oscillator": either(dict, _oscillator, choice(choices.PRESETS)),
    "pushes": numbered(
        number(-choices.HARDEST_PUSH_M_S, choices.HARDEST_PUSH_M_S), "frame", "{ 60 = 0.3 }"
    ),
    "add_walker": flag,
    "first_frame": whole(-LAST_FRAME, LAST_FRAME),
    "keys_per_frame": MOTION["keys_per_frame"],
}
WALL: dict[str, Reader] = {
    "height_m": number(*HEIGHTS_M),
    "jitter_m": number(0, MOST_JITTER_M),
    "overhang_deg": number(*OVERHANGS_DEG),
    "seed": _SEED,
}
AFTER: dict[str, Reader] = {
    "generate": flag,
    "dynamic_walk": either(dict, table(WALK), flag),
    "climb": _climb,
    "fix_foot_sliding": either(dict, table(_PLANT), flag),
    "clean": either(dict, table(CLEAN), flag),
}
TASKS: dict[str, Reader] = {
    "tasks": _script,
    "tasks_file": text,
    "first_frame": WALK["first_frame"],
}
WITH_TASKS = ("ground", "seed", "keys_per_frame", "clean_error_m", "new_action")  # of MOTION
WITH_CLIMB = ("seed", "first_frame", "keys_per_frame", "clean_error_m", "new_action")
CHARACTER = SOURCE | RIG | MOTION | HERD | AFTER | TASKS
PROP: dict[str, Reader] = {
    "name": text,
    "shape": choice(SHAPES),
    "place": point(2, 3),
    "heading": SOURCE["heading"],
    "size": several(number(0.001, 1000), "[1.2, 0.8, 0.75]", [3]),
    "colour": _colour,
    "mass_kg": number(0.001, 100_000),
}
RENDER: dict[str, Reader] = {
    "engine": choice(ENGINES),
    "size": several(whole(*SIZES_PX), "[640, 360]", [2]),
    "output": text,
    "samples": whole(1, 1_000_000),
    "camera": text,
    "view": choice(VIEWS),
}
TOP: dict[str, Reader] = {"fps": rate, "frames": span(0), "scene": text}

HOMES = {
    **dict.fromkeys(PROP, "under [[prop]]"),
    **dict.fromkeys(CHARACTER, "under [[character]]"),
    **dict.fromkeys(CLEAN.keys() - CHARACTER.keys(), "under [character.clean]"),
    **dict.fromkeys(WALK.keys() - CHARACTER.keys(), "under [character.dynamic_walk]"),
    **dict.fromkeys(WALL.keys() - CHARACTER.keys(), "under [character.climb]"),
    **dict.fromkeys(RENDER, "under [render]"),
    **dict.fromkeys(("version", *TOP), "at the top, above the first [table]"),
}
