"""Bring an open hand up to a surface, and close its fingers on it.

Everything is in the hand's frame at rest, measured from the wrist. Angles are (fingers, 4).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats, unit
from ...rigs.hands import BASE, JOINTS, SWAY, Hand
from .shapes import FLAT, PINCH, RATES, WRAP, by_finger, wide_open
from .surface import Surface

# In hand lengths: a gap that counts as touching, and how far the flesh gives.
TOUCH, GIVE = 0.004, 0.004
MOST_STEPS, LONGEST_STEP_RAD, FITTINGS = 40, 0.2, 10
# How much it matters that each joint's own segment touches. The tip always counts for 1.
HUGS = {WRAP: (0, 0.15, 0.3, 0), PINCH: (0, 0, 0, 0), FLAT: (0, 0.05, 0.1, 0)}
SOLID = 5.0  # how much more it matters not to sink in
# The gap, in hand lengths, that is worth turning each joint a radian away from its easy angle.
STIFFNESS = ((0.05, 0.012, 0.02, 0.03), (0.02, 0.012, 0.03, 0.03))
OUT_OF_REACH, ROOM = 0.03, 0.04  # in hand lengths; the second is left by the open hand
OPENINGS = np.array([0.3, 0.45, 0.6, 0.8, 1.0])
MISSED_DEG = ((0, 35, 45, 25), (60, -40, 15, 15))  # the pose of a finger with nothing to hold


class Scene(NamedTuple):
    """What the hand must not enter."""

    surface: Surface
    up: Floats  # (3,)
    floor_m: float  # how far up the table is

    def moved(self, by_m: Floats) -> Scene:
        """As it is seen once the hand has moved."""
        surface = Surface.of(self.surface.points_m - by_m)
        return Scene(surface, self.up, self.floor_m - float(by_m @ self.up))

    def heights_m(self, centres_m: Floats, radii_m: Floats) -> Floats:
        return centres_m @ self.up - self.floor_m - radii_m


def advance_m(hand: Hand, scene: Scene, style: str, way: Floats, span_m: Floats) -> float:
    """How far the open hand gets on its way from the first distance to the second."""
    balls = np.column_stack([hand.posed(wide_open(hand, style)).centres_m, hand.balls_m[:, 3]])
    balls = np.vstack([hand.palm_balls_m, balls])
    ahead = scene.surface.points_m @ way - (balls[:, :3] @ way)[:, None]
    apart = np.c_[balls[:, :3], np.ones(len(balls))] @ scene.surface.terms
    apart += (balls[:, :3] ** 2).sum(axis=1)[:, None]
    chords = (balls[:, 3:] - GIVE * hand.length_m) ** 2 - apart + ahead**2
    met = (chords > 0) & (ahead > span_m[0])
    first = (ahead[met] - np.sqrt(chords[met])).min(initial=span_m[1])
    if (sinking := -float(way @ scene.up)) > 0.01:
        palm = hand.palm_balls_m
        first = min(first, scene.heights_m(palm[:, :3], palm[:, 3]).min() / sinking)
    return float(first)


def closed_on(hand: Hand, scene: Scene, style: str) -> Floats:
    swept = _swept(hand, scene, style)
    tips = hand.posed(swept).centres_m[hand.tips]
    missed = scene.surface.gaps_m(tips, hand.balls_m[hand.tips, 3]) > OUT_OF_REACH * hand.length_m
    # One that has closed on nothing tries again from the pose of those that hold.
    holding = ~missed & ~hand.thumbs
    easy = swept.copy()
    if holding.any():
        easy[missed & ~hand.thumbs] = swept[holding].mean(axis=0)
    if style != FLAT:
        lost = missed & (hand.thumbs | ~holding.any())
        easy[lost] = np.minimum(swept, np.radians(by_finger(hand, MISSED_DEG)))[lost]
    easy = easy.clip(*hand.limits_rad)
    fitted = _fitted(hand, scene, style, easy, np.ones(len(easy)))
    tips = hand.posed(fitted).centres_m[hand.tips]
    reaches = scene.surface.gaps_m(tips, hand.balls_m[hand.tips, 3]) < OUT_OF_REACH * hand.length_m
    if reaches.all():
        return fitted
    return _fitted(hand, scene, style, np.where(reaches[:, None], fitted, easy), 1.0 * reaches)


def opened_for(hand: Hand, scene: Scene, style: str, closed: Floats, retreat_m: Floats) -> Floats:
    """Each finger opens as little as lets it pass with room to spare."""
    radii, wide = hand.balls_m[:, 3], wide_open(hand, style)
    tried = closed + OPENINGS[:, None, None] * (wide - closed)
    path = hand.posed(tried).centres_m + np.linspace(0, 1, 6)[:, None, None, None] ** 2 * retreat_m
    # A finger's root cannot get further from the thing than it is in the grip.
    held = scene.surface.gaps_m(hand.posed(closed).centres_m, radii).clip(max=0)
    wanted = held + ROOM * hand.length_m * (hand.carriers - 1) / 2 - TOUCH * hand.length_m
    lacks = _by_owner(hand, (wanted - scene.surface.gaps_m(path, radii)).max(axis=0).clip(0))
    opened = tried[
        (lacks + 1e-4 * hand.length_m * OPENINGS[:, None]).argmin(axis=0), hand.owners[hand.tips]
    ]
    # Curling lifts a tip that would dip into the table on its way.
    shares = np.linspace(0, 0.8, 5)[:, None, None]
    curled = opened + np.linspace(0, 0.7, 8)[:, None, None, None] * (0, -1, 1, 0.6)
    curled = curled.clip(*hand.limits_rad)
    heights = scene.heights_m(hand.posed(curled + shares * (closed - curled)).centres_m, radii)
    dips = _by_owner(hand, (-heights.min(axis=1)).clip(TOUCH * hand.length_m))
    return curled[dips.round(6).argmin(axis=0), 0, hand.owners[hand.tips]]


def _by_owner(hand: Hand, values: Floats) -> Floats:
    """The greatest (..., fingers) of each finger's balls."""
    return np.maximum.reduceat(values, np.r_[0, hand.tips[:-1] + 1], axis=-1)


