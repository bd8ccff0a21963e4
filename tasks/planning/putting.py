"""Where to set a thing down, and from where."""

from __future__ import annotations

import numpy as np

from ...errors import FootfallError
from ..commands import Command
from ..placing import solve_placement
from .actor import Actor, Held
from .choosing import Choice, bearable, choose
from .sites import ROUND, SQUARE, ahead, leaving, sites_on

# In hip heights: furniture that is near, its heights and least width, and a place on the ground.
NEARBY, TOPS, LEAST_TOP, BEFORE_FEET = 2.0, (0.3, 1.5), 0.2, 0.5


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
    return bearable(actor, name, choice)._replace(at=onto or None)


def _surfaces(actor: Actor) -> list[str]:
    """What is near and of a table's height, the nearest first, and then the ground."""
    hip_m, here_m, gaps_m = actor.rig.hip_height_m, actor.stand.place_m, {}
    for thing in actor.world.things.values():
        low_m, high_m = thing.bounds_m - here_m
        is_still = not (thing.is_actor or thing.is_ground or thing.track)
        is_broad = (high_m - low_m)[:2].min() > LEAST_TOP * hip_m
        if is_still and is_broad and TOPS[0] < high_m[2] / hip_m < TOPS[1]:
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
    return choose(actor, here, elsewhere, held.lift, list(actor.world.things.values()))


def _to_place(actor: Actor, held: Held, command: Command) -> Choice:
    thing, world = held.things[0], actor.world
    for relation in command.relations:
        if relation.other not in world.things:
            raise FootfallError(f"'{relation.other}' is being carried. Put it down first.")
    shift = solve_placement(world.with_thing(thing), thing.name, command.relations)
    site = leaving(held, shift, actor.stand.heading_rad)
    turned_rad = held.heading_rad + site.thing.facing_rad - thing.facing_rad
    elsewhere = (site._replace(heading_rad=float(turned_rad + angle)) for angle in ROUND)
    return choose(actor, [site], elsewhere, held.lift, list(world.things.values()))
