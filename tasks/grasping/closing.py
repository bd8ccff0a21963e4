"""Close the fingers on a surface, and find how far they must open to get there.

Everything is in the hand's frame at rest, measured from the wrist. Angles are (fingers, 4).
"""

from __future__ import annotations

import numpy as np

from ...rigs.arrays import Bools, Floats, unit
from ...rigs.hands import BASE, JOINTS, SWAY, Hand
from .settling import GIVE, SUNK, TOUCH, Obstacles, opening
from .shapes import FLAT, PINCH, RATES, WRAP, by_finger

MOST_STEPS, LONGEST_STEP_RAD = 40, 0.2
FITTING_STEPS_RAD = np.geomspace(0.2, 0.015, 10)  # ever shorter, or a tip would rattle on an edge
# How much it matters that each joint's own segment touches. The tip always counts for 1.
HUGS = {WRAP: (0, 0.15, 0.3, 0), PINCH: (0, 0, 0, 0), FLAT: (0, 0.05, 0.1, 0)}
SOLID = 5.0  # how much more it matters not to sink in
# The gap, in hand lengths, that is worth turning each joint a radian away from its easy angle.
STIFFNESS = ((0.05, 0.012, 0.02, 0.03), (0.05, 0.012, 0.03, 0.03))
OUT_OF_REACH, ROOM = 0.03, 0.04  # in hand lengths; the second is left by the open hand
OPENINGS = np.array([0.3, 0.45, 0.6, 0.8, 1.0])


def closed_on(hand: Hand, around: Obstacles, style: str) -> Floats:
    swept, relaxed = _swept(hand, around, style), hand.relaxed.reshape(-1, JOINTS)
    # One that has closed on nothing tries again from the pose of those that hold.
    holds = _reaches(hand, around, swept)
    easy, holding = np.where(holds[:, None], swept, relaxed), swept[holds & ~hand.thumbs]
    if len(holding):
        easy[~holds & ~hand.thumbs] = holding.mean(axis=0)
    easy = easy.clip(*hand.limits_rad)
    fitted = _fitted(hand, around, style, easy, np.ones(len(easy), bool))
    if not (holds := _reaches(hand, around, fitted)).all():
        fitted = _fitted(hand, around, style, np.where(holds[:, None], fitted, easy), holds)
    # Neither step asks how the finger gets there. If that is through the thing, it stops short.
    path = np.linspace(opening(hand, around, style), fitted, 12)
    gaps = around.surface.gaps_m(hand.posed(path).centres_m, hand.balls_m[:, 3])
    sunk = _by_owner(hand, gaps[0].clip(max=0) - gaps) > SUNK * hand.length_m
    if not sunk.any():
        return fitted
    stops = np.where(sunk.any(axis=0), sunk.argmax(axis=0) - 1, -1)
    short = path[stops, np.arange(len(fitted))]
    return np.where(
        sunk.any(axis=0)[:, None], _fitted(hand, around, style, short, np.zeros_like(holds)), fitted
    )


def opened_for(
    hand: Hand, around: Obstacles, style: str, closed: Floats, retreat_m: Floats
) -> Floats:
    """Each finger opens as little as lets it pass with room to spare."""
    radii, wide = hand.balls_m[:, 3], opening(hand, around, style)
    tried = closed + OPENINGS[:, None, None] * (wide - closed)
    path = hand.posed(tried).centres_m + np.linspace(0, 1, 6)[:, None, None, None] ** 2 * retreat_m
    # A finger's root cannot get further from the thing than it is in the grip.
    held = around.surface.gaps_m(hand.posed(closed).centres_m, radii).clip(max=0)
    wanted = held + ROOM * hand.length_m * (hand.carriers - 1) / 2 - TOUCH * hand.length_m
    lacks = _by_owner(hand, (wanted - around.surface.gaps_m(path, radii)).max(axis=0).clip(0))
    opened = tried[
        (lacks + 1e-4 * hand.length_m * OPENINGS[:, None]).argmin(axis=0), hand.owners[hand.tips]
    ]
    # Curling lifts a tip that would dip into the table on its way.
    shares = np.linspace(0, 0.8, 5)[:, None, None]
    curled = opened + np.linspace(0, 0.7, 8)[:, None, None, None] * (0, -1, 1, 0.6)
    curled = curled.clip(*hand.limits_rad)
    centres = hand.posed(curled + shares * (closed - curled)).centres_m
    dips = -around.heights_m(centres, radii)
    if dips[0].max() <= TOUCH * hand.length_m:
        return opened
    dips = np.maximum(dips, held - around.surface.gaps_m(centres, radii))
    dips = _by_owner(hand, dips.max(axis=1).clip(TOUCH * hand.length_m))
    return curled[dips.round(6).argmin(axis=0), 0, hand.owners[hand.tips]]


def _by_owner(hand: Hand, values: Floats) -> Floats:
    """The greatest (..., fingers) of each finger's balls."""
    return np.maximum.reduceat(values, np.r_[0, hand.tips[:-1] + 1], axis=-1)


