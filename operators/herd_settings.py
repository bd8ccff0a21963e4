"""A herd's layout as properties: for its operator, and among the leader's settings as `herd_*`."""

from __future__ import annotations

from typing import Any

from bpy.props import FloatProperty, IntProperty

from ..motion.herding.herd import LAYOUT, MOST_ANIMALS, WIDEST_M, Layout
from .properties import as_typed, limit_keywords


def herd_properties(prefix: str, *, clamp: bool, **extra: Any) -> dict[str, Any]:
    metres = {
        **limit_keywords(0, WIDEST_M, clamp=clamp),
        "soft_max": 100,
        "step": 10,
        "precision": 1,
    }
    properties = {
        "count": IntProperty(
            name="Count",
            description="How many animals, the leader included",
            default=12,
            **limit_keywords(1, MOST_ANIMALS, clamp=clamp) | {"soft_max": 200},
            **extra,
        ),
        "width_m": FloatProperty(
            name="Width (m)",
            description="Across the whole herd; 0 suits it to the count",
            **metres,
            **extra,
        ),
        "spacing_m": FloatProperty(
            name="Spacing (m)",
            description="The least from one animal to the next in its lane; 0 is close and safe",
            **metres,
            **extra,
        ),
        "variety": FloatProperty(
            name="Variety",
            description="How much the animals differ in size and style",
            default=Layout.variety,
            subtype="FACTOR",
            **limit_keywords(0, 1, clamp=clamp),
            **extra,
        ),
    }
    return {prefix + key: made for key, made in properties.items()}


def read_layout(source: Any, prefix: str) -> dict[str, Any]:
    """As keywords for `api.generate_herd`."""
    layout = {key: getattr(source, prefix + key) for key in LAYOUT}
    layout |= {key: as_typed(value) for key, value in layout.items() if type(value) is float}
    return layout | {key: layout[key] or None for key in ("width_m", "spacing_m")}
