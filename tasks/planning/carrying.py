"""Where the hands hold a thing between taking it up and setting it down."""

from __future__ import annotations

import numpy as np

from ...motion.style import side
from ...rigs.arrays import Floats, unit
from ...rigs.rotations import X, Y, Z, about, between, rotate
from ..acting.figure import Figure
from ..acting.posture import Posture, hips_m
from ..acting.score import Hold, Mark, Move
from ..grasping.grips import grip_of_held
from ..relations import mass_kg
from ..routes.journey import Journey
from ..world import UNMOVED, Shift
from .actor import Actor, Held
from .loads import Joints, Lift
from .reaching import Site, load_point_m, trunk_m
from .sites import ahead, shifted_grip

INWARD_RAD = np.radians(14)  # one hand carries a little across the body
ELBOW = np.array([0.17, 0.1, -1.0])  # which way a left upper arm hangs
BELLY, THIGH = 0.15, 0.22  # in hip heights: how far before and beside the hips the body ends
COUNTERPOISE, MOST_LEAN_RAD = 0.75, np.radians(16)


def carried(actor: Actor, held: Held) -> Site:
    """The grips and the thing in the frame of an upright body."""
    rig, thing, lead = actor.rig, held.things[0], held.grips[0]
    arm, hip_m, is_single = actor.arms[lead.side], actor.rig.hip_height_m, len(held.grips) == 1
    turn = about(Z, -held.heading_rad - is_single * side(lead.side) * INWARD_RAD)
    shoulder_m, (upper_m, lower_m) = rig.skeleton.head(arm.bones[0]), arm.lengths_m
    # The forearm is in line with the hand, and a heavy thing is let hang lower.
    along = rotate(turn, rotate(lead.turn, arm.hand.along))
    forearm = unit(along * (1, 1, along[2] < 0) - 0.12 * Z - 0.3 * Y - held.effort * Z)
    wrist_m = shoulder_m + upper_m * unit(ELBOW * (side(lead.side), 1, 1)) + lower_m * forearm
    offsets_m = rotate(turn, thing.points_m - lead.wrist_m)
    (low_m, high_m), hips = wrist_m + np.array([offsets_m.min(0), offsets_m.max(0)]), rig.girdles_y_m[0]
    into_belly_m = high_m[1] - hips + BELLY * hip_m
    if not is_single:
        wrist_m += (-(low_m + high_m)[0] / 2, -into_belly_m, 0)
    elif into_belly_m > 0:
        inner_m = low_m[0] if lead.side == "L" else -high_m[0]
        wrist_m += side(lead.side) * max(THIGH * hip_m - inner_m, 0) * X
    level_m = np.linalg.norm((wrist_m - shoulder_m)[:2])
    deepest_m = np.sqrt(max((0.93 * arm.length_m) ** 2 - level_m**2, 0))
    wrist_m[2] = max(wrist_m[2], shoulder_m[2] - deepest_m) + held.raised_m
    shift = Shift(turn, wrist_m - rotate(turn, lead.wrist_m))
    return Site(tuple(shifted_grip(g, shift) for g in held.grips), 0.0, thing.shifted(shift), shift)


def carry_marks(actor: Actor, site: Site) -> dict[str, Mark]:
    head = actor.rig.skeleton.head
    return {
        grip.side: Mark("carry", grip.wrist_m - head(actor.arms[grip.side].bones[0]), grip.turn)
        for grip in site.grips
    }


def carry_joints(actor: Actor, site: Site) -> Joints:
    rig, lead = actor.rig, site.grips[0]
    arm, figure = actor.arms[lead.side], Figure.at_rest(rig.skeleton, 1)
    shoulder_m = rig.skeleton.head(arm.bones[0])
    elbow_m = arm.elbow_m(shoulder_m, Shift(lead.turn, lead.wrist_m))
    trunk = hips_m(rig, figure)[0], trunk_m(rig, figure)[0]
    return Joints(*trunk, shoulder_m, elbow_m, lead.wrist_m, load_point_m(site))


def counterpoise(lift: Lift, joints: Joints) -> Floats:
    """The posture that leans away from a load."""
    pitch, tilt = (COUNTERPOISE * lift.lean_rad(joints)).clip(-MOST_LEAN_RAD, MOST_LEAN_RAD)
    return Posture(pitch_rad=0.5 * pitch, curl_rad=pitch, tilt_rad=1.6 * tilt).values


def lower_to_carry(actor: Actor, journey: Journey) -> None:
    """Let down whatever was held high to pass a counter, once the body has left it."""
    for held in (held for held in actor.held.values() if held.raised_m):
        start_s = max(journey.start_s + 1.3 * actor.tempo, actor.hands_free_s(held.grips))
        if (end_s := start_s + 0.9 * actor.tempo) < journey.arrive_s - 0.5 * actor.tempo:
            held.raised_m = 0.0
            for hand, mark in carry_marks(actor, carried(actor, held)).items():
                actor.move(hand, Move(start_s, end_s, mark))


def start_holding(actor: Actor) -> None:
    """What the scene has parented to a hand is held from the first frame."""
    for thing in [thing for thing in actor.world.things.values() if thing.held_in in actor.arms]:
        actor.world = actor.world.without(thing.name)
        if thing.held_in not in actor.free_hands or not len(thing.triangles):
            continue
        arm = actor.arms[thing.held_in]
        grip = grip_of_held(arm.hand, thing)
        upright = Shift(between(thing.up + 1e-6 * X, Z), np.zeros(3))
        along = rotate(upright.turn, arm.hand.along) + 1e-3 * ahead(0.0)
        actor.held[thing.name] = Held(
            things=(thing.shifted(upright),),
            grips=(shifted_grip(grip, upright),),
            heading_rad=float(np.arctan2(along[0], -along[1])),
            lift=Lift(actor.rig.height_m, mass_kg(thing), 1),
            hold=len(actor.score.holds),
        )
        actor.moved[thing.name] = upright
        hands = {arm.side: Shift(grip.turn, grip.wrist_m)}
        actor.score.holds.append(Hold(-np.inf, np.inf, hands, {thing.name: UNMOVED}))
        actor.score.fingers[arm.side] = [(-1.0, grip.closed)]
