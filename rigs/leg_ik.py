"""Inverse kinematics for a chain of hinges under a two-axis hip or shoulder.

The hinges keep the chain in one plane, so its links are complex numbers y + iz, and a turn about
X is a product with exp(i angle). Hinges move together in fixed proportions, which leaves a single
unknown, the fold, to set the leg's length. The answer is therefore unique and smooth in time.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Complexes, Floats, seal

# A joint slows over this last stretch of its range, and so never stops with a jolt.
CUSHION_RAD = np.radians(3)
FOLD_RANGE_RAD = (-1.5, 2.5)
LONGEST_STEP_RAD, MOST_STEPS, TOLERANCE = 0.3, 24, 1e-8
LIFT_STEPS, LIFT_DAMPING = 4, 0.04


class Reach(NamedTuple):
    spread_rad: Floats  # (samples,) the top joint, about Y
    aim_rad: Floats  # (samples,) the direction from top to end, within the leg's plane
    hinges_rad: Floats  # (samples, hinges)
    fold_rad: Floats  # (samples,)
    miss_m: Floats  # (samples,)


@dataclass(frozen=True, eq=False)
class HingeChain:
    joints_m: Floats  # (hinges + 2, 3) at rest: the top joint, each hinge, and the end
    limits_rad: Floats  # (hinges, 2)

    def __post_init__(self) -> None:
        hinges = len(self.limits_rad)
        seal(self, joints_m=(hinges + 2, 3), limits_rad=(hinges, 2))

    @cached_property
    def _rest(self) -> Complexes:
        return np.diff(self.joints_m[:, 1] + 1j * self.joints_m[:, 2])

    @property
    def offset_m(self) -> float:
        """How far the end lies to the side of the top."""
        return float(self.joints_m[-1, 0] - self.joints_m[0, 0])

    def _cushioned(self, hinges_rad: Floats) -> tuple[Floats, Floats]:
        """The angles held to the free part of their ranges, and each cushion's width."""
        low, high = self.limits_rad.T
        cushion = np.minimum(CUSHION_RAD, (high - low) / 2).clip(1e-9)
        return hinges_rad.clip(low + cushion, high - cushion), cushion

    def limited(self, hinges_rad: Floats) -> tuple[Floats, Floats]:
        """The angles eased into their limits, and the slope of that easing."""
        free, cushion = self._cushioned(hinges_rad)
        slope = np.exp(-np.abs(hinges_rad - free) / cushion)
        return free + np.sign(hinges_rad - free) * cushion * (1 - slope), slope

    def unlimited(self, hinges_rad: Floats) -> Floats:
        """The angles that `limited` eases into these."""
        free, cushion = self._cushioned(hinges_rad)
        slope = (1 - np.abs(hinges_rad - free) / cushion).clip(1e-6)
        return free - np.sign(hinges_rad - free) * cushion * np.log(slope)

    def links(self, hinges_rad: Floats) -> Complexes:
        """Each link (samples, hinges + 1), with the top joint at rest."""
        turned, links = (
            hinges_rad.cumsum(axis=1),
            np.ones((len(hinges_rad), len(self._rest)), complex),
        )
        links.real[:, 1:], links.imag[:, 1:] = np.cos(turned), np.sin(turned)
        return links * self._rest

    def length_m(self, hinges_rad: Floats) -> Floats:
        return np.hypot(np.abs(self.links(hinges_rad).sum(axis=1)), self.offset_m)

    def top_rad(self, aim_rad: Floats, hinges_rad: Floats) -> Floats:
        """The top joint's turn about X that points the chain along `aim_rad`."""
        return aim_rad - np.angle(1j * self.links(hinges_rad).sum(axis=1))

    def end_rad(self, aim_rad: Floats, hinges_rad: Floats) -> Floats:
        """The last link's whole turn about X."""
        return self.top_rad(aim_rad, hinges_rad) + hinges_rad.sum(axis=1)

    def span(self, aim_rad: Floats, hinges_rad: Floats) -> Complexes:
        """From the top joint to the end, in the leg's plane."""
        return -1j * np.abs(self.links(hinges_rad).sum(axis=1)) * np.exp(1j * aim_rad)

    def bearing(self, target_m: Floats) -> tuple[Floats, Floats, Floats]:
        """The spread that brings a target into the leg's plane, and its aim and distance there."""
        x, y, z = target_m.T
        depth = np.sqrt((x**2 + z**2 - self.offset_m**2).clip(1e-12))
        spread = np.arctan2(self.offset_m, depth) - np.arctan2(x, -z)
        return spread, np.arctan2(y, depth), np.hypot(y, depth)

    def reach(self, target_m: Floats, wanted_rad: Floats, fold_shares: Floats) -> Reach:
        """Put the end on `target_m` (samples, 3), from the top joint in its parent's frame.

        The hinges take `wanted_rad` (samples, hinges) plus a fold in the given shares (hinges,).
        """
        spread, aim, distance = self.bearing(target_m)
        fold, move = np.zeros((2, len(target_m)))
        longest = np.full(len(target_m), LONGEST_STEP_RAD)
        for step in range(MOST_STEPS + 1):
            hinges, easing = self.limited(wanted_rad + fold[:, None] * fold_shares)
            links = self.links(hinges)
            span = links.sum(axis=1)
            excess = np.abs(span) - distance
            if step == MOST_STEPS or np.all(np.abs(excess) <= TOLERANCE * distance):
                break
            moving = 1j * (links[:, 1:] * (easing * fold_shares).cumsum(axis=1)).sum(axis=1)
            shortening = -(moving * span.conj()).real / np.abs(span)
            # A target out of reach leaves the leg at its longest: a step past that turns back,
            # and each turn halves the steps.
            wanted = np.where((shortening < 0) & (excess < 0), 1, excess / shortening.clip(1e-9))
            longest[wanted * move < 0] /= 2
            move = wanted.clip(-longest, longest)
            fold = (fold + move).clip(*FOLD_RANGE_RAD)
        return Reach(spread, aim, hinges, fold, np.abs(excess))

    def lifted(
        self, aim_rad: Floats, hinges_rad: Floats, up: Complexes, lift_m: Floats, ease: Floats
    ) -> tuple[Floats, Floats]:
        """The aim and hinges that raise the end by `lift_m` along `up`, with the least turning.

        `ease` (hinges + 1,) is how readily each joint turns, top first. Asking only for height
        keeps this well behaved on a straight leg, which has no sure way to get shorter.
        """
        angles = np.column_stack([self.top_rad(aim_rad, hinges_rad), self.unlimited(hinges_rad)])
        damping = (LIFT_DAMPING * np.linalg.norm(self.joints_m[-1] - self.joints_m[0])) ** 2
        for step in range(LIFT_STEPS + 1):
            hinges, easing = self.limited(angles[:, 1:])
            links = self.links(hinges) * np.exp(1j * angles[:, :1])
            below_joint = links[:, ::-1].cumsum(axis=1)[:, ::-1]
            height = (below_joint[:, 0] * up.conj()).real
            if step == 0:
                goal = height + lift_m
            rising = (1j * below_joint * up.conj()[:, None]).real
            rising[:, 1:] *= easing
            effort = (goal - height) / ((ease * rising**2).sum(axis=1) + damping)
            angles += ease * rising * effort[:, None]
        return np.angle(1j * below_joint[:, 0]), hinges
