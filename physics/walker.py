"""Two rigid legs on arc feet, hinged at the hip, on a slope: Wisse and Schwab's walker.

x runs down the slope and z out of it. A leg's angle is from that z, with its foot ahead positive.
The stance foot rolls without slipping, which leaves the two angles as the only coordinates.
Every function takes floats with `math`, or arrays with `numpy`, as `xp`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import NamedTuple

from ..cpg.matsuoka import Number
from ..motion.stride import GRAVITY

LEG_M = 0.4  # of the paper's walker, in whose units all of this package works


class Leg(NamedTuple):
    length_m: float = LEG_M
    mass_kg: float = 1.0
    centre_m: float = 0.1  # of its mass, below the hip
    inertia_kg_m2: float = 0.01  # about that centre

    def scaled(self, length: float, mass: float) -> Leg:
        return Leg(
            self.length_m * length,
            self.mass_kg * mass,
            self.centre_m * length,
            self.inertia_kg_m2 * mass * length**2,
        )


@dataclass(frozen=True)
class Walker:
    legs: tuple[Leg, Leg] = (Leg(), Leg())  # left, then right
    slope_rad: float = 0.0  # downhill
    foot_radius_m: float = 0.1
    hip_mass_kg: float = 0.0

    @cached_property
    def mass_kg(self) -> float:
        return self.hip_mass_kg + sum(leg.mass_kg for leg in self.legs)

    @cached_property
    def stances(self) -> tuple[Stance, Stance]:
        """On the left leg, and on the right."""
        return Stance(self, *self.legs), Stance(self, *self.legs[::-1])


class Stance:
    """The walker on one leg, at angle `a`, with the other swinging at `b`. `da` is a's rate."""

    def __init__(self, walker: Walker, planted: Leg, swinging: Leg) -> None:
        self.walker, self.planted, self.swinging = walker, planted, swinging
        self.radius = r = walker.foot_radius_m
        # From the hip to the centre of each foot's arc.
        self.shank, self.other_shank = planted.length_m - r, swinging.length_m - r
        carried, above = walker.hip_mass_kg + swinging.mass_kg, self.shank - planted.centre_m
        # First moments of mass: of all about the planted arc's centre, and of the swinging leg
        # about the hip. Then the second moments, less what changes with the angles.
        self.moment = planted.mass_kg * above + carried * self.shank
        self.swing_moment = swinging.mass_kg * swinging.centre_m
        self.inertia = planted.inertia_kg_m2 + planted.mass_kg * above**2
        self.inertia += carried * self.shank**2 + walker.mass_kg * r**2
        self.swing_inertia = swinging.inertia_kg_m2 + self.swing_moment * swinging.centre_m
        # Gravity, into the slope and down it.
        self.down, self.along = (GRAVITY * part(walker.slope_rad) for part in (math.cos, math.sin))
        self.rolling_n_m = walker.mass_kg * self.along * r

    def solve(
        self, cos_a: Number, cos_b: Number, cos_apart: Number, on_a: Number, on_b: Number
    ) -> tuple[Number, Number]:
        """What these torques add to the two accelerations, or these impulses to the two rates."""
        m11 = self.inertia + 2 * self.radius * self.moment * cos_a
        m12 = -self.swing_moment * (self.radius * cos_b + self.shank * cos_apart)
        m22 = self.swing_inertia
        determinant = m11 * m22 - m12 * m12
        return (m22 * on_a - m12 * on_b) / determinant, (m11 * on_b - m12 * on_a) / determinant

    def accelerations(
        self, xp: ModuleType, a: Number, b: Number, da: Number, db: Number, torque_n_m: Number
    ) -> tuple[Number, Number]:
        """Lagrange's equations. The hip's torque acts on the planted leg, and against the other."""
        # Sines cost more than all the rest in a batch, so the others are made from these.
        sin_a, cos_a, sin_b, cos_b = xp.sin(a), xp.cos(a), xp.sin(b), xp.cos(b)
        apart, spin = self.shank * (sin_a * cos_b - cos_a * sin_b), da * da
        on_a = self.moment * (sin_a * (self.radius * spin + self.down) - cos_a * self.along)
        on_a -= self.swing_moment * (self.radius * sin_b - apart) * db * db + self.rolling_n_m
        on_b = -self.swing_moment * (apart * spin + sin_b * self.down - cos_b * self.along)
        cos_apart = cos_a * cos_b + sin_a * sin_b
        return self.solve(cos_a, cos_b, cos_apart, on_a + torque_n_m, on_b - torque_n_m)

    def hip_m(self, xp: ModuleType, a: Number) -> tuple[Number, Number]:
        """From the planted foot's mark: where it touches when its leg is square to the slope."""
        return -self.radius * a - self.shank * xp.sin(a), self.radius + self.shank * xp.cos(a)

    def hip_by_angle_m(self, xp: ModuleType, a: Number) -> tuple[Number, Number]:
        return -self.radius - self.shank * xp.cos(a), -self.shank * xp.sin(a)

    def clearance_m(self, xp: ModuleType, a: Number, b: Number) -> Number:
        """Of the swinging foot. With no knee it passes through the ground in mid-swing."""
        return self.shank * xp.cos(a) - self.other_shank * xp.cos(b)

    def step_m(self, xp: ModuleType, a: Number, b: Number) -> Number:
        """From the planted foot's mark to where the other's would be if it landed now."""
        return self.hip_m(xp, a)[0] + self.radius * b + self.other_shank * xp.sin(b)

    def struck(
        self, xp: ModuleType, old: Stance, state: tuple[Number, ...], push_off_n_s: float = 0.0
    ) -> tuple[Number, Number]:
        """This stance's two rates, as a heel strike ends the `old` one at that state.

        Angular momentum is conserved: the whole body's about the new contact, and the trailing
        leg's about the hip. A push-off acts from the trailing foot's contact towards the hip.
        """
        a, b, da, db = state[:4]
        ahead, below = old.hip_by_angle_m(xp, a)
        hip_x, hip_z, pushed = ahead * da, below * da, push_off_n_s / xp.hypot(ahead, below)
        momentum_x = self.walker.mass_kg * hip_x + pushed * below
        momentum_z = self.walker.mass_kg * hip_z - pushed * ahead
        about_hip = []
        for leg, angle, rate in ((self.planted, b, db), (self.swinging, a, da)):
            x, z = leg.centre_m * xp.cos(angle), leg.centre_m * xp.sin(angle)
            momentum_x = momentum_x + leg.mass_kg * x * rate
            momentum_z = momentum_z + leg.mass_kg * z * rate
            swept = x * hip_x + z * hip_z + leg.centre_m**2 * rate
            about_hip.append(leg.mass_kg * swept + leg.inertia_kg_m2 * rate)
        lever_x, lever_z = self.hip_by_angle_m(xp, b)
        leading = about_hip[0] + lever_x * momentum_x + lever_z * momentum_z
        return self.solve(xp.cos(b), xp.cos(a), xp.cos(a - b), leading, about_hip[1])

    def pushed(self, a: float, b: float, speed_m_s: float) -> tuple[float, float]:
        """What a shove at the hip adds to the rates. It would give a free body that speed."""
        impulse = self.walker.mass_kg * speed_m_s * self.hip_by_angle_m(math, a)[0]
        return self.solve(math.cos(a), math.cos(b), math.cos(a - b), impulse, 0.0)