def _swept(hand: Hand, scene: Scene, style: str) -> Floats:
    """All joints close. A segment that touches stops those behind it, and the rest go on."""
    angles, rates = wide_open(hand, style), by_finger(hand, RATES[style]).astype(float)
    radii, (low, high) = hand.balls_m[:, 3], hand.limits_rad
    centres = hand.posed(angles).centres_m
    gaps = scene.surface.gaps_m(centres, radii)
    for _ in range(MOST_STEPS):
        rates *= angles < high
        if not rates.any():
            break
        trial = (angles + LONGEST_STEP_RAD * rates).clip(low, high)
        speeds = np.linalg.norm(hand.posed(trial).centres_m - centres, axis=1)
        # No ball goes further in one step than its gap and half of its radius.
        shares = 1 / _by_owner(hand, speeds / (gaps.clip(0) + 0.4 * radii)).clip(1)
        angles = angles + shares[:, None] * (trial - angles)
        centres, before = hand.posed(angles).centres_m, gaps
        gaps = scene.surface.gaps_m(centres, radii)
        touching = (gaps < TOUCH * hand.length_m) & (
            gaps < before - 0.2 * speeds * shares[hand.owners]
        )
        if style != PINCH:
            touching |= (scene.heights_m(centres, radii) < 0) & (hand.carriers > BASE)
        rates *= np.arange(JOINTS) > _by_owner(hand, np.where(touching, hand.carriers, -1))[:, None]
    return angles


def _fitted(hand: Hand, scene: Scene, style: str, easy: Floats, pulls: Floats) -> Floats:
    """Damped least squares: the pads lie on the surface, and nothing sinks into it or the table."""
    angles, length, (low, high) = easy, hand.length_m, hand.limits_rad
    radii, owners = hand.balls_m[:, 3] - GIVE * length, hand.owners
    moves = np.arange(JOINTS) <= hand.carriers[:, None]
    members = owners == np.arange(len(easy))[:, None]
    hugs = np.array(HUGS[style], float)[hand.carriers] * (np.arange(len(owners)) % 3 == 1)
    hugs[hand.thumbs[owners] & (hand.carriers == BASE)] = 0
    hugs[hand.tips] = 1
    hugs *= pulls[owners]
    stiff = by_finger(hand, STIFFNESS) ** 2
    for _ in range(FITTINGS):
        centres, pivots, axes = hand.posed(angles)
        offsets = scene.surface.offsets_m(centres)
        gaps = np.array(
            [
                np.linalg.norm(offsets, axis=1) - radii,
                scene.heights_m(centres, radii + GIVE * length),
            ]
        )
        normals = np.array([unit(offsets), np.broadcast_to(scene.up, offsets.shape)])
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
        step /= (np.abs(step).max(axis=1, keepdims=True) / 0.12).clip(1)
        angles = _apart(hand, (angles + step).clip(low, high))
    return angles


def _apart(hand: Hand, angles: Floats) -> Floats:
    """Neighbours sway together, so that they do not cross."""
    fingers = np.flatnonzero(~hand.thumbs)
    slack = np.radians(4) * np.arange(len(fingers))
    sways = angles[fingers, SWAY] - slack
    rising = np.minimum.accumulate(sways), np.maximum.accumulate(sways[::-1])[::-1]
    angles[fingers, SWAY] = np.mean(rising, axis=0) + slack
    return angles
