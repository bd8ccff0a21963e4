"""Why a walk failed, and what to try."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .coupling import System
from .trace import Trace
from .walking import Push

RECOVERY_STEPS = 5
SHRUNK = 0.8  # of the first stride
UNEVEN_LEGS = 0.008  # of their length


def is_shrinking(trace: Trace, pushes: Sequence[Push]) -> bool:
    """Whether the last stride is well short of the first, with no recent push to blame."""
    strides_m = trace.marks_m[2:] - trace.marks_m[:-2]
    shrunk = len(strides_m) > 1 and strides_m[-1] < SHRUNK * strides_m[0]
    return bool(shrunk) and not _lately_pushed(trace, pushes)


def fall_cause(system: System, trace: Trace, pushes: Sequence[Push]) -> str:
    """The likeliest, with its way out."""
    left_m, right_m = (leg.length_m for leg in system.walker.legs)
    if _lately_pushed(trace, pushes):
        return "A push was more than it could catch. Push more gently, or at another frame."
    if abs(left_m / right_m - 1) > UNEVEN_LEGS:
        return "With no knees, it bears legs that differ by only 1 to 3%. Make them more alike."
    if system.oscillator is None:
        return "A passive walker needs even legs and a slight downhill slope. Try Entrained."
    return "Try a gentler slope, more ordinary legs or another preset, or use Tune."


def _lately_pushed(trace: Trace, pushes: Sequence[Push]) -> bool:
    times_s = np.array([push.time_s for push in pushes if push.speed_m_s])
    since_s = trace.strikes_s[-RECOVERY_STEPS - 1 :][0]
    return bool(((times_s >= since_s) & (times_s <= trace.times_s[-1])).any())
