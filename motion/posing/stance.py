"""A leg on the ground: the footprint fixes the sole, and IK finds the joints."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...curves.filters import smoothstep
from ...rigs.arrays import Choice, Floats, Ints
from ...rigs.rotations import X, about, inverse, multiply, rotate
from ...rigs.skeleton import BonePose
from .cue import Cue
from .leg import Joints, Leg, Placed
from .strike import struck

# A stance that goes backward plays this much of the forward one, in reverse.
REVERSED = 0.6
# On this slope, up or down, a foot lands half as much on its heel.
FLAT_FOOTED_SLOPE = 0.25
POINTED_RAD = np.radians(24)
# A foot this far back, as a share of its depth, is well behind; and each unit of slope keeps a
# biped's knee this many degrees more bent, so that it never locks.
TRAILING, SLOPE_FOLD_DEG = 0.28, 16.0
# Over this much excess, tipping sets in gradually. It moves the ankle, so it is redone.
TIPPING_RAD, TIPPINGS = np.radians(6), 2


class Moments(NamedTuple):
    """Samples of one leg's stances, or of its swings."""

    cue: Cue
    step: Ints
    progress: Floats
    mount: BonePose

    def take(self, samples: Choice) -> Moments:
        cue, step, progress, mount = self
        return Moments(cue.take(samples), step[samples], progress[samples], mount.take(samples))


def wanted_stance(
    leg: Leg, moments: Moments, tipped_rad: Floats | float = 0.0
) -> tuple[Joints, BonePose]:
    """The style's joints before IK, and the pose that the ground gives the foot bone."""
    cue, name, rig = moments.cue, leg.name, leg.rig
    steps = cue.score.footsteps[name]
    place_m = cue.spot.to_body(steps.place_m[moments.step])
    # However slow a starting or stopping body is, a foot that it has left behind rolls off in full.
    _, behind, below = (place_m - moments.mount.head_m).T
    behind = behind - (leg.rest("foot") - leg.rest(leg.top_role))[1]
    trailing = smoothstep(behind / np.abs(below).clip(1e-9) / TRAILING - 0.3)
    vigour = cue.beat.amplitude(name)
    vigour = vigour + trailing * (1 - vigour).clip(0) * smoothstep(np.abs(cue.spot.surge_g) / 0.05)
    progress = 0.5 + (moments.progress - 0.5) * cue.spot.forwardness.clip(-REVERSED, 1)

    def joint(role: str) -> Floats:
        if role not in leg.roles:
            return np.zeros(len(progress))
        keys = cue.style.curve(lambda style: style.leg(name).stance.get(role, (0, 0)), progress)
        return vigour * np.radians(keys)

    roll, toe = struck(leg, cue, moments.step, progress)
    roll, toe = vigour * roll, vigour * toe
    roll /= 1 + np.where(roll < 0, (cue.spot.slope / FLAT_FOOTED_SLOPE) ** 2, 0) + cue.spot.stairs
    roll += tipped_rad
    # The last bone rolls along the ground, and where it is a toe the foot rises about its head.
    if "toe" in leg.roles:  # a foot reaches down a stair with its toes
        descending = cue.spot.stairs * smoothstep(-cue.spot.slope / 0.3)
        toe -= POINTED_RAD * descending * smoothstep(1 - progress / 0.3)
    last = leg.rest("toe" if "toe" in leg.roles else "foot")
    pitch = about(X, roll - toe)
    head = rig.soles[leg.name].rolled(last, roll) + rotate(pitch, leg.rest("foot") - last)
    head -= leg.rest("foot") * (1, 1, 0)

    print_turn = multiply(inverse(cue.spot.turn), steps.turn[moments.step])
    head = place_m + rotate(print_turn, head)

    load = -np.cos(2 * np.pi * moments.progress)
    rise = cue.style.of(lambda look: look.style.leg(name).girdle_rise)
    unsolved = np.zeros_like(roll)
    joints = Joints(
        sweep=leg.sweep_towards(moments.mount, head),
        rise_m=rise * rig.hip_height_m * vigour * load,
        spread=unsolved,
        aim=unsolved,
        hinges=leg.flexing * np.column_stack([joint(role) for role in leg.hinge_roles]),
        foot=unsolved,
        foot_give=np.zeros((len(roll), 2)),
        toe=toe,
    )
    return joints, BonePose(multiply(print_turn, pitch), head)


def solve_stance(leg: Leg, moments: Moments) -> tuple[Placed, BonePose]:
    """The joints, and the foot bone. A foot that cannot bend enough tips onto toe or heel."""
    cue, (low, high) = moments.cue, leg.foot_limits_rad
    # A loaded carpus bends only for a crouch or a steep step.
    yielding = np.maximum(smoothstep(cue.spot.steepness / 0.2 - 1.5), cue.control("crouch"))
    tipped = np.zeros(len(moments.step))
    for _ in range(TIPPINGS + 1):
        wanted, foot = wanted_stance(leg, moments, tipped)
        placed = leg.place(moments.mount, wanted, foot, yielding)
        excess = placed.joints.foot.clip(low, high) - placed.joints.foot
        if np.abs(excess).max(initial=0) < 1e-3:
            break
        tipped += excess * np.tanh(np.abs(excess) / TIPPING_RAD)
    return placed, foot


class EasyReach(NamedTuple):
    """A planted leg as long as it is in comfort."""

    leg: Leg
    foot_m: Floats
    rise_m: Floats
    longest_m: Floats

    def short_m(self, mount: BonePose) -> Floats:
        """How far the top of the leg must come down."""
        leg, longest = self.leg, self.longest_m
        _, socket = leg.socket(mount, leg.sweep_towards(mount, self.foot_m), self.rise_m)
        x, y, height = (socket.head_m - self.foot_m).T
        return height - np.sqrt((longest**2 - x**2 - y**2).clip((0.4 * longest) ** 2))


def easy_reach(leg: Leg, moments: Moments) -> EasyReach:
    joints, foot = wanted_stance(leg, moments)
    stretch = moments.cue.style.of(lambda look: look.style.leg(leg.name).stretch)
    stretch *= moments.cue.beat.amplitude(leg.name)
    if leg.rig.map.kind == "biped":
        stretch -= SLOPE_FOLD_DEG * moments.cue.spot.steepness.clip(max=0.5) * moments.cue.posture
    opened = np.outer(np.radians(stretch), leg.fold_shares)
    longest = leg.chain.length_m(leg.chain.limited(joints.hinges - opened)[0])
    return EasyReach(leg, foot.head_m, joints.rise_m, longest)


def sole_points(leg: Leg, moments: Moments, joints: Joints) -> Floats:
    """What must clear the ground (samples, points, 3), from toe to heel, in character space."""
    bones = leg.bones(moments.mount, joints)
    foot = moments.cue.spot.from_body(bones["foot"])
    toe = moments.cue.spot.from_body(bones["toe"]) if "toe" in bones else foot
    return leg.rig.sole_points(leg.name, foot, toe, nose=True)
