"""Ease what a modeller holds open for rigging: curl straight fingers, and close a gaping jaw.

Each turn is against the bone above, about an axis in character space at rest.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from .arrays import Floats
from .rig_map import RigMap
from .rotations import X, Y, Z, about, between, inverse, multiply, rotate
from .survey import Survey, Weights

# A finger's joints from the knuckle outward, and how much more each next finger curls.
CURL_DEG, CURL_SPREAD = (22, 36, 20), 0.45
FAN_CLOSING = 0.6  # the share of their splay that the digits give up
THUMB_RAD = math.radians(28)  # a digit that points this far off the forearm's line is a thumb
GAPE_RAD = (math.radians(4), math.radians(45))
LIPS = 0.7  # of the jaw's length: from here on its skin is lip, not cheek


def relaxed(survey: Survey, rig_map: RigMap, weights: Callable[[], Weights]) -> dict[str, Floats]:
    """`weights` is slow, and is asked for only where there may be a jaw."""
    below = deforming_children(survey)
    turns: dict[int, Floats] = {}
    for arm, roles in rig_map.arm_roles.items():
        elbow, wrist = (survey.numbers[roles[role]] for role in ("lower", "hand"))
        turns |= _fingers(survey, below, elbow, wrist, 1 if arm == "L" else -1)
    if rig_map.neck and (head := survey.numbers[rig_map.neck[-1]]) in below:
        turns |= _jaw(survey, head, weights())
    return {survey.names[bone]: turn for bone, turn in turns.items()}


def deforming_children(survey: Survey) -> dict[int, list[int]]:
    below: dict[int, list[int]] = {}
    for bone, parent in enumerate(survey.parents):
        if survey.deforms[bone]:
            below.setdefault(parent, []).append(bone)
    return below


def _fingers(
    survey: Survey, below: dict[int, list[int]], elbow: int, wrist: int, side: int
) -> dict[int, Floats]:
    heads = survey.heads
    down = between(heads[wrist] - heads[elbow], -Z)
    hanging = rotate(down, heads - heads[wrist])  # as it will be, with the palm to the thigh
    digits = [chain for chain in chains_below(below, wrist) if len(chain) > 1]
    ways = [hanging[chain[-1]] - hanging[chain[0]] for chain in digits]
    fingers, turns = [], {}
    for chain, way in zip(digits, ways, strict=True):
        if -way[2] > math.cos(THUMB_RAD) * np.linalg.norm(way):
            fingers.append(_from_knuckle(chain, hanging))
        elif way[2] < 0:
            turns[chain[0]] = _closing(down, way, way * (1 - FAN_CLOSING * Y))
    if not fingers:
        return {}
    fingers.sort(key=lambda chain: hanging[chain[0], 1])
    row = (hanging[fingers[-1][0]] - hanging[fingers[0][0]]) * (1, 1, 0)
    if len(fingers) < 2 or not row.any():
        row = np.array([0.0, 1, 0])
    # A palm that faces forward or back leaves it open which way the fingers close.
    if row[1] < 0.5 * np.linalg.norm(row):
        return {}
    row /= np.linalg.norm(row)
    axis = rotate(inverse(down), side * row)
    for place, chain in zip(np.linspace(-0.5, 0.5, len(fingers)), fingers, strict=True):
        links = np.diff(hanging[chain], axis=0)
        curled = np.arctan2(links @ np.cross(side * row, -Z), -links[:, 2])
        bends = np.r_[np.diff(curled, prepend=0), 0]
        for bone, wanted, bent in zip(chain, CURL_DEG, bends, strict=False):
            more = math.radians(wanted) * (1 + CURL_SPREAD * place) - bent
            turns[bone] = about(axis, np.array(max(more, 0)))
        way = links.sum(axis=0)
        closed = _closing(down, way, way - FAN_CLOSING * (way @ row) * row)
        turns[chain[0]] = multiply(turns[chain[0]], closed)
    return turns


def _closing(down: Floats, way: Floats, wanted: Floats) -> Floats:
    """The turn at rest that takes a digit from one direction to another when the arm hangs."""
    return between(*rotate(inverse(down), np.array([way, wanted])))


def chains_below(below: dict[int, list[int]], top: int) -> list[list[int]]:
    """Each unbranched run of bones that ends in a tip."""
    chains, waiting = [], [[bone] for bone in below.get(top, ())]
    for chain in waiting:
        while len(below.get(chain[-1], ())) == 1:
            chain.append(below[chain[-1]][0])
        if chain[-1] in below:
            waiting += [[bone] for bone in below[chain[-1]]]
        else:
            chains.append(chain)
    return chains


def _from_knuckle(chain: list[int], hanging: Floats) -> list[int]:
    """Without the bone of the palm, which starts near the wrist."""
    first, second = np.linalg.norm(hanging[chain[:2]], axis=1)
    return chain[1:] if len(chain) > 2 and first < second / 2 else chain


def _jaw(survey: Survey, head: int, weights: Weights) -> dict[int, Floats]:
    """Of the head's bones on the midline, that whose skin is a lower lip with a gap above it."""
    carried: dict[int, set[int]] = {}
    for bone in range(len(survey.names)):
        above = list(survey.ancestors(bone))
        if head in above:
            for holder in (bone, *above[: above.index(head)]):
                carried.setdefault(holder, set()).add(bone)
    face = np.isin(weights.owners, [head, *carried])
    if not face.any():
        return {}
    width, found = np.ptp(weights.points[face, 0]), []
    for bone, bones in carried.items():
        own = np.isin(weights.owners, list(bones))
        if own.sum() > 3 and abs(survey.heads[bone, 0]) < 0.05 * width:
            lower, upper = (
                weights.points[part] - survey.heads[bone] for part in (own, face & ~own)
            )
            if gape := _gape_rad(lower, upper):
                found.append((own.sum(), bone, gape))
    if not found:
        return {}
    _, bone, gape = max(found)
    return {bone: about(X, np.array(-gape))}


def _gape_rad(lower: Floats, upper: Floats) -> float:
    """Both are points (points, 3) from the hinge. 0 where they are not an open mouth."""
    jaw, face = (-points[:, 1] + 1j * points[:, 2] for points in (lower, upper))
    tip = jaw[np.abs(jaw).argmax()]
    lip = np.angle(jaw[np.abs(jaw) > LIPS * abs(tip)] / tip).max()
    near = np.angle(face[(np.abs(face) > LIPS * abs(tip)) & (np.abs(face) < 1.2 * abs(tip))] / tip)
    near = near[np.abs(near) < math.pi / 2]
    if tip.imag > 0 or tip.real < -0.3 * abs(tip) or not len(near):
        return 0.0
    gape = float(near.min() - lip)
    return gape if GAPE_RAD[0] < gape < GAPE_RAD[1] else 0.0
