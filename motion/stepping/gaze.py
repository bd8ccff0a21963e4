"""Where the head points: along the way ahead, at a target, or idly about."""

from __future__ import annotations

import math

import numpy as np

from ...curves.filters import blur, smoothstep
from ...curves.keyed import Signal
from ..planning.line import ahead, leftward
from ..planning.plan import Plan
from ..stride import SAMPLES_PER_TICK, Scale
from .idle import Idle

# In ticks: how far ahead of the body the head goes into a turn.
LEADING = 1.5
MOST_LEAD_RAD, MOST_TURN_RAD, MOST_NOD_RAD = map(math.radians, (45, 80, 40))
# A target is let go between these bearings, as it passes behind.
LOSING_RAD, LOST_RAD = math.radians(105), math.radians(160)
GLANCE_RAD, NOD_RAD = math.radians(24), math.radians(4)
# The share of the ground's slope that the head follows.
SLOPE_NOD = 0.1


def plan_gaze(plan: Plan, idle: Idle) -> Signal:
    """Pitch and yaw (samples, 2) against the body's heading."""
    rig, course, times_s = plan.rig, plan.course, plan.course.times_s
    head = rig.skeleton.head((rig.map.neck or rig.map.spine)[-1])
    soon = np.interp(times_s + LEADING * Scale.of(rig).tick_s, times_s, course.heading_rad)
    lead = soon - course.heading_rad - course.bend * head[1] / 2
    fidget, slope = idle.at(times_s), plan.route.at(times_s).slope
    pitch = NOD_RAD * fidget.nod - SLOPE_NOD * np.arctan(slope)
    yaw = MOST_LEAD_RAD * np.tanh(lead / MOST_LEAD_RAD) + GLANCE_RAD * fidget.glance
    trail = plan.direction.exact_trail
    if trail and trail.freedom and rig.map.kind == "quadruped":
        yaw *= trail.freedom.at(times_s)

    if (target := plan.direction.look_at_m) is not None:
        eye = course.place_m - head[1] * ahead(course.heading_rad) * 0.7
        offset = target.at(times_s) - np.column_stack([eye, plan.relief.ends_m[:, 1] + head[2]])
        onward, left = (
            (offset[:, :2] * axis(course.heading_rad)).sum(axis=1) for axis in (ahead, leftward)
        )
        bearing, dip = np.arctan2(left, onward), np.arctan2(-offset[:, 2], np.hypot(left, onward))
        share = smoothstep((LOST_RAD - np.abs(bearing)) / (LOST_RAD - LOSING_RAD))
        share *= plan.direction.control("look", times_s)
        pitch += share * (dip.clip(-MOST_NOD_RAD, MOST_NOD_RAD) - pitch)
        yaw += share * (bearing.clip(-MOST_TURN_RAD, MOST_TURN_RAD) - yaw)
    return Signal(times_s, blur(np.column_stack([pitch, yaw]), SAMPLES_PER_TICK))
