"""How each shape of the mouth moves the face, the teeth and the tongue."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats
from .mesh import smoothstep
from .mouth_recipe import Mouth, Viseme

JAW_WAY = np.array([0, 0.3, -1.0])  # it swings back as it drops
JAW_DEPTH_M = (0.03, 0.08)  # behind the lips: the skin lets go of the jaw between these
JAW_LINE_M = 0.045  # the height over which the cheek passes from skull to jaw
CORNER = 0.48  # the share of the jaw's drop that the corners of the mouth take
# How far from the line between the lips they draw the skin along.
ASIDE_M, ABOVE_M, BELOW_M, BEHIND_M = 0.04, 0.024, 0.036, 0.045
POUT_M, POUT_REACH_M, POUT_SWELL = 0.007, 0.018, 0.25
PRESS_M = 0.0015  # lips that roll in go no further back, since the teeth are there
FACE_CURVE = 8.0  # the face falls back by this times x squared, and the corners slide round it
UPPER_CLOSING = 0.2  # the lower lip does the rest


def face_offsets(mouth: Mouth, viseme: Viseme, points_m: Floats) -> Floats:
    """How far each of the face's points (points, 3) moves."""
    x, depth, height = (points_m - mouth.at_m).T
    height = height - mouth.smile(x)
    half_width, above, below, _ = mouth.lip_line_m
    # The sine of the angle in elliptic coordinates about the corners. It jumps from 1 on the upper
    # lip to -1 on the lower, opens the lips as an ellipse, and is smooth everywhere else.
    side = np.sin(np.arccosh((np.abs(x) + 1j * height) / half_width).imag)
    upper, lower = side.clip(min=0), -side.clip(max=0)
    reach = [
        (np.abs(x) - half_width).clip(min=0) / ASIDE_M,
        height / np.where(height > 0, ABOVE_M, BELOW_M),
        (depth - FACE_CURVE * x**2).clip(min=0) / BEHIND_M,
    ]
    near = smoothstep(1.15 * (1 - np.linalg.norm(reach, axis=0)))

    chin = smoothstep(0.4 - height / JAW_LINE_M)
    jaw = near * (CORNER * (1 - upper) + (1 - CORNER) * lower) + (1 - near) * chin
    jaw *= smoothstep((JAW_DEPTH_M[1] - depth) / (JAW_DEPTH_M[1] - JAW_DEPTH_M[0]))

    swell = POUT_SWELL * viseme.rounding
    wider = x * (viseme.width - 1)
    pout_m = max(POUT_M * viseme.rounding, -PRESS_M)
    pout = pout_m * smoothstep(1 - np.hypot(height, x / 3) / POUT_REACH_M)
    back = FACE_CURVE * wider * (2 * x + wider) - pout + viseme.tuck * lower
    gap = (above + below) * (1 + swell) + viseme.jaw + viseme.lift
    closing = viseme.closure * gap * ((1 - UPPER_CLOSING) * lower - UPPER_CLOSING * upper)
    back -= viseme.closure * viseme.jaw * JAW_WAY[1] * lower
    lips = np.column_stack([wider, back, swell * height + viseme.lift * upper + closing])
    offsets: Floats = near[:, None] * lips + np.outer(jaw, jaw_offset(viseme))
    return offsets


def jaw_offset(viseme: Viseme) -> Floats:
    return viseme.jaw * JAW_WAY


def tongue_offset(viseme: Viseme) -> Floats:
    forward, up = viseme.tongue
    return jaw_offset(viseme) + np.array([0, -forward, up])
