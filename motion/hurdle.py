"""Keeping a swinging foot off the ground, and over whatever lies in its way."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..curves import hermite
from ..curves.filters import dilate, smoothstep
from ..rigs.arrays import Floats, Ints
from ..rigs.rotations import Y, Z, about, inverse, multiply, rotate
from ..rigs.skeleton import BonePose
from .leg import Joints, Leg
from .score import Score
from .stance import Moments
from .swing import Swings

# The shares of a swing in which the foot gains its clearance, and gives it up.
LEAVING, ARRIVING = 0.065, 0.1
# The share over which the plane of a footprint stands for the ground.
NEAR_PRINT = 0.25
# In hip heights: however low the step is set, the foot does not scuff; and the most that it is
# raised to get over something.
LEAST_CLEARANCE, MOST_LIFT = 0.011, 0.6
# How readily each joint turns to lift the foot.
LIFTING_EASE = {"upper": 0.4, "lower": 1.0, "cannon": 1.0, "pastern": 1.0}
# Each swing is tried against the ground at this many steps. Lifting moves the foot, so it is redone.
PROBES, ROUNDS = 24, 3


class Hurdles(NamedTuple):
    """The lift (knots, swings) that the ground asks of each swing, with its slope per knot."""

    lift_m: Floats
    slopes: Floats

    @classmethod
    def through(cls, lift_m: Floats) -> Hurdles:
        slopes = np.gradient(lift_m, axis=0)
        slopes[[0, -1]] = 0
        return cls(lift_m, slopes)


def probe_times(score: Score, leg: Leg, span_s: Floats) -> tuple[Ints, Floats, Floats]:
    """The swing, progress and time of each probe, for the swings within the span."""
    steps = score.footsteps[leg.name]
    swings = np.flatnonzero(
        (steps.touchdown_s[1:] > span_s[0]) & (steps.liftoff_s[:-1] < span_s[1])
    )
    step, progress = swings.repeat(PROBES - 1), np.tile(np.arange(1, PROBES) / PROBES, len(swings))
    strides = steps.events[2 * step + 1] + progress * steps.spans[2 * step + 1]
    return step, progress, score.tempo.when(strides)


def find_hurdles(swings: Swings, probes: Moments) -> Hurdles:
    leg, hip = swings.leg, swings.leg.rig.hip_height_m
    lift = np.zeros((PROBES + 1, len(swings.vigour)))
    if not len(probes.step):
        return Hurdles.through(lift)
    (shaped, socket), floor = swings.shaped(probes), _floor_m(leg, probes)
    base = _near_lift_m(swings, probes, shaped)
    knot, along = np.rint(probes.progress * PROBES).astype(int), np.linspace(0, 1, PROBES + 1)
    # What one probe needs is reached in one arc from the start of the swing to its end.
    peaks = along[1:-1, None]
    arcs = smoothstep(along / peaks) * smoothstep((1 - along) / (1 - peaks))

    clearance, changed = np.full(len(knot), np.inf), np.ones(len(knot), bool)
    for _ in range(ROUNDS):
        joints = _raised(leg, probes, socket, shaped, base + lift[knot, probes.step])
        sole = sole_points(leg, probes, joints)
        clearance[changed] = sole_clearance_m(probes.cue.score, sole[changed])
        short = np.zeros_like(lift)
        short[knot, probes.step] = (0.8 * floor - clearance).clip(0)
        short[:, short.max(axis=0) < 0.002 * hip] = 0
        if not short.any():
            break
        # An edge may lie anywhere between one probe and the next.
        sudden = np.abs(np.diff(short, axis=0)).max(axis=0) > 0.05 * hip
        short[2:-2, sudden] = dilate(short[1:-1, sudden], 1)[1:-1]
        needed = np.where(short > 0, lift + short, 0).clip(max=MOST_LIFT * hip)
        lift = np.maximum(lift, (needed[1:-1, None] * arcs[:, :, None]).max(axis=0))
        lift[1:-1] = np.maximum(lift[1:-1], (lift[:-2] + lift[1:-1] + lift[2:]) / 3)
        changed = short.any(axis=0)[probes.step]
    return Hurdles.through(lift)


def solve_swing(swings: Swings, moments: Moments, hurdles: Hurdles | None) -> Joints:
    joints, socket = swings.shaped(moments)
    lift = _near_lift_m(swings, moments, joints)
    if hurdles:
        lift += hermite.pick(*hurdles, moments.step, moments.progress).clip(0)
    return _raised(swings.leg, moments, socket, joints, lift)


def sole_points(leg: Leg, moments: Moments, joints: Joints) -> Floats:
    """The sole's outline (samples, points, 3) in character space."""
    bones = leg.bones(moments.mount, joints)
    sole = leg.rig.sole_points(leg.name, bones["foot"], bones.get("toe", bones["foot"]))
    return moments.cue.spot.from_body(sole)


def sole_clearance_m(score: Score, sole_m: Floats) -> Floats:
    """How far each sole (samples, points, 3) is above the ground, by its ends and its lowest point."""
    lowest = sole_m[np.arange(len(sole_m)), sole_m[..., 2].argmin(axis=1)]
    points = np.stack([sole_m[:, 0], lowest, sole_m[:, -1]], axis=1)
    heights = points[..., 2] - score.plan.terrain.under(points, points[..., 2])
    return np.nan_to_num(heights, nan=np.inf).min(axis=1, initial=np.inf)


def _floor_m(leg: Leg, moments: Moments) -> Floats:
    cue, progress = moments.cue, moments.progress
    usual = cue.style.of(lambda look: look.style.leg(leg.name).clearance)
    clearance = np.maximum(usual * cue.control("step_height"), LEAST_CLEARANCE)
    airborne = np.tanh((progress / LEAVING) ** 2) * np.tanh(((1 - progress) / ARRIVING) ** 2)
    return clearance * leg.rig.hip_height_m * airborne


def _near_lift_m(swings: Swings, moments: Moments, joints: Joints) -> Floats:
    """What keeps the foot off the plane of its nearer footprint."""
    steps, progress = swings.steps, moments.progress
    nearer = moments.step + (progress > 0.5)
    offsets = sole_points(swings.leg, moments, joints) - steps.place_m[nearer, None]
    height = (offsets * rotate(steps.turn[nearer], Z)[:, None]).sum(axis=-1).min(axis=1)
    floor = _floor_m(swings.leg, moments)
    # The lift sets in gradually, so that it puts no corner in the foot's path.
    short, rounding = floor - height, floor / 2 + 1e-9
    lift = np.where(short > rounding, short, (short + rounding).clip(0) ** 2 / (4 * rounding))
    if moments.cue.score.plan.terrain.ground is None:
        return lift
    return lift * smoothstep(2 - 2 * np.minimum(progress, 1 - progress) / NEAR_PRINT)


def _raised(leg: Leg, moments: Moments, socket: BonePose, joints: Joints, lift_m: Floats) -> Joints:
    """The foot keeps its pitch."""
    plane = multiply(moments.cue.spot.turn, socket.turn, about(Y, joints.spread))
    _, up_y, up_z = rotate(inverse(plane), Z).T
    ease = np.array([LIFTING_EASE[role] for role in ("upper", *leg.hinge_roles)])
    aim, hinges = leg.chain.lifted(joints.aim, joints.hinges, up_y + 1j * up_z, lift_m, ease)
    turned = leg.chain.end_rad(aim, hinges) - leg.chain.end_rad(joints.aim, joints.hinges)
    return joints._replace(aim=aim, hinges=hinges, foot=joints.foot - turned)
