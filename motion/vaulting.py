"""Fit a person's walk to the feet that a rig has.

The hips ride no higher than the hardest moment of a stance allows. A short heel makes that the
landing, and a short foot the push-off, and either would keep the knee bent all the way between. So
the prints move until the two are equally hard, and the hips rise further over the planted leg.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..curves import hermite
from ..rigs.arrays import Floats
from ..rigs.rig import Rig
from ..rigs.rotations import X, about, rotate
from .stride import style_of
from .style import GaitStyle

PROGRESS = np.linspace(0, 1, 25)
LEADS = np.linspace(-0.1, 0.1, 41)  # more of the footprint's lead, as a share of the stance
VAULTS = np.linspace(0, 0.012, 13)  # more rise, in hip heights
# In hip heights: the mean slack in a planted leg that looks natural, and is left alone.
NATURAL_SLACK = 0.016
LEAD_PRICE = 0.02  # in that slack, for each unit of lead


def fitted_styles(rig: Rig, gait: str, sore: str | None = None) -> dict[float, GaitStyle]:
    """`Style.by_speed`, for this rig."""
    style, leg = style_of(rig), rig.map.hind_legs[0]
    styles = style.by_speed(gait, sore)
    if rig.map.kind != "biped" or style.springs(gait) or rig.map.stands_on != "soles" or sore:
        return styles
    timing, (vault, peak) = style.timing(gait), styles[1].hips.vault
    leads = styles[1].leg(leg).ahead + LEADS
    behind = timing.stride * timing.duty * (PROGRESS - 0.5 - leads[:, None])
    rises = (vault + VAULTS[:, None, None]) * np.cos(4 * np.pi * (PROGRESS * timing.duty - peak))
    room = _highest_hip(rig, leg, styles[1], behind) - rises
    slack = room.mean(axis=-1) - room.min(axis=-1)
    price = slack.clip(NATURAL_SLACK) + LEAD_PRICE * np.abs(LEADS) + VAULTS[:, None] / 10
    higher, further = np.unravel_index(price.argmin(), price.shape)
    return {
        speed: _shifted(look, float(LEADS[further]), float(VAULTS[higher]))
        for speed, look in styles.items()
    }


def _highest_hip(rig: Rig, leg: str, look: GaitStyle, behind: Floats) -> Floats:
    """In hip heights, with the print this far `behind` its place at rest (leads, progress)."""
    keys = look.leg(leg)
    rest = {role: rig.skeleton.head(bone) for role, bone in rig.map.leg_roles[leg].items()}
    roll, knee, toe = (
        np.radians(hermite.rounded(np.outer(one, np.ones_like(PROGRESS)), PROGRESS))
        for one in (keys.roll, keys.stance["lower"], keys.stance.get("toe", (0, 0)))
    )
    last = rest.get("toe", rest["foot"])
    ankle = rig.soles[leg].rolled(last, roll) + rotate(about(X, roll - toe), rest["foot"] - last)
    span = rest["lower"] - rest["upper"] + rotate(about(X, knee), rest["foot"] - rest["lower"])
    length = np.linalg.norm(span, axis=1) / rig.hip_height_m
    away = behind + (ankle[:, 1] - rest["upper"][1]) / rig.hip_height_m
    return ankle[:, 2] / rig.hip_height_m + np.sqrt((length**2 - away**2).clip(0))


def _shifted(look: GaitStyle, lead: float, vault: float) -> GaitStyle:
    hind, (size, peak) = look.legs["hind"], look.hips.vault
    return replace(
        look,
        hips=replace(look.hips, vault=(size + vault, peak)),
        legs={"hind": replace(hind, ahead=hind.ahead + lead)},
    )
