"""Solve spatial relationships between parts, after Popplestone et al. (Thalmann, section 4.9).

Each relationship lines up two directions, which fixes the turn but for a spin. The move is then
linear, with one equation for a pair of planes and two for a pair of axes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ..errors import FootfallError
from ..rigs.arrays import Floats, unit
from ..rigs.rotations import IDENTITY, Z, about, angle_rad, between, from_matrix, multiply, rotate
from .commands import MOST_RELATIONS, Relation
from .features import cylinder_of, face_of, flats
from .settling import Joint, Settled, settle
from .world import UNMOVED, Shift, Thing, World

SLACK_M, SLACK_RAD = 1e-3, np.radians(1)
LOOSE_FIT = 1.03  # a shaft may be this much wider than its hole, as facets make it seem
M_PER_RAD = 1.0  # how a turn counts against a move, between two ways to do it


def solve_placement(
    world: World, name: str, relations: Sequence[Relation], start: Shift = UNMOVED
) -> Shift:
    """The motion that takes the thing from where it is to where the relationships hold.

    Of several, it is the one nearest to `start`.
    """
    if not 0 < len(relations) <= MOST_RELATIONS:
        raise FootfallError(
            f"'{name}' is placed by {len(relations)} relationships. Give 1 to {MOST_RELATIONS}."
        )
    thing = world.things[name]
    joints = [_joint(world, thing, relation) for relation in relations]
    thing = thing.shifted(start)
    joints = [joint._replace(own=joint.own.shifted(start)) for joint in joints]
    solutions = list(_solutions(thing, joints))
    if not solutions:
        raise _contradiction(thing, relations, joints)

    def cost(found: Settled) -> tuple[tuple[float, ...], float]:
        moved_m = np.linalg.norm(found.shift.of(thing.centre_m) - thing.centre_m)
        return found.faults, float(moved_m + M_PER_RAD * angle_rad(IDENTITY, found.shift.turn))

    return min((settle(world, thing, joints, *each) for each in solutions), key=cost).shift.after(
        start
    )


def _joint(world: World, thing: Thing, relation: Relation) -> Joint:
    if relation.other == thing.name:
        raise FootfallError(
            f"{_text(relation)} relates '{thing.name}' to itself. Name a part of another object."
        )
    read = cylinder_of if relation.kind == "fits" else face_of
    own, other = read(thing, relation.part), read(world.things[relation.other], relation.other_part)
    hole, shaft = sorted((own.radius_m, other.radius_m))
    if hole < 0 and shaft > -hole * LOOSE_FIT:
        raise FootfallError(
            f"{_text(relation)} cannot hold: the shaft is {2000 * shaft:.0f} mm across, and the "
            f"hole {-2000 * hole:.0f} mm. Widen the hole."
        )
    return Joint(relation.kind, own, other)


def _contradiction(
    thing: Thing, relations: Sequence[Relation], joints: list[Joint]
) -> FootfallError:
    """It names only those that are at odds."""
    kept = list(range(len(joints)))
    for index in reversed(range(len(joints))):
        rest = [each for each in kept if each != index]
        if rest and next(_solutions(thing, [joints[each] for each in rest]), None) is None:
            kept = rest
    listed = " and ".join(_text(relations[index]) for index in kept)
    return FootfallError(
        f"No place for '{thing.name}' has {listed} at once. Leave one out, or name other parts."
    )


def _text(relation: Relation) -> str:
    return f"({relation.part} {relation.kind} {relation.other_part} of '{relation.other}')"


def _solutions(thing: Thing, joints: list[Joint]) -> Iterator[tuple[Shift, Floats]]:
    """Each with the directions (freedoms, 3) in which the thing may still slide."""
    own, other = np.array([(joint.own.way, joint.other.way) for joint in joints]).swapaxes(0, 1)
    # Either end of a shaft may go in first.
    signs = {"against": (-1,), "coplanar": (1,), "fits": (1, -1)}
    equations = _Equations(thing, joints)
    for chosen in product(*(signs[joint.kind] for joint in joints)):
        wanted = other * np.array(chosen)[:, None]
        if np.linalg.norm(np.cross(own, own[0]), axis=1).max() < SLACK_RAD:
            turns = _spun(thing, _least_turn(own[0], wanted[0]), wanted[0], equations)
        else:
            left, _, right = np.linalg.svd(wanted.T @ own)
            left[:, 2] *= np.linalg.det(left @ right)
            turns = [from_matrix(left @ right)]
        for turn in turns:
            aligned = np.linalg.norm(rotate(turn, own) - wanted, axis=1).max() < SLACK_RAD / 2
            if aligned and np.abs(equations.misses_m(turn)).max() < SLACK_M / 2:
                yield equations.shift(turn), equations.freedoms


class _Equations:
    """rows · (turned point + move) = rows · other point, with points from the thing's centre."""

    def __init__(self, thing: Thing, joints: list[Joint]) -> None:
        self.centre_m = thing.centre_m
        rows = [
            (row, own.point_m - self.centre_m, other.point_m - self.centre_m)
            for kind, own, other in joints
            for row in (np.linalg.svd(other.way[None])[2][1:] if kind == "fits" else [other.way])
        ]
        self.rows, self.own_m, self.other_m = (np.array(each) for each in zip(*rows, strict=True))
        left, sizes, right = np.linalg.svd(self.rows)
        rank = int((sizes > SLACK_RAD).sum())
        self.solver = right[:rank].T / sizes[:rank] @ left[:, :rank].T
        self.freedoms = right[rank:]

    def _gaps_m(self, turns: Floats) -> Floats:
        return ((self.other_m - rotate(turns[..., None, :], self.own_m)) * self.rows).sum(axis=-1)

    def misses_m(self, turns: Floats) -> Floats:
        """What no move can mend (..., rows)."""
        gaps = self._gaps_m(turns)
        return gaps - gaps @ (self.rows @ self.solver).T

    def shift(self, turn: Floats) -> Shift:
        """With the least move of the thing's centre."""
        move_m = self.solver @ self._gaps_m(turn)
        return Shift(turn, self.centre_m + move_m - rotate(turn, self.centre_m))


