"""Sitting down and standing up. The feet stay before the seat, and the hips go back onto it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rotations import IDENTITY, Z
from ..acting.posture import UPRIGHT, Posture, knee
from ..acting.score import BODY, Hold
from ..commands import Command
from ..headings import ahead
from ..relations import Seat, seat_of, seat_under
from ..solids import corners_near
from ..world import UNMOVED, Shift, Stand, World
from .actor import Actor, Seated
from .pacing import fitted
from .reaching import body_of

# In hip heights: the ankles before the seat's edge, and the hips behind it and before a backrest.
FEET_AHEAD, HIPS_BEHIND, PERCHED, BACK_ROOM = (0.15, 0.2, 0.25), 0.24, 0.09, 0.19
PRESSED = (0.001, 0.015, 0.04)  # how far flesh gives: the more only to perch on a high stool
CHAIR = 0.7  # and the highest that is taken for a seat without being named
PUSHES = np.arange(1, 7) * 0.11  # how far a chair may be pushed back
MOST_POINTS = 400
RISING_S, SITTING_S = 1.5, 1.7
SEATED_PITCH_DEG, SEATED_CURL_DEG = -9.0, 13.0
# Each row: the share of the time, of the way back and of the way down; the pelvis's pitch and the
# spine's curl in degrees. A person leans out over the feet before the seat is left, and after it
# is met.
RISING = np.array(
    [(0.27, 0.98, 1, 20, 20), (0.45, 0.68, 0.86, 33, 14), (0.72, 0.2, 0.26, 19, 7), (1, 0, 0, 0, 0)]
)
SITTING = np.array([(0.25, 0.27, 0.22, 20, 10), (0.5, 0.7, 0.76, 31, 14), (0.68, 0.97, 1, 19, 18)])


class Sitting(NamedTuple):
    stand: Stand
    seated: Seated


def start_seated(actor: Actor) -> None:
    """A biped that the scene has standing within a seat begins on it."""
    rig = actor.rig
    seat = seat_under(actor.world, actor.stand.place_m, rig.hip_height_m)
    if seat and rig.map.kind == "biped" and (sitting := _sitting(actor, seat)):
        actor.stand, actor.seated = sitting
        actor.score.start, actor.score.posture = actor.stand, sitting.seated.posture


def sitting_for(actor: Actor, name: str | None) -> Sitting:
    """On that thing, or else on the nearest seat."""
    here_m, hip_m = actor.stand.place_m, actor.rig.hip_height_m
    if name is None:
        things = sorted(
            actor.world.things.values(), key=lambda thing: np.linalg.norm(thing.centre_m - here_m)
        )
        seats = (seat_of(thing, here_m, hip_height_m=hip_m) for thing in things)
        low = (seat for seat in seats if seat and seat.place_m[2] - here_m[2] < CHAIR * hip_m)
        low = (seat for seat in low if _lying_on(actor, seat) is None)
        found = next(
            (s for seat in low if (s := _sitting(actor, seat)) and s.seated.has_room), None
        )
        if found is None:
            raise FootfallError(
                "no seat is free, with room before it. Add one, or name one: sit down on STOOL."
            )
        return found
    seat = seat_of(actor.world.things[name], here_m, hip_height_m=hip_m)
    if seat is None or not (sitting := _sitting(actor, seat)):
        raise FootfallError(
            f"'{name}' has no level surface that '{actor.name}' can sit on with its feet on the "
            "ground. Choose a lower seat, or mark one with a vertex group called seat."
        )
    if (lying := _lying_on(actor, seat)) is not None:
        raise FootfallError(f"'{lying}' is in the way on '{name}'. Put it somewhere else first.")
    if not sitting.seated.has_room:
        raise _no_room(sitting.seated)
    return sitting


def sit_down(actor: Actor, command: Command) -> None:
    if actor.seated and command.target in (None, actor.seated.name):
        actor.note(command, actor.clock_s, actor.clock_s)
        return
    stand, seated = sitting_for(actor, command.target)
    stand_up(actor, command, implied=True)
    journey = actor.travel([stand])
    actor.note_walk(command, journey, seated.name)
    seat_m, seen_s = actor.world.things[seated.name].centre_m, journey.arrive_s - 2.4 * actor.tempo
    if journey.moves:
        actor.glance(
            seat_m, max(seen_s, journey.start_s), journey.arrive_s - 0.9 * actor.tempo, 0.7
        )
    start_s = max(actor.clock_s, actor.settled_s - 0.45 * actor.tempo)
    (takes_s,) = fitted(command, [SITTING_S * actor.tempo])
    times_s = start_s + takes_s * np.r_[0, SITTING[:, 0], 1]
    actor.bend(list(times_s), [*_partly(seated.posture, SITTING), seated.posture])
    actor.seated, actor.clock_s = seated, start_s + takes_s
    actor.note(command, start_s, actor.clock_s)


def stand_up(actor: Actor, command: Command, *, implied: bool = False) -> None:
    """One that already stands does nothing."""
    start_s, seated = actor.clock_s, actor.seated
    if seated is None:
        if not implied:
            actor.note(command, start_s, start_s)
        return
    if not seated.has_room:
        _push_back(actor, seated)
    (takes_s,) = [RISING_S * actor.tempo] if implied else fitted(command, [RISING_S * actor.tempo])
    times_s = actor.clock_s + takes_s * np.r_[0, RISING[:, 0]]
    actor.bend(list(times_s), list(_partly(seated.posture, RISING) - seated.posture))
    # The first step begins before the back is quite straight.
    actor.seated, actor.clock_s = None, actor.clock_s + 0.8 * takes_s
    actor.note(command, start_s, float(times_s[-1]), **({"verb": "stand"} if implied else {}))


def _push_back(actor: Actor, seated: Seated) -> None:
    """Walk the chair back from a table, still seated, until there is room to rise."""
    things, stand, hip_m = actor.stack_on(seated.name), actor.stand, actor.rig.hip_height_m
    rest = actor.world.without(*(thing.name for thing in things))
    moves_m = np.outer(PUSHES * hip_m, -ahead(stand.heading_rad))
    fits = actor.navigator.fits(
        rest, [Stand(stand.place_m + m, stand.heading_rad) for m in moves_m]
    )
    if things[0].immovable or not fits[:-1].any():
        raise _no_room(seated)
    push = Shift(IDENTITY, moves_m[fits.argmax() + 1])
    low_m, high_m = push.of(things[0].bounds_m) + np.outer([0.05 * hip_m, 0], Z)
    behind = (thing for thing in rest.things.values() if not thing.is_ground)
    if len(corners_near(behind, low_m, high_m)):
        raise _no_room(seated)

    actor.world = World({}, rest.ground)  # the feet are under the table, where no route would go
    journey = actor.travel([Stand(push.of(stand.place_m), stand.heading_rad)])
    earlier = {thing.name: actor.moved.get(thing.name, UNMOVED) for thing in things}
    actor.score.holds.append(Hold(journey.start_s, journey.end_s, {BODY: body_of(stand)}, earlier))
    actor.moved |= {name: push.after(shift) for name, shift in earlier.items()}
    actor.world = World({**rest.things, **{t.name: t.shifted(push) for t in things}}, rest.ground)
    actor.clock_s = max(journey.arrive_s, journey.end_s - 0.3 * RISING_S * actor.tempo)


def _lying_on(actor: Actor, seat: Seat) -> str | None:
    """What would be sat on, if it is more than a cushion."""
    hip_m = actor.rig.hip_height_m
    middle_m = seat.place_m - HIPS_BEHIND * hip_m * ahead(seat.heading_rad)
    for thing in actor.stack_on(seat.name)[1:]:
        low_m, high_m = (thing.bounds_m - middle_m) / hip_m
        if (
            len(thing.triangles)
            and high_m[2] > 0.04
            and np.maximum(low_m, -high_m)[:2].max() < 0.12
        ):
            return thing.name
    return None


def _no_room(seated: Seated) -> FootfallError:
    return FootfallError(
        f"there is no room to stand in front of '{seated.name}'. "
        "Move it about half a metre from what is before it."
    )


def _partly(seated: Floats, rows: Floats) -> Floats:
    whole, (_, back, down, pitch, curl) = Posture(*seated), rows.T
    # From a high seat there is less need to lean.
    lean = np.radians(np.clip(whole.drop_m / max(whole.back_m, 1e-6), 0.4, 1.2))
    partly = Posture(back * whole.back_m, down * whole.drop_m, lean * pitch, lean * curl)
    return UPRIGHT + partly._replace(steady=np.minimum(2 * down, 1)).values


def _sitting(actor: Actor, seat: Seat) -> Sitting | None:
    """None if the seat is too high."""
    rig, navigator, roles = actor.rig, actor.navigator, actor.rig.map.leg_roles["L"]
    hip, ankle = map(rig.skeleton.head, (roles["upper"], roles["foot"]))
    hip_m, way = rig.hip_height_m, ahead(seat.heading_rad)
    places_m = [seat.place_m + (out * hip_m + ankle[1]) * way for out in FEET_AHEAD]
    stands = [Stand(navigator.grounded(actor.world, p[:2]), seat.heading_rad) for p in places_m]
    fits = navigator.fits(actor.world, stands)
    stand, feet_m = stands[fits.argmax()], FEET_AHEAD[fits.argmax()] * hip_m

    ankle_m = np.array([feet_m, ankle[2] + stand.place_m[2] - seat.place_m[2]])
    deepest_m = np.clip(seat.depth_m - BACK_ROOM * hip_m, PERCHED * hip_m, HIPS_BEHIND * hip_m)
    if (hips := _hips_m(rig, ankle_m, deepest_m)) is None:
        return None
    back_m, drop_m = feet_m - hips[0] + ankle[1] - hip[1], hip_m - ankle[2] - hips[1] + ankle_m[1]
    lean_rad = np.radians([SEATED_PITCH_DEG, SEATED_CURL_DEG])
    posture = Posture(back_m, drop_m, *lean_rad)._replace(steady=1.0)
    return Sitting(stand, Seated(seat.name, posture.values, bool(fits.any())))


def _hips_m(rig: Rig, ankle_m: Floats, deepest_m: float) -> Floats | None:
    """As far back, and then as low, as leaves the thighs on the seat and not in it.

    Seen from the side: places are (ahead, up) from the seat's edge.
    """
    hip_m, roles = rig.hip_height_m, rig.map.leg_roles["L"]
    joints = np.array(
        [rig.skeleton.head(b) for b in (roles["upper"], knee(rig, "L"), roles["foot"])]
    )
    thigh_m, shin_m = np.linalg.norm(np.diff(joints, axis=0), axis=1)
    x, y, z = (rig.skin_m - joints[0]).T
    is_behind = (z < 0) & (z > -thigh_m) & (np.abs(x) < 0.08 * hip_m) & (y > 0)
    bare = hip_m * 0.08 - 1j * thigh_m * np.linspace(0, 0.7, 8)
    flesh = (y + 1j * z)[is_behind] if is_behind.any() else bare
    flesh = -flesh[:: 1 + len(flesh) // MOST_POINTS].conj()

    backs_m = np.linspace(deepest_m, 0.03 * hip_m, 12)
    hips = (-backs_m[:, None] + 1j * hip_m * np.linspace(0.06, 0.22, 40)).ravel()
    legs = complex(*ankle_m) - hips
    cosines = (thigh_m**2 + np.abs(legs) ** 2 - shin_m**2) / (2 * thigh_m * np.abs(legs))
    turns = 1j * legs / np.abs(legs) * np.exp(1j * np.arccos(cosines.clip(-1, 1)))
    placed = hips[:, None] + turns[:, None] * flesh
    sunk_m = np.minimum(-placed.real, -placed.imag).max(axis=1)
    for give in PRESSED:
        if len(good := hips[(sunk_m <= give * hip_m) & (cosines < 0.998)]):
            return np.array([good[0].real, good[0].imag])
    return None
