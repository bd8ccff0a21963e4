"""Bring an open hand up to a surface, and close its fingers on it.

Everything is in the hand's frame at rest, measured from the wrist. Angles are (fingers, 4).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Bools, Floats, unit
from ...rigs.hands import BASE, JOINTS, SWAY, Hand
from .shapes import FLAT, PINCH, RATES, WRAP, by_finger, wide_open
from .surface import Surface

# In hand lengths: a gap that counts as touching, and how far the flesh gives.
TOUCH, GIVE = 0.004, 0.004
# In hand lengths: how far the palm may go past its place to find the thing, and slip along it.
FURTHER, SLIPS, SLIP_COST = {WRAP: 0.12, PINCH: 0.0, FLAT: 0.3}, np.linspace(0, 0.15, 5), 0.7
MOST_STEPS, LONGEST_STEP_RAD, FITTINGS = 40, 0.2, 10
# How much it matters that each joint's own segment touches. The tip always counts for 1.
HUGS = {WRAP: (0, 0.15, 0.3, 0), PINCH: (0, 0, 0, 0), FLAT: (0, 0.05, 0.1, 0)}
SOLID = 5.0  # how much more it matters not to sink in
# The gap, in hand lengths, that is worth turning each joint a radian away from its easy angle.
STIFFNESS = ((0.05, 0.012, 0.02, 0.03), (0.05, 0.012, 0.03, 0.03))
OUT_OF_REACH, ROOM = 0.03, 0.04  # in hand lengths; the second is left by the open hand
THUMB_DIPS_RAD = np.radians(np.arange(0, 28, 3))
OPENINGS = np.array([0.3, 0.45, 0.6, 0.8, 1.0])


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


def settling_m(hand: Hand, scene: Scene, style: str, way: Floats, back_m: float) -> Floats:
    """How far (3,) from its place the open hand stops, when it comes from `back_m` away."""
    balls = np.column_stack(
        [hand.posed(_opening(hand, scene, style)).centres_m, hand.balls_m[:, 3]]
    )
    balls, further_m = np.vstack([hand.palm_balls_m, balls]), FURTHER[style] * hand.length_m
    # Where the ball of the thumb is in the way, a thing lies better further out in the hand.
    slips = SLIPS * hand.length_m if style == WRAP else np.zeros(1)
    starts = -np.outer(slips, hand.along)
    gone = np.array([_advance_m(hand, scene, balls, at, way, back_m, further_m) for at in starts])
    met = gone < further_m
    if not met.any():
        return np.zeros(3)
    best = np.where(met, SLIP_COST * slips - gone, np.inf).argmin()
    return starts[best] + gone[best] * way


def _advance_m(
    hand: Hand, scene: Scene, balls: Floats, start: Floats, way: Floats, back_m: float, most: float
) -> float:
    """The distance from `start` at which the first ball meets a point, or the palm the table."""
    centres, radii = balls[:, :3] + start, balls[:, 3] - GIVE * hand.length_m
    level = np.eye(3) - np.outer(way, way)
    shadows, points = centres @ level, scene.surface.points_m
    squares = Surface.of(points @ level).squares_m2(shadows)
    ball, point = np.nonzero(squares < radii[:, None] ** 2)
    ahead = (points[point] - centres[ball]) @ way
    meets = ahead - np.sqrt(radii[ball] ** 2 - squares[ball, point])
    first = meets[ahead > -back_m].min(initial=most)
    if (sinking := -float(way @ scene.up)) > 0.01:
        first = min(
            first, scene.heights_m(centres, radii)[: len(hand.palm_balls_m)].min() / sinking
        )
    return float(first)


def closed_on(hand: Hand, scene: Scene, style: str) -> Floats:
    easy = _swept(hand, scene, style)
    # One that has closed on nothing tries again from the pose of those that hold.
    missed = ~_reaches(hand, scene, easy)
    holding = easy[~missed & ~hand.thumbs]
    easy[missed] = hand.relaxed.reshape(-1, JOINTS)[missed]
    if len(holding):
        easy[missed & ~hand.thumbs] = holding.mean(axis=0)
    easy = easy.clip(*hand.limits_rad)
    fitted = _fitted(hand, scene, style, easy, np.ones(len(easy), bool))
    if (reaches := _reaches(hand, scene, fitted)).all():
        return fitted
    return _fitted(hand, scene, style, np.where(reaches[:, None], fitted, easy), reaches)


def opened_for(hand: Hand, scene: Scene, style: str, closed: Floats, retreat_m: Floats) -> Floats:
    """Each finger opens as little as lets it pass with room to spare."""
    radii, wide = hand.balls_m[:, 3], _opening(hand, scene, style)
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


def _opening(hand: Hand, scene: Scene, style: str) -> Floats:
    """Wide open. The thumb comes further round where it would pass over the rim of a low thing."""
    angles = wide_open(hand, style)
    if style != WRAP or not hand.can_pinch:
        return angles
    tried = angles + np.outer(THUMB_DIPS_RAD, np.eye(angles.size)[SWAY]).reshape(-1, *angles.shape)
    tried = tried.clip(*hand.limits_rad)
    tips = hand.posed(tried).centres_m[:, hand.tips[0]] @ hand.thumbward
    rim = (scene.surface.points_m @ hand.thumbward).max() - 1.5 * hand.balls_m[hand.tips[0], 3]
    return tried[(tips - rim).clip(0).argmin()]


def _contacts(hand: Hand, scene: Scene, centres_m: Floats) -> tuple[Floats, Floats]:
    """Each ball's gap, and the way out. The end of the thumb meets the fingers as well."""
    radii, offsets = hand.balls_m[:, 3], scene.surface.offsets_m(centres_m)
    gaps, is_thumb = np.linalg.norm(offsets, axis=1) - radii, hand.thumbs[hand.owners]
    if hand.can_pinch:
        own, others = np.flatnonzero(is_thumb & (hand.carriers > BASE)), ~is_thumb
        apart = centres_m[own, None] - centres_m[others]
        between = np.linalg.norm(apart, axis=2) - radii[own, None] - radii[others]
        nearer = between.min(axis=1) < gaps[own]
        gaps[own[nearer]] = between.min(axis=1)[nearer]
        offsets[own[nearer]] = apart[nearer, between.argmin(axis=1)[nearer]]
    return gaps, offsets