def _least_turn(start: Floats, end: Floats) -> Floats:
    if start @ end > -1 + 1e-8:
        return between(start, end)
    # It is turned round rather than over, where either would do.
    pivot = np.cross(start, np.cross(Z if abs(start[2]) < 0.9 else np.eye(3)[0], start))
    return multiply(between(-start, end), about(unit(pivot), np.pi))


def _spun(thing: Thing, turn: Floats, axis: Floats, equations: _Equations) -> list[Floats]:
    """The spins that bring two pegs to two holes, or else the least that puts a side down."""

    def misses(angles: Floats) -> Floats:
        return np.linalg.norm(equations.misses_m(multiply(about(axis, angles), turn)), axis=-1)

    angles, step = np.linspace(-np.pi, np.pi, 360, endpoint=False, retstep=True)
    coarse = misses(angles)
    if np.ptp(coarse) < SLACK_M / 4:
        return [multiply(about(axis, _levelling_rad(thing, turn, axis)), turn)]
    found = []
    for angle in angles[(coarse <= np.roll(coarse, 1)) & (coarse < np.roll(coarse, -1))]:
        best = angle
        for span in step / 20.0 ** np.arange(4):
            finer = best + np.linspace(-span, span, 41)
            best = finer[misses(finer).argmin()]
        found.append(multiply(about(axis, best), turn))
    return found


def _levelling_rad(thing: Thing, turn: Floats, axis: Floats) -> float:
    down = axis * axis[2] - Z
    if np.linalg.norm(down) < 0.7:
        return 0.0
    normals, areas = flats(thing)
    normals = rotate(turn, normals)
    beside = np.abs(normals @ axis) < SLACK_RAD
    normals = normals[beside & (areas >= 0.02 * areas[beside].max(initial=0))]
    angles = np.arctan2(np.cross(normals, down) @ axis, normals @ down)
    upright = rotate(turn, Z)
    if np.linalg.norm(np.cross(upright, Z)) < SLACK_RAD / 10 and upright[2] > 0:
        angles = angles[np.abs(angles) < np.pi / 4]  # it stood, perhaps on a rim or on feet
    return float(min(angles, key=abs, default=0.0))
