"""Keeping a swinging foot off smooth ground."""

from __future__ import annotations

import numpy as np

from ...curves.filters import smoothstep
from ...rigs.arrays import Floats
from ...rigs.rotations import Y, Z, about, inverse, multiply, rotate
from ...rigs.skeleton import BonePose
from .leg import Joints, Leg
from .stance import Moments, sole_points
from .swing import Swings

# The shares of a swing in which the foot gains its clearance, and gives it up; and the shallowest
# that it leaves or comes in.
LEAVING, ARRIVING, GLIDE_SLOPE = 0.065, 0.1, 0.3
# The share over which the plane of a footprint stands for the ground.
NEAR_PRINT = 0.25
# In hip heights: the least clearance, however low the step is set; the lift of a step back or
# aside; and the most that a foot is lifted other than by folding the leg.
LEAST_CLEARANCE, PICKED_UP, NEAR_LIFT = 0.011, 0.06, 0.06
# The clearance on an exact trail, whose tight turns roll a sole onto its edge.
TURNING_CLEARANCE = 0.022
# How readily each joint turns to lift the foot.
LIFTING_EASE = {"upper": 0.4, "lower": 1.0, "cannon": 1.0, "pastern": 1.0}
GIVING_RAD = 1.3  # how far a joint that is straight under load gives in the air


def floor_m(leg: Leg, moments: Moments, apart_m: Floats | float = 0.0) -> Floats:
    """The least height for a foot that is this far along the ground from its nearer print."""
    cue, progress = moments.cue, moments.progress
    usual = cue.style.of(lambda look: look.style.leg(leg.name).clearance)
    if cue.score.plan.direction.exact_trail:
        usual = usual.clip(TURNING_CLEARANCE)
    clearance = np.maximum(usual * cue.control("step_height"), LEAST_CLEARANCE)
    clearance *= leg.rig.hip_height_m
    # Only the sole's middle line is tried, and on a slope its edge is nearer the ground.
    tilts = np.hypot(*rotate(cue.score.footsteps[leg.name].turn, Z)[:, :2].T)
    clearance += (
        leg.rig.soles[leg.name].width_m / 2 * np.maximum(tilts[:-1], tilts[1:])[moments.step]
    )
    airborne = np.tanh((progress / LEAVING) ** 2) * np.tanh(((1 - progress) / ARRIVING) ** 2)
    return clearance * np.maximum(airborne, np.tanh(GLIDE_SLOPE * apart_m / clearance))


