"""A preset as text: TOML with a format version, a name, and `api.generate_gait`'s keywords."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..cpg.gaits import GAIT_NUMBERS, LEADS, gait_names
from ..errors import FootfallError, did_you_mean
from ..motion.controls import RANGES, STRIKES, require_number, require_whole
from ..rigs.rig_map import LEGS
from . import toml_text
from .dials import DIALS

VERSION = 1
MAX_BYTES = 64_000
MAX_NAME = 60
MAX_SEED = 2**31 - 1  # Blender's integer properties hold no more
MAX_SPEED_M_S = 1000
# Where to look and which way to face belong to a shot, and not to a manner of moving.
STYLE = tuple(key for key in DIALS if key not in ("look", "facing"))
KEYS = ("gait", "speed", "lead", "strike", *STYLE, "seed", "duty", "phase_offsets")


@dataclass(frozen=True)
class Preset:
    name: str
    options: Mapping[str, Any]  # some of KEYS; the rest take their defaults

    def fits(self, kind: str) -> bool:
        gait, legs = self.options.get("gait", "auto"), self.options.get("phase_offsets", ())
        return gait in gait_names(kind) and set(legs) <= set(LEGS[kind])


def clean_name(name: object) -> str:
    """One line of any text. A name is only ever shown and compared."""
    if not isinstance(name, str) or not name.strip():
        raise FootfallError("A preset needs a name, as text.")
    line = unicodedata.normalize("NFC", " ".join(name.split()))
    if len(line) > MAX_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in line):
        raise FootfallError(f"A preset's name takes at most {MAX_NAME} printable characters.")
    return line


def preset_text(preset: Preset) -> str:
    rows = {"version": VERSION, "name": preset.name, **preset.options}
    offsets = rows.pop("phase_offsets", {})
    return toml_text.lines(rows | {f"phase_offsets.{leg}": at for leg, at in offsets.items()})


def read_preset(path: Path) -> Preset:
    too_large = f"It is over {MAX_BYTES // 1000} kB, far too large for a preset."
    try:
        return _checked(toml_text.parse(toml_text.read_text(path, MAX_BYTES, too_large)), path.stem)
    except FootfallError as error:
        raise FootfallError(f"Cannot use the preset '{path}'. {error}") from None


def _checked(table: dict[str, Any], default_name: str) -> Preset:
    toml_text.require_version(table.pop("version", None), VERSION)
    name = clean_name(table.pop("name", default_name))
    return Preset(name, {key: _option(key, value) for key, value in table.items()})


def _option(key: str, value: object) -> object:
    match _choice("key", key, KEYS):
        case "gait":
            return _choice(key, value, GAIT_NUMBERS)
        case "lead":
            return _choice(key, value, LEADS)
        case "strike":
            return _choice(key, value, STRIKES)
        case "speed":
            return require_number(key, value, 0, MAX_SPEED_M_S)
        case "seed":
            return require_whole(key, value, 0, MAX_SEED)
        case "freeze" if isinstance(value, bool):
            return float(value)
        case "phase_offsets":
            if not isinstance(value, dict) or set(value) not in map(set, LEGS.values()):
                raise FootfallError("'phase_offsets' needs LF, RF, LH and RH, or else L and R.")
            return {leg: require_number(leg, offset, 0, 1) for leg, offset in value.items()}
    return require_number(key, value, *RANGES[key])


def _choice(what: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise FootfallError(
            f"There is no {what} {value!r}.{did_you_mean(str(value), known)} "
            f"Choose from: {', '.join(known)}."
        )
    return value
