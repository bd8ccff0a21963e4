"""Where to set a thing down, and from where."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...errors import FootfallError
from ...motion.style import side
from ...rigs.rotations import Z, about, rotate
from ..commands import Command
from ..headings import ahead, bearing_rad
from ..placing import solve_placement
from ..world import Shift
from .actor import Actor, Held
from .choosing import Choice, bearable, choose
from .reaching import Site
from .sites import ROUND, SQUARE, leaving, sites_on

# In hip heights: furniture that is near, its heights and least width, and a place on the ground.
NEARBY, TOPS, LEAST_TOP, BEFORE_FEET = 2.0, (0.3, 1.5), 0.2, 0.5
ROLLS_RAD, ASKEW_RAD = np.radians((0, -90, -179, 90)), np.radians((0, -45, 45, -90, 90))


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
        nears_m = [stand.place_m + 1.9 * out_m * ahead(heading) for heading in headings]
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
    world = actor.world
    for relation in command.relations:
        if relation.other not in world.things:
            raise FootfallError(f"'{relation.other}' is being carried. Put it down first.")
    sites = list(_placings(actor, held, command))
    elsewhere = (
        site._replace(heading_rad=site.heading_rad + angle) for site in sites for angle in ASKEW_RAD
    )
    return choose(actor, sites, elsewhere, held.lift, list(world.things.values()))


def _placings(actor: Actor, held: Held, command: Command) -> Iterator[Site]:
    """The solver moves a thing as little as it can. So it is asked from each roll of the wrist,
    for the answers that do not leave the hand underneath."""
    thing = held.things[0]
    hands = [actor.arms[grip.side].hand for grip in held.grips]
    for roll_rad in ROLLS_RAD * side(held.grips[0].side):
        rolled = Shift.about(thing.centre_m, about(ahead(held.heading_rad), roll_rad))
        shift = solve_placement(
            actor.world.with_thing(thing), thing.name, command.relations, rolled
        )
        site = leaving(held, shift, 0.0)
        palms_m = [
            grip.wrist_m + rotate(grip.turn, hand.knuckles_m * hand.along)
            for grip, hand in zip(site.grips, hands, strict=True)
        ]
        if min(palm_m[2] for palm_m in palms_m) > site.thing.bounds_m[0, 2]:
            way = rotate(shift.turn, ahead(held.heading_rad))
            yield site._replace(heading_rad=float(bearing_rad(way)))
            if rotate(shift.turn, Z)[2] > 0.9:  # it need not be turned over at all
                return
