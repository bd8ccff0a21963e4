"""Find a hand's fingers, and the way that its palm faces, from the bone tree and the skin."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .arrays import Floats, unit
from .hand_skin import FEWEST, balls_in, covering
from .hands import JOINTS, Finger, Hand
from .relaxing import THUMB_RAD, chains_below, deforming_children
from .rotations import IDENTITY, X, Z, between, inverse, multiply, rotate
from .survey import Survey, Weights

# Of a person: the hand's length in forearms, and the others in hand lengths.
LENGTH, KNUCKLES, WIDTH, THICKNESS, FINGER_THICKNESS = 0.72, 0.52, 0.45, 0.16, 0.095
THUMB_ROOT = 0.75  # a digit that starts within this share of the others' distance is a thumb
WEB = 1.2  # the skin between thumb and palm bulges this much as the thumb comes round
SLACK = 0.003  # in hand lengths: how far skin may stand out of the balls
FLAT = 1.25  # skin this much wider than it is thick shows where the palm is


class _Digit(NamedTuple):
    bones: list[int]
    joints_m: Floats  # (bones + 1, 3) at rest from the wrist, ending with the tip


class _Limb(NamedTuple):
    """The bones and skin at rest, measured from the wrist."""

    survey: Survey
    weights: Weights
    wrist: int

    def skin(self, bones: list[int]) -> Floats:
        chosen = np.zeros(len(self.survey.names), bool)
        chosen[bones] = True
        return self.weights.points[chosen[self.weights.owners]]


def find_hand(
    survey: Survey,
    weights: Weights,
    side: str,
    roles: Mapping[str, str],
    eased: Mapping[str, Floats],
    wrist_m: Floats,
) -> Hand:
    """`survey` and `weights` are in the skeleton's frame. `eased` holds the turns of a gait."""
    from_wrist = np.eye(4)
    from_wrist[:3, 3] = -wrist_m
    survey = survey.transformed(from_wrist)
    limb = _Limb(survey, weights.transformed(from_wrist), survey.numbers[roles["hand"]])
    forearm = -survey.head(roles["lower"])
    inside = [b for b in range(len(survey.names)) if limb.wrist in (b, *survey.ancestors(b))]
    skin, digits = limb.skin(inside), _digits(limb)
    thumb = _thumb(digits)
    others = [digit for digit in digits if digit is not thumb]
    moved = {bone for digit in digits for bone in digit.bones}
    fixed = [bone for bone in inside if not moved & {bone, *survey.ancestors(bone)}]
    flat = limb.skin([b for b in inside if not (thumb and b in thumb.bones)])
    frame = _frame(side, forearm, others, thumb, flat)
    if others:
        knuckles = float(np.mean([digit.joints_m[0] @ frame[0] for digit in others]))
        length = max(_reach(digit) for digit in others)
    else:
        seen = float((skin @ frame[0]).max()) if len(skin) >= FEWEST else 0.0
        usual = LENGTH * float(np.linalg.norm(forearm))
        length = seen if seen > 0.2 * usual else usual
        knuckles = KNUCKLES * length
    end = knuckles if others else 0.92 * length
    stations = np.linspace(0, end, 6 if others else 9)
    own = limb.skin(fixed + [digit.bones[0] for digit in others]) @ frame.T
    if thumb:  # the ball of the thumb stays where it is, however the thumb turns
        root = limb.skin(thumb.bones[:1]) @ frame.T
        own = np.vstack([own, root[root[:, 0] < thumb.joints_m[0] @ frame[0] + 0.1 * length]])
    size = (THICKNESS * length, WIDTH * length)
    balls = balls_in(own, stations, size, THICKNESS * length / 2)
    across = balls[:, 2:3] + balls[:, 3:] * (-1, 1)
    middle = own[np.abs(own[:, 0] - knuckles) < 0.12 * length]
    thickness = float(np.ptp(middle[:, 1])) if len(middle) >= FEWEST else size[0]
    others.sort(key=lambda digit: -digit.joints_m[0] @ frame[2])
    fingers = tuple(
        _finger(limb, digit, digit is thumb, frame, eased, length)
        for digit in ([thumb] if thumb else []) + others
    )
    balls[:, :3] = balls[:, :3] @ frame
    sizes = length, float(np.ptp(across)), thickness, knuckles
    return Hand(side, wrist_m.copy(), frame[0], frame[1], frame[2], *sizes, fingers, balls)


