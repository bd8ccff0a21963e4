"""With which hands, and from where, to take a thing up."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import FootfallError
from ..commands import Command
from ..grasping.grips import hands_needed
from ..relations import mass_kg, support_of
from ..world import Thing
from .actor import Actor
from .choosing import Choice, bearable, choose
from .loads import Lift
from .sites import ROUND, SQUARE, heading_from_here, taking

ONE_HANDED = 0.5  # the effort past which both hands are used, if they are free


def to_take(actor: Actor, command: Command) -> Choice:
    name = command.target or ""
    things, free = actor.stack_on(name), actor.free_hands
    thing = things[0]
    _require_movable(actor, things)
    needed = hands_needed(actor.arms[free[0]].hand, thing, command.part) if free else 1
    if needed > len(free):
        raise _hands_full(actor, name)
    support = support_of(actor.world, name)
    facing_rad = actor.world.things[support].facing_rad if support else thing.facing_rad
    others = list(actor.world.without(*(one.name for one in things)).things.values())
    load_kg, choice = sum(mass_kg(one) for one in things if len(one.triangles)), None
    for hands in range(needed, len(free) + 1):
        lift = Lift(actor.rig.height_m, load_kg, hands)
        ways = [[side] for side in free] if hands == 1 else [free]
        headings = [(sides, heading_from_here(actor, sides, thing.centre_m)) for sides in ways]
        here = [taking(actor, thing, command, sides, h) for sides, h in headings if h is not None]
        round_rad = facing_rad + ROUND if hands == 1 else thing.facing_rad + SQUARE
        elsewhere = (taking(actor, thing, command, ways[0], float(h)) for h in round_rad)
        found = choose(actor, here, elsewhere, lift, others)
        choice = found if found.reaches else choice
        if found.reaches and lift.efforts(found.reaches[0].joints).max() <= ONE_HANDED:
            break
    if choice is None:
        raise FootfallError(
            f"'{name}' is out of reach from every place where '{actor.name}' can stand. "
            "Move it nearer to an edge, or lower, or clear a way to it."
        )
    return bearable(actor, name, choice)._replace(at=support or name)


def _require_movable(actor: Actor, things: Sequence[Thing]) -> None:
    name = things[0].name
    if not actor.arms:
        raise FootfallError(
            f"'{actor.name}' has no hands to pick up '{name}' with. "
            "Use a biped, and set its arms in the Rig Map panel."
        )
    if not (len(things[0].triangles) or things[0].immovable):
        raise FootfallError(f"'{name}' has no surface to take hold of. Choose a mesh.")
    if actor.seated and actor.seated.name == name:
        raise FootfallError(f"'{actor.name}' is sitting on '{name}'. Stand up first.")
    children = {child for thing in things for child in thing.children}
    for thing in things:
        if thing.immovable and thing.name not in children:
            raise FootfallError(thing.immovable)


def _hands_full(actor: Actor, name: str) -> FootfallError:
    if not actor.held:
        return FootfallError(
            f"'{name}' takes two hands, and '{actor.name}' has one. Make it smaller."
        )
    full = " and ".join(f"'{held}'" for held in actor.held)
    cause = f"'{actor.name}' has its hands full, with {full}"
    if actor.free_hands:
        cause = f"'{name}' takes both hands, and '{actor.name}' is holding {full}"
    return FootfallError(f"{cause}. Put '{next(iter(actor.held))}' down first.")
