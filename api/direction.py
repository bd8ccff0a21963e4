"""Gather the arguments, the guide's keys and the scene into one direction for the solver."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Real
from typing import Any

import bpy
import numpy as np

from ..cpg.gaits import LEADS, require_gait
from ..curves.keyed import Keyed
from ..errors import FootfallError, Notice, brief
from ..motion.controls import RANGES, Controls, require_number
from ..motion.direction import ENDINGS, Direction, Jump, Path, Trail
from ..progress import Work, stage
from ..scene.ground import ground_rays
from ..scene.guide import GUIDE_KEYS, LIMITS, directed, property_name
from ..scene.guide_keys import GuideKeys, read_keys
from ..scene.guide_reading import (
    Setting,
    read_curve,
    read_jumps,
    read_place,
    read_points,
    read_target,
    read_trail,
    require_guide,
)
from . import keyed

MAX_JUMPS = 1_000
_NO_LOOP = "A loop is one steady stride, straight ahead on level ground, so it cannot have"


@dataclass(frozen=True)
class Request:
    """`generate_gait`'s arguments about the motion itself, as they were given."""

    gait: Any = "auto"
    speed: Any = None
    lead: Any = None
    path: Any = None
    ground: Any = None
    start: Any = None
    end: Any = None
    arrive: Any = None
    jumps: Any = None
    look_at: Any = None
    loop: bool = False
    seed: Any = 0
    strike: Any = None
    phase_offsets: Any = None
    controls: Mapping[str, Any] = field(default_factory=dict)  # by each name in RANGES

    @classmethod
    def of(cls, **options: Any) -> Request:
        controls = {name: options.pop(name, None) for name in RANGES}
        return cls(**options, controls=controls)


def direct(request: Request, setting: Setting) -> Work[tuple[Direction, tuple[Notice, ...]]]:
    """All but the pins and the retake. What is quick to check comes before what is slow to read."""
    jumps = _jumps(request.jumps, setting)
    direction = _from_keys(request, GuideKeys({}, {}), "", setting)
    if request.loop:
        _require_steady(request, direction, jumps)
    guide = require_guide(request.path, setting.armature)
    arrive_s = _arrival_s(request, guide, setting)

    if guide is not None and (left := directed(guide) - _given(request)):
        wanted = [key for key in GUIDE_KEYS if key in left]
        keys = yield from stage(read_keys(guide, wanted, setting), 0, 0.3)
        direction = _from_keys(request, keys, guide.name, setting)
    if guide is not None and request.jumps is None:
        jumps = yield from read_jumps(guide, setting)
    route, warnings = yield from stage(_route(request.path, guide, setting), 0.3, 0.7)
    look_at_m = None
    if request.look_at is not None:
        look_at_m, more = yield from stage(read_target(request.look_at, setting), 0.7, 1)
        warnings += more
    ground = ground_rays(
        request.ground, setting.armature, setting.mapped, frame=setting.frames[0], guide=guide
    )
    direction = replace(direction, guide=route, arrive_s=arrive_s, jumps=jumps)
    return replace(direction, ground=ground, look_at_m=look_at_m), warnings


def _given(request: Request) -> set[str]:
    """The guide keys that an argument overrides."""
    values = {"speed": request.speed, "lead": request.lead, **request.controls}
    names = {name for name, value in values.items() if value is not None}
    return names if isinstance(request.gait, str) and request.gait == "auto" else names | {"gait"}


def _from_keys(request: Request, keys: GuideKeys, guide_name: str, setting: Setting) -> Direction:
    """The direction without its scenery. `keys` holds nothing that the request does."""
    numbers = dict(keys.numbers)
    if request.speed is not None:
        numbers["speed"] = _speed(request.speed, setting)
    for name, given in request.controls.items():
        if given is not None and name == "freeze":
            numbers[name] = keyed.switch(name, given, setting)
        elif given is not None:
            numbers[name] = keyed.numbers(name, given, RANGES[name], setting)
    speed = numbers.pop("speed", None)
    opening: dict[str, Any] = {name: _opening(values) for name, values in numbers.items()}
    opening |= {"strike": request.strike, "phase_offsets": request.phase_offsets}

    def gait(name: Any) -> str:
        kind, owner = setting.mapped.rig.map.kind, setting.armature.name
        require_gait(name if isinstance(name, str | None) else brief(name), kind, owner)
        return name

    def source(key: str) -> tuple[str, Any]:
        if key in keys.names:
            return f"{property_name(key)} of '{guide_name}'", keys.names[key]
        return key, getattr(request, key)

    return Direction(
        first_frame=setting.frames[0],
        fps=setting.fps,
        duration_s=setting.time_s(setting.frames[-1]),
        gaits=keyed.steps(*source("gait"), gait, setting),
        leads=keyed.steps(*source("lead"), _lead, setting),
        speed_m_s=speed,
        controls=Controls(**opening, seed=request.seed),
        keyed={name: values for name, values in numbers.items() if values.varies},
        start=_ending("start", request.start),
        end=_ending("end", request.end),
        loop=bool(request.loop),
    )


