"""Keeping a swinging foot off the ground, and over whatever lies in its way."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...curves import hermite
from ...curves.filters import dilate, smoothstep
from ...rigs.arrays import Bools, Floats
from ...rigs.rotations import X, Y, Z, about, inverse, multiply, rotate
from ...rigs.skeleton import BonePose
from ..planning.line import distances_along
from ..stepping.score import Score
from .leg import Joints, Leg
from .rail import Rail
from .stance import Moments, sole_points
from .swing import Swings

# The shares of a swing in which the foot gains its clearance, and gives it up.
LEAVING, ARRIVING = 0.065, 0.1
# The shallowest that it leaves or comes in, and in hip heights the lift of a step back or aside.
GLIDE_SLOPE, PICKED_UP = 0.3, 0.06
# The share over which the plane of a footprint stands for the ground, and the most in hip
# heights that it lifts the foot on rough ground.
NEAR_PRINT, NEAR_LIFT = 0.25, 0.06
# In hip heights, the least edge; and the shares of a swing spent going up one, and down.
EDGE, WAITING, SETTLING = 0.04, 0.24, 0.3
# In hip heights: however low the step is set, the foot does not scuff; and the most that it is
# raised to get over something.
LEAST_CLEARANCE, MOST_LIFT = 0.011, 0.6
# How readily each joint turns to lift the foot.
LIFTING_EASE = {"upper": 0.4, "lower": 1.0, "cannon": 1.0, "pastern": 1.0}
GIVING_RAD = 1.3  # how far a joint that is straight under load gives in the air
# A rough swing is tried against the ground at this many steps. Lifts move it, so it is redone.
PROBES, ROUNDS = 20, 4
LONG_SOLE = 0.22  # in hip heights
ARC = 0.4  # the share of a swing over which a lift comes and goes


class Hurdles(NamedTuple):
    """How far the ground moves each swing (knots, swings)."""

    lift_m: Floats
    onward: Floats  # as a share of the step

    def at(self, moments: Moments, step_m: Floats) -> Floats:
        """The shift (samples, 3), given each swing's step (swings, 3)."""
        lift, onward = (
            hermite.pick(keys, _level_ended(keys), moments.step, moments.progress) for keys in self
        )
        return np.column_stack([onward[:, None] * step_m[moments.step, :2], lift.clip(0)])


def _level_ended(keys: Floats) -> Floats:
    slopes = np.gradient(keys, axis=0)
    slopes[[0, -1]] = 0
    return slopes


def probe_times(score: Score, leg: Leg, rail: Rail | None) -> Floats:
    """Evenly through each swing over rough ground."""
    steps = score.footsteps[leg.name]
    lifts = 2 * np.flatnonzero(rail.rough if rail else ())[:, None] + 1
    strides = steps.events[lifts] + np.arange(1, PROBES) / PROBES * steps.spans[lifts]
    events_s = steps.contacts_s.ravel()
    return (
        score.tempo.when(strides).clip(events_s[lifts] + 1e-9, events_s[lifts + 1] - 1e-9).ravel()
    )


def solve_swing(swings: Swings, moments: Moments, probes: slice, wanted: slice) -> Joints:
    """The joints at the `wanted` moments. The `probes` are those at `probe_times`."""
    joints, socket = _clear_of_prints(swings, moments)
    if not len(moments.step[probes]):
        return joints.take(wanted)
    hurdles = _find_hurdles(swings, moments.take(probes), joints.take(probes), socket.take(probes))
    moments = moments.take(wanted)
    shift_m = hurdles.at(moments, np.diff(swings.steps.place_m, axis=0))
    return _shifted(swings.leg, moments, socket.take(wanted), joints.take(wanted), shift_m)