def _contacts(hand: Hand, around: Obstacles, centres_m: Floats) -> tuple[Floats, Floats]:
    """Each ball's gap, and the way out. The end of the thumb meets the fingers as well."""
    radii, offsets = hand.balls_m[:, 3], around.surface.offsets_m(centres_m)
    gaps, is_thumb = np.linalg.norm(offsets, axis=1) - radii, hand.thumbs[hand.owners]
    if hand.can_pinch:
        own, others = np.flatnonzero(is_thumb & (hand.carriers > BASE)), ~is_thumb
        apart = centres_m[own, None] - centres_m[others]
        between = np.linalg.norm(apart, axis=2) - radii[own, None] - radii[others]
        nearer = between.min(axis=1) < gaps[own]
        gaps[own[nearer]] = between.min(axis=1)[nearer]
        offsets[own[nearer]] = apart[nearer, between.argmin(axis=1)[nearer]]
    return gaps, offsets


def _reaches(hand: Hand, around: Obstacles, angles: Floats) -> Bools:
    gaps, _ = _contacts(hand, around, hand.posed(angles).centres_m)
    is_end = hand.carriers == hand.carriers[hand.tips][hand.owners]
    return _by_owner(hand, is_end & (gaps < OUT_OF_REACH * hand.length_m)) > 0


def _swept(hand: Hand, around: Obstacles, style: str) -> Floats:
    """All joints close. A segment that touches stops those behind it, and the rest go on."""
    angles, rates = opening(hand, around, style), by_finger(hand, RATES[style]).astype(float)
    radii, (low, high) = hand.balls_m[:, 3], hand.limits_rad
    centres = hand.posed(angles).centres_m
    gaps, _ = _contacts(hand, around, centres)
    for _ in range(MOST_STEPS):
        rates *= angles < high
        if not rates.any():
            break
        trial = (angles + LONGEST_STEP_RAD * rates).clip(low, high)
        speeds = np.linalg.norm(hand.posed(trial).centres_m - centres, axis=1)
        # No ball goes further in one step than its gap and a part of its radius.
        shares = 1 / _by_owner(hand, speeds / (gaps.clip(0) + 0.4 * radii)).clip(1)
        angles = angles + shares[:, None] * (trial - angles)
        centres, before = hand.posed(angles).centres_m, gaps
        gaps, _ = _contacts(hand, around, centres)
        touching = (gaps < TOUCH * hand.length_m) & (
            gaps < before - 0.2 * speeds * shares[hand.owners]
        )
        if style != PINCH:
            touching |= (around.heights_m(centres, radii) < 0) & (hand.carriers > BASE)
        rates *= np.arange(JOINTS) > _by_owner(hand, np.where(touching, hand.carriers, -1))[:, None]
    return angles


def _fitted(hand: Hand, around: Obstacles, style: str, easy: Floats, pulls: Bools) -> Floats:
    """Damped least squares: the pads lie on the surface, and nothing sinks into it or the table."""
    angles, length, (low, high) = easy, hand.length_m, hand.limits_rad
    radii, owners = hand.balls_m[:, 3], hand.owners
    moves = np.arange(JOINTS) <= hand.carriers[:, None]
    members = owners == np.arange(len(easy))[:, None]
    hugs = np.array(HUGS[style], float)[hand.carriers] * (np.arange(len(owners)) % 3 == 1)
    hugs[hand.thumbs[owners] & (hand.carriers == BASE)] = 0
    hugs[hand.tips] = 1
    hugs *= pulls[owners]
    stiff = by_finger(hand, STIFFNESS) ** 2
    for most_rad in FITTING_STEPS_RAD:
        centres, pivots, axes = hand.posed(angles)
        gaps, offsets = _contacts(hand, around, centres)
        gaps = np.array([gaps + GIVE * length, around.heights_m(centres, radii)])
        normals = np.array([unit(offsets), np.broadcast_to(around.up, offsets.shape)])
        flows = np.cross(axes[owners], centres[:, None] - pivots[owners]) * moves[..., None]
        slopes = np.einsum("sbi,bji->sbj", normals, flows) / length
        gaps /= length
        weights = np.where(gaps < 0, SOLID, 0.0)
        weights[0] = np.maximum(weights[0], hugs / (1 + gaps[0].clip(0) / OUT_OF_REACH))
        weighed = slopes * weights[..., None] ** 2
        force = members @ (weighed * gaps[..., None]).sum(axis=0) + stiff * (angles - easy)
        stuck = ((angles <= low) & (force > 0)) | ((angles >= high) & (force < 0)) | (low == high)
        system = np.einsum("fb,sbj,sbk->fjk", members, weighed, slopes)
        system += (stiff + 2e-3 + 1e3 * stuck)[..., None] * np.eye(JOINTS)
        step = -np.linalg.solve(system, force[..., None])[..., 0]
        step /= (np.abs(step).max(axis=1, keepdims=True) / most_rad).clip(1)
        angles = _apart(hand, (angles + step).clip(low, high))
    return angles


def _apart(hand: Hand, angles: Floats) -> Floats:
    """Neighbours sway together, so that they do not cross."""
    fingers = np.flatnonzero(~hand.thumbs)
    slack = np.radians(4) * np.arange(len(fingers))
    sways = angles[fingers, SWAY] - slack
    bounds = np.minimum.accumulate(sways), np.maximum.accumulate(sways[::-1])[::-1]
    angles[fingers, SWAY] = np.mean(bounds, axis=0) + slack
    return angles
