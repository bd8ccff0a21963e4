"""Picking up and putting down: the steps that they imply, and the timing of body, hand and eye."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Floats
from ...rigs.hands import BASE, JOINTS, Hand
from ...rigs.rotations import Z, inverse, rotate
from ..acting.posture import UPRIGHT, Posture
from ..acting.score import HOME, Hold, Mark, Move
from ..commands import Command
from ..grasping.grips import Grip, close_fingers
from ..relations import support_of
from ..solids import corners_near
from ..world import UNMOVED, Shift
from .actor import Actor, Held
from .carrying import carried, carry_along, carry_joints, carry_marks, counterpoise, rise_to_pass_m
from .choosing import Choice
from .pacing import fitted
from .picking import to_take
from .putting import to_leave
from .reaching import Reach
from .seating import stand_up

# For an adult: a reach, what a bend to the floor adds to it, and the fingers closing or opening.
REACH_S, BENDING_S, CLOSING_S, OPENING_S = 1.0, 0.55, 0.18, 0.2
EARLY_S = 0.45  # a hand sets out this long before the body arrives
# In hand lengths: the straight run at a thing, and how high one is lifted clear.
RUN_IN, LIFTED = 1.0, 0.75
UNCURLED = 0.45
METRES_A_COST = 1.5  # how far it would walk to save one unit of a reach's cost
# The share of each field of a posture that is reached at a move's middle. The hips lead.
MIDWAY = Posture(0.7, 0.42, 0.74, 0.6, 0.55, 0.5, 0.8, 0.7, 0.9, 0.9).values


def pick_up(actor: Actor, command: Command, *, implied: bool = False) -> None:
    name = command.target or ""
    if name in actor.held:
        if not implied:
            actor.note(command, actor.clock_s, actor.clock_s)
        return
    if under := actor.holder_of(name):
        raise FootfallError(
            f"'{name}' is on '{under.things[0].name}', which is being carried. Put that down first."
        )
    support = support_of(actor.world, name)
    if command.source not in (None, support):
        raise FootfallError(
            f"'{name}' is on {f'{support!r}' if support else 'the ground'}, not on "
            f"'{command.source}'. Correct the name, or leave 'from' out."
        )
    choice, things = (
        _risen_for(actor, command, lambda: to_take(actor, command)),
        actor.stack_on(name),
    )
    reach = _go(actor, command, choice)
    closed = (close_fingers(actor.arms[g.side].hand, things[0], g) for g in reach.site.grips)
    grips = tuple(_widened(actor.arms[grip.side].hand, grip) for grip in closed)
    actor.world = actor.world.without(*(thing.name for thing in things))
    for parent in [thing for thing in actor.world.things.values() if name in thing.children]:
        left = tuple(child for child in parent.children if child != name)
        actor.world = actor.world.with_thing(replace(parent, children=left))
    held = Held(tuple(things), grips, reach.site.heading_rad, choice.lift, len(actor.score.holds))
    _take_weight(actor, held, reach)
    carry = carried(actor, held)

    easy_s = _easy_s(actor, reach)
    lifting_s = held.lift.duration_s(reach.joints, carry_joints(actor, carry), 0.9 * easy_s)
    natural_s = [easy_s, (CLOSING_S + 0.4 * held.effort) * actor.tempo, lifting_s]
    parts_s = natural_s if implied else fitted(command, natural_s)
    start_s, touch_s, lift_s, end_s = _moments(actor, reach, parts_s)
    near_m, marks = _near(actor, reach), carry_marks(actor, held)
    for grip in grips:
        hand_m, mark = actor.arms[grip.side].hand.length_m, Mark("fixed", grip.wrist_m, grip.turn)
        actor.move(grip.side, Move(start_s, touch_s, mark, _run_in_m(grip, hand_m), near_m))
        rise = _with_load(actor, held, reach, Move(lift_s, end_s, marks[grip.side], near_m=near_m))
        actor.move(grip.side, rise if grip is grips[0] else rise._replace(near_m=near_m[:0]))
        open_s, shut_s = start_s + 0.5 * parts_s[0], touch_s + min(parts_s[1], CLOSING_S)
        shaped = (open_s, grip.opened), (touch_s - 0.1 * parts_s[0], None), (shut_s, grip.closed)
        actor.finger(grip.side, (start_s, None), *shaped)
    hands = {grip.side: Shift(grip.turn, grip.wrist_m) for grip in grips}
    earlier = {thing.name: actor.moved.get(thing.name, UNMOVED) for thing in things}
    actor.score.holds.append(Hold((touch_s + lift_s) / 2, math.inf, hands, earlier))
    actor.held[name] = held
    _stoop(actor, reach, (start_s, touch_s, lift_s, end_s), held.lean)
    actor.note(command, start_s, end_s, **({"verb": "pick", "target": name} if implied else {}))


def put_down(actor: Actor, command: Command) -> None:
    """`put` and `place` alike."""
    name = command.target or ""
    if name == command.onto:
        raise FootfallError(f"'{name}' cannot be put on itself. Name another place.")
    pick_up(actor, command, implied=True)
    held = actor.held[name]
    choice = _risen_for(actor, command, lambda: to_leave(actor, held, command))
    carrying = carry_joints(actor, carried(actor, held))
    reach = _go(actor, command, choice)

    easy_s = _easy_s(actor, reach)
    lowering_s = held.lift.duration_s(carrying, reach.joints, 1.1 * easy_s)
    parts_s = fitted(command, [lowering_s, OPENING_S * actor.tempo, 0.95 * easy_s])
    start_s, touch_s, leave_s, end_s = _moments(actor, reach, parts_s)
    near_m = _near(actor, reach)
    for i, grip in enumerate(reach.site.grips):
        hand, mark = actor.arms[grip.side].hand, Mark("fixed", grip.wrist_m, grip.turn)
        lowering = Move(start_s, touch_s, mark, near_m=near_m[: 0 if i else None])
        actor.move(grip.side, _with_load(actor, held, reach, lowering))
        actor.move(grip.side, Move(leave_s, end_s, HOME, _run_in_m(grip, hand.length_m), near_m))
        opened = (leave_s + 0.05 * parts_s[2], grip.opened), (leave_s + 0.5 * parts_s[2], None)
        actor.finger(grip.side, (touch_s, None), *opened, (end_s, hand.relaxed))
    holds = actor.score.holds
    holds[held.hold] = holds[held.hold]._replace(end_s=leave_s)
    for thing in actor.held.pop(name).things:
        actor.world = actor.world.with_thing(replace(thing.shifted(reach.site.shift), held_in=None))
        actor.moved[thing.name] = reach.site.shift.after(actor.moved.get(thing.name, UNMOVED))
    _stoop(actor, reach, (start_s, touch_s, leave_s, end_s), UPRIGHT)
    actor.bend([start_s, touch_s], [-held.lean])
    actor.note(command, start_s, end_s)


def _risen_for(actor: Actor, command: Command, choose: Callable[[], Choice]) -> Choice:
    """From its seat if it can be, or else once it has stood up."""
    if actor.seated:
        with suppress(FootfallError):
            if (choice := choose()).is_here and choice.reaches:
                return choice
        stand_up(actor, command, implied=True)
    return choose()


def _go(actor: Actor, command: Command, choice: Choice) -> Reach:
    """Walk to the best of its stands."""
    if choice.is_here:
        return choice.reaches[0]
    costs_m = np.array([METRES_A_COST * reach.cost for reach in choice.reaches])
    journey = actor.travel([reach.stand for reach in choice.reaches], costs_m=costs_m)
    carry_along(actor, journey, choice.reaches[journey.goal])
    if choice.at and journey.end_s > journey.start_s:
        actor.note(command, journey.start_s, journey.arrive_s, verb="go", target=choice.at)
    return choice.reaches[journey.goal]


def _take_weight(actor: Actor, held: Held, reach: Reach) -> None:
    """Settle how it will be carried: with what effort and lean, and high enough to come away."""
    held.effort = min(float(held.lift.efforts(carry_joints(actor, carried(actor, held))).max()), 1)
    carry = carried(actor, held)
    held.lean = counterpoise(held.lift, carry_joints(actor, carry))
    held.raised_m = rise_to_pass_m(actor, held, reach)


def _lowness(actor: Actor, reach: Reach) -> float:
    """How far the shoulder sinks, from 0 to 1 in a reach to the ground."""
    rig, seated_m = actor.rig, actor.seated.posture[1] if actor.seated else 0
    upright_m = rig.skeleton.head(actor.arms[reach.site.grips[0].side].bones[0])[2] - seated_m
    return float(np.clip((upright_m - reach.joints.shoulder[2]) / (0.8 * rig.hip_height_m), 0, 1))


def _easy_s(actor: Actor, reach: Reach) -> float:
    over_m = reach.joints.wrist[2] - reach.joints.shoulder[2]
    highness = np.clip(0.4 + over_m / actor.arms[reach.site.grips[0].side].length_m, 0, 1)
    return actor.tempo * (REACH_S + BENDING_S * max(_lowness(actor, reach), 0.7 * float(highness)))


def _moments(actor: Actor, reach: Reach, parts_s: list[float]) -> list[float]:
    """When the hands set out, arrive, leave, and are back."""
    is_arriving = actor.settled_s > actor.clock_s
    early_s = is_arriving * EARLY_S * actor.tempo * (1 - 0.8 * _lowness(actor, reach))
    free_s = max(actor.hands_free_s(reach.site.grips), actor.not_before_s)
    start_s = max(actor.clock_s - early_s, free_s, actor.settled_s - parts_s[0])
    return list(accumulate(parts_s, initial=start_s))


def _stoop(actor: Actor, reach: Reach, moments_s: tuple[float, ...], lean: Floats) -> None:
    """Bend into the reach and out of it, into `lean`, with the eyes a little ahead of the hand."""
    start_s, touch_s, leave_s, end_s = moments_s
    actor.glance(reach.site.thing.centre_m, start_s - 0.5 * actor.tempo, leave_s, 0.65)
    times_s = [start_s, (start_s + touch_s) / 2, touch_s, leave_s, (leave_s + end_s) / 2, end_s]
    midway, whole = MIDWAY * reach.posture, reach.posture
    actor.bend(times_s, [midway, whole, whole, midway, UPRIGHT])
    actor.bend([leave_s, end_s], [lean])
    # It may turn away while the hand is still coming back, but not from a crouch.
    is_low = Posture(*whole).drop_m > 0.1 * actor.rig.hip_height_m
    actor.clock_s = leave_s + (0.85 if is_low else 0.6) * (end_s - leave_s)


def _with_load(actor: Actor, held: Held, reach: Reach, move: Move) -> Move:
    """The legs lift what is low, and the more so if it is heavy. The arms just hang."""
    hanging = _lowness(actor, reach) * min(0.3 + 1.5 * held.effort, 1)
    lifted_m = LIFTED * actor.arms[held.grips[0].side].hand.length_m * (1 - 0.8 * hanging)
    return move._replace(way_m=lifted_m * Z, load_m=_load_m(held), hanging=hanging)


def _widened(hand: Hand, grip: Grip) -> Grip:
    """A hand that is to go round something opens well past what would just clear it."""
    opened = grip.opened.reshape(-1, JOINTS).copy()
    if grip.style == "wrap":
        opened[~hand.thumbs, BASE + 1 :] *= UNCURLED
    return grip._replace(opened=opened.clip(*hand.limits_rad).ravel()) if opened.size else grip


def _run_in_m(grip: Grip, hand_m: float) -> Floats:
    return hand_m * (0.15 * Z - RUN_IN * grip.approach)


def _near(actor: Actor, reach: Reach) -> Floats:
    span_m, wrist_m = actor.rig.hip_height_m, reach.site.grips[0].wrist_m
    still = (t for t in actor.world.things.values() if t.track is None and not t.is_ground)
    return corners_near(still, wrist_m - span_m, wrist_m + span_m)


def _load_m(held: Held) -> Floats:
    """The thing's furthest points, from the leading wrist with that hand at rest."""
    points_m, lead = held.things[0].points_m, held.grips[0]
    corners = np.array(np.meshgrid([-1, 1], [-1, 1], [-1, 1])).reshape(3, -1)
    furthest_m = points_m[np.unique((points_m @ corners).argmax(axis=0))]
    return rotate(inverse(lead.turn), furthest_m - lead.wrist_m)
