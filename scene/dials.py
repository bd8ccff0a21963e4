"""The numeric style controls, described once for the panel, the command line and presets."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ..motion.controls import Controls


class Dial(NamedTuple):
    label: str
    help: str
    kind: Literal["factor", "degrees", "switch"] = "factor"  # a switch is 0 or 1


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
    "lean": Dial("Lean", "Tilt into bends and with changes of speed, times the natural amount"),
    "idle": Dial("Idle", "Breathing and weight shifts at a stand, times the natural amount"),
    "look": Dial("Look", "How far the head turns towards the look-at target"),
    "freeze": Dial("Freeze", "Stop in mid-step with a foot raised, instead of square", "switch"),
    "facing": Dial(
        "Facing",
        "Degrees that the body faces to the left of its way; 90 side-steps, and keys turn it",
        "degrees",
    ),
    "limp": Dial("Limp", "How much the Limp gait spares the left leg, or below 0 the right"),
}
DIAL_DEFAULTS: dict[str, float] = {key: getattr(Controls, key) for key in DIALS}
