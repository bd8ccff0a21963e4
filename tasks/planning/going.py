"""Going to a thing, and turning to face one."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...errors import FootfallError
from ..commands import Command
from ..headings import ahead, bearing_rad
from ..relations import support_of
from ..world import Stand, Thing
from .actor import Actor
from .carrying import carry_along, with_room_for_loads
from .choosing import STAYING
from .pacing import arrival_s
from .picking import to_take
from .putting import to_leave
from .reaching import Reach
from .seating import sitting_for, stand_up
from .sites import ROUND

ROOM = (0.2, 0.45, 0.9)  # in hip heights
NEARING_S = 1.6  # the eyes are on a place for this long before the body is


def thing_named(actor: Actor, name: str | None) -> Thing:
    """One that the character does not carry."""
    if name not in actor.world.things:
        raise FootfallError(f"'{actor.name}' is carrying '{name}'. Name something else.")
    return actor.world.things[name or ""]


def go_to(actor: Actor, command: Command, following: Command | None) -> None:
    """Where the `following` command has work to do there, it ends where that is best done."""
    thing = thing_named(actor, command.target)
    stand_up(actor, command, implied=True)
    start_s = max(actor.clock_s, actor.settled_s)
    until_s = command.until and arrival_s(actor.world, command.until, start_s)
    goals, reaches = _working_stands(actor, thing.name, following)
    if not goals:
        goals = with_room_for_loads(actor, actor.navigator.stands_by(actor.world, thing, start_s))
    journey = actor.travel(goals, gait=command.gait, seconds=command.seconds, until_s=until_s)
    carry_along(actor, journey, reaches[journey.goal] if reaches else None)
    if thing.is_actor:
        actor.glance(thing, max(start_s, journey.arrive_s - NEARING_S), journey.end_s, 0.9)
    actor.note(command, journey.start_s, actor.clock_s)


def come_from(actor: Actor, command: Command, *, is_first: bool) -> None:
    """Be at the command's source. A script that opens so begins there, and need not walk to it."""
    if actor.seated and actor.seated.name == command.source:
        return
    if command.verb == "stand":
        raise FootfallError(
            f"'{actor.name}' is not sitting on '{command.source}'. Sit down on it first."
        )
    source = thing_named(actor, command.source)
    stands = actor.navigator.stands_by(actor.world, source, actor.clock_s)
    if not (is_first and stands):
        stand_up(actor, command, implied=True)
        actor.note_walk(command, actor.travel(stands), source.name)
        return
    goal_m = actor.world.things.get(command.target or "", source).centre_m
    stand = min(stands, key=lambda stand: np.linalg.norm(goal_m - stand.place_m))
    facing = Stand(stand.place_m, float(bearing_rad(goal_m - stand.place_m)))
    if np.isnan(stand.heading_rad) or actor.navigator.fits(actor.world, [facing])[0]:
        stand = facing
    actor.stand, actor.seated = stand, None
    actor.score.start, actor.score.posture = stand, 0 * actor.score.posture


def turn_to(actor: Actor, command: Command, *, implied: bool = False) -> None:
    thing = thing_named(actor, command.target)
    stand_up(actor, command, implied=True)
    start_s, place_m = max(actor.clock_s, actor.settled_s), actor.stand.place_m
    way_m = thing.centre_at(np.array([start_s + actor.tempo]))[0] - place_m
    heading_rad = bearing_rad(way_m) if np.hypot(*way_m[:2]) > 1e-3 else actor.stand.heading_rad
    # Where there is no room to face that way, it steps as far as makes some.
    goals = [Stand(place_m, float(heading_rad))]
    if not actor.navigator.fits(actor.world, goals)[0]:
        steps_m = actor.rig.hip_height_m * np.array([r * ahead(h) for r in ROOM for h in ROUND])
        grounded = (actor.navigator.grounded(actor.world, p[:2]) for p in place_m + steps_m)
        goals = [Stand(p, float(bearing_rad(place_m + way_m - p))) for p in grounded]
    journey = actor.travel(goals, seconds=None if implied else command.seconds)
    actor.glance(thing, start_s - 0.1, journey.end_s, 0.75)
    fields = {"verb": "turn", "target": thing.name} if implied else {}
    actor.note(command, journey.start_s, actor.clock_s, **fields)


def _working_stands(
    actor: Actor, name: str, following: Command | None
) -> tuple[list[Stand], list[Reach]]:
    """Any trouble with that command is left for its own line to report."""
    if following is None or following.source not in (None, name):
        return [], []
    verb, target = following.verb, following.target or ""
    with suppress(FootfallError):
        if verb == "sit" and following.target in (None, name):
            return [sitting_for(actor, name).stand], []
        if verb in ("pick", "put", "place") and target in actor.world.things:
            if name in (target, support_of(actor.world, target)):
                return _easiest(to_take(actor, following).reaches)
        elif verb == "put" and target in actor.held and following.onto in (None, name):
            choice = to_leave(actor, actor.held[target], replace(following, onto=name))
            return _easiest(choice.reaches)
    return [], []


def _easiest(reaches: list[Reach]) -> tuple[list[Stand], list[Reach]]:
    easy = [reach for reach in reaches if reach.cost < reaches[0].cost + STAYING / 2]
    return [reach.stand for reach in easy], easy