def clear_of_prints(swings: Swings, moments: Moments) -> tuple[Joints, BonePose]:
    """The swing, kept off smooth ground, and off the plane of its nearer print on rough."""
    leg, steps, progress = swings.leg, swings.steps, moments.progress
    (joints, socket), landing = swings.shaped(moments), progress > 0.5
    nearer = moments.step + landing

    rail, uprights = swings.rail, rotate(steps.turn, Z)
    midway = smoothstep(2 * np.minimum(progress, 1 - progress) / NEAR_PRINT - 1)

    def height_m(sole_m: Floats) -> Floats:
        offsets = sole_m - steps.place_m[nearer, None]
        height = (offsets * uprights[nearer, None]).sum(axis=-1).min(axis=1)
        if rail is None:
            return height
        above = (sole_m[..., 2] - rail.under(moments.step, sole_m)).min(axis=1)
        return height + midway * ~rail.rough[moments.step] * (above - height)

    sole = sole_points(leg, moments, joints)
    # The styles' shapes suit a full step forward. Any other is picked up and put down as well.
    halting = swings.halting * (0.8 if leg.rig.map.kind == "quadruped" else 0.4)
    awkward = np.maximum(smoothstep(1.5 - 2 * swings.middle.spot.forwardness), halting)
    awkward = awkward[moments.step]
    if (own := awkward > 0).any():
        arc = PICKED_UP * leg.rig.hip_height_m * np.sin(np.pi * progress) ** 2
        short = arc - height_m(sole)
        _lift_some(leg, moments, socket, joints, awkward * (short + np.hypot(short, arc / 2)) / 2)
        sole[own] = sole_points(leg, moments.take(own), joints.take(own))
    on_print = swings.soles_at_edges_m[4 * nearer + 3 * ~landing]
    apart_m = np.linalg.norm((sole - on_print)[..., :2], axis=-1).min(axis=1)
    height, floor = height_m(sole), floor_m(leg, moments, apart_m)
    # The lift sets in gradually, so that it puts no corner in the foot's path.
    short, rounding = floor - height, floor / 2 + 1e-9
    lift = np.where(short > rounding, short, (short + rounding).clip(0) ** 2 / (4 * rounding))
    if rail:  # a long lift is made by folding the leg, or on rough ground left to the probes
        most, rough = NEAR_LIFT * leg.rig.hip_height_m, rail.rough[moments.step]
        more = ~rough * (lift - most * np.tanh(lift / most))
        lift = most * np.tanh(lift / most) * (1 - rough * midway)
        if (own := more > 1e-5 * most).any():
            _lift_some(leg, moments, socket, joints, np.where(own, more, 0))

    # The lift may move the foot along too, so it is measured square to the ground.
    normal = uprights[moments.step] + progress[:, None] * np.diff(uprights, axis=0)[moments.step]
    _, up_y, up_z = _in_plane(moments, socket, joints, normal)[low := lift > 0].T
    ease = np.array([LIFTING_EASE[role] for role in ("upper", *leg.hinge_roles)])
    aim, hinges = joints.aim.copy(), joints.hinges.copy()
    aim[low], hinges[low] = leg.chain.lifted(
        aim[low], hinges[low], up_y + 1j * up_z, lift[low], ease
    )
    turned = leg.chain.end_rad(aim, hinges) - leg.chain.end_rad(joints.aim, joints.hinges)
    return joints._replace(aim=aim, hinges=hinges, foot=joints.foot - turned), socket


def _lift_some(leg: Leg, moments: Moments, socket: BonePose, joints: Joints, by_m: Floats) -> None:
    """In place, and only where there is any lift, which is seldom."""
    own = by_m > 0
    shift_m = np.outer(by_m[own], Z)
    lifted = shifted(leg, moments.take(own), socket.take(own), joints.take(own), shift_m)
    for values, changed in zip(joints, lifted, strict=True):
        values[own] = changed


def shifted(leg: Leg, moments: Moments, socket: BonePose, joints: Joints, by_m: Floats) -> Joints:
    """Fold the leg to move its foot a long way, as far as it may go within the leg's plane."""
    chain, (_, back, up) = leg.chain, _in_plane(moments, socket, joints, by_m).T
    span = chain.span(joints.aim, joints.hinges)
    goal, length = span + back + 1j * up, np.abs(span)
    # The leg is not pulled straight, nor its foot drawn in to its hip.
    slack = (0.97 * chain.length_m(0 * joints.hinges[:1]) - length).clip(0) + 1e-3 * length
    change = np.abs(goal) - length
    room = np.where(change > 0, slack, 0.6 * length)
    target = np.column_stack(
        [0 * up + chain.offset_m, 0 * up, -length - room * np.tanh(change / room)]
    )
    drawn_in = np.tanh((-change / length).clip(0) ** 1.5 / 0.15)
    wanted = chain.unlimited(joints.hinges) + GIVING_RAD * np.outer(drawn_in, leg.locked)
    shares = leg.fold_shares * (leg.flexing * leg.fold_shares > 0)
    hinges = chain.reach(target, wanted, shares).hinges_rad
    aim = joints.aim + np.angle(goal / span)

    turned = chain.end_rad(aim, hinges) - chain.end_rad(joints.aim, joints.hinges)
    low, high = leg.foot_limits_rad
    room = np.where(turned > 0, joints.foot - 0.6 * low, 0.8 * high - joints.foot).clip(0.02)
    foot = joints.foot - room * np.tanh(0.7 * turned / room)
    return joints._replace(aim=aim, hinges=hinges, foot=foot)


def _in_plane(moments: Moments, socket: BonePose, joints: Joints, vectors: Floats) -> Floats:
    """From character space to the frame in which the leg swings."""
    plane = multiply(moments.cue.spot.turn, socket.turn, about(Y, joints.spread))
    return rotate(inverse(plane), vectors)