def _find_hurdles(swings: Swings, probes: Moments, shaped: Joints, socket: BonePose) -> Hurdles:
    leg, hip, score = swings.leg, swings.leg.rig.hip_height_m, probes.cue.score
    lift, step_m = np.zeros((PROBES + 1, len(swings.vigour))), np.diff(swings.steps.place_m, axis=0)
    floor, knot = 0.8 * _floor_m(leg, probes), np.resize(np.arange(1, PROBES), len(probes.step))
    # What one probe needs is reached and left in a wide arc, within the swing.
    along = np.linspace(0, 1, PROBES + 1)
    peaks = along[1:-1, None]
    arcs = smoothstep(1 + (along - peaks) / np.minimum(peaks, ARC))
    arcs *= smoothstep(1 + (peaks - along) / np.minimum(1 - peaks, ARC))

    sole = sole_points(leg, probes, shaped)
    edge_m = rotate(probes.cue.spot.turn, X) * leg.half_width_m
    clearance = sole_clearance_m(score, sole, edge_m)
    lowest = sole[..., 2].min(axis=1)
    ground = np.where(clearance < 1e5, lowest - clearance, np.nan)
    onward, doubtful = _timed_for_edges(swings, probes, sole, ground)
    changed = onward.any(axis=0)[probes.step]
    for _ in range(ROUNDS):
        if changed.any():
            moved = probes.take(changed)
            shift_m = Hurdles(lift, onward).at(moved, step_m)
            joints = _shifted(leg, moved, socket.take(changed), shaped.take(changed), shift_m)
            sole = sole_points(leg, moved, joints)
            clearance[changed] = sole_clearance_m(score, sole, edge_m[changed])
            lowest[changed] = sole[..., 2].min(axis=1)
        short, below = np.zeros_like(lift), np.full_like(lift, -np.inf)
        below[knot, probes.step] = lowest - clearance
        below = np.where(doubtful, dilate(below, 1), below)
        short[knot, probes.step] = (floor + below[knot, probes.step] - lowest).clip(0)
        short[:, short.max(axis=0) < 0.002 * hip] = 0
        if not short.any():
            break
        needed = np.where(short > 0, lift + 1.15 * short, 0).clip(max=MOST_LIFT * hip)
        lift = np.maximum(lift, (needed[1:-1, None] * arcs[:, :, None]).max(axis=0))
        lift[2:-2] = np.maximum(lift[2:-2], (lift[1:-3] + lift[2:-2] + lift[3:-1]) / 3)
        changed = short.any(axis=0)[probes.step]
    return Hurdles(lift, onward)


def _timed_for_edges(
    swings: Swings, probes: Moments, sole_m: Floats, ground_m: Floats
) -> tuple[Floats, Bools]:
    """A foot goes up a step before it goes on, and on before it goes down. Returns how far that
    puts each swing ahead of its usual course, and where an edge may lie between the probes."""
    hip, places, own = swings.leg.rig.hip_height_m, swings.steps.place_m, np.unique(probes.step)
    step = (places[own + 1] - places[own])[:, :2]
    length = np.linalg.norm(step, axis=1).clip(1e-9)
    middles = sole_m[:, [0, -1], :2].mean(axis=1).reshape(len(own), -1, 2)
    covered = ((middles - middles[:, :1]) * step[:, None]).sum(axis=-1) / length[:, None]
    heights = np.column_stack([places[own, 2], ground_m.reshape(len(own), -1), places[own + 1, 2]])
    gentle = 0.6 * np.abs(np.diff(covered, prepend=0, append=covered[:, -1:]))
    rises = np.nan_to_num(np.diff(heights))
    up, down = (
        smoothstep((way * rises - gentle).max(axis=1) / (EDGE * hip) - 0.2) for way in (1, -1)
    )

    progress = np.arange(1, PROBES)[:, None] / PROBES
    start, end = WAITING * up, 1 - SETTLING * down
    usual = (covered / covered[:, -1:].clip(1e-9)).T
    ends = smoothstep(progress / 0.15) * smoothstep((1 - progress) / 0.15)
    # A runner's foot has no time to wait, and goes over in its stride.
    slow = smoothstep(2 - length / (1.3 * hip)) * (length > 0.1 * hip)
    onward = np.zeros((PROBES + 1, len(places) - 1))
    timed = smoothstep((progress - start) / (end - start))
    onward[1:-1, own] = ((timed - usual) * ends * slow * np.maximum(up, down)).clip(-0.4, 0.4)
    # A riser right beside a print is no reason to snatch the foot up.
    doubtful = np.zeros(onward.shape, bool)
    doubtful[4:-4, own], doubtful[1:4, own] = np.maximum(up, down) > 0, (down > 0) & (up == 0)
    return onward, doubtful


