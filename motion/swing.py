"""A leg in the air: shaped in joint angles, with IK only to keep it clear of the ground.

Every joint leaves with the value and speed that it had on the ground, passes through the style's
keys, and arrives with those of the next stance. So the foot lifts and lands at a standstill.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..curves import hermite
from ..rigs.arrays import Floats
from ..rigs.rotations import Y, Z, about, inverse, multiply, rotate
from ..rigs.skeleton import BonePose
from .leg import Joints, Leg, Placed
from .score import Score
from .stance import Moments, wanted_stance
from .style import side

# Each stance is solved at its two ends and just inside them, for the joints' speeds there.
NUDGE = 1e-4
EDGES = np.array([0, NUDGE, 1 - NUDGE, 1])
# The shares of a swing in which the foot gains its clearance, and gives it up.
LEAVING, ARRIVING = 0.065, 0.1
# In hip heights: however low the step is set, the foot does not scuff.
LEAST_CLEARANCE = 0.011
# How readily each joint turns to lift the foot.
LIFTING_EASE = {"upper": 0.4, "lower": 1.0, "cannon": 1.0, "pastern": 1.0}


class _Bridge(NamedTuple):
    """Carries a value from each stance's lift-off to the next one's touchdown."""

    moments: Moments
    swing_per_stance: Floats  # (swings, 2) each swing's length over the stance's before and after

    def ends(self, at_edges: Floats) -> tuple[Floats, Floats]:
        """The value at the start and the end of each swing."""
        return at_edges[3::4][:-1], at_edges[0::4][1:]

    def blend(self, at_edges: Floats, shares: Floats) -> Floats:
        """Keys (keys, swings) that lie these shares of the way from start to end."""
        start, end = self.ends(at_edges)
        return start + shares[:, None] * (end - start)

    def through(self, at_edges: Floats, keys: Floats) -> Floats:
        start, end = self.ends(at_edges)
        values = np.concatenate([start[None], keys, end[None]])
        segments = len(values) - 1
        per_knot = self.swing_per_stance / (NUDGE * segments)
        leaving = (start - at_edges[2::4][:-1]) * per_knot[:, 0]
        arriving = (at_edges[1::4][1:] - end) * per_knot[:, 1]
        slopes = hermite.clamped_slopes(values, leaving, arriving)
        along, swing = self.moments.progress * segments, self.moments.step
        knot = np.minimum(along.astype(int), segments - 1)
        before, after = (knot, swing), (knot + 1, swing)
        return hermite.segment(
            values[before], slopes[before], values[after], slopes[after], along - knot
        )


def solve_swing(score: Score, leg: Leg, moments: Moments, edges: Moments) -> Joints:
    """`edges` holds every stance of the leg, at `EDGES`."""
    steps = score.footsteps[leg.name]
    stance_s = steps.liftoff_s - steps.touchdown_s
    swing_s = steps.touchdown_s[1:] - steps.liftoff_s[:-1]
    bridge = _Bridge(moments, swing_s[:, None] / np.column_stack([stance_s[:-1], stance_s[1:]]))
    vigour = np.mean(bridge.ends(edges.vigour), axis=0)
    wanted, planted = wanted_stance(score, leg, edges)
    joints = _shaped(score, leg, bridge, leg.place(edges.mount, wanted, planted), vigour)

    even, prints_x = _evenly(len(leg.style.swing_out)), planted.head_m[:, 0]
    wide = side(leg.name) * score.rig.hip_height_m * np.array(leg.style.swing_out)
    lane_x = bridge.through(prints_x, bridge.blend(prints_x, even) + np.outer(wide, vigour))
    _, socket = leg.socket(moments.mount, joints.sweep, joints.rise_m)
    return _cleared(score, leg, moments, socket, _in_lane(leg, socket, joints, lane_x))


def _shaped(score: Score, leg: Leg, bridge: _Bridge, stance: Placed, vigour: Floats) -> Joints:
    style, ground = leg.style, stance.joints
    height = vigour * score.controls.step_height**0.6

    def styled(role: str) -> Floats:
        # A higher step comes from the leg; the foot is as curled as it gets already.
        amount = height if role in leg.hinge_roles else np.minimum(height, 1)
        return np.outer(np.radians(style.swing.get(role, (0,))), amount)

    def swept(values: Floats) -> Floats:
        return bridge.through(values, bridge.blend(values, np.array(style.sweep)))

    def eased(values: Floats) -> Floats:
        return bridge.through(values, bridge.blend(values, _evenly(3)))

    # A leg that is folded at both ends of its stance, as in a crouch, stays so in the air.
    # One that is folded at one end only, as a canter's are, lets that go gradually.
    leaving, arriving = bridge.ends(stance.fold_rad.clip(0))
    kept = np.minimum(leaving, arriving)
    hinges, asked = [], leg.chain.unlimited(ground.hinges)
    for i, role in enumerate(leg.hinge_roles):
        keys = leg.flexing[i] * styled(role)
        fading = (1 - _evenly(len(keys))[:, None]) ** 3
        folded = kept + fading * (leaving - kept) + fading[::-1] * (arriving - kept)
        hinges.append(bridge.through(asked[:, i], keys + leg.fold_shares[i] * folded))
    return Joints(
        sweep=swept(ground.sweep),
        rise_m=eased(ground.rise_m),
        spread=eased(ground.spread),
        aim=swept(ground.aim),
        hinges=leg.chain.limited(np.column_stack(hinges))[0],
        foot=bridge.through(ground.foot, styled("foot")),
        foot_give=np.column_stack([eased(give) for give in ground.foot_give.T]),
        toe=bridge.through(ground.toe, styled("toe")),
    )


def _in_lane(leg: Leg, socket: BonePose, joints: Joints, lane_x: Floats) -> Joints:
    """Swing the leg sideways so that the foot keeps to its own lane, however the hips roll."""
    span = leg.chain.span(joints.aim, joints.hinges)
    in_plane = np.column_stack([np.full(len(span), leg.chain.offset_m), span.real, span.imag])
    across, back, up = rotate(multiply(socket.turn, about(Y, joints.spread)), in_plane).T
    x = lane_x - socket.head_m[:, 0]
    z = np.sign(up) * np.sqrt((across**2 + up**2 - x**2).clip(0))
    target = rotate(inverse(socket.turn), np.column_stack([x, back, z]))
    spread, aim, _ = leg.chain.bearing(target)
    return joints._replace(spread=spread, aim=aim)


def _cleared(score: Score, leg: Leg, moments: Moments, socket: BonePose, joints: Joints) -> Joints:
    """Raise the foot where it would brush the ground, keeping its pitch."""
    bones, progress = leg.bones(moments.mount, joints), moments.progress
    sole = score.rig.sole_points(leg.name, bones["foot"], bones.get("toe", bones["foot"]))
    places_z = score.footsteps[leg.name].place_m[:, 2]
    ground_z = places_z[moments.step] * (1 - progress) + places_z[moments.step + 1] * progress
    height = sole[..., 2].min(axis=1) + score.route.at(moments.times_s)[0][:, 2] - ground_z

    clearance = max(leg.style.clearance * score.controls.step_height, LEAST_CLEARANCE)
    airborne = np.tanh((progress / LEAVING) ** 2) * np.tanh(((1 - progress) / ARRIVING) ** 2)
    floor = clearance * score.rig.hip_height_m * airborne
    # The lift sets in gradually, so that it puts no corner in the foot's path.
    short, rounding = floor - height, floor / 2 + 1e-9
    lift = np.where(short > rounding, short, (short + rounding).clip(0) ** 2 / (4 * rounding))

    _, up_y, up_z = rotate(inverse(multiply(socket.turn, about(Y, joints.spread))), Z).T
    ease = np.array([LIFTING_EASE[role] for role in ("upper", *leg.hinge_roles)])
    aim, hinges = leg.chain.lifted(joints.aim, joints.hinges, up_y + 1j * up_z, lift, ease)
    turned = leg.chain.end_rad(aim, hinges) - leg.chain.end_rad(joints.aim, joints.hinges)
    return joints._replace(aim=aim, hinges=hinges, foot=joints.foot - turned)


def _evenly(count: int) -> Floats:
    return np.linspace(0, 1, count + 2)[1:-1]
