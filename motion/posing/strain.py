"""Warnings for a performance that asks more of the legs than they have."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from ...errors import Notice
from ...rigs.arrays import Floats
from ...rigs.clip import Clip
from ...rigs.rig import Rig
from ...rigs.rotations import Z, about, inverse, multiply, rotate
from ..planning.line import ahead
from ..stepping.score import Score
from .hurdle import sole_clearance_m

# A miss, and a foot in the ground, under these shares of the body's height cannot be seen.
UNSEEN_MISS, UNSEEN_SINK = 0.002, 0.01
# The hip, shoulder and foot joints go where the ground puts them; a little past a limit is give.
GIVE_RAD = np.radians(10)


def strain_notices(score: Score, clip: Clip, miss_m: Mapping[str, Floats]) -> tuple[Notice, ...]:
    rig, direction = score.rig, score.plan.direction
    advice = "Lower the stride length, bounce, crouch or speed"
    advice += "." if direction.ground is None else ", or find easier ground."
    if direction.carried:
        advice = "Use a gentler slope or push, or an oscillator with shorter steps."
    shown = (clip.times_s > -1e-9) & (clip.times_s < direction.duration_s + 1e-9)
    notices = []

    def worst(excess: Floats, code: str, limit: float, fault: Callable[[int, float], str]) -> None:
        """`excess` is (samples, parts)."""
        excess = np.where(shown[:, None], excess, -np.inf)
        sample, part = np.unravel_index(excess.argmax(), excess.shape)
        if excess[sample, part] > limit:
            frame = direction.frame(clip.times_s[sample])
            message = f"{fault(int(part), float(excess[sample, part]))} at frame {frame}. {advice}"
            notices.append(Notice(code, frame, message))

    legs, bones = list(miss_m), [bone for bones in rig.map.legs.values() for bone in bones]
    worst(
        np.column_stack(list(miss_m.values())),
        "out_of_reach",
        UNSEEN_MISS * rig.height_m,
        lambda leg, miss: f"Foot {legs[leg]} misses its print by {1000 * miss:.0f} mm",
    )
    worst(
        beyond_limits_rad(rig, clip, bones),
        "joint_limit",
        GIVE_RAD,
        lambda bone, past: f"'{bones[bone]}' bends {np.degrees(past):.0f} degrees past its limit",
    )
    if direction.ground is not None:
        worst(
            np.column_stack([sunk_m(score, clip, leg) for leg in legs]),
            "ground_contact",
            UNSEEN_SINK * rig.height_m,
            lambda leg, _: f"Foot {legs[leg]} goes into the ground",
        )
    return tuple(notices)


def sunk_m(score: Score, clip: Clip, leg: str) -> Floats:
    """How deep the sole is in the ground (samples,). A toe in a riser is not a whole step deep."""
    sole = rotate(about(Z, clip.heading_rad)[:, None], score.rig.sole_track(leg, clip))
    sole += clip.travel_m[:, None]
    depth = -sole_clearance_m(score, sole)
    limit = UNSEEN_SINK * score.rig.height_m
    for way in (1, -1):
        if (deep := depth > limit).any():
            aside = way * limit * np.pad(ahead(clip.heading_rad[deep]), ((0, 0), (0, 1)))
            moved = -sole_clearance_m(score, sole[deep] + aside[:, None])
            depth[deep] = np.where(moved < 0, limit, depth[deep])
    return depth


def beyond_limits_rad(rig: Rig, clip: Clip, bones: list[str]) -> Floats:
    """How far each bone is outside its limits (samples, bones); negative inside them."""
    indices = [rig.skeleton.index(bone) for bone in bones]
    parents = [rig.skeleton.parents[bone] for bone in indices]
    local = multiply(inverse(clip.turns[:, parents]), clip.turns[:, indices])
    angles = 2 * np.arctan2(local[..., 1] * np.sign(local[..., 0]), np.abs(local[..., 0]))
    low, high = rig.skeleton.limits_rad[indices].T
    return np.maximum(low - angles, angles - high)
