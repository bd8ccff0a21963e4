"""Generate Gait's controls as Blender properties, for the operator and for the stored settings.

Each has the name of `api.generate_gait`'s keyword. One that may be None has a `use_` switch.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
)

from ..api.gait import MAX_KEYS_PER_FRAME
from ..cpg.gaits import GAIT_NUMBERS, gait_names
from ..ga.settings import WORLD_ERRORS_M
from ..motion.controls import RANGES
from ..rigs.rig_map import LEGS
from ..scene.dials import DIAL_DEFAULTS, DIALS
from ..scene.preset_format import MAX_SEED, MAX_SPEED_M_S

OPTIONAL = ("speed", "frames", "duty", "phase_offsets", "clean_error_m")
GAIT_HELP = {
    "auto": "The gait that suits the speed and the body's size",
    "walk": "Always a foot on the ground",
    "amble": "The walk's four beats, quickened",
    "trot": "Diagonal legs together",
    "pace": "The legs of one side together",
    "canter": "Three beats and a moment in the air",
    "transverse_gallop": "Four beats, with the same lead fore and hind, as a horse gallops",
    "rotary_gallop": "Four beats that go round the body, as a cat gallops",
    "gallop": "This species' own gallop",
    "bound": "Both hind legs, then both forelegs",
    "pronk": "All four legs together",
    "run": "A moment in the air after each step",
}
LEAD_ITEMS = (
    ("auto", "Auto", "Let Footfall choose", 0),
    ("left", "Left", "The left forefoot lands last", 1),
    ("right", "Right", "The right forefoot lands last", 2),
)


@cache  # Blender keeps no reference to the strings of a dynamic enum
def gait_items(kind: str | None) -> list[tuple[str, str, str, int]]:
    """The gaits of one kind of rig, or all of them."""
    return [
        (name, name.replace("_", " ").title(), GAIT_HELP.get(name, ""), GAIT_NUMBERS[name])
        for name in (gait_names(kind) if kind else GAIT_NUMBERS)
    ]


def limit_keywords(low: float, high: float, *, clamp: bool) -> dict[str, float]:
    """Without `clamp` the limits are soft, so that a script's bad value is refused, not altered."""
    return {"soft_min": low, "soft_max": high} | ({"min": low, "max": high} if clamp else {})


