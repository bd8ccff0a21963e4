"""How a planted foot is pitched: the gait's roll, with each step's own landing and lift-off."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...rigs.arrays import Floats, Ints
from .cue import Cue
from .leg import Leg

# The shares of a stance in which a heel strike comes down flat, a forefoot strike settles, and a
# push-off builds.
FLATTENING, SETTLING, PUSHING = 0.14, 0.4, 0.22


def struck(leg: Leg, cue: Cue, step: Ints, progress: Floats) -> tuple[Floats, Floats]:
    """The roll of the last bone along the ground, and the toe joint's angle. The foot's pitch,
    heel up, is the first less the second."""
    has_toe, own = "toe" in leg.roles, partial(_own, leg, cue)
    (roll, toe), pitch_rad = own(progress), cue.score.footsteps[leg.name].pitch_rad
    if leg.rig.map.stands_on != "soles":
        return roll, toe
    if pitch_rad is None:
        return _grounded(roll, toe)
    landing, lifting = pitch_rad[step].T
    given, landing = np.isfinite(landing), np.nan_to_num(landing)
    (first_roll, first_toe), (last_roll, last_toe) = own(0 * progress), own(1 + 0 * progress)

    def fading(elapsed: Floats, span: float) -> Floats:
        return (1 - elapsed / span).clip(0) ** 2

    roll = np.where(given, roll.clip(0) + landing.clip(max=0) * fading(progress, FLATTENING), roll)
    raised = given * (landing.clip(0) - first_roll.clip(0) + first_toe) * fading(progress, SETTLING)
    # A lower push-off takes from the roll over the toes first.
    more = np.nan_to_num(lifting - last_roll + last_toe)
    rolled = np.maximum(more, -last_roll)
    roll = roll + rolled * np.where(rolled < 0, roll.clip(0) / last_roll.clip(1e-9), 0)
    roll = roll + rolled.clip(0) * fading(1 - progress, PUSHING)
    raised = raised + (more - rolled) * fading(1 - progress, PUSHING)
    if has_toe:
        return _grounded(roll, np.minimum(toe - raised, 0))
    return np.maximum(roll + raised, np.minimum(roll, 0)), toe


def readying_rad(leg: Leg, swings: Cue) -> Floats:
    """How much more pointed than in its gait the foot lands, at the end of each swing."""
    pitch_rad, start = swings.score.footsteps[leg.name].pitch_rad, 0 * swings.times_s
    if pitch_rad is None or leg.rig.map.stands_on != "soles":
        return start
    roll, toe = _own(leg, swings, start)
    return np.nan_to_num(pitch_rad[1:, 0] - roll + toe)


def _own(leg: Leg, cue: Cue, progress: Floats) -> tuple[Floats, Floats]:
    roll = cue.style.curve(lambda style: style.leg(leg.name).roll, progress)
    toe = cue.style.curve(lambda style: style.leg(leg.name).stance.get("toe", (0, 0)), progress)
    return np.radians(roll), np.radians(toe) * ("toe" in leg.roles)


def _grounded(roll: Floats, toe: Floats) -> tuple[Floats, Floats]:
    """A blend of a heel strike and a forefoot strike has both ends raised, and would hover."""
    both = np.maximum(roll, toe).clip(max=0)
    return roll - both, toe - both
