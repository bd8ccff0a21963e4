"""Choose the hands, the stand and the posture for taking a thing up or setting it down."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ..commands import Command
from ..grasping.grips import hands_needed
from ..placing import solve_placement
from ..relations import mass_kg, resting_on, support_of
from ..world import Thing
from .actor import Actor, Held
from .loads import JOINTS, Lift
from .reaching import Postures, Reach, Site
from .sites import ROUND, SQUARE, ahead, heading_from_here, leaving, sites_on, stands_for, taking

# As costs of a reach: one so easy that nothing else is tried, what it is worth not to have to
# step, and not to use the other hand.
EASY, STAYING, HANDEDNESS = 0.9, 1.0, 0.2
ONE_HANDED = 0.5  # the effort past which both hands are used, if they are free
NEARBY, BEFORE_FEET = 2.0, 0.5  # in hip heights


class Choice(NamedTuple):
    reaches: list[Reach]  # any of which will do
    is_here: bool  # whether the only one is made without a step
    lift: Lift
    at: str | None = None  # what one would say it walks to


def stack_on(actor: Actor, name: str) -> list[Thing]:
    """The thing, and all that would rise with it."""
    names = [name]
    for under in names:
        thing = actor.world.things[under]
        riders = (
            *(resting_on(actor.world, under) if len(thing.triangles) else ()),
            *thing.children,
        )
        names += [
            over
            for over in dict.fromkeys(riders)
            if over not in names and over in actor.world.things
        ]
    return [actor.world.things[name] for name in names]


def to_take(actor: Actor, command: Command) -> Choice:
    name = command.target or ""
    things, free = stack_on(actor, name), actor.free_hands
    thing = things[0]
    _require_movable(actor, things)
    needed = hands_needed(actor.arms[free[0]].hand, thing, command.part) if free else 1
    if needed > len(free):
        full = " and ".join(f"'{held}'" for held in actor.held)
        wanted = f"'{name}' takes both hands, and " if free else ""
        cause = f"is holding {full}" if free else f"has its hands full, with {full}"
        way_out = f"Put '{next(iter(actor.held), '')}' down first." if full else "It has one arm."
        raise FootfallError(f"{wanted}'{actor.name}' {cause if full else 'cannot'}. {way_out}")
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
        found = _choose(actor, here, elsewhere, lift, others)
        choice = found if found.reaches or choice is None else choice
        if found.reaches and _effort(found) <= ONE_HANDED:
            break
    assert choice is not None
    if not choice.reaches:
        raise FootfallError(
            f"'{name}' is out of reach from every place where '{actor.name}' can stand. "
            "Move it nearer to an edge, or lower, or clear a way to it."
        )
    return _bearable(actor, name, choice)._replace(at=support or name)


def to_leave(actor: Actor, held: Held, command: Command) -> Choice:
    name = held.things[0].name
    if command.verb == "place":
        onto: str | None = command.relations[0].other
        choice = _to_place(actor, held, command)
    else:
        for onto in [command.onto] if command.onto is not None else _surfaces(actor):
            if onto and onto not in actor.world.things:
                raise FootfallError(
                    f"'{onto}' is in the hands of '{actor.name}'. Put it down first."
                )
            if (choice := _to_put(actor, held, onto)).reaches:
                break
    if not choice.reaches:
        where = f"on '{onto}'" if onto else "on the ground"
        cause = f"cannot reach a clear place for '{name}' {where}"
        if command.verb == "place":
            cause = f"cannot reach that place with '{name}' turned that way"
        raise FootfallError(f"'{actor.name}' {cause}. Make room there, or choose another place.")
    return _bearable(actor, name, choice)._replace(at=onto or None)


def _surfaces(actor: Actor) -> list[str]:
    """What is near and of a table's height, the nearest first, and then the ground."""
    hip_m, here_m, gaps_m = actor.rig.hip_height_m, actor.stand.place_m, {}
    for thing in actor.world.things.values():
        low_m, high_m = thing.bounds_m - here_m
        is_furniture = len(thing.triangles) and not (
            thing.is_actor or thing.is_ground or thing.track
        )
        if (
            is_furniture
            and 0.3 < high_m[2] / hip_m < 1.5
            and (high_m - low_m)[:2].min() > 0.2 * hip_m
        ):
            gaps_m[thing.name] = np.linalg.norm(np.maximum(low_m, -high_m)[:2].clip(0))
    gaps_m.pop(actor.seated.name if actor.seated else "", None)
    return [*(n for n in sorted(gaps_m, key=gaps_m.__getitem__) if gaps_m[n] < NEARBY * hip_m), ""]


