"""Picking up and putting down, with the steps that they imply."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...errors import FootfallError
from ...rigs.rotations import Z, rotate
from ..acting.posture import UPRIGHT
from ..acting.score import HOME, Hold, Mark, Move
from ..commands import Command
from ..grasping.grips import close_fingers, refitted
from ..relations import support_of
from ..world import UNMOVED, Shift
from .actor import Actor, Held
from .carrying import carried, carry_along, carry_joints, carry_marks, counterpoise, rise_to_pass_m
from .choosing import Choice
from .gestures import bend_for, moments_s, reach_s, run_in_m, triangles_near, widened, with_load
from .pacing import fitted
from .picking import to_take
from .putting import to_leave
from .reaching import Reach
from .seating import stand_up

CLOSING_S, OPENING_S = 0.18, 0.2  # of an adult's fingers
METRES_A_COST = 1.5  # how far it would walk to save one unit of a reach's cost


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
    if command.source is not None and command.source != (support := support_of(actor.world, name)):
        raise FootfallError(
            f"'{name}' is on {f'{support!r}' if support else 'the ground'}, not on "
            f"'{command.source}'. Correct the name, or leave 'from' out."
        )
    choice = _risen_for(actor, command, lambda: to_take(actor, command))
    things = actor.stack_on(name)
    reach = _go(actor, command, choice)
    closed = (close_fingers(actor.arms[g.side].hand, things[0], g) for g in reach.site.grips)
    grips = tuple(widened(actor.arms[grip.side].hand, grip) for grip in closed)
    actor.world = actor.world.without(*(thing.name for thing in things))
    for parent in [thing for thing in actor.world.things.values() if name in thing.children]:
        left = tuple(child for child in parent.children if child != name)
        actor.world = actor.world.with_thing(replace(parent, children=left))
    held = Held(tuple(things), grips, reach.site.heading_rad, choice.lift, len(actor.score.holds))
    _take_weight(actor, held, reach)
    carry = carried(actor, held)

    easy_s = reach_s(actor, reach)
    lifting_s = held.lift.duration_s(reach.joints, carry_joints(actor, carry), 0.9 * easy_s)
    natural_s = [easy_s, (CLOSING_S + 0.4 * held.effort) * actor.tempo, lifting_s]
    parts_s = natural_s if implied else fitted(command, natural_s)
    start_s, touch_s, lift_s, end_s = moments_s(actor, reach, parts_s)
    near_m, marks = triangles_near(actor, reach), carry_marks(actor, held)
    for grip in grips:
        hand_m, mark = actor.arms[grip.side].hand.length_m, Mark("fixed", grip.wrist_m, grip.turn)
        actor.move(grip.side, Move(start_s, touch_s, mark, run_in_m(grip, hand_m), near_m))
        rise = with_load(actor, held, reach, Move(lift_s, end_s, marks[grip.side], near_m=near_m))
        actor.move(grip.side, rise if grip is grips[0] else rise._replace(near_m=near_m[:0]))
        open_s, shut_s = start_s + 0.5 * parts_s[0], touch_s + min(parts_s[1], CLOSING_S)
        shaped = (open_s, grip.opened), (touch_s - 0.1 * parts_s[0], None), (shut_s, grip.closed)
        actor.finger(grip.side, (start_s, None), *shaped)
    hands = {grip.side: Shift(grip.turn, grip.wrist_m) for grip in grips}
    earlier = {thing.name: actor.moved.get(thing.name, UNMOVED) for thing in things}
    actor.score.holds.append(Hold((touch_s + lift_s) / 2, math.inf, hands, earlier))
    actor.held[name] = held
    bend_for(actor, reach, (start_s, touch_s, lift_s, end_s), held.lean)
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

    easy_s = reach_s(actor, reach)
    lowering_s = held.lift.duration_s(carrying, reach.joints, 1.1 * easy_s)
    parts_s = fitted(command, [lowering_s, OPENING_S * actor.tempo, 0.95 * easy_s])
    start_s, touch_s, leave_s, end_s = moments_s(actor, reach, parts_s)
    near_m = triangles_near(actor, reach)
    for i, grip in enumerate(reach.site.grips):
        hand, mark = actor.arms[grip.side].hand, Mark("fixed", grip.wrist_m, grip.turn)
        if rotate(reach.site.shift.turn, Z)[2] < 0.99:
            grip = refitted(hand, reach.site.thing, grip)
        lowering = Move(start_s, touch_s, mark, near_m=near_m[: 0 if i else None])
        actor.move(grip.side, with_load(actor, held, reach, lowering))
        actor.move(grip.side, Move(leave_s, end_s, HOME, run_in_m(grip, hand.length_m), near_m))
        opened = (leave_s + 0.05 * parts_s[2], grip.opened), (leave_s + 0.5 * parts_s[2], None)
        resting = (touch_s - 0.5 * parts_s[0], None), (touch_s - 0.1 * parts_s[0], grip.closed)
        actor.finger(grip.side, *resting, (touch_s, None), *opened, (end_s, hand.relaxed))
    holds = actor.score.holds
    holds[held.hold] = holds[held.hold]._replace(end_s=leave_s)
    for thing in actor.held.pop(name).things:
        actor.world = actor.world.with_thing(replace(thing.shifted(reach.site.shift), held_in=None))
        actor.moved[thing.name] = reach.site.shift.after(actor.moved.get(thing.name, UNMOVED))
    bend_for(actor, reach, (start_s, touch_s, leave_s, end_s), UPRIGHT)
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
    actor.note_walk(command, journey, choice.at)
    return choice.reaches[journey.goal]


def _take_weight(actor: Actor, held: Held, reach: Reach) -> None:
    """Settle how it will be carried: with what effort and lean, and high enough to come away."""
    held.effort = min(float(held.lift.efforts(carry_joints(actor, carried(actor, held))).max()), 1)
    carry = carried(actor, held)
    held.lean = counterpoise(held.lift, carry_joints(actor, carry))
    held.raised_m = rise_to_pass_m(actor, held, reach)