def _reaches(hand: Hand, scene: Scene, angles: Floats) -> Bools:
    gaps, _ = _contacts(hand, scene, hand.posed(angles).centres_m)
    is_end = hand.carriers == hand.carriers[hand.tips][hand.owners]
    return _by_owner(hand, is_end & (gaps < OUT_OF_REACH * hand.length_m)) > 0


def _swept(hand: Hand, scene: Scene, style: str) -> Floats:
    """All joints close. A segment that touches stops those behind it, and the rest go on."""
    angles, rates = _opening(hand, scene, style), by_finger(hand, RATES[style]).astype(float)
    radii, (low, high) = hand.balls_m[:, 3], hand.limits_rad
    centres = hand.posed(angles).centres_m
    gaps, _ = _contacts(hand, scene, centres)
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
        gaps, _ = _contacts(hand, scene, centres)
        touching = (gaps < TOUCH * hand.length_m) & (
            gaps < before - 0.2 * speeds * shares[hand.owners]
        )
        if style != PINCH:
            touching |= (scene.heights_m(centres, radii) < 0) & (hand.carriers > BASE)
        rates *= np.arange(JOINTS) > _by_owner(hand, np.where(touching, hand.carriers, -1))[:, None]
    return angles


def _fitted(hand: Hand, scene: Scene, style: str, easy: Floats, pulls: Bools) -> Floats:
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
    for _ in range(FITTINGS):
        centres, pivots, axes = hand.posed(angles)
        gaps, offsets = _contacts(hand, scene, centres)
        gaps = np.array([gaps + GIVE * length, scene.heights_m(centres, radii)])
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
    bounds = np.minimum.accumulate(sways), np.maximum.accumulate(sways[::-1])[::-1]
    angles[fingers, SWAY] = np.mean(bounds, axis=0) + slack
    return angles
