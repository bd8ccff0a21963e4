"""The timing and shape of one reach, for body, hand and eye."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.hands import BASE, JOINTS, Hand
from ...rigs.rotations import Z, inverse, rotate
from ..acting.posture import UPRIGHT, Posture
from ..acting.score import Move
from ..grasping.grips import Grip
from ..solids import corners_near, distances_m
from .actor import Actor, Held
from .reaching import Reach, body_of

# For an adult: a reach, and what a bend to the floor adds to it.
REACH_S, BENDING_S = 1.0, 0.55
EARLY_S = 0.45  # a hand sets out this long before the body arrives
# In hand lengths: the straight run at a thing, and how high one is lifted clear.
RUN_IN, LIFTED = 1.0, 0.75
UNCURLED, TUCKED = 0.45, 0.85  # of the fingers as they near a thing, and of an idle arm
# The share of each field of a posture that is reached at a move's middle. The hips lead.
MIDWAY = Posture(
    back_m=0.7,
    drop_m=0.42,
    pitch_rad=0.74,
    curl_rad=0.6,
    twist_rad=0.55,
    tilt_rad=0.5,
    steady=0.8,
    aside_m=0.7,
    knees=0.9,
    straddle=0.9,
    heels_rad=0.4,
    tucked=0.95,
).values


def _lowness(actor: Actor, reach: Reach) -> float:
    """How far the shoulder sinks, from 0 to 1 in a reach to the ground."""
    rig, seated_m = actor.rig, actor.seated.posture[1] if actor.seated else 0
    upright_m = rig.skeleton.head(actor.arms[reach.site.grips[0].side].bones[0])[2] - seated_m
    return float(np.clip((upright_m - reach.joints.shoulder[2]) / (0.8 * rig.hip_height_m), 0, 1))


def reach_s(actor: Actor, reach: Reach) -> float:
    over_m = reach.joints.wrist[2] - reach.joints.shoulder[2]
    highness = np.clip(0.4 + over_m / actor.arms[reach.site.grips[0].side].length_m, 0, 1)
    return actor.tempo * (REACH_S + BENDING_S * max(_lowness(actor, reach), 0.7 * float(highness)))


def moments_s(actor: Actor, reach: Reach, parts_s: list[float]) -> list[float]:
    """When the hands set out, arrive, leave, and are back."""
    is_arriving = actor.settled_s > actor.clock_s
    early_s = is_arriving * EARLY_S * actor.tempo * (1 - 0.8 * _lowness(actor, reach))
    free_s = max(actor.hands_free_s(reach.site.grips), actor.not_before_s)
    start_s = max(actor.clock_s - early_s, free_s, actor.settled_s - parts_s[0])
    return list(accumulate(parts_s, initial=start_s))


def bend_for(actor: Actor, reach: Reach, times: tuple[float, ...], lean: Floats) -> None:
    """Bend into the reach and out of it, into `lean`, with the eyes a little ahead of the hand."""
    start_s, touch_s, leave_s, end_s = times
    actor.glance(reach.site.thing.centre_m, start_s - 0.5 * actor.tempo, leave_s, 0.65)
    times_s = [start_s, (start_s + touch_s) / 2, touch_s, leave_s, (leave_s + end_s) / 2, end_s]
    whole = reach.posture + Posture(tucked=TUCKED * _would_dangle_into(actor, reach)).values
    actor.bend(times_s, [MIDWAY * whole, whole, whole, MIDWAY * whole, UPRIGHT])
    actor.bend([leave_s, end_s], [lean])
    # It may turn away while the hand is still coming back, but not from a crouch.
    is_low = Posture(*whole).drop_m > 0.1 * actor.rig.hip_height_m
    actor.clock_s = leave_s + (0.85 if is_low else 0.6) * (end_s - leave_s)


def _would_dangle_into(actor: Actor, reach: Reach) -> bool:
    """Whether the other arm, hanging from a bent back, would meet the furniture."""
    arm = actor.arms[reach.site.grips[0].side]
    below_m = np.outer(np.linspace(0.5, 1.35, 8) * arm.length_m, Z)
    hanging_m = body_of(reach.stand).of(reach.joints.shoulder * (-1, 1, 1) - below_m)
    gap_m = distances_m(triangles_near(actor, reach), hanging_m).min()
    return len(reach.site.grips) == 1 and bool(gap_m < 0.2 * arm.length_m)


def with_load(actor: Actor, held: Held, reach: Reach, move: Move) -> Move:
    """The legs lift what is low, and the more so if it is heavy. The arms just hang."""
    hanging = _lowness(actor, reach) * min(0.3 + 1.5 * held.effort, 1)
    lifted_m = LIFTED * actor.arms[held.grips[0].side].hand.length_m * (1 - 0.8 * hanging)
    return move._replace(way_m=lifted_m * Z, load_m=_load_m(held), hanging=hanging)


def widened(hand: Hand, grip: Grip) -> Grip:
    """A hand that is to go round something opens well past what would just clear it."""
    opened = grip.opened.reshape(-1, JOINTS).copy()
    if grip.style == "wrap":
        opened[~hand.thumbs, BASE + 1 :] *= UNCURLED
    return grip._replace(opened=opened.clip(*hand.limits_rad).ravel()) if opened.size else grip


def run_in_m(grip: Grip, hand_m: float) -> Floats:
    return hand_m * (0.15 * Z - RUN_IN * grip.approach)


def triangles_near(actor: Actor, reach: Reach) -> Floats:
    span_m, wrist_m = actor.rig.hip_height_m, reach.site.grips[0].wrist_m
    still = (t for t in actor.world.things.values() if t.track is None and not t.is_ground)
    return corners_near(still, wrist_m - span_m, wrist_m + span_m)


def _load_m(held: Held) -> Floats:
    """The thing's furthest points, from the leading wrist with that hand at rest."""
    points_m, lead = held.things[0].points_m, held.grips[0]
    corners = np.array(np.meshgrid([-1, 1], [-1, 1], [-1, 1])).reshape(3, -1)
    furthest_m = points_m[np.unique((points_m @ corners).argmax(axis=0))]
    return rotate(inverse(lead.turn), furthest_m - lead.wrist_m)
