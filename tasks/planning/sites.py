"""The ways in which a thing could be taken up or set down, and the stands for each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from ...motion.style import side
from ...rigs.arrays import Floats
from ...rigs.rotations import IDENTITY, X, Y, Z, about, multiply, rotate
from ..commands import Command
from ..grasping.grips import Grip, wrists_for
from ..headings import ahead, bearing_rad, wrapped
from ..solids import corners_near, heights_under
from ..spots import spots_on
from ..world import UNMOVED, Shift, Stand, Thing
from .actor import Actor, Held
from .reaching import Site, body_of

ROUND = np.arange(8) * np.pi / 4
SQUARE = ROUND[::2]
# In hip heights: how far behind a thing's near side to try standing, and how far aside of its
# middle, for one hand.
DISTANCES, ASIDE = np.array([0.27, 0.34, 0.4, 0.46, 0.52, 0.58, 0.65, 0.74, 0.86, 1.0]), 0.15
MOST_ASIDE_RAD = np.radians(65)  # of a reach from where it already is
RUG_M, SQUATTING_ROOM = 0.03, 0.3  # the second in hip heights, round a place on the ground
SPOTS_A_SIDE, TOE_ROOM = 2, 0.05


def heading_from_here(actor: Actor, sides: Sequence[str], place_m: Floats) -> float | None:
    """In which the hands would near a place, if it is before the body and not far off."""
    hip_m, own_m = actor.rig.hip_height_m, body_of(actor.stand).undone().of(place_m)
    own_m = own_m - ASIDE * hip_m * np.mean([side(hand) for hand in sides]) * X
    if actor.seated:
        own_m = own_m - actor.seated.posture[0] * Y
    aside_rad = float(bearing_rad(own_m))
    most_rad = MOST_ASIDE_RAD if len(sides) == 1 else MOST_ASIDE_RAD / 4
    is_near = abs(aside_rad) < most_rad and np.hypot(*own_m[:2]) < 1.3 * hip_m
    return actor.stand.heading_rad + aside_rad if is_near else None


def stands_for(actor: Actor, site: Site) -> list[Stand]:
    """Behind it, facing as it is neared, and wherever the body fits."""
    hip_m, way, centre_m = actor.rig.hip_height_m, ahead(site.heading_rad), site.thing.centre_m
    near_m = ((centre_m - site.thing.points_m) @ way).max()
    aside_m = ASIDE * hip_m * np.mean([side(grip.side) for grip in site.grips])
    if len(site.grips) == 1:  # it may be long, and be taken by one end
        centre_m = site.grips[0].wrist_m + ((centre_m - site.grips[0].wrist_m) @ way) * way
        # What lies low is taken from beside the knee.
        over_m = site.grips[0].wrist_m[2] - actor.navigator.grounded(actor.world, centre_m[:2])[2]
        aside_m *= np.interp(over_m / hip_m, (0.4, 0.75), (2.3, 1.25))
    places_m = centre_m - np.outer(near_m + DISTANCES * hip_m, way) - aside_m * np.cross(Z, way)
    grounded = actor.navigator.grounded
    stands = [Stand(grounded(actor.world, place_m[:2]), site.heading_rad) for place_m in places_m]
    # The last step lands a little long, and the toes need room for that.
    further = [stand._replace(place_m=stand.place_m + TOE_ROOM * hip_m * way) for stand in stands]
    fits = actor.navigator.fits(actor.world, stands + further).reshape(2, -1).all(axis=0)
    return list(compress(stands, fits))


def taking(
    actor: Actor, thing: Thing, command: Command, sides: Sequence[str], heading_rad: float
) -> Site:
    ground_m = actor.navigator.grounded(actor.world, thing.centre_m[:2])[2]
    if actor.seated:
        ground_m -= actor.seated.posture[1]
    heights_m = [thing.centre_m[2] - ground_m]
    # A person takes a thing in a way that will also be comfortable where it is going.
    if onto := actor.world.things.get(command.onto or ""):
        heights_m.append(np.ptp(onto.bounds_m[:, 2]) + np.ptp(thing.bounds_m[:, 2]) / 2)
    heights = np.array(heights_m) / actor.rig.hip_height_m
    from_above = float(np.interp(heights, (0.15, 0.85, 1.25, 1.9), (1, 0.45, 0.1, -0.4)).mean())
    hands = [actor.arms[hand].hand for hand in sides]
    grips = wrists_for(hands, thing, command.part, ahead(heading_rad), from_above=from_above)
    return Site(grips, heading_rad, thing, UNMOVED)


def leaving(held: Held, shift: Shift, heading_rad: float) -> Site:
    grips = tuple(shifted_grip(grip, shift) for grip in held.grips)
    return Site(grips, heading_rad, held.things[0].shifted(shift), shift)


def shifted_grip(grip: Grip, shift: Shift) -> Grip:
    turn, approach = multiply(shift.turn, grip.turn), rotate(shift.turn, grip.approach)
    return grip._replace(turn=turn, wrist_m=shift.of(grip.wrist_m), approach=approach)


def faced(held: Held, heading_rad: float) -> Shift:
    """The turn about its own middle that it has when it is carried on that heading."""
    turn = about(Z, wrapped(np.array(heading_rad - held.heading_rad)))
    return Shift.about(held.things[0].centre_m, turn)


def sites_on(
    actor: Actor, held: Held, onto: str, heading_rad: float, near_m: Floats
) -> Iterator[Site]:
    """On the surface of `onto`, or with no name on the ground, neared on that heading."""
    turned = faced(held, heading_rad)
    thing = held.things[0].shifted(turned)
    spots = spots_on(actor.world, thing, onto, near_m) if onto else _on_ground(actor, thing, near_m)
    for spot in spots[:SPOTS_A_SIDE]:
        yield leaving(held, spot.after(turned), heading_rad)


def _on_ground(actor: Actor, thing: Thing, near_m: Floats) -> list[Shift]:
    """There, if nothing more than a rug is on that place, over it or beside it."""
    place_m = actor.navigator.grounded(actor.world, near_m[:2])
    move_m = place_m - np.r_[thing.centre_m[:2], thing.bounds_m[0, 2]]
    room_m = SQUATTING_ROOM * actor.rig.hip_height_m
    low_m, high_m = thing.bounds_m + move_m + np.outer((-1, 1), (room_m, room_m, -RUG_M))
    others = [other for other in actor.world.things.values() if not other.is_ground]
    high_m[2] = place_m[2] + actor.rig.height_m
    if len(corners_near(others, low_m, high_m)):
        return []
    rugs_m = corners_near(others, low_m - 2 * RUG_M * Z, high_m)
    rug_m = heights_under(rugs_m, (place_m + RUG_M * Z)[None])[0] - place_m[2]
    return [Shift(IDENTITY, move_m + max(rug_m, 0) * Z)]
