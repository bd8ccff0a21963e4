"""The numeric style controls, described once for the panel, the command line and presets."""

from __future__ import annotations

from typing import NamedTuple

from ..motion.controls import Controls


class Dial(NamedTuple):
    label: str
    help: str


# By `api.generate_gait`'s keyword; defaults and limits are in `motion.controls`.
DIALS = {
    "stride_length": Dial(
        "Stride Length", "Length of a stride, times the natural one; cadence keeps the speed"
    ),
    "step_height": Dial("Step Height", "How high the feet lift, times the natural height"),
    "stance_width": Dial(
        "Stance Width", "Gap between the left and right feet, times the natural gap"
    ),
    "crouch": Dial("Crouch", "How low the body is carried, from upright to a full crouch"),
    "bounce": Dial("Bounce", "Rise and fall of the body, times the natural amount"),
    "spine": Dial("Spine", "Bend and twist of the back, times the natural amount"),
    "head": Dial("Head", "Nod of the neck and head, times the natural amount"),
    "tail": Dial("Tail", "Swing of the tail, times the natural amount"),
    "variation": Dial("Variation", "Random difference from one stride to the next"),
    "coupling": Dial("Coupling", "How firmly the legs pull each other back into rhythm"),
}
DIAL_DEFAULTS: dict[str, float] = {key: getattr(Controls, key) for key in DIALS}
