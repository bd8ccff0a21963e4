"""Turn the head to what the character looks at, and nod it with what it says."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...curves.filters import smoothstep
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rotations import X, Y, Z, about, multiply, rotate
from ..headings import bearing_rad, wrapped
from ..world import Shift, Thing
from .figure import Figure
from .score import Glance
from .turning import least_jerk, within

# From the chest. What is further round than LOST is behind the head, which gives it up.
MOST_TURN_RAD, LOST_RAD, MOST_UP_RAD, MOST_DOWN_RAD = np.radians((78, 165, 55, 48))
TURNING_S, NOD_RAD = 0.55, np.radians(4)


def gaze_spins(
    rig: Rig, figure: Figure, glances: Sequence[Glance], times_s: Floats, body: Shift, nods: Floats
) -> dict[str, Floats]:
    if not rig.map.neck:
        return {}
    head = rig.map.neck[-1]
    own, chest = (_facing(figure.turn(bone)) for bone in (head, rig.map.spine[-1]))
    angles, to_body = own.copy(), body.undone()
    for glance in glances:
        span = within(times_s, glance.start_s, glance.end_s + TURNING_S)
        now_s = times_s[span]
        target_m = _target_m(glance.at, now_s)
        if not glance.is_carried:
            target_m = to_body.take(span).of(target_m)
        way = target_m - figure.head(head)[span]
        # What lies right under the face is neither to the left nor to the right.
        turn = wrapped(bearing_rad(way - 0.3 * np.abs(way[:, 2:]) * Y) - chest[span, 1])
        dip = np.arctan2(-way[:, 2], np.hypot(way[:, 0], way[:, 1])) - chest[span, 0]
        wanted = np.column_stack(
            [dip.clip(-MOST_UP_RAD, MOST_DOWN_RAD), turn.clip(-MOST_TURN_RAD, MOST_TURN_RAD)]
        )
        wanted = own[span] + glance.share * (chest[span] + wanted - own[span])
        weight = least_jerk((now_s - glance.start_s) / TURNING_S)
        weight *= 1 - least_jerk((now_s - glance.end_s) / TURNING_S)
        weight *= smoothstep((LOST_RAD - np.abs(turn)) / (LOST_RAD - 1.3 * MOST_TURN_RAD))
        angles[span] += weight[:, None] * (wanted - angles[span])
    (dip, turn), spins = (angles - own).T, {}
    for i, bone in enumerate(rig.map.neck, 1):
        share = i / len(rig.map.neck)
        nod = about(X, share * (dip + NOD_RAD * nods))
        spins[bone] = multiply(about(Z, own[:, 1] + share * turn), nod, about(Z, -own[:, 1]))
    return spins


def eye_line_m(thing: Thing) -> Floats:
    """Where one looks, to look at it."""
    head = thing.parts.get("head") if thing.is_actor else None
    return thing.centre_m if head is None else head.points_m.mean(axis=0)


def _target_m(at: Thing | Floats, times_s: Floats) -> Floats:
    if not isinstance(at, Thing):
        return at
    turn_rad = 0 * times_s if at.track is None else at.track.at(times_s)[:, 3]
    return at.centre_at(times_s) + rotate(about(Z, turn_rad), eye_line_m(at) - at.centre_m)


def _facing(turn: Floats) -> Floats:
    """How far down, and how far to the left (samples, 2), even when it is bent past level."""
    left, ahead, up = (rotate(turn, axis) for axis in (X, -Y, Z))
    return np.column_stack([np.arctan2(-ahead[:, 2], up[:, 2]), np.arctan2(left[:, 1], left[:, 0])])
