"""Why a walk failed, and what to try."""

from __future__ import annotations

from .coupling import System

UNEVEN_LEGS = 0.008  # of their length


def fall_cause(system: System, *, pushed_over: bool) -> str:
    """The likeliest, with its way out."""
    left_m, right_m = (leg.length_m for leg in system.walker.legs)
    if pushed_over:
        return "A push was more than it could catch. Push more gently, or at another frame."
    if abs(left_m / right_m - 1) > UNEVEN_LEGS:
        return "With no knees, it bears legs that differ by only about 1%. Make them more alike."
    if system.oscillator is None:
        return "A passive walker needs even legs and a slight downhill slope. Try Entrained."
    return "Try a gentler slope, more ordinary legs or another preset, or use Tune."