def _reach(digit: _Digit) -> float:
    """From the wrist to the tip when it is straight."""
    return float(np.linalg.norm(np.diff(digit.joints_m, axis=0, prepend=0), axis=1).sum())


def _digits(limb: _Limb) -> list[_Digit]:
    """Without the bones of the palm, those that only mark a tip, and those that hold props."""
    heads, found = limb.survey.heads, []
    chains = chains_below(deforming_children(limb.survey), limb.wrist)
    has_skin = any(len(limb.skin(chain)) for chain in chains) or len(limb.skin([limb.wrist])) > 0
    for chain in chains:
        counts = [len(limb.skin([bone])) for bone in chain]
        if not (sum(counts) if has_skin else len(chain) > 1):
            continue
        is_mark = counts[-1] < 0.03 * sum(counts) if has_skin else _ends_in_mark(heads[chain])
        bones = chain[: len(chain) - is_mark]
        tip = _tip(limb, bones, heads[chain[-1]] if is_mark else None)
        if len(bones) > 3 and _starts_in_palm(heads[chain]):
            bones = bones[1:]
        joints = np.vstack([heads[bones[:3]], tip])
        links = np.linalg.norm(np.diff(joints, axis=0), axis=1)
        # A lone bone that starts at the wrist is part of the palm.
        is_palm = len(bones) == 1 and (len(chains) > 5 or np.linalg.norm(joints[0]) < links[0] / 4)
        if links.min() > 1e-3 * links.max() and not is_palm:
            found.append(_Digit(bones[:3], joints))
    longest = max((len(digit.bones) for digit in found), default=0)
    return [digit for digit in found if len(digit.bones) > 1 or longest < 3]


def _starts_in_palm(heads: Floats) -> bool:
    return len(heads) > 2 and bool(np.linalg.norm(heads[0]) < 0.6 * np.linalg.norm(heads[1]))


def _ends_in_mark(heads: Floats) -> bool:
    """A thumb starts near the wrist too, but its first bone is not as long as one of the palm."""
    if len(heads) != 4:
        return len(heads) > 4
    first, second, _ = np.linalg.norm(np.diff(heads, axis=0), axis=1)
    return not (_starts_in_palm(heads) and first > 1.45 * second)


def _tip(limb: _Limb, bones: list[int], mark: Floats | None) -> Floats:
    survey, last = limb.survey, bones[-1]
    head, skin = survey.heads[last], limb.skin([last])
    if mark is not None:
        way = mark - head
    elif survey.has_true_tails and (survey.tails[last] - head) @ head > 0:
        way = survey.tails[last] - head
    else:
        way = 0.8 * (head - survey.heads[survey.parents[last]])
    if len(skin) < FEWEST:
        return head + way
    # An importer's tail carries straight on, where the last joint of the mesh may be bent.
    seen = skin.mean(axis=0) - head
    if mark is None and unit(seen) @ unit(way) < 0.9:
        way = seen
    return head + unit(way) * ((skin - head) @ unit(way)).max()


def _thumb(digits: list[_Digit]) -> _Digit | None:
    if len(digits) < 2:
        return None
    roots = np.linalg.norm([digit.joints_m[0] for digit in digits], axis=1)
    nearest = int(roots.argmin())
    if roots[nearest] < THUMB_ROOT * np.delete(roots, nearest).min():
        return digits[nearest]
    ways = unit(np.array([digit.joints_m[-1] - digit.joints_m[0] for digit in digits]))
    alike = (ways * unit(ways.sum(axis=0) - ways)).sum(axis=1)
    odd = int(alike.argmin()) if len(digits) > 2 else int(np.argmin(list(map(_reach, digits))))
    return digits[odd] if alike[odd] < np.cos(THUMB_RAD) else None


