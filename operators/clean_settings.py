"""Clean Curves' controls: for its operator, and stored on the scene as `footfall_clean`.

Each has the name of `api.clean_curves`' keyword.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from ..api.cleaning import Plan
from ..errors import FootfallError
from ..ga.settings import ANGLES_DEG, MOST_DENOISE, WORLD_ERRORS_M, Settings
from ..scene.frames import MAX_FRAMES
from ..scene.preset_format import MAX_SEED
from .layout import draw_frames, split_column
from .properties import as_typed, in_millimetres, limit_keywords

VERSION = 1
MODES = (
    ("CHANNEL", "Per Channel", "Keep each curve within an angle, or a matching distance", 0),
    ("WORLD", "World Space", "Keep every joint and sole within a distance, and feet planted", 1),
    ("POSES", "Key Poses", "Key the whole body on a few frames, at contacts and extremes", 2),
)
MODE_KEYWORDS = {"WORLD": "max_world_error_m", "POSES": "key_poses"}
EFFORTS = (
    ("quick", "Quick", "A short search, which leaves about a tenth more keys", 0),
    ("thorough", "Thorough", "The full search", 1),
)
SHARES = {
    "crossover": "The share of each generation that joins the best stretches of two parents",
    "mutation": "The share of each generation that tries doing without some keys",
    "elite": "The share of each generation that is carried over. What is left is tuned",
}
KEYWORDS = ("max_angle_deg", "denoise", "remove_spikes", "effort", "seed", *SHARES)
STORED = (*KEYWORDS, *MODE_KEYWORDS.values(), "mode", "only_selected", "use_frames", "frames")


def clean_properties(*, clamp: bool, **extra: Any) -> dict[str, Any]:
    properties = {"max_world_error_mm": in_millimetres("max_world_error_m", "Max Error (mm)")}
    limits = partial(limit_keywords, clamp=clamp)

    def add(key: str, make: Any, label: str, tip: str, **keywords: Any) -> None:
        properties[key] = make(name=label, description=tip, **keywords, **extra)

    add("mode", EnumProperty, "Mode", "What limits the cleaning", items=MODES)
    tip = (
        "How far a rotation may stray, in degrees. A location may stray as far as that moves a limb"
    )
    shape: dict[str, Any] = {
        "default": Plan.max_angle_deg,
        "step": 5,
        **limits(*ANGLES_DEG),
        "soft_max": 5,
    }
    add("max_angle_deg", FloatProperty, "Max Angle (°)", tip, **shape)
    tip, shape = "How far any joint or sole may stray, in metres", limits(*WORLD_ERRORS_M)
    add("max_world_error_m", FloatProperty, "Max Error (m)", tip, default=0.002, **shape)
    tip, shape = "How many frames to key, the first and last included", limits(2, MAX_FRAMES)
    add("key_poses", IntProperty, "Poses", tip, default=24, **shape | {"soft_max": 200})
    tip = "Smooth baked curves first. 1 takes out the noise that is measured, and 2 smooths heavily"
    add("denoise", FloatProperty, "Denoise", tip, subtype="FACTOR", **limits(0, MOST_DENOISE))
    tip = "Mend glitches of up to three frames, such as a lost marker or a T-pose at the start"
    add("remove_spikes", BoolProperty, "Remove Spikes", tip)
    tip = "Clean only the keys or channels selected in the Graph Editor, or else the selected bones"
    add("only_selected", BoolProperty, "Only Selected", tip)
    add("use_frames", BoolProperty, "Custom Frames", "Leave the keys outside a range as they are")
    add("frames", IntVectorProperty, "Frames", "First and last frame", size=2, default=(1, 250))
    add("effort", EnumProperty, "Effort", "How long to search", items=EFFORTS, default="thorough")
    add("seed", IntProperty, "Seed", "The same seed gives the same keys", **limits(0, MAX_SEED))
    for key, tip in SHARES.items():
        shape = {"default": getattr(Settings, key), "subtype": "FACTOR", **limits(0, 1)}
        add(key, FloatProperty, key.title(), tip, **shape)
    return properties


def read_options(source: Any) -> dict[str, Any]:
    """The properties as keywords for `api.clean_curves`."""
    keys = (*KEYWORDS, *(key for mode, key in MODE_KEYWORDS.items() if mode == source.mode))
    options = {key: getattr(source, key) for key in keys}
    options |= {key: as_typed(value) for key, value in options.items() if type(value) is float}
    return options | {"frames": tuple(source.frames) if source.use_frames else None}


def draw_clean(layout: bpy.types.UILayout, values: Any) -> None:
    column = split_column(layout)
    column.prop(values, "mode")
    limit = {"CHANNEL": "max_angle_deg", "WORLD": "max_world_error_mm", "POSES": "key_poses"}
    column.prop(values, limit[values.mode])
    for key in ("denoise", "remove_spikes", "only_selected"):
        column.prop(values, key)
    split_column(column, active=values.mode != "POSES").prop(values, "effort")


def draw_advanced(layout: bpy.types.UILayout, values: Any) -> None:
    draw_frames(split_column(layout), values)
    search = split_column(layout, active=values.mode != "POSES", align=True)
    for key in (*SHARES, "seed"):
        search.prop(values, key)


def settings_of(scene: bpy.types.Scene) -> Any:
    if scene.footfall_clean.version > VERSION:
        raise FootfallError("A newer Footfall saved the Clean Curves settings. Update Footfall.")
    return scene.footfall_clean


def _stamp(settings: Any, _context: bpy.types.Context) -> None:
    settings.version = max(settings.version, VERSION)


class FootfallCleanSettings(bpy.types.PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    last_result: StringProperty(options={"HIDDEN"}, update=_stamp)


FootfallCleanSettings.__annotations__ |= clean_properties(clamp=True, options=set(), update=_stamp)


def register() -> None:
    bpy.utils.register_class(FootfallCleanSettings)
    bpy.types.Scene.footfall_clean = PointerProperty(type=FootfallCleanSettings)


def unregister() -> None:
    del bpy.types.Scene.footfall_clean
    bpy.utils.unregister_class(FootfallCleanSettings)
