"""Pose a biped from one stride of each gait, with no keys, quickly enough to follow a hand."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..cpg.gaits import LIMP, gait_names
from ..progress import Work
from ..rigs.arrays import Floats
from ..scene.actions import RUN_UP
from ..touch.follower import LIMP_RIGHT, STANDING, Cycle, Follower
from .gait import rehearse
from .performance import Performance

KEYS_PER_FRAME = 2
STRIDES: dict[str, dict[str, Any]] = {
    "walk": {"gait": "walk"},
    STANDING: {"gait": "walk", "speed": 0},
    **{gait: {"gait": gait} for gait in gait_names("biped") if gait != "auto"},
    LIMP_RIGHT: {"gait": LIMP, "limp": -0.7},
}


class _Column(NamedTuple):
    data_path: str
    part: slice


class Preview:
    """It holds no reference to the armature, which an undo would invalidate."""

    def __init__(self) -> None:
        self.cycles: dict[str, Cycle] = {}
        self._columns: list[_Column] = []
        self._tables: dict[str, Floats] = {}  # (samples, values) on the spot
        self._travel = np.zeros(0)  # what each value gains for each metre
        self._before: dict[str, Any] = {}

    @property
    def ready(self) -> bool:
        return STANDING in self.cycles

    @property
    def posing(self) -> bool:
        return bool(self._before)

    def learn(self, armature: bpy.types.Object, name: str) -> Work[None]:
        """One of STRIDES. They are learnt in that order."""
        rehearsal = yield from rehearse(
            armature, frames=(0, 1), loop=True, keys_per_frame=KEYS_PER_FRAME, **STRIDES[name]
        )
        made = rehearsal.performance
        table, stride_s = self._table(made), (made.frames[1] - made.frames[0]) / made.fps
        gain, stride_m = table[-1] - table[0], made.summary.speed_m_s * stride_s
        if not self._tables:
            self._travel = gain / stride_m
        self._tables[name] = table - np.outer(np.linspace(0, 1, len(table)), gain)
        touchdowns = {
            leg: float(prints.touchdown_s[len(prints.touchdown_s) // 2] / stride_s % 1)
            for leg, prints in made.record.prints.items()
        }
        self.cycles[name] = Cycle(stride_m, touchdowns)

    def pose(self, armature: bpy.types.Object, follower: Follower, *, in_place: bool) -> None:
        values = self._travel * follower.distance_m * (not in_place)
        for name, weight in follower.weights.items():
            table = self._tables[name]
            row, beyond = divmod(follower.phase % 1 * (len(table) - 1), 1)
            rows = table[int(row) : int(row) + 2]
            values = values + weight * (rows[0] + beyond * (rows[-1] - rows[0]))
        if not self._before:
            held = {path: armature.path_resolve(path) for path, _ in self._columns}
            self._before = {path: tuple(v) for path, v in held.items() if hasattr(v, "__len__")}
        _put(armature, {p: values[part] for p, part in self._columns if p in self._before})

    def restore(self, armature: bpy.types.Object) -> None:
        _put(armature, self._before)
        self._before = {}

    def _table(self, made: Performance) -> Floats:
        channels = {c.data_path: c.values[RUN_UP:-RUN_UP] for c in made.channels}
        if not self._columns:
            ends = np.cumsum([0, *(values.shape[1] for values in channels.values())]).tolist()
            self._columns = list(map(_Column, channels, map(slice, ends, ends[1:])))
        first = next(iter(self._tables.values()), None)
        table = np.zeros((len(made.key_frames), self._columns[-1].part.stop))
        for path, part in self._columns:
            if first is None:
                table[:, part] = channels[path]
            else:
                table[:, part] = _alike(path, channels.get(path, first[:1, part]), first[0, part])
        return table


def _alike(data_path: str, values: Floats, model: Floats) -> Floats:
    """The same rotations in the numbers nearest to the model's, so that the two can be mixed."""
    if data_path.endswith("rotation_quaternion"):
        return values if values[0] @ model >= 0 else -values
    if data_path.endswith("rotation_euler"):
        return values - 2 * np.pi * np.round((values[0] - model) / (2 * np.pi))
    return values


def _put(armature: bpy.types.Object, values: Mapping[str, Any]) -> None:
    for data_path, value in values.items():
        with suppress(ValueError):  # a bone has been renamed since
            armature.path_resolve(data_path)[:] = value
    armature.update_tag(refresh={"DATA"})
