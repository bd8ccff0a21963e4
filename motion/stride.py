"""From a gait, a speed and a body's size to stride, cadence and duty."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..cpg.gaits import touchdowns
from ..errors import FootfallError, Notice
from ..rigs.rig import Rig
from .controls import Controls
from .style import GaitStyle, Style, Timing, load_style

GRAVITY = 9.81
# Several times a cheetah's, for its size.
MAX_FROUDE = 1000.0
# Below their natural speed, animals shorten the stride sooner than slow it past this factor.
SLOWEST_STRIDE = {"walking": 1.6, "springing": 1.2}
FEWEST_LOOP_FRAMES = 3


@dataclass(frozen=True)
class Stride:
    gait: str
    style: GaitStyle
    speed_m_s: float
    period_s: float
    duty: float
    touchdowns: Mapping[str, float]  # by leg, as fractions of the stride
    vigour: float  # the oscillators' amplitude: 1 at the natural speed, 0 at a stand
    warnings: tuple[Notice, ...]

    @property
    def length_m(self) -> float:
        return self.speed_m_s * self.period_s

    def in_whole_frames(self, fps: float) -> Stride:
        """The nearest stride that can loop, at the same speed."""
        frames = round(self.period_s * fps)
        if frames < FEWEST_LOOP_FRAMES:
            raise FootfallError(
                f"A stride lasts only {self.period_s * fps:.1f} frames, too few for a loop. "
                "Raise the frame rate or lower the speed."
            )
        return replace(self, period_s=frames / fps)


def speed_m_s(froude: float, hip_height_m: float) -> float:
    return math.sqrt(froude * GRAVITY * hip_height_m)


def plan_stride(
    rig: Rig, gait: str, speed: float | None, lead: str | None, controls: Controls
) -> Stride:
    """`gait` may be "auto" or an alias; a `speed` of None is the gait's natural one."""
    style, size = load_style(rig.map.style, rig.map.kind), rig.hip_height_m
    if speed is not None and speed > speed_m_s(MAX_FROUDE, size):
        raise FootfallError(
            f"A speed of {speed:g} m/s is past the limit for a body of this size, "
            f"{speed_m_s(MAX_FROUDE, size):.3g} m/s. Lower the speed or check the scene's units."
        )
    if gait == "auto":
        gait = _fitting_gait(style, (speed or 0) ** 2 / (GRAVITY * size))
    gait = style.aliases.get(gait, gait)
    timing = style.timing(gait)
    natural_speed = speed_m_s(timing.froude, size)
    speed = natural_speed if speed is None else speed
    look = style.gait(gait, speed / natural_speed)
    warnings = _speed_warnings(style, gait, speed, size)

    # Equal Froude numbers give equal strides in hip heights, whatever the animal's size.
    relative_froude = max(speed / natural_speed, 1e-6) ** 2
    slowest = SLOWEST_STRIDE["springing" if look.trunk.spring else "walking"]
    slowing = min(relative_froude ** (timing.stride_exponent - 0.5), slowest)
    period = timing.stride * size / natural_speed * slowing * controls.stride_length
    duty = controls.duty or _duty(timing, relative_froude, look.trunk.spring, controls)
    if speed * period * duty > timing.longest_stance * size:
        period = timing.longest_stance * size / (speed * duty)
        if controls.stride_length > 1 or controls.duty:
            message = f"The legs reach a stride of only {speed * period:.2f} m in this {gait}."
            warnings += (Notice("stride_limited", None, message),)

    unknown = set(controls.phase_offsets or ()) - set(rig.map.legs)
    if unknown:
        raise FootfallError(
            f"phase_offsets names {', '.join(sorted(map(repr, unknown)))}, "
            f"but a {rig.map.kind}'s legs are {', '.join(rig.map.legs)}."
        )
    landings = touchdowns(gait, rig.map.kind, lead) | {
        leg: float(offset) for leg, offset in (controls.phase_offsets or {}).items()
    }
    vigour = min(speed * period / (timing.stride * size), 1.3) ** 0.5
    return Stride(gait, look, speed, period, duty, landings, vigour, warnings)


def _duty(timing: Timing, relative_froude: float, spring: bool, controls: Controls) -> float:
    duty = timing.duty * relative_froude**timing.duty_exponent
    if spring:  # a longer running stride is partly a longer flight
        duty /= controls.stride_length**0.5
    return float(min(max(duty, timing.duty_range[0]), timing.duty_range[1]))


def _fitting_gait(style: Style, froude: float) -> str:
    return [gait for gait, start in style.auto.items() if froude >= start][-1]


def _speed_warnings(style: Style, gait: str, speed: float, size: float) -> tuple[Notice, ...]:
    if speed == 0:
        return (Notice("standing", None, "The speed is 0, so the character stands still."),)
    low, high = (speed_m_s(froude, size) for froude in style.timing(gait).froude_range)
    if low <= speed <= high:
        return ()
    fitting = _fitting_gait(style, speed**2 / (GRAVITY * size))
    same = style.aliases.get(fitting, fitting) == gait
    advice = f"No gait is faster than the {fitting}." if same else f"Try '{fitting}'."
    message = (
        f"{speed:g} m/s is too {'slow' if speed < low else 'fast'} for a {gait.replace('_', ' ')}, "
        f"which suits {low:.1f} to {high:.1f} m/s at this size. {advice}"
    )
    return (Notice("speed_out_of_range", None, message),)
