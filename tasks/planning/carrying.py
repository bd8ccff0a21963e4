"""Where the hands hold a thing between taking it up and setting it down."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...motion.style import side
from ...rigs.arrays import Floats, unit
from ...rigs.rotations import X, Y, Z, about, between, rotate
from ..acting.figure import Figure
from ..acting.posture import Posture, bent, hips_m
from ..acting.score import Hold, Mark, Move
from ..contact import boxes_meet
from ..grasping.grips import grip_of_held
from ..headings import ahead, bearing_rad
from ..relations import mass_kg
from ..routes.journey import Journey
from ..solids import corners_near
from ..world import UNMOVED, Shift, Stand
from .actor import Actor, Held
from .loads import Joints, Lift
from .reaching import STRETCHED, Reach, Site, body_of, load_point_m
from .sites import leaving, shifted_grip
from .stoops import trunk_m

INWARD_RAD = np.radians(14)  # one hand carries a little across the body
ELBOW = np.array([0.17, 0.1, -1.0])  # which way a left upper arm hangs
WAIST, LOAD_ROOM, BACKS = 0.93, 0.07, np.arange(9) * 0.08  # in hip heights
BELLY, THIGH = 0.165, 0.22  # in hip heights: how far before and beside the hips the body ends
# In hip heights: the room over a counter, the least that one is below the shoulders to be passed
# over, and a journey that leaves one behind.
PASSING, HIGHEST, FAR = 0.05, 0.12, 1.5
# For an adult: a change of height, and how long it keeps its height after and before a counter.
SHIFTING_S, LEAVING_S, NEARING_S = 0.8, 1.3, 0.9
COUNTERPOISE, MOST_LEAN_RAD = 0.6, np.radians(14)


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
    (low_m, high_m), hips = (
        wrist_m + np.array([offsets_m.min(0), offsets_m.max(0)]),
        rig.girdles_y_m[0],
    )
    into_belly_m = high_m[1] - hips + BELLY * hip_m
    if not is_single:
        wrist_m += (-(low_m + high_m)[0] / 2, -into_belly_m, 0)
    elif into_belly_m > 0:
        inner_m = low_m[0] if lead.side == "L" else -high_m[0]
        wrist_m += side(lead.side) * max(THIGH * hip_m - inner_m, 0) * X
    level_m = np.linalg.norm((wrist_m - shoulder_m)[:2])
    deepest_m = np.sqrt(max((0.93 * arm.length_m) ** 2 - level_m**2, 0))
    lowest_m = shoulder_m[2] - deepest_m
    if not is_single:  # above the thighs, as they swing
        lowest_m = max(
            lowest_m, min(WAIST * hip_m - offsets_m[:, 2].min(), shoulder_m[2] - upper_m)
        )
    wrist_m[2] = max(wrist_m[2], lowest_m) + held.raised_m
    shift = Shift(turn, wrist_m - rotate(turn, lead.wrist_m))
    return leaving(held, shift, 0.0)


def carry_marks(actor: Actor, held: Held) -> dict[str, Mark]:
    """A load stays by the hips as the shoulders lean away from it, as far as the arms let it."""
    rig, marks = actor.rig, {}
    leaning = bent(rig, Figure.at_rest(rig.skeleton, 1), held.lean[None])
    grips, lacks_m = carried(actor, held).grips, []
    for grip in grips:
        arm = actor.arms[grip.side]
        way_m = grip.wrist_m - leaning.head(arm.bones[0])[0]
        marks[grip.side] = Mark("carry", way_m, grip.turn)
        deepest = (STRETCHED * arm.length_m) ** 2 - way_m[:2] @ way_m[:2]
        lacks_m.append(-way_m[2] - np.sqrt(max(deepest, 0)))
    return {s: m._replace(wrist_m=m.wrist_m + max(0, *lacks_m) * Z) for s, m in marks.items()}


def rise_to_pass_m(actor: Actor, held: Held, reach: Reach) -> float:
    """How far above its usual height it must be carried, to be over where it lies in a reach."""
    lies_m = reach.site.thing.bounds_m[0, 2] - reach.stand.place_m[2]
    lies_m += actor.seated.posture[1] if actor.seated else 0
    shoulder_m = actor.rig.skeleton.head(actor.arms[held.grips[0].side].bones[0])
    if lies_m > shoulder_m[2] - HIGHEST * actor.rig.hip_height_m:
        return 0.0
    usual_m = carried(actor, replace(held, raised_m=0.0)).thing.bounds_m[0, 2]
    return max(lies_m + PASSING * actor.rig.hip_height_m - usual_m, 0)


def carry_at(actor: Actor, held: Held, raised_m: float, start_s: float, last_s: float) -> None:
    """Raise or lower it, if there is time between these."""
    start_s = max(start_s, actor.hands_free_s(held.grips))
    end_s = min(start_s + SHIFTING_S * actor.tempo, last_s)
    if abs(raised_m - held.raised_m) > 1e-3 and end_s - start_s > 0.5 * SHIFTING_S * actor.tempo:
        held.raised_m = raised_m
        for hand, mark in carry_marks(actor, held).items():
            actor.move(hand, Move(start_s, end_s, mark))


def carry_along(actor: Actor, journey: Journey, reach: Reach | None = None) -> None:
    """Let down what was held high to leave a counter, and raise what is bound for one."""
    leaves_s, nears_s = (share * actor.tempo for share in (LEAVING_S, NEARING_S))
    for name, held in actor.held.items():
        is_bound = reach is not None and reach.site.thing.name == name
        wanted_m = rise_to_pass_m(actor, held, reach) if reach and is_bound else 0.0
        if wanted_m > held.raised_m:
            start_s = max(journey.start_s, journey.arrive_s - nears_s - SHIFTING_S * actor.tempo)
            carry_at(actor, held, wanted_m, start_s, journey.arrive_s - nears_s / 2)
        elif journey.length_m > FAR * actor.rig.hip_height_m:
            carry_at(actor, held, wanted_m, journey.start_s + leaves_s, journey.arrive_s - nears_s)


def with_room_for_loads(actor: Actor, stands: list[Stand]) -> list[Stand]:
    """Each moved back, if it must be, until what is held out before the body touches nothing."""
    loads = [carried(actor, replace(held, raised_m=0.0)).thing for held in actor.held.values()]
    if not loads:
        return stands
    hip_m, roomy = actor.rig.hip_height_m, []
    low_m, high_m = (
        end([load.bounds_m for load in loads], axis=(0, 1)) for end in (np.min, np.max)
    )
    high_m[1] = 0  # back to the body, so that the box cannot lie wholly inside something
    half_m = (high_m - low_m) / 2 + LOAD_ROOM * hip_m * np.array([0.5, 1, 0])
    still = [t for t in actor.world.things.values() if t.track is None and not t.is_ground]
    for stand in stands:
        if np.isnan(stand.heading_rad):
            roomy.append(stand)
            continue
        backs_m, body = np.outer(BACKS * hip_m, -ahead(stand.heading_rad)), body_of(stand)
        centres_m = body.of((low_m + high_m) / 2) + backs_m
        near_m = corners_near(still, stand.place_m - 2 * hip_m, stand.place_m + 2 * hip_m)
        meets = boxes_meet(near_m, centres_m, half_m, rotate(body.turn, np.eye(3))[:2, :2])
        roomy.append(stand._replace(place_m=stand.place_m + backs_m[meets.argmin()]))
    return roomy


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
            heading_rad=float(bearing_rad(along)),
            lift=Lift(actor.rig.height_m, mass_kg(thing), 1),
            hold=len(actor.score.holds),
        )
        actor.moved[thing.name] = upright
        hands = {arm.side: Shift(grip.turn, grip.wrist_m)}
        actor.score.holds.append(Hold(-np.inf, np.inf, hands, {thing.name: UNMOVED}))
        actor.score.fingers[arm.side] = [(-1.0, grip.closed)]