def _to_put(actor: Actor, held: Held, onto: str) -> Choice:
    stand, hip_m, sides = actor.stand, actor.rig.hip_height_m, [grip.side for grip in held.grips]
    size_m = np.ptp(held.things[0].bounds_m[:, :2], axis=0).max()
    out_m = (BEFORE_FEET - 0.45 * bool(actor.seated)) * hip_m + size_m / 2
    aside_m = np.cross(ahead(stand.heading_rad), (0, 0, 0.15 * hip_m)) * (
        ("R" in sides) - ("L" in sides)
    )
    before_m = stand.place_m + out_m * ahead(stand.heading_rad) + aside_m
    support = actor.world.things.get(onto)
    if support is None or support.is_ground:
        is_near, headings = True, stand.heading_rad + ROUND
        nears_m = [stand.place_m + 1.5 * out_m * ahead(heading) for heading in headings]
    else:
        if support.track is not None:
            raise FootfallError(f"'{onto}' is animated. Put it on something that stays still.")
        low_m, high_m = support.bounds_m
        is_near = np.linalg.norm((before_m - before_m.clip(low_m, high_m))[:2]) < 0.6 * hip_m
        headings = support.facing_rad + SQUARE
        nearest_m, across_m = stand.place_m.clip(low_m, high_m), np.linalg.norm(high_m - low_m)
        middle_m = (nearest_m + support.centre_m) / 2 if across_m < 2 * hip_m else nearest_m
        nears_m = [middle_m - across_m * ahead(heading) for heading in headings]
    here = list(sites_on(actor, held, onto, stand.heading_rad, before_m)) if is_near else []
    elsewhere = (
        site
        for heading, near_m in zip(headings, nears_m, strict=True)
        for site in sites_on(actor, held, onto, float(heading), near_m)
    )
    return _choose(actor, here, elsewhere, held.lift, list(actor.world.things.values()))


def _to_place(actor: Actor, held: Held, command: Command) -> Choice:
    thing, world = held.things[0], actor.world
    for relation in command.relations:
        if relation.other not in world.things:
            raise FootfallError(f"'{relation.other}' is being carried. Put it down first.")
    shift = solve_placement(world.with_thing(thing), thing.name, command.relations)
    site = leaving(held, shift, actor.stand.heading_rad)
    turned_rad = held.heading_rad + site.thing.facing_rad - thing.facing_rad
    elsewhere = (site._replace(heading_rad=float(turned_rad + angle)) for angle in ROUND)
    return _choose(actor, [site], elsewhere, held.lift, list(world.things.values()))


def _choose(
    actor: Actor, here: Sequence[Site], elsewhere: Iterable[Site], lift: Lift, things: list[Thing]
) -> Choice:
    near: list[Reach] = []
    if here:
        seated = actor.seated
        postures = Postures(actor.rig, actor.arms, seated.posture) if seated else actor.postures
        tried = (postures.easiest(site, [actor.stand], lift, things) for site in here)
        near = sorted(
            filter(None, tried), key=lambda r: r.cost + HANDEDNESS * (r.site.grips[0].side == "L")
        )
    if actor.seated:
        return Choice([reach for reach in near[:1] if reach.cost < EASY + STAYING], True, lift)
    if near and near[0].cost < EASY:
        return Choice(near[:1], True, lift)
    far = []
    for site in elsewhere:
        stands = stands_for(actor, site)
        if reach := actor.postures.easiest(site, stands, lift, things):
            far.append(reach)
    if near and near[0].cost < min((reach.cost for reach in far), default=np.inf) + STAYING:
        return Choice(near[:1], True, lift)
    return Choice(sorted(far, key=lambda reach: reach.cost), False, lift)


def _effort(choice: Choice) -> float:
    return float(choice.lift.efforts(choice.reaches[0].joints).max())


def _bearable(actor: Actor, name: str, choice: Choice) -> Choice:
    lift, joints = choice.lift, choice.reaches[0].joints
    efforts = lift.efforts(joints)
    if efforts.max() <= 1:
        reaches = [reach for reach in choice.reaches if lift.efforts(reach.joints).max() <= 1]
        return choice._replace(reaches=reaches)
    joint, own = int(efforts.argmax()), replace(lift, load_kg=0.0).efforts(joints)
    most_kg = lift.load_kg * ((1 - own) / (efforts - own).clip(1e-9)).min()
    torque = lift.torques_n_m(joints)[joint]
    hands = "in one hand" if lift.hands == 1 else "in both hands"
    raise FootfallError(
        f"'{name}' is too heavy at {lift.load_kg:.3g} kg: {hands} it needs {torque:.0f} N m at the "
        f"{JOINTS[joint]}, which has {torque / efforts[joint]:.0f}. Set its rigid-body mass to "
        f"{0.9 * most_kg:.2g} kg or less."
    )


def _require_movable(actor: Actor, things: Sequence[Thing]) -> None:
    name = things[0].name
    if not actor.arms:
        raise FootfallError(
            f"'{actor.name}' has no hands to pick up '{name}' with. "
            "Use a biped, and set its arms in the Rig Map panel."
        )
    if not (len(things[0].triangles) or things[0].immovable):
        raise FootfallError(f"'{name}' has no surface to take hold of. Choose a mesh.")
    if (actor.seated and actor.seated.name == name) or things[0].is_ground:
        raise FootfallError(f"'{actor.name}' is on '{name}'. Choose something else to pick up.")
    children = {child for thing in things for child in thing.children}
    for thing in things:
        if thing.immovable and thing.name not in children:
            raise FootfallError(thing.immovable)