def _opening(values: Keyed) -> float:
    return float(values.at(np.zeros(1))[0])


def _speed(speed: Any, setting: Setting) -> Keyed:
    if isinstance(speed, Mapping):
        return keyed.numbers("speed", speed, LIMITS["speed"], setting)
    try:
        return Keyed.constant(require_number("speed", speed, 0))
    except FootfallError as error:
        if isinstance(speed, Real) and speed < 0:
            raise FootfallError(
                f"{error} To back up, key it: speed={{{setting.frames[0]}: {brief(speed)}}}, "
                "or give the guide a speed below 0."
            ) from None
        raise


def _lead(name: Any) -> str | None:
    if not isinstance(name, str | None) or name not in (None, "auto", *LEADS):
        raise FootfallError(f"lead must be 'left', 'right' or None, not {brief(name)}.")
    return None if name == "auto" else name


def _ending(name: str, value: Any) -> str | None:
    if not isinstance(value, str | None) or value not in (None, *ENDINGS):
        raise FootfallError(f"{name} must be 'standing', 'moving' or None, not {brief(value)}.")
    return value


def _arrival_s(request: Request, guide: bpy.types.Object | None, setting: Setting) -> float | None:
    if request.arrive is None:
        return None
    frame = keyed.require_frame("arrive", request.arrive)
    if request.path is None or (guide is not None and guide.type != "CURVE"):
        raise FootfallError(
            "An arrival frame needs a path with an end to reach. "
            "Give a curve or a list of points, or leave the arrival out."
        )
    if frame <= setting.frames[0]:
        raise FootfallError(
            f"The arrival at frame {frame:.10g} must come after the first frame, "
            f"{setting.frames[0]}."
        )
    return setting.time_s(frame)


def _jumps(given: Any, setting: Setting) -> tuple[Jump, ...]:
    if given is None:
        return ()
    try:
        items = None if isinstance(given, str | bytes | Mapping) else islice(given, MAX_JUMPS + 1)
    except TypeError:
        items = None
    if items is None:
        raise FootfallError(f"jumps must be a list of frames or of points, not {brief(given)}.")
    jumps = []
    for i, item in enumerate(items):
        if isinstance(item, Real):
            frame = require_number(
                f"The frame jumps[{i}]", item, setting.frames[0], setting.frames[-1]
            )
            jumps.append(Jump(time_s=setting.time_s(frame)))
        else:
            place_m = read_place(f"jumps[{i}], unless it is a frame,", item, setting)
            jumps.append(Jump(place_m=place_m[:2]))
    if len(jumps) > MAX_JUMPS:
        raise FootfallError(f"jumps is over the limit of {MAX_JUMPS:,}. Use fewer.")
    return tuple(jumps)


def _require_steady(request: Request, direction: Direction, jumps: tuple[Jump, ...]) -> None:
    speed = direction.speed_m_s
    unsteady = {
        "a path": request.path is not None,
        "a ground": request.ground is not None,
        "a look-at target": request.look_at is not None,
        "an arrival frame": request.arrive is not None,
        "jumps": jumps,
        "a standing start": direction.start == "standing",
        "a standing end": direction.end == "standing",
        "a keyed speed": speed is not None and speed.varies,
        "a keyed gait": _changes(request.gait),
        "a keyed lead": _changes(request.lead),
        **{f"a keyed {name}": True for name in direction.keyed},
    }
    if found := [what for what, present in unsteady.items() if present]:
        raise FootfallError(f"{_NO_LOOP} {' or '.join(found)}. Leave that out, or turn Loop off.")


def _changes(names: Any) -> bool:
    return isinstance(names, Mapping) and len(set(names.values())) > 1


def _route(
    path: Any, guide: bpy.types.Object | None, setting: Setting
) -> Work[tuple[Path | Trail | None, tuple[Notice, ...]]]:
    if guide is None:
        return (None if path is None else read_points(path, setting)), ()
    if guide.type == "CURVE":
        return (yield from read_curve(guide, setting))
    return (yield from read_trail(guide, setting)), ()