def _frame(
    side: str, forearm: Floats, fingers: list[_Digit], thumb: _Digit | None, skin: Floats
) -> Floats:
    """Along, out of the palm and thumbward, as rows."""
    knuckles = np.array([finger.joints_m[0] for finger in fingers]).reshape(-1, 3)
    ahead = knuckles if fingers else skin if len(skin) >= FEWEST else forearm[None]
    along = unit(ahead.mean(axis=0))
    if along @ unit(forearm) < 0.3:
        along = unit(forearm)
    level, mirror = np.eye(3) - np.outer(along, along), -1 if side == "L" else 1
    # Where nothing shows otherwise, the palm of a hanging arm faces the thigh.
    hint: Floats = mirror * np.cross(along, rotate(between(-Z, forearm), mirror * X))
    if thumb:
        hint = (thumb.joints_m[1:].mean(axis=0) - knuckles.mean(axis=0)) @ level
    thumbward, row = hint, (knuckles if len(fingers) > 1 else skin) @ level
    if len(fingers) > 1 or len(skin) >= FEWEST:
        spreads, ways = np.linalg.eigh(np.cov(row.T))
        if spreads[2] > FLAT**2 * spreads[1]:
            thumbward = ways[:, 2] * np.copysign(1, ways[:, 2] @ hint)
    thumbward = unit(thumbward @ level)
    return np.array([along, mirror * np.cross(thumbward, along), thumbward])


def _finger(
    limb: _Limb,
    digit: _Digit,
    is_thumb: bool,
    frame: Floats,
    eased: Mapping[str, Floats],
    length_m: float,
) -> Finger:
    survey, (along, palm, thumbward), count = limb.survey, frame, len(digit.bones)
    above = list(survey.ancestors(digit.bones[-1]))
    turns, places = [IDENTITY], [survey.heads[limb.wrist]]
    for bone in (*reversed(above[: above.index(limb.wrist)]), digit.bones[-1]):
        link = survey.heads[bone] - survey.heads[survey.parents[bone]]
        places.append(places[-1] + rotate(turns[-1], link))
        turns.append(multiply(turns[-1], eased.get(survey.names[bone], IDENTITY)))
    own, heads = np.array(turns[-count:]), np.array(places[-count:])
    links = rotate(own, np.diff(digit.joints_m, axis=0))
    if is_thumb:
        way = links.sum(axis=0)
        sway_axis, sway = np.cross(thumbward, palm), np.arctan2(way @ palm, way @ thumbward)
        straight, closing = along, -unit(way - (way @ along) * along)
    else:
        sway_axis, sway = np.cross(along, thumbward), 0.0
        straight, closing = unit(links[0] - (links[0] @ palm) * palm + 1e-6 * along), palm
    hinge = np.cross(straight, closing)
    bends = np.diff(np.unwrap(np.arctan2(links @ closing, links @ straight)), prepend=0)
    balls, size = [], FINGER_THICKNESS * length_m
    for number, (bone, link) in enumerate(zip(digit.bones, links, strict=True)):
        front = unit(np.cross(hinge, link))
        axes = np.array([unit(link), front, np.cross(unit(link), front)])
        skin = limb.skin([bone])
        skin = skin if len(skin) >= FEWEST else limb.skin(digit.bones)
        skin = rotate(own[number], skin - digit.joints_m[number]) @ axes.T
        span = float(np.linalg.norm(link))
        end = max(span - 0.45 * size, span / 2) if number == count - 1 else span
        found = balls_in(skin, np.linspace(end / 3, end, 3), (size, size), 0.85 * size)
        if number == count - 1:  # the last row ends where the skin does
            last = found[:, 0] == found[-1, 0]
            found[last, 0] = np.maximum(span - found[last, 3], found[last, 0])
        found = covering(found, skin, SLACK * length_m)
        found[:, :3] = heads[number] + found[:, :3] @ axes
        if is_thumb and number == count - 2:
            found[:, 3] *= WEB
        balls.append(found)
    bone_of = np.r_[0, np.arange(JOINTS - 1).clip(max=count - 1)]
    axes = np.array([sway_axis, hinge, hinge, hinge])
    names = tuple(survey.names[bone] for bone in digit.bones)
    return Finger(
        bones=names,
        is_thumb=is_thumb,
        pivots_m=heads[bone_of],
        axes=axes,
        own_axes=rotate(inverse(np.array(turns[-count - 1 : -1])[bone_of]), axes),
        eased=np.array([eased.get(name, IDENTITY) for name in names]),
        relaxed=np.r_[sway, bends, np.zeros(JOINTS - 1 - count)],
        balls_m=np.concatenate(balls),
        carriers=np.repeat(1 + np.arange(count), [len(found) for found in balls]),
    )
