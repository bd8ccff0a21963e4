"""Where the body goes, and how it is carried there: its own frame, over time."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ...curves.filters import blur, envelope
from ...curves.keyed import Signal
from ...rigs.arrays import Choice, Floats
from ...rigs.rotations import Y, Z, about, inverse, multiply, rotate
from ...rigs.skeleton import BonePose
from ..direction import Direction
from ..stride import SAMPLES_PER_TICK
from .course import Course
from .relief import Relief

# The share of a bicycle's lean that a body takes, and the most.
BANKING, STEEPEST_BANK_RAD = 0.8, math.radians(28)


@dataclass(frozen=True, eq=False)
class Spot:
    """The route at some moments. Heading 0 faces -Y, and a positive one turns left."""

    position_m: Floats  # (samples, 3) on the ground
    ends_m: Floats  # (samples, 2) the ground under the hips and the shoulders, above the position
    heading_rad: Floats
    bank_rad: Floats  # to the left
    bend: Floats  # of the back, to the left, per metre
    slope: Floats  # uphill, the way that it faces
    steepness: Floats  # the most, up or down, about here
    stairs: Floats  # 1 on them
    surge_g: Floats  # forward
    forwardness: Floats  # 1 going ahead, -1 going back, and 0 stepping sideways or round

    def take(self, samples: Choice) -> Spot:
        return Spot(*(getattr(self, field.name)[samples] for field in fields(self)))

    @cached_property
    def turn(self) -> Floats:
        return multiply(about(Z, self.heading_rad), about(Y, self.bank_rad))

    def to_body(self, points_m: Floats) -> Floats:
        return rotate(inverse(self.turn), points_m - self.position_m)

    def from_body(self, pose: BonePose) -> BonePose:
        head_m = self.position_m + rotate(self.turn, pose.head_m)
        return BonePose(multiply(self.turn, pose.turn), head_m)


@dataclass(frozen=True, eq=False)
class Route:
    table: Signal

    def at(self, times_s: Floats) -> Spot:
        rows = self.table.at(times_s)
        return Spot(rows[:, :3], rows[:, 3:5], *rows[:, 5:].T)


def lay_route(direction: Direction, course: Course, relief: Relief) -> Route:
    lean = direction.control("lean", course.times_s)[:, None]
    forward, left = blur(lean * course.surge_g, 1.2 * SAMPLES_PER_TICK).T
    bank = STEEPEST_BANK_RAD * np.tanh(BANKING * np.arctan(left) / STEEPEST_BANK_RAD)
    slope = blur(relief.slope * course.forwardness, SAMPLES_PER_TICK)
    stairs = envelope((relief.tread_m > 0) * 1.0, SAMPLES_PER_TICK)
    steepness = envelope(np.abs(relief.slope), 2 * SAMPLES_PER_TICK)
    columns = (
        *(course.place_m, relief.root_m, relief.ends_m - relief.root_m[:, None]),
        *(course.heading_rad, bank, course.bend, slope.clip(-1, 1), steepness, stairs),
        *(0.6 * np.tanh(forward / 0.6), course.forwardness),
    )
    return Route(Signal(course.times_s, np.column_stack(columns)))
