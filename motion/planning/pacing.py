"""The stride that each moment calls for: its period, its duty and its vigour."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...cpg.gaits import LIMP
from ...curves.filters import blur, dilate, envelope
from ...errors import Notice
from ...rigs.arrays import Floats
from ..direction import Direction
from ..stride import SAMPLES_PER_TICK, Scale, natural_speed_m_s, natural_stride, style_of
from .changes import Schedule
from .course import Course
from .relief import Relief

# The most that the body moves over one foot: backward, as a share of the most forward; sideways,
# in hip heights; and round, in radians.
BACKWARD_STANCE, SIDEWAYS_STANCE, TURNING_STANCE = 0.42, 0.24, 0.7
# How much each unit of slope shortens the stride.
UPHILL, DOWNHILL = 1.0, 0.5
# In ticks, the quickest swing of a walk; and the least duty that it goes to for that.
QUICKEST_SWING, HURRIED_DUTY = 0.85, 0.58
# In hip heights, the most that one step climbs, times the duty: a runner takes more stairs at once.
TALLEST_STEP = {"quadruped": 0.2, "biped": 0.15}
MOST_VIGOUR = 1.3
# A walker that picks its own speed has 1 / (1 + this x slope^2) of that on the level.
TOIL = 4.0
FULL_SKEW = 0.17
# In ticks: the longest stride about a stop on an exact trail, so that the feet settle on time.
CLOSING_STRIDE = {"quadruped": 3.3, "biped": 2.7}


class Pacing(NamedTuple):
    """All by the course's samples."""

    period_s: Floats
    duty: Floats
    vigour: Floats  # the oscillators' amplitude: 1 at the natural speed, 0 at a stand
    longest_stance_m: Floats
    skew: Floats  # in a limp: the duty that the right leg takes over, and how much sooner it lands
    notices: tuple[Notice, ...]


def plan_pacing(direction: Direction, course: Course, schedule: Schedule, relief: Relief) -> Pacing:
    rig, times_s, speed = course.rig, course.times_s, course.effort_m_s
    # The first and last steps of a walk keep its cadence, though the body barely moves.
    lately = np.minimum(dilate(speed, 4 * SAMPLES_PER_TICK), natural_speed_m_s(rig, "auto"))
    brisk = np.maximum(speed, blur(lately, SAMPLES_PER_TICK))
    # A slow walk up or down is as much work as an ordinary one on the level.
    hastened = speed * (1 + TOIL * relief.slope.clip(-0.65, 0.65) ** 2)
    toil = np.maximum(speed, np.minimum(hastened, natural_speed_m_s(rig, "auto")))
    lengthening, own_duty = (direction.control(name, times_s) for name in ("stride_length", "duty"))

    hz, duty, natural_m, longest_m = np.zeros((4, len(times_s)))
    for (gait, _), share in zip(schedule.patterns, schedule.shares.T, strict=True):
        stride, timing = natural_stride(rig, gait, brisk, lengthening), style_of(rig).timing(gait)
        hz += share / stride.period_s
        duty += share * natural_stride(rig, gait, toil, lengthening).duty
        natural_m += share * timing.stride * rig.hip_height_m
        longest_m += share * timing.longest_stance * rig.hip_height_m
    duty = np.where(own_duty > 0, own_duty, duty)
    skew = FULL_SKEW * direction.control("limp", times_s) * schedule.share_of(LIMP)
    skew *= (np.minimum(duty - 0.1, 0.9 - duty) / FULL_SKEW).clip(0, 1)
    longest_m /= 1 + np.abs(skew) / duty

    # A run's flight has no foot to reach with, so a slope takes less from its stride.
    climb = UPHILL * relief.slope.clip(0, 0.7) - DOWNHILL * relief.slope.clip(-0.7, 0)
    hz *= 1 + climb * np.minimum(duty / 0.55, 1)
    hz *= _stair_factor(hz, speed, relief, TALLEST_STEP[rig.map.kind] * rig.hip_height_m / duty)
    longest_m /= 1 + climb
    lengthwise = np.maximum(course.forward_m_s, -course.forward_m_s / BACKWARD_STANCE) / longest_m
    across = course.sideways_m_s / (SIDEWAYS_STANCE * rig.hip_height_m)
    around = np.abs(course.rate(course.heading_rad)) / TURNING_STANCE
    stances_hz = np.maximum(lengthwise, np.maximum(across, around))
    if direction.exact_trail:
        closing = envelope(course.standing * 1.0, 1.5 * SAMPLES_PER_TICK)
        hz = np.maximum(hz, closing / (CLOSING_STRIDE[rig.map.kind] * Scale.of(rig).tick_s))
    # Quick short steps still need time in the air.
    hurried = 1 - QUICKEST_SWING * Scale.of(rig).tick_s * np.maximum(hz, duty * stances_hz)
    duty = np.where(own_duty > 0, duty, np.minimum(duty, hurried.clip(HURRIED_DUTY)))
    least_hz = duty * stances_hz

    notices: tuple[Notice, ...] = ()
    shown = (times_s > -1e-9) & (times_s <= direction.duration_s + 1e-9)
    limited = shown & (duty * lengthwise > hz) & ((lengthening > 1) | (own_duty > 0))
    if limited.any():
        worst = int(limited.argmax())
        gait = schedule.patterns[schedule.current[worst]].gait
        length_m = speed[worst] / least_hz[worst]
        message = f"The legs reach a stride of only {length_m:.2f} m in this {gait}."
        frame = None if limited[shown].all() else direction.frame(times_s[worst])
        notices = (Notice("stride_limited", frame, message),)
    period = 1 / blur(np.maximum(hz, least_hz), SAMPLES_PER_TICK / 2)
    vigour = np.sqrt(np.minimum(toil * period / natural_m, MOST_VIGOUR)) * ~course.standing
    longest_m *= 1 + np.abs(skew) / duty
    return Pacing(period, blur(duty, SAMPLES_PER_TICK / 2), vigour, longest_m, skew, notices)


def _stair_factor(hz: Floats, speed_m_s: Floats, relief: Relief, tallest_m: Floats) -> Floats:
    """Each foot takes whole pairs of steps, so that both keep their place on a tread."""
    tread_m = relief.tread_m
    riser_m = tread_m * dilate(np.abs(relief.slope), 4 * SAMPLES_PER_TICK)
    most = np.floor(tallest_m / riser_m.clip(1e-9))
    pairs = speed_m_s / hz / (2 * tread_m).clip(1e-9)
    fits = (tread_m > 0) & (pairs > 0.6)
    return np.where(fits, pairs / np.minimum(np.floor(pairs + 0.15), most).clip(1), 1)