def sole_clearance_m(score: Score, sole_m: Floats, edge_m: Floats | None = None) -> Floats:
    """How far each sole (samples, points, 3) is above the ground.

    The ground is read under its ends, and the middle of a long one. Between two that a step
    parts, it is taken to be as low as the lower. Given the way to the sole's edge (samples, 3), the
    reading is a wary one: along both edges too, and as high as the higher.
    """
    if not len(sole_m):
        return np.empty(0)
    along = distances_along(sole_m[0])
    middle = int(np.abs(along - along[-1] / 2).argmin())
    long = np.linalg.norm(sole_m[0, -1] - sole_m[0, 0]) > LONG_SOLE * score.rig.hip_height_m
    corners = sorted({0, middle * bool(long), len(along) - 1})
    read = sole_m[:, corners]
    lanes = read[None] if edge_m is None else read + np.multiply.outer((-1, 0, 1), edge_m[:, None])
    under = np.nan_to_num(score.plan.terrain.under(lanes, read[..., 2]), nan=-1e6).max(axis=0)
    lowest = (read[..., 2] - under).min(axis=1)
    for half, (first, last) in enumerate(pairwise(corners)):
        points = sole_m[:, first : last + 1]
        run = (read[:, half + 1] - read[:, half])[:, None, :2]
        length = np.linalg.norm(run, axis=-1).clip(1e-9)
        share = ((points - read[:, half, None])[..., :2] * run).sum(axis=-1) / length**2
        near, far = under[:, half, None], under[:, half + 1, None]
        edged = (np.minimum if edge_m is None else np.maximum)(near, far)
        even = np.abs(far - near) < length + 0.01 * score.rig.hip_height_m
        ground = np.where(even, near + share.clip(0, 1) * (far - near), edged)
        lowest = np.minimum(lowest, (points[..., 2] - ground).min(axis=1))
    return lowest


def _floor_m(leg: Leg, moments: Moments, apart_m: Floats | float = 0.0) -> Floats:
    """The least height for a foot that is this far along the ground from its nearer print."""
    cue, progress = moments.cue, moments.progress
    usual = cue.style.of(lambda look: look.style.leg(leg.name).clearance)
    clearance = np.maximum(usual * cue.control("step_height"), LEAST_CLEARANCE)
    clearance *= leg.rig.hip_height_m
    # Only the sole's middle line is tried, and on a slope its edge is nearer the ground.
    tilts = np.hypot(*rotate(cue.score.footsteps[leg.name].turn, Z)[:, :2].T)
    clearance += (
        leg.rig.soles[leg.name].width_m / 2 * np.maximum(tilts[:-1], tilts[1:])[moments.step]
    )
    airborne = np.tanh((progress / LEAVING) ** 2) * np.tanh(((1 - progress) / ARRIVING) ** 2)
    return clearance * np.maximum(airborne, np.tanh(GLIDE_SLOPE * apart_m / clearance))


def _clear_of_prints(swings: Swings, moments: Moments) -> tuple[Joints, BonePose]:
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
    height, floor = height_m(sole), _floor_m(leg, moments, apart_m)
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
    lifted = _shifted(leg, moments.take(own), socket.take(own), joints.take(own), shift_m)
    for values, changed in zip(joints, lifted, strict=True):
        values[own] = changed


def _shifted(leg: Leg, moments: Moments, socket: BonePose, joints: Joints, by_m: Floats) -> Joints:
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
