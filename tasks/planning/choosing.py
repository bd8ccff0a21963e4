"""The best reaches for some sites: from where the body is, or else from where it could go."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ..world import Thing
from .actor import Actor
from .loads import JOINTS, Lift
from .reaching import Postures, Reach, Site
from .sites import stands_for

# As costs of a reach: one so easy that nothing else is tried, what it is worth not to have to
# step, and not to use the other hand.
EASY, STAYING, HANDEDNESS = 0.9, 1.0, 0.2


class Choice(NamedTuple):
    reaches: list[Reach]  # any of which will do
    is_here: bool  # whether the only one is made without a step
    lift: Lift
    at: str | None = None  # what one would say it walks to


def choose(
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


def bearable(actor: Actor, name: str, choice: Choice) -> Choice:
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
