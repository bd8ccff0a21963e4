"""A rig's hand as capsules: a palm, four joints for each finger, and five for the thumb."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ....rigs.arrays import Floats, unit
from ....rigs.hands import JOINTS, Hand
from .anatomy import (
    FINGER_STIFFNESS_NM,
    FINGER_TORQUES_NM,
    PHALANX_KG,
    THUMB_SPLAY,
    THUMB_TORQUES_NM,
)
from .links import Capsule, Group, Joint, Link, Muscle

PALM_RADII_M = (0.009, 0.018)
USUAL_FINGERS = 4


def can_hold_on(hand: Hand) -> bool:
    """It takes a finger that bends in two places to make a hook."""
    return any(len(finger.bones) > 1 and not finger.is_thumb for finger in hand.fingers)


def hand_frame(hand: Hand) -> Floats:
    """As columns. They are the wall's axes when the palm is on it with the fingers up."""
    return np.column_stack([np.cross(-hand.palm, hand.along), -hand.palm, hand.along])


def knuckles_m(hand: Hand) -> Floats:
    """Their middle, from the wrist."""
    return np.mean([f.pivots_m[0] for f in hand.fingers if not f.is_thumb], axis=0)


def finger_joint(side: str, finger: int, joint: int) -> str:
    return f"finger_{finger}_{joint}.{side}"


def palm_capsules(hand: Hand, scale: float) -> tuple[Capsule, ...]:
    radius_m = float(np.clip(scale * np.median(hand.palm_balls_m[:, 3]), *PALM_RADII_M))
    wrist_m, middle_m = scale * hand.wrist_m, scale * knuckles_m(hand)
    aside_m = max(scale * hand.width_m / 2 - radius_m, radius_m) * hand.thumbward
    near_m, far_m = 0.2 * middle_m, middle_m - 0.6 * radius_m * hand.along
    return tuple(
        Capsule(wrist_m + near_m + 0.6 * across, wrist_m + far_m + across, radius_m, grips=True)
        for across in (-aside_m, 0 * aside_m, aside_m)
    )


def finger_links(hand: Hand, palm: Link, scale: float) -> Iterator[Link]:
    """Fewer fingers are each stronger, so that a cartoon's hand holds as much as a person's."""
    share = USUAL_FINGERS / int((~hand.thumbs).sum())
    for number, finger in enumerate(hand.fingers):
        strength = 1.0 if finger.is_thumb else share
        torques = THUMB_TORQUES_NM if finger.is_thumb else FINGER_TORQUES_NM
        least, most = np.degrees(hand.limits_rad[:, number])
        hinges = [
            Joint(
                finger_joint(hand.side, number, j),
                finger.axes[j],
                Muscle(least[j], most[j], strength * torques[j], strength * FINGER_STIFFNESS_NM),
                float(finger.relaxed[j]),
            )
            for j in range(JOINTS)
        ]
        pivots_m = palm.origin_m + scale * finger.pivots_m[1:]
        balls_m = scale * finger.balls_m + np.r_[palm.origin_m, 0]
        parent, count = palm.name, len(finger.bones)
        for bone in range(count):
            joints = tuple(hinges[:2]) if bone == 0 else (hinges[bone + 1],)
            own_m = balls_m[finger.carriers == bone + 1]
            end_m = pivots_m[bone + 1] if bone + 1 < count else None
            if finger.is_thumb and bone == 1:
                axis = unit(np.cross(finger.axes[2], own_m[-1, :3] - pivots_m[bone]))
                joints = (
                    Joint(finger_joint(hand.side, number, JOINTS), axis, THUMB_SPLAY),
                    *joints,
                )
            name = f"phalanx_{number}_{bone}.{hand.side}"
            capsules = _phalanx(pivots_m[bone], end_m, own_m, finger.axes[1])
            part = (joints, capsules, PHALANX_KG, Group.FINGERS)
            yield Link(name, parent, pivots_m[bone], *part, frame=palm.frame, zero=palm.zero)
            parent = name


def _phalanx(
    start_m: Floats, end_m: Floats | None, balls_m: Floats, hinge: Floats
) -> tuple[Capsule, ...]:
    """Through the balls that fill its skin. One as wide as a mitten is two capsules."""
    offsets_m, radius_m = balls_m[:, :3] - start_m, float(balls_m[:, 3].mean())
    link_m = offsets_m.mean(axis=0) if end_m is None else end_m - start_m
    way = unit(link_m - (link_m @ hinge) * hinge)
    if end_m is None:
        link_m = way * (offsets_m @ way).max()
    front, across_m = np.cross(hinge, way), offsets_m @ hinge
    start_m = start_m + (offsets_m @ front).mean() * front
    is_wide = np.ptp(across_m) > 2 * radius_m
    rows_m = (across_m.min(), across_m.max()) if is_wide else (across_m.mean(),)
    return tuple(
        Capsule(start_m + row * hinge, start_m + row * hinge + link_m, radius_m, grips=True)
        for row in rows_m
    )
