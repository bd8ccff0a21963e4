"""Getting a swinging foot over whatever lies in its way."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...curves import hermite
from ...curves.filters import dilate, smoothstep
from ...rigs.arrays import Bools, Floats, distances_along
from ...rigs.rotations import X, rotate
from ...rigs.skeleton import BonePose
from ..stepping.score import Score
from .leg import Joints, Leg
from .lifting import clear_of_prints, floor_m, shifted
from .rail import Rail
from .stance import Moments, sole_points
from .swing import Swings

# A rough swing is tried against the ground at this many steps. Lifts move it, so it is redone.
PROBES, ROUNDS = 20, 4
# In hip heights: the least edge, the most that a foot is raised, and a long sole.
EDGE, MOST_LIFT, LONG_SOLE = 0.04, 0.6, 0.22
# The shares of a swing spent going up an edge, and down; and over which a lift comes and goes.
WAITING, SETTLING, ARC = 0.24, 0.3, 0.4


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
    joints, socket = clear_of_prints(swings, moments)
    if not len(moments.step[probes]):
        return joints.take(wanted)
    hurdles = _find_hurdles(swings, moments.take(probes), joints.take(probes), socket.take(probes))
    moments = moments.take(wanted)
    shift_m = hurdles.at(moments, np.diff(swings.steps.place_m, axis=0))
    return shifted(swings.leg, moments, socket.take(wanted), joints.take(wanted), shift_m)


def _find_hurdles(swings: Swings, probes: Moments, shaped: Joints, socket: BonePose) -> Hurdles:
    leg, hip, score = swings.leg, swings.leg.rig.hip_height_m, probes.cue.score
    lift, step_m = np.zeros((PROBES + 1, len(swings.vigour))), np.diff(swings.steps.place_m, axis=0)
    floor, knot = 0.8 * floor_m(leg, probes), np.resize(np.arange(1, PROBES), len(probes.step))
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
            joints = shifted(leg, moved, socket.take(changed), shaped.take(changed), shift_m)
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
    along, corners = distances_along(sole_m[0]), [0, sole_m.shape[1] - 1]
    if np.linalg.norm(sole_m[0, -1] - sole_m[0, 0]) > LONG_SOLE * score.rig.hip_height_m:
        middle = int(np.searchsorted(along, along[-1] / 2))
        sole_m = np.insert(sole_m, middle, sole_m[:, middle - 1 : middle + 1].mean(axis=1), axis=1)
        corners = [0, middle, len(along)]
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
        even = np.abs(far - near) < 0.7 * length + 0.01 * score.rig.hip_height_m
        ground = np.where(even, near + share.clip(0, 1) * (far - near), edged)
        lowest = np.minimum(lowest, (points[..., 2] - ground).min(axis=1))
    return lowest
