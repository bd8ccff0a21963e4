"""A leg in the air: shaped in joint angles, with IK only to keep it clear of the ground.

Every joint leaves with the value and speed that it had on the ground, passes through the style's
keys, and arrives with those of the next stance. So the foot lifts and lands at a standstill.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..curves import hermite
from ..rigs.arrays import Floats
from ..rigs.skeleton import BonePose
from .leg import Joints, Leg, Placed
from .score import Score
from .stance import Moments, solve_stance, wanted_stance
from .style import side

# Each stance is solved at its two ends and just inside them, for the joints' speeds there.
NUDGE = 1e-4
EDGES = np.array([0, NUDGE, 1 - NUDGE, 1])
# The share of a swing in which the foot gains, and gives up, its clearance.
CLEARING = 0.09
# In hip heights: however low the step is set, the foot does not scuff.
LEAST_CLEARANCE = 0.012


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


def solve_swing(score: Score, leg: Leg, moments: Moments, edges: Moments) -> Placed:
    """`edges` holds every stance of the leg, at `EDGES`."""
    steps = score.footsteps[leg.name]
    stance_s, swing_s = (
        steps.liftoff_s - steps.touchdown_s,
        steps.touchdown_s[1:] - steps.liftoff_s[:-1],
    )
    bridge = _Bridge(moments, swing_s[:, None] / np.column_stack([stance_s[:-1], stance_s[1:]]))
    vigour = np.mean(bridge.ends(edges.vigour), axis=0)
    joints = _shaped(score, leg, bridge, solve_stance(score, leg, edges), vigour)
    bones = leg.bones(moments.mount, joints)

    # The foot keeps to its own lane, however the hips roll above it.
    lane_x = wanted_stance(score, leg, edges)[1].head_m[:, 0]
    even = _evenly(3)
    wide = side(leg.name) * leg.style.swing_out * score.rig.hip_height_m * np.sin(np.pi * even) ** 2
    x = bridge.through(lane_x, bridge.blend(lane_x, even) + np.outer(wide, vigour))
    top, foot = bones["upper"].head_m, bones["foot"]
    across, _, up = (foot.head_m - top).T
    z = top[:, 2] + np.sign(up) * np.sqrt((across**2 + up**2 - (x - top[:, 0]) ** 2).clip(0))

    sole_z = score.rig.sole_points(leg.name, foot, bones.get("toe", foot))[..., 2].min(axis=1)
    z += _lift_m(score, leg, moments, sole_z + z - foot.head_m[:, 2])
    target = BonePose(foot.turn, np.column_stack([x, foot.head_m[:, 1], z]))
    # Undo the easing into the limits, which the IK applies again.
    joints = joints._replace(hinges=leg.chain.unlimited(joints.hinges))
    return leg.place(moments.mount, joints, target, _tuck_shares(leg))


def _shaped(score: Score, leg: Leg, bridge: _Bridge, stance: Placed, vigour: Floats) -> Joints:
    style, ground = leg.style, stance.joints
    height = vigour * score.controls.step_height**0.6

    def styled(role: str) -> Floats:
        return np.outer(np.radians(style.swing.get(role, (0,))), height)

    def swept(values: Floats) -> Floats:
        return bridge.through(values, bridge.blend(values, np.array(style.sweep)))

    def eased(values: Floats) -> Floats:
        return bridge.through(values, bridge.blend(values, _evenly(3)))

    hinges, asked = [], leg.chain.unlimited(ground.hinges)
    for i, role in enumerate(leg.hinge_roles):
        keys = leg.flexing[i] * styled(role)
        # A leg that is folded on the ground, as in a crouch, stays as folded in the air.
        folded = leg.fold_shares[i] * bridge.blend(stance.fold_rad.clip(0), _evenly(len(keys)))
        hinges.append(bridge.through(asked[:, i], keys + folded))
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


def _lift_m(score: Score, leg: Leg, moments: Moments, sole_z: Floats) -> Floats:
    """How far to raise the foot so that it clears the ground, without a corner in its path."""
    places, progress = score.footsteps[leg.name].place_m[:, 2], moments.progress
    ground_z = places[moments.step] * (1 - progress) + places[moments.step + 1] * progress
    height = sole_z + score.route.at(moments.times_s)[0][:, 2] - ground_z
    clearance = max(leg.style.clearance * score.controls.step_height, LEAST_CLEARANCE)
    airborne = np.tanh((progress / CLEARING) ** 2) * np.tanh(((1 - progress) / CLEARING) ** 2)
    floor = clearance * score.rig.hip_height_m * airborne
    softness = floor / 2 + 1e-9
    return softness * np.logaddexp(0, (floor - height) / softness)


def _tuck_shares(leg: Leg) -> Floats:
    """A swinging leg shortens by doing more of what the style has it do already."""
    peaks = np.array([max(leg.style.swing.get(role, (0,))) for role in leg.hinge_roles])
    return leg.flexing * peaks / peaks.max()


def _evenly(count: int) -> Floats:
    return np.linspace(0, 1, count + 2)[1:-1]
