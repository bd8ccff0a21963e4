"""Generate Gait's controls as Blender properties, for the operator and for the stored settings.

Each has the name of `api.generate_gait`'s keyword. One that may be None has a `use_` switch.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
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

from ..cpg.gaits import GAIT_NUMBERS, gait_names
from ..ga.settings import WORLD_ERRORS_M
from ..motion.controls import RANGES
from ..rigs.rig_map import LEGS
from ..scene.dials import DIAL_DEFAULTS, DIALS
from ..scene.frames import MAX_KEYS_PER_FRAME
from ..scene.preset_format import MAX_SEED, MAX_SPEED_M_S

OPTIONAL = ("speed", "frames", "duty", "phase_offsets", "clean_error_m", "arrive", "only_frames")
MENUS = ("lead", "start", "end", "strike")  # in which "auto" stands for None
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
    "happy_walk": "A bouncing walk on bent knees, with swinging arms",
    "tiptoe": "Creeping on the balls of the feet",
    "limp": "Sparing one leg; Limp says which, and how much",
    "fast_run": "A sprint on the forefeet",
    "hop": "Both feet together",
    "long_hop": "Both feet together, from a deep crouch and a long way",
}
LEAD_ITEMS = (
    ("auto", "Auto", "Let Footfall choose", 0),
    ("left", "Left", "The left forefoot lands last", 1),
    ("right", "Right", "The right forefoot lands last", 2),
)
STRIKE_ITEMS = (
    ("auto", "Auto", "As suits the gait", 0),
    ("heel", "Heel", "The heel lands first", 1),
    ("midfoot", "Midfoot", "The foot lands flat", 2),
    ("forefoot", "Forefoot", "The ball of the foot lands first", 3),
)
START_ITEMS = (
    ("auto", "Auto", "Already moving, unless the speed starts at zero", 0),
    ("standing", "Standing", "Set off from a stand", 1),
    ("moving", "Moving", "Enter at speed", 2),
)
END_ITEMS = (
    ("auto", "Auto", "Stop only if the guide runs out", 0),
    ("standing", "Standing", "Pull up, and stand square", 1),
    ("moving", "Moving", "Leave at speed", 2),
)


@cache  # Blender keeps no reference to the strings of a dynamic enum
def gait_items(kind: str | None, *, with_auto: bool = True) -> list[tuple[str, str, str, int]]:
    """The gaits of one kind of rig, or all of them."""
    return [
        (name, name.replace("_", " ").title(), GAIT_HELP.get(name, ""), GAIT_NUMBERS[name])
        for name in (gait_names(kind) if kind else GAIT_NUMBERS)
        if with_auto or name != "auto"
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
    add("strike", EnumProperty, "Strike", "Which part of a biped's foot lands", items=STRIKE_ITEMS)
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
    add("start", EnumProperty, "Start", "How the performance begins", items=START_ITEMS)
    add("end", EnumProperty, "End", "How the performance ends", items=END_ITEMS)
    add(
        "arrive",
        IntProperty,
        "Arrive",
        "The frame at which the guide's end is reached",
        default=200,
    )
    tip = "Reach the guide's end on a given frame, and let the speed follow"
    add("use_arrive", BoolProperty, "Arrival Frame", tip)
    tip = "First and last frame to regenerate; the keys outside them stay as they are"
    add("only_frames", IntVectorProperty, "Range", tip, size=2, default=(1, 48))
    tip = "Have Live Update regenerate only the range, and keep the keys outside it"
    add("use_only_frames", BoolProperty, "Limit Live Update", tip)
    for key, dial in DIALS.items():
        shape = {"default": DIAL_DEFAULTS[key], **limits(*RANGES[key])}
        if dial.kind == "switch":
            add(key, BoolProperty, dial.label, dial.help, default=bool(DIAL_DEFAULTS[key]))
        elif dial.kind == "degrees":  # and not an angle, which a script would give in radians
            shape |= {"soft_min": -180, "soft_max": 180, "step": 100, "precision": 1}
            add(key, FloatProperty, f"{dial.label} (°)", dial.help, **shape)
        else:
            add(key, FloatProperty, dial.label, dial.help, subtype="FACTOR", **shape)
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
    *("gait", *MENUS, "loop", "in_place", "keys_per_frame", "new_action", "seed"),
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
    options |= {key: float(options[key]) for key in DIALS}
    options |= {key: tuple(options[key]) for key in ("frames", "only_frames")}
    offsets = map(as_typed, source.phase_offsets)
    options["phase_offsets"] = dict(zip(LEGS[kind], offsets, strict=False))
    options |= {key: None for key in MENUS if options[key] == "auto"}
    return options | {key: None for key in OPTIONAL if not getattr(source, f"use_{key}")}


def without(options: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """The options, with these left to the guide or to their defaults."""
    return {**options, **{key: "auto" if key == "gait" else None for key in keys}}


def write_options(target: Any, options: Mapping[str, Any], kind: str) -> None:
    """The inverse of `read_options`, for the keywords that are given."""
    for key, value in options.items():
        if key in OPTIONAL:
            setattr(target, f"use_{key}", value is not None)
            if value is None:
                continue
        if key == "phase_offsets":
            target.phase_offsets[: len(value)] = [value[leg] for leg in LEGS[kind]]
        elif key in DIALS and DIALS[key].kind == "switch":
            setattr(target, key, value >= 0.5)
        else:
            setattr(target, key, "auto" if value is None else value)
