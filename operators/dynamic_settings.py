"""A dynamic walk's choices as properties: for its operators, and on the character as `walk_*`."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)

from ..errors import FootfallError
from ..physics import choices
from ..scene.frames import LAST_FRAME
from .properties import as_typed, limit_keywords

WALKER = ("downhill_deg", "leg_mass_scale", "leg_length_scale")
WALK = (*WALKER, "entrained", "oscillator", "steps", "add_walker")
WANTED = ("step_length_m", "steps_per_minute")
TUNED = "tuned"
# The numbers are stored in .blend files.
OSCILLATORS = (
    ("natural", "Natural", "A person's everyday walk", 0),
    ("stroll", "Stroll", "Shorter, slower steps", 1),
    ("brisk", "Brisk", "Longer, quicker steps, and the hardest to knock over", 2),
    ("paper", "Paper", "The reference walker's short steps, with no push-off", 3),
    (TUNED, "Tuned", "What Tune last found for this character", 4),
)


class FootfallPush(bpy.types.PropertyGroup):
    frame: IntProperty(
        name="Frame",
        description="When the push comes",
        min=-LAST_FRAME,
        max=LAST_FRAME,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    speed_m_s: FloatProperty(
        name="m/s",
        description="The speed that the push adds, from behind; below 0, from the front",
        default=0.3,
        min=-choices.HARDEST_PUSH_M_S,
        max=choices.HARDEST_PUSH_M_S,
        soft_min=-1,
        soft_max=1,
        step=1,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )


def walk_properties(
    keys: Iterable[str], prefix: str, *, clamp: bool, **extra: Any
) -> dict[str, Any]:
    def limits(hard: tuple[float, float], soft: tuple[float, float]) -> dict[str, Any]:
        return (
            limit_keywords(*hard, clamp=clamp) | {"soft_min": soft[0], "soft_max": soft[1]} | extra
        )

    properties = {
        "downhill_deg": FloatProperty(
            name="Downhill (°)",
            description="The ramp's slope; below 0 is uphill",
            step=10,
            **limits(choices.SLOPES_DEG, (-5, 10)),
        ),
        "leg_mass_scale": FloatVectorProperty(
            name="Leg Mass",
            description="A factor on each leg's mass, the left first. A heavier leg limps",
            size=2,
            default=(1, 1),
            step=5,
            **limits(choices.MASS_SCALES, (0.5, 3)),
        ),
        "leg_length_scale": FloatVectorProperty(
            name="Leg Length",
            description="A factor on the length of each of the walker's legs, the left first. "
            "It falls if they differ by much over 1%",
            size=2,
            default=(1, 1),
            step=0.2,
            precision=3,
            **limits(choices.LENGTH_SCALES, (0.8, 1.2)),
        ),
        "entrained": BoolProperty(
            name="Entrained",
            description="An oscillator drives the legs. Without it, only a downhill slope does",
            default=True,
            **extra,
        ),
        "oscillator": EnumProperty(
            name="Oscillator", description="What drives the legs", items=OSCILLATORS, **extra
        ),
        "steps": IntProperty(
            name="Steps",
            description="How many steps to take",
            default=20,
            **limits((1, choices.MOST_STEPS), (1, 100)),
        ),
        "add_walker": BoolProperty(
            name="Bare Walker",
            description="Show the two-legged walker itself, beside the character",
            **extra,
        ),
        "step_length_m": FloatProperty(
            name="Step (m)",
            description="The wanted length of a step, from one foot to the other",
            default=0.65,
            step=1,
            **limits(choices.STEP_LENGTHS_M, (0.1, 1.5)),
        ),
        "steps_per_minute": FloatProperty(
            name="Steps a Minute",
            description="The wanted cadence",
            default=105,
            step=100,
            precision=0,
            **limits(choices.CADENCES_PER_MIN, (60, 200)),
        ),
    }
    return {prefix + key: properties[key] for key in keys}


def stored_walk_properties(**extra: Any) -> dict[str, Any]:
    hidden = {"options": {"HIDDEN"}, "override": extra["override"]}
    return walk_properties((*WALK, *WANTED), "walk_", clamp=True, **extra) | {
        "walk_pushes": CollectionProperty(
            type=FootfallPush, override={*extra["override"], "USE_INSERTION", "NO_PROPERTY_NAME"}
        ),
        "walk_tuned": StringProperty(**hidden),  # JSON: the oscillator, and the step that it takes
        "walk_result": StringProperty(**hidden),  # JSON: what the panel says of the last walk
    }


def read_walk(source: Any, prefix: str, keys: Iterable[str]) -> dict[str, Any]:
    """As keywords for the api."""

    def typed(value: Any) -> Any:
        if isinstance(value, bool | int | str):
            return value
        return as_typed(value) if isinstance(value, float) else tuple(map(as_typed, value))

    return {key: typed(getattr(source, prefix + key)) for key in keys}


def read_pushes(settings: Any) -> dict[int, float]:
    pushes: dict[int, float] = defaultdict(float)
    for push in settings.walk_pushes:
        pushes[push.frame] += as_typed(push.speed_m_s)
    return pushes


def tuned(settings: Any) -> dict[str, Any]:
    """Empty before the first Tune."""
    found: dict[str, Any] = json.loads(settings.walk_tuned or "{}")
    return found


def chosen_oscillator(settings: Any, name: str, *, entrained: bool) -> Any:
    if name != TUNED:
        return name
    if entrained and not tuned(settings):
        raise FootfallError(
            f"'{settings.id_data.name}' has not been tuned. Click Tune, or choose a preset."
        )
    return tuned(settings).get("oscillator", choices.DEFAULT_PRESET)