def gait_properties(
    gaits: Callable[..., Any], *, clamp: bool, extra: Callable[[str], dict[str, Any]]
) -> dict[str, Any]:
    """Annotations for a class. `extra` gives further keywords for the property of each name."""
    properties = {}

    def add(key: str, make: Callable[..., Any], label: str, tip: str, **keywords: Any) -> None:
        properties[key] = make(name=label, description=tip, **keywords, **extra(key))

    limits = partial(limit_keywords, clamp=clamp)

    add("gait", EnumProperty, "Gait", "The pattern of footfalls", items=gaits, default=0)
    add("lead", EnumProperty, "Lead", "Which forefoot lands last", items=LEAD_ITEMS)
    # Blender's velocity unit follows the scene's unit scale, and this is metres at any scale.
    speed = {"default": 1.3, "step": 5, **limits(0, MAX_SPEED_M_S), "soft_max": 20}
    add("speed", FloatProperty, "Speed (m/s)", "Ground speed in metres a second", **speed)
    add("frames", IntVectorProperty, "Frames", "First and last frame", size=2, default=(1, 250))
    add("loop", BoolProperty, "Loop", "Key one seamless stride and repeat it with Cycles modifiers")
    add("in_place", BoolProperty, "In Place", "Stay on the spot instead of travelling on the root")
    tip = "More keys hold fast feet still between frames, for motion blur"
    add(
        "keys_per_frame",
        IntProperty,
        "Keys per Frame",
        tip,
        default=1,
        **limits(1, MAX_KEYS_PER_FRAME),
    )
    tip = "Keep the previous Footfall action instead of rewriting it"
    add("new_action", BoolProperty, "New Action", tip)
    tip = "How far a joint or sole may stray for the sake of fewer keys, in metres"
    shape: dict[str, Any] = {"default": 0.002, **limits(*WORLD_ERRORS_M)}
    add("clean_error_m", FloatProperty, "Clean Error (m)", tip, **shape)
    properties["clean_error_mm"] = in_millimetres("clean_error_m", "Clean (mm)")
    tip = "Leave far fewer keys, with the feet still planted. This takes some seconds"
    add("use_clean_error_m", BoolProperty, "Clean Curves", tip)
    add("seed", IntProperty, "Seed", "Which random variation", **limits(0, MAX_SEED))
    for key, dial in DIALS.items():
        shape = {"default": DIAL_DEFAULTS[key], "subtype": "FACTOR", **limits(*RANGES[key])}
        add(key, FloatProperty, dial.label, dial.help, **shape)
    shape = {"default": 0.6, "subtype": "FACTOR", **limits(*RANGES["duty"])}
    add("duty", FloatProperty, "Duty", "The share of a stride that each foot is down", **shape)
    tip = "When each foot lands, as a fraction of the stride: LF, RF, LH, RH, or else L, R"
    shape = {"size": 4, "step": 1, **limits(0, 1)}
    add("phase_offsets", FloatVectorProperty, "Phase Offsets", tip, **shape)
    for key, label, otherwise in (
        ("speed", "Speed", "the natural one for the gait and the body's size"),
        ("frames", "Frames", "the scene's range"),
        ("duty", "Duty", "the one that follows from the gait and speed"),
        ("phase_offsets", "Phase Offsets", "the gait's own"),
    ):
        add(f"use_{key}", BoolProperty, f"Custom {label}", f"Set this instead of using {otherwise}")
    return properties


def in_millimetres(key: str, label: str) -> Any:
    """A field that shows and sets the property `key`, which is in metres at any unit scale."""
    return FloatProperty(
        name=label,
        description="How far any joint or sole may stray, in millimetres",
        min=1000 * WORLD_ERRORS_M[0],
        max=1000 * WORLD_ERRORS_M[1],
        soft_min=0.1,
        soft_max=50,
        step=10,
        options={"HIDDEN", "SKIP_SAVE"},
        get=lambda self: 1000 * getattr(self, key),
        set=lambda self, value: setattr(self, key, value / 1000),
    )


KEYWORDS = (
    *("gait", "lead", "loop", "in_place", "keys_per_frame", "new_action", "seed"),
    *DIALS,
    *OPTIONAL,
)


def as_typed(value: float) -> float:
    """Blender stores 1.325 as 1.32500005; the shortest decimal that fits is what was meant."""
    return float(str(np.float32(value)))


def read_options(source: Any, kind: str) -> dict[str, Any]:
    """The properties as keywords for `api.generate_gait`."""
    options = {key: getattr(source, key) for key in KEYWORDS}
    options |= {key: as_typed(value) for key, value in options.items() if type(value) is float}
    options["frames"] = tuple(source.frames)
    offsets = map(as_typed, source.phase_offsets)
    options["phase_offsets"] = dict(zip(LEGS[kind], offsets, strict=False))
    options["lead"] = None if source.lead == "auto" else source.lead
    return options | {key: None for key in OPTIONAL if not getattr(source, f"use_{key}")}


def write_options(target: Any, options: Mapping[str, Any], kind: str) -> None:
    """The inverse of `read_options`, for the keywords that are given."""
    for key, value in options.items():
        if key in OPTIONAL:
            setattr(target, f"use_{key}", value is not None)
            if value is None:
                continue
        if key == "phase_offsets":
            target.phase_offsets[: len(value)] = [value[leg] for leg in LEGS[kind]]
        else:
            setattr(target, key, "auto" if value is None else value)
