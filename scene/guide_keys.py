"""Read the directions that are keyed on a guide."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np

from ..curves.keyed import Keyed
from ..errors import FootfallError, brief
from ..motion.controls import require_number
from ..progress import Work
from ..rigs.arrays import Floats
from .guide import LIMITS, MENUS, data_path, property_name
from .guide_reading import Setting
from .key_table import key_points
from .timeline import is_driven, playing_curves, property_values


class GuideKeys(NamedTuple):
    numbers: dict[str, Keyed]  # speed and the controls
    names: dict[str, dict[float, str]]  # gait and lead: the name from each frame on


def read_keys(guide: bpy.types.Object, keys: Iterable[str], setting: Setting) -> Work[GuideKeys]:
    """These directions, all of which the guide holds."""
    stored = {key: _stored(guide, key) for key in keys}
    paths, stepped = list(map(data_path, stored)), [data_path(k) for k in stored if k in MENUS]
    animated = yield from property_values(guide, paths, setting.frames, stepped)
    found, first = GuideKeys({}, {}), setting.frames.start
    for key, value in stored.items():
        label, values = f"{property_name(key)} of '{guide.name}'", animated.get(data_path(key))
        if values is not None and not np.isfinite(values).all():
            frame = first + int(np.isfinite(values).argmin())
            raise FootfallError(f"{label} is not a number at frame {frame}. Correct its keys.")
        if key in MENUS:
            steps = {first: value} if values is None else _steps(guide, key, values, setting.frames)
            found.names[key] = {at: _name(label, key, at, n) for at, n in steps.items()}
        elif values is None:
            found.numbers[key] = Keyed.constant(require_number(label, value, *LIMITS[key]))
        else:  # as Blender's slider does, where a Bezier key overshoots
            found.numbers[key] = setting.keyed(values.clip(*LIMITS[key]))
    return found


def _stored(guide: bpy.types.Object, key: str) -> float:
    value = guide[property_name(key)]
    if not isinstance(value, int | float):
        raise FootfallError(
            f"{property_name(key)} of '{guide.name}' must be a number, not {brief(value)}. "
            "Remove that custom property and add it again."
        )
    return float(value)


def _steps(guide: bpy.types.Object, key: str, values: Floats, frames: range) -> dict[float, float]:
    """The number from each frame on. A walk keyed to a canter never passes through the trot."""
    path, at = data_path(key), np.array(frames, float)
    if not is_driven(guide, path):  # numbers that no key holds come of NLA strips fading
        keyed = [key_points(curve)[:, 1] for curve in playing_curves(guide, path)]
        wanted = np.isin(values, np.concatenate([*keyed, values[:1]]))
        at, values = at[wanted], values[wanted]
    changes = np.r_[True, np.diff(values.round()) != 0]
    return dict(zip(at[changes].tolist(), values[changes].round().tolist(), strict=True))


def _name(label: str, key: str, frame: float, number: float) -> str:
    for name, known in MENUS[key].items():
        if known == number:
            return name
    choices = ", ".join(f"{known} {name}" for name, known in MENUS[key].items())
    raise FootfallError(
        f"{label} is {number:g} at frame {frame:g}, which is no {key}. Use {choices}."
    )
